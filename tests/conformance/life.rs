//! The steps of a resource's life, first under tofu and then under the generated provider.

use std::collections::{BTreeMap, BTreeSet};

use e2e::running::EXTERNAL_NAME;
use serde_json::json;

use crate::bodies::{self, Attributes, Body, Phase};
use crate::findings::{Findings, Step};
use crate::oracle::Oracle;
use crate::ours::{Ours, Outcomes};
use crate::servers::{Service, World};
use crate::tofu::{Block, Instances, Plan, Tofu, attributes};

const STEPS: [Step; 6] = [
    Step::Create,
    Step::Rest,
    Step::Update,
    Step::Adopt,
    Step::Restore,
    Step::Delete,
];

/// What tofu did, by key.
struct Expected {
    updated: BTreeSet<String>,
    /// The plan after an import, where there is an importer.
    imports: BTreeMap<String, Plan>,
    gone: BTreeSet<String>,
}

pub fn compare(service: Service) {
    let (mut waves, mut findings) = (bodies::waves(service), Findings::default());
    let all = waves.concat();
    let expected = under_tofu(&service.start(), &waves, &mut findings);
    for wave in &mut waves {
        wave.retain(|it| !findings.has_faulty_body(&it.key));
    }
    Life::new(&service.start(), &waves, &expected, &mut findings).live();

    let (updated, imported) = (expected.updated.len(), expected.imports.len());
    println!(
        "{} bodies: {updated} updated, {imported} adopted and restored",
        all.len()
    );
    findings.conclude(service, &all, &STEPS);
}

/// On the way, what tofu has made is adopted.
fn under_tofu(world: &World, waves: &[Vec<Body>], findings: &mut Findings) -> Expected {
    let mut oracle = Oracle::new(world);
    println!("tofu creates");
    oracle.apply(waves, Phase::Before, findings);
    println!("tofu updates");
    oracle.check_updates(findings);
    let updated = oracle.apply(waves, Phase::After, findings);
    let imports = oracle.imports();
    println!("we adopt");
    adopt(world, &oracle, waves, &imports, findings);
    println!("tofu destroys");
    let gone = oracle.destroy(waves, findings);
    Expected {
        updated,
        imports,
        gone,
    }
}

