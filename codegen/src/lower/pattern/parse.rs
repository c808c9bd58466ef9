//! Go's regular expressions, read into the tree of `regex-syntax`.
//!
//! Rust's own parser will not do: it refuses `[\w-.]` and `a{,`, takes `\p{Alphabetic}`, and reads
//! `[a&&b]` and `\w` differently.

use regex_syntax::hir::{Class, ClassUnicode, Hir, Look, Repetition};

use super::classes;

const MAX_REPEAT: u32 = 1000;
const MAX_DEPTH: usize = 1000;
const TOO_DEEP: &str = "it nests too deeply";

/// The error is why Go would refuse the pattern.
pub type Parsed<T> = Result<T, &'static str>;

pub fn parse(pattern: &str) -> Parsed<Hir> {
    let mut parser = Parser {
        rest: pattern,
        flags: Flags::default(),
    };
    let whole = parser.alternation(0)?;
    if parser.rest.is_empty() {
        Ok(whole.hir)
    } else {
        Err("a `)` closes nothing")
    }
}

struct Parser<'p> {
    rest: &'p str,
    flags: Flags,
}

/// The flags that decide what matches. `U` only decides how much.
#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
}

struct Subpattern {
    hir: Hir,
    /// The largest product of the counts of repetitions that nest in it.
    repeats: u32,
    /// How deeply repetitions nest in it. They can without a group, as in `a*(?i)*`.
    depth: usize,
}

impl From<Hir> for Subpattern {
    fn from(hir: Hir) -> Self {
        Self {
            hir,
            repeats: 1,
            depth: 0,
        }
    }
}

fn joined(pieces: Vec<Subpattern>, join: fn(Vec<Hir>) -> Hir) -> Subpattern {
    Subpattern {
        repeats: pieces.iter().map(|piece| piece.repeats).max().unwrap_or(1),
        depth: pieces.iter().map(|piece| piece.depth).max().unwrap_or(0),
        hir: join(pieces.into_iter().map(|piece| piece.hir).collect()),
    }
}

/// How often a repetition repeats.
#[derive(Clone, Copy)]
struct Counts {
    min: u32,
    max: Option<u32>,
}

impl Counts {
    fn apply(self, piece: Subpattern) -> Parsed<Subpattern> {
        let Self { min, max } = self;
        if max.is_some_and(|max| max < min) {
            return Err("a repetition's counts are the wrong way round");
        }
        let repeats = match max {
            Some(0) => 1,
            _ => piece.repeats.saturating_mul(max.unwrap_or(min).max(1)),
        };
        if repeats > MAX_REPEAT {
            return Err("counted repetitions go up to 1000");
        }
        if piece.depth >= MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        let sub = Box::new(piece.hir);
        Ok(Subpattern {
            hir: Hir::repetition(Repetition {
                min,
                max,
                greedy: true,
                sub,
            }),
            repeats,
            depth: piece.depth + 1,
        })
    }
}

impl<'p> Parser<'p> {
    fn eat(&mut self, prefix: &str) -> bool {
        let after = self.rest.strip_prefix(prefix);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn next(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    /// Takes the text before an ending, and the ending.
    fn until(&mut self, ending: &str) -> Option<&'p str> {
        let (before, after) = self.rest.split_once(ending)?;
        self.rest = after;
        Some(before)
    }

    fn alternation(&mut self, depth: usize) -> Parsed<Subpattern> {
        if depth >= MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        let mut sides = vec![self.sequence(depth)?];
        while self.eat("|") {
            sides.push(self.sequence(depth)?);
        }
        Ok(joined(sides, Hir::alternation))
    }

    fn sequence(&mut self, depth: usize) -> Parsed<Subpattern> {
        let mut pieces = Vec::new();
        let mut follows_repetition = false;
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let counts = self.counts();
            match counts {
                Some(_) if follows_repetition => return Err("a repetition cannot be repeated"),
                Some(counts) => {
                    self.eat("?");
                    let last = pieces.pop().ok_or("a repetition has nothing to repeat")?;
                    pieces.push(counts.apply(last)?);
                }
                None if self.eat(r"\Q") => {
                    let text = self
                        .until(r"\E")
                        .unwrap_or_else(|| std::mem::take(&mut self.rest));
                    pieces.extend(
                        text.chars()
                            .map(|c| Subpattern::from(self.literal(c.into()))),
                    );
                }
                None if self.eat("(") => pieces.extend(self.group(depth)?),
                None => pieces.push(self.atom()?.into()),
            }
            follows_repetition = counts.is_some();
        }
        Ok(joined(pieces, Hir::concat))
    }

