//! Learning a type's service, from the host that a read of a made-up state asks for.

use std::collections::BTreeMap;

use super::fields::{Config, LeafType, ROOT};
use super::scalars::{PLAIN, Samples};
use super::session::Reply;
use super::subject::ProbedType;
use crate::tfplugin::{Type, Value};

/// Readers parse the ID before they ask anything. `X` stands for a token.
const IDS: [&str; 9] = [
    "X", "X/X", "X,X", "X:X", "X/X/X", "X,X,X", "X:X:X", "X|X", "X_X",
];

/// `imported` are two states that the importer made, if it did.
pub fn learn(
    subject: &mut ProbedType,
    samples: &Samples,
    imported: Option<[Value; 2]>,
) -> Option<String> {
    let made_up = |id: &str| {
        PLAIN.map(|token| Value::Map([("id".into(), Value::String(id.replace('X', token)))].into()))
    };
    for [first, second] in imported.into_iter().chain(IDS.map(made_up)) {
        match subject.read(completed(subject, samples, first, 0)) {
            Reply::Offline { host } => {
                let Reply::Offline { host: again } =
                    subject.read(completed(subject, samples, second, 1))
                else {
                    return None;
                };
                let host = general(subject, &host);
                return (host.contains('.') && host == general(subject, &again)).then_some(host);
            }
            Reply::Refused(_) => {}
            _ => return None,
        }
    }
    None
}

/// Adds the required strings. They are plain words, since a reader may dial an address.
fn completed(subject: &ProbedType, samples: &Samples, stub: Value, probe: usize) -> Value {
    let fields = subject.fields;
    let mut config = Config::default();
    for id in fields[ROOT]
        .children
        .iter()
        .filter(|id| fields[**id].required && fields[**id].leaf == LeafType::String)
    {
        let sample = samples[id][probe].as_str().filter(|it| !it.contains('.'));
        config.0.insert(*id, sample.unwrap_or(PLAIN[probe]).into());
    }
    let (Value::Map(mut state), Value::Map(stub)) = (fields.value(&config), stub) else {
        return Value::Map(BTreeMap::new());
    };
    let attributes = &subject.resource.schema.block.attributes;
    let is_text = |name: &String| attributes.get(name).is_some_and(|it| it.ty == Type::String);
    state.extend(
        stub.into_iter()
            .filter(|(name, it)| !it.is_null() && is_text(name)),
    );
    Value::Map(state)
}

/// The host without its region, and without what came from the probe.
fn general(subject: &ProbedType, host: &str) -> String {
    // A region can be the start of a label, as in `us-central1-aiplatform`.
    let host = subject.startup.removed_from(host);
    let without_tokens = |label: &str| {
        let parts = label
            .split('-')
            .filter(|it| !it.is_empty() && !it.contains("probe"));
        parts.collect::<Vec<_>>().join("-")
    };
    let labels = host.split('.').map(without_tokens);
    let names = labels.filter(|label| label.contains(char::is_alphabetic) && !is_region(label));
    names.collect::<Vec<_>>().join(".")
}

/// Some services are in one region, whatever the configuration says. It looks like `us-west-2`.
fn is_region(label: &str) -> bool {
    let parts: Vec<&str> = label.split('-').collect();
    matches!(parts[..], [area, _, number] if area.len() == 2 && number.parse::<u8>().is_ok())
}
