//! Drafting, generating and building a provider, as its users would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::built::cargo;
use crate::tofu::plugin_dir;
use crate::upjet::postgresql_checkout;
use crate::{codegen, files_in, read, repository, succeed, yaml};

pub struct Generated {
    pub out: PathBuf,
    pub binary: PathBuf,
    /// The name of its namespace and its service account.
    pub name: String,
    kinds: Vec<ApiKind>,
}

/// Where the objects of a kind are.
#[derive(Clone)]
pub struct ApiKind {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub is_namespaced: bool,
    pub crd: PathBuf,
    terraform_type: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

/// Drafts these resources of HashiCorp's provider `name` into a folder of that name.
pub fn draft(mappings: &Path, name: &str, resources: &[&str]) {
    let (source, plugins) = (
        format!("registry.terraform.io/hashicorp/{name}"),
        plugin_dir(),
    );
    let folder = mappings.join(name).display().to_string();
    let mut args = vec![
        "init",
        "--source",
        &source,
        "--plugin-dir",
        &plugins,
        "--name",
        name,
        "--mappings",
        &folder,
    ];
    args.extend(
        resources
            .iter()
            .flat_map(|name| match name.strip_prefix("data.") {
                Some(name) => ["--data-source", name],
                None => ["--resource", name],
            }),
    );
    codegen(&args).ok();
}

/// Mappings of `tests/fixtures`, with a snapshot beside them.
fn copy_by_hand(mappings: &Path, name: &str, schema: &Path) {
    let folder = mappings.join(name);
    fs::create_dir(&folder).unwrap();
    fs::copy(schema, folder.join("schema.json")).unwrap();
    for file in files_in(&repository("tests/fixtures").join(name), name) {
        fs::copy(&file, folder.join(file.file_name().unwrap())).unwrap();
    }
}

/// Its findings are not accepted, so the command fails after it has written the folder.
fn take_over(mappings: &Path, schema: &Path) {
    let line = format!(
        "takeover @checkout --schema {} --mappings {}",
        schema.display(),
        mappings.join("upjet").display()
    );
    postgresql_checkout(schema)
        .run(&line)
        .fails_with(&["0 refused", "0 breaks"]);
}

impl Generated {
    /// Unedited drafts of four providers, tls with cluster-scoped kinds, and the
    /// hand-written mappings `named` for PostgreSQL and `files` for the local provider.
    /// `upjet` is taken over.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Generated> = LazyLock::new(|| {
            Generated::new("standard", Profile::Debug, |mappings| {
                let types = ["database", "grant", "grant_role", "role", "schema"]
                    .map(|it| format!("postgresql_{it}"));
                draft(
                    mappings,
                    "postgresql",
                    &types.each_ref().map(String::as_str),
                );
                draft(mappings, "random", &["random_password", "random_pet"]);
                draft(mappings, "restapi", &[]);
                let settings = mappings.join("restapi/provider.yaml");
                let for_tenants =
                    "controller: {tenantArguments: [uri, write_returns_object, rate_limit]}";
                fs::write(
                    &settings,
                    read(&settings).replace("controller: {}", for_tenants),
                )
                .unwrap();
                draft(
                    mappings,
                    "tls",
                    &["tls_private_key", "tls_self_signed_cert"],
                );
                let settings = mappings.join("tls/provider.yaml");
                fs::write(&settings, read(&settings).replace("Namespaced", "Cluster")).unwrap();
                draft(
                    mappings,
                    "vault",
                    &[
                        "vault_approle_auth_backend_role",
                        "vault_generic_secret",
                        "vault_jwt_auth_backend",
                        "vault_kv_secret_v2",
                        "vault_mount",
                        "vault_policy",
                        "vault_token_auth_backend_role",
                        "data.vault_kv_secret_v2",
                        "data.vault_policy_document",
                    ],
                );
                let (core, entry) = (mappings.join("vault/core.yaml"), "      kind: Policy\n");
                let reference = "      resourceReferences:
        - tfField: policy
          gvk: {group: vault.example.org, version: v1alpha1, kind: DataPolicyDocument}
          targetField: hcl
";
                let edited = read(&core).replace(entry, &format!("{entry}{reference}"));
                fs::write(&core, edited).unwrap();
                copy_by_hand(mappings, "named", &mappings.join("postgresql/schema.json"));
                take_over(mappings, &mappings.join("postgresql/schema.json"));
                copy_by_hand(mappings, "files", &repository("mappings/local/schema.json"));
            })
        });
        &STANDARD
    }

    /// The output stays in `target/`, so that a second run builds nothing.
    pub fn new(label: &str, profile: Profile, write_mappings: impl FnOnce(&Path)) -> Self {
        Self::by(
            &crate::program("codegen"),
            label,
            label,
            profile,
            write_mappings,
        )
    }

    /// The same by any release of the generator, for a provider of any name.
    pub fn by(
        generator: &Path,
        label: &str,
        name: &str,
        profile: Profile,
        write_mappings: impl FnOnce(&Path),
    ) -> Self {
        let folder = repository("target/providers").join(label);
        let (mappings, out) = (folder.join("mappings"), folder.join("out"));
        _ = fs::remove_dir_all(&mappings);
        fs::create_dir_all(&mappings).unwrap();
        write_mappings(&mappings);
        let settings = format!("crate: {{name: {name}-apis}}");
        fs::write(mappings.join("codegen.yaml"), settings).unwrap();
        succeed(
            Command::new(generator)
                .args(["generate", "--mappings"])
                .arg(mappings)
                .arg("--out")
                .arg(&out),
        );
        let name = yaml(&read(&out.join("deploy/namespace.yaml")))["metadata"]["name"].take();
        Self {
            binary: build(&out.join("provider"), "provider", profile),
            name: name.as_str().unwrap().into(),
            kinds: files_in(&out, "crds")
                .into_iter()
                .map(ApiKind::of)
                .collect(),
            out,
        }
    }

    /// Builds a program of this `main.rs` and these dependencies, beside the output.
    pub fn program(&self, name: &str, main: &str, dependencies: &str) -> PathBuf {
        let folder = self.out.with_file_name(name);
        let manifest = format!(
            "[workspace]\n[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\n{dependencies}"
        );
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::write(folder.join("src/main.rs"), main).unwrap();
        build(&folder, name, Profile::Debug)
    }

    /// By Terraform type, as `vault_policy`, or by provider and type or kind, as `named:ProviderConfig`.
    #[track_caller]
    pub fn kind(&self, key: &str) -> &ApiKind {
        let (provider, name) = key
            .split_once(':')
            .unwrap_or((key.split('_').next().unwrap(), key));
        let is_it = |it: &&ApiKind| {
            it.api_version.contains(&format!("{provider}.example.org/"))
                && (it.kind == name || it.terraform_type.as_deref() == Some(name))
        };
        self.kinds
            .iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("there is no kind {key}"))
    }

    pub fn kinds(&self) -> &[ApiKind] {
        &self.kinds
    }
}

