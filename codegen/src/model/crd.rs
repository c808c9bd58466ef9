//! An `apiextensions.k8s.io/v1` CustomResourceDefinition.
//!
//! Only the parts that other stages read are typed. The rest is kept as it was written.

use serde::Serialize;
use serde_json::Value;

use super::schema::Schema;
use crate::glue::JsonMap;

pub const API_VERSION: &str = "apiextensions.k8s.io/v1";

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Crd {
    api_version: &'static str,
    kind: &'static str,
    pub metadata: Value,
    pub spec: CrdSpec,
}

impl Crd {
    pub fn new(metadata: Value, settings: JsonMap, versions: Vec<CrdVersion>) -> Self {
        Self {
            api_version: API_VERSION,
            kind: "CustomResourceDefinition",
            metadata,
            spec: CrdSpec { settings, versions },
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct CrdSpec {
    /// `group`, `names`, `scope` and `conversion`.
    #[serde(flatten)]
    pub settings: JsonMap,
    pub versions: Vec<CrdVersion>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CrdVersion {
    pub name: String,
    pub served: bool,
    pub storage: bool,
    /// Printer columns, subresources and deprecation.
    #[serde(flatten)]
    pub settings: JsonMap,
    #[serde(serialize_with = "under_open_api_key")]
    pub schema: Schema,
}

fn under_open_api_key<S: serde::Serializer>(
    schema: &Schema,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("openAPIV3Schema", schema)])
}

/// A CRD in one of Kubernetes' own groups needs this annotation.
pub const APPROVAL: &str = "api-approved.kubernetes.io";
/// The limit on a version's `deprecationWarning`.
pub const MAX_WARNING_BYTES: usize = 256;
/// The members that every object has.
pub const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];
