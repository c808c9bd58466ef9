//! A tree's descriptor, with every template and reference bound.

use std::collections::BTreeMap;

use super::bind::{BindTarget, Binder};
use super::references::{ReferencePlan, TargetPlan};
use super::tree::{FieldNode, ResourceTree};
use super::{Targets, entries};
use crate::diagnostics::{Report, Severity};
use crate::glue::ValueExpr;
use crate::glue::descriptor::{
    Field, FieldReference, FieldSource, Gvk, Hints, Identity, Literal, Naming, ReferenceTarget,
    Variant,
};
use crate::load::Provider;
use crate::load::mapping::IamReferenceForm;

pub fn variant(
    tree: &ResourceTree,
    provider: &Provider,
    targets: &Targets,
    report: &mut Report,
) -> Variant {
    let resource = &tree.resource;
    let mut describer = Describer {
        tree,
        provider,
        targets,
        report,
    };
    let iam_member = resource.iam_member_reference_config.as_ref().map(|config| {
        let mut binder = describer.binder();
        let value = binder.field(
            &config.target_field,
            &config.target_field.span,
            "`iamMemberReferenceConfig`",
        );
        binder.wrap(value, &config.value_template)
    });
    Variant {
        terraform_type: resource.name.value.clone(),
        schema_version: tree.schema_version,
        locality: resource.locationality.as_deref().copied(),
        identity: describer.identity(),
        parents: tree.parents.clone(),
        hints: Hints {
            service_host_name: tree.service_host_name.clone(),
            reconciliation_interval_in_seconds: resource.reconciliation_interval_in_seconds,
            iam_member,
            unreadable: resource.unreadable,
            id_template_can_be_used_to_match_resource_name: resource
                .id_template_can_be_used_to_match_resource_name,
            resource_available_in_asset_inventory: resource.resource_available_in_asset_inventory,
            auto_generated: resource.auto_generated,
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
        let source = &self.tree.name_source;
        if !source.is_implied && self.tree.node(&source.field).is_some() {
            // Binding the field checks it and its template, even if the ID uses neither.
            self.binder()
                .field(&source.field, &source.field.span, "the external name");
        }
        if let Some(template) = source
            .template
            .as_ref()
            .filter(|template| source.naming == Naming::Provider && !template.can_extract())
        {
            self.report
                .warning(
                    &template.span,
                    "no external name can be cut out of an observed value with this template",
                )
                .help("it needs a `{{value}}`, no choice, and a `/` after a leading placeholder");
        }
        Identity {
            field: source.field.value.clone(),
            naming: source.naming,
            template: source.template.as_deref().cloned(),
            external_name: self.binder().external_name(),
            import_id: self.binder().import_id(),
            skip_import: self.tree.resource.skip_import,
        }
    }

    fn field(&mut self, node: &FieldNode) -> Field {
        let tree = self.tree;
        let mut field = node.field.clone();
        if let FieldSource::Name(recipe) = &mut field.source {
            **recipe = self.binder().wrap((**recipe).clone(), &node.template);
        }
        if node.fallback.is_some() {
            let recipe =
                self.binder()
                    .guarded(&field.terraform_name, &tree.resource.name.span, |binder| {
                        binder.fallback(tree, node).unwrap_or(ValueExpr::NotCreated)
                    });
            field.fallback = Some(Box::new(recipe));
        }
        field.reference = node
            .reference
            .as_ref()
            .and_then(|plan| self.link(plan))
            .map(Box::new);
        // A secret's members are kept, because its value too must have whole objects.
        if field.leaf.is_object() && field.source != FieldSource::Ignored {
            field.fields = node
                .children
                .iter()
                .map(|child| self.field(child))
                .collect();
        }
        field
    }

    fn link(&mut self, plan: &ReferencePlan) -> Option<FieldReference> {
        let mut targets: Vec<_> = plan
            .targets
            .iter()
            .map(|referent| self.referent(referent))
            .collect();
        let Some(key) = plan.from_key.clone() else {
            return targets
                .pop()
                .map(|referent| FieldReference::Direct(Box::new(referent)));
        };
        let literals = plan.literals.iter().map(|literal| Literal {
            key: literal.key.clone(),
            leaf: literal.leaf,
            value: literal
                .template
                .is_some()
                .then(|| self.binder().wrap(ValueExpr::Given, &literal.template)),
        });
        Some(FieldReference::OneOf {
            key,
            targets,
            literals: literals.collect(),
        })
    }

    fn referent(&mut self, plan: &TargetPlan) -> ReferenceTarget {
        let (gvk, declared) = (&plan.gvk, &plan.declared);
        let mut target = Gvk {
            group: entries::group(self.provider, &gvk.group),
            version: gvk.version.value.clone(),
            kind: gvk.kind.value.clone(),
        };
        let mut recipes = BTreeMap::new();
        let (group, targets) = (target.group.clone(), self.targets);
        let known = targets.get(&(group.as_str(), gvk.kind.as_str()));
        let readables = match known {
            Some(known) => {
                self.check_version(plan, &known.versions(), &mut target.version);
                known.readables(&target.version)
            }
            None => {
                self.warn_unmapped(plan, &target);
                vec![(None, BindTarget::Unmapped(entries::domain(self.provider)))]
            }
        };
        for (locality, readable) in readables {
            let mut binder = Binder::new(readable, self.report);
            let value = match (plan.iam_form, &declared.target_field) {
                (Some(IamReferenceForm::Id), _) => binder.import_id(),
                (Some(IamReferenceForm::Name), _) => {
                    ValueExpr::LastSegment(Box::new(binder.import_id()))
                }
                (None, Some(path)) => binder.field(
                    path,
                    &path.span,
                    &format!("a `targetField` of `{}`", self.tree.resource.name),
                ),
                (None, None) => binder.external_name(),
            };
            recipes.insert(locality, binder.wrap(value, &declared.value_template));
        }
        let first = recipes
            .values()
            .next()
            .cloned()
            .unwrap_or(ValueExpr::NotCreated);
        let value = match recipes.values().all(|recipe| *recipe == first) {
            true => first,
            false => ValueExpr::ByLocality(
                recipes
                    .into_iter()
                    .filter_map(|(locality, recipe)| Some((locality?, recipe)))
                    .collect(),
            ),
        };
        ReferenceTarget {
            ref_key: plan.ref_key.clone(),
            selector_key: plan.selector_key.clone(),
            target,
            target_field: declared.target_field.as_deref().cloned(),
            value_template: declared.value_template.as_deref().cloned(),
            value,
            parent: declared.parent,
            dcl_based_resource: declared.dcl_based_resource,
        }
    }

    /// As in Config Connector, an entry that a program wrote may name a version that is not served.
    fn check_version(&mut self, plan: &TargetPlan, served: &[&str], version: &mut String) {
        if served.contains(&version.as_str()) {
            return;
        }
        let severity = if self.tree.resource.auto_generated {
            Severity::Warning
        } else {
            Severity::Error
        };
        let message = format!("the kind {} has no version {version}", plan.gvk.kind);
        self.report
            .add(severity, Some(&plan.gvk.version.span), message)
            .help(format!("it serves {}", served.join(" and ")));
        *version = served.first().copied().unwrap_or_default().into();
    }

    fn warn_unmapped(&mut self, plan: &TargetPlan, target: &Gvk) {
        let known = |test: &dyn Fn(&str, &str) -> bool| {
            let mut known = Vec::from_iter(
                self.targets
                    .keys()
                    .filter(|(group, kind)| test(group, kind)),
            );
            known.sort();
            known
        };
        let elsewhere = known(&|_, kind| kind == target.kind);
        let neighbours = known(&|group, _| group == target.group);
        self.report
            .warning(
                &plan.gvk.kind.span,
                format!(
                    "the kind {} in {} has no mapping, so it is read as an untyped object",
                    target.kind, target.group
                ),
            )
            .help("map it, or add its CRD to a provider folder, to have its fields checked")
            .suggest(&target.group, elsewhere.iter().map(|(group, _)| group))
            .suggest(&target.kind, neighbours.iter().map(|(_, kind)| kind));
    }
}
