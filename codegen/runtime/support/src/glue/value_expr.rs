//! An expression says how to get one text out of an object.
//!
//! The generator binds every placeholder to one, so nothing is looked up by name at run time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::descriptor::Locality;
use super::template::{Prefixed, Template, Unexpanded, VALUE};
use super::{Error, Id, Result, scalar};

/// The annotation that holds the external name.
pub const EXTERNAL_NAME: &str = "crossplane.io/external-name";
/// The annotation that stands in for the external name until there is one, and adopts nothing.
/// Conversion writes it for a new object whose version has the name in its spec.
pub const CHOSEN_NAME: &str = "provider.codegen/chosen-name";

/// How to get one text out of an object. Paths are JSON pointers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ValueExpr {
    /// The external-name annotation.
    ExternalName,
    /// `metadata.name`.
    ObjectName,
    /// The literal that is being wrapped.
    Given,
    /// This text: a mapping's default.
    Text(String),
    /// The annotation with this key.
    Annotation(String),
    /// The argument of the provider's configuration that a placeholder such as `provider.host` names.
    Provider(String),
    /// The value at this path from the root.
    Path(String),
    /// The value at this path in `forProvider`, else in `initProvider`.
    Input(String),
    /// The value at this path in `atProvider`. Without it the resource is not created yet.
    Output(String),
    /// Never a value: the resource is not created yet.
    NotCreated,
    /// Always an error: nobody has said what a reference reads.
    Unsupported,
    /// Never a value, and an error if this Ref or Selector in the inputs must be resolved first.
    Awaiting(String),
    /// The annotation `key` on the object, else on its namespace.
    Inherited {
        /// The annotation to read.
        key: String,
        /// The annotations that name another parent.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        rivals: Vec<String>,
    },
    /// The first expression that has a value.
    First(Vec<ValueExpr>),
    /// An expression that only counts while none of some paths is set.
    Unless {
        /// The paths, from the root.
        set: Vec<String>,
        /// The expression.
        then: Box<ValueExpr>,
    },
    /// A template and the expression of each placeholder.
    Expand(Template, BTreeMap<String, ValueExpr>),
    /// The `{{value}}` that a template finds in another expression's text.
    Extract(Template, Box<ValueExpr>),
    /// One placeholder's part of the external name, if that is a whole ID which agrees with the spec.
    PartOfId {
        /// The form of the ID.
        template: Template,
        /// The placeholder.
        part: String,
        /// Gives each placeholder's value, where that is known already.
        stated: BTreeMap<String, ValueExpr>,
    },
    /// The text after the last `/`.
    LastSegment(Box<ValueExpr>),
    /// The part of a text before the first marker in it. Absent if there is none.
    Before {
        /// Gives the text.
        text: Box<ValueExpr>,
        /// Gives the marker.
        marker: Box<ValueExpr>,
    },
    /// `metadata.name`, if the observed `id` ends in it. That shows that the user chose the name.
    NameInId,
    /// The expression for the object's `location`.
    ByLocality(BTreeMap<Locality, ValueExpr>),
}

/// What an expression reads.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub object: &'a Value,
    /// The annotations of the object's namespace.
    pub namespace: &'a Value,
    pub given: &'a Value,
    /// The provider's arguments.
    pub provider: &'a Value,
}

impl<'a> Context<'a> {
    pub fn new(object: &'a Value, namespace: &'a Value) -> Self {
        Self {
            object,
            namespace,
            given: &Value::Null,
            provider: &Value::Null,
        }
    }

    fn input(self, path: &str) -> Option<&'a Value> {
        let spec = &self.object["spec"];
        let side = |name: &str| spec[name].pointer(path).filter(|value| !value.is_null());
        side("forProvider").or_else(|| side("initProvider"))
    }

    fn annotations(self) -> &'a Value {
        &self.object["metadata"]["annotations"]
    }
}

pub(super) enum Evaluated<'r> {
    Found(String),
    /// The user left out what this names.
    Absent(&'r str),
    NotCreated,
}

impl<'r> Evaluated<'r> {
    fn of(value: Option<&Value>, name: &'r str) -> Self {
        let text = value.and_then(scalar::text).filter(|text| !text.is_empty());
        text.map_or(Self::Absent(name), Self::Found)
    }

    fn and_then(self, next: impl FnOnce(String) -> Result<String>) -> Result<Self> {
        match self {
            Self::Found(text) => next(text).map(Self::Found),
            Self::Absent(_) | Self::NotCreated => Ok(self),
        }
    }

    pub fn found(self) -> Option<String> {
        match self {
            Self::Found(text) => Some(text),
            Self::Absent(_) | Self::NotCreated => None,
        }
    }

    pub fn id(self) -> Result<Id> {
        match self {
            Self::Found(text) => Ok(Id::Known(text)),
            Self::NotCreated => Ok(Id::NotCreated),
            Self::Absent(name) => Err(Error::Missing(name.into())),
        }
    }
}

