//! One resource's fields as a tree, which the passes shape one after another.

use std::sync::Arc;

use super::declared::Declared;
use super::spec::ResourceSpec;
use crate::diagnostics::{Report, Span, Spanned};
use crate::glue::descriptor::{Field, FieldSource, Layer, Leaf, Presence, Relation, Secret};
use crate::glue::template::Template;
use crate::load::mapping::{GvkKey, ResourceReference, TemplateKey, Text};
use crate::load::terraform::{Attribute, ResourceSchema};
use crate::model::{AppliedRule, Provenance, RuleOrigin, Trace};
use crate::names::json_name;

/// A kind whose specs have been applied to their schemas.
pub struct KindTrees<'a> {
    pub declared: Declared<'a>,
    /// One per entry whose Terraform type exists.
    pub trees: Vec<ResourceTree>,
}

pub struct ResourceTree {
    pub spec: Arc<ResourceSpec>,
    pub schema_version: u64,
    pub description: Option<Arc<str>>,
    /// Sorted by Terraform name.
    pub nodes: Vec<FieldNode>,
    /// The top-level fields that name a parent.
    pub parents: Vec<String>,
    pub relations: Vec<Relation>,
    pub provenance: Provenance,
}

#[derive(Default)]
pub struct FieldNode {
    /// Without its members, its reference and its expressions, which are bound later from the rest of the node.
    pub field: Field,
    pub description: Option<Arc<str>>,
    pub deprecated: bool,
    /// The schema's limits on a block's items. 0 is none.
    pub min_items: u64,
    pub max_items: u64,
    /// The mapping has said whether the field is a secret.
    pub secrecy_is_stated: bool,
    /// The API server fills the default in, because the field is read straight from the spec.
    pub default_in_crd: bool,
    /// Wraps the value of a [`FieldSource::Name`].
    pub template: Option<Box<Spanned<Template>>>,
    pub fallback: Option<Box<Fallback>>,
    pub reference: Option<Box<ReferencePlan>>,
    pub children: Vec<FieldNode>,
}

/// Where an input's value comes from when the spec lacks it.
pub enum Fallback {
    Parent(ParentFallback),
    /// The external name and then the object's name, while none of these fields is set.
    Name {
        rivals: Vec<String>,
    },
}

impl Fallback {
    pub fn parent(&self) -> Option<&ParentFallback> {
        match self {
            Self::Parent(parent) => Some(parent),
            Self::Name { .. } => None,
        }
    }
}

/// The annotation that a parent field falls back to.
pub struct ParentFallback {
    pub annotation: String,
    pub template: TemplateKey,
    /// The template is a reference's, so only its `{{value}}` can be filled without a target.
    pub is_borrowed: bool,
}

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

    pub fn member_keys(&self) -> Vec<&str> {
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

/// What the API does with a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The spec has it.
    Input,
    /// Only the provider sets it.
    Output,
    /// The object's metadata feeds it.
    Fed,
    /// It is ignored, or inside something that is.
    Ignored,
    /// It is inside a secret or an opaque field, whose members the API does not show.
    Hidden,
}

impl ResourceTree {
    /// The fields as the schema has them.
    pub fn new(spec: Arc<ResourceSpec>, schema: &ResourceSchema) -> Self {
        Self {
            spec,
            schema_version: schema.version,
            description: schema.description.clone(),
            nodes: schema.attributes.iter().map(FieldNode::new).collect(),
            parents: Vec::new(),
            relations: Vec::new(),
            provenance: Provenance::default(),
        }
    }

    /// The nodes from the top down to a dotted path, as far as they exist.
    pub fn chain(&self, path: &str) -> Vec<&FieldNode> {
        self.walk(path).collect()
    }

