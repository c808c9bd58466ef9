//! Finding the targets of one Ref or Selector and reading their values.

use serde_json::{Value, json};

use super::{Owner, Reach, is_optional};
use crate::glue::cluster::namespace_annotations;
use crate::glue::descriptor::ReferenceTarget;
use crate::glue::subject::namespace_of;
use crate::glue::value_expr::{Context, Evaluated};
use crate::glue::{Cluster, Error, Result, ValueExpr};

pub(super) struct Lookup<'a, C> {
    pub cluster: &'a C,
    pub reach: Reach,
    pub referrer: &'a Value,
}

/// A target's value, and a Ref to that target.
pub(super) struct Found {
    pub text: String,
    pub reference: Value,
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
        Self::Cluster(error)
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
        let labels = labels
            .map(|(key, value)| (key.clone(), value.as_str().unwrap_or_default().into()))
            .collect();
        let mut targets = self
            .cluster
            .list(&to.target, self.namespace(selector)?, &labels)
            .await?;
        if selector["matchControllerRef"] == true {
            let ours = controller_uid(self.referrer);
            targets.retain(|target| ours.is_some() && controller_uid(target) == ours);
        }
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
        let gone = self
            .cluster
            .get(&to.target, namespace, name)
            .await?
            .is_none();
        Ok(Some(Owner {
            kind: to.target.clone(),
            namespace: namespace.map(String::from),
            name: name.into(),
            gone,
        }))
    }

    /// The annotations of an object's namespace, fetched only if the recipe can need them.
    pub async fn namespace_for(&self, recipe: &ValueExpr, object: &Value) -> Result<Value> {
        if recipe.reads_namespace() {
            namespace_annotations(self.cluster, object).await
        } else {
            Ok(Value::Null)
        }
    }

    async fn read(&self, to: &ReferenceTarget, target: &Value) -> Result<Found, Miss> {
        let namespace = self.namespace_for(&to.value, target).await?;
        let label = format!("{} `{}`", to.target.kind, name_of(target));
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
            companions,
        })
    }

    fn namespace<'v>(&'v self, link: &'v Value) -> Result<Option<&'v str>, Miss> {
        let own = namespace_of(self.referrer);
        match link["namespace"].as_str().filter(|named| !named.is_empty()) {
            Some(other) if Some(other) != own && self.reach == Reach::OwnNamespace => Err(
                Miss::Refused(format!("reading namespace `{other}` is turned off")),
            ),
            named => Ok(named.or(own)),
        }
    }
}

pub(super) fn text_of(recipe: &ValueExpr, context: Context, label: &str) -> Result<String, Miss> {
    match recipe.follow(context) {
        Ok(Evaluated::Found(text)) => Ok(text),
        Ok(Evaluated::NotCreated) => Err(Miss::Absent(format!("{label} is not created yet"))),
        Ok(Evaluated::Absent(name)) => Err(Miss::Absent(format!("{label} has no `{name}` yet"))),
        Err(error @ Error::Pending(_)) => Err(Miss::Absent(format!("{label}: {error}"))),
        Err(error) => Err(Miss::Refused(format!("{label}: {error}"))),
    }
}

fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

fn controller_uid(object: &Value) -> Option<&str> {
    let owners = object["metadata"]["ownerReferences"].as_array()?;
    owners.iter().find(|owner| owner["controller"] == true)?["uid"].as_str()
}
