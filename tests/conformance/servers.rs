//! The services, and how tofu and the generated provider are each pointed at one.

use std::any::Any;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

use e2e::api_server::{ApiServer, Process, eventually};
use e2e::ports::reserved_port;
use e2e::running::{Http, Moto, Postgres, Vault, isolated};
use e2e::{read, yaml};
use serde_json::{Value, json};

use crate::bodies::{Attributes, WORLD};
use crate::cloud;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Aws,
    Consul,
    Kubernetes,
    Postgresql,
    Tls,
    Vault,
}

/// A running service that starts empty.
pub struct World {
    pub service: Service,
    /// The provider's block, less the secret.
    pub arguments: Value,
    /// The provider's secret argument, and its value.
    pub secret: Option<(&'static str, String)>,
    address: String,
    _servers: Box<dyn Any>,
}

impl Service {
    pub const ALL: [Self; 6] = [
        Self::Aws,
        Self::Consul,
        Self::Kubernetes,
        Self::Postgresql,
        Self::Tls,
        Self::Vault,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Aws => "aws",
            Self::Consul => "consul",
            Self::Kubernetes => "kubernetes",
            Self::Postgresql => "postgresql",
            Self::Tls => "tls",
            Self::Vault => "vault",
        }
    }

    /// Prints a line of progress, with the seconds since the first.
    pub fn tell(self, text: &str) {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        println!("{:>4} {}: {text}", START.elapsed().as_secs(), self.name());
    }

    pub fn start(self) -> World {
        match self {
            Self::Aws => aws(),
            Self::Consul => consul(),
            Self::Kubernetes => kubernetes(),
            Self::Postgresql => postgresql(),
            Self::Tls => tls(),
            Self::Vault => vault(),
        }
    }
}

impl World {
    /// What bodies can say of it.
    pub fn attributes(&self) -> Attributes {
        let port = self.address.rsplit(':').next();
        let password = self.secret.as_ref().map(|(_, value)| value);
        [(WORLD.into(), json!({ "port": port, "password": password }))].into()
    }

    /// Gives a program that starts the Terraform provider the variables that this needs.
    pub fn point<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        if self.service == Service::Aws {
            cloud::point_at(command, &self.address);
        }
        command
    }
}

fn aws() -> World {
    let moto = Moto::start();
    World {
        service: Service::Aws,
        arguments: json!({ "skip_metadata_api_check": "true", "s3_use_path_style": true, "max_retries": 2 }),
        secret: None,
        address: moto.url.clone(),
        _servers: Box::new(moto),
    }
}

fn consul() -> World {
    const TOKEN: &str = "M4RKER-of-the-master-token";
    let folder = e2e::reaper::folder();
    let [http, server, gossip] = [(); 3].map(|()| reserved_port());
    let settings = json!({
        "disable_update_check": true,
        "primary_datacenter": "dc1",
        "acl": { "enabled": true, "default_policy": "deny", "tokens": { "master": TOKEN, "agent": TOKEN } },
        "ports": { "http": http, "server": server, "serf_lan": gossip, "serf_wan": -1, "dns": -1, "grpc": -1 },
    });
    std::fs::write(folder.path().join("consul.json"), settings.to_string()).unwrap();
    let mut command = isolated("consul", folder.path());
    command
        .args("agent -dev -bind=127.0.0.1 -client=127.0.0.1 -config-file=consul.json".split(' '));
    let process = Process::start(&mut command, &folder.path().join("log"));
    let address = format!("127.0.0.1:{http}");
    let api = Http::new(&format!("http://{address}"), &[("x-consul-token", TOKEN)]);
    eventually(|| api.get("/v1/acl/policies"));
    World {
        service: Service::Consul,
        arguments: json!({ "address": address }),
        secret: Some(("token", TOKEN.into())),
        address,
        _servers: Box::new((process, folder)),
    }
}

/// A second cluster, with all of its controllers and no nodes.
fn kubernetes() -> World {
    let (server, folder) = (ApiServer::start(), e2e::reaper::folder());
    let mut command = isolated("kube-controller-manager", folder.path());
    command.arg("--kubeconfig").arg(server.kubeconfig());
    command.args(["--leader-elect=false", "--secure-port=0"]);
    let controllers = Process::start(&mut command, &folder.path().join("log"));
    eventually(|| server.kubectl("get serviceaccount default", ""));
    let kubeconfig = yaml(&read(&server.kubeconfig()));
    let text = |pointer| kubeconfig.pointer(pointer).and_then(Value::as_str).unwrap();
    let address = text("/clusters/0/cluster/server");
    let authority = read(text("/clusters/0/cluster/certificate-authority").as_ref());
    World {
        service: Service::Kubernetes,
        arguments: json!({ "host": address, "cluster_ca_certificate": authority }),
        secret: Some(("token", text("/users/0/user/token").into())),
        address: address.into(),
        _servers: Box::new((controllers, server, folder)),
    }
}

fn postgresql() -> World {
    let server = Postgres::start();
    World {
        service: Service::Postgresql,
        arguments: server.configuration(),
        secret: Some(("password", Postgres::PASSWORD.into())),
        address: format!("127.0.0.1:{}", server.port),
        _servers: Box::new(server),
    }
}

/// This provider has no server.
fn tls() -> World {
    World {
        service: Service::Tls,
        arguments: json!({}),
        secret: None,
        address: String::new(),
        _servers: Box::new(()),
    }
}

fn vault() -> World {
    let server = Vault::start();
    World {
        service: Service::Vault,
        arguments: json!({ "address": server.url }),
        secret: Some(("token", Vault::TOKEN.into())),
        address: server.url.clone(),
        _servers: Box::new(server),
    }
}
