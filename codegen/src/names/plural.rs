//! English plurals. The table is ours, because a library's upgrade must never rename a CRD.

use heck::ToSnakeCase;

const IRREGULAR: [(&str, &str); 8] = [
    ("alias", "aliases"),
    ("analysis", "analyses"),
    ("child", "children"),
    ("criterion", "criteria"),
    ("index", "indices"),
    ("matrix", "matrices"),
    ("person", "people"),
    ("vertex", "vertices"),
];
const UNCHANGED: [&str; 5] = ["equipment", "information", "media", "metadata", "series"];

/// The lower-case plural of a kind. Irregular forms match the whole last word, never a suffix.
pub fn plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    let words = kind.to_snake_case();
    let last = words.rsplit('_').next().unwrap_or_default();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| singular.ends_with(ending));
    let replaced =
        |old: &str, new: &str| format!("{}{new}", singular.strip_suffix(old).unwrap_or(&singular));
    match IRREGULAR.iter().find(|(word, _)| *word == last) {
        Some((word, plural)) => replaced(word, plural),
        None if UNCHANGED.contains(&last) => singular,
        None if kind.ends_with('S') || ends_in(&["ss", "us", "sh", "ch", "x"]) => {
            replaced("", "es")
        }
        None if ends_in(&["s"]) => singular,
        None if ends_in(&["y"]) && !ends_in(&["ay", "ey", "iy", "oy", "uy"]) => {
            replaced("y", "ies")
        }
        None => replaced("", "s"),
    }
}

#[test]
fn plurals_follow_the_last_word() {
    let kinds = [
        "Policy",
        "Gateway",
        "Address",
        "Settings",
        "DNS",
        "KeyAlias",
        "Index",
        "FunctionBuild",
        "Fleet",
        "Reindex",
        "ProjectMetadata",
    ];
    let plurals = [
        "policies",
        "gateways",
        "addresses",
        "settings",
        "dnses",
        "keyaliases",
        "indices",
        "functionbuilds",
        "fleets",
        "reindexes",
        "projectmetadata",
    ];
    assert_eq!(kinds.map(plural), plurals);
}
