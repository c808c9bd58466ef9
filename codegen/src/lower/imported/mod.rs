//! Existing CRDs. A v1 CRD keeps its meaning exactly; a v1beta1 CRD becomes v1.

mod conversion;
mod parse;
mod structural;
mod upgrade;
mod well_known;

use serde_json::Value;

use super::rust_types::{self, KindOrigin};
use super::size::Size;
use super::{check_group, check_label, example, service_id};
use crate::diagnostics::{Diagnostic, Report, Severity};
use crate::glue::JsonMap;
use crate::glue::descriptor::Scope;
use crate::load::Provider;
use crate::load::crd::{self, CrdDocument};
use crate::model::crd::{API_VERSION, Crd, CrdVersion};
use crate::model::{Kind, KindNames};

const OLD_API_VERSION: &str = "apiextensions.k8s.io/v1beta1";
const OWN_METADATA: [&str; 4] = ["name", "labels", "annotations", "finalizers"];
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub fn kind(provider: &Provider, document: &CrdDocument, report: &mut Report) -> Option<Kind> {
    let span = document.locator.span();
    let mut own = Report::default();
    let read = crd(document, &mut own)
        .and_then(|crd| Some((names(&crd, &mut Faults::new(document, &mut own))?, crd)));
    let is_valid = !own.has_errors();
    report.absorb(own);
    let ((names, scope), crd) = read.filter(|_| is_valid)?;

    let size = Size::of(&crd);
    size.advise(&names.kind, &span, report);
    if size.fraction_of_limit() > 1.0 {
        report
            .error(&span, size.refusal(&names.kind))
            .help("remove its descriptions, or versions that are no longer stored");
    }
    let mut served = Vec::from_iter(crd.spec.versions.iter().filter(|version| version.served));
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
        terraform: None,
        names,
        scope,
        span,
        crd,
    })
}

/// A document as a v1 CRD, without what a server added to it.
pub fn crd(document: &CrdDocument, report: &mut Report) -> Option<Crd> {
    let json = &document.json;
    let mut faults = Faults::new(document, report);
    let is_old = json["apiVersion"] == OLD_API_VERSION;
    if !is_old && json["apiVersion"] != API_VERSION {
        faults.at("apiVersion", |faults| {
            faults.error(format!("must be {API_VERSION} or {OLD_API_VERSION}"));
        });
        return None;
    }
    let mut metadata = json["metadata"].as_object().cloned().unwrap_or_default();
    metadata.retain(|key, value| OWN_METADATA.contains(&key.as_str()) && !value.is_null());
    if let Some(Value::Object(annotations)) = metadata.get_mut("annotations")
        && annotations.remove(LAST_APPLIED).is_some()
        && annotations.is_empty()
    {
        metadata.remove("annotations");
    }
    // The server prints `preserveUnknownFields: true` for a CRD that was created as v1beta1.
    let upgraded = (is_old || json["spec"]["preserveUnknownFields"] == true)
        .then(|| upgrade::spec(&json["spec"], &mut metadata, &mut faults));
    let spec = upgraded.as_ref().unwrap_or(&json["spec"]);

    let versions = spec["versions"].as_array().map_or(&[][..], Vec::as_slice);
    let versions = faults.at("spec", |faults| {
        conversion::check(spec, faults);
        faults.at("versions", |faults| {
            let read = versions
                .iter()
                .enumerate()
                .map(|(index, json)| faults.at(&index.to_string(), |faults| version(json, faults)));
            let read: Vec<_> = read.collect();
            if read.iter().filter(|version| version.storage).count() != 1 {
                faults.error("must have exactly one version with `storage: true`");
            }
            if (1..read.len()).any(|index| {
                read[..index]
                    .iter()
                    .any(|earlier| earlier.name == read[index].name)
            }) {
                faults.error("names a version twice");
            }
            read
        })
    });
    Some(Crd::new(
        metadata.into(),
        without(spec, &["versions"]),
        versions,
    ))
}

fn version(json: &Value, faults: &mut Faults) -> CrdVersion {
    let name = json["name"].as_str().unwrap_or_default();
    faults.at("name", |faults| faults.label(name, "version"));
    let schema = faults.at("schema", |faults| {
        faults.at("openAPIV3Schema", |faults| {
            let schema = parse::schema(&json["schema"]["openAPIV3Schema"], faults);
            structural::check_root(&schema, faults);
            schema
        })
    });
    let flag = |key: &str| json[key] == true;
    let settings = without(json, &["name", "served", "storage", "schema"]);
    CrdVersion {
        name: name.into(),
        served: flag("served"),
        storage: flag("storage"),
        settings,
        schema,
    }
}

fn without(object: &Value, keys: &[&str]) -> JsonMap {
    let members = object.as_object().into_iter().flatten();
    members
        .filter(|(key, _)| !keys.contains(&key.as_str()))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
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

fn names(crd: &Crd, faults: &mut Faults) -> Option<(KindNames, Scope)> {
    let names = stated_names(crd);
    if crd.metadata["name"] != names.crd_name() {
        faults.at("metadata", |faults| {
            faults.at("name", |faults| {
                faults.error(format!(
                    "must be `{}`: the plural and the group",
                    names.crd_name()
                ));
            })
        });
    }
    faults.at("spec", |faults| {
        if !crate::names::is_group(&names.group) {
            faults.at("group", |faults| {
                check_group(&names.group, &faults.span(), faults.report)
            });
        }
        faults.at("names", |faults| {
            faults.at("kind", |faults| {
                faults.label(&names.kind.to_lowercase(), "kind")
            });
            faults.at("plural", |faults| faults.label(&names.plural, "plural"));
        });
        let scope = crd
            .spec
            .settings
            .get("scope")
            .and_then(|scope| serde_json::from_value(scope.clone()).ok());
        if scope.is_none() {
            faults.at("scope", |faults| {
                faults.error("must be `Namespaced` or `Cluster`");
            });
        }
        Some((names.clone(), scope?))
    })
}

/// Reports faults at a path in a CRD.
struct Faults<'a> {
    locator: &'a crd::Locator,
    name: &'a str,
    report: &'a mut Report,
    /// The steps, each followed by a NUL; one buffer, because every schema node passes through.
    path: String,
}

impl<'a> Faults<'a> {
    fn new(document: &'a CrdDocument, report: &'a mut Report) -> Self {
        let name = document.json["metadata"]["name"]
            .as_str()
            .unwrap_or("without a name");
        Self {
            locator: &document.locator,
            name,
            report,
            path: String::new(),
        }
    }

    fn at<T>(&mut self, step: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        self.path.push_str(step);
        self.path.push('\0');
        let result = work(self);
        self.path.truncate(length);
        result
    }

    fn steps(&self) -> Vec<&str> {
        self.path.split_terminator('\0').collect()
    }

    fn span(&self) -> crate::diagnostics::Span {
        self.locator.locate(&self.steps())
    }

    fn add(&mut self, severity: Severity, rest: &str) -> &mut Diagnostic {
        let message = format!(
            "in the CRD {}, `{}` {rest}",
            self.name,
            self.steps().join(".")
        );
        self.report.add(severity, Some(&self.span()), message)
    }

    fn error(&mut self, rest: impl AsRef<str>) -> &mut Diagnostic {
        self.add(Severity::Error, rest.as_ref())
    }

    fn label(&mut self, name: &str, what: &str) {
        if !crate::names::is_label(name) {
            check_label(name, what, &self.span(), self.report);
        }
    }
}
