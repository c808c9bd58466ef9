//! What `controller` adds to the output, and the glue that only a running provider needs.

use std::collections::BTreeMap;

use e2e::project::{PROVIDER, object, schema_at};
use e2e::shorthand::provider_schema;
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};
use support::glue::descriptor::Gvk;
use support::glue::{Cluster, Error, Id, Inputs, MemoryCluster, Reach, State, Subject, resolve};

const SOURCE: &str = "registry.terraform.io/test/demo";
const ARGUMENTS: &str = "own: {host: required string, port: optional number, token: optional string,
    pin: optional sensitive string, credentials: optional string, login: {_: list max=1, user: required string, password: optional string}}";
const THING: &str =
    "name: required string, password: optional sensitive string, tags: 'optional [map, string]'";

/// A provider that has its own block, with this `controller` and one entry with these keys.
fn project(controller: &str, keys: &str) -> Project {
    let project = Project::thing(THING, keys);
    let mut schema: Value = serde_json::from_str(&project.read("mappings/schema.json")).unwrap();
    let own =
        provider_schema(ARGUMENTS)["provider_schemas"][SOURCE]["resource_schemas"]["own"].take();
    schema["provider_schemas"][SOURCE]["provider"] = own;
    project.write("mappings/schema.json", schema.to_string());
    project.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}controller: {controller}"),
    );
    project
}

