//! A service, a kind and a plural for each resource type, none of which collide.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::services::{MAX_SERVICE_WORDS, Membership, Services};
use crate::load::mapping::ServiceMapping;
use crate::load::terraform::is_data_source;
use crate::names::{MAX_KIND_LENGTH, kind_name, plural, words};

const MAX_SERVICE_LENGTH: usize = 40;
/// The service of the resources that name none. Its group is the bare domain.
const CORE: &str = "core";
const FIRST_VERSION: &str = "v1alpha1";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DraftService {
    pub name: String,
    pub group: String,
    pub version: String,
}

/// Where a resource type is in the API.
#[derive(Clone)]
pub struct Placement {
    pub service: DraftService,
    pub kind: String,
    pub plural: String,
}

pub struct Names<'a> {
    guessed: Services<'a>,
    /// For each guessed service, the services in which the mappings have put its types.
    homes: BTreeMap<String, BTreeSet<String>>,
    domain: &'a str,
    /// The services that the mappings had already.
    services: BTreeMap<String, DraftService>,
    /// By group: kinds and list kinds as written, singulars and plurals in lower case.
    taken: HashSet<(String, String)>,
    /// The last number that was tried, by group and by the kind that the number 2 would give.
    numbers: HashMap<(String, String), usize>,
    pub places: BTreeMap<String, Placement>,
}

impl<'a> Names<'a> {
    pub fn new(guessed: Services<'a>, mappings: &[ServiceMapping], domain: &'a str) -> Self {
        let mut naming = Self {
            guessed,
            homes: BTreeMap::new(),
            domain,
            services: BTreeMap::new(),
            taken: HashSet::new(),
            numbers: HashMap::new(),
            places: BTreeMap::new(),
        };
        for ServiceMapping { metadata, spec, .. } in mappings {
            let service = DraftService {
                name: spec.name.value.clone(),
                group: metadata.name.value.clone(),
                version: spec.version.value.clone(),
            };
            for resource in &spec.resources {
                let guess = naming.guessed.of(&words(&resource.name)).service;
                let homes = naming.homes.entry(guess).or_default();
                homes.insert(service.name.to_lowercase());
                let version = resource
                    .version
                    .as_ref()
                    .unwrap_or(&spec.version)
                    .value
                    .clone();
                let plural = resource
                    .plural
                    .as_deref()
                    .cloned()
                    .unwrap_or_else(|| plural(&resource.kind));
                naming.take(
                    &resource.name,
                    Placement {
                        service: DraftService {
                            version,
                            ..service.clone()
                        },
                        kind: resource.kind.value.clone(),
                        plural,
                    },
                );
                naming.taken.extend(
                    resource
                        .short_names
                        .iter()
                        .map(|name| (service.group.clone(), name.value.clone())),
                );
            }
            naming.services.insert(service.name.to_lowercase(), service);
        }
        naming
    }

    pub fn add(&mut self, terraform_type: &str) {
        let words = words(terraform_type);
        let membership = self.membership(&words);
        let length = membership.words;
        let service = self.service(&membership.service.to_lowercase());
        let own = if length == words.len() {
            &words[..]
        } else {
            &words[length..]
        };
        // As Terraform's `data.` does, this tells a data source from the resource of its name.
        let mark = Vec::from_iter(is_data_source(terraform_type).then_some("data"));
        let [own, words] = [own, &words].map(|it| [&mark, it].concat());
        let own = &own[..];
        let is_free = |name: &str| !self.taken.contains(&(service.group.clone(), name.into()));
        let numbered = std::iter::repeat_with(|| {
            let series = (service.group.clone(), fitted(own, "2"));
            let number = self.numbers.entry(series).or_insert(1);
            *number += 1;
            fitted(own, &number.to_string())
        });
        let place = [fitted(own, ""), fitted(&words, ""), fitted(own, "Resource")]
            .into_iter()
            .chain(numbered)
            .find_map(|kind| {
                let singular = kind.to_lowercase();
                let plural = [plural(&kind), format!("{singular}es")]
                    .into_iter()
                    .find(|plural| is_free(plural))?;
                let are_free = [&kind, &format!("{kind}List"), &singular]
                    .iter()
                    .all(|name| is_free(name));
                (are_free && kind.starts_with(|c: char| c.is_ascii_uppercase())).then(|| {
                    Placement {
                        service: service.clone(),
                        kind,
                        plural,
                    }
                })
            });
        if let Some(place) = place {
            self.take(terraform_type, place);
        }
    }

    fn take(&mut self, terraform_type: &str, place: Placement) {
        let names = [
            place.kind.clone(),
            format!("{}List", place.kind),
            place.kind.to_lowercase(),
            place.plural.clone(),
        ];
        self.taken
            .extend(names.map(|name| (place.service.group.clone(), name)));
        self.places.insert(terraform_type.into(), place);
    }

    /// A type joins the mapped types of its service, or else a service that its name starts with.
    fn membership(&self, words: &[&str]) -> Membership {
        let guess = self.guessed.of(words);
        if let Some(homes) = self.homes.get(&guess.service)
            && let (Some(home), 1) = (homes.first(), homes.len())
            && !guess.service.is_empty()
        {
            let service = home.clone();
            return Membership { service, ..guess };
        }
        let starts = (1..=words.len().min(MAX_SERVICE_WORDS)).rev();
        let mut named = starts.map(|length| Membership::by_name(words, length));
        named
            .find(|it| self.services.contains_key(&it.service))
            .unwrap_or(guess)
    }

    fn service(&self, name: &str) -> DraftService {
        // `apis` is the facade's.
        let is_usable = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.len() <= MAX_SERVICE_LENGTH
            && name != "apis";
        let name = if is_usable { name } else { CORE };
        let group = if name == CORE {
            self.domain.into()
        } else {
            format!("{name}.{}", self.domain)
        };
        self.services.get(name).cloned().unwrap_or(DraftService {
            name: name.into(),
            group,
            version: FIRST_VERSION.into(),
        })
    }
}

/// A kind within the length limit. The last words say the most, so the first ones go.
fn fitted(words: &[&str], suffix: &str) -> String {
    let room = MAX_KIND_LENGTH - suffix.len();
    let mut tails = (0..words.len()).map(|skipped| kind_name(&words[skipped..]));
    let mut kind = tails
        .find(|kind| kind.len() <= room)
        .unwrap_or_else(|| kind_name(words));
    if !suffix.is_empty() && !kind.starts_with(|c: char| c.is_ascii_uppercase()) {
        kind.insert(0, 'X');
    }
    kind.truncate(room);
    kind + suffix
}
