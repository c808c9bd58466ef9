//! What `schema`, `probe`, `init` and `takeover` share: provider folders, and asking a provider.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use super::args::Origin;
use super::console::{Console, Outcome, Stopped};
use super::progress::Progress;
use super::saves::Saves;
use crate::commands::init::folder::unused_name;
use crate::commands::plugin::{LoadedPlugin, Wanted};
use crate::commands::probe::{self, Startup};
use crate::commands::snapshot::Settings;
use crate::diagnostics::{Quoting, Report, Source};
use crate::facts::Facts;
use crate::glue::template::DATA_PREFIX;
use crate::load;
use crate::load::mapping::ServiceMapping;
use crate::load::provider::{self, PROVIDER_FILE, ProviderFile};
use crate::load::terraform::{ProviderSchema, SchemaFile};

/// A provider folder that names a schema.
pub struct Folder {
    pub path: PathBuf,
    pub file: ProviderFile,
    pub source: String,
    pub snapshot: PathBuf,
    /// How the present snapshot was made.
    pub settings: Settings,
    pub mapped: BTreeSet<String>,
}

impl Folder {
    /// Those under `mappings`. A `--version` can be of only one.
    pub fn all(mappings: &Path, origin: &Origin, console: &mut Console) -> Outcome<Vec<Self>> {
        let paths = load::provider_folders(mappings, &mut console.report).1;
        let read = |path| Self::read(path, &mut console.report);
        let folders: Vec<Self> = paths.into_iter().filter_map(read).collect();
        if folders.len() > 1 && origin.version.is_some() {
            return console.fail("--version needs one provider; name its folder with --mappings");
        }
        console.checkpoint()?;
        Ok(folders)
    }

    fn read(path: PathBuf, report: &mut Report) -> Option<Self> {
        let file = provider::read(&path, report)?;
        let name = file.schema.as_ref()?;
        check_facts_name(&file, report);
        let snapshot = path.join(&name.value);
        let old = SchemaFile::read(&snapshot, None, &mut Report::default());
        let in_snapshot = || Some(old.as_ref()?.raw_provider(None, &mut Report::default())?.0);
        let Some(source) = file.source.as_deref().cloned().or_else(in_snapshot) else {
            report
                .error(
                    &name.span,
                    "it is not known which provider this schema is of",
                )
                .help("add a `source`, such as `hashicorp/aws`");
            return None;
        };
        Some(Self {
            mapped: mapped_types(&mappings_in(&path, report)),
            settings: old
                .map(|old| Settings::of_snapshot(old.text()))
                .unwrap_or_default(),
            path,
            file,
            source,
            snapshot,
        })
    }

    pub fn facts_path(&self) -> Option<PathBuf> {
        Some(self.path.join(&self.file.facts.as_ref()?.value))
    }

    /// The provider, at the version that `origin` names or else at the snapshot's.
    pub fn plugin(&self, origin: &Origin, console: &mut Console) -> Outcome<LoadedPlugin> {
        let pinned = self.settings.provider_version.as_deref();
        plugin(
            &self.source,
            origin,
            pinned,
            &Startup::from(&self.file),
            console,
        )
    }
}

/// Saving the facts must not overwrite the schema or a mapping.
pub fn check_facts_name(file: &ProviderFile, report: &mut Report) {
    let Some(name) = &file.facts else { return };
    let is_schema =
        |schema: &String| Path::new(schema).file_name() == Path::new(&name.value).file_name();
    if file.schema.as_deref().is_some_and(is_schema)
        || !name.trim_end_matches(".gz").ends_with(".json")
    {
        report.error(&name.span, "the facts need a .json file of their own");
    }
}

/// The folder's ServiceMappings. Only errors are reported: warnings are `generate`'s to show.
pub fn mappings_in(folder: &Path, report: &mut Report) -> Vec<ServiceMapping> {
    let mappings = report.quietly(|report| load::documents(folder, report).mappings);
    mappings.unwrap_or_default()
}

