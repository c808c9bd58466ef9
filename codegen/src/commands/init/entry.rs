//! One drafted entry, and its values for the `mapping.yaml` template.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::identity::DraftIdentity;
use super::known::Known;
use super::lookup::DraftLookup;
use super::naming::{DraftService, Names, Placement};
use crate::diagnostics::{Fix, Remedy};
use crate::facts::{Facts, ResourceFacts};
use crate::glue::descriptor::{Layer, Leaf, Presence};
use crate::glue::template::DATA_PREFIX;
use crate::guess::known_lookup;
use crate::guess::references::{CandidateField, Catalog};
use crate::load::terraform::{Attribute, ProviderSchema};
use crate::names::json_name;
use crate::text::yaml::{gvk, scalar};

/// In a resource this large, a nested reference could keep its subtree from being made opaque.
const MANY_FIELDS: usize = 2000;

pub struct DraftEntry {
    pub name: String,
    pub place: Placement,
    pub fixes: Vec<Fix>,
    identity: DraftIdentity,
    lookup: DraftLookup,
    /// The lines on replacement, local files and the connection Secret.
    usage: Vec<String>,
    references: Vec<DraftReference>,
}

#[derive(Serialize)]
struct DraftReference {
    field: String,
    gvk: String,
    target_field: String,
    /// Why the reference is only a comment.
    doubt: String,
    off: &'static str,
}

impl DraftReference {
    /// A comment for the ARN of what a resource needs or draws on, where its kind is not known.
    fn open(path: &str, attribute: &Attribute) -> Option<Self> {
        let is_link = path.ends_with("_arn") && !path.contains('.');
        (is_link && (attribute.presence == Presence::Required || path.contains("source"))).then(|| Self {
            field: scalar(path),
            gvk: "{group: GROUP, version: VERSION, kind: KIND}".into(),
            target_field: "arn".into(),
            doubt: "Nothing shows which of the drafted kinds has this ARN. Name the one that you use.".into(),
            off: "# ",
        })
    }
}

impl DraftEntry {
    pub fn new(
        name: &str,
        schema: &ProviderSchema,
        facts: &Facts,
        naming: &Names,
        catalog: &Catalog,
    ) -> Option<Self> {
        let resource = schema.resources.get(name)?;
        let no_facts = ResourceFacts::default();
        let known = Known {
            terraform_type: name,
            resource,
            identity: schema.identities.get(name),
            facts: facts.resources.get(name).unwrap_or(&no_facts),
            lookup: known_lookup::of(name, resource, Some(facts)),
        };
        let data_source = name.strip_prefix(DATA_PREFIX);
        let (identity, mut lookup, replace_lines) = match data_source {
            Some(_) => (
                DraftIdentity::default(),
                DraftLookup::new(None, None),
                Vec::new(),
            ),
            None => {
                let identity = known.identity();
                let lookup = known.draft_lookup(&identity);
                (identity, lookup, known.replace_lines())
            }
        };
        let mut sites = sites(&resource.attributes);
        let files = known.local_files();
        sites.retain(|(path, ..)| {
            Some(path) != identity.name.as_ref() && files.iter().all(|(file, _)| file != path)
        });
        let is_huge = size(&resource.attributes) > MANY_FIELDS;
        let reference = |(path, attribute, siblings): &(String, &Attribute, &[Attribute])| {
            let site = CandidateField {
                // A data source's arguments mean what those of the resource of its name do.
                terraform_type: data_source.unwrap_or(name),
                path,
                description: attribute.description.as_deref(),
            };
            if is_huge && path.contains('.') {
                return None;
            }
            // A block that repeats one of the resource's own arguments means another thing by it.
            let is_repeated = path.contains('.')
                && resource
                    .attributes
                    .iter()
                    .any(|it| it.name == attribute.name);
            let required = siblings
                .iter()
                .filter(|it| it.presence == Presence::Required && it.leaf == Leaf::String);
            let required = Vec::from_iter(required.map(|it| it.name.as_str()));
            let together = || catalog.propose_together(&attribute.name, &required);
            let together = (is_repeated && attribute.presence == Presence::Required).then(together);
            let proposal = together.flatten().or_else(|| catalog.propose(&site));
            let Some((place, proposal)) =
                proposal.and_then(|it| Some((naming.places.get(it.target)?, it)))
            else {
                return DraftReference::open(path, attribute);
            };
            let own = json_name(&attribute.name);
            let is_taken = |sibling: &Attribute| {
                json_name(&sibling.name)
                    .strip_prefix(&own)
                    .is_some_and(|rest| ["Ref", "Refs", "Selector"].contains(&rest))
            };
            let doubt = proposal.doubt.or_else(|| {
                siblings
                    .iter()
                    .any(is_taken)
                    .then(|| "It needs a `key` and a `selectorKey` that are free.".into())
            });
            if doubt.is_some() {
                lookup.note_doubtful_reference(path, proposal.target);
            }
            Some(DraftReference {
                field: scalar(path),
                gvk: gvk(&place.service.group, &place.service.version, &place.kind),
                target_field: scalar(proposal.target_field),
                off: if doubt.is_some() { "# " } else { "" },
                doubt: crate::text::printable(&doubt.unwrap_or_default()).replace('\n', " "),
            })
        };
        let references = sites.iter().filter_map(reference).collect();
        Some(Self {
            name: name.into(),
            place: naming.places.get(name)?.clone(),
            fixes: Vec::new(),
            lookup,
            identity,
            references,
            usage: [replace_lines, known.file_lines(), known.connection_lines()].concat(),
        })
    }

