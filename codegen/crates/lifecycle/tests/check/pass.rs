//! One step of one object's pass: a read that answers a question, or a write that an action needs.

use lifecycle::{
    Action, Age, Answers, Approval, Cause, Change, Created, Decision, Doubt, Farewell, Holder, Ids,
    Intent, LastEdit, Likeness, Outcome, Pace, Parent, Phase, Question, ReplacePolicy, Replacement,
    Retrial, Sighting, Situation, Standing, Stop, Taking, UpdatePolicy, Usage, Vacancy,
    Whereabouts,
};

use crate::promises::Broken;
use crate::world::{
    Key, Note, Pass, Proposal, Resource, Rules, Scenario, Start, Step, Stored, Surroundings,
    Visibility, World,
};

/// How a step goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Luck {
    Fine,
    /// Nothing happens, and the error is plain.
    Refused,
    /// It happens, and the reply is lost.
    ReplyLost,
    // The rest befall only a create.
    /// Nothing happens, and the error could as well have come afterwards.
    RequestLost,
    /// It happens, and the error has words that nobody has seen before.
    StrangeErrorAfter,
    StrangeErrorInstead,
    HalfWay,
    Lagging,
    LaggingAndReplyLost,
    LateAndReplyLost,
    Late,
}

impl Luck {
    const OF_READS: &[Self] = &[Self::Refused];
    const OF_WRITES: &[Self] = &[Self::Refused, Self::ReplyLost];
    const OF_CREATES: &[Self] = &[
        Self::Refused,
        Self::ReplyLost,
        Self::RequestLost,
        Self::StrangeErrorAfter,
        Self::StrangeErrorInstead,
        Self::HalfWay,
        Self::Lagging,
        Self::LaggingAndReplyLost,
        Self::LateAndReplyLost,
        Self::Late,
    ];
}

/// What a step was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Did {
    Ask(Question),
    Spend(Cause),
    Run(Action),
    Apply,
    Save(Outcome),
    End(Decision),
}

impl Did {
    /// The other ways in which it can go.
    pub fn misfortunes(self) -> &'static [Luck] {
        match self {
            Self::Ask(_) => Luck::OF_READS,
            Self::Spend(_) | Self::Run(_) => Luck::OF_WRITES,
            Self::Apply => Luck::OF_CREATES,
            // Saving is tried until it works, so only a crash can stop it.
            Self::Save(_) | Self::End(_) => &[],
        }
    }
}

struct Turn<'a> {
    world: &'a mut World,
    scenario: Scenario,
    rules: Rules,
    who: u8,
    luck: Luck,
    pass: Pass,
    is_over: bool,
}

/// Starts a pass if the object has none.
pub fn step(
    world: &mut World,
    (scenario, rules): (Scenario, Rules),
    who: u8,
    luck: Luck,
) -> Result<Did, Broken> {
    let pass = world.object(who).pass.take();
    let mut turn = Turn {
        pass: pass.unwrap_or_else(|| begin(world, scenario, who)),
        world,
        scenario,
        rules,
        who,
        luck,
        is_over: false,
    };
    let did = match turn.pass.step {
        Step::Deciding => turn.decide()?,
        Step::Running(action) => turn.run(action)?,
        Step::Announced(before) => turn.create(before)?,
        Step::Concluding(outcome, stored) => turn.save(outcome, stored),
    };
    if !turn.is_over {
        turn.world.object(who).pass = Some(turn.pass);
    }
    Ok(did)
}

fn begin(world: &mut World, scenario: Scenario, who: u8) -> Pass {
    let object = world.object(who);
    let (manifest, stored) = (object.manifest, object.stored);
    let is_named = stored.phase == Phase::Fresh && manifest.external_name.is_some();
    Pass {
        situation: Situation {
            phase: if is_named { Phase::Named } else { stored.phase },
            intent: match manifest.is_deleted {
                true => Intent::Delete,
                false => Intent::Keep,
            },
            allowed: scenario.allowed,
            ids: scenario.ids,
            age: stored.age,
            answers: Answers::default(),
        },
        manifest,
        step: Step::Deciding,
        own: None,
        in_the_way: None,
        has_reserved: false,
        has_applied: false,
        is_approved: false,
    }
}

