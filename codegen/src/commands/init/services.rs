//! The service of each resource type, from its name and from the host that it talks to.

use std::collections::{BTreeMap, BTreeSet};

use crate::facts::Facts;
use crate::names::words;

/// In a smaller provider the second word is rarely a service, as in `tls_private_key`.
const SMALL_PROVIDER: usize = 100;
pub const MAX_SERVICE_WORDS: usize = 3;
/// A host with more families than this names the service itself.
const MOST_FAMILIES: usize = 2;
/// Fewer hosts than this are one API, and say nothing of services.
const FEWEST_HOSTS: usize = 3;

type Words<'a> = Vec<&'a str>;

/// A type's service, and how many of its first words say no more than that.
pub struct Membership {
    /// Empty for a type that names no service.
    pub service: String,
    pub words: usize,
}

/// The types of a large provider.
#[derive(Default)]
pub struct Services<'a> {
    /// By their first word.
    families: BTreeMap<&'a str, Family<'a>>,
    /// The host of each type and, for the first words of any, that of the first type to have them.
    hosts: BTreeMap<Words<'a>, String>,
    /// The families that talk to each host.
    callers: BTreeMap<String, BTreeSet<&'a str>>,
    /// The first words of each type, run together.
    starts: BTreeSet<String>,
}

/// The types that share a first word.
#[derive(Default)]
struct Family<'a> {
    /// The rest of their names.
    kinds: BTreeSet<Words<'a>>,
    /// How many talk to each host.
    hosts: BTreeMap<String, usize>,
    /// How many first words they all share, and go on after.
    shared_words: usize,
    /// The hosts whose own families have several of the same kinds.
    twins: BTreeSet<String>,
}

impl Membership {
    /// The service that the first `length` words name.
    pub fn by_name(words: &[&str], length: usize) -> Self {
        // A data source may have fewer words than the resources of its family share.
        let length = length.min(words.len());
        Self {
            service: words[..length].concat(),
            words: length,
        }
    }
}

impl<'a> Services<'a> {
    pub fn new(all_types: &'a [String], facts: &Facts) -> Self {
        let mut services = Self::default();
        if all_types.len() <= SMALL_PROVIDER {
            return services;
        }
        for name in all_types {
            let host = facts
                .resources
                .get(name)
                .and_then(|it| it.service_host.as_deref());
            services.add(words(name), host.and_then(host_name));
        }
        if services.callers.len() < FEWEST_HOSTS && facts.resources.len() > SMALL_PROVIDER {
            services.hosts.clear();
        }
        let kinds: BTreeMap<&str, BTreeSet<Words>> = services
            .families
            .iter()
            .map(|(word, it)| (*word, it.kinds.clone()))
            .collect();
        for family in services.families.values_mut() {
            family.shared_words = shared_words(&family.kinds);
            let is_twin = |host: &&String| {
                let theirs = kinds.get(host.as_str());
                theirs.is_some_and(|it| it.intersection(&family.kinds).count() >= 2)
            };
            family.twins = family.hosts.keys().filter(is_twin).cloned().collect();
        }
        services
    }

    pub fn of(&self, words: &[&'a str]) -> Membership {
        let Some(family) = self.families.get(words[0]) else {
            return Membership::by_name(words, 0);
        };
        let mut starts = (1..=words.len()).rev().map(|length| &words[..length]);
        let Some(host) = starts.find_map(|start| self.hosts.get(start)) else {
            return Membership::by_name(words, family.shared_words);
        };
        // The host may be in the name, as in `api_gateway_stage` and `kinesis_firehose_stream`.
        let spells_host =
            |end: &usize| words[..*end].concat() == *host || words[1..*end].concat() == *host;
        let spelled = (1..=words.len()).find(spells_host);
        if spelled.is_none() && self.is_own_service(words[0], family, host) {
            return Membership::by_name(words, family.shared_words.max(1));
        }
        Membership {
            service: host.clone(),
            words: spelled.unwrap_or(0),
        }
    }

    fn is_own_service(&self, first_word: &str, family: &Family, host: &str) -> bool {
        if self.starts.contains(host) {
            // A later version of the host's own service, or another product on its API.
            return first_word.starts_with(host) || family.twins.contains(host);
        }
        let here = family.hosts.get(host).copied().unwrap_or(0);
        let is_whole_family = here * 10 >= family.hosts.values().sum::<usize>() * 9;
        is_whole_family
            && self
                .callers
                .get(host)
                .is_some_and(|it| it.len() <= MOST_FAMILIES)
    }

    fn add(&mut self, words: Words<'a>, host: Option<String>) {
        let family = self.families.entry(words[0]).or_default();
        family.kinds.insert(words[1..].to_vec());
        for length in 1..=words.len().min(MAX_SERVICE_WORDS) {
            self.starts.insert(words[..length].concat());
        }
        let Some(host) = host else { return };
        *family.hosts.entry(host.clone()).or_default() += 1;
        self.callers
            .entry(host.clone())
            .or_default()
            .insert(words[0]);
        for length in 1..words.len() {
            let start = words[..length].to_vec();
            self.hosts.entry(start).or_insert_with(|| host.clone());
        }
        self.hosts.insert(words, host);
    }
}

fn shared_words(kinds: &BTreeSet<Words>) -> usize {
    let Some(first) = kinds.first() else { return 0 };
    if kinds.len() == 1 {
        return usize::from(!first.is_empty());
    }
    let is_shared = |more: &usize| {
        kinds
            .iter()
            .all(|it| it.len() > *more && it.get(..*more) == first.get(..*more))
    };
    1 + (1..MAX_SERVICE_WORDS).rev().find(is_shared).unwrap_or(0)
}

/// The label before the domain, without hyphens: `ecrpublic` in `api.ecr-public.amazonaws.com`.
fn host_name(host: &str) -> Option<String> {
    let label = host.rsplit('.').nth(2)?;
    (label != "api" && label != "www").then(|| label.replace('-', ""))
}
