//! A data source is read by all of its inputs, each time, and nothing is ever created.

use crate::diagnostics::{Report, Span};
use crate::lower::managed::spec::{NameKey, ResourceSpec};
use crate::lower::managed::tree::{FieldNode, ResourceTree};
use crate::model::RuleOrigin;

pub fn apply(tree: &mut ResourceTree, report: &mut Report) {
    if !tree.spec.is_data_source() {
        return;
    }
    for (key, span) in keys_for_resources(&tree.spec) {
        report
            .error(span, format!("{key} has no effect on a data source"))
            .help("remove it");
    }
    for node in &mut tree.nodes {
        node.field.identifier = node.field.in_parameters();
        settle(node);
    }
}

fn settle(node: &mut FieldNode) {
    node.field.needed_by_id = node.is_needed() && !node.is_always_needed();
    node.field.immutable = None;
    node.children.iter_mut().for_each(settle);
}

/// The entry's keys that are about naming, making or changing a resource.
fn keys_for_resources(spec: &ResourceSpec) -> Vec<(&'static str, &Span)> {
    let (identity, own) = (&spec.identity, &spec.terraform_type.span);
    let name = &identity.external_name;
    let is_named = name.stated_by != NameKey::Implied;
    let of_writes = spec.timeouts.iter().find(|(it, _)| *it != "read");
    let keys = [
        ("an external name", is_named.then_some(&name.field.span)),
        (
            "`idTemplate`",
            identity.id_template.as_ref().map(|it| &it.span),
        ),
        ("`lookup`", identity.lookup.as_ref().map(|it| &it.span)),
        ("`replace`", spec.replace.then_some(own)),
        ("`unreadable`", spec.hints.unreadable.then_some(own)),
        (
            "`mutableButUnreadableFields`",
            spec.unreadable.first().map(|it| &it.span),
        ),
        ("this timeout", of_writes.map(|(_, it)| &it.span)),
    ];
    let of_fields = spec.fields.values().flat_map(|rules| {
        [
            ("`identifier`", &rules.identifier),
            ("`immutable`", &rules.immutable),
            ("`lateInitialize`", &rules.late_initialize),
        ]
    });
    let of_fields = of_fields.filter_map(|(key, rule)| match &rule.as_ref()?.origin {
        RuleOrigin::Entry(span) => Some((key, span)),
        _ => None,
    });
    let stated = keys
        .into_iter()
        .filter_map(|(key, span)| Some((key, span?)));
    stated.chain(of_fields).collect()
}
