//! What a reference reads from its target.

use std::cell::RefCell;

use super::naming::last_part;
use super::template::{self, literal, without_indexes};
use crate::commands::takeover::go::{Reader, Term, Value};
use crate::commands::takeover::place::Place;

const TARGET: &str = "target";
const VALUE: &str = "{{value}}";

#[derive(Clone, Default)]
pub struct Extractor {
    pub source: Source,
    /// Cuts the value.
    pub extract: Option<String>,
    /// Wraps it.
    pub template: Option<String>,
    /// It gives nothing until some other condition holds.
    pub waits: bool,
}

#[derive(Clone, Default)]
pub enum Source {
    #[default]
    ExternalName,
    TerraformPath(String),
    /// JSON or Go names, below `forProvider` or `atProvider`.
    Names(Vec<String>),
}

/// Reads a marker such as `github.com/acme/provider/config/common.ARNExtractor()`. `own_package` is
/// the folder of the marker's package. With the answer comes the function's place, if it has one.
pub fn read<'p>(
    reader: &mut Reader<'p>,
    marker: &'p str,
    own_package: &'p str,
) -> (Option<Extractor>, Option<Place>) {
    let (function, arguments) = marker.split_once('(').unwrap_or((marker, ")"));
    let listed = format!("[{}]", arguments.strip_suffix(')').unwrap_or(arguments));
    let argument = |json: &serde_json::Value| match json {
        serde_json::Value::String(text) => text.as_str().into(),
        serde_json::Value::Bool(flag) => Value::Bool(*flag),
        _ => Value::Unknown,
    };
    let given: Vec<serde_json::Value> = serde_json::from_str(&listed).unwrap_or_default();
    let maker = match function.rsplit_once('.') {
        Some((import, name)) => reader.imported(import, name),
        None => reader
            .package_value(own_package, function)
            .unwrap_or(Value::Unknown),
    };
    let place = match &maker {
        Value::Closure(closure) => Some(closure.function.place.clone()),
        _ => None,
    };
    let extractor = reader.call(&maker, &Vec::from_iter(given.iter().map(argument)));
    let value = reader.call(&extractor, &[Value::Symbol(TARGET)]);
    (understood(&value), place)
}

fn understood(mut value: &Value) -> Option<Extractor> {
    let mut waits = false;
    // Each way out that gives nothing only says that the target is not ready.
    while let Some(Term::Either(condition, then, otherwise)) = value.term() {
        value = match (then.is_nothing(), otherwise.is_nothing()) {
            (true, _) => otherwise,
            (false, true) => then,
            (false, false) => return None,
        };
        waits |= condition.any(&|it| matches!(it.term(), Some(Term::Binary(_, _, Value::Text(text))) if !text.is_empty()));
    }
    let found = RefCell::new(Vec::new());
    let wrapped = template::of(value, &|part| {
        found.borrow_mut().push(cut(part)?);
        Some(VALUE.into())
    })?;
    let [(source, extract)] = <[_; 1]>::try_from(found.into_inner()).ok()?;
    Some(Extractor {
        source,
        extract,
        template: Some(wrapped).filter(|it| it != VALUE),
        waits,
    })
}

/// What is read, and the template that cuts it.
fn cut(value: &Value) -> Option<(Source, Option<String>)> {
    if let Some((_, [whole, Value::Text(prefix)])) = value.call_of("TrimPrefix") {
        return Some((source(whole)?, Some(literal(prefix)? + VALUE)));
    }
    if let Some((_, [whole, Value::Text(suffix)])) = value.call_of("TrimSuffix") {
        return Some((source(whole)?, Some(format!("{VALUE}{}", literal(suffix)?))));
    }
    match last_part(value) {
        Some((whole, "/")) => Some((source(whole)?, Some(format!("{{{{parent}}}}/{VALUE}")))),
        _ => Some((source(value)?, None)),
    }
}

fn source(value: &Value) -> Option<Source> {
    let is_target = |it: &Value| it.is_symbol(TARGET);
    let below = |names: &[&str]| {
        let is_struct = |it: &str| {
            it.eq_ignore_ascii_case("atProvider") || it.eq_ignore_ascii_case("forProvider")
        };
        let inner = names.get(2..).filter(|_| is_struct(names[1]))?;
        Some(Source::Names(inner.iter().map(|it| (*it).into()).collect()))
    };
    let (root, names) = value.chain();
    let Some(Term::Call(callee, arguments)) = root.term() else {
        return below(&names).filter(|_| is_target(root));
    };
    let receiver = callee.member().map(|(receiver, _)| receiver);
    match (callee.outside_name(), &arguments[..], &names[..]) {
        (Some("GetObservation" | "GetParameters"), [], [_, ..])
            if receiver.is_some_and(is_target) =>
        {
            Some(Source::TerraformPath(names.join(".")))
        }
        (_, _, [_, ..]) => None,
        (Some("GetID"), [], _) if receiver.is_some_and(is_target) => {
            Some(Source::TerraformPath("id".into()))
        }
        (Some("GetExternalName"), [only], _) if is_target(only) => Some(Source::ExternalName),
        (Some("GetString"), [Value::Text(path)], _) => {
            let (_, paved) = receiver?.call_of("PaveObject")?;
            let path = without_indexes(path);
            below(&Vec::from_iter(path.split('.'))).filter(|_| paved.first().is_some_and(is_target))
        }
        (None, [only], _) if is_target(only) => stock(callee),
        _ => None,
    }
}

/// One of the extractors that come with upjet and Crossplane.
fn stock(extractor: &Value) -> Option<Source> {
    let Term::Call(maker, arguments) = extractor.term()? else {
        return None;
    };
    match (maker.outside_name()?, &arguments[..]) {
        ("ExternalName", []) if maker.is_outside("reference", "ExternalName") => {
            Some(Source::ExternalName)
        }
        ("ExtractResourceID", []) if maker.is_upjets() => Some(Source::TerraformPath("id".into())),
        ("ExtractParamPath", [Value::Text(path), _]) if maker.is_upjets() => {
            Some(Source::TerraformPath(without_indexes(path)))
        }
        _ => None,
    }
}
