//! Getting a create far enough to show something. A provider checks its inputs in code too, and may
//! need another reply, so each failure is read for what to try next.

use super::cast::{Breadth, Brief, Round, Surveyed};
use super::player::{Player, Take};
use super::reply::Form;
use super::service::{Answer, Script};
use crate::commands::probe::fields::{FieldId, LeafType};

const TRIES_PER_BREADTH: usize = 7;
/// Each costs a new process.
const MOST_CRASHES: usize = 2;

/// The first create that gives a state, or else the one that got farthest.
pub fn best_take(player: &mut Player) -> Option<Take> {
    use Breadth::{Blocks, FixedTexts, Required, Texts};
    let surveyed = player.surveyed;
    let mut takes: Vec<Take> = Vec::new();
    for breadth in [Texts, FixedTexts, Required, Blocks] {
        let first_script = Script {
            reads: Answer::Absent,
            writes: Answer::Success,
            reads_after_a_write: Answer::Denied,
            form: Form::Usual,
        };
        let mut next = Some((surveyed.brief(breadth, None), first_script));
        for _ in 0..TRIES_PER_BREADTH {
            let is_new = |(brief, script): &(Brief, Script)| {
                let mut earlier = takes.iter();
                !earlier.any(|take| take.cast.brief == *brief && take.script == *script)
            };
            let Some((brief, script)) = next.take().filter(is_new) else {
                break;
            };
            let take = player.create(brief, Round::First, script);
            if take.first_write().is_some() && !take.state.is_null() {
                return Some(take);
            }
            if player.crashes < MOST_CRASHES {
                let mended = mended(surveyed, &take).map(|brief| (brief, script));
                next = mended.or_else(|| Some((take.cast.brief.clone(), kinder_script(&take)?)));
            }
            takes.push(take);
        }
        // Other inputs would get no farther with a reply that the provider cannot use.
        if takes.iter().any(|take| take.first_write().is_some()) {
            break;
        }
    }
    let progress = |take: &Take| {
        let has_read_back = take.later_requests().any(|it| !it.is_write());
        let has_asked = !take.heard.requests.is_empty() || take.heard.missed_some;
        (
            has_read_back,
            take.first_write().is_some(),
            has_asked,
            take.error.is_none(),
        )
    };
    takes.into_iter().rev().max_by_key(progress)
}

/// Inputs that answer the provider's complaint about these.
fn mended(surveyed: Surveyed, take: &Take) -> Option<Brief> {
    let error = take
        .error
        .as_deref()
        .filter(|_| take.first_write().is_none())?;
    let (fields, mut brief) = (surveyed.fields, take.cast.brief.clone());
    let is_about_json = ["JSON", "json", "invalid character"]
        .iter()
        .any(|it| error.contains(it));
    if is_about_json && take.heard.requests.is_empty() && !brief.has_json {
        brief.has_json = true;
        return Some(brief);
    }
    // An error that follows a request is about its reply.
    if !take.heard.requests.is_empty() && take.script.reads == Answer::Absent {
        return None;
    }
    let named = named_fields(surveyed, error);
    let is_set = |id: &&FieldId| brief.chosen.contains(id);
    let is_open =
        |id: &&FieldId| fields[**id].leaf == LeafType::String && !brief.values.contains_key(id);
    let wrong = named.iter().filter(is_set).find(is_open);
    let missing = named
        .iter()
        .find(|id| !is_set(id) && !surveyed.conflicts(**id, &brief.chosen));
    let needless = named
        .iter()
        .filter(is_set)
        .find(|id| !fields[**id].required);
    match (wrong.zip(first_choice(error)), missing, needless) {
        (Some((id, choice)), ..) => _ = brief.values.insert(*id, choice.into()),
        (None, Some(id), _) => surveyed.add(*id, &mut brief.chosen),
        (None, None, Some(id)) => brief.chosen.retain(|it| !fields.is_within(*it, *id)),
        (None, None, None) => return None,
    }
    Some(brief)
}

/// The fields that an error names, in Terraform's spelling or the service's, in its order.
fn named_fields(surveyed: Surveyed, error: &str) -> Vec<FieldId> {
    let plain = |word: &str| {
        let word = word.replace('_', "").to_lowercase();
        word.trim_end_matches('s').to_owned()
    };
    let words = error.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let fields = surveyed.fields;
    let names: Vec<String> = fields.ids().map(|id| plain(&fields[id].name)).collect();
    let with_name = |word: String| {
        let mut ids = fields.ids().zip(&names);
        ids.find_map(|(id, name)| (*name == word && !fields[id].write_only).then_some(id))
    };
    words.map(plain).filter_map(with_name).collect()
}

/// The first of the values that an error offers, as in `one of [A B]` or `match 'a' or 'b'`.
fn first_choice(error: &str) -> Option<&str> {
    let (_, offer) = ["Values: [", "one of [", "one of: [", "match '", "must be '"]
        .into_iter()
        .find_map(|start| error.split_once(start))?;
    offer
        .split([' ', ',', '"', '\'', ']'])
        .find(|it| !it.is_empty())
}

/// A script under which a failed create may get farther.
fn kinder_script(take: &Take) -> Option<Script> {
    let script = take.script;
    let error = take.error.as_deref().unwrap_or_default();
    let has_read = take.heard.requests.iter().any(|it| !it.is_write());
    // Go's decoder names the type that it wanted.
    let wants = |go_type: &str| error.contains("cannot unmarshal") && error.contains(go_type);
    let is_undecodable = error.contains("cannot unmarshal") || error.contains("failed to decode");
    let form = match script.form {
        Form::Usual if wants("of type []") => Form::Lists,
        Form::Usual if wants("of type int") || wants("of type uint") => Form::NumericIds,
        Form::Usual if is_undecodable => Form::Flat,
        Form::Flat if is_undecodable => Form::Empty,
        form if has_read && script.reads == Answer::Absent => {
            return Some(Script {
                form,
                ..Script::always(Answer::Success)
            });
        }
        _ => return None,
    };
    Some(Script { form, ..script })
}
