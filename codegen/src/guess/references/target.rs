//! Which type a field names.

use super::candidate::TypeId;
use super::catalog::{Catalog, KnownType};
use super::wording::{Ending, Form, Mention, initials, is_role};

/// An ending that more types than this share says nothing, and is not searched.
const MOST_RIVALS: usize = 200;
/// `default_subnet` is a kind of subnet, and not the subnet of all that is `default`.
const MODIFIERS: [&str; 3] = ["default", "hosted", "target"];

pub struct Reading {
    pub target: TypeId,
    /// The words of the field that name it.
    pub noun: Vec<String>,
    pub doubt: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Match {
    pub target: TypeId,
    pub evidence: MatchBasis,
}

/// Why the last words of a field are taken for a type that ends in them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchBasis {
    /// The field, the block around it or its description has the rest of the type's name.
    Spelled,
    /// The field's own type starts with the rest.
    Sibling,
    /// They are all of its name.
    Whole,
    /// They mean it throughout the provider.
    Usual,
    /// No other type of the field's own service ends in them.
    Neighbour,
    /// No other type ends in them.
    Unique,
}

impl MatchBasis {
    /// Whether nothing near the field has the rest of the type's name.
    pub fn is_by_elimination(self) -> bool {
        matches!(self, Self::Usual | Self::Neighbour | Self::Unique)
    }

    fn of(self, target: Option<TypeId>) -> Option<Match> {
        target.map(|target| Match {
            target,
            evidence: self,
        })
    }
}

