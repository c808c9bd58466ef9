//! What the generator tells the runtime: its kinds and their Terraform providers, as static data.

use std::sync::OnceLock;

use support::Descriptor;
pub use support::Scope;

/// Everything that one binary can reconcile.
pub struct Catalog {
    /// The program's name in the cluster, such as `provider-aws`.
    pub name: &'static str,
    /// Sorted by service and kind.
    pub kinds: &'static [ManagedKind],
}

/// A resource of the Kubernetes API.
#[derive(Clone)]
pub struct Definition {
    /// The API group; empty for the core group.
    pub group: &'static str,
    /// The stored version, which is the one that is reconciled.
    pub version: &'static str,
    /// The CRD's other versions.
    pub other_versions: &'static [&'static str],
    /// The kind.
    pub kind: &'static str,
    /// The name in URLs.
    pub plural: &'static str,
    /// Where objects live.
    pub scope: Scope,
    /// The CRD as YAML; empty for a built-in kind.
    pub crd: &'static str,
}

/// A kind that Terraform manages.
#[derive(Clone)]
pub struct ManagedKind {
    /// Its place in the API.
    pub definition: Definition,
    /// Its service, without the provider's name.
    pub service: &'static str,
    /// The Terraform provider that manages it.
    pub plugin: &'static Plugin,
    /// The Terraform types of its variants.
    pub terraform_types: &'static [&'static str],
    /// The data sources that its lookups read.
    pub data_sources: &'static [&'static str],
    /// Its tie to Terraform.
    pub descriptor: EmbeddedDescriptor,
}

/// A Terraform provider, and the kinds that configure it.
pub struct Plugin {
    /// The `name` in `provider.yaml`.
    pub name: &'static str,
    /// Its source address.
    pub source: &'static str,
    /// The version of the schema snapshot, if that is known.
    pub version: Option<&'static str>,
    /// What the processes of cluster configurations may read besides.
    pub files: &'static [&'static str],
    /// `ClusterProviderConfig`.
    pub cluster_config: ConfigKind,
    /// `ProviderConfig`, if tenants may configure the provider.
    pub tenant_config: Option<ConfigKind>,
    /// The kind that records which configuration an object uses.
    pub usage: Definition,
}

/// A kind that holds a provider's own arguments.
pub struct ConfigKind {
    /// Its place in the API.
    pub definition: Definition,
    /// Describes `spec.configuration` as if it were a `forProvider`.
    pub descriptor: EmbeddedDescriptor,
}

/// A descriptor's JSON, which is parsed when its kind is first used.
#[derive(Clone)]
pub struct EmbeddedDescriptor(Origin);

#[derive(Clone)]
enum Origin {
    Own {
        text: &'static str,
        parsed: OnceLock<Result<Descriptor, String>>,
    },
    /// From the release whose version the cluster stores.
    Borrowed(Descriptor),
    /// No descriptor fits what the cluster stores, for this reason.
    Withheld(String),
}

impl EmbeddedDescriptor {
    /// Takes the text of a file in `descriptors/`.
    pub const fn new(text: &'static str) -> Self {
        Self(Origin::Own {
            text,
            parsed: OnceLock::new(),
        })
    }

    pub(crate) fn borrowed(descriptor: Descriptor) -> Self {
        Self(Origin::Borrowed(descriptor))
    }

    pub(crate) fn withheld(reason: String) -> Self {
        Self(Origin::Withheld(reason))
    }

    pub(crate) fn get(&self) -> Result<&Descriptor, String> {
        match &self.0 {
            Origin::Own { text, parsed } => {
                let parsed = parsed.get_or_init(|| {
                    serde_json::from_str(text).map_err(|error| {
                        format!("a descriptor is damaged, so generate again: {error}")
                    })
                });
                parsed.as_ref().map_err(String::clone)
            }
            Origin::Borrowed(descriptor) => Ok(descriptor),
            Origin::Withheld(reason) => Err(reason.clone()),
        }
    }

    /// The descriptor, if it is this binary's own.
    pub(crate) fn own(&self) -> Option<&Descriptor> {
        matches!(self.0, Origin::Own { .. }).then(|| self.get().ok())?
    }
}

impl Catalog {
    pub(crate) fn find(&self, group: &str, kind: &str) -> Option<&'static ManagedKind> {
        let mut kinds = self.kinds.iter();
        kinds.find(|it| it.definition.kind == kind && it.definition.group == group)
    }

    /// Why each kind that cannot be served in this cluster cannot.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &'static str> {
        self.kinds.iter().filter_map(|it| match &it.descriptor.0 {
            Origin::Withheld(reason) => Some(reason.as_str()),
            Origin::Own { .. } | Origin::Borrowed(_) => None,
        })
    }
}

impl ManagedKind {
    /// Whether `name` is the kind's service, as `s3` or as `aws-s3`.
    pub(crate) fn is_in_service(&self, name: &str) -> bool {
        name == self.service || name == format!("{}-{}", self.plugin.name, self.service)
    }
}

impl Plugin {
    pub(crate) fn config_kinds(&self) -> impl Iterator<Item = &ConfigKind> {
        std::iter::once(&self.cluster_config).chain(&self.tenant_config)
    }
}

impl Definition {
    pub(crate) const fn built_in(
        (group, version): (&'static str, &'static str),
        kind: &'static str,
        plural: &'static str,
        scope: Scope,
    ) -> Self {
        Self {
            group,
            version,
            other_versions: &[],
            kind,
            plural,
            scope,
            crd: "",
        }
    }

    pub(crate) fn api_version(&self) -> String {
        if self.group.is_empty() {
            self.version.into()
        } else {
            format!("{}/{}", self.group, self.version)
        }
    }

    pub(crate) fn has_version(&self, version: &str) -> bool {
        self.version == version || self.other_versions.contains(&version)
    }

    pub(crate) fn crd_name(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }

    /// What tells one resource from another.
    pub(crate) fn key(&self) -> (&'static str, &'static str) {
        (self.plural, self.group)
    }
}
