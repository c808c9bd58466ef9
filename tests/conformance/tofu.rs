//! tofu at work on bodies. Each has a file of its own, with its links filled in, so that one's
//! error names it and holds up no other.

use std::collections::BTreeMap;
use std::fs;
use std::process::Output;

use e2e::tofu::{module, tofu};
use e2e::{Project, json_lines};
use regex::Regex;
use serde_json::{Value, json};
use support::glue::escape_all;

use crate::bodies::{Attributes, Body, Phase};
use crate::servers::World;

const STATE: &str = "terraform.tfstate";

pub struct Tofu<'w> {
    world: &'w World,
    project: Project,
}

/// One resource in a state file, by its body's key.
pub type Instances = BTreeMap<String, Value>;

/// Each `change` of `tofu show -json`, or the error that there is instead, by key.
type Changes = BTreeMap<String, Result<Value, String>>;

/// A body, with its arguments as they are now.
#[derive(Clone)]
pub struct Block {
    pub body: Body,
    pub arguments: Value,
    pub import_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Plan {
    Nothing,
    Create,
    /// With the attributes that differ.
    Update(Vec<String>),
    Replace(Vec<String>),
    Failed(String),
}

impl Block {
    pub fn of(body: &Body, phase: Phase, known: &Attributes) -> Self {
        Self {
            body: body.clone(),
            arguments: body.arguments(phase, known),
            import_id: None,
        }
    }

    fn address(&self) -> String {
        format!("{}.{}", self.body.terraform_type, self.body.name())
    }

    fn file(&self) -> String {
        format!("body-{}.tf.json", self.body.name())
    }
}

impl<'w> Tofu<'w> {
    pub fn new(world: &'w World) -> Self {
        let (name, mut arguments) = (world.service.name(), world.arguments.clone());
        if let Some((argument, value)) = &world.secret {
            arguments[argument] = value.as_str().into();
        }
        let project = module(name, "> 0", json!({ "provider": { name: arguments } }));
        Self { world, project }
    }

    /// Makes these blocks, and destroys what else the state has. Gives the errors by key.
    pub fn apply(&self, blocks: &[Block], state: &mut Instances) -> BTreeMap<String, String> {
        self.prepare(blocks, state);
        let output = self.run("apply -json -auto-approve -refresh=false -parallelism=40");
        let errors = errors(&output);
        let file: Value = serde_json::from_str(&self.project.read(STATE)).unwrap();
        let resources = file["resources"].as_array().unwrap();
        let keys = blocks.iter().map(|it| &it.body.key).chain(state.keys());
        let failed = keys
            .clone()
            .filter_map(|key| Some((key.clone(), error_of(key, &errors)?)));
        let failed = BTreeMap::from_iter(failed);
        assert!(output.status.success() || !failed.is_empty(), "{errors:#?}");
        let instance = |key: &String| {
            let name = crate::bodies::name_of(key);
            let resource = resources.iter().find(|it| it["name"] == name)?;
            Some((key.clone(), resource["instances"].get(0)?.clone()))
        };
        *state = keys.filter_map(instance).collect();
        failed
    }

    /// What tofu would do to each block, if it had this state.
    pub fn plan(&self, blocks: &[Block], state: &Instances) -> BTreeMap<String, Plan> {
        if blocks.is_empty() {
            return BTreeMap::new();
        }
        let output = self.write_plan(blocks, state);
        let lines = json_lines(&String::from_utf8_lossy(&output.stdout));
        let plain = |block: &Block| {
            let mut planned = lines.iter().filter(|it| it["type"] == "planned_change");
            let own = planned.find(|it| it["change"]["resource"]["addr"] == block.address());
            let plan = match own.and_then(|it| it["change"]["action"].as_str()) {
                None => Plan::Nothing,
                Some("create") => Plan::Create,
                Some(_) => return None,
            };
            Some((block.body.key.clone(), plan))
        };
        // Showing a plan starts the provider again, so that is done only for the details.
        let plans = blocks.iter().map(plain).collect::<Option<_>>();
        plans
            .filter(|_| output.status.success())
            .unwrap_or_else(|| {
                let changes = self.show(blocks, &output).into_iter();
                changes
                    .map(|(key, it)| (key, it.map_or_else(Plan::Failed, |it| Plan::of(&it))))
                    .collect()
            })
    }

    /// The same in full.
    pub fn changes(&self, blocks: &[Block], state: &Instances) -> Changes {
        match blocks {
            [] => Changes::new(),
            _ => self.show(blocks, &self.write_plan(blocks, state)),
        }
    }

    fn write_plan(&self, blocks: &[Block], state: &Instances) -> Output {
        let has_block = |(key, _): &(String, Value)| blocks.iter().any(|it| it.body.key == *key);
        self.prepare(
            blocks,
            &state.clone().into_iter().filter(has_block).collect(),
        );
        self.run("plan -json -out=plan -parallelism=40")
    }

