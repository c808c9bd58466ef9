//! Kinds as values: their names, their CRDs, and the registry that lists them.

use std::fmt::{self, Debug};
use std::sync::LazyLock;

use kube::core::{ApiResource, GroupVersionKind};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::reflect::Node;
use crate::{CustomResourceDefinition, Descriptor, Scope};

/// One served version of a kind.
#[derive(Clone, Copy)]
pub struct Kind {
    /// The API group.
    pub group: &'static str,
    /// The API version.
    pub version: &'static str,
    /// The kind.
    pub kind: &'static str,
    /// The name in URLs.
    pub plural: &'static str,
    /// Where objects live.
    pub scope: Scope,
    /// The CRD as YAML: the bytes of its file in `crds/`.
    pub crd: &'static str,
    /// The stored version's tie to Terraform, parsed on first use. An imported CRD has none.
    pub descriptor: Option<&'static LazyLock<Descriptor>>,
}

impl Kind {
    /// The CRD's `metadata.name`.
    pub fn crd_name(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }

    /// The CRD as k8s-openapi's type.
    // Inline, so that only a program that asks for it compiles the parser of that large type.
    #[inline]
    pub fn definition(&self) -> CustomResourceDefinition {
        serde_yaml::from_str(self.crd).expect("the generator checks each CRD that it writes")
    }

    /// The group, version and kind, for kube.
    pub fn gvk(&self) -> GroupVersionKind {
        GroupVersionKind::gvk(self.group, self.version, self.kind)
    }

    /// What `kube::Api<DynamicObject>` needs.
    pub fn api_resource(&self) -> ApiResource {
        ApiResource::from_gvk_with_plural(&self.gvk(), self.plural)
    }
}

impl Debug for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{} {}", self.group, self.version, self.kind)
    }
}

/// A generated kind.
pub trait Typed:
    kube::Resource<DynamicType = ()>
    + Node
    + Clone
    + Debug
    + Default
    + PartialEq
    + Serialize
    + DeserializeOwned
    + Send
    + Sync
    + 'static
{
    /// The kind as a value.
    fn info() -> &'static Kind;
}

/// The kinds of the services whose features are on.
#[derive(Clone, Copy, Debug)]
pub struct Registry(#[doc(hidden)] pub &'static [&'static [fn() -> &'static Kind]]);

impl Registry {
    /// Every served version of every kind. A kind's storage version comes first.
    pub fn kinds(&self) -> impl Iterator<Item = &'static Kind> + use<> {
        self.0.iter().copied().flatten().map(|info| info())
    }

    /// A kind's storage version or, if that is not served, its first.
    pub fn find(&self, group: &str, kind: &str) -> Option<&'static Kind> {
        self.kinds()
            .find(|info| info.kind == kind && info.group == group)
    }

    /// Answers the API server's `ConversionReview`, for a controller that serves its own webhook.
    pub fn convert(&self, review: crate::Json) -> crate::Json {
        crate::glue::conversion::review(review, |group, kind| {
            self.find(group, kind)?.descriptor.map(LazyLock::force)
        })
    }

    /// One entry per CRD.
    pub fn crds(&self) -> impl Iterator<Item = &'static Kind> + use<> {
        let mut previous = None;
        self.kinds().filter(move |info| {
            previous.replace((info.group, info.plural)) != Some((info.group, info.plural))
        })
    }

    /// The YAML of the CRD with this `metadata.name`.
    pub fn crd(&self, name: &str) -> Option<&'static str> {
        let name = name.split_once('.')?;
        self.kinds()
            .find(|info| (info.plural, info.group) == name)
            .map(|info| info.crd)
    }
}
