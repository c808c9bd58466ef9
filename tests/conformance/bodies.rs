//! The resources to try, from `bodies/PROVIDER.yaml`.
//!
//! A key is a type without its prefix, and perhaps `/LABEL`. Its value has Terraform's arguments, and:
//! - `NAME~: [BEFORE, AFTER]` is an argument that the update changes. Null leaves it out.
//! - `<KEY.ATTRIBUTE>` in a text is an attribute of another body, and `<world.port>` is the server's.
//! - `{$json: VALUE}` is that value as JSON text.
//! - `_needs` lists further bodies that must come first.
//! - `_exists` says that the service has this setting from the start, so that a person must approve.
//! - `_import` is the import ID, if that is not `<self.id>`.
//! - `_name` is the external name to adopt it by, if that is only the assigned part of the import ID.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use e2e::{read, repository, yaml};
use regex::{Captures, Regex};
use serde_json::{Map, Value};

use crate::servers::Service;

/// The attributes of the resources that exist, by their bodies' keys.
pub type Attributes = BTreeMap<String, Value>;

pub const WORLD: &str = "world";

static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<([a-z0-9_/]+)\.([a-z0-9_.]+)>").unwrap());

#[derive(Clone)]
pub struct Body {
    pub key: String,
    pub terraform_type: String,
    pub exists: bool,
    needs: BTreeSet<String>,
    written: Value,
    import_id: String,
    external_name: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Before,
    After,
    /// After the update, with another name. This is planned, and never applied.
    Renamed,
}

pub fn all(service: Service) -> Vec<Body> {
    let name = service.name();
    let file = repository(&format!("tests/conformance/bodies/{name}.yaml"));
    let mut entries: Map<String, Value> = serde_json::from_value(yaml(&read(&file))).unwrap();
    entries.remove("_shared");
    let body = |(key, written)| Body::new(name, key, written);
    entries.into_iter().map(body).collect()
}

/// The bodies that `ONLY` asks for, in groups that each need only the earlier groups.
pub fn waves(service: Service) -> Vec<Vec<Body>> {
    let only = Regex::new(&std::env::var("ONLY").unwrap_or_default()).unwrap();
    let (mut left, mut waves) = (all(service), Vec::new());
    let mut placed = BTreeSet::new();
    while !left.is_empty() {
        let wave = Vec::from_iter(left.extract_if(.., |it| it.needs.is_subset(&placed)));
        assert!(!wave.is_empty(), "{} needs what is not there", left[0].key);
        placed.extend(wave.iter().map(|it| it.key.clone()));
        waves.push(wave);
    }
    let mut needed = BTreeSet::new();
    for wave in waves.iter_mut().rev() {
        wave.retain(|it| only.is_match(&it.key) || needed.contains(&it.key));
        needed.extend(wave.iter().flat_map(|it| it.needs.clone()));
    }
    waves.retain(|wave| !wave.is_empty());
    waves
}

impl Body {
    fn new(provider: &str, key: String, mut written: Value) -> Self {
        let members = written.as_object_mut().unwrap();
        let import_id = members.remove("_import").unwrap_or("<self.id>".into());
        let external_name = members.remove("_name").unwrap_or(import_id.clone());
        let exists = members.remove("_exists").is_some();
        let listed = members.remove("_needs").map(serde_json::from_value);
        let mut needs: BTreeSet<String> = listed.map(Result::unwrap).unwrap_or_default();
        let text = written.to_string();
        needs.extend(LINK.captures_iter(&text).map(|it| it[1].to_owned()));
        needs.remove(WORLD);
        Self {
            terraform_type: format!("{provider}_{}", key.split('/').next().unwrap()),
            import_id: import_id.as_str().unwrap().into(),
            external_name: external_name.as_str().unwrap().into(),
            key,
            exists,
            needs,
            written,
        }
    }

    /// For its object, and for its block.
    pub fn name(&self) -> String {
        name_of(&self.key)
    }

    pub fn has_what_it_needs(&self, known: &Attributes) -> bool {
        self.needs.iter().all(|key| known.contains_key(key))
    }

    pub fn differs(&self, one: Phase, other: Phase) -> bool {
        self.with_links(one) != self.with_links(other)
    }

    pub fn arguments(&self, phase: Phase, known: &Attributes) -> Value {
        filled(&self.with_links(phase), known)
    }

    /// The arguments, with each `<KEY.ATTRIBUTE>` still in place.
    pub fn with_links(&self, phase: Phase) -> Value {
        let mut arguments = in_phase(&self.written, phase);
        let is_own = |it: &&mut Value| it.as_str().is_some_and(|it| !LINK.is_match(it));
        for pointer in ["/name", "/metadata/name"] {
            if let (Phase::Renamed, Some(Value::String(name))) =
                (phase, arguments.pointer_mut(pointer).filter(is_own))
            {
                name.push('x');
            }
        }
        arguments
    }

    pub fn import_id(&self, known: &Attributes) -> String {
        self.own_text(&self.import_id, known)
    }

    pub fn external_name(&self, known: &Attributes) -> String {
        self.own_text(&self.external_name, known)
    }

    fn own_text(&self, text: &str, known: &Attributes) -> String {
        filled_text(&text.replace("<self.", &format!("<{}.", self.key)), known)
    }
}

pub fn name_of(key: &str) -> String {
    key.replace('_', "-").replace('/', "--")
}

/// The key of the other body, if the whole value is one of its attributes.
pub fn linked_key(value: &Value) -> Option<&str> {
    let text = value.as_str()?;
    let link = LINK.captures(text).filter(|it| &it[0] == text)?;
    Some(link.get(1)?.as_str())
}

pub fn filled(value: &Value, known: &Attributes) -> Value {
    match value {
        Value::String(text) => filled_text(text, known).into(),
        Value::Array(items) => items.iter().map(|it| filled(it, known)).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(name, it)| (name.clone(), filled(it, known)))
            .collect(),
        other => other.clone(),
    }
}

fn filled_text(text: &str, known: &Attributes) -> String {
    let attribute = |link: &Captures| match known[&link[1]]
        .pointer(&format!("/{}", link[2].replace('.', "/")))
    {
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => String::new(),
    };
    LINK.replace_all(text, attribute).into()
}

fn in_phase(value: &Value, phase: Phase) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|it| in_phase(it, phase)).collect(),
        Value::Object(members) if members.contains_key("$json") => {
            in_phase(&value["$json"], phase).to_string().into()
        }
        Value::Object(members) => members
            .iter()
            .map(|(name, member)| match name.strip_suffix('~') {
                Some(name) => (name, &member[usize::from(phase != Phase::Before)]),
                None => (name.as_str(), member),
            })
            .filter(|(_, member)| !member.is_null())
            .map(|(name, member)| (name, in_phase(member, phase)))
            .collect(),
        other => other.clone(),
    }
}
