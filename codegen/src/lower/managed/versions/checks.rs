//! The rules of one version that a value from the other might break.

use std::collections::HashSet;

use serde_json::Value;

use crate::glue::descriptor::{Constraints, Field};
use crate::lower::pattern::Pattern;
use crate::model::schema::{Keyword, Schema};

/// The rules of `to` that `from` does not imply. `from` is `None` for free-form JSON.
///
/// `items_change` says whether a list's items are rewritten, which can change their keys.
pub fn unimplied(
    from: Option<&Schema>,
    to: &Schema,
    field: &Field,
    items_change: bool,
) -> Constraints {
    let anything = Schema::default();
    let from = from.unwrap_or(&anything);
    let (old, new) = (from.element(), to.element());
    let count = |value: Option<&Value>| u32::try_from(value?.as_u64()?).ok();
    let number = |value: Option<&Value>| value?.as_number().cloned();
    let differing = |keyword| Some(new.get(keyword)).filter(|own| *own != old.get(keyword));
    let format = field
        .constraints
        .as_ref()
        .and_then(|own| own.format.clone());
    let pattern = differing(Keyword::Pattern).and_then(Value::as_str);

    let mut rules = Constraints {
        allowed: unimplied_enum(old, new),
        pattern: pattern.map(String::from),
        portable_pattern: pattern
            .and_then(|text| Pattern::new(text).ok()?.portable_if_needed(text)),
        format: format.filter(|own| !own.shape.is_empty() && differing(Keyword::Format).is_some()),
        minimum: number(raised(old, new, Keyword::Minimum)),
        maximum: number(lowered(old, new, Keyword::Maximum)),
        min_length: count(raised(old, new, Keyword::MinLength)),
        max_length: count(lowered(old, new, Keyword::MaxLength)),
        min_items: count(raised(from, to, Keyword::MinItems)),
        max_items: count(lowered(from, to, Keyword::MaxItems)),
        ..Constraints::default()
    };
    // One value makes a list of one.
    if from.json_type.is_some() && from.items.is_none() {
        rules.min_items = rules.min_items.filter(|least| *least > 1);
        rules.max_items = None;
    }
    if items_change || from.get(Keyword::ListMapKeys) != to.get(Keyword::ListMapKeys) {
        let keys = to.list_of(Keyword::ListMapKeys).iter();
        rules.list_map_keys = keys.filter_map(|key| Some(key.as_str()?.into())).collect();
    }
    rules
}

fn unimplied_enum(from: &Schema, to: &Schema) -> Vec<Value> {
    let allowed: HashSet<&Value> = to.list_of(Keyword::Enum).iter().collect();
    let had = from.list_of(Keyword::Enum);
    if !had.is_empty() && had.iter().all(|value| allowed.contains(value)) {
        return Vec::new();
    }
    to.list_of(Keyword::Enum).to_vec()
}

/// The lower bound of `to`, if `from` has none or a lower one.
fn raised<'s>(from: &Schema, to: &'s Schema, keyword: Keyword) -> Option<&'s Value> {
    let (old, new) = (from.get(keyword).as_f64(), to.get(keyword).as_f64()?);
    old.is_none_or(|old| old < new).then(|| to.get(keyword))
}

/// The same for an upper bound.
fn lowered<'s>(from: &Schema, to: &'s Schema, keyword: Keyword) -> Option<&'s Value> {
    let (old, new) = (from.get(keyword).as_f64(), to.get(keyword).as_f64()?);
    old.is_none_or(|old| old > new).then(|| to.get(keyword))
}
