//! The lines under `controller` that keep a provider's configuration kinds as they were.
//!
//! Those kinds have one version, so they cannot be frozen. Instead an argument that the provider
//! dropped stays in the API, and a block stays one object or a list.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::commands::spelling;
use crate::glue::Descriptor;
use crate::glue::descriptor::{Field, Layer};
use crate::load::Provider;
use crate::load::accepted::Acceptance;
use crate::load::provider::ControllerSettings;
use crate::load::terraform::Attribute;
use crate::lower::controller::cluster_config_names;
use crate::text::child_path;
use crate::tree::CONFIGURATIONS;

/// The keys of `controller` that get lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Removed,
    Sensitive,
    Singleton,
}

/// By key, and then by the argument's path.
pub type Lines = BTreeMap<Key, BTreeMap<String, Value>>;

impl Key {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Sensitive => "sensitive",
            Self::Singleton => "singleton",
        }
    }

    pub fn is_stated(self, settings: &ControllerSettings, path: &str) -> bool {
        match self {
            Self::Removed => settings.removed.0.iter().any(|it| it.0.value == path),
            Self::Sensitive => settings.sensitive.0.iter().any(|it| it.0.value == path),
            Self::Singleton => settings.singleton.0.iter().any(|it| it.0.value == path),
        }
    }
}

/// The lines that the provider's file lacks. `old` has the old side's descriptors by path.
pub fn missing_lines(
    provider: &Provider,
    old: &BTreeMap<&str, Descriptor>,
    acceptances: &[Acceptance],
) -> Option<Lines> {
    // Published kinds are files in the folder, which no upgrade changes.
    let settings = provider
        .file
        .controller()
        .filter(|it| it.published.is_none())?;
    let names = cluster_config_names(provider, settings);
    let old = old.get(&*format!("{CONFIGURATIONS}/{}.json", names.file_stem()))?;
    let new = provider.schema.as_ref()?.configuration.as_ref()?;
    let accepted = acceptances
        .iter()
        .filter_map(|own| own.key.as_ref()?["at"].as_str());
    let mut search = Search {
        settings,
        accepted: accepted.collect(),
        lines: Lines::new(),
    };
    let top = Place {
        path: String::new(),
        in_diff: format!("{}.{} spec.configuration", names.kind, names.group),
    };
    search.level(&old.variants.first()?.fields, &new.attributes, &top);
    Some(search.lines).filter(|lines| !lines.is_empty())
}

struct Search<'a> {
    settings: &'a ControllerSettings,
    /// The places of the breaks that someone has accepted.
    accepted: Vec<&'a str>,
    lines: Lines,
}

struct Place {
    /// In Terraform's names.
    path: String,
    in_diff: String,
}

impl Search<'_> {
    fn level(&mut self, old: &[Field], new: &[Attribute], parent: &Place) {
        for field in old {
            let place = Place {
                path: child_path(&parent.path, &field.terraform_name),
                in_diff: child_path(&parent.in_diff, &field.json_name),
            };
            if self.accepted.contains(&&*place.in_diff) {
                continue;
            }
            match new.iter().find(|own| own.name == field.terraform_name) {
                None if Key::Removed.is_stated(self.settings, &place.path) => {}
                None => {
                    self.add(Key::Removed, &place.path, terraform_type(field));
                    self.keep_secrets(field, &place.path);
                }
                Some(attribute) if field.secret.is_none() => {
                    self.keep_shape(field, attribute, &place.path);
                    self.level(&field.fields, &attribute.members, &place);
                }
                Some(_) => {}
            }
        }
    }

    fn keep_secrets(&mut self, field: &Field, path: &str) {
        if field.secret.is_some() {
            return self.add(Key::Sensitive, path, true.into());
        }
        for member in &field.fields {
            self.keep_secrets(member, &child_path(path, &member.terraform_name));
        }
    }

    fn keep_shape(&mut self, old: &Field, new: &Attribute, path: &str) {
        let is_list = |layers: &[Layer]| matches!(layers, [Layer::List | Layer::Set]);
        let is_block = old.leaf.is_object() && new.leaf.is_object() && is_list(&new.layers);
        let was_one = old.is_single();
        if is_block && (was_one || is_list(&old.layers)) && was_one != (new.max_items == 1) {
            self.add(Key::Singleton, path, was_one.into());
        }
    }

    fn add(&mut self, key: Key, path: &str, value: Value) {
        if !key.is_stated(self.settings, path) {
            self.lines
                .entry(key)
                .or_default()
                .insert(path.into(), value);
        }
    }
}

/// The type that gives the field's shape in Kubernetes, where a list of one is its item.
fn terraform_type(field: &Field) -> Value {
    let layers = field.layers.iter().filter(|layer| !layer.is_singleton());
    let members = field.fields.iter();
    let members = members.map(|own| (&own.terraform_name, terraform_type(own)));
    spelling::terraform_type(layers, field.leaf, members)
}
