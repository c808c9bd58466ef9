//! Sorting the documents of files by kind: inputs are read, and other tools' files are skipped.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::accepted::ACCEPTANCE_KIND;
use super::crd::{self, CrdDocument};
use super::decode::Decode;
use super::document::{self, Dialect, Node, Yaml};
use super::frozen::FrozenInput;
use super::mapping::{self, ServiceMapping};
use super::text;
use crate::diagnostics::{Quoting, Report, Severity, Source, Span, closest};

const KINDS: [&str; 2] = [mapping::KIND, crd::KIND];
const HOLDS: &str = "a provider folder holds ServiceMappings and CustomResourceDefinitions";
/// The files that mark a folder as Kustomize's or Helm's.
const TOOL_FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Chart.yaml"];

/// The documents of some files, by kind.
#[derive(Default)]
pub struct Documents {
    pub mappings: Vec<ServiceMapping>,
    pub crds: Vec<CrdDocument>,
    pub frozen: Vec<FrozenInput>,
    /// The files that hold no document at all.
    pub blank_files: Vec<PathBuf>,
}

impl Documents {
    /// The files that hold the mappings, the CRDs and the frozen versions.
    pub fn files(&self) -> BTreeSet<&Path> {
        let mappings = self.mappings.iter().map(|own| &*own.span.source.path);
        let crds = self.crds.iter().map(|own| own.locator.file());
        let frozen = self.frozen.iter().map(|own| &*own.span.source.path);
        mappings.chain(crds).chain(frozen).collect()
    }
}

/// Whether Kustomize or Helm shares a file's folder. Their settings and patches have no `kind`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Neighbours {
    OnlyInputs,
    OtherTools,
}

pub fn documents_in(files: &[PathBuf], report: &mut Report) -> Documents {
    let tool_folders: Vec<&Path> = files
        .iter()
        .filter(|file| TOOL_FILES.iter().any(|name| file.ends_with(name)))
        .filter_map(|file| file.parent())
        .collect();
    let read = |file: &PathBuf, report: &mut Report| {
        let neighbours = if tool_folders.iter().any(|folder| file.starts_with(folder)) {
            Neighbours::OtherTools
        } else {
            Neighbours::OnlyInputs
        };
        let source = source(file, report)?;
        Some(sort(&source, neighbours, report))
    };
    let mut all = Documents::default();
    for found in report.par_map(files, read).into_iter().flatten() {
        all.mappings.extend(found.mappings);
        all.crds.extend(found.crds);
        all.blank_files.extend(found.blank_files);
    }
    if !tool_folders.is_empty() {
        drop_patches(&mut all.crds, report);
    }
    // A failed export leaves such a file.
    for file in &all.blank_files {
        report.add(
            Severity::Warning,
            None,
            format!("{} is empty", file.display()),
        );
    }
    all
}

/// The documents of one text.
pub fn parse_documents(source: &Arc<Source>, report: &mut Report) -> Documents {
    sort(source, Neighbours::OnlyInputs, report)
}

/// A file's text, or `None` for JSON that is no input, such as a schema or an editor's settings.
fn source(file: &Path, report: &mut Report) -> Option<Arc<Source>> {
    if !text::has_extension(file, &["json"]) {
        return text::source_of_kinds(file, &KINDS, report);
    }
    let text = text::read_or_report(file, text::MAX_SCHEMA_BYTES, report)?;
    let names_a_kind = KINDS.iter().any(|kind| text.contains(&format!("\"{kind}")));
    let is_input = names_a_kind && !crd::is_json_without_kind(&text);
    // An empty file may have been either.
    (is_input || text.trim().is_empty()).then(|| Source::new(file, text, Quoting::Never))
}

