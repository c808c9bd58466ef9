//! The kinds that a tree publishes, read from its files.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::change::KindId;
use super::side::Tree;
use super::structs::FOR_PROVIDER;
use super::{format1, format2, runtime};
use crate::diagnostics::{Quoting, Report, Source};
use crate::glue::Descriptor;
use crate::glue::descriptor::{DescriptorFormat, Field, Relation};
use crate::lower::imported;
use crate::lower::managed::cel::{self, Demand, RuleEffect};
use crate::lower::rust_types::KindOrigin;
use crate::model::KindNames;
use crate::model::crd::{Crd, CrdVersion};
use crate::model::schema::{Keyword, Schema};
use crate::text::child_path;
use crate::tree::{CONFIGURATIONS, CRDS, DESCRIPTORS, INDEX_FILE, SERVICES};

const FACADE_MANIFEST: &str = "Cargo.toml";

/// A file of CRDs, with what a generated tree has beside it.
#[derive(PartialEq)]
pub struct KindFiles<'a> {
    pub path: &'a str,
    crd: &'a str,
    /// `None` in a plain folder.
    pub service: Option<&'a str>,
    pub descriptor: Option<Descriptor>,
    /// Whether the tree's provider reconciles the kind, so that its Crossplane package holds it.
    pub is_packaged: bool,
}

pub struct PublishedKind<'a> {
    pub files: &'a KindFiles<'a>,
    pub names: KindNames,
    pub crd: Crd,
}

/// One version, ready to be compared.
pub struct PublishedVersion<'a> {
    /// Without the rules that the descriptor accounts for.
    pub schema: Schema,
    /// What those rules require, by dotted path.
    pub demands: HashMap<String, Demand>,
    /// The relations that those rules enforce.
    pub relations: Vec<Relation>,
    /// In today's format.
    pub descriptor: Option<Cow<'a, Descriptor>>,
}

/// A path in one of a service's folders.
struct ServiceFile<'p> {
    service: &'p str,
    stem: &'p str,
}

fn service_file<'p>(path: &'p str, folder: &str) -> Option<ServiceFile<'p>> {
    let [SERVICES, service, own_folder, name] = path.split('/').collect::<Vec<_>>()[..] else {
        return None;
    };
    let (stem, extension) = name.rsplit_once('.')?;
    let is_data = own_folder == folder && matches!(extension, "yaml" | "json");
    is_data.then_some(ServiceFile { service, stem })
}

/// Whether a file shows that `codegen generate` wrote its tree.
pub fn marks_generated_tree(path: &str) -> bool {
    path == INDEX_FILE || is_descriptor(path)
}

pub fn is_descriptor(path: &str) -> bool {
    service_file(path, DESCRIPTORS).is_some()
}

/// Whether a file of a generated tree says what its API is, or what code acts on it.
pub fn is_api_file(path: &str) -> bool {
    path == FACADE_MANIFEST
        || marks_generated_tree(path)
        || service_file(path, CRDS).is_some()
        || is_configuration(path)
        || runtime::crate_of(path).is_some()
}

fn is_configuration(path: &str) -> bool {
    path.starts_with(CONFIGURATIONS) && path.ends_with(".json")
}

/// The descriptors of the configuration kinds, by path.
pub fn configurations<'a>(tree: &Tree<'a>, report: &mut Report) -> BTreeMap<&'a str, Descriptor> {
    let files = tree.iter().filter(|(path, _)| is_configuration(path));
    files
        .filter_map(|(path, text)| Some((*path, descriptor(path, text, report)?)))
        .collect()
}

/// As the manifest writes it, with its quotes.
pub fn crate_name<'a>(tree: &Tree<'a>) -> Option<&'a str> {
    let mut lines = tree.get(FACADE_MANIFEST)?.lines();
    lines.find_map(|line| line.strip_prefix("name = "))
}

/// By the path of the file of CRDs.
pub fn files<'a>(tree: &Tree<'a>, report: &mut Report) -> BTreeMap<&'a str, KindFiles<'a>> {
    let is_generated = tree.keys().any(|path| marks_generated_tree(path));
    let configurations = configurations(tree, report);
    let has_controller = |own: &Descriptor| {
        configurations
            .values()
            .any(|it| it.provider == own.provider)
    };
    let entries: Vec<_> = tree.iter().map(|(path, text)| (*path, *text)).collect();
    let read = report.par_map(entries, |(path, crd), report| {
        let (service, descriptor) = if is_generated {
            let ServiceFile { service, stem } = service_file(path, CRDS)?;
            let beside = format!("{SERVICES}/{service}/{DESCRIPTORS}/{stem}.json");
            let text = tree.get(beside.as_str());
            let descriptor = text.and_then(|text| descriptor(&beside, text, report));
            (Some(service), descriptor)
        } else {
            (None, None)
        };
        Some(KindFiles {
            path,
            crd,
            service,
            is_packaged: descriptor.as_ref().is_some_and(has_controller),
            descriptor,
        })
    });
    let read = read.into_iter().flatten();
    read.map(|files| (files.path, files)).collect()
}

fn descriptor(path: &str, text: &str, report: &mut Report) -> Option<Descriptor> {
    serde_json::from_str(text)
        .map_err(|error| report.failure(format!("cannot read the descriptor {path}: {error}")))
        .ok()
}

/// `None` if the file cannot be understood, which has been reported.
pub fn kinds<'a>(files: &'a KindFiles, report: &mut Report) -> Option<Vec<PublishedKind<'a>>> {
    // A plain folder's file may hold Secrets beside its CRDs.
    let quoting = match files.service {
        Some(_) => Quoting::Allowed,
        None => Quoting::Never,
    };
    let source = Source::new(files.path, files.crd.into(), quoting);
    let documents = crate::load::crd::read(&source, report)?.crds;
    if documents.is_empty() && files.service.is_some() {
        report.failure(format!("{} holds no CRD", files.path));
        return None;
    }
    let kind = |document| {
        let crd = imported::crd(document, report)?;
        let names = imported::stated_names(&crd);
        Some(PublishedKind { files, names, crd })
    };
    documents.iter().map(kind).collect()
}

