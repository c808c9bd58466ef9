//! Trying values on many fields in one call, and telling whose errors are whose.

use std::collections::{BTreeMap, VecDeque};

use super::wording::{self, StatedRule};
use crate::commands::probe::fields::{Config, FieldId, LeafType};
use crate::commands::probe::relations::Web;
use crate::commands::probe::subject::ProbedType;
use crate::tfplugin::{Diagnostic, Value};

/// Past this many names, the old SDK's paths can name a sibling.
const RELIABLE_LEGACY_DEPTH: usize = 3;
/// Errors about what a batch leaves out.
const ABSENCES: [&str; 3] = [
    "Missing required argument",
    "Missing Configuration for Required Attribute",
    "Not enough list items",
];

/// What the provider made of one value.
pub struct Observation {
    pub value: Value,
    pub complaints: Vec<Complaint>,
}

#[derive(Clone, PartialEq)]
pub enum Complaint {
    Rule(StatedRule),
    /// The text, without the value, so that it is the same for each value.
    Other(String),
}

pub type Observations = BTreeMap<FieldId, Vec<Observation>>;

/// One value for each of some fields.
type Batch = BTreeMap<FieldId, Value>;

pub struct Batcher<'b, 'a, 's> {
    pub subject: &'b mut ProbedType<'a, 's>,
    pub web: &'b mut Web,
    pub seen: Observations,
}

impl Batcher<'_, '_, '_> {
    /// Tries each value on its field. A value that gets no clear answer leaves no observation.
    pub fn try_all(&mut self, wanted: BTreeMap<FieldId, Vec<Value>>) {
        let queue = |(id, values): (FieldId, Vec<Value>)| (id, VecDeque::from(values));
        let mut queues: Vec<(FieldId, VecDeque<Value>)> = wanted.into_iter().map(queue).collect();
        while !queues.is_empty() && !self.subject.is_spent() {
            let next =
                |(id, queue): &mut (FieldId, VecDeque<Value>)| Some((*id, queue.pop_front()?));
            self.try_batch(queues.iter_mut().filter_map(next).collect());
            queues.retain(|(_, queue)| !queue.is_empty());
        }
    }

    fn try_batch(&mut self, mut batch: Batch) {
        let fields = self.subject.fields;
        for pack in self.web.packs(batch.keys().copied(), fields) {
            let members = pack.members.iter();
            let part = members.filter_map(|id| batch.remove_entry(id)).collect();
            self.try_pack(part, pack.config(fields));
        }
    }

    fn try_pack(&mut self, batch: Batch, mut config: Config) {
        config.0.extend(batch.clone());
        let Some(errors) = self.subject.validate(&config) else {
            return self.try_halves(batch);
        };
        let known_relations = self.web.guesses.len();
        let errors = self.web.absorb(errors, self.subject.fields);
        if self.web.guesses.len() > known_relations {
            return self.try_batch(batch);
        }

        let mut sorted = self.sort(&errors, &batch, &config);
        // In the framework, one field's error can keep another from being checked.
        let may_hide = !self.subject.legacy && !sorted.complaints.is_empty();
        let (mut unclear, mut unchecked) = (Batch::new(), Batch::new());
        for (id, value) in batch {
            let complaints = sorted.complaints.remove(&id).unwrap_or_default();
            if sorted.unclear.contains(&id) {
                unclear.insert(id, value);
            } else if may_hide && complaints.is_empty() {
                unchecked.insert(id, value);
            } else {
                let seen = self.seen.entry(id).or_default();
                seen.push(Observation { value, complaints });
            }
        }
        self.try_batch(unchecked);
        match unclear.len() {
            1 => self.try_batch(unclear),
            _ => self.try_halves(unclear),
        }
    }

    fn try_halves(&mut self, mut batch: Batch) {
        let middle = batch.keys().nth(batch.len() / 2).copied();
        if let Some(middle) = middle.filter(|_| batch.len() > 1 && !self.subject.is_spent()) {
            let second = batch.split_off(&middle);
            self.try_batch(batch);
            self.try_batch(second);
        }
    }

    fn sort(&self, errors: &[Diagnostic], batch: &Batch, config: &Config) -> Sorted {
        let mut sorted = Sorted::default();
        let mut shared = Vec::new();
        for error in errors.iter().filter(|it| is_telling(it, errors)) {
            let text = format!("{}: {}", error.summary, error.detail);
            let text = text.trim_end_matches([':', ' ']);
            let rule = wording::rule(text);
            let suspects = self.suspects(error, text, config);
            let is_sure = suspects.len() == 1 || batch.len() == 1;
            let mut tried = suspects.into_iter().filter(|id| batch.contains_key(id));
            if !is_sure && rule.is_some() {
                sorted.unclear.extend(tried);
            } else if !is_sure {
                shared.extend(tried);
            } else if let Some(id) = tried.next() {
                let other = || Complaint::Other(without_value(text, &batch[&id]));
                sorted.add(id, rule.map_or_else(other, Complaint::Rule));
            }
        }
        // An error that states no rule matters only beside one that does: it may be its alternative.
        let states_rule = |id: &FieldId| {
            let mut complaints = sorted.complaints.get(id).into_iter().flatten();
            complaints.any(|it| matches!(it, Complaint::Rule(_)))
        };
        shared.retain(states_rule);
        sorted.unclear.extend(shared);
        sorted
    }

    /// The fields that an error could be about: by its path, and then by what its text names.
    fn suspects(&self, error: &Diagnostic, text: &str, config: &Config) -> Vec<FieldId> {
        let fields = self.subject.fields;
        let reliable = match self.subject.legacy {
            true => RELIABLE_LEGACY_DEPTH,
            false => usize::MAX,
        };
        let Some(place) = fields.find(error.path.attributes().take(reliable)) else {
            return Vec::new();
        };
        let is_suspect =
            |id: &FieldId| fields[*id].leaf != LeafType::Object && fields.is_within(*id, place);
        let mut suspects: Vec<FieldId> = config.0.keys().copied().filter(is_suspect).collect();
        let shows_mark = |id| mark(&config.0[&id]).is_some_and(|mark| has_word(text, &mark));
        let shows_key = |id| fields[id].depth > 1 && has_word(text, &fields[id].legacy_key);
        // Validators that see only the last name of their field say `expected NAME to`.
        let shows_name = |id| has_word(text, &format!("{} to", fields[id].name));
        let tests: [&dyn Fn(FieldId) -> bool; 3] = [&shows_mark, &shows_key, &shows_name];
        for test in tests {
            if suspects.len() > 1 {
                let named: Vec<FieldId> = suspects.iter().copied().filter(|id| test(*id)).collect();
                if !named.is_empty() {
                    suspects = named;
                }
            }
        }
        suspects
    }
}

