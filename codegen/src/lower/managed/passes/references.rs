//! References: which fields gain a Ref and a Selector or an `xFrom`, and under which names.

use crate::diagnostics::Report;
use crate::glue::descriptor::{Layer, Leaf};
use crate::load::mapping::{LiteralType, ResourceReference, Text};
use crate::lower::clashes::Claims;
use crate::lower::managed::tree::{
    FieldNode, LiteralPlan, ReferencePlan, ResourceTree, Role, TargetPlan,
};

pub fn plan(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    let mut paths = Claims::new();
    for reference in &spec.references {
        let Some(path) = &reference.tf_field else {
            report
                .error(&reference.span, "this reference has no `tfField`")
                .help("name the field that receives the value");
            continue;
        };
        if let Some(first) = paths.claim(&path.value, &path.span) {
            report
                .error(&path.span, format!("`{path}` has two references"))
                .also(first, "the other one")
                .help("list alternatives under `types`");
            continue;
        }
        let key = if spec.iam.is_some() {
            "`iamConfig.referenceField`"
        } else {
            "`resourceReferences`"
        };
        let Some(node) = tree.claim(path, key, "lets another object supply the value", report)
        else {
            continue;
        };
        let plan = plan_of(node, path, reference, report);
        if can_refer(tree, path, report)
            && let Some(node) = tree.node_mut(path)
        {
            node.reference = plan.map(Box::new);
            let rules = spec.fields.get(path.as_str());
            let is_overridden = rules.is_some_and(|rules| rules.description.is_some());
            if let Some(description) = reference.description.as_ref().filter(|_| !is_overridden) {
                node.description = Some(description.trim().into());
            }
        }
    }
}

/// Reports a field that no reference can fill.
fn can_refer(tree: &ResourceTree, path: &Text, report: &mut Report) -> bool {
    let chain = tree.chain(path);
    let obstacle = match tree.role(path) {
        _ if tree.spec.ignores(path) => "is ignored",
        _ if chain.iter().any(|node| node.field.secret.is_some()) => {
            "is a secret, and resolving would write its value into the spec"
        }
        _ if chain.iter().any(|node| node.field.leaf == Leaf::Opaque) => {
            "is part of an opaque field, which can hold no reference"
        }
        Some(Role::Output) => "is an output",
        Some(Role::Fed | Role::Ignored | Role::Hidden) | None => "is not in the spec",
        Some(Role::Input) => return true,
    };
    report
        .error(
            &path.span,
            format!("this reference has no effect: `{path}` {obstacle}"),
        )
        .help("remove the reference");
    false
}

fn plan_of(
    node: &FieldNode,
    path: &Text,
    reference: &ResourceReference,
    report: &mut Report,
) -> Option<ReferencePlan> {
    let field = &node.field;
    let mut plan = ReferencePlan {
        span: path.span.clone(),
        from_key: None,
        targets: Vec::new(),
        literals: Vec::new(),
    };
    if reference.types.is_empty() {
        if let Some(literal) = &reference.json_schema_type {
            report
                .error(
                    &literal.span,
                    "`jsonSchemaType` belongs in a member of `types`",
                )
                .help("the plain field already takes a literal");
            return None;
        }
        let ending = if field.is_single() { "Ref" } else { "Refs" };
        let key = reference.key.as_ref().map_or_else(
            || format!("{}{ending}", field.json_name),
            |key| key.value.clone(),
        );
        plan.targets.push(target(&key, ending, reference, report)?);
    } else {
        check_no_inline_type(reference, report);
        plan.from_key = Some(format!("{}From", field.json_name));
        reference
            .types
            .iter()
            .for_each(|member| add_member(&mut plan, &member.0, report));
        let keys = plan.member_keys();
        if let Some(twice) = (1..keys.len())
            .find_map(|index| keys[..index].contains(&keys[index]).then_some(keys[index]))
        {
            report.error(
                &path.span,
                format!("two members of these `types` take the name `{twice}`"),
            );
        }
    }
    let is_flat = matches!(
        field.layers.as_slice(),
        [] | [Layer::List
            | Layer::Set
            | Layer::SingletonList
            | Layer::SingletonSet
            | Layer::Wrapper]
    );
    let objects = plan
        .literals
        .iter()
        .filter(|literal| literal.leaf.is_object())
        .count();
    let fits = if field.leaf.is_object() {
        objects == plan.literals.len() && plan.targets.is_empty()
    } else {
        field.leaf.is_scalar() && objects == 0
    };
    if !is_flat || !fits {
        report
            .error(&path.span, format!("this reference cannot fill `{path}`"))
            .help("a reference fills a scalar or a list of scalars; only `jsonSchemaType: object` fills a block");
        return None;
    }
    Some(plan)
}

fn check_no_inline_type(reference: &ResourceReference, report: &mut Report) {
    let inline = [
        ("key", reference.key.is_some()),
        ("selectorKey", reference.selector_key.is_some()),
        ("gvk", reference.gvk.is_some()),
        ("targetField", reference.target_field.is_some()),
        ("extract", reference.extract.is_some()),
        ("unsupported", reference.unsupported),
        ("valueTemplate", reference.value_template.is_some()),
        ("jsonSchemaType", reference.json_schema_type.is_some()),
        ("parent", reference.parent),
        ("dclBasedResource", reference.dcl_based_resource),
    ];
    if let Some((key, _)) = inline.iter().find(|(_, is_set)| *is_set) {
        report
            .error(
                &reference.span,
                format!("a reference with `types` cannot have `{key}` itself"),
            )
            .help("move it into a member");
    }
}

fn add_member(plan: &mut ReferencePlan, member: &ResourceReference, report: &mut Report) {
    let Some(key) = &member.key else {
        report.error(&member.span, "this member of `types` has no `key`");
        return;
    };
    let Some(literal) = &member.json_schema_type else {
        return plan.targets.extend(target(key, "Ref", member, report));
    };
    if member.gvk.is_some() || member.target_field.is_some() {
        report.error(
            &literal.span,
            "a member with `jsonSchemaType` is a literal, and has no `gvk` or `targetField`",
        );
    }
    let leaf = match literal.value {
        LiteralType::String => Leaf::String,
        LiteralType::Number => Leaf::Number,
        LiteralType::Integer => Leaf::Integer,
        LiteralType::Boolean => Leaf::Bool,
        LiteralType::Object => Leaf::Block,
    };
    plan.literals.push(LiteralPlan {
        key: key.value.clone(),
        leaf,
        template: member.value_template.clone(),
    });
}

fn target(
    key: &str,
    ending: &str,
    declared: &ResourceReference,
    report: &mut Report,
) -> Option<TargetPlan> {
    let Some(gvk) = declared.gvk.clone() else {
        report
            .error(&declared.span, "this reference has no complete `gvk`")
            .help("name the `group`, `version` and `kind` of the target");
        return None;
    };
    // A key stands beside its field, so of a dotted one only the last part can be meant.
    let key = key.rsplit('.').next().unwrap_or(key);
    let (stem, ref_key) = match key.strip_suffix("Ref").or_else(|| key.strip_suffix("Refs")) {
        Some(stem) => (stem, key.into()),
        None => (key, format!("{key}{ending}")),
    };
    let selector_key = declared
        .selector_key
        .as_ref()
        .map_or_else(|| format!("{stem}Selector"), |key| key.value.clone());
    Some(TargetPlan {
        ref_key,
        selector_key,
        gvk,
        declared: declared.clone(),
    })
}
