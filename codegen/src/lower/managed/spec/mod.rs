//! What is asked of one resource, in terms that do not depend on where it was asked.
//!
//! A mapping's entry gives one [`ResourceSpec`], and each of its IAM kinds another. The passes read
//! nothing else of the mapping.

mod entry;
mod iam;
mod known_id;
mod rules;

use std::collections::BTreeMap;

use crate::diagnostics::Spanned;
use crate::glue::descriptor::{Handling, Hints, Locality, Lookup, Naming, Relation};
use crate::glue::template::Template;
use crate::load::mapping::{
    Container, FieldAndTemplate, HierarchicalReference, IamReferenceForm, IamResource,
    PrinterColumn, ResourceReference, TemplateKey, Text, Validation,
};
use crate::load::published::{Admission, Demanded};
use crate::load::terraform::is_data_source;
use crate::text::is_within;
pub use entry::declarations;
pub use rules::{Constraint, FieldRules, Rule};

/// One Terraform type behind one kind.
pub struct Declaration {
    pub kind: KindSpec,
    pub resource: ResourceSpec,
}

/// How the kind appears in Kubernetes.
#[derive(Clone)]
pub struct KindSpec {
    /// The API group, as the mapping writes it.
    pub group: Text,
    pub service: Text,
    pub name: Text,
    pub versions: VersionsSpec,
    pub plural: Option<Text>,
    pub short_names: Vec<Text>,
    pub categories: Vec<Text>,
    pub printer_columns: Vec<PrinterColumn>,
    pub validations: Vec<Validation>,
    /// The CRD is written by hand, so nothing is generated.
    pub direct: bool,
    /// The IAM kinds that the kind has.
    pub iam: Option<IamKinds>,
}

#[derive(Clone, PartialEq)]
pub struct VersionsSpec {
    pub own: Text,
    /// `v1alpha1` is served too.
    pub also_alpha: bool,
    pub stored: Option<Text>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct IamKinds {
    pub has_conditions: bool,
    pub has_audit_config: bool,
}

/// How a Terraform type becomes a kind's fields. Paths are Terraform names joined by dots.
#[derive(Clone)]
pub struct ResourceSpec {
    pub terraform_type: Text,
    pub locality: Option<Spanned<Locality>>,
    pub identity: IdentitySpec,
    /// The rules on each field, from the facts, the provider's `fields` and the entry's.
    pub fields: BTreeMap<String, FieldRules>,
    pub relations: Vec<Relation>,
    /// Whether the provider was asked about this type.
    pub has_facts: bool,
    pub references: Vec<ResourceReference>,
    pub containers: Vec<Container>,
    pub hierarchical_references: Vec<HierarchicalReference>,
    pub labels: Option<Text>,
    pub directives: Vec<Text>,
    pub ignored: Vec<Text>,
    pub unreadable: Vec<Text>,
    /// Each operation and how long it may take.
    pub timeouts: Vec<(&'static str, Text)>,
    /// Paths that must exist and change nothing, each with the key that names it.
    pub only_checked: Vec<(&'static str, Text)>,
    /// How the resource is named as an IAM member.
    pub iam_member: Option<FieldAndTemplate>,
    /// Set for an IAM kind.
    pub iam: Option<IamSpec>,
    /// A change that needs a new resource is carried out.
    pub replace: bool,
    /// Further keys of the connection Secret.
    pub connection_details: Vec<(Text, Spanned<Template>)>,
    pub hints: Hints,
    pub handling: Handling,
    pub strictness: Strictness,
}

/// Which rules the CRD has. The provider checks the others when it plans.
#[derive(Clone, Copy)]
pub struct Strictness {
    pub required: Demanded,
    pub item_limits: bool,
    pub sets: bool,
    pub facts: bool,
}

impl Strictness {
    pub fn of(stated: Option<&Admission>) -> Self {
        let is_on = |pick: fn(&Admission) -> Option<bool>| stated.and_then(pick).unwrap_or(true);
        Self {
            required: stated.and_then(|it| it.required).unwrap_or(Demanded::All),
            item_limits: is_on(|it| it.item_limits),
            sets: is_on(|it| it.sets),
            facts: is_on(|it| it.facts),
        }
    }
}

/// How a resource is named and found.
#[derive(Clone)]
pub struct IdentitySpec {
    pub external_name: NameSource,
    /// The field that the object's name feeds, and what wraps it.
    pub object_name: Option<(Text, TemplateKey)>,
    pub server_generated: Option<Text>,
    pub id_template: TemplateKey,
    pub skip_import: bool,
    /// The entry's own.
    pub lookup: Option<Spanned<Lookup>>,
    /// The one that comes with the generator, or that the probe learned.
    pub known_lookup: Option<Lookup>,
}

impl IdentitySpec {
    pub fn is_server_generated(&self, path: &str) -> bool {
        self.server_generated
            .as_ref()
            .is_some_and(|own| own.value == path)
    }
}

/// The field that the external name stands for.
#[derive(Clone)]
pub struct NameSource {
    pub field: Text,
    pub naming: Naming,
    pub template: TemplateKey,
    pub stated_by: NameKey,
    /// The field stays an input.
    pub in_spec: bool,
}

/// The mapping key that names the external name's field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameKey {
    ResourceId,
    ServerGeneratedIdField,
    MetadataMapping,
    /// None does, so it is `id`.
    Implied,
}

/// What an IAM kind's one reference reads.
#[derive(Clone)]
pub struct IamSpec {
    pub resource: IamResource,
    pub form: IamReferenceForm,
    /// The fields that say where the target is, which the IAM type may have too.
    pub location_fields: Vec<String>,
}

impl ResourceSpec {
    /// A resource of which nothing is asked: every field is as its schema has it.
    pub fn plain(terraform_type: &Text) -> Self {
        let external_name = NameSource {
            field: Spanned::new("id".into(), &terraform_type.span),
            naming: Naming::Provider,
            template: None,
            stated_by: NameKey::Implied,
            in_spec: false,
        };
        Self {
            terraform_type: terraform_type.clone(),
            locality: None,
            identity: IdentitySpec {
                external_name,
                object_name: None,
                server_generated: None,
                id_template: None,
                skip_import: false,
                lookup: None,
                known_lookup: None,
            },
            fields: BTreeMap::new(),
            relations: Vec::new(),
            has_facts: false,
            references: Vec::new(),
            containers: Vec::new(),
            hierarchical_references: Vec::new(),
            labels: None,
            directives: Vec::new(),
            ignored: Vec::new(),
            unreadable: Vec::new(),
            timeouts: Vec::new(),
            only_checked: Vec::new(),
            iam_member: None,
            iam: None,
            replace: false,
            connection_details: Vec::new(),
            hints: Hints::default(),
            handling: Handling::default(),
            strictness: Strictness::of(None),
        }
    }

    pub fn is_data_source(&self) -> bool {
        is_data_source(&self.terraform_type)
    }

    /// Whether `ignoredFields` names this path or a field around it.
    pub fn ignores(&self, path: &str) -> bool {
        self.ignored.iter().any(|ignored| is_within(path, ignored))
    }
}
