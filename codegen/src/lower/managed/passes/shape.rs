//! The keys of `fields` that change a field's shape, name or presence.
//!
//! A provider-wide key passes quietly over a field that it cannot apply to.

use crate::diagnostics::Report;
use crate::glue::descriptor::{Field, Layer, Leaf, Presence, Secret};
use crate::lower::managed::spec::{FieldRules, Rule};
use crate::lower::managed::tree::{FieldNode, ResourceTree};
use crate::model::RuleOrigin;

pub fn apply(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    let is_key = |tree: &ResourceTree, path| super::secrets::map_entry(tree, path).is_some();
    let mut keys = Vec::new();
    // Members come before their parents, so that `opaque` sees which of them are secret.
    for (path, rules) in spec.fields.iter().rev() {
        if is_key(tree, path) {
            keys.push((path, rules));
            continue;
        }
        if let Some(span) = &rules.in_entry
            && tree.check_path(path, span, "`fields`", report)
        {
            tree.trace(path, span, "overrides the field");
        }
        if let Some(span) = &rules.in_provider
            && tree.node(path).is_some()
        {
            tree.trace(path, span, "overrides the field in every resource");
        }
        if let Some(node) = tree.node_mut(path) {
            Shaper { node, path, report }.apply(rules);
        }
    }
    for (path, rules) in keys.into_iter().filter(|(path, _)| !is_key(tree, path)) {
        if let Some(span) = rules.in_entry.as_ref().or(rules.in_provider.as_ref()) {
            report
                .error(span, format!("`{path}` is a key of a map that another rule gives another type"))
                .help("a secret key needs a plain map of strings; remove the map's `type` or `opaque`");
        }
    }
    tree.provenance.traces.sort_by(|a, b| a.path.cmp(&b.path));
}

struct Shaper<'a> {
    node: &'a mut FieldNode,
    path: &'a str,
    report: &'a mut Report,
}

impl Shaper<'_> {
    fn apply(mut self, rules: &FieldRules) {
        let field = &mut self.node.field;
        if let Some(sensitive) = &rules.sensitive {
            field.secret = sensitive
                .value
                .then(|| field.secret.unwrap_or(Secret::Sensitive));
            self.node.secrecy_is_stated = true;
        }
        if let Some(name) = &rules.rename {
            field.json_name.clone_from(&name.value);
        }
        if let Some(earlier) = &rules.moved_from {
            field.moved_from = Some(earlier.value.clone());
        }
        if let Some(identifier) = &rules.identifier {
            field.identifier = identifier.value;
        }
        if let Some(late_initialize) = &rules.late_initialize {
            field.skip_late_init = !late_initialize.value;
            field.late_initialize = late_initialize.value;
        }
        if let Some(description) = &rules.description {
            self.node.description = Some(description.value.trim().into());
        }
        self.presence(rules);
        if let Some(rule) = &rules.singleton {
            self.singleton(rule);
        }
        if let Some(rule) = &rules.scalar {
            self.scalar(rule.value.into(), &rule.origin);
        }
        if let Some(rule) = rules.opaque.as_ref().filter(|rule| rule.value) {
            self.opaque(&rule.origin);
        }
    }

    /// Reports a key that cannot apply, if the entry itself states it.
    fn misfit(&mut self, origin: &RuleOrigin, message: &str) {
        if let RuleOrigin::Entry(span) = origin {
            self.report
                .error(span, format!("`{}` {message}", self.path))
                .help("remove this key");
        }
    }

    fn presence(&mut self, rules: &FieldRules) {
        let in_schema = self.node.field.presence;
        let read_only = rules.read_only.as_ref().filter(|rule| rule.value);
        let presence = match &rules.required {
            Some(required) if required.value && in_schema == Presence::ReadOnly => {
                return self.misfit(&required.origin, "is an output, so it cannot be required");
            }
            Some(required) if required.value && read_only.is_some() => {
                self.misfit(&required.origin, "is read-only, so it cannot be required");
                Presence::ReadOnly
            }
            _ if read_only.is_some() => Presence::ReadOnly,
            Some(required) if required.value => Presence::Required,
            Some(_) if in_schema == Presence::Required => Presence::Optional,
            _ => in_schema,
        };
        if in_schema == Presence::Required
            && let Some(span) = read_only.and_then(|rule| rule.origin.span())
        {
            self.report
                .warning(
                    span,
                    format!(
                        "`{}` is required by the provider, but read-only here",
                        self.path
                    ),
                )
                .help("such a kind can only observe existing resources");
        }
        let field = &mut self.node.field;
        // An alias may have made the field optional already.
        let is_demanded = field.provider_requires || in_schema == Presence::Required;
        field.presence = presence;
        field.provider_requires = is_demanded && presence != Presence::Required;
    }

    fn singleton(&mut self, rule: &Rule<bool>) {
        let field = &mut self.node.field;
        let layers = match (field.layers.as_slice(), rule.value) {
            _ if !field.leaf.is_object() => None,
            ([Layer::List | Layer::SingletonList], true) => Some(vec![Layer::SingletonList]),
            ([Layer::Set | Layer::SingletonSet], true) => Some(vec![Layer::SingletonSet]),
            ([Layer::List | Layer::SingletonList], false) => Some(vec![Layer::List]),
            ([Layer::Set | Layer::SingletonSet], false) => Some(vec![Layer::Set]),
            ([], true) => Some(vec![]),
            ([], false) => Some(vec![Layer::Wrapper]),
            _ => None,
        };
        match layers {
            Some(layers) => field.layers = layers,
            None => self.misfit(
                &rule.origin,
                "is not an object, nor a list or set of objects",
            ),
        }
    }

    fn scalar(&mut self, shown: Leaf, origin: &RuleOrigin) {
        let field = &mut self.node.field;
        match (field.leaf, shown) {
            (real, _) if real == shown => {}
            (Leaf::Number, Leaf::Integer) => field.leaf = shown,
            (Leaf::String, _) | (Leaf::Number | Leaf::Bool, Leaf::String) => {
                field.sent_as = Some(field.leaf);
                field.leaf = shown;
            }
            _ => self.misfit(
                origin,
                "has a type whose values cannot be converted to this one",
            ),
        }
    }

    fn opaque(&mut self, origin: &RuleOrigin) {
        if let (Some(secret), Some(span)) = (first_secret(self.node), origin.span()) {
            let parent = self
                .path
                .strip_suffix(&self.node.field.terraform_name)
                .unwrap_or_default();
            let message = format!(
                "`{}` cannot be opaque, because it holds the secret `{parent}{secret}`",
                self.path
            );
            self.report
                .error(span, message)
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
