//! The API as plain data. Every decision has been made; emitters only write it down.

pub mod controller;
pub mod crd;
mod kind_names;
pub mod rust;
pub mod schema;

use std::sync::Arc;

use serde_json::Value;

use crate::diagnostics::Span;
use crate::glue::Descriptor;
use crate::glue::descriptor::Scope;
use crate::names::Ident;
use crd::Crd;
pub use kind_names::KindNames;
use schema::Schema;

pub struct Api {
    /// The facade crate's name.
    pub package: String,
    /// The version of every crate.
    pub version: String,
    /// Their licence, as an SPDX expression.
    pub license: Option<String>,
    /// Sorted by provider and name.
    pub services: Vec<Service>,
    /// Set if any provider asks for one.
    pub controller: Option<controller::Controller>,
}

impl Api {
    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.services.iter().flat_map(|service| &service.kinds)
    }

    pub fn support_package(&self) -> String {
        self.part_package("support")
    }

    pub fn derive_package(&self) -> String {
        self.part_package("derive")
    }

    /// The name of a crate that is not a service.
    pub fn part_package(&self, part: &str) -> String {
        format!("{}-{part}", self.package)
    }
}

/// The kinds of one crate.
pub struct Service {
    pub id: ServiceId,
    /// Sorted by kind.
    pub kinds: Vec<Kind>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ServiceId {
    pub provider: String,
    pub name: String,
}

impl ServiceId {
    /// The name of the crate, of its feature and of its folder.
    pub fn package(&self) -> String {
        format!("{}-{}", self.provider, self.name)
    }
}

pub struct Kind {
    pub names: KindNames,
    pub scope: Scope,
    pub service: ServiceId,
    /// Where the input declares the kind.
    pub span: Span,
    pub crd: Crd,
    pub apply: Apply,
    /// The served versions, the stored one first.
    pub versions: Vec<Version>,
    /// The smallest manifest that the CRD admits.
    pub example: Value,
}

impl Kind {
    /// The stored version's tie to Terraform. `None` for an imported CRD.
    pub fn terraform(&self) -> Option<&Terraform> {
        self.versions.first()?.terraform.as_deref()
    }

    /// Whether a version is an earlier API that is kept as it was.
    pub fn is_frozen(&self, version: &Version) -> bool {
        self.terraform()
            .is_some_and(|own| own.descriptor.is_frozen(&version.name))
    }
}

/// How the CRD can be sent to a cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Apply {
    Either,
    /// It is too large for the annotation that a client-side `kubectl apply` writes.
    ServerSide,
}

pub struct Version {
    pub name: String,
    /// With whole descriptions, even where the CRD had to shorten them.
    pub schema: Schema,
    pub types: rust::Module,
    /// The types that the version's own module re-exports.
    pub exports: Vec<Ident>,
    /// `None` for an imported CRD. Versions with one schema share it.
    pub terraform: Option<Arc<Terraform>>,
}

/// A version's tie to Terraform.
pub struct Terraform {
    pub descriptor: Descriptor,
    /// What lies behind the fields of each variant.
    pub provenance: Vec<Provenance>,
}

/// What `explain` shows of one variant.
#[derive(Clone, Default)]
pub struct Provenance {
    pub traces: Vec<Trace>,
    pub rules: Vec<AppliedRule>,
}

/// A rule that a field's value must meet.
#[derive(Clone)]
pub struct AppliedRule {
    /// The dotted Terraform path.
    pub path: String,
    /// Its key in `fields`.
    pub key: &'static str,
    pub origin: RuleOrigin,
}

/// Who asked for a rule.
#[derive(Clone, Debug)]
pub enum RuleOrigin {
    /// The provider's schema.
    Schema,
    /// The facts file. Such a rule is left out if it does not fit.
    Learned,
    /// The `fields` of `provider.yaml`.
    Provider(Span),
    /// The entry's own `fields`.
    Entry(Span),
}

impl RuleOrigin {
    pub fn is_learned(&self) -> bool {
        matches!(self, Self::Learned)
    }

    /// The mapping line, if one states the rule.
    pub fn span(&self) -> Option<&Span> {
        match self {
            Self::Schema | Self::Learned => None,
            Self::Provider(span) | Self::Entry(span) => Some(span),
        }
    }
}

/// A mapping line that shaped a field.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The dotted Terraform path; empty for the resource itself.
    pub path: String,
    pub span: Span,
    pub effect: &'static str,
}
