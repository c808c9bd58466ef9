//! The API server's rules for `allOf`, `anyOf`, `oneOf` and `not`, which may only check values.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::faults::Faults;
use crate::lower::pattern;
use crate::model::schema::{Keyword, Schema};

/// Whether some branches are the one junctor that may name types.
pub fn is_int_or_string(branches: &Value) -> bool {
    static BRANCHES: LazyLock<Value> =
        LazyLock::new(|| json!([{ "type": "integer" }, { "type": "string" }]));
    *branches == *BRANCHES
}

pub fn check(schema: &Schema, faults: &mut Faults) {
    for (junctor, value) in &schema.keywords {
        if Keyword::JUNCTORS.contains(junctor)
            && let Some(fault) = fault(*junctor, value)
        {
            faults.error_at(junctor.as_str(), format!("is not structural: {fault}"));
        }
    }
}

/// Why the server would refuse the value of a junctor.
pub fn fault(junctor: Keyword, value: &Value) -> Option<String> {
    if junctor == Keyword::AnyOf && is_int_or_string(value) {
        return None;
    }
    let mut branches = Schema::branches_in(value);
    if let (Keyword::AllOf, Some(first)) = (junctor, branches.first_mut()) {
        first
            .keywords
            .retain(|(own, value)| *own != Keyword::AnyOf || !is_int_or_string(value));
    }
    branches.iter().find_map(branch_fault)
}

fn branch_fault(branch: &Schema) -> Option<String> {
    use Keyword::*;
    let parts = [
        ("type", branch.json_type.is_some()),
        (
            "description",
            branch
                .description
                .as_deref()
                .is_some_and(|text| !text.is_empty()),
        ),
        (
            "additionalProperties",
            branch.values.is_some() || branch.is(AdditionalProperties),
        ),
        ("metadata", branch.property("metadata").is_some()),
    ];
    let keywords = [
        Default,
        EmbeddedResource,
        IntOrString,
        ListMapKeys,
        ListType,
        MapType,
        Nullable,
        PreserveUnknownFields,
        Title,
        UniqueItems,
        Validations,
    ];
    let keywords = keywords.map(|keyword| (keyword.as_str(), branch.states(keyword)));
    if let Some((key, _)) = parts
        .into_iter()
        .chain(keywords)
        .find(|(_, is_stated)| *is_stated)
    {
        return Some(format!("`{key}` is not allowed inside it"));
    }
    if let Some(why) = branch.get(Pattern).as_str().and_then(pattern::refusal) {
        return Some(format!("a pattern inside it is not RE2: {why}"));
    }
    let nested = all_branches(branch);
    branch.children().chain(&nested).find_map(branch_fault)
}

fn all_branches(schema: &Schema) -> Vec<Schema> {
    Keyword::JUNCTORS
        .into_iter()
        .flat_map(|junctor| schema.branches(junctor))
        .collect()
}

/// Reports a field that a junctor of the root checks, and that is not declared outside it. The
/// server asks this of no other level.
pub fn check_declared(root: &Schema, faults: &mut Faults) {
    for junctor in Keyword::JUNCTORS {
        if let Some(name) = root
            .branches(junctor)
            .iter()
            .find_map(|branch| undeclared(branch, root))
        {
            faults.error_at(
                junctor.as_str(),
                format!("is not structural: it checks `{name}`, which is not declared outside it"),
            );
        }
    }
}

fn undeclared(branch: &Schema, declared: &Schema) -> Option<String> {
    let within = |name: &str, checks: &Schema, own: Option<&Schema>| match own {
        Some(own) => undeclared(checks, own),
        None => Some(name.to_owned()),
    };
    let mut properties = branch.properties().iter();
    properties
        .find_map(|checked| {
            within(
                &checked.name,
                &checked.schema,
                declared.property(&checked.name),
            )
        })
        .or_else(|| within("items", branch.items.as_ref()?, declared.items.as_deref()))
        .or_else(|| {
            all_branches(branch)
                .iter()
                .find_map(|nested| undeclared(nested, declared))
        })
}
