//! How the provider's setup function turns a configuration into the Terraform provider's arguments.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value as Json, json};

use crate::commands::takeover::go::{Guard, Operator, Program, Reader, Term, Value, Write};
use crate::commands::takeover::place::Place;
use crate::glue::descriptor::{Argument, Origin};
use crate::model::schema::{JsonType, Schema};
use crate::text::child_path;

const EXTRACTOR: &str = "CommonCredentialExtractor";
const MAX_DEPTH: usize = 8;

pub struct Setup {
    pub place: Place,
    /// What is given under each source that was asked about.
    pub sources: BTreeMap<String, Given>,
}

#[derive(Default)]
pub struct Given {
    pub arguments: Vec<Argument>,
    /// The arguments that are given in a way that no key says.
    pub not_followed: Vec<(String, Place)>,
}

/// `specs` are the schemas of the configuration kinds' specs. `None` if there is no setup function.
pub fn setup(reader: &mut Reader, specs: &[&Schema], sources: &[String]) -> Option<Setup> {
    let program = reader.program;
    let functions = program
        .own_files()
        .flat_map(|file| file.functions.iter().map(move |(_, it)| (file, it)));
    let (file, builder) = functions
        .filter(|(_, it)| it.returns("SetupFn"))
        .max_by_key(|(file, _)| file.path.contains("client"))?;
    let function = reader.call(&Reader::function(file, builder), &[]);
    let result = reader.call(&function, &[]);
    let configuration = reader.member(&result, &"Configuration".into());
    let of_source = |source: &String| {
        let mut reading = Reading {
            program,
            specs,
            source,
            given: Given::default(),
        };
        reading.configuration(&configuration, &builder.place);
        (source.clone(), reading.given)
    };
    Some(Setup {
        place: builder.place.clone(),
        sources: sources.iter().map(of_source).collect(),
    })
}

/// The reading for one source of credentials.
struct Reading<'a> {
    program: &'a Program,
    specs: &'a [&'a Schema],
    source: &'a str,
    given: Given,
}

