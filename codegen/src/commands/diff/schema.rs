//! The differences between two schemas, field by field.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::{Cause, Change, Class, keywords};
use crate::lower::rust_types::{KindOrigin, is_same_sort};
use crate::model::schema::{Keyword, Schema};

/// A change, with the schemas that it is about.
pub struct Finding<'s> {
    pub change: Change,
    pub old: Option<&'s Schema>,
    pub new: Option<&'s Schema>,
}

pub fn compare<'s>(old: &'s Schema, new: &'s Schema, origin: KindOrigin) -> Vec<Finding<'s>> {
    let needed: [HashSet<_>; 2] = [old, new].map(|root| {
        let rules = root
            .property("spec")
            .filter(|_| origin == KindOrigin::Terraform)
            .map_or(&[][..], |spec| spec.list_of(Keyword::Validations));
        rules.iter().filter_map(required_path).collect()
    });
    let mut walk = Walk {
        origin,
        needs_differ: needed[0] != needed[1],
        needed,
        findings: Vec::new(),
    };
    walk.schema("", old, new);
    walk.findings
}

/// The field that one of our own "required" rules is about.
fn required_path(rule: &Value) -> Option<&str> {
    let message = rule["message"].as_str().filter(|_| {
        rule["rule"]
            .as_str()
            .is_some_and(|rule| rule.starts_with("!('*' in "))
    })?;
    let paths = message
        .strip_suffix(" is a required parameter")
        .or(message.strip_suffix(" is required"))?;
    paths.split([',', ' ']).next()
}

struct Walk<'s> {
    origin: KindOrigin,
    /// The paths that a CEL rule requires, before and after.
    needed: [HashSet<&'s str>; 2],
    /// Then even an unchanged subtree may hold a change.
    needs_differ: bool,
    findings: Vec<Finding<'s>>,
}

impl<'s> Walk<'s> {
    fn found(
        &mut self,
        path: &str,
        (class, cause, detail): keywords::Verdict,
        old: Option<&'s Schema>,
        new: Option<&'s Schema>,
    ) {
        self.findings.push(Finding {
            change: Change::new(class, cause, path, detail),
            old,
            new,
        });
    }

    fn schema(&mut self, path: &str, old: &'s Schema, new: &'s Schema) {
        let (before, after) = (shape(old), shape(new));
        if before != after {
            return self.found(
                path,
                (
                    Class::Breaking,
                    Cause::TypeChanged,
                    format!("type changed from {before} to {after}"),
                ),
                Some(old),
                Some(new),
            );
        }
        let start = self.findings.len();
        if old.description != new.description {
            self.found(
                path,
                (Class::Documentation, Cause::Reworded, String::new()),
                None,
                None,
            );
        }
        if old.keywords != new.keywords {
            let all = BTreeSet::from_iter(
                old.keywords
                    .iter()
                    .chain(&new.keywords)
                    .map(|(keyword, _)| *keyword),
            );
            for verdict in all
                .into_iter()
                .filter_map(|keyword| keywords::judge(keyword, old, new))
                .chain(self.rules(old, new))
            {
                self.found(path, verdict, Some(old), Some(new));
            }
        }
        for (old, new) in [(&old.items, &new.items), (&old.values, &new.values)] {
            if let (Some(old), Some(new)) = (old, new) {
                self.schema(path, old, new);
            }
        }
        self.properties(path, old, new);
        // A harmless change to the schema can still give the field another Rust type.
        if !is_same_sort(old, new) {
            let own = self.findings[start..]
                .iter_mut()
                .map(|finding| &mut finding.change);
            if let Some(change) = own
                .filter(|change| change.class <= Class::Safe)
                .min_by_key(|change| change.class)
            {
                change.class = change.class.min(Class::Rust);
            }
        }
    }