    /// A repetition's operator. A `{` that starts none is a plain character.
    fn counts(&mut self) -> Option<Counts> {
        for (operator, min, max) in [("*", 0, None), ("+", 1, None), ("?", 0, Some(1))] {
            if self.eat(operator) {
                return Some(Counts { min, max });
            }
        }
        let count = |digits: &str| {
            let is_count = !digits.is_empty()
                && !digits.contains(',')
                && (digits == "0" || !digits.starts_with('0'));
            is_count.then(|| digits.parse().unwrap_or(u32::MAX))
        };
        let opened = self.rest.strip_prefix('{')?;
        let (inside, after) =
            opened.split_at(opened.find(|c: char| !c.is_ascii_digit() && c != ',')?);
        let (min, max) = match inside.split_once(',') {
            None => (count(inside)?, count(inside)),
            Some((min, "")) => (count(min)?, None),
            Some((min, max)) => (count(min)?, Some(count(max)?)),
        };
        self.rest = after.strip_prefix('}')?;
        Some(Counts { min, max })
    }

    /// What follows a `(`. `None` for `(?i)` and the like, which set flags for the group around them.
    fn group(&mut self, depth: usize) -> Parsed<Option<Subpattern>> {
        let outer = self.flags;
        if self.rest.starts_with("?<=") || self.rest.starts_with("?<!") {
            return Err("it cannot look behind");
        } else if self.eat("?P<") || self.eat("?<") {
            let is_name = |name: &&str| {
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            };
            self.until(">")
                .filter(is_name)
                .ok_or("a group's name is letters, digits and `_`")?;
        } else if self.eat("?") {
            self.set_flags()?;
            if self.eat(")") {
                return Ok(None);
            }
            self.eat(":");
        }
        let inside = self.alternation(depth + 1)?;
        self.flags = outer;
        if self.eat(")") {
            Ok(Some(inside))
        } else {
            Err("a `(` is not closed")
        }
    }

    fn set_flags(&mut self) -> Parsed<()> {
        const FAULT: &str = "it cannot look ahead, and the only flags are i, m, s and U";
        let (letters, rest) = self.rest.split_at(self.rest.find([':', ')']).ok_or(FAULT)?);
        let (on, off) = match letters.split_once('-') {
            Some((_, "")) => return Err(FAULT),
            both => both.unwrap_or((letters, "")),
        };
        for (letters, is_on) in [(on, true), (off, false)] {
            for letter in letters.chars() {
                match letter {
                    'i' => self.flags.ignores_case = is_on,
                    'm' => self.flags.multi_line = is_on,
                    's' => self.flags.dot_matches_newline = is_on,
                    'U' => {}
                    _ => return Err(FAULT),
                }
            }
        }
        self.rest = rest;
        Ok(())
    }

    fn atom(&mut self) -> Parsed<Hir> {
        let (start, end) = if self.flags.multi_line {
            (Look::StartLF, Look::EndLF)
        } else {
            (Look::Start, Look::End)
        };
        let looks = [
            ("^", start),
            ("$", end),
            (r"\A", Look::Start),
            (r"\z", Look::End),
            (r"\b", Look::WordAscii),
            (r"\B", Look::WordAsciiNegate),
        ];
        if let Some((_, look)) = looks.into_iter().find(|(text, _)| self.eat(text)) {
            return Ok(Hir::look(look));
        }
        let class = if self.eat(".") {
            let mut class = classes::of_ascii(if self.flags.dot_matches_newline {
                ""
            } else {
                "\n\n"
            });
            class.negate();
            class
        } else if self.eat("[") {
            self.bracketed()?
        } else if let Some(class) = self.escaped_class()? {
            class
        } else {
            let code_point = self.code_point()?;
            return Ok(self.literal(code_point));
        };
        Ok(Hir::class(Class::Unicode(class)))
    }

