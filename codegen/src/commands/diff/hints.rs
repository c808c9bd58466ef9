//! The mapping lines that undo a break.

use serde_json::Value;

use super::change::Hint;
use super::edit::Edit;
use super::placed::PlacedField;
use super::schema::Finding;
use super::shape::ValueShape;
use crate::commands::spelling;
use crate::glue::descriptor::{Field, FieldReference, Leaf, Presence, ReferenceTarget};
use crate::guess::secrets::{Suspect, looks_secret};
use crate::model::KindNames;
use crate::model::schema::{Keyword, Schema};
use crate::text::child_path;
use crate::text::yaml::{gvk, scalar};

pub fn keep_kind(old: &KindNames, new: &KindNames) -> Hint {
    Hint {
        advice: format!(
            "likely renamed to {}.{}; to keep it, in the group {}",
            new.kind, new.group, old.group
        ),
        lines: format!(
            "kind: {}\nplural: {}",
            scalar(&old.kind),
            scalar(&old.plural)
        ),
    }
}

pub fn keep_plural(old: &KindNames) -> Hint {
    Hint {
        advice: "to keep it".into(),
        lines: format!("plural: {}", scalar(&old.plural)),
    }
}

pub fn before_retiring(names: &KindNames, version: &str) -> Hint {
    Hint {
        advice: format!("accept this once no client uses {version}, and no cluster lists it in"),
        lines: format!(
            "kubectl get crd {} -o jsonpath='{{.status.storedVersions}}'",
            names.crd_name()
        ),
    }
}

fn field_line(terraform_path: &str, keys: &str) -> String {
    format!("\n  {}: {{{keys}}}", scalar(terraform_path))
}

fn field_hint(advice: &str, terraform_path: &str, keys: &str) -> Hint {
    Hint {
        advice: advice.into(),
        lines: format!("fields:{}", field_line(terraform_path, keys)),
    }
}

/// The name that `rename` takes, to which a secret adds `SecretRef`.
pub fn plain_name(field: &Field) -> &str {
    match field.json_name.strip_suffix("SecretRef") {
        Some(name) if field.secret.is_some() => name,
        _ => &field.json_name,
    }
}

pub fn keep_name(terraform_path: &str, name: &str) -> Hint {
    let keys = format!("rename: {}", scalar(name));
    field_hint("to keep the old name", terraform_path, &keys)
}

pub fn keep_secret(attribute: &PlacedField) -> Hint {
    let path = &attribute.terraform_path;
    field_hint("to keep it a secret", path, "sensitive: true")
}

pub fn mark_secret(attribute: &PlacedField, description: Option<&str>) -> Option<Hint> {
    let path = &attribute.terraform_path;
    if attribute.field.secret.is_some()
        || !looks_secret(&Suspect {
            description,
            ..Suspect::named(path)
        })
    {
        return None;
    }
    let advice = "it looks like a secret; to make it one";
    Some(field_hint(advice, path, "sensitive: true"))
}

pub fn keep_type(finding: &Finding, attribute: &PlacedField) -> Option<Hint> {
    use ValueShape::{Boolean, Integer, List, Number, Object, String};
    let Edit::Retyped { from, to } = &finding.change.edit else {
        return None;
    };
    let hint = |advice, keys: &str| Some(field_hint(advice, &attribute.terraform_path, keys));
    match (from, to) {
        (List(items), Object) if **items == Object => {
            return if *finding.old?.get(Keyword::MaxItems) == 1 {
                hint("to keep it a list", "singleton: false")
            } else {
                hint("to keep it a list", "singleton: false, itemLimits: false")
            };
        }
        (Object, List(items)) if **items == Object => {
            return hint("to keep it one object", "singleton: true");
        }
        _ => {}
    }
    match from.inside(to) {
        (old @ String, Number | Integer | Boolean)
        | (old @ (Number | Integer | Boolean), String)
        | (old @ Number, Integer) => {
            hint("to keep the old type and convert", &format!("type: {old}"))
        }
        _ => None,
    }
}

