//! Guessing references. No provider is known by name: the evidence is how the provider itself names
//! and describes its types and fields, and what the probe learned of them.
//!
//! A drafted reference becomes permanent API, so one that is in any doubt says so.

mod accepted;
mod attribute;
mod candidate;
mod catalog;
mod doubt;
mod target;
mod together;
mod usage;
mod wording;

use std::collections::HashMap;

use crate::facts::{Facts, FieldFacts};
use crate::glue::descriptor::{Leaf, Lookup, Presence};
use crate::guess::secrets::{Suspect, looks_secret};
use crate::load::terraform::{Attribute, ProviderSchema, ResourceSchema, is_data_source};
use crate::names::words;
use candidate::TypeId;
pub use candidate::{Candidate, CandidateField, Proposal};
pub use catalog::Catalog;
use catalog::{IdOrigin, KnownType};
use wording::Mention;

/// Fields down to this depth show what the provider's words usually mean.
const SURVEYED_DEPTH: usize = 3;

/// Where providers in the manner of Kubernetes keep a name.
const NAME_IN_METADATA: &str = "metadata.name";

impl<'a> Catalog<'a> {
    pub fn of_schema(
        schema: &'a ProviderSchema,
        facts: &'a Facts,
        is_placed: impl Fn(&str) -> bool,
    ) -> Self {
        let types = schema.resources.iter();
        let types = types.filter(|(name, _)| !is_data_source(name));
        let mut catalog = Self::of_types(types.clone().map(|(name, it)| KnownType {
            is_placed: is_placed(name),
            ..KnownType::new(name, it, facts)
        }));
        catalog.facts = Some(facts);
        let mut mentions = Vec::new();
        for (name, resource) in types {
            catalog.survey(name, "", &resource.attributes, &mut mentions);
        }
        catalog.learn_usage(&mentions);
        catalog
    }

    /// `inputs` are the names of fields, each with its type. They show what a word usually means.
    pub fn new<'i>(
        candidates: impl Iterator<Item = Candidate<'a>>,
        inputs: impl Iterator<Item = (&'i str, &'i str)>,
    ) -> Self {
        let mut catalog = Self::of_types(candidates.map(|candidate| KnownType {
            terraform_type: candidate.terraform_type,
            words: words(candidate.terraform_type),
            attributes: candidate.attributes,
            ..KnownType::default()
        }));
        let mention = |(terraform_type, path)| {
            catalog.mention(&CandidateField {
                terraform_type,
                path,
                description: None,
            })
        };
        let mentions: Vec<Mention> = inputs.filter_map(mention).collect();
        catalog.learn_usage(&mentions);
        catalog
    }

    pub fn propose(&self, field: &CandidateField) -> Option<Proposal<'a>> {
        let mention = self.mention(field)?;
        let reading = self.by_accepted_path(&mention, self.reading(&mention))?;
        Some(Proposal {
            target: self.types[reading.target].terraform_type,
            target_field: self.attribute(&mention, &reading)?,
            doubt: reading.doubt,
        })
    }

    fn of_types(types: impl Iterator<Item = KnownType<'a>>) -> Self {
        let mut catalog = Self::default();
        let types = Vec::from_iter(types);
        let aliases = aliases(&types);
        for (id, known) in types.into_iter().enumerate() {
            catalog.by_type.insert(known.terraform_type, id);
            if aliases.contains(&id) {
                catalog.types.push(known);
                continue;
            }
            if let Some(example) = known.id_example {
                catalog
                    .by_id_shape
                    .entry(accepted::shape(example))
                    .or_default()
                    .push(id);
            }
            catalog.by_name.entry(known.words.concat()).or_insert(id);
            for start in 0..known.words.len() {
                let ending = known.words[start..].concat();
                catalog.by_ending.entry(ending).or_default().push(id);
            }
            catalog.types.push(known);
        }
        for alike in catalog.by_id_shape.values_mut() {
            alike.sort_by_key(|id| catalog.types[*id].words.len());
        }
        catalog
    }

    fn survey(
        &self,
        terraform_type: &str,
        prefix: &str,
        level: &[Attribute],
        found: &mut Vec<Mention>,
    ) {
        for attribute in level.iter().filter(|it| it.presence != Presence::ReadOnly) {
            let path = format!("{prefix}{}", attribute.name);
            if attribute.leaf == Leaf::String {
                found.extend(self.mention(&CandidateField {
                    terraform_type,
                    path: &path,
                    description: attribute.description.as_deref(),
                }));
            } else if path.split('.').count() < SURVEYED_DEPTH {
                self.survey(terraform_type, &(path + "."), &attribute.members, found);
            }
        }
    }

    fn mention(&self, field: &CandidateField) -> Option<Mention> {
        let owner = *self.by_type.get(field.terraform_type)?;
        let mention = Mention::new(owner, field, self.field_facts(field))?;
        let may_name_type = mention.endings().any(|it| {
            self.by_ending.contains_key(&it.text) || self.abbreviated(&mention, &it).is_some()
        });
        ((may_name_type || mention.accepted_path.is_some())
            && !looks_secret(&Suspect {
                description: field.description,
                ..Suspect::named(field.path)
            }))
        .then_some(mention)
    }

    fn field_facts(&self, field: &CandidateField) -> Option<&'a FieldFacts> {
        let resource = self.facts?.resources.get(field.terraform_type)?;
        resource.fields.get(field.path)
    }
}

