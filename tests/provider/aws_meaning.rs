//! An object means what the same block means to Terraform: what it leaves out is left alone, and its
//! references follow their targets.

use e2e::running::{Object, becomes};
use e2e::succeed;
use serde_json::{Value, json};

use crate::aws_scene::{SHARED, object, ready};
use crate::cloud::{self, Module};

fn ask(service: &str, query: &str) -> String {
    cloud::ask(&SHARED.moto.url, service, query)
}

fn observed(object: &Object, field: &str) -> Value {
    object.get()["status"]["atProvider"][field].take()
}

fn policy(label: &str) -> String {
    let statement = json!({ "Sid": label, "Effect": "Allow", "Action": "*", "Resource": "*", "Principal": { "AWS": "*" } });
    json!({ "Version": "2012-10-17", "Statement": [statement] }).to_string()
}

#[track_caller]
fn assert_never_updated(object: &Object) {
    object.reconcile().reconcile().ready();
    assert!(
        !object.events().contains(&"UpdatedExternalResource".into()),
        "{:?}",
        object.event_messages()
    );
    assert_eq!(object.get()["metadata"]["generation"], 1);
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_database_that_upgrades_itself_is_not_downgraded() {
    let space = SHARED.stage.space("database");
    let fields = json!({
        "identifier": "db", "engine": "postgres", "instanceClass": "db.t3.micro", "allocatedStorage": 20, "username": "app",
        "passwordSecretRef": space.set_secret("password", "M4RKER-of-a-database"), "skipFinalSnapshot": true,
    });
    let database = ready(&space, "aws_db_instance", "a", fields);
    ask(
        "rds",
        "Action=ModifyDBInstance&DBInstanceIdentifier=db&EngineVersion=9.3.25&ApplyImmediately=true",
    );
    assert_never_updated(&database);
    assert_eq!(observed(&database, "engineVersionActual"), "9.3.25");
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_parent_leaves_the_policy_of_another_object_alone() {
    let space = SHARED.stage.space("policies");
    let queue = json!({ "aws_sqs_queue": { "a": { "name": "adopted" } } });
    succeed(&mut Module::new(&SHARED.moto, queue).tofu("apply -auto-approve"));
    let url = "https://sqs.us-east-1.amazonaws.com/123456789012/adopted";
    let queue = space.adopt(
        "aws_sqs_queue",
        "a",
        url,
        json!({ "forProvider": { "name": "adopted" } }),
    );
    let topic = object(
        &space,
        "aws_sns_topic",
        "a",
        json!({ "name": "with-policy" }),
    );
    let key = object(&space, "aws_kms_key", "a", json!({}));
    for (parent, kind, field) in [
        (queue, "aws_sqs_queue_policy", "queueUrl"),
        (topic, "aws_sns_topic_policy", "arn"),
        (key, "aws_kms_key_policy", "keyId"),
    ] {
        let id = parent.ready()["status"]["atProvider"]["id"].take();
        let setting = ready(
            &space,
            kind,
            "a",
            json!({ field: id, "policy": policy("first") }),
        );
        setting.set(json!({ "policy": policy("second") })).ready();
        assert_never_updated(&parent);
        assert!(observed(&parent, "policy").to_string().contains("second"));
    }
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_computed_value_blocks_no_edit() {
    let space = SHARED.stage.space("edits");
    let template = ready(
        &space,
        "aws_launch_template",
        "a",
        json!({ "name": "later", "instanceType": "t3.micro" }),
    );
    template
        .set(json!({ "instanceType": "t3.small", "updateDefaultVersion": true }))
        .ready();
    assert_eq!(observed(&template, "defaultVersion"), 2);

    ready(&space, "aws_s3_bucket", "of-code", json!({}));
    let code = ready(
        &space,
        "aws_s3_object",
        "a",
        json!({ "bucketRef": { "name": "of-code" }, "key": "code", "content": "one" }),
    );
    let first = observed(&code, "etag");
    code.set(json!({ "content": "two" })).ready();
    assert_ne!(observed(&code, "etag"), first);
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_function_takes_new_code() {
    let space = SHARED.stage.space("function");
    ready(&space, "aws_s3_bucket", "of-functions", json!({}));
    let bucket = json!({ "name": "of-functions" });
    for version in ["one", "two"] {
        let fields = json!({ "bucketRef": bucket, "key": version, "content": version });
        ready(&space, "aws_s3_object", version, fields);
    }
    let statement = json!({ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": { "Service": "lambda.amazonaws.com" } });
    let trust = json!({ "Version": "2012-10-17", "Statement": [statement] }).to_string();
    ready(
        &space,
        "aws_iam_role",
        "worker",
        json!({ "assumeRolePolicy": trust }),
    );
    let fields = json!({
        "roleRef": { "name": "worker" }, "runtime": "python3.12", "handler": "h.h", "s3BucketRef": bucket, "s3Key": "one",
    });
    let function = ready(&space, "aws_lambda_function", "worker", fields);
    assert_never_updated(&function);

    let first = observed(&function, "codeSha256");
    function.set(json!({ "s3Key": "two" })).ready();
    assert_ne!(observed(&function, "codeSha256"), first);
}

#[test]
#[ignore = "needs tests/provider/run"]
fn what_is_adopted_keeps_its_rules_and_indexes() {
    let space = SHARED.stage.space("adopted");
    let attributes = ["pk", "other"].map(|name| json!({ "name": name, "type": "S" }));
    let index = json!({ "name": "by-other", "hash_key": "other", "projection_type": "ALL" });
    let table = json!({ "name": "orders", "billing_mode": "PAY_PER_REQUEST", "hash_key": "pk", "attribute": attributes, "global_secondary_index": [index] });
    succeed(
        &mut Module::new(
            &SHARED.moto,
            json!({ "aws_dynamodb_table": { "a": table } }),
        )
        .tofu("apply -auto-approve"),
    );
    let fields = json!({ "name": "orders", "billingMode": "PAY_PER_REQUEST", "hashKey": "pk" });
    let table = space.adopt(
        "aws_dynamodb_table",
        "a",
        "orders",
        json!({ "forProvider": fields }),
    );
    assert_never_updated(&table);
    assert_eq!(
        observed(&table, "globalSecondaryIndex")[0]["name"],
        "by-other"
    );

    let made = ask(
        "ec2",
        "Action=CreateSecurityGroup&GroupName=by-hand&GroupDescription=theirs",
    );
    let id = made
        .split("<groupId>")
        .nth(1)
        .unwrap()
        .split('<')
        .next()
        .unwrap();
    ask(
        "ec2",
        &format!(
            "Action=AuthorizeSecurityGroupIngress&GroupId={id}&IpProtocol=tcp&FromPort=22&ToPort=22&CidrIp=10.1.0.0/16"
        ),
    );
    let group = space.adopt("aws_security_group", "a", id, json!({ "forProvider": {} }));
    let rule = json!({ "securityGroupIdRef": { "name": "a" }, "cidrIpv4": "10.0.0.0/8", "ipProtocol": "tcp", "fromPort": 443, "toPort": 443 });
    ready(&space, "aws_vpc_security_group_ingress_rule", "a", rule);
    assert_never_updated(&group);
    assert_eq!(observed(&group, "ingress").as_array().unwrap().len(), 2);
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_subnet_comes_back_in_the_network_that_came_back() {
    let space = SHARED.stage.space("network");
    let vpc = object(
        &space,
        "aws_vpc",
        "net",
        json!({ "cidrBlock": "10.22.0.0/16" }),
    );
    let subnet = ready(
        &space,
        "aws_subnet",
        "a",
        json!({ "vpcIdRef": { "name": "net" }, "cidrBlock": "10.22.1.0/24" }),
    );
    let first = vpc.external_name();
    ask(
        "ec2",
        &format!("Action=DeleteSubnet&SubnetId={}", subnet.external_name()),
    );
    ask("ec2", &format!("Action=DeleteVpc&VpcId={first}"));
    assert_ne!(vpc.reconcile().external_name(), first);
    becomes(|| observed(&subnet, "vpcId"), vpc.external_name());
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_ref_in_a_list_is_no_conflict_and_protects_its_target() {
    let space = SHARED.stage.space("listed");
    let key = ready(&space, "aws_kms_key", "k", json!({}));
    let disk = json!({ "deviceName": "/dev/sda1", "ebs": { "volumeSize": 8, "encrypted": "true", "kmsKeyIdRef": { "name": "k" } } });
    let manifest = space.manifest(
        "aws_launch_template",
        "a",
        json!({ "forProvider": { "name": "listed", "blockDeviceMappings": [disk] } }),
    );
    let template = space.object("aws_launch_template", "a");
    for _ in 0..2 {
        SHARED
            .stage
            .server
            .kubectl("apply --server-side -f -", &manifest.to_string())
            .unwrap();
        assert_never_updated(&template);
    }
    key.delete()
        .fails_with(&["LaunchTemplate listed/a refers to this object"]);
    template.delete().gone();
    key.gone();
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_new_image_gives_a_new_revision_which_the_service_follows() {
    let containers =
        |image: &str| json!([{ "name": "app", "image": image, "memory": 128 }]).to_string();
    let space = SHARED.stage.space("image");
    let task = ready(
        &space,
        "aws_ecs_task_definition",
        "a",
        json!({ "family": "web", "containerDefinitions": containers("app:1") }),
    );
    let own = json!({ "name": "image" });
    object(&space, "aws_ecs_cluster", "image", json!({}));
    object(
        &space,
        "aws_vpc",
        "image",
        json!({ "cidrBlock": "10.23.0.0/16" }),
    );
    object(
        &space,
        "aws_subnet",
        "image",
        json!({ "vpcIdRef": own, "cidrBlock": "10.23.1.0/24" }),
    );
    object(
        &space,
        "aws_security_group",
        "image",
        json!({ "vpcIdRef": own }),
    );
    let fields = json!({
        "name": "web", "clusterRef": own, "taskDefinitionRef": { "name": "a" }, "launchType": "FARGATE", "desiredCount": 0,
        "networkConfiguration": { "subnetsRefs": [own], "securityGroupsRefs": [own] },
    });
    let service = ready(&space, "aws_ecs_service", "web", fields);

    let mut edit =
        json!({ "spec": { "forProvider": { "containerDefinitions": containers("app:2") } } });
    match SHARED.stage.api.send("PATCH", &task.path, &edit) {
        Ok(_) => _ = task.fails_with(&["spec.changePolicy.replace"]),
        Err(refusal) => e2e::assert_contains(&refusal, &["spec.changePolicy.replace"]),
    }
    edit["spec"]["changePolicy"] = json!({ "replace": "Automatic" });
    task.patch(edit).ready();
    assert_eq!(observed(&task, "revision"), 2);
    becomes(
        || observed(&service, "taskDefinition"),
        observed(&task, "arn"),
    );
}
