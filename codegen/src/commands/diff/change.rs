//! One change to an API.

use serde::Serialize;

/// What a change harms, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Breaks stored objects or clients.
    Breaking,
    /// Changes behaviour with the same schema.
    Behaviour,
    /// Breaks Rust callers only.
    Rust,
    Safe,
    Documentation,
}

impl Class {
    pub fn needs_acceptance(self) -> bool {
        self <= Self::Behaviour
    }

    /// `Breaking` if the change refuses or alters something that was fine before.
    pub(super) fn breaking_if(narrows: bool) -> Self {
        if narrows { Self::Breaking } else { Self::Safe }
    }
}

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    KindRemoved,
    KindAdded,
    VersionRemoved,
    VersionAdded,
    FieldRemoved,
    FieldAdded,
    FieldRenamed,
    TypeChanged,
    NewlyRequired,
    NoLongerRequired,
    Narrowed,
    Widened,
    RuleAdded,
    RuleRemoved,
    DefaultChanged,
    ListTypeChanged,
    BecameSecret,
    NoLongerSecret,
    NamesChanged,
    SettingChanged,
    IdChanged,
    ReferenceAdded,
    ReferenceRemoved,
    ReferenceChanged,
    TerraformTypeChanged,
    SourceChanged,
    Moved,
    Reworded,
}

impl Cause {
    /// Such as `field removed`.
    pub fn label(self) -> String {
        heck::ToSnakeCase::to_snake_case(format!("{self:?}").as_str()).replace('_', " ")
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub class: Class,
    pub cause: Cause,
    /// `Kind.group`, with the versions if the change is not in all of them.
    pub kind: String,
    /// Empty for the kind as a whole.
    pub path: String,
    pub detail: String,
    /// The Terraform type and the attribute's path in it, for a managed kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terraform_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terraform_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
    /// The reason given for accepting it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// A new text input, which could be a reference.
    #[serde(skip)]
    pub(super) may_refer: bool,
}

/// Advice, with the lines to paste into the kind's mapping entry.
#[derive(Clone, Debug, Serialize)]
pub struct Hint {
    pub advice: String,
    pub lines: String,
}

impl Change {
    pub(super) fn new(class: Class, cause: Cause, path: &str, detail: impl Into<String>) -> Self {
        let (path, detail) = (path.into(), detail.into());
        Self {
            class,
            cause,
            kind: String::new(),
            path,
            detail,
            terraform_type: None,
            terraform_path: None,
            hint: None,
            accepted: None,
            may_refer: false,
        }
    }

    /// Names this very change, with its old and new values. An acceptance quotes it.
    pub fn id(&self) -> String {
        let gap = if self.path.is_empty() { "" } else { " " };
        format!("{}{gap}{}: {}", self.kind, self.path, self.detail)
    }
}
