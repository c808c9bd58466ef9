//! Several releases of one provider, to upgrade and roll back between.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use crate::running::{Generated, Profile, Replica, Stage};
use crate::succeed;

/// Generates and builds a release, and moves it to a folder of this name.
///
/// All are built in one place, so that the run-time code is compiled once. `finish` runs while the
/// release is still there.
pub fn build(
    name: &str,
    write_mappings: impl FnOnce(&Path),
    finish: impl FnOnce(&Generated),
) -> Generated {
    static PLACE: Mutex<()> = Mutex::new(());
    let _guard = PLACE.lock().unwrap_or_else(PoisonError::into_inner);
    let mut release = Generated::new("upgrade", Profile::Debug, write_mappings);
    finish(&release);
    let aside = release.out.with_file_name(name);
    _ = fs::remove_dir_all(&aside);
    succeed(Command::new("cp").arg("-r").args([&release.out, &aside]));
    (release.binary, release.out) = (aside.join("provider/target/provider"), aside);
    release
}

/// Applies a release's `deploy/`, which has its role.
pub fn deploy(stage: &Stage, release: &Generated) {
    let line = format!("apply -k {}", release.out.join("deploy").display());
    stage.server.kubectl(&line, "").unwrap();
}

pub fn stop(mut replica: Replica) {
    replica.signal("TERM");
    assert!(replica.exit().success());
}

/// The status code and the text of `/readyz`.
pub fn readiness(replica: &Replica) -> (u16, String) {
    use std::io::Write;
    let line = replica.logs("--health-probe-bind-addr");
    let mut stream = std::net::TcpStream::connect(line["address"].as_str().unwrap()).unwrap();
    stream.write_all(b"GET /readyz HTTP/1.0\r\n\r\n").unwrap();
    let reply = std::io::read_to_string(stream).unwrap();
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    (
        head.split(' ').nth(1).unwrap().parse().unwrap(),
        body.into(),
    )
}
