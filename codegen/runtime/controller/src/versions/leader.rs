//! What the leader does for the kinds with several versions.

use super::webhook::Webhook;
use super::{kept, migration};
use crate::backoff::backoff;
use crate::catalog::Definition;
use crate::cluster::crds;
use crate::runtime::Runtime;

/// Whether only the leader installs a CRD. An earlier release that still led would otherwise have
/// its version frozen under it.
pub fn is_left_to_leader(definition: &Definition) -> bool {
    !definition.other_versions.is_empty()
}

/// Keeps the kinds for other releases, and only then installs them and migrates their objects.
pub async fn lead(runtime: &Runtime, webhook: Option<Webhook>) {
    let (api, namespace) = (&runtime.api, &runtime.namespace);
    let mut failures = 0;
    while let Err(error) = kept::keep(api, namespace, &runtime.served.kinds).await {
        failures += 1;
        tracing::error!("cannot describe the kinds in Secrets of {namespace}: {error}");
        tokio::time::sleep(backoff(failures)).await;
    }
    tokio::join!(keep_installed(runtime, webhook), migration::run(runtime));
}

/// Installs the CRDs, and again whenever the webhook's certificate changes.
async fn keep_installed(runtime: &Runtime, mut webhook: Option<Webhook>) {
    let mut definitions = runtime.served.definitions.clone();
    definitions.retain(|own| runtime.options.install_crds && is_left_to_leader(own));
    let mut failures = 0;
    loop {
        let client_config = webhook.as_mut().map(Webhook::client_config);
        let installed = crds::install(&runtime.api, &definitions, client_config.as_ref()).await;
        match (installed, &mut webhook) {
            (Ok(()), None) => return,
            (Ok(()), Some(webhook)) => {
                failures = 0;
                webhook.until_renewed().await;
            }
            (Err(error), _) => {
                failures += 1;
                tracing::error!("{error}");
                tokio::time::sleep(backoff(failures)).await;
            }
        }
    }
}
