//! An object's record: the provider's state, and what the reconciler must remember beside it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use support::glue::Links;

use super::claim::Claim;
use crate::backend::StoredState;
use crate::config::{Configuration, Place};
use crate::lifecycle::{Standing, Whereabouts};

/// A record of format 1 lacks the members that have a default, and has the other form of [`Seen`].
pub const FORMAT: u32 = 2;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub format: u32,
    /// Of the object.
    pub uid: String,
    pub state: StoredState,
    pub external_name: Option<String>,
    /// The name before this one, which the annotation may still have or get back.
    pub former_name: Option<String>,
    /// The external name as a person wrote it. It stands for this resource, and is never rewritten.
    #[serde(default)]
    pub given_name: Option<String>,
    /// The create that made the resource.
    pub attempt: Option<String>,
    #[serde(default)]
    pub standing: StoredStanding,
    /// Why the create failed half way, masked.
    #[serde(default)]
    pub create_error: Option<String>,
    /// The state was not always kept, so it may lack what cannot be read back.
    pub is_partial: bool,
    /// The resource was created without an error, and no read had found it when this was written.
    pub is_unseen: bool,
    /// A plan asked for a replacement right after the resource was made from these arguments.
    #[serde(default)]
    pub is_endless: bool,
    /// For a resource that was found and not made, the paths that the spec has stated. The rest are left as they are.
    pub stated: Option<BTreeSet<String>>,
    pub is_late_initialized: bool,
    /// A digest of the arguments that were last applied, or found to need no change.
    pub applied: Option<String>,
    /// A digest of each write-only argument among those.
    pub write_only: BTreeMap<String, String>,
    pub last_seen: Seen,
    /// `None` while the object only observes, or another has the resource.
    pub claim: Option<Claim>,
    /// What the references last gave.
    #[serde(default)]
    pub links: Links,
    /// The last approval that was spent, in case the object's own note of it is removed.
    #[serde(default)]
    pub spent_approval: Option<String>,
}

/// Where a resource was last seen.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Seen {
    At(Place),
    /// In format 1: the configuration's name, and a digest of its spec.
    Through {
        config: String,
        settings: String,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StoredStanding {
    #[default]
    Whole,
    Incomplete,
    Inherited,
}

impl Record {
    pub fn new(uid: &str, state: StoredState, place: &Place) -> Self {
        Self {
            format: FORMAT,
            uid: uid.into(),
            state,
            external_name: None,
            former_name: None,
            given_name: None,
            attempt: None,
            standing: StoredStanding::Whole,
            create_error: None,
            is_partial: false,
            is_unseen: false,
            is_endless: false,
            stated: None,
            is_late_initialized: false,
            applied: None,
            write_only: BTreeMap::new(),
            last_seen: Seen::At(place.clone()),
            claim: None,
            links: Links::default(),
            spent_approval: None,
        }
    }

    pub fn is_of_first_format(&self) -> bool {
        self.format == 1
    }

    /// Notes that the resource has been found here, which brings the record to today's format.
    pub fn see_at(&mut self, place: &Place) {
        (self.format, self.last_seen) = (FORMAT, Seen::At(place.clone()));
    }

    /// Whether an external name stands for this resource.
    pub fn answers_to(&self, name: &str) -> bool {
        let names = [&self.external_name, &self.former_name, &self.given_name];
        names.into_iter().flatten().any(|own| own == name)
    }
}

impl Seen {
    pub fn config(&self) -> &str {
        match self {
            Self::At(Place { config, .. }) | Self::Through { config, .. } => config,
        }
    }

    pub fn whereabouts_of(&self, now: &Configuration) -> Whereabouts {
        match self {
            Self::At(place) => now.place.compared_with(place),
            Self::Through { settings, .. } if *settings == now.spec_digest => Whereabouts::Same,
            Self::Through { .. } => Whereabouts::Elsewhere,
        }
    }
}

impl From<Standing> for StoredStanding {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Whole => Self::Whole,
            Standing::Incomplete => Self::Incomplete,
            Standing::Inherited => Self::Inherited,
        }
    }
}

impl From<StoredStanding> for Standing {
    fn from(stored: StoredStanding) -> Self {
        match stored {
            StoredStanding::Whole => Self::Whole,
            StoredStanding::Incomplete => Self::Incomplete,
            StoredStanding::Inherited => Self::Inherited,
        }
    }
}
