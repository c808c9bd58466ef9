//! Real OpenTofu with real providers, from the folder that `tests/with-tools` names.

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{Project, succeed};

pub fn plugin_dir() -> String {
    std::env::var("TOFU_PLUGIN_DIR")
        .expect("TOFU_PLUGIN_DIR is not set; run this through tests/with-tools")
}

/// Variables that send a provider's requests to a listener of this process, which drops them.
/// Google's asks for the cloud's metadata address as soon as it starts.
pub fn isolation() -> Vec<(&'static str, String)> {
    static ADDRESS: LazyLock<SocketAddr> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        std::thread::spawn(move || listener.incoming().for_each(drop));
        address
    });
    let address = *ADDRESS;
    vec![
        ("AWS_EC2_METADATA_DISABLED", "true".into()),
        ("GCE_METADATA_HOST", address.to_string()),
        ("HTTP_PROXY", format!("http://{address}")),
        ("HTTPS_PROXY", format!("http://{address}")),
    ]
}

/// tofu, and so its providers, with no more of this process's environment than the `PATH`.
pub fn tofu(folder: &Path, line: &str) -> Command {
    let mut command = Command::new("tofu");
    command
        .current_dir(folder)
        .args(line.split(' '))
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", folder)
        .envs(isolation());
    command
}

/// An initialised folder that holds a module for HashiCorp's provider `name`.
pub fn module(name: &str, version: &str, mut module: Value) -> Project {
    module["terraform"]["required_providers"][name] =
        json!({ "source": format!("registry.terraform.io/hashicorp/{name}"), "version": version });
    let project = Project::empty();
    project.write("main.tf.json", format!("{module:#}"));
    succeed(tofu(&project.path(""), "init").arg(format!("-plugin-dir={}", plugin_dir())));
    project
}
