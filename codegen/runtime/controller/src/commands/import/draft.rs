//! From one resource of a state to its manifest, its Secrets and the state that is handed over.

use serde_json::{Value as Json, json};
use support::Scope;
use support::glue::descriptor::{Field, FieldSource, Presence, Variant};
use support::glue::{EXTERNAL_NAME, JsonMap, State, ValueExpr, is_zero};
use tfplugin::Resource;

use super::amend::{Amending, Trial};
use super::entries::{DEFAULT_CONFIG, Entry};
use super::exposure::exposed;
use super::manifest::{SecretData, Source};
use crate::backend::StoredState;
use crate::backend::plugin::{Offline, Upgraded};
use crate::cluster::{Address, annotate};
use crate::commands::names;
use crate::redact::Secrets;
use crate::state::{Handover, IMPORTED_FROM, IMPORTED_ID, IMPORTED_STATE};
use crate::values::unquoted;

/// Everything but `Delete`.
const POLICIES: [&str; 4] = ["Observe", "Create", "Update", "LateInitialize"];

/// What the command line says about all manifests.
pub struct Wishes<'a> {
    pub namespace: Option<&'a str>,
    /// Each is `TYPE.PATH`.
    pub plain: &'a [String],
    pub omits_default_tags: bool,
}

pub struct Draft {
    pub entry: Entry,
    pub address: Address,
    pub manifest: Json,
    pub secrets: SecretData,
    pub values: State,
    pub handover: Handover,
    pub remarks: Vec<String>,
}

impl Wishes<'_> {
    pub fn secret_namespace(&self) -> &str {
        self.namespace.unwrap_or("default")
    }
}

/// An error is the reason for leaving the resource out.
pub async fn draft(
    mut entry: Entry,
    provider: &Offline,
    wishes: &Wishes<'_>,
) -> Result<Draft, String> {
    let variant = entry.variant;
    let resource = provider.resource(&variant.terraform_type, variant.schema_version);
    let resource = resource
        .ok_or("the binary in --plugin-dir is not the one that its kind was generated from")?;
    check_nothing_is_exposed(&entry, resource, wishes)?;
    let mut secrets = Secrets::default();
    let mut remarks = Vec::from_iter(unknown_attributes(&entry, resource));
    let Upgraded {
        mut attributes,
        mut values,
    } = upgraded(&mut entry, provider, resource, &mut secrets).await?;
    remarks.extend(take_in_default_tags(
        variant,
        [&mut attributes, &mut values],
        wishes,
    ));
    let state = State::from_values(values.as_object().cloned().unwrap_or_default());

    let public = written_by_a_person(variant, &values);
    let is_secret = |text: &String| secrets.is_echoed_in(&json!(text), &public);
    let id = values["id"]
        .as_str()
        .filter(|it| !it.is_empty())
        .map(String::from);
    let name = variant
        .name_in(&state)
        .map_err(|error| error.to_string())?
        .or(id.clone());
    let has_secret_id = [&name, &id].into_iter().flatten().any(is_secret);
    let (name, id) = if has_secret_id {
        (None, None)
    } else {
        (name, id)
    };

    let address = address_of(&entry, &values, wishes)?;
    let mut envelope = envelope(&entry, &address, name.as_deref(), id.as_deref());
    if has_secret_id || name.is_none() || has_outputs_of_its_own(variant, &values, provider) {
        annotate(&mut envelope, IMPORTED_STATE, "required");
    }
    let source = Source {
        entry: &entry,
        block: &resource.schema.block,
        values: &values,
        secrets: &secrets,
        public: &public,
        envelope: &envelope,
        secret_namespace: (entry.kind.definition.scope == Scope::Cluster)
            .then(|| wishes.secret_namespace()),
    };
    let amending = Amending {
        source: &source,
        provider,
        resource,
    };
    let trial = amending
        .amend()
        .await
        .map_err(|said| secrets.redact(&said))?;
    check(&trial, variant, &values, &secrets)?;
    for (path, why) in &trial.written.omissions {
        remarks.push(format!(
            "`{path}` is not in the manifests, because {why}; each resource keeps its value"
        ));
    }
    let stored = StoredState {
        terraform_type: variant.terraform_type.clone(),
        provider_version: entry.kind.plugin.version.map(String::from),
        schema_version: resource.schema.version,
        attributes,
        private: std::mem::take(&mut entry.instance.private),
        identity: entry.instance.identity.take(),
    };
    Ok(Draft {
        entry,
        address,
        manifest: trial.written.manifest,
        secrets: trial.written.secrets,
        values: state,
        handover: Handover::new(name, stored),
        remarks,
    })
}

