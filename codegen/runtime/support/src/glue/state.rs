//! Terraform's state of one resource, and the `Observation` that follows from it.

use std::fmt;

use serde_json::Value;

use super::descriptor::{Field, FieldSource, Leaf, Variant};
use super::nesting::{Path, each_terraform_object, from_terraform, member};
use super::{JsonMap, Result, scalar};

pub(super) const ATTRIBUTES: Path = Path::root("attribute");

/// The attributes of one resource. They hold secrets, so `Debug` shows none.
#[derive(Clone, PartialEq)]
pub struct State(Value);

impl State {
    /// Takes a resource's `values` from `terraform show -json`.
    pub fn from_values(values: JsonMap) -> Self {
        Self(values.into())
    }

    /// Takes the first managed resource of this variant's type from a state file.
    pub fn from_file(variant: &Variant, file: &Value) -> Option<Self> {
        let is_ours = |resource: &&Value| {
            resource["mode"] == "managed" && resource["type"] == variant.terraform_type
        };
        let resource = file["resources"].as_array()?.iter().find(is_ours)?;
        let mut attributes =
            Value::Object(resource["instances"][0]["attributes"].as_object()?.clone());
        each_dynamic(&variant.fields, &mut attributes, &|wrapped| {
            *wrapped = wrapped
                .get_mut("value")
                .map(Value::take)
                .unwrap_or_default();
        });
        Some(Self(attributes))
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
        if let Some(value) = from_terraform(
            &field.layers,
            value,
            &path.member(&field.terraform_name),
            &mut leaf,
        )? {
            observed.insert(field.json_name.clone(), value);
        }
    }
    Ok(observed)
}

/// Visits the values of type `dynamic`, which only a state file wraps.
pub(super) fn each_dynamic(fields: &[Field], attributes: &mut Value, visit: &impl Fn(&mut Value)) {
    for field in fields
        .iter()
        .map(|field| field.skeleton.as_deref().unwrap_or(field))
    {
        let Some(value) = attributes
            .get_mut(&field.terraform_name)
            .filter(|_| !field.leaf.is_scalar())
        else {
            continue;
        };
        each_terraform_object(
            &field.layers,
            value,
            &ATTRIBUTES,
            &mut |leaf, _| match field.leaf {
                Leaf::Dynamic => visit(leaf),
                _ => each_dynamic(&field.fields, leaf, visit),
            },
        );
    }
}
