//! From rehearsed creates to a lookup.
//!
//! Each way to look is tried against the listener, and kept only if it asks for what was created.

use std::collections::BTreeSet;

use super::cast::{Cast, MADE_UP};
use super::id_form::IdForm;
use super::origin::{self, Origin};
use super::player::{Look, Player, Take};
use super::request::{Dialect, Request};
use super::service::Answer;
use super::ways::{self, Source, Way};
use super::{assigned, attempts, setting};
use crate::commands::probe::fields::{FieldId, ROOT};
use crate::glue::descriptor::{IdLookup, Lookup, Reading, Setting};

pub fn learn(player: &mut Player) -> Lookup {
    let Some(take) = attempts::best_take(player) else {
        return Lookup::Unchecked;
    };
    // What succeeds with no service and no file can take nothing over. A failure shows nothing,
    // since the provider may speak a protocol that the listener does not.
    if take.error.is_none() && take.heard.requests.is_empty() && !take.heard.missed_some {
        let has_files = player.local_files.values().any(|is_local| *is_local);
        return if has_files {
            Lookup::Unchecked
        } else {
            Lookup::Needless
        };
    }
    let origin = origin::of(player, &take);
    let reads = match take.first_write() {
        None => Vec::new(),
        Some(_) if take.state.is_null() => take
            .later_requests()
            .filter(|it| !it.is_write())
            .cloned()
            .collect(),
        Some(_) => player.read_back(&take).requests,
    };
    let mut trial = Trial {
        player,
        take: &take,
        reads: &reads,
    };
    for way in ways::to_try(trial.player.surveyed, &take, &origin, &reads) {
        if let Some(found) = trial.attempt(&way) {
            return Lookup::ById(found);
        }
    }
    let is_read_by = |id: &str| reads.iter().any(|read| read.mentions(id));
    match origin {
        Origin::Service(sort) => assigned::lookup(player, &take, sort),
        Origin::Random if take.id().is_some_and(is_read_by) => Lookup::Needless,
        Origin::Unseen => origin::by_importer(player, &take).map_or(Lookup::Unchecked, |sort| {
            assigned::lookup(player, &take, sort)
        }),
        Origin::Inputs(_) | Origin::Random | Origin::Scrambled | Origin::Nowhere => {
            Lookup::Unchecked
        }
    }
}

struct Trial<'t, 'a, 's> {
    player: &'t mut Player<'a, 's>,
    take: &'t Take,
    /// What is asked in order to read the created resource, as far as that was seen.
    reads: &'t [Request],
}

