//! Changes that leave the schema alone but alter what a controller does: those of the descriptor.
//!
//! Only what a mapping states is compared. A recipe also changes when its target does, and that is
//! the target's change.

use super::{Cause, Change, Class};
use crate::glue::descriptor::{
    Field, FieldReference, FieldSource, Naming, Presence, ReferenceTarget, Variant,
};
use crate::glue::{Descriptor, ValueExpr};

type Fact = (Cause, &'static str, String);

fn differences(old: Vec<Fact>, new: Vec<Fact>, path: &str) -> impl Iterator<Item = Change> {
    let changed = std::iter::zip(old, new).filter(|(old, new)| old != new);
    changed.map(move |((cause, what, old), (.., new))| {
        Change::new(
            Class::Behaviour,
            cause,
            path,
            format!("{what} changed from {old} to {new}"),
        )
    })
}

pub(super) fn of_kind(old: &Descriptor, new: &Descriptor) -> Vec<Change> {
    // The registry's host differs between tofu and terraform, and means nothing here.
    let provider = |own: &Descriptor| {
        vec![(
            Cause::TerraformTypeChanged,
            "the provider",
            format!("`{}`", own.provider.split_once('/').unwrap_or_default().1),
        )]
    };
    let mut changes = Vec::from_iter(differences(provider(old), provider(new), ""));
    let are_lone = old.variants.len() == 1 && new.variants.len() == 1;
    let is_pair = |a: &Variant, b: &Variant| are_lone || a.locality == b.locality;
    for before in &old.variants {
        match new.variants.iter().find(|after| is_pair(before, after)) {
            Some(after) => {
                changes.extend(differences(variant_facts(before), variant_facts(after), ""))
            }
            None => changes.push(Change::new(
                Class::Behaviour,
                Cause::TerraformTypeChanged,
                "",
                format!("`{}` no longer backs the kind", before.terraform_type),
            )),
        }
    }
    let added = new
        .variants
        .iter()
        .filter(|after| !old.variants.iter().any(|before| is_pair(before, after)));
    changes.extend(added.map(|after| {
        Change::new(
            Class::Safe,
            Cause::TerraformTypeChanged,
            "",
            format!("`{}` also backs the kind", after.terraform_type),
        )
    }));
    changes
}

fn variant_facts(variant: &Variant) -> Vec<Fact> {
    let identity = &variant.identity;
    let chooser = if identity.naming == Naming::User {
        "user"
    } else {
        "provider"
    };
    let wrapping = identity
        .template
        .as_ref()
        .map(|template| format!(" as `{template}`"))
        .unwrap_or_default();
    let id = match &identity.import_id {
        ValueExpr::Expand(template, _) => format!("`{template}`"),
        ValueExpr::Output(path) => format!("the output `{path}`"),
        _ => "the external name".into(),
    };
    let mut fed = Vec::new();
    fed_fields(&variant.fields, &identity.field, "", &mut fed);
    vec![
        (
            Cause::TerraformTypeChanged,
            "the Terraform type",
            format!("`{}`", variant.terraform_type),
        ),
        (
            Cause::IdChanged,
            "the external name",
            format!("the {chooser}'s `{}`{wrapping}", identity.field),
        ),
        (Cause::IdChanged, "the ID", id),
        (
            Cause::IdChanged,
            "skipImport",
            identity.skip_import.to_string(),
        ),
        (
            Cause::SourceChanged,
            "what the object's name feeds",
            format!("[{}]", fed.join(", ")),
        ),
        (
            Cause::SourceChanged,
            "the IAM member",
            variant
                .hints
                .iam_member
                .as_ref()
                .map_or("none".into(), stated),
        ),
    ]
}

/// These fields are in none of the three structs, so no schema shows their changes.
fn fed_fields(fields: &[Field], external: &str, prefix: &str, out: &mut Vec<String>) {
    for field in fields {
        let path = || format!("{prefix}{}", field.terraform_name);
        match &field.source {
            FieldSource::Name(recipe) if path() != external => {
                out.push(format!("`{}` from {}", path(), stated(recipe)))
            }
            _ if !field.fields.is_empty() && field.is_single() => {
                fed_fields(&field.fields, external, &(path() + "."), out)
            }
            _ => {}
        }
    }
}

/// The annotations and templates that a recipe was made from.
fn stated(recipe: &ValueExpr) -> String {
    match recipe {
        ValueExpr::Expand(template, values) => format!(
            "`{template}`{}",
            values
                .get("value")
                .map(|value| format!(" of {}", stated(value)))
                .unwrap_or_default()
        ),
        ValueExpr::Inherited { key, .. } => format!("the annotation `{key}`"),
        ValueExpr::Unless { then, .. } => stated(then),
        _ => "its value".into(),
    }
}

/// The changes to a field that both sides show under the same name.
pub(super) fn of_field(old: &Field, new: &Field, path: &str) -> Vec<Change> {
    let facts = |field: &Field| {
        let source = match &field.source {
            FieldSource::Labels => "metadata.labels".into(),
            FieldSource::Directive(key) => format!("the annotation `{key}`"),
            FieldSource::Injected => "the spec, unsent".into(),
            _ => "the spec".into(),
        };
        vec![
            (Cause::SourceChanged, "the source", source),
            (
                Cause::SourceChanged,
                "the fallback",
                field.fallback.as_deref().map_or("none".into(), stated),
            ),
        ]
    };
    let mut changes = Vec::from_iter(differences(facts(old), facts(new), path));
    if new.source == FieldSource::Unsent
        && old.source != FieldSource::Unsent
        && new.presence != Presence::ReadOnly
    {
        changes.push(Change::new(
            Class::Safe,
            Cause::SourceChanged,
            path,
            "kept as deprecated, and no longer sent",
        ));
    }
    let (Some(old), Some(new)) = (old.reference.as_deref(), new.reference.as_deref()) else {
        return changes;
    };
    for before in old.targets() {
        for after in new
            .targets()
            .iter()
            .filter(|after| after.ref_key == before.ref_key)
        {
            changes.extend(differences(
                referent_facts(before),
                referent_facts(after),
                path,
            ));
        }
    }
    if let (
        FieldReference::OneOf { literals: old, .. },
        FieldReference::OneOf { literals: new, .. },
    ) = (old, new)
    {
        for (before, after) in old
            .iter()
            .filter_map(|before| Some((before, new.iter().find(|after| after.key == before.key)?)))
        {
            let [before, after] = [before, after].map(|own| {
                vec![(
                    Cause::ReferenceChanged,
                    "a literal",
                    format!(
                        "{} as {}",
                        own.key,
                        own.value.as_ref().map_or("it is".into(), stated)
                    ),
                )]
            });
            changes.extend(differences(before, after, path));
        }
    }
    changes
}

fn referent_facts(to: &ReferenceTarget) -> Vec<Fact> {
    let read = to
        .target_field
        .as_ref()
        .map_or("the external name".into(), |field| format!("`{field}`"));
    let wrapping = to
        .value_template
        .as_ref()
        .map(|template| format!(" as `{template}`"))
        .unwrap_or_default();
    let parent = if to.parent { ", its parent" } else { "" };
    vec![(
        Cause::ReferenceChanged,
        "the reference",
        format!(
            "{read} of {}.{}{wrapping}{parent}",
            to.target.kind, to.target.group
        ),
    )]
}
