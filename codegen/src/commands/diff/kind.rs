//! The changes to one kind: its names, its versions, their schemas and its behaviour.

use std::collections::BTreeMap;

use serde_json::Value;

use super::change::Hint;
use super::{Cause, Change, Class, Side, behaviour, fold, schema};
use crate::lower::rust_types::KindOrigin;
use crate::model::crd::CrdVersion;
use crate::text::yaml::scalar;

/// `added` are all the new kinds, among which a removed one may live on.
pub(super) fn compare(old: Option<&Side>, new: Option<&Side>, added: &[&Side]) -> Vec<Change> {
    let Some(side) = new.or(old) else {
        return Vec::new();
    };
    let mut changes = match (old, new) {
        (Some(old), Some(new)) => [settings(old, new), versions(old, new)].concat(),
        (Some(old), None) => vec![Change {
            hint: likely_rename(old, added),
            ..Change::new(Class::Breaking, Cause::KindRemoved, "", "kind removed")
        }],
        (None, _) => vec![Change::new(Class::Safe, Cause::KindAdded, "", "kind added")],
    };
    for change in &mut changes {
        change
            .kind
            .insert_str(0, &format!("{}.{}", side.names.kind, side.names.group));
        change.terraform_type = terraform_type(side).map(String::from);
    }
    changes
}

fn terraform_type<'s>(side: &'s Side) -> Option<&'s str> {
    Some(&side.descriptor.as_ref()?.variants.first()?.terraform_type)
}

fn likely_rename(old: &Side, added: &[&Side]) -> Option<Hint> {
    let new = added
        .iter()
        .find(|new| terraform_type(old).is_some() && terraform_type(new) == terraform_type(old))?;
    Some(Hint {
        advice: format!(
            "likely renamed to {}.{}; to keep it, in the group {}",
            new.names.kind, new.names.group, old.names.group
        ),
        lines: format!(
            "kind: {}\nplural: {}",
            scalar(&old.names.kind),
            scalar(&old.names.plural)
        ),
    })
}

fn changed(class: Class, cause: Cause, what: &str, old: &Value, new: &Value) -> Option<Change> {
    (old != new).then(|| {
        Change::new(
            class,
            cause,
            "",
            format!("{what} changed from {old} to {new}"),
        )
    })
}

fn settings(old: &Side, new: &Side) -> Vec<Change> {
    let setting =
        |side: &Side, key: &str| side.crd.spec.settings.get(key).cloned().unwrap_or_default();
    let conversion = |side: &Side| {
        Some(setting(side, "conversion"))
            .filter(|conversion| conversion["strategy"] != "None")
            .unwrap_or_default()
    };
    let name = |what: &str, old: &str, new: &str| {
        changed(
            Class::Breaking,
            Cause::NamesChanged,
            what,
            &old.into(),
            &new.into(),
        )
    };
    let keep_plural = |change: Change| {
        let hint = old.descriptor.as_ref().map(|_| Hint {
            advice: "to keep it".into(),
            lines: format!("plural: {}", scalar(&old.names.plural)),
        });
        Change { hint, ..change }
    };
    let aliases = ["shortNames", "categories"].map(|key| {
        let [before, after] = [old, new].map(|side| {
            setting(side, "names")[key]
                .as_array()
                .cloned()
                .unwrap_or_default()
        });
        let class = Class::breaking_if(before.iter().any(|name| !after.contains(name)));
        changed(
            class,
            Cause::NamesChanged,
            key,
            &before.into(),
            &after.into(),
        )
    });
    let changes = [
        name("plural", &old.names.plural, &new.names.plural).map(keep_plural),
        name("singular", &old.names.singular, &new.names.singular),
        name("list kind", &old.names.list_kind, &new.names.list_kind),
        changed(
            Class::Breaking,
            Cause::NamesChanged,
            "scope",
            &setting(old, "scope"),
            &setting(new, "scope"),
        ),
        changed(
            Class::Behaviour,
            Cause::SettingChanged,
            "conversion",
            &conversion(old),
            &conversion(new),
        ),
        changed(
            Class::Rust,
            Cause::Moved,
            "the service's crate and feature",
            &old.service.into(),
            &new.service.into(),
        ),
        (old.crd.metadata["labels"] != new.crd.metadata["labels"]
            || old.crd.metadata["annotations"] != new.crd.metadata["annotations"])
            .then(|| Change::new(Class::Documentation, Cause::Reworded, "", "")),
    ];
    changes.into_iter().chain(aliases).flatten().collect()
}

