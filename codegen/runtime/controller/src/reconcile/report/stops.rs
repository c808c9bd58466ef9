//! What an object that waits says: why, with the real error, and what to do.

use support::Plan;
use support::glue::EXTERNAL_NAME;
use support::glue::descriptor::{IdLookup, Lookup, Reading};
use support::glue::template::Template;

use crate::backend::Difference;
use crate::lifecycle::{Action, Cause, Stop, Wait};
use crate::memory::Memory;
use crate::reconcile::describe::{Verb, field_names, quoted};
use crate::reconcile::failure::Step;
use crate::reconcile::gather::Findings;
use crate::reconcile::ledger::Ledger;
use crate::reconcile::marks::{Attempt, PENDING, is_imported};

const ALLOW_REPLACING: &str = "set spec.changePolicy.replace to Approved or Automatic";

/// The step whose reason the event has, and the message.
pub fn of_stop(stop: Stop, ledger: &Ledger, found: &Findings) -> (Step, String) {
    let (step, why, otherwise) = explain(stop, ledger, found);
    let approval = stop
        .way_out
        .zip(found.proposal.as_ref())
        .map(|(action, proposal)| {
            format!(
                "To {}, set the annotation {} to {}. ",
                doing(action),
                Plan::APPROVE,
                proposal.digest
            )
        });
    (
        step,
        format!("{why}. {}{otherwise}", approval.unwrap_or_default())
            .trim_end()
            .into(),
    )
}

/// `None` where waiting is all as it should be.
pub fn of_wait(
    wait: Wait,
    ledger: &Ledger,
    found: &Findings,
    memory: &Memory,
) -> Option<(Step, String)> {
    let has_held = memory.repairs.as_ref().is_some_and(|it| it.has_held);
    let text = match (wait, create_error(ledger)) {
        (Wait::ForOtherFinalizers, _) | (Wait::ToAppear, None) => return None,
        (Wait::ToAppear, Some(error)) => {
            return Some((Step::Create, format!("create failed, and is tried again unless the resource appears: {error}")));
        }
        (Wait::BetweenRepairs, _) if found.change.is_none() => {
            "the resource disappears after each create, so something else may be deleting it, and the next create is put off".into()
        }
        (Wait::BetweenRepairs, _) if has_held => format!(
            "{} changes back after each repair, so another object or program may be undoing it, and the next repair \
             is put off; let only one of them set it, or move the field to spec.initProvider",
            changed_fields(found, |_| true)
        ),
        (Wait::BetweenRepairs, _) => format!(
            "{} still differs after a successful update, so the service may be overriding it; state the value that the \
             service keeps, or move the field to spec.initProvider",
            changed_fields(found, |_| true)
        ),
    };
    Some((Step::Update, text))
}

/// Whether the look was made with this text in place of an ID, and has only handed it back.
fn is_a_label(found: &Findings, name: &str) -> bool {
    let lookup = found.session.as_ref().map(|it| &it.variant.identity.lookup);
    let is_label = |id: &Template| id.placeholders().is_empty();
    let is_sought = found
        .aim
        .as_ref()
        .is_some_and(|it| it.id.as_deref() == Some(name));
    is_sought
        && matches!(lookup, Some(Lookup::ById(IdLookup { id: Some(id), read: Reading::PlannedState, .. })) if is_label(id))
}

