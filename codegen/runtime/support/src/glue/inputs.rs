//! What an object's configuration needs from other objects: Secrets and its namespace.

use std::collections::BTreeMap;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::cluster::namespace_annotations;
use super::descriptor::{Field, Gvk, Scope, SecretForm};
use super::masking::{MASK, redact};
use super::nesting::{FOR_PROVIDER, Path, each_leaf, member};
use super::subject::{is_being_deleted, namespace_of};
use super::value_expr::{Context, Evaluated};
use super::{Cluster, Error, JsonMap, Problem, Result, Subject, scalar};

/// The Secrets and namespace annotations of one object. `Debug` shows no secret value.
#[derive(Clone, Default)]
pub struct Inputs {
    pub(super) namespace_annotations: Value,
    pub(super) provider_arguments: Value,
    /// The decoded data of each Secret, by namespace and name.
    secrets: BTreeMap<(String, String), BTreeMap<String, Vec<u8>>>,
    masked: bool,
}

impl Inputs {
    /// The same inputs, with [`MASK`] for every secret value, present or not.
    #[must_use]
    pub fn masked(self) -> Self {
        Self {
            secrets: BTreeMap::new(),
            masked: true,
            ..self
        }
    }

    /// The same inputs, with the provider's arguments for `{{provider.NAME}}`. None may be secret.
    #[must_use]
    pub fn with_provider_arguments(self, provider_arguments: Value) -> Self {
        Self {
            provider_arguments,
            ..self
        }
    }

    /// Masks these secrets in a text from elsewhere, such as a provider's error.
    pub fn redact(&self, text: &str) -> String {
        let values = self.secrets.values().flat_map(BTreeMap::values);
        redact(
            text,
            values.filter_map(|bytes| std::str::from_utf8(bytes).ok()),
        )
    }

    fn text(&self, secret: &(String, String), key: &str, path: &Path) -> Result<String> {
        let fault = |what: &str| {
            let (namespace, name) = secret;
            Error::Secret(Problem::new(
                path,
                format!("needs key `{key}` of Secret {namespace}/{name}, which {what}"),
            ))
        };
        let bytes = self
            .data(secret, path)?
            .get(key)
            .ok_or_else(|| fault("is missing"))?;
        String::from_utf8(bytes.clone()).map_err(|_| fault("is not UTF-8 text"))
    }

    fn data(&self, secret: &(String, String), path: &Path) -> Result<&BTreeMap<String, Vec<u8>>> {
        let (namespace, name) = secret;
        self.secrets.get(secret).ok_or_else(|| {
            Error::Secret(Problem::new(
                path,
                format!("needs Secret {namespace}/{name}, which does not exist"),
            ))
        })
    }
}

impl fmt::Debug for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inputs")
            .field("secrets", &self.secrets.keys())
            .finish_non_exhaustive()
    }
}

impl<'a> Subject<'a> {
    pub(super) fn context(&self, inputs: &'a Inputs) -> Context<'a> {
        Context {
            provider: &inputs.provider_arguments,
            ..Context::new(self.object, &inputs.namespace_annotations)
        }
    }

    /// Fetches the Secrets that the spec names, and the namespace if the kind inherits from it.
    pub async fn inputs(&self, cluster: &impl Cluster) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        if self.inherits_parent() {
            inputs.namespace_annotations = namespace_annotations(cluster, self.object).await?;
        }
        let mut names = Vec::new();
        self.named_secrets(&self.variant.fields, &self.merged().parameters, &mut names);
        names.sort();
        names.dedup();
        for (namespace, name) in names {
            if let Some(secret) = cluster
                .get(&Gvk::core("Secret"), Some(&namespace), &name)
                .await?
            {
                inputs
                    .secrets
                    .insert((namespace, name), secret_data(&secret));
            }
        }
        Ok(inputs)
    }

    /// Whether the kind has parents and the object names none. Only then is its namespace read,
    /// which Crossplane's role does not allow.
    fn inherits_parent(&self) -> bool {
        let (parents, own) = (
            &self.variant.parents,
            Context::new(self.object, &Value::Null),
        );
        let is_named = |field: &Field| {
            let fallback = field.fallback.as_ref().map(|expr| expr.follow(own));
            let sides = [self.for_provider(), self.init_provider()];
            sides
                .iter()
                .any(|side| scalar::is_filled(&side[&field.json_name]))
                || matches!(fallback, Some(Ok(Evaluated::Found(_))))
        };
        let mut fields = self.variant.fields.iter();
        !parents.is_empty()
            && !fields.any(|field| parents.contains(&field.terraform_name) && is_named(field))
    }

