//! Files as other tools leave them: JSON, Kustomize's, Helm's, and those that hold secrets.

use e2e::project::schema_at;
use e2e::{Project, assert_contains, yaml};
use serde_json::json;

fn crd(properties: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.c.example.org
spec:
  group: c.example.org
  scope: Namespaced
  names: {{kind: W, plural: ws}}
  versions:
  - name: v1
    served: yes
    storage: on
    schema:
      openAPIV3Schema:
        type: object
        properties: {{{properties}}}
"
    )
}

#[test]
fn a_crd_in_json_is_read_and_other_json_is_not() {
    let expected = Project::of_crd(&crd("a: {type: string, description: 😀/}")).generated();
    let json = format!("{:#}", expected.crd("ws"))
        .replace("  ", "\t")
        .replace("😀/", r"\ud83d\ude00\/");
    let project = Project::empty();
    project.write("mappings/provider.yaml", "name: demo");
    project.write("mappings/crd.JSON", &json);
    project.write(
        "mappings/notes.json",
        r#"{"about": "CustomResourceDefinition"}"#,
    );
    project.write("mappings/settings.json", "// not even JSON");
    assert!(!project.generate().ok().err.contains("warning"));
    assert!(project.tree("out") == expected.tree("out"));

    project.write("mappings/crd.JSON", &json[..json.len() - 30]);
    project
        .generate()
        .fails_with(&["crd.JSON", "unclosed bracket"]);
}

#[test]
fn a_kubebuilder_layout_gives_its_crds() {
    let whole = crd("a: {type: string}");
    let project = Project::empty();
    for (path, text) in [
        ("provider.yaml", "name: demo"),
        ("crd/bases/ws.yaml", &whole),
        ("crd/kustomization.yaml", "resources:\n- bases/ws.yaml\n"),
        (
            "crd/kustomizeconfig.yaml",
            "nameReference:\n- kind: Service\n",
        ),
        (
            "crd/patches/ops.yaml",
            "- {op: add, path: /spec/x, value: 1}\n",
        ),
        (
            "crd/patches/webhook.yaml",
            &whole[..whole.find("  group").unwrap()],
        ),
        (
            "service.yaml",
            "apiVersion: v1\nkind: Service\nmetadata: {name: a}\n",
        ),
    ] {
        project.write(&format!("mappings/{path}"), text);
    }
    assert_contains(
        &project.generate().ok().err,
        &["1 kind", "patch of a CRD is not applied"],
    );

    // An input that lost its kind is still a fault.
    project.edit(
        "mappings/crd/bases/ws.yaml",
        "kind: CustomResourceDefinition\n",
        "",
    );
    project.generate().fails_with(&["has no `kind`"]);
}

#[test]
fn a_helm_template_is_named_as_one() {
    let whole = crd("a: {type: string}");
    for template in [
        format!("{{{{- if .Values.installCRDs }}}}\n{whole}{{{{- end }}}}\n"),
        whole.replace(
            "metadata:\n",
            "metadata:\n  labels:\n    {{- include \"labels\" . | nindent 4 }}\n",
        ),
        whole.replace("scope: Namespaced", "scope: {{ .Values.scope }}"),
    ] {
        Project::of_crd(&template)
            .generate()
            .fails_with(&["Helm template", "`helm template"]);
    }
}

#[test]
fn a_comment_changes_nothing() {
    let outcome = |project: &Project| (project.generate().status, project.tree("out"));
    for value in ["!note text", "!!str 12", "\"a\\/b\"", "*nowhere"] {
        let [plain, commented] = ["", "# Not a CustomResourceDefinition.\n"].map(|comment| {
            let project = Project::thing(
                "x: optional string",
                &format!("fields: {{x: {{description: {value} }}}}"),
            );
            project.write(
                "mappings/things.yaml",
                project.read("mappings/things.yaml") + comment,
            );
            outcome(&project)
        });
        assert!(plain == commented, "{value}");
    }
}

