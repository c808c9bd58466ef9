//! Where a text is like a secret. The less they share, the more its surroundings must say so.

use std::ops::{Range, RangeInclusive};

use super::parts::{Part, Role};
use super::readings::{Reading, is_edge, is_letter};

/// This many bytes in a row are not shared by chance, wherever they stand.
const RUN: usize = 8;
/// A part of this length counts if it is a word of the text, and starts or ends a word of the secret.
pub const WORD: RangeInclusive<usize> = 4..=RUN - 1;
/// Some services change the case of a name, but none that of anything longer.
const LONGEST_RECASED: usize = 256;

/// Up to eight bytes, as one number.
type Piece = u64;

/// The pieces of some secrets, by where they must stand in order to count. Each list is sorted.
#[derive(Default)]
struct Pieces {
    /// Runs, and short secrets that are whole.
    anywhere: Vec<Piece>,
    as_word: Vec<Piece>,
    /// Secrets such as `1`, which count only in quotes or as a URL's password.
    as_value: Vec<Piece>,
}

pub struct Likeness {
    exact: Pieces,
    /// Of the secrets' letters and digits alone.
    letters: Pieces,
}

impl Likeness {
    pub fn to(parts: &[Part]) -> Self {
        let (mut exact, mut letters) = (Pieces::default(), Pieces::default());
        for Part { text, role } in parts {
            exact.add_whole(text.as_bytes(), *role);
            if *role == Role::Document {
                continue;
            }
            exact.add_words(text.as_bytes());
            let line = text.trim_ascii();
            if line.len() <= LONGEST_RECASED && !line.contains('\n') {
                exact.add_whole(line.as_bytes(), *role);
                for form in [line.to_lowercase(), line.to_uppercase()] {
                    exact.add_whole(form.as_bytes(), Role::Member);
                }
            }
            let own: Vec<u8> = text.bytes().filter(|byte| is_letter(*byte)).collect();
            letters.anywhere.extend(own.windows(RUN).map(piece));
            if WORD.contains(&own.len()) {
                letters.as_word.push(piece(&own));
            }
        }
        Self {
            exact: exact.sorted(),
            letters: letters.sorted(),
        }
    }

    /// Adds the parts of the text that are like a secret in this reading.
    pub fn find(&self, reading: &Reading, found: &mut Vec<Range<usize>>) {
        let exact = self.exact.find(reading).into_iter();
        found.extend(exact.map(|part| reading.origin(part)));

        // Only whole words count here, or a secret would take the next word for its first letter.
        let letters = reading.letters();
        let mut is_like = vec![false; letters.bytes.len()];
        for part in self.letters.find(&letters) {
            is_like[part].fill(true);
        }
        let edges: Vec<_> = (0..=is_like.len())
            .filter(|at| letters.is_edge(*at))
            .collect();
        let words = edges.windows(2).map(|pair| pair[0]..pair[1]);
        let words: Vec<_> = words
            .filter(|it| !is_like[it.clone()].contains(&false))
            .collect();
        found.extend(
            joined(words, Join::Touching)
                .into_iter()
                .map(|part| letters.origin(part)),
        );
    }
}

impl Pieces {
    fn add_whole(&mut self, secret: &[u8], role: Role) {
        let list = match secret.len() {
            RUN.. => return self.anywhere.extend(secret.windows(RUN).map(piece)),
            4.. if role == Role::Plain => &mut self.anywhere,
            4.. => &mut self.as_word,
            3 if !secret.iter().all(u8::is_ascii_digit) => &mut self.as_word,
            _ => &mut self.as_value,
        };
        list.push(piece(secret));
    }

    fn add_words(&mut self, secret: &[u8]) {
        for edge in (0..=secret.len()).filter(|at| is_edge(secret, *at)) {
            let (before, after) = secret.split_at(edge);
            let starts = WORD.filter_map(|length| after.get(..length));
            let ends = WORD.filter_map(|length| before.get(edge.checked_sub(length)?..));
            self.as_word.extend(starts.chain(ends).map(piece));
        }
    }

    fn sorted(mut self) -> Self {
        for list in [&mut self.anywhere, &mut self.as_word, &mut self.as_value] {
            list.sort_unstable();
        }
        self
    }

    /// Where the reading has one of them.
    fn find(&self, reading: &Reading) -> Vec<Range<usize>> {
        let (bytes, mut found) = (&reading.bytes, Vec::new());
        for start in 0..bytes.len() {
            for end in start + 1..=bytes.len().min(start + RUN) {
                let own = &bytes[start..end];
                let is_in = |list: &[Piece]| list.binary_search(&piece(own)).is_ok();
                let is_word = reading.is_edge(start) && reading.is_edge(end);
                // A space beside a word is no further likeness.
                let is_padded = own.trim_ascii().len() < own.len();
                if own.len() >= *WORD.start() && (is_word || !is_padded) && is_in(&self.anywhere)
                    || is_word && !is_padded && is_in(&self.as_word)
                    || is_set_off(bytes, start..end) && is_in(&self.as_value)
                {
                    found.push(start..end);
                }
            }
        }
        found
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Join {
    Overlapping,
    Touching,
}

/// The same parts of a text, in order and in as few spans as `join` allows.
pub fn joined(mut spans: Vec<Range<usize>>, join: Join) -> Vec<Range<usize>> {
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|next, last| {
        let is_one = next.start < last.end || next.start == last.end && join == Join::Touching;
        if is_one {
            last.end = last.end.max(next.end);
        }
        is_one
    });
    spans
}

/// Whether a part stands in quotes, or where a URL has its password.
pub fn is_set_off(bytes: &[u8], part: Range<usize>) -> bool {
    let before = part.start.checked_sub(1).map(|at| bytes[at]);
    matches!(
        (before, bytes.get(part.end)),
        (Some(b'"'), Some(b'"'))
            | (Some(b'\''), Some(b'\''))
            | (Some(b'`'), Some(b'`'))
            | (Some(b':'), Some(b'@'))
    )
}

/// UTF-8 has no byte 0xFF, so that can stand before a short piece. A query writes a space as `+`.
fn piece(bytes: &[u8]) -> Piece {
    let plain = bytes.iter().map(|it| if *it == b'+' { b' ' } else { *it });
    plain.fold(Piece::MAX, |piece, byte| piece << 8 | Piece::from(byte))
}
