//! Marks the parts of a frozen schema that are the support crate's types. A CRD does not say so.

use std::sync::Arc;

use crate::glue::descriptor::{Field, FieldReference, SecretForm};
use crate::model::schema::{Schema, SupportType};

const STRUCTS: [&str; 3] = ["forProvider", "initProvider", "atProvider"];

/// `stored` is the schema of the stored version, whose envelope every version has.
pub fn mark(root: &mut Schema, fields: &[Field], stored: &Schema) {
    clear(root);
    for part in ["spec", "status"] {
        let (Some(own), Some(stored)) = (root.property_mut(part), stored.property(part)) else {
            continue;
        };
        for property in stored.properties() {
            match own.property_mut(&property.name) {
                Some(own) if STRUCTS.contains(&property.name.as_str()) => mark_fields(own, fields),
                Some(own) => {
                    own.element_mut().support_type = property.schema.element().support_type
                }
                // A write through this version would otherwise drop what the envelope has gained.
                None => own.add(property.clone()),
            }
        }
    }
}

/// Reading a CRD guesses at Kubernetes' own types, which a managed kind never uses.
fn clear(schema: &mut Schema) {
    let element = schema.element_mut();
    element.support_type = None;
    for property in element.properties.iter_mut().flat_map(Arc::make_mut) {
        clear(&mut property.schema);
    }
}

fn mark_fields(object: &mut Schema, fields: &[Field]) {
    for field in fields {
        if field.secret.is_some() {
            let support_type = match field.secret_form() {
                SecretForm::TextMap => SupportType::SecretReference,
                _ => SupportType::SecretKeySelector,
            };
            set(object, &field.json_name, support_type);
        } else if let Some(own) = object.property_mut(&field.json_name) {
            mark_fields(own.element_mut(), &field.fields);
        }
        match field.reference.as_deref() {
            None => {}
            Some(reference @ FieldReference::Direct(_)) => mark_targets(object, reference),
            Some(reference @ FieldReference::OneOf { key, literals, .. }) => {
                let Some(choice) = object.property_mut(key).map(Schema::element_mut) else {
                    continue;
                };
                mark_targets(choice, reference);
                for literal in literals {
                    if let Some(own) = choice.property_mut(&literal.key) {
                        mark_fields(own, &field.fields);
                    }
                }
            }
        }
    }
}

fn mark_targets(object: &mut Schema, reference: &FieldReference) {
    for target in reference.targets() {
        set(object, &target.ref_key, SupportType::Reference);
        set(object, &target.selector_key, SupportType::Selector);
    }
}

fn set(object: &mut Schema, key: &str, support_type: SupportType) {
    if let Some(own) = object.property_mut(key) {
        own.element_mut().support_type = Some(support_type);
    }
}
