//! From an object to its Terraform configuration.

use std::fmt;

use serde_json::{Value, json};

use super::descriptor::{Field, FieldSource, Leaf, Presence};
use super::nesting::{FOR_PROVIDER, Path, each_terraform_object, member, to_terraform};
use super::resolve::{is_binding, is_optional};
use super::subject::is_being_deleted;
use super::value_expr::Evaluated;
use super::{Error, Inputs, JsonMap, Result, Subject, ValueExpr, scalar};

/// The label of every resource block. An object's name may not be a valid one.
pub const RESOURCE_LABEL: &str = "this";

/// One resource block of a `.tf.json` file. It holds secrets, so `Debug` shows only its type.
#[derive(Clone, PartialEq)]
pub struct Configuration {
    terraform_type: String,
    body: Value,
}

impl Configuration {
    /// The Terraform resource type.
    pub fn terraform_type(&self) -> &str {
        &self.terraform_type
    }

    /// The block's body, with secret values in clear text.
    pub fn expose(&self) -> &Value {
        &self.body
    }

    /// The content of a `.tf.json` file with this one block, with secret values in clear text.
    pub fn expose_document(&self) -> Value {
        json!({ "resource": { &self.terraform_type: { RESOURCE_LABEL: self.body } } })
    }
}

impl fmt::Debug for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Configuration")
            .field("terraform_type", &self.terraform_type)
            .finish_non_exhaustive()
    }
}

impl Subject<'_> {
    /// Validates the object and builds its resource block.
    ///
    /// Unless the object is being deleted the block has `prevent_destroy`, so a change that needs
    /// a replacement fails rather than losing data.
    pub fn configuration(&self, inputs: &Inputs) -> Result<Configuration> {
        let merged = self.merged();
        self.validate_merged(&merged.parameters)?;
        let mut body = self.arguments(&merged.parameters, inputs)?;
        escape_all(&mut body);
        let mut lifecycle = json!({ "prevent_destroy": !is_being_deleted(self.object) });
        if !merged.ignore_changes.is_empty() {
            lifecycle["ignore_changes"] = merged.ignore_changes.into();
        }
        body["lifecycle"] = lifecycle;
        Ok(Configuration {
            terraform_type: self.variant.terraform_type.clone(),
            body,
        })
    }

    /// The arguments in Terraform form, not yet escaped.
    pub(super) fn arguments(&self, parameters: &Value, inputs: &Inputs) -> Result<Value> {
        let builder = ArgumentBuilder {
            subject: *self,
            inputs,
            needs_inputs: self.policies()?.needs_inputs(),
        };
        builder
            .object(&self.variant.fields, parameters, &FOR_PROVIDER)
            .map(Value::Object)
    }
}

struct ArgumentBuilder<'a> {
    subject: Subject<'a>,
    inputs: &'a Inputs,
    needs_inputs: bool,
}