impl Trial<'_, '_, '_> {
    fn attempt(&mut self, way: &Way) -> Option<IdLookup> {
        let (surveyed, cast) = (self.player.surveyed, &self.take.cast);
        let fields = surveyed.fields;
        let (id, parts) = (way.form.fill(cast)?, way.form.inputs());
        let is_nameable = |id: &FieldId| {
            !fields[*id].sensitive && fields.lineage(*id).all(|it| fields[it].single)
        };
        if !parts.iter().all(is_nameable) {
            return None;
        }
        let mut key = self.key(way);
        let look = self
            .player
            .look(cast, &id, &key, way.reading, Answer::Absent);
        if look.has_crashed || !self.asks_for_the_created(way, &look) {
            return None;
        }
        // A read that asks only for the parent, and then says yes, cannot tell what is there.
        let unasked = |look: &Look| {
            marked(cast, &parts).any(|id| !cast.mentioned_in(&look.requests).contains(&id))
        };
        if unasked(&look) {
            let look = self
                .player
                .look(cast, &id, &key, way.reading, Answer::Success);
            if look.is_present && unasked(&look) {
                return None;
            }
        }
        let absence = match &look.error {
            Some(error) if !says_absent(error, &look) => {
                let denied = self
                    .player
                    .look(cast, &id, &key, way.reading, Answer::Denied);
                Some(own_words(error, &denied.error?)?)
            }
            _ => None,
        };

        let form = match way.source {
            Source::State => origin::with_choices(self.player, self.take, &way.form),
            _ => way.form.clone(),
        };
        let setting = if setting::is_only_one(surveyed, self.take, &form, &key) {
            // The parent must be in the key, since that is where its reference is looked for.
            key.extend(form.inputs());
            Some(Setting::Asks)
        } else {
            look.is_present.then_some(Setting::IfEmpty)
        };
        Some(IdLookup {
            id: Some(form.template(fields, way.reading)?),
            read: way.reading,
            key: key.iter().map(|id| fields[*id].path.clone()).collect(),
            setting,
            parent_types: Vec::new(),
            absence,
        })
    }

    fn key(&self, way: &Way) -> BTreeSet<FieldId> {
        let surveyed = self.player.surveyed;
        let fields = surveyed.fields;
        let parts = way.form.inputs();
        let mut key = self.take.cast.mentioned_in(self.reads);
        key.extend(fields.ids().filter(|id| surveyed.is_locator(*id)));
        match way.reading {
            Reading::Import => key.retain(|id| !parts.contains(id)),
            Reading::PlannedState => {
                // No importer vouches that the ID is whole, so what cannot change tells two apart.
                // Where each create makes up a new ID, so does what may change.
                let has_parent = key.iter().any(|id| !surveyed.is_locator(*id));
                let tells_apart = |id: &FieldId| match (way.source, fields[*id].required) {
                    (Source::InPlaceOfRandom, true) if has_parent => true,
                    (Source::State, false) => false,
                    _ if !has_parent
                        && self.take.first_write().is_some_and(Request::overwrites) =>
                    {
                        false
                    }
                    _ => surveyed.is_immutable(*id),
                };
                let top = fields.leaves().filter(|id| fields[*id].parent == ROOT);
                key.extend(top.filter(tells_apart).chain(parts));
            }
        }
        key.retain(|id| !fields[*id].sensitive && !fields[*id].write_only);
        key
    }

    fn asks_for_the_created(&self, way: &Way, look: &Look) -> bool {
        let cast = &self.take.cast;
        let seen = cast.mentioned_in(&look.requests);
        let is_a_read = |request: &Request| self.reads.iter().any(|it| it.asks_the_same(request));
        let asks_the_same =
            look.requests.iter().any(is_a_read) && cast.mentioned_in(self.reads).is_subset(&seen);
        let parts = way.form.inputs();
        let names_all =
            !look.requests.is_empty() && marked(cast, &parts).all(|id| seen.contains(&id));
        match way.source {
            Source::State | Source::InPlaceOfRandom | Source::InPlaceOfUnused => asks_the_same,
            Source::Importer => asks_the_same || names_all,
            // An importer may pass any text on, so the service must take it as the create gave it.
            Source::Guess => {
                names_all
                    && (asks_the_same && !seen.is_empty()
                        || self.has_the_same_labels(&way.form, look))
            }
        }
    }

    fn has_the_same_labels(&self, form: &IdForm, look: &Look) -> bool {
        let surveyed = self.player.surveyed;
        let is_alike = |id: FieldId| {
            let text = &self.take.cast.input(id)?.text;
            let asked = look.requests.iter().find_map(|it| it.label_of(text))?;
            let given = self.take.first_write().and_then(|it| it.label_of(text));
            let is_name = surveyed.is_own_name(id) && asked.ends_with("name");
            Some(
                is_name && given.as_ref().is_none_or(|it| it.ends_with("name"))
                    || given == Some(asked),
            )
        };
        form.inputs()
            .into_iter()
            .all(|id| is_alike(id) == Some(true))
    }
}

/// Those of the inputs that a request can be seen to hold.
fn marked<'a>(cast: &'a Cast, inputs: &'a [FieldId]) -> impl Iterator<Item = FieldId> + 'a {
    let has_mark = |id: &FieldId| cast.input(*id).is_some_and(|it| it.mark.is_some());
    inputs.iter().copied().filter(has_mark)
}

/// Whether the running provider will take this answer to a 404 for absence. Amazon's clients go by
/// the error's name, so ours is not what they will be given.
fn says_absent(error: &str, look: &Look) -> bool {
    let error = error.to_lowercase();
    ["404", "not found", "notfound", "does not exist"]
        .iter()
        .any(|it| error.contains(it))
        || look.requests.iter().any(|it| it.dialect() != Dialect::Json)
}

/// The longest run of plain words in an error about a missing resource that one about a refusal lacks.
fn own_words(error: &str, refusal: &str) -> Option<String> {
    let runs = error
        .split(|c: char| !c.is_ascii_alphabetic() && c != ' ')
        .map(str::trim);
    let telling =
        runs.filter(|run| run.contains(' ') && !run.contains(MADE_UP) && !refusal.contains(run));
    telling.max_by_key(|run| run.len()).map(String::from)
}
