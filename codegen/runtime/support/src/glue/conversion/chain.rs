//! The versions of a kind, from the oldest to the stored one, and the steps between them.

use super::rewrite::Rewrite;
use crate::glue::descriptor::{Descriptor, FrozenVersion};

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
