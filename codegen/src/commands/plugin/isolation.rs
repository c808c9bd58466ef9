//! Running a provider where it sees none of the caller's environment, and where its proxy and
//! metadata server are a listener of ours.

use std::collections::BTreeMap;
use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::watch;

use crate::tfplugin::{Binary, Environment, Launch, Sandbox};

const REFUSAL: &[u8] = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

/// Whatever a provider's libraries would otherwise dial by themselves. Go uses no proxy for
/// `localhost`, so the usual local servers are named too.
const REDIRECTED: [(&str, &str); 17] = [
    ("ALL_PROXY", "http://{{listener}}"),
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://{{listener}}"),
    ("CONSUL_HTTP_ADDR", "{{listener}}"),
    ("DOCKER_HOST", "tcp://{{listener}}"),
    ("GCE_METADATA_HOST", "{{listener}}"),
    ("GCE_METADATA_IP", "{{listener}}"),
    ("HTTPS_PROXY", "http://{{listener}}"),
    ("HTTP_PROXY", "http://{{listener}}"),
    ("MSI_ENDPOINT", "http://{{listener}}"),
    ("NOMAD_ADDR", "http://{{listener}}"),
    ("PGHOST", "127.0.0.1"),
    ("PGPORT", "{{port}}"),
    ("VAULT_ADDR", "http://{{listener}}"),
    ("all_proxy", "http://{{listener}}"),
    ("http_proxy", "http://{{listener}}"),
    ("https_proxy", "http://{{listener}}"),
];

/// There is a process for each core, so each needs one thread. Collecting garbage less often
/// saves much of a provider's time.
const GO_RUNTIME: [(&str, &str); 2] = [("GOGC", "200"), ("GOMAXPROCS", "1")];

/// The first host that was asked for since this was last cleared. A request to the listener itself
/// names none, and shows as an empty string.
pub type Asked = watch::Sender<Option<String>>;

/// The place where one provider process at a time runs.
pub struct Isolation {
    /// It has no thread of its own, so it serves the listener only while a call is awaited.
    pub runtime: Runtime,
    /// If set, the provider is confined, and this is its working folder.
    pub confined_to: Option<PathBuf>,
    port: u16,
}

impl Isolation {
    /// With a listener that refuses every request.
    pub fn refusing() -> io::Result<(Self, Asked)> {
        let asked = Asked::new(None);
        let isolation = Self::serving(|listener| refuse_all(listener, asked.clone()))?;
        Ok((isolation, asked))
    }

    pub fn serving<Serving>(serve: impl FnOnce(TcpListener) -> Serving) -> io::Result<Self>
    where
        Serving: Future<Output = ()> + Send + 'static,
    {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let port = listener.local_addr()?.port();
        runtime.spawn(serve(listener));
        Ok(Self {
            runtime,
            confined_to: None,
            port,
        })
    }

    /// `variables` can add to the environment, and cannot undo the isolation.
    pub fn launch(&self, binary: &Binary, variables: &BTreeMap<String, String>) -> Launch {
        let given = variables.iter().map(|(name, it)| (&**name, &**it));
        let given = given.filter(|(name, _)| !name.eq_ignore_ascii_case("no_proxy"));
        let all = GO_RUNTIME.into_iter().chain(given).chain(REDIRECTED);
        let mut launch = Launch::new(binary.clone(), Environment::Empty);
        launch.variables = all
            .map(|(name, value)| (name.into(), self.expand(value).into()))
            .collect();
        launch.sandbox = self.confined_to.as_ref().map(|_| Sandbox::default());
        launch.folder.clone_from(&self.confined_to);
        launch
    }

    /// Fills in `{{listener}}` and `{{port}}`.
    pub fn expand(&self, text: &str) -> String {
        text.replace("{{listener}}", "127.0.0.1:{{port}}")
            .replace("{{port}}", &self.port.to_string())
    }
}

async fn refuse_all(listener: TcpListener, asked: Asked) {
    while let Ok((socket, _)) = listener.accept().await {
        tokio::spawn(refuse(socket, asked.clone()));
    }
}

async fn refuse(mut socket: TcpStream, asked: Asked) -> io::Result<()> {
    let mut head = vec![0; 16 << 10];
    let length = socket.read(&mut head).await?;
    let host = proxied_host(&String::from_utf8_lossy(&head[..length])).unwrap_or_default();
    asked.send_modify(|first| _ = first.get_or_insert(host));
    socket.write_all(REFUSAL).await
}

/// The host in `CONNECT host:443` or `GET http://host/path`.
fn proxied_host(head: &str) -> Option<String> {
    let mut words = head.split(' ');
    let authority = match (words.next()?, words.next()?) {
        ("CONNECT", authority) => authority,
        (_, url) => url.strip_prefix("http://")?,
    };
    Some(authority.split([':', '/']).next()?.to_lowercase())
}
