//! Telling a setting of some parent from a resource with a name of its own.

use std::collections::BTreeSet;

use super::cast::Surveyed;
use super::id_form::IdForm;
use super::player::Take;
use super::request::Request;
use crate::commands::probe::fields::FieldId;
use crate::names::words;
use crate::tfplugin::ProviderSchema;

/// Whether a resource with this ID and these other locating inputs is the only one of its parent.
/// A real service often reads such a one as present, with defaults, before anyone has set it.
pub fn is_only_one(
    surveyed: Surveyed,
    take: &Take,
    form: &IdForm,
    key: &BTreeSet<FieldId>,
) -> bool {
    let fields = surveyed.fields;
    let mut parts = Vec::from_iter(key | &BTreeSet::from_iter(form.inputs()));
    // An account may be named beside the parent, and is no part of the name.
    parts.retain(|id| !surveyed.is_locator(*id) && !is_account(surveyed, *id));
    match parts[..] {
        [] => true,
        [part] if form.ends_in_words() && form.inputs().contains(&part) => true,
        [part] if surveyed.is_own_name(part) => false,
        [part] => {
            take.first_write().is_some_and(Request::overwrites)
                || names_parent(surveyed.name, &fields[part].name, surveyed.schema)
        }
        _ => false,
    }
}

fn is_account(surveyed: Surveyed, id: FieldId) -> bool {
    let example = surveyed.facts_of(id).and_then(|it| it.example.as_deref());
    !surveyed.fields[id].required && example == Some("123456789012")
}

/// Whether the input names a resource of another type, as `bucket` does in `s3_bucket_policy`.
fn names_parent(terraform_type: &str, input: &str, schema: &ProviderSchema) -> bool {
    let handles = ["arn", "id", "identifier", "name", "url"];
    let mut noun: Vec<&str> = input.split('_').collect();
    let handle = noun.pop_if(|word| handles.contains(word));
    let own = words(terraform_type);
    let is_parent = |other: &String| {
        let theirs = words(other);
        let is_prefix = own.starts_with(&theirs);
        match noun[..] {
            _ if other == terraform_type => false,
            [] => is_prefix && handle != Some("name"),
            _ => theirs.ends_with(&noun) && theirs.first() == own.first(),
        }
    };
    schema.resources.keys().any(is_parent)
}
