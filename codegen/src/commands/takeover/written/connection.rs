//! The keys that hand-written Go adds to a connection Secret.

use super::template::{self, path_in};
use crate::commands::spelling::placeholder;
use crate::commands::takeover::go::{Reader, Value, Write};
use crate::commands::takeover::place::Place;

const STATE: &str = "state";

pub struct ConnectionKey {
    /// `None` if not even that can be told.
    pub key: Option<String>,
    /// `None` if no template gives the value.
    pub template: Option<String>,
    pub place: Place,
}

pub fn keys<'p>(
    reader: &mut Reader<'p>,
    function: &Value<'p>,
    set_at: &Place,
) -> Vec<ConnectionKey> {
    let result = reader.call(function, &[Value::Symbol(STATE)]);
    let mut keys = Vec::<ConnectionKey>::new();
    for outcome in result.outcomes().into_iter().filter(|it| !it.is_nothing()) {
        let Some(map) = outcome
            .object()
            .filter(|it| it.base.borrow().is_none() && !it.is_exposed.get())
        else {
            keys.push(ConnectionKey {
                key: None,
                template: None,
                place: set_at.clone(),
            });
            continue;
        };
        for write in map.writes().iter() {
            let mut own = key(write, set_at);
            // Two writes to one key are a choice that only the code knows.
            if let Some(earlier) = keys.iter().position(|it| it.key == own.key) {
                own.template
                    .take_if(|it| keys[earlier].template.as_ref() != Some(it));
                keys.remove(earlier);
            }
            keys.push(own);
        }
    }
    keys
}

fn key(write: &Write, set_at: &Place) -> ConnectionKey {
    let attribute = |value: &Value| Some(placeholder(&path_in(value, STATE)?));
    // A template that lacks a value gives no key either.
    let only_when_set = write
        .guards
        .iter()
        .all(|it| matches!(it.condition.presence_test(), Some((_, true))));
    ConnectionKey {
        key: write.key.text().map(String::from),
        template: template::of(&write.value, &attribute).filter(|_| only_when_set),
        place: write.place.unwrap_or(set_at).clone(),
    }
}
