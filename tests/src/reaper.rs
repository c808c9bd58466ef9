//! Ends the processes and removes the folders that no `Drop` gets to: those in a static, and those
//! of a test run that is killed.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;

/// It waits for its input to close, which happens when this process ends.
const SCRIPT: &str = r#"read -r _; kill -KILL $(ls "$0/processes"); sleep 1; rm -rf "$0""#;

static REAPER: LazyLock<(PathBuf, Child)> = LazyLock::new(|| {
    let home = tempfile::tempdir().unwrap().keep();
    // Some servers run as another user.
    fs::set_permissions(&home, fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(home.join("processes")).unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", SCRIPT]).arg(&home).process_group(0);
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    (home, child.unwrap())
});

pub fn folder() -> TempDir {
    tempfile::tempdir_in(&REAPER.0).unwrap()
}

pub fn watch(child: &Child) {
    fs::write(note_of(child), "").unwrap();
}

/// Call it before waiting for the child, after which its ID may be another's.
pub fn forget(child: &Child) {
    _ = fs::remove_file(note_of(child));
}

fn note_of(child: &Child) -> PathBuf {
    REAPER.0.join("processes").join(child.id().to_string())
}
