//! Finding the targets of one Ref or Selector and reading their values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::policy::is_optional;
use crate::glue::cluster::namespace_annotations;
use crate::glue::descriptor::{Gvk, ReferenceTarget};
use crate::glue::subject::namespace_of;
use crate::glue::value_expr::{Context, Evaluated};
use crate::glue::{Cluster, Error, Result, ValueExpr, scalar};

/// Which namespaces a Ref or Selector may name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// Only the object's own.
    #[default]
    OwnNamespace,
    /// Any that the controller can read.
    AnyNamespace,
}

/// An object whose deletion also deletes the referring resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// Its kind.
    pub kind: Gvk,
    /// The namespace in which it was sought.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
    /// It no longer exists.
    pub gone: bool,
}

/// An object that is referred to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// Its kind.
    pub kind: Gvk,
    /// The namespace in which it was sought.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
    /// Deleting it deletes the referring resource too.
    pub parent: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    /// A target's spec gives the value, whether or not its resource exists.
    Once,
    /// As in Terraform, a target gives the value that its resource has. These were the targets
    /// last time, and a Selector prefers them.
    Follow(&'a [Target]),
}

pub(super) struct Lookup<'a, C> {
    pub mode: Mode<'a>,
    pub cluster: &'a C,
    pub reach: Reach,
    pub referrer: &'a Value,
}

/// A target's value, and a Ref to that target.
pub(super) struct Found {
    pub text: String,
    pub reference: Value,
    pub target: Target,
    /// The target's values for the fields that say where it is, by JSON name.
    pub companions: Vec<(String, String)>,
}

pub(super) enum Miss {
    /// No target or no value yet, which an `Optional` policy forgives.
    Absent(String),
    /// No policy forgives this.
    Refused(String),
    Cluster(Error),
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        match error {
            Error::NotServed(_) => Self::Absent(error.to_string()),
            error => Self::Cluster(error),
        }
    }
}

impl<C: Cluster> Lookup<'_, C> {
    pub async fn named(&self, to: &ReferenceTarget, reference: &Value) -> Result<Found, Miss> {
        let name = reference["name"].as_str().unwrap_or_default();
        let target = self
            .cluster
            .get(&to.target, self.namespace(reference)?, name)
            .await?;
        let target = target
            .ok_or_else(|| Miss::Absent(format!("{} `{name}` does not exist", to.target.kind)))?;
        self.read(to, &target).await
    }

    /// The first match by name or, for a list, every match by value.
    pub async fn selected(
        &self,
        to: &ReferenceTarget,
        selector: &Value,
        all: bool,
    ) -> Result<Vec<Found>, Miss> {
        let labels = selector["matchLabels"].as_object().into_iter().flatten();
        let labels: BTreeMap<String, String> = labels
            .map(|(key, value)| (key.clone(), value.as_str().unwrap_or_default().into()))
            .collect();
        let (namespace, ours) = (self.namespace(selector)?, controller_uid(self.referrer));
        let matches = |target: &Value| {
            let own = &target["metadata"]["labels"];
            labels.iter().all(|(key, value)| own[key] == *value)
                && (selector["matchControllerRef"] != true
                    || ours.is_some() && controller_uid(target) == ours)
        };
        if let (Mode::Follow([chosen]), false) = (self.mode, all)
            && let Some(target) = self
                .cluster
                .get(&to.target, namespace, &chosen.name)
                .await?
            && matches(&target)
        {
            return Ok(vec![self.read(to, &target).await?]);
        }
        let mut targets = self.cluster.list(&to.target, namespace, &labels).await?;
        targets.retain(matches);
        targets.sort_by(|a, b| name_of(a).cmp(name_of(b)));
        targets.truncate(if all { usize::MAX } else { 1 });
        if targets.is_empty() {
            return Err(Miss::Absent(format!(
                "no {} matches the selector",
                to.target.kind
            )));
        }
        let mut found = Vec::new();
        for target in &targets {
            match self.read(to, target).await {
                Err(Miss::Absent(_)) if is_optional(selector) => {}
                outcome => found.push(outcome?),
            }
        }
        found.sort_by(|a, b| a.text.cmp(&b.text));
        found.dedup_by(|a, b| a.text == b.text);
        Ok(found)
    }

    pub async fn owner(&self, to: &ReferenceTarget, reference: &Value) -> Result<Option<Owner>> {
        let (Ok(namespace), Some(name)) = (self.namespace(reference), reference["name"].as_str())
        else {
            return Ok(None);
        };
        // A kind that is not served says nothing of its objects.
        let gone = match self.cluster.get(&to.target, namespace, name).await {
            Err(Error::NotServed(_)) => false,
            found => found?.is_none(),
        };
        Ok(Some(Owner {
            kind: to.target.clone(),
            namespace: namespace.map(String::from),
            name: name.into(),
            gone,
        }))
    }

    /// The annotations of an object's namespace, fetched only if the expression can need them.
    pub async fn namespace_for(&self, expr: &ValueExpr, object: &Value) -> Result<Value> {
        if expr.reads_namespace() {
            namespace_annotations(self.cluster, object).await
        } else {
            Ok(Value::Null)
        }
    }

    async fn read(&self, to: &ReferenceTarget, target: &Value) -> Result<Found, Miss> {
        let label = format!("{} `{}`", to.target.kind, name_of(target));
        let observed;
        let target = match self.mode {
            Mode::Follow(_) if target["spec"]["forProvider"].is_object() => {
                observed = as_observed(target);
                observed
                    .as_ref()
                    .ok_or_else(|| Miss::Absent(format!("{label} is not created yet")))?
            }
            Mode::Follow(_) | Mode::Once => target,
        };
        let namespace = self.namespace_for(&to.value, target).await?;
        let text = text_of(&to.value, Context::new(target, &namespace), &label)?;
        let mut reference = json!({ "name": name_of(target) });
        if let Some(namespace) = namespace_of(self.referrer).and(namespace_of(target)) {
            reference["namespace"] = namespace.into();
        }
        let mut companions = Vec::new();
        for (key, expr) in &to.companions {
            let namespace = self.namespace_for(expr, target).await?;
            if let Ok(Evaluated::Found(text)) = expr.follow(Context::new(target, &namespace)) {
                companions.push((key.clone(), text));
            }
        }
        Ok(Found {
            text,
            reference,
            target: Target {
                kind: to.target.clone(),
                namespace: namespace_of(target).map(String::from),
                name: name_of(target).into(),
                parent: to.parent,
            },
            companions,
        })
    }

    fn namespace<'v>(&'v self, link: &'v Value) -> Result<Option<&'v str>, Miss> {
        let own = namespace_of(self.referrer);
        match namespace_named_by(link) {
            Some(other) if Some(other) != own && self.reach == Reach::OwnNamespace => Err(
                Miss::Refused(format!("reading namespace `{other}` is turned off")),
            ),
            named => Ok(named.or(own)),
        }
    }
}

