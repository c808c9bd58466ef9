//! The client against real providers that need no network. Run them with `tests/live/run`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;
use tfplugin::{
    Binary, Change, Environment, Error, Instance, JsonForm, Launch, Protocol, Provider, StartError,
    Value,
};

async fn start(name: &str) -> Provider {
    let folder = std::env::var("TOFU_PLUGIN_DIR").expect("run this through tests/with-tools");
    let binary = Binary::find(Path::new(&folder), name, None).unwrap();
    let launch = Launch::new(binary, Environment::Empty);
    Provider::start(&launch).await.unwrap()
}

#[tokio::test]
#[ignore = "needs tests/with-tools"]
async fn a_resource_is_created_read_replaced_imported_and_deleted() {
    let provider = start("random").await;
    assert_eq!(provider.protocol(), Protocol::V5);
    let schema = provider.schema().await.unwrap();
    let own = &schema.provider.block;
    provider
        .validate_config(own, &own.empty_value())
        .await
        .unwrap();
    provider.configure(own, &own.empty_value()).await.unwrap();

    let resource = schema.resource("random_integer").unwrap();
    let value = |json| {
        resource
            .schema
            .block
            .value_from_json(&json, JsonForm::Plain)
            .unwrap()
    };
    let incomplete = value(json!({ "min": 1 }));
    let Err(Error::Refused(said)) = provider.validate(resource, &incomplete).await else {
        panic!("a required argument is missing");
    };
    assert_eq!(said[0].path.to_string(), "max");

    let config = &value(json!({ "min": 7, "max": 7 }));
    let (prior, null) = (&Instance::default(), &Value::Null);
    let change = Change {
        prior,
        proposed: config,
        config,
    };
    let plan = provider.plan(resource, change).await.unwrap();
    assert_eq!(plan.planned.state.get("result"), Some(&Value::Unknown));
    let made = provider
        .apply(resource, null, &plan.planned, config)
        .await
        .unwrap()
        .instance;
    assert_eq!(made.state.get("result"), Some(&Value::from(7)));

    let (version, stored) = (resource.schema.version, made.state.to_json(JsonForm::State));
    assert_eq!(
        provider.upgrade(resource, version, &stored).await.unwrap(),
        made.state
    );
    assert!(
        provider
            .upgrade(resource, version + 1, &stored)
            .await
            .is_err()
    );
    assert_eq!(
        provider.read(resource, &made).await.unwrap().state,
        made.state
    );
    let imported = provider.import(resource, "7,7,7").await.unwrap().unwrap();
    assert_eq!(imported.state, made.state);

    let config = &value(json!({ "min": 7, "max": 8 }));
    let change = Change {
        prior: &made,
        proposed: config,
        config,
    };
    let plan = provider.plan(resource, change).await.unwrap();
    assert_eq!(plan.requires_replace[0].to_string(), "max");
    let deleted = provider
        .apply(resource, &made.state, prior, null)
        .await
        .unwrap();
    assert!(deleted.instance.state.is_null() && !deleted.failed());

    provider.stop().await.unwrap();
    provider.shutdown().await;
    assert!(provider.schema().await.is_err());
}

#[tokio::test]
#[ignore = "needs tests/with-tools"]
async fn protocol_6_has_nested_types() {
    let provider = start("restapi").await;
    assert_eq!(provider.protocol(), Protocol::V6);
    let schema = provider.schema().await.unwrap();
    let resource = schema.resource("restapi_object").unwrap();
    let search = &resource.schema.block.attributes["read_search"];
    assert!(
        search
            .nested
            .as_ref()
            .unwrap()
            .block
            .attributes
            .contains_key("search_key")
    );
    let given = json!({ "path": "/a", "data": "{}", "read_search": { "search_key": "k", "search_value": "v" } });
    let config = resource
        .schema
        .block
        .value_from_json(&given, JsonForm::Plain);
    provider.validate(resource, &config.unwrap()).await.unwrap();
}

#[tokio::test]
#[ignore = "needs tests/with-tools"]
async fn a_crash_is_an_error_and_its_trace_is_kept() {
    let provider = start("random").await;
    provider.schema().await.unwrap();
    let id = provider.process_id().unwrap().to_string();
    Command::new("sh")
        .args(["-c", "kill -s QUIT $0", &id])
        .status()
        .unwrap();
    while provider.is_running() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert!(matches!(provider.schema().await, Err(Error::NotRunning)));
    provider.shutdown().await;
    assert!(provider.output_tail().contains("goroutine"));
}

#[tokio::test]
async fn a_program_that_is_no_provider_is_an_error() {
    let binary = Binary::at(Path::new("/bin/sh")).unwrap();
    let started = Provider::start(&Launch::new(binary, Environment::Empty)).await;
    assert!(matches!(started, Err(StartError::Handshake { .. })));
}

/// The test runs itself a second time, as the parent to kill.
#[tokio::test]
#[ignore = "needs tests/with-tools"]
async fn a_provider_does_not_outlive_a_killed_parent() {
    if std::env::var_os("AS_PARENT").is_some() {
        let provider = start("random").await;
        println!("\nprovider {}", provider.process_id().unwrap());
        return tokio::time::sleep(Duration::from_secs(60)).await;
    }
    let mut parent = Command::new(std::env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "outlive"])
        .env("AS_PARENT", "1")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(parent.stdout.take().unwrap()).lines();
    let id = lines.find_map(|line| Some(line.ok()?.strip_prefix("provider ")?.to_owned()));
    let program = Path::new("/proc").join(id.unwrap()).join("exe");
    assert!(program.exists());
    parent.kill().unwrap();
    parent.wait().unwrap();
    for _ in 0..1000 {
        if !program.exists() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("the provider is still running");
}