impl ArgumentBuilder<'_> {
    fn object(&self, fields: &[Field], parameters: &Value, path: &Path) -> Result<JsonMap> {
        let mut body = JsonMap::new();
        for field in fields
            .iter()
            .filter(|field| field.presence != Presence::ReadOnly)
        {
            let value = match &field.source {
                FieldSource::Spec => self.given(field, parameters, path)?,
                FieldSource::Name(recipe) => self.fed(field, recipe)?,
                FieldSource::Directive(key) => {
                    self.fed(field, &ValueExpr::Annotation(key.clone()))?
                }
                FieldSource::Labels => self.labels(),
                FieldSource::Location
                | FieldSource::Injected
                | FieldSource::Unsent
                | FieldSource::Ignored => None,
            };
            if let Some(value) = value {
                body.insert(field.terraform_name.clone(), value);
            }
        }
        Ok(body)
    }

    fn given(&self, field: &Field, parameters: &Value, parent: &Path) -> Result<Option<Value>> {
        let path = parent.member(&field.json_name);
        let value = member(parameters, &field.json_name);
        if (field.reference.is_some() || field.fallback.is_some())
            && !value.is_some_and(scalar::is_filled)
        {
            // A Ref that an optional Selector stored is optional too.
            let is_forgiven = field
                .reference_keys()
                .any(|key| is_optional(&parameters[key]));
            let awaited = field
                .reference_keys()
                .find(|key| !is_forgiven && is_binding(&parameters[*key]));
            if let Some(key) = awaited.filter(|_| !is_being_deleted(self.subject.object)) {
                return Err(Error::Pending(parent.member(key).to_string()));
            }
            if let Some(fallback) = &field.fallback {
                return self.fed(field, fallback);
            }
        }
        match value {
            Some(reference) if field.secret.is_some() => {
                let mut secret = self
                    .subject
                    .secret_value(field, reference, self.inputs, &path)?;
                fill_objects(field, &mut secret);
                Ok(Some(secret))
            }
            Some(value) => to_terraform(&field.layers, value, &path, &mut |leaf, path| {
                self.leaf(field, leaf, path)
            }),
            None if field.implied => {
                let is_fed = |body: &Value| {
                    body.as_object()
                        .is_some_and(|body| body.values().any(scalar::is_filled))
                };
                let mut leaf =
                    |empty: &Value, path: &Path| Ok(self.leaf(field, empty, path)?.filter(is_fed));
                to_terraform(&field.layers, &json!({}), &path, &mut leaf)
            }
            None => Ok(None),
        }
    }

    fn leaf(&self, field: &Field, value: &Value, path: &Path) -> Result<Option<Value>> {
        if field.leaf.is_object() {
            let mut body = self.object(&field.fields, value, path)?;
            fill_members(field, &mut body);
            return Ok(Some(body.into()));
        }
        let mut value = match field.sent_as {
            Some(leaf) => scalar::convert(value, leaf).ok_or_else(|| unconvertible(path, leaf))?,
            None => value.clone(),
        };
        if let Some(skeleton) = &field.skeleton {
            fill_objects(skeleton, &mut value);
        }
        Ok(Some(value))
    }

    fn fed(&self, field: &Field, recipe: &ValueExpr) -> Result<Option<Value>> {
        let leaf = field.sent_as.unwrap_or(field.leaf);
        let is_needed = field.presence == Presence::Required && self.needs_inputs;
        match recipe.follow(self.subject.context(self.inputs))? {
            Evaluated::Found(text) => {
                let origin = match recipe {
                    ValueExpr::Annotation(key) => format!("the annotation `{key}`"),
                    _ => String::new(),
                };
                let fault = || {
                    unconvertible(
                        if origin.is_empty() {
                            &field.terraform_name
                        } else {
                            &origin
                        },
                        leaf,
                    )
                };
                scalar::convert(&text.into(), leaf)
                    .map(Some)
                    .ok_or_else(fault)
            }
            Evaluated::Absent(name)
                if is_needed || matches!(field.source, FieldSource::Name(_)) =>
            {
                Err(Error::invalid(
                    &field.json_name,
                    format!("needs a value for `{name}`"),
                ))
            }
            Evaluated::Absent(_) | Evaluated::NotCreated => Ok(None),
        }
    }

    /// Keys with a prefix belong to Kubernetes tools, and clouds refuse the `/`.
    fn labels(&self) -> Option<Value> {
        let labels = self.subject.object["metadata"]["labels"].as_object()?;
        let own = labels.iter().filter(|(key, _)| !key.contains('/'));
        let own: JsonMap = own
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        (!own.is_empty()).then_some(own.into())
    }
}

fn unconvertible(path: impl ToString, leaf: Leaf) -> Error {
    Error::invalid(
        path,
        if leaf == Leaf::Bool {
            "must be `true` or `false`"
        } else {
            "must be a number"
        },
    )
}

/// Terraform takes an `object` type only with every member present.
fn fill_members(field: &Field, body: &mut JsonMap) {
    if field.leaf == Leaf::Object {
        for member in field.fields.iter().filter(|member| member.in_terraform()) {
            body.entry(&member.terraform_name).or_insert(Value::Null);
        }
    }
}

/// The same at every depth of a value that the user wrote in Terraform's form.
fn fill_objects(field: &Field, value: &mut Value) {
    each_terraform_object(&field.layers, value, &FOR_PROVIDER, &mut |object, _| {
        let Value::Object(body) = object else { return };
        fill_members(field, body);
        for member in field.fields.iter().filter(|member| member.leaf.is_object()) {
            if let Some(value) = body.get_mut(&member.terraform_name) {
                fill_objects(member, value);
            }
        }
    });
}

/// Makes a text literal for `.tf.json`, where every string and key is a template.
pub fn escape(text: &str) -> String {
    if !text.contains("${") && !text.contains("%{") {
        return text.into();
    }
    if !text.contains('\r') {
        return text.replace("${", "$${").replace("%{", "%%{");
    }
    // Terraform misreads escapes near a carriage return, but never an interpolated literal.
    let literal = |c: char| match c {
        '$' | '%' | '\r' => format!("${{\"{}\"}}", c.escape_default()),
        _ => c.into(),
    };
    text.chars().map(literal).collect()
}

/// The same for every string and key of a value.
pub fn escape_all(value: &mut Value) {
    match value {
        Value::String(text) if text.contains('{') => *text = escape(text),
        Value::Array(items) => items.iter_mut().for_each(escape_all),
        Value::Object(members) => {
            members.values_mut().for_each(escape_all);
            if members.keys().any(|key| key.contains('{')) {
                *members = std::mem::take(members)
                    .into_iter()
                    .map(|(key, value)| (escape(&key), value))
                    .collect();
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}
