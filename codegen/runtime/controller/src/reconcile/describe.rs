//! A plan's differences as people see them: by their Kubernetes names, and with no secret.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use support::PlannedChange;
use support::glue::descriptor::{Field, FieldSource, Layer, Variant};
use support::glue::{MASK, PathStep};

use crate::backend::{Difference, unknown};
use crate::lifecycle::Action;
use crate::redact::Secrets;

pub const UNKNOWN: &str = "(known after apply)";

/// An action as people are told of it. The names are those of `status.plan.action`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum Verb {
    Adopt,
    Create,
    Update,
    Keep,
    Replace,
    Delete,
    Release,
}

impl Verb {
    pub fn of(action: Action) -> Self {
        match action {
            Action::Take(_) => Self::Adopt,
            Action::Create | Action::EndDoubt => Self::Create,
            Action::Update | Action::Settle | Action::Watch => Self::Update,
            Action::Keep => Self::Keep,
            Action::Replace | Action::Sweep => Self::Replace,
            Action::Destroy(_) => Self::Delete,
            Action::Release(_) => Self::Release,
        }
    }
}

/// A place in Kubernetes' terms.
struct Place<'a> {
    path: String,
    field: Option<&'a Field>,
    /// How many of the field's collections the path has entered.
    depth: usize,
    is_secret: bool,
}

/// `public` is what anyone who can read the object knows already.
pub fn changes(
    variant: &Variant,
    differences: &[Difference],
    secrets: &Secrets,
    public: &Json,
) -> Vec<PlannedChange> {
    let mut changes = Vec::new();
    for difference in differences {
        let place = place_of(&variant.fields, &difference.path);
        let mut add = |path: String, from: Json, to: Json| {
            let masked = |mut value: Json| {
                spell_unknowns(&mut value);
                match secrets.is_echoed_in(&value, public) {
                    true => Some(MASK.into()),
                    false => Some(value).filter(|it| !it.is_null()),
                }
            };
            changes.push(PlannedChange {
                path: Some(path),
                from: masked(from),
                to: masked(to),
                forces_replacement: difference.forces_replacement.then_some(true),
            });
        };
        let from = shown(&place, &difference.from);
        let Some(planned) = &difference.to else {
            add(place.path, from, UNKNOWN.into());
            continue;
        };
        let to = shown(&place, planned);
        let is_map = place
            .field
            .is_some_and(|it| it.layers.get(place.depth) == Some(&Layer::Map));
        match (from.as_object(), to.as_object()) {
            // All that changed inside is secret.
            _ if from == to => add(place.path, MASK.into(), MASK.into()),
            (Some(old), Some(new)) if is_map => {
                for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                    if from[key] != to[key] {
                        add(
                            format!("{}[{}]", place.path, json!(key)),
                            from[key].clone(),
                            to[key].clone(),
                        );
                    }
                }
            }
            _ => add(place.path, from, to),
        }
    }
    changes
}

fn spell_unknowns(value: &mut Json) {
    match value {
        Json::String(text) if unknown::is_in_text(text) => *text = UNKNOWN.into(),
        Json::Array(items) => items.iter_mut().for_each(spell_unknowns),
        Json::Object(members) => members.values_mut().for_each(spell_unknowns),
        _ => {}
    }
}

/// Such as `spec.forProvider.cidrBlock, metadata.labels`. No key of a map is named.
pub fn field_names<'a>(
    variant: &Variant,
    differences: impl IntoIterator<Item = &'a Difference>,
) -> String {
    const MOST: usize = 12;
    let name = |difference: &Difference| {
        let steps = difference
            .path
            .iter()
            .take_while(|it| !matches!(it, PathStep::Key(_)));
        let place = place_of(&variant.fields, &steps.cloned().collect::<Vec<_>>());
        match place.field.map(|it| (&it.source, it.in_parameters())) {
            Some((FieldSource::Name(_), _)) => "the external name".into(),
            Some((FieldSource::Labels, _)) => "metadata.labels".into(),
            Some((FieldSource::Directive(key), _)) => format!("the annotation {key}"),
            Some((_, true)) => format!("spec.forProvider.{}", place.path),
            Some((_, false)) | None => place.path,
        }
    };
    let mut names: Vec<String> = differences.into_iter().map(name).collect();
    names.dedup();
    cut_list(&mut names, MOST);
    names.join(", ")
}

/// Keeps the first items, and says how many more there were.
pub fn cut_list(items: &mut Vec<String>, most: usize) {
    if items.len() > most {
        let more = items.drain(most..).count();
        items.push(format!("and {more} more"));
    }
}

/// A resource's name, to follow a word: in backticks, with a space before it.
pub fn quoted(name: Option<&str>) -> String {
    name.map(|it| format!(" `{it}`")).unwrap_or_default()
}

fn place_of<'a>(mut fields: &'a [Field], steps: &[PathStep]) -> Place<'a> {
    let mut place = Place {
        path: String::new(),
        field: None,
        depth: 0,
        is_secret: false,
    };
    for step in steps {
        let layer = place.field.and_then(|it| it.layers.get(place.depth));
        match step {
            // The keys of a secret map may be secret too.
            _ if place.is_secret => break,
            PathStep::Attribute(name) => {
                place.field = fields
                    .iter()
                    .find(|it| it.terraform_name == *name && it.in_terraform());
                let dot = if place.path.is_empty() { "" } else { "." };
                place.path += &format!("{dot}{}", place.field.map_or(name, |it| &it.json_name));
                place.is_secret = place.field.is_some_and(|it| it.secret.is_some());
                place.depth = 0;
                fields = place.field.map_or(&[], |it| &it.fields);
                continue;
            }
            PathStep::Index(_) if layer.is_some_and(|it| it.is_singleton()) => {}
            PathStep::Index(index) => place.path += &format!("[{index}]"),
            PathStep::Key(key) => {
                place.path += &format!("[{}]", json!(key));
                place.is_secret = place.field.is_some_and(|it| it.secret_keys.contains(key));
            }
        }
        place.depth += 1;
    }
    place
}

/// A value as `status.atProvider` would show it, which leaves out the secrets inside.
fn shown(place: &Place, value: &Json) -> Json {
    let Some(field) = place.field.filter(|_| !place.is_secret && !value.is_null()) else {
        // What the descriptor does not know cannot be known to be plain.
        return if value.is_null() {
            Json::Null
        } else {
            MASK.into()
        };
    };
    let alone = Field {
        layers: field.layers.get(place.depth..).unwrap_or_default().into(),
        source: FieldSource::Spec,
        unobserved: false,
        ..field.clone()
    };
    alone.observed(value).unwrap_or_else(|_| MASK.into())
}
