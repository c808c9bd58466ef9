//! The checked-in crate, through its typed methods.

use kube::Resource;
use pollster::block_on;
use provider_apis::REGISTRY;
use provider_apis::aws::cloudcontrol::v1alpha1::Resource as CloudResource;
use provider_apis::gcp::compute::v1beta1::ComputeAddress;
use provider_apis::gcp::pubsub::v1beta1::{
    PubSubSubscription, PubSubSubscriptionList, PubSubTopic,
};
use provider_apis::support::{
    Condition, Id, Inputs, Managed, MemoryCluster, Reach, Reference, State,
};
use serde_json::{Value, json};

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

fn crd_files() -> Vec<std::path::PathBuf> {
    let services = std::fs::read_dir("../../generated/services").unwrap();
    services
        .flat_map(|service| service.unwrap().path().join("crds").read_dir().unwrap())
        .map(|file| file.unwrap().path())
        .collect()
}

#[test]
fn the_registry_finds_kinds_and_their_crds() {
    let files = crd_files();
    assert_eq!(REGISTRY.crds().count(), files.len());
    assert!(files.iter().all(|file| {
        REGISTRY
            .crds()
            .any(|kind| kind.crd == std::fs::read_to_string(file).unwrap())
    }));
    let topic = REGISTRY
        .find("pubsub.gcp.example.org", "PubSubTopic")
        .unwrap();
    assert_eq!(REGISTRY.crd(&topic.crd_name()), Some(PubSubTopic::CRD));
    assert!(
        REGISTRY
            .kinds()
            .filter_map(|kind| kind.descriptor)
            .all(|descriptor| !descriptor.variants.is_empty())
    );
    assert_eq!(
        CloudResource::url_path(&(), None),
        "/apis/cloudcontrol.aws.example.org/v1alpha1/resources"
    );
}

#[test]
fn a_default_object_has_its_type_and_another_kind_is_refused() {
    let blank = json!(PubSubTopic::default());
    assert_eq!(
        blank,
        json!({ "apiVersion": PubSubTopic::API_VERSION, "kind": "PubSubTopic", "metadata": {}, "spec": { "forProvider": {} } })
    );
    assert!(serde_json::from_value::<PubSubSubscription>(blank).is_err());
    let list: PubSubSubscriptionList =
        serde_json::from_value(json!({ "items": [PubSubSubscription::default()] })).unwrap();
    assert_eq!(list.items.len(), 1);
}

#[test]
fn a_reconcile_reads_as_typed_calls() {
    let topic = yaml(
        "{metadata: {name: t, namespace: ns, annotations: {gcp.example.org/project-id: theirs}}, spec: {forProvider: {}}}",
    );
    let namespace = yaml(
        "{apiVersion: v1, kind: Namespace, metadata: {name: ns, annotations: {gcp.example.org/project-id: ours}}}",
    );
    let cluster = MemoryCluster::from_iter([
        json!(serde_json::from_value::<PubSubTopic>(topic).unwrap()),
        namespace,
    ]);
    let mut subscription = PubSubSubscription::default();
    (subscription.metadata.name, subscription.metadata.namespace) =
        (Some("s".into()), Some("ns".into()));
    subscription.spec.for_provider.topic_ref = Some(Reference::to("t"));

    assert!(
        block_on(subscription.resolve_references(&cluster, Reach::default()))
            .unwrap()
            .changed
    );
    let inputs = block_on(subscription.inputs(&cluster)).unwrap();
    assert_eq!(
        subscription.configuration(&inputs).unwrap().expose()["topic"],
        "projects/theirs/topics/t"
    );
    assert_eq!(
        subscription.import_id(&inputs).unwrap(),
        Id::Known("projects/ours/subscriptions/s".into())
    );
    subscription
        .adopt("projects/ours/subscriptions/Old_One", &inputs)
        .unwrap();
    assert_eq!(
        subscription.external_name().unwrap(),
        Id::Known("Old_One".into())
    );

    for (values, filter) in [
        (
            json!({ "filter": "f", "retain_acked_messages": true }),
            Some("f"),
        ),
        (json!({}), None),
    ] {
        let state = State::from_values(values.as_object().unwrap().clone());
        subscription.observe(&state).unwrap();
        assert_eq!(
            subscription
                .status
                .as_ref()
                .unwrap()
                .at_provider
                .as_ref()
                .unwrap()
                .filter
                .as_deref(),
            filter
        );
        assert_eq!(
            subscription.late_initialize(&state).unwrap(),
            filter.is_some()
        );
    }
    assert_eq!(
        subscription.spec.for_provider.retain_acked_messages,
        Some(true)
    );
}

#[test]
fn the_location_picks_the_variant_and_a_condition_keeps_its_time() {
    let mut address = ComputeAddress::default();
    assert!(address.configuration(&Inputs::default()).is_err());
    address.spec.for_provider.location = Some("global".into());
    assert_eq!(
        address.variant().unwrap().terraform_type,
        "google_compute_global_address"
    );

    let long_ago = provider_apis::support::DateTime("2001-01-01T00:00:00Z".into());
    address.set_condition(Condition {
        last_transition_time: long_ago.clone(),
        ..Condition::creating()
    });
    address.set_condition(Condition::unavailable());
    assert_eq!(address.conditions()[0].last_transition_time, long_ago);
    address.set_condition(Condition::available());
    assert!(
        address.is_ready()
            && address.conditions()[0].last_transition_time.timestamp() > long_ago.timestamp()
    );
}

#[test]
fn a_kind_has_what_kubes_own_derive_gives() {
    use kube::CustomResourceExt;
    use kube::core::object::{HasSpec, HasStatus};

    let mut topic = PubSubTopic::new("t", Default::default());
    topic.spec_mut().for_provider.kms_key_name = Some("key".into());
    assert_eq!(topic.spec(), &topic.spec);
    assert!(topic.status().is_none());
    *topic.status_mut() = Some(Default::default());
    let expected =
        "{apiVersion: pubsub.gcp.example.org/v1beta1, kind: PubSubTopic, metadata: {name: t},
        spec: {forProvider: {kmsKeyName: key}}, status: {}}";
    assert_eq!(json!(topic), yaml(expected));

    let crd = PubSubTopic::crd();
    assert_eq!(crd.metadata.name.as_deref(), Some(PubSubTopic::crd_name()));
    assert_eq!(
        crd.spec.names.short_names.unwrap_or_default(),
        PubSubTopic::shortnames()
    );
    assert_eq!(PubSubTopic::api_resource().plural, PubSubTopic::PLURAL);
    for kind in REGISTRY.crds() {
        assert_eq!(kind.definition().spec.names.kind, kind.kind);
    }
}
