//! One drafted entry, and its values for the `mapping.yaml` template.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::identity::DraftIdentity;
use super::known::Known;
use super::lookup::DraftLookup;
use super::naming::{DraftService, Names, Placement};
use super::references::{self, DraftReference};
use super::usage::file_lines;
use crate::diagnostics::{Fix, Remedy};
use crate::facts::{Facts, ResourceFacts};
use crate::guess::known_lookup;
use crate::guess::references::Catalog;
use crate::load::terraform::{ProviderSchema, is_data_source};
use crate::text::yaml::scalar;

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
        let (identity, mut lookup, replace_lines) = if is_data_source(name) {
            Default::default()
        } else {
            let identity = known.identity();
            let lookup = known.draft_lookup(&identity);
            (identity, lookup, known.replace_lines())
        };
        let files = known.local_files();
        let spoken_for = files.iter().map(|(path, _)| path).chain(&identity.name);
        let references =
            references::draft(&known, &spoken_for.collect(), naming, catalog, &mut lookup);
        Some(Self {
            name: name.into(),
            place: naming.places.get(name)?.clone(),
            fixes: Vec::new(),
            lookup,
            identity,
            references,
            usage: [replace_lines, file_lines(&files), known.connection_lines()].concat(),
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
        let mut keys = BTreeMap::<&str, BTreeSet<String>>::new();
        for path in &self.identity.identifiers {
            keys.entry(path)
                .or_default()
                .insert("identifier: true".into());
        }
        for Fix { path, remedy, .. } in &self.fixes {
            keys.entry(path).or_default().insert(remedy.to_string());
        }
        let line =
            |(path, keys)| format!("{}: {{{}}}", scalar(path), Vec::from_iter(keys).join(", "));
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
    let mut mapping = json!({
        "group": scalar(&service.group),
        "service": scalar(&service.name),
        "version": scalar(&service.version),
    });
    // `json!` would copy them.
    mapping["entries"] = entries.iter().map(entry).collect();
    mapping
}
