//! One entry's fields as a tree, which the keys of the entry then shape one after another.

use std::collections::HashMap;
use std::sync::Arc;

use super::entries::Entry;
use super::references::ReferencePlan;
use super::roles::{Fallback, NameSource};
use super::{overrides, references, roles, secrets};
use crate::diagnostics::{Fix, Remedy, Report, Span};
use crate::glue::descriptor::{Field, FieldSource, Layer, Leaf, Presence, Secret};
use crate::load::Provider;
use crate::load::mapping::{Resource, TemplateKey, Text};
use crate::load::overrides::FieldOverride;
use crate::load::terraform::{Attribute, ResourceSchema};
use crate::model::Trace;
use crate::names::json_name;

pub struct ResourceTree {
    pub resource: Arc<Resource>,
    pub service_host_name: Option<String>,
    pub schema_version: u64,
    pub description: Option<Arc<str>>,
    /// Sorted by Terraform name.
    pub nodes: Vec<FieldNode>,
    pub name_source: NameSource,
    /// The top-level fields that name a parent.
    pub parents: Vec<String>,
    pub traces: Vec<Trace>,
}

#[derive(Default)]
pub struct FieldNode {
    /// Without members, link and recipes, which are filled in from the rest of the node.
    pub field: Field,
    pub description: Option<Arc<str>>,
    pub deprecated: bool,
    pub min_items: u64,
    pub max_items: u64,
    pub overrides: Option<Box<FieldOverride>>,
    /// Wraps the value of a [`FieldSource::Name`].
    pub template: Box<TemplateKey>,
    pub fallback: Option<Box<Fallback>>,
    pub reference: Option<Box<ReferencePlan>>,
    pub children: Vec<FieldNode>,
}

impl ResourceTree {
    pub fn new(provider: &Provider, entry: &Entry, report: &mut Report) -> Option<Self> {
        let resource = &entry.resource;
        let schema = schema_of(provider, &resource.name, report)?;
        let mut tree = Self {
            resource: resource.clone(),
            service_host_name: entry.mapping.spec.service_host_name.clone(),
            schema_version: schema.version,
            description: schema.description.clone(),
            nodes: schema.attributes.iter().map(FieldNode::new).collect(),
            name_source: NameSource::of(resource),
            parents: Vec::new(),
            traces: Vec::new(),
        };
        tree.trace("", &resource.name.span, "maps the resource");
        tree.settle_built_ins();
        overrides::apply(&mut tree, provider, report);
        roles::apply(&mut tree, report);
        references::plan(&mut tree, entry.iam_form, report);
        roles::apply_parents(&mut tree, super::entries::domain(provider), report);
        secrets::finish(&mut tree, report);
        check_names(&tree.nodes, "", &resource.name, report);
        Some(tree)
    }

    /// The SDK adds `id` and `timeouts` to every resource, and neither is an input of the API.
    fn settle_built_ins(&mut self) {
        if let Some(timeouts) = self
            .node_mut("timeouts")
            .filter(|node| node.field.leaf == Leaf::Block)
        {
            timeouts.field.source = FieldSource::Ignored;
        }
        match self.node_mut("id") {
            Some(id) if id.field.presence == Presence::Defaulted => {
                id.field.presence = Presence::ReadOnly
            }
            Some(_) => {}
            None => {
                let mut id = FieldNode::plain("id", Leaf::String, FieldSource::Unsent);
                id.field.presence = Presence::ReadOnly;
                insert(&mut self.nodes, id);
            }
        }
    }

    /// The nodes from the top down to a dotted path, as far as they exist.
    pub fn chain(&self, path: &str) -> Vec<&FieldNode> {
        let mut level = self.nodes.as_slice();
        let step = |name| {
            let node = &level[position(level, name).ok()?];
            level = &node.children;
            Some(node)
        };
        path.split('.').map_while(step).collect()
    }

    pub fn node(&self, path: &str) -> Option<&FieldNode> {
        self.chain(path).get(path.matches('.').count()).copied()
    }

    pub fn node_mut(&mut self, path: &str) -> Option<&mut FieldNode> {
        let (parent, name) = path
            .rsplit_once('.')
            .map_or((None, path), |(parent, name)| (Some(parent), name));
        let level = match parent {
            Some(parent) => &mut self.node_mut(parent)?.children,
            None => &mut self.nodes,
        };
        position(level, name).ok().map(|index| &mut level[index])
    }

    /// Whether the path that a mapping's `key` names exists. A rule that matches nothing is an error.
    pub fn check_path(&self, path: &str, span: &Span, key: &str, report: &mut Report) -> bool {
        let chain = self.chain(path);
        let Some(missing) = path.split('.').nth(chain.len()) else {
            return true;
        };
        let level = chain.last().map_or(&self.nodes, |node| &node.children);
        let prefix: String = chain
            .iter()
            .map(|node| format!("{}.", node.field.terraform_name))
            .collect();
        let error = report.error(
            span,
            format!(
                "`{}` has no field `{path}`, which {key} names",
                self.resource.name
            ),
        );
        match crate::diagnostics::closest(
            missing,
            level.iter().map(|node| &node.field.terraform_name),
        ) {
            Some(name) => error.help(format!("did you mean `{prefix}{name}`?")),
            None if missing.starts_with(|c: char| c.is_ascii_digit()) => {
                error.help("a path has no indexes; it passes through lists")
            }
            None => {
                error.help("remove the rule, or name a field that this version of the provider has")
            }
        };
        false
    }

