//! Slips of the hand and of scripts, none of which may cost anyone their output.

use std::fs;

use e2e::project::mapping;
use e2e::{Project, assert_contains};

fn thing() -> Project {
    Project::thing("x: optional string", "")
}

#[test]
fn a_blank_file_never_takes_its_kinds_away() {
    let project = thing().generated();
    let before = project.tree("out");
    for blank in ["", "\n", " \r\n\t\n", "---\n", "# Our licence.\n", "null\n"] {
        project.write("mappings/things.yaml", blank);
        project
            .generate()
            .fails_with(&["things.yaml is empty, and this run would remove"]);
        assert!(project.tree("out") == before, "{blank:?}");
    }
    fs::remove_file(project.path("mappings/things.yaml")).unwrap();
    assert_contains(&project.generate().ok().err, &["0 kinds"]);
}

#[test]
fn the_output_is_never_a_folder_of_the_input() {
    let project = Project::empty();
    for (path, text) in thing().tree("mappings") {
        project.write(&format!("mappings/demo/{path}"), text);
    }
    project.write("mappings/demo/more/none.yaml", mapping(""));
    let before = project.tree("mappings");
    for out in [
        "mappings",
        "mappings/demo",
        "mappings/demo/more",
        "mappings/demo/more/..",
    ] {
        project
            .run(&format!("--mappings @mappings --out @{out}"))
            .fails_with(&["holds the input"]);
        assert!(project.tree("mappings") == before);
    }

    // A folder of its own may be among the input, and is not read back.
    let inside = "--mappings @mappings --out @mappings/demo/generated";
    project.run(inside).ok();
    assert_contains(
        &project.run(inside).ok().err,
        &["1 kind", "0 files written"],
    );
}

#[test]
fn input_beside_a_generated_tree_is_still_read() {
    let project = thing().generated();
    for (path, text) in project
        .tree("mappings")
        .into_iter()
        .chain(project.tree("out"))
    {
        project.write(&format!("all/demo/{path}"), text);
    }
    assert_contains(
        &project.run("--mappings @all --out @again").ok().err,
        &["1 kind"],
    );
}

#[test]
fn runs_at_the_same_time_all_succeed() {
    let project = thing().generated();
    let binary = e2e::program("codegen");
    for round in 0..8 {
        let out = format!("out{round}");
        let start = |_| {
            let mut command = std::process::Command::new(&binary);
            command.args(["--out", &out]).current_dir(project.path(""));
            command.stderr(std::process::Stdio::null()).spawn().unwrap()
        };
        for mut run in [(); 4].map(start) {
            assert!(run.wait().unwrap().success());
        }
        assert!(project.tree(&out) == project.tree("out"));
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_refuses_a_write_leaves_all_the_others_as_they_were() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;

    let project = thing().generated();
    project.set_thing("y: optional string", "");
    let before = project.tree("out");
    fs::copy(e2e::program("codegen"), project.path("codegen")).unwrap();
    // Through a shell, which waits out another thread's hold on the fresh copy.
    let mut command = std::process::Command::new("sh");
    command
        .args(["-c", "sleep 1; ./codegen --out out"])
        .current_dir(project.path(""));
    // Permissions do not bind root.
    if fs::metadata(project.path("out")).unwrap().uid() == 0 {
        for entry in walkdir::WalkDir::new(project.path("")) {
            chown(entry.unwrap().path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        command.uid(NOBODY).gid(NOBODY);
    }
    let locked = project.path("out/services/demo-things/src/v1");
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o555)).unwrap();
    let run = command.output().unwrap();
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o755)).unwrap();

    assert_contains(
        &String::from_utf8_lossy(&run.stderr),
        &["thing.rs: Permission denied"],
    );
    assert!(project.tree("out") == before);
}