#[derive(Default)]
struct Sorted {
    complaints: BTreeMap<FieldId, Vec<Complaint>>,
    /// The fields that must be asked again, in smaller company.
    unclear: Vec<FieldId>,
}

impl Sorted {
    fn add(&mut self, id: FieldId, complaint: Complaint) {
        let complaints = self.complaints.entry(id).or_default();
        if !complaints.contains(&complaint) {
            complaints.push(complaint);
        }
    }
}

/// Whether the error may be about a value. One without a path that only quotes another says nothing
/// more, and which one it quotes is a matter of chance.
fn is_telling(error: &Diagnostic, all: &[Diagnostic]) -> bool {
    let is_quoted =
        |other: &Diagnostic| !other.path.0.is_empty() && error.summary.contains(&other.summary);
    let is_echo = error.path.0.is_empty() && all.iter().any(is_quoted);
    !is_echo && !ABSENCES.contains(&error.summary.as_str())
}

/// A string that no field takes and only this one is sent.
pub fn odd_text(id: FieldId) -> Value {
    Value::String(format!("~Z{id} q!"))
}

/// A fraction that only this field is sent.
pub fn odd_number(id: FieldId) -> f64 {
    id as f64 + 0.375
}

fn mark(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.starts_with("~Z") => None,
        _ => shown(value).filter(|it| it.starts_with("~Z") || it.ends_with(".375")),
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || character == '_';
    let mut places = text.match_indices(word).map(|(start, _)| start);
    places.any(|start| {
        !text[..start].ends_with(is_part) && !text[start + word.len()..].starts_with(is_part)
    })
}

fn shown(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn without_value(text: &str, value: &Value) -> String {
    let mut text = shown(value).map_or_else(|| text.into(), |value| text.replace(&value, ""));
    text.retain(|character| !character.is_ascii_digit());
    text
}
