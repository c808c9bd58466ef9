//! The entries of one kind become one CRD, so they must differ in locality and agree on the rest.

use std::collections::BTreeMap;

use super::spec::{Declaration, NameKey, ResourceSpec};
use crate::diagnostics::Report;
use crate::load::mapping::ResourceReference;

pub fn check(entries: &[Declaration], report: &mut Report) {
    let Some(first) = entries.first() else { return };
    for (index, entry) in entries.iter().enumerate().skip(1) {
        let (own, kind) = (&entry.resource, &entry.kind.name);
        let name = &own.terraform_type;
        let overlaps = |earlier: &&ResourceSpec| {
            earlier.locality == own.locality || earlier.locality.is_none() || own.locality.is_none()
        };
        if let Some(earlier) = entries[..index]
            .iter()
            .map(|earlier| &earlier.resource)
            .find(overlaps)
        {
            // An IAM kind repeats the fault of the kind that it belongs to.
            if own.iam.is_none() || first.resource.iam.is_none() {
                let message = format!(
                    "`{name}` is a second entry of the kind {kind}, and no `locationality` tells them apart"
                );
                report
                    .error(&name.span, message)
                    .also(&earlier.terraform_type.span, "the other entry")
                    .help("give each entry its own `locationality`, or its own `kind`");
            }
        } else if let Some(key) = disagreement(first, entry) {
            report
                .error(
                    &name.span,
                    format!("the entries of the kind {kind} disagree on {key}"),
                )
                .also(&first.resource.terraform_type.span, "the other entry");
        }
    }
}

fn disagreement(first: &Declaration, second: &Declaration) -> Option<&'static str> {
    fn both_stated<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
        a.is_some() && b.is_some() && a != b
    }
    let (a, b) = (&first.resource, &second.resource);
    let resource_id = |spec: &ResourceSpec| {
        let name = &spec.identity.external_name;
        (name.stated_by == NameKey::ResourceId).then(|| (name.field.clone(), name.template.clone()))
    };
    let parents = |spec: &ResourceSpec| -> BTreeMap<_, _> {
        let parents = spec.hierarchical_references.iter();
        parents
            .map(|own| (*own.parent_type, own.key.value.clone()))
            .collect()
    };
    let interval = |spec: &ResourceSpec| spec.hints.reconciliation_interval_in_seconds;
    let described_apart = |own: &ResourceReference| {
        b.references
            .iter()
            .any(|other| own.tf_field == other.tf_field && own.description != other.description)
    };
    let checks = [
        ("`version`", first.kind.versions != second.kind.versions),
        (
            "`plural`",
            both_stated(&first.kind.plural, &second.kind.plural),
        ),
        ("`resourceID`", resource_id(a) != resource_id(b)),
        ("`hierarchicalReferences`", parents(a) != parents(b)),
        ("`direct`", first.kind.direct != second.kind.direct),
        (
            "`reconciliationIntervalInSeconds`",
            both_stated(&interval(a), &interval(b)),
        ),
        ("`iamConfig`", first.kind.iam != second.kind.iam),
        (
            "the `description` of a reference",
            a.references.iter().any(described_apart),
        ),
    ];
    checks
        .into_iter()
        .find_map(|(key, differs)| differs.then_some(key))
}
