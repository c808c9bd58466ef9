//! From an object to the plain values that its provider is given.
//!
//! [`ArgumentBuilder::value`] holds the one order of precedence.

use std::fmt;

use serde_json::{Value, json};

use super::descriptor::{Field, FieldSource, Leaf, Presence, Purpose, Strings};
use super::nesting::{FOR_PROVIDER, Path, each_terraform_object, member, set, to_terraform};
use super::resolve::{is_binding, is_optional};
use super::subject::is_being_deleted;
use super::value_expr::Evaluated;
use super::{
    Action, AttributePath, Error, Inputs, JsonMap, Result, Subject, ValueExpr, extras, scalar,
};

/// A resource's arguments in Terraform's shape. They hold secrets, so `Debug` shows none.
#[derive(Clone, PartialEq)]
pub struct Arguments {
    pub(super) values: Value,
    ignore_changes: Vec<AttributePath>,
}

impl Arguments {
    /// The values by Terraform name, with secrets in clear text. Nothing is escaped.
    ///
    /// A number with more digits than JSON readers keep is given as its text.
    pub fn expose(&self) -> &Value {
        &self.values
    }

    /// The places that only `initProvider` sets, which are not enforced after creation. Sorted.
    pub fn ignore_changes(&self) -> &[AttributePath] {
        &self.ignore_changes
    }
}

impl fmt::Debug for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arguments").finish_non_exhaustive()
    }
}

impl Subject<'_> {
    /// Validates the object and gathers its arguments.
    pub fn arguments(&self, inputs: &Inputs) -> Result<Arguments> {
        let merged = self.merged();
        self.validate_merged(&merged.parameters)?;
        if !is_being_deleted(self.object) {
            self.check_envelope()?;
        }
        let policies = self.policies()?;
        if policies.allow(Action::Observe) && !policies.allow(Action::Create) {
            self.check_findable(inputs)?;
        }
        Ok(Arguments {
            values: self.values_for(Use::Sending, &merged.parameters, inputs)?,
            ignore_changes: merged.ignore_changes,
        })
    }

    /// The arguments for these parameters, which are not validated.
    pub(super) fn values_of(&self, parameters: &Value, inputs: &Inputs) -> Result<Value> {
        self.values_for(Use::Reading, parameters, inputs)
    }

    fn values_for(&self, usage: Use, parameters: &Value, inputs: &Inputs) -> Result<Value> {
        let builder = ArgumentBuilder {
            is_strict: usage == Use::Sending && !is_being_deleted(self.object),
            subject: *self,
            inputs,
            needs_inputs: self.policies()?.needs_inputs(),
        };
        builder
            .object(&self.variant.fields, parameters, &FOR_PROVIDER)
            .map(Value::Object)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Sending,
    /// The values only help to find and read the resource.
    Reading,
}

struct ArgumentBuilder<'a> {
    /// A value that cannot be honoured is an error. Otherwise it is left out.
    is_strict: bool,
    subject: Subject<'a>,
    inputs: &'a Inputs,
    needs_inputs: bool,
}

