//! Starting a provider's process for one configuration.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use support::glue::template::DATA_PREFIX;
use tfplugin::{Binary, JsonForm, Launch, Provider};
use tokio::sync::OnceCell;

use super::process::Schemas;
use crate::catalog::{ManagedKind, Plugin};
use crate::config::Configuration;

/// A provider's binary.
pub struct Installed {
    pub binary: Binary,
    /// The resource types and data sources whose schemas are kept.
    types: HashSet<&'static str>,
    /// The first process is asked, and the others share its answer.
    schemas: OnceCell<Arc<Schemas>>,
}

impl Installed {
    /// Finds the binary, and refuses one that is not of the snapshot's version.
    pub fn find(
        plugin: &Plugin,
        kinds: &[&'static ManagedKind],
        folder: &Path,
    ) -> Result<Self, String> {
        let kinds = kinds.iter().filter(|it| it.plugin.name == plugin.name);
        Ok(Self {
            binary: find_binary(plugin, folder)?,
            types: kinds
                .flat_map(|it| [it.terraform_types, it.data_sources].concat())
                .map(|name| name.strip_prefix(DATA_PREFIX).unwrap_or(name))
                .collect(),
            schemas: OnceCell::new(),
        })
    }

    /// An error may quote the configuration's secrets.
    pub async fn start(
        &self,
        launch: &Launch,
        config: &Configuration,
    ) -> Result<(Provider, Arc<Schemas>), String> {
        let provider = Provider::start(launch).await;
        let provider = provider.map_err(|error| error.to_string())?;
        let schemas = self.configure(&provider, config).await;
        Ok((provider, schemas.map_err(|error| error.to_string())?))
    }

    async fn configure(
        &self,
        provider: &Provider,
        config: &Configuration,
    ) -> Result<Arc<Schemas>, tfplugin::Error> {
        let mut was_asked = false;
        let ask = async || {
            was_asked = true;
            let is_wanted = |name: &str| self.types.contains(name);
            let schema = provider.schema_of(&is_wanted).await?;
            let mut identities = provider.identity_schemas().await?;
            identities.retain(|name, _| is_wanted(name));
            Ok::<_, tfplugin::Error>(Arc::new(Schemas {
                provider: schema,
                identities,
            }))
        };
        let schemas = self.schemas.get_or_try_init(ask).await?;
        if !was_asked {
            provider.prepare(schemas.provider.capabilities).await?;
        }
        let block = &schemas.provider.provider.block;
        let arguments = block.value_from_json(&config.arguments, JsonForm::Plain)?;
        provider.validate_config(block, &arguments).await?;
        provider.configure(block, &arguments).await?;
        Ok(schemas.clone())
    }
}

pub fn find_binary(plugin: &Plugin, folder: &Path) -> Result<Binary, String> {
    // Terraform and OpenTofu keep one provider under different hosts.
    let without_host = plugin
        .source
        .split_once('/')
        .map_or(plugin.source, |(_, rest)| rest);
    let found = Binary::find(folder, plugin.source, plugin.version)
        .or_else(|error| Binary::find(folder, without_host, plugin.version).map_err(|_| error));
    found.map_err(|error| {
        let version = plugin.version.map(|version| format!(" {version}"));
        format!(
            "{error}; the kinds were generated from {}{}, so put that in --plugin-dir",
            plugin.source,
            version.unwrap_or_default()
        )
    })
}
