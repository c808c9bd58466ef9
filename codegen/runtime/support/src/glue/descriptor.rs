//! The data that ties one kind to Terraform: names on both sides, shapes, references and IDs.

mod format;
mod outline;

use serde::{Deserialize, Serialize};

use super::ValueExpr;
use super::template::Template;
pub use format::DescriptorFormat;
pub use outline::OutlineMember;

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
    /// One per Terraform type. With several, `location` picks one.
    pub variants: Vec<Variant>,
}

/// Where the objects of a kind live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The Terraform resource type.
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
    /// Mapping keys that only a controller acts on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hints: Hints,
    /// The top-level fields, by Terraform name.
    pub fields: Vec<Field>,
}

/// The kind of location that a Terraform type serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Locality {
    /// `global`
    Global,
    /// One hyphen, as in `europe-west1`.
    Regional,
    /// Two hyphens, as in `europe-west1-b`.
    Zonal,
}

impl Locality {
    /// Classifies a `location` value.
    pub fn of(location: &str) -> Option<Self> {
        match location.matches('-').count() {
            0 if location == "global" => Some(Self::Global),
            1 => Some(Self::Regional),
            2 => Some(Self::Zonal),
            _ => None,
        }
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

/// One attribute or block. Its type is [`leaf`](Self::leaf) inside [`layers`](Self::layers).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Field {
    /// The Terraform name.
    #[serde(rename = "name")]
    pub terraform_name: String,
    /// The name in Kubernetes. For a secret input this is the `xSecretRef` name.
    #[serde(rename = "json")]
    pub json_name: String,
    /// The collections around the leaf, outermost first.
    #[serde(rename = "in", skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Layer>,
    /// The innermost type, as Kubernetes shows it.
    #[serde(rename = "type")]
    pub leaf: Leaf,
    /// The scalar type in Terraform, where a mapping shows another.
    #[serde(skip_serializing_if = "is_default")]
    pub sent_as: Option<Leaf>,
    /// Whether a value must or may be given.
    #[serde(skip_serializing_if = "is_default")]
    pub presence: Presence,
    /// Where the value comes from.
    #[serde(skip_serializing_if = "is_default")]
    pub source: FieldSource,
    /// Set if the value must stay out of objects and logs.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: Option<Secret>,
    /// The field locates the resource, so `initProvider` lacks it.
    #[serde(skip_serializing_if = "is_default")]
    pub identifier: bool,
    /// Late initialisation passes the field over.
    #[serde(skip_serializing_if = "is_default")]
    pub skip_late_init: bool,
    /// The provider cannot read the value back.
    #[serde(skip_serializing_if = "is_default")]
    pub unreadable: bool,
    /// The object is sent even if the spec lacks it, when metadata feeds one of its members.
    #[serde(skip_serializing_if = "is_default")]
    pub implied: bool,
    /// Gives the value when the spec has none.
    #[serde(skip_serializing_if = "is_default")]
    pub fallback: Option<Box<ValueExpr>>,
    /// How other objects can supply the value.
    #[serde(rename = "link", skip_serializing_if = "is_default")]
    pub reference: Option<Box<FieldReference>>,
    /// For an opaque leaf, the parts of the real type that need converting.
    #[serde(skip_serializing_if = "is_default")]
    pub skeleton: Option<Box<Field>>,
    /// For an opaque leaf, each object type inside the real type, once. The leaf's own is last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outline: Vec<Vec<OutlineMember>>,
    /// The members of an object leaf.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
}

impl Field {
    /// Whether `spec.forProvider` has the field.
    pub fn in_parameters(&self) -> bool {
        use FieldSource::{Injected, Location, Spec, Unsent};
        self.presence != Presence::ReadOnly
            && matches!(self.source, Spec | Unsent | Injected | Location)
    }

    /// Whether `spec.initProvider` has the field.
    pub fn in_init_parameters(&self) -> bool {
        self.in_parameters() && !self.identifier && self.source != FieldSource::Injected
    }

    /// Whether `status.atProvider` has the field.
    pub fn in_observation(&self) -> bool {
        use FieldSource::{Ignored, Injected, Name};
        self.secret.is_none() && !matches!(self.source, Name(_) | Injected | Ignored)
    }

    /// Whether Terraform knows the field.
    pub fn in_terraform(&self) -> bool {
        !matches!(
            self.source,
            FieldSource::Unsent | FieldSource::Injected | FieldSource::Location
        )
    }

    /// Whether Kubernetes shows the field as one value rather than a list or map.
    pub fn is_single(&self) -> bool {
        self.layers.iter().all(|layer| layer.is_singleton())
    }

    /// The keys that can stand in for the value: its Ref and Selector, or its `xFrom`.
    pub fn reference_keys(&self) -> impl Iterator<Item = &str> {
        let keys = match self.reference.as_deref() {
            None => [None, None],
            Some(FieldReference::Direct(to)) => [Some(&to.ref_key), Some(&to.selector_key)],
            Some(FieldReference::OneOf { key, .. }) => [Some(key), None],
        };
        keys.into_iter().flatten().map(String::as_str)
    }

    /// Every key of the parent object that belongs to this field.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.json_name.as_str()).chain(self.reference_keys())
    }

    /// How a secret input is spread over Kubernetes Secrets.
    pub fn secret_form(&self) -> SecretForm {
        match (self.layers.as_slice(), self.leaf) {
            ([], Leaf::String) => SecretForm::Text,
            ([Layer::List | Layer::Set], Leaf::String) => SecretForm::TextList,
            ([Layer::Map], Leaf::String) => SecretForm::TextMap,
            _ => SecretForm::Json,
        }
    }
}

