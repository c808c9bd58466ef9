//! Walking through a field's collections, on either side, and naming the place that was reached.

use std::fmt::{self, Write};

use serde_json::Value;

use super::descriptor::Layer;
use super::{Error, JsonMap, Problem, Result};

/// A place in an object. It borrows its parents, so a walk allocates nothing until it reports.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    step: Step<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Member(&'a str),
    Key(&'a str),
    Index(usize),
}

pub(super) const SPEC: Path = Path::root("spec");
pub(super) const FOR_PROVIDER: Path = SPEC.member("forProvider");
pub(super) const INIT_PROVIDER: Path = SPEC.member("initProvider");

impl<'a> Path<'a> {
    pub const fn root(name: &'a str) -> Self {
        Self {
            parent: None,
            step: Step::Member(name),
        }
    }

    pub const fn member(&'a self, name: &'a str) -> Self {
        self.then(Step::Member(name))
    }

    pub const fn then(&'a self, step: Step<'a>) -> Self {
        Self {
            parent: Some(self),
            step,
        }
    }

    /// The steps from the root to here.
    pub fn steps(&self) -> Vec<Step<'a>> {
        let mut steps = self.parent.map(Path::steps).unwrap_or_default();
        steps.push(self.step);
        steps
    }

    pub fn pointer(&self) -> String {
        let token = |step| match step {
            Step::Member(key) | Step::Key(key) => pointer_token(key),
            Step::Index(index) => format!("/{index}"),
        };
        self.steps().into_iter().map(token).collect()
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(parent) = self.parent {
            parent.fmt(f)?;
        }
        match self.step {
            Step::Member(name) if self.parent.is_none() => f.write_str(name),
            Step::Member(name) => f.write_char('.').and_then(|()| f.write_str(name)),
            Step::Key(key) => write!(f, "[{key:?}]"),
            Step::Index(index) => write!(f, "[{index}]"),
        }
    }
}

/// One step of a JSON pointer, with its slash.
pub fn pointer_token(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// Converts one leaf. `None` leaves it out.
pub(super) type Convert<'c> = &'c mut dyn FnMut(&Value, &Path) -> Result<Option<Value>>;

/// Visits the leaves of a value in Kubernetes form. Stops at a collection of the wrong kind.
pub(super) fn each_leaf<'v>(
    layers: &[Layer],
    value: &'v Value,
    path: &Path,
    visit: &mut dyn FnMut(&'v Value, &Path),
) -> Result<(), Problem> {
    let Some((layer, inner)) = layers.split_first() else {
        visit(value, path);
        return Ok(());
    };
    match (layer, value) {
        (_, Value::Null) => Ok(()),
        (Layer::SingletonList | Layer::SingletonSet, _) => each_leaf(inner, value, path, visit),
        (Layer::Map, Value::Object(entries)) => entries.iter().try_for_each(|(key, entry)| {
            each_leaf(inner, entry, &path.then(Step::Key(key)), visit)
        }),
        (Layer::Map, _) => Err(Problem::new(path, "must be a map")),
        (Layer::Wrapper, Value::Array(items)) if items.len() > 1 => {
            Err(Problem::new(path, "must have at most one item"))
        }
        (_, Value::Array(items)) => items.iter().enumerate().try_for_each(|(index, item)| {
            each_leaf(inner, item, &path.then(Step::Index(index)), visit)
        }),
        (_, _) => Err(Problem::new(path, "must be a list")),
    }
}

/// Visits the objects among the leaves of a value in Terraform form.
pub(super) fn each_terraform_object(
    layers: &[Layer],
    value: &mut Value,
    path: &Path,
    visit: &mut dyn FnMut(&mut Value, &Path),
) {
    match (layers, value) {
        (_, Value::Null) => {}
        ([Layer::Map, inner @ ..], Value::Object(entries)) => {
            for (key, entry) in entries {
                each_terraform_object(inner, entry, &path.then(Step::Key(key)), visit);
            }
        }
        ([_, inner @ ..], Value::Array(items)) => {
            for (index, item) in items.iter_mut().enumerate() {
                each_terraform_object(inner, item, &path.then(Step::Index(index)), visit);
            }
        }
        (_, leaf) => visit(leaf, path),
    }
}

/// Reshapes a value from Kubernetes form to Terraform's.
pub(super) fn to_terraform(
    layers: &[Layer],
    value: &Value,
    path: &Path,
    leaf: Convert,
) -> Result<Option<Value>> {
    if value.is_null() {
        return Ok(None);
    }
    let Some((layer, inner)) = layers.split_first() else {
        return leaf(value, path);
    };
    let mut descend = |value: &Value, path: &Path| to_terraform(inner, value, path, leaf);
    match layer {
        Layer::SingletonList | Layer::SingletonSet => {
            Ok(descend(value, path)?.map(|item| Value::Array(vec![item])))
        }
        Layer::Wrapper => descend(&value[0], &path.then(Step::Index(0))),
        Layer::List | Layer::Set | Layer::Map => map_collection(*layer, value, path, &mut descend),
    }
}

/// Reshapes a value from Terraform form to Kubernetes'. Nulls are left out at every depth.
pub(super) fn from_terraform(
    layers: &[Layer],
    value: &Value,
    path: &Path,
    leaf: Convert,
) -> Result<Option<Value>> {
    if value.is_null() {
        return Ok(None);
    }
    let Some((layer, inner)) = layers.split_first() else {
        return leaf(value, path);
    };
    let mut descend = |value: &Value, path: &Path| from_terraform(inner, value, path, leaf);
    match layer {
        Layer::SingletonList | Layer::SingletonSet if value.get(1).is_some() => Err(Error::State(
            Problem::new(path, "has several items, but the kind shows one"),
        )),
        Layer::SingletonList | Layer::SingletonSet => descend(&value[0], path),
        Layer::Wrapper => Ok(descend(value, path)?.map(|item| Value::Array(vec![item]))),
        Layer::List | Layer::Set | Layer::Map => map_collection(*layer, value, path, &mut descend),
    }
}

fn map_collection(
    layer: Layer,
    value: &Value,
    path: &Path,
    descend: Convert,
) -> Result<Option<Value>> {
    match value {
        Value::Object(entries) if layer == Layer::Map => {
            let mut out = JsonMap::new();
            for (key, entry) in entries {
                if let Some(entry) = descend(entry, &path.then(Step::Key(key)))? {
                    out.insert(key.clone(), entry);
                }
            }
            Ok(Some(Value::Object(out)))
        }
        Value::Array(items) if layer != Layer::Map => {
            let mut out = Vec::with_capacity(items.len());
            for (index, item) in items.iter().enumerate() {
                out.extend(descend(item, &path.then(Step::Index(index)))?);
            }
            Ok(Some(Value::Array(out)))
        }
        _ => Ok(None),
    }
}

/// A member that is present and not null.
pub(super) fn member<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    object.get(key).filter(|value| !value.is_null())
}

/// The value at a dotted Terraform path, passing through the first element of each list.
pub fn at_terraform_path<'v>(root: &'v Value, path: &str) -> Option<&'v Value> {
    path.split('.').try_fold(root, |value, name| {
        member(value.get(0).unwrap_or(value), name)
    })
}

/// Sets a member at a path of objects, creating the missing ones.
pub(super) fn set(root: &mut Value, path: &[&str], value: Value) {
    let slot = path.iter().fold(root, |parent, key| {
        if !parent.is_object() {
            *parent = Value::Object(JsonMap::new());
        }
        &mut parent[*key]
    });
    *slot = value;
}
