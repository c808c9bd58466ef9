//! The checks that a CRD cannot make: required fields inside lists, fields that the chosen
//! variant lacks, and rival parents.

use std::collections::HashMap;

use serde_json::Value;

use super::descriptor::{Field, FieldReference, FieldSource, Leaf, Presence, Purpose};
use super::nesting::{FOR_PROVIDER, INIT_PROVIDER, Path, Step, each_leaf, member};
use super::{Error, Problem, Result, Subject, scalar};

impl Subject<'_> {
    /// Reports everything that is wrong with the spec.
    pub fn validate(&self) -> Result<()> {
        self.validate_merged(&self.merged().parameters)
    }

    pub(super) fn validate_merged(&self, parameters: &Value) -> Result<()> {
        let fields = &self.variant.fields;
        let mut check = Check {
            terraform_type: &self.variant.terraform_type,
            demands_members: !self.variant.handling.skips_validation,
            problems: Vec::new(),
        };
        let needs_inputs = self.policies()?.needs_inputs();
        check.members(
            fields,
            self.for_provider(),
            &FOR_PROVIDER,
            Field::in_parameters,
        );
        check.members(
            fields,
            self.init_provider(),
            &INIT_PROVIDER,
            Field::in_init_parameters,
        );
        check.required(fields, parameters, &FOR_PROVIDER, needs_inputs);
        check.one_parent(fields, &self.variant.parents, parameters);
        if check.problems.is_empty() {
            Ok(())
        } else {
            Err(Error::Invalid(check.problems))
        }
    }
}

struct Check<'a> {
    terraform_type: &'a str,
    /// Whether the required members of a nested object must be there. upjet's late initialisation
    /// writes a block without those that are `false` or zero.
    demands_members: bool,
    problems: Vec<Problem>,
}

type InStruct = fn(&Field) -> bool;

