//! The keys of `fields` that change a field's shape or role, and injected fields.
//!
//! A provider-wide override passes quietly over a field that it cannot apply to.

use std::collections::BTreeMap;

use super::tree::{FieldNode, ResourceTree, insert};
use crate::diagnostics::{Report, Spanned};
use crate::glue::descriptor::{Field, FieldSource, Layer, Leaf, Presence, Secret};
use crate::load::Provider;
use crate::load::mapping::Text;
use crate::load::overrides::FieldOverride;
use crate::load::terraform::Attribute;

pub fn apply(tree: &mut ResourceTree, provider: &Provider, report: &mut Report) {
    let resource = tree.resource.clone();
    inject(tree, provider, report);
    let (wide, own) = (&provider.file.fields.0, &resource.fields.0);
    for (path, rule) in own {
        rule.removed
            .iter()
            .for_each(|expression| keep_removed(tree, path, expression, report));
    }

    let mut rules = BTreeMap::<&str, (Option<&FieldOverride>, Option<&FieldOverride>)>::new();
    for (path, rule) in wide {
        if tree.node(path).is_some() {
            tree.trace(path, &path.span, "overrides the field in every resource");
            rules.entry(path).or_default().0 = Some(rule);
        }
    }
    for (path, rule) in own {
        if tree
            .claim(path, "`fields`", "overrides the field", report)
            .is_some()
        {
            rules.entry(path).or_default().1 = Some(rule);
        }
    }
    // Members come before their parents, so that `opaque` sees which of them are secret.
    for (path, (wide, own)) in rules.into_iter().rev() {
        let is_ignored = resource.ignores(path);
        let (Some(node), Some(base), false) = (tree.node_mut(path), wide.or(own), is_ignored)
        else {
            continue;
        };
        let rule = own.unwrap_or(base).over(base);
        Shaper {
            node,
            path,
            own,
            report,
        }
        .apply(&rule);
        node.overrides = Some(Box::new(rule));
    }
}

/// A provider-wide rule that no resource takes is most likely a slip.
pub fn check_provider_wide(provider: &Provider, report: &mut Report) {
    fn has(level: &[Attribute], path: &str) -> bool {
        let (name, rest) = path
            .split_once('.')
            .map_or((path, None), |(name, rest)| (name, Some(rest)));
        level.iter().any(|attribute| {
            attribute.name == name && rest.is_none_or(|rest| has(&attribute.members, rest))
        })
    }
    let Some(schema) = provider
        .schema
        .as_ref()
        .filter(|schema| !schema.resources.is_empty())
    else {
        return;
    };
    for (path, rule) in &provider.file.fields.0 {
        let is_injected = provider
            .file
            .injected_fields
            .0
            .iter()
            .any(|(name, _)| name == path);
        if let Some(removed) = &rule.removed {
            report
                .error(&removed.span, "`removed` would add the field to every kind")
                .help("put it in each resource's own `fields`");
        } else if !is_injected
            && !schema
                .resources
                .values()
                .any(|resource| has(&resource.attributes, path))
        {
            let names = schema
                .resources
                .values()
                .flat_map(|resource| &resource.attributes)
                .map(|attribute| &attribute.name);
            report
                .warning(
                    &path.span,
                    format!("no mapped resource has the field `{path}`"),
                )
                .help("remove the rule")
                .suggest(path, names);
        }
    }
}

fn inject(tree: &mut ResourceTree, provider: &Provider, report: &mut Report) {
    for (name, injected) in &provider.file.injected_fields.0 {
        let mut node = FieldNode::plain(name, injected.scalar.into(), FieldSource::Injected);
        if !name.contains('_') {
            node.field.json_name.clone_from(name);
        }
        node.field.presence = if injected.required {
            Presence::Required
        } else {
            Presence::Optional
        };
        node.description = injected.description.as_deref().map(Into::into);
        tree.trace(name, &name.span, "injects the field");
        if !insert(&mut tree.nodes, node) {
            report
                .error(
                    &name.span,
                    format!("`{}` has a field `{name}` of its own", tree.resource.name),
                )
                .help("shape the real field under `fields` instead");
        }
    }
}

fn keep_removed(
    tree: &mut ResourceTree,
    path: &Text,
    expression: &Spanned<serde_json::Value>,
    report: &mut Report,
) {
    let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
    let mut node = match Attribute::of_type(name.into(), expression) {
        Ok(attribute) => FieldNode::new(&Attribute {
            deprecated: true,
            ..attribute
        }),
        Err(cause) => {
            report
                .error(&expression.span, cause)
                .help("write a Terraform type, such as `string`, `bool` or `[list, number]`");
            return;
        }
    };
    node.field.source = FieldSource::Unsent;
    node.description =
        Some("The provider no longer has this field, so its value is not used.".into());
    let level = if parent.is_empty() {
        Some(&mut tree.nodes)
    } else {
        tree.node_mut(parent).map(|parent| &mut parent.children)
    };
    if level.is_some_and(|level| !insert(level, node)) {
        report
            .error(
                &expression.span,
                format!("`{}` still has the field `{path}`", tree.resource.name),
            )
            .help("take `removed` out");
    }
}

struct Shaper<'a> {
    node: &'a mut FieldNode,
    path: &'a str,
    /// The keys that the resource itself states.
    own: Option<&'a FieldOverride>,
    report: &'a mut Report,
}

