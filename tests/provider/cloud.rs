//! The AWS provider on moto, for the generated provider and for tofu alike.

use std::process::Command;

use e2e::Project;
use e2e::running::{Http, Moto, Replica, Space, Stage};
use e2e::tofu::{module, tofu};
use serde_json::{Value, json};

pub const SECRET_KEY: &str = "M4RKER-of-the-secret-key";

/// Every service's requests go to `url`. S3 Control's are routed through it as a proxy, since their
/// host name starts with the account.
pub fn point_at(command: &mut Command, url: &str) {
    command.envs([
        ("AWS_ENDPOINT_URL", url),
        (
            "AWS_ENDPOINT_URL_S3_CONTROL",
            "http://s3-control.us-east-1.amazonaws.com",
        ),
        ("HTTP_PROXY", url),
        ("AWS_ACCESS_KEY_ID", "testing"),
        ("AWS_SECRET_ACCESS_KEY", SECRET_KEY),
        ("AWS_REGION", "us-east-1"),
    ]);
}

pub fn start(stage: &Stage, url: &str, flags: &str) -> Replica {
    let mut command = stage.command(&stage.generated.binary);
    point_at(
        command
            .args(["--install-crds", "--debug"])
            .args(flags.split_whitespace()),
        url,
    );
    stage.spawn(&mut command)
}

pub fn configure(space: &Space) {
    let configuration = json!({ "skipMetadataApiCheck": "true", "s3UsePathStyle": true });
    space.create(
        "aws:ClusterProviderConfig",
        "default",
        json!({ "configuration": configuration }),
    );
}

/// moto's answer to a query, which it routes by the service in the signature.
pub fn ask(url: &str, service: &str, query: &str) -> String {
    let scope =
        format!("AWS4-HMAC-SHA256 Credential=testing/20200101/us-east-1/{service}/aws4_request");
    let moto = Http::new(url, &[("authorization", &scope)]);
    moto.get(&format!("/?{query}")).unwrap().to_string()
}

/// An initialised module with these resources.
pub struct Module {
    pub project: Project,
    url: String,
}

impl Module {
    pub fn new(moto: &Moto, resources: Value) -> Self {
        let provider =
            json!({ "aws": { "skip_metadata_api_check": "true", "s3_use_path_style": true } });
        let mut blocks = json!({ "provider": provider });
        // tofu refuses a `resource` that has no member.
        if resources != json!({}) {
            blocks["resource"] = resources;
        }
        Self {
            project: module("aws", "6.34.0", blocks),
            url: moto.url.clone(),
        }
    }

    pub fn tofu(&self, line: &str) -> Command {
        let mut command = tofu(&self.project.path(""), line);
        point_at(&mut command, &self.url);
        command
    }
}
