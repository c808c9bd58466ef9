//! The types that all managed kinds share. Their JSON is Crossplane's.

use crate::{DateTime, Enum, Map, Object};

/// Names the object that supplies a field's value.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct Reference {
    /// The object's name.
    pub name: String,
    /// Its namespace, if not the referrer's. Only namespaced kinds have this.
    pub namespace: Option<String>,
    /// When and how strictly to resolve.
    pub policy: Option<Policy>,
}

impl Reference {
    /// A reference to the object of this name.
    pub fn to(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

/// Picks the object that supplies a field's value.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct Selector {
    /// Only objects that have the same controller as the referrer match.
    #[json = "matchControllerRef"]
    pub match_controller_ref: Option<bool>,
    /// Only objects that have all these labels match.
    #[json = "matchLabels"]
    pub match_labels: Option<Map<String>>,
    /// Where to look, if not in the referrer's namespace. Only namespaced kinds have this.
    pub namespace: Option<String>,
    /// When and how strictly to resolve.
    pub policy: Option<Policy>,
}

/// When and how strictly a [`Reference`] or [`Selector`] is resolved.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct Policy {
    /// Whether a miss is an error.
    pub resolution: Option<ResolutionPolicy>,
    /// Whether a field that has a value is resolved again.
    pub resolve: Option<ResolvePolicy>,
}

/// Whether a reference that yields nothing is an error.
#[derive(Clone, Debug, PartialEq, Eq, Enum)]
pub enum ResolutionPolicy {
    /// It is.
    Required,
    /// It is passed over.
    Optional,
    /// A value that this crate does not know.
    #[json(unknown)]
    Unknown_(String),
}

/// When a reference is resolved.
#[derive(Clone, Debug, PartialEq, Eq, Enum)]
pub enum ResolvePolicy {
    /// Only while the field is empty.
    IfNotPresent,
    /// On every reconcile.
    Always,
    /// A value that this crate does not know.
    #[json(unknown)]
    Unknown_(String),
}

/// Something that a controller may do with the external resource.
#[derive(Clone, Debug, PartialEq, Eq, Enum)]
pub enum ManagementPolicy {
    /// Everything.
    #[json = "*"]
    All,
    /// Read it.
    Observe,
    /// Create it.
    Create,
    /// Change it.
    Update,
    /// Delete it with the object.
    Delete,
    /// Copy its values into unset fields of the spec.
    LateInitialize,
    /// A value that this crate does not know.
    #[json(unknown)]
    Unknown_(String),
}

/// What happens to the external resource when a cluster-scoped object is deleted.
#[derive(Clone, Debug, PartialEq, Eq, Enum)]
pub enum DeletionPolicy {
    /// It is deleted.
    Delete,
    /// It stays.
    Orphan,
    /// A value that this crate does not know.
    #[json(unknown)]
    Unknown_(String),
}

/// Names one key of a Secret.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct SecretKeySelector {
    /// The key.
    pub key: String,
    /// The Secret's name.
    pub name: String,
    /// Its namespace. Cluster-scoped kinds need this, and namespaced kinds lack it.
    pub namespace: Option<String>,
}

/// Names a whole Secret.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct SecretReference {
    /// The Secret's name.
    pub name: String,
    /// Its namespace. Cluster-scoped kinds need this, and namespaced kinds lack it.
    pub namespace: Option<String>,
}

/// Names the provider configuration of a namespaced object.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct ProviderConfigReference {
    /// The configuration's kind.
    pub kind: String,
    /// Its name.
    pub name: String,
}

/// One aspect of an object's state.
#[derive(Clone, Debug, Default, PartialEq, Object)]
pub struct Condition {
    /// When `status` last changed.
    #[json = "lastTransitionTime"]
    pub last_transition_time: DateTime,
    /// Details for a person.
    pub message: Option<String>,
    /// The `metadata.generation` that the condition describes.
    #[json = "observedGeneration"]
    pub observed_generation: Option<i64>,
    /// The cause, in one word.
    pub reason: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    /// The aspect, such as `Ready`.
    pub r#type: String,
}

impl Condition {
    /// The type that says whether the external resource can be used.
    pub const READY: &str = "Ready";
    /// The type that says whether the last reconcile succeeded.
    pub const SYNCED: &str = "Synced";

    /// A condition that starts now.
    pub fn new(r#type: &str, holds: bool, reason: &str) -> Self {
        Self {
            r#type: r#type.into(),
            status: if holds { "True" } else { "False" }.into(),
            reason: reason.into(),
            last_transition_time: DateTime::now(),
            ..Self::default()
        }
    }

    /// Ready.
    pub fn available() -> Self {
        Self::new(Self::READY, true, "Available")
    }

    /// Not ready: being created.
    pub fn creating() -> Self {
        Self::new(Self::READY, false, "Creating")
    }

    /// Not ready: being deleted.
    pub fn deleting() -> Self {
        Self::new(Self::READY, false, "Deleting")
    }

    /// Not ready, for another reason.
    pub fn unavailable() -> Self {
        Self::new(Self::READY, false, "Unavailable")
    }

    /// Synced.
    pub fn reconcile_success() -> Self {
        Self::new(Self::SYNCED, true, "ReconcileSuccess")
    }

    /// Not synced. Anyone who can read the object sees the message, so it must hold no secret.
    pub fn reconcile_error(message: impl ToString) -> Self {
        Self {
            message: Some(message.to_string()),
            ..Self::new(Self::SYNCED, false, "ReconcileError")
        }
    }

    /// Not known to be synced, because a long operation is under way.
    pub fn in_progress(reason: &str, message: &str) -> Self {
        Self {
            status: "Unknown".into(),
            message: Some(message.into()),
            ..Self::new(Self::SYNCED, false, reason)
        }
    }

    /// Not synced: paused.
    pub fn reconcile_paused() -> Self {
        Self::new(Self::SYNCED, false, "ReconcilePaused")
    }

    /// Whether the status is `True`.
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }
}
