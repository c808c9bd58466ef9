//! Sixteen linked AWS kinds on moto, from an unedited draft, with `tofu plan` as the judge.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use e2e::running::{Generated, Moto, Object, Profile, Rights, Stage, draft};
use e2e::{codegen, json_lines, succeed};
use serde_json::{Value, json};

use crate::cloud::{self, Module};

static GENERATED: LazyLock<Generated> = LazyLock::new(|| {
    let types: Vec<_> = specs().into_keys().collect();
    Generated::new("aws", Profile::Debug, |mappings| {
        draft(mappings, "aws", &types)
    })
});

const RULE: &str = "aws_vpc_security_group_ingress_rule";

/// Each object is named `main`.
fn specs() -> BTreeMap<&'static str, Value> {
    let main = json!({ "name": "main" });
    let trust = json!({ "Version": "2012-10-17", "Statement": [{ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "Service": "ec2.amazonaws.com" } }] });
    let value = json!({ "name": "parameter", "key": "value" });
    BTreeMap::from([
        ("aws_cloudwatch_log_group", json!({ "retentionInDays": 7 })),
        (
            "aws_dynamodb_table",
            json!({ "name": "main", "billingMode": "PAY_PER_REQUEST", "hashKey": "k", "attribute": [{ "name": "k", "type": "S" }] }),
        ),
        ("aws_ecr_repository", json!({})),
        ("aws_iam_access_key", json!({ "userRef": main })),
        (
            "aws_iam_role",
            json!({ "assumeRolePolicy": trust.to_string() }),
        ),
        ("aws_iam_user", json!({ "name": "main" })),
        ("aws_kms_key", json!({ "description": "main" })),
        ("aws_s3_bucket", json!({})),
        (
            "aws_secretsmanager_secret",
            json!({ "name": "main", "recoveryWindowInDays": 0, "kmsKeyIdRef": main }),
        ),
        (
            "aws_security_group",
            json!({ "name": "main", "vpcIdRef": main }),
        ),
        (
            "aws_sns_topic",
            json!({ "name": "main", "kmsMasterKeyIdRef": main }),
        ),
        ("aws_sqs_queue", json!({ "name": "main" })),
        (
            "aws_ssm_parameter",
            json!({ "type": "SecureString", "valueWoSecretRef": value, "valueWoVersion": 1 }),
        ),
        (
            "aws_subnet",
            json!({ "cidrBlock": "10.1.1.0/24", "vpcIdRef": main }),
        ),
        ("aws_vpc", json!({ "cidrBlock": "10.1.0.0/16" })),
        (
            RULE,
            json!({ "securityGroupIdRef": main, "cidrIpv4": "10.0.0.0/8", "ipProtocol": "tcp", "fromPort": 0, "toPort": 80 }),
        ),
    ])
}

type Objects<'a> = BTreeMap<&'static str, Object<'a>>;

