//! The kinds that a mappings folder gives, read back from the generated files.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;
use support::glue::Descriptor;

use crate::yaml;

pub struct GeneratedKind {
    pub group: String,
    pub kind: String,
    /// The served versions, the stored one first.
    pub versions: Vec<ServedVersion>,
    /// Null if no version is served.
    pub example: Value,
    /// `None` for an imported CRD.
    pub descriptor: Option<Descriptor>,
}

pub struct ServedVersion {
    pub name: String,
    pub schema: Value,
}

/// Generates a mappings folder in memory, and reads its CRDs, examples and descriptors.
pub fn kinds(mappings: &Path) -> Vec<GeneratedKind> {
    let output = codegen::Generator::new(mappings).generate().unwrap();
    let files: BTreeMap<_, _> = output.files().collect();
    let kind = |(path, text): (&&str, &&str)| {
        let (service, name) = path.strip_prefix("services/")?.split_once("/crds/")?;
        let stem = name.strip_suffix(".yaml")?;
        let beside = |folder, extension| {
            files.get(format!("services/{service}/{folder}/{stem}.{extension}").as_str())
        };
        let spec = &yaml(text)["spec"];
        Some(GeneratedKind {
            group: spec["group"].as_str()?.into(),
            kind: spec["names"]["kind"].as_str()?.into(),
            versions: served_versions(spec),
            example: beside("examples", "yaml").map_or(Value::Null, |text| yaml(text)),
            descriptor: beside("descriptors", "json")
                .map(|text| serde_json::from_str(text).unwrap()),
        })
    };
    files.iter().filter_map(kind).collect()
}

fn served_versions(spec: &Value) -> Vec<ServedVersion> {
    let all = spec["versions"].as_array().unwrap().iter();
    let mut served: Vec<_> = all.filter(|version| version["served"] == true).collect();
    served.sort_by_key(|version| version["storage"] != true);
    let read = |version: &Value| ServedVersion {
        name: version["name"].as_str().unwrap().into(),
        schema: version["schema"]["openAPIV3Schema"].clone(),
    };
    served.into_iter().map(read).collect()
}
