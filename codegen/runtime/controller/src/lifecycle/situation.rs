//! What a decision depends on.

use super::decision::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    pub phase: Phase,
    pub intent: Intent,
    pub allowed: Allowed,
    pub ids: Ids,
    pub age: Age,
    pub answers: Answers,
}

/// What an object has to do with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Nothing yet.
    Fresh,
    /// Its external name asks for a resource that it has not taken.
    Named,
    /// A create was announced, and nobody knows what came of it.
    Doubtful(Doubt),
    /// A create succeeded, and no read has found the resource yet.
    Unseen,
    /// It has a resource, and the state of that.
    Owned(Standing),
    /// It has a resource, and the state is lost.
    Restored(Standing),
    /// Its resource has just been read, and is its own. This lasts for one pass.
    Read(Standing),
    /// It is being deleted, and its resource is gone. This lasts for one pass.
    Destroyed,
}

/// Why a create may have happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// A crash, a lost reply, a timeout or a server error.
    CutShort,
    /// An error that is not known to be a plain refusal.
    Unrecognised,
    /// The resource was absent for the whole grace period, so it counts as not made. If it turns
    /// up after all, it is still the object's.
    Lapsed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    Whole,
    /// Its create failed half way.
    Incomplete,
    /// Another controller managed it, and no plan of ours has come out empty yet.
    Inherited,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intent {
    Keep,
    Delete,
    /// The object is deleted, and whoever holds another finalizer may still use the resource.
    DeleteLater,
}

/// What the object's policies let happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allowed {
    pub create: bool,
    pub delete: bool,
    /// Taking a resource that merely has the name.
    pub adopt: bool,
    pub update: UpdatePolicy,
    pub replace: ReplacePolicy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UpdatePolicy {
    Never,
    Approved,
    Automatic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReplacePolicy {
    Refused,
    Approved,
    Automatic,
}

/// How the resources of a kind get their IDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ids {
    /// From the inputs, so a second create makes no second resource.
    OfInputs,
    /// From the service, and a resource can be searched for by its name.
    Searchable,
    /// From the service, and nothing can be looked for.
    Assigned,
}

/// The time since the last create.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Age {
    /// Within the grace period, in which a new resource may read as absent.
    Young,
    Old,
}

/// What has to be read before a decision can be made. [`Answers`] has a member for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    Whereabouts,
    Sighting,
    Holder,
    Vacancy,
    Change,
    Pace,
    Retrial,
    Usage,
    Parent,
    Approval(Stop),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Answers {
    pub whereabouts: Option<Whereabouts>,
    pub sighting: Option<Sighting>,
    pub holder: Option<Holder>,
    pub vacancy: Option<Vacancy>,
    pub change: Option<Change>,
    pub pace: Option<Pace>,
    pub retrial: Option<Retrial>,
    pub usage: Option<Usage>,
    pub parent: Option<Parent>,
    pub approval: Option<(Stop, Approval)>,
}

/// Whether the object still looks where its resource was made or, in doubt, where its create aimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Whereabouts {
    Same,
    /// Something changed that may or may not lead elsewhere, such as the credentials.
    Unsure,
    Elsewhere,
}

/// What a look for the object's resource gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sighting {
    Absent,
    Found(Likeness),
    CouldNotTell,
}

/// Whether a resource can be the one recorded or, in doubt, what the create asked for. Drift alone
/// does not make it another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Likeness {
    Alike,
    Different,
}

/// Which object may manage the resource that was sighted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    This,
    Another,
    /// Another object is looking at it, and may or may not take it.
    Undecided,
}

/// What is where a create would put its resource. A resource that is to be replaced does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vacancy {
    /// Nothing, and it is now reserved for this object.
    Free,
    /// A resource that no object has.
    Taken,
    /// Another object has it, or is about to create it.
    Claimed,
    /// Nothing was found, and the spec says that nothing can be read.
    Unreadable,
    CouldNotTell,
}

/// What would make the resource agree with the spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    Nothing,
    Update,
    Replace(Replacement),
    /// No plan could be made, or the spec has a value that cannot be sent.
    CouldNotTell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Replacement {
    Needed,
    /// The value that forces it cannot be read, so it may be as the spec says.
    OfUnreadValue,
    /// The resource was just made from this spec, so the next would be replaced too.
    Endless,
}

/// Whether to repair what keeps coming back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pace {
    Due,
    BackingOff,
}

/// Whether a create would be the doubtful one over again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Retrial {
    Unchanged,
    Edited,
}

/// Whether another object refers to this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Unused,
    InUse,
}

/// Whether the target of a `parent` reference is missing. That says nothing of its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parent {
    Present,
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approval {
    Given,
    Missing,
}

impl Allowed {
    /// Any number of such objects may share a resource, and none can harm it.
    pub fn only_observes(self) -> bool {
        !self.create && !self.delete && self.update == UpdatePolicy::Never
    }
}

impl Situation {
    pub(super) fn whereabouts(&self) -> Result<Whereabouts, Question> {
        self.answers.whereabouts.ok_or(Question::Whereabouts)
    }

    pub(super) fn sighting(&self) -> Result<Sighting, Question> {
        self.answers.sighting.ok_or(Question::Sighting)
    }

    pub(super) fn holder(&self) -> Result<Holder, Question> {
        self.answers.holder.ok_or(Question::Holder)
    }

    pub(super) fn vacancy(&self) -> Result<Vacancy, Question> {
        self.answers.vacancy.ok_or(Question::Vacancy)
    }

    pub(super) fn change(&self) -> Result<Change, Question> {
        self.answers.change.ok_or(Question::Change)
    }

    pub(super) fn pace(&self) -> Result<Pace, Question> {
        self.answers.pace.ok_or(Question::Pace)
    }

    pub(super) fn retrial(&self) -> Result<Retrial, Question> {
        self.answers.retrial.ok_or(Question::Retrial)
    }

    pub(super) fn usage(&self) -> Result<Usage, Question> {
        self.answers.usage.ok_or(Question::Usage)
    }

    pub(super) fn parent(&self) -> Result<Parent, Question> {
        self.answers.parent.ok_or(Question::Parent)
    }

    pub(super) fn approval(&self, stop: Stop) -> Result<Approval, Question> {
        let answer = self.answers.approval.filter(|(asked, _)| *asked == stop);
        answer.map(|(_, it)| it).ok_or(Question::Approval(stop))
    }
}
