//! Rehearsing creates: what is learned of real providers, and that nothing gets out of the sandbox.

use std::fs;
use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use e2e::probed::{facts, line, probed};
use e2e::running::{is_root, reachable};
use e2e::tofu::plugin_dir;
use e2e::upjet::{Checkout, Kind};
use e2e::{Project, assert_contains, program, succeed, yaml};

#[test]
#[ignore = "live"]
fn each_sort_of_identity_is_learned() {
    let expected = yaml(
        "vault:
  vault_approle_auth_backend_role: {byId: {id: 'auth/[{{backend}}|approle]/role/{{role_name}}', key: [namespace]}}
  vault_audit_request_header: {byId: {id: '{{name}}', key: [name, namespace], read: plannedState}}
  vault_kv_secret_backend_v2: {byId: {id: '{{mount}}/config', key: [mount, namespace], setting: asks}}
  vault_policy: {byId: {id: '{{name}}', key: [namespace], setting: ifEmpty}}
  vault_password_policy: {byId: {id: '{{name}}', key: [namespace], absence: Vault response was nil}}
  vault_identity_entity_alias: needless
  vault_pki_secret_backend_sign: unchecked
consul:
  consul_keys: {byId: {id: consul, key: [datacenter, namespace, key.path], read: plannedState, setting: ifEmpty}}
  consul_prepared_query: needless
kubernetes:
  kubernetes_config_map_v1: {byId: {id: '{{metadata.namespace}}/{{metadata.name}}'}}
  kubernetes_namespace_v1: {byId: {id: '{{metadata.name}}'}}
dns:
  dns_a_record_set: unchecked
random:
  random_password: needless",
    );
    for (provider, lookups) in expected.as_object().unwrap() {
        let lookups = lookups.as_object().unwrap();
        let types = Vec::from_iter(lookups.keys().map(String::as_str));
        let learned = facts(&probed(provider, &types), "facts.json");
        for (name, lookup) in lookups {
            assert_eq!(learned[name]["lookup"], *lookup, "{name}");
        }
    }
    let local = facts(&probed("local", &["local_file"]), "facts.json");
    for (field, is_file) in [("filename", true), ("source", true), ("content", false)] {
        assert_eq!(
            local["local_file"]["fields"][field]["localFile"] == true,
            is_file,
            "{field}"
        );
    }
}

#[test]
#[ignore = "live"]
fn one_core_and_several_learn_the_same_lookups() {
    let (many, one) = (probed("vault", &[]), Project::empty());
    let mut pinned = Command::new("taskset");
    pinned.args(["-c", "0"]).arg(program("codegen"));
    succeed(
        pinned
            .args(line("vault", &[]).split(' '))
            .current_dir(one.path("")),
    );
    assert!(one.read("facts.json") == many.read("facts.json"));
    assert!(one.read("facts.json").matches("byId").count() > 100);
}

fn random_provider() -> PathBuf {
    let files = walkdir::WalkDir::new(plugin_dir()).into_iter().flatten();
    let mut binaries = files.filter(|it| {
        it.file_name()
            .to_string_lossy()
            .starts_with("terraform-provider-random")
    });
    binaries.next().unwrap().into_path()
}

/// The `random` provider in one file with a script, which runs first when a create is rehearsed.
/// Only then is the working folder another than the temporary one.
fn provider_that_first_runs(project: &Project, script: &str) -> PathBuf {
    let head = format!(
        "#!/bin/sh\nif [ \"$PWD\" != \"$TMPDIR\" ]; then\n{script}\nfi\n\
         sed '1,/^# The binary follows/d' \"$0\" >\"$TMPDIR/real\"\n\
         chmod +x \"$TMPDIR/real\"\nexec \"$TMPDIR/real\"\n# The binary follows.\n"
    );
    project.write(
        "text",
        [head.into_bytes(), fs::read(random_provider()).unwrap()].concat(),
    );
    fs::set_permissions(project.path("text"), fs::Permissions::from_mode(0o755)).unwrap();
    // A file that this process wrote cannot be run while another test's child has it open.
    let path = project.path("terraform-provider-random");
    succeed(Command::new("cp").arg(project.path("text")).arg(&path));
    path
}

fn probe(project: &Project, provider: &Path) -> e2e::Run {
    let provider = provider.display();
    project
        .run(&format!(
            "probe --source {provider} --resource random_pet --out @facts.json"
        ))
        .ok()
}