#[test]
fn bare_words_in_a_crd_are_read_as_kubectl_reads_them() {
    let project = Project::of_crd(&crd(
        "n: {type: integer, maximum: 1_000, minimum: -0b11, default: 0644, enum: [0644, 0x_f]},
         f: {type: number, maximum: 1_0.5, nullable: Yes},
         s: {type: string, maxLength: 1_0, enum: [yes, 1_0], description: no},
         any: {x-kubernetes-preserve-unknown-fields: y, default: [1_0, '1_0', off, \"off\"]},
         o: {type: object, default: {a: 010, b: 010}, properties: {a: {type: integer}, b: {type: string}}},
         big: {type: number, maximum: 18446744073709552000}",
    ))
    .generated();
    let expected = yaml(
        "{n: {type: integer, maximum: 1000, minimum: -3, default: 420, enum: [420, 15]},
          f: {type: number, maximum: 10.5, nullable: true},
          s: {type: string, maxLength: 10, enum: ['yes', '1_0'], description: 'no'},
          any: {x-kubernetes-preserve-unknown-fields: true, default: [10, '1_0', false, 'off']},
          o: {type: object, default: {a: 8, b: '010'}, properties: {a: {type: integer}, b: {type: string}}},
          big: {type: number, maximum: 1.8446744073709552e19}}",
    );
    assert_eq!(schema_at(&project.crd("ws"), "")["properties"], expected);
}

#[test]
fn a_number_past_64_bits_is_read_as_the_server_holds_it_or_refused() {
    let project = Project::thing("size: optional number", "");
    let render = |number: &str| {
        let head = "apiVersion: demo.example.org/v1\nkind: Thing\nmetadata: {name: a}\n";
        project.write(
            "a.yaml",
            format!("{head}spec: {{forProvider: {{size: {number}}}}}"),
        );
        project.run("render --format json --mappings @mappings @a.yaml")
    };
    for (number, sent) in [
        ("18446744073709552000", 2f64.powi(64)),
        ("-10000000000000000000", -1e19),
    ] {
        let meaning = &e2e::json_lines(&render(number).ok().out)[0];
        assert_eq!(meaning["configuration"]["size"], json!(sent));
    }
    for digits in [30, 50] {
        render(&"1234567890".repeat(digits / 10))
            .fails_with(&["more digits than Kubernetes keeps"]);
    }
}

#[test]
fn no_diagnostic_quotes_a_file_that_may_hold_a_secret() {
    let values = [
        "hunter2",
        "@hunter2",
        "*hunter2",
        "!hunter2 x",
        "!hunter2!x y",
        "\"hunter2\\q\"",
        "'hunter2",
        "[hunter2",
        "{{hunter2}}",
        "a: hunter2: b",
        "!!int hunter2",
        "!!binary hunter2",
        "%hunter2",
        "|hunter2",
        "hunter2\n  password: other",
        "{<<: hunter2}",
        "`hunter2`",
    ];
    let ours = [crd(""), e2e::project::mapping("")];
    for value in values {
        let secret = format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\nstringData:\n  password: {value}\n"
        );
        let files = [
            ("values.yaml", format!("adminPassword: {value}\n")),
            ("secret.yaml", secret.clone()),
            ("provider.yaml", secret.clone()),
            ("bundle.yaml", format!("{}---\n{secret}", ours[0])),
            ("bundle.yaml", format!("{secret}---\n{}", ours[1])),
            ("bundle.yaml", format!("{}{secret}", ours[1])),
            ("provider.yaml", "name: demo\ntoken: hunter2\n".into()),
        ];
        for (name, text) in files {
            let project = Project::thing("x: optional string", "");
            project.write("manifest.yaml", &text);
            let mut said = project
                .run("render --mappings @mappings @manifest.yaml")
                .err;
            project.write(&format!("mappings/{name}"), &text);
            said += &project.generate().err;
            assert!(
                said.contains(name) && !said.contains("hunter"),
                "{text}\n{said}"
            );
        }
    }
}