impl<'a> PublishedKind<'a> {
    pub fn id(&self) -> KindId {
        KindId {
            kind: self.names.kind.clone(),
            group: self.names.group.clone(),
        }
    }

    pub fn descriptor(&self) -> Option<&'a Descriptor> {
        self.files.descriptor.as_ref()
    }

    pub fn origin(&self) -> KindOrigin {
        match self.descriptor() {
            Some(_) => KindOrigin::Terraform,
            None => KindOrigin::Imported,
        }
    }

    pub fn terraform_type(&self) -> Option<&'a str> {
        Some(&self.descriptor()?.variants.first()?.terraform_type)
    }

    /// Whether `codegen generate` wrote it, so that it has Rust types.
    pub fn is_generated(&self) -> bool {
        self.files.service.is_some()
    }

    /// A member of the CRD's `spec`, or null.
    pub fn setting(&self, key: &str) -> &Value {
        self.crd.spec.settings.get(key).unwrap_or(&Value::Null)
    }

    pub fn version(&self, name: &str) -> Option<&CrdVersion> {
        self.crd.spec.versions.iter().find(|own| own.name == name)
    }

    pub fn serves(&self, name: &str) -> bool {
        self.version(name).is_some_and(|version| version.served)
    }

    pub fn is_frozen(&self, version: &str) -> bool {
        self.descriptor().is_some_and(|own| own.is_frozen(version))
    }

    pub fn stored_version(&self) -> Option<&CrdVersion> {
        self.crd.spec.versions.iter().find(|own| own.storage)
    }
}

impl<'a> PublishedVersion<'a> {
    /// The schema as it stands, for when a side has no descriptor.
    pub fn plain(version: &CrdVersion) -> Self {
        Self {
            schema: version.schema.clone(),
            demands: HashMap::new(),
            relations: Vec::new(),
            descriptor: None,
        }
    }

    /// `other` is the descriptor that it will be compared with.
    pub fn managed(version: &CrdVersion, descriptor: &'a Descriptor, other: &Descriptor) -> Self {
        let mut descriptor = Cow::Borrowed(descriptor);
        let mut own = Self::plain(version);
        own.take_own_rules(&descriptor);
        if descriptor.format == DescriptorFormat::FIRST {
            format1::upgrade(&mut own.schema, descriptor.to_mut(), other);
        }
        if descriptor.format <= DescriptorFormat::SECOND && descriptor.format < other.format {
            format2::upgrade(descriptor.to_mut(), other);
        }
        for variant in &descriptor.variants {
            own.take_defaults(&variant.fields, &mut Vec::new());
        }
        own.descriptor = Some(descriptor);
        own
    }

    /// Their changes are reported with their fields, and any other rule is compared as a rule.
    fn take_own_rules(&mut self, descriptor: &Descriptor) {
        let ours = cel::recognise(descriptor, &self.schema);
        let mut take = |holder: &mut Schema| {
            let mut others = Vec::new();
            for rule in holder.list_of(Keyword::Validations) {
                match ours.get(cel::expression(rule)) {
                    Some(RuleEffect::Requires { path, demand }) => {
                        self.demands.insert(child_path(FOR_PROVIDER, path), *demand);
                    }
                    Some(RuleEffect::Relates { relation, .. }) => {
                        self.relations.push(relation.clone())
                    }
                    Some(RuleEffect::Fixes) => {}
                    None => others.push(rule.clone()),
                }
            }
            holder.set(Keyword::Validations, others);
        };
        take(&mut self.schema);
        self.schema.property_mut("spec").map(take);
    }

    /// A default is compared in the descriptor, also where the CRD has it. It meets any demand.
    fn take_defaults<'f>(&mut self, fields: &'f [Field], parents: &mut Vec<&'f str>) {
        for field in fields.iter().filter(|field| field.in_parameters()) {
            if field.default.is_some() {
                self.take_default(parents, &field.json_name);
            }
            parents.push(&field.json_name);
            self.take_defaults(&field.fields, parents);
            parents.pop();
        }
    }

    fn take_default(&mut self, parents: &[&str], name: &str) {
        self.demands
            .remove(&[&[FOR_PROVIDER], parents, &[name]].concat().join("."));
        for side in ["forProvider", "initProvider"] {
            let mut path = ["spec", side].into_iter().chain(parents.iter().copied());
            let Some(object) = path.try_fold(&mut self.schema, |own, key| {
                own.property_mut(key).map(Schema::element_mut)
            }) else {
                continue;
            };
            let mut required = object.list_of(Keyword::Required).to_vec();
            required.retain(|own| own != name);
            object.set(Keyword::Required, required);
            if let Some(own) = object.property_mut(name) {
                own.remove(Keyword::Default);
            }
        }
    }
}

pub type Kinds<'a> = BTreeMap<KindId, PublishedKind<'a>>;

pub fn by_id<'a>(files: Vec<Vec<PublishedKind<'a>>>, report: &mut Report) -> Kinds<'a> {
    let mut kinds = Kinds::new();
    for kind in files.into_iter().flatten() {
        let (id, path) = (kind.id(), kind.files.path);
        if let Some(first) = kinds.insert(id.clone(), kind) {
            report
                .failure(format!("{id} is in both {} and {path}", first.files.path))
                .help("compare a folder that holds each CRD once");
        }
    }
    kinds
}
