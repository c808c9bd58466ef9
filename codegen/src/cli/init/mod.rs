//! `codegen init`: draft what a provider folder lacks, and change no mapping that it has.

mod facts;
mod run;
mod schema;

use std::collections::BTreeSet;

use super::args::Init;
use super::console::{Console, Outcome, Stopped, count};
use super::progress::Progress;
use super::providers;
use super::saves::Saves;
use crate::commands::init::{self, folder};
use crate::diagnostics::{Quoting, Source};
use crate::emit::Templates;
use crate::glue::template::DATA_PREFIX;
use crate::load::Provider;
use crate::load::descriptions::Descriptions;
use crate::load::provider::{self, PROVIDER_FILE, ProviderFile};
use crate::load::terraform::ProviderSchema;
use crate::names;
use crate::text::yaml::scalar;
use run::Run;
use schema::NewSchema;

pub fn run(args: &Init, console: &mut Console) -> Outcome {
    let default_domain = || format!("{}.example.org", args.name);
    let domain = args.domain.clone().unwrap_or_else(default_domain);
    if !names::is_label(&args.name) || !names::is_group(&domain) {
        return console.fail(
            "--name takes lower-case letters, digits and inner hyphens, and --domain a DNS name \
             with a dot",
        );
    }
    let folder = folder::provider_folder(&args.mappings.folder, &args.name);
    let templates = Templates::new(&[], &mut console.report);
    let mut mappings = Vec::new();
    if folder.exists() {
        mappings = providers::mappings_in(&folder, &mut console.report);
    }
    let mut run = Run {
        args,
        folder,
        mapped: providers::mapped_types(&mappings),
        saves: Saves::default(),
        console,
    };

    let existing = run.existing_file()?;
    let mut new = run.new_schema(existing.as_ref())?;
    let wanted = run.wanted(&new)?;
    let file = match existing {
        Some(file) => file,
        None => run.new_file(&new, &domain, &templates)?,
    };
    run.save_schema(&file, &new, &wanted)?;
    let facts = run.facts(&file, &new, &wanted)?;

    let descriptions = run.descriptions(&file, &mut new.parsed, &wanted)?;

    let progress = Progress::start("Drafting");
    let domain = file.domain.as_deref().cloned().unwrap_or(domain);
    let provider = Provider {
        // Facts never ask for an override, so the trial runs need none.
        facts: None,
        descriptions,
        file,
        mappings,
        crds: Vec::new(),
        frozen: Vec::new(),
        schema: Some(new.parsed),
    };
    let drafts = init::drafts(provider, &facts, &wanted, &domain, &templates)
        .or_else(|fault| run.console.fail(fault))?;
    drop(progress);
    run.finish(drafts, wanted.len())
}

impl Run<'_, '_> {
    fn existing_file(&mut self) -> Outcome<Option<ProviderFile>> {
        if !self.folder.join(PROVIDER_FILE).exists() {
            return Ok(None);
        }
        let file = provider::read(&self.folder, &mut self.console.report).ok_or(Stopped)?;
        let name = &self.args.name;
        if file.name.value != *name {
            self.console
                .report
                .error(
                    &file.name.span,
                    format!("this folder is the provider `{}`", file.name),
                )
                .help(format!(
                    "use `--mappings` with a folder of its own for `{name}`"
                ));
        }
        providers::check_facts_name(&file, &mut self.console.report);
        self.console.checkpoint()?;
        Ok(Some(file))
    }

    /// What `--docs` says of the types that are mapped or drafted now.
    fn descriptions(
        &mut self,
        file: &ProviderFile,
        schema: &mut ProviderSchema,
        wanted: &BTreeSet<String>,
    ) -> Outcome<Descriptions> {
        let Some(docs) = &self.args.docs else {
            return Ok(Descriptions::default());
        };
        if let Some(name) = &file.descriptions {
            self.check_inside(name)?;
        }
        let is_other =
            |name: &String, _: &mut _| !wanted.contains(name) && !self.mapped.contains(name);
        let others: Vec<_> = schema.resources.extract_if(.., is_other).collect();
        let described = super::docs::add(
            docs,
            &self.folder,
            file,
            schema,
            &mut self.saves,
            self.console,
        );
        schema.resources.extend(others);
        described
    }

