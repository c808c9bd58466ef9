//! A key in `fields` has its effect, or is an error.

use crate::diagnostics::Report;
use crate::glue::descriptor::{FieldSource, Layer, Leaf};
use crate::load::Provider;
use crate::load::overrides::FieldKey;
use crate::load::terraform::Attribute;
use crate::lower::managed::spec::{FieldRules, Rule};
use crate::lower::managed::tree::{FieldNode, ResourceTree, Role};

/// Reports each key of the entry's own that the field's role leaves without effect.
pub fn check(tree: &ResourceTree, report: &mut Report) {
    for (path, rules) in tree
        .spec
        .fields
        .iter()
        .filter(|(_, rules)| !rules.stated.is_empty())
    {
        let place = tree.node(path).zip(tree.role(path));
        let is_entry = super::secrets::map_entry(tree, path).is_some();
        for key in rules
            .stated
            .iter()
            .filter(|key| !holds_anyway(key.value, rules, path))
        {
            let reason = match place {
                Some((node, role)) => why_idle(key.value, node, role),
                None if is_entry && !ENTRY_KEYS.contains(key) => Some("is one key of a map"),
                None => None,
            };
            if let Some(reason) = reason {
                report
                    .error(
                        &key.span,
                        format!("this `{}` has no effect: `{path}` {reason}", key.as_str()),
                    )
                    .help("remove this key");
            }
        }
    }
}

const ENTRY_KEYS: [FieldKey; 4] = [
    FieldKey::Sensitive,
    FieldKey::Required,
    FieldKey::Rename,
    FieldKey::Description,
];

/// Whether a key only turns something off, or keeps a name as it is.
fn holds_anyway(key: FieldKey, rules: &FieldRules, path: &str) -> bool {
    let is_off = |rule: &Option<Rule<bool>>| rule.as_ref().is_some_and(|rule| !rule.value);
    match key {
        FieldKey::Required => is_off(&rules.required),
        FieldKey::Identifier => is_off(&rules.identifier),
        FieldKey::ItemLimits => is_off(&rules.item_limits),
        FieldKey::CrossplaneTags => is_off(&rules.crossplane_tags),
        FieldKey::Opaque => is_off(&rules.opaque),
        FieldKey::Immutable => is_off(&rules.immutable),
        FieldKey::LateInitialize => is_off(&rules.late_initialize),
        FieldKey::Rename => {
            rules.rename.as_ref().map(|rule| rule.value.as_str()) == path.rsplit('.').next()
        }
        _ => false,
    }
}

/// Why a key does nothing on a field, as the end of a sentence.
fn why_idle(key: FieldKey, node: &FieldNode, role: Role) -> Option<&'static str> {
    use Role::{Fed, Hidden, Ignored, Input, Output};
    let is_name = matches!(node.field.source, FieldSource::Name(_));
    let is_in_status = role == Output || role == Fed && node.field.in_observation();
    let works = match key {
        // Each of these says what must not be shown or set, which holds in every role.
        FieldKey::Sensitive | FieldKey::Identifier | FieldKey::Opaque | FieldKey::Removed => true,
        FieldKey::Unsupported
        | FieldKey::AliasOf
        | FieldKey::Generates
        | FieldKey::CrossplaneTags => role == Input,
        FieldKey::Required | FieldKey::ReadOnly | FieldKey::Type => {
            matches!(role, Input | Fed | Output)
        }
        FieldKey::Singleton | FieldKey::MovedFrom | FieldKey::Rename | FieldKey::Description => {
            role == Input || is_in_status
        }
        FieldKey::ItemLimits | FieldKey::Immutable | FieldKey::LateInitialize => role == Input,
        FieldKey::Default => matches!(role, Input | Fed | Ignored) && !is_name,
        FieldKey::Format
        | FieldKey::Pattern
        | FieldKey::Minimum
        | FieldKey::Maximum
        | FieldKey::MinLength
        | FieldKey::MaxLength
        | FieldKey::MinItems
        | FieldKey::MaxItems
        | FieldKey::Enum
        | FieldKey::ListMapKeys => matches!(role, Input | Fed),
    };
    match role {
        _ if works => None,
        Input => None,
        Output => Some("is an output"),
        Fed => Some("is fed from the object's metadata"),
        Ignored => Some("is not in the API"),
        Hidden => Some("is inside a secret or an opaque field"),
    }
}

/// Reports each provider-wide rule that no mapped resource takes.
pub fn check_provider_wide(provider: &Provider, report: &mut Report) {
    let Some(schema) = provider
        .schema
        .as_ref()
        .filter(|schema| !schema.resources.is_empty())
    else {
        return;
    };
    let resources = || schema.resources.values();
    for (path, rule) in &provider.file.fields.0 {
        let is_injected = provider
            .file
            .injected_fields
            .0
            .iter()
            .any(|(name, _)| name == path);
        let is_secret = rule.sensitive.as_deref() == Some(&true);
        if let Some(removed) = &rule.removed {
            report
                .error(&removed.span, "`removed` would add the field to every kind")
                .help("put it in each resource's own `fields`");
        } else if !is_injected
            && !resources().any(|resource| has(&resource.attributes, path, is_secret))
        {
            let attributes = resources().flat_map(|resource| &resource.attributes);
            report
                .error(
                    &path.span,
                    format!("no mapped resource has the field `{path}`"),
                )
                .help("remove the rule")
                .suggest(path, attributes.map(|attribute| &attribute.name));
        }
    }
}

/// Whether a path names a field or, with `may_be_key`, a key of a map of strings.
fn has(level: &[Attribute], path: &str, may_be_key: bool) -> bool {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    level
        .iter()
        .filter(|attribute| attribute.name == name)
        .any(|attribute| {
            let is_text_map = attribute.layers == [Layer::Map] && attribute.leaf == Leaf::String;
            rest.is_empty()
                || may_be_key && is_text_map
                || has(&attribute.members, rest, may_be_key)
        })
}
