//! The mapping lines that undo a break, or that a new field probably wants.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::change::Hint;
use super::fold::Attribute;
use super::schema::{Finding, shape};
use super::{Cause, Change, Files};
use crate::glue::Descriptor;
use crate::glue::descriptor::{Field, Layer, Leaf, Presence};
use crate::guess::references::{Candidate, CandidateField, Catalog};
use crate::guess::secrets::looks_secret;
use crate::model::schema::Keyword;
use crate::text::yaml::scalar;

/// How alike two names must be, from 0 to 1, to suggest a rename.
const ALIKE: f64 = 0.5;

fn overrides(advice: &str, lines: &[(&str, String)]) -> Hint {
    let lines = lines
        .iter()
        .map(|(path, keys)| format!("\n  {}: {{{keys}}}", scalar(path)));
    Hint {
        advice: advice.into(),
        lines: format!("fields:{}", String::from_iter(lines)),
    }
}

pub fn keep_name(terraform_path: &str, old_path: &str) -> Option<Hint> {
    let name = old_path.rsplit('.').next()?;
    let name = name.strip_suffix("SecretRef").unwrap_or(name);
    Some(overrides(
        "to keep the old name",
        &[(terraform_path, format!("rename: {}", scalar(name)))],
    ))
}

pub fn keep_secret(attribute: &Attribute) -> Hint {
    overrides(
        "to keep it a secret",
        &[(&attribute.terraform_path, "sensitive: true".into())],
    )
}

pub fn mark_secret(attribute: &Attribute, description: Option<&str>) -> Option<Hint> {
    let hint = || Hint {
        advice: "it looks like a secret; to make it one".into(),
        ..keep_secret(attribute)
    };
    (attribute.field.secret.is_none() && looks_secret(&attribute.terraform_path, description))
        .then(hint)
}

pub fn keep_type(finding: &Finding, attribute: &Attribute) -> Option<Hint> {
    let (old, new) = (shape(finding.old?), shape(finding.new?));
    let [old_leaf, new_leaf] =
        [&old, &new].map(|shape| shape.rsplit(' ').next().unwrap_or_default());
    let (advice, keys) = match (old.as_str(), new.as_str(), old_leaf, new_leaf) {
        ("list of object", "object", ..) if *finding.old?.get(Keyword::MaxItems) != 1 => (
            "to keep it a list",
            "singleton: false, itemLimits: false".into(),
        ),
        ("list of object", "object", ..) => ("to keep it a list", "singleton: false".into()),
        ("object", "list of object", ..) => ("to keep it one object", "singleton: true".into()),
        _ if old.strip_suffix(old_leaf) != new.strip_suffix(new_leaf) => return None,
        (.., "string", "number" | "integer" | "boolean")
        | (.., "number" | "integer" | "boolean", "string")
        | (.., "integer", "number")
        | (.., "number", "integer") => (
            "to keep the old type and convert",
            format!("type: {old_leaf}"),
        ),
        _ => return None,
    };
    Some(overrides(advice, &[(&attribute.terraform_path, keys)]))
}

pub fn keep_removed(attribute: &Attribute) -> Hint {
    let mut lines = Vec::new();
    restate(
        attribute.field,
        &attribute.terraform_path,
        vec![format!("removed: {}", type_expression(attribute.field))],
        &mut lines,
    );
    overrides(
        "to keep it, deprecated and unsent",
        &Vec::from_iter(
            lines
                .iter()
                .map(|(path, keys)| (path.as_str(), keys.clone())),
        ),
    )
}

/// The overrides that a bare type does not carry, for a field and its members.
fn restate(field: &Field, path: &str, mut keys: Vec<String>, lines: &mut Vec<(String, String)>) {
    let json = field
        .json_name
        .strip_suffix("SecretRef")
        .filter(|_| field.secret.is_some())
        .unwrap_or(&field.json_name);
    let traits = [
        (
            field.layers.iter().any(|layer| layer.is_singleton()),
            "singleton: true".to_owned(),
        ),
        (
            field.presence == Presence::ReadOnly,
            "readOnly: true".into(),
        ),
        (field.secret.is_some(), "sensitive: true".into()),
        (field.leaf == Leaf::Integer, "type: integer".into()),
        (
            json != crate::names::json_name(&field.terraform_name),
            format!("rename: {}", scalar(json)),
        ),
    ];
    keys.extend(
        traits
            .into_iter()
            .filter_map(|(applies, key)| applies.then_some(key)),
    );
    lines.extend((!keys.is_empty()).then(|| (path.into(), keys.join(", "))));
    field.fields.iter().for_each(|member| {
        restate(
            member,
            &format!("{path}.{}", member.terraform_name),
            Vec::new(),
            lines,
        )
    });
}

