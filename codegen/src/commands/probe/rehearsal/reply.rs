//! A reply that passes for success with most clients, although we know nothing of their service.
//!
//! Clients skip the members that they do not know. So the reply repeats the request under every
//! likely name, and offers a marked value under every name that an assigned ID is likely to have.
//! Whichever the provider takes for its ID shows who chooses that.

use std::collections::{BTreeMap, BTreeSet};

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use serde_json::{Map, Value, json};

use super::cast::MADE_UP;
use super::request::{Dialect, Request};

/// In every value that the service is taken to assign.
pub const ASSIGNED: &str = "7707707";
/// What follows the resource's noun in the name of the member that holds it.
const WRAPPERS: [&str; 8] = [
    "",
    "Description",
    "Details",
    "Detail",
    "Info",
    "Metadata",
    "Summary",
    "Configuration",
];

/// What sort of value the service assigned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assigned {
    Id,
    /// An ARN or a URL, which often holds the name that the user chose.
    Address(&'static str),
}

impl Assigned {
    const ALL: [Self; 3] = [Self::Address("arn"), Self::Address("url"), Self::Id];

    pub fn found_in(holds: impl Fn(&str) -> bool) -> Option<Self> {
        let mut all = Self::ALL.into_iter();
        let whole = all.find(|sort| holds(&sort.value()));
        whole.or(holds(ASSIGNED).then_some(Self::Id))
    }

    /// What a service means by a parameter of this name.
    pub fn by_label(label: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|sort| label.ends_with(sort.ending()))
    }

    fn ending(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Address(ending) => ending,
        }
    }

    fn value(self) -> String {
        match self {
            Self::Id => ASSIGNED.into(),
            Self::Address("url") => format!("https://example.org/{ASSIGNED}"),
            Self::Address(_) => format!("arn:aws:made:us-east-1:123456789012:up/{ASSIGNED}"),
        }
    }
}

/// The words of one resource type, from which its service's names are guessed.
#[derive(Clone, Default)]
pub struct Vocabulary {
    pub terraform_type: String,
    /// The top-level texts that it was given.
    pub inputs: BTreeMap<String, String>,
    /// The names of its top-level outputs.
    pub outputs: Vec<String>,
}

/// The form of a reply. The others are for a client that cannot decode the usual one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Usual,
    /// A read of a collection is answered with a list.
    Lists,
    NumericIds,
    /// Nothing is inside a member, since the name of one may be that of a text.
    Flat,
    /// It has no members at all.
    Empty,
}

pub fn success(request: &Request, vocabulary: &Vocabulary, form: Form) -> String {
    let dialect = request.dialect();
    let spellings = |name: &str| match dialect {
        Dialect::Json => vec![name.to_snake_case(), name.to_lower_camel_case()],
        Dialect::StrictJson => {
            let upper = name.to_upper_camel_case();
            let shouted = upper.strip_suffix("Arn").map(|stem| format!("{stem}ARN"));
            let usual = [name.to_lower_camel_case(), upper];
            usual.into_iter().chain(shouted).collect()
        }
        Dialect::Form | Dialect::Xml => vec![name.to_upper_camel_case()],
    };
    let add = |members: &mut Map<String, Value>, name: &str, value: &Value| {
        for spelling in spellings(name) {
            members.entry(spelling).or_insert_with(|| value.clone());
        }
    };

    let nouns = nouns(request, vocabulary);
    let mut resource = request.members();
    // A reply often has another shape than the request for all but texts.
    resource.retain(|name, it| dialect == Dialect::Json || it.is_string() && is_word(name));
    resource.retain(|_, it| !it.is_null() && *it != "");
    let stated: BTreeSet<String> = resource.keys().map(|it| it.to_snake_case()).collect();
    for (name, value) in guesses(&nouns, vocabulary, form) {
        if !stated.contains(&name) {
            add(&mut resource, &name, &value);
        }
    }

    let mut whole = resource.clone();
    let resource = Value::Object(resource);
    if form == Form::Empty {
        whole.clear();
    } else if form == Form::Flat {
        whole.retain(|_, it| it.is_string());
    } else if dialect == Dialect::Json {
        whole.insert("data".into(), resource.clone());
        whole.insert("done".into(), true.into());
    } else {
        let names = nouns.iter();
        for name in names.flat_map(|noun| WRAPPERS.map(|end| format!("{noun}_{end}"))) {
            if !stated.contains(&name.to_snake_case()) {
                add(&mut whole, &name, &resource);
            }
        }
    }
    match dialect {
        Dialect::Json if form == Form::Lists && asks_for_many(request) => {
            json!([whole]).to_string()
        }
        Dialect::Json | Dialect::StrictJson => Value::Object(whole).to_string(),
        Dialect::Form | Dialect::Xml => {
            // One family of services has a result element, and another has none.
            let result = format!("{}Result", request.operation());
            whole.insert(result, Value::Object(whole.clone()));
            xml("Response", &Value::Object(whole))
        }
    }
}

