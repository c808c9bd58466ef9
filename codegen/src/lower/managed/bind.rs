//! Binding: every placeholder and `targetField` becomes a [`ValueExpr`] over the object that it reads.

use std::collections::BTreeMap;

use super::roles::chosen_name;
use super::tree::{FieldNode, ResourceTree};
use crate::diagnostics::{Report, Span, Spanned};
use crate::glue::descriptor::{FieldSource, Naming, Presence};
use crate::glue::template::{Template, VALUE};
use crate::glue::{EXTERNAL_NAME, ValueExpr, pointer_token as token};
use crate::load::mapping::TemplateKey;
use crate::model::schema::{JsonType, Schema};
use crate::names::json_name;

/// The kind of object that a recipe reads.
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
            return ValueExpr::First(vec![ValueExpr::ExternalName, unless_managed]);
        };
        let source = &tree.name_source;
        match (
            source.naming,
            observed(tree, &source.field),
            &source.template,
        ) {
            (Naming::User, ..) => chosen_name(),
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
        let source = &tree.name_source;
        let generated = tree
            .resource
            .server_generated_id_field
            .as_ref()
            .filter(|path| tree.node(path).is_some());
        match (&tree.resource.id_template, generated) {
            (Some(template), _) => self.expand(template, None),
            (None, Some(path)) => self.field(path, &path.span, "`serverGeneratedIDField`"),
            (None, None) if source.is_implied => self.identity(tree),
            (None, None) => self.external_name(),
        }
    }

    /// `value` through a template whose other placeholders read the object.
    pub fn wrap(&mut self, value: ValueExpr, template: &TemplateKey) -> ValueExpr {
        match template {
            Some(template) if value != ValueExpr::NotCreated => self.expand(template, Some(value)),
            _ => value,
        }
    }

    fn expand(&mut self, template: &Spanned<Template>, value: Option<ValueExpr>) -> ValueExpr {
        let mut values = BTreeMap::new();
        for name in template.placeholders() {
            let recipe = match &value {
                Some(value) if name == VALUE => value.clone(),
                _ => self.field(
                    name,
                    &template.span,
                    &format!("the placeholder `{{{{{name}}}}}`"),
                ),
            };
            values.insert(name.into(), recipe);
        }
        ValueExpr::Expand(template.value.clone(), values)
    }

    /// The value of the field that `key` names. After a fault the recipe is never used.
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
                            tree.resource.name
                        ),
                    );
                    return ValueExpr::NotCreated;
                }
                self.guarded(path, span, |binder| binder.managed(tree, path))
            }
        }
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
        let recipe = bind(self);
        self.open.pop();
        recipe
    }

    fn managed(&mut self, tree: &'a ResourceTree, path: &str) -> ValueExpr {
        let chain = tree.chain(path);
        let Some(node) = chain.last() else {
            return ValueExpr::NotCreated;
        };
        let is_generated = tree
            .resource
            .server_generated_id_field
            .as_ref()
            .is_some_and(|generated| generated.value == path);
        match &node.field.source {
            _ if tree.name_source.field.value == path => self.identity(tree),
            FieldSource::Name(recipe) => self.wrap((**recipe).clone(), &node.template),
            FieldSource::Directive(key) => ValueExpr::Annotation(key.clone()),
            _ if is_generated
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
                    .into_iter()
                    .skip(1)
                    .map(|key| ValueExpr::Awaiting(format!("{holder}{}", token(key))));
                let mut recipes =
                    Vec::from_iter([ValueExpr::Input(own.clone())].into_iter().chain(awaited));
                recipes.extend(self.fallback(tree, node));
                recipes.push(ValueExpr::Path(format!("/status/atProvider{own}")));
                ValueExpr::First(recipes)
            }
        }
    }

    /// The value of the field that the external name stands for.
    fn identity(&mut self, tree: &'a ResourceTree) -> ValueExpr {
        let source = &tree.name_source;
        if source.naming == Naming::User {
            return self.wrap(chosen_name(), &source.template);
        }
        let named = self.wrap(ValueExpr::ExternalName, &source.template);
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

    /// A parent field's annotation, which only counts while the spec names no other parent.
    pub fn fallback(&mut self, tree: &'a ResourceTree, node: &FieldNode) -> Option<ValueExpr> {
        let fallback = node.fallback.as_ref()?;
        let rivals = Vec::from_iter(
            tree.parents
                .iter()
                .filter(|name| **name != node.field.terraform_name)
                .filter_map(|name| tree.node(name)),
        );
        let annotations = rivals
            .iter()
            .filter_map(|rival| Some(rival.fallback.as_ref()?.annotation.clone()));
        let inherited = ValueExpr::Inherited {
            key: fallback.annotation.clone(),
            rivals: annotations.collect(),
        };
        let recipe = match &fallback.template {
            Some(template) if fallback.is_borrowed => ValueExpr::Expand(
                template.value.clone(),
                BTreeMap::from([(VALUE.into(), inherited)]),
            ),
            template => self.wrap(inherited, template),
        };
        let keys = rivals.iter().flat_map(|rival| rival.keys());
        let set = Vec::from_iter(keys.flat_map(|key| {
            ["forProvider", "initProvider"].map(|side| format!("/spec/{side}{}", token(key)))
        }));
        Some(if set.is_empty() {
            recipe
        } else {
            ValueExpr::Unless {
                set,
                then: Box::new(recipe),
            }
        })
    }

    /// The places where Crossplane's and Config Connector's kinds keep a field.
    fn unmapped(&mut self, path: &str, domain: &str) -> ValueExpr {
        let own = json_pointer(path);
        let places = [
            "/spec/forProvider",
            "/status/atProvider",
            "/spec",
            "/status",
            "/status/observedState",
        ];
        let mut recipes =
            Vec::from_iter(places.map(|place| ValueExpr::Path(format!("{place}{own}"))));
        match path {
            "name" => recipes.push(self.external_name()),
            "project" => recipes.insert(
                places.len() - 1,
                ValueExpr::Inherited {
                    key: format!("{domain}/project-id"),
                    rivals: Vec::new(),
                },
            ),
            _ => {}
        }
        ValueExpr::First(recipes)
    }

    /// A path from the root, or one that `spec` or else `status` has.
    fn imported(
        &mut self,
        path: &str,
        kind: &str,
        root: &Schema,
        span: &Span,
        key: &str,
    ) -> ValueExpr {
        let found = ["", "spec.", "status."]
            .into_iter()
            .filter_map(|prefix| scalar_at(root, &format!("{prefix}{path}")));
        let mut recipes: Vec<_> = found.map(ValueExpr::Path).collect();
        if matches!(path, "name" | "metadata.name") {
            recipes.push(ValueExpr::ObjectName);
        } else if matches!(path, "metadata.namespace" | "metadata.uid") {
            recipes.push(ValueExpr::Path(json_pointer(path)));
        } else if recipes.is_empty() {
            let sections = ["spec", "status"]
                .into_iter()
                .filter_map(|name| Some((name, root.property(name)?)));
            let known = sections.flat_map(|(name, schema)| {
                schema
                    .properties()
                    .iter()
                    .flat_map(move |p| [p.name.clone(), format!("{name}.{}", p.name)])
            });
            self.report
                .error(
                    span,
                    format!("the kind {kind} has no scalar field `{path}`, which {key} names"),
                )
                .help("name a field of its `spec` or `status`, such as `status.endpoint`")
                .suggest(path, known);
        }
        ValueExpr::First(recipes)
    }
}

