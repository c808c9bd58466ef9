//! What is known of a type's lookup, as far as that fits this version of its schema.

use super::own_name::LOCATORS;
use crate::facts::{Facts, shipped};
use crate::glue::descriptor::Lookup;
use crate::load::terraform::ResourceSchema;

/// A shipped lookup was proved on the real service, so it beats a learned one.
pub fn of(terraform_type: &str, schema: &ResourceSchema, facts: Option<&Facts>) -> Option<Lookup> {
    let learned = facts.and_then(|it| it.resources.get(terraform_type)?.lookup.as_ref());
    let learned = learned.filter(|lookup| **lookup != Lookup::Unchecked);
    let known = shipped::lookup(terraform_type).into_iter().chain(learned);
    known.cloned().find_map(|lookup| fitted(lookup, schema))
}

/// Another version of the provider may lack a locator. Any other field must be there.
fn fitted(mut lookup: Lookup, schema: &ResourceSchema) -> Option<Lookup> {
    let has = |path: &str| {
        let level = path.split('.').try_fold(&schema.attributes, |level, name| {
            let attribute = level.iter().find(|it| it.name == name && !it.sensitive)?;
            Some(&attribute.members)
        });
        level.is_some()
    };
    let stays = |path: &String| has(path) || !LOCATORS.contains(&path.as_str());
    match &mut lookup {
        Lookup::ById(by_id) => by_id.key.retain(stays),
        Lookup::BySearch(search) => search.arguments.retain(|_, path| stays(path)),
        Lookup::Needless | Lookup::Unchecked => {}
    }
    let fits = lookup.values().into_iter().chain(lookup.key()).all(has);
    fits.then_some(lookup)
}
