//! `provider plan` beside `tofu plan`, and beside what is then applied.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use support::glue::MASK;
use support::glue::descriptor::{Field, Layer, Secret};

const UNKNOWN: &str = "(known after apply)";

/// One object in the JSON of `provider plan`.
pub struct Shown(pub Value);

/// One place in a resource, in Terraform's form.
#[derive(Clone, Copy)]
struct Place<'a> {
    before: &'a Value,
    after: &'a Value,
    /// True if only an apply can tell, or else the same for the places inside.
    unknown: &'a Value,
    /// What the block says.
    stated: &'a Value,
}

impl Shown {
    pub fn action(&self) -> &str {
        self.0["action"].as_str().unwrap_or("Nothing")
    }

    /// `change` is that of `tofu show -json`, for a block with these arguments.
    pub fn agrees(
        &self,
        fields: &[Field],
        arguments: &Value,
        change: &Value,
    ) -> Result<(), String> {
        let actions = Vec::from_iter(items(&change["actions"]).iter().flat_map(Value::as_str));
        let place = Place {
            before: &change["before"],
            after: &change["after"],
            unknown: &change["after_unknown"],
            stated: arguments,
        };
        let (mut ours, mut theirs) = (self.paths(|_| true), place.changed_members(fields, ""));
        let action = match actions[..] {
            ["create"] => {
                // tofu also lists defaults and outputs, and we list only what the spec states.
                theirs.retain(|path| is_stated(fields, arguments, path));
                // Its JSON leaves out a write-only argument, which its text shows.
                let unstored = fields
                    .iter()
                    .filter(|it| it.secret == Some(Secret::WriteOnly));
                let names = unstored.map(|it| it.json_name.clone());
                theirs.extend(names.filter(|path| is_stated(fields, arguments, path)));
                "Create"
            }
            // tofu also calls it an update when only its marks of what is secret change.
            ["no-op" | "update"] if theirs.is_empty() => "Nothing",
            ["update"] => "Update",
            ["delete", "create"] => {
                let names = items(&change["replace_paths"]).iter().map(|it| &it[0]);
                let forcing = fields
                    .iter()
                    .filter(|field| names.clone().any(|name| *name == field.terraform_name));
                theirs = forcing.map(|it| it.json_name.clone()).collect();
                let forcing = self.paths(|it| it["forcesReplacement"] == true);
                ours = forcing.iter().map(|it| first_name(it).into()).collect();
                "Replace"
            }
            _ => return Err(format!("tofu plans {actions:?}")),
        };
        match (self.action(), &ours) == (action, &theirs) {
            true => Ok(()),
            false => Err(format!(
                "we show {} of {ours:?}, and tofu {action} of {theirs:?}. {}",
                self.action(),
                self.0["message"].as_str().unwrap_or_default()
            )),
        }
    }

    /// Whether `status.atProvider` now has each value that was shown. Gives how many it has.
    pub fn has_come_true(&self, observed: &Value) -> Result<usize, String> {
        let mut count = 0;
        for change in items(&self.0["changes"]) {
            let (path, to) = (change["path"].as_str().unwrap(), &change["to"]);
            if *to == MASK || *to == UNKNOWN {
                continue;
            }
            let found = at(observed, path);
            if !is_met(to, found) {
                return Err(format!("{path} was shown as {to}, and is {found}"));
            }
            count += 1;
        }
        Ok(count)
    }

    /// Whether it showed each of the block's arguments that differs between the two states.
    pub fn left_nothing_out(
        &self,
        fields: &[Field],
        arguments: &Value,
        [before, after]: [&Value; 2],
    ) -> Result<(), String> {
        let place = Place {
            before: &stated_part(before, arguments),
            after: &stated_part(after, arguments),
            unknown: &Value::Null,
            stated: arguments,
        };
        let shown = self.paths(|_| true);
        let is_shown = |path: &str| {
            shown
                .iter()
                .any(|it| is_within(it, path) || is_within(path, it))
        };
        let mut unshown = place.changed_members(fields, "");
        unshown.retain(|path| !is_shown(path));
        match unshown.is_empty() {
            true => Ok(()),
            false => Err(format!("{unshown:?} changed, and was not shown")),
        }
    }

    fn paths(&self, is_wanted: impl Fn(&Value) -> bool) -> BTreeSet<String> {
        let changes = items(&self.0["changes"]).iter().filter(|it| is_wanted(it));
        changes
            .map(|it| it["path"].as_str().unwrap().into())
            .collect()
    }
}

impl<'a> Place<'a> {
    fn inside(self, step: impl serde_json::value::Index + Copy) -> Self {
        Self {
            before: &self.before[step],
            after: &self.after[step],
            unknown: &self.unknown[step],
            stated: &self.stated[step],
        }
    }

    fn changed_members(self, fields: &[Field], prefix: &str) -> BTreeSet<String> {
        let changed = |field: &Field| {
            let path = format!("{prefix}{}", field.json_name);
            self.inside(field.terraform_name.as_str())
                .changed(field, &field.layers, path)
        };
        let fields = fields.iter().filter(|it| it.in_terraform());
        fields.flat_map(changed).collect()
    }

