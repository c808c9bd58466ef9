//! What a resource's ID may be, where the mapping does not say how it is made.

mod fields;
mod form;

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::Value as Json;
use support::glue::descriptor::Variant;

use crate::cluster::Address;
use crate::lock;
pub use fields::Name;
pub use form::IdForm;

/// What the resources that were seen have shown of their types' IDs.
#[derive(Default)]
pub struct IdForms {
    /// By configuration too, since an ID may hold its account. `None` if the ID lacks the name.
    seen: Mutex<HashMap<(Address, &'static str), Option<IdForm>>>,
    /// How often the provider has panicked during each lookup of a type.
    crashes: Mutex<HashMap<(&'static str, Lookup), u32>>,
}

/// A way to look for a resource by its name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Lookup {
    Likely(IdForm),
    /// One of many forms, of which most are wrong.
    LongShot(IdForm),
    DataSource,
}

impl IdForms {
    pub fn learn(&self, config: &Address, variant: &'static Variant, state: &Json) {
        let (Some(id), Some(name)) = (state["id"].as_str(), Name::of(variant, state)) else {
            return;
        };
        let form = IdForm::of(id, &name);
        let is_ambiguous =
            form.is_none() && name.text(name.field).is_some_and(|it| id.contains(it));
        if !is_ambiguous {
            let mut seen = lock(&self.seen);
            let known = seen.entry((config.clone(), &variant.terraform_type));
            let known = known.or_default();
            *known = form.or(known.take());
        }
    }

    pub fn note_crash(&self, variant: &'static Variant, lookup: Lookup) {
        *lock(&self.crashes)
            .entry((&variant.terraform_type, lookup))
            .or_default() += 1;
    }

    /// The likeliest first. Many importers take a bare name, whatever the ID is.
    pub fn lookups(&self, config: &Address, name: &Name) -> Vec<Lookup> {
        let terraform_type = name.variant.terraform_type.as_str();
        let mut lookups = Vec::new();
        if !name.variant.identity.skip_import {
            let seen = lock(&self.seen)
                .get(&(config.clone(), terraform_type))
                .cloned();
            let bare = (!name.needs_parent()).then(|| IdForm::bare(name));
            lookups.extend(
                seen.clone()
                    .flatten()
                    .into_iter()
                    .chain(bare)
                    .map(Lookup::Likely),
            );
            lookups.dedup();
            if seen.is_none() {
                lookups.extend(IdForm::usual(name).into_iter().map(Lookup::LongShot));
            }
        }
        lookups.push(Lookup::DataSource);
        let crashes = lock(&self.crashes);
        lookups.retain(|lookup| {
            // The process is shared, so one panic may have been another call's.
            let allowed = u32::from(!matches!(lookup, Lookup::LongShot(_)));
            crashes
                .get(&(terraform_type, lookup.clone()))
                .is_none_or(|count| *count <= allowed)
        });
        lookups
    }
}
