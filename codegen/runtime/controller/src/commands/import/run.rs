//! From the command line to manifests, a file of Secrets and notes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;

use futures::{StreamExt, stream};
use serde_json::{Value as Json, json};

use super::draft::{Draft, Wishes, draft};
use super::entries::{self, DEFAULT_CONFIG, Entry};
use super::{link, state_file};
use crate::backend::plugin::Offline;
use crate::catalog::Catalog;
use crate::cluster::{Address, SECRETS, annotation, secret};
use crate::commands::names;
use crate::commands::notes::{Notes, Weight};
use crate::commands::progress::Progress;
use crate::commands::text_files::{self, NewFile};
use crate::options::Options;
use crate::runtime::Served;
use crate::state::IMPORTED_STATE;

#[derive(clap::Args)]
pub struct Arguments {
    /// A state of version 4, as `tofu state pull` prints it, or - for standard input
    state_file: PathBuf,
    /// The namespace of the objects [default: the manifests name none]
    #[arg(long, value_name = "NS", value_parser = name)]
    into: Option<String>,
    /// A new file for the Secrets that the objects need. No secret value is written anywhere else
    #[arg(long, value_name = "FILE", requires = "into")]
    secrets_file: Option<PathBuf>,
    /// The ClusterProviderConfig for an alias, or for the provider without one; may be repeated
    #[arg(long, value_name = "[ALIAS=]NAME", value_parser = alias_and_name)]
    provider_config: Vec<(String, String)>,
    /// A field whose value Terraform marks as sensitive, and that is no secret; may be repeated
    #[arg(long, value_name = "TYPE.PATH")]
    plain: Vec<String>,
    /// Leave the provider's default tags out of the manifests, because the configuration has them
    #[arg(long)]
    omit_default_tags: bool,
}

pub async fn run(
    catalog: &'static Catalog,
    options: Options,
    arguments: Arguments,
) -> Result<(String, ExitCode), String> {
    arguments
        .secrets_file
        .iter()
        .try_for_each(|it| text_files::check_is_new(it))?;
    let mut notes = Notes::default();
    let (instances, total) = state_file::read(&arguments.state_file, &mut notes)?;
    let kinds = Served::new(catalog, &options.services)?.kinds;
    let entries = entries::of(
        instances,
        &kinds,
        &arguments.provider_config.into_iter().collect(),
        &mut notes,
    )?;
    let wishes = Wishes {
        namespace: arguments.into.as_deref(),
        plain: &arguments.plain,
        omits_default_tags: arguments.omit_default_tags,
    };
    let mut drafts = draft_all(entries, &options, &wishes, &mut notes).await?;
    if drafts.is_empty() {
        notes.print(&format!("Imported 0 of {total} resources."));
        return Err("no resource of this state can be imported".into());
    }
    link::link(&mut drafts, wishes.secret_namespace());

    let (mut manifests, mut secrets) = (String::new(), String::new());
    let own_namespace = options.namespace.as_deref().unwrap_or(catalog.name);
    for draft in &drafts {
        append(&mut manifests, &draft.manifest)?;
        note(draft, arguments.secrets_file.is_some(), &mut notes);
        if arguments.secrets_file.is_some() {
            for secret in secrets_of(draft, wishes.secret_namespace(), own_namespace, &mut notes) {
                append(&mut secrets, &secret)?;
            }
        }
    }
    if let Some(path) = &arguments.secrets_file {
        text_files::write_new(&[NewFile::secret(path, secrets)])?;
    }
    notes.print(&format!("Imported {} of {total} resources.", drafts.len()));
    Ok((manifests, ExitCode::SUCCESS))
}

async fn draft_all(
    entries: Vec<Entry>,
    options: &Options,
    wishes: &Wishes<'_>,
    notes: &mut Notes,
) -> Result<Vec<Draft>, String> {
    let providers = &start_providers(&entries, options).await?;
    let (total, mut progress) = (entries.len(), Progress::new("imported"));
    let outcomes = stream::iter(entries).map(async |entry| {
        let (address, provider) = (
            entry.instance.address.clone(),
            &providers[entry.kind.plugin.name],
        );
        (address, draft(entry, provider, wishes).await)
    });
    let mut outcomes = std::pin::pin!(outcomes.buffered(options.workers.into()));
    let (mut drafts, mut taken) = (Vec::new(), HashSet::new());
    while let Some((address, outcome)) = outcomes.next().await {
        match outcome {
            Ok(draft) if taken.insert(draft.address.clone()) => drafts.push(draft),
            Ok(_) => {
                let reason =
                    "its kind takes a field from metadata.name, and another object has that name";
                notes.add(Weight::LeftOut, reason, address);
            }
            Err(reason) => notes.add(Weight::LeftOut, reason, address),
        }
        progress.step(total);
    }
    for provider in providers.values() {
        provider.shut_down().await;
    }
    Ok(drafts)
}

