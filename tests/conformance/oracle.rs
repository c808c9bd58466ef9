//! What tofu does with the bodies. One that tofu cannot take through its life is a faulty body.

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
            self.converge(changed, findings);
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

    /// Destroys them, and gives the keys of those that then read as gone. A setting does not.
    pub fn destroy(&mut self, waves: &[Vec<Body>], findings: &mut Findings) -> BTreeSet<String> {
        let (state, mut gone) = (self.state.clone(), BTreeSet::new());
        for wave in waves.iter().rev() {
            let blocks = Vec::from_iter(wave.iter().filter_map(|it| self.blocks.remove(&it.key)));
            self.converge(
                blocks.iter().map(|it| it.body.key.clone()).collect(),
                findings,
            );
            let plans = self.tofu.plan(&blocks, &state).into_iter();
            gone.extend(plans.filter(|it| it.1 == Plan::Create).map(|it| it.0));
        }
        gone
    }

    /// Applies the blocks of these keys, and destroys those that have none. An invalid block stops
    /// the whole apply, so it is tried again without those that fail.
    fn converge(&mut self, mut keys: BTreeSet<String>, findings: &mut Findings) {
        while !keys.is_empty() {
            let blocks = Vec::from_iter(keys.iter().filter_map(|it| self.blocks.get(it).cloned()));
            let mut state = self
                .state
                .extract_if(.., |key, _| keys.contains(key))
                .collect();
            let errors = self.tofu.apply(&blocks, &mut state);
            self.state.extend(state);
            if errors.is_empty() {
                return;
            }
            for (key, error) in errors {
                findings.add(&key, Step::Tofu, error);
                self.forget(&key);
                keys.remove(&key);
            }
        }
    }

    fn forget(&mut self, key: &str) {
        self.blocks.remove(key);
        self.state.remove(key);
    }

    fn all_blocks(&self) -> Vec<Block> {
        self.blocks.values().cloned().collect()
    }
}
