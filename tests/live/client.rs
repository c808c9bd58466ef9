//! Generated kinds through kube-rs.

use e2e::api_server::ApiServer;
use e2e::built::consumer;
use e2e::{Project, assert_contains, succeed};
use support::{Kind, install_crds};

#[test]
#[ignore = "live"]
fn a_kind_is_created_read_patched_listed_watched_and_referred_to() {
    let server = ApiServer::start();
    let line = "create secret generic other -n kube-system --from-literal=k=v";
    server.kubectl(line, "").unwrap();
    succeed(
        consumer("test --features client --test client")
            .env("TEST_KUBECONFIG", server.kubeconfig()),
    );
}

#[tokio::test]
#[ignore = "live"]
async fn a_placeholder_ca_bundle_is_upgraded_away_and_else_named_by_the_installer() {
    let old = "
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata: {name: hooks.x.example.org}
spec:
  group: x.example.org
  version: v1
  names: {kind: Hook, plural: hooks}
  conversion:
    strategy: Webhook
    webhookClientConfig: {url: 'https://127.0.0.1', caBundle: Cg==}";
    let server = ApiServer::start();
    let project = Project::of_crd(old).generated();
    server.install(&project.path("out"));

    let mut crd = project.crd("hooks");
    crd["metadata"]["name"] = "hooks.y.example.org".into();
    crd["spec"]["group"] = "y.example.org".into();
    crd["spec"]["conversion"]["webhook"]["clientConfig"]["caBundle"] = "Cg==".into();
    let kind = Box::leak(Box::new(Kind {
        group: "y.example.org",
        version: "v1",
        kind: "Hook",
        plural: "hooks",
        scope: support::Scope::Namespaced,
        crd: crd.to_string().leak(),
        descriptor: None,
    }));
    let refusal = install_crds(&server.client().await, "test", [&*kind]).await;
    assert_contains(&refusal.unwrap_err().to_string(), &["CABundle"]);
}
