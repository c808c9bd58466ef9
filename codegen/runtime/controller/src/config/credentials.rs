//! `spec.credentials`: further arguments, as a JSON object, from Crossplane's sources.

use serde_json::Value as Json;
use support::glue::JsonMap;
use support::glue::descriptor::Variant;

use super::configuration::ConfigError;
use crate::cluster::{Address, SECRETS, secret, text_at};
use crate::reader::Reader;

/// `variant` has the arguments that this kind of configuration may set.
pub async fn read(
    reader: Reader<'_>,
    address: &Address,
    config: &Json,
    variant: &Variant,
) -> Result<JsonMap, ConfigError> {
    let invalid = |what: &str| ConfigError::Invalid(format!("{address}: spec.credentials {what}"));
    let credentials = &config["spec"]["credentials"];
    let needed = |pointer: &str| {
        let field = pointer[1..].replace('/', ".");
        text_at(credentials, pointer).ok_or_else(|| invalid(&format!("needs `{field}`")))
    };
    let is_tenant = !address.namespace.is_empty();
    let bytes = match text_at(credentials, "/source").unwrap_or("None") {
        "None" => return Ok(JsonMap::new()),
        "Secret" => {
            let namespace = if is_tenant {
                &address.namespace
            } else {
                needed("/secretRef/namespace")?
            };
            let holder = Address::new(&SECRETS, namespace, needed("/secretRef/name")?);
            let key = needed("/secretRef/key")?;
            let bytes = reader
                .read(&holder)
                .await?
                .and_then(|it| secret::entry(&it, key));
            bytes.ok_or_else(|| {
                ConfigError::Incomplete(format!(
                    "{address}: spec.credentials needs key `{key}` of {holder}, which does not exist"
                ))
            })?
        }
        _ if is_tenant => {
            return Err(invalid(
                "of a namespace can only have the source Secret or None",
            ));
        }
        "InjectedIdentity" => return Ok(JsonMap::new()),
        "Environment" => {
            let name = needed("/env/name")?;
            let unset = |_| invalid(&format!("names the variable {name}, which is not set"));
            std::env::var(name).map_err(unset)?.into_bytes()
        }
        "Filesystem" => {
            let path = needed("/fs/path")?;
            let unreadable =
                |error| invalid(&format!("names {path}, which cannot be read: {error}"));
            tokio::fs::read(path).await.map_err(unreadable)?
        }
        _ => return Err(invalid("has an unknown source")),
    };
    let arguments: JsonMap = serde_json::from_slice(&bytes).map_err(|_| {
        invalid("must hold a JSON object of the provider's arguments, by their Terraform names")
    })?;
    let allowed: Vec<_> = variant
        .fields
        .iter()
        .map(|it| it.terraform_name.as_str())
        .collect();
    // The key is not quoted, since it may be a secret in the wrong place.
    if arguments.keys().any(|key| !allowed.contains(&key.as_str())) {
        return Err(invalid(&format!(
            "has a key that is not one of: {}",
            allowed.join(", ")
        )));
    }
    Ok(arguments)
}
