//! An entry's `lookup`: how a resource that a create would take over is looked for.

use serde_json::{Value, json};

use super::decode::{Decode, Enabled, Keyed, decoded_enum, keyword, record};
use super::document::Node;
use crate::diagnostics::Report;
use crate::glue::descriptor::{IdLookup, Lookup, Reading, Search, Setting};
use crate::glue::template::Template;

record! {
    pub struct Method {
        /// The ID is made of inputs, or is constant, and is read before a create.
        "byId" => by_id: Option<Enabled<ById>>,
        /// The ID is assigned, and a data source finds what has the name.
        "bySearch" => by_search: Option<BySearch>,
    }
}

record! {
    pub struct ById {
        /// The ID, over the planned state. The default is the import ID.
        "id" => id: Option<Template>,
        /// Whether the importer takes the ID, or a state is made of the ID and the key.
        "read" => read: Option<Reading>,
        /// The inputs that locate the resource, beside the ID.
        "key" => key: Vec<String>,
        /// Whose the resource is, if it reads as present before anyone has made it.
        "setting" => setting: Option<Setting>,
        /// The Terraform types that the parent of a setting may have, where no reference says so.
        "parentTypes" => parent_types: Vec<String>,
        /// Words of the error that the provider gives for a missing resource.
        "absence" => absence: Option<String>,
    }
}

record! {
    pub struct BySearch {
        /// The Terraform type of the data source.
        "dataSource" => data_source: String,
        /// Each argument of the data source, and the resource's field that gives its value.
        "arguments" => arguments: Keyed<String>,
        /// The attribute of the data source that gives the import ID.
        "id" => id: String,
    }
}

decoded_enum!(Reading { "import" => Import, "plannedState" => PlannedState, });
decoded_enum!(Setting { "asks" => Asks, "ifEmpty" => IfEmpty, "ours" => Ours, });

impl Decode for Lookup {
    fn decode(node: &Node, report: &mut Report) -> Option<Self> {
        if node.as_text().is_some() {
            let is_needless = keyword(node, &[("needless", true), ("unchecked", false)], report)?;
            return Some(if is_needless {
                Self::Needless
            } else {
                Self::Unchecked
            });
        }
        let method = Method::decode(node, report)?;
        match (method.by_id, method.by_search) {
            (Some(Enabled(by_id)), None) => Some(Self::ById(by_id.into())),
            (None, Some(by_search)) => Some(Self::BySearch(by_search.into())),
            _ => {
                report.error(
                    &node.span,
                    "`lookup` needs exactly one of `byId` and `bySearch`",
                );
                None
            }
        }
    }

    fn json_schema() -> Value {
        json!({ "oneOf": [{ "enum": ["needless", "unchecked"] }, Method::json_schema()] })
    }
}

impl From<ById> for IdLookup {
    fn from(
        ById {
            span: _,
            id,
            read,
            key,
            setting,
            parent_types,
            absence,
        }: ById,
    ) -> Self {
        let read = read.unwrap_or_default();
        Self {
            id,
            read,
            key,
            setting,
            parent_types,
            absence,
        }
    }
}

impl From<BySearch> for Search {
    fn from(
        BySearch {
            span: _,
            data_source,
            arguments,
            id,
        }: BySearch,
    ) -> Self {
        let arguments = arguments
            .0
            .into_iter()
            .map(|(name, path)| (name.value, path));
        Self {
            data_source,
            arguments: arguments.collect(),
            id,
        }
    }
}
