//! The facts that guide `init`, and the folder's file of them.

use std::collections::BTreeSet;
use std::path::Path;

use super::Run;
use super::schema::NewSchema;
use crate::cli::console::Outcome;
use crate::cli::providers;
use crate::commands::init::folder;
use crate::commands::probe::Startup;
use crate::facts::Facts;
use crate::load::provider::ProviderFile;
use crate::load::text;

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
        let old = path.as_deref().and_then(|path| read(path).ok());
        let kept = old.clone().filter(|old| mismatch(old, new).is_none());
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
        let facts = read(given).and_then(|facts| mismatch(&facts, new).map_or(Ok(facts), Err));
        let fail = |fault| {
            self.console
                .fail(format!("cannot use {}: {fault}", given.display()))
        };
        facts.map(Some).or_else(fail)
    }
}

fn read(path: &Path) -> Result<Facts, String> {
    let text = text::read(path, text::MAX_SCHEMA_BYTES).map_err(|error| error.to_string())?;
    Facts::parse(&text).map_err(|error| error.to_string())
}

/// Why these facts are not those of the new schema, as far as both say what they are of.
fn mismatch(facts: &Facts, new: &NewSchema) -> Option<String> {
    let address = &new.parsed.address;
    if let Some(source) = &facts.source
        && providers::short_name(source) != providers::short_name(address)
    {
        return Some(format!(
            "the facts are of {source}, and the schema is of {address}"
        ));
    }
    let (own, schema) = (facts.provider_version.as_ref()?, new.provider_version()?);
    (*own != schema)
        .then(|| format!("the facts are of version {own}, and the schema is of {schema}"))
}
