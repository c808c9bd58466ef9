//! What a provider's process is given and what it can reach, shown by scripts in a provider's place.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use tfplugin::{Binary, Environment, Launch, Provider, Sandbox, StartError};

/// Why `script` did not start as a provider, and what it printed.
async fn run(script: &str, adjust: impl FnOnce(&mut Launch)) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    let (text, path) = (
        folder.path().join("text"),
        folder.path().join("terraform-provider-script"),
    );
    fs::write(&text, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&text, fs::Permissions::from_mode(0o755)).unwrap();
    // A file that this process wrote cannot be run while another test's child has it open.
    let mut copy = std::process::Command::new("cp");
    assert!(copy.arg(&text).arg(&path).status().unwrap().success());

    let binary = Binary::find(&path, "script", None).unwrap();
    let mut launch = Launch::new(binary, Environment::Inherited);
    adjust(&mut launch);
    match Provider::start(&launch).await {
        Err(StartError::Handshake { reason, output, .. }) => (reason, output),
        Err(other) => panic!("{other}"),
        Ok(_) => panic!("a script is no provider"),
    }
}

#[tokio::test]
async fn a_confined_process_reads_only_what_is_named_and_writes_only_its_own_folder() {
    Sandbox::check_support().unwrap();
    let files = tempfile::tempdir().unwrap();
    for name in ["named", "secret"] {
        fs::write(files.path().join(name), name).unwrap();
    }
    let script = format!(
        r#"try() {{ name=$1; shift; if ("$@") >/dev/null 2>&1; then echo "$name"; fi; }}
        cd {files}
        try system cat /etc/passwd
        try named cat named
        try scratch touch "$TMPDIR/own"
        try secret cat secret
        try listing ls .
        try environment cat /proc/{parent}/environ
        try command-line cat /proc/{parent}/cmdline
        try creating mkdir new
        try appending sh -c 'echo more >>named'"#,
        files = files.path().display(),
        parent = std::process::id(),
    );
    let sandbox = Sandbox {
        readable: vec![files.path().join("named"), files.path().join("absent")],
    };
    let (_, confined) = run(&script, |launch| launch.sandbox = Some(sandbox)).await;
    assert_eq!(confined, "system\nnamed\nscratch\n");

    // Neither this process nor its next child is confined by that.
    assert_eq!(fs::read(files.path().join("secret")).unwrap(), b"secret");
    let (_, free) = run(&script, |_| {}).await;
    assert_eq!(free.lines().count(), 9, "{free}");
}

/// The old SDK takes any level that it does not know, such as `off`, for its most talkative.
#[tokio::test]
async fn the_sdks_debug_mode_stays_off() {
    let (_, output) = run(r#"echo "${TF_LOG-unset} $TF_LOG_SDK""#, |launch| {
        launch.variables.push(("TF_LOG".into(), "debug".into()));
    })
    .await;
    assert_eq!(output, "unset off\n");
}

#[tokio::test]
async fn a_program_that_never_shakes_hands_is_ended() {
    let (reason, output) = run("echo $$; exec sleep 600", |launch| {
        launch.start_timeout = Duration::from_secs(2);
    })
    .await;
    assert!(reason.starts_with("no handshake"), "{reason}");
    assert!(!fs::exists(format!("/proc/{}", output.trim())).unwrap());
}
