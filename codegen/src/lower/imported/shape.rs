//! The keys that a v1 CRD has, and the type of each. The server cannot even decode anything else.

use serde_json::Value;

use super::faults::Faults;
use crate::diagnostics::Severity;
use crate::glue::JsonMap;
use crate::model::schema::{JsonType, Keyword};
use Shape::{Any, Flag, Integer, List, Map, Number, Record, Schema, Text};

#[derive(Clone, Copy)]
enum Shape {
    Any,
    Flag,
    Integer,
    Number,
    Text,
    List(&'static Shape),
    Map(&'static Shape),
    Record(&'static [(&'static str, Shape)]),
    Schema,
}

const TEXTS: Shape = List(&Text);
const CRD: Shape = Record(&[("metadata", METADATA), ("spec", SPEC)]);
const METADATA: Shape = Record(&[
    ("name", Text),
    ("labels", Map(&Text)),
    ("annotations", Map(&Text)),
    ("finalizers", TEXTS),
]);
const SPEC: Shape = Record(&[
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
const NAMES: Shape = Record(&[
    ("kind", Text),
    ("listKind", Text),
    ("plural", Text),
    ("singular", Text),
    ("shortNames", TEXTS),
    ("categories", TEXTS),
]);
const WEBHOOK: Shape = Record(&[
    (
        "clientConfig",
        Record(&[("url", Text), ("service", SERVICE), ("caBundle", Text)]),
    ),
    ("conversionReviewVersions", TEXTS),
]);
const SERVICE: Shape = Record(&[
    ("namespace", Text),
    ("name", Text),
    ("path", Text),
    ("port", Integer),
]);
const VERSION: Shape = Record(&[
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
const SCALE: Shape = Record(&[
    ("specReplicasPath", Text),
    ("statusReplicasPath", Text),
    ("labelSelectorPath", Text),
]);
const COLUMN: Shape = Record(&[
    ("name", Text),
    ("type", Text),
    ("format", Text),
    ("description", Text),
    ("priority", Integer),
    ("jsonPath", Text),
]);
const RULE: Shape = Record(&[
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

fn conform_to(shape: Shape, value: &mut Value, faults: &mut Faults) {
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
            conform_members(members, shape_of, faults);
        }
        (Schema, Value::Object(members)) => conform_schema(members, faults),
        _ => wrong_type(shape, faults),
    }
}

/// Checks a part of a list or map, which cannot be unset.
fn conform_item(shape: Shape, value: &mut Value, faults: &mut Faults) {
    if value.is_null() && !matches!(shape, Any | Schema) {
        wrong_type(shape, faults);
    }
    conform_to(shape, value, faults);
}

fn wrong_type(shape: Shape, faults: &mut Faults) {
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
    shape_of: impl Fn(&str, &Value) -> Option<Shape>,
    faults: &mut Faults,
) {
    members.retain(|key, value| {
        let shape = shape_of(key, value);
        faults.at(key, |faults| match shape {
            Some(shape) => conform_to(shape, value, faults),
            None if value.is_null() => {}
            None if FORBIDDEN.contains(&key.as_str()) => {
                faults
                    .error("is not allowed in a CRD")
                    .help("write the schema out in place");
            }
            None => {
                let rest =
                    "is no keyword of a CRD, and is left out as the server would leave it out";
                faults.add(Severity::Warning, rest);
            }
        });
        shape.is_some()
    });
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
    conform_members(members, keyword_shape, faults);
}

fn keyword_shape(key: &str, value: &Value) -> Option<Shape> {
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
