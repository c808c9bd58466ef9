//! Late initialisation: unset fields of `forProvider` take the values that the provider chose.

use serde_json::Value;

use super::descriptor::{Field, FieldSource, Leaf, Presence};
use super::nesting::{Path, from_terraform, member};
use super::state::ATTRIBUTES;
use super::{Action, JsonMap, Result, State, Subject, scalar};

impl Subject<'_> {
    /// The members to add to `forProvider`. A field that either side sets is never entered.
    pub fn late_initialization(&self, state: &State) -> Result<JsonMap> {
        let mut additions = JsonMap::new();
        if !self.policies()?.allow(Action::LateInitialize) {
            return Ok(additions);
        }
        let is_set = |field: &Field| {
            let sides = [self.for_provider(), self.init_provider()];
            field
                .keys()
                .any(|key| sides.iter().any(|side| member(side, key).is_some()))
        };
        // A resource in a folder also reports its organization, which would be a second parent.
        let is_rival = |field: &Field| {
            self.variant.parents.len() > 1 && self.variant.parents.contains(&field.terraform_name)
        };
        for field in self
            .variant
            .fields
            .iter()
            .filter(|field| !is_set(field) && !is_rival(field))
        {
            if let Copied::Value(value) = copy(field, state.expose(), &ATTRIBUTES)? {
                additions.extend((!is_zero(&value)).then(|| (field.json_name.clone(), value)));
            }
        }
        Ok(additions)
    }
}

enum Copied {
    Value(Value),
    Nothing,
    /// The parent cannot be copied either: without this member it would mean something else.
    Withheld,
}

fn copy(field: &Field, attributes: &Value, path: &Path) -> Result<Copied> {
    let is_input = field.source == FieldSource::Spec && field.presence != Presence::ReadOnly;
    let value = member(attributes, &field.terraform_name);
    let is_required = field.presence == Presence::Required;
    if !is_input {
        return Ok(Copied::Nothing);
    }
    if field.secret.is_some()
        || field.skip_late_init
        || field.unreadable
        || field.leaf == Leaf::Opaque
    {
        let matters =
            is_required || field.secret.is_some() && value.is_some_and(|value| !is_zero(value));
        return Ok(if matters {
            Copied::Withheld
        } else {
            Copied::Nothing
        });
    }
    let mut withheld = false;
    let mut leaf = |value: &Value, path: &Path| {
        if !field.leaf.is_object() {
            return Ok(if field.leaf.is_scalar() {
                scalar::convert(value, field.leaf)
            } else {
                Some(value.clone())
            });
        }
        let mut object = JsonMap::new();
        for member in &field.fields {
            match copy(member, value, path)? {
                Copied::Value(value)
                    if member.presence == Presence::Required || !is_zero(&value) =>
                {
                    object.insert(member.json_name.clone(), value);
                }
                Copied::Value(_) | Copied::Nothing => {}
                Copied::Withheld => withheld = true,
            }
        }
        Ok(Some(object.into()))
    };
    let copied = from_terraform(
        &field.layers,
        value.unwrap_or(&Value::Null),
        &path.member(&field.terraform_name),
        &mut leaf,
    )?;
    Ok(match copied {
        _ if withheld => Copied::Withheld,
        Some(value) => Copied::Value(value),
        None if is_required => Copied::Withheld,
        None => Copied::Nothing,
    })
}

/// Older providers report these for "unset".
fn is_zero(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::Object(members) => members.is_empty(),
        Value::Null | Value::String(_) | Value::Array(_) => !scalar::is_filled(value),
    }
}