impl Catalog<'_> {
    /// The longest ending that names a type.
    pub(super) fn reading(&self, mention: &Mention) -> Option<Reading> {
        let mut doubtful = None;
        for ending in mention.endings() {
            if ending.is_plain_word() && !self.is_id_of_sibling(mention, &ending) {
                continue;
            }
            let found = self.clear_match(mention, &ending);
            let Some(found) = found.or_else(|| self.likely_match(mention, &ending)) else {
                doubtful = doubtful.or_else(|| self.ambiguous(mention, &ending));
                continue;
            };
            // `cluster_name` on a cluster is its own name.
            if found.target == mention.owner
                && mention.top_level.is_some()
                && ending.qualifiers.is_empty()
            {
                return None;
            }
            let reading = Reading {
                target: found.target,
                noun: ending.words.to_vec(),
                doubt: self.doubt(mention, &ending, found).map(String::from),
            };
            // Once longer words have named something else, only the owner's parent is still likely.
            if reading.doubt.is_none()
                && (doubtful.is_none() || self.is_parent(found.target, mention))
            {
                return Some(reading);
            }
            if reading.doubt.is_some() {
                doubtful.get_or_insert(reading);
            }
        }
        doubtful
    }

    /// The type that a field names plainly, whatever its words usually mean.
    pub(super) fn spelled_out(&self, mention: &Mention) -> Option<TypeId> {
        let found = mention
            .endings()
            .find_map(|it| self.clear_match(mention, &it))?;
        Some(found.target).filter(|it| *it != mention.owner)
    }

    /// Whether the owner's name is the target's and more, as `cluster_snapshot` is `cluster`'s.
    pub(super) fn is_parent(&self, target: TypeId, mention: &Mention) -> bool {
        target != mention.owner
            && self.types[mention.owner]
                .words
                .starts_with(&self.types[target].words)
    }

    /// Whether even a plain word is a type: `resource_id`, in a service with resources of its own.
    fn is_id_of_sibling(&self, mention: &Mention, ending: &Ending) -> bool {
        let is_id = mention.handle == Some(Form::Id) && mention.top_level.is_some();
        let has_many = |it: TypeId| self.types[it].required.len() > 1;
        is_id && ending.qualifiers.is_empty() && self.sibling(mention, ending).is_some_and(has_many)
    }

    fn clear_match(&self, mention: &Mention, ending: &Ending) -> Option<Match> {
        let own = &self.types[mention.owner];
        let whole = MatchBasis::Whole.of(self.by_name.get(&ending.text).copied());
        let sibling = || MatchBasis::Sibling.of(self.sibling(mention, ending));
        if whole.is_some() && ending.is_phrase() {
            let services_own = self.by_name.get(&[own.words[0], &ending.text].concat());
            return MatchBasis::Sibling.of(services_own.copied()).or(whole);
        }
        let foreign = |context: &[String]| {
            let target = self.spelled_by(context, ending);
            target.filter(|it| self.types[*it].words[0] != own.words[0])
        };
        let spelled = self
            .in_named_service(ending)
            .or_else(|| self.abbreviated(mention, ending));
        let spelled = spelled.or_else(|| foreign(ending.qualifiers));
        MatchBasis::Spelled
            .of(spelled.or_else(|| foreign(mention.parents.first()?)))
            .or_else(sibling)
            .or(whole)
            .or_else(|| MatchBasis::Spelled.of(self.spelled_by(&mention.prose, ending)))
    }

    fn likely_match(&self, mention: &Mention, ending: &Ending) -> Option<Match> {
        let own = &self.types[mention.owner];
        let rivals = self.rivals(ending).iter().copied();
        let rivals = rivals.filter(|it| *it != mention.owner);
        let is_near = |id: &TypeId| {
            let other = &self.types[*id];
            let is_plainly_named = ending.is_phrase() || other.head(&ending.text).len() == 1;
            own.is_beside(other) && (own.words[0] == other.words[0] || is_plainly_named)
        };
        let neighbour = only(rivals.clone().filter(is_near));
        let usual = self.usage.usual(&ending.text);
        let is_own_parent =
            mention.top_level.is_some() && ending.qualifiers.is_empty() && !mention.is_locator();
        if usual.is_some() && (usual == neighbour || neighbour.is_none() || !is_own_parent) {
            return MatchBasis::Usual.of(usual);
        }
        let unique = || MatchBasis::Unique.of(only(rivals).filter(|_| ending.is_phrase()));
        MatchBasis::Neighbour.of(neighbour).or_else(unique)
    }

    /// The type whose name is the ending after as many as possible of the owner's first words.
    fn sibling(&self, mention: &Mention, ending: &Ending) -> Option<TypeId> {
        let own = &self.types[mention.owner].words;
        // Without a handle, `role` on a grant is not the grant's own child, `grant_role`.
        let is_shadowed = mention.handle.is_none() && self.by_name.contains_key(&ending.text);
        let lengths = (1..=own.len() - usize::from(is_shadowed)).rev();
        let names = lengths
            .filter(|it| !MODIFIERS.contains(&own[it - 1]))
            .map(|it| own[..it].concat() + &ending.text);
        let has_handle = |id: &TypeId| {
            let mut attributes = self.types[*id].attributes.iter();
            mention.handle != Some(Form::Arn) || attributes.any(|it| it.ends_with("arn"))
        };
        let siblings = names.filter_map(|name| self.by_name.get(&name).copied());
        let mut siblings = siblings.filter(has_handle);
        if let Some(parent) = siblings.clone().find(|it| self.is_parent(*it, mention)) {
            return Some(parent);
        }
        let nearest = siblings.next()?;
        // The `primary_key` of a `kms_replica_key` is a `kms_key`.
        let is_variant = nearest == mention.owner && !ending.qualifiers.is_empty();
        siblings.next().filter(|_| is_variant).or(Some(nearest))
    }

    /// A type of the owner's service that is called by the ending's initials.
    pub(super) fn abbreviated(&self, mention: &Mention, ending: &Ending) -> Option<TypeId> {
        let target = *self.by_name.get(&initials(ending.words))?;
        let is_beside = self.types[mention.owner].is_beside(&self.types[target]);
        (ending.is_phrase() && mention.handle == Some(Form::Arn) && is_beside).then_some(target)
    }

    /// The one type that ends so and whose other words are all in `context`.
    fn spelled_by(&self, context: &[String], ending: &Ending) -> Option<TypeId> {
        let is_spelled = |id: &TypeId| {
            let head = self.types[*id].head(&ending.text);
            let is_said = |word: &&str| {
                context.iter().any(|it| it == word)
                    || context.len() == 2 && initials(context) == *word
            };
            !head.is_empty() && head.iter().all(is_said)
        };
        only(self.rivals(ending).iter().copied().filter(is_spelled))
    }

    /// `kms_key` is `kms_crypto_key`, if nothing else of `kms` ends so.
    fn in_named_service(&self, ending: &Ending) -> Option<TypeId> {
        let service = ending.qualifiers.last().filter(|it| !is_role(it))?;
        let rivals = self.rivals(ending).iter().copied();
        only(rivals.filter(|it| self.types[*it].words[0] == service))
    }

    fn rivals(&self, ending: &Ending) -> &[TypeId] {
        let types = self.by_ending.get(&ending.text);
        types
            .filter(|it| it.len() <= MOST_RIVALS)
            .map_or(&[], Vec::as_slice)
    }

    /// The nearest of several types, for a field that plainly points at something.
    fn ambiguous(&self, mention: &Mention, ending: &Ending) -> Option<Reading> {
        mention.handle?;
        let own = &self.types[mention.owner];
        let mut rivals: Vec<TypeId> = self.rivals(ending).to_vec();
        rivals.retain(|it| *it != mention.owner);
        rivals.sort_by_key(|it| {
            (
                !self.types[*it].is_placed,
                !own.is_beside(&self.types[*it]),
                self.types[*it].words.len(),
            )
        });
        let (nearest, others) = rivals.split_first()?;
        let others = others
            .iter()
            .take(3)
            .map(|it| self.types[*it].terraform_type);
        let doubt = match others.collect::<Vec<_>>().join(", ").as_str() {
            "" => ONLY_THE_NAME.into(),
            others => format!("It could also mean {others}."),
        };
        Some(Reading {
            target: *nearest,
            noun: ending.words.to_vec(),
            doubt: Some(doubt),
        })
    }
}

impl KnownType<'_> {
    /// The words before `ending`.
    pub(super) fn head(&self, ending: &str) -> &[&str] {
        let mut head = &self.words[..];
        let mut length = 0;
        while let Some((last, rest)) = head.split_last().filter(|_| length < ending.len()) {
            length += last.len();
            head = rest;
        }
        head
    }

    /// Whether the two are of one service: by their hosts if both are known, or else by name.
    pub(super) fn is_beside(&self, other: &Self) -> bool {
        match self.host.zip(other.host) {
            Some((own, others)) => own == others,
            None => self.words[0] == other.words[0],
        }
    }
}

fn only(mut ids: impl Iterator<Item = TypeId>) -> Option<TypeId> {
    ids.next().filter(|_| ids.next().is_none())
}

pub const ONLY_THE_NAME: &str = "Only the name suggests this.";
