//! What only shows when the binary runs as a process of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn codegen(out: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_codegen"));
    command
        .arg("--mappings")
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../mappings"))
        .arg("--out")
        .arg(out);
    command
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output
}

/// The files that are in place, which leaves out the hidden staging folder.
fn files(out: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(out)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".codegen-staging");
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|entry| {
            (
                entry.path().strip_prefix(out).unwrap().into(),
                std::fs::read(entry.path()).unwrap(),
            )
        })
        .collect()
}

#[test]
fn one_thread_and_several_give_the_same_bytes() {
    let [one, several] = ["1", "8"].map(|threads| {
        let out = tempfile::tempdir().unwrap();
        succeed(codegen(out.path()).env("RAYON_NUM_THREADS", threads));
        files(out.path())
    });
    assert!(one == several && one.len() > 100);
}

#[test]
fn exit_statuses_and_colour_suit_scripts() {
    let out = tempfile::tempdir().unwrap();
    let stale = codegen(out.path())
        .arg("--check")
        .env_remove("CLICOLOR_FORCE")
        .output()
        .unwrap();
    assert_eq!(
        (stale.status.code(), stale.stderr.contains(&0x1b)),
        (Some(1), false)
    );
    assert!(
        codegen(out.path())
            .arg("--check")
            .env_remove("NO_COLOR")
            .env("CLICOLOR_FORCE", "1")
            .output()
            .unwrap()
            .stderr
            .contains(&0x1b)
    );
    assert_eq!(
        codegen(out.path())
            .arg("--nope")
            .output()
            .unwrap()
            .status
            .code(),
        Some(2)
    );
    let completions =
        succeed(Command::new(env!("CARGO_BIN_EXE_codegen")).args(["completions", "bash"]));
    assert!(String::from_utf8_lossy(&completions.stdout).contains("--mappings"));
}

#[test]
fn a_kill_at_any_moment_leaves_whole_files_and_the_next_run_repairs_the_tree() {
    let (out, templates) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(templates.path().join("header.hbs"), "Another header.").unwrap();
    let other = || {
        let mut command = codegen(out.path());
        command
            .arg("--templates")
            .arg(templates.path())
            .stderr(std::process::Stdio::null());
        command
    };
    succeed(&mut other());
    let new = files(out.path());
    for delay in 0..12 {
        succeed(&mut codegen(out.path()));
        let old = files(out.path());
        let mut child = other().spawn().unwrap();
        while !out.path().join(".codegen-staging").exists() && child.try_wait().unwrap().is_none() {
        }
        std::thread::sleep(std::time::Duration::from_millis(delay));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(
            files(out.path())
                .iter()
                .all(|file| old.contains(file) || new.contains(file))
        );
        succeed(&mut other());
        assert!(files(out.path()) == new && !out.path().join(".codegen-staging").exists());
    }
}

/// A limit on file size fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_fails_changes_nothing() {
    let out = tempfile::tempdir().unwrap();
    succeed(&mut codegen(out.path()));
    std::fs::remove_dir_all(out.path().join("services")).unwrap();
    let (before, inner) = (files(out.path()), codegen(out.path()));
    let output = Command::new("sh")
        .args(["-c", r#"trap "" XFSZ; ulimit -f 16; exec "$@""#, "sh"])
        .arg(inner.get_program())
        .args(inner.get_args())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot update"));
    assert!(files(out.path()) == before && !out.path().join(".codegen-staging").exists());
}