    fn walk<'t>(&'t self, path: &str) -> impl Iterator<Item = &'t FieldNode> {
        let mut level = self.nodes.as_slice();
        path.split('.').map_while(move |name| {
            let node = &level[position(level, name).ok()?];
            level = &node.children;
            Some(node)
        })
    }

    pub fn node(&self, path: &str) -> Option<&FieldNode> {
        self.walk(path).nth(path.matches('.').count())
    }

    pub fn node_mut(&mut self, path: &str) -> Option<&mut FieldNode> {
        let name = path.rsplit('.').next()?;
        let level = self.siblings_mut(path)?;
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
                self.spec.terraform_type
            ),
        );
        error.help(if missing.starts_with(|c: char| c.is_ascii_digit()) {
            "a path has no indexes; it passes through lists"
        } else {
            "remove the rule, or name a field that this version of the provider has"
        });
        let names = level.iter().map(|node| &node.field.terraform_name);
        error.suggest_below(&prefix, missing, names);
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
        if !self.check_path(path, &path.span, key, report) {
            return None;
        }
        self.trace(path, &path.span, effect);
        self.node_mut(path)
    }

    /// The fields beside a path, or the top-level ones.
    pub fn siblings_mut(&mut self, path: &str) -> Option<&mut Vec<FieldNode>> {
        match path.rsplit_once('.') {
            Some((parent, _)) => self.node_mut(parent).map(|parent| &mut parent.children),
            None => Some(&mut self.nodes),
        }
    }

    /// `None` if there is no such field.
    pub fn role(&self, path: &str) -> Option<Role> {
        self.node(path)?;
        let chain = self.chain(path);
        let (node, parents) = chain.split_last()?;
        let any = |test: fn(&Field) -> bool| chain.iter().any(|node| test(&node.field));
        let is_closed = |parent: &&FieldNode| {
            parent.field.secret.is_some() || parent.field.leaf == Leaf::Opaque
        };
        Some(if node.field.is_fed() {
            Role::Fed
        } else if any(|field| field.source == FieldSource::Ignored) {
            Role::Ignored
        } else if parents.iter().any(is_closed) {
            Role::Hidden
        } else if any(|field| field.presence == Presence::ReadOnly) {
            Role::Output
        } else {
            Role::Input
        })
    }

    /// Marks the objects around a path as sent even if the spec lacks them, where they can be.
    pub fn imply_parents(&mut self, path: &str) {
        for (end, _) in path.match_indices('.') {
            let own = path[end + 1..].split('.').next();
            if let Some(parent) = self.node_mut(&path[..end]) {
                let is_missed = |child: &FieldNode| {
                    child.is_needed() && Some(child.field.terraform_name.as_str()) != own
                };
                parent.field.implied = !parent.children.iter().any(is_missed);
            }
        }
    }

    /// Notes a mapping line for `explain`.
    pub fn trace(&mut self, path: &str, span: &Span, effect: &'static str) {
        self.provenance.traces.push(Trace {
            path: path.into(),
            span: span.clone(),
            effect,
        });
    }

    /// Notes a rule for `explain`.
    pub fn applied(&mut self, path: &str, key: &'static str, origin: &RuleOrigin) {
        self.provenance.rules.push(AppliedRule {
            path: path.into(),
            key,
            origin: origin.clone(),
        });
    }
}

impl FieldNode {
    pub fn new(attribute: &Attribute) -> Self {
        let is_write_only = attribute.is_write_only();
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
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.field.json_name.as_str())
            .chain(self.reference.iter().flat_map(|plan| plan.keys()))
    }

    /// Whether an object that is to be created must set the field.
    pub fn is_needed(&self) -> bool {
        self.field.is_needed() && self.fallback.is_none()
    }

    /// Whether OpenAPI's `required` can say so, because nothing else can stand in for the value.
    pub fn is_always_needed(&self) -> bool {
        self.field.is_always_needed() && self.fallback.is_none() && self.reference.is_none()
    }

    pub fn is_scalar(&self) -> bool {
        self.field.layers.is_empty() && self.field.leaf.is_scalar()
    }

    pub fn is_text_map(&self) -> bool {
        self.field.layers == [Layer::Map] && self.field.leaf == Leaf::String
    }

    /// Whether the field, or one inside it, passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }
}

fn position(level: &[FieldNode], name: &str) -> Result<usize, usize> {
    level.binary_search_by(|node| node.field.terraform_name.as_str().cmp(name))
}

/// Adds a node in order. `false` if its name is taken.
pub fn insert(level: &mut Vec<FieldNode>, node: FieldNode) -> bool {
    match position(level, &node.field.terraform_name) {
        Ok(_) => false,
        Err(index) => {
            level.insert(index, node);
            true
        }
    }
}