/// A collection around a field's leaf type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Layer {
    /// An ordered list.
    List,
    /// A list whose order means nothing.
    Set,
    /// A map with string keys.
    Map,
    /// A list in Terraform and its one element in Kubernetes.
    SingletonList,
    /// A set in Terraform and its one element in Kubernetes.
    SingletonSet,
    /// One value in Terraform and a list of one in Kubernetes.
    Wrapper,
}

impl Layer {
    /// Whether only Terraform has this collection.
    pub fn is_singleton(self) -> bool {
        matches!(self, Self::SingletonList | Self::SingletonSet)
    }
}

/// The innermost type of a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Leaf {
    /// Text.
    #[default]
    String,
    /// Any number.
    Number,
    /// A whole number.
    Integer,
    /// True or false.
    Bool,
    /// Terraform's `dynamic`: any JSON, which a state file wraps with its type.
    Dynamic,
    /// Free-form JSON that uses Terraform's own names: a tuple or an `opaque` subtree.
    Opaque,
    /// A block.
    Block,
    /// An attribute with a `nested_type`.
    Nested,
    /// An `object` type, which Terraform takes only with every member present.
    Object,
}

impl Leaf {
    /// Whether the leaf has named members.
    pub fn is_object(self) -> bool {
        matches!(self, Self::Block | Self::Nested | Self::Object)
    }

    /// Whether the leaf has a text form.
    pub fn is_scalar(self) -> bool {
        matches!(
            self,
            Self::String | Self::Number | Self::Integer | Self::Bool
        )
    }
}

/// Terraform's `required`, `optional` and `computed` flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Presence {
    /// Must be given.
    Required,
    /// May be given.
    #[default]
    Optional,
    /// May be given; if not, the provider picks a value.
    Defaulted,
    /// An output.
    ReadOnly,
}

/// Where a field's value comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FieldSource {
    /// The spec, or for an output the provider.
    #[default]
    Spec,
    /// The external name, the object's name or its location.
    Name(Box<ValueExpr>),
    /// `metadata.labels`.
    Labels,
    /// The annotation with this key.
    Directive(String),
    /// The spec; the value picks the variant and is not sent.
    Location,
    /// `forProvider` alone; the value is for the controller and is not sent.
    Injected,
    /// Nowhere: the API keeps a field that Terraform lacks.
    Unsent,
    /// Nowhere: the API lacks a field that Terraform has.
    Ignored,
}

/// Why a value is secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Secret {
    /// State holds it, and the connection Secret publishes it.
    Sensitive,
    /// It is sent but never stored.
    WriteOnly,
}

/// How a secret value is spread over Kubernetes Secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretForm {
    /// One key holds the text.
    Text,
    /// One key per element.
    TextList,
    /// A whole Secret, one key per entry.
    TextMap,
    /// One key holds the value as JSON text, in Terraform's form.
    Json,
}

/// How other objects can supply a field's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FieldReference {
    /// A Ref and a Selector beside the field.
    Direct(Box<ReferenceTarget>),
    /// An `xFrom` object with exactly one member.
    OneOf {
        /// The name of that object.
        key: String,
        /// The members that refer to objects.
        #[serde(rename = "referents")]
        targets: Vec<ReferenceTarget>,
        /// The members that hold a value.
        literals: Vec<Literal>,
    },
}

impl FieldReference {
    /// The kinds that the field can refer to.
    pub fn targets(&self) -> &[ReferenceTarget] {
        match self {
            Self::Direct(referent) => std::slice::from_ref(referent),
            Self::OneOf { targets, .. } => targets,
        }
    }
}

/// A kind that a field can refer to, and what is read from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReferenceTarget {
    /// The name of the Ref.
    pub ref_key: String,
    /// The name of the Selector.
    pub selector_key: String,
    /// The referenced kind.
    pub target: Gvk,
    /// The mapping's `targetField`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target_field: Option<String>,
    /// The mapping's `valueTemplate`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value_template: Option<Template>,
    /// Gives the value from the referenced object, whose own descriptor is then not needed.
    pub value: ValueExpr,
    /// Deleting the target deletes this resource too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parent: bool,
    /// The mapping says that Terraform does not manage the target.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dcl_based_resource: bool,
}

/// A member of an `xFrom` object that holds a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    /// The member's name.
    pub key: String,
    /// The member's type; [`Leaf::Block`] is the field's own.
    #[serde(rename = "type")]
    pub leaf: Leaf,
    /// Wraps the value, which it reads as [`ValueExpr::Given`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<ValueExpr>,
}

/// A group, version and kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gvk {
    /// The API group; empty for the core group.
    pub group: String,
    /// The API version.
    pub version: String,
    /// The kind.
    pub kind: String,
}

impl Gvk {
    /// A kind of the core `v1` API.
    pub fn core(kind: &str) -> Self {
        Self {
            group: String::new(),
            version: "v1".into(),
            kind: kind.into(),
        }
    }

    /// The type that a manifest states.
    pub fn of(object: &serde_json::Value) -> Option<Self> {
        let api_version = object["apiVersion"].as_str()?;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let kind = object["kind"].as_str()?;
        Some(Self {
            group: group.into(),
            version: version.into(),
            kind: kind.into(),
        })
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
