//! Connection details: the sensitive attributes of a state, as the entries of a Secret.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt;

use serde_json::Value;

use super::descriptor::{ConnectionKeys, Field, FieldSource, Secret, SecretForm, Variant};
use super::inputs::secret_data;
use super::masking::redact;
use super::nesting::{Path, Step, at_terraform_path, each_terraform_object};
use super::state::ATTRIBUTES;
use super::template::PROVIDER_PREFIX;
use super::{JsonMap, State, scalar};

/// Starts the two hex digits of a byte that a Secret's key cannot hold.
const ESCAPE: &str = "..";

/// Secret values by key, such as `attribute.user.0.password`. `Debug` shows only the keys.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ConnectionDetails(BTreeMap<String, String>);

impl ConnectionDetails {
    /// The `type` of a connection Secret.
    pub const SECRET_TYPE: &str = "connection.crossplane.io/v1alpha1";

    /// Reads back a connection Secret, given as JSON.
    pub fn from_secret(secret: &Value) -> Self {
        let entries = secret_data(secret).into_iter();
        Self(
            entries
                .filter_map(|(key, bytes)| Some((key, String::from_utf8(bytes).ok()?)))
                .collect(),
        )
    }

    /// The entries, in clear text.
    pub fn expose(&self) -> &BTreeMap<String, String> {
        &self.0
    }

    /// Masks these secrets in a text from elsewhere, such as a provider's error.
    pub fn redact(&self, text: &str) -> String {
        redact(text, self.0.values().map(String::as_str))
    }

    fn publish(&mut self, field: &Field, value: &Value, path: &Path, keys: ConnectionKeys) {
        let mut put = |key: String, value: &Value| {
            self.0.extend(value.as_str().map(|text| (key, text.into())));
        };
        match (field.secret_form(), value) {
            (_, Value::Null) => {}
            (SecretForm::Json, _) => put(key(path), &value.to_string().into()),
            (_, Value::Array(items)) => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| put(item_key(path, &index.to_string(), keys), item));
            }
            (_, Value::Object(entries)) => {
                entries
                    .iter()
                    .for_each(|(name, entry)| put(item_key(path, name, keys), entry));
            }
            (_, _) => put(key(path), value),
        }
    }

    /// The value that was published for a field.
    pub(super) fn restore(
        &self,
        field: &Field,
        path: &Path,
        keys: ConnectionKeys,
    ) -> Option<Value> {
        let text = |path: &Path| self.0.get(&key(path));
        let value = match field.secret_form() {
            SecretForm::Text => return text(path).map(|text| text.as_str().into()),
            SecretForm::Json => return serde_json::from_str(text(path)?).ok(),
            SecretForm::TextList => (0..)
                .map_while(|index: usize| {
                    self.0
                        .get(&item_key(path, &index.to_string(), keys))
                        .cloned()
                })
                .collect(),
            SecretForm::TextMap => {
                let prefix = item_key(path, "", keys);
                let entry = |(key, text): (&String, &String)| {
                    let written = key.strip_prefix(&prefix)?;
                    let name = match keys {
                        ConnectionKeys::Escaped => unescape(written)?,
                        ConnectionKeys::Upjet => {
                            unescape(written).unwrap_or_else(|| written.into())
                        }
                    };
                    Some((name, text.as_str().into()))
                };
                Value::Object(self.0.iter().filter_map(entry).collect::<JsonMap>())
            }
        };
        (value.get(0).is_some() || value.as_object().is_some_and(|map| !map.is_empty()))
            .then_some(value)
    }
}

impl fmt::Debug for ConnectionDetails {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ConnectionDetails")
            .field(&self.0.keys())
            .finish()
    }
}

impl Variant {
    /// Every sensitive value in the state, input or output, and the keys that the mapping adds.
    /// Write-only values are never published.
    pub fn connection_details(&self, state: &State) -> ConnectionDetails {
        self.connection_details_with(state, &Value::Null)
    }

