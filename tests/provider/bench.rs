//! The provider against tofu, in one run. See docs/performance.md.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use e2e::running::{
    Generated, Http, Moto, Profile, Replica, Rights, Space, Stage, Things, becomes, draft,
};
use e2e::tofu::{module, plugin_dir, tofu};
use e2e::{Project, codegen, read, repository};
use serde_json::{Value, json};
use wait4::Wait4;

use crate::cloud::{self, Module};

const KINDS: usize = 1017;
const TICKS_PER_SECOND: f64 = 100.0;
/// No object is polled while a burst is timed.
const FLAGS: &str = "--poll=1h";

/// 1,016 kinds of AWS, and restapi's one.
static LARGE: LazyLock<Generated> =
    LazyLock::new(|| Generated::new("large", profile(), |it| draft_kinds(it, KINDS)));

/// `PROFILE=dev` spares the release build, and gives upper bounds.
fn profile() -> Profile {
    match std::env::var("PROFILE").as_deref() {
        Ok("dev") => Profile::Debug,
        _ => Profile::Release,
    }
}

/// AWS is not probed, which would take minutes and changes nothing that is measured.
fn draft_kinds(mappings: &std::path::Path, count: usize) {
    let folder = Project::empty();
    let [schema, aws] =
        [folder.path("aws.json"), mappings.join("aws")].map(|it| it.display().to_string());
    let source = "registry.terraform.io/hashicorp/aws";
    codegen(&[
        "schema",
        "--source",
        source,
        "--plugin-dir",
        &plugin_dir(),
        "--out",
        &schema,
    ])
    .ok();
    let snapshot: Value = serde_json::from_str(&folder.read("aws.json")).unwrap();
    let all = snapshot["provider_schemas"][source]["resource_schemas"]
        .as_object()
        .unwrap();
    let mut types = vec!["aws_vpc", "aws_cloudwatch_log_group"];
    let others = all
        .keys()
        .map(String::as_str)
        .filter(|name| !types.contains(name));
    types.extend(others.take(count - 3).collect::<Vec<_>>());
    let mut args = vec![
        "init",
        "--schema",
        &schema,
        "--name",
        "aws",
        "--mappings",
        &aws,
    ];
    args.extend(types.iter().flat_map(|name| ["--resource", name]));
    codegen(&args).ok();
    draft(mappings, "restapi", &[]);
}

fn row(work: &str, ours: String, against: String) {
    println!("\n| {work} | {ours} | {against} |");
}

struct Cost {
    wall: f64,
    /// With that of the children that it waited for.
    cpu: f64,
}

fn cost(command: &mut Command) -> Cost {
    let start = Instant::now();
    let usage = command
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
        .wait4()
        .unwrap();
    assert!(usage.status.success(), "{command:?}");
    let cpu = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    Cost {
        wall: start.elapsed().as_secs_f64(),
        cpu,
    }
}

fn cpu_of(ids: &[u32]) -> f64 {
    let ticks = |id: &u32| {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap();
        let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
        fields
            .skip(11)
            .take(2)
            .map(|it| it.parse::<f64>().unwrap())
            .sum::<f64>()
    };
    ids.iter().map(ticks).sum::<f64>() / TICKS_PER_SECOND
}

/// The resident memory of the whole pod, and the part of it that no file backs.
fn memory_of(replica: &Replica) -> String {
    format!(
        "{:.0} MB, of which {:.0} anonymous; without the Terraform provider {:.0} MB",
        replica.memory_of_the_pod("VmRSS"),
        replica.memory_of_the_pod("RssAnon"),
        replica.memory("VmRSS"),
    )
}

/// The requests that the API server has had for objects, and the writes among them.
fn requests(stage: &Stage) -> [f64; 2] {
    let metrics = stage.server.kubectl("get --raw /metrics", "").unwrap();
    let is_ours = |line: &&str| {
        let parts = [
            ".example.org",
            r#"resource="secrets""#,
            r#"resource="events""#,
        ];
        line.starts_with("apiserver_request_total") && parts.iter().any(|it| line.contains(it))
    };
    let count = |verbs: &[&str]| {
        let has_verb = |line: &&str| {
            verbs
                .iter()
                .any(|it| line.contains(&format!("verb=\"{it}\"")))
        };
        metrics
            .lines()
            .filter(is_ours)
            .filter(has_verb)
            .map(sample_of)
            .sum::<f64>()
    };
    let writes = count(&["POST", "PUT", "PATCH", "APPLY", "DELETE"]);
    [writes + count(&["GET", "LIST"]), writes]
}

fn sample_of(line: &str) -> f64 {
    line.rsplit(' ').next().unwrap().parse().unwrap()
}

