//! Seeded random input, judged by us and by a real API server. `DIFFERENTIAL_RUNS` scales the counts.

mod crds;
mod overrides;
mod strings;

use codegen::Generator;
use e2e::Project;
use e2e::api_server::ApiServer;
use fastrand::Rng;
use kube::Client;
use serde_json::Value;
use tokio::runtime::Runtime;

const CREATE: &str =
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All&fieldValidation=Strict";

/// How many inputs of each sort are tried.
fn runs() -> u64 {
    std::env::var("DIFFERENTIAL_RUNS").map_or(600, |runs| runs.parse().unwrap())
}

/// An API server that says whether it would install a CRD.
struct Judge {
    client: Client,
    runtime: Runtime,
    _server: ApiServer,
}

impl Judge {
    fn start() -> Self {
        let (server, runtime) = (ApiServer::start(), Runtime::new().unwrap());
        Self {
            client: runtime.block_on(server.client()),
            runtime,
            _server: server,
        }
    }

    /// The server's complaints about a CRD in YAML or JSON.
    fn install(&self, crd: &str) -> Result<(), String> {
        let request = http::Request::post(CREATE).header("Content-Type", "application/yaml");
        let sent = self.client.request_text(request.body(crd.into()).unwrap());
        match self.runtime.block_on(sent) {
            Ok(_) => Ok(()),
            Err(kube::Error::Api(status)) => Err(status.message),
            // A few malformed CRDs make the server drop the request.
            Err(error) => Err(error.to_string()),
        }
    }
}

/// The one CRD that a project gives, or our complaints.
fn generate(project: &Project) -> Result<String, String> {
    let generated = Generator::new(project.path("mappings")).generate();
    let output = generated.map_err(|error| error.messages().collect::<Vec<_>>().join("\n"))?;
    let mut crds = output.files().filter(|(path, _)| path.contains("/crds/"));
    Ok(crds.next().unwrap().1.into())
}

/// A v1 CRD with this schema.
fn crd_of(schema: Value) -> Value {
    let mut crd = e2e::yaml(
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.x.example.org},
          spec: {group: x.example.org, scope: Cluster, names: {kind: A, plural: as},
                 versions: [{name: v1, served: true, storage: true}]}}",
    );
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = schema;
    crd
}

/// One item of a list in YAML.
fn pick(rng: &mut Rng, list: &str) -> Value {
    rng.choice(e2e::yaml(list).as_array().unwrap())
        .unwrap()
        .clone()
}

/// Puts the members of a map into another, at every level.
fn merge(into: &mut Value, from: Value) {
    match (into, from) {
        (Value::Object(into), Value::Object(from)) => {
            for (key, value) in from {
                merge(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (into, from) => *into = from,
    }
}

#[track_caller]
fn assert_none(disagreements: &[String]) {
    let some = &disagreements[..disagreements.len().min(25)];
    assert!(
        some.is_empty(),
        "{} disagreements:\n{}",
        disagreements.len(),
        some.join("\n")
    );
}
