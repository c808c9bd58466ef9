//! Guessing references from field names. No provider is known by name: the evidence is how the
//! provider itself names its types and fields.

use std::collections::HashMap;

use crate::glue::descriptor::Presence;
use crate::guess::secrets::looks_secret;
use crate::load::terraform::{Attribute, ProviderSchema};
use crate::names::words;

/// The last word of a field that says which attribute of the target it holds.
const HANDLES: [&str; 6] = ["id", "arn", "name", "identifier", "url", "uri"];
/// A type is the usual meaning of a word if it is named this often, and this many times as often
/// as any other type that ends in the word.
const USUAL_COUNT: usize = 8;
const USUAL_LEAD: usize = 4;
/// A word is an everyday one if fields have it as their name this many times as often as they clearly mean a type by it.
const EVERYDAY_LEAD: usize = 3;

/// A type that could be referred to.
pub struct Candidate<'a> {
    pub terraform_type: &'a str,
    /// The top-level scalars that are no secret.
    pub attributes: Vec<&'a str>,
}

/// A field that could be a reference.
pub struct CandidateField<'a> {
    pub terraform_type: &'a str,
    pub path: &'a str,
    pub description: Option<&'a str>,
}

pub struct Proposal<'a> {
    pub target: &'a str,
    pub target_field: &'a str,
    /// Why a person should decide.
    pub doubt: Option<String>,
}

pub struct Catalog<'a> {
    /// By the last word of their names.
    targets: HashMap<&'a str, Vec<KnownType<'a>>>,
    /// How many fields are named by each single word.
    bare_uses: HashMap<String, usize>,
}

struct KnownType<'a> {
    candidate: Candidate<'a>,
    words: Vec<&'a str>,
    /// How many fields name it beyond doubt.
    mentions: usize,
    /// How many of those do so by one word and no handle.
    bare_mentions: usize,
}

/// A field's name, such as `execution_role_arns`, as what it names and by which handle.
struct Wanted {
    noun: Vec<String>,
    handle: Option<&'static str>,
}

/// How a type's name relates to a field's, from the weakest evidence to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// The type's name ends in the noun.
    Ending,
    /// It does, and it is in the field's own service.
    Neighbour,
    /// The noun is the type's whole name.
    WholeName,
    /// The noun completes the first words, this many, of the field's own type.
    Sibling(usize),
}

/// Whether a reference or a template can read the attribute.
pub fn is_readable(attribute: &Attribute) -> bool {
    attribute.layers.is_empty()
        && attribute.leaf.is_scalar()
        && !attribute.sensitive
        && !attribute.write_only
        && !looks_secret(&attribute.name, None)
}

impl<'a> Catalog<'a> {
    pub fn of_schema(schema: &'a ProviderSchema) -> Self {
        let candidates = schema.resources.iter().map(|(name, resource)| Candidate {
            terraform_type: name,
            attributes: resource
                .attributes
                .iter()
                .filter(|own| is_readable(own))
                .map(|own| own.name.as_str())
                .collect(),
        });
        let inputs = schema.resources.iter().flat_map(|(name, resource)| {
            let outer = resource
                .attributes
                .iter()
                .filter(|own| own.presence != Presence::ReadOnly);
            outer
                .flat_map(|own| std::iter::once(own).chain(&own.members))
                .map(move |own| (name.as_str(), own.name.as_str()))
        });
        Self::new(candidates, inputs)
    }

