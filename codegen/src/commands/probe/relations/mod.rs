//! Learning which fields must, and must not, be set together.
//!
//! This comes first, because a broken relation hides the errors of all that is inside the field.

mod web;
mod wording;

use std::collections::BTreeSet;

use super::fields::{Config, FieldId, Fields, LeafType, ROOT};
use super::subject::ProbedType;
use crate::facts::{LearnedRelation, LearnedRule};
use web::Pack;
pub use web::Web;
use wording::Guess;

/// Sets and unsets the members of every object, level by level, and notes what the errors state.
pub fn guess(subject: &mut ProbedType) -> Web {
    let fields = subject.fields;
    let mut web = Web::default();
    for depth in 0.. {
        let is_next =
            |id: &FieldId| fields[*id].depth == depth && fields[*id].leaf == LeafType::Object;
        let objects: Vec<FieldId> = (ROOT..fields.ids().end).filter(is_next).collect();
        if objects.is_empty() || subject.is_spent() {
            break;
        }
        for pack in web.packs(objects, fields) {
            vary_members(subject, &mut web, &pack);
        }
    }
    web
}

fn vary_members(subject: &mut ProbedType, web: &mut Web, pack: &Pack) {
    let fields = subject.fields;
    let base = pack.config(fields);
    let optional = |object: &FieldId| -> Vec<FieldId> {
        let members = fields[*object].children.iter().copied();
        members.filter(|id| !fields[*id].required).collect()
    };
    let groups: Vec<Vec<FieldId>> = pack.members.iter().map(optional).collect();
    let widest = groups.iter().map(Vec::len).max().unwrap_or(0);
    if widest == 0 {
        return;
    }
    let mut try_setting = |web: &mut Web, is_set: &dyn Fn(usize, FieldId) -> bool| {
        let mut config = base.clone();
        for (position, id) in groups.iter().flat_map(|it| it.iter().enumerate()) {
            if is_set(position, *id) {
                fields.set(&mut config, *id, fields[*id].filler());
            }
        }
        web.absorb(subject.validate(&config).unwrap_or_default(), fields);
    };
    try_setting(web, &|_, _| false);
    try_setting(web, &|_, _| true);
    // Any two positions differ in some bit, so each field is once set without each other one.
    for bit in 0..widest.next_power_of_two().ilog2() {
        try_setting(web, &|position, _| position >> bit & 1 == 0);
        try_setting(web, &|position, _| position >> bit & 1 == 1);
    }
    // Only a field's first conflict is reported, so it is tried again without the known ones.
    for own in groups.iter().flatten() {
        let mut partners = BTreeSet::new();
        while web.excluded(*own).count() > partners.len() {
            partners = web.excluded(*own).collect();
            let is_sibling = |id: FieldId| fields[id].parent == fields[*own].parent;
            try_setting(web, &|_, id| is_sibling(id) && !partners.contains(&id));
        }
    }
}

/// The guesses that hold when put to the provider on their own, in the way most likely to pass.
pub fn confirm(subject: &mut ProbedType, web: &Web) -> Vec<LearnedRelation> {
    let mut relations = Vec::new();
    let mut exactly_one: Vec<&Vec<FieldId>> = Vec::new();
    // The order of guesses puts each "at least one" before any "at most one".
    for guess in &web.guesses {
        let mut trial = Trial {
            subject,
            web,
            guess,
        };
        match guess {
            Guess::AtLeastOne(group) if trial.needs_one_of(group) => {
                let mut rule = LearnedRule::AtLeastOne;
                if let Some(guess) = web.guesses.get(&Guess::AtMostOne(group.clone()))
                    && let Some(pair) = pairs(group).next()
                    && (Trial { guess, ..trial }).conflict(&pair)
                {
                    rule = LearnedRule::ExactlyOne;
                    exactly_one.push(group);
                }
                relations.extend(relation(subject, rule, group));
            }
            Guess::AtMostOne(group) => {
                for pair in pairs(group) {
                    let is_implied =
                        |group: &&Vec<FieldId>| pair.iter().all(|it| group.contains(it));
                    if !exactly_one.iter().any(is_implied) && trial.conflict(&pair) {
                        relations.extend(relation(trial.subject, LearnedRule::Conflict, &pair));
                    }
                }
            }
            Guess::Requires(own, other) if trial.requires(*own, *other) => {
                relations.extend(relation(subject, LearnedRule::Requires, &[*own, *other]));
            }
            _ => {}
        }
    }
    relations.sort();
    relations.dedup();
    relations
}

fn pairs(group: &[FieldId]) -> impl Iterator<Item = [FieldId; 2]> {
    let with_later = |(index, own): (usize, &FieldId)| {
        let own = *own;
        group[index + 1..].iter().map(move |other| [own, *other])
    };
    group.iter().enumerate().flat_map(with_later)
}

