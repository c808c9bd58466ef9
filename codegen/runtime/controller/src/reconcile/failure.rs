//! Why a pass stopped, and what should follow.

use std::time::Duration;

use crate::backend::{Fault, Nature};
use crate::cluster::ApiError;
use crate::config::ConfigError;
use crate::redact::Secrets;
use crate::state::StoreError;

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
    /// Soon, and without a word: someone else wrote first, or the API server asks for patience.
    Silently,
    /// Only an edit helps, or something outside the cluster.
    AtNextPoll,
    After(Duration),
}

/// It has no `Debug`, because `quoted` may hold secrets.
#[derive(Clone)]
pub struct Failure {
    pub step: Step,
    pub retry: Retry,
    /// Our own words, which name no value.
    pub text: String,
    /// The words of a provider, a hook or the API server.
    pub quoted: String,
    /// The provider's process died.
    pub is_crash: bool,
    /// A Secret or a reference has no value.
    pub lacks_an_input: bool,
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
            is_crash: false,
            lacks_an_input: false,
        }
    }

    /// With the secrets masked.
    pub fn message(&self, secrets: &Secrets) -> String {
        match self.quoted.as_str() {
            "" => self.text.clone(),
            quoted => format!("{}: {}", self.text, secrets.redact(quoted)),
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
pub trait Reason {
    fn at(self, step: Step) -> Failure;
}

impl Reason for ApiError {
    fn at(self, step: Step) -> Failure {
        let failure = Failure::new(step, step.heading()).quoting(&self);
        match self {
            Self::Conflict(_) | Self::Throttled => failure.silent(),
            _ => failure,
        }
    }
}

impl Reason for Fault {
    fn at(self, step: Step) -> Failure {
        const WAIT_FOR_A_TURN: Duration = Duration::from_secs(10);
        let in_our_words = Failure::new(step, format!("{}: {}", step.heading(), self.said));
        match self.nature {
            Nature::Unusable => in_our_words.needs_a_person(),
            Nature::Busy => in_our_words.retried(Retry::After(WAIT_FOR_A_TURN)),
            nature => Failure {
                is_crash: nature == Nature::Crashed,
                ..Failure::new(step, step.heading()).quoting(self.said)
            },
        }
    }
}

impl Reason for StoreError {
    fn at(self, step: Step) -> Failure {
        match self {
            Self::Api(error) => error.at(step),
            Self::Damaged(_) | Self::Newer(_) | Self::Keyless(_) => {
                Failure::new(step, self.to_string())
            }
        }
    }
}

impl Reason for support::Error {
    fn at(self, step: Step) -> Failure {
        Failure {
            lacks_an_input: matches!(self, Self::Secret(_) | Self::Unresolved(_)),
            ..Failure::new(step, format!("{}: {self}", step.heading()))
        }
    }
}

impl Reason for ConfigError {
    fn at(self, step: Step) -> Failure {
        Failure {
            lacks_an_input: matches!(self, Self::Incomplete(_)),
            ..Failure::new(step, format!("{}: {self}", step.heading()))
        }
    }
}

/// A hook's error.
impl Reason for Box<dyn std::error::Error + Send + Sync> {
    fn at(self, step: Step) -> Failure {
        Failure::new(step, step.heading()).quoting(self)
    }
}

pub trait During<T> {
    fn during(self, step: Step) -> Outcome<T>;
}

impl<T, E: Reason> During<T> for Result<T, E> {
    fn during(self, step: Step) -> Outcome<T> {
        self.map_err(|reason| reason.at(step))
    }
}
