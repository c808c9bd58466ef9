//! Whom a change harms.

use serde::Serialize;

/// What a change harms, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Breaks stored objects or clients.
    Breaking,
    /// Changes behaviour with the same schema.
    Behaviour,
    /// Breaks Rust callers only.
    Rust,
    Safe,
    Documentation,
}

impl Class {
    pub fn needs_acceptance(self) -> bool {
        self <= Self::Behaviour
    }

    /// `Breaking` if the change refuses or alters something that was fine before.
    pub(super) fn breaking_if(narrows: bool) -> Self {
        if narrows { Self::Breaking } else { Self::Safe }
    }

    /// `Behaviour` if the controller now treats some stored object differently.
    pub(super) fn behaviour_if(differs: bool) -> Self {
        if differs { Self::Behaviour } else { Self::Safe }
    }
}