impl<'a> KnownType<'a> {
    fn new(terraform_type: &'a str, resource: &'a ResourceSchema, facts: &'a Facts) -> Self {
        let names = |is_wanted: fn(Presence) -> bool| {
            let readable = resource.attributes.iter().filter(|it| is_readable(it));
            let wanted = readable.filter(|it| is_wanted(it.presence));
            wanted.map(|it| it.name.as_str()).collect()
        };
        let mut attributes: Vec<&str> = names(|_| true);
        let has_name = |block: &Attribute| block.members.iter().any(|it| it.name == "name");
        if resource
            .attributes
            .iter()
            .any(|it| it.name == "metadata" && it.max_items == 1 && has_name(it))
        {
            attributes.push(NAME_IN_METADATA);
        }
        let facts = facts.resources.get(terraform_type);
        Self {
            terraform_type,
            words: words(terraform_type),
            attributes,
            required: names(|it| it == Presence::Required),
            defaulted: names(|it| it == Presence::Defaulted),
            outputs: names(|it| it == Presence::ReadOnly),
            id_template: facts.and_then(|it| it.id_template.as_deref()),
            id_example: facts.and_then(|it| it.id_example.as_deref()),
            id_origin: match facts {
                None => IdOrigin::NotProbed,
                Some(facts) if facts.lookup == Some(Lookup::Needless) => IdOrigin::Assigned,
                Some(facts) if facts.importable.is_none() => IdOrigin::Structured,
                Some(_) => IdOrigin::Other,
            },
            is_placed: true,
            host: facts.and_then(|it| it.service_host.as_deref()),
        }
    }
}

/// The types that are only another name for one, as `alb_listener` is for `lb_listener`: the same
/// attributes, and a name with one more letter before it. The longer stands only if the other has no kind.
fn aliases(types: &[KnownType]) -> Vec<TypeId> {
    let by_name: HashMap<String, TypeId> =
        types.iter().map(|it| it.words.concat()).zip(0..).collect();
    let alias = |(long, known): (TypeId, &KnownType)| {
        let short = *by_name.get(known.words.concat().get(1..)?)?;
        let other = &types[short];
        let is_same =
            other.attributes == known.attributes && other.words.len() == known.words.len();
        is_same.then_some(if known.is_placed && !other.is_placed {
            short
        } else {
            long
        })
    };
    types.iter().enumerate().filter_map(alias).collect()
}

/// Whether a reference or a template can read the attribute.
pub fn is_readable(attribute: &Attribute) -> bool {
    attribute.layers.is_empty()
        && attribute.leaf.is_scalar()
        && !attribute.sensitive
        && !attribute.write_only
        && !looks_secret(&Suspect::named(&attribute.name))
}
