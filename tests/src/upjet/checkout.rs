//! A checkout with upjet's generated files. [`super::Handwritten`] adds the rest.

use std::fmt::Write;

use serde_json::{Value, json};

use super::crd::{self, Shape, View};
use super::fields::{self, Field, go_name, json_name};
use crate::Project;

/// The provider `name`, in the module `example.org/provider` and the folder `checkout`.
pub struct Checkout {
    pub name: String,
    pub version: String,
    /// The output of `terraform providers schema -json`.
    pub schema: Value,
    /// Each kind is namespaced too.
    pub has_both_scopes: bool,
    pub has_old_envelope: bool,
    /// The schemas of a configuration's fields beside `credentials`.
    pub configuration: Value,
    pub more_sources: Vec<&'static str>,
    pub kinds: Vec<Kind>,
}

#[derive(Clone, Copy)]
pub enum Engine {
    Sdk,
    Framework,
    Cli,
}

#[derive(Clone)]
pub struct Kind {
    pub terraform_type: String,
    pub service: String,
    pub kind: String,
    pub engine: Engine,
    pub names_after_object: bool,
    pub has_initializers: bool,
    /// The cluster-scoped kind has a `v1beta1` with lists, and then a `v1beta2`.
    pub has_earlier_version: bool,
    pub omitted: Vec<String>,
    pub identifiers: Vec<String>,
    pub not_late_initialized: Vec<String>,
    /// Each path, with the kind of the same service that it refers to and its extractor.
    pub references: Vec<[String; 3]>,
    /// Fields that Terraform lacks: each name, its type, and whether its tag hides it from Terraform.
    pub extra: Vec<(String, Value, bool)>,
}

impl Kind {
    pub fn new(terraform_type: &str, service: &str, kind: &str) -> Self {
        Self {
            terraform_type: terraform_type.into(),
            service: service.into(),
            kind: kind.into(),
            engine: Engine::Sdk,
            names_after_object: false,
            has_initializers: false,
            has_earlier_version: false,
            omitted: Vec::new(),
            identifiers: Vec::new(),
            not_late_initialized: Vec::new(),
            references: Vec::new(),
            extra: Vec::new(),
        }
    }

    /// The external name starts as the object's, and stands for this argument.
    pub fn named_by(mut self, argument: &str) -> Self {
        self.names_after_object = true;
        self.omitted
            .extend([argument.into(), format!("{argument}_prefix")]);
        self
    }

    pub fn refers(mut self, path: &str, kind: &str, extractor: &str) -> Self {
        self.references
            .push([path, kind, extractor].map(String::from));
        self
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub(super) fn reference(&self, path: &str) -> Option<&[String; 3]> {
        self.references.iter().find(|[own, ..]| own == path)
    }

    pub(super) fn is_for_go(&self, field: &Field) -> bool {
        self.extra
            .iter()
            .any(|(name, _, is_hidden)| *is_hidden && *name == field.path)
    }
}

impl Checkout {
    pub fn new(name: &str, schema: Value, kinds: Vec<Kind>) -> Self {
        Self {
            name: name.into(),
            version: "1.0.0".into(),
            schema,
            has_both_scopes: false,
            has_old_envelope: false,
            configuration: json!({}),
            more_sources: Vec::new(),
            kinds,
        }
    }

