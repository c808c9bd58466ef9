//! What the API server would make of a manifest: its defaults, and the faults that its CRD's
//! structure shows. Validation rules are not run, and the provider's own checks come later.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde_json::Value as Json;
use support::glue::descriptor::Gvk;

use super::files::{self, Document};
use crate::catalog::{Catalog, Definition};
use crate::cluster::{Address, SECRETS, remove, secret, text_at};
use crate::reconcile::cut_list;

const MOST_FAULTS: usize = 20;

pub struct Manifest {
    origin: String,
    /// In the stored version.
    pub object: Json,
}

struct Admission {
    catalog: &'static Catalog,
    /// The catalog's kinds, by group and kind.
    definitions: HashMap<(&'static str, &'static str), &'static Definition>,
    /// By CRD name.
    crds: HashMap<String, Json>,
}

/// Those of the catalog's kinds, and Secrets. Objects of other API groups are passed over.
pub fn manifests(
    catalog: &'static Catalog,
    paths: &[PathBuf],
    namespace: &str,
) -> Result<BTreeMap<Address, Manifest>, String> {
    let (mut admission, mut faults) = (Admission::new(catalog), Vec::new());
    let mut manifests = BTreeMap::<_, Manifest>::new();
    for Document { origin, mut object } in files::documents(paths)? {
        match admission.admit(&mut object, namespace) {
            Err(found) => faults.extend(found.iter().map(|it| format!("{origin}: {it}"))),
            Ok(None) => {}
            Ok(Some(address)) => match manifests.get(&address) {
                Some(first) if first.object != object => {
                    faults.push(format!(
                        "{origin}: {address} is also at {}, with other content",
                        first.origin
                    ));
                }
                _ => _ = manifests.insert(address, Manifest { origin, object }),
            },
        }
    }
    cut_list(&mut faults, MOST_FAULTS);
    if faults.is_empty() {
        Ok(manifests)
    } else {
        Err(faults.join("\n"))
    }
}

impl Admission {
    fn new(catalog: &'static Catalog) -> Self {
        let mut definitions = HashMap::from([((SECRETS.group, SECRETS.kind), &SECRETS)]);
        for kind in catalog.kinds {
            let configs = kind.plugin.config_kinds().map(|it| &it.definition);
            definitions.extend(
                configs
                    .chain([&kind.definition])
                    .map(|it| ((it.group, it.kind), it)),
            );
        }
        Self {
            catalog,
            definitions,
            crds: HashMap::new(),
        }
    }

    fn admit(
        &mut self,
        object: &mut Json,
        namespace: &str,
    ) -> Result<Option<Address>, Vec<String>> {
        let fault = |text: String| Err(vec![text]);
        let Some(Gvk {
            group,
            version,
            kind,
        }) = Gvk::of(object)
        else {
            return fault("this is no Kubernetes object, since it lacks apiVersion or kind".into());
        };
        let Some(&definition) = self.definitions.get(&(group.as_str(), kind.as_str())) else {
            return match self.is_our_group(&group) {
                true => fault(format!("this provider has no kind {kind:?} in {group:?}")),
                false => Ok(None),
            };
        };
        if !definition.has_version(&version) {
            return fault(format!(
                "{kind} has no version {version:?}; its latest is {}",
                definition.version
            ));
        }
        let namespace = text_at(object, "/metadata/namespace").unwrap_or(namespace);
        let address = Address::new(
            definition,
            namespace,
            text_at(object, "/metadata/name").unwrap_or_default(),
        );
        if !address.is_valid() {
            return fault(format!(
                "this {kind} has no valid metadata.name or metadata.namespace"
            ));
        }
        keep_what_is_applied(object, &address);
        let mut faults = Vec::new();
        for key in ["annotations", "labels"] {
            check_texts(
                &object["metadata"][key],
                &format!("metadata.{key}"),
                &mut faults,
            );
        }
        if definition.key() == SECRETS.key() {
            encode_string_data(object, &mut faults);
        } else if faults.is_empty() {
            check(object, self.schema(definition, &version), "", &mut faults);
        }
        if !faults.is_empty() {
            return Err(faults.iter().map(|it| format!("{address}: {it}")).collect());
        }
        if let Some(kind) = self
            .catalog
            .find(&group, &kind)
            .filter(|_| version != definition.version)
        {
            let descriptor = kind.descriptor.get().map_err(|error| vec![error])?;
            descriptor
                .convert(object, definition.version)
                .map_err(|error| vec![error.to_string()])?;
        }
        Ok(Some(address))
    }

