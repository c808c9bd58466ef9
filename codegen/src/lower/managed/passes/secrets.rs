//! Secret inputs get their `xSecretRef` names, and a field that only looks secret needs the mapping's say.

use crate::diagnostics::{Fix, Remedy, Report};
use crate::glue::descriptor::{FieldSource, Layer, Leaf, Presence, Secret};
use crate::guess::secrets::{Sibling, Suspect, looks_secret};
use crate::load::Provider;
use crate::load::mapping::Text;
use crate::load::provider::UnmarkedSecrets;
use crate::lower::managed::spec::FieldRules;
use crate::lower::managed::tree::{FieldNode, ResourceTree, Role, insert};
use crate::names::json_name;

pub fn apply(tree: &mut ResourceTree, provider: &Provider, report: &mut Report) {
    let spec = tree.spec.clone();
    for (path, rules) in &spec.fields {
        if let Some((map, key)) = map_entry(tree, path) {
            add_entry(tree, map, key, rules, report);
        }
    }
    if provider.file.unmarked_secrets != Some(UnmarkedSecrets::Plain) {
        report_unmarked(
            &tree.nodes,
            &mut String::new(),
            true,
            &spec.terraform_type,
            report,
        );
    }
    name_secret_refs(&mut tree.nodes);
}

/// The path of a map of strings and a key in it, if a path names such an entry.
pub fn map_entry<'p>(tree: &ResourceTree, path: &'p str) -> Option<(&'p str, &'p str)> {
    let chain = tree.chain(path);
    let (end, _) = path.match_indices('.').nth(chain.len().checked_sub(1)?)?;
    chain
        .last()?
        .is_text_map()
        .then(|| (&path[..end], &path[end + 1..]))
}

/// Makes one key of a plain map a secret input or output, which stands beside the map.
fn add_entry(
    tree: &mut ResourceTree,
    map_path: &str,
    key: &str,
    rules: &FieldRules,
    report: &mut Report,
) {
    let role = tree.role(map_path);
    let is_sensitive = rules.sensitive.as_ref().is_some_and(|rule| rule.value);
    let is_safe = |node: &&FieldNode| {
        node.field.secret.is_some() || node.field.source == FieldSource::Ignored
    };
    let would_show = is_sensitive && !tree.chain(map_path).iter().any(is_safe);
    let Some(map) = tree.node_mut(map_path) else {
        return;
    };
    let is_plain = matches!(role, Some(Role::Input | Role::Output)) && map.field.secret.is_none();
    if !is_plain || !is_sensitive {
        let provider_wide = rules.in_provider.as_ref().filter(|_| would_show);
        if let Some(span) = rules.in_entry.as_ref().or(provider_wide) {
            report
                .error(
                    span,
                    format!("`{key}` is a key of the map `{map_path}`, and not a field"),
                )
                .help("a key takes `sensitive: true`, if its map is a plain input or output");
        }
        return;
    }
    let name = map.field.terraform_name.clone();
    let source = FieldSource::MapEntry {
        map: name.clone(),
        key: key.into(),
    };
    let mut entry = FieldNode::plain(&format!("{name}.{key}"), Leaf::String, source);
    let words = key.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    entry.field.json_name = match &rules.rename {
        Some(rename) => rename.value.clone(),
        None => json_name(&format!("{name}_{words}")),
    };
    entry.field.secret = Some(Secret::Sensitive);
    entry.field.identifier = map.field.identifier;
    if role == Some(Role::Output) {
        entry.field.presence = Presence::ReadOnly;
    } else if rules.required.as_ref().is_some_and(|rule| rule.value) {
        entry.field.presence = Presence::Required;
    }
    entry.description = Some(match &rules.description {
        Some(description) => description.value.trim().into(),
        None => format!("The entry `{key}` of `{}`.", map.field.json_name).into(),
    });
    map.field.secret_keys.push(key.into());
    map.secrecy_is_stated = true;
    if let Some(siblings) = tree.siblings_mut(map_path) {
        insert(siblings, entry);
    }
    if let Some(span) = rules.in_entry.as_ref().or(rules.in_provider.as_ref()) {
        tree.trace(map_path, span, "makes one of its keys a secret");
    }
}

fn report_unmarked(
    level: &[FieldNode],
    path: &mut String,
    is_in_input: bool,
    resource: &Text,
    report: &mut Report,
) {
    let siblings = level.iter().map(|node| Sibling {
        name: &node.field.terraform_name,
        is_flag: node.field.leaf == Leaf::Bool,
    });
    let siblings: Vec<_> = siblings.collect();
    for node in level {
        let field = &node.field;
        if field.secret.is_some() || !(field.in_observation() || field.in_parameters()) {
            continue;
        }
        let length = path.len();
        path.push_str(&field.terraform_name);
        let is_input = is_in_input && field.in_parameters();
        let suspect = Suspect {
            terraform_type: resource,
            path,
            description: node.description.as_deref(),
            is_map: field.layers.last() == Some(&Layer::Map),
            is_input,
            siblings: &siblings,
        };
        let is_settled = node.secrecy_is_stated || node.reference.is_some();
        let holds_text = matches!(
            field.sent_as.unwrap_or(field.leaf),
            Leaf::String | Leaf::Dynamic
        );
        if holds_text && !is_settled && looks_secret(&suspect) {
            report_suspect(path, resource, report);
        }
        path.push('.');
        report_unmarked(&node.children, path, is_input, resource, report);
        path.truncate(length);
    }
}

fn report_suspect(path: &str, resource: &Text, report: &mut Report) {
    let message = format!(
        "`{path}` of `{resource}` looks like a secret, but would be in clear text in objects"
    );
    let fix = Fix {
        terraform_type: resource.value.clone(),
        path: path.into(),
        remedy: Remedy::Sensitive,
    };
    let error = report.error(&resource.span, message).fix(vec![fix]);
    let fix = error.help.take().unwrap_or_default();
    error.help(format!("{fix}\nor `sensitive: false`, if it is none"));
}

pub fn name_secret_refs(level: &mut [FieldNode]) {
    for node in level {
        let field = &mut node.field;
        if field.secret.is_none() {
            name_secret_refs(&mut node.children);
        } else if field.presence != Presence::ReadOnly {
            field.json_name.push_str("SecretRef");
        }
    }
}
