//! Following an object's references.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use support::glue::descriptor::{Gvk, Naming};
use support::glue::{self, EXTERNAL_NAME, Id, Links, Reach, Subject};
use support::{Cluster, Error};

use crate::cluster::{annotate, is_being_deleted, remove_annotation};
use crate::reader::Reader;
use crate::reconcile::context::Context;
use crate::reconcile::failure::{During, Outcome, Step};
use crate::reconcile::marks::Binding;

/// Puts the values into `view`. An object that is being deleted does without those that are missing.
pub async fn follow(cx: Context<'_>, view: &mut Json, earlier: &Links) -> Outcome<Links> {
    let reach = match cx.runtime.options.cross_namespace_references
        || cx.variant(view)?.handling.crosses_namespaces
    {
        true => Reach::AnyNamespace,
        false => Reach::OwnNamespace,
    };
    let followed = glue::follow(cx.descriptor, view, &Targets(cx.reader), reach, earlier).await;
    let followed = followed.during(Step::Resolve)?;
    if followed.unresolved.is_empty() || is_being_deleted(view) {
        return Ok(followed.links);
    }
    Err(Error::Unresolved(followed.unresolved)).during(Step::Resolve)
}

/// The cluster, where each object has the external name that its provider gives it. A name that a
/// person wrote may be a short form, or that of a resource that has been replaced.
struct Targets<'a>(Reader<'a>);

impl Targets<'_> {
    fn as_named_by_provider(&self, kind: &Gvk, mut target: Json) -> Json {
        let kind = self.0.catalog.find(&kind.group, &kind.kind);
        let descriptor = kind.and_then(|it| it.descriptor.get().ok());
        let Some(descriptor) =
            descriptor.filter(|_| Binding::of(&target).is_some_and(|it| it.is_given))
        else {
            return target;
        };
        let mut unnamed = target.clone();
        remove_annotation(&mut unnamed, EXTERNAL_NAME);
        if let Ok(subject) = Subject::new(descriptor, &unnamed)
            && subject.variant().identity.naming == Naming::Provider
            && let Ok(Id::Known(name)) = subject.external_name()
        {
            annotate(&mut target, EXTERNAL_NAME, &name);
        }
        target
    }
}

impl Cluster for Targets<'_> {
    async fn get(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        name: &str,
    ) -> support::Result<Option<Json>> {
        let target = self.0.get(kind, namespace, name).await?;
        Ok(target.map(|it| self.as_named_by_provider(kind, it)))
    }

    async fn list(
        &self,
        kind: &Gvk,
        namespace: Option<&str>,
        labels: &BTreeMap<String, String>,
    ) -> support::Result<Vec<Json>> {
        let targets = self.0.list(kind, namespace, labels).await?.into_iter();
        Ok(targets
            .map(|it| self.as_named_by_provider(kind, it))
            .collect())
    }
}
