//! Schemas that are k8s-openapi's types. A match must be exact, or a round trip would lose data.

use crate::model::schema::{JsonType, Keyword, Schema, SupportType};

pub(super) fn support_type(schema: &Schema) -> Option<SupportType> {
    match schema.properties().len() {
        2 if is_label_selector(schema) => Some(SupportType::LabelSelector),
        6 if is_condition(schema) => Some(SupportType::MetaCondition),
        _ => None,
    }
}

fn is_condition(schema: &Schema) -> bool {
    let texts = ["lastTransitionTime", "message", "reason", "status", "type"];
    is_plain(schema, JsonType::Object)
        && texts
            .iter()
            .all(|name| schema.requires(name) && schema.property(name).is_some_and(is_text))
        && schema
            .property("lastTransitionTime")
            .is_some_and(|time| time.get(Keyword::Format) == "date-time")
        && schema
            .property("observedGeneration")
            .is_some_and(|generation| is_plain(generation, JsonType::Integer))
}

fn is_label_selector(schema: &Schema) -> bool {
    let is_requirement = |schema: &Schema| {
        is_plain(schema, JsonType::Object)
            && schema.properties().len() == 3
            && ["key", "operator"]
                .iter()
                .all(|name| schema.requires(name) && schema.property(name).is_some_and(is_text))
            && schema
                .property("values")
                .is_some_and(|values| is_list_of(values, is_text))
    };
    let is_labels = |labels: &Schema| {
        is_plain(labels, JsonType::Object) && labels.values.as_deref().is_some_and(is_text)
    };
    is_plain(schema, JsonType::Object)
        && schema.property("matchLabels").is_some_and(is_labels)
        && schema
            .property("matchExpressions")
            .is_some_and(|list| is_list_of(list, is_requirement))
}

fn is_list_of(schema: &Schema, is_item: impl Fn(&Schema) -> bool) -> bool {
    is_plain(schema, JsonType::Array) && schema.items.as_deref().is_some_and(is_item)
}

/// With a default, a manifest may leave out a member that the Rust type would then write.
fn is_text(schema: &Schema) -> bool {
    is_plain(schema, JsonType::String) && !schema.has(Keyword::Default)
}

fn is_plain(schema: &Schema, json_type: JsonType) -> bool {
    schema.json_type == Some(json_type) && !schema.keeps_unknown() && !schema.is(Keyword::Nullable)
}
