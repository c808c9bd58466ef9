//! What the first release wrote and did. This describes stored files, so it never follows the generator.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::change::Change;
use super::edit::Edit;
use crate::glue::Descriptor;
use crate::glue::descriptor::{Field, Immutability, Variant};
use crate::model::schema::{Keyword, Schema};

/// The only rule that a field's own schema could have.
const IMMUTABLE: &str = "self == oldSelf";

/// A change as an acceptance of format 1 quotes it.
pub fn sentence(change: &Change) -> String {
    match change.edit {
        Edit::NowImmutable => format!("{}: rule `{IMMUTABLE}` added", change.place()),
        _ => change.to_string(),
    }
}

/// Moves defaults and immutability from the CRD to the descriptor, where they now are.
///
/// What format 1 did not record is taken from the `other` side, and so shows no change.
pub fn upgrade(root: &mut Schema, descriptor: &mut Descriptor, other: &Descriptor) {
    let inputs = root
        .property("spec")
        .and_then(|spec| spec.property("forProvider"));
    let inputs = inputs.cloned().unwrap_or_default();
    for variant in &mut descriptor.variants {
        let is_pair = |own: &&Variant| own.locality == variant.locality;
        let other = other.variants.iter().find(is_pair);
        upgrade_fields(
            &mut variant.fields,
            Some(&inputs),
            other.map_or(&[], |own| &own.fields),
        );
    }
    for name in ["forProvider", "initProvider"] {
        if let Some(inputs) = root
            .property_mut("spec")
            .and_then(|spec| spec.property_mut(name))
        {
            remove_rules(inputs);
        }
    }
}

fn upgrade_fields(fields: &mut [Field], object: Option<&Schema>, others: &[Field]) {
    let others: HashMap<_, _> = others
        .iter()
        .map(|own| (&own.terraform_name, own))
        .collect();
    for field in fields {
        let other = others.get(&field.terraform_name);
        let schema = object.and_then(|own| own.property(&field.json_name));
        let schema = schema.filter(|_| field.in_parameters());
        if let Some(other) = other {
            field.provider_requires = other.provider_requires;
        }
        if let Some(schema) = schema {
            let default = Some(schema.get(Keyword::Default)).filter(|own| !own.is_null());
            field.default = default.cloned().map(Box::<Value>::new);
            if schema.has(Keyword::Validations) {
                field.immutable = Some(Immutability::Strict);
            }
        }
        if let (Some(schema), Some(other)) = (schema, other) {
            field.constraints.clone_from(&other.constraints);
            if field.skip_late_init && is_constrained(schema) {
                field.skip_late_init = other.skip_late_init;
            }
        }
        let members = other.map_or(&[][..], |own| &own.fields);
        upgrade_fields(&mut field.fields, schema.map(Schema::element), members);
    }
}

/// Late initialisation passed such a field over, unless the mapping said otherwise.
fn is_constrained(field: &Schema) -> bool {
    use Keyword::*;
    let element = field.element();
    let of_scalars = [Enum, Pattern, Minimum, Maximum, MinLength, MaxLength];
    of_scalars.into_iter().any(|keyword| element.has(keyword))
        || element.has(Format) && element.get(Format) != "int64"
        || [MinItems, MaxItems, ListMapKeys]
            .into_iter()
            .any(|keyword| field.has(keyword))
}

fn remove_rules(object: &mut Schema) {
    for property in object.properties.iter_mut().flat_map(Arc::make_mut) {
        let rules = property.schema.list_of(Keyword::Validations);
        if rules.iter().all(|rule| rule["rule"] == IMMUTABLE) {
            property.schema.remove(Keyword::Validations);
        }
        remove_rules(&mut property.schema);
    }
}
