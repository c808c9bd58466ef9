//! The keys that a v1 CRD has, and the type of each. The server cannot even decode anything else.

use serde_json::Value;

use super::faults::Faults;
use crate::diagnostics::{Severity, closest};
use crate::glue::JsonMap;
use crate::model::schema::{JsonType, Keyword};
use Expected::{Any, Flag, Integer, List, Map, Number, Record, Schema, Text};

#[derive(Clone, Copy)]
enum Expected {
    Any,
    Flag,
    Integer,
    Number,
    Text,
    List(&'static Expected),
    Map(&'static Expected),
    Record(&'static [(&'static str, Expected)]),
    Schema,
}

const TEXTS: Expected = List(&Text);
const CRD: Expected = Record(&[("metadata", METADATA), ("spec", SPEC)]);
const METADATA: Expected = Record(&[
    ("name", Text),
    ("labels", Map(&Text)),
    ("annotations", Map(&Text)),
    ("finalizers", TEXTS),
]);
const SPEC: Expected = Record(&[
    ("group", Text),
    ("names", NAMES),
    ("scope", Text),
    ("versions", List(&VERSION)),
    (
        "conversion",
        Record(&[("strategy", Text), ("webhook", WEBHOOK)]),
    ),
    ("preserveUnknownFields", Flag),
]);
const NAMES: Expected = Record(&[
    ("kind", Text),
    ("listKind", Text),
    ("plural", Text),
    ("singular", Text),
    ("shortNames", TEXTS),
    ("categories", TEXTS),
]);
const WEBHOOK: Expected = Record(&[
    (
        "clientConfig",
        Record(&[("url", Text), ("service", SERVICE), ("caBundle", Text)]),
    ),
    ("conversionReviewVersions", TEXTS),
]);
const SERVICE: Expected = Record(&[
    ("namespace", Text),
    ("name", Text),
    ("path", Text),
    ("port", Integer),
]);
const VERSION: Expected = Record(&[
    ("name", Text),
    ("served", Flag),
    ("storage", Flag),
    ("deprecated", Flag),
    ("deprecationWarning", Text),
    ("schema", Record(&[("openAPIV3Schema", Schema)])),
    (
        "subresources",
        Record(&[("status", Record(&[])), ("scale", SCALE)]),
    ),
    ("additionalPrinterColumns", List(&COLUMN)),
    ("selectableFields", List(&Record(&[("jsonPath", Text)]))),
]);
const SCALE: Expected = Record(&[
    ("specReplicasPath", Text),
    ("statusReplicasPath", Text),
    ("labelSelectorPath", Text),
]);
const COLUMN: Expected = Record(&[
    ("name", Text),
    ("type", Text),
    ("format", Text),
    ("description", Text),
    ("priority", Integer),
    ("jsonPath", Text),
]);
const RULE: Expected = Record(&[
    ("rule", Text),
    ("message", Text),
    ("messageExpression", Text),
    ("reason", Text),
    ("fieldPath", Text),
    ("optionalOldSelf", Flag),
]);
/// Keywords of JSON Schema that the server knows and refuses.
const FORBIDDEN: [&str; 7] = [
    "$ref",
    "$schema",
    "additionalItems",
    "definitions",
    "dependencies",
    "id",
    "patternProperties",
];

/// Reports each value of a wrong type, and drops each unknown key as the server would.
pub fn conform(crd: &mut Value, faults: &mut Faults) {
    conform_to(CRD, crd, faults);
}

fn conform_to(shape: Expected, value: &mut Value, faults: &mut Faults) {
    match (shape, value) {
        // The server reads null as unset.
        (Any, _)
        | (_, Value::Null)
        | (Flag, Value::Bool(_))
        | (Number, Value::Number(_))
        | (Text, Value::String(_)) => {}
        (Integer, Value::Number(number))
            if let Some(whole) = crate::glue::scalar::whole(number) =>
        {
            *number = whole
        }
        (List(item), Value::Array(items)) => {
            for (index, value) in items.iter_mut().enumerate() {
                faults.at(&index.to_string(), |faults| {
                    conform_item(*item, value, faults)
                });
            }
        }
        (Map(entry), Value::Object(entries)) => {
            for (key, value) in entries {
                faults.at(key, |faults| conform_item(*entry, value, faults));
            }
        }
        (Record(known), Value::Object(members)) => {
            let shape_of = |key: &str, _: &Value| {
                known
                    .iter()
                    .find(|(own, _)| *own == key)
                    .map(|(_, shape)| *shape)
            };
            conform_members(members, shape_of, known.iter().map(|(key, _)| *key), faults);
        }
        (Schema, Value::Object(members)) => conform_schema(members, faults),
        _ => wrong_type(shape, faults),
    }
}