/// The sum of the samples whose lines start so.
fn metric(metrics: &Http, start: &str) -> f64 {
    let text = metrics.get("/metrics").unwrap();
    let lines = text
        .as_str()
        .unwrap()
        .lines()
        .filter(|line| line.starts_with(start));
    lines.map(sample_of).sum()
}

fn wait_until_ready(replica: &Replica, count: usize) {
    let metrics = replica.endpoint("--metrics-bind-address");
    while metric(&metrics, "crossplane_managed_resource_ready{") < count as f64 {
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// With no gateway in between.
fn start(stage: &Stage, aws_url: &str, flags: &str) -> Replica {
    let mut command = stage.command(&stage.generated.binary);
    command
        .args(FLAGS.split(' '))
        .args(flags.split_whitespace());
    cloud::point_at(
        command.env("KUBECONFIG", stage.direct_kubeconfig()),
        aws_url,
    );
    let replica = stage.spawn(&mut command);
    while !replica.log().contains("reconciling") {
        std::thread::sleep(Duration::from_secs(1));
    }
    replica
}

/// A cluster with the CRDs of these kinds alone.
fn stage_with(kinds: &[&str]) -> Stage {
    let stage = Stage::new(&LARGE, Rights::Generated);
    for kind in kinds {
        let provider = kind.split('_').next().unwrap();
        for key in [
            kind.to_string(),
            format!("{provider}:ClusterProviderConfig"),
            format!("{provider}:ProviderConfigUsage"),
        ] {
            stage
                .server
                .kubectl("apply --server-side -f -", &read(&LARGE.kind(&key).crd))
                .unwrap();
        }
    }
    stage
}

fn create_all(space: &Space, kind: &str, count: usize, fields: impl Fn(usize) -> Value) {
    for number in 0..count {
        space.create(
            kind,
            &format!("o{number}"),
            json!({ "forProvider": fields(number) }),
        );
    }
}

fn thing(number: usize) -> Value {
    let data = json!({ "name": format!("o{number}") }).to_string();
    json!({ "path": "/things", "data": data, "ignoreServerAdditions": true })
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_reconcile_with_no_change() {
    const OBJECTS: usize = 10;
    let (stage, moto) = (stage_with(&["aws_vpc"]), Moto::start());
    let replica = start(&stage, &moto.url, "--sync=1s");
    let space = stage.space("bench");
    cloud::configure(&space);
    create_all(
        &space,
        "aws_vpc",
        OBJECTS,
        |_| json!({ "cidrBlock": "10.1.0.0/16" }),
    );
    wait_until_ready(&replica, OBJECTS);
    let metrics = replica.endpoint("--metrics-bind-address");
    let sample = || {
        let reconciles = metric(&metrics, "controller_runtime_reconcile_total");
        [
            reconciles,
            cpu_of(&[replica.id()]),
            cpu_of(&replica.provider_processes()),
        ]
    };
    let before = sample();
    std::thread::sleep(Duration::from_secs(40));
    let after = sample();
    let [reconciles, own, provider] = [0, 1, 2].map(|index| after[index] - before[index]);
    let [own, provider] = [own, provider].map(|cpu| cpu / reconciles * 1000.0);
    row(
        "Memory of a pod that polls VPCs",
        memory_of(&replica),
        String::new(),
    );
    drop(replica);

    let module = Module::new(
        &moto,
        json!({ "aws_vpc": { "a": { "cidr_block": "10.1.0.0/16" } } }),
    );
    let mut applies = [(); 4].map(|()| cost(&mut module.tofu("apply -auto-approve")).cpu);
    // The first one creates.
    applies[1..].sort_by(f64::total_cmp);
    let ours = format!(
        "{own:.1} ms of CPU, and {provider:.1} in the provider, over {reconciles} reconciles"
    );
    let ratio = applies[2] * 1000.0 / (own + provider);
    row(
        "A reconcile of a VPC",
        ours,
        format!("tofu {:.2} s: {ratio:.0}× more", applies[2]),
    );
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_thousand_log_groups() {
    let (stage, moto) = (stage_with(&["aws_cloudwatch_log_group"]), Moto::start());
    let replica = start(&stage, &moto.url, "--max-provider-idle=10s");
    let space = stage.space("bench");
    cloud::configure(&space);
    let ours = burst(&stage, &replica, || {
        create_all(&space, "aws_cloudwatch_log_group", 1000, |_| json!({}))
    });
    rest_and_wake(&replica, &space);
    drop((replica, moto));
    let moto = Moto::start();
    let groups = json!({ "aws_cloudwatch_log_group": { "a": { "count": 1000, "name": "o${count.index}" } } });
    let theirs = cost(&mut Module::new(&moto, groups).tofu("apply -auto-approve"));
    row(
        "1,000 log groups on moto",
        ours,
        format!("tofu {:.1} s, with {:.1} s of CPU", theirs.wall, theirs.cpu),
    );
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_thousand_things() {
    let (stage, things) = (stage_with(&["restapi_object"]), Things::start());
    let replica = start(&stage, &things.url, "--service=restapi-core");
    let space = stage.space("bench");
    space.create(
        "restapi:ClusterProviderConfig",
        "default",
        json!({ "configuration": things.configuration() }),
    );
    let ours = burst(&stage, &replica, || {
        create_all(&space, "restapi_object", 1000, thing)
    });
    drop(replica);
    let provider =
        json!({ "uri": things.url, "write_returns_object": true, "rate_limit": 100_000 });
    let object =
        json!({ "count": 1000, "path": "/things", "data": r#"{"name":"o${count.index}"}"# });
    let project = module(
        "restapi",
        "3.0.0",
        json!({ "provider": { "restapi": provider }, "resource": { "restapi_object": { "a": object } } }),
    );
    let theirs = cost(&mut tofu(&project.path(""), "apply -auto-approve"));
    row(
        "1,000 things on a mock",
        ours,
        format!("tofu {:.1} s, with {:.1} s of CPU", theirs.wall, theirs.cpu),
    );
}

/// Reports the pod's memory before and after its process is ended, and the cost of the next one.
fn rest_and_wake(replica: &Replica, space: &Space) {
    let busy = memory_of(replica);
    becomes(|| replica.provider_processes().len(), 0);
    let against = format!("after the burst {busy}");
    row("Memory of an AWS pod at rest", memory_of(replica), against);
    let (start, spec) = (Instant::now(), json!({ "forProvider": {} }));
    space
        .create("aws_cloudwatch_log_group", "waking", spec)
        .ready();
    let (wall, cpu) = (start.elapsed(), cpu_of(&replica.provider_processes()));
    let ours = format!("{wall:.1?}, with {cpu:.1} s of CPU in the provider");
    row("The first create after the rest", ours, String::new());
}

fn burst(stage: &Stage, replica: &Replica, create: impl FnOnce()) -> String {
    let cluster = || cpu_of(&stage.server.process_ids());
    let asked_before = requests(stage);
    let (start, before) = (Instant::now(), cluster());
    create();
    let applied = start.elapsed().as_secs_f64();
    wait_until_ready(replica, 1000);
    let (wall, of_cluster) = (start.elapsed().as_secs_f64(), cluster() - before);
    let asked = requests(stage);
    // The request that makes the object is its user's.
    let [all, writes] = [0, 1].map(|index| (asked[index] - asked_before[index]) / 1000.0 - 1.0);
    format!(
        "{wall:.1} s, of which {applied:.1} to apply; CPU {:.1} s, {:.1} in the provider, {of_cluster:.1} in the API server and etcd; \
         {all:.1} requests an object, of which {writes:.1} write",
        cpu_of(&[replica.id()]),
        cpu_of(&replica.provider_processes()),
    )
}

#[test]
#[ignore = "needs tests/provider/run"]
fn memory_when_idle() {
    let (stage, nowhere) = (stage_with(&[]), Things::start());
    let replica = start(&stage, &nowhere.url, "--install-crds");
    let sockets = || {
        fs::read_dir(format!("/proc/{}/fd", replica.id()))
            .unwrap()
            .count()
    };
    while sockets() < KINDS {
        std::thread::sleep(Duration::from_secs(1));
    }
    std::thread::sleep(Duration::from_secs(10));
    row(
        "Memory, idle with 1,017 kinds",
        memory_of(&replica),
        String::new(),
    );
}

#[test]
#[ignore = "needs tests/provider/run"]
fn memory_with_many_objects() {
    let (stage, things) = (stage_with(&["restapi_object"]), Things::start());
    let replica = start(&stage, &things.url, "--service=restapi-core");
    let space = stage.space("bench");
    space.create(
        "restapi:ClusterProviderConfig",
        "default",
        json!({ "configuration": things.configuration() }),
    );
    create_all(&space, "restapi_object", 10_000, thing);
    wait_until_ready(&replica, 10_000);
    row(
        "Memory with 10,000 objects",
        memory_of(&replica),
        String::new(),
    );
}

#[test]
#[ignore = "needs tests/provider/run"]
fn cold_builds() {
    let [small, large] = [10, KINDS].map(|count| {
        let project = Project::empty();
        draft_kinds(&project.path("mappings"), count);
        project.generate().ok();
        fs::copy(
            repository("Cargo.lock"),
            project.path("out/provider/Cargo.lock"),
        )
        .unwrap();
        let mut cargo = e2e::built::cargo(&project.path("out/provider"));
        cost(
            cargo
                .args(["build", "--quiet"])
                .env("CARGO_TARGET_DIR", project.path("target")),
        )
        .cpu
    });
    row(
        "A cold build of 1,017 kinds",
        format!("{large:.0} s of CPU"),
        format!("10 kinds {small:.0} s: {:.2}×", large / small),
    );
}
