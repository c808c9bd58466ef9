//! An object keeps its resource across a step in which the external name changes its meaning.
//!
//! With `resourceID`, for example, a name that stood in the spec becomes the external name, in
//! place of the ID that the provider gave. On its trip an object's names are a third part beside
//! `spec` and `status`, so that they are remembered and restored like any field.

use serde_json::{Value, json};

use super::chain::{Step, StepEnd};
use crate::glue::descriptor::{Field, FieldSource, Naming, Variant};
use crate::glue::nesting::set;
use crate::glue::value_expr::{CHOSEN_NAME, Context, EXTERNAL_NAME, ValueExpr, extract};
use crate::glue::{JsonMap, scalar};

/// The key of the part that holds the annotations in [`KEYS`].
pub(super) const NAMES: &str = "names";
pub(super) const KEYS: [&str; 2] = [EXTERNAL_NAME, CHOSEN_NAME];

/// Splits an object's metadata into its names, and the rest that templates can read.
pub(super) fn take(metadata: &Value) -> (Value, Value) {
    let annotations = metadata["annotations"].as_object();
    let (names, others): (JsonMap, JsonMap) = (annotations.into_iter().flatten())
        .map(|(key, text)| (key.clone(), text.clone()))
        .partition(|(key, _)| KEYS.contains(&key.as_str()));
    let rest = json!({ "name": metadata["name"], "annotations": others });
    (names.into(), rest)
}

/// Gives an object these names in place of its own.
pub(super) fn put(object: &mut Value, names: &Value) {
    for key in KEYS {
        if let Some(name) = names.get(key) {
            set(object, &["metadata", "annotations", key], name.clone());
        } else if let Some(Value::Object(annotations)) = object.pointer_mut("/metadata/annotations")
        {
            annotations.remove(key);
        }
    }
}

/// Names `target`, which is `source` after the step's rewrite, as its own version does.
pub(super) fn carry(step: Step, source: &Value, target: &mut Value, metadata: &Value) {
    let Some(source) = Named::new(step.from, source, metadata) else {
        return;
    };
    if let Some(value) = source.fed_value() {
        fill(step.to, target, &value);
    }
    let Some(named) = Named::new(step.to, target, metadata) else {
        return;
    };
    target[NAMES] = source.names_in(&named);
}

/// What became of the name that an object has in a field.
#[derive(Clone, Copy)]
pub(super) enum Fate {
    /// It is the external name, or only a reference gave it and the resource has it.
    Carried,
    /// The external name is the one that was observed, and the spec asks for another.
    Overruled,
    Lost,
}

/// `target` is the same object in the step's other version.
pub(super) fn fate(step: Step, source: &Value, target: &Value, metadata: &Value) -> Fate {
    let source = Named::new(step.from, source, metadata);
    let Some((source, target)) = source.zip(Named::new(step.to, target, metadata)) else {
        return Fate::Lost;
    };
    let is_as_observed = source
        .observed()
        .is_some_and(|own| target.is_named_for(&own));
    match source.stated_input() {
        Some(stated) if target.is_named_for(&stated) => Fate::Carried,
        Some(_) if is_as_observed => Fate::Overruled,
        None if is_as_observed => Fate::Carried,
        Some(_) | None => Fate::Lost,
    }
}

/// Puts the value that the other version's external name stood for in the field that holds it here.
fn fill(end: StepEnd, content: &mut Value, text: &str) -> Option<()> {
    let path = end.other_name?;
    let variant = end.descriptor.variant_of(content).ok()?;
    let field = field_at(variant, path, |field| &field.json_name)?;
    let value = scalar::convert(&text.into(), field.leaf)?;
    let is_admitted = (field.constraints.as_ref()).is_none_or(|it| it.broken_by(&value).is_none());
    let is_observed = content["status"]["atProvider"].is_object();
    for (root, is_shown) in [
        (["spec", "forProvider"], field.in_parameters()),
        (
            ["status", "atProvider"],
            field.in_observation() && is_observed,
        ),
    ] {
        if is_shown && is_admitted {
            let keys: Vec<_> = root
                .into_iter()
                .chain(path.iter().map(|it| &**it))
                .collect();
            set(content, &keys, value.clone());
        }
    }
    Some(())
}

/// An object as one version has it.
struct Named<'a> {
    variant: &'a Variant,
    object: Value,
    /// Where it has the field that the other version's external name stands for.
    other_name: &'a [String],
}

impl<'a> Named<'a> {
    fn new(end: StepEnd<'a>, content: &Value, metadata: &Value) -> Option<Self> {
        let (spec, status) = (&content["spec"], &content["status"]);
        let mut object = json!({ "metadata": metadata, "spec": spec, "status": status });
        put(&mut object, &content[NAMES]);
        Some(Self {
            variant: end.descriptor.variant_of(&object).ok()?,
            other_name: end.other_name?,
            object,
        })
    }

