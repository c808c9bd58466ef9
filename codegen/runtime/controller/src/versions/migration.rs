//! Rewriting objects in the stored version, so that earlier versions can be retired.
//!
//! `storedVersions` is trimmed last, and only if the CRD has not changed since the first write.
//! So a run can be interrupted at any point, and the next one starts again.

use std::time::Duration;

use kube::api::ListParams;
use serde_json::{Value as Json, json};

use crate::backoff::backoff;
use crate::catalog::Definition;
use crate::cluster::{Address, Api, ApiError, CRDS};
use crate::runtime::Runtime;

/// The time that every API server gets to notice a new stored version.
const TIME_TO_SETTLE: Duration = Duration::from_secs(5);

enum Progress {
    Done,
    /// The CRD does not store this release's version yet.
    NotYet,
}

/// Migrates one kind after another, and returns when all are done.
pub async fn run(runtime: &Runtime) {
    let kinds = runtime.served.kinds.iter().map(|kind| &kind.definition);
    let mut waiting: Vec<_> = kinds.filter(|it| !it.other_versions.is_empty()).collect();
    let mut rounds = 0;
    while !waiting.is_empty() {
        for definition in std::mem::take(&mut waiting) {
            match migrate(&runtime.api, definition).await {
                Ok(Progress::Done) => {}
                Ok(Progress::NotYet) => waiting.push(definition),
                Err(error) => {
                    let crd = definition.crd_name();
                    tracing::warn!(crd, "cannot migrate the stored objects yet: {error}");
                    waiting.push(definition);
                }
            }
        }
        rounds += 1;
        tokio::time::sleep(backoff(rounds)).await;
    }
}

async fn migrate(api: &Api, definition: &'static Definition) -> Result<Progress, ApiError> {
    let address = Address::new(&CRDS, "", &definition.crd_name());
    let only_ours = json!([definition.version]);
    let before = match api.get(&address).await {
        Ok(Some(crd)) if stores(&crd, definition.version) => crd,
        Ok(_) => return Ok(Progress::NotYet),
        // Crossplane installs the CRDs before the provider, and may not let it read them.
        Err(ApiError::Refused(_)) => {
            rewrite_all(api, definition).await?;
            ask_for_trimming(definition);
            return Ok(Progress::Done);
        }
        Err(error) => return Err(error),
    };
    if before["status"]["storedVersions"] == only_ours {
        return Ok(Progress::Done);
    }
    let count = rewrite_all(api, definition).await?;
    let is_unchanged = |crd: &Json| {
        ["uid", "generation"]
            .iter()
            .all(|key| crd["metadata"][key] == before["metadata"][key])
    };
    let Some(mut crd) = api.get(&address).await?.filter(is_unchanged) else {
        return Ok(Progress::NotYet);
    };
    crd["status"]["storedVersions"] = only_ours;
    match api.replace_status(&address, &crd).await {
        Ok(_) => tracing::info!(
            crd = &*address.name,
            count,
            "all objects are stored as {}",
            definition.version
        ),
        Err(ApiError::Refused(_)) => ask_for_trimming(definition),
        Err(error) => return Err(error),
    }
    Ok(Progress::Done)
}

fn ask_for_trimming(definition: &Definition) {
    let (crd, version) = (definition.crd_name(), definition.version);
    let patch = json!({ "status": { "storedVersions": [version] } });
    tracing::warn!(
        crd,
        "all objects are stored as {version}, but this provider may not record that in the CRD; \
         run: kubectl patch crd {crd} --subresource=status --type=merge -p '{patch}'"
    );
}

/// Gives the number of objects.
async fn rewrite_all(api: &Api, definition: &'static Definition) -> Result<usize, ApiError> {
    tokio::time::sleep(TIME_TO_SETTLE).await;
    let objects = api
        .list(&Address::new(definition, "", ""), ListParams::default())
        .await?;
    for object in &objects {
        let [namespace, name] =
            [&object.namespace, &object.name].map(|it| it.as_deref().unwrap_or_default());
        rewrite(api, &Address::new(definition, namespace, name)).await?;
    }
    Ok(objects.len())
}

fn stores(crd: &Json, version: &str) -> bool {
    let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    versions.any(|it| it["name"] == version && it["storage"] == true)
}

/// Writes an object back unchanged. That goes through its status, which no rule on the spec can
/// refuse. Anyone else's write, or a deletion, does the job as well.
async fn rewrite(api: &Api, address: &Address) -> Result<(), ApiError> {
    let Some(object) = api.get(address).await? else {
        return Ok(());
    };
    match api.replace_status(address, &object).await {
        Ok(_) | Err(ApiError::Conflict(_) | ApiError::NotFound(_)) => Ok(()),
        // The server's words can quote a value.
        Err(ApiError::Refused(_)) => Err(ApiError::Refused(format!(
            "the server refuses to rewrite the {address}"
        ))),
        Err(error) => Err(error),
    }
}
