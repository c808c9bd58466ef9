//! From a text that Go builds to a mapping's template.

use crate::commands::takeover::go::{Term, Value};
use crate::glue::template::Template;

/// Literal text, as a template has it. `None` if it would read as a placeholder.
pub fn literal(text: &str) -> Option<String> {
    (!text.contains(['{', '}', '\\'])).then(|| Template::literal(text))
}

/// `unknown` gives the template of each part that is neither a literal nor a choice.
pub fn of<'p>(
    value: &Value<'p>,
    unknown: &impl Fn(&Value<'p>) -> Option<String>,
) -> Option<String> {
    match (value, value.term()) {
        (Value::Text(text), _) => literal(text),
        (_, Some(Term::Joined(parts))) => parts.iter().map(|it| of(it, unknown)).collect(),
        (_, Some(Term::Either(condition, then, otherwise))) => {
            let (then, otherwise) = (of(then, unknown), of(otherwise, unknown));
            if then == otherwise {
                return then;
            }
            // A value that already has its prefix is the exception, which a template refuses.
            if let Some(holds) = lacks_prefix(condition) {
                return if holds { then } else { otherwise };
            }
            let (subject, is_set) = condition.presence_test()?;
            let (with, without) = if is_set {
                (then?, otherwise?)
            } else {
                (otherwise?, then?)
            };
            with.contains(&unknown(subject)?)
                .then(|| format!("[{with}|{without}]"))
        }
        _ => unknown(value),
    }
}

/// Whether a test for a prefix on a made-up text holds, if the text lacks the prefix.
fn lacks_prefix(condition: &Value) -> Option<bool> {
    match condition.term()? {
        Term::Not(inner) => lacks_prefix(inner).map(|holds| !holds),
        _ => matches!(
            condition.call_of("HasPrefix")?,
            (_, [Value::Symbol(_), Value::Text(_)])
        )
        .then_some(false),
    }
}

/// The dotted path of a value inside a made-up argument.
pub fn path_in(value: &Value, symbol: &str) -> Option<String> {
    let (root, names) = value.chain();
    let base = root.object().and_then(|it| it.base.borrow().clone());
    (base.as_ref().unwrap_or(root).is_symbol(symbol) && !names.is_empty()).then(|| names.join("."))
}

/// A path as Crossplane writes it, without its indexes.
pub fn without_indexes(path: &str) -> String {
    let steps = path.split(['.', '[', ']']);
    Vec::from_iter(steps.filter(|it| !matches!(*it, "" | "0" | "*"))).join(".")
}