    pub fn is_unchecked(&self) -> bool {
        self.lookup.is_unchecked(&self.secrets())
    }

    fn secrets(&self) -> Vec<&str> {
        let marks = self
            .fixes
            .iter()
            .filter(|fix| fix.remedy == Remedy::Sensitive);
        marks.map(|fix| fix.path.as_str()).collect()
    }

    /// The keys that follow the kind's names.
    fn lines(&self) -> Vec<String> {
        [
            self.identity.lines.clone(),
            self.lookup.lines(&self.secrets()),
            self.usage.clone(),
        ]
        .concat()
    }

    fn fields(&self) -> Vec<String> {
        let mut keys = BTreeMap::<&str, Vec<String>>::new();
        self.identity.identifiers.iter().for_each(|path| {
            keys.entry(path)
                .or_default()
                .push("identifier: true".into())
        });
        self.fixes.iter().for_each(|fix| {
            keys.entry(&fix.path)
                .or_default()
                .push(fix.remedy.to_string())
        });
        let line = |(path, mut keys): (&str, Vec<String>)| {
            keys.sort();
            keys.dedup();
            format!("{}: {{{}}}", scalar(path), keys.join(", "))
        };
        keys.into_iter().map(line).collect()
    }
}

pub fn mapping(service: &DraftService, entries: &[&DraftEntry]) -> Value {
    let entry = |entry: &&DraftEntry| {
        json!({
            "name": scalar(&entry.name),
            "kind": scalar(&entry.place.kind),
            "plural": scalar(&entry.place.plural),
            "lines": entry.lines(),
            "fields": entry.fields(),
            "references": entry.references,
        })
    };
    let entries = Value::from_iter(entries.iter().map(entry));
    json!({ "group": scalar(&service.group), "service": scalar(&service.name), "version": scalar(&service.version), "entries": entries })
}

fn size(attributes: &[Attribute]) -> usize {
    attributes
        .iter()
        .map(|attribute| 1 + size(&attribute.members))
        .sum()
}

/// The inputs that a reference could fill: each with its path and its siblings.
pub fn sites(attributes: &[Attribute]) -> Vec<(String, &Attribute, &[Attribute])> {
    let is_plain_input = |own: &&Attribute| {
        own.presence != Presence::ReadOnly
            && !own.sensitive
            && !own.write_only
            && !own.name.contains('.')
    };
    let mut sites = Vec::new();
    let mut levels = vec![(String::new(), attributes)];
    while let Some((prefix, level)) = levels.pop() {
        for attribute in level.iter().filter(is_plain_input) {
            let path = format!("{prefix}{}", attribute.name);
            match (attribute.leaf, attribute.layers.as_slice()) {
                _ if path == "id" || path == "timeouts" => {}
                (Leaf::String, [] | [Layer::List | Layer::Set]) if !attribute.deprecated => {
                    sites.push((path, attribute, level))
                }
                (Leaf::Block | Leaf::Nested | Leaf::Object, _) => {
                    levels.push((path + ".", &attribute.members))
                }
                _ => {}
            }
        }
    }
    sites.sort_by(|a, b| a.0.cmp(&b.0));
    sites
}