impl ValueExpr {
    pub(super) fn follow(&self, context: Context) -> Result<Evaluated<'_>> {
        let Context { object, given, .. } = context;
        Ok(match self {
            Self::ExternalName => {
                let names = [EXTERNAL_NAME, CHOSEN_NAME].map(|key| &context.annotations()[key]);
                let name = names.into_iter().find(|name| scalar::is_filled(name));
                Evaluated::of(name, EXTERNAL_NAME)
            }
            Self::ObjectName => Evaluated::of(object["metadata"].get("name"), "metadata.name"),
            Self::Given => Evaluated::of(Some(given), "value"),
            Self::Text(text) => Evaluated::Found(text.clone()),
            Self::Provider(name) => {
                let argument = name.trim_start_matches(super::template::PROVIDER_PREFIX);
                Evaluated::of(context.provider.get(argument), name)
            }
            Self::Annotation(key) => Evaluated::of(context.annotations().get(key), key),
            Self::Path(path) => Evaluated::of(object.pointer(path), last_segment(path)),
            Self::Input(path) => Evaluated::of(context.input(path), last_segment(path)),
            Self::Output(path) => Evaluated::of(object["status"]["atProvider"].pointer(path), path)
                .found()
                .map_or(Evaluated::NotCreated, Evaluated::Found),
            Self::NotCreated => Evaluated::NotCreated,
            Self::Unsupported => {
                let message = "is not supported by this provider; state the value itself";
                return Err(Error::invalid("this reference", message));
            }
            Self::Awaiting(path) => match context.input(path) {
                Some(link) if super::resolve::is_binding(link) => {
                    return Err(Error::Pending(last_segment(path).into()));
                }
                _ => Evaluated::Absent(last_segment(path)),
            },
            Self::Inherited { key, rivals } => inherited(key, rivals, context)?,
            Self::First(exprs) => first(exprs, context)?,
            Self::Unless { set, then } => {
                match set
                    .iter()
                    .find(|path| object.pointer(path).is_some_and(scalar::is_filled))
                {
                    Some(_) => Evaluated::Absent("value"),
                    None => then.follow(context)?,
                }
            }
            Self::Expand(template, values) => expand(template, values, context)?,
            Self::Extract(template, from) => from
                .follow(context)?
                .and_then(|text| extract(template, &text))?,
            Self::PartOfId {
                template,
                part,
                stated,
            } => {
                let known = |name: &str| stated.get(name)?.follow(context).ok()?.found();
                let id = Self::ExternalName.follow(context)?.found();
                let found = id.and_then(|id| Some(template.solve(&id, part, known)?.to_owned()));
                found.map_or(Evaluated::Absent(part), Evaluated::Found)
            }
            Self::LastSegment(from) => from
                .follow(context)?
                .and_then(|text| Ok(last_segment(&text).into()))?,
            Self::Before { text, marker } => {
                let (text, marker) = (
                    text.follow(context)?.found(),
                    marker.follow(context)?.found(),
                );
                let before = || Some(text?.split_once(&marker?)?.0.into());
                before().map_or(Evaluated::Absent("id"), Evaluated::Found)
            }
            Self::NameInId => {
                let id = object["status"]["atProvider"]["id"].as_str();
                let name = object["metadata"]["name"].as_str();
                match id.and_then(|id| id.rsplit(['/', ':']).next()) {
                    Some(end) if Some(end) == name => Evaluated::Found(end.into()),
                    _ => Evaluated::Absent(EXTERNAL_NAME),
                }
            }
            Self::ByLocality(exprs) => {
                let location = context.input("/location").and_then(Value::as_str);
                match location
                    .and_then(Locality::of)
                    .and_then(|locality| exprs.get(&locality))
                {
                    Some(expr) => expr.follow(context)?,
                    None => Evaluated::Absent("location"),
                }
            }
        })
    }

    /// The external name for which this expression gives `text`.
    pub(super) fn external_name_in(&self, text: &str, context: Context) -> Option<String> {
        match self {
            Self::ExternalName => Some(text.into()),
            Self::First(exprs) => exprs.iter().find_map(|r| r.external_name_in(text, context)),
            Self::Expand(template, values) => {
                let named = |expr: &Self| expr.any(&|part| *part == Self::ExternalName);
                let known = |name: &str| {
                    values
                        .get(name)
                        .filter(|expr| !named(expr))?
                        .follow(context)
                        .ok()?
                        .found()
                };
                values
                    .iter()
                    .filter(|(_, expr)| named(expr))
                    .find_map(|(name, expr)| {
                        expr.external_name_in(template.solve(text, name, known)?, context)
                    })
            }
            _ => None,
        }
    }

    /// Whether following the expression can need the annotations of the object's namespace.
    pub fn reads_namespace(&self) -> bool {
        self.any(&|part| matches!(part, Self::Inherited { .. }))
    }

    fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::First(exprs) => exprs.iter().any(|expr| expr.any(test)),
                Self::Expand(_, values) => values.values().any(|expr| expr.any(test)),
                Self::ByLocality(exprs) => exprs.values().any(|expr| expr.any(test)),
                Self::Unless { then: inner, .. }
                | Self::Extract(_, inner)
                | Self::LastSegment(inner) => inner.any(test),
                Self::Before { text, marker } => text.any(test) || marker.any(test),
                _ => false,
            }
    }
}