fn check_nothing_is_exposed(
    entry: &Entry,
    resource: Resource,
    wishes: &Wishes,
) -> Result<(), String> {
    let paths = exposed(
        &entry.instance,
        &entry.variant.fields,
        &resource.schema.block,
    );
    let mut full = paths.iter().map(|path| format!("{}.{path}", resource.name));
    match full.find(|it| !wishes.plain.contains(it)) {
        Some(path) => Err(format!(
            "Terraform marks a value in `{path}` as sensitive, and the kind would show it. Give that field \
             `sensitive: true` in the mapping or, if the value is no secret, pass --plain {path}"
        )),
        None => Ok(()),
    }
}

/// Another release of the provider may have arguments that this one lacks.
fn unknown_attributes(entry: &Entry, resource: Resource) -> Option<String> {
    let (instance, block) = (&entry.instance, &resource.schema.block);
    let attributes = instance
        .attributes
        .as_object()
        .filter(|_| instance.schema_version == resource.schema.version)?;
    let is_known =
        |name: &String| block.attributes.contains_key(name) || block.blocks.contains_key(name);
    let unknown = attributes
        .iter()
        .filter(|(name, value)| !is_known(name) && !is_zero(value));
    let names = Vec::from_iter(unknown.map(|(name, _)| format!("`{name}`"))).join(", ");
    let text = format!("this release of the Terraform provider does not have {names}");
    (!names.is_empty()).then_some(text)
}

/// `secrets` learns the resource's.
async fn upgraded(
    entry: &mut Entry,
    provider: &Offline,
    resource: Resource<'_>,
    secrets: &mut Secrets,
) -> Result<Upgraded, String> {
    let (instance, variant) = (&mut entry.instance, entry.variant);
    if instance.schema_version > resource.schema.version {
        return Err(format!(
            "a newer release of the Terraform provider wrote it, with schema version {}; generate this provider from that release",
            instance.schema_version
        ));
    }
    let stored = instance.attributes.take();
    match provider
        .upgrade(resource, instance.schema_version, stored)
        .await
    {
        Ok(upgraded) => {
            secrets.add_from(variant, &upgraded.values);
            Ok(upgraded)
        }
        // Which of its values are secret is known only in today's schema, so the provider is not quoted.
        Err(_) => Err(format!(
            "the Terraform provider cannot read it as schema version {}; run `apply -refresh-only` with release {} first",
            instance.schema_version,
            entry.kind.plugin.version.unwrap_or("of the snapshot")
        )),
    }
}

/// The tags that Terraform's provider block added stay, whatever the cluster's configuration has.
fn take_in_default_tags(
    variant: &Variant,
    forms: [&mut Json; 2],
    wishes: &Wishes,
) -> Option<String> {
    let mut fields = variant.fields.iter().filter(|_| !wishes.omits_default_tags);
    let (all, own) = fields.find_map(|it| {
        Some((
            &it.terraform_name,
            &it.summed_up(&variant.fields)?.terraform_name,
        ))
    })?;
    let mut added = forms[0][all].as_object()?.clone();
    added.retain(|key, _| forms[0][own].get(key).is_none());
    if added.is_empty() {
        return None;
    }
    for (key, value) in added {
        forms[0][own][&key] = value.clone();
        forms[1][own][&key] = value;
    }
    let text = format!(
        "`{own}` includes the provider's default {own}; if the configuration has those too, pass --omit-default-tags"
    );
    Some(text)
}

/// A person wrote these in the clear, so they are no secret even where one has the same text.
fn written_by_a_person(variant: &Variant, values: &Json) -> Json {
    let is_written = |it: &&Field| {
        let is_name = variant
            .name_in_spec()
            .is_some_and(|name| std::ptr::eq(name, *it));
        it.secret.is_none()
            && it.fields.is_empty()
            && it.secret_keys.is_empty()
            && (is_name || matches!(it.presence, Presence::Required | Presence::Optional))
    };
    variant
        .fields
        .iter()
        .filter(is_written)
        .map(|it| values[&it.terraform_name].clone())
        .collect()
}

