//! Having tofu or terraform fetch a provider. Their `init` does not start it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::wanted::Wanted;
use serde_json::json;
use tempfile::TempDir;

const PROGRAMS: [&str; 2] = ["tofu", "terraform"];

pub struct Download(TempDir);

impl Download {
    pub fn run(wanted: &Wanted) -> Result<Self, String> {
        let mut requirement = json!({ "source": full_source(wanted.source, wanted.plugin_dir) });
        if let Some(version) = wanted.version {
            requirement["version"] = version.into();
        }
        let module = json!({ "terraform": { "required_providers": { "wanted": requirement } } });
        let temporary = |error| format!("cannot write a temporary file: {error}");
        let folder = tempfile::tempdir().map_err(temporary)?;
        std::fs::write(folder.path().join("main.tf.json"), module.to_string())
            .map_err(temporary)?;

        let mut args = ["init", "-input=false", "-no-color"]
            .map(String::from)
            .to_vec();
        if let Some(plugin_dir) = wanted.plugin_dir {
            args.push(format!("-plugin-dir={}", absolute(plugin_dir).display()));
        }
        run(wanted.program, folder.path(), &args)?;
        Ok(Self(folder))
    }

    pub fn plugin_dir(&self) -> PathBuf {
        self.0.path().join(".terraform/providers")
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// tofu and terraform assume different hosts, so in a plugin folder take the one that is there.
fn full_source(source: &str, plugin_dir: Option<&Path>) -> String {
    let hosts = plugin_dir
        .filter(|_| source.matches('/').count() == 1)
        .and_then(|dir| dir.read_dir().ok());
    let host = hosts
        .into_iter()
        .flatten()
        .flatten()
        .filter(|host| host.path().join(source).is_dir())
        .map(|host| host.file_name())
        .min();
    host.map_or_else(
        || source.into(),
        |host| format!("{}/{source}", host.to_string_lossy()),
    )
}

fn run(program: Option<&Path>, folder: &Path, args: &[String]) -> Result<(), String> {
    let candidates = match program {
        // A bare name is looked up on the PATH, and a path must survive the change of folder.
        Some(path) if path.components().count() > 1 => vec![absolute(path)],
        Some(name) => vec![name.into()],
        None => PROGRAMS.map(PathBuf::from).to_vec(),
    };
    for candidate in candidates {
        let mut command = Command::new(&candidate);
        command
            .args(args)
            .current_dir(folder)
            .stdin(Stdio::null())
            .env("CHECKPOINT_DISABLE", "1")
            .env_remove("TF_DATA_DIR");
        return match command.output() {
            Err(error) if error.kind() == ErrorKind::NotFound && program.is_none() => continue,
            Err(error) => Err(format!("cannot run {}: {error}", candidate.display())),
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => {
                let said = String::from_utf8_lossy(&output.stderr);
                let said = anstream::adapter::strip_str(said.trim());
                Err(format!("`{} init` failed:\n{said}", candidate.display()))
            }
        };
    }
    Err(
        "neither tofu nor terraform is on the PATH to download it; install one, name it with \
         --binary, or use --plugin-dir"
            .into(),
    )
}