/// Adds a line for `key` to the end of a `provider.yaml` that has none, and returns the file named.
pub fn name_new_file(
    key: &str,
    folder: &Path,
    file: &ProviderFile,
    saves: &mut Saves,
    console: &mut Console,
) -> Outcome<PathBuf> {
    let name = unused_name(folder, key, "json");
    let path = folder.join(PROVIDER_FILE);
    let old = load::text::read(&path, load::text::MAX_YAML_BYTES).unwrap_or_default();
    let line_break = if old.ends_with('\n') { "" } else { "\n" };
    let new = format!("{old}{line_break}{key}: {name}\n");
    let source = Source::new(&path, new.clone(), Quoting::Allowed);
    if load::provider::parse(&source, &mut Report::default()).is_none() {
        console
            .report
            .error(&file.span, format!("this provider names no `{key}`"))
            .help(format!("add `{key}: {name}`, and run the command again"));
        return Err(Stopped);
    }
    saves.say(format!("Added `{key}: {name}` to {}.", path.display()));
    saves.add(path, new);
    Ok(folder.join(name))
}

pub fn mapped_types(mappings: &[ServiceMapping]) -> BTreeSet<String> {
    let types = mappings.iter().flat_map(ServiceMapping::terraform_types);
    types.map(String::from).collect()
}

/// The `names` that match any of `globs`, or all if there are none. A glob must match something.
pub fn matching(
    names: &[String],
    globs: &[String],
    address: &str,
    report: &mut Report,
) -> BTreeSet<String> {
    let everything = ["*".to_owned()];
    let mut matching = BTreeSet::new();
    for glob in if globs.is_empty() { &everything } else { globs } {
        let pattern = WildMatch::new(glob);
        let mut found = names.iter().filter(|name| pattern.matches(name)).peekable();
        if found.peek().is_none() {
            let message = match glob.strip_prefix(DATA_PREFIX) {
                Some(glob) => format!("no data source of {address} matches `{glob}`"),
                None => format!("no resource type of {address} matches `{glob}`"),
            };
            report.failure(message).suggest(glob, names);
        }
        matching.extend(found.cloned());
    }
    matching
}

/// `pinned` is the version to take if `origin` names none.
pub fn plugin(
    source: &str,
    origin: &Origin,
    pinned: Option<&str>,
    startup: &Startup,
    console: &mut Console,
) -> Outcome<LoadedPlugin> {
    let _progress = Progress::start("Fetching");
    let wanted = Wanted {
        source,
        version: origin.version.as_deref().or(pinned),
        plugin_dir: origin.plugin_dir.as_deref(),
        program: origin.binary.as_deref(),
    };
    LoadedPlugin::load(&wanted, &startup.environment).or_else(|fault| {
        let hint = match (&origin.version, pinned) {
            (None, Some(pinned)) => format!(
                "; the snapshot is of {pinned}, and `codegen schema --version` takes another"
            ),
            _ => String::new(),
        };
        console.fail(format!(
            "cannot get the schema of {source}: {}{hint}",
            fault.trim()
        ))
    })
}

/// The file extension for a new snapshot. A large one is compressed.
pub fn snapshot_extension(file: &SchemaFile) -> &'static str {
    const LARGEST_PLAIN: usize = 10 << 20;
    if file.text().len() > LARGEST_PLAIN {
        "json.gz"
    } else {
        "json"
    }
}

/// Reads `--facts`, which must be of the schema's provider and version.
pub fn given_facts(path: &Path, schema: &ProviderSchema, console: &mut Console) -> Outcome<Facts> {
    load::facts::parse_file(path)
        .and_then(|facts| load::facts::mismatch(&facts, schema).map_or(Ok(facts), Err))
        .or_else(|fault| console.fail(format!("cannot use {}: {fault}", path.display())))
}

pub fn facts(
    plugin: &LoadedPlugin,
    startup: &Startup,
    types: &BTreeSet<String>,
    console: &mut Console,
) -> Outcome<Facts> {
    let progress = Progress::start("Probing");
    progress.stage("Probing", types.len() * probe::STEPS_PER_TYPE);
    probe::facts(
        plugin,
        startup,
        types,
        &|| progress.step(),
        &mut console.report,
    )
    .or_else(|fault| console.fail(format!("cannot probe {}: {fault}", plugin.address)))
}
