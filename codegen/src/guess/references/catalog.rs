//! What is known of a provider's types.

use std::collections::{BTreeMap, HashMap};

use super::candidate::TypeId;
use super::wording::Form;
use crate::facts::Facts;

/// All of a provider's types.
#[derive(Default)]
pub struct Catalog<'a> {
    pub(super) types: Vec<KnownType<'a>>,
    pub(super) by_type: HashMap<&'a str, TypeId>,
    /// By their words, run together.
    pub(super) by_name: HashMap<String, TypeId>,
    /// The same, by each ending of their words.
    pub(super) by_ending: HashMap<String, Vec<TypeId>>,
    /// The types whose IDs are paths, by their shape. The shortest name is first.
    pub(super) by_id_shape: HashMap<String, Vec<TypeId>>,
    pub(super) facts: Option<&'a Facts>,
    pub(super) usage: Usage,
}

#[derive(Default)]
pub(super) struct KnownType<'a> {
    pub(super) terraform_type: &'a str,
    pub(super) words: Vec<&'a str>,
    /// The top-level scalars that are no secret.
    pub(super) attributes: Vec<&'a str>,
    pub(super) required: Vec<&'a str>,
    /// The inputs that the provider fills in if the user does not.
    pub(super) defaulted: Vec<&'a str>,
    pub(super) outputs: Vec<&'a str>,
    pub(super) id_template: Option<&'a str>,
    pub(super) id_example: Option<&'a str>,
    pub(super) id_origin: IdOrigin,
    /// It has a kind, so a reference to it can be drafted.
    pub(super) is_placed: bool,
    pub(super) host: Option<&'a str>,
}

/// What the probe showed of a type's `id`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum IdOrigin {
    #[default]
    NotProbed,
    /// Its importer refused every ID that the probe made up.
    Structured,
    /// The service assigns it, so it is none of the inputs.
    Assigned,
    Other,
}

#[derive(Default)]
pub struct Usage {
    /// By the last words of types' names, the type that they mean where nothing else is said.
    pub(super) usual: HashMap<String, TypeId>,
    /// By a noun's last words and its handle.
    pub(super) counts: HashMap<(String, Option<Form>), Count>,
    pub(super) mentions: HashMap<TypeId, usize>,
    /// By target and handle, the forms that descriptions and facts ask for.
    pub(super) forms: HashMap<(TypeId, Option<Form>), BTreeMap<Option<Form>, usize>>,
}

#[derive(Default)]
pub(super) struct Count {
    pub(super) all: usize,
    /// Those that beyond doubt mean each type.
    pub(super) clear: HashMap<TypeId, usize>,
}
