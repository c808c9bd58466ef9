//! The one writer.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Node, Object, View};
use crate::Json;

/// Writes a node. Unset fields are left out.
pub fn serialize<S: Serializer>(node: &dyn Node, serializer: S) -> Result<S::Ok, S::Error> {
    node.view().serialize(serializer)
}

/// A node as JSON.
pub fn to_json(node: &dyn Node) -> Json {
    match node.view() {
        View::Json(json) => json.into_owned(),
        // Keys are always text, so this cannot fail.
        view => serde_json::to_value(view).unwrap_or_default(),
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unset => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Json(json) => json.serialize(serializer),
            Self::List(list) => serializer
                .collect_seq((0..list.count()).map(|index| list.item(index).map(Node::view))),
            Self::Map(map) => serializer.collect_map(
                map.entries()
                    .into_iter()
                    .map(|(key, node)| (key, node.view())),
            ),
            Self::Entry(key, node) => serializer.collect_map([(key, node.view())]),
            Self::Object(object) => write_object(*object, serializer),
        }
    }
}

fn write_object<S: Serializer>(object: &dyn Object, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(None)?;
    if let Some((api_version, kind)) = object.header() {
        map.serialize_entry("apiVersion", api_version)?;
        map.serialize_entry("kind", kind)?;
    }
    for (index, name) in object.names().iter().enumerate() {
        match object.field(index).map(Node::view) {
            None | Some(View::Unset) => {}
            Some(view) => map.serialize_entry(name, &view)?,
        }
    }
    for (key, json) in object.unknown().into_iter().flatten() {
        map.serialize_entry(key, json)?;
    }
    map.end()
}
