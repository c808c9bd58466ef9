//! What the object asks for, in the provider's terms.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use support::glue::conversion::Unsent;
use support::glue::descriptor::{Field, Variant};
use support::glue::{AttributePath, PathStep};

use super::findings::Gathering;
use super::session::Session;
use crate::backend::Desired;
use crate::digest;
use crate::reconcile::context::Context;
use crate::reconcile::failure::{During, Failure, Outcome, Step};
use crate::redact::Secrets;

/// A write-only argument that is sent again when its twin changes.
pub struct WriteOnly {
    pub digest: String,
    pub twin: AttributePath,
}

impl Gathering<'_, '_> {
    pub async fn desired(&mut self, step: Step) -> Outcome<Desired> {
        let (session, secrets) = (self.session().await?, &mut self.found.secrets);
        desired_of(self.cx, &session, &session.view, secrets, step).await
    }
}

/// The arguments of `object`, which is the session's view or a variation of it.
pub async fn desired_of(
    cx: Context<'_>,
    session: &Session,
    object: &Json,
    secrets: &mut Secrets,
    step: Step,
) -> Outcome<Desired> {
    // Sending the rest without such a value would reset it in the resource.
    let mut unsent = cx.descriptor.unsent(object);
    unsent.retain(Unsent::blocks_changes);
    if !unsent.is_empty() {
        let text = format!("the resource is left as it is: {}", sentences(&unsent));
        return Err(Failure::new(step, text).needs_a_person());
    }
    let gathered = cx
        .subject(object)?
        .arguments(&session.inputs)
        .during(step)?;
    let mut arguments = gathered.expose().clone();
    secrets.add_from(session.variant, &arguments);
    if let Some(hooks) = cx.hooks {
        hooks.configure(object, &mut arguments).await.during(step)?;
        secrets.add_from(session.variant, &arguments);
    }
    Ok(Desired {
        ignored: gathered.ignore_changes().into(),
        left_alone: session.left_alone.clone(),
        digest: cx.runtime.store.key().digest(&arguments),
        is_validated: false,
        is_foreseen: cx.runtime.overlay.is_some(),
        arguments,
    })
}

pub fn sentences(unsent: &[Unsent]) -> String {
    const MOST: usize = 20;
    let each: Vec<_> = unsent.iter().take(MOST).map(ToString::to_string).collect();
    each.join(". ")
}

/// Each write-only argument that is enforced and has a twin, by its dotted path.
pub fn write_only(variant: &Variant, desired: &Desired) -> BTreeMap<String, WriteOnly> {
    let mut found = BTreeMap::new();
    find_write_only(
        &variant.fields,
        &desired.arguments,
        &mut Vec::new(),
        &mut found,
    );
    found.retain(|path, _| {
        !desired
            .ignored
            .iter()
            .any(|it| format!("{path}.").starts_with(&format!("{}.", dotted(it))))
    });
    found
}

pub fn write_only_digests(variant: &Variant, desired: &Desired) -> BTreeMap<String, String> {
    let all = write_only(variant, desired).into_iter();
    all.map(|(path, it)| (path, it.digest)).collect()
}

fn find_write_only(
    fields: &[Field],
    value: &Json,
    at: &mut AttributePath,
    found: &mut BTreeMap<String, WriteOnly>,
) {
    if let Json::Array(items) = value {
        for (index, item) in items.iter().enumerate() {
            at.push(PathStep::Index(index));
            find_write_only(fields, item, at, found);
            at.pop();
        }
        return;
    }
    for field in fields
        .iter()
        .filter(|it| it.revision_twin.is_some() || it.leaf.is_object())
    {
        let Some(member) = value.get(&field.terraform_name).filter(|it| !it.is_null()) else {
            continue;
        };
        let twin = field
            .revision_twin
            .clone()
            .map(|name| [&at[..], &[PathStep::Attribute(name)]].concat());
        at.push(PathStep::Attribute(field.terraform_name.clone()));
        match twin {
            Some(twin) => {
                _ = found.insert(
                    dotted(at),
                    WriteOnly {
                        digest: digest::of(member),
                        twin,
                    },
                )
            }
            None => find_write_only(&field.fields, member, at, found),
        }
        at.pop();
    }
}

fn dotted(path: &AttributePath) -> String {
    let text = |step: &PathStep| match step {
        PathStep::Attribute(name) | PathStep::Key(name) => name.clone(),
        PathStep::Index(index) => index.to_string(),
    };
    path.iter().map(text).collect::<Vec<_>>().join(".")
}
