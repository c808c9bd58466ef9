//! The command line. Where upjet's providers have a flag, this has the same.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ArgAction::Set;
use clap::builder::BoolishValueParser;
use clap::{Parser, value_parser};
use k8s_openapi::jiff::SignedDuration;

#[derive(Clone, Debug, Parser)]
pub struct Options {
    /// The folder that holds the Terraform provider, or its binary
    #[arg(long, global = true, env = "PLUGIN_DIR", value_name = "DIR")]
    pub plugin_dir: Option<PathBuf>,
    /// A further file or folder that the processes of cluster configurations may read; may be repeated
    #[arg(long = "provider-file", global = true, value_name = "PATH")]
    pub provider_files: Vec<PathBuf>,
    /// Only check that --plugin-dir has the Terraform providers, and exit
    #[arg(long)]
    pub check_plugins: bool,
    /// Install or update the CRDs at the start
    #[arg(long)]
    pub install_crds: bool,
    /// The namespace for state and the Lease [default: the kubeconfig's; for a command, that of deploy/]
    #[arg(long, global = true, env = "POD_NAMESPACE", value_name = "NS")]
    pub namespace: Option<String>,
    /// Reconcile only this service's kinds; may be repeated
    #[arg(long = "service", global = true, value_name = "NAME")]
    pub services: Vec<String>,
    /// Let an object take over a resource that has its name, as after a cluster was lost
    #[arg(long, global = true)]
    pub adopt_existing: bool,
    /// Let a Ref or Selector name another namespace
    #[arg(long, global = true)]
    pub cross_namespace_references: bool,

    /// How often each resource is checked for drift
    #[arg(long, default_value = "10m", value_parser = period, value_name = "DURATION")]
    pub poll: Duration,
    /// The longest time for which any object goes unchecked
    #[arg(long, short, default_value = "1h", value_parser = period, value_name = "DURATION")]
    pub sync: Duration,
    /// Reconciles per second over all kinds, in bursts of up to ten times as many
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..), value_name = "N")]
    pub max_reconcile_rate: u32,
    /// Reconciles at once, not counting those that have run for two seconds
    #[arg(long, global = true, default_value_t = 20, value_parser = value_parser!(u16).range(1..), value_name = "N")]
    pub workers: u16,
    /// How long a new resource may read as absent before it counts as gone
    #[arg(long, default_value = "30s", value_parser = duration, value_name = "DURATION")]
    pub creation_grace_period: Duration,
    /// Provider processes at once
    #[arg(long, default_value_t = 32, value_parser = value_parser!(u16).range(1..), value_name = "N")]
    pub max_provider_processes: u16,
    /// The memory of provider processes above which idle ones are ended before another starts. One that has grown by a quarter of it is replaced
    #[arg(long, default_value_t = 2048, value_name = "MEGABYTES")]
    pub max_provider_memory: u32,
    /// How long a create, update or delete may take, unless its mapping gives it longer
    #[arg(long, default_value = "4h", value_parser = period, value_name = "DURATION")]
    pub apply_timeout: Duration,
    /// The age at which a provider process is replaced
    #[arg(long, default_value = "10m", value_parser = period, value_name = "DURATION")]
    pub max_provider_age: Duration,
    /// How long a provider process may go unused before it is ended
    #[arg(long, default_value = "2m", value_parser = period, value_name = "DURATION")]
    pub max_provider_idle: Duration,
    /// How long applies may go on after SIGTERM, before they are asked to stop
    #[arg(long, default_value = "20s", value_parser = duration, value_name = "DURATION")]
    pub shutdown_grace_period: Duration,

    /// Reconcile only while holding a Lease
    #[arg(long, short, env = "LEADER_ELECTION", action = Set, value_parser = BoolishValueParser::new())]
    #[arg(default_value = "false", default_missing_value = "true", num_args = 0..=1, value_name = "BOOL")]
    pub leader_election: bool,
    /// How long the Lease outlasts its holder
    #[arg(long, default_value = "60s", value_parser = period, value_name = "DURATION")]
    pub leader_election_lease_duration: Duration,
    /// Where /metrics is served; 0 turns it off
    #[arg(long, env = "METRICS_BIND_ADDRESS", default_value = ":8080", value_parser = bind, value_name = "ADDRESS")]
    pub metrics_bind_address: Bind,
    /// Where /healthz and /readyz are served; 0 turns them off
    #[arg(long, env = "HEALTH_PROBE_BIND_ADDRESS", default_value = ":8081", value_parser = bind, value_name = "ADDRESS")]
    pub health_probe_bind_addr: Bind,
    /// Where the conversion webhook is served, if a kind needs it: a port, or IP:PORT
    #[arg(long, env = "WEBHOOK_PORT", default_value = "9443", value_parser = port, value_name = "PORT")]
    pub webhook_port: Bind,
    /// The folder with the webhook's tls.crt and tls.key [default: Crossplane's, or a self-signed pair]
    #[arg(long, env = "CERTS_DIR", value_name = "DIR")]
    pub certs_dir: Option<PathBuf>,
    /// Where --install-crds points the CRDs [default: the Service in deploy/; outside a cluster, 127.0.0.1]
    #[arg(long, value_name = "URL")]
    pub webhook_url: Option<http::Uri>,
    /// Log each reconcile
    #[arg(long, short, global = true)]
    pub debug: bool,

    /// Accepted for upjet's sake: policies are always honoured.
    #[arg(long, hide = true, value_parser = ["true"], default_missing_value = "true", num_args = 0..=1)]
    enable_management_policies: Option<String>,
    /// Accepted for upjet's sake: the gauges are counted at each scrape.
    #[arg(long, hide = true, value_parser = duration)]
    poll_state_metric: Option<Duration>,
}

impl Options {
    pub fn plugin_folder(&self) -> Result<&Path, &'static str> {
        let missing = "name the folder that holds the Terraform provider with --plugin-dir";
        self.plugin_dir.as_deref().ok_or(missing)
    }

    /// How many reconciles may be under way, slow ones included.
    pub fn most_reconciles(&self) -> usize {
        const SLOW_PER_WORKER: usize = 25;
        usize::from(self.workers) * SLOW_PER_WORKER
    }
}

/// Where a server listens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bind {
    Off,
    /// Every address of the machine.
    Port(u16),
    At(SocketAddr),
}

/// Reads a duration as Go writes it, such as `1h30m`.
pub fn duration(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
    let signed = text.parse::<SignedDuration>().ok();
    let parsed = signed.and_then(|signed| Duration::try_from(signed).ok());
    parsed
        .filter(|parsed| *parsed <= LONGEST)
        .ok_or_else(|| "expected a duration of up to a year, such as 30s, 10m or 1h".into())
}

fn period(text: &str) -> Result<Duration, String> {
    match duration(text)? {
        Duration::ZERO => Err("it must be longer than zero".into()),
        period => Ok(period),
    }
}

fn port(text: &str) -> Result<Bind, String> {
    text.parse().map(Bind::Port).or_else(|_| bind(text))
}

fn bind(text: &str) -> Result<Bind, String> {
    let parsed = match text.strip_prefix(':') {
        _ if text == "0" => Some(Bind::Off),
        Some(port) => port.parse().ok().map(Bind::Port),
        None => {
            let numeric = text.replace("localhost", "127.0.0.1");
            numeric.parse().ok().map(Bind::At)
        }
    };
    parsed.ok_or_else(|| "expected :PORT, IP:PORT or 0".into())
}
