//! While several versions are served, each must admit what conversion makes of the others' objects.
//!
//! Otherwise an object could be read through a version and never written back. So a schema stops
//! requiring a field that a neighbour lets go unset. The controller still asks for it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::plan::Arrivals;
use super::version::ChainVersion;
use crate::lower::managed::cel::{self, Demand, RuleEffect};
use crate::model::schema::{Keyword, Schema};
use crate::text::child_path;

/// Makes `to` admit the objects that come from `from`.
pub fn relax(to: &mut ChainVersion, from: &ChainVersion, arrivals: &Arrivals) {
    let (given, their_rules) = guarantees(from);
    let is_met = |path: &str, demand: Demand| match arrivals.carried.get(path) {
        _ if arrivals.uncertain.contains(path) => false,
        Some(origin) => given.get(origin).is_some_and(|own| *own >= demand),
        // It is inside something that the other version lacks altogether.
        None => true,
    };
    let stays_put = |path: &String| {
        !arrivals.uncertain.contains(path) && arrivals.carried.get(path) == Some(path)
    };
    let ours = cel::recognise(to.descriptor, to.schema);
    let Some(spec) = to.schema.property_mut("spec") else {
        return;
    };
    let is_kept = |rule: &&Value| match ours.get(cel::expression(rule)) {
        Some(RuleEffect::Requires { path, demand }) => is_met(path, *demand),
        Some(RuleEffect::Relates { paths, .. }) => {
            their_rules.contains(cel::expression(rule)) && paths.iter().all(stays_put)
        }
        Some(RuleEffect::Fixes) | None => true,
    };
    let kept = spec.list_of(Keyword::Validations).iter().filter(is_kept);
    spec.set_list(Keyword::Validations, kept.cloned().collect());
    if let Some(inputs) = spec.property_mut("forProvider") {
        relax_required(inputs, "", &is_met);
    }
}

/// What a version requires of its inputs, by path, and the expressions of its rules.
fn guarantees(version: &ChainVersion) -> (HashMap<String, Demand>, HashSet<String>) {
    let (mut demands, mut expressions) = (HashMap::new(), HashSet::new());
    let Some(spec) = version.schema.property("spec") else {
        return (demands, expressions);
    };
    let ours = cel::recognise(version.descriptor, version.schema);
    for expression in spec
        .list_of(Keyword::Validations)
        .iter()
        .map(cel::expression)
    {
        if let Some(RuleEffect::Requires { path, demand }) = ours.get(expression) {
            demands.insert(path.clone(), *demand);
        }
        expressions.insert(expression.into());
    }
    if let Some(inputs) = spec.property("forProvider") {
        collect_required(inputs, "", &mut demands);
    }
    (demands, expressions)
}

fn collect_required(object: &Schema, path: &str, demands: &mut HashMap<String, Demand>) {
    for name in object
        .list_of(Keyword::Required)
        .iter()
        .filter_map(Value::as_str)
    {
        demands.insert(child_path(path, name), Demand::Itself);
    }
    for property in object.properties() {
        let path = child_path(path, &property.name);
        collect_required(property.schema.element(), &path, demands);
    }
}

/// `schema` may be a list, whose keys stay required: conversion leaves out a list that lacks them.
fn relax_required(schema: &mut Schema, path: &str, is_met: &impl Fn(&str, Demand) -> bool) {
    let keys = schema.list_of(Keyword::ListMapKeys).to_vec();
    let object = schema.element_mut();
    if object.support_type.is_some() {
        return;
    }
    let is_kept = |name: &&Value| {
        let own = child_path(path, name.as_str().unwrap_or_default());
        keys.contains(name) || is_met(&own, Demand::Itself)
    };
    let kept = object.list_of(Keyword::Required).iter().filter(is_kept);
    object.set_list(Keyword::Required, kept.cloned().collect());
    for property in object
        .properties
        .iter_mut()
        .flat_map(std::sync::Arc::make_mut)
    {
        relax_required(
            &mut property.schema,
            &child_path(path, &property.name),
            is_met,
        );
    }
}
