//! The example controller, with real OpenTofu and the real tls, random and local providers.

use std::process::Command;

use e2e::api_server::{ApiServer, Process, eventually};
use e2e::{Project, assert_contains, read, repository};
use serde_json::Value;
use support::ConnectionDetails;

const MARKER: &str = "M4RKER-of-a-secret";
const KINDS: &str = "privatekeys,selfsignedcerts,certrequests,locallysignedcerts,passwords,pets,integers,files,sensitivefiles";

struct Scene {
    server: ApiServer,
    folder: Project,
}

impl Scene {
    fn start_controller(&self) -> Process {
        e2e::succeed(
            e2e::built::cargo(&repository("examples/controller")).args(["build", "--examples"]),
        );
        let mut command = Command::new(repository(
            "target/generated-crates/debug/examples/controller",
        ));
        command
            .env("KUBECONFIG", self.server.kubeconfig())
            .env_remove("TF_CLI_CONFIG_FILE")
            .env("TMPDIR", self.folder.path(""));
        Process::start(&mut command, &self.folder.path("log"))
    }

    fn objects(&self) -> Vec<Value> {
        self.server.json(&format!("get {KINDS}"), "").unwrap()["items"]
            .as_array()
            .unwrap()
            .clone()
    }

    fn observed(&self, name: &str) -> Value {
        self.server.json(&format!("get {name}"), "").unwrap()["status"]["atProvider"].take()
    }

    fn secret(&self, name: &str, key: &str) -> String {
        ConnectionDetails::from_secret(
            &self.server.json(&format!("get secret {name}"), "").unwrap(),
        )
        .expose()[key]
            .clone()
    }

    /// Waits until every object is ready, and synced at its present generation.
    fn settle(&self) {
        let is_settled = |object: &Value| {
            let conditions = object["status"]["conditions"]
                .as_array()
                .into_iter()
                .flatten();
            conditions
                .filter(|own| {
                    own["status"] == "True"
                        && own["observedGeneration"] == object["metadata"]["generation"]
                })
                .count()
                == 2
        };
        eventually(|| {
            self.objects()
                .iter()
                .find(|object| !is_settled(object))
                .map_or(Ok(()), |object| Err(format!("{object:#}")))
        });
    }

    fn patch(&self, name: &str, for_provider: &str) {
        self.server
            .kubectl(
                &format!(
                    "patch {name} --type=merge -p {{\"spec\":{{\"forProvider\":{for_provider}}}}}"
                ),
                "",
            )
            .unwrap();
    }
}

#[test]
#[ignore = "live"]
fn objects_are_created_changed_kept_over_a_restart_adopted_and_deleted() {
    let scene = Scene {
        server: ApiServer::start(),
        folder: Project::empty(),
    };
    let Scene { server, folder } = &scene;
    let controller = scene.start_controller();
    let objects = read(&repository("examples/controller/objects.yaml"));
    let objects = objects
        .replace("/tmp/example", &folder.path("files").display().to_string())
        .replace("not so secret", MARKER);
    eventually(|| server.kubectl("apply -f -", &objects));
    scene.settle();

    // Outputs are in the status, and have flowed through the references.
    assert_eq!(
        scene.observed("locallysignedcert/server")["certPem"],
        folder.read("files/server.crt")
    );
    assert_eq!(folder.read("files/token"), format!("{MARKER} ${{literal}}"));
    let password = scene.secret("password", "attribute.result");
    assert_eq!(folder.read("files/password"), password);
    assert_eq!(scene.observed("integer/adopted")["result"], 42);

    scene.patch("selfsignedcert/ca", r#"{"earlyRenewalHours":2}"#);
    scene.settle();
    assert_eq!(scene.observed("selfsignedcert/ca")["earlyRenewalHours"], 2);

    let statuses = || {
        Vec::from_iter(
            scene
                .objects()
                .iter()
                .map(|object| object["status"]["atProvider"].clone()),
        )
    };
    let (before, key) = (
        statuses(),
        scene.secret("ca-key", "attribute.private_key_pem"),
    );
    drop(controller);
    let first_log = folder.read("log");
    folder.write("log", "");
    let _controller = scene.start_controller();
    eventually(|| {
        Some(folder.read("log"))
            .filter(|log| log.matches(": reconciled").count() >= before.len())
            .ok_or(folder.read("log"))
    });
    assert_eq!(
        (
            statuses(),
            scene.secret("ca-key", "attribute.private_key_pem"),
            scene.secret("password", "attribute.result")
        ),
        (before, key.clone(), password.clone())
    );

    // A change that needs a replacement is refused, and so is a secret that the provider cannot use.
    scene.patch("password/database", r#"{"length":30}"#);
    scene.patch(
        "sensitivefile/token",
        r#"{"contentBase64SecretRef":{"name":"token","key":"value"}}"#,
    );
    for (name, cause) in [
        ("password/database", "cannot be destroyed"),
        ("sensitivefile/token", "Invalid Attribute Combination"),
    ] {
        eventually(|| {
            server
                .kubectl(&format!("get {name} -o json"), "")
                .and_then(|json| {
                    if json.contains(cause) {
                        Ok(())
                    } else {
                        Err(json)
                    }
                })
        });
    }
    assert_eq!(scene.secret("password", "attribute.result"), password);

    let public = format!("{:?}{first_log}{}", scene.objects(), folder.read("log"));
    assert_contains(&public, &["BEGIN CERTIFICATE", "tofu apply failed"]);
    for secret in [MARKER, &password, key.lines().nth(1).unwrap()] {
        assert!(!public.contains(secret));
    }

    scene.patch("sensitivefile/token", r#"{"contentBase64SecretRef":null}"#);
    server
        .kubectl(&format!("delete {KINDS} --all --timeout=120s"), "")
        .unwrap();
    assert_eq!(folder.tree("files").len(), 0);
}
