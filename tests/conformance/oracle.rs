//! What tofu does with the bodies. One that tofu cannot create or update is a faulty body.

use std::collections::{BTreeMap, BTreeSet};

use crate::bodies::{Attributes, Body, Phase};
use crate::findings::{Findings, Step};
use crate::servers::World;
use crate::tofu::{Block, Instances, Plan, Tofu, attributes};

pub struct Oracle<'w> {
    world: &'w World,
    tofu: Tofu<'w>,
    blocks: BTreeMap<String, Block>,
    state: Instances,
}

/// The keys of the bodies, by how their destroy ended. A setting is in neither set.
#[derive(Default)]
pub struct Destroyed {
    pub gone: BTreeSet<String>,
    /// The service has no such call. These are forgotten, as by `tofu state rm`.
    pub failed: BTreeSet<String>,
}

impl<'w> Oracle<'w> {
    pub fn new(world: &'w World) -> Self {
        Self {
            world,
            tofu: Tofu::new(world),
            blocks: BTreeMap::new(),
            state: Instances::new(),
        }
    }

    pub fn attributes(&self) -> Attributes {
        attributes(self.world, &self.state)
    }

    /// Creates or updates them.
    pub fn apply(&mut self, waves: &[Vec<Body>], phase: Phase, findings: &mut Findings) {
        for wave in waves {
            let (known, mut changed) = (self.attributes(), BTreeSet::new());
            for body in wave.iter().filter(|it| findings.is_clear(&it.key)) {
                if body.has_what_it_needs(&known) {
                    let block = Block::of(body, phase, &known);
                    let former = self.blocks.insert(body.key.clone(), block.clone());
                    if former.is_none_or(|it| it.arguments != block.arguments) {
                        changed.insert(body.key.clone());
                    }
                }
            }
            for (key, error) in self.converge(changed) {
                findings.add(&key, Step::Tofu, error);
            }
        }
        for (key, plan) in self.plans() {
            if plan != Plan::Nothing {
                findings.add(
                    &key,
                    Step::Tofu,
                    format!("it does not come to rest: {plan:?}"),
                );
                self.forget(&key);
            }
        }
    }

    pub fn plans(&self) -> BTreeMap<String, Plan> {
        self.tofu.plan(&self.all_blocks(), &self.state)
    }

    /// What tofu plans after an import, for those that it can import.
    pub fn imports(&self) -> BTreeMap<String, Plan> {
        let (known, mut blocks) = (self.attributes(), self.all_blocks());
        for block in &mut blocks {
            block.import_id = Some(block.body.import_id(&known));
        }
        blocks.retain(|it| it.import_id.as_ref().is_some_and(|id| !id.is_empty()));
        let mut plans = self.tofu.plan(&blocks, &Instances::new());
        plans.retain(|_, plan| !matches!(plan, Plan::Failed(_)));
        plans
    }

    pub fn destroy(&mut self, waves: &[Vec<Body>]) -> Destroyed {
        let (state, mut destroyed) = (self.state.clone(), Destroyed::default());
        for wave in waves.iter().rev() {
            let blocks = Vec::from_iter(wave.iter().filter_map(|it| self.blocks.remove(&it.key)));
            let errors = self.converge(blocks.iter().map(|it| it.body.key.clone()).collect());
            destroyed.failed.extend(errors.into_keys());
            let plans = self.tofu.plan(&blocks, &state).into_iter();
            let gone = plans.filter(|(_, plan)| *plan == Plan::Create);
            destroyed.gone.extend(gone.map(|(key, _)| key));
        }
        destroyed
    }

    /// Applies the blocks of these keys, and destroys those that have none. An invalid block stops
    /// the whole apply, so it is tried again without those that fail. Gives their errors.
    fn converge(&mut self, mut keys: BTreeSet<String>) -> BTreeMap<String, String> {
        let mut all_errors = BTreeMap::new();
        while !keys.is_empty() {
            let blocks = Vec::from_iter(keys.iter().filter_map(|it| self.blocks.get(it).cloned()));
            let mut state = self
                .state
                .extract_if(.., |key, _| keys.contains(key))
                .collect();
            let errors = self.tofu.apply(&blocks, &mut state);
            self.state.extend(state);
            if errors.is_empty() {
                break;
            }
            for key in errors.keys() {
                self.forget(key);
                keys.remove(key);
            }
            all_errors.extend(errors);
        }
        all_errors
    }

    fn forget(&mut self, key: &str) {
        self.blocks.remove(key);
        self.state.remove(key);
    }

    fn all_blocks(&self) -> Vec<Block> {
        self.blocks.values().cloned().collect()
    }
}
