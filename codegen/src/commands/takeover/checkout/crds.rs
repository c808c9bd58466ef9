//! The CRDs that the provider publishes.

use std::sync::Arc;

use serde_json::Value;

use super::tree::Tree;
use crate::commands::diff::KindId;
use crate::commands::takeover::place::Place;
use crate::diagnostics::{Quoting, Report, Source};
use crate::glue::descriptor::Scope;
use crate::load::{crd, text};
use crate::model::schema::{Keyword, Schema};
use crate::names::{is_label, is_subdomain};

pub struct PublishedCrd {
    pub id: KindId,
    /// The CRD's own name.
    pub name: String,
    pub plural: String,
    pub short_names: Vec<String>,
    pub categories: Vec<String>,
    pub scope: Scope,
    /// Whether it names a webhook for conversion.
    pub has_webhook: bool,
    /// Those that are served, the oldest first.
    pub versions: Vec<PublishedVersion>,
    pub place: Place,
    /// The whole file, which may hold other CRDs too.
    pub source: Arc<Source>,
    /// The CRD alone, if its file holds more.
    pub alone: Option<String>,
}

pub struct PublishedVersion {
    pub name: String,
    pub schema: Schema,
}

pub fn is_crd_file(path: &str) -> bool {
    path.starts_with("package/crds/") && text::has_extension(path.as_ref(), &["yaml", "yml"])
}

pub fn read(tree: &Tree, report: &mut Report) -> Vec<PublishedCrd> {
    let paths: Vec<_> = tree.paths().filter(|it| is_crd_file(it)).collect();
    let of_file = |path: &str, report: &mut Report| {
        let source = Source::new(tree.on_disk(path), tree.read(path, report)?, Quoting::Never);
        let documents = crd::read(&source, report)?.crds;
        if source.text.trim().is_empty() {
            report.failure(format!("{} is empty", source.path.display()));
        }
        let is_shared = documents.len() > 1;
        let crds = documents.iter().filter_map(|it| {
            let read = published(&it.json, path, &source, is_shared);
            if read.is_none() {
                report.error(
                    &it.locator.span(),
                    "this CRD lacks a valid group, names, or a served version with a schema",
                );
            }
            read
        });
        Some(crds.collect::<Vec<_>>())
    };
    let mut all: Vec<_> = report
        .par_map(paths, of_file)
        .into_iter()
        .flatten()
        .flatten()
        .collect();
    all.sort_by(|a, b| (&a.id.group, &a.id.kind).cmp(&(&b.id.group, &b.id.kind)));
    for pair in all.windows(2).filter(|pair| pair[0].id == pair[1].id) {
        report.failure(format!(
            "{} and {} both define {}",
            pair[0].place, pair[1].place, pair[0].id
        ));
    }
    all
}

fn published(
    json: &Value,
    path: &str,
    source: &Arc<Source>,
    is_shared: bool,
) -> Option<PublishedCrd> {
    let (spec, names) = (&json["spec"], &json["spec"]["names"]);
    let text = |value: &Value| value.as_str().map(String::from);
    let texts = |value: &Value| {
        value
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(text)
            .collect()
    };
    let served = spec["versions"]
        .as_array()?
        .iter()
        .filter(|it| it["served"] == true);
    let version = |own: &Value| {
        Some(PublishedVersion {
            name: text(&own["name"])?,
            schema: Schema::from_json(own["schema"].get("openAPIV3Schema")?, |_| {}),
        })
    };
    let mut versions = served
        .map(version)
        .collect::<Option<Vec<_>>>()
        .filter(|it| !it.is_empty())?;
    versions.sort_by_key(|it| age(&it.name));
    let (group, plural) = (text(&spec["group"])?, text(&names["plural"])?);
    let name = format!("{plural}.{group}");
    // Files are named after these.
    if !is_subdomain(&name) || !versions.iter().all(|it| is_label(&it.name)) {
        return None;
    }
    Some(PublishedCrd {
        id: KindId {
            kind: text(&names["kind"])?,
            group,
        },
        short_names: texts(&names["shortNames"]),
        categories: texts(&names["categories"]),
        scope: serde_json::from_value(spec["scope"].clone()).ok()?,
        place: Place::of_line(path, &source.text, |line| line.trim_end().ends_with(&name)),
        source: source.clone(),
        has_webhook: spec["conversion"]["strategy"] == "Webhook",
        alone: is_shared.then(|| format!("{json:#}\n")),
        versions,
        plural,
        name,
    })
}

/// Sorts `v1alpha2` before `v1beta1`, that before `v1`, and that before `v2alpha1`.
fn age(version: &str) -> (u32, u8, u32) {
    let number = |text: &str| text.trim_start_matches('v').parse().unwrap_or(0);
    match (version.split_once("alpha"), version.split_once("beta")) {
        (Some((major, minor)), _) => (number(major), 0, number(minor)),
        (None, Some((major, minor))) => (number(major), 1, number(minor)),
        (None, None) => (number(version), 2, 0),
    }
}

impl PublishedCrd {
    /// There is always one.
    pub fn newest(&self) -> &PublishedVersion {
        &self.versions[self.versions.len() - 1]
    }

    /// The sources of credentials that a configuration kind admits. `None` if it admits any text.
    pub fn credential_sources(&self) -> Option<Vec<&str>> {
        let field = self.newest().at("spec.credentials.source");
        match field.map(|it| it.list_of(Keyword::Enum)) {
            None => Some(vec!["None"]),
            Some([]) => None,
            Some(listed) => Some(listed.iter().filter_map(Value::as_str).collect()),
        }
    }

    /// The CRD as a file of its own.
    pub fn text(&self) -> &str {
        self.alone.as_ref().unwrap_or(&self.source.text)
    }
}

impl PublishedVersion {
    /// The schema at a dotted path from the root.
    pub fn at(&self, path: &str) -> Option<&Schema> {
        path.split('.')
            .try_fold(&self.schema, |level, name| level.element().property(name))
    }
}