fn adopt(
    world: &World,
    oracle: &Oracle,
    waves: &[Vec<Body>],
    imports: &BTreeMap<String, Plan>,
    findings: &mut Findings,
) {
    let (mut ours, known) = (Ours::start(world), oracle.attributes());
    let mut ready = BTreeSet::new();
    for wave in waves {
        let mut keys = BTreeSet::new();
        let importable = wave.iter().filter(|it| imports.contains_key(&it.key));
        for body in importable.filter(|it| it.has_what_it_needs(&known)) {
            let annotations = json!({ EXTERNAL_NAME: body.import_id(&known) });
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
fn judge_import(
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

/// The generated provider's turn, on a server of its own.
struct Life<'a> {
    world: &'a World,
    waves: &'a [Vec<Body>],
    expected: &'a Expected,
    findings: &'a mut Findings,
    ours: Ours,
    tofu: Tofu<'a>,
    /// The keys of the objects that have agreed so far.
    well: BTreeSet<String>,
}

impl<'a> Life<'a> {
    fn new(
        world: &'a World,
        waves: &'a [Vec<Body>],
        expected: &'a Expected,
        findings: &'a mut Findings,
    ) -> Self {
        Self {
            world,
            waves,
            expected,
            findings,
            ours: Ours::start(world),
            tofu: Tofu::new(world),
            well: BTreeSet::new(),
        }
    }

    fn live(mut self) {
        println!("we create");
        self.create();
        self.rest();
        self.ask_tofu(Step::Create, Phase::Before, &self.ours.state());
        println!("we update");
        self.update();
        self.rest();
        let state = self.ours.state();
        self.ask_tofu(Step::Update, Phase::After, &state);
        println!("we restore");
        self.restore();
        self.rest();
        self.ask_tofu(Step::Restore, Phase::After, &state);
        println!("we delete");
        self.delete(&state);
    }

    fn create(&mut self) {
        let mut approved = BTreeSet::new();
        for wave in self.waves {
            let (known, mut keys) = (self.known(), BTreeSet::new());
            for body in wave {
                let spec = match body.has_what_it_needs(&known) {
                    true => self.ours.spec(body, Phase::Before, &known, &self.well),
                    false => Err("what it needs was not created".into()),
                };
                match spec.and_then(|spec| self.ours.submit(body, json!({}), spec)) {
                    Ok(()) => _ = keys.insert(body.key.clone()),
                    Err(error) => self.findings.add(&body.key, Step::Create, error),
                }
            }
            self.well.extend(keys.clone());
            let mut outcomes = self.ours.settle(&keys);
            let settings = wave.iter().filter(|it| it.exists && keys.contains(&it.key));
            let asking = BTreeSet::from_iter(settings.map(|it| it.key.clone()));
            for key in asking.iter().filter(|key| !self.ours.approve(key)) {
                self.findings
                    .add(key, Step::Create, "it did not ask".into());
            }
            outcomes.extend(self.ours.settle(&asking));
            approved.extend(asking);
            self.note(Step::Create, outcomes);
        }
        println!("  after an approval: {approved:?}");
        let mut writes = self.ours.writes();
        for key in self.well.difference(&approved) {
            let writes = writes.remove(key).unwrap_or_default();
            if !matches!(&writes[..], [only] if only.starts_with("Created")) {
                self.findings
                    .add_harm(key, Step::Create, format!("it took {writes:?}"));
            }
        }
    }

    fn rest(&mut self) {
        for _ in 0..2 {
            self.note(Step::Rest, self.ours.settle(&self.well));
        }
        for (key, writes) in self.ours.writes() {
            if self.well.remove(&key) {
                self.findings.add_harm(&key, Step::Rest, writes.join("; "));
            }
        }
        for key in self.ours.rewritten() {
            self.findings
                .add(&key, Step::Rest, "its spec was written to".into());
        }
    }

    fn update(&mut self) {
        for wave in self.waves {
            let (known, mut keys) = (self.known(), BTreeSet::new());
            for body in self.well_among(wave, &known) {
                let spec = self.ours.spec(body, Phase::After, &known, &self.well);
                match spec.and_then(|spec| self.ours.edit(&body.key, spec)) {
                    Ok(()) => _ = keys.insert(body.key.clone()),
                    Err(error) => self.note(Step::Update, [(body.key.clone(), Err(error))].into()),
                }
            }
            self.note(Step::Update, self.ours.settle(&keys));
        }
        let mut writes = self.ours.writes();
        for key in &self.well {
            let writes = writes.remove(key).unwrap_or_default();
            match (self.expected.updated.contains(key), &writes[..]) {
                (false, []) => {}
                (true, [only]) if only.starts_with("Updated") => {}
                (true, []) => self
                    .findings
                    .add(key, Step::Update, "nothing was written".into()),
                _ => self.findings.add_harm(key, Step::Update, writes.join("; ")),
            }
        }
    }

    fn restore(&mut self) {
        let imports = &self.expected.imports;
        let lost = self.well.iter().filter(|key| imports.contains_key(*key));
        let mut backups = BTreeMap::from_iter(lost.map(|key| (key.clone(), self.ours.lose(key))));
        for wave in self.waves {
            let mut keys = BTreeSet::new();
            for body in wave {
                if let Some(mut backup) = backups.remove(&body.key) {
                    let annotations = backup["metadata"]["annotations"].take();
                    self.ours
                        .submit(body, annotations, backup["spec"].take())
                        .unwrap();
                    keys.insert(body.key.clone());
                }
            }
            let ready = judge_import(&mut self.ours, &keys, imports, Step::Restore, self.findings);
            self.well
                .retain(|key| !keys.contains(key) || ready.contains(key));
        }
    }

    /// `state` is from before the restore, so this also shows that the same resources were found.
    fn delete(&mut self, state: &Instances) {
        let known = attributes(self.world, state);
        for wave in self.waves.iter().rev() {
            let keys = wave
                .iter()
                .map(|it| it.key.clone())
                .filter(|key| self.ours.has(key));
            let mut outcomes = self.ours.delete(&keys.collect());
            outcomes.retain(|key, _| self.well.contains(key));
            self.note(Step::Delete, outcomes);
            let mut blocks = self.blocks(wave, Phase::After, &known);
            blocks.retain(|it| self.expected.gone.contains(&it.body.key));
            for (key, plan) in self.tofu.plan(&blocks, state) {
                if plan != Plan::Create {
                    self.findings
                        .add(&key, Step::Delete, format!("it is still there: {plan:?}"));
                }
            }
        }
    }

    /// With our state and the same bodies, tofu must find nothing to do.
    fn ask_tofu(&mut self, step: Step, phase: Phase, state: &Instances) {
        let blocks = self.blocks(&self.waves.concat(), phase, &attributes(self.world, state));
        for (key, plan) in self.tofu.plan(&blocks, state) {
            if plan != Plan::Nothing {
                self.findings
                    .add(&key, step, format!("tofu plans {plan:?}"));
            }
        }
    }

    fn note(&mut self, step: Step, outcomes: Outcomes) {
        for (key, outcome) in outcomes {
            if let Err(error) = outcome {
                self.findings.add(&key, step, error);
                self.well.remove(&key);
            }
        }
    }

    fn blocks(&self, bodies: &[Body], phase: Phase, known: &Attributes) -> Vec<Block> {
        let well = self.well_among(bodies, known).into_iter();
        well.map(|it| Block::of(it, phase, known)).collect()
    }

    fn well_among<'b>(&self, bodies: &'b [Body], known: &Attributes) -> Vec<&'b Body> {
        let is_well = |it: &&Body| self.well.contains(&it.key) && it.has_what_it_needs(known);
        bodies.iter().filter(is_well).collect()
    }

    fn known(&self) -> Attributes {
        attributes(self.world, &self.ours.state())
    }
}