struct Trial<'t, 'a, 's> {
    subject: &'t mut ProbedType<'a, 's>,
    web: &'t Web,
    guess: &'t Guess,
}

impl Trial<'_, '_, '_> {
    /// Neither an empty object nor one with all its other members will do.
    fn needs_one_of(&mut self, group: &[FieldId]) -> bool {
        let Some(within) = scope(self.subject, group) else {
            return false;
        };
        let bare = self.reaching(&[within]);
        let crowded = self.crowded(bare.clone(), within, group);
        self.draws_guess(&bare) && self.draws_guess(&crowded)
    }

    /// The two conflict even when they are zero.
    fn conflict(&mut self, pair: &[FieldId]) -> bool {
        let fields = self.subject.fields;
        let mut config = self.reaching(pair);
        for id in pair {
            fields.set(&mut config, *id, fields[*id].zero());
        }
        scope(self.subject, pair).is_some() && self.draws_guess(&config)
    }

    /// Even a zero needs `other`, and nothing else will do instead.
    fn requires(&mut self, own: FieldId, other: FieldId) -> bool {
        let fields = self.subject.fields;
        let Some(within) = scope(self.subject, &[own, other]) else {
            return false;
        };
        let mut config = self.reaching(&[within]);
        fields.set(&mut config, own, fields[own].zero());
        let unset: Vec<FieldId> = self.web.excluded(own).chain([other]).collect();
        let crowded = self.crowded(config.clone(), within, &unset);
        self.draws_guess(&config) && self.draws_guess(&crowded)
    }

    fn reaching(&self, ids: &[FieldId]) -> Config {
        let fields = self.subject.fields;
        let packs = self.web.packs(ids.iter().copied(), fields);
        Config(packs.iter().flat_map(|it| it.config(fields).0).collect())
    }

    /// Adds the members of `within`, but for `unset`.
    fn crowded(&self, mut config: Config, within: FieldId, unset: &[FieldId]) -> Config {
        let fields = self.subject.fields;
        for id in fields[within]
            .children
            .iter()
            .filter(|id| !unset.contains(id))
        {
            config.0.entry(*id).or_insert_with(|| fields[*id].filler());
        }
        config
    }

    fn draws_guess(&mut self, config: &Config) -> bool {
        let errors = self.subject.validate(config).unwrap_or_default();
        let fields = self.subject.fields;
        let stated = errors.iter().filter_map(|it| wording::guesses(it, fields));
        stated.flatten().any(|guess| guess == *self.guess)
    }
}

/// The innermost object that holds the whole group, if a rule on each such object is the same rule.
fn scope(subject: &ProbedType, group: &[FieldId]) -> Option<FieldId> {
    let fields = subject.fields;
    let is_inside = |id: &FieldId, outer: FieldId| *id != outer && fields.is_within(*id, outer);
    let holds_all = |outer: &FieldId| group.iter().all(|id| is_inside(id, *outer));
    let within = fields
        .lineage(*group.first()?)
        .find(holds_all)
        .unwrap_or(ROOT);
    // The old SDK names fields by whole paths, which reach only the first item of a list.
    let outermost = if subject.legacy { ROOT } else { within };
    let is_reachable = |id: &FieldId| {
        let mut around = fields
            .lineage(*id)
            .skip(1)
            .take_while(|it| *it != outermost);
        around.all(|object| fields[object].single)
    };
    let is_nested = |id: &FieldId| group.iter().any(|outer| is_inside(id, *outer));
    let is_sound = group.iter().all(|id| is_reachable(id) && !is_nested(id));
    is_sound.then_some(within)
}

/// `None` if the schema says as much already.
fn relation(subject: &ProbedType, rule: LearnedRule, group: &[FieldId]) -> Option<LearnedRelation> {
    let fields: &Fields = subject.fields;
    let within = scope(subject, group)?;
    let is_always_set = |id: &FieldId| fields[*id].required && fields[*id].parent == within;
    let is_trivial = match rule {
        LearnedRule::AtLeastOne => group.iter().any(is_always_set),
        LearnedRule::Requires => group.last().is_some_and(is_always_set),
        LearnedRule::ExactlyOne | LearnedRule::Conflict => false,
    };
    let within = &fields[within].path;
    let relative = |id: &FieldId| {
        fields[*id].path[within.len()..]
            .trim_start_matches('.')
            .into()
    };
    let mut paths: Vec<String> = group.iter().map(relative).collect();
    if rule != LearnedRule::Requires {
        paths.sort();
    }
    (!is_trivial).then(|| LearnedRelation {
        within: within.clone(),
        rule,
        fields: paths,
    })
}
