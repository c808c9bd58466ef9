//! The runnable provider: the Terraform providers that it drives, and the kinds that configure them.

use std::collections::{BTreeMap, BTreeSet};

use super::kind_names::KindNames;
use crate::glue::Descriptor;
use crate::glue::descriptor::Scope;

pub struct Controller {
    /// The name of the image, the package and what is deployed, such as `provider-aws`.
    pub name: String,
    /// Sorted by name.
    pub plugins: Vec<Plugin>,
    /// The plurals, by group, that it reads without reconciling them.
    pub referenced: BTreeMap<String, BTreeSet<String>>,
    /// The names of the further CRDs in its package.
    pub unreconciled: Vec<String>,
    pub package: Package,
}

/// What `crossplane.yaml` says beyond the defaults.
#[derive(Default)]
pub struct Package {
    pub name: Option<String>,
    pub annotations: BTreeMap<String, String>,
}

/// A provider whose `provider.yaml` has `controller`, in one of its scopes. All its managed kinds
/// of that scope are reconciled.
pub struct Plugin {
    pub name: String,
    pub scope: Scope,
    pub source: String,
    pub version: Option<String>,
    /// What its processes may read besides.
    pub files: Vec<String>,
    pub cluster_config: ConfigKind,
    pub tenant_config: Option<ConfigKind>,
    pub usage: KindNames,
}

pub struct ConfigKind {
    pub names: KindNames,
    /// Describes `spec.configuration` as if it were a `forProvider`.
    pub descriptor: Descriptor,
}

impl Plugin {
    pub fn config_kinds(&self) -> impl Iterator<Item = &ConfigKind> {
        std::iter::once(&self.cluster_config).chain(&self.tenant_config)
    }
}
