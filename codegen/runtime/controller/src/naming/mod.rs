//! What a resource's ID may be, where the mapping does not say how it is made.

mod fields;
mod form;

use std::collections::{HashMap, HashSet};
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
    /// The types whose provider panics on an ID of the wrong form.
    fragile: Mutex<HashSet<&'static str>>,
}

/// A form to try.
pub struct Candidate {
    pub form: IdForm,
    /// It is one of many, so a service that fails on it may only be failing on nonsense.
    pub is_long_shot: bool,
}

impl IdForms {
    pub fn learn(&self, config: &Address, variant: &'static Variant, state: &Json) {
        let (Some(id), Some(name)) = (state["id"].as_str(), Name::of(variant, state)) else {
            return;
        };
        let form = IdForm::of(id, &name);
        let mut seen = lock(&self.seen);
        let known = seen.entry((config.clone(), &variant.terraform_type));
        let known = known.or_default();
        *known = form.or(known.take());
    }

    pub fn note_crash(&self, variant: &'static Variant) {
        lock(&self.fragile).insert(&variant.terraform_type);
    }

    /// The likeliest first. Many importers take a bare name, whatever the ID is.
    pub fn candidates(&self, config: &Address, name: &Name) -> Vec<Candidate> {
        let terraform_type = name.variant.terraform_type.as_str();
        let key = (config.clone(), terraform_type);
        let seen = lock(&self.seen).get(&key).cloned();
        let may_guess = !lock(&self.fragile).contains(terraform_type);
        let mut likely: Vec<IdForm> = seen.clone().flatten().into_iter().collect();
        if may_guess && !name.needs_parent() {
            likely.push(IdForm::bare(name));
            likely.dedup();
        }
        let mut long_shots = Vec::new();
        if may_guess && seen.is_none() {
            long_shots = IdForm::usual(name);
        }
        let marked = |is_long_shot| move |form| Candidate { form, is_long_shot };
        let likely = likely.into_iter().map(marked(false));
        likely
            .chain(long_shots.into_iter().map(marked(true)))
            .collect()
    }
}
