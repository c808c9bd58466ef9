//! What a provider's words usually mean, counted over all its fields.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::candidate::TypeId;
use super::catalog::{Catalog, Usage};
use super::wording::{Ending, Form, Mention};

/// A type is the usual meaning of a word if this many other services spell it out.
const USUAL_SERVICES: usize = 3;
/// It must also be meant this many times as often as any rival.
const USUAL_LEAD: usize = 3;
/// Fewer fields than this make no habit.
const FEWEST_CLEAR: usize = 3;

/// How one type is named.
#[derive(Default)]
struct Fame<'a> {
    /// The other services that spell it out.
    services: HashSet<&'a str>,
    /// The nouns by which its own service knows it.
    short_names: HashSet<String>,
    mentions: usize,
}

impl Catalog<'_> {
    pub(super) fn learn_usage(&mut self, mentions: &[Mention]) {
        let mut usage = Usage::default();
        let mut fame: HashMap<TypeId, Fame> = HashMap::new();
        for mention in mentions {
            let clear = self.spelled_out(mention);
            for ending in mention.endings() {
                let count = usage
                    .counts
                    .entry((ending.text, mention.handle))
                    .or_default();
                count.all += 1;
                if let Some(target) = clear {
                    *count.clear.entry(target).or_default() += 1;
                }
            }
            let Some(target) = clear else { continue };
            let (fame, service) = (
                fame.entry(target).or_default(),
                self.types[mention.owner].words[0],
            );
            fame.mentions += 1;
            if service == self.types[target].words[0] {
                fame.short_names.insert(mention.noun.concat());
            } else {
                fame.services.insert(service);
            }
        }
        for (ending, types) in &self.by_ending {
            if let Some(usual) = self.usual_among(ending, types, &fame) {
                usage.usual.insert(ending.clone(), usual);
            }
        }
        usage.mentions = fame.iter().map(|(id, it)| (*id, it.mentions)).collect();
        self.usage = usage;
        self.learn_forms(mentions);
    }

    fn usual_among(
        &self,
        ending: &str,
        types: &[TypeId],
        fame: &HashMap<TypeId, Fame>,
    ) -> Option<TypeId> {
        let famous = types.iter().filter_map(|id| Some((*id, fame.get(id)?)));
        let (best, its) = famous
            .clone()
            .max_by_key(|(_, it)| (it.services.len(), it.mentions))?;
        let rivals = famous.filter(|(id, _)| *id != best);
        let is_usual = if self.types[best].words.concat() == ending {
            // Any field can be read as spelling out a whole name, so only its rivals tell.
            rivals.map(|(_, it)| it.mentions).sum::<usize>() * USUAL_LEAD <= its.mentions
        } else {
            let rival_services = rivals.map(|(_, it)| it.services.len()).max().unwrap_or(0);
            its.services.len() >= USUAL_SERVICES.max(rival_services * USUAL_LEAD)
                && its.short_names.contains(ending)
        };
        is_usual.then_some(best)
    }

    fn learn_forms(&mut self, mentions: &[Mention]) {
        let mut forms: HashMap<_, BTreeMap<_, usize>> = HashMap::new();
        for mention in mentions {
            let Some(reading) = self.reading(mention).filter(|it| it.doubt.is_none()) else {
                continue;
            };
            let (handle, form) = match mention.needs_arn {
                true => (mention.written_handle, Some(Form::Arn)),
                false => (mention.handle, mention.described),
            };
            *forms
                .entry((reading.target, handle))
                .or_default()
                .entry(form)
                .or_default() += 1;
        }
        self.usage.forms = forms;
    }
}

impl Usage {
    pub fn usual(&self, ending: &str) -> Option<TypeId> {
        self.usual.get(ending).copied()
    }

    /// Whether fields that end so mean `target` often enough, and are not just everyday words.
    pub fn is_pointed(&self, mention: &Mention, ending: &Ending, target: TypeId) -> bool {
        let Some(count) = self.counts.get(&(ending.text.clone(), mention.handle)) else {
            return false;
        };
        let clear = count.clear.get(&target).copied().unwrap_or(0);
        clear >= FEWEST_CLEAR && clear * 3 >= count.all
    }

    /// How many fields name `target` plainly.
    pub fn mentions(&self, target: TypeId) -> usize {
        self.mentions.get(&target).copied().unwrap_or(0)
    }

    /// How many fields refer to `target` by this handle.
    pub fn uses(&self, target: TypeId, handle: Option<Form>) -> usize {
        self.forms
            .get(&(target, handle))
            .map_or(0, |it| it.values().sum())
    }

    /// The form that such fields most often ask for, if a fair share of them say.
    pub fn usual_form(&self, target: TypeId, handle: Option<Form>) -> Option<Form> {
        let forms = self.forms.get(&(target, handle))?.iter();
        let stated = forms.filter_map(|(form, count)| Some((*count, (*form)?)));
        let (count, form) = stated.max()?;
        (count >= 2 && count * 5 >= self.uses(target, handle)).then_some(form)
    }
}