    /// `inputs` are the names of fields, each with its type. They show what a word usually means.
    pub fn new<'i>(
        candidates: impl Iterator<Item = Candidate<'a>>,
        inputs: impl Iterator<Item = (&'i str, &'i str)>,
    ) -> Self {
        let mut targets = HashMap::<_, Vec<KnownType>>::new();
        for candidate in candidates {
            let words = words(candidate.terraform_type);
            targets
                .entry(words[words.len() - 1])
                .or_default()
                .push(KnownType {
                    candidate,
                    words,
                    mentions: 0,
                    bare_mentions: 0,
                });
        }
        let mut bare_uses = HashMap::<_, usize>::new();
        for (terraform_type, name) in inputs {
            let Some(Wanted { noun, handle }) = Wanted::of(name) else {
                continue;
            };
            let is_bare = handle.is_none() && noun.len() == 1;
            *bare_uses.entry(noun.concat()).or_default() += usize::from(is_bare);
            let own = words(terraform_type);
            for target in noun
                .last()
                .and_then(|last| targets.get_mut(last.as_str()))
                .into_iter()
                .flatten()
            {
                let is_clear = |start: usize| {
                    target.evidence(&noun[start..], &own) >= Some(Evidence::WholeName)
                };
                let is_mention = target.words != own && (0..noun.len()).any(is_clear);
                target.mentions += usize::from(is_mention);
                target.bare_mentions += usize::from(is_mention && is_bare);
            }
        }
        Self { targets, bare_uses }
    }

    pub fn propose(&self, site: &CandidateField) -> Option<Proposal<'a>> {
        let wanted =
            Wanted::of(site.path).filter(|_| !looks_secret(site.path, site.description))?;
        let own = words(site.terraform_type);
        // Leading words often only qualify, as `execution` does in `execution_role_arn`.
        let readings = Vec::from_iter(
            (0..wanted.noun.len()).filter_map(|start| self.reading(&wanted, start, &own, site)),
        );
        let first = readings.first()?;
        // `cluster_name` on a cluster is its own name.
        if first.target.words == own && first.is_whole_noun && !site.path.contains('.') {
            return None;
        }
        let sibling = readings
            .iter()
            .find(|reading| matches!(reading.evidence, Evidence::Sibling(_)));
        let best = sibling
            .filter(|_| first.evidence == Evidence::Ending && !first.is_usual)
            .unwrap_or(first);
        // Without a handle, one common word such as `key` or `region` is mostly just that word.
        let last = wanted.noun.last()?;
        let is_everyday = self
            .bare_uses
            .get(last)
            .is_some_and(|uses| *uses > best.target.bare_mentions * EVERYDAY_LEAD);
        let is_pointed = wanted.handle.is_some() || best.is_phrase || !is_everyday;
        let is_certain = match best.evidence {
            Evidence::Sibling(_) => {
                best.is_whole_noun && !site.path.contains('.')
                    || is_pointed && (best.is_whole_noun || wanted.handle.is_some())
            }
            Evidence::WholeName => {
                best.is_phrase || is_pointed && (best.is_usual || best.rivals.is_empty())
            }
            Evidence::Neighbour => {
                !best.is_tied && wanted.handle.is_some() && (best.is_whole_noun || best.is_phrase)
            }
            Evidence::Ending if best.is_phrase => {
                best.is_usual || best.rivals.is_empty() && best.target.mentions > 0
            }
            Evidence::Ending => {
                best.is_usual
                    && is_pointed
                    && (best.is_whole_noun || wanted.handle.is_none_or(|handle| handle == "arn"))
            }
        };
        let doubt = match best.rivals.as_slice() {
            [] => "Only the name suggests this.".into(),
            rivals => format!(
                "It could also mean {}.",
                rivals[..rivals.len().min(3)].join(", ")
            ),
        };
        let proposal = Proposal {
            target: best.target.candidate.terraform_type,
            target_field: best.target_field,
            doubt: (!is_certain).then_some(doubt),
        };
        (is_certain || is_pointed && (best.is_whole_noun || wanted.handle.is_some()))
            .then_some(proposal)
    }

    /// The best target for the noun from its word `start` on.
    fn reading(
        &self,
        wanted: &Wanted,
        start: usize,
        own: &[&str],
        site: &CandidateField,
    ) -> Option<Reading<'_, 'a>> {
        let tail = &wanted.noun[start..];
        let targets = self.targets.get(tail.last()?.as_str())?.iter();
        let mut matching = Vec::from_iter(targets.filter_map(|target| {
            Some((
                target.evidence(tail, own)?,
                target,
                target.field(tail, wanted.handle, site.description)?,
            ))
        }));
        // A type that is hardly ever meant gives way to the usual one, even next door.
        let most = matching
            .iter()
            .map(|(_, target, _)| target.mentions)
            .max()?;
        let is_overshadowed =
            |target: &KnownType| target.mentions.max(1) * USUAL_LEAD * USUAL_LEAD < most;
        matching.sort_by_key(|(evidence, target, _)| {
            std::cmp::Reverse((!is_overshadowed(target), *evidence, target.mentions))
        });
        let (&(evidence, target, target_field), rivals) = matching.split_first()?;
        Some(Reading {
            target,
            target_field,
            evidence,
            is_whole_noun: start == 0,
            is_phrase: tail.len() > 1,
            is_usual: target.mentions >= USUAL_COUNT
                && rivals
                    .iter()
                    .all(|(_, rival, _)| rival.mentions * USUAL_LEAD <= target.mentions),
            is_tied: rivals.first().is_some_and(|(other, ..)| *other == evidence),
            rivals: rivals
                .iter()
                .map(|(_, rival, _)| rival.candidate.terraform_type)
                .collect(),
        })
    }
}

