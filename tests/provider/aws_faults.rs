//! Faults that were reported against AWS providers, on moto.

use e2e::running::{EXTERNAL_NAME, Fault, Moto, Rights, Stage, becomes};
use serde_json::{Value, json};

use crate::aws_scene::{GENERATED, SHARED, Scene, object, ready, start, watch_for};
use crate::cloud;

/// The provider waits half a minute after it has made a queue. Stopped, it returns the ID with an error.
#[test]
#[ignore = "needs tests/provider/run"]
fn a_create_that_is_stopped_half_way_is_incomplete() {
    let mut scene = Scene::start();
    let space = scene.stage.space("stopped");
    let created = watch_for(&scene.front, &["QueueUrl", "/stopped"], None);
    let queue = object(
        &space,
        "aws_sqs_queue",
        "stopped",
        json!({ "name": "stopped" }),
    );
    created.recv().unwrap();
    scene.replica.signal("TERM");
    assert!(scene.replica.exit().success());
    assert!(queue.external_name().ends_with("/stopped"));
    scene.replica = start(&scene.stage, &scene.front);
    queue
        .fails_with(&["failed half way"])
        .approve("Keep")
        .ready();
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_killed_create_is_found_again_or_stops() {
    let mut scene = Scene::start();
    let space = scene.stage.space("killed");
    let key = object(&space, "aws_kms_key", "kept", json!({}));
    key.ready();
    let created = watch_for(
        &scene.front,
        &["QueueName", "killed", "Attributes"],
        Some(Fault::HoldReply),
    );
    let queue = object(
        &space,
        "aws_sqs_queue",
        "killed",
        json!({ "name": "killed" }),
    );
    created.recv().unwrap();
    becomes(
        || cloud::ask(&scene.moto.url, "sqs", "Action=ListQueues").contains("/killed"),
        true,
    );
    scene.replica.kill();
    scene.replica = start(&scene.stage, &scene.front);
    queue.ready();
    assert_eq!(created.try_iter().count(), 0);
    assert!(queue.events().contains(&"CreateWasCutShort".into()));

    let created = watch_for(&scene.front, &["Action=CreateVpc&"], Some(Fault::HoldReply));
    let vpc = object(
        &space,
        "aws_vpc",
        "killed",
        json!({ "cidrBlock": "10.9.0.0/16" }),
    );
    created.recv().unwrap();
    scene.replica.kill();
    scene.replica = start(&scene.stage, &scene.front);
    vpc.fails_with(&["cannot determine creation result"])
        .reconcile();
    assert_eq!(created.try_iter().count(), 0);
    key.reconcile().ready();
    assert_eq!(key.events(), ["CreatedExternalResource"]);
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_prefix_stays_alone() {
    let scene = &*SHARED;
    let topic = object(
        &scene.stage.space("prefix"),
        "aws_sns_topic",
        "a",
        json!({ "namePrefix": "prefixed-" }),
    );
    topic.ready();
    assert_eq!(
        topic.reconcile().ready()["spec"]["forProvider"]["name"],
        Value::Null
    );
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_new_cidr_is_refused() {
    let scene = &*SHARED;
    let vpc = object(
        &scene.stage.space("cidr"),
        "aws_vpc",
        "a",
        json!({ "cidrBlock": "10.2.0.0/16" }),
    );
    vpc.ready();
    let id = vpc.external_name();
    let edit = json!({ "spec": { "forProvider": { "cidrBlock": "10.3.0.0/16" } } });
    // The CRD refuses it already, if the probe learned that it is immutable.
    match scene.stage.api.send("PATCH", &vpc.path, &edit) {
        Ok(_) => _ = vpc.fails_with(&["refusing to replace", "cidrBlock"]),
        Err(refusal) => e2e::assert_contains(&refusal, &["cidrBlock", "immutable"]),
    }
    vpc.set(json!({ "cidrBlock": "10.2.0.0/16" })).ready();
    assert_eq!(vpc.external_name(), id);
    vpc.delete().gone();
}

#[test]
#[ignore = "needs tests/provider/run"]
fn another_region_is_another_resource() {
    let scene = &*SHARED;
    let [east, west, again] = ["east", "west", "again"].map(|name| scene.stage.space(name));
    let group = |space, region: &str| {
        object(
            space,
            "aws_cloudwatch_log_group",
            "regional",
            json!({ "region": region }),
        )
    };
    let east = group(&east, "us-east-1");
    east.ready();
    let west = group(&west, "us-west-2");
    assert!(
        west.ready()["status"]["atProvider"]["arn"]
            .to_string()
            .contains("us-west-2")
    );
    west.lose();
    // A replacement must not take the group that has the same ID there.
    east.set(json!({ "region": "us-west-2" }))
        .fails_with(&["is not the one that this object has"]);
    east.set(json!({ "region": "us-east-1" })).ready();
    let again = group(&again, "us-west-2");
    again
        .fails_with(&["already exists"])
        .annotate(EXTERNAL_NAME, "regional")
        .ready();
    again.delete().gone();
    east.reconcile().ready();
    assert!(!east.events().contains(&"DeletedExternalResource".into()));
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_failed_rule_can_point_at_a_real_one() {
    let scene = &*SHARED;
    let space = scene.stage.space("rule");
    let group = object(
        &space,
        "aws_security_group",
        "a",
        json!({ "name": "rules" }),
    );
    group.ready();
    let kind = "aws_vpc_security_group_ingress_rule";
    let fields = json!({ "securityGroupId": group.external_name(), "cidrIpv4": "10.0.0.0/8", "ipProtocol": "tcp", "fromPort": 1, "toPort": 1 });
    let real = object(&space, kind, "real", fields.clone());
    real.ready();
    let id = real.external_name();
    real.lose();
    let duplicate = object(&space, kind, "duplicate", fields);
    duplicate
        .fails_with(&["create failed"])
        .annotate(EXTERNAL_NAME, id.as_str());
    duplicate.ready();
    becomes(
        || duplicate.get()["status"]["atProvider"]["id"].clone(),
        id.as_str(),
    );
}

/// SNS answers a create with the topic that has the name.
#[test]
#[ignore = "needs tests/provider/run"]
fn a_topic_that_exists_is_not_taken() {
    let scene = &*SHARED;
    let sns = |query| cloud::ask(&scene.front.url, "sns", query);
    sns("Action=CreateTopic&Name=theirs");
    let space = scene.stage.space("topic");
    let topic = object(&space, "aws_sns_topic", "a", json!({ "name": "theirs" }));
    topic
        .fails_with(&["already exists", "arn:aws:sns:"])
        .delete()
        .gone();
    assert!(sns("Action=ListTopics").contains(":theirs"));
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_create_that_times_out_keeps_its_id() {
    let scene = &*SHARED;
    let metadata =
        json!({ "name": "a", "annotations": { "aws.example.org/timeouts-create": "3s" } });
    let queue = json!({ "metadata": metadata, "spec": { "forProvider": { "name": "hasty" } } });
    let queue = scene.stage.space("timeout").submit("aws_sqs_queue", queue);
    becomes(
        || {
            queue
                .events()
                .contains(&"CannotCreateExternalResource".into())
        },
        true,
    );
    assert!(queue.external_name().ends_with("/hasty"));
    queue
        .fails_with(&["failed half way"])
        .approve("Keep")
        .ready();
    assert!(!queue.events().contains(&"CreatedExternalResource".into()));
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_malformed_policy_stays_visible() {
    let scene = &*SHARED;
    let fields = |effect| {
        let statement = json!({ "Effect": effect, "Action": "s3:*", "Resource": "*" });
        json!({ "policy": json!({ "Version": "2012-10-17", "Statement": [statement] }).to_string() })
    };
    let policy = object(
        &scene.stage.space("policy"),
        "aws_iam_policy",
        "a",
        fields("Allow"),
    );
    policy.ready();
    policy
        .set(fields("Perhaps"))
        .fails_with(&["MalformedPolicyDocument"]);
    assert_eq!(policy.polls(2).condition("Synced")["status"], "False");
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_listener_rule_settles() {
    let scene = &*SHARED;
    let space = scene.stage.space("listener");
    let make = |kind, name, fields| {
        let object = object(&space, kind, name, fields);
        object.ready();
        object
    };
    let vpc = make("aws_vpc", "a", json!({ "cidrBlock": "10.4.0.0/16" })).external_name();
    let subnets = [("a", 1), ("b", 2)].map(|(zone, number)| {
        let (cidr, name) = (format!("10.4.{number}.0/24"), format!("us-east-1{zone}"));
        let fields = json!({ "vpcId": vpc, "cidrBlock": cidr, "availabilityZone": name });
        make("aws_subnet", zone, fields).external_name()
    });
    let balancer = make(
        "aws_lb",
        "a",
        json!({ "name": "front", "subnets": subnets }),
    );
    let group = json!({ "name": "back", "port": 80, "protocol": "HTTP", "vpcId": vpc });
    let group = make("aws_lb_target_group", "a", group).external_name();
    let default = json!([{ "type": "forward", "targetGroupArn": group }]);
    let listener = json!({ "loadBalancerArn": balancer.external_name(), "port": 80, "defaultAction": default });
    let rule = json!({
        "listenerArn": make("aws_lb_listener", "a", listener).external_name(),
        "action": [{ "type": "forward", "forward": { "targetGroup": [{ "arn": group }] } }],
        "condition": [{ "pathPattern": { "values": ["/a"] } }],
    });
    let rule = make("aws_lb_listener_rule", "a", rule);
    rule.polls(10).ready();
    assert_eq!(rule.events(), ["CreatedExternalResource"]);
    rule.annotate("crossplane.io/poll-interval", Value::Null);
}

#[test]
#[ignore = "needs tests/provider/run"]
fn two_accounts_are_kept_apart() {
    let scene = &*SHARED;
    let space = scene.stage.space("accounts");
    let vpcs = ["111111111111", "222222222222"].map(|account| {
        let role = json!([{ "roleArn": format!("arn:aws:iam::{account}:role/provider") }]);
        let configuration = json!({ "skipMetadataApiCheck": "true", "assumeRole": role });
        let object = space.create(
            "aws:ClusterProviderConfig",
            account,
            json!({ "configuration": configuration }),
        );
        let config = json!({ "kind": "ClusterProviderConfig", "name": account });
        let spec =
            json!({ "forProvider": { "cidrBlock": "10.5.0.0/16" }, "providerConfigRef": config });
        let vpc = space.create("aws_vpc", account, spec);
        assert_eq!(vpc.ready()["status"]["atProvider"]["ownerId"], account);
        vpc.polls(0);
        (vpc, object, role)
    });
    for (vpc, config, role) in vpcs {
        vpc.polls(5).ready();
        assert_eq!(vpc.events(), ["CreatedExternalResource"]);
        // An edit inside a block leads to another account too.
        let assume =
            |role| config.patch(json!({ "spec": { "configuration": { "assumeRole": role } } }));
        assume(json!([{ "roleArn": "arn:aws:iam::333333333333:role/provider" }]));
        vpc.fails_with(&["has changed since it was last seen"]);
        assume(role);
        vpc.ready();
        vpc.delete().gone();
    }
}

/// A whole create removes the rule that lets all traffic out.
#[test]
#[ignore = "needs tests/provider/run"]
fn a_security_group_whose_create_was_killed_says_so() {
    let mut scene = Scene::start();
    let space = scene.stage.space("egress");
    let vpc = ready(
        &space,
        "aws_vpc",
        "a",
        json!({ "cidrBlock": "10.8.0.0/16" }),
    )
    .external_name();
    let created = watch_for(
        &scene.front,
        &["Action=CreateSecurityGroup&"],
        Some(Fault::HoldReply),
    );
    let group = object(
        &space,
        "aws_security_group",
        "a",
        json!({ "name": "killed", "vpcId": vpc }),
    );
    created.recv().unwrap();
    becomes(
        || cloud::ask(&scene.moto.url, "ec2", "Action=DescribeSecurityGroups").contains("killed"),
        true,
    );
    scene.replica.kill();
    scene.replica = start(&scene.stage, &scene.front);
    let says_so = || {
        let is_stopped = group
            .condition("Synced")
            .to_string()
            .contains("cannot determine creation result");
        is_stopped || group.events().contains(&"CreateWasCutShort".into())
    };
    becomes(says_so, true);
    assert_eq!(created.try_iter().count(), 0);
}

#[test]
#[ignore = "needs tests/provider/run"]
fn identity_is_stored_and_a_restore_needs_no_importable_name() {
    let space = SHARED.stage.space("identity");
    let fields = json!({ "family": "restored", "containerDefinitions": r#"[{"name":"app","image":"app:1","memory":128}]"# });
    let task = ready(&space, "aws_ecs_task_definition", "a", fields);
    let record: Value = serde_json::from_str(&task.record().entry("state.json")).unwrap();
    assert_eq!(
        record["state"]["identity"]["attributes"]["family"],
        "restored"
    );
    let arn = task.get()["status"]["atProvider"]["arn"].take();
    let restored = space.submit("aws_ecs_task_definition", task.lose());
    becomes(|| restored.condition("Synced")["status"].is_string(), true);
    let (object, message) = (
        restored.reconcile().get(),
        restored.condition("Synced").to_string(),
    );
    assert!(
        object["status"]["atProvider"]["arn"] == arn || message.contains("observe failed"),
        "{message}"
    );
    assert!(
        !message.contains("does not exist")
            && !restored
                .events()
                .contains(&"CreatedExternalResource".into())
    );
}

/// moto's answer about a service makes the provider panic at each read.
#[test]
#[ignore = "needs tests/provider/run"]
fn a_resource_that_crashes_the_provider_strands_no_neighbour() {
    let scene = Scene::start();
    let space = scene.stage.space("crash");
    let main = json!({ "name": "main" });
    object(&space, "aws_ecs_cluster", "main", json!({}));
    let fields = json!({ "family": "api", "containerDefinitions": r#"[{"name":"api","image":"api:1","memory":128}]"# });
    ready(&space, "aws_ecs_task_definition", "main", fields);
    let service = object(
        &space,
        "aws_ecs_service",
        "main",
        json!({ "name": "api", "clusterRef": main, "taskDefinition": "api:1", "desiredCount": 0 }),
    );
    service
        .fails_with(&["the provider crashed: panic: ", "ecs."])
        .polls(0);
    let key = object(
        &space,
        "aws_kms_key",
        "a",
        json!({ "enableKeyRotation": true, "tags": { "a": "b" } }),
    );
    let queue = object(&space, "aws_sqs_queue", "a", json!({ "name": "bystander" }));
    for bystander in [key, queue] {
        bystander.ready();
        assert_eq!(bystander.events(), ["CreatedExternalResource"]);
    }
    scene.replica.logs("the provider crashed: panic: ");
}

#[test]
#[ignore = "needs tests/provider/run"]
fn a_confined_provider_logs_in_with_the_pod_s_token() {
    let (stage, moto, files) = (
        Stage::new(&GENERATED, Rights::Generated),
        Moto::start(),
        e2e::Project::empty(),
    );
    files.write("token", "M4RKER-of-the-pod-s-token");
    let mut command = stage.command(&stage.generated.binary);
    cloud::point_at(command.arg("--install-crds"), &moto.url);
    command
        .env_remove("AWS_ACCESS_KEY_ID")
        .env_remove("AWS_SECRET_ACCESS_KEY");
    command
        .env("AWS_WEB_IDENTITY_TOKEN_FILE", files.path("token"))
        .env("AWS_ROLE_ARN", "arn:aws:iam::444444444444:role/pod");
    let _replica = stage.spawn(&mut command);
    let space = stage.space("pod");
    // The login does not heed AWS_ENDPOINT_URL.
    let configuration =
        json!({ "skipMetadataApiCheck": "true", "endpoints": [{ "sts": moto.url }] });
    space.create(
        "aws:ClusterProviderConfig",
        "default",
        json!({ "configuration": configuration }),
    );
    let vpc = ready(
        &space,
        "aws_vpc",
        "a",
        json!({ "cidrBlock": "10.7.0.0/16" }),
    );
    assert_eq!(vpc.get()["status"]["atProvider"]["ownerId"], "444444444444");
}
