//! What can be decided.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Decision {
    Do(Action),
    /// A person has approved this way out of a stop. The approval is spent first.
    Approved(Cause, Action),
    /// Only a person can help.
    Stop(Stop),
    Wait(Wait),
    /// Something could not be told. Its error is shown, and the object is tried again.
    Retry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Record the resource that was found as the object's own, and show it in the status.
    Take(Taking),
    Create,
    /// Note that a doubtful create counts as not made.
    EndDoubt,
    /// Note that the resource is as the spec says.
    Settle,
    /// Leave the resource as it is, although it may differ from the spec.
    Watch,
    Update,
    /// Count an incomplete resource as whole.
    Keep,
    /// Delete the resource and forget it, so that a create can follow.
    Replace,
    /// Delete what an incomplete create left, although it reads as absent, and forget it.
    Sweep,
    Destroy(LastEdit),
    /// Drop the state and the finalizer.
    Release(Farewell),
}

/// On what grounds a resource is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Taking {
    /// The object had it already.
    Known,
    /// It was found through a configuration that leads elsewhere.
    Moved,
    /// The object's doubtful create made it.
    CutShort,
    /// The external name asks for it.
    Named,
    /// It is where a create would put its resource.
    InTheWay,
}

/// A delete reads switches such as `force_destroy` from the state, so an edit may have to go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LastEdit {
    Apply,
    Skip,
}

/// What a released object leaves behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Farewell {
    /// Nothing of its own.
    Clean,
    /// Its resource, as its policies ask.
    Orphaned,
    /// Perhaps a resource. A warning says so.
    Uncertain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wait {
    /// A new resource may take a moment to show.
    ToAppear,
    ForOtherFinalizers,
    /// Each repair has been undone, so the next is put off.
    BetweenRepairs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stop {
    pub cause: Cause,
    /// What an approval would run. With none, the object has to be edited.
    pub way_out: Option<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// A create would take over a resource that this object did not make.
    NameTaken,
    /// No look can tell whether it would.
    NameUnchecked,
    /// Another object manages the resource.
    Rival,
    /// There is no resource, and the policies do not allow a create.
    Missing,
    /// There is no resource with the ID that the external name gives.
    NoSuchId,
    /// A create may have happened, and no look can tell.
    Doubt,
    /// After a doubtful create, a resource is there that may not be the one that it asked for.
    Lookalike,
    /// A create succeeded, and its resource has never been found.
    NeverSeen,
    /// The configuration may no longer lead to where the resource is.
    Moved,
    Incomplete,
    /// This would be the first change to a resource that another controller left.
    Inherited,
    /// `changePolicy` asks for an approval.
    Held,
    ReplaceRefused,
    /// The policies do not allow both a create and a delete.
    ReplaceForbidden,
    /// The replacement rests on a value that cannot be read.
    ReplaceUnfounded,
    /// The replacement would need replacing too.
    ReplaceEndless,
    /// The replacement would take over another resource.
    ReplaceBlocked,
    InUse,
    /// The resource cannot be read, perhaps because it went with its parent.
    ParentMissing,
}
