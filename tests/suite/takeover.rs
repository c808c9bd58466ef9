//! `codegen takeover`, on a made-up upjet provider.

use e2e::shorthand::provider_schema;
use e2e::upjet::{Checkout, Handwritten, Kind};
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};

const TAKEOVER: &str =
    "takeover @checkout --schema @checkout/config/schema.json --mappings @mappings";
const RESOURCES: &str = "
demo_net: {id: optional computed string, name: required string, zone: required string, arn: computed string,
  limits: {_: list max=1, rate: required number}}
demo_user: {id: optional computed string, net: required string, pin: optional sensitive string, groups: 'optional [set, string]'}
demo_job: {id: optional computed string, name: required string, size: optional number}
provider: {url: optional string, token: optional sensitive string}";
const NAMES: &str = r#"
"demo_net": config.TemplatedStringAsIdentifier("name", "{{ .parameters.zone }}/{{ .external_name }}"),
"demo_user": config.IdentifierFromProvider,
"demo_job": config.NameAsIdentifier,"#;
const NET_ARN: &str = r#"github.com/crossplane/upjet/v2/pkg/resource.ExtractParamPath("arn",true)"#;

/// Each kind in both scopes. `configurators` is Go.
fn checkout(configurators: &str) -> Project {
    let mut schema = provider_schema(RESOURCES);
    let own = &mut schema["provider_schemas"]["registry.terraform.io/test/demo"];
    own["provider"] = own["resource_schemas"]
        .as_object_mut()
        .unwrap()
        .remove("provider")
        .unwrap();
    let kinds = vec![
        Kind::new("demo_net", "core", "Net")
            .named_by("name")
            .with(|it| it.has_earlier_version = true),
        Kind::new("demo_user", "core", "User").refers("net", "Net", NET_ARN),
        Kind::new("demo_job", "batch", "Job").named_by("name"),
    ];
    let project = Project::empty();
    let checkout = Checkout {
        has_both_scopes: true,
        has_old_envelope: true,
        configuration: json!({ "url": { "type": "string" } }),
        ..Checkout::new("demo", schema, kinds)
    };
    checkout.write(&project);
    let handwritten = Handwritten {
        names: NAMES,
        configurators,
        arguments: r#""url": pc.Spec.URL, "token": creds["apiToken"]"#,
    };
    handwritten.write(&project);
    project
}

fn report(project: &Project) -> Value {
    let run = project.run(&format!("{TAKEOVER} --format json"));
    serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err))
}

/// The report on a cluster-scoped kind.
fn of_kind<'r>(report: &'r Value, kind: &str) -> &'r Value {
    let mut kinds = report["kinds"].as_array().unwrap().iter();
    let is_it =
        |it: &&Value| it["kind"] == kind && !it["group"].as_str().unwrap().contains("m.demo");
    kinds.find(is_it).unwrap()
}

/// What each finding is, and the text of the line that it points to.
fn findings(project: &Project, list: &Value) -> Vec<(String, String)> {
    let finding = |it: &Value| {
        let file = project.read(&format!("checkout/{}", it["file"].as_str().unwrap()));
        let line = file.lines().nth(it["line"].as_u64().unwrap() as usize - 1);
        (
            it["key"]["what"].as_str().unwrap().into(),
            line.unwrap().trim().into(),
        )
    };
    list.as_array().unwrap().iter().map(finding).collect()
}

