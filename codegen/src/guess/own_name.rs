//! Which inputs name a resource, and which say where it is.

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
pub fn is_own_name(terraform_type: &str, input: &str) -> bool {
    let handles = ["_name", "name", "_id", "_identifier"];
    let noun = handles.iter().find_map(|handle| input.strip_suffix(handle));
    let noun = noun.unwrap_or(input).replace('_', "");
    input == "identifier" || words(terraform_type).concat().ends_with(&noun)
}
