//! A comparison for a terminal, for a pull request and for tools.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::change::Change;
use super::class::Class;
use super::comparison::Comparison;
use crate::commands::acceptances;
use crate::load::accepted::ACCEPTANCE_FILE;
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
pub enum ReportFormat {
    /// For a terminal
    #[default]
    Text,
    /// For a pull request
    Markdown,
    /// For tools
    Json,
    /// The entries that would accept each failing change, with the reasons left blank
    Acceptances,
}

/// What to do about the changes that fail the run.
struct NextStep {
    advice: String,
    /// The acceptance of the first of them.
    yaml: String,
}

impl Comparison {
    pub fn render(&self, format: ReportFormat) -> String {
        match format {
            ReportFormat::Text => self.text(),
            ReportFormat::Markdown => self.markdown(),
            ReportFormat::Json => self.json(),
            ReportFormat::Acceptances => format!("---\n{}\n", draft_acceptances(self.blocking())),
        }
    }

    /// The one-line summary, and the first few breaks.
    pub fn brief(&self) -> String {
        let mut lines = Vec::new();
        for change in self.blocking().take(BRIEF_BREAKS) {
            lines.push(format!("breaking: {}", printable(&change.to_string())));
        }
        let more = self.blocking().count().saturating_sub(BRIEF_BREAKS);
        if more > 0 {
            lines.push(and_more(more));
        }
        lines.push(self.summary());
        lines.extend(self.runtime.as_ref().map(ToString::to_string));
        lines.join("\n")
    }

    fn of(&self, class: Class) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |own| own.class == class)
    }

    /// The classes that have changes, with their titles.
    fn present(&self) -> Vec<(Class, &'static str)> {
        let has_changes = |(class, _): &(Class, &str)| self.of(*class).next().is_some();
        LISTED.into_iter().filter(has_changes).collect()
    }

    /// The part of the crate's version that must go up, if any must.
    fn bump(&self) -> Option<&'static str> {
        match self.changes.iter().map(|change| change.class).min() {
            Some(Class::Breaking | Class::Behaviour | Class::Rust) => Some("major"),
            Some(Class::Safe) => Some("minor"),
            _ if self.documentation > 0 => Some("patch"),
            _ => None,
        }
    }

    /// The same, where new run-time code counts too.
    fn bump_for_all(&self) -> &'static str {
        let for_code = self.runtime.as_ref().map(|_| "patch");
        self.bump().or(for_code).unwrap_or("none")
    }

    fn summary(&self) -> String {
        let Some(bump) = self.bump() else {
            return "No API changes.".into();
        };
        let [breaking, behaviour, rust, safe] = LISTED.map(|(class, _)| self.of(class).count());
        format!(
            "API changes: {breaking} breaking, {behaviour} in behaviour, {rust} for Rust only, \
             {safe} safe, {} in docs; needs a {bump} version bump.",
            self.documentation
        )
    }

    /// Such as `3 field removed, 1 type changed`.
    fn causes(&self, class: Class) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        for change in self.of(class) {
            *counts.entry(change.cause()).or_default() += 1;
        }
        let counts: Vec<_> = counts
            .into_iter()
            .map(|(cause, count)| format!("{count} {}", cause.as_str().replace('-', " ")))
            .collect();
        counts.join(", ")
    }

    fn next_step(&self) -> Option<NextStep> {
        self.blocking().next()?;
        Some(NextStep {
            advice: format!(
                "{} not accepted. Undo each, or accept it with a reason in {ACCEPTANCE_FILE} \
                 (--format acceptances prints all entries):",
                self.blocking().count()
            ),
            yaml: draft_acceptances(self.blocking().take(1)),
        })
    }

    fn freeze_offer(&self) -> Option<String> {
        let kinds = self.kinds_to_freeze().len();
        (kinds > 0).then(|| {
            format!(
                "To keep serving the old API of {}, run `codegen freeze` on the same old side, with `--next VERSION`.",
                crate::text::count(kinds, "kind")
            )
        })
    }

    /// The worst changes and the summary come last, where a terminal leaves them in view.
    fn text(&self) -> String {
        let mut text = String::new();
        if let Some(runtime) = &self.runtime {
            text.push_str("Run-time code\n");
            text.extend(runtime.files.iter().map(|path| format!("  {path}\n")));
            text.push('\n');
        }
        for (class, title) in self.present().into_iter().rev() {
            text.push_str(&format!("{title}\n"));
            text.extend(self.of(class).map(text_entry));
            text.push('\n');
        }
        text.push_str(&format!("{}\n", self.summary()));
        for (class, title) in self.present() {
            text.push_str(&format!("  {title}: {}\n", self.causes(class)));
        }
        if let Some(runtime) = &self.runtime {
            text.push_str(&format!("{runtime}\n"));
        }
        if let Some(offer) = self.freeze_offer() {
            text.push_str(&format!("{offer}\n"));
        }
        if let Some(NextStep { advice, yaml }) = self.next_step() {
            text.push_str(&format!("{advice}\n  {}\n", yaml.replace('\n', "\n  ")));
        }
        printable(&text).into()
    }

    fn markdown(&self) -> String {
        let mut page = format!("### {}\n", self.summary());
        if !self.changes.is_empty() {
            page.push_str("\n| Class | Changes |\n|---|---|\n");
        }
        for (class, title) in self.present() {
            page.push_str(&format!("| {title} | {} |\n", self.causes(class)));
        }
        if let Some(runtime) = &self.runtime {
            page.push_str(&format!("\n{}\n", inline(&printable(&runtime.to_string()))));
        }
        if let Some(offer) = self.freeze_offer() {
            page.push_str(&format!("\n{offer}\n"));
        }
        if let Some(NextStep { advice, yaml }) = self.next_step()
            && yaml.len() < MARKDOWN_BUDGET / 10
        {
            page.push_str(&format!("\n**{advice}**\n\n{}\n", fenced("yaml", &yaml)));
        }
        for (class, title) in self.present() {
            markdown_section(
                title,
                self.of(class).map(markdown_entry).collect(),
                &mut page,
            );
        }
        if let Some(runtime) = &self.runtime {
            let entries = runtime
                .files
                .iter()
                .map(|path| format!("- {}\n", code(path)));
            markdown_section("Run-time code", entries.collect(), &mut page);
        }
        page
    }

    fn json(&self) -> String {
        let [breaking, behaviour, rust, safe] = LISTED.map(|(class, _)| self.of(class).count());
        let report = json!({
            "summary": self.summary(),
            "bump": self.bump_for_all(),
            "runtime": self.runtime,
            "counts": {
                "breaking": breaking,
                "behaviour": behaviour,
                "rust": rust,
                "safe": safe,
                "documentation": self.documentation,
            },
            "notAccepted": self.blocking().count(),
            "toFreeze": self.kinds_to_freeze().iter().map(ToString::to_string).collect::<Value>(),
            "changes": self.changes.iter().map(json_entry).collect::<Value>(),
        });
        format!("{report:#}\n")
    }
}

