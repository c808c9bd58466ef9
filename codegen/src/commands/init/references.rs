//! The references of a drafted entry.

use std::collections::BTreeSet;

use serde::Serialize;

use super::known::Known;
use super::lookup::DraftLookup;
use super::naming::Names;
use crate::glue::descriptor::{Layer, Leaf, Presence};
use crate::glue::template::DATA_PREFIX;
use crate::guess::references::{CandidateField, Catalog, Proposal};
use crate::load::terraform::Attribute;
use crate::names::json_name;
use crate::text::printable;
use crate::text::yaml::{gvk, scalar};

/// In a resource this large, a nested reference could keep its subtree from being made opaque.
const MANY_FIELDS: usize = 2000;
const UNKNOWN_KIND: &str =
    "Nothing shows which of the drafted kinds has this ARN. Name the one that you use.";

/// The values for the `mapping.yaml` template.
#[derive(Serialize)]
pub struct DraftReference {
    field: String,
    gvk: String,
    target_field: String,
    /// Why the reference is only a comment.
    doubt: String,
    /// What each of its lines starts with.
    off: &'static str,
}

/// An input that a reference could fill.
struct Site<'a> {
    path: String,
    attribute: &'a Attribute,
    siblings: &'a [Attribute],
}

/// The paths that are `spoken_for` get none. `lookup` is told of those that are in doubt.
pub fn draft(
    known: &Known,
    spoken_for: &BTreeSet<&String>,
    naming: &Names,
    catalog: &Catalog,
    lookup: &mut DraftLookup,
) -> Vec<DraftReference> {
    let attributes = &known.resource.attributes;
    let is_huge = size(attributes) > MANY_FIELDS;
    let mut sites = sites(attributes);
    sites.retain(|site| !(spoken_for.contains(&site.path) || is_huge && site.is_nested()));
    let reference = |site: Site| {
        let proposal = site.proposal(known, catalog);
        let placed = proposal.and_then(|it| Some((naming.places.get(it.target)?, it)));
        let Some((place, proposal)) = placed else {
            return site.open_reference();
        };
        let doubt = proposal.doubt.or_else(|| {
            site.has_taken_keys()
                .then(|| "It needs a `key` and a `selectorKey` that are free.".into())
        });
        if doubt.is_some() {
            lookup.note_doubtful_reference(&site.path, proposal.target);
        }
        Some(DraftReference {
            field: scalar(&site.path),
            gvk: gvk(&place.service.group, &place.service.version, &place.kind),
            target_field: scalar(proposal.target_field),
            off: if doubt.is_some() { "# " } else { "" },
            doubt: printable(&doubt.unwrap_or_default()).replace('\n', " "),
        })
    };
    sites.into_iter().filter_map(reference).collect()
}

impl Site<'_> {
    fn is_nested(&self) -> bool {
        self.path.contains('.')
    }

    fn proposal<'c>(&self, known: &Known, catalog: &Catalog<'c>) -> Option<Proposal<'c>> {
        let (attribute, own_type) = (self.attribute, known.terraform_type);
        let is_required = |it: &Attribute| it.presence == Presence::Required;
        // A block that repeats one of the resource's own arguments means another thing by it.
        let is_repeated = self.is_nested() && known.resource.attribute(&attribute.name).is_some();
        if is_repeated && is_required(attribute) {
            let texts = self.siblings.iter().filter(|it| it.leaf == Leaf::String);
            let required = texts.filter(|it| is_required(it));
            let required = Vec::from_iter(required.map(|it| it.name.as_str()));
            if let Some(proposal) = catalog.propose_together(&attribute.name, &required) {
                return Some(proposal);
            }
        }
        catalog.propose(&CandidateField {
            // A data source's arguments mean what those of the resource of its name do.
            terraform_type: own_type.strip_prefix(DATA_PREFIX).unwrap_or(own_type),
            path: &self.path,
            description: attribute.description.as_deref(),
        })
    }

    /// Whether a sibling has the name that the Ref or the Selector would get.
    fn has_taken_keys(&self) -> bool {
        let own = json_name(&self.attribute.name);
        self.siblings.iter().any(|sibling| {
            let name = json_name(&sibling.name);
            matches!(name.strip_prefix(&own), Some("Ref" | "Refs" | "Selector"))
        })
    }

    /// A comment for the ARN of what a resource needs or draws on, where its kind is not known.
    fn open_reference(&self) -> Option<DraftReference> {
        let is_link = self.path.ends_with("_arn") && !self.is_nested();
        let matters = self.attribute.presence == Presence::Required || self.path.contains("source");
        (is_link && matters).then(|| DraftReference {
            field: scalar(&self.path),
            gvk: "{group: GROUP, version: VERSION, kind: KIND}".into(),
            target_field: "arn".into(),
            doubt: UNKNOWN_KIND.into(),
            off: "# ",
        })
    }
}

fn size(attributes: &[Attribute]) -> usize {
    attributes
        .iter()
        .map(|attribute| 1 + size(&attribute.members))
        .sum()
}

/// Sorted by path.
fn sites(attributes: &[Attribute]) -> Vec<Site<'_>> {
    let is_plain_input = |own: &&Attribute| {
        own.presence != Presence::ReadOnly
            && !own.sensitive
            && !own.write_only
            && !own.name.contains('.')
    };
    let mut sites = Vec::new();
    let mut levels = vec![(String::new(), attributes)];
    while let Some((prefix, level)) = levels.pop() {
        for attribute in level.iter().filter(is_plain_input) {
            let path = format!("{prefix}{}", attribute.name);
            match (attribute.leaf, attribute.layers.as_slice()) {
                _ if path == "id" || path == "timeouts" => {}
                (Leaf::String, [] | [Layer::List | Layer::Set]) if !attribute.deprecated => sites
                    .push(Site {
                        path,
                        attribute,
                        siblings: level,
                    }),
                (Leaf::Block | Leaf::Nested | Leaf::Object, _) => {
                    levels.push((path + ".", &attribute.members))
                }
                _ => {}
            }
        }
    }
    sites.sort_by(|a, b| a.path.cmp(&b.path));
    sites
}
