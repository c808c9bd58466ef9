//! Existing CRDs as input.

use e2e::project::schema_at;
use e2e::{Project, assert_contains, read, repository, yaml};
use serde_json::{Value, json};

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";

fn fixture(index: usize) -> Value {
    yaml(
        read(&repository("tests/fixtures/awkward-crds.yaml"))
            .split("---\n")
            .nth(index)
            .unwrap(),
    )
}

fn with_spec(schema: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: as.x.example.org}}
spec:
  group: x.example.org
  scope: Cluster
  names: {{kind: A, plural: as}}
  versions:
  - name: v1
    served: yes
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {schema}"
    )
}

#[test]
fn a_v1_crd_is_written_back_equal_however_it_was_saved() {
    for (index, plural) in ["gadgets", "bare-notes"].into_iter().enumerate() {
        let clean = fixture(index);
        let mut from_server = clean.clone();
        from_server["status"] = json!({ "storedVersions": ["v1"] });
        from_server["metadata"]["uid"] = "1".into();
        from_server["metadata"]["managedFields"] = json!([{}]);
        from_server["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
            "{}".into();
        let list = json!({ "apiVersion": "v1", "kind": "List", "items": [from_server, { "kind": "Deployment" }] });
        for text in [
            clean.to_string(),
            format!("\u{feff}---\r\n# none\r\n---\r\n{from_server}\r\n---\r\n"),
            list.to_string(),
        ] {
            assert_eq!(Project::of_crd(&text).generated().crd(plural), clean);
        }
    }
}

#[test]
fn yaml_is_read_as_kubectl_would_mean_it() {
    let schema = "{type: object, properties: {a: &a {type: integer, default: 0644}, b: &b {<<: *a, minimum: 1}, c: {<<: *b, minimum: 2}, \
                  y: {type: boolean, default: off, nullable: yes}}}";
    let project = Project::of_crd(&with_spec(schema)).generated();
    let crd = project.crd("as");
    assert_eq!(
        schema_at(&crd, "spec.c"),
        &json!({ "type": "integer", "default": 420, "minimum": 2 })
    );
    assert_eq!(
        schema_at(&crd, "spec.y"),
        &json!({ "type": "boolean", "default": false, "nullable": true })
    );
    assert_contains(
        &project.output("crds", "_as.yaml"),
        &["\"y\":", "served: true"],
    );
}

#[test]
fn v1beta1_becomes_v1_and_keeps_unknown_fields() {
    let project = Project::of_crd(&fixture(2).to_string());
    assert_contains(&project.generate().ok().err, &["loses its `anyOf`"]);
    let crd = project.crd("relics");
    let version = &crd["spec"]["versions"][0];
    assert_eq!(crd["apiVersion"], "apiextensions.k8s.io/v1");
    assert_eq!(
        (
            &version["subresources"],
            &version["additionalPrinterColumns"][0]["jsonPath"]
        ),
        (&json!({ "status": {} }), &json!(".spec.era"))
    );
    for path in ["", "spec", "spec.untyped", "spec.loose", "spec.checked"] {
        assert_eq!(schema_at(&crd, path)[PRESERVE], true, "{path}");
    }
    assert_eq!(schema_at(&crd, "metadata"), &json!({ "type": "object" }));
    assert_eq!(
        schema_at(&crd, "spec.port")["x-kubernetes-int-or-string"],
        true
    );

    let mut pruning = fixture(2);
    pruning["spec"]["preserveUnknownFields"] = false.into();
    pruning["spec"]["conversion"] = json!({ "strategy": "Webhook", "webhookClientConfig": { "url": "https://example.org", "caBundle": "Cg==" } });
    let crd = Project::of_crd(&pruning.to_string())
        .generated()
        .crd("relics");
    assert_eq!(schema_at(&crd, "spec")[PRESERVE], Value::Null);
    assert_eq!(
        crd["spec"]["conversion"]["webhook"],
        json!({ "clientConfig": { "url": "https://example.org" }, "conversionReviewVersions": ["v1beta1"] })
    );
}

#[test]
fn a_ca_bundle_without_a_certificate_is_kept_with_a_warning() {
    let certificate = "LS0tLS1CRUdJTiBDRVJU\nSUZJQ0FURS0tLS0t";
    for (bundle, warns) in [("Cg==", true), ("", false), (certificate, false)] {
        let mut crd = fixture(0);
        crd["spec"]["conversion"] = json!({
            "strategy": "Webhook",
            "webhook": { "clientConfig": { "url": "https://127.0.0.1", "caBundle": bundle }, "conversionReviewVersions": ["v1"] },
        });
        let project = Project::of_crd(&crd.to_string());
        let said = project.generate().ok().err;
        assert_eq!(
            said.contains("with no certificate"),
            warns,
            "{bundle}: {said}"
        );
        assert_eq!(project.crd("gadgets"), crd);
    }
}

#[test]
fn a_schema_that_is_not_structural_is_refused_with_its_path() {
    let cases = [
        (
            "{type: object, properties: {a: {}}}",
            "properties.spec.properties.a` is not structural: it has no `type`",
        ),
        ("{type: array}", "an array needs `items`"),
        (
            "{type: array, items: [{type: string}]}",
            "spec.items` must be a schema",
        ),
        ("{$ref: '#/a'}", "spec.$ref` is not allowed"),
        (
            "{type: object, oneOf: [{type: object}]}",
            "`type` is not allowed inside it",
        ),
        (
            "{type: object, properties: {a: {type: string}}, additionalProperties: {type: string}}",
            "exclude each other",
        ),
        ("{type: string, type: object}", "given twice"),
    ];
    for (schema, expected) in cases {
        Project::of_crd(&with_spec(schema))
            .generate()
            .fails_with(&[expected, "crd.yaml:16:"]);
    }
    Project::of_crd(&with_spec("{type: object}").replace("plural: as", "plural: ../as"))
        .generate()
        .fails_with(&["not a valid plural"]);
}

#[test]
fn the_rust_types_are_the_ones_that_people_would_write() {
    let project = Project::awkward().generated();
    let expected = [
        "pub size: i32,",
        "pub count: Option<i64>,",
        "pub maybe: support::Nullable<String>,",
        "pub since: Option<support::DateTime>,",
        "pub port: Option<support::IntOrString>,",
        "pub selector: Option<support::LabelSelector>,",
        "pub conditions: Option<Vec<support::MetaCondition>>,",
        "pub enum Source {",
        "pub type Second = First;",
        "pub use crate::v1::gadget::spec::first as second;",
    ];
    assert_contains(&project.output("v1", "gadget.rs"), &expected);
    assert!(
        project
            .path("out/services/demo-odd-example-org/src/v2beta1")
            .exists()
            && !project
                .path("out/services/demo-odd-example-org/src/v0")
                .exists()
    );
}

#[test]
fn a_mapping_can_refer_to_an_imported_kind() {
    let project = Project::awkward();
    let gadget = yaml(
        "{apiVersion: odd.example.org/v1, kind: Gadget, metadata: {name: g}, status: {address: here}}",
    );
    let user = e2e::project::object("Option", "x", "spec: {forProvider: {targetRef: {name: g}}}");
    assert_eq!(
        project.render(&[gadget, user])[0]["configuration"]["target"],
        "here"
    );
    project.edit("mappings/things.yaml", "status.address", "status.adress");
    project.generate().fails_with(&[
        "Gadget has no scalar field `status.adress`",
        "did you mean `status.address`?",
    ]);
}

#[test]
fn what_the_server_would_refuse_is_an_error() {
    let in_schema = [
        ("{type: string, maxlength: 1}", "did you mean `maxLength`?"),
        (
            "{type: integer, default: '3'}",
            "default` is not of the type integer",
        ),
        (
            "{type: string, enum: [a], default: b}",
            "default` is not in the `enum`",
        ),
        (
            "{type: object, default: {a: 1}}",
            "has the unknown member `a`",
        ),
        ("{type: string, required: true}", "required` must be a list"),
        (
            "{type: string, pattern: '^(?!kube-)'}",
            "pattern` is not RE2",
        ),
        (
            "{type: array, x-kubernetes-list-type: set, items: {type: object}}",
            "the items of a set",
        ),
        (
            "{type: array, x-kubernetes-list-type: map, items: {type: object}}",
            "a map list needs",
        ),
        (
            "{type: string, anyOf: [{x-kubernetes-validations: [{rule: 'true'}]}]}",
            "not allowed inside it",
        ),
        (
            "{type: string}\n          metadata: {type: object, description: a}",
            "specifies `description`",
        ),
        (
            "{type: string}\n        additionalProperties: true",
            "not allowed at the root",
        ),
    ];
    for (schema, expected) in in_schema {
        Project::of_crd(&with_spec(schema))
            .generate()
            .fails_with(&[expected]);
    }
    let column = |path: &str| {
        format!(
            "storage: true\n    additionalPrinterColumns: [{{name: A, type: date, jsonPath: '{path}'}}]"
        )
    };
    let around_it = [
        (
            "example.org}",
            "example.org, labels: {app: '{{ .Chart.Name }}'}}",
            "`helm template",
        ),
        (
            "example.org",
            "k8s.io",
            "must have `api-approved.kubernetes.io`",
        ),
        (
            "plural: as",
            "plural: as, shortNames: [A]",
            "not a valid short name",
        ),
        ("storage: true", &column("spec.a"), "must start with a dot"),
        (
            "storage: true",
            &column(".spec.a[0"),
            "`[` that is not closed",
        ),
        (
            "scope: Cluster",
            "scope: Cluster\n  conversion: {strategy: Webhook}",
            "either a `url` or a `service`",
        ),
    ];
    for (from, to, expected) in around_it {
        Project::of_crd(&with_spec("{type: string}").replace(from, to))
            .generate()
            .fails_with(&[expected]);
    }
}

#[test]
fn the_upgrade_leaves_nothing_that_the_server_would_refuse() {
    let mut old = fixture(2);
    old["spec"]["subresources"].take();
    old["spec"]["validation"]["openAPIV3Schema"] = yaml(
        "{properties: {apiVersion: {description: a}, kind: {}, list: {type: array}},
          anyOf: [{properties: {metadata: {required: [name]}}}], allOf: [{properties: {list: {items: {properties: {a: {minimum: 1}}}}}}]}",
    );
    let project = Project::of_crd(&old.to_string());
    assert_contains(&project.generate().ok().err, &["loses its `anyOf`"]);
    let crd = project.crd("relics");
    assert_eq!(schema_at(&crd, "kind"), &json!({ "type": "string" }));
    assert_eq!(schema_at(&crd, "apiVersion")["type"], "string");
    assert_eq!(schema_at(&crd, "list.a"), &json!({ PRESERVE: true }));
}

#[test]
fn an_object_with_no_fields_has_no_empty_properties() {
    let project = Project::thing("empty: {_: list}", "").generated();
    assert!(
        !project
            .output("crds", "_things.yaml")
            .contains("properties: {}")
    );
    assert_eq!(
        schema_at(&project.crd("things"), "spec.forProvider.empty")["items"]["type"],
        "object"
    );
}