#[test]
fn stock_kinds_come_across_whole_and_acceptances_settle_the_rest() {
    let project = checkout("");
    let report = report(&project);
    for kind in ["Net", "User", "Job", "ProviderConfig"] {
        assert_eq!(of_kind(&report, kind)["verdict"], "same", "{report:#}");
    }
    assert_eq!(findings(&project, &report["provider"])[0].0, "credentials");
    assert_contains(
        &project.read("mappings/provider.yaml"),
        &["url: {spec: url}", "token: {key: apiToken}"],
    );

    let net = yaml(
        "{apiVersion: core.demo.example.org/v1beta2, kind: Net, metadata: {name: a}, spec: {forProvider: {zone: z}}, status: {atProvider: {arn: its-arn}}}",
    );
    let user = yaml(
        "{apiVersion: core.demo.example.org/v1beta1, kind: User, metadata: {name: b}, spec: {forProvider: {netRef: {name: a}}}}",
    );
    let rendered = project.render(&[net, user]);
    assert_eq!(rendered[0]["importId"], "z/a");
    assert_eq!(rendered[1]["configuration"]["net"], "its-arn");

    project.generate().ok();
    for (ending, versions) in [
        ("core.demo.example.org_nets.yaml", 2),
        ("core.m.demo.example.org_nets.yaml", 1),
    ] {
        let crd = yaml(&project.output("crds", ending));
        assert_eq!(crd["spec"]["versions"].as_array().unwrap().len(), versions);
    }

    let drafts = project.run(&format!("{TAKEOVER} --format acceptances")).out;
    project.write("accepted.yaml", drafts.replace("reason:", "reason: read"));
    let run = project
        .run(&format!("{TAKEOVER} --accept @accepted.yaml"))
        .ok();
    assert_contains(&run.out, &["Nothing is left to accept"]);
}

#[test]
fn go_that_no_key_can_say_is_reported_at_its_line() {
    let lost = [
        (
            "naming",
            "r.ExternalName = config.NewExternalNameFrom(config.NameAsIdentifier, config.WithGetIDFn(func(p, c, name, a, b any) (string, error) { return hash(name), nil }))",
        ),
        (
            "hook",
            "r.TerraformCustomDiff = func(diff any) any { return nil }",
        ),
        ("hook", "r.SomethingOfALaterUpjet = true"),
        (
            "connectionKey",
            r#"r.Sensitive.AdditionalConnectionDetailsFn = func(a map[string]any) (map[string][]byte, error) { return map[string][]byte{"sum": hash(a)}, nil }"#,
        ),
    ];
    for (what, line) in lost {
        let project = checkout(&format!(
            "p.AddResourceConfigurator(\"demo_job\", func(r *config.Resource) {{\n{line}\n}})"
        ));
        let report = report(&project);
        let job = of_kind(&report, "Job");
        assert_eq!(
            findings(&project, &job["findings"]),
            [(what.into(), line.into())]
        );
        assert_eq!(job["verdict"], "differs");
        assert_eq!(of_kind(&report, "User")["verdict"], "same");
    }
}

