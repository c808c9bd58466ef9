//! A recipe says how to get one text out of an object.
//!
//! The generator binds every placeholder to a recipe, so nothing is looked up by name at run time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::descriptor::Locality;
use super::template::{Template, Unexpanded};
use super::{Error, Id, Result, scalar};

/// The annotation that holds the external name.
pub const EXTERNAL_NAME: &str = "crossplane.io/external-name";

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
    /// The annotation with this key.
    Annotation(String),
    /// The value at this path from the root.
    Path(String),
    /// The value at this path in `forProvider`, else in `initProvider`.
    Input(String),
    /// The value at this path in `atProvider`. Without it the resource is not created yet.
    Output(String),
    /// Never a value: the resource is not created yet.
    NotCreated,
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
    /// The first recipe that has a value.
    First(Vec<ValueExpr>),
    /// A recipe that only counts while none of some paths is set.
    Unless {
        /// The paths, from the root.
        set: Vec<String>,
        /// The recipe.
        then: Box<ValueExpr>,
    },
    /// A template and the recipe of each placeholder.
    Expand(Template, BTreeMap<String, ValueExpr>),
    /// The `{{value}}` that a template finds in another recipe's text.
    Extract(Template, Box<ValueExpr>),
    /// The text after the last `/`.
    LastSegment(Box<ValueExpr>),
    /// The recipe for the object's `location`.
    ByLocality(BTreeMap<Locality, ValueExpr>),
}

/// What a recipe reads.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub object: &'a Value,
    /// The annotations of the object's namespace.
    pub namespace: &'a Value,
    pub given: &'a Value,
}

impl<'a> Context<'a> {
    pub fn new(object: &'a Value, namespace: &'a Value) -> Self {
        Self {
            object,
            namespace,
            given: &Value::Null,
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
                Evaluated::of(context.annotations().get(EXTERNAL_NAME), EXTERNAL_NAME)
            }
            Self::ObjectName => Evaluated::of(object["metadata"].get("name"), "metadata.name"),
            Self::Given => Evaluated::of(Some(given), "value"),
            Self::Annotation(key) => Evaluated::of(context.annotations().get(key), key),
            Self::Path(path) => Evaluated::of(object.pointer(path), last_segment(path)),
            Self::Input(path) => Evaluated::of(context.input(path), last_segment(path)),
            Self::Output(path) => Evaluated::of(object["status"]["atProvider"].pointer(path), path)
                .found()
                .map_or(Evaluated::NotCreated, Evaluated::Found),
            Self::NotCreated => Evaluated::NotCreated,
            Self::Awaiting(path) => match context.input(path) {
                Some(link) if super::resolve::is_binding(link) => {
                    return Err(Error::Pending(last_segment(path).into()));
                }
                _ => Evaluated::Absent(last_segment(path)),
            },
            Self::Inherited { key, rivals } => inherited(key, rivals, context)?,
            Self::First(recipes) => first(recipes, context)?,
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
            Self::LastSegment(from) => from
                .follow(context)?
                .and_then(|text| Ok(last_segment(&text).into()))?,
            Self::ByLocality(recipes) => {
                let location = context.input("/location").and_then(Value::as_str);
                match location
                    .and_then(Locality::of)
                    .and_then(|locality| recipes.get(&locality))
                {
                    Some(recipe) => recipe.follow(context)?,
                    None => Evaluated::Absent("location"),
                }
            }
        })
    }

    /// The external name for which this recipe gives `text`.
    pub(super) fn external_name_in(&self, text: &str, context: Context) -> Option<String> {
        match self {
            Self::ExternalName => Some(text.into()),
            Self::First(recipes) => recipes
                .iter()
                .find_map(|r| r.external_name_in(text, context)),
            Self::Expand(template, values) => {
                let named = |recipe: &Self| recipe.any(&|part| *part == Self::ExternalName);
                let known = |name: &str| {
                    values
                        .get(name)
                        .filter(|recipe| !named(recipe))?
                        .follow(context)
                        .ok()?
                        .found()
                };
                values
                    .iter()
                    .filter(|(_, recipe)| named(recipe))
                    .find_map(|(name, recipe)| {
                        recipe.external_name_in(template.solve(text, name, known)?, context)
                    })
            }
            _ => None,
        }
    }

    /// Whether following the recipe can need the annotations of the object's namespace.
    pub(super) fn reads_namespace(&self) -> bool {
        self.any(&|part| matches!(part, Self::Inherited { .. }))
    }

    fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::First(recipes) => recipes.iter().any(|recipe| recipe.any(test)),
                Self::Expand(_, values) => values.values().any(|recipe| recipe.any(test)),
                Self::ByLocality(recipes) => recipes.values().any(|recipe| recipe.any(test)),
                Self::Unless { then: inner, .. }
                | Self::Extract(_, inner)
                | Self::LastSegment(inner) => inner.any(test),
                _ => false,
            }
    }
}

pub(super) fn extract(template: &Template, text: &str) -> Result<String> {
    template
        .extract(text)
        .map(String::from)
        .ok_or_else(|| Error::Mismatch(template.to_string()))
}

fn last_segment(text: &str) -> &str {
    text.rsplit('/').next().unwrap_or(text)
}

/// The last recipe explains a miss, since the ones before it are the overrides.
fn first<'r>(recipes: &'r [ValueExpr], context: Context) -> Result<Evaluated<'r>> {
    let mut outcome = Evaluated::Absent("value");
    for recipe in recipes {
        outcome = recipe.follow(context)?;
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
    let lookup = |name: &str| match values.get(name) {
        Some(recipe) => recipe.follow(context).map(Evaluated::found),
        None => Ok(None),
    };
    let awaits_creation =
        |recipe: &ValueExpr| matches!(recipe.follow(context), Ok(Evaluated::NotCreated));
    match template.expand(lookup) {
        Ok(text) => Ok(Evaluated::Found(text)),
        Err(Unexpanded::Failed(error)) => Err(error),
        Err(Unexpanded::Missing(_)) if values.values().any(awaits_creation) => {
            Ok(Evaluated::NotCreated)
        }
        Err(Unexpanded::Missing(name)) => Ok(Evaluated::Absent(name)),
    }
}
