//! The relations that a provider's errors seem to state.

use crate::commands::probe::fields::{FieldId, Fields};
use crate::tfplugin::Diagnostic;

/// A relation that is not yet confirmed.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guess {
    AtLeastOne(Vec<FieldId>),
    AtMostOne(Vec<FieldId>),
    /// The first needs the second.
    Requires(FieldId, FieldId),
}

#[derive(Clone, Copy)]
enum Meaning {
    AtLeastOne,
    AtMostOne,
    /// The field that the error is about needs each one that is listed.
    NeedsAll,
    /// Each one that is listed needs the others.
    Together,
}

/// What comes before a list of fields, what ends the list, and what that means. The first that
/// matches counts.
const LISTS: [(&str, &str, Meaning); 10] = [
    ("only one of `", "`", Meaning::AtMostOne),
    (": one of `", "`", Meaning::AtLeastOne),
    (": all of `", "`", Meaning::NeedsAll),
    (
        "No attribute specified when one (and only one) of [",
        "] is",
        Meaning::AtLeastOne,
    ),
    (
        "attributes specified when one (and only one) of [",
        "] is",
        Meaning::AtMostOne,
    ),
    (
        "At least one attribute out of [",
        "] must",
        Meaning::AtLeastOne,
    ),
    (
        "At least one of these attributes must be configured: [",
        "]",
        Meaning::AtLeastOne,
    ),
    (
        "These attributes cannot be configured together: [",
        "]",
        Meaning::AtMostOne,
    ),
    (
        "These attributes must be configured together: [",
        "]",
        Meaning::Together,
    ),
    (EXACTLY_ONE, "]", Meaning::AtMostOne),
];
/// The framework words too few and too many alike, and only the summary tells them apart.
const EXACTLY_ONE: &str = "Exactly one of these attributes must be configured: [";

/// `None` if the error is about something else. A relation with a field that is not known is none.
pub fn guesses(error: &Diagnostic, fields: &Fields) -> Option<Vec<Guess>> {
    let text = match error.detail.as_str() {
        "" => &error.summary,
        detail => detail,
    };
    let find = |path: &str| find(path, fields);
    if let Some((own, other)) = text.split_once(": conflicts with ") {
        return Some(conflict(find(own), find(other)));
    }
    if let Some((other, own)) = pair(text, " cannot be specified when ") {
        return Some(conflict(find(own), find(other)));
    }
    if let Some((other, own)) = pair(text, " must be specified when ") {
        let both = find(own).zip(find(other));
        return Some(
            both.map(|(a, b)| Guess::Requires(a, b))
                .into_iter()
                .collect(),
        );
    }

    let (start, end, mut meaning) = LISTS.into_iter().find(|(it, ..)| text.contains(it))?;
    if start == EXACTLY_ONE && error.summary.starts_with("Missing") {
        meaning = Meaning::AtLeastOne;
    }
    let (before, rest) = text.split_once(start)?;
    let list = match end {
        "`" => rest.split_once(end)?.0,
        _ => rest.rsplit_once(end)?.0,
    };
    let list = without_brackets(list);
    // The framework leaves the field itself out of some lists, and starts relative paths with it.
    let own = match (before.strip_prefix('"'), list.split_once(".<")) {
        (Some(key), _) => key.split('"').next().and_then(find),
        (None, Some((head, _))) => head.rsplit(',').next().and_then(find),
        (None, None) => fields.find(error.path.attributes()),
    };
    let own = own.filter(|id| fields[*id].depth > 0);
    let listed: Option<Vec<FieldId>> = list.split(',').map(find).collect();
    Some(listed.map_or_else(Vec::new, |listed| stated(meaning, own, listed)))
}

fn stated(meaning: Meaning, own: Option<FieldId>, mut group: Vec<FieldId>) -> Vec<Guess> {
    group.extend(own);
    group.sort_unstable();
    group.dedup();
    let needs = |own: FieldId| {
        let others = group.iter().filter(move |other| **other != own);
        others.map(move |other| Guess::Requires(own, *other))
    };
    match meaning {
        Meaning::AtLeastOne => vec![Guess::AtLeastOne(group)],
        Meaning::AtMostOne => vec![Guess::AtMostOne(group)],
        Meaning::NeedsAll => own.into_iter().flat_map(needs).collect(),
        Meaning::Together => group.iter().copied().flat_map(needs).collect(),
    }
}

fn conflict(own: Option<FieldId>, other: Option<FieldId>) -> Vec<Guess> {
    other.map_or_else(Vec::new, |other| {
        stated(Meaning::AtMostOne, own, vec![other])
    })
}

/// The two paths in `Attribute "b" MIDDLE "a" is specified`.
fn pair<'t>(text: &'t str, middle: &str) -> Option<(&'t str, &'t str)> {
    let paths = text.strip_prefix("Attribute ")?.trim_end_matches('.');
    paths.strip_suffix(" is specified")?.split_once(middle)
}

/// Reads `a.0.b`, and `a[0].c.<.b`, in which `<` is the parent.
fn find(path: &str, fields: &Fields) -> Option<FieldId> {
    let path = without_brackets(path.trim().trim_matches('"'));
    let mut steps = Vec::new();
    for step in path.split('.') {
        match step {
            "<" => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    let is_index = |step: &&str| step.bytes().all(|byte| byte.is_ascii_digit());
    fields.find(steps.into_iter().filter(|step| !is_index(step)))
}

/// Each `[...]`, which may hold a whole item of a set, becomes the step `.0`.
fn without_brackets(text: &str) -> String {
    let mut plain = String::new();
    let mut depth = 0_usize;
    for character in text.chars() {
        match character {
            '[' if depth == 0 => {
                plain.push_str(".0");
                depth = 1;
            }
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 => plain.push(character),
            _ => {}
        }
    }
    plain
}
