//! The things about a kind that can change from one value to another, and those values.

use serde::Serialize;
use serde_json::Value;

use super::cause::Cause;
use super::shape::ValueShape;
use crate::glue::ValueExpr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aspect {
    // Of a CRD.
    Plural,
    Singular,
    ListKind,
    Scope,
    ShortNames,
    Categories,
    Conversion,
    Service,
    StoredVersion,
    Subresources,
    SelectableFields,
    PrinterColumns,
    Deprecation,
    // Of a descriptor.
    Managed,
    Provider,
    Domain,
    TerraformType,
    SchemaVersion,
    Locality,
    ExternalName,
    Id,
    SkipImport,
    Lookup,
    NameFeeds,
    MetadataRead,
    IamMember,
    Parents,
    Replace,
    ConnectionDetail,
    ReconcileInterval,
    Unreadable,
    ControllerHints,
    Strings,
    Validate,
    ConnectionKeys,
    CrossNamespaceReferences,
    // Of a published configuration.
    Credentials,
    UnreadFields,
    IgnoredFlags,
    FlagDefaults,
    // Of a field.
    TerraformName,
    TerraformShape,
    MovedFrom,
    Source,
    Fallback,
    LateInitialize,
    RevisionTwin,
    Purpose,
    CrossplaneTags,
    Extract,
    Unsupported,
    Reference,
    Companions,
    Immutability,
    Literal,
}

impl Aspect {
    pub(super) fn cause(self) -> Cause {
        match self {
            Self::Plural
            | Self::Singular
            | Self::ListKind
            | Self::Scope
            | Self::ShortNames
            | Self::Categories => Cause::NamesChanged,
            Self::Service => Cause::Moved,
            Self::Conversion
            | Self::StoredVersion
            | Self::Subresources
            | Self::SelectableFields
            | Self::PrinterColumns
            | Self::Deprecation
            | Self::ReconcileInterval
            | Self::Replace
            | Self::ConnectionDetail
            | Self::Unreadable
            | Self::ControllerHints
            | Self::Strings
            | Self::Validate
            | Self::ConnectionKeys
            | Self::CrossNamespaceReferences
            | Self::Credentials
            | Self::UnreadFields
            | Self::IgnoredFlags
            | Self::FlagDefaults
            | Self::RevisionTwin
            | Self::LateInitialize => Cause::SettingChanged,
            Self::Managed
            | Self::Provider
            | Self::TerraformType
            | Self::SchemaVersion
            | Self::Locality
            | Self::TerraformName
            | Self::TerraformShape => Cause::TerraformTypeChanged,
            Self::ExternalName | Self::Id | Self::SkipImport | Self::Lookup => Cause::IdChanged,
            Self::Domain
            | Self::NameFeeds
            | Self::MetadataRead
            | Self::IamMember
            | Self::Parents
            | Self::Source
            | Self::MovedFrom
            | Self::Purpose
            | Self::CrossplaneTags
            | Self::Fallback => Cause::SourceChanged,
            Self::Immutability => Cause::RuleAdded,
            Self::Reference
            | Self::Companions
            | Self::Literal
            | Self::Extract
            | Self::Unsupported => Cause::ReferenceChanged,
        }
    }
}

/// The value of an [`Aspect`] on one side.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Fact {
    Absent,
    Json(Value),
    /// A name in Terraform or in a mapping.
    Name(String),
    Origin(ValueOrigin),
    Shape(ValueShape),
    ExternalName {
        chosen_by_user: bool,
        field: String,
        template: Option<String>,
    },
    FedFields(Vec<FedField>),
    Target {
        kind: String,
        group: String,
        target_field: Option<String>,
        template: Option<String>,
        is_parent: bool,
    },
    Literal {
        key: String,
        wrapped: Option<ValueOrigin>,
    },
}

/// A field that takes its value from the object's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct FedField {
    pub path: String,
    pub from: ValueOrigin,
}

/// Where a value comes from, in the terms that a mapping states.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValueOrigin {
    Spec,
    UnsentSpec,
    Labels,
    ExternalName,
    /// The value that is being wrapped, whatever that is.
    Own,
    Annotation(String),
    Output(String),
    Template {
        template: String,
        of: Option<Box<ValueOrigin>>,
    },
}

impl ValueOrigin {
    /// The annotation and templates that an expression was made from.
    pub(super) fn of(expression: &ValueExpr) -> Self {
        match expression {
            ValueExpr::Expand(template, values) => Self::Template {
                template: template.to_string(),
                of: values.get("value").map(|value| Box::new(Self::of(value))),
            },
            ValueExpr::Inherited { key, .. } => Self::Annotation(key.clone()),
            ValueExpr::Unless { then, .. } => Self::of(then),
            _ => Self::Own,
        }
    }

    /// A fallback that wraps no annotation is the one of a name in the spec.
    pub(super) fn of_fallback(expression: &ValueExpr) -> Self {
        match Self::of(expression) {
            Self::Own => Self::ExternalName,
            origin => origin,
        }
    }
}

impl Fact {
    pub(super) fn json(value: impl Serialize) -> Self {
        Self::Json(serde_json::json!(value))
    }

    pub(super) fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub(super) fn origin_of(expression: Option<&ValueExpr>) -> Self {
        expression.map_or(Self::Absent, |own| Self::Origin(ValueOrigin::of(own)))
    }
}

impl From<bool> for Fact {
    fn from(flag: bool) -> Self {
        Self::Json(flag.into())
    }
}

impl From<&Value> for Fact {
    fn from(value: &Value) -> Self {
        Self::Json(value.clone())
    }
}

impl From<ValueOrigin> for Fact {
    fn from(origin: ValueOrigin) -> Self {
        Self::Origin(origin)
    }
}