    fn properties(&mut self, parent: &str, old: &'s Schema, new: &'s Schema) {
        for name in BTreeSet::from_iter(
            old.properties()
                .iter()
                .chain(new.properties())
                .map(|property| property.name.as_str()),
        ) {
            let path = if parent.is_empty() {
                name.into()
            } else {
                format!("{parent}.{name}")
            };
            let (before, after) = (old.property(name), new.property(name));
            let has_default = after.is_some_and(|after| after.has(Keyword::Default));
            let was_required = old.requires(name) || self.needed[0].contains(path.as_str());
            let is_required = new.requires(name) || self.needed[1].contains(path.as_str());
            // OpenAPI's `required` also binds objects that only observe, which the rule lets through.
            let is_stricter = (is_required && !was_required
                || new.requires(name) && !old.requires(name))
                && !has_default;
            let verdict = match (before, after) {
                (_, None) => Some((Class::Breaking, Cause::FieldRemoved, "removed")),
                (None, _) if is_stricter => {
                    Some((Class::Breaking, Cause::NewlyRequired, "added, and required"))
                }
                (None, Some(after))
                    if old.keeps_unknown() && !parent.is_empty() && after.json_type.is_some() =>
                {
                    Some((
                        Class::Breaking,
                        Cause::Narrowed,
                        "added, where any value was kept before",
                    ))
                }
                (None, _) => Some((Class::Safe, Cause::FieldAdded, "added")),
                _ if is_stricter => Some((Class::Breaking, Cause::NewlyRequired, "now required")),
                // An imported kind's field gains an `Option`; a managed kind's has one anyway.
                _ if was_required && !is_required => Some((
                    if self.origin == KindOrigin::Imported {
                        Class::Rust
                    } else {
                        Class::Safe
                    },
                    Cause::NoLongerRequired,
                    "no longer required",
                )),
                _ => None,
            };
            if let Some((class, cause, detail)) = verdict {
                self.found(&path, (class, cause, detail.into()), before, after);
            }
            if let (Some(before), Some(after)) = (before, after)
                && (before != after || self.needs_differ)
            {
                self.schema(&path, before, after);
            }
        }
    }

    /// Rules are told apart by their expressions. Ours are reported with their fields.
    fn rules(&self, old: &Schema, new: &Schema) -> Vec<keywords::Verdict> {
        let is_ours = |rule: &Value| {
            let is_kept_rule = rule["message"]
                .as_str()
                .is_some_and(|message| message.ends_with(" is immutable and cannot be removed"));
            self.origin == KindOrigin::Terraform && (required_path(rule).is_some() || is_kept_rule)
        };
        let [old, new] = [old, new].map(|schema| {
            Vec::from_iter(
                schema
                    .list_of(Keyword::Validations)
                    .iter()
                    .filter(|rule| !is_ours(rule)),
            )
        });
        let expression = |rule: &Value| {
            let text = Vec::from_iter(
                rule["rule"]
                    .as_str()
                    .unwrap_or_default()
                    .lines()
                    .map(str::trim),
            )
            .join(" ");
            if rule["optionalOldSelf"] == true {
                text + " (also on creation)"
            } else {
                text
            }
        };
        let [before, after] = [&old, &new]
            .map(|rules| BTreeSet::from_iter(rules.iter().map(|rule| expression(rule))));
        let (added, removed) = (
            Vec::from_iter(after.difference(&before)),
            Vec::from_iter(before.difference(&after)),
        );
        match (added.as_slice(), removed.as_slice()) {
            ([], []) if old.iter().all(|rule| new.contains(rule)) => Vec::new(),
            ([], []) => vec![(Class::Documentation, Cause::Reworded, String::new())],
            ([added], [removed]) => vec![(
                Class::Breaking,
                Cause::RuleAdded,
                format!("rule changed from `{removed}` to `{added}`"),
            )],
            _ => {
                let added = added.iter().map(|rule| {
                    (
                        Class::Breaking,
                        Cause::RuleAdded,
                        format!("rule `{rule}` added"),
                    )
                });
                added
                    .chain(removed.iter().map(|rule| {
                        (
                            Class::Safe,
                            Cause::RuleRemoved,
                            format!("rule `{rule}` removed"),
                        )
                    }))
                    .collect()
            }
        }
    }
}

/// The type, without telling objects apart.
pub fn shape(schema: &Schema) -> String {
    match (&schema.items, &schema.values, schema.support_type) {
        (Some(items), ..) => format!("list of {}", shape(items)),
        (_, Some(values), _) => format!("map of {}", shape(values)),
        (.., Some(_)) => "object".into(),
        _ => schema.type_label(),
    }
}
