//! Terraform's state of one resource, and the `Observation` that follows from it.

use std::fmt;

use serde_json::Value;

use super::descriptor::{Field, FieldSource, Leaf, Variant};
use super::nesting::{Path, from_terraform, member};
use super::{JsonMap, Result, scalar};

pub(super) const ATTRIBUTES: Path = Path::root("attribute");

/// The attributes of one resource. They hold secrets, so `Debug` shows none.
#[derive(Clone, PartialEq)]
pub struct State(pub(super) Value);

impl State {
    /// Takes plain attribute values, such as a resource's `values` from `terraform show -json`.
    pub fn from_values(values: JsonMap) -> Self {
        Self(values.into())
    }

    /// The attributes, with secret values in clear text.
    pub fn expose(&self) -> &Value {
        &self.0
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("State").finish_non_exhaustive()
    }
}

impl Variant {
    /// The whole of `status.atProvider`. It holds no secret and no null.
    pub fn observation(&self, state: &State, location: Option<&str>) -> Result<Value> {
        let mut observed = observe(&self.fields, &state.0, &ATTRIBUTES)?;
        if let Some(location) = location.filter(|_| self.locality.is_some()) {
            observed.entry("location").or_insert(location.into());
        }
        Ok(observed.into())
    }
}

impl Field {
    /// A value of the field with the collections that Kubernetes shows. `leaf` converts what is
    /// inside them, or leaves it out.
    pub fn reshaped(
        &self,
        value: &Value,
        leaf: &mut dyn FnMut(&Value) -> Option<Value>,
    ) -> Result<Option<Value>> {
        let path = ATTRIBUTES.member(&self.terraform_name);
        from_terraform(&self.layers, value, &path, &mut |it, _| Ok(leaf(it)))
    }

    /// One scalar of the field as a spec would hold it. `None` if that would change the value.
    pub fn spelled(&self, value: &Value) -> Option<Value> {
        let is_exact = |it: &Value| !it.as_number().is_some_and(scalar::may_be_rounded);
        scalar::convert(value, self.leaf).filter(is_exact)
    }

    /// A value of the field as `status.atProvider` would show it.
    pub fn observed(&self, value: &Value) -> Result<Value> {
        let holder = serde_json::json!({ &self.terraform_name: value });
        let mut observed = observe(std::slice::from_ref(self), &holder, &ATTRIBUTES)?;
        Ok(observed.remove(&self.json_name).unwrap_or_default())
    }
}

fn observe(fields: &[Field], attributes: &Value, path: &Path) -> Result<JsonMap> {
    let mut observed = JsonMap::new();
    for field in fields
        .iter()
        .filter(|field| field.in_observation() && field.source != FieldSource::Location)
    {
        let Some(value) = member(attributes, &field.terraform_name) else {
            continue;
        };
        let mut leaf = |value: &Value, path: &Path| match field.leaf {
            Leaf::Block | Leaf::Nested | Leaf::Object => {
                Ok(Some(observe(&field.fields, value, path)?.into()))
            }
            Leaf::Dynamic | Leaf::Opaque => Ok(Some(value.clone())),
            Leaf::String | Leaf::Number | Leaf::Integer | Leaf::Bool => {
                Ok(scalar::convert(value, field.leaf))
            }
        };
        let path = path.member(&field.terraform_name);
        let Some(mut value) = from_terraform(&field.layers, value, &path, &mut leaf)? else {
            continue;
        };
        if let Value::Object(entries) = &mut value
            && !field.secret_keys.is_empty()
        {
            entries.retain(|key, _| !field.secret_keys.contains(key));
        }
        observed.insert(field.json_name.clone(), value);
    }
    Ok(observed)
}
