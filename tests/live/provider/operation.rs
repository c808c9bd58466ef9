//! Running the program: under Crossplane, as replicas, across releases and with hooks.

use std::process::Command;

use e2e::running::{Fault, Generated, Rights, Stage, becomes};
use e2e::{Project, assert_contains, read, repository, succeed};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Scene, spec, thing, with};

/// User 2000, no arguments, no right to CRDs or to deleting, and CRDs that come after the pod.
#[test]
#[ignore = "needs tests/with-tools"]
fn it_runs_as_a_crossplane_package() {
    let scene = Scene::new(Rights::Crossplane);
    let (stage, generated) = (&scene.stage, scene.stage.generated);
    let mut command = stage.command_as(2000);
    command.envs([
        ("PROVIDER_NAME", "provider"),
        ("REVISION_NAME", "provider-1"),
        ("REVISION_UID", "1"),
    ]);
    command.envs([
        ("TLS_SERVER_CERTS_DIR", "/tls/server"),
        ("TLS_CLIENT_CERTS_DIR", "/tls/client"),
    ]);
    let replica = stage.spawn(&mut command);
    replica.logs("reconciling");
    assert_eq!(
        replica
            .endpoint("--health-probe-bind-addr")
            .get("/readyz")
            .unwrap(),
        "ok"
    );

    let (package, _) = succeed(Command::new("sh").arg(generated.out.join("package/assemble.sh")));
    let documents =
        serde_yaml::Deserializer::from_str(&package).map(|it| Value::deserialize(it).unwrap());
    let documents: Vec<_> = documents.collect();
    assert_eq!(
        [&documents[0]["apiVersion"], &documents[0]["kind"]],
        ["meta.pkg.crossplane.io/v1", "Provider"]
    );
    assert_eq!(documents.len(), 1 + generated.kinds().len());
    for crd in &documents[1..] {
        assert_ne!(crd["spec"]["conversion"]["strategy"], "Webhook");
        stage
            .api
            .send(
                "POST",
                "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                crd,
            )
            .unwrap();
    }

    let space = stage.space("app");
    let config = space.create(
        "postgresql:ClusterProviderConfig",
        "default",
        scene.postgres_config(&space),
    );
    let fields =
        json!({ "name": "app", "passwordSecretRef": space.set_secret("password", "M4RKER-app") });
    let role = space.create(
        "postgresql_role",
        "a",
        with(
            spec(fields),
            "writeConnectionSecretToRef",
            json!({ "name": "out" }),
        ),
    );
    role.ready();
    assert_eq!(
        space.secret("out").entry("attribute.password"),
        "M4RKER-app"
    );
    assert!(role.events().contains(&"CreatedExternalResource".into()));
    role.delete().gone();
    config.delete().gone();
    assert_eq!(scene.postgres.role("app", "1"), "");
    stage.assert_no_leak(&replica);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn one_replica_leads_and_hands_over() {
    let scene = Scene::new(Rights::Generated);
    let (stage, generated) = (&scene.stage, scene.stage.generated);
    let flags = [
        "--leader-election",
        "--service=restapi-core",
        "--install-crds",
    ];
    let mut first = stage.start(&flags[..2].join(" "));
    let second = stage.spawn(stage.command(&generated.binary).args(flags));
    second.logs("waiting to lead");
    assert_eq!(
        second
            .endpoint("--health-probe-bind-addr")
            .get("/readyz")
            .unwrap(),
        "ok"
    );
    let space = stage.space("app");
    space.create(
        "restapi:ClusterProviderConfig",
        "default",
        json!({ "configuration": scene.things.configuration() }),
    );
    space
        .create("restapi_object", "a", thing(json!({ "name": "a" })))
        .ready();
    assert!(!second.log().contains("reconciling"));
    // Another set of services has a Lease of its own.
    let mut other =
        stage.start("--leader-election --service=random-core --leader-election-lease-duration=12s");

    first.signal("TERM");
    assert!(first.exit().success());
    space
        .create("restapi_object", "b", thing(json!({ "name": "b" })))
        .ready();
    second.logs("CreatedExternalResource");
    assert_eq!(scene.things.writes(), 2);

    stage
        .gateway
        .fail(|line, _| line.ends_with("random-core").then_some(Fault::Refuse));
    assert!(!other.exit().success());
    other.logs("the Lease was lost");
    assert_eq!(stage.gateway.denied(), [""; 0]);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn a_release_that_does_not_fit_says_so() {
    let stage = Stage::new(Generated::standard(), Rights::Generated);
    let (binary, role) = (&stage.generated.binary, stage.generated.kind("named:Role"));
    let plugins = Project::empty();
    plugins.write("terraform-provider-restapi_v2.0.1", "");
    let mut refused = stage.spawn(
        stage
            .command(binary)
            .args(["--service=restapi-core", "--plugin-dir"])
            .arg(plugins.path("")),
    );
    assert!(!refused.exit().success());
    assert_contains(&refused.log(), &["no version 3.0.0", "2.0.1"]);

    // A newer release has stored objects in a version that this one lacks.
    let mut newer = e2e::yaml(&read(&role.crd));
    let versions = newer["spec"]["versions"].as_array_mut().unwrap();
    versions.push(with(versions[0].clone(), "name", "v2".into()));
    versions[0]["storage"] = false.into();
    stage
        .server
        .kubectl("create -f -", &newer.to_string())
        .unwrap();
    let replica = stage.start("--service=named-core");
    assert_contains(
        &replica.logs("left as it is").to_string(),
        &["stored as v2", "run a release that has v2"],
    );
    let live = stage
        .server
        .json("get crd roles.named.example.org", "")
        .unwrap();
    assert_eq!(live["spec"]["versions"].as_array().unwrap().len(), 3);
}

#[test]
#[ignore = "needs tests/with-tools"]
fn the_example_s_hooks_run() {
    let scene = Scene::new(Rights::Generated);
    let dependencies = r#"
        k8s-openapi = { version = "0.29", features = ["latest"] }
        postgresql-apis = { package = "standard-apis", path = "../out", default-features = false, features = ["postgresql-core"] }
        postgresql-apis-runtime = { package = "standard-apis-runtime", path = "../out/runtime" }"#;
    let main = read(&repository("examples/hooks.rs"));
    let binary = scene.stage.generated.program("hooked", &main, dependencies);
    let _replica = scene.stage.spawn(
        scene
            .stage
            .command(&binary)
            .args(["--install-crds", "--service=postgresql-core"]),
    );

    let space = scene.stage.space("app");
    space.create(
        "postgresql:ClusterProviderConfig",
        "default",
        scene.postgres_config(&space),
    );
    let published = with(
        spec(json!({ "name": "hooked" })),
        "writeConnectionSecretToRef",
        json!({ "name": "out" }),
    );
    let database = space.create("postgresql_database", "a", published);
    database.ready();
    assert_eq!(scene.postgres.database("hooked", "datconnlimit"), "50");
    assert_eq!(space.secret("out").entry("PGDATABASE"), "hooked");
    database.set(json!({ "allowConnections": false }));
    becomes(|| database.condition("Ready")["status"].clone(), "False");

    database
        .patch(json!({ "metadata": { "labels": { "keep": "yes" } } }))
        .delete();
    database.fails_with(&["remove the label `keep`"]);
    assert_eq!(scene.postgres.database("hooked", "1"), "1");
    database
        .patch(json!({ "metadata": { "labels": null } }))
        .gone();
}
