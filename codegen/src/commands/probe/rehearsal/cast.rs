//! The inputs of one rehearsed create. Each has a value of its own, by which it is known again in
//! an ID or a request.

use std::collections::{BTreeMap, BTreeSet};

use super::request::Request;
use crate::commands::probe::fields::{Config, FieldId, Fields, LeafType, ROOT};
use crate::commands::probe::scalars::{Samples, is_free_text};
use crate::commands::probe::startup::Startup;
use crate::facts::{FieldFacts, LearnedRelation, LearnedRule, ResourceFacts};
use crate::guess::own_name::{LOCATORS, is_own_name};
use crate::tfplugin::{ProviderSchema, Value};

/// Starts every made-up word.
pub const MADE_UP: &str = "qz";

/// The ends of the names of texts that are often JSON.
const DOCUMENTS: [&str; 10] = [
    "body",
    "config",
    "configuration",
    "data",
    "definition",
    "document",
    "item",
    "pattern",
    "policy",
    "schema",
];

/// What the survey learned of one type.
#[derive(Clone, Copy)]
pub struct Surveyed<'a> {
    pub name: &'a str,
    pub fields: &'a Fields,
    pub facts: &'a ResourceFacts,
    pub samples: &'a Samples,
    pub startup: &'a Startup,
    pub schema: &'a ProviderSchema,
}

/// Which inputs are set, besides those that must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    /// Every text, and the numbers that cannot change, since any could be a part of the ID.
    Texts,
    /// The texts that cannot change, and the name.
    FixedTexts,
    Required,
    /// Every block and what that requires, for a type that does nothing without one.
    Blocks,
}

/// Each of the two has other values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Round {
    First,
    Second,
}

/// What a create is to be given.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Brief {
    pub chosen: BTreeSet<FieldId>,
    /// The values that the provider has asked for.
    pub values: BTreeMap<FieldId, String>,
    /// The provider has asked for JSON, so each text that may be a document is one.
    pub has_json: bool,
}

pub struct Cast {
    pub brief: Brief,
    pub config: Config,
    pub inputs: Vec<Input>,
}

pub struct Input {
    pub id: FieldId,
    /// The whole value.
    pub text: String,
    /// The part of it that nothing else can have. An enum's value has none.
    pub mark: Option<String>,
}