fn versions(old: &Side, new: &Side) -> Vec<Change> {
    let find = |side: &'_ Side<'_>, name: &str| {
        side.crd
            .spec
            .versions
            .iter()
            .position(|version| version.name == name)
    };
    let mut changes = Vec::new();
    let mut shared = Vec::new();
    for before in &old.crd.spec.versions {
        match find(new, &before.name).map(|index| &new.crd.spec.versions[index]) {
            Some(after) if after.served || !before.served => shared.push((before, after)),
            _ => changes.push(Change::new(
                Class::Breaking,
                Cause::VersionRemoved,
                "",
                format!("version {} removed", before.name),
            )),
        }
    }
    let is_new = |after: &&CrdVersion| {
        after.served
            && find(old, &after.name).is_none_or(|index| !old.crd.spec.versions[index].served)
    };
    let added = new.crd.spec.versions.iter().filter(is_new);
    changes.extend(added.map(|after| {
        Change::new(
            Class::Safe,
            Cause::VersionAdded,
            "",
            format!("version {} added", after.name),
        )
    }));
    if changes.is_empty() {
        let [before, after] = [old, new].map(|side| {
            Value::from(
                side.crd
                    .spec
                    .versions
                    .iter()
                    .find(|own| own.storage)
                    .map(|own| own.name.as_str()),
            )
        });
        changes.extend(changed(
            Class::Safe,
            Cause::SettingChanged,
            "the stored version",
            &before,
            &after,
        ));
    }
    // A new scope changes the envelope and every Ref with it; the scope is the one change.
    if old.crd.spec.settings.get("scope") != new.crd.spec.settings.get("scope") {
        return changes;
    }

    // What changes alike in several versions is one change.
    let mut alike = BTreeMap::<_, (Change, Vec<&str>)>::new();
    for (before, after) in &shared {
        for change in version(old, new, before, after) {
            alike
                .entry((change.path.clone(), change.detail.clone()))
                .or_insert((change, Vec::new()))
                .1
                .push(&after.name);
        }
    }
    changes.extend(alike.into_values().map(|(change, mut names)| {
        names.dedup();
        Change {
            kind: if names.len() == shared.len() {
                String::new()
            } else {
                format!("/{}", names.join(","))
            },
            ..change
        }
    }));
    changes
}

fn version(old: &Side, new: &Side, before: &CrdVersion, after: &CrdVersion) -> Vec<Change> {
    let mut changes = match (&old.descriptor, &new.descriptor) {
        (Some(old), Some(new)) => {
            let findings = schema::compare(&before.schema, &after.schema, KindOrigin::Terraform);
            [
                fold::by_attribute(findings, old, new),
                behaviour::of_kind(old, new),
            ]
            .concat()
        }
        (old, new) => {
            let findings = schema::compare(&before.schema, &after.schema, KindOrigin::Imported);
            let managed = changed(
                Class::Behaviour,
                Cause::TerraformTypeChanged,
                "being managed by Terraform",
                &old.is_some().into(),
                &new.is_some().into(),
            );
            fold::by_path(findings).into_iter().chain(managed).collect()
        }
    };
    let setting = |key: &str| {
        [before, after].map(|own| {
            own.settings
                .get(key)
                .filter(|value| **value != false && **value != serde_json::json!([]))
                .cloned()
                .unwrap_or_default()
        })
    };
    let [had, has] = setting("subresources");
    // Adding `status` makes the server ignore the status that clients send with an object.
    let breaks =
        had["status"] != has["status"] || !had["scale"].is_null() && had["scale"] != has["scale"];
    changes.extend(changed(
        Class::breaking_if(breaks),
        Cause::SettingChanged,
        "subresources",
        &had,
        &has,
    ));
    let [had, has] = setting("selectableFields");
    let loses = had
        .as_array()
        .into_iter()
        .flatten()
        .any(|field| has.as_array().is_none_or(|kept| !kept.contains(field)));
    changes.extend(changed(
        Class::breaking_if(loses),
        Cause::SettingChanged,
        "selectableFields",
        &had,
        &has,
    ));
    for (key, label) in [
        ("additionalPrinterColumns", "printer columns"),
        ("deprecated", "deprecation"),
    ] {
        let [had, has] = setting(key);
        changes.extend((had != has).then(|| {
            Change::new(
                Class::Safe,
                Cause::SettingChanged,
                "",
                format!("{label} changed"),
            )
        }));
    }
    changes
}
