//! `codegen init`: draft what a provider folder lacks, and change nothing that it has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use super::args::Init;
use super::console::{Console, Outcome, Stopped, count};
use super::progress::Progress;
use crate::commands::init;
use crate::commands::snapshot;
use crate::diagnostics::{Quoting, Report, Source};
use crate::emit::Templates;
use crate::load::mapping::ServiceMapping;
use crate::load::provider::{self, PROVIDER_FILE, ProviderFile};
use crate::load::terraform::{ProviderSchema, SchemaFile};
use crate::load::{self, Provider, text};
use crate::text::yaml::scalar;
use crate::{names, sync};

/// Lists what was ever drafted, so that an entry that a person deleted stays deleted.
const DRAFTED_FILE: &str = "drafted.txt";
const DRAFTED_HEADER: &str = "# `codegen init` has drafted these, and will not again. Remove a line to have it drafted anew.\n";

pub fn run(args: &Init, console: &mut Console) -> Outcome {
    let progress = Progress::start("Drafting");
    let domain = args
        .domain
        .clone()
        .unwrap_or_else(|| format!("{}.example.org", args.name));
    if !names::is_label(&args.name) || !names::is_group(&domain) {
        return console.fail("--name takes lower-case letters, digits and inner hyphens, and --domain a DNS name with a dot");
    }
    let folder = provider_folder(&args.mappings.folder, &args.name);
    let templates = Templates::new(&[], &mut console.report);
    let existing = folder
        .join(PROVIDER_FILE)
        .exists()
        .then(|| provider::read(&folder, &mut console.report).ok_or(Stopped))
        .transpose()?;
    let source = args.source.as_deref().or(existing
        .as_ref()
        .and_then(|file| file.source.as_ref())
        .map(|source| source.as_str()));
    let schema_file = SchemaFile::read(&args.schema, None, &mut console.report).ok_or(Stopped)?;
    let schema = schema_file
        .provider(source, &|_| true, &mut console.report)
        .ok_or(Stopped)?;
    let mappings = if folder.exists() {
        mappings_in(&folder, console)
    } else {
        Vec::new()
    };

    let mut writes = Vec::new();
    let file = match existing {
        Some(file) if file.name.value != args.name => {
            let help = format!(
                "use `--mappings` with a folder of its own for `{}`",
                args.name
            );
            console
                .report
                .error(
                    &file.name.span,
                    format!("this folder is the provider `{}`", file.name),
                )
                .help(help);
            return Err(Stopped);
        }
        Some(file) => file,
        None => {
            let values = serde_json::json!({
                "name": scalar(&args.name),
                "schema": scalar(&snapshot_name(&args.schema, &folder)),
                "source": scalar(&schema.address),
                "domain": scalar(&domain),
            });
            let text = templates
                .render("provider.yaml", &values)
                .or_else(|fault| console.fail(fault))?;
            writes.push((folder.join(PROVIDER_FILE), text.clone().into_bytes()));
            provider::parse(
                &Source::new(folder.join(PROVIDER_FILE), text, Quoting::Allowed),
                &mut console.report,
            )
            .ok_or(Stopped)?
        }
    };
    writes.extend(snapshot_write(
        &file,
        &folder,
        &args.schema,
        &schema_file,
        console,
    )?);

    let drafted_text =
        text::read(&folder.join(DRAFTED_FILE), text::MAX_YAML_BYTES).unwrap_or_default();
    let mut drafted = BTreeSet::from_iter(
        drafted_text
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#')),
    );
    let mut wanted = matching(&schema, &args.resources, &mut console.report);
    let mapped = BTreeSet::from_iter(mappings.iter().flat_map(ServiceMapping::terraform_types));
    wanted.retain(|name| !mapped.contains(name.as_str()) && !drafted.contains(name.as_str()));
    console.checkpoint()?;

    let domain = file.domain.as_deref().cloned().unwrap_or(domain);
    let provider = Provider {
        file,
        mappings,
        crds: Vec::new(),
        schema: Some(schema),
    };
    let drafts = init::drafts(provider, &wanted, &domain, &templates)
        .or_else(|fault| console.fail(fault))?;
    let services = drafts.len();
    writes.extend(drafts.into_iter().map(|draft| {
        (
            unused_file(&folder, &draft.service),
            draft.text.into_bytes(),
        )
    }));
    if !wanted.is_empty() {
        drafted.extend(wanted.iter().map(String::as_str));
        let lines = drafted.into_iter().flat_map(|name| [name, "\n"]);
        writes.push((
            folder.join(DRAFTED_FILE),
            String::from_iter([DRAFTED_HEADER].into_iter().chain(lines)).into_bytes(),
        ));
    }
    writes
        .iter()
        .try_for_each(|(path, bytes)| write(path, bytes, console))?;
    drop(progress);
    console.say(&format!(
        "Drafted {} in {} into {}.",
        count(wanted.len(), "new kind"),
        count(services, "service"),
        folder.display()
    ));
    Ok(())
}

