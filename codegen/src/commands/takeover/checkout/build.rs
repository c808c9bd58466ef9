//! How the provider is built and shipped: its Makefile, `go.mod`, flags and Crossplane package.

use std::collections::BTreeMap;

use super::tree::{Tree, between, file_name};
use crate::commands::takeover::place::Place;
use crate::diagnostics::Report;

const MAKEFILE: &str = "Makefile";
const GO_MOD: &str = "go.mod";

pub struct Build {
    pub module: String,
    /// The Terraform provider's address and version, if the Makefile pins them.
    pub source: Option<String>,
    pub version: Option<String>,
    pub pinned_at: Place,
    /// The modules that stand in for the Terraform provider or for upjet, and the provider's own if
    /// it is linked at a commit that is no release.
    pub forks: Vec<(String, Place)>,
}

pub struct Flag {
    pub name: String,
    pub default: Option<String>,
    pub place: Place,
}

#[derive(Default)]
pub struct Package {
    pub name: Option<String>,
    pub annotations: BTreeMap<String, String>,
    /// Where it shows that the provider is several packages, or needs others.
    pub family: Option<Place>,
    /// The conversion webhook is added to the CRDs while they are packaged.
    pub adds_conversion: bool,
    /// Webhook configurations, which the package installs beside its CRDs.
    pub webhooks: Vec<Place>,
}

pub fn read(tree: &Tree, report: &mut Report) -> Option<Build> {
    let (go_mod, makefile) = (
        tree.read(GO_MOD, report)?,
        tree.read_if_any(MAKEFILE, report),
    );
    let module = go_mod.lines().find_map(|line| {
        line.trim()
            .strip_prefix("module ")?
            .split_whitespace()
            .next()
    });
    let Some(module) = module else {
        report.failure(format!(
            "{} names no module",
            tree.on_disk(GO_MOD).display()
        ));
        return None;
    };
    let variables = make_variables(&makefile);
    let variable = |name: &str| {
        variables
            .get(name)
            .filter(|it| !it.is_empty() && !it.contains('$'))
            .cloned()
    };
    let is_pin = |line: &str| line.contains("TERRAFORM_PROVIDER_VERSION");
    Some(Build {
        module: module.trim_matches('"').into(),
        source: variable("TERRAFORM_PROVIDER_SOURCE"),
        version: variable("TERRAFORM_PROVIDER_VERSION").map(|it| it.trim_start_matches('v').into()),
        pinned_at: Place::of_line(MAKEFILE, &makefile, is_pin),
        forks: forks(&go_mod),
    })
}

/// The variables that plain assignments set, with the earlier ones filled in.
fn make_variables(makefile: &str) -> BTreeMap<&str, String> {
    const LONGEST: usize = 1024;
    let mut variables = BTreeMap::<&str, String>::new();
    for line in makefile.lines().filter(|line| !line.starts_with('\t')) {
        let line = line.split('#').next().unwrap_or_default().trim();
        let Some((left, right)) = line.trim_start_matches("export ").split_once('=') else {
            continue;
        };
        let name = left.trim_end_matches([':', '?']).trim();
        let filled = |part: &str| {
            let (name, rest) = part.strip_prefix(['(', '{'])?.split_once([')', '}'])?;
            Some(format!("{}{rest}", variables.get(name)?))
        };
        let mut parts = right.trim().trim_matches('"').split('$');
        let start = parts.next().unwrap_or_default().to_owned();
        let value = parts.fold(start, |text, part| {
            text + &filled(part).unwrap_or(format!("${part}"))
        });
        if value.len() <= LONGEST && !(left.ends_with('?') && variables.contains_key(name)) {
            variables.insert(name, value);
        }
    }
    variables
}

fn forks(go_mod: &str) -> Vec<(String, Place)> {
    let is_provider = |module: &str| module.contains("/terraform-provider-");
    let mut replaced = Vec::new();
    let mut forks = Vec::new();
    let lines = || {
        (1..).zip(
            go_mod
                .lines()
                .map(|it| it.split("//").next().unwrap_or(it).trim()),
        )
    };
    for (number, line) in lines() {
        if let Some((old, new)) = line.trim_start_matches("replace ").split_once("=>") {
            let old = old.split_whitespace().next().unwrap_or_default();
            if is_provider(old) || old.contains("/upjet") || old.contains("/terraform-plugin-") {
                replaced.push(old);
                forks.push((new.trim().into(), Place::new(GO_MOD, number)));
            }
        }
    }
    for (number, line) in lines().filter(|(_, line)| !line.contains("=>")) {
        let line = line.trim_start_matches("require ");
        if let Some((module, version)) = line.split_once(' ')
            && is_provider(module)
            && version.matches('-').count() >= 2
            && !replaced.contains(&module)
        {
            forks.push((line.into(), Place::new(GO_MOD, number)));
        }
    }
    forks
}

/// The flags that the provider's programs declare, each once.
pub fn flags(tree: &Tree, report: &mut Report) -> Vec<Flag> {
    let mut flags = BTreeMap::new();
    let is_main = |path: &&str| {
        path.starts_with("cmd/provider") && path.ends_with(".go") && !path.ends_with("_test.go")
    };
    for path in tree.paths().filter(is_main) {
        let text = tree.read(path, report).unwrap_or_default();
        for (number, line) in (1..)
            .zip(text.lines())
            .filter(|(_, it)| !it.trim_start().starts_with("//"))
        {
            if let Some(name) = between(line, ".Flag(\"", "\"") {
                flags.entry(name.to_owned()).or_insert_with(|| Flag {
                    name: name.into(),
                    default: between(line, ".Default(\"", "\"").map(String::from),
                    place: Place::new(path, number),
                });
            }
        }
    }
    flags.into_values().collect()
}

pub fn package(tree: &Tree, report: &mut Report) -> Package {
    let webhooks = tree
        .paths()
        .filter(|it| it.starts_with("package/webhookconfigurations/"));
    let mut patches = tree
        .paths()
        .filter(|it| it.starts_with("package/kustomize/") && it.ends_with(".yaml"));
    let mut package = Package {
        adds_conversion: patches
            .any(|path| tree.read_if_any(path, report).contains("strategy: Webhook")),
        webhooks: webhooks.map(|path| Place::new(path, 1)).collect(),
        ..Package::default()
    };
    let is_metadata = |path: &&str| {
        path.starts_with("package/")
            && matches!(file_name(path), "crossplane.yaml" | "crossplane.yaml.tmpl")
    };
    let Some(path) = tree.paths().find(is_metadata) else {
        return package;
    };
    let text = tree.read(path, report).unwrap_or_default();
    let is_family =
        |line: &str| line.contains("provider-family") || line.trim_start().starts_with("dependsOn");
    package.family = text
        .lines()
        .any(is_family)
        .then(|| Place::of_line(path, &text, is_family));
    // A template that is no YAML yet gives nothing.
    let document: serde_yaml::Value = serde_yaml::from_str(&text).unwrap_or_default();
    let metadata = &document["metadata"];
    package.name = metadata["name"].as_str().map(String::from);
    let annotations = metadata["annotations"].as_mapping().into_iter().flatten();
    package.annotations = annotations
        .filter_map(|(key, value)| Some((key.as_str()?.into(), value.as_str()?.into())))
        .collect();
    package
}