/// Whether it reads a path that does not end in the name or ID of one resource.
fn asks_for_many(request: &Request) -> bool {
    let last = request.operation();
    !request.is_write() && !last.contains(MADE_UP) && !last.contains(ASSIGNED)
}

/// What the service may call the resource: the ends of the operation's name and of the type's.
fn nouns(request: &Request, vocabulary: &Vocabulary) -> BTreeSet<String> {
    let operation = request.operation().to_snake_case();
    let singular = operation.strip_suffix('s').unwrap_or(&operation);
    let ends = |name: &str| {
        let starts = name.match_indices('_').map(|(at, _)| at + 1);
        starts.map(|at| name[at..].to_owned()).collect::<Vec<_>>()
    };
    let mut nouns = BTreeSet::from([singular.to_owned()]);
    nouns.extend(ends(&operation));
    nouns.extend(ends(singular));
    nouns.extend(ends(&vocabulary.terraform_type));
    nouns.retain(|noun| is_word(noun));
    nouns
}

/// Members by their names in snake case. An input comes back as it was given.
fn guesses(nouns: &BTreeSet<String>, vocabulary: &Vocabulary, form: Form) -> Map<String, Value> {
    let inputs = vocabulary.inputs.iter();
    let is_handle = |name: &str| ["name", "id", "identifier", "arn"].contains(&last_word(name));
    let inputs = inputs.filter(|(name, _)| is_handle(name));
    let mut members: Map<_, _> = inputs.map(|(name, it)| (name.clone(), json!(it))).collect();

    let prefixes = nouns.iter().map(|noun| format!("{noun}_"));
    let prefixes: Vec<String> = prefixes.chain([String::new()]).collect();
    let mut names = prefixes.iter().map(|prefix| format!("{prefix}name"));
    let own_name = names.find_map(|name| members.get(&name).cloned());
    let assigned = |sort: Assigned| match (sort, form) {
        (Assigned::Id, Form::NumericIds) => serde_json::from_str(ASSIGNED).unwrap_or_default(),
        _ => Value::from(sort.value()),
    };
    for prefix in &prefixes {
        let name = own_name.clone().unwrap_or(ASSIGNED.into());
        members.entry(format!("{prefix}name")).or_insert(name);
        for sort in Assigned::ALL {
            let member = members.entry(format!("{prefix}{}", sort.ending()));
            member.or_insert(assigned(sort));
        }
    }
    for output in &vocabulary.outputs {
        let mut sorts = Assigned::ALL.into_iter();
        if let Some(sort) = sorts.find(|sort| sort.ending() == last_word(output)) {
            members.entry(output).or_insert(assigned(sort));
        }
    }
    members
}

fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}

fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn xml(name: &str, value: &Value) -> String {
    let content = match value {
        Value::Object(members) => {
            let members = members.iter().filter(|(name, _)| is_word(name));
            members.map(|(name, it)| xml(name, it)).collect()
        }
        Value::String(text) => text.replace('&', "&amp;").replace('<', "&lt;"),
        other => other.to_string(),
    };
    format!("<{name}>{content}</{name}>")
}