/// One way to read a field's name.
struct Reading<'c, 'a> {
    target: &'c KnownType<'a>,
    target_field: &'a str,
    evidence: Evidence,
    is_whole_noun: bool,
    /// It has several words.
    is_phrase: bool,
    is_usual: bool,
    /// Another type has the same evidence.
    is_tied: bool,
    rivals: Vec<&'a str>,
}

impl Wanted {
    /// A bare `id` or `arn` takes its noun from the block around it.
    fn of(path: &str) -> Option<Self> {
        let mut segments = path.rsplit('.');
        let split = |name: &str| Vec::from_iter(name.split('_').map(String::from));
        let mut noun = split(segments.next()?);
        let last = singular(noun.last()?);
        let handle = HANDLES.into_iter().find(|handle| *handle == last);
        if handle.is_some() {
            noun.pop();
        }
        if noun.is_empty() {
            noun = split(
                segments
                    .next()
                    .filter(|_| matches!(handle, Some("id" | "arn")))?,
            );
        }
        let last = noun.last_mut()?;
        *last = singular(last);
        Some(Self { noun, handle })
    }
}

fn singular(word: &str) -> String {
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if !stem.ends_with(['s', 'u', 'a']) => stem.into(),
        _ => word.into(),
    }
}

impl<'a> KnownType<'a> {
    fn evidence(&self, noun: &[String], own: &[&str]) -> Option<Evidence> {
        let (head, tail) = self
            .words
            .split_at_checked(self.words.len().checked_sub(noun.len())?)?;
        (tail == noun).then(|| match head {
            [] if own[0] == self.words[0] => Evidence::Sibling(0),
            [] => Evidence::WholeName,
            _ if own.starts_with(head) => Evidence::Sibling(head.len()),
            [service, ..] if *service == own[0] => Evidence::Neighbour,
            _ => Evidence::Ending,
        })
    }

    /// The attribute that the field holds. Without a handle, the description may tell.
    fn field(
        &self,
        noun: &[String],
        handle: Option<&str>,
        description: Option<&str>,
    ) -> Option<&'a str> {
        let (whole, last) = (noun.join("_"), noun.last()?.as_str());
        let says = |phrases: &[&str]| {
            description.is_some_and(|text| phrases.iter().any(|phrase| text.contains(phrase)))
        };
        let own = |handle: &str| {
            [
                format!("{whole}_{handle}"),
                format!("{last}_{handle}"),
                handle.into(),
            ]
        };
        let choices: Vec<String> = match handle {
            _ if says(&["projects/"]) && handle != Some("arn") => vec!["id".into()],
            Some("name") if says(&["resource name", "Resource name", "full name"]) => {
                vec!["id".into()]
            }
            Some("name") => [&own("name")[..], &[last.into()]].concat(),
            Some("identifier") => [&own("identifier")[..], &own("id")].concat(),
            Some(handle) => own(handle).into(),
            None if says(&["mail"]) => vec!["email".into()],
            None if says(&["ARN"]) => vec!["arn".into()],
            None if says(&["self_link", "self link", "URL", "URI"]) => {
                vec!["self_link".into(), "id".into()]
            }
            None if says(&["name of"]) => vec![last.into(), "name".into(), "id".into()],
            None if self.words.len() == 1 && !self.candidate.attributes.contains(&"arn") => {
                vec![format!("{last}_id"), "id".into()]
            }
            None => vec![last.into(), "id".into()],
        };
        choices
            .iter()
            .find_map(|choice| self.candidate.attributes.iter().find(|own| **own == choice))
            .copied()
    }
}