    pub fn write(&self, project: &Project) {
        let write = |path: &str, text: String| project.write(&format!("checkout/{path}"), text);
        let (name, version) = (&self.name, &self.version);
        write("go.mod", "module example.org/provider\n\ngo 1.24\n".into());
        write(
            "Makefile",
            format!(
                "OWNER := hashicorp\nexport TERRAFORM_PROVIDER_SOURCE ?= $(OWNER)/{name}\nexport TERRAFORM_PROVIDER_VERSION ?= {version}\n"
            ),
        );
        write("config/schema.json", self.schema.to_string());
        write(
            "cmd/provider/main.go",
            "package main\n\nvar debug = app.Flag(\"debug\", \"Log more.\").Bool()\n".into(),
        );
        let publish = |crd: Value| {
            let (group, plural) = (
                crd["spec"]["group"].as_str().unwrap(),
                crd["spec"]["names"]["plural"].as_str().unwrap(),
            );
            write(
                &format!("package/crds/{group}_{plural}.yaml"),
                format!("{crd:#}"),
            );
        };
        for is_namespaced in [false, true]
            .into_iter()
            .filter(|it| !it || self.has_both_scopes)
        {
            let (scope, root) = match is_namespaced {
                true => ("namespaced", format!("m.{name}.example.org")),
                false => ("cluster", format!("{name}.example.org")),
            };
            let config = crd::configuration(&self.configuration, &self.more_sources);
            let mut configs = vec![
                ("ProviderConfig", is_namespaced, config.clone()),
                (
                    "ProviderConfigUsage",
                    is_namespaced,
                    crd::usage(is_namespaced),
                ),
            ];
            configs.extend(is_namespaced.then_some(("ClusterProviderConfig", false, config)));
            for (kind, is_namespaced, schema) in configs {
                publish(crd::crd(
                    &root,
                    kind,
                    &["crossplane", "provider", name],
                    is_namespaced,
                    &[("v1beta1", schema)],
                ));
            }
            for kind in &self.kinds {
                let (group, lower, fields) = (
                    format!("{}.{root}", kind.service),
                    kind.kind.to_lowercase(),
                    self.fields(kind),
                );
                let has_two = kind.has_earlier_version && !is_namespaced;
                let versions: &[_] = if has_two {
                    &[("v1beta1", false), ("v1beta2", true)]
                } else {
                    &[("v1beta1", true)]
                };
                let mut schemas = Vec::new();
                for (version, embeds) in versions.iter().copied() {
                    let (shape, folder) = (
                        Shape {
                            kind,
                            is_namespaced,
                            embeds,
                        },
                        format!("apis/{scope}/{}/{version}", kind.service),
                    );
                    write(
                        &format!("{folder}/zz_groupversion_info.go"),
                        format!("// +groupName={group}\npackage {version}\n"),
                    );
                    write(
                        &format!("{folder}/zz_{lower}_types.go"),
                        types(&shape, &fields, scope),
                    );
                    write(
                        &format!("{folder}/zz_{lower}_terraformed.go"),
                        terraformed(kind, &fields, &self.resource(kind)["version"]),
                    );
                    write(
                        &format!(
                            "internal/controller/{scope}/{}/{lower}/zz_controller.go",
                            kind.service
                        ),
                        controller(kind, &folder, version),
                    );
                    schemas.push((version, shape.schema(&fields, self.has_old_envelope)));
                }
                let mut crd = crd::crd(
                    &group,
                    &kind.kind,
                    &["crossplane", "managed", name],
                    is_namespaced,
                    &schemas,
                );
                if has_two {
                    crd["spec"]["conversion"] = json!({ "strategy": "Webhook", "webhook": { "conversionReviewVersions": ["v1"] } });
                }
                publish(crd);
            }
        }
    }

    fn resource(&self, kind: &Kind) -> &Value {
        let provider = self.schema["provider_schemas"]
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap();
        &provider["resource_schemas"][&kind.terraform_type]
    }

