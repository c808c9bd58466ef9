//! The sentence for each edit.
//!
//! Acceptances of format 1 quote sentences. To reword one that those could hold, keep its old
//! words in [`format1::sentence`](super::format1::sentence).

use std::fmt::{Display, Formatter, Result};

use serde_json::{Value, json};

use super::edit::{Addition, Edit, Enforcer, RuleText};
use super::fact::{Aspect, Fact, ValueOrigin};
use super::shape::ValueShape;

impl Display for Edit {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::CrateRenamed { from, to } => write!(f, "renamed from {from} to {to}"),
            Self::KindAdded => write!(f, "kind added"),
            Self::KindRemoved => write!(f, "kind removed"),
            Self::VersionAdded { version } => write!(f, "version {version} added"),
            Self::VersionRemoved { version } => write!(f, "version {version} removed"),
            Self::VersionRetired { version } => write!(f, "version {version} retired"),
            Self::MayNotFit { next_version } => write!(
                f,
                "{next_version} cannot hold every value; an object with such an input is not applied until it is changed"
            ),
            Self::VariantAdded { terraform_type } => {
                write!(f, "`{terraform_type}` also backs the kind")
            }
            Self::VariantRemoved { terraform_type } => {
                write!(f, "`{terraform_type}` no longer backs the kind")
            }
            Self::FieldAdded { how } => write!(f, "{how}"),
            Self::FieldRemoved => write!(f, "removed"),
            Self::FieldWithdrawn => write!(f, "removed here, but still in the kind"),
            Self::FieldRenamed { to } => write!(f, "renamed to {to}"),
            Self::FieldNotStored { stored_version } => write!(
                f,
                "dropped on every write, because the stored version {stored_version} lacks it"
            ),
            Self::Retyped { from, to } => write!(f, "type changed from {from} to {to}"),
            Self::NowRequired { by } => write!(f, "now required{}", by.note()),
            Self::NoLongerRequired => write!(f, "no longer required"),
            Self::Keyword { keyword, from, to } => match (from, to) {
                (Value::Null, _) => write!(f, "{} {to} added", keyword.as_str()),
                (_, Value::Null) => write!(f, "{} {from} removed", keyword.as_str()),
                _ => write!(f, "{} changed from {from} to {to}", keyword.as_str()),
            },
            Self::EnumNarrowed { lost } => write!(f, "enum no longer allows {}", json!(lost)),
            Self::EnumWidened { gained } => write!(f, "enum also allows {}", json!(gained)),
            Self::RuleAdded { rule } => write!(f, "rule `{rule}` added"),
            Self::RuleRemoved { rule } => write!(f, "rule `{rule}` removed"),
            Self::RuleChanged { from, to } => write!(f, "rule changed from `{from}` to `{to}`"),
            Self::NowImmutable => write!(f, "now immutable"),
            Self::NoLongerImmutable => write!(f, "no longer immutable"),
            Self::RelationAdded { rule, fields } => {
                write!(f, "new rule: {}", rule.sentence(fields))
            }
            Self::RelationRemoved { rule, fields } => {
                write!(f, "rule removed: {}", rule.sentence(fields))
            }
            Self::FixedValue {
                attribute,
                from,
                to,
            } => {
                write!(
                    f,
                    "the value sent for `{attribute}` changed from {from} to {to}"
                )
            }
            Self::BecameSecret => write!(f, "became a secret"),
            Self::NoLongerSecret => write!(f, "was a secret, and is now a plain field"),
            Self::NoLongerSent => write!(f, "kept as deprecated, and no longer sent"),
            Self::NoLookup => write!(
                f,
                "a taken name is no longer looked for; run `codegen probe`, or give the entry a `lookup`"
            ),
            Self::ReferenceKeysAdded { keys } => write!(f, "{} added", keys.join(" and ")),
            Self::ReferenceKeysLost { keys } => {
                write!(f, "{} removed or changed", keys.join(" and "))
            }
            Self::TargetVersionChanged {
                kind,
                group,
                from,
                to,
            } => write!(f, "the reference reads {kind}.{group} as {to}, not {from}"),
            Self::ConnectionKeyAdded { key } => write!(f, "the connection key `{key}` added"),
            Self::ConnectionKeyRemoved { key } => write!(f, "the connection key `{key}` removed"),
            Self::Member { member, edit } => write!(f, "its member `{member}`: {edit}"),
            Self::AliasSplit { alias, original } => {
                write!(f, "`{alias}` is no longer the same type as `{original}`")
            }
            Self::Changed { aspect, from, to } => write!(f, "{aspect} changed from {from} to {to}"),
            Self::Adjusted { aspect } => write!(f, "{aspect} changed"),
            Self::Reworded => write!(f, "reworded"),
        }
    }
}

impl Display for Addition {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Optional => write!(f, "added"),
            Self::Required(by) => write!(f, "added, and required{}", by.note()),
            Self::OverFreeForm => write!(f, "added, where any value was kept before"),
            Self::ToAnotherStruct => write!(f, "now in this struct too"),
            Self::Defaulted(value) => {
                write!(f, "added, and stored objects get its default {value}")
            }
            Self::Fed(origin) => write!(f, "added, and stored objects send it from {origin}"),
        }
    }
}

impl Enforcer {
    fn note(self) -> &'static str {
        match self {
            Self::Server => "",
            Self::ServerForObservers => {
                " also of objects that only observe, since it is part of the ID"
            }
            Self::Controller => "; the controller checks it",
        }
    }
}

