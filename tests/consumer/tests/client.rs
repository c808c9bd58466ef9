//! Generated kinds through kube-rs.

use std::collections::BTreeMap;

use futures::{StreamExt, TryStreamExt};
use kube::api::{Api, ListParams, Patch, PatchParams, PostParams, WatchEvent, WatchParams};
use provider_apis::REGISTRY;
use provider_apis::aws::cloudcontrol::v1alpha1::Resource;
use provider_apis::aws::iam::v1alpha1::{Role, RoleList};
use provider_apis::support::glue::Error;
use provider_apis::support::glue::descriptor::Gvk;
use provider_apis::support::{
    Cluster, Condition, KubeCluster, Managed, Reach, Selector, install_crds,
};
use serde_json::json;

#[tokio::test]
async fn a_kind_is_created_read_patched_listed_watched_and_referred_to() {
    // Never the caller's own cluster.
    let path = std::env::var("TEST_KUBECONFIG").expect("tests/live/run starts this test");
    let kubeconfig = kube::config::Kubeconfig::read_from(path).unwrap();
    let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &Default::default())
        .await
        .unwrap();
    config.proxy_url = None;
    let client = kube::Client::try_from(config).unwrap();
    for _ in ["installs", "updates"] {
        install_crds(&client, "test", REGISTRY.crds())
            .await
            .unwrap();
    }
    let roles = Api::<Role>::all(client.clone());
    let mut role = Role::default();
    role.metadata.name = Some("deployer".into());
    role.metadata.labels = Some(BTreeMap::from([("team".into(), "a".into())]));
    role.spec.for_provider.assume_role_policy = Some("{}".into());
    role.spec.for_provider.max_session_duration = Some(3600);
    let created = roles.create(&PostParams::default(), &role).await.unwrap();
    assert_eq!(
        roles.get("deployer").await.unwrap().spec.for_provider,
        role.spec.for_provider
    );

    let mut events = roles
        .watch(
            &WatchParams::default(),
            created.metadata.resource_version.as_ref().unwrap(),
        )
        .await
        .unwrap()
        .boxed();
    let status = json!({ "status": { "atProvider": { "arn": "arn:role" }, "conditions": [Condition::available()] } });
    roles
        .patch_status("deployer", &PatchParams::default(), &Patch::Merge(status))
        .await
        .unwrap();
    assert!(
        matches!(events.try_next().await.unwrap(), Some(WatchEvent::Modified(role)) if role.is_ready())
    );
    let list: RoleList = roles.list(&ListParams::default()).await.unwrap();
    assert_eq!(
        list.items[0]
            .status
            .as_ref()
            .unwrap()
            .at_provider
            .as_ref()
            .unwrap()
            .arn
            .as_deref(),
        Some("arn:role")
    );

    let cluster = KubeCluster::new(client);
    let mut resource = Resource::default();
    resource.spec.for_provider.role_arn_selector = Some(Selector {
        match_labels: role.metadata.labels,
        ..Selector::default()
    });
    resource
        .resolve_references(&cluster, Reach::default())
        .await
        .unwrap();
    assert_eq!(
        resource.spec.for_provider.role_arn.as_deref(),
        Some("arn:role")
    );

    // The test that starts this one has made the Secret in kube-system.
    let get = async |kind, name| cluster.get(&Gvk::core(kind), Some("default"), name).await;
    for name in ["../../kube-system/secrets/other", ""] {
        assert_eq!(get("Secret", name).await.unwrap(), None);
    }
    // Objects of a kind that is not served may exist, so they do not count as absent.
    let unknown = get("NotInstalled", "x").await;
    assert!(matches!(unknown, Err(Error::NotServed(_))), "{unknown:?}");
}
