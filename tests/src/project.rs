//! A user's folder, with the command line run on it in this process.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anstream::adapter::strip_str;
use codegen::cli::Status;
use serde_json::{Value, json};
use support::glue::Descriptor;
use tempfile::TempDir;

use crate::{assert_contains, files_in, read, shorthand, yaml};

pub const GROUP: &str = "demo.example.org";
/// A reference's target, for the kind of [`Project::thing`].
pub const THING: &str = "gvk: {group: demo.example.org, version: v1, kind: Thing}";
pub const PROVIDER: &str = "name: demo\nschema: schema.json\ndomain: example.org\n";
const MAPPING_HEAD: &str = "apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: demo.example.org
spec:
  name: Things
  version: v1
  resources:
";

#[derive(Debug)]
pub struct Run {
    pub status: Status,
    pub out: String,
    pub err: String,
}

pub fn codegen(args: &[&str]) -> Run {
    let (mut out, mut err) = (Vec::new(), Vec::new());
    let status = codegen::cli::run([&["codegen"], args].concat(), &mut out, &mut err);
    let [out, err] =
        [out, err].map(|bytes| strip_str(&String::from_utf8(bytes).unwrap()).to_string());
    Run { status, out, err }
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Status::Success, "{}\n{}", self.out, self.err);
        self
    }

    /// The run must fail, and say all of these.
    #[track_caller]
    pub fn fails_with(self, parts: &[&str]) -> Self {
        assert_eq!(self.status, Status::Failure, "{}\n{}", self.out, self.err);
        assert_contains(&format!("{}{}", self.out, self.err), parts);
        self
    }
}

/// A ServiceMapping of these entries.
pub fn mapping(entries: &str) -> String {
    let indent = entries
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start().len())
        .min()
        .unwrap_or(0);
    let lines = entries
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| format!("    {}\n", &line[indent..]));
    MAPPING_HEAD.to_owned() + &lines.collect::<String>()
}

/// An object of the demo group, from the YAML of its other members.
pub fn object(kind: &str, name: &str, rest: &str) -> Value {
    let mut object = yaml(rest);
    object["apiVersion"] = format!("{GROUP}/v1").into();
    object["kind"] = kind.into();
    object["metadata"]["name"] = name.into();
    if object["metadata"]["namespace"].is_null() {
        object["metadata"]["namespace"] = "default".into();
    }
    if object["spec"]["forProvider"].is_null() {
        object["spec"]["forProvider"] = json!({});
    }
    object
}

pub struct Project(TempDir);

impl Project {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A provider with a [`shorthand`] schema and one mapping.
    pub fn new(resources: &str, entries: &str) -> Self {
        let project = Self::empty();
        project.write("mappings/provider.yaml", PROVIDER);
        project.set(resources, entries);
        project
    }

    /// The kind `Thing` over the type `demo_thing`. Both texts are the insides of flow maps.
    pub fn thing(attributes: &str, keys: &str) -> Self {
        let project = Self::new("{}", "");
        project.set_thing(attributes, keys);
        project
    }

    /// A provider that holds only this CRD.
    pub fn of_crd(text: &str) -> Self {
        let project = Self::empty();
        project.write("mappings/provider.yaml", "name: demo");
        project.write("mappings/crd.yaml", text);
        project
    }

    /// Every awkward name, text and shape, as Terraform resources and as CRDs.
    pub fn awkward() -> Self {
        let fixture = |name: &str| read(&crate::repository("tests/fixtures").join(name));
        let project = Self::new(
            &fixture("awkward-schema.yaml"),
            &fixture("awkward-entries.yaml"),
        );
        project.write("mappings/crds.yaml", fixture("awkward-crds.yaml"));
        project
    }

    pub fn set(&self, resources: &str, entries: &str) {
        self.write(
            "mappings/schema.json",
            shorthand::provider_schema(resources).to_string(),
        );
        self.write("mappings/things.yaml", mapping(entries));
    }

    pub fn set_thing(&self, attributes: &str, keys: &str) {
        let keys = Vec::from_iter(keys.lines().map(str::trim)).join(" ");
        self.set(
            &format!("{{demo_thing: {{{attributes}}}}}"),
            &format!("- {{name: demo_thing, kind: Thing, {keys}}}"),
        );
    }

    /// Gives the provider a facts file, from the YAML of `demo_thing`'s facts.
    pub fn with_facts(self, facts: &str) -> Self {
        let file = json!({ "format": 1, "resources": { "demo_thing": yaml(facts) } });
        self.write("mappings/facts.json", file.to_string());
        self.write(
            "mappings/provider.yaml",
            format!("{PROVIDER}facts: facts.json\n"),
        );
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        read(&self.path(path))
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) {
        assert_contains(&self.read(path), &[from]);
        self.write(path, self.read(path).replace(from, to));
    }

    /// Runs a command line in which `@` starts a path in the project.
    pub fn run(&self, line: &str) -> Run {
        let args = Vec::from_iter(line.split(' ').map(|arg| {
            arg.strip_prefix('@')
                .map_or(arg.into(), |path| self.path(path).display().to_string())
        }));
        codegen(&Vec::from_iter(args.iter().map(String::as_str)))
    }

    pub fn generate(&self) -> Run {
        self.run("generate --mappings @mappings --out @out")
    }

    #[track_caller]
    pub fn generated(self) -> Self {
        self.generate().ok();
        self
    }

    /// Generates the present mappings into `old`.
    #[track_caller]
    pub fn kept_as_old(self) -> Self {
        self.run("--mappings @mappings --out @old").ok();
        self
    }

    pub fn try_render(&self, objects: &[Value]) -> Run {
        self.write(
            "objects.yaml",
            String::from_iter(objects.iter().map(|object| format!("---\n{object}\n"))),
        );
        self.run("render --format json --mappings @mappings @objects.yaml")
    }

    #[track_caller]
    pub fn render(&self, objects: &[Value]) -> Vec<Value> {
        crate::json_lines(&self.try_render(objects).ok().out)
    }

    /// A generated file, by its folder and the end of its name.
    #[track_caller]
    pub fn output(&self, folder: &str, ending: &str) -> String {
        let found = files_in(&self.path("out"), folder)
            .into_iter()
            .find(|path| path.to_string_lossy().ends_with(ending));
        read(&found.unwrap_or_else(|| panic!("no {folder}/*{ending}")))
    }

    pub fn crd(&self, plural: &str) -> Value {
        yaml(&self.output("crds", &format!("_{plural}.yaml")))
    }

    pub fn descriptor(&self, plural: &str) -> Descriptor {
        serde_json::from_str(&self.output("descriptors", &format!("_{plural}.json"))).unwrap()
    }

    pub fn tree(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        tree(&self.path(folder))
    }
}

/// Every file below a folder.
pub fn tree(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = walkdir::WalkDir::new(root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|entry| {
            (
                entry
                    .path()
                    .strip_prefix(root)
                    .unwrap()
                    .display()
                    .to_string(),
                fs::read(entry.path()).unwrap(),
            )
        })
        .collect()
}

/// The schema at a dotted path in a CRD's first version. Lists and maps are passed through.
pub fn schema_at<'c>(crd: &'c Value, path: &str) -> &'c Value {
    fn inside(schema: &Value) -> &Value {
        schema
            .get("items")
            .or(schema.get("additionalProperties"))
            .map_or(schema, inside)
    }
    path.split_terminator('.').fold(
        &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"],
        |schema, name| &inside(schema)["properties"][name],
    )
}
