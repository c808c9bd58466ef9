//! The changes to a field that only its descriptor shows: what is sent for it, and what is read.

use super::change::{Change, ChangeList};
use super::class::Class;
use super::edit::{Addition, Edit};
use super::fact::{Aspect, Fact, ValueOrigin};
use super::placed::PlacedField;
use super::shape::ValueShape;
use super::{members, references};
use crate::glue::descriptor::{Field, FieldSource, Immutability, Leaf, Purpose, SecretForm};
use crate::model::schema::Keyword;

pub fn compare(before: &PlacedField, after: &PlacedField, path: &str) -> Vec<Change> {
    // No `..`, so that a new member does not compile until it is judged.
    let Field {
        provider_requires: _, // by `AttributePair`
        needed_by_id: _,      // likewise
        unobserved: _,        // shows as a change to `atProvider`
        immutable,
        default,
        provider_default: _, // never sent
        constraints: _,      // by the schemas, or else by `unshown`
        secret_keys,
        terraform_name,
        source,
        fallback,
        skip_late_init,
        late_initialize,
        revision_twin,
        unreadable,
        reference,
        moved_from,
        purpose,
        crossplane_tags,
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

    let [from, to] = [&old.moved_from, moved_from].map(Fact::json);
    list.compare(Class::Behaviour, Aspect::MovedFrom, from, to);

    // Objects that set an unsupported field have stopped, so giving it a purpose harms none.
    let was_unsupported = old.purpose.as_deref() == Some(&Purpose::Unsupported);
    let class = Class::behaviour_if(!was_unsupported || purpose.is_none());
    list.compare_json(class, Aspect::Purpose, &old.purpose, purpose);
    let (from, to) = (old.crossplane_tags, *crossplane_tags);
    list.compare(Class::Behaviour, Aspect::CrossplaneTags, from, to);

    if *source == FieldSource::Unsent {
        if let (Some(old), Some(new), Some(_)) = (&old.reference, reference, purpose) {
            references::compare(old, new, &mut list);
        }
        if old.source != FieldSource::Unsent {
            list.add(Class::Behaviour, Edit::NoLongerSent);
        }
        return list.changes;
    }
    if after.is_argument() {
        let (from, to) = (origin(&old.source), origin(source));
        list.compare(Class::Behaviour, Aspect::Source, from, to);
        let [from, to] = [&old.fallback, fallback].map(|own| {
            own.as_deref()
                .map_or(Fact::Absent, |it| ValueOrigin::of_fallback(it).into())
        });
        list.compare(Class::Behaviour, Aspect::Fallback, from, to);
    }
    if after.is_argument() && old.default != *default {
        let [from, to] =
            [&old.default, default].map(|own| own.as_deref().cloned().unwrap_or_default());
        let keyword = Keyword::Default;
        list.add(Class::Behaviour, Edit::Keyword { keyword, from, to });
    }
    compare_immutability(old.immutable, *immutable, &mut list);
    compare_secret_keys(&old.secret_keys, secret_keys, &mut list);
    if before.is_input() && after.is_input() {
        let [from, to] = if old.skip_late_init == *skip_late_init {
            let stated = |is_asked: bool| if is_asked { true.into() } else { Fact::Absent };
            [old.late_initialize, *late_initialize].map(stated)
        } else {
            [!old.skip_late_init, !skip_late_init].map(Fact::from)
        };
        list.compare(Class::Behaviour, Aspect::LateInitialize, from, to);
        // With a twin, a changed secret is sent again. Without one it is not.
        let class = Class::behaviour_if(revision_twin.is_none());
        let twin = |name: &Option<String>| name.as_deref().map_or(Fact::Absent, Fact::name);
        let (from, to) = (twin(&old.revision_twin), twin(revision_twin));
        list.compare(class, Aspect::RevisionTwin, from, to);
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

fn compare_immutability(
    old: Option<Immutability>,
    new: Option<Immutability>,
    list: &mut ChangeList,
) {
    match (old, new) {
        (None, Some(_)) => list.add(Class::Breaking, Edit::NowImmutable),
        (Some(_), None) => list.add(Class::Safe, Edit::NoLongerImmutable),
        _ => {
            let class = Class::breaking_if(new == Some(Immutability::Strict));
            list.compare_json(class, Aspect::Immutability, old, new);
        }
    }
}

fn compare_secret_keys(old: &[String], new: &[String], list: &mut ChangeList) {
    for (keys, others, class, edit) in [
        (new, old, Class::Breaking, Edit::BecameSecret),
        (old, new, Class::Behaviour, Edit::NoLongerSecret),
    ] {
        for key in keys.iter().filter(|key| !others.contains(key)) {
            let (member, edit) = (key.clone(), Box::new(edit.clone()));
            list.add(class, Edit::Member { member, edit });
        }
    }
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
fn compare_terraform_type(before: &PlacedField, after: &PlacedField, list: &mut ChangeList) {
    let (old, new) = (before.field, after.field);
    let [from, to] = [old, new]
        .map(|own| ValueShape::in_terraform(&own.layers, own.sent_as.unwrap_or(own.leaf)));
    // Text may not convert, and a Secret's content is written in Terraform's own form.
    let converts_text = new.leaf == Leaf::String && new.sent_as.is_some();
    let rereads_secret = new.secret.is_some()
        && (old.secret_form() != new.secret_form() || new.secret_form() == SecretForm::Json);
    let is_affected = converts_text && after.is_argument() || rereads_secret;
    let (from, to) = (Fact::Shape(from), Fact::Shape(to));
    let class = Class::behaviour_if(is_affected);
    list.compare(class, Aspect::TerraformShape, from, to);
}

/// How a new field comes to be sent for an object that does not mention it, if it does.
pub fn imposed_on_stored_objects(attribute: &PlacedField) -> Option<Addition> {
    let field = attribute.field;
    if !attribute.is_argument() {
        return None;
    }
    if let Some(default) = field
        .default
        .as_deref()
        .filter(|_| field.source != FieldSource::Unsent)
    {
        return Some(Addition::Defaulted(default.clone()));
    }
    if let Some(fallback) = &field.fallback {
        return Some(Addition::Fed(ValueOrigin::of_fallback(fallback)));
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
