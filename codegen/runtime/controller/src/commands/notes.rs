//! What a command has to say beside its result. Each remark is made once, with all that it is about.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

#[derive(Default)]
pub struct Notes(BTreeMap<(Weight, String), BTreeSet<String>>);

/// The weightiest are printed last, where they are seen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Remark,
    /// The user has to do something.
    ToDo,
    LeftOut,
}

impl Notes {
    pub fn add(&mut self, weight: Weight, text: impl Into<String>, subject: impl ToString) {
        let subjects = self.0.entry((weight, text.into())).or_default();
        subjects.insert(subject.to_string());
    }

    pub fn text(&self) -> String {
        let mut all = String::new();
        for ((weight, text), subjects) in &self.0 {
            let label = match weight {
                Weight::Remark => "note",
                Weight::ToDo => "to do",
                Weight::LeftOut => "left out",
            };
            all += &format!("{label}: {}\n", without_controls(text));
            all.extend(
                subjects
                    .iter()
                    .map(|it| format!("  {}\n", without_controls(it))),
            );
        }
        all
    }

    /// On standard error.
    pub fn print(&self, summary: &str) {
        _ = writeln!(std::io::stderr(), "{}{summary}", self.text());
    }
}

/// A value must not move a terminal's cursor, or turn the text around.
pub fn without_controls(line: &str) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let escaped = |c: char| {
        if is_control(c) {
            c.escape_unicode().to_string()
        } else {
            c.into()
        }
    };
    line.chars().map(escaped).collect()
}
