//! The speed of `provider plan` and `provider import`. See docs/performance.md.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use e2e::running::{Generated, Object, Profile, Rights, Stage, Things, draft, isolated};
use e2e::tofu::{module, plugin_dir, tofu};
use e2e::{Project, assert_contains, succeed};
use serde_json::{Value, json};

const OBJECTS: usize = 1000;

/// `PROFILE=dev` spares the release build, and gives upper bounds.
fn generated() -> &'static Generated {
    static RELEASE: LazyLock<Generated> = LazyLock::new(|| {
        Generated::new("commands", Profile::Release, |mappings| {
            draft(mappings, "restapi", &[]);
            draft(
                mappings,
                "postgresql",
                &["postgresql_grant", "postgresql_role"],
            );
        })
    });
    match std::env::var("PROFILE").as_deref() {
        Ok("dev") => Generated::standard(),
        _ => &RELEASE,
    }
}

/// In seconds, of three runs. Each must print these words.
fn median_time(command: &mut Command, words: &str) -> f64 {
    let mut times = [(); 3].map(|()| {
        let start = Instant::now();
        let output = command.output().unwrap();
        let time = start.elapsed().as_secs_f64();
        let printed = [output.stdout, output.stderr].concat();
        assert_contains(&String::from_utf8_lossy(&printed), &[words]);
        time
    });
    times.sort_by(f64::total_cmp);
    times[1]
}

fn thing(number: usize, colour: &str) -> String {
    json!({ "name": format!("o{number}"), "colour": colour }).to_string()
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_plan_for_one_changed_manifest() {
    let (stage, things) = (Stage::new(generated(), Rights::Generated), Things::start());
    let replica = stage.start("--service=restapi-core --poll=1h");
    let space = stage.space("bench");
    let configuration = json!({ "configuration": things.configuration() });
    space.create("restapi:ClusterProviderConfig", "default", configuration);
    let manifest = |number, colour| {
        let fields = json!({ "path": "/things", "data": thing(number, colour), "ignoreServerAdditions": true });
        space.manifest(
            "restapi_object",
            &format!("o{number}"),
            json!({ "forProvider": fields }),
        )
    };
    let project = Project::empty();
    for number in 0..OBJECTS {
        space.submit("restapi_object", manifest(number, "red"));
        let edited = manifest(number, if number == 0 { "blue" } else { "red" });
        project.write(&format!("o{number}.json"), edited.to_string());
    }
    let all = generated().kind("restapi_object").path_of_all();
    while !stage.api.items(&all).iter().all(Object::is_ready) {
        std::thread::sleep(Duration::from_secs(2));
    }
    drop(replica);
    let [one, whole] = ["o0.json", ""].map(|path| {
        median_time(
            stage.plan_command().arg("-f").arg(project.path(path)),
            ": 1 to update.",
        )
    });

    let provider =
        json!({ "uri": things.url, "write_returns_object": true, "rate_limit": 100_000 });
    let block = |number| {
        let body = json!({ "path": "/things", "data": thing(number, "red"), "ignore_server_additions": true });
        (format!("o{number}"), body)
    };
    let blocks: Value = (0..OBJECTS).map(block).collect();
    let file =
        json!({ "provider": { "restapi": provider }, "resource": { "restapi_object": blocks } });
    let project = module("restapi", "3.0.0", file);
    succeed(&mut tofu(&project.path(""), "apply -auto-approve"));
    let [before, after] = ["red", "blue"].map(|it| json!(thing(0, it)).to_string());
    project.edit("main.tf.json", &before, &after);
    let theirs = median_time(
        &mut tofu(&project.path(""), "plan -no-color"),
        "1 to change",
    );
    for (work, ours) in [
        ("one changed manifest", one),
        ("all manifests, of which one changed", whole),
    ] {
        println!(
            "\n| `plan` of {work}, among 1,000 objects | {ours:.2} s | tofu {theirs:.2} s: {:.1}× more |",
            theirs / ours
        );
    }
}

/// Half are roles with a password, and half are grants that refer to those.
fn state_of(resources: usize) -> Value {
    let block = |r#type: &str, dependencies: &[&str], attributes: &dyn Fn(String) -> Value| {
        let instance = |index| json!({ "index_key": index, "attributes": attributes(format!("n{index}")), "dependencies": dependencies });
        json!({
            "mode": "managed",
            "type": r#type,
            "name": "app",
            "provider": r#"provider["registry.terraform.io/hashicorp/postgresql"]"#,
            "instances": Value::from_iter((0..resources / 2).map(instance)),
        })
    };
    let role = |name| json!({ "id": name, "name": name, "login": true, "password": format!("the secret of {name}") });
    let grant = |name| json!({ "id": name, "role": name, "database": "app", "object_type": "database", "privileges": ["CONNECT"] });
    let blocks = [
        block("postgresql_role", &[], &role),
        block("postgresql_grant", &["postgresql_role.app"], &grant),
    ];
    json!({ "version": 4, "resources": blocks })
}

/// Its seconds, and its peak of memory in megabytes.
fn import(resources: usize) -> [f64; 2] {
    let project = Project::empty();
    project.write("state", state_of(resources).to_string());
    let mut command = isolated(&generated().binary, &project.path(""));
    command
        .args([
            "import",
            "state",
            "--into=bench",
            "--secrets-file=secrets",
            "--service=postgresql-core",
        ])
        .env("PLUGIN_DIR", plugin_dir())
        .stdout(fs::File::create(project.path("manifests")).unwrap())
        .stderr(Stdio::null());
    let (start, mut child, mut peak) = (Instant::now(), command.spawn().unwrap(), 0.0);
    // The peak that `wait4` gives would include this process's own, from before the child's `exec`.
    let read_peak = |id: u32| {
        let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
        let size = status.lines().find_map(|it| it.strip_prefix("VmHWM:"))?;
        size.split_whitespace().next()?.parse::<f64>().ok()
    };
    while child.try_wait().unwrap().is_none() {
        peak = read_peak(child.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    let time = start.elapsed().as_secs_f64();
    assert!(child.wait().unwrap().success());
    assert_eq!(
        project.read("manifests").matches("roleRef:").count(),
        resources / 2
    );
    [time, peak * 1024.0 / 1e6]
}

#[test]
#[ignore = "needs tests/provider/run"]
fn an_import_at_ten_times_the_size() {
    let [[small_time, small_memory], [time, memory]] = [OBJECTS, 10 * OBJECTS].map(|resources| {
        let mut runs = [(); 3].map(|()| import(resources));
        runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        runs[1]
    });
    println!(
        "\n| `import` of 10,000 resources | {time:.2} s and {memory:.0} MB | 1,000 take {small_time:.2} s and {small_memory:.0} MB: {:.1}× and {:.1}× |",
        time / small_time,
        memory / small_memory
    );
}
