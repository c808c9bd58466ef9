//! The CEL rules on `spec`: required inputs, and immutable fields that must not be removed.
//!
//! Rules stop at lists and maps, where their cost would be multiplied past the server's budget.

use serde_json::{Value, json};

use super::tree::{FieldNode, ResourceTree};
use crate::diagnostics::Report;
use crate::glue::descriptor::Leaf;
use crate::names::cel_name;

const UNLESS_OBSERVING: &str = "!('*' in self.managementPolicies || 'Create' in self.managementPolicies || 'Update' in self.managementPolicies)";
/// Comparing an unbounded value costs about a three-hundredth of a CRD's budget, on each side.
const MAX_IMMUTABLE: usize = 100;

/// A field that a rule is about, by JSON names.
#[derive(PartialEq)]
struct RuleField<'d> {
    parents: Vec<&'d str>,
    /// The field's own name, then those that can stand in for it.
    keys: Vec<&'d str>,
    /// Whether `initProvider` has the innermost parent, and the field.
    in_init: (bool, bool),
}

#[derive(Default)]
struct RuleFields<'d> {
    required: Vec<RuleField<'d>>,
    immutable: Vec<RuleField<'d>>,
}

pub fn of(trees: &[ResourceTree], report: &mut Report) -> Vec<Value> {
    let mut variants = trees.iter().map(|tree| {
        let mut found = RuleFields::default();
        collect(&tree.nodes, &mut Vec::new(), true, &mut found, report);
        if found.immutable.len() > MAX_IMMUTABLE {
            report.error(&tree.resource.name.span, format!("more than {MAX_IMMUTABLE} `immutable` fields are over the API server's cost budget"));
        }
        found
    });
    let mut found = variants.next().unwrap_or_default();
    for other in variants {
        found.required = shared(found.required, &other.required);
        found.immutable = shared(found.immutable, &other.immutable);
    }
    let required = found.required.iter().filter_map(required_rule);
    required
        .chain(found.immutable.iter().filter_map(kept_rule))
        .collect()
}

/// The subjects that both variants have, with the stand-ins of either.
fn shared<'d>(own: Vec<RuleField<'d>>, others: &[RuleField<'d>]) -> Vec<RuleField<'d>> {
    let merge = |mut subject: RuleField<'d>| {
        let other = others
            .iter()
            .find(|other| other.parents == subject.parents && other.keys[0] == subject.keys[0])?;
        let more = Vec::from_iter(
            other
                .keys
                .iter()
                .filter(|key| !subject.keys.contains(key))
                .copied(),
        );
        subject.keys.extend(more);
        Some(subject)
    };
    own.into_iter().filter_map(merge).collect()
}

fn collect<'d>(
    level: &'d [FieldNode],
    parents: &mut Vec<&'d str>,
    parent_in_init: bool,
    found: &mut RuleFields<'d>,
    report: &mut Report,
) {
    for node in level.iter().filter(|node| node.field.in_parameters()) {
        let field = &node.field;
        let in_init = parent_in_init && field.in_init_parameters();
        let subject = || RuleField {
            parents: parents.clone(),
            keys: node.keys(),
            in_init: (parent_in_init, in_init),
        };
        let is_typed =
            field.secret.is_some() || !matches!(field.leaf, Leaf::Dynamic | Leaf::Opaque);
        if node.is_needed() && !node.is_always_needed() && is_typed {
            found.required.push(subject());
        }
        match immutable(node) {
            Some(_) if is_typed => found.immutable.push(subject()),
            Some(span) => {
                report.error(
                    span,
                    format!(
                        "`{}` cannot be immutable, because CEL cannot see a free-form value",
                        field.terraform_name
                    ),
                );
            }
            None => {}
        }
        if field.is_single() {
            parents.push(&field.json_name);
            collect(node.shown_children(), parents, in_init, found, report);
            parents.pop();
        } else {
            refuse_immutable(node.shown_children(), &field.terraform_name, report);
        }
    }
}

fn immutable(node: &FieldNode) -> Option<&crate::diagnostics::Span> {
    node.overrides
        .as_ref()?
        .immutable
        .as_ref()
        .filter(|immutable| immutable.value)
        .map(|immutable| &immutable.span)
}

fn refuse_immutable(level: &[FieldNode], collection: &str, report: &mut Report) {
    for node in level {
        if let Some(span) = immutable(node) {
            report
                .error(span, format!("`{}` cannot be immutable, because it is inside the list or map `{collection}`", node.field.terraform_name))
                .help(format!("make `{collection}` immutable as a whole"));
        }
        refuse_immutable(node.shown_children(), collection, report);
    }
}

/// Whether one of `keys` is set below `parents`. `None` if CEL cannot name one of them.
fn has(root: &str, side: &str, parents: &[&str], keys: &[&str]) -> Option<String> {
    let mut path = format!("{root}.{side}");
    let mut terms = Vec::from_iter((side == "initProvider").then(|| format!("has({path})")));
    for parent in parents {
        path = format!("{path}.{}", cel_name(parent)?);
        terms.push(format!("has({path})"));
    }
    let any = keys
        .iter()
        .map(|key| Some(format!("has({path}.{})", cel_name(key)?)))
        .collect::<Option<Vec<_>>>()?
        .join(" || ");
    if terms.is_empty() {
        return Some(any);
    }
    terms.push(if keys.len() > 1 {
        format!("({any})")
    } else {
        any
    });
    Some(format!("({})", terms.join(" && ")))
}

fn sides(in_init: bool) -> &'static [&'static str] {
    if in_init {
        &["forProvider", "initProvider"]
    } else {
        &["forProvider"]
    }
}

fn on_either_side(in_init: bool, parents: &[&str], keys: &[&str]) -> Option<String> {
    Some(
        sides(in_init)
            .iter()
            .map(|side| has("self", side, parents, keys))
            .collect::<Option<Vec<_>>>()?
            .join(" || "),
    )
}

fn label(subject: &RuleField) -> String {
    [
        &["spec.forProvider"],
        &subject.parents[..],
        &subject.keys[..1],
    ]
    .concat()
    .join(".")
}

fn required_rule(subject: &RuleField) -> Option<Value> {
    let RuleField {
        parents,
        keys,
        in_init: (parent_in_init, in_init),
    } = subject;
    let mut terms = vec![UNLESS_OBSERVING.to_owned()];
    if let Some((parent, outer)) = parents.split_last() {
        terms.push(format!(
            "!({})",
            on_either_side(*parent_in_init, outer, &[parent])?
        ));
    }
    terms.push(on_either_side(*in_init, parents, keys)?);
    let message = match &keys[1..] {
        [] => format!("{} is a required parameter", label(subject)),
        [others @ .., last] => format!(
            "{} or {last} is required",
            [&[label(subject).as_str()], others].concat().join(", ")
        ),
    };
    Some(json!({ "rule": terms.join(" || "), "message": message }))
}

/// The field's own `self == oldSelf` does not run when the field goes away.
fn kept_rule(subject: &RuleField) -> Option<Value> {
    let kept = |side: &&str| {
        let [before, after] =
            ["oldSelf", "self"].map(|root| has(root, side, &subject.parents, &subject.keys[..1]));
        Some(format!("(!{} || {})", before?, after?))
    };
    let rule = sides(subject.in_init.1)
        .iter()
        .map(kept)
        .collect::<Option<Vec<_>>>()?
        .join(" && ");
    Some(
        json!({ "rule": rule, "message": format!("{} is immutable and cannot be removed", label(subject)) }),
    )
}