impl ArgumentBuilder<'_> {
    fn object(&self, fields: &[Field], parameters: &Value, path: &Path) -> Result<JsonMap> {
        let mut body = JsonMap::new();
        for field in fields {
            let mut value = self.value(field, parameters, path)?;
            if field.crossplane_tags {
                self.subject.add_tags(&mut value)?;
            }
            let Some(value) = value else {
                continue;
            };
            match &field.source {
                // An entry sorts after its map, so the map is there already.
                FieldSource::MapEntry { map, key } => {
                    set(body.entry(map).or_insert(Value::Null), &[key], value);
                }
                _ => {
                    body.insert(field.terraform_name.clone(), value);
                }
            }
        }
        for field in fields {
            match field.purpose.as_deref() {
                Some(Purpose::AliasOf(name)) => {
                    if let Some(value) = self.specified(field, parameters, path)? {
                        let argument = body.entry(name).or_insert(Value::Null);
                        extras::feed(field, value, argument, &path.member(&field.json_name))?;
                    }
                }
                Some(Purpose::Unsupported) if self.is_strict => {
                    extras::check_unused(field, parameters, path)?
                }
                Some(Purpose::Unsupported | Purpose::Generates(_)) | None => {}
            }
        }
        Ok(body)
    }

    fn strings(&self) -> Strings {
        self.subject.variant.handling.strings
    }

    /// A user's value, with its expressions evaluated if the kind has those.
    fn evaluated(&self, mut value: Value, path: &Path) -> Result<Option<Value>> {
        match self.strings().evaluate_all(&mut value, path) {
            Ok(()) => Ok(Some(value)),
            Err(error) if self.is_strict => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// The first that has a value wins: `forProvider`, `initProvider`, the object's metadata, its
    /// namespace's annotations, and the mapping's default. `parameters` holds the first two.
    fn value(&self, field: &Field, parameters: &Value, parent: &Path) -> Result<Option<Value>> {
        let path = parent.member(&field.json_name);
        let stated = match &field.source {
            _ if field.presence == Presence::ReadOnly => return Ok(None),
            FieldSource::Location | FieldSource::Injected | FieldSource::Unsent => return Ok(None),
            FieldSource::Spec | FieldSource::MapEntry { .. } => {
                self.specified(field, parameters, parent)?
            }
            FieldSource::Name(expr) => self.fed(field, expr)?,
            FieldSource::Directive(key) => self.fed(field, &ValueExpr::Annotation(key.clone()))?,
            FieldSource::Labels => self.labels(field)?,
            FieldSource::Ignored => None,
        };
        match (stated, &field.default) {
            (Some(value), _) => Ok(Some(value)),
            (None, Some(default)) => self.converted(field, default, &path),
            (None, None) if field.implied => self.implied(field, &path),
            (None, None) if field.is_needed() && self.must_be_whole(parent) => {
                Err(Error::invalid(path, "is required, and has no value"))
            }
            (None, None) => Ok(None),
        }
    }

    /// Whether the object at this path must have each required member.
    fn must_be_whole(&self, path: &Path) -> bool {
        let is_nested = path.steps().len() > FOR_PROVIDER.steps().len();
        let may_lack_values = !self.is_strict && self.strings() != Strings::Literal
            || is_nested && self.subject.variant.handling.skips_validation;
        self.needs_inputs && !is_being_deleted(self.subject.object) && !may_lack_values
    }

    /// The value in the spec or, failing that, in the annotation that the field falls back to.
    fn specified(&self, field: &Field, parameters: &Value, parent: &Path) -> Result<Option<Value>> {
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
                self.evaluated(secret, &path)
            }
            Some(value) if field.leaf.is_object() || self.strings() == Strings::Literal => {
                self.converted(field, value, &path)
            }
            Some(value) => match self.evaluated(value.clone(), &path)? {
                Some(value) => self.converted(field, &value, &path),
                None => Ok(None),
            },
            None => Ok(None),
        }
    }

    /// An object that the spec lacks, if something else fills a member of it.
    fn implied(&self, field: &Field, path: &Path) -> Result<Option<Value>> {
        let is_fed = |body: &Value| {
            body.as_object()
                .is_some_and(|body| body.values().any(scalar::is_filled))
        };
        let mut leaf =
            |empty: &Value, path: &Path| Ok(self.leaf(field, empty, path)?.filter(is_fed));
        to_terraform(&field.layers, &json!({}), path, &mut leaf)
    }

    /// A value in Kubernetes form, in Terraform's.
    fn converted(&self, field: &Field, value: &Value, path: &Path) -> Result<Option<Value>> {
        to_terraform(&field.layers, value, path, &mut |leaf, path| {
            self.leaf(field, leaf, path)
        })
    }

    fn leaf(&self, field: &Field, value: &Value, path: &Path) -> Result<Option<Value>> {
        if field.leaf.is_object() {
            let mut body = self.object(&field.fields, value, path)?;
            fill_members(field, &mut body);
            return Ok(Some(body.into()));
        }
        let mut value = match field.sent_as {
            Some(leaf) => {
                scalar::for_terraform(value, leaf).ok_or_else(|| unconvertible(path, leaf))?
            }
            None => value.clone(),
        };
        if let Some(skeleton) = &field.skeleton {
            fill_objects(skeleton, &mut value);
        }
        Ok(Some(value))
    }

    /// The value that an expression finds in the object's metadata.
    fn fed(&self, field: &Field, expr: &ValueExpr) -> Result<Option<Value>> {
        let is_needed = field.is_required() && field.default.is_none() && self.needs_inputs;
        let text = match expr.follow(self.subject.context(self.inputs))? {
            Evaluated::Found(text) => Value::from(text),
            Evaluated::Absent(name)
                if is_needed || matches!(field.source, FieldSource::Name(_)) =>
            {
                return Err(Error::invalid(
                    &field.json_name,
                    format!("needs a value for `{name}`"),
                ));
            }
            Evaluated::Absent(_) | Evaluated::NotCreated => return Ok(None),
        };
        let origin = || match expr {
            ValueExpr::Annotation(key) => format!("the annotation `{key}`"),
            _ => field.terraform_name.clone(),
        };
        let as_type =
            |leaf| scalar::for_terraform(&text, leaf).ok_or_else(|| unconvertible(origin(), leaf));
        check_constraints(field, &as_type(field.leaf)?, origin)?;
        as_type(field.sent_as.unwrap_or(field.leaf)).map(Some)
    }

    /// The object's labels. Keys with a prefix belong to Kubernetes tools, and clouds refuse the `/`.
    fn labels(&self, field: &Field) -> Result<Option<Value>> {
        let all = self.subject.object["metadata"]["labels"].as_object();
        let mut labels = all.cloned().unwrap_or_default();
        labels.retain(|key, _| !key.contains('/'));
        if labels.is_empty() && (!field.is_required() || field.default.is_some()) {
            return Ok(None);
        }
        let labels = Value::Object(labels);
        check_constraints(field, &labels, || "metadata.labels".into())?;
        Ok(Some(labels))
    }
}

/// Checks a value from metadata, which the CRD cannot see.
fn check_constraints(field: &Field, value: &Value, origin: impl Fn() -> String) -> Result<()> {
    match field
        .constraints
        .as_ref()
        .and_then(|rules| rules.broken_by(value))
    {
        Some(key) => {
            let message = format!("does not meet the `{key}` of `{}`", field.terraform_name);
            Err(Error::invalid(origin(), message))
        }
        None => Ok(()),
    }
}

fn unconvertible(path: impl ToString, leaf: Leaf) -> Error {
    let message = match leaf {
        Leaf::Bool => "must be `true` or `false`",
        Leaf::Integer => "must be a whole number",
        _ => "must be a number",
    };
    Error::invalid(path, message)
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
