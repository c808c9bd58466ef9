//! An upgrade of the Terraform provider across an API version and a schema version.
//!
//! `random_password` goes from schema version 0 in release 3.1.0 to 3 in 3.9.0, which also brings
//! `numeric` for `number`. The `tls` kind is there for a list that becomes an object.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use e2e::api_server::eventually;
use e2e::releases::{self, stop};
use e2e::running::{Fault, Generated, Object, Replica, Rights, Space, Stage, becomes};
use e2e::tofu::plugin_dir;
use e2e::{assert_contains, codegen, read, succeed};
use serde_json::{Value, json};

const PASSWORDS: &str =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/passwords.random.example.org";
const REQUESTS: &str =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/requests.tls.example.org";

fn earlier_plugins() -> String {
    std::env::var("EARLIER_PLUGIN_DIR").expect("run this through tests/with-tools")
}

fn write_provider(mappings: &Path, name: &str, plugins: &str, entries: &str) {
    let folder = mappings.join(name);
    fs::create_dir_all(&folder).unwrap();
    let (source, schema) = (
        format!("registry.terraform.io/hashicorp/{name}"),
        folder.join("schema.json"),
    );
    codegen(&[
        "schema",
        "--source",
        &source,
        "--plugin-dir",
        plugins,
        "--out",
        schema.to_str().unwrap(),
    ])
    .ok();
    let settings = format!(
        "{{name: {name}, schema: schema.json, domain: {name}.example.org, controller: {{}}}}"
    );
    fs::write(folder.join("provider.yaml"), settings).unwrap();
    let mapping =
        e2e::project::mapping(entries).replace("demo.example.org", &format!("{name}.example.org"));
    fs::write(folder.join("kinds.yaml"), mapping).unwrap();
}

fn write_mappings(mappings: &Path, plugins: &str, password: &str, request: &str) {
    let entries = format!(
        "- {{name: random_password, kind: Password, {password}}}\n- {{name: random_pet, kind: Pet}}"
    );
    write_provider(mappings, "random", plugins, &entries);
    let entry = format!("- {{name: tls_cert_request, kind: Request, {request}}}");
    write_provider(mappings, "tls", plugins, &entry);
}

fn releases() -> (&'static Generated, Generated) {
    let earlier = |mappings: &Path| {
        let password = "fields: {length: {type: string}, min_upper: {rename: capitals}}";
        let request = "fields: {subject: {singleton: false, itemLimits: false}}";
        write_mappings(mappings, &earlier_plugins(), password, request);
    };
    let old = releases::build("earlier", earlier, |_| {});
    let later = |mappings: &Path| {
        let password = "ignoredFields: [number], fields: {numeric: {movedFrom: number}}";
        let request = "fields: {subject: {singleton: true}}";
        write_mappings(mappings, &plugin_dir(), password, request);
        let [old, mappings] = [&old.out, mappings].map(|path| path.to_str().unwrap());
        let frozen = codegen(&["freeze", old, "--next", "v2", "--mappings", mappings]).ok();
        assert_eq!(
            frozen.out,
            "Password.random.example.org: v1 -> v2\nRequest.tls.example.org: v1 -> v2\n"
        );
    };
    let new = releases::build("later", later, |release| {
        assert!(!read(&release.kind("random_pet").crd).contains("conversion"));
    });
    (Box::leak(Box::new(old)), new)
}

fn start(stage: &Stage, binary: &Path, plugins: &str, flags: &[&str]) -> Replica {
    let mut command = stage.command(binary);
    command
        .env("PLUGIN_DIR", plugins)
        .args(["--install-crds", "--leader-election", "--debug"]);
    stage.spawn(command.args(flags))
}

