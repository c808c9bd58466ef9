//! The `terraform` block, and a `provider` block for each configuration in use.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use super::body::{Body, Variables};
use super::hcl::{Block, Expr};
use super::survey::Surveyed;
use crate::cluster::Address;
use crate::commands::names::{self, Wish};

/// By the address of the configuration.
pub struct Providers<'a>(BTreeMap<&'a Address, Provider<'a>>);

pub struct Provider<'a> {
    /// One of the objects that use it.
    user: &'a Surveyed,
    name: String,
    alias: Option<String>,
}

impl<'a> Providers<'a> {
    pub fn of(all: &'a [Surveyed]) -> Self {
        let users = BTreeMap::from_iter(all.iter().map(|it| (&it.config.address, it)));
        let wishes = users.iter().map(|(address, user)| Wish {
            scope: user.config.plugin.source,
            text: format!("{} {}", address.namespace, address.name),
            identity: format!("{} {address}", address.definition.group),
        });
        let aliases = names::identifiers(&Vec::from_iter(wishes));
        let mut local_names = BTreeMap::<&str, String>::new();
        let provider = |((address, user), alias): ((&'a Address, &'a Surveyed), String)| {
            let source = user.config.plugin.source;
            let last = source.rsplit('/').next().unwrap_or(source);
            let free = names::numbered(last, "-", |it| local_names.values().any(|own| own == it));
            let name = local_names.entry(source).or_insert(free).clone();
            let alias = Some(alias).filter(|it| it != "default");
            (address, Provider { user, name, alias })
        };
        Self(std::iter::zip(users, aliases).map(provider).collect())
    }

    pub fn get(&self, resource: &Surveyed) -> Option<&Provider<'a>> {
        self.0.get(&resource.config.address)
    }

    pub fn blocks(&self, variables: &mut Variables) -> Vec<Block> {
        let mut required = Block::new("required_providers", &[]);
        let plugins =
            BTreeMap::from_iter(self.0.values().map(|it| (&it.name, it.user.config.plugin)));
        for (name, plugin) in plugins {
            let version = plugin.version.map(|it| ("version".into(), Expr::text(it)));
            let members =
                std::iter::once(("source".into(), Expr::text(plugin.source))).chain(version);
            required = required.with(name, Expr::Map(members.collect()));
        }
        let mut settings = Block::new("terraform", &[]);
        settings.blocks.push(required);
        std::iter::once(settings)
            .chain(self.0.values().map(|it| it.block(variables)))
            .collect()
    }
}

impl Provider<'_> {
    /// What a resource of this type has to name as its `provider`, unless Terraform infers that.
    pub fn reference(&self, terraform_type: &str) -> Option<String> {
        match &self.alias {
            Some(alias) => Some(format!("{}.{alias}", self.name)),
            None => {
                Some(self.name.clone()).filter(|it| terraform_type.split('_').next() != Some(it))
            }
        }
    }

    /// As a state file has it.
    pub fn address(&self) -> String {
        let alias = String::from_iter(self.alias.iter().map(|it| format!(".{it}")));
        format!("provider[{:?}]{alias}", self.user.config.plugin.source)
    }

    fn block(&self, variables: &mut Variables) -> Block {
        let (config, mut block) = (&self.user.config, Block::new("provider", &[&self.name]));
        block
            .leading
            .extend(self.alias.iter().map(|it| ("alias".into(), Expr::text(it))));
        let mut body = Body {
            owner: &format!(
                "{} {}",
                self.name,
                self.alias.as_deref().unwrap_or_default()
            ),
            reserved: &["alias", "source", "version"],
            variables,
            is_secret: &|value| {
                config.secrets.are_in(value) || config.secrets.is_echoed_in(value, &Json::Null)
            },
            source_of_secret: &|_| None,
            source_of_value: &mut |_, _| None,
        };
        body.write(
            &mut block,
            &self.user.schemas.provider.provider.block,
            &[],
            &config.arguments,
        );
        block
    }
}