    fn show(&self, blocks: &[Block], planning: &Output) -> Changes {
        let (errors, shown) = (errors(planning), self.run("show -json plan").stdout);
        // One invalid block leaves no plan at all, and every block then fails.
        let shown: Value = serde_json::from_slice(&shown).unwrap_or_default();
        let change = |block: &Block| {
            let mut changes = shown["resource_changes"].as_array().into_iter().flatten();
            match changes.find(|it| it["address"] == block.address()) {
                Some(found) => Ok(found["change"].clone()),
                None => Err(error_of(&block.body.key, &errors).unwrap_or_default()),
            }
        };
        blocks
            .iter()
            .map(|it| (it.body.key.clone(), change(it)))
            .collect()
    }

    fn prepare(&self, blocks: &[Block], state: &Instances) {
        for entry in fs::read_dir(self.project.path("")).unwrap().flatten() {
            let name = entry.file_name().into_string().unwrap();
            if name.starts_with("body-") || name == "plan" {
                fs::remove_file(entry.path()).unwrap();
            }
        }
        for block in blocks {
            let (body, mut arguments) = (&block.body, block.arguments.clone());
            escape_all(&mut arguments);
            let mut file =
                json!({ "resource": { &body.terraform_type: { body.name(): arguments } } });
            if let Some(id) = &block.import_id {
                file["import"] = json!([{ "to": block.address(), "id": id }]);
            }
            self.project.write(&block.file(), file.to_string());
        }
        let provider = self.world.service.name();
        let resource = |(key, instance): (&String, &Value)| {
            json!({
                "mode": "managed",
                "type": format!("{provider}_{}", key.split('/').next().unwrap()),
                "name": crate::bodies::name_of(key),
                "provider": format!("provider[\"registry.terraform.io/hashicorp/{provider}\"]"),
                "instances": [instance],
            })
        };
        let resources = Vec::from_iter(state.iter().map(resource));
        let file = json!({ "version": 4, "serial": 1, "lineage": "test", "resources": resources });
        self.project.write(STATE, file.to_string());
    }

    fn run(&self, line: &str) -> Output {
        let mut command = tofu(&self.project.path(""), line);
        self.world.point(&mut command).output().unwrap()
    }
}

impl Plan {
    fn of(change: &Value) -> Self {
        let before = change["before"].as_object().into_iter().flatten();
        let differing = before.filter(|(name, it)| {
            change["after"][name] != **it || change["after_unknown"][name] == true
        });
        let differing = Vec::from_iter(differing.map(|(name, _)| name.clone()));
        match change["actions"].as_array().unwrap().as_slice() {
            [action] if action == "create" => Self::Create,
            // tofu also calls it an update when only its marks of what is secret change.
            [_] if differing.is_empty() => Self::Nothing,
            [_] => Self::Update(differing),
            _ => Self::Replace(differing),
        }
    }
}

pub fn attributes(world: &World, state: &Instances) -> Attributes {
    let own = state
        .iter()
        .map(|(key, it)| (key.clone(), it["attributes"].clone()));
    world.attributes().into_iter().chain(own).collect()
}

fn errors(output: &Output) -> Vec<Value> {
    let lines = json_lines(&String::from_utf8_lossy(&output.stdout));
    let diagnostics = lines.iter().map(|it| it["diagnostic"].clone());
    let mut errors = Vec::from_iter(diagnostics.filter(|it| it["severity"] == "error"));
    // The error of a destroy names no resource, so it goes with each one that failed.
    let unnamed = errors.iter().filter(|it| it["address"].is_null());
    let summaries = Vec::from_iter(unnamed.map(|it| it["summary"].clone()));
    let failed = lines.iter().filter(|it| it["type"] == "apply_errored");
    let destroys = failed.filter(|it| it["hook"]["action"] == "delete");
    errors.extend(
        destroys
            .map(|it| json!({ "address": it["hook"]["resource"]["addr"], "summary": summaries })),
    );
    errors
}

fn error_of(key: &str, errors: &[Value]) -> Option<String> {
    let name = crate::bodies::name_of(key);
    let address = Regex::new(&format!(r"_\w+\.{name}[^a-z0-9-]")).unwrap();
    let is_own = |error: &&Value| {
        error["range"]["filename"] == format!("body-{name}.tf.json")
            || address.is_match(&format!("{} {}", error["address"], error["detail"]))
    };
    let text = |error: &Value| format!("{} {}", error["summary"], error["detail"]);
    let texts = Vec::from_iter(errors.iter().filter(is_own).map(text));
    (!texts.is_empty()).then(|| texts.join("; "))
}
