//! A kind's example: the least that its first variant needs, with values that the provider takes.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::declared::Declared;
use super::tree::{Fallback, FieldNode, ResourceTree, Role};
use super::views;
use crate::glue::EXTERNAL_NAME;
use crate::glue::descriptor::{FieldSource, Locality, Naming, Presence, Relation, RelationRule};
use crate::lower::{admission, example};
use crate::model::schema::{Keyword, Property, Schema};

/// Meeting one relation can bring another into play.
const MAX_ROUNDS: usize = 4;

/// `parameters` is the variant's own schema, which may require more than the CRD can.
pub fn manifest(
    declared: &Declared,
    tree: &ResourceTree,
    version: &str,
    parameters: &Schema,
) -> Value {
    let mut parameters = parameters.clone();
    for path in extra_inputs(tree) {
        mark_needed(&mut parameters, &tree.chain(&path));
    }
    for (path, rules) in &tree.spec.fields {
        if let Some(text) = &rules.example
            && tree.role(path) == Some(Role::Input)
        {
            suggest(&mut parameters, &tree.chain(path), text);
        }
    }
    let parameters = Property {
        needed: true,
        ..parameters.named("forProvider")
    };
    let root = Schema::object([Schema::object([parameters]).named("spec")]);
    let mut manifest = example::manifest(&declared.names, version, declared.scope, &root);
    if let Some(locality) = tree.spec.locality.as_deref() {
        manifest["spec"]["forProvider"]["location"] = match locality {
            Locality::Global => "global",
            Locality::Regional => "europe-west1",
            Locality::Zonal => "europe-west1-b",
        }
        .into();
    }
    for node in &tree.nodes {
        feed(tree, node, &mut manifest);
    }
    manifest
}

/// Gives a field that metadata feeds a value of its type.
fn feed(tree: &ResourceTree, node: &FieldNode, manifest: &mut Value) {
    let field = &node.field;
    if !node.field.is_fed() || !node.is_scalar() {
        return;
    }
    let schema = views::input_scalar(field);
    let text = || crate::glue::scalar::text(&example::value(&schema)).unwrap_or_default();
    let named = &tree.spec.identity.external_name;
    let is_chosen = named.naming == Naming::User && named.field.value == field.terraform_name;
    let metadata = &mut manifest["metadata"];
    match &field.source {
        FieldSource::Directive(key)
            if field.presence == Presence::Required && field.default.is_none() =>
        {
            metadata["annotations"][key] = text().into();
        }
        FieldSource::Name(_) if admission::refusal(&schema, &metadata["name"]).is_some() => {
            if is_chosen {
                metadata["annotations"][EXTERNAL_NAME] = text().into();
            } else {
                metadata["name"] = text().into();
            }
        }
        _ => {}
    }
}

/// The inputs that the example sets although the CRD does not require them by name.
fn extra_inputs(tree: &ResourceTree) -> BTreeSet<String> {
    let mut chooser = Chooser {
        tree,
        chosen: BTreeSet::new(),
    };
    let is_required = |path: &&String| tree.node(path).is_some_and(|node| node.field.is_needed());
    if let Some(parent) = tree.parents.iter().find(is_required) {
        chooser.chosen.insert(parent.clone());
    }
    chooser.chosen.extend(unspellable_name(tree));
    for _ in 0..MAX_ROUNDS {
        for relation in chooser.broken().collect::<Vec<_>>() {
            chooser.meet(relation);
        }
    }
    chooser.chosen
}

/// The field that falls back to the object's name, if the provider would refuse that.
fn unspellable_name(tree: &ResourceTree) -> Option<String> {
    let path = &tree.spec.identity.external_name.field.value;
    let node = tree.node(path).filter(|node| falls_back_to_name(node))?;
    let has_own_form = tree
        .spec
        .fields
        .get(path)
        .is_some_and(|it| it.example.is_some());
    let is_refused =
        admission::refusal(&views::input_scalar(&node.field), &"example".into()).is_some();
    (has_own_form || is_refused).then(|| path.clone())
}

fn falls_back_to_name(node: &FieldNode) -> bool {
    matches!(node.fallback.as_deref(), Some(Fallback::Name { .. }))
}

struct Chooser<'t> {
    tree: &'t ResourceTree,
    chosen: BTreeSet<String>,
}

impl<'t> Chooser<'t> {
    fn is_set(&self, path: &str) -> bool {
        let ends = path
            .match_indices('.')
            .map(|(end, _)| end)
            .chain([path.len()]);
        std::iter::zip(self.tree.chain(path), ends).all(|(node, end)| {
            let is_named =
                matches!(node.field.source, FieldSource::Name(_)) || falls_back_to_name(node);
            let own = &path[..end];
            let is_chosen = || {
                self.chosen
                    .iter()
                    .any(|chosen| crate::text::is_within(chosen, own))
            };
            is_named || node.is_needed() || node.field.default.is_some() || is_chosen()
        })
    }

    fn is_broken(&self, relation: &Relation) -> bool {
        let within = &relation.within;
        if within.is_empty() {
            return !relation.holds(|path| self.is_set(path));
        }
        self.is_set(within) && !relation.holds(|path| self.is_set(&format!("{within}.{path}")))
    }

    fn broken(&self) -> impl Iterator<Item = &'t Relation> {
        self.tree
            .relations
            .iter()
            .filter(|relation| relation.confirmed && self.is_broken(relation))
    }

    /// Sets the inputs that a relation lacks, preferring one that breaks no other.
    fn meet(&mut self, relation: &Relation) {
        let tree = self.tree;
        let mut inputs: Vec<_> = relation
            .paths()
            .filter(|path| tree.role(path) == Some(Role::Input))
            .collect();
        match relation.rule {
            RelationRule::Conflict => {}
            RelationRule::Requires => self.chosen.extend(inputs),
            _ if relation.paths().any(|path| self.is_set(&path)) => {}
            RelationRule::AtLeastOne | RelationRule::ExactlyOne => {
                inputs.sort_by_cached_key(|path| {
                    let mut trial = Chooser {
                        tree,
                        chosen: self.chosen.clone(),
                    };
                    trial.chosen.insert(path.clone());
                    (
                        trial.broken().count(),
                        tree.node(path).map(|node| node.deprecated),
                    )
                });
                self.chosen.extend(inputs.into_iter().next());
            }
        }
    }
}

/// Makes a text the sample of a string, or of each string in a list or map, if its rules admit it.
fn suggest(parameters: &mut Schema, chain: &[&FieldNode], text: &str) {
    let found = chain.iter().try_fold(parameters, |object, node| {
        object
            .property_mut(&node.field.json_name)
            .map(Schema::element_mut)
    });
    if let Some(schema) = found
        && admission::refusal(schema, &text.into()).is_none()
    {
        schema.set(Keyword::Default, text);
    }
}

/// Has the example set a field, and each object around it.
fn mark_needed(object: &mut Schema, chain: &[&FieldNode]) {
    let mut properties = object.properties.iter_mut().flat_map(Arc::make_mut);
    if let Some((node, rest)) = chain.split_first()
        && let Some(property) = properties.find(|own| own.name == node.field.json_name)
    {
        property.needed = true;
        mark_needed(property.schema.element_mut(), rest);
    }
}
