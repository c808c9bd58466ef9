//! The service of each resource type, from its name and from the host that it talks to.

use std::collections::{BTreeMap, BTreeSet};

use crate::facts::Facts;
use crate::names::words;

/// In a smaller provider the second word is rarely a service, as in `tls_private_key`.
const SMALL_PROVIDER: usize = 100;
pub const MAX_SERVICE_WORDS: usize = 3;
/// A host with more families than this names the service itself.
const MOST_FAMILIES: usize = 2;

/// A type's service, and how many of its first words say no more than that.
pub struct Membership {
    /// Empty for a type that names no service.
    pub service: String,
    pub words: usize,
}

impl Membership {
    /// The service that the first `length` words name.
    pub fn by_name(words: &[&str], length: usize) -> Self {
        Self {
            service: words[..length].concat(),
            words: length,
        }
    }
}

/// The types of a large provider. A *family* is those that share their first word.
pub struct Services<'a> {
    families: BTreeMap<&'a str, Vec<Member<'a>>>,
    /// The families that talk to each host.
    hosts: BTreeMap<String, BTreeSet<&'a str>>,
    /// By the run-together first words of some types, what the rest of their names are.
    rests: BTreeMap<String, BTreeSet<Vec<&'a str>>>,
}

struct Member<'a> {
    words: Vec<&'a str>,
    host: Option<String>,
}

impl<'a> Services<'a> {
    pub fn new(all_types: &'a [String], facts: &Facts) -> Self {
        let mut services = Self {
            families: BTreeMap::new(),
            hosts: BTreeMap::new(),
            rests: BTreeMap::new(),
        };
        if all_types.len() <= SMALL_PROVIDER {
            return services;
        }
        for name in all_types {
            let words = words(name);
            let host = facts
                .resources
                .get(name)
                .and_then(|it| it.service_host.as_deref());
            let host = host.and_then(host_name);
            if let Some(host) = &host {
                services
                    .hosts
                    .entry(host.clone())
                    .or_default()
                    .insert(words[0]);
            }
            for length in 1..=words.len().min(MAX_SERVICE_WORDS) {
                let rests = services.rests.entry(words[..length].concat()).or_default();
                rests.insert(words[length..].to_vec());
            }
            let family = services.families.entry(words[0]).or_default();
            family.push(Member { words, host });
        }
        // Where all types share one host, it tells them apart no better than none does.
        if services.hosts.len() <= MOST_FAMILIES {
            services
                .families
                .values_mut()
                .flatten()
                .for_each(|it| it.host = None);
        }
        services
    }

    pub fn of(&self, words: &[&str]) -> Membership {
        let family = self.families.get(words[0]).map_or(&[][..], Vec::as_slice);
        let by_name = |length| Membership::by_name(words, length);
        let Some(host) = nearest_host(family, words) else {
            return by_name(shared_words(family, words));
        };
        let by_host = |words| Membership {
            service: host.into(),
            words,
        };
        // The host is in the name, as in `api_gateway_stage` and `kinesis_firehose_stream`.
        for start in [0, 1] {
            if let Some(end) =
                (start + 1..=words.len()).find(|end| words[start..*end].concat() == host)
            {
                return by_host(end);
            }
        }
        let is_whole_family = family
            .iter()
            .filter(|it| it.host.as_ref().is_some_and(|it| it != host))
            .count()
            * 10
            <= family.len();
        let is_own_service = match self.rests.get(host) {
            Some(_) if words[0].starts_with(host) => true,
            // A family that repeats the kinds of the host's own is another product on its API.
            Some(kinds) => {
                family
                    .iter()
                    .filter(|it| kinds.contains(&it.words[1..]))
                    .count()
                    >= 2
            }
            None => is_whole_family && self.hosts[host].len() <= MOST_FAMILIES,
        };
        if is_own_service {
            by_name(shared_words(family, words).max(1))
        } else {
            by_host(0)
        }
    }
}

/// The type's own host or, failing that, that of the type whose name is most like its own.
fn nearest_host<'f>(family: &'f [Member], words: &[&str]) -> Option<&'f str> {
    let likeness = |it: &&Member| {
        let shared = it.words.iter().zip(words).take_while(|(a, b)| a == b);
        (shared.count(), it.words == words)
    };
    let known = family.iter().filter(|it| it.host.is_some());
    known.max_by_key(likeness)?.host.as_deref()
}

/// How many of the first words name the service: as many as the whole family shares.
fn shared_words(family: &[Member], words: &[&str]) -> usize {
    let is_shared = |length: &usize| {
        let starts_alike =
            |it: &Member| it.words.len() > *length && it.words[..*length] == words[..*length];
        family.iter().all(starts_alike)
    };
    match family {
        [] => 0,
        [_] => usize::from(words.len() > 1),
        _ => (2..=words.len().min(MAX_SERVICE_WORDS))
            .rev()
            .find(is_shared)
            .unwrap_or(1),
    }
}

/// The label before the domain, without hyphens: `ecrpublic` in `api.ecr-public.amazonaws.com`.
fn host_name(host: &str) -> Option<String> {
    let label = host
        .rsplit('.')
        .nth(2)
        .filter(|label| !["api", "www"].contains(label))?;
    Some(label.replace('-', ""))
}
