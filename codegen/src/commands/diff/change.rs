//! One change to an API: where it is, what happened, and whom it harms.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::cause::Cause;
use super::class::Class;
use super::edit::Edit;
use super::fact::{Aspect, Fact};
use crate::commands::acceptances;

/// What makes two kinds the same one, whatever their versions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindId {
    pub kind: String,
    pub group: String,
}

impl fmt::Display for KindId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.kind, self.group)
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub class: Class,
    pub edit: Edit,
    /// `None` for the crate as a whole.
    pub kind: Option<KindId>,
    /// Empty if the change is in all versions.
    pub versions: Vec<String>,
    /// Dotted JSON names; empty for the kind as a whole.
    pub path: String,
    /// The Terraform type and the attribute's path in it, for a managed kind.
    pub terraform_type: Option<String>,
    pub terraform_path: Option<String>,
    pub hint: Option<Hint>,
    /// The reason given for accepting it.
    pub accepted: Option<String>,
    /// A break that would not reach clients if the kind's old version were frozen.
    pub freezing_helps: bool,
    /// A new text input, which could be a reference.
    pub(super) may_refer: bool,
}

/// Advice, with the lines to paste into the kind's mapping entry.
#[derive(Clone, Debug, Serialize)]
pub struct Hint {
    pub advice: String,
    pub lines: String,
}

impl Change {
    pub(super) fn at(path: &str, class: Class, edit: Edit) -> Self {
        Self {
            class,
            edit,
            kind: None,
            versions: Vec::new(),
            path: path.into(),
            terraform_type: None,
            terraform_path: None,
            hint: None,
            accepted: None,
            freezing_helps: false,
            may_refer: false,
        }
    }

    pub(super) fn of_kind(class: Class, edit: Edit) -> Self {
        Self::at("", class, edit)
    }

    #[must_use]
    pub(super) fn with_hint(self, hint: Option<Hint>) -> Self {
        Self { hint, ..self }
    }

    pub fn cause(&self) -> Cause {
        self.edit.cause(self.class)
    }

    /// `Kind.group`, with the versions if the change is not in all of them.
    pub fn subject(&self) -> String {
        match &self.kind {
            None => "the crate".into(),
            Some(kind) if self.versions.is_empty() => kind.to_string(),
            Some(kind) => format!("{kind}/{}", self.versions.join(",")),
        }
    }

    /// What an acceptance names it by.
    pub fn key(&self) -> Value {
        acceptances::key(&self.edit, &self.place())
    }

    /// The subject and the path.
    pub fn place(&self) -> String {
        if self.path.is_empty() {
            self.subject()
        } else {
            format!("{} {}", self.subject(), self.path)
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.edit)
    }
}

/// Gathers the changes at one path.
pub(super) struct ChangeList<'p> {
    path: &'p str,
    pub changes: Vec<Change>,
}

impl<'p> ChangeList<'p> {
    pub fn at(path: &'p str) -> Self {
        let changes = Vec::new();
        Self { path, changes }
    }

    pub fn add(&mut self, class: Class, edit: Edit) {
        self.changes.push(Change::at(self.path, class, edit));
    }

    /// Adds a change if the two differ.
    pub fn compare(
        &mut self,
        class: Class,
        aspect: Aspect,
        from: impl Into<Fact>,
        to: impl Into<Fact>,
    ) {
        let (from, to) = (from.into(), to.into());
        if from != to {
            let (from, to) = (Box::new(from), Box::new(to));
            self.add(class, Edit::Changed { aspect, from, to });
        }
    }

    /// The same for two values that are shown as JSON.
    pub fn compare_json<T: Serialize>(&mut self, class: Class, aspect: Aspect, from: T, to: T) {
        self.compare(class, aspect, Fact::json(from), Fact::json(to));
    }
}

/// Keeps the first of the changes that have the same key.
pub(super) fn keep_distinct<K: Eq + std::hash::Hash>(
    changes: &mut Vec<Change>,
    key: impl Fn(&Change) -> K,
) {
    let mut seen = HashSet::new();
    changes.retain(|change| seen.insert(key(change)));
}

/// A description that changes along with its field is not a change of its own.
pub(super) fn drop_rewording(changes: &mut Vec<Change>) {
    let is_real = |change: &Change| change.class != Class::Documentation;
    if changes.iter().any(is_real) {
        changes.retain(is_real);
    }
}