/// `schema` is the one that the field had.
pub fn keep_removed(attribute: &PlacedField, schema: Option<&Schema>) -> Hint {
    let mut restated = Restated::default();
    let removed = format!("removed: {}", type_expression(attribute.field));
    let path = &attribute.terraform_path;
    restated.field(attribute.field, path, schema, vec![removed]);
    let mut lines = format!("fields:{}", restated.fields);
    if !restated.references.is_empty() {
        lines.push_str(&format!("\nresourceReferences:{}", restated.references));
    }
    Hint {
        advice: "to keep it, deprecated and unsent".into(),
        lines,
    }
}

/// The mapping lines for what a bare type does not say about a field and its members.
#[derive(Default)]
struct Restated {
    fields: String,
    references: String,
}

impl Restated {
    fn field(&mut self, field: &Field, path: &str, schema: Option<&Schema>, mut keys: Vec<String>) {
        if field.layers.iter().any(|layer| layer.is_singleton()) {
            keys.push("singleton: true".into());
        }
        if field.presence == Presence::ReadOnly {
            keys.push("readOnly: true".into());
        }
        if field.secret.is_some() {
            keys.push("sensitive: true".into());
        }
        if field.leaf == Leaf::Integer {
            keys.push("type: integer".into());
        }
        if plain_name(field) != crate::names::json_name(&field.terraform_name) {
            keys.push(format!("rename: {}", scalar(plain_name(field))));
        }
        // The enum gives the field its Rust type, and the keys say how lists are merged.
        if let Some(schema) = schema {
            if schema.element().has(Keyword::Enum) {
                keys.push(format!("enum: {}", schema.element().get(Keyword::Enum)));
            }
            if schema.has(Keyword::ListMapKeys) {
                keys.push(format!("listMapKeys: {}", list_map_keys(field, schema)));
            }
        }
        if !keys.is_empty() {
            self.fields.push_str(&field_line(path, &keys.join(", ")));
        }
        if let Some(reference) = &field.reference {
            self.reference(path, reference);
        }
        for member in &field.fields {
            let schema = schema.and_then(|own| own.element().property(&member.json_name));
            let path = child_path(path, &member.terraform_name);
            self.field(member, &path, schema, Vec::new());
        }
    }

    /// Only the keys matter, since nothing is sent.
    fn reference(&mut self, path: &str, reference: &FieldReference) {
        let target_keys = |to: &ReferenceTarget| {
            let target = gvk(&to.target.group, &to.target.version, &to.target.kind);
            let (key, selector) = (scalar(&to.ref_key), scalar(&to.selector_key));
            format!("key: {key}, selectorKey: {selector}, gvk: {target}")
        };
        let keys = match reference {
            FieldReference::Direct(to) => target_keys(to),
            FieldReference::OneOf {
                key: _,
                targets,
                literals,
            } => {
                let mut types: Vec<String> = targets.iter().map(target_keys).collect();
                types.extend(literals.iter().map(|own| {
                    let json_type = ValueShape::in_terraform(&[], own.leaf);
                    format!("key: {}, jsonSchemaType: {json_type}", scalar(&own.key))
                }));
                format!("types: [{{{}}}]", types.join("}, {"))
            }
        };
        let line = format!("\n  - {{tfField: {}, {keys}}}", scalar(path));
        self.references.push_str(&line);
    }
}

fn list_map_keys(field: &Field, schema: &Schema) -> Value {
    let terraform_name = |key: &Value| {
        let member = field.fields.iter().find(|own| *key == own.json_name)?;
        Some(member.terraform_name.as_str())
    };
    let keys = schema.list_of(Keyword::ListMapKeys).iter();
    keys.filter_map(terraform_name).collect()
}

fn type_expression(field: &Field) -> Value {
    let members = field.fields.iter();
    let members = members.map(|own| (&own.terraform_name, type_expression(own)));
    spelling::terraform_type(field.layers.iter(), field.leaf, members)
}

pub fn names_are_fixed() -> Hint {
    Hint {
        advice: "Crossplane refuses any change to a kind's names, even to their order, and the \
                 upgraded provider would not start; accept this only if it runs without Crossplane"
            .into(),
        lines: String::new(),
    }
}

pub fn keep_argument() -> Hint {
    Hint {
        advice: "`codegen freeze` writes the line of provider.yaml that keeps it as it was".into(),
        lines: String::new(),
    }
}