/// Whether the state has outputs that a read may not give again: a secret, or anything that no service keeps.
fn has_outputs_of_its_own(variant: &Variant, values: &Json, provider: &Offline) -> bool {
    let outputs = variant
        .fields
        .iter()
        .filter(|it| it.presence == Presence::ReadOnly && it.terraform_name != "id");
    let filled = outputs.filter(|it| !values[&it.terraform_name].is_null());
    let filled: JsonMap = filled
        .map(|it| {
            (
                it.terraform_name.clone(),
                values[&it.terraform_name].clone(),
            )
        })
        .collect();
    match provider.is_local() {
        true => !filled.is_empty(),
        false => variant
            .expose_secrets(&filled.into())
            .iter()
            .any(|it| !is_zero(it)),
    }
}

/// Some kinds send `metadata.name` as a field, and then the object has no choice of name.
fn address_of(entry: &Entry, values: &Json, wishes: &Wishes) -> Result<Address, String> {
    let sent = entry.variant.fields.iter().find_map(|field| {
        let (FieldSource::Name(expr), Some(text)) =
            (&field.source, values[&field.terraform_name].as_str())
        else {
            return None;
        };
        match &**expr {
            ValueExpr::ObjectName => Some(text),
            ValueExpr::Expand(template, parts)
                if parts.values().any(|it| *it == ValueExpr::ObjectName) =>
            {
                template.extract(text)
            }
            _ => None,
        }
    });
    let name = sent.unwrap_or(&entry.name);
    if !names::is_subdomain(name) {
        return Err(
            "its kind takes a field from metadata.name, which cannot hold the value".into(),
        );
    }
    Ok(Address::new(
        &entry.kind.definition,
        wishes.namespace.unwrap_or_default(),
        name,
    ))
}

fn envelope(entry: &Entry, address: &Address, name: Option<&str>, id: Option<&str>) -> Json {
    let mut manifest = address.blank();
    annotate(&mut manifest, IMPORTED_FROM, &entry.instance.address);
    for (key, value) in [
        (EXTERNAL_NAME, name),
        (IMPORTED_ID, id.filter(|_| id != name)),
    ] {
        value
            .into_iter()
            .for_each(|it| annotate(&mut manifest, key, it));
    }
    manifest["spec"] = json!({ "forProvider": {}, "managementPolicies": POLICIES });
    if entry.config != DEFAULT_CONFIG {
        let kind = entry.kind.plugin.cluster_config.definition.kind;
        manifest["spec"]["providerConfigRef"] = json!({ "kind": kind, "name": entry.config });
    }
    manifest
}

/// A manifest is written only if the provider accepts it, and it asks for what the state has.
fn check(trial: &Trial, variant: &Variant, values: &Json, secrets: &Secrets) -> Result<(), String> {
    if let Some(objection) = trial.objections.first() {
        let omissions = trial.written.omissions.iter();
        let omissions: String = omissions
            .map(|(path, why)| format!("; `{path}` cannot be stated, because {why}"))
            .collect();
        return Err(format!(
            "no manifest for it would be accepted: {}{omissions}",
            secrets.redact(&objection.said)
        ));
    }
    let differs = |it: &&Field| {
        !agrees(
            &trial.arguments[&it.terraform_name],
            &values[&it.terraform_name],
        )
    };
    match variant.fields.iter().find(differs) {
        Some(field) => Err(format!(
            "its kind would send another value for `{}` than the resource has",
            field.terraform_name
        )),
        None => Ok(()),
    }
}

/// What only one side has is no disagreement.
fn agrees(sent: &Json, stored: &Json) -> bool {
    match (sent, stored) {
        (Json::Null, _) | (_, Json::Null) => true,
        (Json::Object(members), _) => members.iter().all(|(key, it)| agrees(it, &stored[key])),
        (Json::Array(sent), Json::Array(stored)) => {
            let stored = stored.iter().filter(|it| !it.is_null());
            std::iter::zip(sent, stored).all(|(sent, stored)| agrees(sent, stored))
        }
        _ => unquoted(sent) == unquoted(stored),
    }
}
