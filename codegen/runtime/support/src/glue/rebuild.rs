//! Rebuilding a Terraform state file from what the cluster holds, so a controller needs no disk.

use serde_json::{Value, json};

use super::connection::each_secret;
use super::descriptor::{Field, FieldSource, Layer, Leaf, Secret};
use super::nesting::{Path, at_terraform_path, member, to_terraform};
use super::state::{ATTRIBUTES, each_dynamic};
use super::{ConnectionDetails, Id, Inputs, JsonMap, RESOURCE_LABEL, Result, Subject, scalar};

impl Subject<'_> {
    /// A state file for the resource, with secret values in clear text.
    ///
    /// `None` if nothing was observed yet: then the resource is imported or created. With
    /// `skipImport` a known ID is enough.
    pub fn expose_state_file(
        &self,
        inputs: &Inputs,
        details: &ConnectionDetails,
    ) -> Result<Option<Value>> {
        let fields = &self.variant.fields;
        let mut arguments = self.arguments(&self.merged().parameters, inputs)?;
        each_secret(
            fields,
            &mut arguments,
            &ATTRIBUTES,
            &mut |field, holder, _| {
                if let (Some(Secret::WriteOnly), Some(value)) =
                    (field.secret, holder.get_mut(&field.terraform_name))
                {
                    value.take();
                }
            },
        );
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
        each_secret(
            fields,
            &mut attributes,
            &ATTRIBUTES,
            &mut |field, holder, path| {
                if let (Some(value), Value::Object(holder), false) =
                    (details.restore(field, path), holder, field.unreadable)
                {
                    holder.insert(field.terraform_name.clone(), value);
                }
            },
        );
        self.restore_unreadable(&mut attributes);
        each_dynamic(fields, &mut attributes, &|value| {
            *value = json!({ "type": type_of(value), "value": value })
        });
        Ok(Some(json!({
            "version": 4,
            "serial": 1,
            "lineage": self.object["metadata"]["uid"].as_str().unwrap_or_default(),
            "outputs": {},
            "resources": [{
                "mode": "managed",
                "type": self.variant.terraform_type,
                "name": RESOURCE_LABEL,
                "provider": format!("provider[{:?}]", self.descriptor.provider),
                "instances": [{ "schema_version": self.variant.schema_version, "attributes": attributes }],
            }],
        })))
    }

    /// The annotation, as key and value, that remembers the unreadable fields after an apply.
    pub fn applied_annotation(&self, inputs: &Inputs) -> Result<Option<(String, String)>> {
        let mut paths = Vec::new();
        unreadable_paths(&self.variant.fields, "", &mut paths);
        if paths.is_empty() {
            return Ok(None);
        }
        // An unreadable block may hold a secret, which must not reach the annotation.
        let mut arguments = self.arguments(&self.merged().parameters, &inputs.clone().masked())?;
        each_secret(
            &self.variant.fields,
            &mut arguments,
            &ATTRIBUTES,
            &mut |field, holder, _| {
                holder
                    .as_object_mut()
                    .map(|holder| holder.remove(&field.terraform_name));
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
        .filter(|field| field.in_terraform() && field.source != FieldSource::Ignored)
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
                    Some(leaf) => Ok(scalar::convert(value, leaf)),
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
        attributes.insert(field.terraform_name.clone(), value.unwrap_or(absent));
    }
    Ok(attributes.into())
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

/// Arrays are tuples, since their elements may differ in type.
fn type_of(value: &Value) -> Value {
    match value {
        Value::Null => "dynamic".into(),
        Value::Bool(_) => "bool".into(),
        Value::Number(_) => "number".into(),
        Value::String(_) => "string".into(),
        Value::Array(items) => json!(["tuple", items.iter().map(type_of).collect::<Value>()]),
        Value::Object(members) => {
            json!([
                "object",
                members
                    .iter()
                    .map(|(key, value)| (key.clone(), type_of(value)))
                    .collect::<JsonMap>()
            ])
        }
    }
}
