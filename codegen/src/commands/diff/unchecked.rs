//! The kinds that lose their check for a taken name with an upgrade of the generator.
//!
//! Before descriptors had lookups, the provider guessed IDs while it ran.

use super::change::Change;
use super::class::Class;
use super::edit::Edit;
use super::published::Kinds;
use super::side::Tree;
use crate::glue::descriptor::{DescriptorFormat, Lookup};

/// Only a tree with a provider has a service of this name.
const CONFIGURATION_SERVICE: &str = "-providerconfig/crds/";

pub fn kinds(old_tree: &Tree, old: &Kinds, new: &Kinds) -> Vec<Change> {
    if !old_tree
        .keys()
        .any(|path| path.contains(CONFIGURATION_SERVICE))
    {
        return Vec::new();
    }
    let losing = new.iter().filter(|(id, kind)| {
        let earlier = old.get(id).and_then(|it| it.descriptor());
        earlier
            .zip(kind.descriptor())
            .is_some_and(|(earlier, now)| {
                let mut variants = now.variants.iter();
                earlier.format <= DescriptorFormat::SECOND
                    && now.format > DescriptorFormat::SECOND
                    && variants.any(|it| it.identity.lookup == Lookup::Unchecked)
            })
    });
    let change = |(id, _): (&super::change::KindId, _)| Change {
        kind: Some(id.clone()),
        ..Change::of_kind(Class::Behaviour, Edit::NoLookup)
    };
    losing.map(change).collect()
}
