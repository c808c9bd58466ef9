//! The steps of a resource's life, under tofu and under the generated provider, side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Sender, channel};

use serde_json::json;

use crate::adoption::{adopt, judge_import};
use crate::bodies::{self, Attributes, Body, Phase};
use crate::findings::{Findings, Step};
use crate::oracle::{Destroyed, Oracle};
use crate::ours::{Ours, Outcomes};
use crate::servers::{Service, World};
use crate::shown::Shown;
use crate::tofu::{Block, Instances, Plan, Tofu, attributes};

const STEPS: [Step; 8] = [
    Step::Plan,
    Step::Shown,
    Step::Create,
    Step::Rest,
    Step::Update,
    Step::Adopt,
    Step::Restore,
    Step::Delete,
];

/// What tofu plans after an import, for the bodies that it can import.
type Imports = BTreeMap<String, Plan>;

/// Why a resource outlasts its object.
enum Left {
    Failed(String),
    /// With tofu's plan for it.
    There(Plan),
}

pub fn compare(service: Service) {
    let (waves, mut findings) = (bodies::waves(service), Findings::new(service));
    if waves.is_empty() {
        return;
    }
    let (sender, imports) = channel();
    std::thread::scope(|scope| {
        let tofu = scope.spawn(|| under_tofu(service, &waves, sender));
        let world = service.start();
        let mut life = Life::new(&world, &waves, &mut findings);
        life.create();
        let state = life.update();
        life.plan_renaming(&state);
        life.restore(&imports.recv().unwrap(), &state);
        let left = life.delete(&state);

        let (destroyed, theirs) = tofu.join().unwrap();
        for (key, left) in left {
            match left {
                Left::Failed(_) if destroyed.failed.contains(&key) => {
                    findings.count("that tofu cannot delete either", 1);
                }
                Left::Failed(error) => findings.add(&key, Step::Delete, error),
                Left::There(plan) if destroyed.gone.contains(&key) => {
                    findings.add(&key, Step::Delete, format!("it is still there: {plan:?}"));
                }
                Left::There(_) => {}
            }
        }
        findings.absorb(theirs);
    });
    findings.count("bodies", waves.concat().len());
    findings.conclude(&waves.concat(), &STEPS);
}

/// On the way, what tofu has made is adopted.
fn under_tofu(
    service: Service,
    waves: &[Vec<Body>],
    sender: Sender<Imports>,
) -> (Destroyed, Findings) {
    let (world, mut findings) = (service.start(), Findings::new(service));
    let mut oracle = Oracle::new(&world);
    service.tell("tofu creates");
    oracle.apply(waves, Phase::Before, &mut findings);
    service.tell("tofu updates");
    oracle.apply(waves, Phase::After, &mut findings);
    let imports = oracle.imports();
    findings.count("imported by tofu", imports.len());
    sender.send(imports.clone()).unwrap();
    service.tell("we adopt");
    adopt(&world, &oracle, waves, &imports, &mut findings);
    service.tell("tofu destroys");
    (oracle.destroy(waves), findings)
}

/// The generated provider's turn, on a server of its own.
struct Life<'a> {
    world: &'a World,
    waves: &'a [Vec<Body>],
    findings: &'a mut Findings,
    ours: Ours,
    tofu: Tofu<'a>,
    /// The keys of the objects that have agreed so far.
    well: BTreeSet<String>,
}

impl<'a> Life<'a> {
    fn new(world: &'a World, waves: &'a [Vec<Body>], findings: &'a mut Findings) -> Self {
        Self {
            world,
            waves,
            findings,
            ours: Ours::start(world, &waves.concat()),
            tofu: Tofu::new(world),
            well: BTreeSet::new(),
        }
    }

