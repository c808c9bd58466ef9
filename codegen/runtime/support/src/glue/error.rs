//! Errors name fields and objects. They never quote a field's value, which may be a secret.

use std::fmt;

/// The result of the support code.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the support code cannot go on with an object.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The object must be edited.
    #[error("{}", joined(.0))]
    Invalid(Vec<Problem>),
    /// Some references have no value yet. Trying later may help.
    #[error("{}", joined(.0))]
    Unresolved(Vec<Unresolved>),
    /// A template needs a value that the object lacks.
    #[error("no value for `{0}`")]
    Missing(String),
    /// A template needs a field whose reference has not been resolved.
    #[error("{0} is not resolved yet")]
    Pending(String),
    /// An ID or an observed name does not have its template's form.
    #[error("the ID does not have the form `{0}`")]
    Mismatch(String),
    /// A Secret, or a key of one, is absent or unusable.
    #[error("{0}")]
    Secret(Problem),
    /// Terraform's state does not fit the kind.
    #[error("unexpected Terraform state: {0}")]
    State(Problem),
    /// The cluster does not serve this kind in this version, so its objects may exist unseen.
    #[error("the cluster does not serve {0}")]
    NotServed(String),
    /// The cluster could not be read or written.
    #[error("cluster request failed: {0}")]
    Cluster(#[source] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn invalid(path: impl ToString, message: impl Into<String>) -> Self {
        Self::Invalid(vec![Problem::new(path, message)])
    }
}

/// What is wrong with one field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The field, such as `spec.forProvider.rule[0].days`.
    pub path: String,
    /// The rest of the sentence that starts with the path.
    pub message: String,
}

impl Problem {
    pub(crate) fn new(path: impl ToString, message: impl Into<String>) -> Self {
        Self {
            path: path.to_string(),
            message: message.into(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path, self.message)
    }
}

/// A reference that has no value yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved {
    /// The field that waits, and why.
    pub problem: Problem,
    /// The JSON pointer of the object that holds the field.
    pub holder: String,
    /// The field's key in that object.
    pub key: String,
    /// Whether the field is a list.
    pub is_list: bool,
}

impl fmt::Display for Unresolved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem.fmt(f)
    }
}

fn joined(items: &[impl ToString]) -> String {
    items
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join("; ")
}
