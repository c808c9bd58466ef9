//! Provider configurations: from an object's `providerConfigRef` to a provider's arguments.

mod credentials;
pub mod guard;
pub mod usage;

use serde_json::{Value as Json, json};
use support::glue::{Error, JsonMap, Subject};

use crate::catalog::{ConfigKind, Plugin};
use crate::cluster::{Address, ApiError, Reader, SECRETS, is_being_deleted, secret, text_at};
use crate::digest;
use crate::record::Place;
use crate::redact::Secrets;
use crate::runtime::Runtime;

const COPY_TYPE: &str = "provider.codegen/configuration";
const COPY_KEY: &str = "arguments.json";

/// A configuration with its Secrets read. It has no `Debug`.
pub struct Configuration {
    pub plugin: &'static Plugin,
    pub address: Address,
    /// By Terraform name.
    pub arguments: Json,
    /// Of the arguments.
    pub digest: String,
    /// The arguments that are not secret, which templates may read.
    pub public: Json,
    pub secrets: Secrets,
    /// Some argument came from a Secret, which could be deleted too early.
    reads_secrets: bool,
    /// As [`gather`] gave them.
    given: Json,
    pub is_being_deleted: bool,
    pub place: Place,
    /// Digests of its address and of its spec.
    pub identity: [String; 2],
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{0}")]
    Invalid(String),
    /// A Secret that it needs is missing.
    #[error("{0}")]
    Incomplete(String),
    #[error(transparent)]
    Api(#[from] ApiError),
}

/// The configuration that an object names, and its kind.
pub fn named_by(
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

/// Reads the configuration of an object.
pub async fn resolve(
    reader: Reader<'_>,
    plugin: &'static Plugin,
    object: &Json,
) -> Result<Configuration, ConfigError> {
    let (kind, address) = named_by(plugin, object)?;
    let Some(config) = reader.read(&address).await? else {
        return Err(ConfigError::Invalid(format!(
            "{address} does not exist; create it, or name another in spec.providerConfigRef"
        )));
    };
    let descriptor = kind.descriptor.get().map_err(ConfigError::Invalid)?;
    // The glue reads arguments from `forProvider`.
    let stated = config["spec"]["configuration"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    let mut stand_in = address.blank();
    stand_in["spec"] = json!({ "forProvider": stated });
    let subject = Subject::new(descriptor, &stand_in).map_err(|error| explain(&address, error))?;

    let given = match gather(reader, &address, &config, subject).await {
        Err(ConfigError::Incomplete(missing)) if is_being_deleted(object) => {
            let copy = read_copy(reader.runtime, &address).await?;
            copy.ok_or(ConfigError::Incomplete(missing))?
        }
        other => other?,
    };
    let mut secrets = Secrets::default();
    secrets.add(&given["credentials"]);
    let mut arguments = given["credentials"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    arguments.extend(
        given["configuration"]
            .as_object()
            .cloned()
            .unwrap_or_default(),
    );
    let secret_values = subject.variant().expose_secrets(&given["configuration"]);
    secret_values.iter().for_each(|value| secrets.add(value));

    let fields = subject.variant().fields.iter();
    let plain = fields.filter(|field| field.secret.is_none() && field.leaf.is_scalar());
    let plain: Vec<_> = plain.map(|field| &field.terraform_name).collect();
    let public_part = |arguments: &Json| {
        let entry = |name: &&String| Some(((*name).clone(), arguments.get(name)?.clone()));
        Json::Object(plain.iter().filter_map(entry).collect::<JsonMap>())
    };
    let arguments = Json::Object(arguments);
    Ok(Configuration {
        plugin,
        digest: digest::of(&arguments),
        public: public_part(&arguments),
        arguments,
        secrets,
        reads_secrets: !secret_values.is_empty()
            || config["spec"]["credentials"]["source"] == "Secret",
        is_being_deleted: is_being_deleted(&config),
        place: Place {
            config: address.to_string(),
            settings: digest::of(&config["spec"]),
        },
        identity: [
            digest::of(&address.key()),
            digest::of(&(&*address.namespace, &config["spec"])),
        ],
        given,
        address: address.clone(),
    })
}

/// The arguments from `spec.configuration` and from `spec.credentials`, under those names.
async fn gather(
    reader: Reader<'_>,
    address: &Address,
    config: &Json,
    subject: Subject<'_>,
) -> Result<Json, ConfigError> {
    let inputs = subject
        .inputs(&reader)
        .await
        .map_err(|error| explain(address, error))?;
    let arguments = subject
        .arguments(&inputs)
        .map_err(|error| explain(address, error))?;
    let credentials = credentials::read(reader, address, config, subject.variant()).await?;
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

/// Deleting a namespace removes a configuration's Secrets before the objects that need them. So
/// the last arguments that worked are kept in the provider's namespace, for deletions alone.
pub fn copy_address(runtime: &Runtime, config: &Address) -> Address {
    let name = format!("config-{}", digest::of(&config.key()));
    Address::new(&SECRETS, &runtime.namespace, &name)
}

async fn read_copy(runtime: &Runtime, config: &Address) -> Result<Option<Json>, ApiError> {
    let copy = runtime.api.get(&copy_address(runtime, config)).await?;
    let bytes = copy.and_then(|copy| secret::entry(&copy, COPY_KEY));
    Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

impl Configuration {
    pub async fn keep_copy(&self, runtime: &Runtime) -> Result<(), ApiError> {
        if !self.reads_secrets
            || read_copy(runtime, &self.address).await?.as_ref() == Some(&self.given)
        {
            return Ok(());
        }
        let address = copy_address(runtime, &self.address);
        let mut copy = address.blank();
        copy["type"] = COPY_TYPE.into();
        copy["metadata"]["annotations"] =
            json!({ "provider.codegen/object": self.address.to_string() });
        copy["data"] = json!({ COPY_KEY: secret::encode(self.given.to_string()) });
        runtime.api.put(&address, &copy).await.map(drop)
    }
}
