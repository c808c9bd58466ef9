//! A field's description: the provider's own words, and what the schema alone does not show.

use std::sync::Arc;

use super::tree::{Fallback, FieldNode};
use crate::glue::descriptor::{FieldSource, Leaf, Presence, SecretForm};

/// `presence` is the field's own, or read-only inside an output.
pub fn description(node: &FieldNode, presence: Presence, is_input: bool) -> Arc<str> {
    let notes = notes(node, is_input);
    match &node.description {
        Some(text) if notes.is_empty() => text.clone(),
        Some(text) => format!("{text}\n\n{}", notes.trim_start()).into(),
        None if node.field.source == FieldSource::Injected => {
            "For the controller; not sent to Terraform.".into()
        }
        None => {
            let presence = match presence {
                Presence::Required if node.fallback.is_none() && node.field.default.is_none() => {
                    "Required."
                }
                Presence::Required | Presence::Optional => "Optional.",
                Presence::Defaulted => "The provider picks a default.",
                Presence::ReadOnly => "Set by the provider.",
            };
            format!(
                "Terraform's `{}`. {presence}{notes}",
                node.field.terraform_name
            )
            .into()
        }
    }
}

/// Sentences, each after a space.
fn notes(node: &FieldNode, is_input: bool) -> String {
    let field = &node.field;
    let mut notes = String::new();
    if field.secret.is_some() {
        notes.push_str(match field.secret_form() {
            SecretForm::Text => " Read from a key of a Secret.",
            SecretForm::TextList => " Each item is read from a key of a Secret.",
            SecretForm::TextMap => " Each entry is a key of a Secret.",
            SecretForm::Json => " Read from a key of a Secret, as JSON text.",
        });
    }
    if field.leaf == Leaf::Opaque {
        notes.push_str(" Free-form JSON, written as Terraform's JSON syntax has it.");
    }
    match node.fallback.as_deref() {
        Some(Fallback::Parent(parent)) => {
            notes.push_str(&format!(
                " Defaults to the annotation `{}`.",
                parent.annotation
            ));
        }
        Some(Fallback::Name { .. }) => {
            notes.push_str(" Defaults to the external name, and then to `metadata.name`.")
        }
        None => {}
    }
    if is_input {
        match (&field.default, &field.provider_default) {
            (Some(default), _) => {
                notes.push_str(&format!(" If nothing sets it, `{default}` is used."))
            }
            (None, Some(default)) => {
                notes.push_str(&format!(" The provider's default is `{default}`."))
            }
            (None, None) => {}
        }
        if field.immutable.is_some() {
            notes.push_str(" Immutable once the resource exists.");
        }
    }
    if node.deprecated {
        notes.push_str(" Deprecated.");
    }
    notes
}