fn type_expression(field: &Field) -> Value {
    let leaf = match field.leaf {
        Leaf::String => "string".into(),
        Leaf::Number | Leaf::Integer => "number".into(),
        Leaf::Bool => "bool".into(),
        Leaf::Dynamic | Leaf::Opaque => "dynamic".into(),
        Leaf::Block | Leaf::Nested | Leaf::Object => {
            json!([
                "object",
                Value::from_iter(
                    field
                        .fields
                        .iter()
                        .map(|member| (member.terraform_name.as_str(), type_expression(member)))
                )
            ])
        }
    };
    field
        .layers
        .iter()
        .rev()
        .fold(leaf, |inner, layer| match layer {
            Layer::List | Layer::SingletonList | Layer::Wrapper => json!(["list", inner]),
            Layer::Set | Layer::SingletonSet => json!(["set", inner]),
            Layer::Map => json!(["map", inner]),
        })
}

/// Points each removed field at a new sibling of the same type and a similar name.
pub fn pair_renames(
    changes: &mut [Change],
    findings: &[&Finding],
    keep_name: impl Fn(&Change, &Change) -> Option<Hint>,
) {
    let shape_of = |finding: &&Finding| {
        Some((
            finding.change.path.clone(),
            shape(finding.old.or(finding.new)?),
        ))
    };
    let shapes = BTreeMap::from_iter(findings.iter().filter_map(shape_of));
    let added = Vec::from_iter(
        changes
            .iter()
            .filter(|change| change.detail.starts_with("added"))
            .cloned(),
    );
    for removed in changes
        .iter_mut()
        .filter(|change| change.cause == Cause::FieldRemoved && change.detail == "removed")
    {
        let (parent, name) = removed.path.rsplit_once('.').unwrap_or(("", &removed.path));
        let likeness = |added: &Change| {
            let (other_parent, other) = added.path.rsplit_once('.').unwrap_or(("", &added.path));
            let could_be =
                parent == other_parent && shapes.get(&added.path) == shapes.get(&removed.path);
            could_be
                .then(|| strsim::sorensen_dice(&name.to_lowercase(), &other.to_lowercase()))
                .filter(|score| *score >= ALIKE)
        };
        if let Some((_, added)) = added
            .iter()
            .filter_map(|added| Some((likeness(added)?, added)))
            .max_by(|a, b| a.0.total_cmp(&b.0))
        {
            let renamed = format!(
                "likely renamed to {}",
                added.path.rsplit('.').next().unwrap_or_default()
            );
            removed.hint = Some(match keep_name(removed, added) {
                Some(hint) => Hint {
                    advice: format!("{renamed}; {}", hint.advice),
                    ..hint
                },
                None => Hint {
                    advice: renamed,
                    lines: String::new(),
                },
            });
        }
    }
}

/// Asks `init`'s guesswork about each new text input.
pub(super) fn suggest_references(changes: &mut [Change], kinds: &BTreeMap<&str, Files>) {
    if !changes.iter().any(|change| change.may_refer) {
        return;
    }
    let described: Vec<(&Files, Descriptor)> = kinds
        .par_iter()
        .filter_map(|(_, files)| Some((files, serde_json::from_str(files.descriptor?).ok()?)))
        .collect();
    let variants = || {
        described.iter().flat_map(|(files, descriptor)| {
            descriptor
                .variants
                .iter()
                .map(move |variant| (*files, variant))
        })
    };
    let is_readable = |field: &&Field| {
        field.layers.is_empty()
            && field.leaf.is_scalar()
            && field.secret.is_none()
            && field.source != crate::glue::descriptor::FieldSource::Ignored
    };
    let candidates = variants().map(|(_, variant)| Candidate {
        terraform_type: &variant.terraform_type,
        attributes: variant
            .fields
            .iter()
            .filter(is_readable)
            .map(|field| field.terraform_name.as_str())
            .collect(),
    });
    let inputs = variants().flat_map(|(_, variant)| {
        variant
            .fields
            .iter()
            .filter(|field| field.in_parameters())
            .map(|field| {
                (
                    variant.terraform_type.as_str(),
                    field.terraform_name.as_str(),
                )
            })
    });
    let catalog = Catalog::new(candidates, inputs);
    let hint = |change: &Change| {
        let path = change.terraform_path.as_deref()?;
        let site = CandidateField {
            terraform_type: change.terraform_type.as_deref()?,
            path,
            description: None,
        };
        let proposal = catalog
            .propose(&site)
            .filter(|proposal| proposal.doubt.is_none())?;
        let (files, _) =
            variants().find(|(_, variant)| variant.terraform_type == proposal.target)?;
        let target = super::read(*files, &mut crate::diagnostics::Report::default())?;
        let gvk = crate::text::yaml::gvk(
            &target.names.group,
            &target.crd.spec.versions.first()?.name,
            &target.names.kind,
        );
        Some(Hint {
            advice: "it looks like a reference; to make it one".into(),
            lines: format!(
                "resourceReferences:\n  - tfField: {}\n    gvk: {gvk}\n    targetField: {}",
                scalar(path),
                scalar(proposal.target_field)
            ),
        })
    };
    changes
        .par_iter_mut()
        .filter(|change| change.may_refer)
        .for_each(|change| change.hint = hint(change));
}