impl Check<'_> {
    fn members(&mut self, fields: &[Field], object: &Value, path: &Path, in_struct: InStruct) {
        let Value::Object(members) = object else {
            if !object.is_null() {
                self.problems.push(Problem::new(path, "must be an object"));
            }
            return;
        };
        let mut owners = HashMap::with_capacity(members.len());
        for field in fields.iter().filter(|field| in_struct(field)) {
            for key in field.keys().filter(|key| members.contains_key(*key)) {
                owners.entry(key).or_insert(field);
            }
        }
        for (key, value) in members.iter().filter(|(_, value)| !value.is_null()) {
            let path = path.member(key);
            match owners.get(key.as_str()) {
                None => self.unknown(&path),
                Some(field) if field.json_name != *key => self.alternatives(field, value, &path),
                Some(field) if field.secret.is_some() => {}
                Some(field) => {
                    let walk = each_leaf(&field.layers, value, &path, &mut |leaf, path| {
                        self.leaf(field, leaf, path, in_struct);
                    });
                    self.problems.extend(walk.err());
                    self.secret_keys(field, value, &path);
                }
            }
        }
    }

    fn secret_keys(&mut self, map: &Field, entries: &Value, path: &Path) {
        for key in map
            .secret_keys
            .iter()
            .filter(|key| member(entries, key).is_some())
        {
            let path = path.then(Step::Key(key));
            self.problems.push(Problem::new(
                path,
                "is a secret; give it through its SecretRef",
            ));
        }
    }

    fn leaf(&mut self, field: &Field, value: &Value, path: &Path, in_struct: InStruct) {
        let expected = match (field.leaf, value) {
            (Leaf::Block | Leaf::Nested | Leaf::Object, _) => {
                return self.members(&field.fields, value, path, in_struct);
            }
            (_, Value::Null)
            | (Leaf::Dynamic | Leaf::Opaque, _)
            | (Leaf::String, Value::String(_))
            | (Leaf::Bool, Value::Bool(_))
            | (Leaf::Number, Value::Number(_)) => return,
            (Leaf::Integer, Value::Number(number)) if scalar::whole(number).is_some() => return,
            // A linked number may hold the text that stands in for an unresolved value.
            (Leaf::Number | Leaf::Integer | Leaf::Bool, Value::String(_))
                if field.reference.is_some() =>
            {
                return;
            }
            (Leaf::String, _) => "a string",
            (Leaf::Bool, _) => "true or false",
            (Leaf::Number, _) => "a number",
            (Leaf::Integer, _) => "a whole number",
        };
        self.problems
            .push(Problem::new(path, format!("must be {expected}")));
    }

    fn alternatives(&mut self, field: &Field, value: &Value, path: &Path) {
        let Some(FieldReference::OneOf {
            targets, literals, ..
        }) = field.reference.as_deref()
        else {
            return;
        };
        let is_member = |key: &String| {
            targets
                .iter()
                .any(|to| to.ref_key == *key || to.selector_key == *key)
                || literals.iter().any(|literal| literal.key == *key)
        };
        let walk = each_leaf(&field.layers, value, path, &mut |choice, path| match choice
            .as_object()
        {
            Some(members) if members.len() == 1 => {
                members
                    .keys()
                    .filter(|key| !is_member(key))
                    .for_each(|key| self.unknown(&path.member(key)));
            }
            _ => self
                .problems
                .push(Problem::new(path, "must have exactly one member")),
        });
        self.problems.extend(walk.err());
    }

    fn unknown(&mut self, path: &Path) {
        self.problems.push(Problem::new(
            path,
            format!("is not an input of {}", self.terraform_type),
        ));
    }

    fn required(&mut self, fields: &[Field], object: &Value, path: &Path, needs_inputs: bool) {
        let is_set = |field: &Field| field.keys().any(|key| member(object, key).is_some());
        for field in fields {
            let is_alias = |other: &&Field| matches!(other.purpose.as_deref(), Some(Purpose::AliasOf(name)) if *name == field.terraform_name);
            if !is_set(field)
                && let Some(message) = why_missed(field, needs_inputs)
                && !fields.iter().filter(is_alias).any(is_set)
            {
                self.problems
                    .push(Problem::new(path.member(&field.json_name), message));
            }
            if field.fields.is_empty() || field.secret.is_some() || !self.demands_members {
                continue;
            }
            if let Some(value) = member(object, &field.json_name) {
                // A collection of the wrong kind has been reported with the members.
                each_leaf(
                    &field.layers,
                    value,
                    &path.member(&field.json_name),
                    &mut |item, path| {
                        self.required(&field.fields, item, path, needs_inputs);
                    },
                )
                .ok();
            }
        }
    }

    fn one_parent(&mut self, fields: &[Field], parents: &[String], parameters: &Value) {
        if parents.len() < 2 {
            return;
        }
        let is_set = |field: &&Field| field.keys().any(|key| scalar::is_filled(&parameters[key]));
        let mut set = fields
            .iter()
            .filter(|field| parents.contains(&field.terraform_name))
            .filter(is_set);
        if let (Some(first), Some(second)) = (set.next(), set.next()) {
            let message = format!("and {} both name a parent; keep one", second.json_name);
            self.problems
                .push(Problem::new(FOR_PROVIDER.member(&first.json_name), message));
        }
    }
}

/// What is wrong, if anything, when the spec does not set a field.
fn why_missed(field: &Field, needs_inputs: bool) -> Option<String> {
    let is_supplied = field.default.is_some() || field.fallback.is_some();
    let is_demanded = needs_inputs || field.needed_by_id || field.is_always_needed();
    if !field.is_required() || is_supplied || !is_demanded {
        return None;
    }
    if field.in_parameters() {
        let others: Vec<_> = field.reference_keys().collect();
        return Some(match others.as_slice() {
            [] => "is a required parameter".into(),
            others => format!("or {} is required", others.join(" or ")),
        });
    }
    let is_cut_off = field.presence == Presence::ReadOnly
        || field.source == FieldSource::Ignored && !field.implied;
    is_cut_off.then(|| {
        format!(
            "is missing: the provider requires `{}`, which the mapping does not let an object set, so this kind can only observe",
            field.terraform_name
        )
    })
}