/// Paused objects with no, one and two items, in the status too.
fn store_requests(space: &Space) -> Vec<Value> {
    let store = |count: usize| {
        let subjects: Value = (0..count)
            .map(|number| json!({ "commonName": format!("n{number}") }))
            .collect();
        let metadata = json!({ "name": format!("r{count}"), "annotations": { "crossplane.io/paused": "true" } });
        let parameters =
            json!({ "subject": subjects, "privateKeyPemSecretRef": { "name": "s", "key": "k" } });
        let request = space.submit(
            "tls_cert_request",
            json!({ "metadata": metadata, "spec": { "forProvider": parameters } }),
        );
        request.fails_with(&["ReconcilePaused"]);
        let status = json!({ "status": { "atProvider": { "subject": subjects } } });
        space
            .stage
            .api
            .send("PATCH", &format!("{}/status", request.path), &status)
            .unwrap()
    };
    (0..3).map(store).collect()
}

fn subjects(objects: &[Value]) -> Vec<[&Value; 2]> {
    let pointers = ["/spec/forProvider/subject", "/status/atProvider/subject"];
    objects
        .iter()
        .map(|object| pointers.map(|own| object.pointer(own).unwrap_or(&Value::Null)))
        .collect()
}

fn stored_versions(stage: &Stage, crd: &str) -> Value {
    stage.api.get(crd).unwrap()["status"]["storedVersions"].take()
}

#[test]
#[ignore = "needs tests/with-tools"]
fn objects_of_the_old_release_stay_ready_and_work_through_both_versions() {
    let (old, new) = releases();
    let stage = Stage::new(old, Rights::Generated);
    let earlier = start(&stage, &old.binary, &earlier_plugins(), &[]);
    let space = stage.space("app");
    space.create("random:ClusterProviderConfig", "default", json!({}));
    let parameters = json!({ "length": "12", "capitals": 2, "number": false });
    let spec =
        json!({ "forProvider": parameters, "writeConnectionSecretToRef": { "name": "out" } });
    let password = space.create("random_password", "p", spec);
    password.ready();
    let pet = space.create("random_pet", "pet", json!({ "forProvider": {} }));
    pet.ready();
    let requests = store_requests(&space);
    let secret = space.secret("out").entry("attribute.result");
    assert_eq!(secret.len(), 12);

    // While the earlier release leads, the CRDs stay its own.
    releases::deploy(&stage, &new);
    let start_new = || start(&stage, &new.binary, &plugin_dir(), &["--webhook-port=0"]);
    let interrupted = start_new();
    interrupted.logs("waiting to lead");
    assert_eq!(stored_versions(&stage, PASSWORDS), json!(["v1"]));

    // A migration that cannot rewrite an object leaves `storedVersions` alone.
    stage.gateway.fail(|line, _| {
        line.ends_with("requests/r2/status")
            .then_some(Fault::Refuse)
    });
    stop(earlier);
    interrupted.logs("cannot migrate");
    assert_eq!(stored_versions(&stage, REQUESTS), json!(["v1", "v2"]));
    stop(interrupted);
    stage.gateway.heal();
    let leader = start_new();
    for crd in [PASSWORDS, REQUESTS] {
        becomes(|| stored_versions(&stage, crd), json!(["v2"]));
    }

    edit_through_both_versions(&password);
    assert_eq!(space.secret("out").entry("attribute.result"), secret);
    let reasons = password.events();
    assert_eq!(
        reasons
            .iter()
            .filter(|own| *own == "CreatedExternalResource")
            .count(),
        1
    );
    list_in_both_versions(&stage, &requests);
    name_what_is_unsent(&space);

    convert_through_a_follower(&stage, &new, &leader, &requests);
    assert_eq!(stage.gateway.denied(), [""; 0]);
    drop(leader);

    // A kind with one version needs no provider in order to be served.
    pet.get();

    // The earlier binary's Terraform provider cannot read what the later one has stored.
    let rolled_back = start(
        &stage,
        &old.binary,
        &earlier_plugins(),
        &["--webhook-port=0"],
    );
    let (code, text) = releases::readiness(&rolled_back);
    assert_eq!((code, text.lines().count()), (503, 1), "{text}");
    assert_contains(&text, &["`random_password` differs", "3.1.0", "3.9.0"]);
}

