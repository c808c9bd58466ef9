//! Giving each resource of a state its kind, its names and its configuration.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use support::glue::descriptor::Variant;
use support::{Descriptor, Scope};

use super::state_file::{Instance, ProviderAddress};
use crate::catalog::ManagedKind;
use crate::commands::names::{self, Wish};
use crate::commands::notes::{Notes, Weight};

pub const DEFAULT_CONFIG: &str = "default";

pub struct Entry {
    pub instance: Instance,
    pub kind: &'static ManagedKind,
    pub descriptor: &'static Descriptor,
    pub variant: &'static Variant,
    pub name: String,
    /// Of the Secret with its secret inputs.
    pub secret_name: String,
    /// Of its `ClusterProviderConfig`.
    pub config: String,
}

/// `configs` has the names that the user gave to aliases.
pub fn of(
    instances: Vec<Instance>,
    kinds: &[&'static ManagedKind],
    configs: &BTreeMap<String, String>,
    notes: &mut Notes,
) -> Result<Vec<Entry>, String> {
    let configs = config_names(&instances, configs)?;
    let (mut found, mut entries) = (HashMap::new(), Vec::new());
    for instance in instances {
        let (name, source) = (&instance.terraform_type, &instance.provider.source);
        let kind = found.entry((name.clone(), source.clone()));
        let Some(kind) = kind
            .or_insert_with(|| kind_for(name, source, kinds))
            .clone()?
        else {
            let reason = format!("this provider has no kind for `{name}` of {source}");
            notes.add(Weight::LeftOut, reason, instance.address);
            continue;
        };
        let descriptor = kind.descriptor.get()?;
        let variant = descriptor
            .variants
            .iter()
            .find(|it| it.terraform_type == *name);
        entries.push(Entry {
            kind,
            descriptor,
            variant: variant.ok_or("a descriptor is damaged, so generate again")?,
            name: String::new(),
            secret_name: String::new(),
            config: configs[&instance.provider].clone(),
            instance,
        });
    }
    give_names(&mut entries);
    Ok(entries)
}

/// One provider is published under several hosts and namespaces, so its last name is enough.
fn kind_for(
    terraform_type: &str,
    source: &str,
    kinds: &[&'static ManagedKind],
) -> Result<Option<&'static ManagedKind>, String> {
    let likeness = |kind: &ManagedKind| {
        let parts = std::iter::zip(kind.plugin.source.rsplit('/'), source.rsplit('/'));
        let shared = parts.take(2).take_while(|(a, b)| a.eq_ignore_ascii_case(b));
        (shared.count(), kind.definition.scope == Scope::Namespaced)
    };
    let mut fitting = kinds.to_vec();
    fitting.retain(|it| it.terraform_types.contains(&terraform_type) && likeness(it).0 > 0);
    let best = fitting.iter().map(|it| likeness(it)).max();
    fitting.retain(|it| Some(likeness(it)) == best);
    if fitting.len() < 2 {
        return Ok(fitting.pop());
    }
    let describe = |it: &&ManagedKind| {
        format!(
            "{} in {}-{}",
            it.definition.kind, it.plugin.name, it.service
        )
    };
    Err(format!(
        "`{terraform_type}` has several kinds: {}; name the services to import into with --service",
        Vec::from_iter(fitting.iter().map(describe)).join(" and ")
    ))
}

fn config_names(
    instances: &[Instance],
    given: &BTreeMap<String, String>,
) -> Result<HashMap<ProviderAddress, String>, String> {
    let providers = BTreeSet::from_iter(instances.iter().map(|it| &it.provider));
    let aliases = BTreeSet::from_iter(providers.iter().map(|it| it.alias.as_str()));
    if let Some(unknown) = given.keys().find(|it| !aliases.contains(it.as_str())) {
        return Err(format!(
            "--provider-config names the alias {unknown:?}, and the state has only {aliases:?}"
        ));
    }
    let wishes = providers.iter().map(|it| Wish {
        scope: &it.source,
        text: if it.alias.is_empty() {
            DEFAULT_CONFIG.into()
        } else {
            it.alias.clone()
        },
        identity: it.alias.clone(),
    });
    let names = names::unique(&Vec::from_iter(wishes), "-");
    let chosen = |(provider, name): (&ProviderAddress, String)| {
        let name = match given.get(&provider.alias) {
            Some(given) => given.clone(),
            None if provider.alias.is_empty() => DEFAULT_CONFIG.into(),
            None => name,
        };
        (provider.clone(), name)
    };
    Ok(std::iter::zip(providers.iter().copied(), names)
        .map(chosen)
        .collect())
}

fn give_names(entries: &mut [Entry]) {
    let of_objects = entries.iter().map(|it| Wish {
        scope: it.kind.definition.key(),
        text: it.instance.label.clone(),
        identity: it.instance.address.clone(),
    });
    let of_secrets = entries.iter().map(|it| Wish {
        scope: (),
        text: format!("{} {}", it.instance.terraform_type, it.instance.label),
        identity: it.instance.address.clone(),
    });
    let names = std::iter::zip(
        names::unique(&Vec::from_iter(of_objects), "-"),
        names::unique(&Vec::from_iter(of_secrets), "-"),
    );
    for (entry, names) in std::iter::zip(entries, names) {
        (entry.name, entry.secret_name) = names;
    }
}
