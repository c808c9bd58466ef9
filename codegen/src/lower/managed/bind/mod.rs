//! Binding: every placeholder and `targetField` becomes a [`ValueExpr`] over the object that it reads.

mod foreign;
mod iam;
mod places;
mod spec_name;

use std::collections::BTreeMap;

use super::passes::chosen_name;
use super::spec::NameKey;
use super::tree::{FieldNode, ResourceTree};
use crate::diagnostics::{Report, Span, Spanned};
use crate::glue::descriptor::{FieldSource, Leaf, Naming, Presence};
use crate::glue::template::{DATA_PREFIX, PROVIDER_PREFIX, Template, VALUE};
use crate::glue::{EXTERNAL_NAME, ValueExpr, pointer_token as token};

use crate::model::schema::Schema;
use places::{observed, pointer, unless_input};
use spec_name::SpecName;

/// The kind of object that an expression reads.
#[derive(Clone, Copy)]
pub enum BindTarget<'a> {
    Managed(&'a ResourceTree),
    /// A kind's name and root schema.
    Imported(&'a str, &'a Schema),
    /// A kind that we know nothing of, and the domain of its annotations.
    Unmapped(&'a str),
}

pub struct Binder<'a> {
    object: BindTarget<'a>,
    report: &'a mut Report,
    /// The fields whose templates are being bound.
    open: Vec<String>,
}

impl<'a> Binder<'a> {
    pub fn new(object: BindTarget<'a>, report: &'a mut Report) -> Self {
        Self {
            object,
            report,
            open: Vec::new(),
        }
    }

    pub fn external_name(&mut self) -> ValueExpr {
        let BindTarget::Managed(tree) = self.object else {
            // Without the annotation, a Crossplane kind has no name yet; any other has its own.
            let own = ValueExpr::First(vec![
                ValueExpr::Path("/spec/resourceID".into()),
                ValueExpr::ObjectName,
            ]);
            let unless_managed = ValueExpr::Unless {
                set: vec!["/spec/forProvider".into()],
                then: Box::new(own),
            };
            return ValueExpr::First(vec![
                ValueExpr::ExternalName,
                unless_managed,
                ValueExpr::NameInId,
            ]);
        };
        let source = &tree.spec.identity.external_name;
        match (
            source.naming,
            observed(tree, &source.field),
            &source.template,
        ) {
            (Naming::User, ..) => SpecName::of(tree).map_or_else(chosen_name, |name| name.value()),
            (_, observed, None) => ValueExpr::First(vec![ValueExpr::ExternalName, observed]),
            (_, observed, Some(template)) => ValueExpr::First(vec![
                ValueExpr::ExternalName,
                ValueExpr::Extract(template.value.clone(), Box::new(observed)),
            ]),
        }
    }

    pub fn import_id(&mut self) -> ValueExpr {
        let BindTarget::Managed(tree) = self.object else {
            return self.external_name();
        };
        let source = &tree.spec.identity.external_name;
        let generated = tree
            .spec
            .identity
            .server_generated
            .as_ref()
            .filter(|path| tree.node(path).is_some());
        match (&tree.spec.identity.id_template, generated) {
            (Some(template), _) => self.expand(template, None),
            (None, Some(path)) => self.field(path, &path.span, "`serverGeneratedIDField`"),
            (None, None) if source.stated_by == NameKey::Implied => {
                let id = self.identity(tree);
                self.iam_import_id(tree, id)
            }
            (None, None) => self.external_name(),
        }
    }

    /// `value` through a template whose other placeholders read the object.
    pub fn wrap(&mut self, value: ValueExpr, template: Option<&Spanned<Template>>) -> ValueExpr {
        match template {
            Some(template) if value != ValueExpr::NotCreated => self.expand(template, Some(value)),
            _ => value,
        }
    }