impl ApiKind {
    fn of(crd: PathBuf) -> Self {
        let spec = yaml(&read(&crd))["spec"].take();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let stored = spec["versions"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["storage"] == true);
        let service = crd.ancestors().nth(2).unwrap();
        let descriptor = service
            .join("descriptors")
            .join(crd.with_extension("json").file_name().unwrap());
        let descriptor =
            fs::read(descriptor).map(|bytes| serde_json::from_slice::<Value>(&bytes).unwrap());
        Self {
            api_version: format!(
                "{}/{}",
                text(&spec["group"]),
                text(&stored.unwrap()["name"])
            ),
            kind: text(&spec["names"]["kind"]),
            plural: text(&spec["names"]["plural"]),
            is_namespaced: spec["scope"] == "Namespaced",
            terraform_type: descriptor
                .ok()
                .map(|it| text(&it["variants"][0]["terraformType"])),
            crd,
        }
    }

    /// The URL path of the kind's objects in a namespace.
    pub fn path(&self, namespace: &str) -> String {
        if self.is_namespaced {
            format!(
                "/apis/{}/namespaces/{namespace}/{}",
                self.api_version, self.plural
            )
        } else {
            self.path_of_all()
        }
    }

    pub fn path_of_all(&self) -> String {
        format!("/apis/{}/{}", self.api_version, self.plural)
    }
}

/// The binary is copied out, since every provider's has the same name.
fn build(package: &Path, binary: &str, profile: Profile) -> PathBuf {
    fs::copy(repository("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let (flag, folder) = match profile {
        Profile::Debug => ("--profile=dev", "debug"),
        Profile::Release => ("--release", "release"),
    };
    let _guard = crate::built::PROGRAM_NAMES.lock();
    let (_, warnings) = succeed(cargo(package).args(["build", "--quiet", flag]));
    assert_eq!(warnings, "");
    let copy = package.join("target").join(binary);
    fs::create_dir_all(package.join("target")).unwrap();
    _ = fs::remove_file(&copy);
    // A file that this process had open for writing could not be run while another thread forks.
    succeed(
        Command::new("cp")
            .arg(
                repository("target/generated-crates")
                    .join(folder)
                    .join(binary),
            )
            .arg(&copy),
    );
    copy
}
