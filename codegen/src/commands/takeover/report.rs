//! The report of a takeover.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::finding::Finding;
use super::verdict::{KindVerdict, Verdict, Verdicts};
use crate::commands::acceptances;
use crate::commands::diff::Change;
use crate::text::{abridged, count, printable};

const REPORT_FORMAT: u32 = 1;
/// How many sorts of harmless change are listed.
const MOST_SAFE: usize = 12;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TakeoverFormat {
    Text,
    Json,
    /// Entries for the file of accepted changes, with the reasons left to fill in
    Acceptances,
}

impl Verdicts {
    pub fn render(&self, format: TakeoverFormat) -> String {
        match format {
            TakeoverFormat::Text => printable(&self.text()).into_owned(),
            TakeoverFormat::Json => format!("{:#}\n", self.json()),
            TakeoverFormat::Acceptances => {
                let (findings, breaks) = self.open();
                let all = findings
                    .map(|it| (it.to_string(), it.key()))
                    .chain(breaks.map(|it| (it.to_string(), it.key())));
                format!("---\n{}\n", acceptances::draft(all))
            }
        }
    }

    fn count_of(&self, verdict: Verdict) -> usize {
        self.kinds.iter().filter(|it| it.verdict == verdict).count()
    }

    fn summary(&self) -> String {
        let (findings, breaks) = self.open();
        let open = match (findings.count(), breaks.count()) {
            (0, 0) => "Nothing is left to accept.".into(),
            (findings, breaks) => format!(
                "Not accepted: {} and {}.",
                count(findings, "finding"),
                count(breaks, "break")
            ),
        };
        let [same, differs, refused] =
            [Verdict::Same, Verdict::Differs, Verdict::Refused].map(|it| self.count_of(it));
        format!(
            "Of {}: {same} same, {differs} differs, {refused} refused. {open}",
            count(self.kinds.len(), "kind")
        )
    }

    fn of_provider(&self) -> impl Iterator<Item = &(Finding, Option<String>)> {
        self.findings.iter().filter(|(it, _)| it.kinds.is_empty())
    }

    fn text(&self) -> String {
        let mut text = String::new();
        let finding = |(finding, reason): &(Finding, Option<String>)| {
            let outcome = reason
                .as_ref()
                .map_or(format!("to mend: {}", finding.topic.remedy()), |it| {
                    format!("accepted: {it}")
                });
            format!(
                "    {}: {}\n      {outcome}\n",
                finding.place, finding.topic
            )
        };
        let change = |it: &Change| {
            let accepted = it
                .accepted
                .iter()
                .map(|reason| format!("      accepted: {reason}\n"));
            format!("    break: {it}\n{}", String::from_iter(accepted))
        };
        // What needs reading comes last, where a terminal shows it.
        for kind in self
            .kinds
            .chunk_by(|a, b| a.verdict == b.verdict)
            .rev()
            .flatten()
        {
            let word = json!(kind.verdict);
            text += &format!(
                "{:<8} {}  {}\n",
                word.as_str().unwrap_or_default(),
                kind.id,
                kind.place
            );
            text.extend(kind.findings.iter().map(|at| finding(&self.findings[*at])));
            text.extend(kind.breaks.iter().map(|at| change(&self.changes[*at])));
        }
        if self.of_provider().next().is_some() {
            text += "\nThe provider\n";
            text.extend(self.of_provider().map(finding));
        }
        let safe = self.safe_changes();
        if !safe.is_empty() {
            text += "\nChanges that harm no object or client\n";
            let lines = safe
                .iter()
                .map(|(sentence, kinds)| format!("{sentence}, in {}", count(*kinds, "kind")));
            for line in abridged(lines.collect(), MOST_SAFE, ", which `--format json` lists") {
                text += &format!("    {line}\n");
            }
        }
        if self.without_lookup > 0 {
            text += &format!(
                "\nKinds with no lookup: {}. As under upjet, a new object may take over a resource that has its name.\n\
                 `codegen probe` learns most lookups, and `codegen generate` names the kinds that are left.\n",
                self.without_lookup
            );
        }
        format!("{text}\n{}\n", self.summary())
    }

    /// Each sentence with the number of kinds that it is true of, the commonest first.
    fn safe_changes(&self) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::<_, usize>::new();
        for change in self
            .changes
            .iter()
            .filter(|it| !it.class.needs_acceptance())
        {
            let sentence = format!("{}: {}", change.path, change.edit);
            *counts
                .entry(sentence.trim_start_matches(": ").to_owned())
                .or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|(_, kinds)| std::cmp::Reverse(*kinds));
        counts
    }

    fn json(&self) -> Value {
        let finding = |(it, reason): &(Finding, Option<String>)| {
            json!({
                "id": it.to_string(),
                "key": it.key(),
                "file": *it.place.file,
                "line": it.place.line,
                "remedy": it.topic.remedy(),
                "accepted": reason,
            })
        };
        let change = |it: &Change| {
            json!({
                "id": it.to_string(),
                "key": it.key(),
                "class": it.class,
                "accepted": it.accepted,
            })
        };
        let kind = |it: &KindVerdict| {
            json!({
                "kind": it.id.kind,
                "group": it.id.group,
                "verdict": it.verdict,
                "file": *it.place.file,
                "line": it.place.line,
                "findings": Value::from_iter(it.findings.iter().map(|at| finding(&self.findings[*at]))),
                "breaks": Value::from_iter(it.breaks.iter().map(|at| change(&self.changes[*at]))),
            })
        };
        let safe = self.safe_changes().into_iter();
        let safe = safe.map(|(id, kinds)| json!({ "id": id, "kinds": kinds }));
        let (findings, breaks) = self.open();
        json!({
            "format": REPORT_FORMAT,
            "summary": self.summary(),
            "notAccepted": findings.count() + breaks.count(),
            "withoutLookup": self.without_lookup,
            "provider": Value::from_iter(self.of_provider().map(finding)),
            "kinds": Value::from_iter(self.kinds.iter().map(kind)),
            "safeChanges": Value::from_iter(safe),
        })
    }
}