/// Checks a part of a list or map, which cannot be unset.
fn conform_item(shape: Expected, value: &mut Value, faults: &mut Faults) {
    if value.is_null() && !matches!(shape, Any | Schema) {
        wrong_type(shape, faults);
    }
    conform_to(shape, value, faults);
}

fn wrong_type(shape: Expected, faults: &mut Faults) {
    faults.error(match shape {
        Flag => "must be `true` or `false`",
        Integer => "must be a whole number",
        Number => "must be a number",
        Text => "must be text",
        List(_) => "must be a list",
        Schema => "must be a schema",
        Any | Map(_) | Record(_) => "must be a map",
    });
}

fn conform_members(
    members: &mut JsonMap,
    shape_of: impl Fn(&str, &Value) -> Option<Expected>,
    known: impl Iterator<Item = &'static str> + Clone,
    faults: &mut Faults,
) {
    members.retain(|key, value| {
        let shape = shape_of(key, value);
        faults.at(key, |faults| match shape {
            Some(shape) => conform_to(shape, value, faults),
            None if value.is_null() => {}
            None => unknown_key(key, known.clone(), faults),
        });
        shape.is_some()
    });
}

/// Reports a key that a CRD does not have. A slip is an error, since dropping it would lose a rule.
fn unknown_key(key: &str, known: impl Iterator<Item = &'static str>, faults: &mut Faults) {
    let rules = known.filter(|own| !["description", "example", "title"].contains(own));
    if FORBIDDEN.contains(&key) {
        faults
            .error("is not allowed in a CRD")
            .help("write the schema out in place");
    } else if let Some(meant) = closest(key, rules)
        .filter(|own| strsim::osa_distance(&own.to_lowercase(), &key.to_lowercase()) <= 2)
    {
        faults
            .error("is no keyword of a CRD")
            .help(format!("did you mean `{meant}`?"));
    } else {
        let rest = "is no keyword of a CRD, and is left out as the server would leave it out";
        faults.add(Severity::Warning, rest);
    }
}

fn conform_schema(members: &mut JsonMap, faults: &mut Faults) {
    members.retain(|_, value| !value.is_null());
    if let Some(Value::String(name)) = members.get("type")
        && !name.is_empty()
        && JsonType::parse(name).is_none()
    {
        faults.error_at(
            "type",
            "must be one of string, integer, number, boolean, array and object",
        );
    }
    let known = Keyword::WORDS
        .iter()
        .copied()
        .chain(["items", "properties", "type"]);
    conform_members(members, keyword_shape, known, faults);
}

fn keyword_shape(key: &str, value: &Value) -> Option<Expected> {
    use Keyword::*;
    Some(match key {
        "type" | "description" => Text,
        "items" => Schema,
        "properties" => Map(&Schema),
        _ => match Keyword::parse(key)? {
            Title | Format | Pattern | ListType | MapType => Text,
            AdditionalProperties if !value.is_boolean() => Schema,
            AdditionalProperties
            | Nullable
            | ExclusiveMinimum
            | ExclusiveMaximum
            | UniqueItems
            | EmbeddedResource
            | IntOrString
            | PreserveUnknownFields => Flag,
            Minimum | Maximum | MultipleOf => Number,
            MinLength | MaxLength | MinItems | MaxItems | MinProperties | MaxProperties => Integer,
            Default | Example => Any,
            Enum => List(&Any),
            Required | ListMapKeys => TEXTS,
            AllOf | AnyOf | OneOf => List(&Schema),
            Not => Schema,
            ExternalDocs => Record(&[("description", Text), ("url", Text)]),
            Validations => List(&RULE),
        },
    })
}
