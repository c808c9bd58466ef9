//! A comparison for a terminal, for a pull request and for tools.

use std::collections::BTreeMap;

use serde_json::json;

use super::{ACCEPTANCE_FILE, ACCEPTANCE_KIND, Change, Class, Comparison};
use crate::text::markdown::{code, fenced, inline};
use crate::text::printable;

/// GitHub takes 65,536 characters in a comment.
const MARKDOWN_BUDGET: usize = 60_000;
/// How many breaks `generate` names.
const BRIEF_BREAKS: usize = 10;

const LISTED: [(Class, &str); 4] = [
    (Class::Breaking, "Breaks stored objects or clients"),
    (Class::Behaviour, "Changes behaviour with the same schema"),
    (Class::Rust, "Breaks Rust callers only"),
    (Class::Safe, "Safe"),
];

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Json,
}

impl Comparison {
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => self.text(),
            Format::Markdown => self.markdown(),
            Format::Json => self.json(),
        }
    }

    /// The one-line summary, and the first few breaks.
    pub fn brief(&self) -> String {
        let mut lines = Vec::from_iter(
            self.blocking()
                .take(BRIEF_BREAKS)
                .map(|change| format!("breaking: {}", printable(&change.id()))),
        );
        let more = self.blocking().count().saturating_sub(BRIEF_BREAKS);
        lines.extend(
            (more > 0).then(|| format!("... and {more} more; `codegen diff` lists them all")),
        );
        lines.push(self.summary());
        lines.join("\n")
    }

    fn of(&self, class: Class) -> impl Iterator<Item = &Change> {
        self.changes
            .iter()
            .filter(move |change| change.class == class)
    }

    /// The part of the crate's version that must go up.
    fn bump(&self) -> &'static str {
        match self.changes.first().map(|worst| worst.class) {
            Some(Class::Breaking | Class::Behaviour | Class::Rust) => "major",
            Some(Class::Safe) => "minor",
            _ if self.documentation > 0 => "patch",
            _ => "none",
        }
    }

    fn summary(&self) -> String {
        if self.bump() == "none" {
            return "No API changes.".into();
        }
        let [breaking, behaviour, rust, safe] = LISTED.map(|(class, _)| self.of(class).count());
        let (documentation, bump) = (self.documentation, self.bump());
        format!(
            "API changes: {breaking} breaking, {behaviour} in behaviour, {rust} for Rust only, {safe} safe, {documentation} in docs; needs a {bump} version bump."
        )
    }

    /// Such as `3 field removed, 1 type changed`.
    fn causes(&self, class: Class) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        self.of(class)
            .for_each(|change| *counts.entry(change.cause).or_default() += 1);
        Vec::from_iter(
            counts
                .into_iter()
                .map(|(cause, count)| format!("{count} {}", cause.label())),
        )
        .join(", ")
    }

    /// What to do about the changes that fail the run, with the YAML for the first.
    fn verdict(&self) -> Option<(String, String)> {
        let first = self.blocking().next()?;
        let advice = format!(
            "{} not accepted. Undo each, or accept it with a reason in {ACCEPTANCE_FILE}:",
            self.blocking().count()
        );
        Some((
            advice,
            format!(
                "kind: {ACCEPTANCE_KIND}\nchanges:\n  - change: {}\n    reason:",
                json!(first.id())
            ),
        ))
    }

    /// The summary comes last, where a terminal leaves it in view.
    fn text(&self) -> String {
        let (mut details, mut totals) = (String::new(), String::new());
        for (class, title) in LISTED
            .into_iter()
            .rev()
            .filter(|(class, _)| self.of(*class).next().is_some())
        {
            details.push_str(&format!("{title}\n"));
            for change in self.of(class) {
                details.push_str(&format!("  {}\n", change.id()));
                details.extend(
                    change
                        .accepted
                        .iter()
                        .map(|reason| format!("    accepted: {reason}\n")),
                );
                if let Some(hint) = change.hint.as_ref().filter(|_| change.accepted.is_none()) {
                    details.push_str(&format!(
                        "    {}{}\n",
                        hint.advice,
                        if hint.lines.is_empty() { "" } else { ":" }
                    ));
                    details.extend(hint.lines.lines().map(|line| format!("      {line}\n")));
                }
            }
            details.push('\n');
            totals.insert_str(0, &format!("  {title}: {}\n", self.causes(class)));
        }
        let verdict = self
            .verdict()
            .map(|(advice, yaml)| format!("{advice}\n  {}\n", yaml.replace('\n', "\n  ")));
        printable(&format!(
            "{details}{}\n{totals}{}",
            self.summary(),
            verdict.unwrap_or_default()
        ))
        .into()
    }

    fn markdown(&self) -> String {
        let mut page = format!("### {}\n", self.summary());
        let present = Vec::from_iter(
            LISTED
                .into_iter()
                .filter(|(class, _)| self.of(*class).next().is_some()),
        );
        if !present.is_empty() {
            page.push_str("\n| Class | Changes |\n|---|---|\n");
            page.extend(
                present
                    .iter()
                    .map(|(class, title)| format!("| {title} | {} |\n", self.causes(*class))),
            );
        }
        page.extend(
            self.verdict()
                .filter(|(_, yaml)| yaml.len() < MARKDOWN_BUDGET / 10)
                .map(|(advice, yaml)| format!("\n**{advice}**\n\n{}\n", fenced("yaml", &yaml))),
        );
        for (class, title) in present {
            let count = self.of(class).count();
            page.push_str(&format!(
                "\n<details><summary>{title} ({count})</summary>\n\n"
            ));
            for (shown, entry) in self.of(class).map(markdown_entry).enumerate() {
                if page.len() + entry.len() > MARKDOWN_BUDGET {
                    page.push_str(&format!(
                        "- ... and {} more; `codegen diff` lists them all\n",
                        count - shown
                    ));
                    break;
                }
                page.push_str(&entry);
            }
            page.push_str("\n</details>\n");
        }
        page
    }

    fn json(&self) -> String {
        let with_id = |change: &Change| {
            let mut object = json!(change);
            object["id"] = change.id().into();
            object
        };
        let [breaking, behaviour, rust, safe] = LISTED.map(|(class, _)| self.of(class).count());
        let report = json!({
            "summary": self.summary(),
            "bump": self.bump(),
            "counts": { "breaking": breaking, "behaviour": behaviour, "rust": rust, "safe": safe, "documentation": self.documentation },
            "notAccepted": self.blocking().count(),
            "changes": Vec::from_iter(self.changes.iter().map(with_id)),
        });
        format!("{report:#}\n")
    }
}

/// People's words go in code spans, where `@name` mentions nobody.
fn markdown_entry(change: &Change) -> String {
    let note = match (&change.accepted, &change.hint) {
        (Some(reason), _) => format!("<br>Accepted: {}", code(reason)),
        (None, Some(hint)) if hint.lines.is_empty() => {
            format!("<br>{}", inline(&printable(&hint.advice)))
        }
        (None, Some(hint)) => format!(
            "<br>{}:\n  {}",
            inline(&printable(&hint.advice)),
            fenced("yaml", &hint.lines).replace('\n', "\n  ")
        ),
        (None, None) => String::new(),
    };
    format!("- {}{note}\n", code(&change.id()))
}