impl Reading<'_> {
    fn configuration(&mut self, value: &Value, place: &Place) {
        let outcomes = self.outcomes(value);
        let maps: Vec<_> = outcomes.iter().filter(|it| it.object().is_some()).collect();
        // A setup that is never given a map has that member as it was made.
        let is_unset = |it: &&Value| {
            it.is_nothing()
                || it
                    .member()
                    .is_some_and(|(holder, _)| holder.object().is_some())
        };
        match maps[..] {
            [] if outcomes.iter().all(is_unset) => {}
            [only] => self.members("", only, place, 0),
            _ => self.given.not_followed.push(("*".into(), place.clone())),
        }
    }

    /// What a value may be under this source.
    fn outcomes<'v, 'p>(&self, value: &'v Value<'p>) -> Vec<&'v Value<'p>> {
        let Some(Term::Either(condition, then, otherwise)) = value.term() else {
            return vec![value];
        };
        let mut all = match self.holds(condition) {
            Some(holds) => self.outcomes(if holds { then } else { otherwise }),
            None => [self.outcomes(then), self.outcomes(otherwise)].concat(),
        };
        all.dedup_by(|a, b| a.is_same(b));
        all
    }

    fn members(&mut self, parent: &str, value: &Value, place: &Place, depth: usize) {
        let Some(object) = value.object() else { return };
        let base = object.base.borrow().clone();
        let is_filled_elsewhere = object.decoded_from.borrow().is_some() || depth > MAX_DEPTH;
        match base {
            Some(base) if base.object().is_some() && !is_filled_elsewhere => {
                self.members(parent, &base, place, depth + 1)
            }
            None if !is_filled_elsewhere => {}
            _ => {
                return self
                    .given
                    .not_followed
                    .push((child_path(parent, "*"), place.clone()));
            }
        }
        for write in object.writes().iter() {
            let (path, place) = (
                child_path(parent, write.key.text().unwrap_or("*")),
                write.place.unwrap_or(place),
            );
            match self.applies(&write.guards) {
                Some(false) => {}
                Some(true) if write.key.text().is_some() => {
                    self.argument(path, write, place, depth)
                }
                _ => self.given.not_followed.push((path, place.clone())),
            }
        }
    }

    fn argument(&mut self, path: String, write: &Write, place: &Place, depth: usize) {
        let items = write.value.object().and_then(|it| it.items());
        let value = match items.as_deref() {
            Some([only]) => only,
            _ => &write.value,
        };
        if value
            .object()
            .is_some_and(|it| it.items().is_none() && it.type_name().is_empty())
        {
            return self.members(&path, value, place, depth + 1);
        }
        let (mut origins, mut defaults) = (Vec::new(), Vec::new());
        let mut is_followed = only_asks_presence(value, &|it| self.holds(it).is_some());
        for outcome in self
            .outcomes(value)
            .into_iter()
            .filter(|it| !it.is_nothing())
        {
            match (constant(outcome), self.origin(outcome)) {
                (Some(constant), _) => defaults.push(constant),
                (None, Some(origin)) => origins.push(origin),
                (None, None) => is_followed = false,
            }
        }
        origins.dedup();
        if !is_followed || origins.len() > 1 || defaults.len() > 1 {
            return self.given.not_followed.push((path, place.clone()));
        }
        let is_always_sent = write
            .guards
            .iter()
            .all(|it| it.is_past_return || self.holds(&it.condition).is_some());
        let origin = origins.pop();
        let zero = origin
            .as_ref()
            .filter(|_| is_always_sent && depth == 0)
            .and_then(|it| self.zero(it));
        let mut default = defaults.pop().or(zero);
        if !is_always_sent && origin.is_none() && default.is_none() {
            return;
        }
        let arguments = &mut self.given.arguments;
        let earlier = arguments.extract_if(.., |it| it.path == path).last();
        // An earlier write still counts when this one is skipped, and an argument has only one origin.
        if let Some(earlier) = earlier.filter(|_| !is_always_sent) {
            if origin.is_none() || earlier.origin.is_some() && earlier.origin != origin {
                return self.given.not_followed.push((path, place.clone()));
            }
            default = default.or(earlier.default);
        }
        if origin.is_some() || default.is_some() {
            self.given.arguments.push(Argument {
                path,
                origin,
                secret_ref: None,
                default,
            });
        }
    }

    /// What Go sends for a flag or a number that the spec leaves out.
    fn zero(&self, origin: &Origin) -> Option<Json> {
        let Origin::Spec(path) = origin else {
            return None;
        };
        let name = path.rsplit('.').next()?;
        match self
            .schema_at(path)
            .filter(|_| !self.program.is_pointer(name))?
            .json_type?
        {
            JsonType::Boolean => Some(json!(false)),
            JsonType::Integer | JsonType::Number => Some(json!(0)),
            _ => None,
        }
    }

    /// `None` if that depends on more than the source and on which values are set.
    fn applies(&self, guards: &[Rc<Guard>]) -> Option<bool> {
        let mut is_told = true;
        for guard in guards {
            match self.holds(&guard.condition) {
                Some(false) => return Some(false),
                Some(true) => {}
                None => {
                    is_told &= guard.is_past_return
                        || matches!(guard.condition.presence_test(), Some((_, true)))
                }
            }
        }
        is_told.then_some(true)
    }

    /// Whether a condition holds, if the source alone decides that.
    fn holds(&self, condition: &Value) -> Option<bool> {
        match condition.term()? {
            Term::Not(inner) => self.holds(inner).map(|holds| !holds),
            Term::Binary(Operator::And, a, b) => match (self.holds(a), self.holds(b)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (a, b) => a.and(b),
            },
            Term::Binary(Operator::Equal, subject, source)
                if self.spec_path(subject).as_deref() == Some("credentials.source") =>
            {
                let named = source
                    .outside_name()
                    .and_then(|it| it.strip_prefix("CredentialsSource"));
                Some(source.text().or(named)? == self.source)
            }
            _ => None,
        }
    }

    fn origin(&self, value: &Value) -> Option<Origin> {
        let is_extracted = |it: &Value| {
            it.outcomes()
                .iter()
                .any(|it| it.call_of(EXTRACTOR).is_some())
        };
        if let Some((_, [Value::Text(path)])) = value.call_of("ReadFile") {
            return Some(Origin::File(path.to_string()));
        }
        let (root, names) = value.chain();
        let object = root.object();
        let is_credentials =
            object.is_some_and(|it| it.decoded_from.borrow().as_ref().is_some_and(is_extracted));
        match names[..] {
            [] => is_extracted(root).then_some(Origin::Whole),
            _ if is_credentials => {
                let is_struct = object.is_some_and(|it| !it.type_name().is_empty());
                let json = |name: &&str| {
                    self.program
                        .json_names(name)
                        .next()
                        .filter(|_| is_struct)
                        .unwrap_or(name)
                        .to_owned()
                };
                let own_first =
                    object.and_then(|it| self.program.json_name(it.type_name(), names[0]));
                let mut path: Vec<_> = names.iter().map(json).collect();
                path[0] = own_first.map_or(path[0].clone(), String::from);
                Some(Origin::Key(path.join(".")))
            }
            ["Data", key] if object?.type_name() == "Secret" => self
                .schema_at("credentials.secretRef")
                .map(|_| Origin::SecretKey(key.into())),
            _ => self.spec_path(value).map(Origin::Spec),
        }
    }

    /// The path in the configuration's spec, whichever kind of configuration the value is from.
    fn spec_path(&self, value: &Value) -> Option<String> {
        let mut paths = value.outcomes().into_iter().filter_map(|outcome| {
            let (root, names) = outcome.chain();
            let start = match names.iter().position(|it| *it == "Spec") {
                Some(at) => at + 1,
                None => root
                    .object()
                    .filter(|it| it.type_name().ends_with("ConfigSpec"))
                    .map(|_| 0)?,
            };
            let mut path = String::new();
            for name in names[start..]
                .iter()
                .filter(|it| **it != "CommonCredentialSelectors")
            {
                let lowered = heck::ToLowerCamelCase::to_lower_camel_case(*name);
                let mut candidates = self
                    .program
                    .json_names(name)
                    .chain([lowered.as_str()])
                    .map(|it| child_path(&path, it));
                path = candidates.find(|it| self.schema_at(it).is_some())?;
            }
            Some(path).filter(|it| !it.is_empty())
        });
        let first = paths.next()?;
        paths.all(|it| it == first).then_some(first)
    }

    fn schema_at(&self, path: &str) -> Option<&Schema> {
        let at = |spec| {
            path.split('.')
                .try_fold(spec, |level: &Schema, name| level.element().property(name))
        };
        self.specs.iter().copied().find_map(at)
    }
}

fn constant(value: &Value) -> Option<Json> {
    match value {
        Value::Text(text) => Some(json!(**text)),
        Value::Bool(flag) => Some(json!(flag)),
        Value::Number(number) => serde_json::from_str(&number.to_string()).ok(),
        _ => None,
    }
}

/// Whether a choice with a constant on one side only depends on which values are set.
fn only_asks_presence(value: &Value, is_decided: &impl Fn(&Value) -> bool) -> bool {
    let Some(Term::Either(condition, then, otherwise)) = value.term() else {
        return true;
    };
    let has_constant = constant(then).is_some() || constant(otherwise).is_some();
    let is_plain = !has_constant || is_decided(condition) || condition.presence_test().is_some();
    is_plain && only_asks_presence(then, is_decided) && only_asks_presence(otherwise, is_decided)
}
