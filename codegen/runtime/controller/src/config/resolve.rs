//! Reading the configuration that an object names.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::{Value as Json, json};
use support::glue::{Error, JsonMap, Subject};
use tokio::sync::OnceCell;

use super::configuration::{ConfigError, Configuration};
use super::place::Place;
use super::{copy, credentials, published};
use crate::catalog::{ConfigKind, Plugin};
use crate::cluster::{Address, Api, ApiError, is_being_deleted, text_at};
use crate::digest::{self, Key};
use crate::lock;
use crate::reader::Reader;
use crate::redact::Secrets;

/// What is remembered of the configurations. Each pass still reads its own from the cluster.
pub struct Configurations {
    /// Where their copies are kept.
    namespace: String,
    latest: Mutex<HashMap<Address, Arc<Latest>>>,
}

/// A configuration as it was last read.
struct Latest {
    /// Its version, and what its Secrets held.
    source: (Json, Json),
    config: Arc<Configuration>,
    is_copied: OnceCell<()>,
}

/// The configuration that an object names, and its kind.
fn named_by(
    plugin: &'static Plugin,
    object: &Json,
) -> Result<(&'static ConfigKind, Address), ConfigError> {
    let kind = text_at(object, "/spec/providerConfigRef/kind");
    let kind = kind.unwrap_or(plugin.cluster_config.definition.kind);
    let Some(found) = plugin.config_kinds().find(|it| it.definition.kind == kind) else {
        let known: Vec<_> = plugin.config_kinds().map(|it| it.definition.kind).collect();
        let known = known.join(" or ");
        return Err(ConfigError::Invalid(format!(
            "spec.providerConfigRef.kind is `{kind}`, and must be {known}"
        )));
    };
    let namespace = text_at(object, "/metadata/namespace").unwrap_or_default();
    let name = text_at(object, "/spec/providerConfigRef/name").unwrap_or("default");
    Ok((found, Address::new(&found.definition, namespace, name)))
}

impl Configurations {
    pub fn new(namespace: &str) -> Self {
        Self {
            namespace: namespace.into(),
            latest: Mutex::default(),
        }
    }

    pub async fn resolve(
        &self,
        reader: Reader<'_>,
        key: &Key,
        plugin: &'static Plugin,
        object: &Json,
    ) -> Result<Arc<Configuration>, ConfigError> {
        let (kind, address) = named_by(plugin, object)?;
        let Some(config) = reader.read(&address).await? else {
            return Err(ConfigError::Invalid(format!(
                "{address} does not exist; create it, or name another in spec.providerConfigRef"
            )));
        };
        if !is_open_to(&config, object) {
            return Err(ConfigError::Invalid(format!(
                "{address} is not for this namespace; add it to spec.allowedNamespaces there, or name another configuration"
            )));
        }
        let descriptor = kind.descriptor.get().map_err(ConfigError::Invalid)?;
        // The glue reads arguments from `forProvider`.
        let stated = config["spec"]["configuration"].as_object().cloned();
        let mut stand_in = address.blank();
        stand_in["spec"] = json!({ "forProvider": stated.unwrap_or_default() });
        let subject =
            Subject::new(descriptor, &stand_in).map_err(|error| explain(&address, error))?;

        let selector = credentials::Selector {
            reader,
            address: &address,
            spec: &config["spec"],
        };
        let given = match &descriptor.published {
            Some(rules) => published::gather(rules, &subject.variant().fields, selector).await,
            None => gather(selector, subject).await,
        };
        let given = match given {
            Err(ConfigError::Incomplete(missing)) if is_being_deleted(object) => {
                let copy = copy::read(reader.api, &self.namespace, &address).await?;
                copy.ok_or(ConfigError::Incomplete(missing))?
            }
            other => other?,
        };
        let source = (json!([config["spec"], is_being_deleted(&config)]), given);
        let mut latest = lock(&self.latest);
        if let Some(known) = latest.get(&address).filter(|it| it.source == source) {
            return Ok(known.config.clone());
        }
        let config = Arc::new(configuration(
            plugin, &address, &config, subject, &source.1, key,
        ));
        let entry = Latest {
            source,
            config: config.clone(),
            is_copied: OnceCell::new(),
        };
        latest.insert(address, Arc::new(entry));
        Ok(config)
    }