impl Display for RuleText {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(&self.expression)?;
        if self.also_on_creation {
            f.write_str(" (also on creation)")?;
        }
        Ok(())
    }
}

impl Display for ValueShape {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::List(items) => write!(f, "list of {items}"),
            Self::Map(values) => write!(f, "map of {values}"),
            Self::Object => write!(f, "object"),
            Self::String => write!(f, "string"),
            Self::Integer => write!(f, "integer"),
            Self::Number => write!(f, "number"),
            Self::Boolean => write!(f, "boolean"),
            Self::IntegerOrString => write!(f, "integer or string"),
            Self::Any => write!(f, "any"),
        }
    }
}

impl Display for Aspect {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_str(match self {
            Self::Plural => "plural",
            Self::Strings => "strings",
            Self::Validate => "validate",
            Self::ConnectionKeys => "connectionKeys",
            Self::CrossNamespaceReferences => "crossNamespaceReferences",
            Self::Credentials => "the arguments of a source of credentials",
            Self::UnreadFields => "the fields that stop a configuration",
            Self::IgnoredFlags => "ignoredFlags",
            Self::FlagDefaults => "flagDefaults",
            Self::Purpose => "what the field is for",
            Self::CrossplaneTags => "crossplaneTags",
            Self::Extract => "the reference's extract",
            Self::Unsupported => "whether the reference is unsupported",
            Self::Singular => "singular",
            Self::ListKind => "list kind",
            Self::Scope => "scope",
            Self::ShortNames => "shortNames",
            Self::Categories => "categories",
            Self::Conversion => "conversion",
            Self::Service => "the service's crate and feature",
            Self::StoredVersion => "the stored version",
            Self::Subresources => "subresources",
            Self::SelectableFields => "selectableFields",
            Self::PrinterColumns => "printer columns",
            Self::Deprecation => "deprecation",
            Self::Managed => "being managed by Terraform",
            Self::Provider => "the provider",
            Self::Domain => "the domain of the annotations",
            Self::TerraformType => "the Terraform type",
            Self::SchemaVersion => "the schema version of Terraform's state",
            Self::Locality => "the locationality",
            Self::ExternalName => "the external name",
            Self::Id => "the ID",
            Self::SkipImport => "skipImport",
            Self::Lookup => "the lookup before a create",
            Self::NameFeeds => "what the object's name feeds",
            Self::MetadataRead => "what names and IDs are made from",
            Self::IamMember => "the IAM member",
            Self::Parents => "the parents, of which an object may set one,",
            Self::Replace => "replace",
            Self::ConnectionDetail => "a connection detail",
            Self::ReconcileInterval => "reconciliationIntervalInSeconds",
            Self::Unreadable => "being unreadable",
            Self::ControllerHints => "what the mapping notes for controllers",
            Self::TerraformName => "the Terraform name",
            Self::TerraformShape => "the type in Terraform",
            Self::MovedFrom => "movedFrom",
            Self::Source => "the source",
            Self::Fallback => "the fallback",
            Self::LateInitialize => "lateInitialize",
            Self::RevisionTwin => "the revision twin",
            Self::Reference => "the reference",
            Self::Companions => "what else the reference fills",
            Self::Immutability => "immutability",
            Self::Literal => "a literal",
        })
    }
}

impl Display for Fact {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Absent => write!(f, "none"),
            Self::Json(value) => write!(f, "{value}"),
            Self::Name(name) => write!(f, "`{name}`"),
            Self::Origin(origin) => write!(f, "{origin}"),
            Self::Shape(shape) => write!(f, "{shape}"),
            Self::ExternalName {
                chosen_by_user,
                field,
                template,
            } => {
                let chooser = if *chosen_by_user { "user" } else { "provider" };
                write!(f, "the {chooser}'s `{field}`{}", wrapping(template))
            }
            Self::FedFields(fields) => {
                let each: Vec<_> = fields
                    .iter()
                    .map(|field| format!("`{}` from {}", field.path, field.from))
                    .collect();
                write!(f, "[{}]", each.join(", "))
            }
            Self::Target {
                kind,
                group,
                target_field,
                template,
                is_parent,
            } => {
                match target_field {
                    Some(field) => write!(f, "`{field}`")?,
                    None => write!(f, "the external name")?,
                }
                let parent = if *is_parent { ", its parent" } else { "" };
                write!(f, " of {kind}.{group}{}{parent}", wrapping(template))
            }
            Self::Literal { key, wrapped } => match wrapped {
                Some(origin) => write!(f, "{key} as {origin}"),
                None => write!(f, "{key} as it is"),
            },
        }
    }
}

fn wrapping(template: &Option<String>) -> String {
    match template {
        Some(template) => format!(" as `{template}`"),
        None => String::new(),
    }
}

impl Display for ValueOrigin {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Spec => write!(f, "the spec"),
            Self::UnsentSpec => write!(f, "the spec, unsent"),
            Self::Labels => write!(f, "metadata.labels"),
            Self::ExternalName => write!(f, "the external name"),
            Self::Own => write!(f, "its value"),
            Self::Annotation(key) => write!(f, "the annotation `{key}`"),
            Self::Output(path) => write!(f, "the output `{path}`"),
            Self::Template { template, of } => match of {
                Some(origin) => write!(f, "`{template}` of {origin}"),
                None => write!(f, "`{template}`"),
            },
        }
    }
}
