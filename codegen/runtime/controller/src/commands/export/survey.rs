//! Reading one object's resource, and trying how Terraform can take it over.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use support::glue::descriptor::{Presence, Variant};
use support::glue::{Action, Id, State, Subject, Target, is_zero};

use super::fit::{Fitted, fit};
use super::ids::{Forms, Search};
use crate::backend::plugin::{Plugins, Schemas, Trial};
use crate::backend::{Fault, Request, StoredState};
use crate::catalog::ManagedKind;
use crate::cluster::{Address, is_being_deleted, remove, remove_annotation};
use crate::config::Configuration;
use crate::reconcile::{self, Gate, Holding, Verb, has_our_marks};
use crate::redact::Secrets;
use crate::runtime::Runtime;

pub struct Surveyor<'a> {
    pub runtime: &'a Runtime,
    pub plugins: Plugins,
    pub forms: Forms,
    /// A file has been named for the state of what cannot be imported.
    pub may_hand_over_state: bool,
}

pub struct Surveyed {
    pub address: Address,
    pub variant: &'static Variant,
    pub config: Arc<Configuration>,
    pub schemas: Arc<Schemas>,
    pub fitted: Fitted,
    pub way: Way,
    /// The attributes that Terraform will have.
    pub values: State,
    /// The secret outputs that it will not have.
    pub lost: Vec<&'static str>,
    pub targets: Vec<Target>,
    pub secrets: Secrets,
    /// What anyone who can read the object knows already.
    pub public: Json,
    pub may_delete: bool,
}

/// How the resource gets into Terraform's state.
pub enum Way {
    Import(String),
    State(StoredState),
}

/// The words are masked.
pub enum Miss {
    LeftOut(String),
    /// The object may have a resource, and that could not be told.
    Failed(String),
}

impl Surveyor<'_> {
    pub async fn survey(
        &self,
        kind: &'static ManagedKind,
        address: &Address,
        mut object: Json,
    ) -> Result<Surveyed, Miss> {
        let left_out = |reason: &str| Miss::LeftOut(reason.into());
        // Objects are paused for the move, and that must not hide them.
        remove_annotation(&mut object, "crossplane.io/paused");
        if object["spec"]["managementPolicies"] == json!([]) {
            remove(&mut object, "/spec", "managementPolicies");
        }
        let descriptor = kind.descriptor.get().map_err(Miss::Failed)?;
        let policies = Subject::new(descriptor, &object).and_then(|it| it.policies());
        let policies = policies.map_err(|error| Miss::Failed(error.to_string()))?;
        if is_being_deleted(&object) {
            return Err(left_out("the object is being deleted"));
        }
        let writes = [Action::Create, Action::Update, Action::Delete];
        if !writes.into_iter().any(|it| policies.allow(it)) {
            return Err(left_out(
                "the object only observes, and Terraform would manage the resource",
            ));
        }
        let has_had_one = has_our_marks(&object) || object["status"]["atProvider"].is_object();
        let (preview, holding) = reconcile::examine(self.runtime, kind, address, object).await;
        let holding = match (preview.gate, holding) {
            (Gate::Fails(error), _) if has_had_one => return Err(Miss::Failed(error)),
            (_, Some(holding)) if has_had_one => holding,
            (Gate::Waits { why, .. }, _) => {
                return Err(Miss::LeftOut(format!("the object waits: {why}")));
            }
            _ if preview.verb == Some(Verb::Replace) => {
                return Err(left_out("its create failed half way"));
            }
            _ => return Err(left_out("the object has no resource")),
        };
        let import_id = Subject::new(descriptor, &holding.session.view)
            .and_then(|it| it.import_id(&holding.session.inputs));
        let of_kind = match import_id {
            Ok(Id::Known(id)) => Some(id),
            Ok(Id::NotCreated) | Err(_) => None,
        };
        let surveyed = self.try_terraform(kind, address, &holding, of_kind).await;
        let surveyed =
            surveyed.map_err(|fault| Miss::Failed(holding.secrets.redact(&fault.said)))?;
        let may_delete = policies.allow(Action::Delete);
        surveyed
            .map(|it| Surveyed { may_delete, ..it })
            .map_err(Miss::LeftOut)
    }

    /// The inner error is the reason for leaving the resource out.
    async fn try_terraform(
        &self,
        kind: &'static ManagedKind,
        address: &Address,
        holding: &Holding,
        of_kind: Option<String>,
    ) -> Result<Result<Surveyed, String>, Fault> {
        let (session, own) = (&holding.session, &holding.resource);
        let request = Request {
            object: address.clone(),
            kind,
            variant: session.variant,
            config: session.config.clone(),
            has_crashed: false,
        };
        let trial = Trial::open(&self.plugins, request).await?;
        let lost_in =
            |values: &State| lost_secrets(session.variant, own.values.expose(), values.expose());
        let (way, start) = match self.forms.search(&trial, holding, of_kind).await? {
            Search::Found { id, imported }
                if !self.may_hand_over_state || lost_in(&imported.values).is_empty() =>
            {
                (Way::Import(id), imported)
            }
            Search::Failed(why) if !self.may_hand_over_state => {
                return Ok(Err(format!(
                    "Terraform cannot import it, because {why}; pass --state-file to hand over its state"
                )));
            }
            Search::Found { .. } | Search::Failed(_) => {
                (Way::State(own.stored.clone()), own.clone())
            }
        };
        let mut secrets = holding.secrets.clone();
        let fitted = fit(&trial, holding, &start).await?;
        secrets.add_from(session.variant, start.values.expose());
        Ok(Ok(Surveyed {
            address: address.clone(),
            variant: session.variant,
            config: session.config.clone(),
            schemas: trial.schemas,
            fitted,
            way,
            lost: lost_in(&start.values),
            values: start.values,
            targets: session.links.targets().cloned().collect(),
            secrets,
            public: session.public_part(),
            may_delete: false,
        }))
    }
}

fn lost_secrets(variant: &'static Variant, own: &Json, imported: &Json) -> Vec<&'static str> {
    let outputs = variant
        .fields
        .iter()
        .filter(|it| it.secret.is_some() && it.presence == Presence::ReadOnly);
    let names = outputs.map(|it| it.terraform_name.as_str());
    names
        .filter(|it| !is_zero(&own[it]) && is_zero(&imported[it]))
        .collect()
}
