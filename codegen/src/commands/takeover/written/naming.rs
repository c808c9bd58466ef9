//! A naming rule's three functions, each as far as it can be told.

use super::id_template;
pub use super::id_template::{METADATA, NAME, SETTING};
use super::template::{self, path_in, without_indexes};
use crate::commands::takeover::go::{Operator, Reader, Term, Value};
use crate::commands::takeover::place::Place;

const EXTERNAL_NAME: &str = "name";
const STATE: &str = "state";

/// Templates here hold [`NAME`], and placeholders that start with [`SETTING`] or [`METADATA`].
pub struct Rule {
    /// The arguments that are made of the external name.
    pub arguments: Vec<NameArgument>,
    /// The ID. `None` if no template gives it.
    pub id: Option<String>,
    pub name: NameInState,
    pub place: Option<Place>,
}

pub struct NameArgument {
    pub path: String,
    /// `None` if no template gives it.
    pub template: Option<String>,
    /// It is only set under some condition, which is usually that the spec lacks it.
    pub is_fallback: bool,
}

/// Where the external name is read from after an observation.
#[derive(PartialEq)]
pub enum NameInState {
    Attribute(String),
    /// It is where the ID's template has it.
    InId,
    /// It follows the last of these in the ID.
    IdAfter(String),
    Unknown,
}

pub fn rule<'p>(reader: &mut Reader<'p>, rule: &Value<'p>, place: Option<Place>) -> Rule {
    let [set, id, name] = ["SetIdentifierArgumentFn", "GetIDFn", "GetExternalNameFn"]
        .map(|it| reader.member(rule, &it.into()));
    let external_name = Value::Symbol(EXTERNAL_NAME);
    let arguments = reader.stand_in(Value::Symbol("parameters"));
    reader.call(
        &set,
        &[Value::Object(arguments.clone()), external_name.clone()],
    );
    let mut named = Vec::<NameArgument>::new();
    for write in arguments
        .writes()
        .iter()
        .filter(|it| it.value.any(&|part| part.is_symbol(EXTERNAL_NAME)))
    {
        let path = without_indexes(write.key.text().unwrap_or("*"));
        if named.iter().all(|it| it.path != path) {
            let value = reader.member(&Value::Object(arguments.clone()), &write.key);
            // The last outcome is what the argument was before.
            let written = value
                .outcomes()
                .into_iter()
                .filter(|it| it.any(&|part| part.is_symbol(EXTERNAL_NAME)));
            let templates = written
                .map(|it| template::of(it, &part_of_id))
                .collect::<Option<Vec<_>>>();
            named.push(NameArgument {
                path,
                template: templates.and_then(|all| all.into_iter().max_by_key(String::len)),
                is_fallback: !write.guards.is_empty(),
            });
        }
    }
    let given = [
        Value::Unknown,
        external_name,
        Value::Symbol("parameters"),
        Value::Symbol("setup"),
    ];
    Rule {
        arguments: named,
        id: template::of(&reader.call(&id, &given), &part_of_id),
        name: name_in_state(&reader.call(&name, &[Value::Symbol(STATE)])),
        place,
    }
}

fn part_of_id(value: &Value) -> Option<String> {
    if let Some((_, [Value::Text(go_template), name])) = value.call_of("render") {
        return id_template::translate(go_template).filter(|_| name.is_symbol(EXTERNAL_NAME));
    }
    match value.chain() {
        (Value::Symbol(EXTERNAL_NAME), names) if names.is_empty() => Some(NAME.into()),
        (Value::Symbol(root), names) => id_template::of_names(&[&[*root], &names[..]].concat()),
        _ => None,
    }
}

fn name_in_state(value: &Value) -> NameInState {
    let mut names = value
        .outcomes()
        .into_iter()
        .filter(|it| !it.is_nothing())
        .map(one_name);
    let first = names.next().unwrap_or(NameInState::Unknown);
    if names.all(|it| it == first) {
        first
    } else {
        NameInState::Unknown
    }
}

fn one_name(value: &Value) -> NameInState {
    let is_id = |it: &Value| path_in(it, STATE).as_deref() == Some("id");
    match (value.call_of("cut"), last_part(value)) {
        (Some((_, [Value::Text(go_template), id])), _) if is_id(id) => {
            match go_template.contains(".external") {
                true => NameInState::InId,
                false => NameInState::Attribute("id".into()),
            }
        }
        (_, Some((id, separator))) if is_id(id) => NameInState::IdAfter(separator.into()),
        _ => path_in(value, STATE).map_or(NameInState::Unknown, NameInState::Attribute),
    }
}

/// The text and the separator, if a value is the last of the parts that a text is split into.
pub fn last_part<'v, 'p>(value: &'v Value<'p>) -> Option<(&'v Value<'p>, &'v str)> {
    let Term::Member(parts, index) = value.term()? else {
        return None;
    };
    let Term::Binary(Operator::Subtract, length, Value::Number(1.0)) = index.term()? else {
        return None;
    };
    match (parts.call_of("Split")?, length.call_of("len")?) {
        ((_, [text, separator]), (_, [counted])) if counted.is_same(parts) => {
            Some((text, separator.text()?))
        }
        _ => None,
    }
}
