//! Usages: one small object for each managed one, which names its configuration.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use kube::api::ObjectMeta;
use serde_json::{Value as Json, json};

use crate::catalog::{Catalog, Plugin};
use crate::cluster::{Address, Api, ApiError, controlled_by, text_at, uid_of};
use crate::lock;
use crate::schedule::Queue;

/// A label, and an annotation too, since a label cannot hold every name.
const CONFIG_NAME: &str = "crossplane.io/provider-config";
const CONFIG_KIND: &str = "crossplane.io/provider-config-kind";
const LONGEST_LABEL: usize = 63;
/// A burst of new objects gives one write of `status.users`.
const COUNT_DELAY: Duration = Duration::from_secs(2);

/// The configuration that each usage names.
#[derive(Default)]
pub struct Usages(Mutex<HashMap<Address, Address>>);

impl Usages {
    /// Takes a watch's word of a usage. `None` says that it is gone.
    pub fn note(
        &self,
        queue: &Queue,
        plugin: &'static Plugin,
        usage: &Address,
        metadata: Option<&ObjectMeta>,
    ) {
        let mut usages = lock(&self.0);
        let before = usages.remove(usage);
        let now = metadata.and_then(|it| config_of(plugin, it));
        usages.extend(now.clone().map(|config| (usage.clone(), config)));
        if before != now {
            before
                .iter()
                .chain(&now)
                .for_each(|config| queue.wake(config, COUNT_DELAY));
        }
    }

    /// Those of a provider that have been heard of.
    pub fn known(&self, plugin: &Plugin) -> Vec<Address> {
        let usages = lock(&self.0);
        let own = usages
            .keys()
            .filter(|it| it.definition.key() == plugin.usage.key());
        own.cloned().collect()
    }

    pub fn count(&self, config: &Address) -> usize {
        lock(&self.0)
            .values()
            .filter(|used| *used == config)
            .count()
    }

    /// Makes sure that an object's usage names this configuration.
    pub async fn record(
        &self,
        api: &Api,
        plugin: &'static Plugin,
        object: &Json,
        config: &Address,
    ) -> Result<(), ApiError> {
        let address = address_of(plugin, object);
        if lock(&self.0).get(&address) == Some(config) {
            return Ok(());
        }
        let mut usage = manifest(&address, object, config);
        match api.create(&address, &usage).await {
            Err(ApiError::Conflict(_)) => {}
            other => return other.map(drop),
        }
        let stored = api.get(&address).await?.unwrap_or_default();
        let metadata = serde_json::from_value(stored["metadata"].clone()).unwrap_or_default();
        if config_of(plugin, &metadata).as_ref() != Some(config) {
            usage["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
            api.replace(&address, &usage).await?;
        }
        Ok(())
    }
}

pub fn address_of(plugin: &'static Plugin, object: &Json) -> Address {
    let namespace = text_at(object, "/metadata/namespace").unwrap_or_default();
    Address::new(&plugin.usage, namespace, uid_of(object))
}

/// The objects whose usages name a configuration, as the API server has them now, with their UIDs.
pub async fn users_of(
    api: &Api,
    catalog: &Catalog,
    plugin: &'static Plugin,
    config: &Address,
) -> Result<Vec<(Address, String)>, ApiError> {
    let collection = Address::new(&plugin.usage, &config.namespace, "");
    let usages = api.list(&collection, Default::default()).await?;
    let holder = |usage: &ObjectMeta| {
        let owner = usage.owner_references.as_ref()?.first()?;
        let (group, _) = owner.api_version.split_once('/')?;
        let kind = catalog.find(group, &owner.kind)?;
        let namespace = usage.namespace.as_deref().unwrap_or_default();
        Some((
            Address::new(&kind.definition, namespace, &owner.name),
            owner.uid.clone(),
        ))
    };
    let ours = usages
        .iter()
        .filter(|usage| config_of(plugin, usage).as_ref() == Some(config));
    Ok(ours.filter_map(holder).collect())
}

fn config_of(plugin: &'static Plugin, usage: &ObjectMeta) -> Option<Address> {
    // upjet's usages have only labels, and those of cluster-scoped objects name no kind.
    let label = |key: &str| usage.labels.as_ref()?.get(key);
    let kind = label(CONFIG_KIND).map_or(plugin.cluster_config.definition.kind, String::as_str);
    let kind = plugin
        .config_kinds()
        .find(|it| it.definition.kind == kind)?;
    let annotation = usage
        .annotations
        .as_ref()
        .and_then(|it| it.get(CONFIG_NAME));
    let name = annotation.or(label(CONFIG_NAME))?;
    Some(Address::new(
        &kind.definition,
        usage.namespace.as_deref().unwrap_or_default(),
        name,
    ))
}

fn manifest(address: &Address, object: &Json, config: &Address) -> Json {
    let (kind, name) = (config.definition.kind, &*config.name);
    let mut usage = address.blank();
    usage["metadata"]["labels"] = json!({ CONFIG_KIND: kind });
    if name.len() <= LONGEST_LABEL {
        usage["metadata"]["labels"][CONFIG_NAME] = name.into();
    }
    usage["metadata"]["annotations"] = json!({ CONFIG_NAME: name });
    usage["metadata"]["ownerReferences"] = json!([controlled_by(object)]);
    usage["providerConfigRef"] = json!({ "kind": kind, "name": name });
    usage["resourceRef"] = json!({
        "apiVersion": object["apiVersion"],
        "kind": object["kind"],
        "name": object["metadata"]["name"],
        "uid": uid_of(object),
    });
    usage
}
