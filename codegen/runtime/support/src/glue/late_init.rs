//! Late initialisation: unset fields of `forProvider` take the values that the provider chose.

use serde_json::Value;

use super::descriptor::{Field, FieldSource, Leaf, Presence, Relation};
use super::nesting::{FOR_PROVIDER, Path, each_leaf, from_terraform, member};
use super::state::ATTRIBUTES;
use super::{Action, JsonMap, Result, State, Subject, scalar};

impl Field {
    /// For a field such as `tags_all`, the `tags` that it follows from. In a spec it would undo edits to that.
    pub fn summed_up<'a>(&self, siblings: &'a [Self]) -> Option<&'a Self> {
        let source = self.terraform_name.strip_suffix("_all")?;
        siblings.iter().find(|it| it.terraform_name == source)
    }

    /// Whether the mapping asks for late initialisation of the field, or of one inside it.
    pub fn asks_for_late_init(&self) -> bool {
        self.late_initialize || self.fields.iter().any(Self::asks_for_late_init)
    }
}

impl Subject<'_> {
    /// The members to add to `forProvider`. A field that either side sets is never entered, and
    /// nothing is added that would break a constraint or a relation.
    pub fn late_initialization(&self, state: &State) -> Result<JsonMap> {
        if !self.policies()?.allow(Action::LateInitialize) {
            return Ok(JsonMap::new());
        }
        let parameters = self.merged().parameters;
        let parents = &self.variant.parents;
        let mut additions = Vec::new();
        for field in &self.variant.fields {
            // A resource in a folder also reports its organization, which would be a second parent.
            let is_rival = parents.len() > 1 && parents.contains(&field.terraform_name);
            let is_set = field.keys().any(|key| member(&parameters, key).is_some());
            if is_rival || is_set || field.summed_up(&self.variant.fields).is_some() {
                continue;
            }
            if let Copied::Value(value) = copy(field, state.expose(), &ATTRIBUTES)?
                && !is_zero(&value)
            {
                additions.push((field, value));
            }
        }
        while let Some(index) = self.offending_addition(&parameters, &additions) {
            additions.remove(index);
        }
        let entry = |(field, value): (&Field, Value)| (field.json_name.clone(), value);
        Ok(additions.into_iter().map(entry).collect())
    }

    /// The last addition that takes part in a relation which the additions would break.
    fn offending_addition(
        &self,
        parameters: &Value,
        additions: &[(&Field, Value)],
    ) -> Option<usize> {
        let relations = &self.variant.relations;
        if relations.is_empty() || additions.is_empty() {
            return None;
        }
        let mut extended = parameters.as_object().cloned().unwrap_or_default();
        for (field, value) in additions {
            extended.insert(field.json_name.clone(), value.clone());
        }
        let extended = Value::Object(extended);
        let holds = |relation: &Relation, object| {
            let within: Vec<_> = relation.within.split_terminator('.').collect();
            holds_below(relation, &within, &self.variant.fields, object)
        };
        let mut broken = relations
            .iter()
            .filter(|relation| !holds(relation, &extended));
        broken.find_map(|relation| {
            let paths: Vec<_> = relation.paths().collect();
            let takes_part = |field: &Field| {
                paths
                    .iter()
                    .any(|path| path.split('.').next() == Some(&field.terraform_name))
            };
            additions.iter().rposition(|(field, _)| takes_part(field))
        })
    }
}

/// Whether a relation holds in each object at the path `within`.
fn holds_below(relation: &Relation, within: &[&str], fields: &[Field], object: &Value) -> bool {
    let Some((name, rest)) = within.split_first() else {
        return relation.holds(|path| is_set(fields, object, path));
    };
    let mut holds = true;
    if let Some(field) = fields.iter().find(|field| field.terraform_name == *name)
        && let Some(value) = member(object, &field.json_name)
    {
        let mut visit = |item, _: &Path| holds &= holds_below(relation, rest, &field.fields, item);
        each_leaf(&field.layers, value, &FOR_PROVIDER, &mut visit).ok();
    }
    holds
}

/// Whether the provider may be sent a value at a dotted path.
fn is_set(fields: &[Field], object: &Value, path: &str) -> bool {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let Some(field) = fields.iter().find(|field| field.terraform_name == name) else {
        return false;
    };
    if rest.is_empty() {
        return field.is_fed()
            || field.default.is_some()
            || field.keys().any(|key| member(object, key).is_some());
    }
    member(object, &field.json_name)
        .is_some_and(|value| is_set(&field.fields, value.get(0).unwrap_or(value), rest))
}

enum Copied {
    Value(Value),
    Nothing,
    /// The parent cannot be copied either: without this member it would mean something else.
    Withheld,
}

fn copy(field: &Field, attributes: &Value, path: &Path) -> Result<Copied> {
    if field.source != FieldSource::Spec || field.presence == Presence::ReadOnly {
        return Ok(Copied::Nothing);
    }
    let observed = &attributes[&field.terraform_name];
    let left_out = |matters: bool| {
        let matters = matters || field.presence == Presence::Required;
        Ok(if matters {
            Copied::Withheld
        } else {
            Copied::Nothing
        })
    };
    if field.secret.is_some() || !field.secret_keys.is_empty() {
        return left_out(!is_zero(observed));
    }
    if field.skip_late_init || field.unreadable || field.leaf == Leaf::Opaque {
        return left_out(false);
    }
    let mut is_whole = true;
    let mut leaf = |value: &Value, path: &Path| {
        let copied = copy_leaf(field, value, path)?;
        is_whole &= copied.is_some();
        Ok(copied)
    };
    let path = path.member(&field.terraform_name);
    let Some(value) = from_terraform(&field.layers, observed, &path, &mut leaf)? else {
        return left_out(!is_whole && !is_zero(observed));
    };
    let rules = field.constraints.as_ref();
    if !is_whole || rules.is_some_and(|rules| rules.broken_by(&value).is_some()) {
        return left_out(!is_zero(observed));
    }
    Ok(Copied::Value(value))
}

/// One scalar or object in Kubernetes form. `None` if it cannot be copied as it is.
fn copy_leaf(field: &Field, value: &Value, path: &Path) -> Result<Option<Value>> {
    if value.as_number().is_some_and(scalar::may_be_rounded) {
        return Ok(None);
    }
    if field.leaf.is_scalar() {
        return Ok(scalar::convert(value, field.leaf));
    }
    if !field.leaf.is_object() {
        return Ok(Some(value.clone()));
    }
    // The schema does not say which members of an `object` type are required, so a zero may be.
    let keeps_zeros = field.leaf == Leaf::Object;
    let mut object = JsonMap::new();
    for member in &field.fields {
        match copy(member, value, path)? {
            Copied::Value(value)
                if keeps_zeros || member.presence == Presence::Required || !is_zero(&value) =>
            {
                object.insert(member.json_name.clone(), value);
            }
            Copied::Value(_) | Copied::Nothing => {}
            Copied::Withheld => return Ok(None),
        }
    }
    Ok(Some(object.into()))
}

/// Whether a value is one that older providers report for "unset".
pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::Object(members) => members.is_empty(),
        Value::Null | Value::String(_) | Value::Array(_) => !scalar::is_filled(value),
    }
}
