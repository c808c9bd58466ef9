//! The data that ties one kind to Terraform: names on both sides, shapes, references and IDs.

mod constraints;
mod field;
mod format;
mod handling;
mod leaf;
mod locality;
mod lookup;
mod omitted;
mod published;
mod reference;
mod relation;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::ValueExpr;
use super::conversion::{NameMove, NewSecret, Rewrite};
use super::template::{DATA_PREFIX, Template};
pub use constraints::{Constraints, TextFormat};
pub use field::{
    Field, FieldSource, Immutability, Layer, OutlineMember, Presence, Secret, SecretForm,
};
pub use format::DescriptorFormat;
pub use handling::{ConnectionKeys, Handling, Purpose, Strings};
pub use leaf::Leaf;
pub use locality::Locality;
pub use lookup::{IdLookup, Lookup, Reading, Search, Setting};
pub(super) use omitted::is_default;
pub use published::{Argument, Origin, Published};
pub use reference::{FieldReference, Gvk, Literal, ReferenceTarget};
pub use relation::{Relation, RelationRule};

/// Everything that the support code knows about a kind that Terraform manages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    /// The version of this format.
    #[serde(default)]
    pub format: DescriptorFormat,
    /// The provider's source address, such as `registry.terraform.io/hashicorp/aws`.
    pub provider: String,
    /// The prefix of the annotation keys that this kind reads.
    pub domain: String,
    /// Where objects live.
    pub scope: Scope,
    /// The generated provider reconciles the kind, so its objects have `spec.changePolicy` and
    /// `status.plan`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shows_plans: bool,
    /// Set for a configuration kind whose CRD was published before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub published: Option<Box<Published>>,
    /// One per Terraform type. With several, `location` picks one.
    pub variants: Vec<Variant>,
    /// The earlier versions that are still served, oldest first. The rest describes the stored one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub frozen: Vec<FrozenVersion>,
}

/// An earlier version that is still served, with the way to the next one and back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrozenVersion {
    /// Its name.
    pub name: String,
    /// The version that followed it: the next frozen one, or the stored one.
    pub next: String,
    /// From an object's `spec` and `status` in this version to those in the next.
    #[serde(default, skip_serializing_if = "is_default")]
    pub up: Rewrite,
    /// The other way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub down: Rewrite,
    /// The fields that the next version keeps secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub new_secrets: Vec<NewSecret>,
    /// Set if the external name stands for something else in the next version.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name_move: Option<NameMove>,
    /// How this version was tied to Terraform when it was frozen.
    pub descriptor: Descriptor,
}

/// Where the objects of a kind live.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Scope {
    /// In a namespace.
    #[default]
    Namespaced,
    /// Outside all namespaces.
    Cluster,
}

/// One Terraform resource type behind a kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Variant {
    /// The Terraform resource type or, for a data source, `data.` and its type.
    pub terraform_type: String,
    /// The version that Terraform state must carry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub schema_version: u64,
    /// The locations that this type serves.
    #[serde(default, skip_serializing_if = "is_default")]
    pub locality: Option<Locality>,
    /// How the resource is named and found.
    pub identity: Identity,
    /// The top-level fields that name a parent, of which an object may set one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parents: Vec<String>,
    /// Which fields are set together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<Relation>,
    /// A change that needs a new resource deletes the old one, and is not refused.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replace: bool,
    /// Further keys of the connection Secret. A placeholder is a Terraform path in the state, or
    /// an argument of the provider.
    #[serde(default, skip_serializing_if = "is_default")]
    pub connection_details: BTreeMap<String, Template>,
    /// How objects are treated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub handling: Handling,
    /// Mapping keys that only a controller acts on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hints: Hints,
    /// The top-level fields, by Terraform name.
    pub fields: Vec<Field>,
}

impl Variant {
    /// The type of the data source behind a kind that only observes.
    pub fn data_source(&self) -> Option<&str> {
        self.terraform_type.strip_prefix(DATA_PREFIX)
    }
}

/// How a resource is named and found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// The Terraform path that the external name stands for.
    pub field: String,
    /// Who picks the external name.
    pub naming: Naming,
    /// Wraps the external name into the value of [`field`](Self::field).
    #[serde(default, skip_serializing_if = "is_default")]
    pub template: Option<Template>,
    /// Gives the external name.
    pub external_name: ValueExpr,
    /// Gives the import ID.
    pub import_id: ValueExpr,
    /// The import ID is the state's `id`, so the provider's importer need not run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip_import: bool,
    /// How a resource that a create would take over is looked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lookup: Lookup,
}

impl Identity {
    /// Each `data.TYPE.ATTRIBUTE` that the import ID or the lookup reads. An ID holds these as
    /// placeholders, since only the provider can fill them in.
    pub fn data_reads(&self) -> Vec<&str> {
        let of_import = match &self.import_id {
            ValueExpr::Expand(template, _) => Some(template),
            _ => None,
        };
        let of_lookup = match &self.lookup {
            Lookup::ById(lookup) => lookup.id.as_ref(),
            Lookup::BySearch(_) | Lookup::Needless | Lookup::Unchecked => None,
        };
        let templates = of_import.into_iter().chain(of_lookup).chain(&self.template);
        let names = templates.flat_map(Template::placeholders);
        names.filter(|it| it.starts_with(DATA_PREFIX)).collect()
    }

    /// The data sources that the import ID and the lookup need.
    pub fn data_sources(&self) -> BTreeSet<&str> {
        let reads = self.data_reads().into_iter();
        let read = reads.filter_map(|name| name.split('.').nth(1));
        read.chain(self.lookup.data_sources()).collect()
    }
}

/// Who picks the external name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Naming {
    /// The user; it defaults to `metadata.name`.
    User,
    /// The provider, when it creates the resource.
    Provider,
}

/// Mapping keys that are carried for a controller to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Hints {
    /// The API host of the service.
    #[serde(skip_serializing_if = "is_default")]
    pub service_host_name: Option<String>,
    /// The mean time between two reconciles; 0 turns them off.
    #[serde(skip_serializing_if = "is_default")]
    pub reconciliation_interval_in_seconds: Option<u32>,
    /// Gives this resource's name as an IAM member.
    #[serde(skip_serializing_if = "is_default")]
    pub iam_member: Option<ValueExpr>,
    /// The API has no working read.
    #[serde(skip_serializing_if = "is_default")]
    pub unreadable: bool,
    /// The ID template may be used to recognise URLs.
    #[serde(skip_serializing_if = "is_default")]
    pub id_template_can_be_used_to_match_resource_name: bool,
    /// Bulk export can find the resource.
    #[serde(skip_serializing_if = "is_default")]
    pub resource_available_in_asset_inventory: bool,
    /// A program wrote the mapping.
    #[serde(skip_serializing_if = "is_default")]
    pub auto_generated: bool,
}
