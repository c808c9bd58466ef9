//! One of the two things that are compared.

use std::collections::BTreeMap;

/// The text of an output's files, or of a plain folder's, by path.
pub type Tree<'a> = BTreeMap<&'a str, &'a str>;
