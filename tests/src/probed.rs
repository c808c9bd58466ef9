//! Running `codegen probe` on the real providers that `tests/with-tools` installs.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::tofu::plugin_dir;
use crate::{Project, program, succeed};

/// The command line that probes a provider's types into `facts.json`. No glob means all of them.
pub fn line(provider: &str, globs: &[&str]) -> String {
    let globs: String = globs.iter().map(|it| format!(" --resource {it}")).collect();
    format!(
        "probe --source hashicorp/{provider} --plugin-dir {} --out facts.json{globs}",
        plugin_dir()
    )
}

/// A project that holds `facts.json`.
pub fn probed(provider: &str, globs: &[&str]) -> Project {
    let project = Project::empty();
    project
        .run(&line(provider, globs).replace("--out ", "--out @"))
        .ok();
    project
}

/// The facts by resource type.
pub fn facts(project: &Project, path: &str) -> Value {
    serde_json::from_str::<Value>(&project.read(path)).unwrap()["resources"].take()
}

/// Probes under `strace`, with credentials and addresses in the environment, and checks that the
/// provider sees none of them and connects to nothing but its listener. It runs in a network
/// namespace, so that a failure reaches nothing. Returns the number of connections.
pub fn assert_isolated(provider: &str, globs: &[&str]) -> usize {
    const CANARY: &str = "canary";
    let project = Project::empty();
    let mut command = Command::new("unshare");
    command
        .args(["-rn", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"])
        .args("strace -f -v -s 200 --seccomp-bpf -e trace=connect,execve -o trace".split(' '))
        .arg(program("codegen"))
        .args(line(provider, globs).split(' '))
        .current_dir(project.path(""));
    for name in [
        "AWS_PROFILE",
        "GOOGLE_CREDENTIALS",
        "HOME",
        "KUBECONFIG",
        "PGPASSWORD",
        "VAULT_TOKEN",
    ] {
        command.env(name, project.path(CANARY));
    }
    for name in [
        "AWS_ENDPOINT_URL",
        "CONSUL_HTTP_ADDR",
        "HTTPS_PROXY",
        "VAULT_ADDR",
    ] {
        command.env(name, format!("http://127.0.0.1:1/{CANARY}"));
    }
    succeed(&mut command);

    let trace = project.read("trace");
    let starts = trace.lines().filter(|it| it.contains("execve(")).skip(1);
    let mut listeners = BTreeSet::new();
    for start in starts {
        assert!(!start.contains(CANARY), "{start}");
        if let Some((_, rest)) = start.split_once("\"HTTPS_PROXY=http://127.0.0.1:") {
            let port = rest.split('"').next().unwrap();
            listeners.insert(format!("htons({port}), sin_addr=inet_addr(\"127.0.0.1\")"));
        }
    }
    assert!(!listeners.is_empty(), "no provider was started");
    let connections = trace
        .lines()
        .filter(|it| it.contains("connect(") && !it.contains("/tfplugin"));
    let checked =
        connections.inspect(|line| assert!(listeners.iter().any(|it| line.contains(it)), "{line}"));
    checked.count()
}