/// Only those that the state uses, by name.
async fn start_providers(
    entries: &[Entry],
    options: &Options,
) -> Result<HashMap<&'static str, Offline>, String> {
    let (mut wanted, mut providers) = (BTreeMap::new(), HashMap::new());
    for Entry { kind, variant, .. } in entries {
        let (_, types) = wanted
            .entry(kind.plugin.name)
            .or_insert((kind.plugin, HashSet::new()));
        types.insert(variant.terraform_type.as_str());
    }
    for (name, (plugin, types)) in wanted {
        providers.insert(
            name,
            Offline::start(plugin, &types, options.plugin_folder()?).await?,
        );
    }
    Ok(providers)
}

fn note(draft: &Draft, has_secrets_file: bool, notes: &mut Notes) {
    let (entry, address) = (&draft.entry, &draft.entry.instance.address);
    let terraform_type = &entry.variant.terraform_type;
    for text in &draft.remarks {
        notes.add(Weight::Remark, text, terraform_type);
    }
    for (name, _) in draft.manifest["spec"]["initProvider"]
        .as_object()
        .into_iter()
        .flatten()
    {
        let text = "the service may have chosen these, so they are in spec.initProvider and are not enforced; \
                    move those that your Terraform files set to spec.forProvider";
        notes.add(
            Weight::Remark,
            text,
            format!("{}.{name}", entry.kind.definition.kind),
        );
    }
    if entry.config != DEFAULT_CONFIG {
        let text = "create a ClusterProviderConfig for each of these provider blocks";
        let alias = Some(&*entry.instance.provider.alias).filter(|it| !it.is_empty());
        let block = format!(
            "{}{}",
            entry.kind.plugin.name,
            alias.map(|it| format!(".{it}")).unwrap_or_default()
        );
        notes.add(
            Weight::ToDo,
            text,
            format!("{block}, with the name {}", entry.config),
        );
    }
    for (name, entries) in &draft.secrets {
        for (key, _) in entries.iter().filter(|(_, text)| text.is_none()) {
            let text =
                "Terraform never stores a write-only value, so add each of these to its Secret";
            notes.add(
                Weight::ToDo,
                text,
                format!("{address}: the key {key} of the Secret {name}"),
            );
        }
    }
    let needs_the_file =
        !draft.secrets.is_empty() || annotation(&draft.manifest, IMPORTED_STATE).is_some();
    if needs_the_file && !has_secrets_file {
        let text =
            "these wait for Secrets; pass --into and --secrets-file, and apply that file too";
        notes.add(Weight::ToDo, text, address);
    }
}

/// Those with the object's inputs, and the one with its state.
fn secrets_of(draft: &Draft, namespace: &str, own_namespace: &str, notes: &mut Notes) -> Vec<Json> {
    let of_inputs = draft.secrets.iter().map(|(name, entries)| {
        let data = entries
            .iter()
            .filter_map(|(key, text)| Some((key, secret::encode(text.as_ref()?))));
        let mut secret = Address::new(&SECRETS, namespace, name).blank();
        secret["data"] = json!(BTreeMap::from_iter(data));
        secret
    });
    let state = draft.handover.to_secret(own_namespace, &draft.address);
    if state.is_none() {
        let text =
            "the state is too large for a Secret, so the object has only its manifest to go by";
        notes.add(Weight::ToDo, text, &draft.entry.instance.address);
    }
    of_inputs.chain(state).collect()
}

/// Kubernetes reads YAML 1.1, where a bare `no` is a boolean. serde-saphyr quotes such words.
fn append(stream: &mut String, document: &Json) -> Result<(), String> {
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    stream.push_str("---\n");
    let written = serde_saphyr::to_fmt_writer_with_options(stream, document, options);
    written.map_err(|_| "a manifest cannot be written as YAML".into())
}

fn name(text: &str) -> Result<String, &'static str> {
    match names::is_subdomain(text) {
        true => Ok(text.into()),
        false => Err("expected a name of lower-case letters, digits and hyphens"),
    }
}

fn alias_and_name(text: &str) -> Result<(String, String), &'static str> {
    let (alias, config) = text.rsplit_once('=').unwrap_or(("", text));
    Ok((alias.into(), name(config)?))
}
