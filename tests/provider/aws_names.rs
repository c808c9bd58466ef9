//! What tofu creates, we create, whatever its ID is made of.

use e2e::running::Space;
use serde_json::json;

use crate::aws_scene::{SHARED, Scene, object, ready, watch_for};
use crate::cloud;

const RIGHTS: &str =
    r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sqs:*","Resource":"*"}]}"#;

fn space(name: &str) -> Space<'static> {
    SHARED.stage.space(name)
}

#[test]
#[ignore = "needs tests/provider/run"]
fn the_settings_of_new_parents_need_no_approval() {
    let space = space("settings");
    let fields = json!({ "bucketRef": { "name": "parts" }, "versioningConfiguration": { "status": "Enabled" } });
    let versioning = object(&space, "aws_s3_bucket_versioning", "a", fields);
    ready(&space, "aws_s3_bucket", "parts", json!({}));
    ready(&space, "aws_sns_topic", "news", json!({ "name": "news" }));
    let statement = json!({ "Effect": "Allow", "Action": "sns:Publish", "Resource": "*", "Principal": { "Service": "s3.amazonaws.com" } });
    let policy = json!({ "Version": "2012-10-17", "Statement": [statement] }).to_string();
    let fields = json!({ "arn": "arn:aws:sns:us-east-1:123456789012:news", "policy": policy });
    ready(&space, "aws_sns_topic_policy", "a", fields);

    versioning.ready();
    let answer = cloud::ask(&format!("{}/parts", SHARED.moto.url), "s3", "versioning");
    e2e::assert_contains(&answer, &["<Status>Enabled</Status>"]);
}

#[test]
#[ignore = "needs tests/provider/run"]
fn two_zones_may_share_a_name() {
    let space = space("zones");
    object(
        &space,
        "aws_vpc",
        "a",
        json!({ "cidrBlock": "10.31.0.0/16" }),
    );
    let public = ready(
        &space,
        "aws_route53_zone",
        "public",
        json!({ "name": "split.test" }),
    );
    let fields = json!({ "name": "split.test", "vpc": [{ "vpcIdRef": { "name": "a" } }] });
    // moto forgets the network, and refuses to add it later.
    let spec =
        json!({ "managementPolicies": ["Observe", "Create", "Delete"], "forProvider": fields });
    let private = space.create("aws_route53_zone", "private", spec);
    private.ready();
    assert_ne!(public.external_name(), private.external_name());
}

/// The data source for policies asks again and again for two minutes, if there is none.
#[test]
#[ignore = "needs tests/provider/run"]
fn a_new_policy_is_looked_for_once() {
    let scene = Scene::start();
    let looks = watch_for(&scene.front, &["Action=ListPolicies"], None);
    ready(
        &scene.stage.space("policy"),
        "aws_iam_policy",
        "worker",
        json!({ "name": "worker", "policy": RIGHTS }),
    );
    assert!(looks.try_iter().count() <= 1);
}

/// The mapping gives the name alone, and the ID is `ROLE:NAME`.
#[test]
#[ignore = "needs tests/provider/run"]
fn a_name_that_is_not_the_id_is_created() {
    let space = space("inline");
    let trust = json!({ "Version": "2012-10-17", "Statement": [{ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "Service": "ec2.amazonaws.com" } }] });
    ready(
        &space,
        "aws_iam_role",
        "logger",
        json!({ "assumeRolePolicy": trust.to_string() }),
    );
    let policy = ready(
        &space,
        "aws_iam_role_policy",
        "logs",
        json!({ "role": "logger", "policy": RIGHTS }),
    );
    assert_eq!(policy.get()["status"]["atProvider"]["id"], "logger:logs");
}

/// Its ID is `SECRET|VERSION`.
#[test]
#[ignore = "needs tests/provider/run"]
fn a_version_of_a_secret_is_created_and_found_by_its_name() {
    const KIND: &str = "aws_secretsmanager_secret_version";
    let space = space("versions");
    object(
        &space,
        "aws_secretsmanager_secret",
        "api",
        json!({ "name": "shop/api" }),
    );
    let secret = json!({ "name": "api" });
    let value = space.set_secret("input", "M4RKER-of-a-version");
    let version = ready(
        &space,
        KIND,
        "made",
        json!({ "secretIdRef": secret, "secretStringSecretRef": value }),
    );

    let spec =
        json!({ "managementPolicies": ["Observe"], "forProvider": { "secretIdRef": secret } });
    let found = space.adopt(KIND, "found", &version.external_name(), spec);
    let [made, found] = [version, found].map(|it| it.ready()["status"]["atProvider"]["id"].take());
    assert!(
        made == found && made.as_str().unwrap().contains('|'),
        "{made} {found}"
    );
}

#[test]
#[ignore = "needs tests/provider/run"]
fn an_access_key_is_published_with_its_id() {
    let space = space("keys");
    object(&space, "aws_iam_user", "u", json!({ "name": "keeper" }));
    let spec = json!({ "forProvider": { "userRef": { "name": "u" } }, "writeConnectionSecretToRef": { "name": "k" } });
    let id =
        space.create("aws_iam_access_key", "k", spec).ready()["status"]["atProvider"]["id"].take();
    assert_eq!(space.secret("k").entry("id"), id);
    assert!(!space.secret("k").entry("attribute.secret").is_empty());
}