    fn literal(&self, code_point: u32) -> Hir {
        Hir::class(Class::Unicode(
            self.finish(classes::range(code_point, code_point), false),
        ))
    }

    /// Adds the other case of each letter if the flags ask for it, and only then negates.
    fn finish(&self, mut class: ClassUnicode, is_negated: bool) -> ClassUnicode {
        if self.flags.ignores_case {
            class.case_fold_simple();
        }
        if is_negated {
            class.negate();
        }
        class
    }

    /// What follows a `[`. A `]` that comes first is a member.
    fn bracketed(&mut self) -> Parsed<ClassUnicode> {
        let is_negated = self.eat("^");
        let mut class = self.member()?;
        while !self.eat("]") {
            class.union(&self.member()?);
        }
        if is_negated {
            class.negate();
        }
        Ok(class)
    }

    fn member(&mut self) -> Parsed<ClassUnicode> {
        if let Some((name, after)) = self
            .rest
            .strip_prefix("[:")
            .and_then(|rest| rest.split_once(":]"))
        {
            self.rest = after;
            let class = classes::posix(name.strip_prefix('^').unwrap_or(name));
            return Ok(self.finish(
                class.ok_or("it names an unknown class")?,
                name.starts_with('^'),
            ));
        }
        if let Some(class) = self.escaped_class()? {
            return Ok(class);
        }
        let first = self.code_point()?;
        let last = if !self.rest.starts_with("-]") && self.eat("-") {
            self.code_point()?
        } else {
            first
        };
        if last < first {
            return Err("a range in a class runs backwards");
        }
        Ok(self.finish(classes::range(first, last), false))
    }

    /// `\d`, `\p{Greek}` and the like.
    fn escaped_class(&mut self) -> Parsed<Option<ClassUnicode>> {
        const UNKNOWN: &str = "it names an unknown class";
        let letter = self
            .rest
            .strip_prefix('\\')
            .and_then(|rest| rest.chars().next());
        let Some(letter) = letter.filter(|letter| "dDsSwWpP".contains(*letter)) else {
            return Ok(None);
        };
        self.rest = &self.rest[2..];
        let mut is_negated = letter.is_ascii_uppercase();
        let class = match letter.to_ascii_lowercase() {
            'd' => classes::posix("digit"),
            'w' => classes::posix("word"),
            's' => Some(classes::of_ascii("\t\n\x0c\r  ")),
            _ if self.eat("{") => {
                is_negated ^= self.eat("^");
                classes::unicode(self.until("}").ok_or(UNKNOWN)?)
            }
            _ => classes::unicode(&self.next().ok_or(UNKNOWN)?.to_string()),
        };
        Ok(Some(self.finish(class.ok_or(UNKNOWN)?, is_negated)))
    }

    /// One character, plain or escaped. Go allows a surrogate, which is no `char`.
    fn code_point(&mut self) -> Parsed<u32> {
        match self.next().ok_or("a `[` is not closed")? {
            '\\' => self
                .escape()
                .ok_or(r"it has an escape that Go lacks, such as `\1` or `\u`"),
            plain => Ok(plain.into()),
        }
    }

    fn escape(&mut self) -> Option<u32> {
        let octal = self
            .rest
            .chars()
            .take(3)
            .take_while(|c| c.is_digit(8))
            .count();
        // A single digit other than 0 would be a back reference.
        if octal > 1 || self.rest.starts_with('0') {
            return self.number(octal, 8);
        }
        let character = match self.next()? {
            'x' if self.eat("{") => {
                let number = self.number(self.rest.find('}')?, 16);
                self.eat("}");
                return number.filter(|number| *number <= u32::from(char::MAX));
            }
            'x' => return self.number(2, 16),
            'a' => '\x07',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => other,
            _ => return None,
        };
        Some(character.into())
    }

    fn number(&mut self, length: usize, radix: u32) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        u32::from_str_radix(digits, radix)
            .ok()
            .filter(|_| !digits.starts_with('+'))
    }
}
