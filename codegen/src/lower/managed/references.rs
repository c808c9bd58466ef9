//! References: which fields gain a Ref and a Selector or an `xFrom`, and under which names.

use super::tree::{FieldNode, ResourceTree};
use crate::diagnostics::{Report, Span};
use crate::glue::descriptor::{FieldSource, Layer, Leaf, Presence};
use crate::load::mapping::{
    GvkKey, IamReferenceForm, LiteralType, ResourceReference, TemplateKey, Text,
};
use crate::lower::clashes::Claims;

/// A reference whose target has not been looked at yet.
pub struct ReferencePlan {
    pub span: Span,
    /// The name of the `xFrom` object, if the reference has `types`.
    pub from_key: Option<String>,
    pub targets: Vec<TargetPlan>,
    pub literals: Vec<LiteralPlan>,
}

pub struct TargetPlan {
    pub ref_key: String,
    pub selector_key: String,
    pub gvk: GvkKey,
    pub iam_form: Option<IamReferenceForm>,
    pub declared: ResourceReference,
}

pub struct LiteralPlan {
    pub key: String,
    pub leaf: Leaf,
    pub template: TemplateKey,
}

impl ReferencePlan {
    /// The keys that stand beside the field.
    pub fn keys(&self) -> Vec<&str> {
        self.from_key
            .as_deref()
            .map_or_else(|| self.member_keys(), |key| vec![key])
    }

    fn member_keys(&self) -> Vec<&str> {
        let targets = self
            .targets
            .iter()
            .flat_map(|to| [&to.ref_key, &to.selector_key]);
        targets
            .chain(self.literals.iter().map(|literal| &literal.key))
            .map(String::as_str)
            .collect()
    }
}

pub fn plan(tree: &mut ResourceTree, iam_form: Option<IamReferenceForm>, report: &mut Report) {
    let resource = tree.resource.clone();
    let mut paths = Claims::new();
    for reference in &resource.resource_references {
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
        let key = if iam_form.is_some() {
            "`iamConfig.referenceField`"
        } else {
            "`resourceReferences`"
        };
        let Some(node) = tree.claim(path, key, "lets another object supply the value", report)
        else {
            continue;
        };
        let plan = plan_of(node, path, reference, iam_form, report);
        if can_link(tree, path, report)
            && let Some(node) = tree.node_mut(path)
        {
            node.reference = plan.map(Box::new);
            let is_overridden = node
                .overrides
                .as_ref()
                .is_some_and(|rule| rule.description.is_some());
            if let Some(description) = reference.description.as_ref().filter(|_| !is_overridden) {
                node.description = Some(description.trim().into());
            }
        }
    }
}

fn can_link(tree: &ResourceTree, path: &Text, report: &mut Report) -> bool {
    if tree.resource.ignores(path) {
        return false;
    }
    let chain = tree.chain(path);
    let obstacle = chain.iter().find_map(|node| match &node.field {
        field if field.secret.is_some() => {
            Some("is a secret, and resolving would write its value into the spec")
        }
        field if field.presence == Presence::ReadOnly => Some("is an output"),
        field
            if matches!(
                field.source,
                FieldSource::Name(_) | FieldSource::Labels | FieldSource::Ignored
            ) =>
        {
            Some("is not in the spec")
        }
        _ => None,
    });
    if let Some(obstacle) = obstacle {
        report
            .warning(
                &path.span,
                format!("this reference has no effect: `{path}` {obstacle}"),
            )
            .help("remove the reference");
    } else if chain.iter().any(|node| node.field.leaf == Leaf::Opaque) {
        report
            .error(
                &path.span,
                format!("`{path}` is part of an opaque field, which can hold no reference"),
            )
            .help("remove the reference");
    }
    obstacle.is_none()
}

fn plan_of(
    node: &FieldNode,
    path: &Text,
    reference: &ResourceReference,
    iam_form: Option<IamReferenceForm>,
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
        plan.targets
            .push(referent(&key, ending, reference, iam_form, report)?);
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
        return plan
            .targets
            .extend(referent(key, "Ref", member, None, report));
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

fn referent(
    key: &str,
    ending: &str,
    declared: &ResourceReference,
    iam_form: Option<IamReferenceForm>,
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
        iam_form,
        declared: declared.clone(),
    })
}
