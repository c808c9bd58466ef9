//! A body as the `forProvider` that a user would write for it.

use std::hash::{DefaultHasher, Hash, Hasher};

use e2e::running::Space;
use serde_json::{Map, Value, json};
use support::glue::descriptor::{Field, FieldReference, Gvk, Layer, Leaf, SecretForm};

use crate::bodies::{Attributes, filled, linked_key, name_of};

pub struct Writer<'a> {
    pub space: &'a Space<'a>,
    pub known: &'a Attributes,
    /// Whether the body of this key has an object of this kind.
    pub has_object: &'a dyn Fn(&str, &Gvk) -> bool,
}

impl Writer<'_> {
    /// A link becomes a reference wherever the draft has one to that kind.
    pub fn object(&self, fields: &[Field], arguments: &Value) -> Result<Value, String> {
        let mut object = Map::new();
        for (name, value) in arguments.as_object().unwrap() {
            let field = fields.iter().find(|it| it.terraform_name == *name);
            let field = field.filter(|it| it.in_parameters());
            let field = field.ok_or(format!("the API lacks `{name}`"))?;
            let (key, value) = match self.reference(field, value) {
                Some(reference) => reference,
                None if field.secret.is_some() => (&field.json_name, self.secret(field, value)),
                None => (&field.json_name, self.value(field, &field.layers, value)?),
            };
            object.insert(key.clone(), value);
        }
        Ok(object.into())
    }

    fn value(&self, field: &Field, layers: &[Layer], value: &Value) -> Result<Value, String> {
        let Some((layer, inner)) = layers.split_first() else {
            return match (field.leaf, filled(value, self.known)) {
                (leaf, _) if leaf.is_object() => self.object(&field.fields, value),
                (Leaf::String, Value::Number(number)) => Ok(number.to_string().into()),
                (Leaf::Number | Leaf::Integer, Value::String(text)) => Ok(text.parse().unwrap()),
                (_, value) => Ok(value),
            };
        };
        let item = |value| self.value(field, inner, value);
        match (layer, value) {
            (Layer::Map, _) => {
                let entries = value.as_object().unwrap().iter();
                entries.map(|(key, it)| Ok((key, item(it)?))).collect()
            }
            (Layer::List | Layer::Set, Value::Array(items)) => items.iter().map(item).collect(),
            (Layer::List | Layer::Set | Layer::Wrapper, _) => Ok(json!([item(value)?])),
            (Layer::SingletonList | Layer::SingletonSet, _) => item(value.get(0).unwrap_or(value)),
        }
    }

    fn reference<'f>(&self, field: &'f Field, value: &Value) -> Option<(&'f String, Value)> {
        let Some(FieldReference::Direct(to)) = field.reference.as_deref() else {
            return None;
        };
        let one = |value| {
            let key = linked_key(value).filter(|key| (self.has_object)(key, &to.target))?;
            Some(json!({ "name": name_of(key) }))
        };
        let reference = match value {
            Value::Array(items) => items.iter().map(one).collect::<Option<_>>()?,
            _ => one(value)?,
        };
        Some((&to.ref_key, reference))
    }

    fn secret(&self, field: &Field, value: &Value) -> Value {
        let value = filled(value, self.known);
        let text =
            |text: &str| json!({ "name": self.store(json!({ "value": text })), "key": "value" });
        match field.secret_form() {
            SecretForm::Text => text(value.as_str().unwrap()),
            SecretForm::Json => text(&value.to_string()),
            SecretForm::TextMap => json!({ "name": self.store(value) }),
            SecretForm::TextList => {
                let items = value.as_array().unwrap().iter();
                items.map(|it| text(it.as_str().unwrap())).collect()
            }
        }
    }

    /// A Secret is named for what it holds, so that a new value is an edit of the spec.
    fn store(&self, entries: Value) -> String {
        let mut hasher = DefaultHasher::new();
        entries.to_string().hash(&mut hasher);
        let name = format!("s{:x}", hasher.finish());
        if !self.space.secret(&name).exists() {
            let secret = json!({ "metadata": { "name": name }, "stringData": entries });
            let collection = format!("/api/v1/namespaces/{}/secrets", self.space.name);
            self.space
                .stage
                .api
                .send("POST", &collection, &secret)
                .unwrap();
        }
        name
    }
}
