//! What upjet's generated Go says of each kind: its Terraform type, and how it is reconciled.

use std::collections::{BTreeMap, HashMap};

use super::structs::{self, GoField};
use super::tree::{Tree, between, file_name, folder_of, is_handwritten};
use crate::commands::takeover::place::Place;
use crate::diagnostics::Report;

/// One version of one API group.
#[derive(Default)]
pub struct ApiPackage {
    pub folder: String,
    pub group: String,
    pub version: String,
    pub structs: HashMap<String, Vec<GoField>>,
    /// By kind.
    pub terraformed: BTreeMap<String, Terraformed>,
}

pub struct Terraformed {
    pub terraform_type: String,
    pub schema_version: Option<u64>,
    /// The Terraform path of each secret, and the JSON name of its field. Neither has indexes.
    pub secrets: BTreeMap<String, String>,
    /// Dotted paths of Go names.
    pub not_late_initialized: Vec<String>,
    pub place: Place,
}

/// How upjet calls the Terraform provider.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Engine {
    Sdk,
    Framework,
    Cli,
}

pub struct Reconciler {
    /// The folder of the API package whose version it works on.
    pub package: String,
    pub engine: Engine,
    /// The external name starts as `metadata.name`.
    pub names_after_object: bool,
    pub has_initializers: bool,
    pub place: Place,
}

pub fn is_terraformed_file(path: &str) -> bool {
    file_name(path).starts_with("zz_") && path.ends_with("terraformed.go")
}

pub fn packages(tree: &Tree, report: &mut Report) -> BTreeMap<String, ApiPackage> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    let names_group = |path: &str| {
        ["groupversion_info.go", "register.go", "doc.go"]
            .iter()
            .any(|it| path.ends_with(it))
    };
    for path in tree
        .paths()
        .filter(|it| is_terraformed_file(it) || it.ends_with("types.go") || names_group(it))
    {
        folders.entry(folder_of(path)).or_default().push(path);
    }
    let read = |(folder, paths): (&str, Vec<&str>), report: &mut Report| {
        let mut package = ApiPackage {
            folder: folder.into(),
            version: file_name(folder).into(),
            ..ApiPackage::default()
        };
        for path in paths {
            let text = tree.read(path, report)?;
            if is_terraformed_file(path) {
                read_terraformed(path, &text, &mut package.terraformed);
            } else if !names_group(path) {
                structs::read(path, &text, &mut package.structs);
            } else if let Some(group) = between(&text, "+groupName=", "\n") {
                package.group = group.trim().into();
            }
        }
        (!package.group.is_empty()).then(|| (folder.into(), package))
    };
    let folders: Vec<_> = folders.into_iter().collect();
    report
        .par_map(folders, read)
        .into_iter()
        .flatten()
        .collect()
}

/// Early releases have all kinds of a package in one file.
fn read_terraformed(path: &str, text: &str, kinds: &mut BTreeMap<String, Terraformed>) {
    let (mut kind, mut method) = ("", "");
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if let Some(header) = line.strip_prefix("func (") {
            kind = between(header, "*", ")").unwrap_or_default();
            method = between(header, ") ", "(").unwrap_or_default();
        }
        let result = line.strip_prefix("return ");
        if let (Some(name), "GetTerraformResourceType") = (result, method) {
            let terraformed = Terraformed {
                terraform_type: name.trim_matches('"').into(),
                schema_version: None,
                secrets: BTreeMap::new(),
                not_late_initialized: Vec::new(),
                place: Place::new(path, number),
            };
            kinds.insert(kind.into(), terraformed);
        }
        let Some(own) = kinds.get_mut(kind) else {
            continue;
        };
        match (result, method) {
            (Some(version), "GetTerraformSchemaVersion") => {
                own.schema_version = version.parse().ok()
            }
            (Some(map), "GetConnectionDetailsMapping") => own.secrets = secrets(map),
            (None, "LateInitialize") => {
                let filtered = between(line, "WithNameFilter(\"", "\"");
                own.not_late_initialized.extend(filtered.map(String::from));
            }
            _ => {}
        }
    }
}

fn secrets(go_map: &str) -> BTreeMap<String, String> {
    let texts: Vec<_> = go_map.split('"').skip(1).step_by(2).collect();
    let plain = |path: &str| path.replace("[*]", "").replace("[0]", "");
    let entry = |pair: &[&str]| {
        (
            plain(pair[0]),
            plain(pair[1].rsplit('.').next().unwrap_or_default()),
        )
    };
    texts.chunks_exact(2).map(entry).collect()
}

pub fn reconcilers(
    tree: &Tree,
    module: &str,
    report: &mut Report,
) -> BTreeMap<(String, String), Reconciler> {
    let paths: Vec<_> = tree
        .paths()
        .filter(|it| file_name(it) == "zz_controller.go")
        .collect();
    let read = |path: &str, report: &mut Report| {
        let text = tree.read(path, report)?;
        let (package, kind) =
            between(&text, "ControllerName(", "_GroupVersionKind")?.split_once('.')?;
        let is_import = |line: &&str| {
            line.starts_with(&format!("{package} \"")) || line.ends_with(&format!("/{package}\""))
        };
        let mut imports = text.lines().map(str::trim).filter(is_import);
        let folder = imports.find_map(|line| between(line, "\"", "\"")?.strip_prefix(module))?;
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        let reconciler = Reconciler {
            package: folder.trim_start_matches('/').into(),
            engine: if has(&["NewTerraformPluginFramework"]) {
                Engine::Framework
            } else if has(&["NewTerraformPluginSDK", "NewNoFork"]) {
                Engine::Sdk
            } else {
                Engine::Cli
            },
            names_after_object: has(&["NewNameAsExternalName("]),
            has_initializers: has(&[".InitializerFns"]),
            place: Place::of_line(path, &text, |line| line.contains("ControllerName(")),
        };
        Some(((reconciler.package.clone(), kind.into()), reconciler))
    };
    report.par_map(paths, read).into_iter().flatten().collect()
}

/// The files that start a controller or a webhook, other than upjet's and the one that counts a
/// configuration's users.
pub fn own_controllers(tree: &Tree, report: &mut Report) -> Vec<Place> {
    let starts = |line: &str| {
        [
            "NewControllerManagedBy(",
            "NewWebhookManagedBy(",
            "controller.New(",
        ]
        .iter()
        .any(|it| line.contains(it))
    };
    let own = |path: &str| {
        let text = tree.read(path, report)?;
        let is_own = text.lines().any(starts) && !text.contains("providerconfig.NewReconciler(");
        is_own.then(|| Place::of_line(path, &text, starts))
    };
    tree.paths()
        .filter(|it| is_handwritten(it))
        .filter_map(own)
        .collect()
}
