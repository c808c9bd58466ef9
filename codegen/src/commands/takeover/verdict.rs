//! Comparing what a folder generates with what the checkout publishes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::checkout::Checkout;
use super::derive::Takeover;
use super::finding::Finding;
use super::mended;
use super::place::Place;
use crate::commands::acceptances::Reasons;
use crate::commands::diff::{self, Change, KindId, Tree};
use crate::diagnostics::Report;
use crate::emit::{self, Templates};
use crate::glue::descriptor::Lookup;
use crate::load::accepted::Acceptance;
use crate::{load, lower};

pub struct Verdicts {
    /// Each once, with the reason for which it is accepted.
    pub findings: Vec<(Finding, Option<String>)>,
    /// What `diff` finds between the CRDs.
    pub changes: Vec<Change>,
    /// Each published kind.
    pub kinds: Vec<KindVerdict>,
    /// How many kinds create their resource without looking for one that has its name.
    pub without_lookup: usize,
}

pub struct KindVerdict {
    pub id: KindId,
    pub verdict: Verdict,
    pub place: Place,
    /// Positions among the findings, and among the changes that need an acceptance.
    pub findings: Vec<usize>,
    pub breaks: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing reconciles the kind.
    Refused,
    Differs,
    Same,
}

pub fn judge(
    checkout: &Checkout,
    takeover: Takeover,
    folder: &Path,
    acceptances: &[Acceptance],
    report: &mut Report,
) -> Option<Verdicts> {
    // `generate` shows the warnings, which are about the folder and not about the takeover.
    report.quietly(|report| compare(checkout, takeover, folder, acceptances, report))?
}

fn compare(
    checkout: &Checkout,
    takeover: Takeover,
    folder: &Path,
    acceptances: &[Acceptance],
    report: &mut Report,
) -> Option<Verdicts> {
    let inputs = load::inputs(folder, report);
    let mut findings = mended::still_open(takeover.findings, &inputs);
    let (templates, api) = (Templates::new(&[], report), lower::api(inputs, report));
    if report.has_errors() {
        return None;
    }
    findings.extend(mended::of_configurations(checkout, &api));
    let files = emit::files(&api, &templates, || {})
        .map_err(|fault| report.failure(fault))
        .ok()?;
    let published: Tree = checkout
        .crds
        .iter()
        .map(|it| (&*it.place.file, &*it.source.text))
        .collect();
    let generated: Tree = files.iter().map(|it| (&*it.path, &*it.text)).collect();
    let mut comparison = diff::compare(&published, &generated, report);
    comparison.accept(acceptances);
    let converting: HashSet<_> = checkout
        .crds
        .iter()
        .filter(|it| it.has_webhook || checkout.package.adds_conversion)
        .map(|it| &it.id)
        .collect();
    // Crossplane fills in the webhook's address, so only whether there is one can differ.
    let is_same_webhook = |it: &Change| {
        it.key()["aspect"] == "conversion"
            && it.kind.as_ref().is_some_and(|id| converting.contains(id))
    };
    comparison
        .changes
        .retain(|it| !it.class.needs_acceptance() || !is_same_webhook(it));

    let mut verdicts = Verdicts {
        findings: accepted(findings, acceptances),
        changes: comparison.changes,
        kinds: Vec::new(),
        without_lookup: api
            .kinds()
            .filter_map(|it| it.terraform())
            .filter(|it| {
                it.descriptor
                    .variants
                    .iter()
                    .any(|own| own.identity.lookup == Lookup::Unchecked)
            })
            .count(),
    };
    verdicts.kinds = kinds(checkout, &verdicts);
    rayon::spawn(move || drop((api, files)));
    (!report.has_errors()).then_some(verdicts)
}

/// The two scopes of a kind share their findings.
fn accepted(findings: Vec<Finding>, acceptances: &[Acceptance]) -> Vec<(Finding, Option<String>)> {
    let mut distinct = BTreeMap::<_, Finding>::new();
    for finding in findings {
        let first = distinct
            .entry((finding.about.clone(), finding.topic.clone()))
            .or_insert_with(|| finding.clone());
        first.kinds.extend(finding.kinds);
        first.kinds.sort();
        first.kinds.dedup();
    }
    let reasons = Reasons::new(acceptances);
    let with_reason = |finding: Finding| {
        let reason = reasons.find(&finding.key(), &[finding.to_string()]);
        (finding, reason)
    };
    distinct.into_values().map(with_reason).collect()
}

fn kinds(checkout: &Checkout, verdicts: &Verdicts) -> Vec<KindVerdict> {
    let mut positions = HashMap::<&KindId, (Vec<usize>, Vec<usize>)>::new();
    for (at, (finding, _)) in verdicts.findings.iter().enumerate() {
        for id in &finding.kinds {
            positions.entry(id).or_default().0.push(at);
        }
    }
    for (at, change) in verdicts.changes.iter().enumerate() {
        if let Some(id) = &change.kind
            && change.class.needs_acceptance()
        {
            positions.entry(id).or_default().1.push(at);
        }
    }
    let verdict = |crd: &super::checkout::PublishedCrd| {
        let (findings, breaks) = positions.remove(&crd.id).unwrap_or_default();
        let verdict = if findings
            .iter()
            .any(|at| verdicts.findings[*at].0.topic.refuses())
        {
            Verdict::Refused
        } else if findings.is_empty() && breaks.is_empty() {
            Verdict::Same
        } else {
            Verdict::Differs
        };
        KindVerdict {
            id: crd.id.clone(),
            verdict,
            place: crd.place.clone(),
            findings,
            breaks,
        }
    };
    let mut kinds: Vec<_> = checkout.crds.iter().map(verdict).collect();
    kinds.sort_by_key(|it| it.verdict);
    kinds
}

impl Verdicts {
    /// The findings and the breaks that nobody has accepted.
    pub fn open(
        &self,
    ) -> (
        impl Iterator<Item = &Finding>,
        impl Iterator<Item = &Change>,
    ) {
        let findings = self.findings.iter().filter(|(_, reason)| reason.is_none());
        let breaks = self
            .changes
            .iter()
            .filter(|it| it.class.needs_acceptance() && it.accepted.is_none());
        (findings.map(|(finding, _)| finding), breaks)
    }

    pub fn is_settled(&self) -> bool {
        let (mut findings, mut breaks) = self.open();
        findings.next().is_none() && breaks.next().is_none()
    }
}
