//! A whole application that tofu made on moto moves in and out again.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use e2e::running::moving::{Imported, export, plan_only_imports};
use e2e::running::{Generated, Http, Moto, Profile, Rights, Stage, draft};
use e2e::tofu::tofu;
use e2e::{Project, assert_contains, json_lines, read, repository, succeed};
use serde_json::{Value, json};

use crate::cloud::{self, Module};

/// The operation of each request that moto has recorded, or else its method and URL.
fn operations(moto: &Http) -> Vec<String> {
    let recording = moto.get("/moto-api/recorder/download-recording").unwrap();
    let operation = |request: Value| {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let body = BASE64_STANDARD.decode(text(&request["body"]));
        let body = body.map_or(text(&request["body"]), |it| {
            String::from_utf8_lossy(&it).into()
        });
        let target = text(&request["headers"]["X-Amz-Target"]);
        let action = body.split('&').find_map(|it| it.strip_prefix("Action="));
        match action.or(target.split_once('.').map(|it| it.1)) {
            Some(operation) => operation.into(),
            None => format!("{} {}", text(&request["method"]), text(&request["url"])),
        }
    };
    let requests = json_lines(recording.as_str().unwrap());
    requests.into_iter().map(operation).collect()
}

#[test]
#[ignore = "needs tests/provider/run"]
fn the_shop_moves_in_and_out_with_no_write() {
    let source = read(&repository("tests/fixtures/shop/main.tf"));
    let types = source
        .lines()
        .filter_map(|it| it.strip_prefix("resource \"")?.split('"').next());
    let types = Vec::from_iter(types);
    let generated = Generated::new("aws-moving", Profile::Debug, |it| draft(it, "aws", &types));

    let moto = Moto::start();
    let module = Module::new(&moto, json!({}));
    module.project.write("shop.tf", &source);
    // After the first apply, tofu's own plan is not empty: moto spells the redrive policy in its own way.
    for _ in 0..2 {
        succeed(
            module
                .tofu("apply -auto-approve")
                .env("TF_VAR_secret", "M4RKER"),
        );
    }
    let recorder = Http::new(&moto.url, &[]);
    recorder
        .send("POST", "/moto-api/recorder/start-recording", &json!({}))
        .unwrap();

    let stage = Stage::new(Box::leak(Box::new(generated)), Rights::Generated);
    let replica = cloud::start(&stage, &moto.url, "");
    cloud::configure(&stage.space("shop"));
    let imported = Imported::from(&stage, &module.project, "shop", "");
    assert_contains(&imported.notes, &["Imported 35 of 35 resources."]);
    imported.apply(&stage, &module.project);

    let (out, mut provider) = (Project::empty(), stage.reading_command());
    cloud::point_at(&mut provider, &moto.url);
    let notes = export(provider, &out.path(""), "");
    let in_the_export = |line: &str| {
        let mut command = tofu(&out.path(""), line);
        cloud::point_at(&mut command, &moto.url);
        command
    };
    // The importers of a queue and its policies refuse moto's URLs, so those go by the state file.
    assert_eq!(plan_only_imports(in_the_export), (31, 35), "{notes}");

    let mut operations = operations(&recorder);
    assert!(operations.iter().any(|it| it == "DescribeTable"));
    let reads = ["Describe", "Get", "List", "GET ", "HEAD "];
    operations.retain(|it| !reads.iter().any(|start| it.starts_with(start)));
    assert_eq!(operations, [""; 0]);
    stage.assert_no_leak(&replica);
}