    fn fields(&self, kind: &Kind) -> Vec<Field> {
        let extra = kind
            .extra
            .iter()
            .map(|(name, own, _)| fields::of_type(name, "", own, true));
        fields::of_block(&self.resource(kind)["block"], "")
            .into_iter()
            .chain(extra)
            .collect()
    }
}

fn types(shape: &Shape, fields: &[Field], scope: &str) -> String {
    let (mut text, kind) = (String::from("package v1\n"), &shape.kind.kind);
    for (view, suffix) in [
        (View::Observation, "Observation"),
        (View::Parameters, "Parameters"),
    ] {
        structs(shape, fields, (view, suffix), kind, scope, &mut text);
    }
    let holder = |name, field, inner, json| {
        format!("\ntype {kind}{name} struct {{\n\t{field} {kind}{inner} `json:\"{json}\"`\n}}\n")
    };
    text + &holder("Spec", "ForProvider", "Parameters", "forProvider")
        + &holder(
            "Status",
            "AtProvider",
            "Observation",
            "atProvider,omitempty",
        )
}

fn structs(
    shape: &Shape,
    fields: &[Field],
    (view, suffix): (View, &str),
    name: &str,
    scope: &str,
    text: &mut String,
) {
    let mut body = String::new();
    for field in fields.iter().filter(|it| shape.shows(it, view)) {
        let (go, json) = (go_name(&field.name), json_name(&field.name));
        let line = |ending: &str, own_type: &str, tf: &str| {
            format!("\t{go}{ending} {own_type} `json:\"{json}{ending},omitempty\" tf:\"{tf}\"`\n")
        };
        body += "\n\t// Prose.\n";
        if field.is_secret {
            body += &line("SecretRef", "*v1.SecretKeySelector", "-");
            continue;
        }
        let mut leaf = "*string".to_owned();
        if field.leaf == "object" {
            leaf = format!(
                "{}{name}{go}{suffix}",
                if shape.is_embedded(field) { "*" } else { "[]" }
            );
            structs(
                shape,
                &field.members,
                (view, suffix),
                &format!("{name}{go}"),
                scope,
                text,
            );
        }
        let reference = shape
            .kind
            .reference(&field.path)
            .filter(|_| view == View::Parameters);
        if let Some([_, kind, extractor]) = reference {
            let service = &shape.kind.service;
            writeln!(body, "\t// +crossplane:generate:reference:type=example.org/provider/apis/{scope}/{service}/v1beta1.{kind}").unwrap();
            if !extractor.is_empty() {
                writeln!(
                    body,
                    "\t// +crossplane:generate:reference:extractor={extractor}"
                )
                .unwrap();
            }
        }
        let tag = if shape.kind.is_for_go(field) {
            "-".into()
        } else {
            format!("{},omitempty", field.name)
        };
        body += &line("", &leaf, &tag);
        if reference.is_some() {
            body += &line(
                if field.layers.is_empty() {
                    "Ref"
                } else {
                    "Refs"
                },
                "*v1.Reference",
                "-",
            );
            body += &line("Selector", "*v1.Selector", "-");
        }
    }
    write!(text, "\ntype {name}{suffix} struct {{\n{body}}}\n").unwrap();
}

fn secrets(fields: &[Field]) -> Vec<String> {
    let of = |field: &Field| match field.is_secret {
        true => vec![format!(
            "\"{}\": \"{}SecretRef\"",
            field.path.replace('.', "[*]."),
            json_name(&field.name)
        )],
        false => secrets(&field.members),
    };
    fields.iter().flat_map(of).collect()
}

fn terraformed(kind: &Kind, fields: &[Field], schema_version: &Value) -> String {
    let method = |name: &str, body: String| {
        format!("\nfunc (tr *{}) {name}() any {{\n{body}\n}}\n", kind.kind)
    };
    let filter = |path: &String| {
        let names = Vec::from_iter(path.split('.').map(go_name)).join(".");
        format!("\topts = append(opts, resource.WithNameFilter(\"{names}\"))\n")
    };
    [
        "package v1\n".into(),
        method(
            "GetTerraformResourceType",
            format!("\treturn \"{}\"", kind.terraform_type),
        ),
        method(
            "GetConnectionDetailsMapping",
            format!(
                "\treturn map[string]string{{{}}}",
                secrets(fields).join(", ")
            ),
        ),
        method(
            "LateInitialize",
            kind.not_late_initialized.iter().map(filter).collect(),
        ),
        method(
            "GetTerraformSchemaVersion",
            format!("\treturn {}", schema_version.as_u64().unwrap_or(0)),
        ),
    ]
    .concat()
}

fn controller(kind: &Kind, folder: &str, version: &str) -> String {
    let connector = match kind.engine {
        Engine::Sdk => "NewTerraformPluginSDKAsyncConnector",
        Engine::Framework => "NewTerraformPluginFrameworkAsyncConnector",
        Engine::Cli => "NewConnector",
    };
    let lines = [
        Some(format!(
            "name := managed.ControllerName({version}.{}_GroupVersionKind.String())",
            kind.kind
        )),
        kind.has_initializers
            .then(|| "all := o.Provider.Resources[name].InitializerFns".into()),
        kind.names_after_object
            .then(|| "first := managed.NewNameAsExternalName(client)".into()),
        Some(format!("connector := tjcontroller.{connector}(client)")),
    ];
    let body: String = lines
        .into_iter()
        .flatten()
        .map(|line| format!("\t{line}\n"))
        .collect();
    format!(
        "package kind\n\nimport (\n\t{version} \"example.org/provider/{folder}\"\n)\n\nfunc Setup() {{\n{body}}}\n"
    )
}
