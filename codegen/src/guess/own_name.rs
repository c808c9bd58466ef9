//! Which inputs name a resource, and which say where it is.

use crate::facts::FieldFacts;
use crate::names::words;

/// Arguments that say where a resource is, and that its ID often leaves out.
pub const LOCATORS: [&str; 8] = [
    "database",
    "datacenter",
    "location",
    "namespace",
    "partition",
    "project",
    "region",
    "zone",
];

/// Whether the input names this very resource, as `name` does, or `topic_id` on a topic.
pub fn is_own_name(terraform_type: &str, input: &str, facts: Option<&FieldFacts>) -> bool {
    let is_free_text = facts.is_none_or(|it| {
        let is_json = it.example.as_ref().is_some_and(|it| it.starts_with('{'));
        it.allowed.is_none() && !it.takes_only_arn() && !is_json
    });
    let handles = ["_name", "name", "_id", "_identifier"];
    let noun = handles.iter().find_map(|handle| input.strip_suffix(handle));
    let noun = noun.unwrap_or(input).replace('_', "");
    is_free_text && (input == "identifier" || words(terraform_type).concat().ends_with(&noun))
}
