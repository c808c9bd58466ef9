//! What the ID of a created resource is made of.

use std::collections::BTreeSet;

use super::cast::Round;
use super::id_form::IdForm;
use super::player::{Player, Take};
use super::reply::Assigned;
use super::service::Answer;
use crate::commands::probe::fields::{FieldId, ROOT};
use crate::glue::descriptor::Reading;

pub enum Origin {
    Inputs(IdForm),
    Service(Assigned),
    /// The provider makes up a new one each time.
    Random,
    /// It follows from the inputs, in a way that no template can say.
    Scrambled,
    /// The type has no ID.
    Nowhere,
    /// The create did not get that far.
    Unseen,
}

pub fn of(player: &mut Player, take: &Take) -> Origin {
    let Some(id) = take.id().filter(|_| take.first_write().is_some()) else {
        let is_asked_for = |text: &str| take.later_requests().any(|it| it.mentions(text));
        let has_id = player.resource.schema.block.attributes.contains_key("id");
        return match Assigned::found_in(is_asked_for) {
            Some(sort) => Origin::Service(sort),
            None if has_id || take.first_write().is_none() => Origin::Unseen,
            None if take.state.is_null() => Origin::Nowhere,
            None => {
                let reads = player.read_back(take).requests;
                let is_asked_for = |text: &str| reads.iter().any(|it| it.mentions(text));
                Assigned::found_in(is_asked_for).map_or(Origin::Nowhere, Origin::Service)
            }
        };
    };
    if let Some(sort) = Assigned::found_in(|text| id.contains(text)) {
        return Origin::Service(sort);
    }
    let form = form_of(player, take);
    let mut again = |round| player.create(take.cast.brief.clone(), round, take.script);
    if let Some(form) = form {
        let other = again(Round::Second);
        match other.id() {
            Some(id) if form.fill(&other.cast).as_deref() == Some(id) => {
                return Origin::Inputs(form);
            }
            Some(_) => {}
            None => return Origin::Unseen,
        }
    }
    match again(Round::First).id() {
        Some(same) if same == id => Origin::Scrambled,
        Some(_) => Origin::Random,
        None => Origin::Unseen,
    }
}

/// An importer that passes any text on shows what the service takes it for.
pub fn by_importer(player: &mut Player, take: &Take) -> Option<Assigned> {
    const TEXT: &str = "anything";
    let write = take.first_write()?;
    let look = player.look(
        &take.cast,
        TEXT,
        &BTreeSet::new(),
        Reading::Import,
        Answer::Absent,
    );
    let label = look.requests.iter().find_map(|it| it.label_of(TEXT))?;
    let mut given = take
        .cast
        .inputs
        .iter()
        .filter_map(|it| write.label_of(&it.text));
    Assigned::by_label(&label).filter(|_| !given.any(|it| it == label))
}

/// The form with what the ID is when its optional inputs are unset.
pub fn with_choices(player: &mut Player, take: &Take, form: &IdForm) -> IdForm {
    let surveyed = player.surveyed;
    let is_optional = |id: &FieldId| {
        let field = &surveyed.fields[*id];
        !field.required && field.parent == ROOT && surveyed.startup.pair(&field.name).is_none()
    };
    let mut without = |unset: &[FieldId]| {
        let mut brief = take.cast.brief.clone();
        brief.chosen.retain(|id| !unset.contains(id));
        let [first, second] = [Round::First, Round::Second].map(|round| {
            let take = player.create(brief.clone(), round, take.script);
            form_of(player, &take).map(|form| (form, take.cast))
        });
        let (form, cast) = first?;
        (form == second?.0).then_some((form, cast))
    };
    let optional = BTreeSet::from_iter(form.inputs().into_iter().filter(is_optional));
    let each = optional
        .into_iter()
        .filter_map(|id| Some((id, without(&[id])?.0)));
    let (unset, variants): (Vec<_>, Vec<_>) = each.unzip();
    let merged = form.with_choices(&variants);
    // Two inputs may share a separator, so the form must also hold with both unset.
    let bare = if unset.len() > 1 {
        without(&unset)
    } else {
        None
    };
    match (merged, bare) {
        (Some(merged), None) => merged,
        (Some(merged), Some((bare, cast))) if merged.fill(&cast) == bare.fill(&cast) => merged,
        (_, bare) => form.or(variants.into_iter().chain(bare.map(|it| it.0))),
    }
}

/// `None` unless the ID is made of whole inputs and fixed text.
fn form_of(player: &Player, take: &Take) -> Option<IdForm> {
    let id = take.id()?;
    let is_foreign =
        Assigned::found_in(|text| id.contains(text)).is_some() || id.contains("127.0.0.1");
    IdForm::of(id, &take.cast, &player.surveyed.startup.context()).filter(|_| !is_foreign)
}
