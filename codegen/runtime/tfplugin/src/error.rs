//! How a start, a call or a conversion fails. Only a provider's own words can quote a value.

use std::path::PathBuf;

use super::diagnostic::{Diagnostic, Path, Step};

/// Why a call gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The provider answered, and said no. These are its errors, without its warnings.
    #[error("{}", joined(.0))]
    Refused(Vec<Diagnostic>),
    /// A value does not fit the schema, so nothing was sent.
    #[error(transparent)]
    Invalid(#[from] ValueError),
    /// The process was gone before the call, so nothing was sent.
    #[error("the provider is not running")]
    NotRunning,
    /// The provider is too old to have the call.
    #[error("the provider does not implement {0}")]
    Unimplemented(&'static str),
    /// The call was sent and no usable answer came, as after a panic. It may have taken effect.
    #[error("the outcome of {call} is unknown: {reason}")]
    OutcomeUnknown { call: &'static str, reason: String },
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot run {}: {error}", path.display())]
    Spawn {
        path: PathBuf,
        error: std::io::Error,
    },
    /// `output` is what the program printed. It had not yet been given a configuration.
    #[error("{} did not start as a Terraform provider: {reason}\n{output}", path.display())]
    Handshake {
        path: PathBuf,
        reason: String,
        output: String,
    },
}

/// A value that does not fit its type. It names the place, and never the value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}expected {expected}", prefix(path))]
pub struct ValueError {
    pub path: Path,
    pub expected: &'static str,
}

impl ValueError {
    pub(super) fn expected(expected: &'static str) -> Self {
        let path = Path::default();
        Self { path, expected }
    }

    pub(super) fn no_such_attribute(name: &str) -> Self {
        Self::expected("no such attribute").in_attribute(name)
    }

    pub(super) fn in_attribute(self, name: &str) -> Self {
        self.within(Step::Attribute(name.into()))
    }

    pub(super) fn within(mut self, step: Step) -> Self {
        self.path.0.insert(0, step);
        self
    }
}

fn joined(diagnostics: &[Diagnostic]) -> String {
    let texts: Vec<String> = diagnostics.iter().map(Diagnostic::to_string).collect();
    texts.join("; ")
}

fn prefix(path: &Path) -> String {
    if path.0.is_empty() {
        String::new()
    } else {
        format!("{path}: ")
    }
}
