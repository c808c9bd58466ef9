//! Conversion of random objects between all versions of a kind.

use kube::api::PostParams;
use kube::core::Request;
use serde_json::{Value, json};
use support::glue::Descriptor;
use support::glue::conversion::{ANY_KEY, Unsent};

use crate::admission::objection;
use crate::api_server::{ApiServer, eventually};
use crate::kinds::{GeneratedKind, ServedVersion};
use crate::random::{Random, require_inputs};

/// Checks that admitted objects go to each other version and back unchanged, and are admitted
/// there. Gives each object with what it became, for a real server to judge too.
pub fn check(kind: &GeneratedKind, seeds: std::ops::Range<u64>) -> Vec<[Value; 2]> {
    let descriptor = kind.descriptor.as_ref().unwrap();
    let mut trips = Vec::new();
    for seed in seeds {
        for from in &kind.versions {
            let mut object = random_object(kind, from, seed);
            remove_new_secrets(descriptor, &from.name, &mut object);
            if objection(&from.schema, &object).is_some() {
                continue;
            }
            for to in kind.versions.iter().filter(|to| to.name != from.name) {
                let label = format!("{} {} -> {}, seed {seed}", kind.kind, from.name, to.name);
                let there = converted(descriptor, &object, &to.name);
                assert_eq!(objection(&to.schema, &there), None, "{label}: {object}");
                assert_eq!(converted(descriptor, &there, &from.name), object, "{label}");
                if !descriptor.is_frozen(&to.name) {
                    let mut unsent = descriptor.unsent(&there).into_iter();
                    let false_alarm = unsent.find(|own| {
                        use Unsent::{Damaged, LeftBehind, Misnamed};
                        matches!(own, Damaged { .. } | LeftBehind { .. } | Misnamed { .. })
                    });
                    assert_eq!(false_alarm, None, "{label}: {there}");
                }
                trips.push([object.clone(), there]);
            }
        }
    }
    trips
}

/// Every other one has all required inputs, so that CEL rules admit it too.
fn random_object(kind: &GeneratedKind, version: &ServedVersion, seed: u64) -> Value {
    let mut schema = version.schema.clone();
    if seed.is_multiple_of(2) {
        let descriptor = kind.descriptor.as_ref().unwrap().of_version(&version.name);
        let inputs = &mut schema["properties"]["spec"]["properties"]["forProvider"];
        require_inputs(inputs, &descriptor.variants[0].fields);
    }
    let name = version.name.clone();
    Random::new(seed).manifest(kind, &ServedVersion { name, schema })
}

/// Checks that a real server admits each result if it admits its original. Gives how many it did.
///
/// Each version is installed as a kind of its own, so that the server needs no webhook.
pub fn check_on_server(server: &ApiServer, kind: &GeneratedKind, trips: &[[Value; 2]]) -> usize {
    let (name, singular) = (&kind.kind, kind.kind.to_lowercase());
    let group = |version: &str| format!("{version}.{}", kind.group);
    let crd = |version: &ServedVersion| {
        let group = group(&version.name);
        let served = json!({ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": version.schema } });
        let names =
            json!({ "kind": name, "plural": singular, "singular": format!("one{singular}") });
        let spec =
            json!({ "group": group, "scope": "Namespaced", "names": names, "versions": [served] });
        let metadata = json!({ "name": format!("{singular}.{group}") });
        json!({ "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec })
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let client = runtime.block_on(server.client());
    let post = |path: String, object: &Value, dry_run: bool| {
        let params = PostParams {
            dry_run,
            field_manager: None,
        };
        let request = Request::new(path).create(&params, object.to_string().into_bytes());
        let answer = runtime.block_on(client.request_text(request.unwrap()));
        answer.map(drop).map_err(|error| error.to_string())
    };
    let admits = |object: &Value| {
        let group = group(
            object["apiVersion"]
                .as_str()
                .unwrap()
                .rsplit('/')
                .next()
                .unwrap(),
        );
        let mut object = object.clone();
        object["apiVersion"] = format!("{group}/v1").into();
        let path = format!("/apis/{group}/v1/namespaces/default/{singular}");
        eventually(|| match post(path.clone(), &object, true) {
            Err(error) if !error.contains("is invalid") => Err(error),
            verdict => Ok(verdict),
        })
    };
    for version in &kind.versions {
        let crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
        post(crds.into(), &crd(version), false).unwrap();
    }
    let admitted = trips
        .iter()
        .filter(|[original, _]| admits(original).is_ok());
    admitted
        .inspect(|[original, result]| assert_eq!(admits(result), Ok(()), "{original}"))
        .count()
}

pub fn converted(descriptor: &Descriptor, object: &Value, to: &str) -> Value {
    let mut object = object.clone();
    descriptor.convert(&mut object, to).unwrap();
    object
}

/// A value that became a secret is dropped on purpose.
fn remove_new_secrets(descriptor: &Descriptor, version: &str, object: &mut Value) {
    let later = descriptor
        .frozen
        .iter()
        .skip_while(|own| own.name != version);
    for secret in later.flat_map(|own| &own.new_secrets) {
        for pointer in [
            "/spec/forProvider",
            "/spec/initProvider",
            "/status/atProvider",
        ] {
            if let Some(inner) = object.pointer_mut(pointer) {
                remove(inner, &secret.plain);
            }
        }
    }
}

fn remove(value: &mut Value, path: &[String]) {
    match (value, path) {
        (Value::Array(items), _) => items.iter_mut().for_each(|item| remove(item, path)),
        (Value::Object(members), [last]) => drop(members.remove(last)),
        (Value::Object(members), [first, rest @ ..]) => members
            .iter_mut()
            .filter(|(key, _)| *key == first || first == ANY_KEY)
            .for_each(|(_, member)| remove(member, rest)),
        _ => {}
    }
}
