//! Values that an earlier release wrote into a spec. They do not count as stated.
//!
//! Only the API server's note of who wrote each field tells them from a user's own.

use serde_json::Value as Json;
use support::glue::Links;
use support::glue::descriptor::{Field, FieldSource, Presence};

use crate::cluster::owners;
use crate::reconcile::context::Context;

#[derive(Default)]
pub struct Written {
    /// What the references gave when they were resolved into the spec.
    pub links: Links,
    /// The arguments that were late-initialised, by Terraform name.
    pub late: Vec<String>,
}

/// Who wrote which part of a spec.
struct Authors {
    ours: Vec<Json>,
    others: Vec<Json>,
    /// A client-side apply of an equal value takes no ownership.
    last_applied: Json,
}

pub fn has_values_of_references(cx: Context, object: &Json) -> bool {
    !take_written(cx, &mut object.clone()).links.is_empty()
}

pub fn take_written(cx: Context, object: &mut Json) -> Written {
    let Some(authors) = Authors::of(object, cx.runtime.catalog.name) else {
        return Written::default();
    };
    let is_ours = |pointer: &str| authors.is_ours(pointer);
    let links = Links::take_from(cx.descriptor, object, &is_ours).unwrap_or_default();
    let fields = cx.variant(object).map_or(&[][..], |it| &it.fields);
    let mut late = Vec::new();
    if let Some(Json::Object(parameters)) = object.pointer_mut("/spec/forProvider") {
        for field in fields.iter().filter(|it| may_be_dropped(it)) {
            // A list is owned whole, so resolving a reference inside one took all of it over.
            let is_late = |value: &Json| !holds_a_reference(&field.fields, value);
            if parameters.get(&field.json_name).is_some_and(is_late)
                && is_ours(&format!("/spec/forProvider/{}", field.json_name))
            {
                parameters.remove(&field.json_name);
                late.push(field.terraform_name.clone());
            }
        }
    }
    Written { links, late }
}

/// Nothing can be planned without a required value, and a field that asks for it keeps its own.
fn may_be_dropped(field: &Field) -> bool {
    field.source == FieldSource::Spec
        && field.presence != Presence::Required
        && !field.provider_requires
        && !field.asks_for_late_init()
}

fn holds_a_reference(fields: &[Field], value: &Json) -> bool {
    match value {
        Json::Array(items) => items.iter().any(|item| holds_a_reference(fields, item)),
        Json::Object(members) => members.iter().any(|(key, member)| {
            match fields
                .iter()
                .find(|field| field.keys().any(|own| own == key))
            {
                Some(field) => field.json_name != *key || holds_a_reference(&field.fields, member),
                None => holds_a_reference(fields, member),
            }
        }),
        _ => false,
    }
}

impl Authors {
    /// `None` if the manager has written nothing in the spec.
    fn of(object: &Json, manager: &str) -> Option<Self> {
        let entries = owners::entries(object).filter(|it| owners::owns(it, "/spec"));
        let (ours, others): (Vec<_>, Vec<_>) = entries.partition(|it| it["manager"] == manager);
        (!ours.is_empty()).then(|| Self {
            ours: ours.into_iter().cloned().collect(),
            others: others.into_iter().cloned().collect(),
            last_applied: owners::last_applied(object),
        })
    }

    fn is_ours(&self, pointer: &str) -> bool {
        let owns = |entry: &Json| owners::owns(entry, pointer);
        self.ours.iter().any(owns)
            && !self.others.iter().any(owns)
            && self.last_applied.pointer(pointer).is_none()
    }
}
