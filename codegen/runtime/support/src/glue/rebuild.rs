//! Recovering a resource's state from what the cluster holds: its status and its connection Secret.

use serde_json::{Value, json};

use super::connection::each_secret;
use super::descriptor::{Field, FieldSource, Layer, Leaf, Secret};
use super::nesting::{Path, at_terraform_path, member, set, to_terraform};
use super::state::ATTRIBUTES;
use super::{ConnectionDetails, Id, Inputs, JsonMap, Result, State, Subject, scalar};

impl Subject<'_> {
    /// The state that the status and the connection details stand for.
    ///
    /// `None` if nothing was observed yet: then the resource is imported or created. With
    /// `skipImport` a known ID is enough. A data source has no state.
    pub fn recovered_state(
        &self,
        inputs: &Inputs,
        details: &ConnectionDetails,
    ) -> Result<Option<State>> {
        if self.variant.data_source().is_some() {
            return Ok(None);
        }
        let fields = &self.variant.fields;
        let mut arguments = self.values_of(&self.merged().parameters, inputs)?;
        each_secret(fields, &mut arguments, &ATTRIBUTES, &mut |secret| {
            if secret.field.secret == Some(Secret::WriteOnly)
                && let Some(value) = secret.holder.get_mut(secret.name)
            {
                value.take();
            }
        });
        let mut attributes = match member(&self.object["status"], "atProvider") {
            Some(observed) => rebuild(fields, observed, &arguments)?,
            None if !self.variant.identity.skip_import => return Ok(None),
            None => match self.import_id(inputs)? {
                Id::Known(id) => {
                    arguments["id"] = id.into();
                    arguments
                }
                Id::NotCreated => return Ok(None),
            },
        };
        // The published value is the one last applied, so an edited Secret shows as a change.
        each_secret(fields, &mut attributes, &ATTRIBUTES, &mut |secret| {
            if let Some(value) = details.restore(
                secret.field,
                secret.path,
                self.variant.handling.connection_keys,
            ) {
                secret.holder.insert(secret.name.into(), value);
            }
        });
        self.restore_unreadable(&mut attributes);
        Ok(Some(State(attributes)))
    }

    /// The annotation, as key and value, that remembers the unreadable fields after an apply.
    pub fn applied_annotation(&self, inputs: &Inputs) -> Result<Option<(String, String)>> {
        let mut paths = Vec::new();
        unreadable_paths(&self.variant.fields, "", &mut paths);
        if paths.is_empty() {
            return Ok(None);
        }
        // An unreadable block may hold a secret, which must not reach the annotation.
        let mut arguments = self.values_of(&self.merged().parameters, &inputs.clone().masked())?;
        each_secret(
            &self.variant.fields,
            &mut arguments,
            &ATTRIBUTES,
            &mut |secret| {
                secret.holder.remove(secret.name);
            },
        );
        let entry = |path: String| {
            at_terraform_path(&arguments, &path)
                .cloned()
                .map(|value| (path, value))
        };
        let applied: JsonMap = paths.into_iter().filter_map(entry).collect();
        Ok(Some((
            self.applied_key(),
            Value::Object(applied).to_string(),
        )))
    }

    fn applied_key(&self) -> String {
        format!("{}/mutable-but-unreadable-fields", self.descriptor.domain)
    }

    fn restore_unreadable(&self, attributes: &mut Value) {
        let annotation = self.object["metadata"]["annotations"][self.applied_key()].as_str();
        let applied: JsonMap = annotation
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_default();
        let mut paths = Vec::new();
        unreadable_paths(&self.variant.fields, "", &mut paths);
        for (path, value) in applied.into_iter().filter(|(path, _)| paths.contains(path)) {
            let slot = path.split('.').try_fold(&mut *attributes, |parent, name| {
                let parent = if parent.is_array() {
                    parent.get_mut(0)?
                } else {
                    parent
                };
                Some(parent.as_object_mut()?.entry(name).or_insert(Value::Null))
            });
            if let Some(slot) = slot {
                *slot = value;
            }
        }
    }
}

/// Observed fields come from the observation alone, so an edit to the spec shows as a change.
fn rebuild(fields: &[Field], observed: &Value, arguments: &Value) -> Result<Value> {
    let mut attributes = JsonMap::new();
    for field in fields
        .iter()
        .filter(|field| field.in_terraform() && !is_unknown(field))
    {
        let argument = &arguments[&field.terraform_name];
        let value = if field.in_observation() {
            let mut index = 0;
            let mut leaf = |value: &Value, _: &Path| {
                let argument = if argument.is_array() {
                    &argument[index]
                } else {
                    argument
                };
                index += 1;
                match field.sent_as {
                    _ if field.leaf.is_object() => {
                        rebuild(&field.fields, value, argument).map(Some)
                    }
                    Some(leaf) => Ok(scalar::for_terraform(value, leaf)),
                    None => Ok(Some(value.clone())),
                }
            };
            to_terraform(
                &field.layers,
                &observed[&field.json_name],
                &ATTRIBUTES,
                &mut leaf,
            )?
        } else {
            Some(argument.clone())
        };
        let absent = match (field.leaf, field.layers.first()) {
            (Leaf::Block, Some(Layer::Map)) => json!({}),
            (Leaf::Block, Some(layer)) if *layer != Layer::Wrapper => json!([]),
            _ => Value::Null,
        };
        let mut value = value.unwrap_or(absent);
        for key in &field.secret_keys {
            if let Some(entry) = member(argument, key) {
                set(&mut value, &[key], entry.clone());
            }
        }
        attributes.insert(field.terraform_name.clone(), value);
    }
    Ok(attributes.into())
}

/// Whether the field is neither observed nor sent.
fn is_unknown(field: &Field) -> bool {
    field.source == FieldSource::Ignored && field.default.is_none() && !field.implied
}

fn unreadable_paths(fields: &[Field], prefix: &str, paths: &mut Vec<String>) {
    for field in fields.iter().filter(|field| field.secret.is_none()) {
        if field.unreadable {
            paths.push(format!("{prefix}{}", field.terraform_name));
        } else if field.leaf.is_object() && field.is_single() {
            unreadable_paths(
                &field.fields,
                &format!("{prefix}{}.", field.terraform_name),
                paths,
            );
        }
    }
}
