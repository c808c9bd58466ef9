//! A tree's descriptor, with every template and reference bound.

use super::bind::{BindTarget, Binder};
use super::lookup;
use super::spec::NameKey;
use super::targets::Targets;
use super::tree::{FieldNode, ReferencePlan, ResourceTree};
use crate::diagnostics::Report;
use crate::glue::ValueExpr;
use crate::glue::descriptor::{
    Field, FieldReference, FieldSource, Hints, Identity, Literal, Naming, Variant,
};
use crate::load::Provider;

pub fn variant(
    tree: &ResourceTree,
    provider: &Provider,
    targets: &Targets,
    report: &mut Report,
) -> Variant {
    let spec = &tree.spec;
    let mut describer = Describer {
        tree,
        provider,
        targets,
        report,
    };
    let iam_member = spec.iam_member.as_ref().map(|config| {
        let mut binder = describer.binder();
        let value = binder.field(
            &config.target_field,
            &config.target_field.span,
            "`iamMemberReferenceConfig`",
        );
        binder.wrap(value, config.value_template.as_ref())
    });
    Variant {
        terraform_type: spec.terraform_type.value.clone(),
        schema_version: tree.schema_version,
        locality: spec.locality.as_deref().copied(),
        identity: describer.identity(),
        parents: tree.parents.clone(),
        relations: tree.relations.clone(),
        replace: spec.replace,
        connection_details: spec
            .connection_details
            .iter()
            .map(|(key, template)| (key.value.clone(), template.value.clone()))
            .collect(),
        handling: spec.handling,
        hints: Hints {
            iam_member,
            ..spec.hints.clone()
        },
        fields: tree
            .nodes
            .iter()
            .map(|node| describer.field(node))
            .collect(),
    }
}

struct Describer<'a> {
    tree: &'a ResourceTree,
    provider: &'a Provider,
    targets: &'a Targets<'a>,
    report: &'a mut Report,
}

impl Describer<'_> {
    fn binder(&mut self) -> Binder<'_> {
        Binder::new(BindTarget::Managed(self.tree), self.report)
    }

    fn identity(&mut self) -> Identity {
        let source = &self.tree.spec.identity.external_name;
        if source.stated_by != NameKey::Implied && self.tree.node(&source.field).is_some() {
            // Binding the field checks it and its template, even if the ID uses neither.
            self.binder()
                .field(&source.field, &source.field.span, "the external name");
        }
        if let Some(template) = &source.template
            && source.naming == Naming::Provider
            && !template.can_extract()
        {
            self.report
                .error(
                    &template.span,
                    "no external name can be cut out of an observed value with this template",
                )
                .help("it needs a `{{value}}`, no choice, and a `/` after a leading placeholder");
        }
        let external_name = self.binder().external_name();
        let import_id = self.binder().import_id();
        Identity {
            field: source.field.value.clone(),
            naming: source.naming,
            template: source.template.as_deref().cloned(),
            external_name,
            lookup: lookup::decide(self.tree, &import_id, self.provider, self.report),
            import_id,
            skip_import: self.tree.spec.identity.skip_import,
        }
    }

    fn field(&mut self, node: &FieldNode) -> Field {
        let tree = self.tree;
        let mut field = node.field.clone();
        if let FieldSource::Name(expr) = &mut field.source {
            **expr = self
                .binder()
                .wrap((**expr).clone(), node.template.as_deref());
        }
        if node.fallback.is_some() {
            let bind = |binder: &mut Binder<'_>| {
                binder.fallback(tree, node).unwrap_or(ValueExpr::NotCreated)
            };
            let expr =
                self.binder()
                    .guarded(&field.terraform_name, &tree.spec.terraform_type.span, bind);
            field.fallback = Some(Box::new(expr));
        }
        if let Some(plan) = &node.reference {
            field.reference = self.reference(plan).map(Box::new);
        }
        // A secret's members are kept, because its value too must have whole objects.
        let is_sent =
            field.source != FieldSource::Ignored || field.implied || field.default.is_some();
        if field.leaf.is_object() && is_sent {
            field.fields = node
                .children
                .iter()
                .map(|child| self.field(child))
                .collect();
        }
        field
    }

    fn reference(&mut self, plan: &ReferencePlan) -> Option<FieldReference> {
        let bind = |target| {
            self.targets
                .bind(self.tree, self.provider, target, self.report)
        };
        let mut targets: Vec<_> = plan.targets.iter().map(bind).collect();
        let Some(key) = plan.from_key.clone() else {
            return targets
                .pop()
                .map(|target| FieldReference::Direct(Box::new(target)));
        };
        let literals = plan.literals.iter().map(|literal| Literal {
            key: literal.key.clone(),
            leaf: literal.leaf,
            value: literal
                .template
                .as_ref()
                .map(|it| self.binder().wrap(ValueExpr::Given, Some(it))),
        });
        Some(FieldReference::OneOf {
            key,
            targets,
            literals: literals.collect(),
        })
    }
}