fn edit_through_both_versions(old: &Object) {
    let new = old.through("v2");
    let parameters = new.reconcile().ready()["spec"]["forProvider"].take();
    let moved = ["length", "minUpper", "numeric"].map(|key| &parameters[key]);
    assert_eq!(json!(moved), json!([12, 2, false]));
    assert!(new.get()["status"]["atProvider"]["numeric"].is_boolean());

    // Each input of a password needs a replacement, which shows that the edit arrived.
    old.set(json!({ "capitals": 3 }))
        .fails_with(&["refusing to replace", "minUpper"]);
    new.set(json!({ "minUpper": 2 })).ready();
    assert_eq!(old.ready()["spec"]["forProvider"]["capitals"], 2);

    // A value that the stored version cannot hold stops changes, and is not lost.
    old.set(json!({ "length": "long" }))
        .fails_with(&["spec.forProvider.length of v1", "left as it is"]);
    assert_eq!(old.get()["spec"]["forProvider"]["length"], "long");
    new.set(json!({ "length": 12 })).ready();
    assert_eq!(old.condition("FullySent"), Value::Null);
}

fn list_in_both_versions(stage: &Stage, requests: &[Value]) {
    let list = |version: &str| {
        eventually(|| {
            stage
                .api
                .get(&format!("/apis/tls.example.org/{version}/requests"))
        })
    };
    let [old, new] = ["v1", "v2"].map(|version| list(version)["items"].as_array().unwrap().clone());
    assert_eq!(subjects(&old), subjects(requests));
    let first = json!({ "commonName": "n0" });
    assert_eq!(
        subjects(&new),
        [[&Value::Null; 2], [&first; 2], [&first; 2]]
    );
}

fn name_what_is_unsent(space: &Space) {
    let path = format!(
        "/apis/tls.example.org/v2/namespaces/{}/requests/r2",
        space.name
    );
    let conditions = || space.stage.api.get(&path).unwrap()["status"]["conditions"].to_string();
    becomes(
        || conditions().contains("spec.forProvider.subject of v1"),
        true,
    );
}

/// Points a CRD at a replica that does not lead, whose certificate is then renewed.
fn convert_through_a_follower(
    stage: &Stage,
    new: &Generated,
    leader: &Replica,
    requests: &[Value],
) {
    let certificates = tempfile::tempdir().unwrap();
    let folder: PathBuf = certificates.path().into();
    let issue = || {
        let line = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=webhook \
                    -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt";
        succeed(
            Command::new("openssl")
                .args(line.split_whitespace())
                .current_dir(&folder),
        );
        succeed(
            Command::new("openssl")
                .args(["base64", "-A", "-in", "tls.crt"])
                .current_dir(&folder),
        )
        .0
    };
    let first = issue();
    let flags = ["--webhook-port=0", "--certs-dir", folder.to_str().unwrap()];
    let follower = start(stage, &new.binary, &plugin_dir(), &flags);
    follower.logs("waiting to lead");
    let url = format!(
        "https://{}/convert",
        follower.logs("--webhook-port")["address"].as_str().unwrap()
    );
    let trust = |authority: &str| {
        let config = json!({ "url": url, "caBundle": authority.trim() });
        let patch = json!({ "spec": { "conversion": { "webhook": { "clientConfig": config } } } });
        stage.api.send("PATCH", REQUESTS, &patch).unwrap();
    };
    // The leader cannot answer, and keeps its Lease meanwhile.
    leader.signal("STOP");
    trust(&first);
    list_in_both_versions(stage, requests);

    let second = issue();
    follower.logs("certificate was renewed");
    trust(&second);
    list_in_both_versions(stage, requests);
    assert!(!follower.log().contains("reconciling"));
    leader.signal("CONT");
}