/// The step, why the object has stopped, and what to do besides approving.
fn explain(stop: Stop, ledger: &Ledger, found: &Findings) -> (Step, String, String) {
    let name = quoted(ledger.external_name());
    let error = create_error(ledger)
        .unwrap_or_else(|| "the provider stopped before it had an answer".into());
    let forcing = changed_fields(found, |it| it.forces_replacement);
    let refusal = format!("refusing to replace the resource, which a change to {forcing} requires");
    let rival = found
        .rival
        .as_ref()
        .map_or("another object".into(), |it| it.holder.address.to_string());

    let is_partial = ledger.record.as_ref().is_some_and(|it| it.is_partial);
    match stop.cause {
        Cause::NameTaken => {
            let name = found.in_the_way.as_ref().and_then(|it| it.name.as_deref());
            let name = name.filter(|it| !is_a_label(found, it)).map_or("its ID".into(), |it| format!("`{it}`"));
            (
                Step::Create,
                "a resource with this name already exists, and this object did not create it".into(),
                format!("You can adopt it by setting the annotation {EXTERNAL_NAME} to {name}. Otherwise choose another name"),
            )
        }
        Cause::NameUnchecked => (
            Step::Create,
            "the spec turns reading off, so a resource that has this name would be overwritten unseen".into(),
            "First check that the name is free".into(),
        ),
        Cause::Rival => (
            Step::Observe,
            format!("the resource is already managed by {rival}"),
            "Choose another name, set spec.managementPolicies to [Observe], or have that object let go first".into(),
        ),
        Cause::Missing => (
            Step::Observe,
            "the external resource does not exist, and spec.managementPolicies do not allow Create".into(),
            String::new(),
        ),
        Cause::NoSuchId => (
            Step::Observe,
            format!("the external resource{name} does not exist"),
            format!("Otherwise correct the annotation {EXTERNAL_NAME}, or remove it to create a new resource"),
        ),
        Cause::Doubt => (
            Step::Create,
            format!("cannot determine creation result, so the resource may exist: {error}"),
            format!("If the resource does not exist, removing the annotation {PENDING} lets it be created. If it does, set {EXTERNAL_NAME} to its ID"),
        ),
        Cause::Lookalike => (
            Step::Create,
            format!(
                "cannot determine creation result: the resource{} has the name, and may not be the one that this object asked for: {error}",
                quoted(found.own.as_ref().and_then(|it| it.name.as_deref()))
            ),
            format!("If it is someone else's, remove the annotation {PENDING} and choose another name"),
        ),
        Cause::NeverSeen => (
            Step::Observe,
            format!("the provider created the resource{name} and has never found it"),
            "First check that it is really gone".into(),
        ),
        Cause::Moved => (Step::Observe, moved(ledger, found), "Otherwise change the configuration back".into()),
        Cause::Incomplete if stop.way_out == Some(Action::Keep) => (
            Step::Create,
            format!("the create failed half way, so the resource is incomplete: {error}"),
            format!("To replace it instead, {ALLOW_REPLACING}"),
        ),
        Cause::Incomplete => (
            Step::Create,
            format!("the create failed half way, so the resource is incomplete: {error}"),
            "To keep it instead, set spec.changePolicy.replace to Refused, and approve the plan that follows".into(),
        ),
        Cause::Inherited if is_imported(&ledger.object) && stop.way_out == Some(Action::Create) => (
            Step::Observe,
            format!("the imported resource{name} is not found"),
            "First check that the configuration leads to where Terraform made it".into(),
        ),
        Cause::Inherited if is_imported(&ledger.object) => (
            Step::Update,
            format!("the object was imported, and its first plan would change {}", changed_fields(found, |_| true)),
            "Otherwise make the spec or the configuration agree with the resource".into(),
        ),
        Cause::Inherited => (
            Step::Update,
            match changed_fields(found, |_| true) {
                fields if fields.is_empty() => "another controller left this object, and its resource is not as expected".into(),
                fields => format!("another controller or release left this object, and its first plan would change {fields}"),
            },
            "Otherwise make the spec agree with the resource".into(),
        ),
        Cause::Held => (
            Step::Update,
            format!("spec.changePolicy holds a change to {}", changed_fields(found, |_| true)),
            String::new(),
        ),
        Cause::ReplaceRefused if is_partial && !changed_fields(found, Difference::is_unfounded).is_empty() => (
            Step::Update,
            refusal,
            format!("Its present value cannot be read, so if the spec has that value, move it to spec.initProvider. Otherwise {ALLOW_REPLACING}"),
        ),
        Cause::ReplaceRefused => (
            Step::Update,
            refusal,
            format!("If the resource is due for renewal or the change is meant, {ALLOW_REPLACING}, or give the mapping `replace: true`. Otherwise change it back"),
        ),
        Cause::ReplaceForbidden => (Step::Update, refusal, "The object's policies must allow both Create and Delete for that".into()),
        Cause::ReplaceUnfounded => (
            Step::Update,
            refusal,
            "Its present value cannot be read, so if the spec has that value, move it to spec.initProvider instead".into(),
        ),
        Cause::ReplaceEndless => (
            Step::Update,
            refusal,
            "It was just created from this spec, so state the value that the service keeps instead".into(),
        ),
        Cause::ReplaceBlocked => (
            Step::Update,
            "a resource with this name already exists, and is not the one that this object has".into(),
            format!("Change the spec, or adopt it with a new object that sets {EXTERNAL_NAME}"),
        ),
        Cause::InUse => {
            let referrer = found.referrer.as_ref().map_or("another object".into(), ToString::to_string);
            (Step::Delete, format!("{referrer} refers to this object, so the resource is deleted after that one is"), String::new())
        }
        Cause::ParentMissing => {
            let said = found.obstacle.as_ref().map(|it| it.message(&found.secrets));
            let why = format!("the parent object is gone, and the resource may have gone with it: {}", said.unwrap_or_default());
            (Step::Delete, why, String::new())
        }
    }
}

fn doing(action: Action) -> &'static str {
    match Verb::of(action) {
        Verb::Adopt => "adopt what is there",
        Verb::Create => "create a new resource",
        Verb::Update => "apply it",
        Verb::Keep => "keep it as it is",
        Verb::Replace => "delete it and create another",
        Verb::Delete => "delete it now",
        Verb::Release => "let the object go and delete nothing",
    }
}

fn moved(ledger: &Ledger, found: &Findings) -> String {
    let now = found
        .session
        .as_ref()
        .map_or("", |it| &it.config.place.config);
    let change = match ledger.record.as_ref().map(|it| it.last_seen.config()) {
        None if found.is_handed_over => format!("{now} may lead elsewhere than Terraform did"),
        None => format!("its state is lost, and {now} may lead elsewhere than it did"),
        Some(before) if before != now => format!("it was last seen through {before}, not {now}"),
        Some(_) => format!("{now} has changed since it was last seen"),
    };
    match found.own.as_ref().or(found.in_the_way.as_ref()) {
        Some(it) => format!(
            "the resource{} that is found may be another, because {change}",
            quoted(it.name.as_deref())
        ),
        None => format!("the resource is not found, and {change}"),
    }
}

fn create_error(ledger: &Ledger) -> Option<String> {
    match &ledger.record {
        Some(record) => record.create_error.clone(),
        None => Attempt::of(&ledger.object)?.error,
    }
}

fn changed_fields(found: &Findings, counts: impl Fn(&Difference) -> bool) -> String {
    let (Some(session), Some(planned)) = (&found.session, &found.change) else {
        return String::new();
    };
    field_names(
        session.variant,
        planned.plan.differences.iter().filter(|it| counts(it)),
    )
}