#[test]
fn an_argument_that_is_written_twice_keeps_its_default_or_is_reported() {
    let with_first = |value: &str| {
        let project = checkout("");
        let client = "checkout/internal/clients/client.go";
        project.edit(client, "pc.Spec.URL", value);
        let second = "if pc.Spec.URL != \"\" {\nsetup.Configuration[\"url\"] = pc.Spec.URL\n}\nreturn setup, nil";
        project.edit(client, "return setup, nil", second);
        let report = report(&project);
        (project.read("mappings/provider.yaml"), report.to_string())
    };
    let finding = r#""path":"url""#;
    let (settings, report) = with_first(r#""https://demo.example""#);
    assert_contains(
        &settings,
        &[r#"url: {spec: url, default: "https://demo.example"}"#],
    );
    assert!(!report.contains(finding));
    assert_contains(&with_first(r#"creds["url"]"#).1, &[finding]);
}

#[test]
fn go_that_cannot_be_placed_or_parsed_is_reported_for_the_provider() {
    let project = checkout("for _, r := range elsewhere() {\nr.TerraformCustomDiff = mine\n}");
    project.write(
        "checkout/config/torn.go",
        "package config\n\nfunc torn( {\n",
    );
    let found = findings(&project, &report(&project)["provider"]);
    let sorts = Vec::from_iter(found.iter().map(|(what, _)| what.as_str()));
    assert!(
        sorts.contains(&"strayHook") && sorts.contains(&"unread"),
        "{found:?}"
    );
}

#[test]
fn a_kind_that_the_schema_lacks_is_refused_and_its_crd_is_kept() {
    let project = checkout("");
    project.edit("checkout/config/schema.json", "demo_job", "demo_task");
    assert_eq!(of_kind(&report(&project), "Job")["verdict"], "refused");
    let kept = project.generated().tree("out");
    assert!(
        kept.keys()
            .any(|it| it.ends_with("batch.demo.example.org_jobs.yaml"))
    );
}

#[test]
fn a_second_run_judges_the_maintainer_s_edits_and_overwrites_nothing() {
    let project = checkout("");
    report(&project);
    project.edit(
        "mappings/batch.yaml",
        "kind: Job\n",
        "kind: Job\n      ignoredFields: [size]\n",
    );
    let before = project.tree("mappings");
    let report = report(&project);
    assert_contains(&of_kind(&report, "Job")["breaks"].to_string(), &["size"]);
    assert_eq!(project.tree("mappings"), before);

    let project = checkout("");
    project.write("mappings/batch.yaml", "# mine");
    project
        .run(TAKEOVER)
        .fails_with(&["batch.yaml is in the way"]);
    assert_eq!(
        Vec::from_iter(project.tree("mappings").into_values()),
        [b"# mine"]
    );
}

#[test]
fn a_checkout_that_cannot_be_used_gets_its_cause_and_no_mappings() {
    type Damage = fn(&Project);
    fn remove(project: &Project, path: &str) {
        std::fs::rename(project.path(path), project.path("removed")).unwrap();
    }
    const CRD: &str = "checkout/package/crds/batch.demo.example.org_jobs.yaml";
    let damages: [(Damage, &str); 7] = [
        (|it| remove(it, "checkout"), "checkout is not a folder"),
        (
            |it| remove(it, "checkout/go.mod"),
            "is not an upjet provider: it has no go.mod",
        ),
        (
            |it| remove(it, "checkout/apis"),
            "is not an upjet provider: it has no zz_",
        ),
        (
            |it| remove(it, "checkout/package"),
            "is not an upjet provider: it has no CRD",
        ),
        (|it| it.write(CRD, ""), "jobs.yaml is empty"),
        (|it| it.write(CRD, &it.read(CRD)[..500]), "jobs.yaml"),
        (
            |it| it.edit("checkout/config/schema.json", "demo_", "other_"),
            "has none of the provider's types",
        ),
    ];
    for (damage, cause) in damages {
        let project = checkout("");
        damage(&project);
        project.run(TAKEOVER).fails_with(&[cause]);
        assert!(!project.path("mappings").exists());
    }
}

#[test]
fn a_checkout_made_on_windows_gives_the_same_mappings() {
    let (plain, windows) = (checkout(""), checkout(""));
    for (path, bytes) in windows.tree("checkout") {
        let text = String::from_utf8(bytes).unwrap().replace('\n', "\r\n");
        windows.write(&format!("checkout/{path}"), format!("\u{feff}{text}"));
    }
    assert_eq!(report(&plain), report(&windows));
    for file in [
        "provider.yaml",
        "core.yaml",
        "batch.yaml",
        "descriptions.json",
    ] {
        let path = format!("mappings/{file}");
        assert_eq!(plain.read(&path), windows.read(&path));
    }
}

#[test]
fn diff_sees_how_credentials_are_read_and_freeze_moves_both_scopes() {
    let project = checkout("");
    report(&project);
    let project = project.kept_as_old();
    project.edit("mappings/provider.yaml", "key: apiToken", "key: token");
    project.generate().ok();
    project
        .run("diff @old @out")
        .fails_with(&["ProviderConfig", "apiToken"]);
    project.edit("mappings/provider.yaml", "key: token", "key: apiToken");

    project.edit("mappings/schema.json", "\"size\"", "\"width\"");
    project.generate().ok();
    project.run("diff @old @out").fails_with(&["Job", "size"]);
    project
        .run("freeze @old --next v1beta2 --mappings @mappings")
        .ok();
    project.generate().ok();
    for ending in [
        "batch.demo.example.org_jobs.yaml",
        "batch.m.demo.example.org_jobs.yaml",
    ] {
        let crd = yaml(&project.output("crds", ending));
        let versions = crd["spec"]["versions"].as_array().unwrap();
        assert_eq!(
            Vec::from_iter(versions.iter().map(|it| &it["name"])),
            ["v1beta2", "v1beta1"]
        );
    }
}