fn draft_acceptances<'c>(changes: impl Iterator<Item = &'c Change>) -> String {
    acceptances::draft(changes.map(|change| (change.to_string(), change.key())))
}

fn markdown_section(title: &str, entries: Vec<String>, page: &mut String) {
    let count = entries.len();
    page.push_str(&format!(
        "\n<details><summary>{title} ({count})</summary>\n\n"
    ));
    for (shown, entry) in entries.iter().enumerate() {
        if page.len() + entry.len() > MARKDOWN_BUDGET {
            page.push_str(&format!("- {}\n", and_more(count - shown)));
            break;
        }
        page.push_str(entry);
    }
    page.push_str("\n</details>\n");
}

fn and_more(count: usize) -> String {
    format!("... and {count} more; `codegen diff` lists them all")
}

fn text_entry(change: &Change) -> String {
    let note = match (&change.accepted, &change.hint) {
        (Some(reason), _) => format!("    accepted: {reason}\n"),
        (None, Some(hint)) if hint.lines.is_empty() => format!("    {}\n", hint.advice),
        (None, Some(hint)) => format!(
            "    {}:\n      {}\n",
            hint.advice,
            hint.lines.replace('\n', "\n      ")
        ),
        (None, None) => String::new(),
    };
    format!("  {change}\n{note}")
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
    format!("- {}{note}\n", code(&change.to_string()))
}

fn json_entry(change: &Change) -> Value {
    let mut entry = json!({
        "id": change.to_string(),
        "key": change.key(),
        "class": change.class,
        "cause": change.cause().as_str(),
        "kind": change.subject(),
        "path": change.path,
        "detail": change.edit.to_string(),
        "terraformType": change.terraform_type,
        "terraformPath": change.terraform_path,
        "hint": change.hint,
        "accepted": change.accepted,
    });
    if let Some(members) = entry.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    entry
}