impl Turn<'_> {
    /// Goes on until a step that others can see, or that can fail.
    fn decide(&mut self) -> Result<Did, Broken> {
        let surroundings = Surroundings {
            has_restarted: self.world.has_restarted,
            has_external_name: self.pass.manifest.external_name.is_some(),
        };
        loop {
            let decision = match (self.rules.decide)(&mut self.pass.situation, surroundings) {
                Ok(decision) => decision,
                Err(question) => {
                    self.answer(question);
                    if matches!(question, Question::Sighting | Question::Vacancy) {
                        return Ok(Did::Ask(question));
                    }
                    continue;
                }
            };
            return match decision {
                Decision::Do(action) => self.run(action),
                Decision::Approved(cause, action) => Ok(self.spend(cause, action)),
                Decision::Stop(_) | Decision::Wait(_) | Decision::Retry => Ok(self.end(decision)),
            };
        }
    }

    fn end(&mut self, decision: Decision) -> Did {
        let shown = match decision {
            Decision::Stop(stop) => Some(self.proposal(stop)),
            _ => None,
        };
        self.world.object(self.who).shown = shown;
        self.is_over = true;
        Did::End(decision)
    }

    fn stored(&mut self) -> &mut Stored {
        &mut self.world.object(self.who).stored
    }

    // Reads.

    fn answer(&mut self, question: Question) {
        let mut answers = self.pass.situation.answers;
        let (manifest, note) = (self.pass.manifest, self.stored().note);
        match question {
            Question::Whereabouts => answers.whereabouts = Some(self.whereabouts()),
            Question::Sighting => answers.sighting = Some(self.sighting()),
            Question::Vacancy => answers.vacancy = Some(self.vacancy()),
            Question::Change => answers.change = Some(self.change()),
            Question::Holder => {
                let own = self.pass.own.unwrap();
                answers.holder = Some(if self.stored().claim() == Some(own.key) {
                    Holder::This
                } else if self.is_claimed(own.key) {
                    Holder::Another
                } else {
                    let is_reserved = self.is_reserved(own.key.place, own.name);
                    either(
                        is_reserved || self.is_being_taken(own.key),
                        Holder::Undecided,
                        Holder::This,
                    )
                });
            }
            Question::Pace => answers.pace = Some(Pace::Due),
            Question::Retrial => {
                let is_same = (note.name, note.value) == (manifest.name, manifest.value);
                answers.retrial = Some(either(is_same, Retrial::Unchanged, Retrial::Edited));
            }
            Question::Usage => {
                answers.usage = Some(either(self.is_in_use(), Usage::InUse, Usage::Unused));
            }
            Question::Parent => {
                answers.parent = Some(either(
                    manifest.has_parent,
                    Parent::Present,
                    Parent::Missing,
                ));
            }
            Question::Approval(stop) => {
                let is_given = manifest.approved == Some(self.proposal(stop));
                answers.approval =
                    Some((stop, either(is_given, Approval::Given, Approval::Missing)));
            }
        }
        self.pass.situation.answers = answers;
    }

    fn whereabouts(&mut self) -> Whereabouts {
        let (manifest, stored) = (self.pass.manifest, *self.stored());
        if matches!(stored.phase, Phase::Doubtful(_)) && stored.note.name != manifest.name {
            return Whereabouts::Elsewhere;
        }
        match (
            manifest.config.compared_with(stored.note.config),
            stored.phase,
        ) {
            // Only the state knew the credentials.
            (Whereabouts::Unsure, Phase::Restored(_)) => Whereabouts::Same,
            (whereabouts, _) => whereabouts,
        }
    }

    fn sighting(&mut self) -> Sighting {
        if self.luck != Luck::Fine {
            return Sighting::CouldNotTell;
        }
        let (manifest, note) = (self.pass.manifest, self.stored().note);
        let place = manifest.config.place();
        let (found, is_unedited) = match (self.pass.situation.phase, manifest.external_name) {
            (Phase::Doubtful(_), _) => (
                self.world.named(place, manifest.name),
                note.value == manifest.value,
            ),
            (Phase::Named, Some(id)) => (self.world.at(Key { place, id }), true),
            _ => (self.world.at(Key { place, id: note.id }), true),
        };
        self.pass.own = visible(found);
        let is_in_doubt = matches!(self.pass.situation.phase, Phase::Doubtful(_));
        let whereabouts = self.whereabouts();
        let is_other_account =
            !is_in_doubt && place != note.config.place() && whereabouts != Whereabouts::Elsewhere;
        match self.pass.own {
            None => Sighting::Absent,
            Some(_) if is_other_account => Sighting::Found(Likeness::Different),
            Some(_) if !is_in_doubt && whereabouts == Whereabouts::Same => {
                Sighting::Found(Likeness::Alike)
            }
            Some(found) if is_unedited && (found.name, found.value) == (note.name, note.value) => {
                Sighting::Found(Likeness::Alike)
            }
            Some(_) => Sighting::Found(Likeness::Different),
        }
    }

    fn vacancy(&mut self) -> Vacancy {
        let manifest = self.pass.manifest;
        if self.luck != Luck::Fine || manifest.is_withheld {
            return Vacancy::CouldNotTell;
        }
        if self.scenario.ids == Ids::Assigned {
            return Vacancy::Free;
        }
        let aim = (manifest.config.place(), manifest.name);
        let (place, id) = aim;
        let key = Key { place, id };
        let is_aimed_at = self.scenario.ids == Ids::OfInputs
            && (self.is_claimed(key) || self.is_being_taken(key));
        if is_aimed_at || self.is_reserved(aim.0, aim.1) {
            return Vacancy::Claimed;
        }
        self.pass.has_reserved = true;
        let outgoing = self.pass.own.filter(|_| self.is_read()).map(|it| it.key);
        let is_its_own = self.is_read() && self.pass.own.is_some_and(|it| it.name == manifest.name);
        if self.scenario.start == Start::Blind && !is_its_own {
            return Vacancy::Unreadable;
        }
        self.pass.in_the_way = visible(self.world.named(aim.0, aim.1));
        match self.pass.in_the_way.filter(|it| Some(it.key) != outgoing) {
            None => Vacancy::Free,
            Some(found) if self.is_claimed(found.key) || self.is_being_taken(found.key) => {
                Vacancy::Claimed
            }
            Some(_) => Vacancy::Taken,
        }
    }

    fn change(&self) -> Change {
        let (manifest, own) = (self.pass.manifest, self.pass.own.unwrap());
        if manifest.is_withheld {
            Change::CouldNotTell
        } else if own.name != manifest.name {
            Change::Replace(Replacement::Needed)
        } else {
            either(own.value == manifest.value, Change::Nothing, Change::Update)
        }
    }

    fn is_read(&self) -> bool {
        matches!(self.pass.situation.phase, Phase::Read(_))
    }

    fn is_reserved(&self, place: u8, name: u8) -> bool {
        let pass = self.world.other(self.who).and_then(|other| other.pass);
        pass.is_some_and(|it| {
            it.has_reserved && (it.manifest.config.place(), it.manifest.name) == (place, name)
        })
    }

    fn is_claimed(&self, key: Key) -> bool {
        let other = self.world.other(self.who);
        other.is_some_and(|other| other.records().any(|it| it.claim() == Some(key)))
    }

    /// The other object's pass has just been told that it may take it.
    fn is_being_taken(&self, key: Key) -> bool {
        self.world.other(self.who).is_some_and(|other| {
            let is_taking = |pass: Pass| {
                let answers = pass.situation.answers;
                let own = pass.own.filter(|_| answers.holder == Some(Holder::This));
                let in_the_way = pass
                    .in_the_way
                    .filter(|_| answers.vacancy == Some(Vacancy::Taken));
                [own, in_the_way].iter().flatten().any(|it| it.key == key)
            };
            other.pass.is_some_and(is_taking)
        })
    }

    fn is_in_use(&self) -> bool {
        let referrer = self.world.other(self.who).filter(|_| self.who == 0);
        self.scenario.start == Start::Apart
            && referrer.is_some_and(|it| it.stored.claim().is_some())
    }

    fn proposal(&self, stop: Stop) -> Proposal {
        let (manifest, found) = (self.pass.manifest, self.pass.in_the_way.or(self.pass.own));
        Proposal {
            stop,
            config: manifest.config,
            wanted: (manifest.name, manifest.value),
            found: found.map(|it| (it.key, it.value)),
        }
    }

    // Writes.

    /// Whether a write to the cluster takes effect.
    fn may_write(&mut self) -> bool {
        self.is_over = self.luck != Luck::Fine;
        self.luck != Luck::Refused
    }

    fn spend(&mut self, cause: Cause, action: Action) -> Did {
        if self.may_write() {
            let object = self.world.object(self.who);
            (object.manifest.approved, object.shown) = (None, None);
            self.pass.manifest.approved = None;
            self.pass.situation.answers.approval = None;
            self.pass.is_approved = true;
            // The person has been told that whatever has the name will be overwritten.
            let manifest = self.pass.manifest;
            let namesake = self.world.named(manifest.config.place(), manifest.name);
            if let Some(it) =
                namesake.filter(|it| cause == Cause::NameUnchecked && it.owner.is_none())
            {
                (it.owner, it.is_given_up) = (Some(self.who), true);
            }
            self.pass.step = Step::Running(action);
        }
        Did::Spend(cause)
    }

    fn run(&mut self, action: Action) -> Result<Did, Broken> {
        let applies = matches!(action, Action::Create | Action::Replace | Action::Update);
        if applies && self.pass.has_applied {
            return Ok(self.end(Decision::Retry));
        }
        self.pass.step = Step::Deciding;
        self.check_consent(action)?;
        match action {
            Action::Take(taking) => self.take(taking)?,
            Action::Create => self.announce(),
            Action::EndDoubt => self.note(Outcome::DoubtEnded),
            Action::Keep => {
                self.own()
                    .into_iter()
                    .for_each(|it| it.is_half_made = false);
                self.note(Outcome::Accepted);
            }
            Action::Settle | Action::Watch => {
                if self.own().is_some_and(|it| it.is_half_made) {
                    return Err(Broken::HalfMadeIsReady);
                }
                self.note(Outcome::Accepted);
                return Ok(self.end(Decision::Do(action)));
            }
            Action::Update => self.update()?,
            Action::Replace | Action::Sweep => self.destroy(Outcome::Cleared)?,
            Action::Destroy(last_edit) => {
                if last_edit == LastEdit::Apply && self.pass.manifest.is_withheld {
                    return Err(Broken::WithheldValueIsReset);
                }
                self.destroy(Outcome::Destroyed)?;
            }
            Action::Release(farewell) => self.release(farewell),
        }
        self.pass.is_approved = false;
        Ok(Did::Run(action))
    }

    fn check_consent(&mut self, action: Action) -> Result<(), Broken> {
        let (allowed, phase) = (self.scenario.allowed, self.pass.situation.phase);
        let answers = self.pass.situation.answers;
        let is_inherited = phase == Phase::Read(Standing::Inherited);
        let needs_approval = match action {
            Action::Replace if allowed.replace == ReplacePolicy::Refused => {
                return Err(Broken::ActsWithoutConsent);
            }
            Action::Replace => is_inherited || allowed.replace == ReplacePolicy::Approved,
            Action::Update | Action::Destroy(LastEdit::Apply) => {
                is_inherited || allowed.update == UpdatePolicy::Approved
            }
            Action::Keep => true,
            // A warning is not enough while the resource may well be there.
            Action::Create | Action::Release(Farewell::Uncertain)
                if answers.holder != Some(Holder::Another) =>
            {
                match phase {
                    Phase::Doubtful(Doubt::CutShort) | Phase::Unseen => true,
                    Phase::Doubtful(Doubt::Unrecognised) => {
                        action == Action::Create && answers.retrial != Some(Retrial::Edited)
                    }
                    Phase::Owned(_) | Phase::Restored(_) => {
                        answers.sighting != Some(Sighting::Absent)
                            || answers.whereabouts != Some(Whereabouts::Same)
                    }
                    _ => false,
                }
            }
            _ => false,
        };
        let deletes_what_is_used = matches!(action, Action::Destroy(_)) && self.is_in_use();
        if (needs_approval || deletes_what_is_used) && !self.pass.is_approved {
            return Err(Broken::ActsWithoutConsent);
        }
        Ok(())
    }

    fn own(&mut self) -> Option<&mut Resource> {
        self.world.at(self.pass.own?.key)
    }

    /// Saves a phase that needs nothing of the service.
    fn note(&mut self, outcome: Outcome) {
        let phase = (self.rules.conclude)(self.pass.situation.phase, outcome);
        if self.may_write() {
            self.pass.situation.phase = phase;
            self.stored().phase = lasting(phase);
        }
    }

    fn take(&mut self, taking: Taking) -> Result<(), Broken> {
        if taking == Taking::InTheWay {
            self.pass.own = self.pass.in_the_way.take();
        }
        let (found, who) = (self.pass.own.unwrap(), self.who);
        let was_asked = self.pass.is_approved || taking == Taking::Named;
        // Nothing tells two objects' creates of the very same thing apart.
        let manifest = self.pass.manifest;
        let is_twin = taking == Taking::CutShort
            && found.owner.is_some()
            && (found.name, found.value) == (manifest.name, manifest.value);
        // A claim is lost with the state, so the other object may have made the name anew.
        let is_remade = matches!(self.pass.situation.phase, Phase::Restored(_))
            && found.owner.is_some()
            && self.stored().key() == Some(found.key);
        let is_entitled = found.owner == Some(who) || found.is_shared || is_twin || is_remade;

        if !was_asked && !is_entitled || self.is_claimed(found.key) {
            return Err(Broken::TakesAForeignResource);
        }
        if !self.may_write() {
            return Ok(());
        }
        if was_asked {
            self.world.give_up(who);
        }
        self.own()
            .into_iter()
            .for_each(|it| it.is_shared |= it.owner == Some(1 - who));
        // One that cannot be seen yet was made after the look. Only a name asks for that one too.
        let is_taken =
            |it: &&mut Resource| it.visibility == Visibility::Visible || taking == Taking::Named;
        if let Some(resource) = self.own().filter(is_taken) {
            (resource.owner, resource.is_given_up) = (Some(who), false);
            // Whoever takes a resource, or is warned of a create that was cut short, has it as it is.
            resource.is_half_made &= matches!(taking, Taking::Known);
        }
        self.stored().has_claim = true;
        self.stored().note = Note {
            config: self.pass.manifest.config,
            id: found.key.id,
            name: found.name,
            value: found.value,
        };
        self.pass.situation.answers.vacancy = None;
        self.note(Outcome::Taken(taking));
        Ok(())
    }

    fn announce(&mut self) {
        let (manifest, before) = (self.pass.manifest, *self.stored());
        let answers = self.pass.situation.answers;
        let is_looked_for =
            answers.whereabouts == Some(Whereabouts::Same) && answers.sighting.is_some();
        if !self.may_write() {
            return;
        }
        // The controller warns when it leaves behind a doubt that no look has settled, or a resource
        // that it has not found since a restore.
        let is_restored = matches!(before.phase, Phase::Restored(_));
        if self.pass.is_approved
            || is_restored
            || matches!(before.phase, Phase::Doubtful(_)) && !is_looked_for
        {
            self.world.give_up(self.who);
        }
        *self.stored() = Stored {
            phase: Phase::Doubtful(Doubt::CutShort),
            age: Age::Young,
            has_claim: false,
            note: Note {
                config: manifest.config,
                id: 0,
                name: manifest.name,
                value: manifest.value,
            },
        };
        self.pass.step = Step::Announced(before);
    }

    fn create(&mut self, before: Stored) -> Result<Did, Broken> {
        let (said, visibility) = match self.luck {
            Luck::Fine => (Created::Whole, Some(Visibility::Visible)),
            Luck::Refused => (Created::Refused, None),
            Luck::ReplyLost => (Created::CutShort, Some(Visibility::Visible)),
            Luck::RequestLost => (Created::CutShort, None),
            Luck::StrangeErrorAfter => (Created::Unrecognised, Some(Visibility::Visible)),
            Luck::StrangeErrorInstead => (Created::Unrecognised, None),
            Luck::HalfWay => (Created::HalfWay, Some(Visibility::Visible)),
            Luck::Lagging => (Created::Whole, Some(Visibility::Lagging)),
            Luck::LaggingAndReplyLost => (Created::CutShort, Some(Visibility::Lagging)),
            Luck::LateAndReplyLost => (Created::CutShort, Some(Visibility::Late)),
            Luck::Late => (Created::Whole, Some(Visibility::Late)),
        };
        let made = match visibility {
            Some(visibility) => self.make(visibility)?,
            None => None,
        };
        let said = either(
            visibility.is_some() && made.is_none(),
            Created::Refused,
            said,
        );
        let mut stored = *self.stored();
        stored.note.id = made.map_or(0, |key| key.id);
        if said == Created::Refused {
            stored.age = Age::Old;
            // What the object had is kept, in case the read that missed it was wrong.
            stored = either(before.key().is_some(), before, stored);
        }
        self.pass.has_applied = true;
        self.pass.step = Step::Concluding(Outcome::Created(said), stored);
        Ok(Did::Apply)
    }

    /// The service's side of a create. `None` if it refuses.
    fn make(&mut self, visibility: Visibility) -> Result<Option<Key>, Broken> {
        let (manifest, who, ids) = (self.pass.manifest, self.who, self.scenario.ids);
        if manifest.is_withheld {
            return Err(Broken::WithheldValueIsReset);
        }
        let place = manifest.config.place();
        let namesake = self.world.named(place, manifest.name);
        let key = match namesake.filter(|_| ids != Ids::Assigned) {
            Some(hidden) if hidden.visibility != Visibility::Visible => {
                hidden.visibility = Visibility::Visible;
                return Ok(None);
            }
            Some(foreign) if foreign.owner != Some(who) => {
                return Err(Broken::ChangesAForeignResource);
            }
            Some(own) => own.key,
            None => self
                .world
                .add(ids, place, manifest.name, manifest.value, Some(who)),
        };
        let is_half_made = self.luck == Luck::HalfWay;
        let resource = self.world.at(key).unwrap();
        *resource = Resource {
            value: manifest.value,
            visibility,
            is_half_made,
            is_given_up: false,
            ..*resource
        };
        Ok(Some(key))
    }

    fn update(&mut self) -> Result<(), Broken> {
        let (manifest, who, luck) = (self.pass.manifest, self.who, self.luck);
        if manifest.is_withheld {
            return Err(Broken::WithheldValueIsReset);
        }
        let mut stored = *self.stored();
        self.is_over = luck != Luck::Fine;
        match self.own() {
            Some(foreign) if foreign.owner != Some(who) => {
                return Err(Broken::ChangesAForeignResource);
            }
            Some(own) if luck != Luck::Refused => own.value = manifest.value,
            Some(_) | None => self.is_over = true,
        }
        stored.note.value = manifest.value;
        self.pass.has_applied = true;
        self.pass.step = Step::Concluding(Outcome::Updated, stored);
        Ok(())
    }

    fn destroy(&mut self, outcome: Outcome) -> Result<(), Broken> {
        let key = Key {
            place: self.pass.manifest.config.place(),
            id: self.stored().note.id,
        };
        let who = self.who;
        if self.world.at(key).is_some_and(|it| it.owner != Some(who)) {
            return Err(Broken::ChangesAForeignResource);
        }
        if self.luck != Luck::Refused {
            self.world.resources.retain(|it| it.key != key);
        }
        self.is_over = self.luck != Luck::Fine;
        self.pass.own = None;
        self.pass.step = Step::Concluding(outcome, Stored::FRESH);
        Ok(())
    }

    fn save(&mut self, outcome: Outcome, mut stored: Stored) -> Did {
        let phase = (self.rules.conclude)(self.pass.situation.phase, outcome);
        if let Outcome::Created(Created::Whole | Created::HalfWay) = outcome {
            let (place, id) = (stored.note.config.place(), stored.note.id);
            let key = Key { place, id };
            stored.has_claim = !self.is_claimed(key) && !self.is_being_taken(key);
        }
        let is_kept = phase == Phase::Fresh && stored.key().is_some();
        if !is_kept {
            stored.phase = lasting(phase);
        }
        *self.stored() = either(stored.phase == Phase::Fresh, Stored::FRESH, stored);
        let situation = &mut self.pass.situation;
        (situation.phase, situation.age) = (phase, stored.age);
        // Only the look that made room for a create still counts.
        let vacancy = situation
            .answers
            .vacancy
            .filter(|_| outcome == Outcome::Cleared);
        situation.answers = Answers {
            vacancy,
            ..Answers::default()
        };
        (self.pass.own, self.pass.in_the_way) = (None, None);
        self.pass.step = Step::Deciding;
        self.is_over = outcome == Outcome::Created(Created::Refused);
        Did::Save(outcome)
    }

    fn release(&mut self, farewell: Farewell) {
        if self.luck != Luck::Refused {
            if farewell != Farewell::Clean {
                self.world.give_up(self.who);
            }
            self.world.objects[usize::from(self.who)] = None;
        }
        self.is_over = true;
    }
}

/// The phase in which the next pass starts.
fn lasting(phase: Phase) -> Phase {
    match phase {
        Phase::Read(standing) => Phase::Owned(standing),
        Phase::Destroyed => Phase::Fresh,
        other => other,
    }
}

fn visible(resource: Option<&mut Resource>) -> Option<Resource> {
    resource
        .copied()
        .filter(|it| it.visibility == Visibility::Visible)
}

fn either<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}
