//! Existing CRDs. A v1 CRD keeps its meaning exactly; a v1beta1 CRD becomes v1.
//!
//! Whatever the API server would refuse is an error here, apart from what a CEL rule says.

mod collections;
mod conversion;
mod definition;
mod faults;
mod junctors;
mod members;
mod repair;
mod shape;
mod structural;
mod upgrade;
mod well_known;

use std::collections::HashSet;

use serde_json::{Value, json};

use super::rust_types::{self, KindOrigin};
use super::size::Size;
use super::{example, service_id};
use crate::diagnostics::Report;
use crate::glue::JsonMap;
use crate::glue::descriptor::Scope;
use crate::load::Provider;
use crate::load::crd::CrdDocument;
use crate::model::crd::{API_VERSION, Crd, CrdVersion};
use crate::model::schema::Schema;
use crate::model::{Kind, KindNames};
use faults::Faults;
use members::{list, without};

const OLD_API_VERSION: &str = "apiextensions.k8s.io/v1beta1";
const OWN_METADATA: [&str; 4] = ["name", "labels", "annotations", "finalizers"];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The kind of a CRD that the server would install.
pub fn kind(provider: &Provider, document: CrdDocument, report: &mut Report) -> Option<Kind> {
    let span = document.locator.span();
    let mut own = Report::default();
    let mut faults = Faults::new(&document.locator, &mut own);
    let read = read(document.json, &mut faults).and_then(|crd| {
        definition::check(&crd, &stated_names(&crd), &mut faults);
        Some((scope(&crd, &mut faults)?, crd))
    });
    let is_valid = !own.has_errors();
    report.absorb(own);
    let (scope, crd) = read.filter(|_| is_valid)?;

    let names = stated_names(&crd);
    let size = Size::of(&crd);
    size.advise(&names.kind, &span, report);
    if size.fraction_of_limit() > 1.0 {
        report
            .error(&span, size.refusal(&names.kind))
            .help("remove its descriptions, or versions that are no longer stored");
    }
    let mut served: Vec<_> = crd
        .spec
        .versions
        .iter()
        .filter(|version| version.served)
        .collect();
    served.sort_by_key(|version| !version.storage);
    let example = served
        .first()
        .map(|first| example::manifest(&names, &first.name, scope, &first.schema));
    let schemas = served
        .into_iter()
        .map(|version| (version.name.clone(), version.schema.clone()))
        .collect();
    Some(Kind {
        // The whole group, because `networking.istio.io` and `networking.k8s.io` start alike.
        service: service_id(provider, &names.group.replace('.', "-")),
        versions: rust_types::versions(&names, KindOrigin::Imported, schemas),
        example: example.unwrap_or_default(),
        apply: size.apply(),
        names,
        scope,
        span,
        crd,
    })
}

/// A document as a v1 CRD, whether or not the server would install it.
pub fn crd(document: &CrdDocument, report: &mut Report) -> Option<Crd> {
    let mut own = Report::default();
    let crd = read(
        document.json.clone(),
        &mut Faults::new(&document.locator, &mut own),
    );
    report.absorb(own);
    crd
}

/// Reads a CRD as v1, without what a server added to it. The report must start with no errors.
fn read(mut json: Value, faults: &mut Faults) -> Option<Crd> {
    let is_old = json["apiVersion"] == OLD_API_VERSION;
    if !is_old && json["apiVersion"] != API_VERSION {
        faults.error_at(
            "apiVersion",
            format!("must be {API_VERSION} or {OLD_API_VERSION}"),
        );
        return None;
    }
    let mut metadata = own_metadata(&json["metadata"]);
    let mut spec = json["spec"].take();
    // The server prints `preserveUnknownFields: true` for a CRD that was created as v1beta1.
    if is_old || spec["preserveUnknownFields"] == true {
        spec = upgrade::spec(&spec, &mut metadata, faults);
    }
    let mut json = json!({ "metadata": metadata });
    json["spec"] = spec;
    shape::conform(&mut json, faults);
    if faults.report.has_errors() {
        return None;
    }

    let versions: Vec<_> = list(&json["spec"]["versions"])
        .iter()
        .map(version)
        .collect();
    faults.at("spec", |faults| {
        if versions.iter().filter(|version| version.storage).count() != 1 {
            faults.error_at(
                "versions",
                "must have exactly one version with `storage: true`",
            );
        }
        let mut seen = HashSet::new();
        if !versions.iter().all(|version| seen.insert(&version.name)) {
            faults.error_at("versions", "names a version twice");
        }
    });
    Some(Crd::new(
        json["metadata"].take(),
        without(&json["spec"], &["versions"]),
        versions,
    ))
}

fn own_metadata(stored: &Value) -> JsonMap {
    let mut metadata = stored.as_object().cloned().unwrap_or_default();
    metadata.retain(|key, value| OWN_METADATA.contains(&key.as_str()) && !value.is_null());
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
        && annotations.remove(LAST_APPLIED).is_some()
        && annotations.is_empty()
    {
        metadata.remove("annotations");
    }
    metadata
}

fn version(json: &Value) -> CrdVersion {
    let find_support_type =
        |schema: &mut Schema| schema.support_type = well_known::support_type(schema);
    CrdVersion {
        name: json["name"].as_str().unwrap_or_default().into(),
        served: json["served"] == true,
        storage: json["storage"] == true,
        settings: without(json, &["name", "served", "storage", "schema"]),
        schema: Schema::from_json(&json["schema"]["openAPIV3Schema"], find_support_type),
    }
}

fn scope(crd: &Crd, faults: &mut Faults) -> Option<Scope> {
    let stated = crd.spec.settings.get("scope");
    let scope = stated.and_then(|scope| serde_json::from_value(scope.clone()).ok());
    if scope.is_none() {
        faults.at("spec", |faults| {
            faults.error_at("scope", "must be `Namespaced` or `Cluster`")
        });
    }
    scope
}

/// The names that a CRD states, with the server's defaults for those that it leaves out.
pub fn stated_names(crd: &Crd) -> KindNames {
    let setting = |key: &str| crd.spec.settings.get(key).unwrap_or(&Value::Null);
    let name = |key: &str| {
        setting("names")[key]
            .as_str()
            .filter(|name| !name.is_empty())
            .map(String::from)
    };
    let kind = name("kind").unwrap_or_default();
    let short_names = setting("names")["shortNames"]
        .as_array()
        .into_iter()
        .flatten();
    KindNames {
        group: setting("group").as_str().unwrap_or_default().into(),
        list_kind: name("listKind").unwrap_or_else(|| format!("{kind}List")),
        plural: name("plural").unwrap_or_default(),
        singular: name("singular").unwrap_or_else(|| kind.to_lowercase()),
        short_names: short_names
            .filter_map(|name| Some(name.as_str()?.into()))
            .collect(),
        kind,
    }
}
