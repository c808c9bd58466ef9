//! What happened, as data.
//!
//! An acceptance stores an edit's JSON form, so the serialised names here are a stored format.

use serde::Serialize;
use serde_json::Value;

use super::cause::Cause;
use super::class::Class;
use super::fact::{Aspect, Fact, ValueOrigin};
use super::shape::ValueShape;
use crate::glue::descriptor::RelationRule;
use crate::model::schema::Keyword;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(
    tag = "what",
    rename_all = "kebab-case",
    rename_all_fields = "camelCase"
)]
pub enum Edit {
    CrateRenamed {
        from: String,
        to: String,
    },
    KindAdded,
    KindRemoved,
    VersionAdded {
        version: String,
    },
    VersionRemoved {
        version: String,
    },
    /// A frozen version is no longer served.
    VersionRetired {
        version: String,
    },
    VariantAdded {
        terraform_type: String,
    },
    VariantRemoved {
        terraform_type: String,
    },
    FieldAdded {
        how: Addition,
    },
    FieldRemoved,
    /// It left one of the three structs, and stays in another.
    FieldWithdrawn,
    FieldRenamed {
        to: String,
    },
    /// The stored version lacks the field, and nothing converts it.
    FieldNotStored {
        stored_version: String,
    },
    /// The version after this frozen one cannot hold every value of the field.
    MayNotFit {
        next_version: String,
    },
    Retyped {
        from: ValueShape,
        to: ValueShape,
    },
    NowRequired {
        by: Enforcer,
    },
    NoLongerRequired,
    /// Null stands for a keyword that is absent.
    Keyword {
        #[serde(serialize_with = "keyword_name")]
        keyword: Keyword,
        #[serde(skip_serializing_if = "Value::is_null")]
        from: Value,
        #[serde(skip_serializing_if = "Value::is_null")]
        to: Value,
    },
    EnumNarrowed {
        lost: Vec<Value>,
    },
    EnumWidened {
        gained: Vec<Value>,
    },
    RuleAdded {
        rule: RuleText,
    },
    RuleRemoved {
        rule: RuleText,
    },
    RuleChanged {
        from: RuleText,
        to: RuleText,
    },
    NowImmutable,
    NoLongerImmutable,
    /// The fields are Terraform paths.
    RelationAdded {
        rule: RelationRule,
        fields: Vec<String>,
    },
    RelationRemoved {
        rule: RelationRule,
        fields: Vec<String>,
    },
    /// The value that is sent for an attribute which the API lacks; null for none.
    FixedValue {
        attribute: String,
        from: Value,
        to: Value,
    },
    BecameSecret,
    NoLongerSecret,
    NoLongerSent,
    /// The provider used to guess at a taken name, and now has no lookup for it.
    NoLookup,
    ReferenceKeysAdded {
        keys: Vec<String>,
    },
    ReferenceKeysLost {
        keys: Vec<String>,
    },
    /// A reference reads another version of the same kind.
    TargetVersionChanged {
        kind: String,
        group: String,
        from: String,
        to: String,
    },
    ConnectionKeyAdded {
        key: String,
    },
    ConnectionKeyRemoved {
        key: String,
    },
    /// A change inside a value whose members the CRD does not show.
    Member {
        member: String,
        edit: Box<Edit>,
    },
    /// Two Rust paths named one type, and now name two.
    AliasSplit {
        alias: String,
        original: String,
    },
    Changed {
        aspect: Aspect,
        from: Box<Fact>,
        to: Box<Fact>,
    },
    /// A change whose values are too long to be worth showing.
    Adjusted {
        aspect: Aspect,
    },
    Reworded,
}

/// What a new field means for the objects that lack it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Addition {
    Optional,
    Required(Enforcer),
    /// Its parent kept any value under that name.
    OverFreeForm,
    /// Another of the three structs had it already.
    ToAnotherStruct,
    Defaulted(Value),
    Fed(ValueOrigin),
}