/// A folder that already holds provider folders gets one more.
fn provider_folder(mappings: &Path, name: &str) -> PathBuf {
    let mut entries = mappings.read_dir().into_iter().flatten().flatten();
    let holds_providers = !mappings.join(PROVIDER_FILE).exists()
        && entries.any(|entry| entry.path().join(PROVIDER_FILE).exists());
    if holds_providers {
        mappings.join(name)
    } else {
        mappings.into()
    }
}

/// Warnings about the mappings are `generate`'s to show.
pub fn mappings_in(folder: &Path, console: &mut Console) -> Vec<ServiceMapping> {
    let mut report = Report::default();
    let mappings = load::documents(folder, &mut report).mappings;
    if report.has_errors() {
        console.report.absorb(report);
    }
    mappings
}

fn matching(schema: &ProviderSchema, globs: &[String], report: &mut Report) -> BTreeSet<String> {
    let everything = ["*".to_owned()];
    let mut names = BTreeSet::new();
    for glob in if globs.is_empty() { &everything } else { globs } {
        let pattern = WildMatch::new(glob);
        let found = Vec::from_iter(schema.names.iter().filter(|name| pattern.matches(name)));
        if found.is_empty() {
            report
                .failure(format!(
                    "no resource type of {} matches `{glob}`",
                    schema.address
                ))
                .suggest(glob, &schema.names);
        }
        names.extend(found.into_iter().cloned());
    }
    names
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize()
        .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// A schema that is in the folder already is used where it is.
fn snapshot_name(given: &Path, folder: &Path) -> String {
    let own_name = given
        .file_name()
        .and_then(|name| name.to_str())
        .filter(|name| is_same_file(given, &folder.join(name)));
    let extension = if text::is_gzip(given) {
        "json.gz"
    } else {
        "json"
    };
    own_name.map_or_else(|| unused_name(folder, "schema", extension), String::from)
}

/// New entries need the new schema, so it replaces the folder's snapshot.
fn snapshot_write(
    file: &ProviderFile,
    folder: &Path,
    given: &Path,
    schema: &SchemaFile,
    console: &mut Console,
) -> Outcome<Option<(PathBuf, Vec<u8>)>> {
    let Some(name) = &file.schema else {
        console
            .report
            .error(&file.span, "this provider names no `schema`")
            .help("add `schema: schema.json`, and run `init` again");
        return Err(Stopped);
    };
    let path = folder.join(&name.value);
    if path.exists()
        && (is_same_file(&path, given)
            || text::read(&path, text::MAX_SCHEMA_BYTES).is_ok_and(|old| old == schema.text()))
    {
        return Ok(None);
    }
    if !Path::new(&name.value).components().all(|part| {
        matches!(
            part,
            std::path::Component::Normal(_) | std::path::Component::CurDir
        )
    }) {
        console
            .report
            .error(
                &name.span,
                "this schema is outside the folder, and differs from --schema",
            )
            .help("pass this file as --schema");
        return Err(Stopped);
    }
    let bytes = if text::is_gzip(given) && text::is_gzip(&path) {
        std::fs::read(given)
    } else {
        snapshot::encode(schema.text(), &path)
    };
    bytes
        .map(|bytes| Some((path, bytes)))
        .or_else(|error| console.fail(format!("cannot copy the schema: {error}")))
}

/// New entries go in a new file, so that no file of a person's is ever rewritten.
fn unused_file(folder: &Path, service: &str) -> PathBuf {
    let stem = String::from_iter(
        service
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || *c == '-'),
    );
    folder.join(unused_name(
        folder,
        if stem == "provider" {
            "provider-service"
        } else {
            &stem
        },
        "yaml",
    ))
}

fn unused_name(folder: &Path, stem: &str, extension: &str) -> String {
    let mut names = [format!("{stem}.{extension}")]
        .into_iter()
        .chain((2..).map(|number| format!("{stem}-{number}.{extension}")));
    names
        .find(|name| folder.join(name).symlink_metadata().is_err())
        .unwrap_or_default()
}

pub fn write(path: &Path, bytes: &[u8], console: &mut Console) -> Outcome {
    sync::write_file(path, bytes).or_else(|error| console.fail(format!("cannot write {error}")))
}
