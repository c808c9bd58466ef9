//! The changes to a field that only its descriptor shows: what is sent for it, and what is read.

use super::attribute::Attribute;
use super::change::ChangeList;
use super::edit::Addition;
use super::fact::{Aspect, Fact, ValueOrigin};
use super::shape::ValueShape;
use super::{Change, Class, Edit, members, references};
use crate::glue::descriptor::{Field, FieldSource, Leaf, SecretForm};

pub fn compare(before: &Attribute, after: &Attribute, path: &str) -> Vec<Change> {
    // No `..`, so that a new member does not compile until it is judged.
    let Field {
        provider_requires: _,
        needed_by_id: _,
        unobserved: _,
        immutable: _,
        default: _,
        constraints: _,
        secret_keys: _,
        terraform_name,
        source,
        fallback,
        skip_late_init,
        unreadable,
        reference,
        layers: _,     // by `compare_terraform_type`, and by the schemas
        leaf: _,       // likewise
        sent_as: _,    // by `compare_terraform_type`
        outline: _,    // by `members`
        skeleton: _,   // a part of the outline
        json_name: _,  // by `AttributePair`
        presence: _,   // likewise
        secret: _,     // likewise, and by `connection`
        fields: _,     // by `AttributeWalk`, or by `members` for a secret
        identifier: _, // shows as a change to `initProvider`
        implied: _,    // follows from the sources of the members
    } = after.field;
    let old = before.field;
    let mut list = ChangeList::at(path);

    // The provider renamed it, and the mapping has kept the name that objects use.
    let (from, to) = (Fact::name(&old.terraform_name), Fact::name(terraform_name));
    list.compare(Class::Safe, Aspect::TerraformName, from, to);

    if *source == FieldSource::Unsent {
        if old.source != FieldSource::Unsent {
            list.add(Class::Behaviour, Edit::NoLongerSent);
        }
        return list.changes;
    }
    if after.is_argument() {
        let (from, to) = (origin(&old.source), origin(source));
        list.compare(Class::Behaviour, Aspect::Source, from, to);
        let [from, to] = [&old.fallback, fallback].map(|own| Fact::origin_of(own.as_deref()));
        list.compare(Class::Behaviour, Aspect::Fallback, from, to);
    }
    if before.is_input() && after.is_input() {
        let (from, to) = (!old.skip_late_init, !skip_late_init);
        list.compare(Class::Behaviour, Aspect::LateInitialize, from, to);
    }
    let (from, to) = (old.unreadable, *unreadable);
    list.compare(Class::Behaviour, Aspect::Unreadable, from, to);
    if let (Some(old), Some(new)) = (&old.reference, reference) {
        references::compare(old, new, &mut list);
    }
    compare_terraform_type(before, after, &mut list);
    members::compare(old, after.field, &mut list);
    list.changes
}

fn origin(source: &FieldSource) -> ValueOrigin {
    match source {
        FieldSource::Spec | FieldSource::MapEntry { .. } => ValueOrigin::Spec,
        FieldSource::Labels => ValueOrigin::Labels,
        FieldSource::Directive(key) => ValueOrigin::Annotation(key.clone()),
        FieldSource::Name(expression) => ValueOrigin::of(expression),
        FieldSource::Location
        | FieldSource::Injected
        | FieldSource::Unsent
        | FieldSource::Ignored => ValueOrigin::UnsentSpec,
    }
}

/// For a field whose type in Kubernetes still takes every stored value.
fn compare_terraform_type(before: &Attribute, after: &Attribute, list: &mut ChangeList) {
    let (old, new) = (before.field, after.field);
    let [from, to] = [old, new]
        .map(|own| ValueShape::in_terraform(&own.layers, own.sent_as.unwrap_or(own.leaf)));
    // Text may not convert, and a Secret's content is written in Terraform's own form.
    let converts_text = new.leaf == Leaf::String && new.sent_as.is_some();
    let rereads_secret = new.secret.is_some()
        && (old.secret_form() != new.secret_form() || new.secret_form() == SecretForm::Json);
    let is_affected = converts_text && after.is_argument() || rereads_secret;
    let (from, to) = (Fact::Shape(from), Fact::Shape(to));
    list.compare(
        Class::behaviour_if(is_affected),
        Aspect::TerraformShape,
        from,
        to,
    );
}

/// How a new field comes to be sent for an object that does not mention it, if it does.
pub fn imposed_on_stored_objects(attribute: &Attribute) -> Option<Addition> {
    let field = attribute.field;
    if !attribute.is_argument() {
        return None;
    }
    if let Some(fallback) = &field.fallback {
        return Some(Addition::Fed(ValueOrigin::of(fallback)));
    }
    if matches!(
        field.source,
        FieldSource::Labels | FieldSource::Directive(_)
    ) {
        return Some(Addition::Fed(origin(&field.source)));
    }
    if !field.implied {
        return None;
    }
    let mut members = attribute.members().iter();
    members.find_map(|member| imposed_on_stored_objects(&attribute.member(member)))
}
