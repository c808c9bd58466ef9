//! The keys of `provider.yaml` that keep an API as it was published.

use serde_json::Value;

use super::decode::{Keyed, decoded_enum, record};
use super::mapping::Text;
use crate::diagnostics::Spanned;
use crate::glue::descriptor::{ConnectionKeys, Scope, Strings};

record! {
    pub struct Scopes {
        /// What the groups of the namespaced kinds end in. Mappings name these groups.
        "Namespaced" => namespaced: Text,
        /// What takes its place for the cluster-scoped kinds.
        "Cluster" => cluster: Text,
    }
}

record! {
    pub struct Admission {
        /// `topLevel` demands only the top-level inputs that have no reference. The default is `all`.
        "required" => required: Option<Demanded>,
        /// `false` leaves out the provider's limits on the number of items.
        "itemLimits" => item_limits: Option<bool>,
        /// `false` shows a set as a list that may hold an item twice.
        "sets" => sets: Option<bool>,
        /// `false` leaves out the rules that `codegen probe` learned.
        "facts" => facts: Option<bool>,
    }
}

decoded_enum! {
    pub enum Demanded {
        "all" => All,
        "topLevel" => TopLevel,
    }
}

decoded_enum! {
    pub enum EnvelopeField {
        "providerRef" => ProviderRef,
        "publishConnectionDetailsTo" => PublishConnectionDetailsTo,
    }
}

record! {
    pub struct ResourceDefaults {
        /// For each entry that does not say.
        "skipImport" => skip_import: Option<bool>,
        /// For each entry that does not say.
        "validate" => validate: Option<bool>,
        /// For each entry that does not say.
        "strings" => strings: Option<Strings>,
        /// For each entry that does not say.
        "connectionKeys" => connection_keys: Option<ConnectionKeys>,
        /// For each entry that does not say.
        "crossNamespaceReferences" => cross_namespace_references: Option<bool>,
    }
}

decoded_enum!(Strings { "literal" => Literal, "calls" => Calls, "templates" => Templates, });
decoded_enum!(ConnectionKeys { "escaped" => Escaped, "upjet" => Upjet, });

record! {
    pub struct PublishedSettings {
        /// The kinds that configure namespaced objects.
        "Namespaced" => namespaced: Option<PublishedKinds>,
        /// The kinds that configure cluster-scoped objects.
        "Cluster" => cluster: Option<PublishedKinds>,
        /// Where the provider's arguments come from, by Terraform path, whatever the source.
        "arguments" => arguments: Keyed<ArgumentOrigin>,
        /// The values of `spec.credentials.source` that are served, and their further arguments.
        "credentials" => credentials: Vec<Credentials>,
        /// The sources that a namespaced configuration may use. The default is `Secret` and `None`.
        "tenantSources" => tenant_sources: Option<Spanned<Vec<Text>>>,
        /// The fields of a configuration's spec that may be set although nothing reads them.
        "ignoredFields" => ignored_fields: Vec<Text>,
        /// The flags, without their dashes, that the program accepts and ignores.
        "ignoredFlags" => ignored_flags: Vec<Text>,
        /// Other defaults for the flags that set the pace.
        "flagDefaults" => flag_defaults: Option<FlagDefaults>,
        /// The names of further CRDs in the folder that the package holds, and that nothing reconciles.
        "unreconciled" => unreconciled: Vec<Text>,
    }
}

record! {
    pub struct FlagDefaults {
        /// Reconciles per second.
        "max-reconcile-rate" => max_reconcile_rate: Option<Spanned<u32>>,
        /// A duration, such as `90s` or `10m`.
        "poll" => poll: Option<Text>,
        /// A duration.
        "sync" => sync: Option<Text>,
    }
}

impl PublishedSettings {
    pub fn kinds(&self, scope: Scope) -> Option<&PublishedKinds> {
        match scope {
            Scope::Namespaced => self.namespaced.as_ref(),
            Scope::Cluster => self.cluster.as_ref(),
        }
    }
}

record! {
    pub struct PublishedKinds {
        /// The name of the CRD of the cluster-scoped configuration.
        "configuration" => configuration: Text,
        /// The name of the CRD of the namespaced configuration.
        "tenantConfiguration" => tenant_configuration: Option<Text>,
        /// The name of the CRD that records which configuration an object uses.
        "usage" => usage: Text,
    }
}

record! {
    pub struct Credentials {
        /// Values of `spec.credentials.source`.
        "sources" => sources: Vec<Text>,
        /// The arguments that these sources give, by Terraform path.
        "arguments" => arguments: Keyed<ArgumentOrigin>,
    }
}

record! {
    pub struct ArgumentOrigin {
        /// A dotted path in the configuration's spec.
        "spec" => spec: Option<Text>,
        /// A dotted path in the credentials, which are JSON.
        "key" => key: Option<Text>,
        /// The whole text of the credentials.
        "whole" => whole: bool,
        /// Another key of the Secret that holds the credentials.
        "secretKey" => secret_key: Option<Text>,
        /// A file in the pod.
        "file" => file: Option<Text>,
        /// The spec's reference to a Secret, which `key`, `whole` or `secretKey` then reads.
        "secretRef" => secret_ref: Option<Text>,
        /// The value when there is no other.
        "default" => default: Option<Value>,
    }
}

record! {
    pub struct PackageMetadata {
        /// The name in `crossplane.yaml`. The default is the program's.
        "name" => name: Option<Text>,
        /// Its annotations, such as `meta.crossplane.io/maintainer`.
        "annotations" => annotations: Keyed<String>,
    }
}
