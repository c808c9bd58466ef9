//! Rules on which fields are set together.

use serde::{Deserialize, Serialize};

use super::omitted::is_default;

/// A rule on which fields of one object are set. Paths are Terraform names joined by dots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Relation {
    /// The rule holds in each object at this path. Empty means the resource itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub within: String,
    /// What is asked of the fields.
    pub rule: RelationRule,
    /// Paths from `within`.
    pub fields: Vec<String>,
    /// The CRD enforces the rule where it can. Otherwise it only guides late initialisation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub confirmed: bool,
}

/// What a [`Relation`] asks of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RelationRule {
    /// One or more are set.
    AtLeastOne,
    /// One is set, and no more.
    ExactlyOne,
    /// At most one is set.
    Conflict,
    /// If the first is set, so are the others.
    Requires,
}

impl Relation {
    /// Whether the rule holds, given which of its fields are set.
    pub fn holds(&self, is_set: impl Fn(&str) -> bool) -> bool {
        let count = self.fields.iter().filter(|path| is_set(path)).count();
        match self.rule {
            RelationRule::AtLeastOne => count >= 1,
            RelationRule::ExactlyOne => count == 1,
            RelationRule::Conflict => count <= 1,
            RelationRule::Requires => {
                count == self.fields.len() || self.fields.first().is_none_or(|first| !is_set(first))
            }
        }
    }

    /// The fields' paths from the top of the resource.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        let dot = if self.within.is_empty() { "" } else { "." };
        self.fields
            .iter()
            .map(move |path| format!("{}{dot}{path}", self.within))
    }
}

impl RelationRule {
    /// The rule as a sentence about fields with these names.
    pub fn sentence(self, names: &[String]) -> String {
        let all = names.join(", ");
        match (self, names) {
            (Self::AtLeastOne, _) => format!("at least one of {all} must be set"),
            (Self::ExactlyOne, _) => format!("exactly one of {all} must be set"),
            (Self::Requires, [first, others @ ..]) => {
                format!("{first} needs {}", others.join(" and "))
            }
            (Self::Conflict | Self::Requires, _) => format!("only one of {all} may be set"),
        }
    }
}