/// The name in an observed value. It may hold a `/`, since it then expands to the same value.
pub(super) fn extract(template: &Template, text: &str) -> Result<String> {
    let with_slashes = || {
        template
            .solve(text, VALUE, |_| None)
            .filter(|_| template.can_extract())
    };
    match template.extract(text).or_else(with_slashes) {
        // Expanding would not add the prefix again, so the name must keep both.
        Some(name) if template.prefix_in(VALUE, name).is_some() => Ok(text.into()),
        Some(name) => Ok(name.into()),
        None => Err(Error::Mismatch(template.to_string())),
    }
}

fn last_segment(text: &str) -> &str {
    text.rsplit('/').next().unwrap_or(text)
}

/// The last expression explains a miss, since the ones before it are the overrides.
fn first<'r>(exprs: &'r [ValueExpr], context: Context) -> Result<Evaluated<'r>> {
    let mut outcome = Evaluated::Absent("value");
    for expr in exprs {
        outcome = expr.follow(context)?;
        if let Evaluated::Found(_) = outcome {
            break;
        }
    }
    Ok(outcome)
}

fn inherited<'r>(key: &'r str, rivals: &[String], context: Context) -> Result<Evaluated<'r>> {
    for annotations in [context.annotations(), context.namespace] {
        let own = Evaluated::of(annotations.get(key), key).found();
        match (
            own,
            rivals
                .iter()
                .find(|rival| scalar::is_filled(&annotations[rival.as_str()])),
        ) {
            (Some(_), Some(rival)) => {
                let both = format!("`{key}` and `{rival}` both name a parent; keep one");
                return Err(Error::invalid("the annotations", both));
            }
            (Some(text), None) => return Ok(Evaluated::Found(text)),
            (None, Some(_)) => break,
            (None, None) => {}
        }
    }
    Ok(Evaluated::Absent(key))
}

fn expand<'r>(
    template: &'r Template,
    values: &'r BTreeMap<String, ValueExpr>,
    context: Context,
) -> Result<Evaluated<'r>> {
    let mut whole = None;
    let lookup = |name: &str| {
        let Some(expr) = values.get(name) else {
            return Ok(None);
        };
        let Some(text) = expr.follow(context)?.found() else {
            return Ok(None);
        };
        Ok(Some(match repeated_prefix(template, name, expr, &text)? {
            Some(Prefixed::Rest(rest)) => rest.into(),
            Some(Prefixed::Whole) => whole.insert(text).clone(),
            None => text,
        }))
    };
    let expanded = template.expand(lookup);
    if let Some(whole) = whole {
        return Ok(Evaluated::Found(whole));
    }
    let awaits_creation =
        |expr: &ValueExpr| matches!(expr.follow(context), Ok(Evaluated::NotCreated));
    match expanded {
        Ok(text) => Ok(Evaluated::Found(text)),
        Err(Unexpanded::Failed(error)) => Err(error),
        Err(Unexpanded::Missing(_)) if values.values().any(awaits_creation) => {
            Ok(Evaluated::NotCreated)
        }
        Err(Unexpanded::Missing(name)) => Ok(Evaluated::Absent(name)),
    }
}

/// Whether a value already has what the template puts before it, as `folders/1` for `folders/{{value}}`.
///
/// A spec's field goes into an ID as it is, because the provider gets it so too. A name that the user
/// chooses may really start with the prefix, so there the two readings cannot be told apart.
fn repeated_prefix<'t>(
    template: &Template,
    name: &str,
    expr: &ValueExpr,
    text: &'t str,
) -> Result<Option<Prefixed<'t>>> {
    let Some(prefixed) = template.prefix_in(name, text) else {
        return Ok(None);
    };
    let is_name = expr.any(&|part| *part == ValueExpr::ExternalName);
    let is_chosen = is_name && expr.any(&|part| *part == ValueExpr::ObjectName);
    if name == VALUE && is_chosen {
        let message = format!("already has the prefix that `{template}` adds; give the name alone");
        return Err(Error::invalid(
            format!("the annotation `{EXTERNAL_NAME}`"),
            message,
        ));
    }
    Ok((name == VALUE || is_name && !is_chosen).then_some(prefixed))
}