    /// One of a provider's groups, or one under its domain, as a mistyped service would be.
    fn is_our_group(&self, group: &str) -> bool {
        let mut groups = self
            .definitions
            .keys()
            .map(|(own, _)| own)
            .filter(|own| !own.is_empty());
        groups.any(|own| {
            group == *own
                || group
                    .strip_suffix(own)
                    .is_some_and(|rest| rest.ends_with('.'))
        })
    }

    fn schema(&mut self, definition: &Definition, version: &str) -> &Json {
        let parse = || serde_yaml::from_str(definition.crd).unwrap_or_default();
        let crd = self.crds.entry(definition.crd_name()).or_insert_with(parse);
        let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
        versions
            .find(|it| it["name"] == version)
            .map_or(&Json::Null, |it| &it["schema"]["openAPIV3Schema"])
    }
}

/// A manifest that was saved from a cluster has more.
fn keep_what_is_applied(object: &mut Json, address: &Address) {
    remove(object, "", "status");
    let mut metadata = address.blank()["metadata"].take();
    for key in ["annotations", "labels", "ownerReferences"] {
        if let Some(value) = object["metadata"].get(key).filter(|it| !it.is_null()) {
            metadata[key] = value.clone();
        }
    }
    object["metadata"] = metadata;
}

fn check_texts(map: &Json, path: &str, faults: &mut Vec<String>) {
    if !map.is_null()
        && !map
            .as_object()
            .is_some_and(|it| it.values().all(Json::is_string))
    {
        faults.push(format!(
            "{path} must be a map of strings; put its values in quotes"
        ));
    }
}

fn encode_string_data(object: &mut Json, faults: &mut Vec<String>) {
    let plain = object["stringData"].take();
    check_texts(&plain, "stringData", faults);
    check_texts(&object["data"], "data", faults);
    for (key, value) in plain
        .as_object()
        .into_iter()
        .flatten()
        .filter(|_| faults.is_empty())
    {
        object["data"][key] = secret::encode(value.as_str().unwrap_or_default()).into();
    }
}

/// Also drops nulls, and fills in defaults.
fn check(value: &mut Json, schema: &Json, path: &str, faults: &mut Vec<String>) {
    let expected = schema["type"].as_str().unwrap_or_default();
    let fits = match expected {
        "array" => value.is_array(),
        "boolean" => value.is_boolean(),
        "integer" => value.as_f64().is_some_and(|it| it.fract() == 0.0),
        "number" => value.is_number(),
        "object" => value.is_object(),
        "string" => value.is_string(),
        _ => return,
    };
    if !fits {
        return faults.push(format!("{path} must be of the type {expected}"));
    }
    if let Some(allowed) = schema["enum"].as_array().filter(|it| !it.contains(value)) {
        faults.push(format!(
            "{path} must be one of {}",
            Json::from(allowed.clone())
        ));
    }
    match value {
        Json::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                check(item, &schema["items"], &format!("{path}[{index}]"), faults);
            }
        }
        Json::Object(members) if path != "metadata" => check_members(members, schema, path, faults),
        _ => {}
    }
}

fn check_members(
    members: &mut support::glue::JsonMap,
    schema: &Json,
    path: &str,
    faults: &mut Vec<String>,
) {
    let below = |key: &str| {
        format!("{path}.{}", key.escape_debug())
            .trim_start_matches('.')
            .to_owned()
    };
    members.retain(|_, member| !member.is_null());
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        if let Some(default) = property.get("default") {
            members.entry(key).or_insert_with(|| default.clone());
        }
    }
    let required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Json::as_str);
    faults.extend(
        required
            .filter(|it| !members.contains_key(*it))
            .map(|it| format!("{} is required", below(it))),
    );
    for (key, member) in members {
        match schema["properties"]
            .get(key)
            .or(schema.get("additionalProperties"))
        {
            Some(property) => check(member, property, &below(key), faults),
            None if schema["x-kubernetes-preserve-unknown-fields"] == true => {}
            None => faults.push(format!("there is no field {}", below(key))),
        }
    }
}
