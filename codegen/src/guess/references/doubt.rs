//! Whether a match is sure enough to become API.

use super::catalog::Catalog;
use super::target::{Match, MatchBasis, ONLY_THE_NAME};
use super::wording::{Ending, Form, Mention, is_role};

/// The roles in which a resource names another of its own type.
const KIN: [&str; 9] = [
    "backup",
    "member",
    "parent",
    "primary",
    "redundant",
    "related",
    "required",
    "restore",
    "source",
];
/// A type that fewer fields name plainly is too obscure to be meant from another service.
const FEWEST_MENTIONS: usize = 2;

impl Catalog<'_> {
    pub(super) fn doubt(
        &self,
        mention: &Mention,
        ending: &Ending,
        found: Match,
    ) -> Option<&'static str> {
        let (own, target) = (&self.types[mention.owner], &self.types[found.target]);
        if found.target == mention.owner {
            let mut around = mention
                .parents
                .first()
                .into_iter()
                .flatten()
                .chain(ending.qualifiers);
            if !around.any(|word| KIN.contains(&word.as_str())) {
                return Some("It may be this resource's own name, or that of a part of it.");
            }
        } else if target.words.starts_with(&own.words) && may_be_inline(mention) {
            return Some("That type may only be another way to set this field.");
        }
        if self.describes_part(mention, found) {
            return Some("Its description speaks of a part of that type.");
        }
        if !self.is_same_kind(mention, ending, found) {
            return Some("The first words of the name may make it another kind of thing.");
        }
        (!self.is_certain(mention, ending, found)).then_some(ONLY_THE_NAME)
    }

    /// A `secret` that is described as a "secret version" is not the secret.
    fn describes_part(&self, mention: &Mention, found: Match) -> bool {
        let words = &self.types[found.target].words;
        let is_part = |pair: &[String]| {
            let part = self.by_name.get(&(words.concat() + &pair[1]));
            words.last() == Some(&pair[0].as_str()) && part.is_some_and(|it| *it != mention.owner)
        };
        let is_path = mention.handle.is_none() && mention.described == Some(Form::Path);
        is_path && mention.prose.windows(2).any(is_part)
    }

    /// An `execution_role` is a role, but a `billing_account` is no service account.
    fn is_same_kind(&self, mention: &Mention, ending: &Ending, found: Match) -> bool {
        let (own, target) = (&self.types[mention.owner], &self.types[found.target]);
        let is_harmless = |word: &String| is_role(word) || target.words.contains(&word.as_str());
        if ending.qualifiers.iter().all(is_harmless) {
            return true;
        }
        let names_service = ending.qualifiers.iter().any(|it| *it == target.words[0]);
        let is_usual = self.usage.usual(&ending.text) == Some(found.target);
        let has_gap = target.head(&ending.text).len() > 1;
        match found.evidence {
            MatchBasis::Neighbour | MatchBasis::Unique if has_gap => false,
            _ if names_service || mention.is_locator() => true,
            // A `docker_image_name` is not the name of an `image`.
            MatchBasis::Whole if mention.handle == Some(Form::Name) && !ending.is_phrase() => false,
            _ if mention.handle.is_some() => {
                is_usual
                    || ending.is_phrase()
                    || self.is_parent(found.target, mention) && mention.handle == Some(Form::Id)
            }
            // On a Consul role in Vault, `consul_namespace` is not one of Vault's.
            _ if ending.qualifiers.iter().any(|it| *it == own.words[0]) && !ending.is_phrase() => {
                false
            }
            _ => {
                is_usual
                    && (ending.is_phrase() || self.usage.is_pointed(mention, ending, found.target))
            }
        }
    }

    fn is_certain(&self, mention: &Mention, ending: &Ending, found: Match) -> bool {
        let (own, target) = (&self.types[mention.owner], &self.types[found.target]);
        let (has_pointer, is_phrase) = (mention.has_pointer(), ending.is_phrase());
        let is_top_level = mention.top_level.is_some();
        let is_usual = self.usage.usual(&ending.text) == Some(found.target);
        let is_pointed = self.usage.is_pointed(mention, ending, found.target);
        // An `engine_version` is a value, but a `service_account`, so often named, is a thing.
        let is_famous = is_pointed && is_phrase && found.evidence == MatchBasis::Whole;
        if ending.ends_in_plain_word() && !has_pointer && !is_famous {
            return false;
        }
        // A `target_arn` can be of anything, and a block's bare `id` is mostly its own.
        let is_vague = ending.ends_in_role() || mention.is_named_by_block && !is_usual;
        if is_vague && found.evidence.is_by_elimination() {
            return false;
        }
        match found.evidence {
            MatchBasis::Spelled => {
                has_pointer || is_usual || ending.qualifiers.iter().any(|it| *it == target.words[0])
            }
            MatchBasis::Sibling => has_pointer || is_phrase || is_top_level || is_pointed,
            MatchBasis::Whole if is_phrase => true,
            MatchBasis::Whole if has_pointer => is_usual || own.is_beside(target),
            MatchBasis::Whole => is_usual && (is_top_level || is_pointed),
            MatchBasis::Usual => mention.is_locator() || is_pointed || is_phrase && has_pointer,
            MatchBasis::Neighbour if has_pointer => is_phrase || is_top_level,
            MatchBasis::Neighbour => is_phrase && is_top_level,
            MatchBasis::Unique => {
                has_pointer && self.usage.mentions(found.target) >= FEWEST_MENTIONS
            }
        }
    }
}

/// Whether the field may define the thing that it names, in place of a resource of its own.
fn may_be_inline(mention: &Mention) -> bool {
    !mention.has_pointer() || mention.handle == Some(Form::Name) && mention.top_level.is_none()
}