/// What refuses an object that lacks a required field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Enforcer {
    Server,
    /// The server, which used to let an object that only observes go without it.
    ServerForObservers,
    Controller,
}

/// A CEL expression on one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleText {
    pub expression: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub also_on_creation: bool,
}

fn keyword_name<S: serde::Serializer>(keyword: &Keyword, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(keyword.as_str())
}

impl Edit {
    pub(super) fn cause(&self, class: Class) -> Cause {
        let narrowed_or = |narrowed, widened| {
            if class.needs_acceptance() {
                narrowed
            } else {
                widened
            }
        };
        match self {
            Self::CrateRenamed { .. } => Cause::Moved,
            Self::KindAdded => Cause::KindAdded,
            Self::KindRemoved => Cause::KindRemoved,
            Self::VersionAdded { .. } => Cause::VersionAdded,
            Self::VersionRemoved { .. } | Self::VersionRetired { .. } => Cause::VersionRemoved,
            Self::VariantAdded { .. } | Self::VariantRemoved { .. } => Cause::TerraformTypeChanged,
            Self::FieldAdded { how } => match how {
                Addition::Optional => Cause::FieldAdded,
                Addition::Required(_) => Cause::NewlyRequired,
                Addition::OverFreeForm => Cause::Narrowed,
                Addition::ToAnotherStruct => Cause::Widened,
                Addition::Defaulted(_) => Cause::DefaultChanged,
                Addition::Fed(_) => Cause::SourceChanged,
            },
            Self::FieldRemoved | Self::FieldWithdrawn => Cause::FieldRemoved,
            Self::FieldRenamed { .. } => Cause::FieldRenamed,
            Self::FieldNotStored { .. } => Cause::FieldNotStored,
            Self::Retyped { .. } | Self::AliasSplit { .. } => Cause::TypeChanged,
            Self::NowRequired { .. } => Cause::NewlyRequired,
            Self::NoLongerRequired => Cause::NoLongerRequired,
            Self::Keyword { keyword, .. } => match keyword {
                Keyword::Default => Cause::DefaultChanged,
                Keyword::ListType | Keyword::ListMapKeys | Keyword::MapType => {
                    Cause::ListTypeChanged
                }
                _ => narrowed_or(Cause::Narrowed, Cause::Widened),
            },
            Self::EnumNarrowed { .. } | Self::MayNotFit { .. } => Cause::Narrowed,
            Self::EnumWidened { .. } => Cause::Widened,
            Self::FixedValue { .. } => Cause::DefaultChanged,
            Self::RuleAdded { .. } | Self::RelationAdded { .. } | Self::NowImmutable => {
                Cause::RuleAdded
            }
            Self::RuleRemoved { .. } | Self::RelationRemoved { .. } | Self::NoLongerImmutable => {
                Cause::RuleRemoved
            }
            Self::RuleChanged { .. } => narrowed_or(Cause::RuleAdded, Cause::Widened),
            Self::BecameSecret => Cause::BecameSecret,
            Self::NoLongerSecret => Cause::NoLongerSecret,
            Self::NoLookup => Cause::IdChanged,
            Self::NoLongerSent => Cause::SourceChanged,
            Self::ReferenceKeysAdded { .. } => Cause::ReferenceAdded,
            Self::ReferenceKeysLost { .. } => Cause::ReferenceRemoved,
            Self::TargetVersionChanged { .. } => Cause::ReferenceChanged,
            Self::ConnectionKeyAdded { .. } => Cause::ConnectionKeyAdded,
            Self::ConnectionKeyRemoved { .. } => Cause::ConnectionKeyRemoved,
            Self::Member { edit, .. } => edit.cause(class),
            Self::Changed { aspect, .. } | Self::Adjusted { aspect } => aspect.cause(),
            Self::Reworded => Cause::Reworded,
        }
    }
}
