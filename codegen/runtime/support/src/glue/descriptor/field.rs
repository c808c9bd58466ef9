//! One attribute or block: its shape, where its value comes from, and which structs show it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::leaf::Leaf;
use super::omitted::is_default;
use super::{Constraints, FieldReference, Purpose};
use crate::glue::ValueExpr;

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
    /// The provider demands a value, although the mapping made the field optional or read-only.
    #[serde(skip_serializing_if = "is_default")]
    pub provider_requires: bool,
    /// The field is required and part of the import ID, so an object that only observes needs it too.
    #[serde(skip_serializing_if = "is_default")]
    pub needed_by_id: bool,
    /// Where the value comes from.
    #[serde(skip_serializing_if = "is_default")]
    pub source: FieldSource,
    /// What the field is for, if Terraform lacks it and it is more than a leftover.
    #[serde(skip_serializing_if = "is_default")]
    pub purpose: Option<Box<Purpose>>,
    /// The map also gets Crossplane's tags, which name the object and its configuration.
    #[serde(skip_serializing_if = "is_default")]
    pub crossplane_tags: bool,
    /// Set if the value must stay out of objects and logs.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: Option<Secret>,
    /// The field locates the resource, so `initProvider` lacks it.
    #[serde(skip_serializing_if = "is_default")]
    pub identifier: bool,
    /// Status lacks the field, because the directive that feeds it is also an ignored field.
    #[serde(skip_serializing_if = "is_default")]
    pub unobserved: bool,
    /// Once the resource exists, the CRD refuses another value.
    #[serde(skip_serializing_if = "is_default")]
    pub immutable: Option<Immutability>,
    /// Late initialisation passes the field over.
    #[serde(skip_serializing_if = "is_default")]
    pub skip_late_init: bool,
    /// The mapping asks for late initialisation. The generated provider fills in no other field.
    #[serde(skip_serializing_if = "is_default")]
    pub late_initialize: bool,
    /// For a write-only argument, the Terraform name of the sibling whose change makes the provider
    /// send it again.
    #[serde(skip_serializing_if = "is_default")]
    pub revision_twin: Option<String>,
    /// The provider cannot read the value back.
    #[serde(skip_serializing_if = "is_default")]
    pub unreadable: bool,
    /// The object is sent even if the spec lacks it, when metadata or a fixed value fills a member.
    #[serde(skip_serializing_if = "is_default")]
    pub implied: bool,
    /// Gives the value when the spec has none.
    #[serde(skip_serializing_if = "is_default")]
    pub fallback: Option<Box<ValueExpr>>,
    /// The value, in Kubernetes form, when nothing else gives one.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<Box<Value>>,
    /// What the provider was seen to plan when the field is unset, unless that is a zero. It is never sent.
    #[serde(skip_serializing_if = "is_default")]
    pub provider_default: Option<Box<Value>>,
    /// The rules that a value must meet.
    #[serde(skip_serializing_if = "is_default")]
    pub constraints: Option<Box<Constraints>>,
    /// For a plain map, the keys whose values are secret. Each has a [`FieldSource::MapEntry`] beside it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secret_keys: Vec<String>,
    /// The Terraform path that the field had in the version before.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_from: Option<String>,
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
    /// Whether the object's metadata feeds the field.
    pub fn is_fed(&self) -> bool {
        matches!(
            self.source,
            FieldSource::Name(_) | FieldSource::Labels | FieldSource::Directive(_)
        )
    }

    /// Whether `spec.forProvider` has the field.
    pub fn in_parameters(&self) -> bool {
        use FieldSource::{Injected, Location, MapEntry, Spec, Unsent};
        self.presence != Presence::ReadOnly
            && matches!(
                self.source,
                Spec | Unsent | Injected | Location | MapEntry { .. }
            )
    }

    /// Whether `spec.initProvider` has the field.
    pub fn in_init_parameters(&self) -> bool {
        self.in_parameters() && !self.identifier && self.source != FieldSource::Injected
    }

    /// Whether `status.atProvider` has the field.
    pub fn in_observation(&self) -> bool {
        use FieldSource::{Ignored, Injected, Name};
        self.secret.is_none()
            && !self.unobserved
            && !matches!(self.source, Name(_) | Injected | Ignored)
    }

    /// Whether Terraform has an attribute or block of this name.
    pub fn in_terraform(&self) -> bool {
        !matches!(
            self.source,
            FieldSource::Unsent
                | FieldSource::Injected
                | FieldSource::Location
                | FieldSource::MapEntry { .. }
        )
    }

    /// Whether the mapping or the provider demands a value, wherever that comes from.
    pub fn is_required(&self) -> bool {
        self.presence == Presence::Required || self.provider_requires
    }

    /// Whether an object that is to be created must set the field, or a key that stands in for it.
    pub fn is_needed(&self) -> bool {
        self.presence == Presence::Required
            && self.in_parameters()
            && self.fallback.is_none()
            && self.default.is_none()
    }

    /// Whether every object must set the field itself, so that OpenAPI's `required` can say so.
    pub fn is_always_needed(&self) -> bool {
        self.is_needed() && !self.in_init_parameters() && self.reference.is_none()
    }

    /// Whether objects hold the value as JSON of any shape. A secret is held as its reference.
    pub fn is_free_form(&self) -> bool {
        matches!(self.leaf, Leaf::Dynamic | Leaf::Opaque) && self.secret.is_none()
    }

    /// Whether Kubernetes shows the field as one value rather than a list or map.
    pub fn is_single(&self) -> bool {
        self.layers.iter().all(|layer| layer.is_singleton())
    }

    /// How many collections Terraform has around the leaf.
    pub fn terraform_depth(&self) -> usize {
        self.layers
            .iter()
            .filter(|it| **it != Layer::Wrapper)
            .count()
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

/// What the CRD refuses once the resource exists. It never refuses a resolved reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Immutability {
    /// A change from one value to another in `forProvider`: all that the provider was seen to replace for.
    Lenient,
    /// Also a change in `initProvider`, removing the value, and adding one that was not observed.
    Strict,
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
    /// A Secret; the value is one entry of a plain map beside this field.
    MapEntry {
        /// The map's Terraform name.
        map: String,
        /// The entry's key.
        key: String,
    },
    /// Nowhere: the API keeps a field that Terraform lacks.
    Unsent,
    /// The mapping's `default`, if any: the API lacks a field that Terraform has.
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

/// A member of one of the object types in a field's [`outline`](Field::outline).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct OutlineMember {
    /// The Terraform name.
    pub name: String,
    /// The collections around the leaf, outermost first.
    #[serde(rename = "in", skip_serializing_if = "Vec::is_empty")]
    pub layers: Vec<Layer>,
    /// The innermost type.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub leaf: Leaf,
    /// Whether a value must or may be given.
    #[serde(skip_serializing_if = "is_default")]
    pub presence: Presence,
    /// The position in the outline of the member's own object type.
    #[serde(skip_serializing_if = "is_default")]
    pub object: Option<usize>,
}

impl OutlineMember {
    /// The outline of a field whose members, if it has any, are the object type at `object`.
    pub fn of(field: &Field, object: Option<usize>) -> Self {
        Self {
            name: field.terraform_name.clone(),
            layers: field.layers.clone(),
            leaf: field.sent_as.unwrap_or(field.leaf),
            presence: field.presence,
            object,
        }
    }
}
