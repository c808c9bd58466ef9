//! The facts that guide `init`, and the folder's file of them.

use std::collections::BTreeSet;

use super::run::Run;
use super::schema::NewSchema;
use crate::cli::console::Outcome;
use crate::cli::providers;
use crate::commands::init::folder;
use crate::commands::probe::Startup;
use crate::facts::Facts;
use crate::load::facts::{mismatch, parse_file};
use crate::load::provider::ProviderFile;

const NOT_SAVED: &str =
    "The folder names no `facts`, so they only guided the drafts. `codegen probe` adds them.";

impl Run<'_, '_> {
    /// What a new `provider.yaml` names, if there will be facts.
    pub(super) fn facts_name(&self) -> Option<String> {
        match (&self.args.facts, &self.args.schema) {
            (Some(given), _) => Some(folder::name_of_copy(given, &self.folder, "facts")),
            (None, None) => Some(folder::unused_name(&self.folder, "facts", "json")),
            (None, Some(_)) => None,
        }
    }

    /// The folder's facts with the new ones added. They are saved if `provider.yaml` names a file:
    /// naming one would narrow the kinds that the folder already has.
    pub(super) fn facts(
        &mut self,
        file: &ProviderFile,
        new: &NewSchema,
        wanted: &BTreeSet<String>,
    ) -> Outcome<Facts> {
        let path = file
            .facts
            .as_ref()
            .map(|name| self.folder.join(&name.value));
        let old = match path.as_deref().filter(|path| path.exists()) {
            Some(path) => Some(parse_file(path).or_else(|fault| {
                self.console
                    .fail(format!("cannot use {}: {fault}", path.display()))
            })?),
            None => None,
        };
        let kept = old
            .clone()
            .filter(|old| mismatch(old, &new.parsed).is_none());
        let mut facts = kept.unwrap_or_default();
        match self.new_facts(file, new, wanted, &facts)? {
            Some(mut added) => {
                facts.resources.append(&mut added.resources);
                added.resources = facts.resources;
                facts = added;
            }
            None if old.as_ref().is_none_or(|old| *old == facts) => return Ok(facts),
            None => {
                return self.console.fail(
                    "the folder's facts are of another version than --schema; pass --facts too, \
                     or upgrade both with `codegen schema`",
                );
            }
        }
        match file.facts.as_ref().zip(path) {
            Some(_) if old.as_ref() == Some(&facts) => {}
            Some((name, path)) => {
                self.check_inside(name)?;
                self.saves.add(path, facts.to_text());
            }
            None => self.saves.say(NOT_SAVED.into()),
        }
        Ok(facts)
    }

    /// Reads `--facts`, or probes for what `known` lacks.
    fn new_facts(
        &mut self,
        file: &ProviderFile,
        new: &NewSchema,
        wanted: &BTreeSet<String>,
        known: &Facts,
    ) -> Outcome<Option<Facts>> {
        if let Some(plugin) = &new.plugin {
            let mut types = &self.mapped | wanted;
            types.retain(|name| !known.resources.contains_key(name));
            return providers::facts(plugin, &Startup::from(file), &types, self.console).map(Some);
        }
        let Some(given) = &self.args.facts else {
            return Ok(None);
        };
        providers::given_facts(given, &new.parsed, self.console).map(Some)
    }
}