    /// The same, with the provider's arguments for templates to read. A key whose template lacks a
    /// value is left out.
    pub fn connection_details_with(&self, state: &State, provider: &Value) -> ConnectionDetails {
        let lookup = |name: &str| {
            let value = match name.strip_prefix(PROVIDER_PREFIX) {
                Some(argument) => provider.get(argument),
                None => at_terraform_path(state.expose(), name),
            };
            Ok::<_, Infallible>(value.and_then(scalar::text))
        };
        let mut details = ConnectionDetails::default();
        for (key, template) in &self.connection_details {
            if let Ok(text) = template.expand(lookup) {
                details.0.insert(key.clone(), text);
            }
        }
        let mut attributes = state.expose().clone();
        each_secret(&self.fields, &mut attributes, &ATTRIBUTES, &mut |secret| {
            if secret.field.secret == Some(Secret::Sensitive)
                && let Some(value) = secret.holder.get(secret.name)
            {
                details.publish(
                    secret.field,
                    value,
                    secret.path,
                    self.handling.connection_keys,
                );
            }
        });
        details
    }

    /// The values of all secret fields among a state's attributes, or among arguments.
    pub fn expose_secrets(&self, attributes: &Value) -> Vec<Value> {
        let mut values = Vec::new();
        each_secret(
            &self.fields,
            &mut attributes.clone(),
            &ATTRIBUTES,
            &mut |secret| {
                values.extend(secret.holder.remove(secret.name).filter(|it| !it.is_null()));
            },
        );
        values
    }
}

/// Where a secret value is, or would be, among attributes in Terraform form.
pub(super) struct SecretPlace<'a> {
    pub field: &'a Field,
    /// The object or map that holds the value.
    pub holder: &'a mut JsonMap,
    /// The value's key in the holder.
    pub name: &'a str,
    pub path: &'a Path<'a>,
}

/// Visits the place of each secret field.
pub(super) fn each_secret(
    fields: &[Field],
    attributes: &mut Value,
    path: &Path,
    visit: &mut dyn FnMut(SecretPlace),
) {
    let Value::Object(holder) = attributes else {
        return;
    };
    for field in fields {
        let name = &field.terraform_name;
        if let FieldSource::MapEntry { map, key } = &field.source {
            if let Some(Value::Object(holder)) = holder.get_mut(map) {
                let map = path.member(map);
                let path = &map.then(Step::Key(key));
                visit(SecretPlace {
                    field,
                    holder,
                    name: key,
                    path,
                });
            }
        } else if !field.in_terraform() {
            continue;
        } else if field.secret.is_some() {
            let path = &path.member(name);
            visit(SecretPlace {
                field,
                holder,
                name,
                path,
            });
        } else if let Some(value) = holder.get_mut(name).filter(|_| field.leaf.is_object()) {
            each_terraform_object(
                &field.layers,
                value,
                &path.member(name),
                &mut |object, path| {
                    each_secret(&field.fields, object, path, visit);
                },
            );
        }
    }
}

/// The key for one item of the list or map at `path`.
fn item_key(path: &Path, item: &str, keys: ConnectionKeys) -> String {
    let holder = key(path);
    if keys == ConnectionKeys::Escaped {
        return format!("{holder}.{}", escaped(item));
    }
    let holder = holder.strip_suffix('s').unwrap_or(&holder);
    // Where upjet could not write the key at all, it is escaped as usual.
    match item.bytes().all(|byte| is_plain(byte) || byte == b'.') {
        true => format!("{holder}.{item}"),
        false => format!("{holder}.{}", escaped(item)),
    }
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn escaped(text: &str) -> String {
    let byte = |byte: u8| match is_plain(byte) {
        true => char::from(byte).to_string(),
        false => format!("{ESCAPE}{byte:02X}"),
    };
    text.bytes().map(byte).collect()
}

fn key(path: &Path) -> String {
    let segment = |step| match step {
        Step::Member(text) | Step::Key(text) => escaped(text),
        Step::Index(index) => index.to_string(),
    };
    path.steps()
        .into_iter()
        .map(segment)
        .collect::<Vec<String>>()
        .join(".")
}

fn unescape(segment: &str) -> Option<String> {
    let mut parts = segment.split(ESCAPE);
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (hex, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
