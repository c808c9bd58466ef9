//! The conversion webhook: where it listens, and with which certificate.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum_server::tls_rustls::RustlsConfig;
use serde_json::{Value as Json, json};
use tokio::sync::watch;

use super::certificate::{self, Certificate, CertificateSource};
use super::review;
use crate::catalog::ManagedKind;
use crate::cluster::secret;
use crate::options::{Bind, Options};
use crate::runtime::Runtime;
use crate::server;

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
fn needs_webhook(kind: &ManagedKind) -> bool {
    !kind.definition.other_versions.is_empty()
        && kind.descriptor.get().is_ok_and(|it| it.needs_webhook())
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
        let first = source.read(runtime).await?;
        let tls = RustlsConfig::from_config(first.server.clone());
        let server = (listener.into_std())
            .and_then(|listener| axum_server::from_tcp_rustls(listener, tls.clone()))
            .map_err(|error| format!("cannot listen for --webhook-port: {error}"))?;
        tokio::spawn(server.serve(review::routes(runtime.catalog).into_make_service()));
        let (renewals, certificate) = watch::channel(first);
        tokio::spawn(reload(runtime.clone(), source, tls, renewals));
        Ok(Some(Self {
            address,
            certificate,
        }))
    }

    /// What the CRDs must say now.
    pub fn client_config(&mut self) -> Json {
        let mut client_config = self.address.clone();
        let authority = secret::encode(&self.certificate.borrow_and_update().authority);
        client_config["caBundle"] = authority.into();
        client_config
    }

    /// Returns once [`client_config`](Self::client_config) would give something new.
    pub async fn until_renewed(&mut self) {
        if self.certificate.changed().await.is_err() {
            std::future::pending().await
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
            json!({ "url": format!("https://{host}:{port}{}", review::PATH) }),
            host,
        ));
    }
    let service =
        json!({ "name": name, "namespace": namespace, "path": review::PATH, "port": SERVICE_PORT });
    Ok((
        json!({ "service": service }),
        format!("{name}.{namespace}.svc"),
    ))
}

/// A certificate that cannot be read, as while its two files are replaced, leaves the last in use.
async fn reload(
    runtime: Arc<Runtime>,
    source: CertificateSource,
    tls: RustlsConfig,
    renewals: watch::Sender<Certificate>,
) {
    loop {
        tokio::time::sleep(RELOAD_PERIOD).await;
        match source.read(&runtime).await {
            Ok(read) if read.is_same_as(&renewals.borrow()) => {}
            Ok(read) => {
                tls.reload_from_config(read.server.clone());
                tracing::info!("the webhook's certificate was renewed");
                renewals.send_replace(read);
            }
            Err(error) => tracing::warn!("{error}"),
        }
    }
}