    /// The types to draft now, which are added to the list of those drafted.
    fn wanted(&mut self, new: &NewSchema) -> Outcome<BTreeSet<String>> {
        let path = self.folder.join(folder::DRAFTED_FILE);
        let mut drafted = folder::drafted(&self.folder).or_else(|error| {
            self.console
                .fail(format!("cannot read {}: {error}", path.display()))
        })?;
        let mut wanted = self.asked_for(&new.parsed);
        self.console.checkpoint()?;
        wanted.retain(|name| !self.mapped.contains(name) && !drafted.contains(name));
        if !wanted.is_empty() {
            drafted.extend(wanted.iter().cloned());
            self.saves.add(path, folder::drafted_text(&drafted));
        }
        Ok(wanted)
    }

    fn asked_for(&mut self, schema: &ProviderSchema) -> BTreeSet<String> {
        let (args, report) = (self.args, &mut self.console.report);
        for name in &args.resources {
            if !schema.has(name) && schema.has(&format!("{DATA_PREFIX}{name}")) {
                report
                    .failure(format!("`{name}` is a data source, and no resource type"))
                    .help(format!("pass --data-source {name}"));
                return BTreeSet::new();
            }
        }
        let mut matching =
            |names, globs| providers::matching(names, globs, &schema.address, report);
        let of_data = args.data_sources.iter();
        let of_data = Vec::from_iter(of_data.map(|glob| format!("{DATA_PREFIX}{glob}")));
        let mut asked = BTreeSet::new();
        if !args.resources.is_empty() || of_data.is_empty() {
            asked = matching(&schema.names, &args.resources);
        }
        if !of_data.is_empty() {
            asked.extend(matching(&schema.data_sources, &of_data));
        }
        asked
    }

    fn new_file(
        &mut self,
        new: &NewSchema,
        domain: &str,
        templates: &Templates,
    ) -> Outcome<ProviderFile> {
        let values = serde_json::json!({
            "name": scalar(&self.args.name),
            "schema": scalar(&self.snapshot_name(new)),
            "facts": self.facts_name().map(|name| scalar(&name)),
            "descriptions": self.args.docs.as_ref().map(|_| folder::unused_name(&self.folder, "descriptions", "json")),
            "source": scalar(&new.parsed.address),
            "domain": scalar(domain),
            "controller": new.parsed.configuration.is_some(),
        });
        let text = templates.render("provider.yaml", &values);
        let text = text.or_else(|fault| self.console.fail(fault))?;
        let path = self.folder.join(PROVIDER_FILE);
        let source = Source::new(&path, text.clone(), Quoting::Allowed);
        self.saves.add(path, text);
        provider::parse(&source, &mut self.console.report).ok_or(Stopped)
    }

    fn finish(mut self, drafts: Vec<init::Draft>, kinds: usize) -> Outcome {
        self.saves.say(format!(
            "Drafted {} in {} into {}.",
            count(kinds, "new kind"),
            count(drafts.len(), "service"),
            self.folder.display()
        ));
        let unchecked = drafts.iter().map(|it| it.unchecked).sum();
        if unchecked > 0 {
            self.saves.say(format!(
                "The draft says `lookup: unchecked` for {}, so a new object may take over a resource \
                 that has its name. State a `lookup` where you know one.",
                count(unchecked, "kind")
            ));
        }
        for draft in drafts {
            let path = folder::mapping_file(&self.folder, &draft.service);
            self.saves.add(path, draft.text);
        }
        self.saves.finish(self.console)
    }
}
