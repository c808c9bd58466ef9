//! The last arguments of a configuration that worked.
//!
//! Deleting a namespace removes a configuration's Secrets before the objects that need them. So a
//! copy is kept in the provider's namespace, for deletions alone.

use serde_json::{Value as Json, json};

use crate::cluster::{Address, Api, ApiError, SECRETS, secret};
use crate::digest;

const SECRET_TYPE: &str = "provider.codegen/configuration";
const KEY: &str = "arguments.json";

pub fn address(namespace: &str, config: &Address) -> Address {
    let name = format!("config-{}", digest::of(&config.key()));
    Address::new(&SECRETS, namespace, &name)
}

pub async fn read(api: &Api, namespace: &str, config: &Address) -> Result<Option<Json>, ApiError> {
    let copy = api.get(&address(namespace, config)).await?;
    let bytes = copy.and_then(|copy| secret::entry(&copy, KEY));
    Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
}

pub async fn write(
    api: &Api,
    namespace: &str,
    config: &Address,
    given: &Json,
) -> Result<(), ApiError> {
    if read(api, namespace, config).await?.as_ref() == Some(given) {
        return Ok(());
    }
    let address = address(namespace, config);
    let mut copy = address.blank();
    copy["type"] = SECRET_TYPE.into();
    copy["metadata"]["annotations"] = json!({ "provider.codegen/object": config.to_string() });
    copy["data"] = json!({ KEY: secret::encode(given.to_string()) });
    api.put(&address, &copy).await.map(drop)
}
