//! From a field's markers to its reference.

use std::collections::HashMap;

use crate::commands::takeover::api::{ApiField, ApiVersion, ManagedKind};
use crate::commands::takeover::checkout::Checkout;
use crate::commands::takeover::finding::{Notes, Topic};
use crate::commands::takeover::go::Reader;
use crate::commands::takeover::place::Place;
use crate::commands::takeover::written::extractor::{self, Extractor, Source};
use crate::glue::descriptor::Gvk;

#[derive(Clone, PartialEq)]
pub struct DraftReference {
    pub target: Gvk,
    /// Each is only stated where it is not the default.
    pub key: Option<String>,
    pub selector_key: Option<String>,
    /// `None` if that is not known.
    pub reads: Option<Reads>,
}

#[derive(Clone, PartialEq)]
pub struct Reads {
    pub target_field: Option<String>,
    pub extract: Option<String>,
    pub template: Option<String>,
}

/// What an extractor does, if that can be told, and where it is written, if in the checkout.
type ReadExtractor = (Option<Extractor>, Option<Place>);

pub struct References<'c> {
    checkout: &'c Checkout,
    /// By group and kind.
    kinds: HashMap<(&'c str, &'c str), &'c ManagedKind<'c>>,
    /// By marker and by the folder of the package that has it.
    extractors: HashMap<(&'c str, &'c str), ReadExtractor>,
}

impl<'c> References<'c> {
    pub fn new(checkout: &'c Checkout, kinds: &'c [ManagedKind<'c>]) -> Self {
        Self {
            checkout,
            kinds: kinds
                .iter()
                .map(|it| ((&*it.crd.id.group, &*it.crd.id.kind), it))
                .collect(),
            extractors: HashMap::new(),
        }
    }

    pub fn of(
        &mut self,
        reader: &mut Reader<'c>,
        kind: &ManagedKind<'c>,
        version: &ApiVersion<'c>,
        path: &str,
        field: &ApiField<'c>,
        notes: &mut Notes,
    ) -> Option<DraftReference> {
        let (reference, own_kind) = (field.reference.as_ref()?, version.kind);
        // upjet only ever runs the resolver of the version that it reconciles.
        let reconciled = kind.reconciled();
        let (version, markers) = match reconciled.field(path).and_then(|it| it.reference.as_ref()) {
            Some(resolved) => (reconciled, resolved.markers),
            None => (version, reference.markers),
        };
        let named = markers.map_or(own_kind, |it| it.target.as_str());
        let (package, kind) = match named.rsplit_once('.') {
            Some((import, kind)) => (self.checkout.package_at(import), kind),
            None => (Some(version.package), named),
        };
        let managed = package.and_then(|it| self.kinds.get(&(&*it.group, kind)).copied());
        let own_package = &version.package.folder;
        let (extractor, written_at) = match markers.map(|it| &it.extractor) {
            None => (None, None),
            Some(Some(marker)) => self
                .extractors
                .entry((marker, own_package))
                .or_insert_with(|| extractor::read(reader, marker, own_package))
                .clone(),
            Some(None) => (Some(Extractor::default()), None),
        };
        let reads = extractor
            .as_ref()
            .filter(|_| package.is_some())
            .and_then(|it| {
                let target_field = match &it.source {
                    Source::ExternalName => None,
                    Source::TerraformPath(path) => Some(path.clone()),
                    Source::Names(names) => Some(
                        managed?
                            .stored
                            .path_of(&Vec::from_iter(names.iter().map(String::as_str)))?,
                    ),
                };
                Some(Reads {
                    target_field,
                    extract: it.extract.clone(),
                    template: it.template.clone(),
                })
            });
        let (path, place) = (path.to_owned(), written_at.unwrap_or(field.place.clone()));
        match (&reads, extractor) {
            (None, _) => notes.push((Topic::Extractor { path }, place)),
            (Some(_), Some(Extractor { waits: true, .. })) => {
                notes.push((Topic::ExtractorWaits { path }, place))
            }
            (Some(_), _) => {}
        }

        // Where the target is not known, the reference names the kind itself.
        let (package, kind) = package.map_or((version.package, own_kind), |it| (it, kind));
        let ending = if field.layers.is_empty() {
            "Ref"
        } else {
            "Refs"
        };
        let stem = reference
            .ref_key
            .strip_suffix("Ref")
            .or(reference.ref_key.strip_suffix("Refs"));
        Some(DraftReference {
            target: Gvk {
                group: package.group.clone(),
                version: managed
                    .map_or(&package.version, |it| &it.stored.published.name)
                    .clone(),
                kind: kind.into(),
            },
            key: Some(reference.ref_key.to_owned())
                .filter(|it| *it != format!("{}{ending}", field.json)),
            selector_key: Some(reference.selector_key.to_owned())
                .filter(|it| Some(&**it) != stem.map(|it| format!("{it}Selector")).as_deref()),
            reads,
        })
    }
}
