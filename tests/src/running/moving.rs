//! Moving resources from tofu to the provider, and back.

use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use super::{Object, Stage};
use crate::api_server::eventually;
use crate::{Project, succeed};

/// What `provider import` wrote.
pub struct Imported {
    pub text: String,
    pub manifests: Vec<Value>,
    pub notes: String,
}

impl Imported {
    /// Runs the command on the project's state. The Secrets go to its `secrets.yaml`.
    pub fn from(stage: &Stage, project: &Project, namespace: &str, flags: &str) -> Self {
        let mut command = stage.command(&stage.generated.binary);
        command
            .args(["import", "terraform.tfstate", "--into", namespace])
            .args(["--secrets-file", "secrets.yaml"])
            .args(flags.split_whitespace())
            .env_remove("KUBECONFIG");
        let (text, notes) = succeed(command.current_dir(project.path("")));
        assert!(
            !format!("{text}{notes}").contains("M4RKER"),
            "{text}{notes}"
        );
        let documents = serde_yaml::Deserializer::from_str(&text);
        Self {
            manifests: Vec::from_iter(documents.map(|it| Value::deserialize(it).unwrap())),
            text,
            notes,
        }
    }

    /// The manifest of the resource with this address in Terraform.
    #[track_caller]
    pub fn of(&self, address: &str) -> &Value {
        let is_it = |it: &&Value| {
            it["metadata"]["annotations"]["provider.codegen/imported-from"] == address
        };
        let found = self.manifests.iter().find(is_it);
        found.unwrap_or_else(|| panic!("no {address} in {}{}", self.text, self.notes))
    }

    /// Applies the Secrets and the manifests, and waits until all objects are Ready.
    #[track_caller]
    pub fn apply(&self, stage: &Stage, project: &Project) {
        let secrets = project.read("secrets.yaml");
        stage.server.kubectl("create -f -", &secrets).unwrap();
        stage.apply(&self.text);
        eventually(|| {
            let list = stage.server.json("get -f -", &self.text)?;
            let objects = list["items"].as_array().unwrap().iter();
            let waiting = objects.filter(|it| !Object::is_ready(it)).map(|it| {
                let (name, status) = (&it["metadata"]["name"], &it["status"]);
                let (conditions, plan) = (&status["conditions"], &status["plan"]);
                format!("{} {name}: {conditions} {plan}\n", it["kind"])
            });
            let waiting = String::from_iter(waiting);
            waiting.is_empty().then_some(()).ok_or(waiting)
        });
    }
}

/// Runs `provider export` with every file that it can write, and gives its notes.
#[track_caller]
pub fn export(mut provider: Command, folder: &Path, flags: &str) -> String {
    provider
        .args(["export", "--out", "."])
        .args(["--secrets-file", "secrets.auto.tfvars.json"])
        .args(["--state-file", "terraform.tfstate"])
        .args(flags.split_whitespace());
    let notes = succeed(provider.current_dir(folder)).1;
    let files = crate::project::tree(folder).into_iter();
    let configuration = files.filter(|(name, _)| name.ends_with(".tf"));
    let public = String::from_iter(configuration.map(|(_, it)| String::from_utf8(it).unwrap()));
    assert!(
        !format!("{public}{notes}").contains("M4RKER"),
        "{public}{notes}"
    );
    notes
}

/// Plans an exported folder, which must change nothing. Gives how many resources it imports, and has.
#[track_caller]
pub fn plan_only_imports(tofu: impl Fn(&str) -> Command) -> (usize, usize) {
    succeed(tofu("init").arg(format!("-plugin-dir={}", crate::tofu::plugin_dir())));
    succeed(&mut tofu("fmt -check -diff"));
    let shown = succeed(&mut tofu("plan -no-color -out=plan")).0;
    let plan: Value = serde_json::from_str(&succeed(&mut tofu("show -json plan")).0).unwrap();
    let resources = plan["resource_changes"].as_array().unwrap();
    let changes = || resources.iter().map(|it| &it["change"]);
    assert!(changes().all(|it| it["actions"][0] == "no-op"), "{shown}");
    let imports = changes().filter(|it| it["importing"].is_object());
    (imports.count(), resources.len())
}