    /// Keeps a copy of a configuration that the provider has accepted.
    pub async fn keep_copy(&self, api: &Api, config: &Arc<Configuration>) -> Result<(), ApiError> {
        let latest = lock(&self.latest).get(&config.address).cloned();
        let latest = latest.filter(|it| Arc::ptr_eq(&it.config, config));
        let (Some(latest), Some(given)) = (latest, &config.to_be_copied) else {
            return Ok(());
        };
        let write = || copy::write(api, &self.namespace, &config.address, given);
        latest.is_copied.get_or_try_init(write).await.copied()
    }

    /// For a configuration that is gone.
    pub async fn forget(&self, api: &Api, config: &Address) -> Result<(), ApiError> {
        lock(&self.latest).remove(config);
        api.delete(&copy::address(&self.namespace, config)).await
    }
}

/// A name that ends in `*` stands for all that start so.
fn is_open_to(config: &Json, object: &Json) -> bool {
    let (Some(allowed), Some(namespace)) = (
        config["spec"]["allowedNamespaces"].as_array(),
        text_at(object, "/metadata/namespace"),
    ) else {
        return true;
    };
    let matches = |name: &str| {
        name.strip_suffix('*')
            .map_or(name == namespace, |start| namespace.starts_with(start))
    };
    allowed.iter().filter_map(Json::as_str).any(matches)
}

fn configuration(
    plugin: &'static Plugin,
    address: &Address,
    config: &Json,
    subject: Subject,
    given: &Json,
    key: &Key,
) -> Configuration {
    static VARIABLES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
        let text = |it: std::ffi::OsString| it.to_string_lossy().into_owned();
        std::env::vars_os()
            .map(|(name, value)| (text(name), text(value)))
            .collect()
    });
    let part = |name: &str| given[name].as_object().cloned().unwrap_or_default();
    let mut arguments = part("credentials");
    arguments.extend(part("configuration"));
    let arguments = Json::Object(arguments);

    let variant = subject.variant();
    let marked = variant.expose_secrets(&arguments);
    let mut secrets = Secrets::of_environment();
    marked
        .iter()
        .chain([&given["credentials"]])
        .for_each(|value| secrets.add(value));

    let plain = variant
        .fields
        .iter()
        .filter(|field| field.secret.is_none() && field.leaf.is_scalar());
    let entry = |name: &String| Some((name.clone(), arguments.get(name)?.clone()));
    let public: JsonMap = plain
        .filter_map(|field| entry(&field.terraform_name))
        .collect();
    let variables = if address.namespace.is_empty() {
        &VARIABLES[..]
    } else {
        &[]
    };
    let reads_secrets = !marked.is_empty()
        || config["spec"]["credentials"]["source"] == "Secret"
        || config["spec"]["credentials"].is_null() && !part("credentials").is_empty();
    Configuration {
        plugin,
        address: address.clone(),
        digest: key.digest(&arguments),
        public: public.into(),
        secrets,
        to_be_copied: reads_secrets.then(|| given.clone()),
        is_being_deleted: is_being_deleted(config),
        place: Place::of(address.to_string(), &arguments, &marked, variables, key),
        spec_digest: digest::of(&config["spec"]),
        arguments,
    }
}

/// The arguments from `spec.configuration` and from `spec.credentials`, under those names.
async fn gather(
    selector: credentials::Selector<'_>,
    subject: Subject<'_>,
) -> Result<Json, ConfigError> {
    let (reader, address) = (selector.reader, selector.address);
    let inputs = subject
        .inputs(&reader)
        .await
        .map_err(|error| explain(address, error))?;
    let arguments = subject
        .arguments(&inputs)
        .map_err(|error| explain(address, error))?;
    let credentials = credentials::read(selector, subject.variant()).await?;
    Ok(json!({ "format": 1, "configuration": arguments.expose(), "credentials": credentials }))
}

fn explain(address: &Address, mut error: Error) -> ConfigError {
    let problems = match &mut error {
        Error::Invalid(problems) => &mut problems[..],
        Error::Secret(problem) => std::slice::from_mut(problem),
        _ => &mut [],
    };
    for problem in problems {
        problem.path = problem
            .path
            .replacen("spec.forProvider", "spec.configuration", 1);
    }
    match error {
        Error::Secret(_) => ConfigError::Incomplete(format!("{address}: {error}")),
        _ => ConfigError::Invalid(format!("{address}: {error}")),
    }
}