    /// By their Kubernetes names. A map differs by key and a list of blocks by item. An output that
    /// is known only after the apply is an effect of the change, and no part of it.
    fn changed(self, field: &Field, layers: &[Layer], path: String) -> BTreeSet<String> {
        if *self.unknown == true {
            return Some(path)
                .filter(|_| !self.stated.is_null())
                .into_iter()
                .collect();
        }
        if self.before == self.after
            || self.before.is_null() && *self.after == json!([]) && field.leaf.is_object()
        {
            return BTreeSet::new();
        }
        let has_members = field.leaf.is_object() && field.secret.is_none();
        match (layers, self.before, self.after) {
            ([], Value::Object(_), Value::Object(_)) if has_members => {
                self.changed_members(&field.fields, &format!("{path}."))
            }
            ([Layer::Map], Value::Object(old), Value::Object(new)) if field.secret.is_none() => {
                let keys = old.keys().chain(new.keys());
                let differing = keys.filter(|key| old.get(*key) != new.get(*key));
                differing
                    .map(|key| format!("{path}[{}]", json!(key)))
                    .collect()
            }
            (
                [layer @ (Layer::List | Layer::SingletonList)],
                Value::Array(old),
                Value::Array(new),
            ) if has_members && old.len() == new.len() => {
                let item = |index: usize| match layer {
                    Layer::List => {
                        self.inside(index)
                            .changed(field, &[], format!("{path}[{index}]"))
                    }
                    _ => self.inside(index).changed(field, &[], path.clone()),
                };
                (0..old.len()).flat_map(item).collect()
            }
            _ => [path].into(),
        }
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn first_name(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap()
}

fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// A state, less the members that the block leaves out. The first item of a list speaks for all.
fn stated_part(value: &Value, stated: &Value) -> Value {
    match (value, stated.get(0).unwrap_or(stated)) {
        (Value::Array(items), stated) => items.iter().map(|it| stated_part(it, stated)).collect(),
        (Value::Object(_), Value::Object(members)) => members
            .iter()
            .map(|(name, it)| (name, stated_part(&value[name], it)))
            .collect(),
        _ => value.clone(),
    }
}

fn is_stated(fields: &[Field], arguments: &Value, path: &str) -> bool {
    let mut named = fields.iter().filter(|it| it.json_name == first_name(path));
    named.any(|it| !arguments[&it.terraform_name].is_null())
}

/// The value at a path such as `rule[0].tags["a"]`.
fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    let steps = path.split(['.', '[', ']', '"']).filter(|it| !it.is_empty());
    steps.fold(value, |value, step| match step.parse::<usize>() {
        Ok(index) => &value[index],
        Err(_) => &value[step],
    })
}

/// A service may fill in members, reorder a set, lay JSON out anew, and give nothing for an empty value.
fn is_met(shown: &Value, found: &Value) -> bool {
    let json = |text: &str| serde_json::from_str::<Value>(text).ok();
    match (shown, found) {
        _ if shown == found || *shown == UNKNOWN || *shown == MASK => true,
        (Value::Object(members), _) => members.iter().all(|(key, it)| is_met(it, &found[key])),
        (Value::Array(wanted), _) => {
            let is_there = |it| items(found).iter().any(|found| is_met(it, found));
            wanted.len() == items(found).len() && wanted.iter().all(is_there)
        }
        (Value::String(shown), Value::String(found)) => json(shown)
            .zip(json(found))
            .is_some_and(|(shown, found)| is_met(&shown, &found)),
        (Value::Null, found) => [json!(""), json!([]), json!({})].contains(found),
        (shown, Value::Null) => *shown == "",
        _ => false,
    }
}

#[test]
fn a_plan_that_differs_is_noticed() {
    let field = |terraform_name: &str, json_name: &str, layers| Field {
        terraform_name: terraform_name.into(),
        json_name: json_name.into(),
        layers,
        ..Field::default()
    };
    let fields = [
        field("max_size", "maxSize", vec![]),
        field("tags", "tags", vec![Layer::Map]),
    ];
    let (before, after) = (
        json!({ "max_size": 1, "tags": { "a": "1" } }),
        json!({ "max_size": 2, "tags": { "a": "2" } }),
    );
    let change = json!({ "actions": ["update"], "before": before, "after": after });
    let changes = [
        json!({ "path": "maxSize", "to": 2 }),
        json!({ "path": "tags[\"a\"]", "to": "2" }),
    ];
    let shown = |action, changes| Shown(json!({ "action": action, "changes": changes }));
    let (whole, part) = (
        shown("Update", &changes[..]),
        shown("Update", &changes[1..]),
    );

    assert_eq!(whole.agrees(&fields, &after, &change), Ok(()));
    assert!(part.agrees(&fields, &after, &change).is_err());
    assert!(
        shown("Replace", &changes[..])
            .agrees(&fields, &after, &change)
            .is_err()
    );
    assert_eq!(
        whole.has_come_true(&json!({ "maxSize": 2, "tags": { "a": "2" } })),
        Ok(2)
    );
    assert!(
        whole
            .has_come_true(&json!({ "maxSize": 2, "tags": { "a": "1" } }))
            .is_err()
    );
    assert_eq!(
        whole.left_nothing_out(&fields, &after, [&before, &after]),
        Ok(())
    );
    assert!(
        part.left_nothing_out(&fields, &after, [&before, &after])
            .is_err()
    );
}
