//! The ways to look for a resource that are worth trying.

use super::cast::Surveyed;
use super::id_form::IdForm;
use super::origin::Origin;
use super::player::Take;
use super::request::Request;
use crate::commands::probe::fields::{FieldId, ROOT};
use crate::glue::descriptor::Reading;
use crate::glue::template::Template;

/// Stands for an ID that no read uses.
const ANY_ID: &str = "unused";
const SEPARATORS: [char; 5] = ['/', ',', ':', '|', '_'];

pub struct Way {
    pub form: IdForm,
    pub reading: Reading,
    pub source: Source,
}

/// Where the form of an ID comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The state of the created resource.
    State,
    /// The importer, which takes it apart.
    Importer,
    /// The inputs in the requests.
    Guess,
    /// Nowhere. The real ID is new each time.
    InPlaceOfRandom,
    /// Nowhere. There is no real ID, or it cannot be worked out.
    InPlaceOfUnused,
}

/// The likeliest first.
pub fn to_try(surveyed: Surveyed, take: &Take, origin: &Origin, reads: &[Request]) -> Vec<Way> {
    let own = match origin {
        Origin::Inputs(form) => Some(form.clone()),
        _ => None,
    };
    let overwrites = take.first_write().is_some_and(Request::overwrites);
    let mut imports = Vec::from_iter(own.clone().map(|form| (form, Source::State)));
    imports.extend(importers_form(surveyed, take).map(|form| (form, Source::Importer)));
    // A reply may also repeat what we gave under a name that we took for an assigned one.
    let is_read_by_name = take
        .cast
        .mentioned_in(reads)
        .iter()
        .any(|id| surveyed.is_own_name(*id));
    if overwrites || is_read_by_name || !matches!(origin, Origin::Service(_)) {
        let guesses = guesses(surveyed, take, reads).into_iter();
        imports.extend(guesses.map(|form| (form, Source::Guess)));
    }
    imports.retain(|_| surveyed.facts.importable != Some(false));

    let any_id = |source| Some((IdForm::text(ANY_ID), source));
    let by_state = match origin {
        Origin::Inputs(form) => Some((form.clone(), Source::State)),
        Origin::Random => any_id(Source::InPlaceOfRandom),
        Origin::Scrambled | Origin::Nowhere => any_id(Source::InPlaceOfUnused),
        Origin::Service(_) if overwrites => any_id(Source::InPlaceOfUnused),
        Origin::Service(_) | Origin::Unseen => None,
    };
    let mut ways: Vec<Way> = Vec::new();
    let imports = imports.into_iter().map(|it| (it, Reading::Import));
    for ((form, source), reading) in imports.chain(by_state.map(|it| (it, Reading::PlannedState))) {
        let is_tried =
            |way: &Way| way.form == form && way.reading == reading && way.source != Source::State;
        if !ways.iter().any(is_tried) {
            ways.push(Way {
                form,
                reading,
                source,
            });
        }
    }
    // The ID of a setting may be its value, which no read asks for.
    if own.is_some() && overwrites && take.cast.mentioned_in(reads).is_empty() {
        ways.push(Way {
            form: IdForm::text(ANY_ID),
            reading: Reading::PlannedState,
            source: Source::InPlaceOfUnused,
        });
    }
    // A guess must not come before the ID that the provider itself gives.
    ways.sort_by_key(|way| way.source == Source::Guess && own.is_some());
    ways
}

/// The form in which the importer takes its ID apart, if all the parts are inputs.
fn importers_form(surveyed: Surveyed, take: &Take) -> Option<IdForm> {
    let template = Template::parse(surveyed.facts.id_template.as_ref()?).ok()?;
    IdForm::of_template(&template, surveyed.fields, &take.cast)
}

/// Importers tend to take a name, two inputs with a separator, or the end of the resource's path.
fn guesses(surveyed: Surveyed, take: &Take, reads: &[Request]) -> Vec<IdForm> {
    let (fields, cast) = (surveyed.fields, &take.cast);
    let mut inputs = Vec::from_iter(cast.mentioned_in(reads));
    inputs.retain(|id| !surveyed.is_locator(*id));
    if inputs.is_empty() {
        let marked = cast
            .inputs
            .iter()
            .filter(|it| it.mark.is_some())
            .map(|it| it.id);
        let top: Vec<FieldId> = marked.filter(|id| fields[*id].parent == ROOT).collect();
        let name = top.iter().find(|id| surveyed.is_own_name(**id));
        let required = top.iter().filter(|id| fields[**id].required).take(3);
        let alone = name.map_or_else(|| required.collect(), |name| vec![name]);
        return alone.into_iter().map(|id| IdForm::input(*id)).collect();
    }
    let mut forms = match inputs[..] {
        [only] => vec![IdForm::input(only)],
        [a, b] => {
            let both_orders = |separator| [[a, b], [b, a]].map(|it| IdForm::joined(&it, separator));
            SEPARATORS.into_iter().flat_map(both_orders).collect()
        }
        _ => Vec::new(),
    };
    if let Some(read) = reads.last().filter(|_| inputs.len() > 1) {
        let ends = read
            .path
            .rmatch_indices('/')
            .map(|(at, _)| &read.path[at + 1..]);
        let ends = ends.filter_map(|end| IdForm::of(end, cast, &[]));
        forms.extend(ends.filter(|form| form.inputs().len() == inputs.len()));
    }
    forms
}
