//! Saying once what many entries say: for both scopes of a kind, and for all kinds of a provider.

use std::collections::{BTreeMap, HashMap};

use super::entry::Entry;
use super::settings::Settings;
use crate::glue::descriptor::Scope;

/// A key moves to `provider.yaml` if this many entries need it, and nine in ten have it.
const MANY: usize = 10;

pub fn gather(entries: &mut Vec<Entry>, settings: &mut Settings) {
    join_scopes(entries, settings);
    entries
        .sort_by(|a, b| (&a.group, &a.body.kind, a.scope).cmp(&(&b.group, &b.body.kind, b.scope)));
    lift_field_keys(entries, settings);
}

fn join_scopes(entries: &mut Vec<Entry>, settings: &Settings) {
    let id = |group: &str, kind: &str| (group.to_owned(), kind.to_owned());
    let (mut namespaced, cluster): (Vec<_>, Vec<_>) = entries
        .drain(..)
        .partition(|it| it.scope == Some(Scope::Namespaced));
    let twins: HashMap<_, _> = namespaced
        .iter()
        .enumerate()
        .map(|(at, it)| (id(&it.group, &it.body.kind), (at, it.version.clone())))
        .collect();
    for mut entry in cluster {
        entry.group = settings.written_group(&entry.group, Scope::Cluster);
        for target in entry.body.references.values_mut().map(|it| &mut it.target) {
            target.group = settings.written_group(&target.group, Scope::Cluster);
            if let Some((_, version)) = twins.get(&id(&target.group, &target.kind)) {
                target.version.clone_from(version);
            }
        }
        let twin = twins
            .get(&id(&entry.group, &entry.body.kind))
            .map(|(at, _)| &mut namespaced[*at]);
        match twin.filter(|it| it.terraform_type == entry.terraform_type && it.body == entry.body) {
            Some(twin) => {
                twin.scope = None;
                twin.kinds.append(&mut entry.kinds);
                twin.cluster_version = Some(entry.version).filter(|it| *it != twin.version);
            }
            None => entries.push(entry),
        }
    }
    entries.append(&mut namespaced);
}

fn lift_field_keys(entries: &mut [Entry], settings: &mut Settings) {
    #[derive(Default)]
    struct Tally {
        stated: usize,
        holds: usize,
    }
    let mut tallies = BTreeMap::<(String, &str), Tally>::new();
    // For each path: how many entries have it, or `None` if one has it in Terraform alone.
    let mut holders = HashMap::<String, Option<usize>>::new();
    for entry in entries.iter() {
        for (path, keys) in &entry.effective {
            let count = holders.entry(path.clone()).or_insert(Some(0));
            *count = count.filter(|_| keys.is_some()).map(|it| it + 1);
            for (key, _) in keys.iter().flatten().filter(|(_, value)| *value == "true") {
                let tally = tallies.entry((path.clone(), key)).or_default();
                tally.holds += 1;
                tally.stated += usize::from(
                    entry
                        .body
                        .fields
                        .get(path)
                        .is_some_and(|it| it.contains_key(key)),
                );
            }
        }
    }
    for ((path, key), tally) in tallies {
        if tally.stated < MANY || holders[&path].is_none_or(|all| 10 * tally.holds < 9 * all) {
            continue;
        }
        settings
            .fields
            .entry(path.clone())
            .or_default()
            .insert(key, true.to_string());
        for entry in entries.iter_mut() {
            let Some(Some(effective)) = entry.effective.get(&path) else {
                continue;
            };
            let keys = entry.body.fields.entry(path.clone()).or_default();
            keys.remove(key);
            // On an output, the other keys do nothing.
            let is_output = effective["readOnly"] == "true";
            if effective[key] != "true" && !is_output {
                keys.insert(key, false.to_string());
            }
            entry.body.fields.retain(|_, keys| !keys.is_empty());
        }
    }
}
