//! Management policies: what a controller may do with the external resource.

use serde_json::Value;

use super::nesting::SPEC;
use super::{Error, Result, Subject};

/// Something that a controller does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Read the external resource.
    Observe,
    /// Create it.
    Create,
    /// Change it.
    Update,
    /// Delete it with the object.
    Delete,
    /// Copy its values into unset fields of the spec.
    LateInitialize,
}

const NAMES: [(&str, Action); 5] = [
    ("Observe", Action::Observe),
    ("Create", Action::Create),
    ("Update", Action::Update),
    ("Delete", Action::Delete),
    ("LateInitialize", Action::LateInitialize),
];

/// The actions that an object allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policies {
    allowed: u8,
    paused: bool,
    /// A data source is read by its inputs.
    is_of_data_source: bool,
}

impl Policies {
    const ALL: u8 = (1 << NAMES.len()) - 1;

    /// Whether `managementPolicies`, and `deletionPolicy` if there is one, allow an action.
    pub fn allow(self, action: Action) -> bool {
        self.allowed & bit(action) != 0
    }

    /// Whether the policy list is empty or the `crossplane.io/paused` annotation is `true`.
    pub fn is_paused(self) -> bool {
        self.paused
    }

    /// Whether required inputs must be present.
    pub fn needs_inputs(self) -> bool {
        self.is_of_data_source || self.allow(Action::Create) || self.allow(Action::Update)
    }
}

impl Subject<'_> {
    /// Reads the policies, and refuses a set that Crossplane does not support.
    pub fn policies(&self) -> Result<Policies> {
        let spec = &self.object["spec"];
        let everything = match spec["deletionPolicy"].as_str() {
            Some("Orphan") => Policies::ALL & !bit(Action::Delete),
            _ => Policies::ALL,
        };
        let allowed = match &spec["managementPolicies"] {
            Value::Null => Some(everything),
            Value::Array(names) if *names == ["*"] => Some(everything),
            Value::Array(names) => listed(names).filter(|allowed| is_supported(*allowed)),
            _ => None,
        };
        let allowed = allowed.ok_or_else(|| {
            let message = "is not a supported set: use `*` alone, or include Observe; \
                           without Create, Delete goes with nothing else";
            Error::invalid(SPEC.member("managementPolicies"), message)
        })?;
        let annotated = self.object["metadata"]["annotations"]["crossplane.io/paused"] == "true";
        let is_of_data_source = self.variant.data_source().is_some();
        let possible = match is_of_data_source {
            true => bit(Action::Observe),
            false => Policies::ALL,
        };
        Ok(Policies {
            allowed: allowed & possible,
            is_of_data_source,
            paused: allowed == 0 || annotated,
        })
    }
}

fn bit(action: Action) -> u8 {
    1 << action as u8
}

fn listed(names: &[Value]) -> Option<u8> {
    names.iter().try_fold(0, |allowed, name| {
        NAMES
            .iter()
            .find(|(known, _)| name == known)
            .map(|(_, action)| allowed | bit(*action))
    })
}

fn is_supported(allowed: u8) -> bool {
    let has = |action| allowed & bit(action) != 0;
    let only_deletes = allowed == bit(Action::Observe) | bit(Action::Delete);
    allowed == 0
        || has(Action::Observe) && (has(Action::Create) || !has(Action::Delete) || only_deletes)
}
