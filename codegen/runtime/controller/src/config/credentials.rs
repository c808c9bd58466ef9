//! `spec.credentials`: further arguments, as a JSON object, from Crossplane's sources.

use serde_json::Value as Json;
use support::glue::JsonMap;
use support::glue::descriptor::Variant;

use super::configuration::ConfigError;
use crate::cluster::{Address, SECRETS, secret, text_at};
use crate::reader::Reader;

/// A configuration, as far as it says where its credentials are.
#[derive(Clone, Copy)]
pub struct Selector<'a> {
    pub reader: Reader<'a>,
    pub address: &'a Address,
    pub spec: &'a Json,
}

impl<'a> Selector<'a> {
    pub fn source(self) -> &'a str {
        text_at(self.spec, "/credentials/source").unwrap_or("None")
    }

    pub fn invalid(self, what: &str) -> ConfigError {
        ConfigError::Invalid(format!("{}: spec.credentials {what}", self.address))
    }

    fn needed(
        self,
        holder: &'a Json,
        holder_name: &str,
        name: &str,
    ) -> Result<&'a str, ConfigError> {
        let text = holder[name].as_str().filter(|it| !it.is_empty());
        text.ok_or_else(|| self.invalid(&format!("needs `{holder_name}.{name}`")))
    }

    /// What one of Crossplane's sources gives, if it gives a text.
    pub async fn text(self) -> Result<Option<Vec<u8>>, ConfigError> {
        let credentials = &self.spec["credentials"];
        let needed = |holder, name| self.needed(&credentials[holder], holder, name);
        Ok(Some(match self.source() {
            "None" | "InjectedIdentity" => return Ok(None),
            "Secret" => self.secret_text(&credentials["secretRef"]).await?,
            "Environment" => {
                let name = needed("env", "name")?;
                let unset =
                    |_| self.invalid(&format!("names the variable {name}, which is not set"));
                std::env::var(name).map_err(unset)?.into_bytes()
            }
            "Filesystem" => self.file(needed("fs", "path")?).await?,
            _ => return Err(self.invalid("has an unknown source")),
        }))
    }

    pub async fn file(self, path: &str) -> Result<Vec<u8>, ConfigError> {
        let unreadable =
            |error| self.invalid(&format!("names {path}, which cannot be read: {error}"));
        tokio::fs::read(path).await.map_err(unreadable)
    }

    /// The key that a reference names.
    pub async fn secret_text(self, reference: &'a Json) -> Result<Vec<u8>, ConfigError> {
        let (holder, key) = (
            self.holder(reference)?,
            self.needed(reference, "secretRef", "key")?,
        );
        let entry = self.secret_entry(reference, key).await?;
        entry.ok_or_else(|| self.lacks(&holder, key))
    }

    /// `None` if the Secret is there, and lacks the key.
    pub async fn secret_entry(
        self,
        reference: &'a Json,
        key: &str,
    ) -> Result<Option<Vec<u8>>, ConfigError> {
        let holder = self.holder(reference)?;
        let found = self.reader.read(&holder).await?;
        Ok(secret::entry(
            &found.ok_or_else(|| self.lacks(&holder, key))?,
            key,
        ))
    }

    /// A tenant reads only its own namespace, whichever it names.
    fn holder(self, reference: &'a Json) -> Result<Address, ConfigError> {
        let namespace = match &*self.address.namespace {
            "" => self.needed(reference, "secretRef", "namespace")?,
            own => own,
        };
        Ok(Address::new(
            &SECRETS,
            namespace,
            self.needed(reference, "secretRef", "name")?,
        ))
    }

    fn lacks(self, holder: &Address, key: &str) -> ConfigError {
        ConfigError::Incomplete(format!(
            "{}: spec.credentials needs key `{key}` of {holder}, which does not exist",
            self.address
        ))
    }
}

/// `variant` has the arguments that this kind of configuration may set.
pub async fn read(selector: Selector<'_>, variant: &Variant) -> Result<JsonMap, ConfigError> {
    let invalid = |what: &str| selector.invalid(what);
    let is_tenant = !selector.address.namespace.is_empty();
    if is_tenant && !matches!(selector.source(), "Secret" | "None") {
        return Err(invalid(
            "of a namespace can only have the source Secret or None",
        ));
    }
    let Some(bytes) = selector.text().await? else {
        return Ok(JsonMap::new());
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