    fn expand(&mut self, template: &Spanned<Template>, value: Option<ValueExpr>) -> ValueExpr {
        let mut values = BTreeMap::new();
        for name in template.placeholders() {
            let expr = match &value {
                Some(value) if name == VALUE => value.clone(),
                None if name.starts_with(PROVIDER_PREFIX) && !self.has_field(name) => {
                    ValueExpr::Provider(name.into())
                }
                // Only the provider can fill it in.
                _ if name.starts_with(DATA_PREFIX)
                    && name.split('.').count() == 3
                    && !self.has_field(name) =>
                {
                    ValueExpr::Text(format!("{{{{{name}}}}}"))
                }
                _ => self.field(
                    name,
                    &template.span,
                    &format!("the placeholder `{{{{{name}}}}}`"),
                ),
            };
            values.insert(name.into(), expr);
        }
        ValueExpr::Expand(template.value.clone(), values)
    }

    fn has_field(&self, path: &str) -> bool {
        matches!(self.object, BindTarget::Managed(tree) if tree.node(path).is_some())
    }

    /// The value of the field that `key` names. After a fault the expression is never used.
    pub fn field(&mut self, path: &str, span: &Span, key: &str) -> ValueExpr {
        match self.object {
            BindTarget::Unmapped(domain) => self.unmapped(path, domain),
            BindTarget::Imported(kind, schema) => self.imported(path, kind, schema, span, key),
            BindTarget::Managed(tree) => {
                if !tree.check_path(path, span, key, self.report) {
                    return ValueExpr::NotCreated;
                }
                if let Some(fault) = unreadable(tree, path) {
                    self.report.error(
                        span,
                        format!(
                            "{key} cannot read `{path}` of `{}`, which {fault}",
                            tree.spec.terraform_type
                        ),
                    );
                    return ValueExpr::NotCreated;
                }
                self.guarded(path, span, |binder| binder.managed(tree, path))
            }
        }
    }

    /// The value of a field of a managed kind, if it has such a field and that can be read.
    pub fn field_if_readable(&mut self, tree: &ResourceTree, path: &str) -> Option<ValueExpr> {
        let is_readable = tree.node(path).is_some() && unreadable(tree, path).is_none();
        is_readable.then(|| self.field(path, &tree.spec.terraform_type.span, "`iamConfig`"))
    }

    /// Binds a field's own templates, which must not come back to the field.
    pub fn guarded(
        &mut self,
        path: &str,
        span: &Span,
        bind: impl FnOnce(&mut Self) -> ValueExpr,
    ) -> ValueExpr {
        if let Some(start) = self.open.iter().position(|open| open == path) {
            let cycle = self.open[start..].join("` needs `");
            self.report
                .error(
                    span,
                    format!("templates form a cycle: `{cycle}` needs `{path}`"),
                )
                .help("a field's own input is `{{value}}`");
            return ValueExpr::NotCreated;
        }
        self.open.push(path.into());
        let expr = bind(self);
        self.open.pop();
        expr
    }

    fn managed(&mut self, tree: &'a ResourceTree, path: &str) -> ValueExpr {
        let chain = tree.chain(path);
        let Some(node) = chain.last() else {
            return ValueExpr::NotCreated;
        };

        match &node.field.source {
            _ if tree.spec.identity.external_name.field.value == path => self.identity(tree),
            FieldSource::Name(expr) => self.wrap((**expr).clone(), node.template.as_deref()),
            FieldSource::Directive(key) => match defaults(&chain).pop() {
                Some(default) => {
                    ValueExpr::First(vec![ValueExpr::Annotation(key.clone()), default])
                }
                None => ValueExpr::Annotation(key.clone()),
            },
            _ if chain
                .iter()
                .any(|node| node.field.source == FieldSource::Ignored) =>
            {
                ValueExpr::First(defaults(&chain))
            }
            _ if tree.spec.identity.is_server_generated(path)
                || chain
                    .iter()
                    .any(|node| node.field.presence == Presence::ReadOnly) =>
            {
                observed(tree, path)
            }
            _ => {
                let own = pointer(&chain);
                let holder = pointer(&chain[..chain.len() - 1]);
                let awaited = node
                    .keys()
                    .skip(1)
                    .map(|key| ValueExpr::Awaiting(format!("{holder}{}", token(key))));
                let mut exprs =
                    Vec::from_iter([ValueExpr::Input(own.clone())].into_iter().chain(awaited));
                exprs.extend(SpecName::of(tree).and_then(|name| name.part(path)));
                exprs.extend(self.fallback(tree, node));
                exprs.extend(defaults(&chain));
                exprs.push(ValueExpr::Path(format!("/status/atProvider{own}")));
                ValueExpr::First(exprs)
            }
        }
    }

