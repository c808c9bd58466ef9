//! Provider schemas from tofu or terraform, saved in a form that is stable and diffs well.

use std::collections::BTreeSet;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const PROGRAMS: [&str; 2] = ["tofu", "terraform"];
const RESOURCE_SECTIONS: [&str; 2] = ["resource_schemas", "resource_identity_schemas"];

/// How a snapshot was made. It is kept in the file, so that a refresh makes it the same way.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub provider_version: Option<String>,
    pub only_mapped: bool,
    pub no_descriptions: bool,
}

impl Settings {
    pub fn of_snapshot(text: &str) -> Self {
        #[derive(Default, Deserialize)]
        struct Snapshot {
            snapshot: Settings,
        }
        serde_json::from_str::<Snapshot>(text)
            .unwrap_or_default()
            .snapshot
    }
}

pub struct SnapshotRequest<'a> {
    pub source: &'a str,
    pub settings: Settings,
    pub mapped_types: BTreeSet<&'a str>,
    pub plugin_dir: Option<&'a Path>,
    pub program: Option<&'a Path>,
}

/// The snapshot's text, and the provider version that it shows.
pub fn take(request: &SnapshotRequest) -> Result<(String, String), String> {
    let folder =
        tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let absolute = |path: &Path| {
        std::path::absolute(path).map_err(|error| format!("{}: {error}", path.display()))
    };
    let plugin_dir = request.plugin_dir.map(absolute).transpose()?;
    // A bare name is looked up on the PATH, and a path must survive the change of folder.
    let program = request
        .program
        .map(|path| {
            if path.components().count() > 1 {
                absolute(path)
            } else {
                Ok(path.into())
            }
        })
        .transpose()?;
    let run = |args: &[&str]| run(program.as_deref(), folder.path(), args);

    let mut requirement = json!({ "source": full_source(request.source, plugin_dir.as_deref()) });
    if let Some(version) = &request.settings.provider_version {
        requirement["version"] = version.as_str().into();
    }
    let module = json!({ "terraform": { "required_providers": { "wanted": requirement } } });
    std::fs::write(folder.path().join("main.tf.json"), module.to_string())
        .map_err(|error| format!("cannot write a temporary file: {error}"))?;
    let plugin_flag = plugin_dir
        .as_ref()
        .map(|dir| format!("-plugin-dir={}", dir.display()));
    run(&Vec::from_iter(
        ["init", "-input=false", "-no-color"]
            .into_iter()
            .chain(plugin_flag.as_deref()),
    ))?;

    let selections = json_in(&run(&["version", "-json"])?)?["provider_selections"].take();
    let mut dump = json_in(&run(&["providers", "schema", "-json"])?)?;
    let (address, version) = selections
        .as_object()
        .and_then(|selections| selections.iter().next())
        .ok_or("no provider was installed")?;
    let version = version.as_str().unwrap_or_default();
    let mut provider = dump["provider_schemas"]
        .get_mut(address)
        .map(Value::take)
        .ok_or("the provider printed no schema")?;
    if request.settings.only_mapped {
        cut(&mut provider, &request.mapped_types);
    }
    if request.settings.no_descriptions {
        strip_descriptions(&mut provider);
    }
    let settings = Settings {
        provider_version: Some(version.into()),
        ..request.settings.clone()
    };
    let mut snapshot = json!({ "format_version": dump["format_version"], "snapshot": settings });
    snapshot["provider_schemas"][address] = provider;
    snapshot.sort_all_objects();
    let mut text = String::new();
    push_json(&snapshot, 0, &mut text);
    Ok((text + "\n", version.into()))
}

/// The bytes of a schema file of this name.
pub fn encode(text: &str, path: &Path) -> std::io::Result<Vec<u8>> {
    if !crate::load::text::is_gzip(path) {
        return Ok(text.into());
    }
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes())?;
    encoder.finish()
}

/// tofu and terraform assume different hosts, so in a plugin folder take the one that is there.
fn full_source(source: &str, plugin_dir: Option<&Path>) -> String {
    let hosts = plugin_dir
        .filter(|_| source.matches('/').count() == 1)
        .and_then(|dir| dir.read_dir().ok());
    let host = hosts
        .into_iter()
        .flatten()
        .flatten()
        .filter(|host| host.path().join(source).is_dir())
        .map(|host| host.file_name())
        .min();
    host.map_or_else(
        || source.into(),
        |host| format!("{}/{source}", host.to_string_lossy()),
    )
}

fn run(program: Option<&Path>, folder: &Path, args: &[&str]) -> Result<String, String> {
    for candidate in
        program.map_or_else(|| PROGRAMS.map(Path::new).to_vec(), |program| vec![program])
    {
        let mut command = Command::new(candidate);
        command
            .args(args)
            .current_dir(folder)
            .stdin(Stdio::null())
            .env("CHECKPOINT_DISABLE", "1")
            .env_remove("TF_DATA_DIR");
        return match command.output() {
            Err(error) if error.kind() == ErrorKind::NotFound && program.is_none() => continue,
            Err(error) => Err(format!("cannot run {}: {error}", candidate.display())),
            Ok(output) if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).into())
            }
            Ok(output) => {
                let said = anstream::adapter::strip_str(&String::from_utf8_lossy(&output.stderr))
                    .to_string();
                Err(format!(
                    "`{} {}` failed:\n{}",
                    candidate.display(),
                    args[0],
                    said.trim()
                ))
            }
        };
    }
    Err("neither tofu nor terraform is on the PATH; install one, or name it with --binary".into())
}

/// Warnings about the user's CLI configuration may come before the JSON.
fn json_in(output: &str) -> Result<Value, String> {
    let start = output
        .find("\n{")
        .filter(|_| !output.starts_with('{'))
        .unwrap_or(0);
    serde_json::from_str(&output[start..])
        .map(Value::Object)
        .map_err(|error| format!("the program did not print JSON: {error}"))
}

fn cut(provider: &mut Value, mapped: &BTreeSet<&str>) {
    let Value::Object(sections) = provider else {
        return;
    };
    sections.retain(|name, _| RESOURCE_SECTIONS.contains(&name.as_str()));
    sections
        .values_mut()
        .filter_map(Value::as_object_mut)
        .for_each(|section| section.retain(|name, _| mapped.contains(name.as_str())));
}

/// An attribute that is itself named `description` is an object, or a member of a type.
fn strip_descriptions(value: &mut Value) {
    if let Value::Object(members) = value {
        members.retain(|key, member| {
            !(member.is_string() && matches!(key.as_str(), "description" | "description_kind"))
        });
        members.values_mut().for_each(strip_descriptions);
    }
}

/// One attribute to a line.
fn push_json(value: &Value, depth: usize, out: &mut String) {
    let Some(members) = value
        .as_object()
        .filter(|members| members.values().any(Value::is_object))
    else {
        return out.push_str(&value.to_string());
    };
    for (index, (key, member)) in members.iter().enumerate() {
        out.extend([
            if index == 0 { "{\n" } else { ",\n" },
            &" ".repeat(depth + 1),
            &json!(key).to_string(),
            ": ",
        ]);
        push_json(member, depth + 1, out);
    }
    out.extend(["\n", &" ".repeat(depth), "}"]);
}
