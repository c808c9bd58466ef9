//! What a pass needs in order to talk to the backend. A pass that asks it nothing opens none.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use support::glue::descriptor::{Naming, Variant};
use support::glue::{EXTERNAL_NAME, Inputs, Links};

use super::references::follow;
use super::written::take_written;
use crate::backend::{Backend, Nature, Request, unknown};
use crate::cluster::{annotate, annotation, remove};
use crate::config::{ConfigError, Configuration};
use crate::reconcile::context::Context;
use crate::reconcile::failure::{During, Failure, Outcome, Reason, Step};
use crate::reconcile::ledger::Ledger;
use crate::redact::Secrets;
use crate::state::Record;

pub struct Session {
    /// The object as it is meant: with the values of its references, and the name of its resource.
    /// It is never written.
    pub view: Json,
    pub links: Links,
    /// The arguments that an earlier release late-initialised.
    pub left_alone: Vec<String>,
    pub variant: &'static Variant,
    pub config: Arc<Configuration>,
    pub inputs: Inputs,
    pub backend: Box<dyn Backend>,
}

impl Session {
    /// The reason of a `Synced` condition that is false because the provider crashed.
    pub const CRASHED: &str = "ProviderCrashed";

    /// `secrets` learns those of the configuration before anything can quote them.
    pub async fn open(
        cx: Context<'_>,
        ledger: &Ledger<'_>,
        secrets: &mut Secrets,
    ) -> Outcome<Self> {
        let (runtime, mut view) = (cx.runtime, ledger.object.clone());
        let variant = cx.variant(&view)?;
        let written = take_written(cx, &mut view);
        remove(&mut view, "/metadata", "managedFields");
        if let Some(name) = ledger
            .record
            .as_ref()
            .and_then(|it| chosen_name(variant, it))
        {
            annotate(&mut view, EXTERNAL_NAME, name);
        }
        let earlier = ledger
            .stored_record()
            .filter(|it| it.uid == ledger.uid() || ledger.record.is_some());
        let mut earlier = earlier.map(|it| it.links.clone()).unwrap_or_default();
        earlier.fill_from(written.links);
        let links = follow(cx, &mut view, &earlier).await?;

        let config =
            runtime
                .configurations
                .resolve(cx.reader, runtime.store.key(), cx.kind.plugin, &view);
        let config = config.await.during(Step::Connect)?;
        secrets.extend(&config.secrets);
        if runtime.overlay.is_some() && unknown::is_in(&config.arguments) {
            let text = format!("{} has a value that is not known yet", config.address);
            return Err(ConfigError::Incomplete(text).at(Step::Connect));
        }
        let inputs = cx
            .subject(&view)?
            .inputs(&cx.reader)
            .await
            .during(Step::Connect)?;
        let request = Request {
            object: cx.address.clone(),
            kind: cx.kind,
            variant,
            config: config.clone(),
            has_crashed: ledger.synced_at_start["reason"] == Self::CRASHED,
        };
        let backend =
            runtime
                .connector
                .connect(request)
                .await
                .map_err(|fault| match fault.nature {
                    Nature::Unusable | Nature::Busy => fault.at(Step::Connect),
                    _ => Failure::new(
                        Step::Connect,
                        format!("cannot start the provider with {}", config.address),
                    )
                    .quoting(fault.said),
                })?;
        Ok(Self {
            view,
            links,
            left_alone: written.late,
            variant,
            inputs: inputs.with_provider_arguments(config.public.clone()),
            config,
            backend,
        })
    }

    /// What anyone who can read the object knows already.
    pub fn public_part(&self) -> Json {
        let view = &self.view;
        json!([
            view["spec"],
            view["metadata"]["name"],
            annotation(view, EXTERNAL_NAME)
        ])
    }
}

/// The name of a resource that its user names, whatever has become of the annotation.
fn chosen_name<'a>(variant: &Variant, record: &'a Record) -> Option<&'a str> {
    let (identity, attributes) = (&variant.identity, &record.state.attributes);
    let name = record
        .external_name
        .as_deref()
        .filter(|_| identity.naming == Naming::User)?;
    // The kind may have been named by its provider's ID when the record was written.
    let is_id = attributes["id"] == name && identity.template.is_none();
    Some(
        attributes[&identity.field]
            .as_str()
            .filter(|it| is_id && !it.is_empty())
            .unwrap_or(name),
    )
}