impl<'a> Surveyed<'a> {
    pub fn facts_of(&self, id: FieldId) -> Option<&'a FieldFacts> {
        self.facts.fields.get(&self.fields[id].path)
    }

    pub fn is_immutable(&self, id: FieldId) -> bool {
        self.facts_of(id).is_some_and(|facts| facts.immutable)
    }

    pub fn is_own_name(&self, id: FieldId) -> bool {
        let field = &self.fields[id];
        field.parent == ROOT && is_own_name(self.name, &field.name, self.facts_of(id))
    }

    /// Whether the input says where the resource is, in place of the provider's own setting.
    pub fn is_locator(&self, id: FieldId) -> bool {
        let field = &self.fields[id];
        field.parent == ROOT
            && !field.required
            && field.layers.is_empty()
            && LOCATORS.contains(&field.name.as_str())
            && self
                .schema
                .provider
                .block
                .attributes
                .contains_key(&field.name)
    }

    /// The fields to set, `first` among them. No two conflict.
    pub fn brief(&self, breadth: Breadth, first: Option<FieldId>) -> Brief {
        let fields = self.fields;
        let mut chosen = BTreeSet::from([ROOT]);
        self.add(ROOT, &mut chosen);
        if let Some(id) = first {
            self.add(id, &mut chosen);
        }
        let is_wanted = |id: FieldId| {
            let field = &fields[id];
            let is_text = field.leaf == LeafType::String && field.layers.is_empty();
            let is_name = field.name == "name" || self.startup.pair(&field.name).is_some();
            let is_number = field.leaf == LeafType::Number && field.layers.is_empty();
            match breadth {
                _ if field.write_only => false,
                Breadth::Texts if is_number => self.is_immutable(id),
                Breadth::Texts => is_text,
                Breadth::FixedTexts => is_text && (is_name || self.is_immutable(id)),
                Breadth::Required => is_text && is_name,
                Breadth::Blocks => {
                    is_text && is_name || field.leaf == LeafType::Object && field.parent == ROOT
                }
            }
        };
        self.meet_relations(&mut chosen);
        // A parent comes before its members, and a name before its rivals, such as a prefix.
        let mut wanted = Vec::from_iter(fields.ids().filter(|id| is_wanted(*id)));
        wanted.sort_by_key(|id| (fields[*id].depth, fields[*id].name != "name"));
        for id in wanted {
            if chosen.contains(&fields[id].parent) && !self.conflicts(id, &chosen) {
                self.add(id, &mut chosen);
            }
        }
        self.meet_relations(&mut chosen);
        chosen.remove(&ROOT);
        Brief {
            chosen,
            ..Brief::default()
        }
    }

    /// Adds a field, the objects around it, and what each of them requires.
    pub fn add(&self, id: FieldId, chosen: &mut BTreeSet<FieldId>) {
        let fields = self.fields;
        let mut pending: Vec<FieldId> = fields.lineage(id).chain([id]).collect();
        while let Some(id) = pending.pop() {
            chosen.insert(id);
            let members = fields[id].children.iter();
            pending.extend(members.filter(|it| fields[**it].required && !chosen.contains(it)));
        }
    }

    fn meet_relations(&self, chosen: &mut BTreeSet<FieldId>) {
        for relation in &self.facts.relations {
            let members = self.members(relation);
            let holder = self.fields.find(relation.within.split_terminator('.'));
            let is_set = |id: &FieldId| chosen.contains(id);
            let needed = match relation.rule {
                _ if !holder.as_ref().is_some_and(is_set) => None,
                LearnedRule::AtLeastOne | LearnedRule::ExactlyOne
                    if !members.iter().any(is_set) =>
                {
                    let mut free = members.iter().filter(|id| !self.conflicts(**id, chosen));
                    free.find(|id| !self.fields[**id].write_only)
                }
                LearnedRule::Requires if members.first().is_some_and(is_set) => members.get(1),
                _ => None,
            };
            if let Some(id) = needed {
                self.add(*id, chosen);
            }
        }
    }

    pub fn conflicts(&self, id: FieldId, chosen: &BTreeSet<FieldId>) -> bool {
        self.facts.relations.iter().any(|relation| {
            let members = self.members(relation);
            matches!(
                relation.rule,
                LearnedRule::Conflict | LearnedRule::ExactlyOne
            ) && members.contains(&id)
                && members.iter().any(|it| *it != id && chosen.contains(it))
        })
    }

    fn members(&self, relation: &LearnedRelation) -> Vec<FieldId> {
        let find = |path: &String| {
            let within = relation.within.split_terminator('.');
            self.fields.find(within.chain(path.split('.')))
        };
        relation.fields.iter().filter_map(find).collect()
    }

    pub fn cast(&self, brief: Brief, round: Round) -> Cast {
        let mut config = Config::default();
        let mut inputs = Vec::new();
        for id in brief.chosen.iter().copied() {
            let (value, mark) = self.value(id, &brief, round);
            let text = match &value {
                Value::String(text) => Some(text.clone()),
                Value::Number(number) => Some(number.to_string()),
                Value::Bool(flag) => Some(flag.to_string()),
                _ => None,
            };
            let text = text.filter(|text| !text.is_empty());
            inputs.extend(text.map(|text| Input { id, text, mark }));
            config.0.insert(id, value);
        }
        Cast {
            brief,
            config,
            inputs,
        }
    }

    /// A create is not validated, so a value only needs the form that the provider's code parses.
    fn value(&self, id: FieldId, brief: &Brief, round: Round) -> (Value, Option<String>) {
        if let Some(value) = brief.values.get(&id) {
            return (value.as_str().into(), None);
        }
        let field = &self.fields[id];
        let Some(sample) = self.samples.get(&id).map(|pair| &pair[round as usize]) else {
            return (Value::Null, None);
        };
        let facts = self.facts_of(id).cloned().unwrap_or_default();
        let serial = id * 2 + round as usize;
        let word = self.word(serial);
        let marked = |text: String| (Value::String(text.clone()), Some(text));
        let around = |form: &str| (form.replace('*', &word).as_str().into(), Some(word.clone()));
        let has_word = |wanted: &str| field.name.split('_').any(|it| it == wanted);
        let ends_in = |words: &[&str]| words.iter().any(|it| field.name.ends_with(it));
        let is_document = ends_in(&["json"]) || brief.has_json && ends_in(&DOCUMENTS);
        match (sample, facts.example.as_deref().unwrap_or_default()) {
            _ if facts.allowed.is_some() || self.startup.pair(&field.name).is_some() => {
                (sample.clone(), None)
            }
            (Value::Number(_), _) => (Value::from(1000 + serial as i64), None),
            (_, "192.0.2.0/24") => marked(format!("10.{}.{}.0/24", serial / 256, serial % 256)),
            (_, "192.0.2.1") => marked(format!("10.{}.{}.111", serial / 256, serial % 256)),
            (_, "123456789012") if ends_in(&["account", "id", "ids", "owner"]) => {
                marked(format!("3333{serial:08}"))
            }
            (_, "123456789012") => ((1000 + serial).to_string().as_str().into(), None),
            (_, uuid) if uuid.starts_with("00000000-") => {
                marked(format!("00000000-0000-4000-8000-{serial:012}"))
            }
            (_, "user@example.org") => around("*@example.org"),
            (Value::String(text), example) => {
                let is_free = is_free_text(text) || facts.pattern.is_some();
                if example.starts_with("arn:") || is_free && has_word("arn") {
                    around("arn:aws:iam::123456789012:role/*")
                } else if is_free && brief.has_json && ends_in(&["definitions"]) {
                    around(r#"[{"name":"*"}]"#)
                } else if example.starts_with('{') || is_free && is_document {
                    around(r#"{"example":"*"}"#)
                } else if example.starts_with("https:") {
                    around("https://example.org/*")
                } else if is_free {
                    marked(word)
                } else {
                    (sample.clone(), None)
                }
            }
            _ => (sample.clone(), None),
        }
    }

    /// Letters alone, which nearly every name may be. They differ from one type to the next, so
    /// that nothing that the provider remembers of one shows in another.
    fn word(&self, serial: usize) -> String {
        let letters = |number: usize| {
            (0..3).map(move |place| char::from(b'a' + (number / 25_usize.pow(place) % 25) as u8))
        };
        let bytes = self.name.bytes();
        let of_type = bytes.fold(0, |sum, byte| (sum * 31 + usize::from(byte)) % 15_619);
        let unique = letters(of_type).chain(letters(serial));
        MADE_UP.chars().chain(unique).collect()
    }
}

impl Cast {
    /// The inputs whose marks are in any of the requests.
    pub fn mentioned_in(&self, requests: &[Request]) -> BTreeSet<FieldId> {
        let is_mentioned = |mark: &String| requests.iter().any(|request| request.mentions(mark));
        let inputs = self.inputs.iter();
        let mentioned = inputs.filter(|input| input.mark.as_ref().is_some_and(is_mentioned));
        mentioned.map(|input| input.id).collect()
    }

    pub fn input(&self, id: FieldId) -> Option<&Input> {
        self.inputs.iter().find(|input| input.id == id)
    }
}