    /// The node that a mapping's `key` names, noting the line for `explain`.
    pub fn claim(
        &mut self,
        path: &Text,
        key: &str,
        effect: &'static str,
        report: &mut Report,
    ) -> Option<&mut FieldNode> {
        self.check_path(path, &path.span, key, report)
            .then_some(())?;
        self.trace(path, &path.span, effect);
        self.node_mut(path)
    }

    pub fn trace(&mut self, path: &str, span: &Span, effect: &'static str) {
        self.traces.push(Trace {
            path: path.into(),
            span: span.clone(),
            effect,
        });
    }
}

impl FieldNode {
    pub fn new(attribute: &Attribute) -> Self {
        let is_write_only = attribute.write_only
            || attribute.name.ends_with("_wo") && attribute.presence != Presence::ReadOnly;
        let layers = match attribute.layers.as_slice() {
            [Layer::List] if attribute.max_items == 1 => vec![Layer::SingletonList],
            [Layer::Set] if attribute.max_items == 1 => vec![Layer::SingletonSet],
            layers => layers.to_vec(),
        };
        let plain = Self::plain(&attribute.name, attribute.leaf, FieldSource::Spec);
        Self {
            field: Field {
                layers,
                presence: attribute.presence,
                secret: is_write_only
                    .then_some(Secret::WriteOnly)
                    .or(attribute.sensitive.then_some(Secret::Sensitive)),
                skip_late_init: attribute.deprecated,
                ..plain.field
            },
            description: attribute.description.clone(),
            deprecated: attribute.deprecated,
            min_items: attribute.min_items,
            max_items: attribute.max_items,
            children: attribute.members.iter().map(Self::new).collect(),
            ..plain
        }
    }

    pub fn plain(name: &str, leaf: Leaf, source: FieldSource) -> Self {
        Self {
            field: Field {
                terraform_name: name.into(),
                json_name: json_name(name),
                leaf,
                source,
                ..Field::default()
            },
            ..Self::default()
        }
    }

    /// The members that the API shows: none of a secret, an opaque or an ignored field.
    pub fn shown_children(&self) -> &[Self] {
        let is_shown = self.field.leaf.is_object()
            && self.field.secret.is_none()
            && self.field.source != FieldSource::Ignored;
        if is_shown { &self.children } else { &[] }
    }

    /// Every key that the field takes in an input struct, its own first.
    pub fn keys(&self) -> Vec<&str> {
        std::iter::once(self.field.json_name.as_str())
            .chain(self.reference.iter().flat_map(|link| link.keys()))
            .collect()
    }

    /// Whether an object that is to be created must set the field.
    pub fn is_needed(&self) -> bool {
        self.field.presence == Presence::Required
            && self.field.in_parameters()
            && self.fallback.is_none()
    }

    /// Whether OpenAPI's `required` can say so, because nothing else can stand in for the value.
    pub fn is_always_needed(&self) -> bool {
        self.is_needed() && !self.field.in_init_parameters() && self.reference.is_none()
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }
}

fn position(level: &[FieldNode], name: &str) -> Result<usize, usize> {
    level.binary_search_by(|node| node.field.terraform_name.as_str().cmp(name))
}

/// Adds a node in order. `false` if its name is taken.
pub fn insert(level: &mut Vec<FieldNode>, node: FieldNode) -> bool {
    position(level, &node.field.terraform_name)
        .map_err(|index| level.insert(index, node))
        .is_err()
}

fn schema_of<'p>(
    provider: &'p Provider,
    name: &Text,
    report: &mut Report,
) -> Option<&'p ResourceSchema> {
    let schema = provider.schema.as_ref()?;
    if schema.names.binary_search(name).is_err() {
        report
            .error(&name.span, format!("the provider's schema has no resource type `{name}`"))
            .help("remove the entry; or, if the snapshot is older or cut, refresh it with `codegen schema`")
            .suggest(name, &schema.names);
    }
    schema.resources.get(name.as_str())
}

/// Casing can give two fields one name, and a field can take the name of another's Ref.
fn check_names(level: &[FieldNode], prefix: &str, resource: &Text, report: &mut Report) {
    let mut owners = HashMap::with_capacity(level.len());
    for node in level
        .iter()
        .filter(|node| node.field.in_parameters() || node.field.in_observation())
    {
        for key in node.keys() {
            let Some(first) = owners.insert(key, node) else {
                continue;
            };
            let (a, b) = (&first.field.terraform_name, &node.field.terraform_name);
            let span = node
                .reference
                .iter()
                .chain(&first.reference)
                .map(|link| &link.span)
                .next()
                .unwrap_or(&resource.span);
            let error = report.error(
                span,
                format!(
                    "in `{resource}`, `{prefix}{a}` and `{prefix}{b}` both take the name `{key}`"
                ),
            );
            let can_rename = |node: &&FieldNode| {
                node.field.json_name == key
                    && node.field.terraform_name != key
                    && node.field.secret.is_none()
            };
            match [node, first]
                .into_iter()
                .find(can_rename)
                .map(|node| &node.field.terraform_name)
            {
                Some(name) => error.fix(vec![Fix {
                    terraform_type: resource.value.clone(),
                    path: format!("{prefix}{name}"),
                    remedy: Remedy::Rename(name.clone()),
                }]),
                None => error.help(
                    "give the reference another `key` or `selectorKey`, or `rename` one field",
                ),
            };
        }
        if !node.shown_children().is_empty() {
            check_names(
                &node.children,
                &format!("{prefix}{}.", node.field.terraform_name),
                resource,
                report,
            );
        }
    }
}
