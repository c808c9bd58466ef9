//! tofu makes each resource, and then an object asks for the same name and is deleted.
//! tofu's resource must be as it was.

use std::collections::BTreeSet;

use e2e::{read, repository, yaml};
use serde_json::json;
use support::glue::descriptor::Lookup;

use crate::bodies::{self, Phase};
use crate::findings::{Findings, Step};
use crate::oracle::Oracle;
use crate::ours::Ours;
use crate::servers::Service;
use crate::tofu::Plan;

const STOP: &str = "this object did not create it";

/// The types whose lookups come with the generator.
pub fn shipped() -> impl Iterator<Item = String> {
    let lookups = yaml(&read(&repository("codegen/src/facts/shipped.yaml")));
    Vec::from_iter(lookups.as_object().unwrap().keys().cloned()).into_iter()
}

pub fn try_all(service: Service) {
    let (waves, mut findings) = (bodies::waves(service), Findings::new(service));
    if waves.is_empty() {
        return;
    }
    let (world, all) = (service.start(), waves.concat());
    let mut oracle = Oracle::new(&world);
    oracle.apply(&waves, Phase::Before, &mut findings);

    let (mut ours, known) = (Ours::start(&world, &all), oracle.attributes());
    let mut keys = BTreeSet::new();
    for body in all
        .iter()
        .filter(|it| known.contains_key(&it.key) && it.has_what_it_needs(&known))
    {
        let spec = ours.spec(body, Phase::After, &known, &BTreeSet::new());
        match spec.and_then(|spec| ours.submit(body, json!({}), spec)) {
            Ok(()) => _ = keys.insert(body.key.clone()),
            Err(error) => findings.add(&body.key, Step::Taken, error),
        }
    }
    let outcomes = ours.settle(&keys);
    ours.delete(&keys);

    let (plans, shipped) = (oracle.plans(), BTreeSet::from_iter(shipped()));
    let mut stopped = 0;
    for body in all.iter().filter(|it| keys.contains(&it.key)) {
        let (outcome, lookup) = (&outcomes[&body.key], ours.variant(body).identity.lookup);
        let is_stopped = outcome.as_ref().is_err_and(|it| it.contains(STOP));
        stopped += usize::from(is_stopped);
        if outcome.as_ref().is_err_and(|it| it.contains("`unused`")) {
            findings.add(
                &body.key,
                Step::Taken,
                "a label is offered as its ID".into(),
            );
        }
        let must_stop = shipped.contains(&body.terraform_type) && lookup != Lookup::Needless;
        if plans[&body.key] != Plan::Nothing || must_stop && !is_stopped {
            let text = format!(
                "tofu plans {:?}, after {outcome:?} with {lookup:?}",
                plans[&body.key]
            );
            findings.add(&body.key, Step::Taken, text);
        }
    }
    drop(ours);
    findings.count("bodies", keys.len());
    findings.count("stopped by their lookups", stopped);
    findings.conclude(&all, &[Step::Taken]);
}
