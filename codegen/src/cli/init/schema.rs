//! The schema that `init` drafts from, and the folder's snapshot of it.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use super::run::Run;
use crate::cli::console::{Outcome, Stopped};
use crate::cli::providers;
use crate::commands::init::folder;
use crate::commands::plugin::LoadedPlugin;
use crate::commands::probe::Startup;
use crate::commands::snapshot::{self, Settings};
use crate::diagnostics::{Report, Spanned};
use crate::glue::template::DATA_PREFIX;
use crate::load::provider::ProviderFile;
use crate::load::terraform::{ProviderSchema, SchemaFile, short_name};
use crate::load::{terraform, text};

pub struct NewSchema {
    pub parsed: ProviderSchema,
    file: SchemaFile,
    /// The provider that it came from just now, if it did.
    pub plugin: Option<LoadedPlugin>,
}

impl Run<'_, '_> {
    /// Reads `--schema`, or else asks `--source`.
    pub(super) fn new_schema(&mut self, existing: Option<&ProviderFile>) -> Outcome<NewSchema> {
        let named = existing.and_then(|file| file.source.as_deref());
        let source = self.args.source.as_ref().or(named).map(String::as_str);
        if let Some(path) = &self.args.schema {
            let file = SchemaFile::read(path, None, &mut self.console.report).ok_or(Stopped)?;
            return self.parsed(file, source, None);
        }
        let old = existing.and_then(|file| self.old_snapshot(file));
        let pinned = old.and_then(|old| Settings::of_snapshot(old.text()).provider_version);
        let plugin = providers::plugin(
            source.unwrap_or_default(),
            &self.args.origin,
            pinned.as_deref(),
            &existing.map(Startup::from).unwrap_or_default(),
            self.console,
        )?;
        let whole = snapshot::text(&plugin, &Settings::default(), &self.mapped);
        let file = SchemaFile::new(Path::new(&plugin.address), whole);
        self.parsed(file, None, Some(plugin))
    }

    fn parsed(
        &mut self,
        file: SchemaFile,
        source: Option<&str>,
        plugin: Option<LoadedPlugin>,
    ) -> Outcome<NewSchema> {
        let wants_data = !self.args.data_sources.is_empty();
        let is_wanted = |name: &str| wants_data || !terraform::is_data_source(name);
        let parsed = file.provider(source, &is_wanted, &mut self.console.report);
        Ok(NewSchema {
            parsed: parsed.ok_or(Stopped)?,
            file,
            plugin,
        })
    }

    pub(super) fn snapshot_name(&self, new: &NewSchema) -> String {
        match &self.args.schema {
            Some(given) => folder::name_of_copy(given, &self.folder, "schema"),
            None => folder::unused_name(
                &self.folder,
                "schema",
                providers::snapshot_extension(&new.file),
            ),
        }
    }

    /// New entries need the new schema, so it replaces the folder's snapshot, if nothing is lost.
    pub(super) fn save_schema(
        &mut self,
        file: &ProviderFile,
        new: &NewSchema,
        wanted: &BTreeSet<String>,
    ) -> Outcome {
        let Some(name) = &file.schema else {
            self.console
                .report
                .error(&file.span, "this provider names no `schema`")
                .help("add `schema: schema.json`, and run `init` again");
            return Err(Stopped);
        };
        let path = self.folder.join(&name.value);
        let old = self.old_snapshot(file);
        let settings = old.as_ref().map(|old| Settings::of_snapshot(old.text()));
        let text = match (&new.plugin, settings) {
            (Some(plugin), Some(settings)) => {
                snapshot::text(plugin, &settings, &(&self.mapped | wanted))
            }
            _ => new.file.text().into(),
        };
        if let Some(old) = &old {
            if old.text() == text {
                return Ok(());
            }
            self.check_replacement(file, name, old, &new.parsed);
            self.saves
                .say(format!("Replaced the schema {}.", path.display()));
        }
        self.check_inside(name)?;
        match &self.args.schema {
            Some(given) if text::is_gzip(given) && text::is_gzip(&path) => {
                self.saves.add_copy(path, given.clone());
            }
            _ => self.saves.add(path, text),
        }
        Ok(())
    }

    /// Stops unless the file that `name` names is in the folder. Others may share one outside.
    pub(super) fn check_inside(&mut self, name: &Spanned<String>) -> Outcome {
        let is_downward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(&name.value).components().all(is_downward) {
            self.console
                .report
                .error(
                    &name.span,
                    "this file is outside the folder, so `init` does not replace it",
                )
                .help("refresh it with `codegen schema`, and pass it as --schema or --facts");
        }
        self.console.checkpoint()
    }

    fn old_snapshot(&self, file: &ProviderFile) -> Option<SchemaFile> {
        let path = self.folder.join(&file.schema.as_ref()?.value);
        SchemaFile::read(&path, None, &mut Report::default())
    }

    fn check_replacement(
        &mut self,
        file: &ProviderFile,
        name: &Spanned<String>,
        old: &SchemaFile,
        new: &ProviderSchema,
    ) {
        let source = file.source.as_deref().map(String::as_str);
        let Some((address, old)) = old.raw_provider(source, &mut Report::default()) else {
            return;
        };
        let report = &mut self.console.report;
        if short_name(&address) != short_name(&new.address) {
            report
                .error(
                    &name.span,
                    format!("this is the schema of {address}, not of {}", new.address),
                )
                .help("give each provider a folder of its own, with `--name` and `--mappings`");
            return;
        }
        if let Some(source) = file.source.as_ref()
            && !terraform::is_source_of(source, &new.address)
        {
            report
                .error(
                    &source.span,
                    format!("the new schema is of {}", new.address),
                )
                .help("change this `source`, if that is the same provider");
        }
        let is_lost = |it: &&String| {
            let was_there = match it.strip_prefix(DATA_PREFIX) {
                Some(name) => old.data_source_schemas.contains_key(name),
                None => old.resource_schemas.contains_key(*it),
            };
            was_there && !new.has(it)
        };
        for lost in self.mapped.iter().filter(is_lost) {
            report
                .error(&name.span, format!("`{lost}` is mapped, and the new schema lacks it"))
                .help("use a whole schema; if the provider has dropped the type, remove its entry first");
        }
    }
}
