//! Real OpenTofu with real providers, from the folder that `tests/with-tools` names.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Project, succeed};

pub fn plugin_dir() -> String {
    std::env::var("TOFU_PLUGIN_DIR")
        .expect("TOFU_PLUGIN_DIR is not set; run this through tests/with-tools")
}

pub fn tofu(folder: &Path, line: &str) -> Command {
    let mut command = Command::new("tofu");
    command
        .current_dir(folder)
        .args(line.split(' '))
        .env_remove("TF_CLI_CONFIG_FILE");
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