fn members(crd: &Value, path: &str) -> Vec<String> {
    schema_at(crd, path)["properties"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect()
}

#[test]
fn a_configuration_is_typed_and_keeps_what_looks_secret_in_secrets() {
    let project = project("{}", "").generated();
    let crd = project.crd("clusterproviderconfigs");
    assert_eq!(
        crd["metadata"]["name"],
        "clusterproviderconfigs.example.org"
    );
    let expected = [
        "credentialsSecretRef",
        "host",
        "login",
        "pinSecretRef",
        "port",
        "tokenSecretRef",
    ];
    assert_eq!(members(&crd, "spec.configuration"), expected);
    assert_eq!(
        members(&crd, "spec.configuration.login"),
        ["passwordSecretRef", "user"]
    );
    assert_eq!(
        schema_at(&crd, "spec.configuration")["required"],
        Value::Null
    );
    assert!(
        !project
            .tree("out")
            .keys()
            .any(|path| path.ends_with("_providerconfigs.yaml"))
    );
}

#[test]
fn a_block_of_the_configuration_can_keep_its_shape() {
    for (is_singleton, expected) in [(true, "object"), (false, "array")] {
        let project = project(&format!("{{singleton: {{login: {is_singleton}}}}}"), "");
        let crd = project.generated().crd("clusterproviderconfigs");
        assert_eq!(
            schema_at(&crd, "spec.configuration.login")["type"],
            expected
        );
    }
}

#[test]
fn an_argument_that_the_provider_dropped_can_stay() {
    let settings = "{removed: {old_url: string, login.realm: bool, other: string}, tenantArguments: [old_url]}";
    let project = project(settings, "").generated();
    let crd = project.crd("clusterproviderconfigs");
    assert_eq!(
        schema_at(&crd, "spec.configuration.oldUrl")["type"],
        "string"
    );
    assert_eq!(
        schema_at(&crd, "spec.configuration.login.realm")["type"],
        "boolean"
    );
    let tenants = project.output("crds", "_providerconfigs.yaml");
    assert_eq!(members(&yaml(&tenants), "spec.configuration"), ["oldUrl"]);
}

#[test]
fn tenants_get_only_the_listed_arguments() {
    let settings = "{group: config.example.org, tenantArguments: [port, token], sensitive: {token: false, port: true}}";
    let crd = project(settings, "").generated().crd("providerconfigs");
    assert_eq!(
        crd["metadata"]["name"],
        "providerconfigs.config.example.org"
    );
    assert_eq!(
        members(&crd, "spec.configuration"),
        ["portSecretRef", "token"]
    );
    assert_eq!(members(&crd, "spec.credentials.secretRef"), ["key", "name"]);
    assert_eq!(
        schema_at(&crd, "spec.credentials.source")["enum"],
        json!(["None", "Secret"])
    );
}

#[test]
fn tenants_get_no_block_that_can_run_a_command() {
    let project = project("{tenantArguments: [login]}", "").generated();
    project.edit("mappings/schema.json", r#""user""#, r#""exec""#);
    project
        .generate()
        .fails_with(&["`login` would let a tenant run any command"]);
}

#[test]
fn the_provider_comes_and_goes_with_its_key_and_types_never_depend_on_it() {
    let project = project("{}", "").generated();
    let facade = project.read("out/Cargo.toml");
    assert!(!facade.contains("runtime") && !facade.contains("tfplugin"));
    assert!(!project.read("out/runtime/Cargo.toml").contains("services/"));
    project.write("out/provider/Cargo.lock", "theirs");
    project.write("mappings/provider.yaml", PROVIDER);
    project.generate().ok();
    let mut left: Vec<_> = project.tree("out").into_keys().collect();
    left.retain(|path| {
        ["provider", "runtime", "deploy", "package"]
            .iter()
            .any(|it| path.contains(it))
    });
    assert_eq!(left, ["provider/Cargo.lock"]);
}

#[test]
fn a_rule_that_cannot_have_its_effect_is_an_error() {
    for (controller, keys, fault) in [
        ("{tenantArguments: [hots]}", "", "did you mean `host`"),
        (
            "{tenantArguments: [exec]}",
            "",
            "would let a tenant run any command",
        ),
        ("{files: [token]}", "", "not an absolute path"),
        ("{sensitive: {pin: false}}", "", "marks `pin` as sensitive"),
        (
            "{sensitive: {login.nobody: true}}",
            "",
            "no argument `login.nobody`",
        ),
        (
            "{singleton: {host: true}}",
            "",
            "not a list or set of objects",
        ),
        (
            "{removed: {host: string}}",
            "",
            "still has the field `host`",
        ),
        (
            "{removed: {logni.realm: string}}",
            "",
            "did you mean `login`",
        ),
        ("{group: nodot}", "", "not a valid API group"),
        ("{}", "connectionDetails: {'a b': x}", "cannot be a key"),
        (
            "{}",
            "connectionDetails: {a: '{{nmae}}'}",
            "no field `nmae`",
        ),
        (
            "{}",
            "connectionDetails: {a: '{{tags}}'}",
            "is a list or a map",
        ),
        (
            "{}",
            "connectionDetails: {a: '{{provider.token}}'}",
            "is a secret",
        ),
        (
            "{}",
            "idTemplate: '{{provider.pin}}/{{name}}'",
            "is a secret",
        ),
        (
            "{}",
            "idTemplate: '{{provider.hots}}/{{name}}'",
            "no argument `hots`",
        ),
    ] {
        project(controller, keys).generate().fails_with(&[fault]);
    }
    let cut = Project::thing(THING, "");
    cut.write(
        "mappings/provider.yaml",
        format!("{PROVIDER}controller: {{}}"),
    );
    cut.generate()
        .fails_with(&["the provider's own block", "codegen schema"]);
}

#[test]
fn templates_read_the_providers_arguments() {
    let keys = "idTemplate: '{{provider.host}}/{{name}}',
        connectionDetails: {url: '{{name}}:{{password}}@{{provider.host}}', port: '{{provider.port}}'}";
    let descriptor = project("{}", keys).generated().descriptor("things");
    let (thing, provider) = (
        object("Thing", "a", "spec: {forProvider: {name: n}}"),
        json!({ "host": "h" }),
    );
    let subject = Subject::new(&descriptor, &thing).unwrap();
    let inputs = Inputs::default().with_provider_arguments(provider.clone());
    assert_eq!(subject.import_id(&inputs).unwrap(), Id::Known("h/n".into()));

    let state = State::from_values(
        serde_json::from_value(json!({ "name": "n", "password": "p" })).unwrap(),
    );
    let details = subject.variant().connection_details_with(&state, &provider);
    assert_eq!(
        json!(details.expose()),
        json!({ "attribute.password": "p", "url": "n:p@h" })
    );
}

const IN_PROJECT: &str = "resourceReferences: [{key: projectRef, tfField: project, gvk: {group: far.example.com, version: v1, kind: Project}}],
    hierarchicalReferences: [{type: project, key: projectRef}]";

#[test]
fn a_hierarchical_parent_is_an_owner_that_the_role_can_read() {
    let descriptor = Project::thing("project: optional string", IN_PROJECT)
        .generated()
        .descriptor("things");
    let mut thing = object(
        "Thing",
        "a",
        "{metadata: {deletionTimestamp: now}, spec: {forProvider: {projectRef: {name: p}}}}",
    );
    let cluster = MemoryCluster::default();
    let owners = pollster::block_on(resolve(
        &descriptor,
        &mut thing,
        &cluster,
        Reach::OwnNamespace,
    ))
    .unwrap()
    .owners;
    assert_eq!((owners[0].name.as_str(), owners[0].gone), ("p", true));

    let role = project(
        "{}",
        &IN_PROJECT.replace("tfField: project", "tfField: name"),
    )
    .generated()
    .read("out/deploy/rbac.yaml");
    assert_contains(&role, &["[far.example.com]", "- projects", "- namespaces"]);
}

/// Refuses everything, as Crossplane's role does a namespace.
struct Forbidding;

impl Cluster for Forbidding {
    async fn get(&self, _: &Gvk, _: Option<&str>, _: &str) -> Result<Option<Value>, Error> {
        Err(Error::Cluster("forbidden".into()))
    }

    async fn list(
        &self,
        _: &Gvk,
        _: Option<&str>,
        _: &BTreeMap<String, String>,
    ) -> Result<Vec<Value>, Error> {
        Err(Error::Cluster("forbidden".into()))
    }
}

#[test]
fn the_namespace_is_read_only_by_an_object_that_names_no_parent() {
    let descriptor = Project::thing("project: optional string", IN_PROJECT)
        .generated()
        .descriptor("things");
    for (rest, is_read) in [
        ("spec: {forProvider: {project: p}}", false),
        (
            "metadata: {annotations: {example.org/project-id: p}}",
            false,
        ),
        ("spec: {forProvider: {}}", true),
    ] {
        let thing = object("Thing", "a", rest);
        let subject = Subject::new(&descriptor, &thing).unwrap();
        assert_eq!(
            pollster::block_on(subject.inputs(&Forbidding)).is_err(),
            is_read,
            "{rest}"
        );
    }
}

#[test]
fn an_edited_ref_is_resolved_again_and_a_value_of_the_users_own_is_not() {
    let keys = "metadataMapping: {name: name}, resourceReferences: [{tfField: peer, gvk: {group: demo.example.org, version: v1, kind: Thing}}]";
    let descriptor = Project::thing("name: required string, peer: optional string", keys)
        .generated()
        .descriptor("things");
    let mut cluster = MemoryCluster::from_iter([object("Thing", "a", "{}")]);
    let mut thing = object(
        "Thing",
        "x",
        "spec: {forProvider: {peer: own, peerRef: {name: a}}}",
    );
    let mut step = |edit: &str, cluster: &MemoryCluster| {
        thing["spec"]["forProvider"]["peerRef"] = yaml(edit);
        let outcome = pollster::block_on(resolve(
            &descriptor,
            &mut thing,
            cluster,
            Reach::OwnNamespace,
        ));
        (
            outcome.ok().map(|it| it.changed),
            thing["spec"]["forProvider"]["peer"].clone(),
        )
    };
    assert_eq!(step("{name: a}", &cluster), (Some(true), json!("own")));
    assert_eq!(
        step("{name: a, policy: {resolution: Optional}}", &cluster),
        (Some(false), json!("own"))
    );
    assert_eq!(step("{name: b}", &cluster), (None, json!("own")));
    cluster.insert(object("Thing", "b", "{}"));
    assert_eq!(step("{name: b}", &cluster), (Some(true), json!("b")));
    assert_eq!(
        step("{name: b}", &MemoryCluster::default()),
        (Some(false), json!("b"))
    );
}

#[test]
fn a_long_name_that_is_not_ascii_is_refused() {
    let project = project("{}", "");
    project.edit(
        "mappings/provider.yaml",
        "name: demo",
        &format!("name: a{}", "é".repeat(30)),
    );
    project.generate().fails_with(&["not a valid"]);
}
