//! An ID as fixed texts and the inputs between them.

use super::cast::{Cast, Input, MADE_UP};
use crate::commands::probe::fields::{FieldId, Fields};
use crate::commands::spelling::placeholder;
use crate::glue::descriptor::Reading;
use crate::glue::template::Template;
use crate::guess::own_name::LOCATORS;

#[derive(Clone, PartialEq, Eq)]
pub struct IdForm(Vec<Piece>);

#[derive(Clone, PartialEq, Eq)]
enum Piece {
    Letter(char),
    Input(FieldId),
    /// A text that differs from one account to the next, and the template that stands for it.
    Context(String, String),
    /// The first, or the second where an input in the first is unset.
    Choice(IdForm, IdForm),
}

impl IdForm {
    pub fn text(text: &str) -> Self {
        Self(text.chars().map(Piece::Letter).collect())
    }

    pub fn input(id: FieldId) -> Self {
        Self(vec![Piece::Input(id)])
    }

    pub fn joined(inputs: &[FieldId], separator: char) -> Self {
        let pieces = inputs.iter();
        let pieces = pieces.flat_map(|id| [Piece::Letter(separator), Piece::Input(*id)]);
        Self(pieces.skip(1).collect())
    }

    /// The form of a real ID. `None` if that holds only a part of some input.
    pub fn of(id: &str, cast: &Cast, context: &[(String, String)]) -> Option<Self> {
        let mut pieces = Vec::new();
        let mut at = 0;
        while let Some(letter) = id[at..].chars().next() {
            let (before, rest) = id.split_at(at);
            // A value such as an enum's could be any word of the ID, so it must stand alone.
            let is_here = |input: &&Input| {
                rest.strip_prefix(&input.text).is_some_and(|after| {
                    input.mark.is_some()
                        || !before.ends_with(char::is_alphanumeric)
                            && !after.starts_with(char::is_alphanumeric)
                })
            };
            let inputs = cast.inputs.iter().rev().filter(is_here);
            let input = inputs.max_by_key(|input| input.text.len());
            let known = context.iter().find(|(text, _)| rest.starts_with(text));
            let (piece, length) = match (input, known) {
                (Some(input), _) => (Piece::Input(input.id), input.text.len()),
                (None, Some((text, form))) => {
                    (Piece::Context(text.clone(), form.clone()), text.len())
                }
                (None, None) if rest.to_lowercase().starts_with(MADE_UP) => return None,
                (None, None) => (Piece::Letter(letter), letter.len_utf8()),
            };
            pieces.push(piece);
            at += length;
        }
        Some(Self(pieces))
    }

    /// The form of a template without choices. `None` unless each placeholder is in the cast.
    pub fn of_template(template: &Template, fields: &Fields, cast: &Cast) -> Option<Self> {
        let text = |path: &str| Some(cast.input(fields.find(path.split('.'))?)?.text.clone());
        let id = template.expand(|path| Ok::<_, ()>(text(path))).ok()?;
        Self::of(&id, cast, &[])
    }

    pub fn inputs(&self) -> Vec<FieldId> {
        let of_piece = |piece: &Piece| match piece {
            Piece::Input(id) => vec![*id],
            Piece::Choice(first, second) => [first.inputs(), second.inputs()].concat(),
            Piece::Letter(_) | Piece::Context(..) => Vec::new(),
        };
        self.0.iter().flat_map(of_piece).collect()
    }

    /// Whether fixed words follow the last input, as in `MOUNT/config`.
    pub fn ends_in_words(&self) -> bool {
        matches!(self.0.last(), Some(Piece::Letter(letter)) if letter.is_alphabetic())
    }

    pub fn fill(&self, cast: &Cast) -> Option<String> {
        let text = |piece: &Piece| match piece {
            Piece::Letter(letter) => Some(letter.to_string()),
            Piece::Input(id) => Some(cast.input(*id)?.text.clone()),
            Piece::Context(text, _) => Some(text.clone()),
            Piece::Choice(first, second) => first.fill(cast).or_else(|| second.fill(cast)),
        };
        self.0.iter().map(text).collect()
    }

    /// The first of these forms whose inputs are all set.
    pub fn or(&self, others: impl DoubleEndedIterator<Item = Self>) -> Self {
        let all = std::iter::once(self.clone()).chain(others).rev();
        let chain = all.reduce(|rest, first| Self(vec![Piece::Choice(first, rest)]));
        chain.unwrap_or_else(|| self.clone())
    }

    /// This form with a choice where each of the `variants` differs. `None` if two of those overlap.
    pub fn with_choices(&self, variants: &[Self]) -> Option<Self> {
        let mut edits: Vec<_> = variants.iter().map(|it| self.difference(it)).collect();
        edits.sort_by_key(|(place, _)| (place.start, place.end));
        let mut whole = Vec::new();
        let mut at = 0;
        for (place, instead) in edits {
            if place.start < at {
                return None;
            }
            whole.extend_from_slice(&self.0[at..place.start]);
            at = place.end;
            whole.push(Piece::Choice(Self(self.0[place].to_vec()), instead));
        }
        whole.extend_from_slice(&self.0[at..]);
        Some(Self(whole))
    }

    /// Where `other` differs from this form, and what it has there.
    fn difference(&self, other: &Self) -> (std::ops::Range<usize>, Self) {
        let pairs = self.0.iter().zip(&other.0);
        let start = pairs.take_while(|(own, theirs)| own == theirs).count();
        let pairs = self.0[start..]
            .iter()
            .rev()
            .zip(other.0[start..].iter().rev());
        let end = pairs.take_while(|(own, theirs)| own == theirs).count();
        let instead = other.0[start..other.0.len() - end].to_vec();
        (start..self.0.len() - end, Self(instead))
    }

    pub fn template(&self, fields: &Fields, reading: Reading) -> Option<Template> {
        let mut text = self.written(fields);
        if reading == Reading::PlannedState {
            // Such an ID is only a label, so an unset argument of the provider must not void it.
            for name in LOCATORS {
                text = text.replace(
                    &format!("provider.{name}}}"),
                    &format!("provider.{name}?}}"),
                );
            }
        }
        let template = Template::parse(&text).ok();
        template.filter(|it| !it.has_lookalike())
    }

    fn written(&self, fields: &Fields) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Letter(letter) => Template::literal(&letter.to_string()),
            Piece::Input(id) => placeholder(&fields[*id].path),
            Piece::Context(_, template) => template.clone(),
            Piece::Choice(first, second) => {
                format!("[{}|{}]", first.written(fields), second.written(fields))
            }
        };
        self.0.iter().map(text).collect()
    }
}
