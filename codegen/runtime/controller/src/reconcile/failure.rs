//! Why a pass stopped, and what should follow.

use std::time::Duration;

use crate::cluster::ApiError;
use crate::config::ConfigError;

pub type Outcome<T> = Result<T, Failure>;

/// A step of a reconcile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Policies,
    Initialize,
    Resolve,
    Connect,
    Observe,
    Publish,
    Create,
    Update,
    Delete,
    Save,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    WithBackoff,
    /// The same, but the provider failed, and its process may be the cause.
    WithNewProcess,
    /// At once, and without a word: someone else wrote first.
    Silently,
    /// Only an edit helps, or something outside the cluster.
    AtNextPoll,
    After(Duration),
}

/// It has no `Debug`, because `quoted` may hold secrets.
pub struct Failure {
    pub step: Step,
    pub retry: Retry,
    /// Our own words, which name no value.
    pub text: String,
    /// The words of a provider, a hook or the API server.
    pub quoted: String,
}

impl Step {
    /// The reason of its Warning event, as Crossplane has it.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Policies => "CannotUseInvalidManagementPolicy",
            Self::Initialize => "CannotInitializeManagedResource",
            Self::Resolve => "CannotResolveResourceReferences",
            Self::Connect => "CannotConnectToProvider",
            Self::Observe => "CannotObserveExternalResource",
            Self::Publish => "CannotPublishConnectionDetails",
            Self::Create => "CannotCreateExternalResource",
            Self::Update => "CannotUpdateExternalResource",
            Self::Delete => "CannotDeleteExternalResource",
            Self::Save => "CannotUpdateManagedResource",
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::Policies | Self::Initialize => "invalid object",
            Self::Resolve => "cannot resolve references",
            Self::Connect => "connect failed",
            Self::Observe => "observe failed",
            Self::Publish => "cannot write the connection Secret",
            Self::Create => "create failed",
            Self::Update => "update failed",
            Self::Delete => "delete failed",
            Self::Save => "cannot save",
        }
    }
}

impl Failure {
    pub fn new(step: Step, text: impl Into<String>) -> Self {
        Self {
            step,
            retry: Retry::WithBackoff,
            text: text.into(),
            quoted: String::new(),
        }
    }

    pub fn quoting(self, said: impl ToString) -> Self {
        Self {
            quoted: said.to_string(),
            ..self
        }
    }

    pub fn retried(self, retry: Retry) -> Self {
        Self { retry, ..self }
    }

    pub fn needs_a_person(self) -> Self {
        self.retried(Retry::AtNextPoll)
    }

    pub fn silent(self) -> Self {
        self.retried(Retry::Silently)
    }
}

/// An error that can end a pass.
pub trait Cause {
    fn at(self, step: Step) -> Failure;
}

impl Cause for ApiError {
    fn at(self, step: Step) -> Failure {
        let failure = Failure::new(step, step.heading()).quoting(&self);
        match self {
            Self::Conflict(_) => failure.silent(),
            _ => failure,
        }
    }
}

impl Cause for tfplugin::Error {
    fn at(self, step: Step) -> Failure {
        let failure = Failure::new(step, step.heading()).quoting(&self);
        match self {
            Self::Invalid(_) => failure,
            _ => failure.retried(Retry::WithNewProcess),
        }
    }
}

impl Cause for support::Error {
    fn at(self, step: Step) -> Failure {
        Failure::new(step, format!("{}: {self}", step.heading()))
    }
}

impl Cause for ConfigError {
    fn at(self, step: Step) -> Failure {
        Failure::new(step, format!("{}: {self}", step.heading()))
    }
}

/// A hook's error.
impl Cause for Box<dyn std::error::Error + Send + Sync> {
    fn at(self, step: Step) -> Failure {
        Failure::new(step, step.heading()).quoting(self)
    }
}

pub trait During<T> {
    fn during(self, step: Step) -> Outcome<T>;
}

impl<T, E: Cause> During<T> for Result<T, E> {
    fn during(self, step: Step) -> Outcome<T> {
        self.map_err(|cause| cause.at(step))
    }
}
