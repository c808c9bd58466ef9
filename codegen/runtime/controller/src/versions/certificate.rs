//! The webhook's certificate: from a folder, or issued once and shared through a Secret.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;

use crate::cluster::{Address, ApiError, SECRETS, secret};
use crate::digest;
use crate::options::Options;
use crate::runtime::Runtime;

const CHAIN: &str = "tls.crt";
const KEY: &str = "tls.key";
const AUTHORITY: &str = "ca.crt";
/// The variables that Crossplane sets, and the folder that it mounts.
const FOLDER_VARIABLES: [&str; 2] = ["TLS_SERVER_CERTS_DIR", "WEBHOOK_TLS_CERT_DIR"];
const USUAL_FOLDER: &str = "/tls/server";

#[derive(Clone)]
pub struct Certificate {
    pub server: Arc<ServerConfig>,
    /// The PEM that the API server must trust.
    pub authority: Vec<u8>,
    chain: Vec<u8>,
}

pub enum CertificateSource {
    Folder(PathBuf),
    Secret(Address),
}

/// The folder that holds the certificate, if someone else provides it.
pub fn folder(options: &Options) -> Option<PathBuf> {
    let named = || {
        FOLDER_VARIABLES
            .iter()
            .find_map(std::env::var_os)
            .map(PathBuf::from)
    };
    let usual = || {
        Path::new(USUAL_FOLDER)
            .join(CHAIN)
            .exists()
            .then(|| USUAL_FOLDER.into())
    };
    options.certs_dir.clone().or_else(named).or_else(usual)
}

impl CertificateSource {
    /// Of replicas that start together, one creates the Secret and all then read it.
    pub async fn issue_once(runtime: &Runtime, host: &str) -> Result<Self, String> {
        let name = format!("{}-webhook-{}", runtime.catalog.name, digest::of(&host));
        let address = Address::new(&SECRETS, &runtime.namespace, &name);
        let issued = rcgen::generate_simple_self_signed([host.to_owned()]);
        let issued =
            issued.map_err(|error| format!("cannot issue a certificate for {host}: {error}"))?;
        let mut object = address.blank();
        object["type"] = "kubernetes.io/tls".into();
        object["data"] = json!({
            CHAIN: secret::encode(issued.cert.pem()),
            KEY: secret::encode(issued.signing_key.serialize_pem()),
        });
        match runtime.api.create(&address, &object).await {
            Ok(_) | Err(ApiError::Conflict(_)) => Ok(Self::Secret(address)),
            Err(error) => Err(format!(
                "cannot save the webhook's certificate in the {address}: {error}"
            )),
        }
    }

    pub async fn read(&self, runtime: &Runtime) -> Result<Certificate, String> {
        let (place, [chain, key, authority]) = match self {
            Self::Folder(folder) => {
                let read = async |name| tokio::fs::read(folder.join(name)).await.ok();
                let files = [read(CHAIN).await, read(KEY).await, read(AUTHORITY).await];
                (folder.display().to_string(), files)
            }
            Self::Secret(address) => {
                let object = runtime.api.get(address).await;
                let object =
                    object.map_err(|error| format!("cannot read the {address}: {error}"))?;
                let object = object.unwrap_or_default();
                let entries = [CHAIN, KEY, AUTHORITY].map(|name| secret::entry(&object, name));
                (format!("the {address}"), entries)
            }
        };
        let (Some(chain), Some(key)) = (chain, key) else {
            return Err(format!("the webhook needs {CHAIN} and {KEY} in {place}"));
        };
        let server = server_config(&chain, &key)
            .map_err(|fault| format!("cannot use the certificate in {place}: {fault}"))?;
        Ok(Certificate {
            server: Arc::new(server),
            authority: authority
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| chain.clone()),
            chain,
        })
    }
}

/// The errors of reading PEM can quote the key, so they are not passed on.
fn server_config(chain: &[u8], key: &[u8]) -> Result<ServerConfig, String> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(chain).collect();
    let chain = chain.map_err(|_| format!("{CHAIN} is not PEM"))?;
    let key =
        PrivateKeyDer::from_pem_slice(key).map_err(|_| format!("{KEY} is not a key in PEM"))?;
    #[allow(
        deprecated,
        reason = "the Kubernetes client uses ring, and one such library is enough"
    )]
    let algorithms = Arc::new(rustls::crypto::ring::default_provider());
    ServerConfig::builder_with_provider(algorithms)
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|error| error.to_string())
}

impl Certificate {
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.chain == other.chain && self.authority == other.authority
    }
}