impl Shaper<'_> {
    fn apply(mut self, rule: &FieldOverride) {
        let field = &mut self.node.field;
        if let Some(sensitive) = &rule.sensitive {
            field.secret = sensitive.then(|| field.secret.unwrap_or(Secret::Sensitive));
        }
        if let Some(name) = &rule.rename {
            field.json_name.clone_from(name);
        }
        field.identifier = rule.identifier.as_deref() == Some(&true);
        // The server could refuse a copied value that breaks the field's constraints.
        field.skip_late_init = rule.late_initialize.as_deref().map_or(
            field.skip_late_init || super::constraints::narrows(rule),
            |late| !late,
        );
        if let Some(description) = &rule.description {
            self.node.description = Some(description.trim().into());
        }
        self.presence(rule);
        self.singleton(rule);
        self.scalar(rule);
        self.opaque(rule);
    }

    /// Reports a key that cannot apply, unless it is provider-wide.
    fn misfit<T>(&mut self, key: fn(&FieldOverride) -> &Option<Spanned<T>>, message: &str) {
        if let Some(stated) = self.own.and_then(|own| key(own).as_ref()) {
            self.report
                .error(&stated.span, format!("`{}` {message}", self.path))
                .help("remove this key");
        }
    }

    fn presence(&mut self, rule: &FieldOverride) {
        let schema_says = self.node.field.presence;
        self.node.field.presence = match (&rule.read_only, rule.required.as_deref(), schema_says) {
            (_, Some(true), Presence::ReadOnly) => {
                return self.misfit(
                    |own| &own.required,
                    "is an output, so it cannot be required",
                );
            }
            (Some(read_only), ..) if read_only.value => {
                if schema_says == Presence::Required {
                    self.report
                        .warning(
                            &read_only.span,
                            format!(
                                "`{}` is required by the provider, but read-only here",
                                self.path
                            ),
                        )
                        .help("such a kind can only observe existing resources");
                }
                Presence::ReadOnly
            }
            (_, Some(true), _) => Presence::Required,
            (_, Some(false), Presence::Required) => Presence::Optional,
            _ => schema_says,
        };
    }

    fn singleton(&mut self, rule: &FieldOverride) {
        let Some(singleton) = &rule.singleton else {
            return;
        };
        let field = &mut self.node.field;
        field.layers = match (
            field.layers.as_slice(),
            singleton.value,
            field.leaf.is_object(),
        ) {
            ([Layer::List | Layer::SingletonList], true, true) => vec![Layer::SingletonList],
            ([Layer::Set | Layer::SingletonSet], true, true) => vec![Layer::SingletonSet],
            ([Layer::List | Layer::SingletonList], false, true) => vec![Layer::List],
            ([Layer::Set | Layer::SingletonSet], false, true) => vec![Layer::Set],
            ([], true, true) => vec![],
            ([], false, true) => vec![Layer::Wrapper],
            _ => {
                return self.misfit(
                    |own| &own.singleton,
                    "is not an object, nor a list or set of objects",
                );
            }
        };
    }

    fn scalar(&mut self, rule: &FieldOverride) {
        let Some(shown) = rule.scalar.as_deref().map(|scalar| Leaf::from(*scalar)) else {
            return;
        };
        let field = &mut self.node.field;
        match (field.leaf, shown) {
            (real, _) if real == shown => {}
            (Leaf::Number, Leaf::Integer) => field.leaf = shown,
            (Leaf::String, _) | (Leaf::Number | Leaf::Bool, Leaf::String) => {
                (field.sent_as, field.leaf) = (Some(field.leaf), shown)
            }
            _ => self.misfit(
                |own| &own.scalar,
                "has a type whose values cannot be converted to this one",
            ),
        }
    }

    fn opaque(&mut self, rule: &FieldOverride) {
        let Some(opaque) = rule.opaque.as_ref().filter(|opaque| opaque.value) else {
            return;
        };
        if let Some(secret) = first_secret(self.node) {
            let parent = self
                .path
                .strip_suffix(&self.node.field.terraform_name)
                .unwrap_or_default();
            self.report
                .error(
                    &opaque.span,
                    format!(
                        "`{}` cannot be opaque, because it holds the secret `{parent}{secret}`",
                        self.path
                    ),
                )
                .help("make the members around the secret opaque instead");
            return;
        }
        self.node.field.skeleton = skeleton(self.node).map(Box::new);
        self.node.field.outline = super::outline::of(self.node);
        let field = &mut self.node.field;
        (field.leaf, field.layers, field.sent_as) = (Leaf::Opaque, Vec::new(), None);
    }
}

fn first_secret(node: &FieldNode) -> Option<String> {
    match node.field.secret {
        Some(_) => Some(node.field.terraform_name.clone()),
        None => node
            .children
            .iter()
            .find_map(first_secret)
            .map(|inner| format!("{}.{inner}", node.field.terraform_name)),
    }
}

/// The paths to `object` types and dynamic values, which even free-form JSON must have converted.
fn skeleton(node: &FieldNode) -> Option<Field> {
    let bare = |node: &FieldNode| Field {
        terraform_name: node.field.terraform_name.clone(),
        layers: node.field.layers.clone(),
        leaf: node.field.leaf,
        ..Field::default()
    };
    let fields: Vec<_> = match node.field.leaf {
        Leaf::Opaque => return node.field.skeleton.as_deref().cloned(),
        Leaf::Object => node
            .children
            .iter()
            .map(|child| skeleton(child).unwrap_or_else(|| bare(child)))
            .collect(),
        _ => node.children.iter().filter_map(skeleton).collect(),
    };
    (!fields.is_empty() || node.field.leaf == Leaf::Dynamic).then(|| Field {
        fields,
        ..bare(node)
    })
}