    fn create(&mut self) {
        self.world.service.tell("we create");
        let (mut approved, mut shown) = (BTreeSet::new(), BTreeMap::new());
        for wave in self.waves {
            let (known, mut keys) = (self.known(), BTreeSet::new());
            let mut specs = Vec::new();
            for body in wave {
                let spec = match body.has_what_it_needs(&known) {
                    true => self.ours.spec(body, Phase::Before, &known, &self.well),
                    false => Err("what it needs was not created".into()),
                };
                match spec {
                    Ok(spec) => specs.push((body, spec)),
                    Err(error) => self.findings.add(&body.key, Step::Create, error),
                }
            }
            shown.extend(self.ours.plan(self.world, &specs));
            for (body, spec) in specs {
                match self.ours.submit(body, json!({}), spec) {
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
        self.findings
            .count("created", self.well.difference(&approved).count());
        self.findings
            .count("taken after an approval", approved.len());
        let mut writes = self.ours.writes();
        for key in self.well.difference(&approved) {
            let writes = writes.remove(key).unwrap_or_default();
            if !matches!(&writes[..], [only] if only.starts_with("Created")) {
                self.findings
                    .add_harm(key, Step::Create, format!("it took {writes:?}"));
            }
        }
        shown.retain(|key, _| self.well.contains(key) && !approved.contains(key));
        let state = self.ours.state();
        let known = attributes(self.world, &state);
        self.compare_plans(&shown, Phase::Before, &known, &Instances::new());
        self.check_applied(&shown, Phase::Before, [&state, &state]);
        self.rest();
        self.ask_tofu(Step::Create, Phase::Before, &self.ours.state());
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

    /// Gives the state that it leaves.
    fn update(&mut self) -> Instances {
        self.world.service.tell("we update");
        let before = self.ours.state();
        let shown = self.show(&self.waves.concat(), Phase::After, &before);
        for body in self.waves.iter().flatten() {
            let action = shown.get(&body.key).map(Shown::action);
            if body.differs(Phase::Before, Phase::After) && action.is_some_and(|it| it != "Update")
            {
                self.findings.add(
                    &body.key,
                    Step::Update,
                    format!("its update is planned as {action:?}"),
                );
            }
        }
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
            match (
                shown.get(key).is_some_and(|it| it.action() == "Update"),
                &writes[..],
            ) {
                (false, []) => {}
                (true, [only]) if only.starts_with("Updated") => self.findings.count("updated", 1),
                (true, []) => self
                    .findings
                    .add(key, Step::Update, "nothing was written".into()),
                _ => self.findings.add_harm(key, Step::Update, writes.join("; ")),
            }
        }
        self.check_applied(&shown, Phase::After, [&before, &self.ours.state()]);
        self.rest();
        let state = self.ours.state();
        self.ask_tofu(Step::Update, Phase::After, &state);
        state
    }

    /// Most new names need a replacement, which no update does.
    fn plan_renaming(&mut self, state: &Instances) {
        let mut bodies = self.waves.concat();
        bodies.retain(|it| it.differs(Phase::After, Phase::Renamed));
        self.show(&bodies, Phase::Renamed, state);
    }

    /// Plans the bodies of objects that exist, and compares that with tofu's plan.
    fn show(
        &mut self,
        bodies: &[Body],
        phase: Phase,
        state: &Instances,
    ) -> BTreeMap<String, Shown> {
        let known = attributes(self.world, state);
        // tofu's blocks have their links filled in, so no new name may spread through a Ref.
        let targets = match phase {
            Phase::Renamed => &BTreeSet::new(),
            Phase::Before | Phase::After => &self.well,
        };
        let spec = |body| (body, self.ours.spec(body, phase, &known, targets).unwrap());
        let specs = Vec::from_iter(self.well_among(bodies, &known).into_iter().map(spec));
        let shown = self.ours.plan(self.world, &specs);
        self.compare_plans(&shown, phase, &known, state);
        shown
    }

    fn compare_plans(
        &mut self,
        shown: &BTreeMap<String, Shown>,
        phase: Phase,
        known: &Attributes,
        state: &Instances,
    ) {
        let mut blocks = self.blocks(&self.waves.concat(), phase, known);
        blocks.retain(|it| shown.contains_key(&it.body.key));
        let changes = self.tofu.changes(&blocks, state);
        for Block {
            body, arguments, ..
        } in &blocks
        {
            let (shown, fields) = (&shown[&body.key], self.ours.variant(body).fields);
            let change = changes[&body.key].as_ref().map_err(String::clone);
            match change.and_then(|change| shown.agrees(&fields, arguments, change)) {
                Ok(()) => self
                    .findings
                    .count(&format!("plans that agree: {}", shown.action()), 1),
                Err(error) => self.findings.add(&body.key, Step::Plan, error),
            }
        }
        self.findings.count("plans", blocks.len());
    }

    /// The states are from before and after the apply.
    fn check_applied(
        &mut self,
        shown: &BTreeMap<String, Shown>,
        phase: Phase,
        states: [&Instances; 2],
    ) {
        let known = attributes(self.world, states[1]);
        for Block {
            body, arguments, ..
        } in self.blocks(&self.waves.concat(), phase, &known)
        {
            let Some(shown) = shown.get(&body.key).filter(|it| it.action() != "Nothing") else {
                continue;
            };
            let states = states.map(|it| &it[&body.key]["attributes"]);
            let whole =
                shown.left_nothing_out(&self.ours.variant(&body).fields, &arguments, states);
            self.findings.count("applies", 1);
            match whole.and_then(|()| shown.has_come_true(&self.ours.observed(&body.key))) {
                Ok(values) => {
                    self.findings.count("applies as shown", 1);
                    self.findings.count("values as shown", values);
                }
                Err(error) => self.findings.add(&body.key, Step::Shown, error),
            }
        }
    }

    fn restore(&mut self, imports: &Imports, state: &Instances) {
        self.world.service.tell("we restore");
        let lost = self.well.iter().filter(|key| imports.contains_key(*key));
        let mut backups = self.ours.lose(&lost.cloned().collect());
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
            self.findings.count("restored", ready.len());
        }
        self.rest();
        self.ask_tofu(Step::Restore, Phase::After, state);
    }

    /// `state` is from before the restore, so this also shows that the same resources were found.
    fn delete(&mut self, state: &Instances) -> BTreeMap<String, Left> {
        self.world.service.tell("we delete");
        let mut left = BTreeMap::new();
        let known = attributes(self.world, state);
        for wave in self.waves.iter().rev() {
            let keys = wave
                .iter()
                .map(|it| it.key.clone())
                .filter(|key| self.ours.has(key));
            for (key, outcome) in self.ours.delete(&keys.collect()) {
                if let Err(error) = outcome
                    && self.well.remove(&key)
                {
                    left.insert(key, Left::Failed(error));
                }
            }
            let blocks = self.blocks(wave, Phase::After, &known);
            self.findings.count("deleted", blocks.len());
            let plans = self.tofu.plan(&blocks, state).into_iter();
            let there = plans.filter(|(_, plan)| *plan != Plan::Create);
            left.extend(there.map(|(key, plan)| (key, Left::There(plan))));
        }
        left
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
