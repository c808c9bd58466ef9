//! Finding a resource with no state to go by, beside tofu's import.

use std::collections::{BTreeMap, BTreeSet};

use e2e::running::EXTERNAL_NAME;
use serde_json::json;

use crate::bodies::{Body, Phase};
use crate::findings::{Findings, Step};
use crate::oracle::Oracle;
use crate::ours::Ours;
use crate::servers::World;
use crate::tofu::Plan;

/// Objects take over what tofu has made.
pub fn adopt(
    world: &World,
    oracle: &Oracle,
    waves: &[Vec<Body>],
    imports: &BTreeMap<String, Plan>,
    findings: &mut Findings,
) {
    let (mut ours, known) = (Ours::start(world, &waves.concat()), oracle.attributes());
    let mut ready = BTreeSet::new();
    for wave in waves {
        let mut keys = BTreeSet::new();
        let importable = wave.iter().filter(|it| imports.contains_key(&it.key));
        for body in importable.filter(|it| it.has_what_it_needs(&known)) {
            let annotations = json!({ EXTERNAL_NAME: body.external_name(&known) });
            let spec = ours.spec(body, Phase::After, &known, &ready);
            match spec.and_then(|spec| ours.submit(body, annotations, spec)) {
                Ok(()) => _ = keys.insert(body.key.clone()),
                Err(error) => findings.add(&body.key, Step::Adopt, error),
            }
        }
        ready.extend(judge_import(
            &mut ours,
            &keys,
            imports,
            Step::Adopt,
            findings,
        ));
    }
    findings.count("adopted", ready.len());
    for key in ours.rewritten() {
        findings.add(&key, Step::Adopt, "its spec was written to".into());
    }
    for (key, plan) in oracle.plans() {
        if plan != Plan::Nothing {
            findings.add_harm(&key, Step::Adopt, format!("tofu now plans {plan:?}"));
        }
    }
}

/// We may update where tofu would, and stop where it would replace. Gives the keys of the ready.
pub fn judge_import(
    ours: &mut Ours,
    keys: &BTreeSet<String>,
    imports: &BTreeMap<String, Plan>,
    step: Step,
    findings: &mut Findings,
) -> BTreeSet<String> {
    let mut ready = BTreeSet::new();
    for (key, outcome) in ours.settle(keys) {
        match outcome {
            Ok(()) => _ = ready.insert(key),
            Err(_) if matches!(imports[&key], Plan::Replace(_)) => {}
            Err(error) => findings.add(&key, step, error),
        }
    }
    for (key, writes) in ours.writes() {
        let may_update = imports.get(&key).is_some_and(|it| *it != Plan::Nothing);
        if !may_update || writes.iter().any(|it| !it.starts_with("Updated")) {
            findings.add_harm(&key, step, writes.join("; "));
        }
    }
    ready
}
