//! Serving a kind as another release left it, after a roll back past that kind's newest version.
//!
//! Generated code is data, so this binary can reconcile and convert by the other release's
//! descriptor. Where it cannot, it leaves the kind alone and is not ready.

use super::fit;
use super::kept::{self, KeptKind};
use super::lacking::{self, Lack};
use crate::backoff::backoff;
use crate::catalog::{Catalog, Definition, EmbeddedDescriptor, ManagedKind};
use crate::cluster::Api;
use crate::hooks::Registry;

/// A binary's kinds, in the versions that its cluster stores.
pub struct Fitted {
    pub catalog: &'static Catalog,
    own: &'static Catalog,
    lacks: Vec<Lack>,
}

impl Fitted {
    /// It waits for the API server.
    pub async fn new(own: &'static Catalog, hooks: &Registry, api: &Api, namespace: &str) -> Self {
        let lacks = lacking::find(api, own).await;
        let mut kinds = Vec::new();
        for kind in own.kinds {
            let name = kind.definition.crd_name();
            kinds.push(match lacks.iter().find(|lack| lack.crd_name == name) {
                Some(lack) => fitted(kind, lack, hooks, api, namespace).await,
                None => kind.clone(),
            });
        }
        // This is done once, and the program needs the result until it ends.
        let kinds = kinds.leak();
        let catalog = Box::leak(Box::new(Catalog { kinds, ..*own }));
        Self {
            catalog,
            own,
            lacks,
        }
    }

    /// Returns once another release has changed which versions are stored. To go on would be to
    /// reconcile a version that has been frozen, or to fail the conversions that reach this replica.
    pub async fn until_outdated(&self, api: &Api) {
        lacking::until_changed(api, self.own, &self.lacks).await;
        tracing::warn!(
            "the stored API versions have changed, so this replica stops in order to be started afresh"
        );
    }
}

async fn fitted(
    kind: &ManagedKind,
    lack: &Lack,
    hooks: &Registry,
    api: &Api,
    namespace: &str,
) -> ManagedKind {
    let address = kept::address(namespace, &kind.definition, &lack.storage);
    let mut failures = 0;
    let secret = loop {
        match api.get(&address).await {
            Ok(secret) => break secret,
            Err(error) => tracing::error!("cannot read the {address}: {error}"),
        }
        failures += 1;
        tokio::time::sleep(backoff(failures) / 4).await;
    };
    let (crd, missing) = (&lack.crd_name, lack.missing.join(" and "));
    let kept = KeptKind::from_secret(secret.as_ref())
        .map_err(|fault| format!("{fault} ({address})"))
        .and_then(|kept| check(kind, &kept, lack, hooks).map(|()| kept));
    match kept {
        Ok(kept) => {
            tracing::warn!(
                crd,
                "objects are stored as {missing}, which this binary lacks, so the kind is served as \
                 the {address} describes it"
            );
            borrowed(kind, kept)
        }
        Err(reason) => {
            let fault = format!(
                "{crd} is neither reconciled nor converted: objects are stored as {missing}, which \
                 this binary lacks, and {reason}; run a release that has {missing}"
            );
            tracing::error!("{fault}");
            ManagedKind {
                descriptor: EmbeddedDescriptor::withheld(fault),
                ..kind.clone()
            }
        }
    }
}

/// The error says why this binary cannot serve the kind in the other release's way.
fn check(kind: &ManagedKind, kept: &KeptKind, lack: &Lack, hooks: &Registry) -> Result<(), String> {
    let is_kept =
        |version: &String| kept.version == *version || kept.other_versions.contains(version);
    if !lack.missing.iter().all(is_kept) {
        return Err("the description in the cluster lacks that too".into());
    }
    let own_version = kind.definition.version;
    if kept.version != own_version && hooks.of(&kind.definition).is_some() {
        return Err(format!("its hooks are written for {own_version}"));
    }
    let (own, plugin) = (kind.descriptor.get()?, kind.plugin);
    let is_same_plugin = own.provider == kept.descriptor.provider
        && plugin.version.is_some()
        && plugin.version == kept.plugin_version.as_deref();
    match fit::difference(own, &kept.descriptor).filter(|_| !is_same_plugin) {
        None => Ok(()),
        Some(path) => Err(format!(
            "`{path}` differs between this binary's Terraform provider ({}) and the one that {} was made for ({})",
            plugin.version.unwrap_or("version unknown"),
            kept.version,
            kept.plugin_version.as_deref().unwrap_or("version unknown"),
        )),
    }
}

fn borrowed(kind: &ManagedKind, kept: KeptKind) -> ManagedKind {
    let variants = kept.descriptor.variants.iter();
    let sources = variants
        .clone()
        .flat_map(|variant| variant.identity.lookup.data_sources());
    let types = variants.map(|variant| variant.terraform_type.clone());
    ManagedKind {
        definition: Definition {
            version: kept.version.leak(),
            other_versions: leak_all(kept.other_versions),
            crd: kept.crd.leak(),
            ..kind.definition
        },
        terraform_types: leak_all(types),
        data_sources: leak_all(sources.map(String::from)),
        descriptor: EmbeddedDescriptor::borrowed(kept.descriptor),
        ..*kind
    }
}

fn leak_all(texts: impl IntoIterator<Item = String>) -> &'static [&'static str] {
    let each = texts.into_iter().map(|text| &*text.leak());
    each.collect::<Vec<_>>().leak()
}