#[test]
#[ignore = "live"]
fn a_rehearsal_reaches_nothing_but_the_listener_and_writes_only_its_own_folder() {
    let project = Project::empty();
    let [near, other] = ["127.0.0.1:0", "127.0.0.2:0"].map(|it| TcpListener::bind(it).unwrap());
    let datagrams = UdpSocket::bind("127.0.0.1:0").unwrap();
    let socket = UnixListener::bind(project.path("socket")).unwrap();
    project.write("secret", "");
    let attempts = format!(
        r#"reach() {{ perl -MIO::Socket -e "exit !($1)" 2>/dev/null && echo reached; }}
        reach 'IO::Socket::INET->new("{near}")'
        reach 'IO::Socket::INET->new("{other}")'
        reach 'IO::Socket::UNIX->new("{folder}/socket")'
        reach 'open(F, "<", "{folder}/secret")'
        reach 'open(F, ">", "{folder}/written")'
        reach 'open(F, ">", "{temporary}/written-by-a-rehearsal") && unlink("{temporary}/written-by-a-rehearsal")'
        reach 'IO::Socket::INET->new(PeerAddr => "{datagrams}", Proto => "udp")->send("x")' >/dev/null"#,
        near = near.local_addr().unwrap(),
        other = other.local_addr().unwrap(),
        datagrams = datagrams.local_addr().unwrap(),
        folder = project.path("").display(),
        temporary = std::env::temp_dir().display(),
    );
    // The provider starts only if it reaches the listener, and not the same port at another address.
    let script = format!(
        r#"[ -z "$({attempts}
        reach "IO::Socket::INET->new('127.0.0.2:$PGPORT')")" ] || exit 1
        perl -MIO::Socket -e "exit !IO::Socket::INET->new('127.0.0.1:$PGPORT')" || exit 1"#
    );
    let arrivals = || {
        let has_come = |outcome: std::io::Result<()>| match outcome {
            Err(error) if error.kind() == ErrorKind::WouldBlock => false,
            outcome => outcome.map(|()| true).unwrap(),
        };
        [
            has_come(
                near.set_nonblocking(true)
                    .and_then(|()| near.accept())
                    .map(drop),
            ),
            has_come(
                other
                    .set_nonblocking(true)
                    .and_then(|()| other.accept())
                    .map(drop),
            ),
            has_come(
                socket
                    .set_nonblocking(true)
                    .and_then(|()| socket.accept())
                    .map(drop),
            ),
            has_come(
                datagrams
                    .set_nonblocking(true)
                    .and_then(|()| datagrams.recv(&mut [0]))
                    .map(drop),
            ),
            project.path("written").exists(),
        ]
    };

    let run = probe(&project, &provider_that_first_runs(&project, &script));
    assert_eq!(
        facts(&project, "facts.json")["random_pet"]["lookup"],
        "needless",
        "{}",
        run.err
    );
    assert_eq!(arrivals(), [false; 5]);

    // Outside the sandbox, each attempt gets through.
    let (said, _) = succeed(Command::new("sh").args(["-c", &attempts]));
    assert_eq!((said.lines().count(), arrivals()), (6, [true; 5]));
}

#[test]
#[ignore = "live"]
fn without_a_rehearsal_the_earlier_lookups_stay_and_a_warning_says_so() {
    let project = Project::empty();
    probe(&project, &provider_that_first_runs(&project, ":"));
    let rehearsed = project.read("facts.json");
    let provider = provider_that_first_runs(&project, "exit 1");
    assert_contains(&probe(&project, &provider).err, &["were not rehearsed"]);
    assert_eq!(project.read("facts.json"), rehearsed);

    fs::remove_file(project.path("facts.json")).unwrap();
    probe(&project, &provider);
    assert!(rehearsed.contains("lookup") && !project.read("facts.json").contains("lookup"));
}

/// Runs `codegen` in the project's folder, and gives what it said.
fn run_without_privileges(project: &Project, line: &str) -> String {
    succeed(
        Command::new("chmod")
            .args(["-R", "a+rwX"])
            .arg(project.path("")),
    );
    let mut command = Command::new("setpriv");
    command.args(["--inh-caps=-all", "--ambient-caps=-all"]);
    if is_root() {
        command.args(["--reuid=65534", "--regid=65534", "--clear-groups"]);
    }
    command.arg(reachable(&program("codegen"), &project.path("")));
    command.args(line.split(' ')).current_dir(project.path(""));
    String::from_utf8(command.output().unwrap().stderr).unwrap()
}

#[test]
#[ignore = "live"]
fn a_user_without_privileges_rehearses_too() {
    let project = Project::empty();
    let (from, to) = (plugin_dir(), project.path("plugins"));
    let copy = to.join(random_provider().strip_prefix(from).unwrap());
    fs::create_dir_all(copy.parent().unwrap()).unwrap();
    succeed(Command::new("cp").arg(random_provider()).arg(copy));
    let schema = serde_json::from_str(&e2e::read(&e2e::repository("mappings/random/schema.json")));
    let kinds = vec![Kind::new("random_pet", "core", "Pet")];
    let checkout = Checkout {
        version: "3.9.0".into(),
        ..Checkout::new("random", schema.unwrap(), kinds)
    };
    checkout.write(&project);
    for (line, file) in [
        (
            "probe --source hashicorp/random --resource random_pet --out facts.json",
            "facts.json",
        ),
        ("takeover checkout", "mappings/facts.json"),
    ] {
        let said = run_without_privileges(&project, &format!("{line} --plugin-dir plugins"));
        assert!(project.path(file).exists(), "{said}");
        assert_eq!(
            facts(&project, file)["random_pet"]["lookup"],
            "needless",
            "{said}"
        );
    }
}

#[test]
#[ignore = "live"]
fn only_the_same_providers_facts_are_replaced() {
    let project = probed("random", &["random_pet"]);
    let probe = |provider| project.run(&line(provider, &[]).replace("--out ", "--out @"));
    probe("random").ok();
    let randoms = project.read("facts.json");
    let of_shorter_name = randoms.replace("hashicorp/random", "hashicorp/tl");
    for (text, fault) in [
        (
            &*randoms,
            "holds the facts of registry.terraform.io/hashicorp/random",
        ),
        (
            &*of_shorter_name,
            "holds the facts of registry.terraform.io/hashicorp/tl",
        ),
        ("Some notes.\n", "is not a file that `codegen probe` wrote"),
        (
            r#"{"format": 1, "next": "v2"}"#,
            "is not a file that `codegen probe` wrote",
        ),
    ] {
        project.write("facts.json", text);
        probe("tls").fails_with(&[fault]);
        assert_eq!(project.read("facts.json"), text);
    }
}
