//! Runs the real `decide` and `conclude` through every state of a small world.
//!
//! The world has two objects, two places, two names and a stranger. People edit, delete, approve
//! and restore. The objects' passes interleave, and at each of their steps the provider may crash,
//! or the step may be refused or lose its reply. [`Scenario::budget`] bounds how many such
//! disturbances one history has. Approvals, passes and the passing of time are free.
//!
//! What it takes for granted, because no controller could tell otherwise:
//! - A stranger does not make a resource between our look and our create, nor under a name that an
//!   object has a record of. Its values differ from ours.
//! - Under one address, a resource of another account differs from ours in some value, such as its
//!   ARN. Under another address it may be exactly alike.
//! - A create on a name whose resource is not visible yet is refused.

mod explore;
mod faults;
mod pass;
mod people;
mod promises;
mod world;

use lifecycle::{Allowed, Ids, ReplacePolicy, UpdatePolicy};

use explore::explore;
use world::{Rules, Scenario, Start};

/// `CHECK_BUDGET` raises it, for a longer run.
const BUDGET: u8 = 2;
const MORE_WHEN_ALONE: u8 = 2;

fn scenarios(budget: u8) -> Vec<Scenario> {
    let policies = [
        (UpdatePolicy::Automatic, ReplacePolicy::Refused),
        (UpdatePolicy::Automatic, ReplacePolicy::Automatic),
        (UpdatePolicy::Approved, ReplacePolicy::Approved),
    ];
    let mut all = Vec::new();
    for ids in [Ids::OfInputs, Ids::Searchable, Ids::Assigned] {
        for (update, replace) in policies {
            for start in [
                Start::Alone,
                Start::Blind,
                Start::Apart,
                Start::OneName,
                Start::Inherited,
            ] {
                let allowed = Allowed {
                    create: true,
                    delete: true,
                    adopt: false,
                    update,
                    replace,
                };
                all.push(Scenario {
                    ids,
                    allowed,
                    start,
                    budget: budget
                        + if start == Start::Alone {
                            MORE_WHEN_ALONE
                        } else {
                            0
                        },
                });
            }
        }
    }
    all
}

#[test]
fn nothing_is_duplicated_harmed_or_lost_and_every_stop_has_a_way_out() {
    let budget = std::env::var("CHECK_BUDGET").map_or(BUDGET, |it| it.parse().unwrap());
    let mut states = 0;
    for scenario in scenarios(budget) {
        match explore(scenario, Rules::REAL) {
            Ok(count) => states += count,
            Err(history) => panic!("{scenario:?}\n{history}"),
        }
    }
    let alone = budget + MORE_WHEN_ALONE;
    println!("{states} states: up to {budget} disturbances with two objects, and {alone} with one");
}

#[test]
fn each_known_fault_is_found_when_it_is_put_back() {
    for (name, rules, broken) in faults::ALL {
        // The small worlds go first, since most faults show there.
        let mut histories = (1..=BUDGET)
            .flat_map(scenarios)
            .filter_map(|scenario| explore(scenario, rules).err());
        let history = histories.next();
        let history = history.unwrap_or_else(|| panic!("not found: {name}"));
        println!("{name}\n{history}");
        assert_eq!(history.broken, broken, "{name}");
    }
}
