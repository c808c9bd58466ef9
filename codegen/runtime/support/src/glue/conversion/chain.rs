//! The versions of a kind, from the oldest to the stored one, and the steps between them.

use serde::{Deserialize, Serialize};

use super::rewrite::Rewrite;
use super::secrets::NewSecret;
use crate::glue::descriptor::{Descriptor, is_default};

/// An earlier version that is still served, with the way to the next one and back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrozenVersion {
    /// Its name.
    pub name: String,
    /// The version that followed it: the next frozen one, or the stored one.
    pub next: String,
    /// From an object's `spec` and `status` in this version to those in the next.
    #[serde(default, skip_serializing_if = "is_default")]
    pub up: Rewrite,
    /// The other way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub down: Rewrite,
    /// The fields that the next version keeps secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub new_secrets: Vec<NewSecret>,
    /// Set if the external name stands for something else in the next version.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name_move: Option<NameMove>,
    /// How this version was tied to Terraform when it was frozen.
    pub descriptor: Descriptor,
}

/// Where each of two versions has the field that the other's external name stands for.
///
/// Paths start below the three structs. One is empty if that version lacks the field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct NameMove {
    /// Where the older version has what the newer one names resources by.
    #[serde(skip_serializing_if = "is_default")]
    pub in_older: Vec<String>,
    /// The other way round.
    #[serde(skip_serializing_if = "is_default")]
    pub in_newer: Vec<String>,
}

/// An object names a version that its kind does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the kind has no version `{0}`")]
pub struct UnknownVersion(pub String);

/// From one version to its neighbour.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub from: StepEnd<'a>,
    pub to: StepEnd<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct StepEnd<'a> {
    pub name: &'a str,
    pub descriptor: &'a Descriptor,
    /// The rewrite that leads to this end.
    pub arrival: &'a Rewrite,
    /// This end's path in the step's [`NameMove`], if it has one.
    pub other_name: Option<&'a [String]>,
}

impl Step<'_> {
    pub fn reversed(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
        }
    }

    pub fn moves_name(self) -> bool {
        self.from.other_name.is_some()
    }
}

impl Descriptor {
    /// The descriptor of one of the kind's versions. Any that is not frozen has this one.
    pub fn of_version(&self, version: &str) -> &Self {
        let frozen = self.frozen.iter().find(|own| own.name == version);
        frozen.map_or(self, |own| &own.descriptor)
    }

    /// The key of the annotation that holds what an object's version cannot.
    pub fn conversion_annotation(&self) -> String {
        format!("{}/conversion", self.domain)
    }

    /// Whether a version is an earlier API that is kept as it was.
    pub fn is_frozen(&self, version: &str) -> bool {
        self.frozen.iter().any(|own| own.name == version)
    }

    /// Whether some version differs from the stored one, so that the API server needs a webhook.
    pub fn needs_webhook(&self) -> bool {
        self.frozen.iter().any(|own| {
            own.up != Rewrite::Keep
                || own.down != Rewrite::Keep
                || !own.new_secrets.is_empty()
                || own.name_move.is_some()
        })
    }

    /// A version's place in the chain. With no frozen version, all versions are alike.
    pub(super) fn position(&self, version: &str) -> Result<usize, UnknownVersion> {
        if self.frozen.last().is_none_or(|last| last.next == version) {
            return Ok(self.frozen.len());
        }
        let position = self.frozen.iter().position(|own| own.name == version);
        position.ok_or_else(|| UnknownVersion(version.into()))
    }

    /// From one of this kind's frozen versions to the next.
    pub(super) fn step_up<'a>(&'a self, frozen: &'a FrozenVersion) -> Step<'a> {
        let name_move = frozen.name_move.as_ref();
        Step {
            from: StepEnd {
                name: &frozen.name,
                descriptor: &frozen.descriptor,
                arrival: &frozen.down,
                other_name: name_move.map(|own| own.in_older.as_slice()),
            },
            to: StepEnd {
                name: &frozen.next,
                descriptor: self.of_version(&frozen.next),
                arrival: &frozen.up,
                other_name: name_move.map(|own| own.in_newer.as_slice()),
            },
        }
    }
}
