//! Building images with buildah, in a store of their own and with no registry.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use e2e::{repository, succeed};
use serde_json::Value;

const RUST_ENVIRONMENT: [&str; 2] = [
    "PATH=/usr/local/rust/bin:/usr/local/bin:/usr/bin:/bin",
    "CARGO_HOME=/usr/local/cargo",
];
const VENDORED_CRATES: &str = r#"[source.crates-io]
replace-with = "vendored"
[source.vendored]
directory = "/usr/local/vendor"
"#;

pub struct Buildah {
    /// Emptied at the start of a run.
    pub folder: PathBuf,
}

impl Buildah {
    /// With the two base images that `tests/image/run` has made, under the Dockerfile's names.
    pub fn new() -> Self {
        let folder = repository("target/image/work");
        _ = fs::remove_dir_all(&folder);
        for inner in ["tmp", "vendor"] {
            fs::create_dir_all(folder.join(inner)).unwrap();
        }
        let buildah = Self { folder };
        buildah.import("debian", "debian:bookworm-slim", |_| {});
        buildah.import("rust", "rust:1.95-bookworm", |container| {
            let home = buildah.mount(container).join("usr/local/cargo");
            fs::create_dir(&home).unwrap();
            fs::write(home.join("config.toml"), VENDORED_CRATES).unwrap();
            for variable in RUST_ENVIRONMENT {
                buildah.run(&["config", "--env", variable, container]);
            }
        });
        buildah
    }

    fn import(&self, archive: &str, name: &str, finish: impl FnOnce(&str)) {
        let archive = repository(&format!("target/image/bases/{archive}.tar"));
        let container = self.run(&["from", "scratch"]);
        self.run(&["add", &container, archive.to_str().unwrap(), "/"]);
        finish(&container);
        let name = format!("docker.io/library/{name}");
        self.run(&["commit", "--rm", &container, &name]);
    }

    fn command(&self) -> Command {
        let mut command = Command::new("buildah");
        command.env("TMPDIR", self.folder.join("tmp"));
        for (flag, folder) in [("--root", "store"), ("--runroot", "run")] {
            command.arg(flag).arg(self.folder.join(folder));
        }
        command.args(["--storage-driver", "vfs"]);
        command
    }

    fn run(&self, arguments: &[&str]) -> String {
        succeed(self.command().args(arguments)).0.trim().into()
    }

    /// The error is what the build printed. The toolchain and the locked crates are mounted.
    pub fn build(&self, out: &Path, file: &str, plugins: &Path, tag: &str) -> Result<(), String> {
        let sysroot = succeed(Command::new("rustc").args(["--print", "sysroot"])).0;
        let vendor = self.folder.join("vendor");
        let mut command = self.command();
        command
            .args("build --isolation chroot --pull-never --layers".split(' '))
            .arg(format!("--volume={}:/usr/local/rust:ro", sysroot.trim()))
            .arg(format!(
                "--volume={}:/usr/local/vendor:ro",
                vendor.display()
            ))
            .arg(format!("--build-context=plugins={}", plugins.display()))
            .args(["-f", file, "-t", tag, "."]);
        let output = command.current_dir(out).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        output.status.success().then_some(()).ok_or(said)
    }

    /// The root folder of a new container of an image.
    pub fn unpack(&self, image: &str) -> PathBuf {
        self.mount(&self.run(&["from", "--pull-never", image]))
    }

    fn mount(&self, container: &str) -> PathBuf {
        self.run(&["mount", container]).into()
    }

    /// The image's user, variables and entry point.
    pub fn settings(&self, image: &str) -> Value {
        let all = self.run(&["inspect", "--type", "image", image]);
        serde_json::from_str::<Value>(&all).unwrap()["OCIv1"]["config"].take()
    }
}

/// Each layer is a whole copy, so the store takes gigabytes.
impl Drop for Buildah {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(self.folder.join("store"));
    }
}
