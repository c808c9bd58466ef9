//! What a kind with several API versions needs: the conversion webhook, and moving stored objects
//! to the stored version.

mod certificate;
mod deep_json;
pub mod migration;
mod tls;
mod webhook;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tokio::sync::watch;

use crate::catalog::{Definition, ManagedKind};
use crate::cluster::{crds, secret};
use crate::options::{Bind, Options};
use crate::queue::backoff;
use crate::runtime::Runtime;
use crate::server;
use certificate::{Certificate, CertificateSource};

const RELOAD_PERIOD: Duration = Duration::from_secs(10);
/// The port of the Service in `deploy/`.
const SERVICE_PORT: u16 = 9443;

/// A webhook that is being served.
pub struct Webhook {
    /// The CRDs' `clientConfig`, without its `caBundle`.
    address: Json,
    certificate: watch::Receiver<Certificate>,
}

/// Whether the kind's versions differ, so that the API server cannot convert it alone.
pub fn needs_webhook(kind: &ManagedKind) -> bool {
    !kind.definition.other_versions.is_empty()
        && kind.descriptor.get().is_ok_and(|it| it.needs_webhook())
}

/// The served kinds that need the webhook.
pub fn converted_definitions(runtime: &Runtime) -> Vec<&'static Definition> {
    let kinds = runtime
        .served
        .kinds
        .iter()
        .filter(|kind| needs_webhook(kind));
    kinds.map(|kind| &kind.definition).collect()
}

impl Webhook {
    /// Serves every kind of the catalog, since one Service may stand for several Deployments.
    pub async fn start(runtime: &Arc<Runtime>) -> Result<Option<Self>, String> {
        let options = &runtime.options;
        if !runtime.catalog.kinds.iter().any(needs_webhook) {
            return Ok(None);
        }
        let folder = certificate::folder(options);
        if folder.is_none() && !options.install_crds {
            tracing::error!(
                "the conversion webhook is not served, so only the stored version of each kind \
                 works; add --install-crds, or name its certificate with --certs-dir"
            );
            return Ok(None);
        }
        let Some(listener) = server::listen(bind(options), "--webhook-port").await? else {
            return Ok(None);
        };
        let port = listener
            .local_addr()
            .map_err(|error| error.to_string())?
            .port();
        let (address, host) = address(runtime, port)?;
        let source = match folder {
            Some(folder) => CertificateSource::Folder(folder),
            None => CertificateSource::issue_once(runtime, &host).await?,
        };
        let (renewals, certificate) = watch::channel(source.read(runtime).await?);
        tokio::spawn(reload(runtime.clone(), source, renewals));
        let listener = tls::TlsListener::new(listener, certificate.clone());
        tokio::spawn(axum::serve(listener, webhook::routes(runtime.catalog)).into_future());
        Ok(Some(Self {
            address,
            certificate,
        }))
    }

    /// Installs the CRDs that use the webhook, and again whenever its certificate changes. It
    /// never returns.
    ///
    /// Only the leader does this. An earlier release that still led would otherwise go on
    /// reconciling a version that has been frozen under it.
    pub async fn keep_installed(mut self, runtime: &Runtime) {
        let definitions = converted_definitions(runtime);
        let mut failures = 0;
        loop {
            let mut client_config = self.address.clone();
            let authority = secret::encode(&self.certificate.borrow_and_update().authority);
            client_config["caBundle"] = authority.into();
            match crds::install(&runtime.api, &definitions, Some(&client_config)).await {
                Ok(()) => {
                    failures = 0;
                    if self.certificate.changed().await.is_err() {
                        return std::future::pending().await;
                    }
                }
                Err(error) => {
                    failures += 1;
                    tracing::error!("{error}");
                    tokio::time::sleep(backoff(failures)).await;
                }
            }
        }
    }
}

/// Whether nothing says how an API server would reach this process, but over loopback.
fn is_local(options: &Options) -> bool {
    options.install_crds
        && options.webhook_url.is_none()
        && std::env::var_os("KUBERNETES_SERVICE_HOST").is_none()
}

fn bind(options: &Options) -> Bind {
    match options.webhook_port {
        Bind::Port(port) if is_local(options) => {
            Bind::At(SocketAddr::from((Ipv4Addr::LOCALHOST, port)))
        }
        other => other,
    }
}

/// Where the API server is to call, and the host name that it will check.
fn address(runtime: &Runtime, port: u16) -> Result<(Json, String), String> {
    let (name, namespace) = (runtime.catalog.name, &runtime.namespace);
    if let Some(url) = &runtime.options.webhook_url {
        let host = url.host().filter(|_| url.scheme_str() == Some("https"));
        let host = host.ok_or("--webhook-url must look like https://HOST:PORT/convert")?;
        let host = host.trim_matches(['[', ']']);
        return Ok((json!({ "url": url.to_string() }), host.into()));
    }
    if is_local(&runtime.options) {
        let host = Ipv4Addr::LOCALHOST.to_string();
        return Ok((
            json!({ "url": format!("https://{host}:{port}{}", webhook::PATH) }),
            host,
        ));
    }
    let service = json!({ "name": name, "namespace": namespace, "path": webhook::PATH, "port": SERVICE_PORT });
    Ok((
        json!({ "service": service }),
        format!("{name}.{namespace}.svc"),
    ))
}

/// A certificate that cannot be read, as while its two files are replaced, leaves the last in use.
async fn reload(
    runtime: Arc<Runtime>,
    source: CertificateSource,
    renewals: watch::Sender<Certificate>,
) {
    loop {
        tokio::time::sleep(RELOAD_PERIOD).await;
        match source.read(&runtime).await {
            Ok(read) if read.is_same_as(&renewals.borrow()) => {}
            Ok(read) => {
                tracing::info!("the webhook's certificate was renewed");
                renewals.send_replace(read);
            }
            Err(error) => tracing::warn!("{error}"),
        }
    }
}