#[test]
#[ignore = "needs tests/provider/run"]
fn sixteen_kinds_agree_with_tofu() {
    let (stage, moto) = (Stage::new(&GENERATED, Rights::Generated), Moto::start());
    let replica = cloud::start(&stage, &moto.url, "--creation-grace-period=0s");
    let space = stage.space("aws");
    cloud::configure(&space);
    space.set_secret("parameter", "M4RKER-of-a-parameter");
    let create = |(kind, fields)| {
        let published = json!({ "name": str::replace(kind, '_', "-") });
        (
            kind,
            space.create(
                kind,
                "main",
                json!({ "forProvider": fields, "writeConnectionSecretToRef": published }),
            ),
        )
    };
    let objects: Objects = specs().into_iter().map(create).collect();
    settle(&objects);
    assert_eq!(planned_changes(&moto, &objects), [""; 0]);

    println!("updating");
    let tagged = || {
        objects
            .iter()
            .filter(|(kind, _)| **kind != "aws_iam_access_key")
    };
    let pause = |value: Value| {
        objects
            .values()
            .for_each(|it| _ = it.annotate("crossplane.io/paused", value.clone()))
    };
    pause("true".into());
    tagged().for_each(|(_, object)| _ = object.set(json!({ "tags": { "team": "a" } })));
    objects["aws_iam_access_key"].set(json!({ "status": "Inactive" }));
    assert_eq!(planned_changes(&moto, &objects).len(), 16);
    pause(Value::Null);
    settle(&objects);
    assert_eq!(planned_changes(&moto, &objects), [""; 0]);

    println!("drifting");
    let drifter = module_of(&moto, &objects, |arguments| match arguments.get("tags") {
        Some(_) => arguments["tags"] = json!({ "team": "theirs" }),
        None => arguments["status"] = "Active".into(),
    });
    succeed(&mut drifter.tofu("apply -auto-approve"));
    assert_eq!(planned_changes(&moto, &objects).len(), 16);
    objects.values().for_each(|object| _ = object.reconcile());
    assert_eq!(planned_changes(&moto, &objects), [""; 0]);

    println!("at rest");
    let writes = stage.gateway.writes().len();
    for object in objects.values() {
        object
            .polls(1)
            .annotate("crossplane.io/poll-interval", Value::Null);
    }
    assert_eq!(stage.gateway.writes()[writes..], [""; 0]);

    println!("adopting");
    let key = space.secret("aws-iam-access-key").entry("attribute.secret");
    // The importer takes a queue's URL only in the form that AWS gives it.
    let name_of = |object: &Object| {
        let name = object.external_name();
        name.replace(&moto.url, "https://sqs.us-east-1.amazonaws.com")
    };
    let names: Vec<_> = objects.values().map(name_of).collect();
    let adopt = |(kind, object): (&&'static str, &Object)| {
        let name = name_of(object);
        (
            *kind,
            space.adopt(kind, "main", &name, object.lose()["spec"].take()),
        )
    };
    let objects: Objects = objects.iter().map(adopt).collect();
    settle(&objects);
    assert_eq!(
        objects
            .values()
            .map(Object::external_name)
            .collect::<Vec<_>>(),
        names
    );
    assert!(!key.is_empty() && space.secret("aws-iam-access-key").entry("attribute.secret") == key);
    assert_eq!(planned_changes(&moto, &objects), [""; 0]);

    println!("removing the last tag");
    let vpc = objects["aws_vpc"].set(json!({ "tags": null })).ready();
    assert_eq!(vpc["status"]["atProvider"]["tags"]["team"], Value::Null);

    println!("deleting");
    // tofu cannot read a deleted rule with this provider, so moto is asked for that.
    let rule = objects[RULE].external_name();
    let has_rule =
        || cloud::ask(&moto.url, "ec2", "Action=DescribeSecurityGroupRules").contains(&rule);
    assert!(has_rule());
    let before = module_of(&moto, &objects, |_| {});
    succeed(&mut before.tofu(&format!("state rm {RULE}.main")));
    objects.values().for_each(|object| _ = object.delete());
    // A queue takes the provider over two minutes.
    while objects["aws_sqs_queue"].exists()
        && objects["aws_sqs_queue"].condition("Synced")["status"] != "False"
    {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    objects.values().for_each(Object::gone);
    assert!(!has_rule());
    assert_eq!(
        actions(&before)
            .iter()
            .filter(|it| it.ends_with(r#"["create"]"#))
            .count(),
        16
    );
    stage.assert_no_leak(&replica);
}

fn settle(objects: &Objects) {
    objects.values().for_each(|object| _ = object.ready());
}

/// A module with the objects' arguments, as `codegen render` gives them, and their stored state.
fn module_of(moto: &Moto, objects: &Objects, edit: impl Fn(&mut Value)) -> Module {
    let mut manifests: Vec<_> = objects.values().map(Object::get).collect();
    for manifest in &mut manifests {
        manifest["metadata"]["annotations"]["crossplane.io/paused"] = "false".into();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        manifests
            .iter()
            .map(|it| format!("---\n{it}\n"))
            .collect::<String>(),
    )
    .unwrap();
    let [mappings, file_name] =
        [&GENERATED.out.with_file_name("mappings"), file.path()].map(|it| it.display().to_string());
    let rendered = codegen(&[
        "render",
        "--mappings",
        &mappings,
        "--format",
        "json",
        &file_name,
    ])
    .ok();
    let (mut resources, mut states) = (json!({}), Vec::new());
    for (mut rendering, (kind, object)) in std::iter::zip(json_lines(&rendered.out), objects) {
        let mut arguments = rendering["configuration"].take();
        edit(&mut arguments);
        resources[kind]["main"] = arguments;
        let stored: Value = serde_json::from_str(&object.record().entry("state.json")).unwrap();
        let state = &stored["state"];
        states.push(json!({
            "mode": "managed", "type": kind, "name": "main",
            "provider": r#"provider["registry.terraform.io/hashicorp/aws"]"#,
            "instances": [{ "schema_version": state["schemaVersion"], "attributes": state["attributes"], "private": state["private"] }],
        }));
    }
    let module = Module::new(moto, resources);
    let state = json!({ "version": 4, "serial": 1, "lineage": "test", "resources": states });
    module.project.write("terraform.tfstate", state.to_string());
    module
}

fn actions(module: &Module) -> Vec<String> {
    succeed(&mut module.tofu("plan -out=plan"));
    let plan: Value =
        serde_json::from_str(&succeed(&mut module.tofu("show -json plan")).0).unwrap();
    let changes = plan["resource_changes"].as_array().unwrap();
    assert_eq!(changes.len(), 16);
    changes
        .iter()
        .map(|it| format!("{} {}", it["type"], it["change"]["actions"]))
        .collect()
}

fn planned_changes(moto: &Moto, objects: &Objects) -> Vec<String> {
    let mut actions = actions(&module_of(moto, objects, |_| {}));
    actions.retain(|action| !action.ends_with(r#"["no-op"]"#));
    actions
}