impl ReferenceTarget {
    /// What a Ref would read from this object now, if its namespace has no annotations.
    pub fn value_of(&self, target: &Value) -> Option<String> {
        let observed = as_observed(target)?;
        text_of(&self.value, Context::new(&observed, &Value::Null), "").ok()
    }
}

pub(super) fn text_of(expr: &ValueExpr, context: Context, label: &str) -> Result<String, Miss> {
    match expr.follow(context) {
        Ok(Evaluated::Found(text)) => Ok(text),
        Ok(Evaluated::NotCreated) => Err(Miss::Absent(format!("{label} is not created yet"))),
        Ok(Evaluated::Absent(name)) => Err(Miss::Absent(format!("{label} has no `{name}` yet"))),
        Err(error @ Error::Pending(_)) => Err(Miss::Absent(format!("{label}: {error}"))),
        Err(error) => Err(Miss::Refused(format!("{label}: {error}"))),
    }
}

/// A managed object whose spec has the values of its resource. `None` if it has no resource.
fn as_observed(target: &Value) -> Option<Value> {
    fn overlay(stated: &mut Value, observed: &Value) {
        match (stated, observed) {
            (Value::Object(stated), Value::Object(observed)) => {
                for (key, value) in observed {
                    overlay(stated.entry(key).or_insert(Value::Null), value);
                }
            }
            (stated, observed) if scalar::is_filled(observed) => *stated = observed.clone(),
            _ => {}
        }
    }
    let observation = Some(&target["status"]["atProvider"]).filter(|it| it.is_object())?;
    let mut object = target.clone();
    overlay(&mut object["spec"]["forProvider"], observation);
    Some(object)
}

/// The namespace that a Ref or Selector states. An empty one is the referrer's own.
pub(super) fn namespace_named_by(link: &Value) -> Option<&str> {
    link["namespace"].as_str().filter(|named| !named.is_empty())
}

fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

fn controller_uid(object: &Value) -> Option<&str> {
    let owners = object["metadata"]["ownerReferences"].as_array()?;
    owners.iter().find(|owner| owner["controller"] == true)?["uid"].as_str()
}
