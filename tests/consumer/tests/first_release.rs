//! A program that uses the names in the manual of 0.1.0. It must keep compiling as it is.

use pollster::block_on;
use provider_apis::aws::s3::v1alpha1::{
    Bucket, BucketInitParameters, BucketList, BucketObservation, BucketParameters, BucketSpec,
    BucketStatus, bucket_cors_configuration,
};
use provider_apis::support::{
    Cluster, Condition, Configuration, ConnectionDetails, Descriptor, Id, Inputs, Managed,
    MemoryCluster, Reach, Result, State, Typed, Visitor,
};
use provider_apis::{REGISTRY, support};
use serde_json::json;

fn bucket() -> Bucket {
    let mut bucket = Bucket {
        spec: BucketSpec {
            for_provider: BucketParameters {
                object_lock_enabled: Some(true),
                ..Default::default()
            },
            init_provider: Some(BucketInitParameters::default()),
            ..Default::default()
        },
        status: Some(BucketStatus {
            at_provider: Some(BucketObservation::default()),
            ..Default::default()
        }),
        ..Default::default()
    };
    bucket.metadata.name = Some("logs".into());
    bucket.metadata.namespace = Some("default".into());
    bucket.spec.for_provider.region = Some("eu-west-1".into());
    bucket
}

/// The steps of "A reconcile", with a provider that gives back what it was sent.
async fn reconcile<K: Managed>(object: &mut K, cluster: &impl Cluster) -> Result<Id> {
    object.policies()?;
    object
        .resolve_references(cluster, Reach::AnyNamespace)
        .await?;
    let inputs: Inputs = object.inputs(cluster).await?;
    object.validate()?;
    let configuration: Configuration = object.configuration(&inputs)?;
    assert_eq!(configuration.expose()["lifecycle"]["prevent_destroy"], true);
    assert!(!object.must_exist()?);
    object.record_applied(&inputs)?;

    let values = json!({ "id": "logs", "bucket": "logs", "arn": "arn:aws:s3:::logs" });
    let state = State::from_values(values.as_object().unwrap().clone());
    let details: ConnectionDetails = object.connection_details(&state)?;
    assert_eq!(details.redact(&inputs.redact("no secret")), "no secret");
    object.observe(&state)?;
    object.late_initialize(&state)?;
    object.set_condition(Condition::available());

    let file = object.expose_state_file(&inputs, &details)?.unwrap();
    assert!(State::from_file(object.variant()?, &file).is_some());
    object.adopt("logs", &inputs)?;
    object.import_id(&inputs)
}

#[test]
fn the_steps_of_a_reconcile() {
    let mut bucket = bucket();
    let id = block_on(reconcile(&mut bucket, &MemoryCluster::default())).unwrap();
    assert_eq!(id, Id::Known("logs".into()));
    assert_ne!(id, Id::NotCreated);
    assert_eq!(
        json!(bucket)["status"]["atProvider"]["arn"],
        "arn:aws:s3:::logs"
    );
    let descriptor: &Descriptor = Bucket::descriptor();
    assert!(support::glue::Subject::new(descriptor, &json!(bucket)).is_ok());
}

#[test]
fn the_types_and_the_registry() {
    let list: BucketList = serde_json::from_value(json!({ "items": [bucket()] })).unwrap();
    assert_eq!(list.items, [bucket()]);
    assert_eq!(
        json!(bucket_cors_configuration::cors_rule::Parameters::default()),
        json!({})
    );
    assert_eq!(
        Bucket::API_VERSION,
        format!("{}/{}", Bucket::GROUP, Bucket::VERSION)
    );

    let found = REGISTRY.find("s3.aws.example.org", Bucket::KIND).unwrap();
    assert_eq!(found.plural, Bucket::PLURAL);
    assert_eq!(
        REGISTRY.crd("buckets.s3.aws.example.org"),
        Some(Bucket::CRD)
    );
    assert!(REGISTRY.crds().count() <= REGISTRY.kinds().count());

    struct Count(usize);
    impl Visitor for Count {
        fn typed<K: Typed>(&mut self) {
            self.0 += 1;
        }
    }
    let mut count = Count(0);
    provider_apis::visit(&mut count);
    assert_eq!(count.0, REGISTRY.kinds().count());
}
