//! The `resource`, `import` and `variable` blocks, and the state of what cannot be imported.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Value as Json, json};
use support::glue::descriptor::{FieldReference, Presence};
use support::glue::{Target, traversal};

use super::body::{Body, Variables};
use super::hcl::{Block, Expr};
use super::providers::Providers;
use super::survey::{Surveyed, Way};
use crate::cluster::Address;
use crate::commands::cycles::closing_edges;
use crate::commands::names::{self, Wish};
use crate::digest;

const UNREAD: &str = "An import does not give all of these. Once one is taken out of the list, the\nnext apply sends its value again.";

pub struct Resources<'a> {
    all: &'a [Surveyed],
    providers: &'a Providers<'a>,
    labels: Vec<String>,
    /// For each, those that it may refer to.
    targets: Vec<Vec<usize>>,
    /// By value: the resource that has it, and the attribute.
    secret_outputs: HashMap<&'a str, (usize, &'a str)>,
    /// The references that would close a circle.
    closing: HashSet<(usize, usize)>,
}

impl<'a> Resources<'a> {
    pub fn new(all: &'a [Surveyed], providers: &'a Providers<'a>) -> Self {
        let positions: HashMap<_, _> = all
            .iter()
            .enumerate()
            .map(|(index, it)| (key_of(&it.address), index))
            .collect();
        let position = |it: &Target| {
            let find = |namespace| {
                positions
                    .get(&(&*it.kind.group, &*it.kind.kind, namespace, &*it.name))
                    .copied()
            };
            find(it.namespace.as_deref().unwrap_or_default()).or_else(|| find(""))
        };
        let targets: Vec<Vec<usize>> = all
            .iter()
            .map(|it| it.targets.iter().filter_map(position).collect())
            .collect();
        let secret_outputs = secret_outputs(all);
        let mut edges = targets.clone();
        for (own, resource) in std::iter::zip(&mut edges, all) {
            let inputs = resource.variant.expose_secrets(&resource.fitted.arguments);
            own.extend(
                inputs
                    .iter()
                    .filter_map(|it| Some(secret_outputs.get(it.as_str()?)?.0)),
            );
        }
        Self {
            all,
            providers,
            labels: labels(all),
            closing: closing_edges(&edges),
            targets,
            secret_outputs,
        }
    }

    pub fn resource_blocks(&self, variables: &mut Variables) -> Vec<Block> {
        (0..self.all.len())
            .map(|index| self.resource_block(index, variables))
            .collect()
    }

    pub fn import_blocks(&self) -> Vec<Block> {
        let block = |(index, resource): (usize, &Surveyed)| match &resource.way {
            Way::Import(id) => Some(
                Block::new("import", &[])
                    .with("to", Expr::Code(self.address(index)))
                    .with("id", Expr::text(id)),
            ),
            Way::State(_) => None,
        };
        self.all.iter().enumerate().filter_map(block).collect()
    }

    /// A state file of version 4.
    pub fn state(&self) -> Json {
        let entry = |(index, resource): (usize, &Surveyed)| {
            let Way::State(state) = &resource.way else {
                return None;
            };
            let dependencies =
                BTreeSet::from_iter(self.targets_of(index).map(|it| self.address(it)));
            Some(json!({
                "mode": "managed",
                "type": state.terraform_type,
                "name": self.labels[index],
                "provider": self.providers.get(resource)?.address(),
                "instances": [{
                    "schema_version": state.schema_version,
                    "attributes": state.attributes,
                    "private": state.private,
                    "dependencies": dependencies,
                }],
            }))
        };
        let resources = Vec::from_iter(self.all.iter().enumerate().filter_map(entry));
        json!({ "version": 4, "serial": 1, "lineage": digest::unique(), "outputs": {}, "resources": resources })
    }

    fn address(&self, index: usize) -> String {
        format!(
            "{}.{}",
            self.all[index].variant.terraform_type, self.labels[index]
        )
    }

    fn targets_of(&self, index: usize) -> impl Iterator<Item = usize> {
        self.targets[index]
            .iter()
            .copied()
            .filter(move |to| !self.closing.contains(&(index, *to)))
    }

