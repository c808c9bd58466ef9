//! Amending a manifest until the provider accepts it.
//!
//! A state has values that no configuration may set together, such as a zone's name and its ID.
//! The provider's words only suggest what to try. Its next verdict decides.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use support::glue::{MemoryCluster, Subject};
use tfplugin::Resource;

use super::manifest::{self, Choice, Source, Written};
use super::placement::Place;
use crate::backend::plugin::{Objection, Offline};
use crate::backend::unknown;

/// A resource that nothing mends must not cost a call for each of its fields.
const MOST_TRIES: usize = 60;

type Moves = BTreeMap<Choice, Place>;

pub struct Amending<'a> {
    pub source: &'a Source<'a>,
    pub provider: &'a Offline,
    pub resource: Resource<'a>,
}

/// A manifest, and what the provider makes of it.
pub struct Trial {
    pub written: Written,
    pub arguments: Json,
    pub objections: Vec<Objection>,
    moves: Moves,
}

impl Amending<'_> {
    /// The result still has objections if nothing helped.
    pub async fn amend(&self) -> Result<Trial, String> {
        let usual = self.try_with(Moves::new()).await?;
        let mut optional = usual.written.choices.clone();
        optional.retain(|_, place| *place == Place::InitProvider);
        let mut core = match optional.is_empty() {
            true => usual,
            false => {
                let without = optional.keys().map(|it| (it.clone(), Place::Omitted));
                let core = self.try_with(without.collect()).await?;
                if usual.objections.is_empty() && core.objections.is_empty() {
                    return Ok(usual);
                }
                core
            }
        };
        // What the provider cannot do without must have been written by a person, so it is enforced.
        core = self.mend(core).await?;
        optional.retain(|choice, _| core.moves.get(choice) == Some(&Place::Omitted));
        while core.objections.is_empty() && !optional.is_empty() {
            let mut moves = core.moves.clone();
            moves.extend(optional.clone());
            let trial = self.try_with(moves).await?;
            if trial.objections.is_empty() {
                return Ok(trial);
            }
            let blamed = optional.keys().filter(|it| is_named(it, &trial.objections));
            match blamed.min_by_key(|it| worth(it)).cloned() {
                Some(choice) => _ = optional.remove(&choice),
                None => break,
            }
        }
        Ok(core)
    }

    async fn mend(&self, mut best: Trial) -> Result<Trial, String> {
        let (mut settled, mut tries) = (Vec::new(), 0);
        while !best.objections.is_empty() {
            let mut next = None;
            for (choice, place) in remedies(&best, &settled)
                .into_iter()
                .take(MOST_TRIES - tries)
            {
                tries += 1;
                let mut moves = best.moves.clone();
                moves.insert(choice.clone(), place);
                let trial = self.try_with(moves).await?;
                if trial.objections.len() < best.objections.len() {
                    next = Some((choice, trial));
                    break;
                }
                // Of three that exclude each other, two have to go before anything improves.
                let is_no_worse = trial.objections.len() == best.objections.len();
                if next.is_none()
                    && is_no_worse
                    && place == Place::Omitted
                    && is_named(&choice, &best.objections)
                {
                    next = Some((choice, trial));
                }
            }
            let Some((choice, trial)) = next else { break };
            settled.push(choice);
            best = trial;
        }
        Ok(best)
    }

    async fn try_with(&self, moves: Moves) -> Result<Trial, String> {
        let mut written = manifest::write(self.source, &moves);
        for (choice, place) in &moves {
            if *place == Place::Omitted && !choice.is_zero && !choice.is_computed {
                written.omissions.insert(
                    choice.path.clone(),
                    "the provider refuses it beside the other values",
                );
            }
        }
        let (arguments, objections) = match self.arguments_of(&written).await {
            Ok(arguments) => {
                let objections = self.provider.objections(self.resource, &arguments).await;
                (arguments, objections.map_err(|error| error.to_string())?)
            }
            Err(error) => {
                let (path, said) = (String::new(), error.to_string());
                (Json::Null, vec![Objection { path, said }])
            }
        };
        Ok(Trial {
            written,
            arguments,
            objections,
            moves,
        })
    }

    /// By the very code that the controller will run.
    async fn arguments_of(&self, written: &Written) -> support::Result<Json> {
        let lacking = json!(unknown::text("")).to_string();
        let secrets = written.secrets.iter().map(|(name, entries)| {
            let data: Json = entries.iter().map(|(key, text)| (key, text.as_deref().unwrap_or(&lacking))).collect();
            json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": name }, "stringData": data })
        });
        let subject = Subject::new(self.source.entry.descriptor, &written.manifest)?;
        let inputs = subject.inputs(&MemoryCluster::from_iter(secrets)).await?;
        Ok(subject.arguments(&inputs)?.expose().clone())
    }
}

/// The moves that may help, those that lose least first.
fn remedies(trial: &Trial, settled: &[Choice]) -> Vec<(Choice, Place)> {
    let mut open = Vec::from_iter(
        trial
            .written
            .choices
            .iter()
            .filter(|(it, _)| !settled.contains(it)),
    );
    if open.iter().any(|(it, _)| is_named(it, &trial.objections)) {
        open.retain(|(it, _)| is_named(it, &trial.objections));
    }
    let (mut absent, mut present): (Vec<_>, Vec<_>) =
        open.into_iter().partition(|(_, it)| **it == Place::Omitted);
    present.sort_by_key(|(it, _)| worth(it));
    absent.sort_by_key(|(it, _)| Reverse(worth(it)));
    let (cheap, dear) = present.split_at(present.partition_point(|(it, _)| it.is_zero));
    let moving = |choices: &[(&Choice, &Place)], to| {
        Vec::from_iter(choices.iter().map(|(it, _)| ((*it).clone(), to)))
    };
    [
        moving(cheap, Place::Omitted),
        moving(&absent, Place::ForProvider),
        moving(dear, Place::Omitted),
    ]
    .concat()
}

/// Of two names for one thing, people mostly write the shorter: `name`, and not `name_prefix`.
fn worth(choice: &Choice) -> impl Ord + use<> {
    (
        !choice.is_zero,
        !choice.is_computed,
        Reverse(choice.path.len()),
    )
}

fn is_named(choice: &Choice, objections: &[Objection]) -> bool {
    let name = choice.path.rsplit('.').next();
    objections.iter().any(|it| {
        let mut words = it
            .said
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        it.path == choice.path || words.any(|word| Some(word) == name)
    })
}