    /// The value of the field that the external name stands for.
    fn identity(&mut self, tree: &'a ResourceTree) -> ValueExpr {
        let source = &tree.spec.identity.external_name;
        if let Some(name) = SpecName::of(tree) {
            return name.present_value();
        }
        if source.naming == Naming::User {
            return self.wrap(chosen_name(), source.template.as_ref());
        }
        let named = self.wrap(ValueExpr::ExternalName, source.template.as_ref());
        match (observed(tree, &source.field), &source.template) {
            (observed, None) => ValueExpr::First(vec![named, observed]),
            // A name that the user gave must never read as "not created", even if its template fails.
            (observed, Some(_)) => {
                let unnamed = ValueExpr::Unless {
                    set: vec![format!("/metadata/annotations{}", token(EXTERNAL_NAME))],
                    then: Box::new(ValueExpr::NotCreated),
                };
                ValueExpr::First(vec![named, observed, unnamed])
            }
        }
    }

    /// What gives a field its value when the spec lacks it. A parent field's annotation only counts
    /// while the spec names no other parent.
    pub fn fallback(&mut self, tree: &ResourceTree, node: &FieldNode) -> Option<ValueExpr> {
        let Some(fallback) = node.fallback.as_ref()?.parent() else {
            return SpecName::of(tree).map(|name| name.fallback());
        };
        let rivals = Vec::from_iter(
            tree.parents
                .iter()
                .filter(|name| **name != node.field.terraform_name)
                .filter_map(|name| tree.node(name)),
        );
        let annotations = rivals
            .iter()
            .filter_map(|rival| Some(rival.fallback.as_ref()?.parent()?.annotation.clone()));
        let inherited = ValueExpr::Inherited {
            key: fallback.annotation.clone(),
            rivals: annotations.collect(),
        };
        let expr = match &fallback.template {
            Some(template) if fallback.is_borrowed => ValueExpr::Expand(
                template.value.clone(),
                BTreeMap::from([(VALUE.into(), inherited)]),
            ),
            template => self.wrap(inherited, template.as_ref()),
        };
        let keys = rivals.iter().flat_map(|rival| rival.keys());
        Some(unless_input(keys.map(token), expr))
    }
}

/// Why a field has no text that an ID or another object may take.
fn unreadable(tree: &ResourceTree, path: &str) -> Option<&'static str> {
    let chain = tree.chain(path);
    let is_named = tree.spec.identity.external_name.field.value == path
        && tree.spec.identity.external_name.naming == Naming::User;
    let is_fed_or_fixed =
        chain.last().is_some_and(|node| node.field.is_fed()) || !defaults(&chain).is_empty();
    let obstacle = chain.iter().find_map(|node| match &node.field {
        field if field.secret.is_some() => Some("is a secret"),
        field if field.source == FieldSource::Ignored && !is_named && !is_fed_or_fixed => {
            Some("is ignored")
        }
        field if !field.is_single() => {
            Some("is a list or a map, or inside one; mark a list of one object `singleton`")
        }
        field if field.leaf == Leaf::Opaque => Some("is an opaque field, or inside one"),
        _ => None,
    });
    obstacle.or(chain
        .last()
        .filter(|node| node.field.leaf.is_object())
        .map(|_| "is an object"))
}

/// The defaults that can give the last field of a chain its value, the outermost first.
fn defaults(chain: &[&FieldNode]) -> Vec<ValueExpr> {
    let at_depth = |depth: usize| {
        let (outer, inner) = chain.split_at(depth + 1);
        let value = chain[depth]
            .field
            .default
            .as_ref()?
            .pointer(&pointer(inner))?;
        let text = ValueExpr::Text(crate::glue::scalar::text(value)?);
        if inner.is_empty() {
            return Some(text);
        }
        // An object's default only counts while the object is unset.
        Some(unless_input([pointer(outer)], text))
    };
    (0..chain.len()).filter_map(at_depth).collect()
}