    fn resource_block(&self, index: usize, variables: &mut Variables) -> Block {
        let (resource, mut unmentioned) = (
            &self.all[index],
            BTreeSet::from_iter(self.targets_of(index)),
        );
        let (variant, name) = (resource.variant, &resource.variant.terraform_type);
        let mut block = Block::new("resource", &[name, &self.labels[index]]);
        let provider = self
            .providers
            .get(resource)
            .and_then(|it| it.reference(name));
        block
            .leading
            .extend(provider.map(|it| ("provider".into(), Expr::Code(it))));
        let mut body = Body {
            owner: &self.address(index),
            reserved: &[],
            variables,
            is_secret: &|value| resource.secrets.is_echoed_in(value, &resource.public),
            source_of_secret: &|value| {
                let (to, attribute) = self.secret_outputs.get(value.as_str()?)?;
                let is_input = variant
                    .expose_secrets(&resource.fitted.arguments)
                    .contains(value);
                (is_input && !self.closing.contains(&(index, *to)))
                    .then(|| format!("{}.{attribute}", self.address(*to)))
            },
            source_of_value: &mut |reference, value| {
                let (to, attribute) = self.source_of(index, reference, value)?;
                unmentioned.remove(&to);
                Some(format!("{}.{attribute}", self.address(to)))
            },
        };
        if let Some(schema) = resource.schemas.provider.resources.get(name) {
            body.write(
                &mut block,
                &schema.block,
                &variant.fields,
                &resource.fitted.arguments,
            );
        }
        if !unmentioned.is_empty() {
            let addresses = unmentioned
                .into_iter()
                .map(|it| Expr::Code(self.address(it)));
            block
                .leading
                .push(("depends_on".into(), Expr::List(addresses.collect())));
        }
        block.blocks.extend(lifecycle(resource));
        block
    }

    /// The target and its attribute that have this value.
    fn source_of(
        &self,
        index: usize,
        reference: &FieldReference,
        value: &Json,
    ) -> Option<(usize, &str)> {
        self.targets_of(index).find_map(|to| {
            let (target, definition) = (&self.all[to], self.all[to].address.definition);
            let mut kinds = reference.targets().iter();
            let kind = kinds.find(|it| {
                it.target.kind == definition.kind && it.target.group == definition.group
            })?;
            let named = kind
                .target_field
                .as_ref()
                .unwrap_or(&target.variant.identity.field);
            let fields = target
                .variant
                .fields
                .iter()
                .filter(|it| it.secret.is_none());
            let having = fields
                .map(|it| &it.terraform_name)
                .filter(|it| target.values.expose()[it] == *value);
            Some((
                to,
                having
                    .min_by_key(|it| (*it != named, *it != "id"))?
                    .as_str(),
            ))
        })
    }
}

pub fn variable_blocks(variables: &Variables) -> Vec<Block> {
    let block = |(name, value): (&String, &Json)| {
        // With `any`, the value of a `TF_VAR_` variable is read as an expression.
        let r#type = if value.is_array() || value.is_object() {
            "any"
        } else {
            "string"
        };
        Block::new("variable", &[name])
            .with("type", Expr::Code(r#type.into()))
            .with("sensitive", (&json!(true)).into())
    };
    variables.0.iter().map(block).collect()
}

fn lifecycle(resource: &Surveyed) -> Option<Block> {
    let (mut block, fitted) = (Block::new("lifecycle", &[]), &resource.fitted);
    if !fitted.ignored.is_empty() {
        let paths = fitted.ignored.iter().map(|it| Expr::Code(traversal(it)));
        block = block.with("ignore_changes", Expr::List(paths.collect()));
        block.comment = fitted.has_unread.then_some(UNREAD);
    }
    if !resource.may_delete {
        block = block.with("prevent_destroy", (&json!(true)).into());
    }
    Some(block).filter(|it| !it.is_empty())
}

fn key_of(address: &Address) -> (&str, &str, &str, &str) {
    (
        address.definition.group,
        address.definition.kind,
        &address.namespace,
        &address.name,
    )
}

/// The namespace is a part of each only if the objects are in several.
fn labels(all: &[Surveyed]) -> Vec<String> {
    let namespaces = BTreeSet::from_iter(
        all.iter()
            .map(|it| &it.address.namespace)
            .filter(|it| !it.is_empty()),
    );
    let wishes = all.iter().map(|it| Wish {
        scope: &it.variant.terraform_type,
        text: match namespaces.len() {
            0 | 1 => it.address.name.to_string(),
            _ => format!("{} {}", it.address.namespace, it.address.name),
        },
        identity: format!("{:?}", key_of(&it.address)),
    });
    names::identifiers(&Vec::from_iter(wishes))
}

/// By value. A short one could be an input's by chance.
fn secret_outputs(all: &[Surveyed]) -> HashMap<&str, (usize, &str)> {
    const SHORTEST: usize = 8;
    let mut outputs = HashMap::new();
    for (index, resource) in all.iter().enumerate() {
        let fields = resource.variant.fields.iter();
        for field in fields.filter(|it| it.secret.is_some() && it.presence == Presence::ReadOnly) {
            let text = resource.values.expose()[&field.terraform_name].as_str();
            if let Some(text) = text.filter(|it| it.len() >= SHORTEST) {
                outputs
                    .entry(text)
                    .or_insert((index, field.terraform_name.as_str()));
            }
        }
    }
    outputs
}