    fn named_secrets(&self, fields: &[Field], object: &Value, names: &mut Vec<(String, String)>) {
        for field in fields
            .iter()
            .filter(|field| field.secret.is_some() || field.leaf.is_object())
        {
            match (member(object, &field.json_name), field.secret) {
                (None, _) => {}
                (Some(Value::Array(refs)), Some(_)) => {
                    names.extend(refs.iter().map(|r| self.secret_name(r)))
                }
                (Some(reference), Some(_)) => names.push(self.secret_name(reference)),
                (Some(value), None) => {
                    let mut visit = |item, _: &Path| self.named_secrets(&field.fields, item, names);
                    each_leaf(&field.layers, value, &FOR_PROVIDER, &mut visit).ok();
                }
            }
        }
    }

    /// A namespaced kind reads only its own namespace.
    pub(super) fn secret_name(&self, reference: &Value) -> (String, String) {
        let namespace = match self.descriptor.scope {
            Scope::Namespaced => namespace_of(self.object),
            Scope::Cluster => reference["namespace"].as_str(),
        };
        (
            namespace.unwrap_or("default").into(),
            reference["name"].as_str().unwrap_or_default().into(),
        )
    }

    /// The value behind an `xSecretRef`, in Terraform form.
    pub(super) fn secret_value(
        &self,
        field: &Field,
        reference: &Value,
        inputs: &Inputs,
        path: &Path,
    ) -> Result<Value> {
        let form = field.secret_form();
        let references = reference
            .as_array()
            .map_or(std::slice::from_ref(reference), Vec::as_slice);
        let is_whole = |r: &Value| {
            r["name"].is_string() && (form == SecretForm::TextMap || r["key"].is_string())
        };
        if reference.is_array() != (form == SecretForm::TextList)
            || !references.iter().all(is_whole)
        {
            return Err(Error::invalid(
                path,
                "does not have the form of its Secret reference",
            ));
        }
        let mask = || match form {
            SecretForm::Text | SecretForm::Json => json!(MASK),
            SecretForm::TextList => json!(vec![MASK; references.len()]),
            SecretForm::TextMap => json!({ MASK: MASK }),
        };
        if inputs.masked {
            return Ok(mask());
        }
        let text = |r: &Value| {
            inputs.text(
                &self.secret_name(r),
                r["key"].as_str().unwrap_or_default(),
                path,
            )
        };
        let value = match form {
            SecretForm::Text => text(reference).map(Value::String),
            SecretForm::TextList => references.iter().map(text).collect(),
            SecretForm::TextMap => {
                let secret = self.secret_name(reference);
                let entry =
                    |key: &String| Ok((key.clone(), inputs.text(&secret, key, path)?.into()));
                let entries = inputs
                    .data(&secret, path)
                    .and_then(|data| data.keys().map(entry).collect());
                entries.map(|entries: JsonMap| entries.into())
            }
            SecretForm::Json => text(reference).and_then(|text| {
                let fault = |_| Error::Secret(Problem::new(path, "needs JSON text in its Secret"));
                serde_json::from_str(&text).map_err(fault)
            }),
        };
        match value {
            // Secrets often go first when a namespace is deleted, and a destroy does not use them.
            Err(_) if is_being_deleted(self.object) && form == SecretForm::Json => Ok(Value::Null),
            Err(_) if is_being_deleted(self.object) => Ok(mask()),
            value => value,
        }
    }
}

/// The decoded entries of a Secret, as stored or as written in a manifest.
pub(super) fn secret_data(secret: &Value) -> BTreeMap<String, Vec<u8>> {
    let entries = |key: &str| {
        let entries = secret[key].as_object().into_iter().flatten();
        entries.filter_map(|(key, value)| Some((key.clone(), value.as_str()?)))
    };
    let stored =
        entries("data").filter_map(|(key, text)| Some((key, BASE64_STANDARD.decode(text).ok()?)));
    stored
        .chain(entries("stringData").map(|(key, text)| (key, text.into())))
        .collect()
}
