//! The differences between two lists of CEL rules. Rules are told apart by their tokens.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::change::Change;
use super::class::Class;
use super::edit::{Edit, RuleText};
use crate::model::schema::{Keyword, Schema};

/// What makes two rules the same, whatever their spaces, comments and messages.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RuleTokens<'s> {
    tokens: Vec<&'s str>,
    also_on_creation: bool,
}

pub fn compare(path: &str, old: &Schema, new: &Schema) -> Vec<Change> {
    let (old, new) = (by_tokens(old), by_tokens(new));
    let removed: Vec<_> = old
        .iter()
        .filter(|(own, _)| !new.contains_key(own))
        .collect();
    let added: Vec<_> = new
        .iter()
        .filter(|(own, _)| !old.contains_key(own))
        .collect();
    match (removed.as_slice(), added.as_slice()) {
        ([], []) if old == new => Vec::new(),
        ([], []) => vec![Change::at(path, Class::Documentation, Edit::Reworded)],
        ([(before, from)], [(after, to)]) => {
            let class = Class::breaking_if(!only_gains_alternatives(before, after));
            let (from, to) = (text(from), text(to));
            vec![Change::at(path, class, Edit::RuleChanged { from, to })]
        }
        _ => {
            let mut changes = Vec::new();
            for (after, rule) in added {
                let mut earlier = removed.iter().take(MAX_COMPARED);
                let is_wider = earlier.any(|(before, _)| only_gains_alternatives(before, after));
                let edit = Edit::RuleAdded { rule: text(rule) };
                changes.push(Change::at(path, Class::breaking_if(!is_wider), edit));
            }
            for (_, rule) in removed {
                let edit = Edit::RuleRemoved { rule: text(rule) };
                changes.push(Change::at(path, Class::Safe, edit));
            }
            changes
        }
    }
}

/// How many removed rules an added one is tried against. Past them it counts as a break.
const MAX_COMPARED: usize = 32;

fn by_tokens(schema: &Schema) -> BTreeMap<RuleTokens<'_>, &Value> {
    let mut rules = BTreeMap::new();
    for rule in schema.list_of(Keyword::Validations) {
        let key = RuleTokens {
            tokens: tokens(rule["rule"].as_str().unwrap_or_default()),
            also_on_creation: rule["optionalOldSelf"] == true,
        };
        rules.insert(key, rule);
    }
    rules
}

fn text(rule: &Value) -> RuleText {
    let lines = rule["rule"].as_str().unwrap_or_default().lines();
    RuleText {
        expression: lines.map(str::trim).collect::<Vec<_>>().join(" "),
        also_on_creation: rule["optionalOldSelf"] == true,
    }
}

fn tokens(expression: &str) -> Vec<&str> {
    static TOKEN: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        Regex::new(
            r#"(?xs)
              //[^\n]*                                                # a comment
            | [bB]?[rR] (?: """.*?""" | '''.*?''' | "[^"]*" | '[^']*' ) # a raw string
            | [bB]? (?: """(?:\\.|[^\\])*?""" | '''(?:\\.|[^\\])*?'''
                      | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' )        # a string
            | [0-9A-Za-z_]+ | \|\| | \S"#,
        )
    });
    let Ok(token) = &*TOKEN else {
        return vec![expression];
    };
    let all = token.find_iter(expression).map(|found| found.as_str());
    all.filter(|token| !token.starts_with("//")).collect()
}

/// `a || b` takes whatever `a` took, even where `b` fails, since CEL's `||` forgives an error.
fn only_gains_alternatives(old: &RuleTokens, new: &RuleTokens) -> bool {
    // Without `oldSelf`, a rule runs on creation too.
    let is_transition = |rule: &RuleTokens| rule.tokens.contains(&"oldSelf");
    old.also_on_creation == new.also_on_creation
        && is_transition(old) == is_transition(new)
        && alternatives(&old.tokens).is_subset(&alternatives(&new.tokens))
}

/// The operands of the outermost `||`.
fn alternatives<'t>(tokens: &'t [&'t str]) -> BTreeSet<&'t [&'t str]> {
    let mut found = BTreeSet::new();
    let (mut depth, mut start) = (0, 0);
    for (index, token) in tokens.iter().enumerate() {
        match *token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            // A conditional binds more loosely, so the whole is one operand.
            "?" if depth == 0 => return BTreeSet::from([tokens]),
            "||" if depth == 0 => {
                found.insert(&tokens[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    found.insert(&tokens[start..]);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(old: &str, new: &str) -> Vec<Class> {
        let [old, new] = [old, new].map(|rule| {
            Schema::any().with(Keyword::Validations, serde_json::json!([{ "rule": rule }]))
        });
        let changes = compare("", &old, &new);
        changes.iter().map(|change| change.class).collect()
    }

    #[test]
    fn spaces_and_comments_mean_nothing_outside_strings() {
        let reworded = [Class::Documentation];
        assert_eq!(classes("self.a>1", "self.a > 1 // why\n"), reworded);
        assert_eq!(classes(r"r'\' == self", r"r'\'==self"), reworded);
        for (old, new) in [
            ("self == 'a b'", "self == 'a  b'"),
            ("self == 'h://a'", "self == 'h://b'"),
            (r#"self == "\" a""#, r#"self == "\"a""#),
            ("self == '''a\n b'''", "self == '''a\nb'''"),
        ] {
            assert_eq!(classes(old, new), [Class::Breaking], "{new}");
        }
    }

    #[test]
    fn only_a_further_alternative_is_known_to_be_wider() {
        assert_eq!(classes("a || b", "b || c || a"), [Class::Safe]);
        for new in [
            "a",
            "(a || b) && c",
            "a || b || c ? d : e",
            "a || b || oldSelf",
        ] {
            assert_eq!(classes("a || b", new), [Class::Breaking], "{new}");
        }
    }
}
