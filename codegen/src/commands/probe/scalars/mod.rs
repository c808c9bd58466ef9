//! Learning the rules on single values: integers, enums, ranges, lengths and patterns.

mod batch;
mod values;
mod verdict;
mod wording;

use std::collections::BTreeMap;

use super::fields::{FieldId, LeafType, ROOT};
use super::relations::Web;
use super::subject::ProbedType;
use crate::facts::FieldFacts;
use crate::tfplugin::{Type, Value};
use batch::{Batcher, Observation};
use values::FORMS;
pub use values::{PLAIN, example_paths};
use wording::StatedRule;

/// Two different values for each field that is no object, valid as far as is known.
pub type Samples = BTreeMap<FieldId, [Value; 2]>;

pub struct Scalars {
    pub facts: BTreeMap<FieldId, FieldFacts>,
    pub samples: Samples,
}

pub fn learn(subject: &mut ProbedType, web: &mut Web) -> Scalars {
    let (fields, startup) = (subject.fields, subject.startup);
    let mut batcher = Batcher {
        subject,
        web,
        seen: BTreeMap::new(),
    };
    let mut round = |values: &dyn Fn(FieldId, &[Observation]) -> Vec<Value>| {
        let seen = |id| batcher.seen.get(&id).map_or(&[][..], Vec::as_slice);
        let wanted = fields
            .leaves()
            .map(|id| (id, values(id, seen(id))))
            .collect();
        batcher.try_all(wanted);
        !batcher.subject.is_spent()
    };
    round(&|id, _| values::provoking(id, fields[id].leaf));
    // A rule is stated only once every value that could disprove it was tried.
    let is_whole = round(&|id, seen| values::confirming(id, fields[id].leaf, seen))
        && round(&|id, seen| values::searching(fields[id].leaf, seen));

    let mut scalars = Scalars {
        facts: BTreeMap::new(),
        samples: Samples::new(),
    };
    for id in fields.leaves() {
        let field = &fields[id];
        let seen = batcher.seen.remove(&id).unwrap_or_default();
        let mut facts = verdict::facts(field.leaf, &seen);
        if !is_whole {
            facts = FieldFacts {
                number_type: facts.number_type,
                ..FieldFacts::default()
            };
        }
        facts.example = common_form(&seen).map(|[first, _]| first.into());
        let is_taken = |path: &&str| verdict::accepted(&seen).any(|it| it.as_str() == Some(path));
        facts.example = facts.example.or(values::offered_path(&seen)
            .filter(is_taken)
            .map(String::from));
        let configured = startup.pair(&field.name).filter(|_| field.parent == ROOT);
        let pair = configured.unwrap_or_else(|| samples(field.leaf, &seen));
        scalars.facts.insert(id, facts);
        scalars.samples.insert(id, pair);
    }
    scalars
}

/// Whether a sample is just some word, and no member of a list or value of a special form.
pub fn is_free_text(sample: &str) -> bool {
    let words = [PLAIN, FORMS[0], FORMS[1]];
    words.as_flattened().contains(&sample) || sample.chars().all(|letter| letter == 'a')
}

/// The form that a field takes, if it refuses a plain word.
fn common_form(seen: &[Observation]) -> Option<[&'static str; 2]> {
    let takes = |text: &str| verdict::accepted(seen).any(|it| it.as_str() == Some(text));
    FORMS
        .into_iter()
        .find(|[first, _]| takes(first) && !takes(PLAIN[0]))
}

fn samples(leaf: LeafType, seen: &[Observation]) -> [Value; 2] {
    let usual = match leaf {
        LeafType::Bool => return [false, true].map(Value::Bool),
        LeafType::Number => [1, 2].map(Value::from),
        LeafType::Dynamic => {
            PLAIN.map(|it| Value::Dynamic(Type::String.into(), Box::new(it.into())))
        }
        LeafType::String | LeafType::Object => common_form(seen).unwrap_or(PLAIN).map(Value::from),
    };
    let is_refused = |value: &Value| {
        seen.iter()
            .any(|it| it.value == *value && !it.complaints.is_empty())
    };
    let excludes_usual = |rule: &&StatedRule| match rule {
        StatedRule::OneOf(_) => true,
        StatedRule::Range(bounds) => !bounds.contains(1.0) || !bounds.contains(2.0),
        _ => false,
    };
    if !is_refused(&usual[0]) && !verdict::guessed_rules(seen).iter().any(excludes_usual) {
        return usual;
    }
    let mut taken = verdict::accepted(seen).filter(|it| it.as_str() != Some(""));
    let [first, second] = usual;
    let first = taken.next().cloned().unwrap_or(first);
    // A provider that ignores case takes another spelling for no change at all.
    let is_other = |other: &&Value| match (first.as_str(), other.as_str()) {
        (Some(first), Some(other)) => !first.eq_ignore_ascii_case(other),
        _ => first != **other,
    };
    let second = taken.find(is_other).cloned().unwrap_or(second);
    [first, second]
}
