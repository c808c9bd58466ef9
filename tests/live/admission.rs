//! What the API server makes of the CRDs.

use e2e::api_server::{ApiServer, eventually};
use e2e::project::{object, schema_at};
use e2e::{Project, assert_contains, files_in, read, repository, yaml};
use serde_json::{Value, json};

#[test]
#[ignore = "live"]
fn every_crd_installs_and_admits_its_example() {
    let server = ApiServer::start();
    let awkward = Project::awkward().generated();
    for out in [repository("generated"), awkward.path("out")] {
        server.install(&out);
        let examples =
            Vec::from_iter(files_in(&out, "examples").iter().map(|path| read(path))).join("---\n");
        server
            .kubectl("create --dry-run=server -f -", &examples)
            .unwrap();
    }
    // The old CRD kept all of this.
    let relic = yaml(
        "{apiVersion: odd.example.org/v1, kind: Relic, metadata: {name: r}, extra: {a: 1},
          spec: {more: {b: 1}, untyped: [{c: 1}], things: [{d: 1}], loose: {e: {f: 1}}, port: 80, either: {g: 1}, parts: [{h: 1}]}}",
    );
    let stored = server.dry_run(&relic).unwrap();
    assert_eq!(
        (&stored["spec"], &stored["extra"]),
        (&relic["spec"], &relic["extra"])
    );
}

#[test]
#[ignore = "live"]
fn the_rules_refuse_what_they_should_and_no_more() {
    let server = ApiServer::start();
    let optional =
        Vec::from_iter((0..600).map(|number| format!("f{number}: required string"))).join(", ");
    let immutable =
        Vec::from_iter((0..100).map(|number| format!("f{number}: {{immutable: true}}"))).join(", ");
    let project = Project::new(
        &format!(
            "{{a: {{namespace: required string, pin: required sensitive string, owner: required string, who: optional string, fixed: optional string,
                    in: {{_: list max=1, size: required number, note: optional string}}}}, big: {{{optional}}}}}"
        ),
        &format!(
            "- name: a
  kind: A
  fields: {{fixed: {{immutable: true}}}}
  resourceReferences:
  - {{tfField: owner, gvk: &a {{group: demo.example.org, version: v1, kind: A}}}}
  - {{tfField: who, types: [{{key: aRef, gvk: *a}}, {{key: user, jsonSchemaType: string}}]}}
- {{name: big, kind: Big, fields: {{{immutable}}}}}"
        ),
    )
    .generated();
    // Hundreds of rules must fit the server's cost budget.
    server
        .kubectl(
            "apply --server-side -f -",
            &project.output("crds", "_bigs.yaml"),
        )
        .unwrap();
    server
        .kubectl("apply -f -", &project.output("crds", "_as.yaml"))
        .unwrap();

    let a = |spec: &str| {
        object(
            "A",
            "x",
            &format!(
                "spec: {{{}}}",
                spec.replace(
                    "BASE",
                    "namespace: n1, pinSecretRef: {name: s, key: k}, owner: o"
                )
            ),
        )
    };
    eventually(|| server.dry_run(&a("forProvider: {BASE}")));
    for admitted in [
        "initProvider: {BASE}",
        "managementPolicies: [Observe]",
        "forProvider: {BASE, in: {note: x}}, initProvider: {in: {size: 1}}",
    ] {
        server.dry_run(&a(admitted)).unwrap();
    }
    let refused = [
        (
            "forProvider: {}",
            "spec.forProvider.namespace is a required parameter",
        ),
        (
            "initProvider: {namespace: n1}",
            "spec.forProvider.owner, ownerRef or ownerSelector is required",
        ),
        (
            "forProvider: {BASE}, initProvider: {in: {note: x}}",
            "spec.forProvider.in.size is a required parameter",
        ),
        (
            "forProvider: {BASE, whoFrom: {user: u, aRef: {name: a}}}",
            "at most 1",
        ),
    ];
    refused.into_iter().for_each(|(spec, message)| {
        assert_contains(&server.dry_run(&a(spec)).unwrap_err(), &[message])
    });
}

#[test]
#[ignore = "live"]
fn every_format_that_an_override_may_name_is_known_to_the_server() {
    let server = ApiServer::start();
    let refusal = Project::thing("a: optional string", "fields: {a: {format: nope}}")
        .generate()
        .err;
    let formats = Vec::from_iter(
        refusal
            .split("are: ")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .split(", ")
            .enumerate(),
    );
    let attributes = Vec::from_iter(
        formats
            .iter()
            .map(|(number, _)| format!("f{number}: required string")),
    )
    .join(", ");
    let fields = Vec::from_iter(
        formats
            .iter()
            .map(|(number, format)| format!("f{number}: {{format: {format}}}")),
    )
    .join(", ");
    let project = Project::thing(&attributes, &format!("fields: {{{fields}}}")).generated();
    server.install(&project.path("out"));
    server
        .dry_run(&yaml(&project.output("examples", "_things.yaml")))
        .unwrap();
}

#[test]
#[ignore = "live"]
fn any_text_in_a_crd_reaches_the_server_as_it_was() {
    const PIECES: [&str; 44] = [
        " ", "  ", "\n", "\n\n", "\t", "\r", "\u{85}", "\u{2028}", "\u{feff}", "\u{7f}", "\u{a0}",
        "é", "😀", "#", ":", "-", "?", "'", "\"", "\\", "|", ">", "%", "@", "`", "!", "&", "*",
        "[", "{", ",", "---", "...", "<<", "=", "~", "y", "no", "0", "1_0", ".5", "e3", "0x",
        "word",
    ];
    let mut rng = fastrand::Rng::with_seed(4);
    let mut text = || {
        String::from_iter((0..rng.usize(1..6)).map(|_| {
            if rng.u8(..30) == 0 {
                "long ".repeat(20)
            } else {
                rng.choice(PIECES).unwrap().into()
            }
        }))
    };
    let property = |_| {
        (
            text(),
            json!({ "type": "string", "description": text(), "enum": [text()] }),
        )
    };
    let mut crd = yaml("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.x.example.org},
        spec: {group: x.example.org, scope: Cluster, names: {kind: A, plural: as}, versions: [{name: v1, served: true, storage: true}]}}");
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] =
        json!({ "type": "object", "properties": Value::from_iter((0..5000).map(property)) });
    // Escaped, so that only our writer is on trial.
    let escape = |c: char| {
        if c.is_ascii_graphic() || c == ' ' {
            c.to_string()
        } else {
            format!("\\U{:08x}", u32::from(c))
        }
    };
    let project =
        Project::of_crd(&String::from_iter(crd.to_string().chars().map(escape))).generated();

    let stored = ApiServer::start()
        .json("create -f -", &project.output("crds", "_as.yaml"))
        .unwrap();
    for (name, expected) in schema_at(&crd, "")["properties"].as_object().unwrap() {
        assert_eq!(
            &schema_at(&stored, "")["properties"][name],
            expected,
            "{name:?}"
        );
    }
}