/// CRDs always come from [`crd::read`], and all else from [`document::parse`]. The first is the
/// faster, so it goes first, and a file of nothing but CRDs never meets the second.
fn sort(source: &Arc<Source>, neighbours: Neighbours, report: &mut Report) -> Documents {
    let mut found = Documents::default();
    if source.text.contains(crd::KIND)
        && let Some(read) = crd::read(source, &mut Report::default())
        && !read.needs_positions
        && !read.crds.is_empty()
    {
        found.crds = read.crds;
        return found;
    }

    let mut syntax = Report::default();
    let documents = document::parse(source, Dialect::Mapping, &mut syntax);
    let is_whole = !syntax.has_errors();
    report.absorb(syntax);
    if is_whole && documents.is_empty() {
        found.blank_files.push(source.path.clone());
    }
    let mut crd_spans = Vec::new();
    for item in documents.iter().flat_map(Node::listed_items) {
        match item.get("kind").and_then(Node::as_text) {
            Some(mapping::KIND) => found.mappings.extend(ServiceMapping::decode(item, report)),
            Some(crd::KIND) => crd_spans.push(&item.span),
            Some(ACCEPTANCE_KIND) => {}
            Some(kind) => skip_other_kind(item, kind, report),
            None if is_crd_list(&documents) => crd_spans.push(&item.span),
            None => skip_without_kind(item, neighbours, report),
        }
    }
    if is_whole && !crd_spans.is_empty() {
        found.crds = crds_among_others(source, &crd_spans, report);
    }
    found
}

/// The API's own list leaves the kind out of its items.
fn is_crd_list(documents: &[Node]) -> bool {
    let kinds = documents
        .iter()
        .filter_map(|own| own.get("kind")?.as_text());
    kinds
        .filter_map(|kind| kind.strip_suffix("List"))
        .any(|kind| kind == crd::KIND)
}

fn crds_among_others(
    source: &Arc<Source>,
    spans: &[&Span],
    report: &mut Report,
) -> Vec<CrdDocument> {
    let Some(read) = crd::read(source, report) else {
        return Vec::new();
    };
    if read.crds.len() < spans.len() {
        report
            .error(
                spans[0],
                "a CRD in this file is not written as Kubernetes reads it",
            )
            .help("its keys are case-sensitive, and only a `List` may hold it");
    }
    read.crds
}

fn skip_other_kind(document: &Node, kind: &str, report: &mut Report) {
    let api_version = document.get("apiVersion").and_then(Node::as_text);
    // Skipping a mistyped mapping would take its kinds out of the API. A `Service` is no slip.
    let is_slip = match api_version {
        Some(api_version) => {
            is_ours(api_version)
                || KINDS
                    .iter()
                    .any(|known| strsim::osa_distance(known, kind) <= 2)
        }
        None => closest(kind, KINDS).is_some() || KINDS.iter().any(|known| known.starts_with(kind)),
    };
    let span = document
        .get("kind")
        .map_or(&document.span, |node| &node.span);
    if is_slip {
        report
            .error(span, format!("unknown kind `{kind}`"))
            .help(HOLDS)
            .suggest(kind, KINDS);
    } else if api_version.is_some() {
        skip(&format!("`{kind}`"), span, report);
    } else {
        skip("document", span, report);
    }
}

fn skip_without_kind(document: &Node, neighbours: Neighbours, report: &mut Report) {
    let api_version = document.get("apiVersion").and_then(Node::as_text);
    let may_be_input = api_version.is_some_and(is_ours)
        || document.get("spec").is_some()
        || !matches!(document.value, Yaml::Map(_) | Yaml::List(_));
    if neighbours == Neighbours::OtherTools && !may_be_input {
        skip("document", &document.span, report);
    } else {
        report
            .error(&document.span, "this document has no `kind`")
            .help(HOLDS);
    }
}

fn is_ours(api_version: &str) -> bool {
    ["core.cnrm.", "apiextensions.k8s.io"]
        .iter()
        .any(|group| api_version.starts_with(group))
}

fn skip(what: &str, span: &Span, report: &mut Report) {
    let message = format!("the {what} at {span} is not an input, and is skipped");
    report.add(Severity::Warning, None, message).help(HOLDS);
}

/// Leaves out the parts of CRDs that Kustomize would merge into the whole ones.
fn drop_patches(crds: &mut Vec<CrdDocument>, report: &mut Report) {
    let is_whole = |crd: &CrdDocument| crd.json["spec"]["group"].is_string();
    let name = |crd: &CrdDocument| crd.json["metadata"]["name"].to_string();
    let whole: HashSet<_> = crds.iter().filter(|crd| is_whole(crd)).map(name).collect();
    for patch in crds.extract_if(.., |crd| !is_whole(crd) && whole.contains(&name(crd))) {
        report
            .warning(&patch.locator.span(), "this patch of a CRD is not applied")
            .help("to have it applied, use the output of `kustomize build` as the input");
    }
}
