//! What the guess is asked about, and what it answers.

/// A type that could be referred to.
pub struct Candidate<'a> {
    pub terraform_type: &'a str,
    /// The top-level scalars that are no secret.
    pub attributes: Vec<&'a str>,
}

/// A field that could be a reference.
pub struct CandidateField<'a> {
    pub terraform_type: &'a str,
    pub path: &'a str,
    pub description: Option<&'a str>,
}

pub struct Proposal<'a> {
    pub target: &'a str,
    pub target_field: &'a str,
    /// Why a person should decide.
    pub doubt: Option<String>,
}

/// An index into a catalog's types.
pub(super) type TypeId = usize;
