//! The AWS provider from its draft, on moto behind a gateway.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, channel};

use e2e::running::{
    Fault, Gateway, Generated, Http, Moto, Object, Profile, Replica, Rights, Space, Stage, draft,
};
use e2e::{read, yaml};
use serde_json::{Value, json};

use crate::cloud;

const TYPES: &[&str] = &[
    "aws_cloudwatch_log_group",
    "aws_db_instance",
    "aws_dynamodb_table",
    "aws_ecs_cluster",
    "aws_ecs_service",
    "aws_ecs_task_definition",
    "aws_iam_access_key",
    "aws_iam_policy",
    "aws_iam_role",
    "aws_iam_role_policy",
    "aws_iam_user",
    "aws_kms_key",
    "aws_kms_key_policy",
    "aws_lambda_function",
    "aws_launch_template",
    "aws_lb",
    "aws_lb_listener",
    "aws_lb_listener_rule",
    "aws_lb_target_group",
    "aws_route53_zone",
    "aws_s3_bucket",
    "aws_s3_bucket_versioning",
    "aws_s3_object",
    "aws_secretsmanager_secret",
    "aws_secretsmanager_secret_version",
    "aws_security_group",
    "aws_sns_topic",
    "aws_sns_topic_policy",
    "aws_sqs_queue",
    "aws_sqs_queue_policy",
    "aws_subnet",
    "aws_vpc",
    "aws_vpc_security_group_ingress_rule",
];

/// The draft, in which a queue can set its timeout and a log group can be replaced.
/// A role's policy is mapped as upjet does it, and a service refers to one revision of its task.
pub static GENERATED: LazyLock<Generated> = LazyLock::new(|| {
    Generated::new("aws-faults", Profile::Debug, |mappings| {
        draft(mappings, "aws", TYPES);
        for (file, name, key) in [
            ("sqs", "aws_sqs_queue", "directives: [timeouts.create]"),
            ("cloudwatch", "aws_cloudwatch_log_group", "replace: true"),
        ] {
            let (file, entry) = (
                mappings.join(format!("aws/{file}.yaml")),
                format!("- name: {name}\n"),
            );
            fs::write(
                &file,
                read(&file).replace(&entry, &format!("{entry}      {key}\n")),
            )
            .unwrap();
        }
        edit_entry(
            &mappings.join("aws/iam.yaml"),
            "aws_iam_role_policy",
            |it| {
                *it = json!({
                    "name": "aws_iam_role_policy", "kind": "RolePolicy", "skipImport": true,
                    "ignoredFields": ["name_prefix"], "metadataMapping": { "name": "name" },
                });
            },
        );
        edit_entry(&mappings.join("aws/ecs.yaml"), "aws_ecs_service", |it| {
            let mut references = it["resourceReferences"].as_array_mut().unwrap().iter_mut();
            let of_task = references.find(|it| it["tfField"] == "task_definition");
            of_task.unwrap()["targetField"] = "arn".into();
        });
    })
});

fn edit_entry(file: &Path, name: &str, edit: impl FnOnce(&mut Value)) {
    let mut mapping = yaml(&read(file));
    let entries = mapping["spec"]["resources"].as_array_mut().unwrap();
    edit(entries.iter_mut().find(|it| it["name"] == name).unwrap());
    fs::write(file, mapping.to_string()).unwrap();
}

pub static SHARED: LazyLock<Scene> = LazyLock::new(Scene::start);

pub struct Scene {
    pub stage: Stage,
    pub front: Gateway,
    pub replica: Replica,
    pub moto: Moto,
}

impl Scene {
    pub fn start() -> Self {
        let (stage, moto) = (Stage::new(&GENERATED, Rights::Generated), Moto::start());
        let front = Gateway::to(Http::new(&moto.url, &[]));
        let replica = start(&stage, &front);
        cloud::configure(&stage.space("aws"));
        Self {
            stage,
            front,
            replica,
            moto,
        }
    }
}

pub fn start(stage: &Stage, front: &Gateway) -> Replica {
    cloud::start(
        stage,
        &front.url,
        "--creation-grace-period=0s --shutdown-grace-period=1s",
    )
}

/// Tells of each request whose body has these texts.
pub fn watch_for(front: &Gateway, texts: &'static [&str], fault: Option<Fault>) -> Receiver<()> {
    let (sender, receiver) = channel();
    front.fail(move |_, body| {
        let is_it = texts.iter().all(|text| body.contains(text)) && sender.send(()).is_ok();
        fault.filter(|_| is_it)
    });
    receiver
}

pub fn object<'a>(space: &Space<'a>, kind: &str, name: &str, fields: Value) -> Object<'a> {
    space.create(kind, name, json!({ "forProvider": fields }))
}

/// The same, once it is Ready.
pub fn ready<'a>(space: &Space<'a>, kind: &str, name: &str, fields: Value) -> Object<'a> {
    let object = object(space, kind, name, fields);
    object.ready();
    object
}
