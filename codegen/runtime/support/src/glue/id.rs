//! A name or an ID, which a resource may not have yet.

/// An external name or import ID. Not having one yet is no error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Id {
    /// The name or ID.
    Known(String),
    /// The provider assigns it, and has not done so.
    NotCreated,
}
