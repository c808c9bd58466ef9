//! The report, as text, Markdown or JSON.

use serde_json::{Value as Json, json};
use support::PlannedChange;
use support::glue::MASK;

use super::order::Previews;
use crate::cluster::Address;
use crate::commands::notes::without_controls;
use crate::reconcile::{Gate, Preview, UNKNOWN, Verb};

const JSON_FORMAT: u32 = 1;
/// GitHub takes a comment of 65,536 characters.
const LONGEST_MARKDOWN: usize = 60_000;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Markdown,
    Json,
}

pub fn report(previews: &Previews, format: Format) -> String {
    let shown = previews.iter().filter(|(_, it)| is_worth_showing(it));
    match format {
        Format::Text => {
            let sections: String = shown
                .map(|(address, it)| section(address, it) + "\n")
                .collect();
            format!("{sections}{}\n", summary(previews))
        }
        Format::Markdown => markdown(
            shown.map(|(address, it)| section(address, it)),
            &summary(previews),
        ),
        Format::Json => {
            let objects: Vec<_> = previews
                .iter()
                .map(|(address, it)| entry(address, it))
                .collect();
            format!(
                "{:#}\n",
                json!({ "format": JSON_FORMAT, "objects": objects })
            )
        }
    }
}

fn is_worth_showing(preview: &Preview) -> bool {
    match preview.gate {
        Gate::Open | Gate::Approved => preview.verb.is_some(),
        Gate::NotAllowed => !preview.changes.is_empty(),
        Gate::Waits { .. } | Gate::Later(_) | Gate::Paused | Gate::Fails(_) => true,
    }
}

/// Its lines start as those of a diff do, so that Markdown colours them.
fn section(address: &Address, preview: &Preview) -> String {
    let done = preview.verb.map(|verb| match verb {
        Verb::Adopt => "adopted",
        Verb::Create => "created",
        Verb::Update => "updated",
        Verb::Keep => "kept as it is",
        Verb::Replace => "replaced",
        Verb::Delete => "deleted",
        Verb::Release => "released, and its resource left as it is",
    });
    let mut heading = match (&preview.gate, done) {
        (Gate::Open, Some(done)) => format!("will be {done}"),
        (Gate::Approved, Some(done)) => format!("will be {done}, as approved"),
        (Gate::Waits { .. }, Some(done)) => format!("waits to be {done}"),
        (Gate::Waits { .. }, None) => "waits".into(),
        (Gate::Later(_), _) => "can be planned only after other objects have changed".into(),
        (Gate::NotAllowed, _) => "differs from its spec, and its policies allow no update".into(),
        (Gate::Paused, _) => "is paused".into(),
        (Gate::Fails(_), _) => "cannot be planned".into(),
        (Gate::Open | Gate::Approved, None) => "is as its spec says".into(),
    };
    heading.extend(preview.reason.map(|it| format!(", because {it}")));
    let mut lines = vec![format!("# {address} {heading}")];
    lines.extend(
        preview
            .adopts
            .iter()
            .map(|name| format!("#   It takes over the resource {}.", json!(name))),
    );
    if let Gate::Waits { why: said, .. } | Gate::Later(said) | Gate::Fails(said) = &preview.gate {
        lines.extend(
            said.lines()
                .filter(|it| !it.is_empty())
                .map(|line| format!("#   {line}")),
        );
    }
    let sign = match preview.verb {
        Some(Verb::Create) => "+",
        Some(Verb::Delete) => "-",
        Some(Verb::Replace) => "-/+",
        _ => "~",
    };
    if preview.verb.is_some() {
        lines.push(format!("{sign} {address}"));
    }
    lines.extend(preview.changes.iter().map(line_of));
    lines
        .iter()
        .map(|line| without_controls(line) + "\n")
        .collect()
}

fn line_of(change: &PlannedChange) -> String {
    let text = |value: &Json| match value.as_str() {
        Some(word @ (MASK | UNKNOWN)) => word.into(),
        _ => value.to_string(),
    };
    let (sign, values) = match (&change.from, &change.to) {
        (Some(from), Some(to)) => ("~", format!("{} -> {}", text(from), text(to))),
        (Some(from), None) => ("-", format!("{} -> null", text(from))),
        (None, to) => ("+", text(to.as_ref().unwrap_or(&Json::Null))),
    };
    let note = if change.forces_replacement.is_some() {
        " # forces replacement"
    } else {
        ""
    };
    format!(
        "{sign}     {} = {values}{note}",
        change.path.as_deref().unwrap_or_default()
    )
}

fn summary(previews: &Previews) -> String {
    let count = |test: &dyn Fn(&Preview) -> bool| previews.values().filter(|it| test(it)).count();
    let runs =
        |verb| count(&|it| matches!(it.gate, Gate::Open | Gate::Approved) && it.verb == Some(verb));
    let counts = [
        (count(&|it| it.adopts.is_some()), "to adopt"),
        (runs(Verb::Create), "to create"),
        (runs(Verb::Update), "to update"),
        (runs(Verb::Replace), "to replace"),
        (runs(Verb::Delete), "to delete"),
        (runs(Verb::Release), "to release"),
        (
            count(&|it| matches!(it.gate, Gate::Waits { .. })),
            "waiting",
        ),
        (
            count(&|it| matches!(it.gate, Gate::Later(_))),
            "not known yet",
        ),
        (count(&|it| matches!(it.gate, Gate::Fails(_))), "failed"),
    ];
    let parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, words)| format!("{count} {words}"))
        .collect();
    let objects = if previews.len() == 1 {
        "object"
    } else {
        "objects"
    };
    match parts.is_empty() {
        true => format!("No changes in {} {objects}.", previews.len()),
        false => format!(
            "Plan for {} {objects}: {}.",
            previews.len(),
            parts.join(", ")
        ),
    }
}

/// All that users wrote is inside one code block, whose fence is longer than any of theirs.
fn markdown(sections: impl Iterator<Item = String>, summary: &str) -> String {
    let (mut body, mut left_out) = (String::new(), 0);
    for section in sections {
        match body.len() + section.len() <= LONGEST_MARKDOWN {
            true => body += &(section + "\n"),
            false => left_out += 1,
        }
    }
    let mut text = format!("**{summary}**\n");
    if !body.is_empty() {
        let longest_run = body
            .split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or_default();
        let fence = "`".repeat(longest_run.max(2) + 1);
        text += &format!("\n{fence}diff\n{}\n{fence}\n", body.trim_end());
    }
    if left_out > 0 {
        text +=
            &format!("\nThere is no room here for {left_out} more. `--format text` shows all.\n");
    }
    text
}

fn entry(address: &Address, preview: &Preview) -> Json {
    let (state, message, digest) = match &preview.gate {
        Gate::Open => ("automatic", None, None),
        Gate::Approved => ("approved", None, None),
        Gate::Waits { why, digest } => ("waits", Some(why.clone()), digest.as_ref()),
        Gate::Later(lack) => ("later", Some(lack.clone()), None),
        Gate::NotAllowed => ("notAllowed", None, None),
        Gate::Paused => ("paused", None, None),
        Gate::Fails(error) => ("failed", Some(error.clone()), None),
    };
    json!({
        "apiVersion": address.definition.api_version(),
        "kind": address.definition.kind,
        "namespace": Some(&*address.namespace).filter(|it| !it.is_empty()),
        "name": &*address.name,
        "action": preview.verb.filter(|_| is_worth_showing(preview)),
        "state": state,
        "adopts": preview.adopts,
        "reason": preview.reason,
        "message": message,
        "digest": digest,
        "changes": preview.changes,
    })
}