    /// The annotations with which `other` names this object's resource.
    fn names_in(&self, other: &Named) -> Value {
        let stated = || self.stated_input().or_else(|| self.fed_other_name());
        let value = self.observed().or_else(stated);
        let name = value.and_then(|value| other.name_for(&value));
        if let Some(own) = self.external_name() {
            let through_id = || {
                let id = self.follow(&self.variant.identity.import_id)?;
                (other.variant.identity.import_id).external_name_in(&id, other.context())
            };
            return json!({ EXTERNAL_NAME: name.or_else(through_id).as_deref().unwrap_or(own) });
        }
        // An external name would ask to adopt whatever has that name, which this object has not.
        let is_chosen = other.variant.identity.naming == Naming::User;
        match name.filter(|name| is_chosen && self.object["metadata"]["name"] != **name) {
            Some(name) => json!({ CHOSEN_NAME: name }),
            None => json!({}),
        }
    }

    /// The external name with which this version's field for it has `value`.
    fn name_for(&self, value: &str) -> Option<String> {
        let Some(template) = &self.variant.identity.template else {
            return Some(value.into());
        };
        let solved = || feed_of(self.name_field()?)?.external_name_in(value, self.context());
        solved().or_else(|| extract(template, value).ok())
    }

    /// Whether the field that the external name stands for has this value.
    fn is_named_for(&self, value: &str) -> bool {
        if let Some(fed) = self.fed_value() {
            return fed == value;
        }
        let name = self.follow(&self.variant.identity.external_name);
        name.is_some() && name == self.name_for(value)
    }

    /// What the external name gives its field, if it feeds one.
    fn fed_value(&self) -> Option<String> {
        self.follow(feed_of(self.name_field()?)?)
    }

    /// What this version's names give the field that the other version's external name stands for.
    fn fed_other_name(&self) -> Option<String> {
        let field = field_at(self.variant, self.other_name, |field| &field.json_name)?;
        self.follow(feed_of(field)?)
    }

    /// What the spec gives that field.
    fn stated_input(&self) -> Option<String> {
        let mut sides = ["forProvider", "initProvider"].into_iter();
        sides.find_map(|side| self.at(&self.object["spec"][side]))
    }

    /// What the resource has in that field.
    fn observed(&self) -> Option<String> {
        let observed = self.at(&self.object["status"]["atProvider"]);
        observed.filter(|_| self.is_status_its_own())
    }

    fn at(&self, root: &Value) -> Option<String> {
        let value = (self.other_name.iter()).try_fold(root, |own, key| own.get(key))?;
        scalar::text(value).filter(|text| !text.is_empty())
    }

    /// After the external name is edited, the status is of another resource until the next reconcile.
    fn is_status_its_own(&self) -> bool {
        let Some(name) = self.external_name() else {
            return true;
        };
        let identity = &self.variant.identity;
        if identity.naming == Naming::User {
            let id = self.object["status"]["atProvider"]["id"].as_str();
            return id.is_some_and(|id| id.contains(name));
        }
        let unnamed = json!({ "spec": self.object["spec"], "status": self.object["status"] });
        let observed = (identity.external_name).follow(Context::new(&unnamed, &Value::Null));
        observed.is_ok_and(|own| own.found().as_deref() == Some(name))
    }

    fn external_name(&self) -> Option<&str> {
        let name = self.object["metadata"]["annotations"][EXTERNAL_NAME].as_str();
        name.filter(|name| !name.is_empty())
    }

    fn name_field(&self) -> Option<&'a Field> {
        let path: Vec<_> = self.variant.identity.field.split('.').collect();
        field_at(self.variant, &path, |field| &field.terraform_name)
    }

    fn follow(&self, expr: &ValueExpr) -> Option<String> {
        expr.follow(self.context()).ok()?.found()
    }

    fn context(&self) -> Context<'_> {
        Context::new(&self.object, &Value::Null)
    }
}

fn feed_of(field: &Field) -> Option<&ValueExpr> {
    match &field.source {
        FieldSource::Name(expr) => Some(expr),
        _ => None,
    }
}

/// `name` picks the names that the path is made of.
pub(super) fn field_at<'v>(
    variant: &'v Variant,
    path: &[impl AsRef<str>],
    name: fn(&Field) -> &String,
) -> Option<&'v Field> {
    let (mut fields, mut found) = (&variant.fields, None);
    for key in path {
        let field = fields.iter().find(|field| name(field) == key.as_ref())?;
        (fields, found) = (&field.fields, Some(field));
    }
    found
}
