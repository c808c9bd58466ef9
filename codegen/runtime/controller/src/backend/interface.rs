//! What the reconciler asks of a backend: to look, to plan and apply, and to destroy.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value as Json;
use support::glue::descriptor::Variant;
use support::glue::{AttributePath, JsonMap};

use super::fault::Fault;
use super::resource::{Resource, StoredState};
use crate::catalog::ManagedKind;
use crate::cluster::Address;
use crate::config::Configuration;

#[async_trait]
pub trait Connector: Send + Sync {
    async fn connect(&self, request: Request) -> Result<Box<dyn Backend>, Fault>;
}

/// For whom a backend is wanted.
pub struct Request {
    pub object: Address,
    pub kind: &'static ManagedKind,
    pub variant: &'static Variant,
    pub config: Arc<Configuration>,
    /// The object's status says that it made the provider crash.
    pub has_crashed: bool,
}

/// The resources of one type, through one configuration, for one pass.
#[async_trait]
pub trait Backend: Send + Sync {
    /// `None` says that there is no such resource. An error says that it could not be told.
    async fn look(&self, clue: Clue<'_>) -> Result<Option<Resource>, Fault>;

    /// With no `prior`, the plan of a create. It changes nothing.
    async fn plan(&self, prior: Option<Prior<'_>>, desired: &Desired) -> Result<Plan, Fault>;

    /// `directives` replace attributes of the state that only the provider reads.
    async fn destroy(&self, state: &StoredState, directives: &JsonMap) -> Result<(), Fault>;
}

/// What says which resource to look for. Values are plain, and have Terraform's names.
#[derive(Clone, Copy)]
pub enum Clue<'a> {
    State(&'a StoredState),
    /// A state that was rebuilt from an object's status.
    Rebuilt(&'a Json),
    /// An import ID that a person gave.
    Id {
        id: &'a str,
        arguments: &'a Json,
    },
    /// The import ID of a resource that was made from these values, and whose state is lost.
    Remembered {
        id: &'a str,
        values: &'a Json,
    },
    /// What a create with these planned values would take over, by the kind's lookup. `id` is the
    /// ID that it would give, if that is known.
    Aim {
        id: Option<&'a str>,
        planned: &'a Json,
    },
    /// The arguments of a data source. It has no answer for absence, so that is an error.
    Query(&'a Desired),
}

/// What an object asks for. It holds secrets.
#[derive(Clone)]
pub struct Desired {
    pub arguments: Json,
    /// Not enforced once the resource exists.
    pub ignored: Vec<AttributePath>,
    /// Top-level arguments that are left out, and keep the values that the resource has.
    pub left_alone: Vec<String>,
    /// A keyed digest of the arguments.
    pub digest: String,
    /// The provider has accepted these very arguments before.
    pub is_validated: bool,
    /// They are for a preview, so some of their texts may stand for unknown values.
    pub is_foreseen: bool,
}

/// The resource that a plan starts from.
#[derive(Clone, Copy)]
pub struct Prior<'a> {
    pub resource: &'a Resource,
    /// For an adopted resource, the paths that were ever stated. Other inputs keep their values.
    pub stated: Option<&'a BTreeSet<String>>,
    /// Attributes that count as unset, so that the plan changes them.
    pub unset: &'a [AttributePath],
}

pub struct Plan {
    pub verdict: Verdict,
    /// The planned attributes. What is not known yet is null.
    pub values: Json,
    /// The places that change, without the outputs that only follow from them.
    pub differences: Vec<Difference>,
    /// The paths that the arguments state, if the prior has such a list.
    pub stated: BTreeSet<String>,
    pub prepared: Box<dyn Prepared>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    NoChange,
    Create,
    Update,
    Replace,
}

#[derive(Clone, PartialEq, serde::Serialize)]
pub struct Difference {
    #[serde(skip)]
    pub path: AttributePath,
    pub from: Json,
    /// `None` if it is known only after the apply.
    pub to: Option<Json>,
    pub forces_replacement: bool,
}

impl Difference {
    /// Whether it forces a replacement by a value that may only be unread, and not different.
    pub fn is_unfounded(&self) -> bool {
        self.forces_replacement && self.from.is_null()
    }
}

/// A create or an update, exactly as it was planned.
#[async_trait]
pub trait Prepared: Send + Sync {
    /// Never drop this future, which would lose the ID of what it made.
    async fn apply(&self) -> Applied;

    /// The resource as it is planned, with `unknown` for each text that is not known yet.
    fn foresee(&self, unknown: &str) -> Resource;
}

/// An apply can give both a resource and a fault. The resource must be saved all the same.
pub struct Applied {
    pub resource: Option<Resource>,
    pub fault: Option<Fault>,
}