/// Why a field has no text that an ID or another object may take.
fn unreadable(tree: &ResourceTree, path: &str) -> Option<&'static str> {
    let chain = tree.chain(path);
    let is_named = tree.name_source.field.value == path && tree.name_source.naming == Naming::User;
    let obstacle = chain.iter().find_map(|node| match &node.field {
        field if field.secret.is_some() => Some("is a secret"),
        field if field.source == FieldSource::Ignored && !is_named => Some("is ignored"),
        field if !field.is_single() => {
            Some("is a list or a map, or inside one; mark a list of one object `singleton`")
        }
        field
            if field.terraform_name != path.rsplit('.').next().unwrap_or(path)
                && !field.leaf.is_object() =>
        {
            Some("is inside an opaque field")
        }
        _ => None,
    });
    obstacle.or(chain
        .last()
        .filter(|node| node.field.leaf.is_object())
        .map(|_| "is an object"))
}

fn observed(tree: &ResourceTree, path: &str) -> ValueExpr {
    let chain = tree.chain(path);
    if chain.iter().all(|node| node.field.in_observation()) {
        ValueExpr::Output(pointer(&chain))
    } else {
        ValueExpr::NotCreated
    }
}

fn pointer(chain: &[&FieldNode]) -> String {
    chain
        .iter()
        .map(|node| token(&node.field.json_name))
        .collect()
}

/// Each segment is cased by itself, and one that is camel case already stays.
fn json_pointer(path: &str) -> String {
    path.split('.')
        .map(|segment| {
            if segment.contains('_') {
                token(&json_name(segment))
            } else {
                token(segment)
            }
        })
        .collect()
}

/// The pointer of a scalar in a schema. Below a free-form object, any path may be one.
fn scalar_at(root: &Schema, path: &str) -> Option<String> {
    let (mut schema, mut pointer) = (Some(root), String::new());
    for segment in path.split('.') {
        let cased = json_name(segment);
        let name = if schema.is_some_and(|schema| schema.property(&cased).is_some()) {
            &cased
        } else {
            segment
        };
        schema = match schema {
            Some(own) => match own.property(name).or(own.values.as_deref()) {
                None if !own.keeps_unknown()
                    || pointer.is_empty() && !matches!(name, "spec" | "status") =>
                {
                    return None;
                }
                next => next,
            },
            None => None,
        };
        pointer.push_str(&token(name));
    }
    (!schema
        .is_some_and(|schema| matches!(schema.json_type, Some(JsonType::Object | JsonType::Array))))
    .then_some(pointer)
}
