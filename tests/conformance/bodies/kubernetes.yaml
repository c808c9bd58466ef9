_shared:
  - &space <namespace_v1.id>
  - &labels [{tier: one}, {tier: two}]
  - &container [{name: main, image: example.invalid/app:1}]
  - &template {metadata: {labels: {app: web}}, spec: {container: *container}}
  - &once {metadata: {}, spec: {restart_policy: Never, container: *container}}
  - &selector {match_labels: {app: web}}
  - &rule [{api_groups: [""], resources: [pods], verbs~: [[get], [get, list]]}]
  - &subject [{kind: User, name: ann, api_group: rbac.authorization.k8s.io}]
  - &webhook
    - name: check.example.org
      admission_review_versions: [v1]
      side_effects: None
      timeout_seconds~: [5, 6]
      client_config: {service: {name: none, namespace: default}}
      rule: [{api_groups: [example.org], api_versions: [v1], operations: [CREATE], resources: [nothings]}]

namespace_v1: {metadata: {name: shop, labels~: *labels}}
namespace: {metadata: {name: other, labels~: *labels}}
config_map_v1: {metadata: {name: settings, namespace: *space}, data~: [{a: "1"}, {a: "2", b: "3"}]}
config_map_v1/generated: {metadata: {generate_name: made-, namespace: *space}, data: {a: "1"}}
config_map: {metadata: {name: in-default}, data~: [{a: "1"}, {b: "2"}]}
secret_v1: {metadata: {name: login, namespace: *space}, data~: [{password: first-one}, {password: second-one}]}
secret: {metadata: {name: login2, namespace: *space, labels~: *labels}, data: {password: some-text}}
service_account_v1: {metadata: {name: runner, namespace: *space, labels~: *labels}}
service_v1: {metadata: {name: web, namespace: *space}, spec: {selector: {app: web}, port: [{port~: [80, 81], target_port: 8080}]}}
service: {metadata: {name: headless, namespace: *space, labels~: *labels}, spec: {cluster_ip: None, port: [{port: 80}]}}
endpoints_v1: {metadata: {name: outside, namespace: *space}, subset: [{address: [{ip~: [192.0.2.1, 192.0.2.2]}], port: [{port: 80}]}]}
endpoint_slice_v1: {metadata: {name: outside, namespace: *space, labels~: *labels}, address_type: IPv4, endpoint: [{addresses: [192.0.2.1]}], port: [{name: http, port: "80", app_protocol: http}]}
limit_range_v1: {metadata: {name: limits, namespace: <namespace.id>}, spec: {limit: [{type: Pod, max~: [{cpu: "1"}, {cpu: "2"}]}]}}
resource_quota_v1: {metadata: {name: quota, namespace: <namespace.id>}, spec: {hard~: [{pods: "4"}, {pods: "5"}]}}
role_v1: {metadata: {name: reader, namespace: *space}, rule: *rule}
role_binding_v1: {metadata: {name: reader, namespace: *space, labels~: *labels}, role_ref: {api_group: rbac.authorization.k8s.io, kind: Role, name: <role_v1.metadata.0.name>}, subject: *subject}
cluster_role_v1: {metadata: {name: "team:reader"}, rule: *rule}
cluster_role_binding_v1: {metadata: {name: reader, labels~: *labels}, role_ref: {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: <cluster_role_v1.id>}, subject: *subject}
deployment_v1: {metadata: {name: web, namespace: *space}, wait_for_rollout: false, spec: {replicas~: [1, 2], selector: *selector, template: *template}}
daemon_set_v1: {metadata: {name: web, namespace: *space, labels~: *labels}, wait_for_rollout: false, spec: {selector: *selector, template: *template}}
stateful_set_v1: {metadata: {name: web, namespace: *space}, wait_for_rollout: false, spec: {replicas~: [1, 2], service_name: web, selector: *selector, template: *template}}
job_v1: {metadata: {name: once, namespace: *space, annotations~: *labels}, wait_for_completion: false, spec: {template: *once}}
cron_job_v1: {metadata: {name: nightly, namespace: *space}, spec: {schedule~: [0 1 * * *, 0 2 * * *], job_template: {metadata: {}, spec: {template: *once}}}}
pod_v1: {metadata: {name: single, namespace: *space, labels~: *labels}, target_state: [Pending], spec: {automount_service_account_token: false, service_account_name: <service_account_v1.metadata.0.name>, container: *container}}
pod_disruption_budget_v1: {metadata: {name: web, namespace: *space, labels~: *labels}, spec: {max_unavailable: "1", selector: *selector}}
horizontal_pod_autoscaler_v1: {metadata: {name: one, namespace: *space}, spec: {max_replicas~: [3, 4], scale_target_ref: {kind: Deployment, name: web, api_version: apps/v1}}}
horizontal_pod_autoscaler_v2:
  metadata: {name: two, namespace: *space}
  spec:
    max_replicas~: [3, 4]
    scale_target_ref: {kind: Deployment, name: web, api_version: apps/v1}
    metric: [{type: Resource, resource: {name: cpu, target: {type: Utilization, average_utilization: 70}}}]
ingress_class_v1: {metadata: {name: edge, labels~: *labels}, spec: {controller: example.org/edge}}
ingress_v1: {metadata: {name: web, namespace: *space}, spec: {ingress_class_name: <ingress_class_v1.id>, default_backend: {service: {name: web, port: {number~: [80, 81]}}}}}
network_policy_v1: {metadata: {name: closed, namespace: *space}, spec: {pod_selector: *selector, policy_types~: [[Ingress], [Ingress, Egress]]}}
storage_class_v1: {metadata: {name: slow}, storage_provisioner: example.org/slow, allow_volume_expansion~: [true, false]}
persistent_volume_v1: {metadata: {name: disk, labels~: *labels}, spec: {capacity: {storage: 1Gi}, access_modes: [ReadWriteOnce], storage_class_name: manual, persistent_volume_source: {host_path: {path: /data}}}}
persistent_volume_claim_v1: {metadata: {name: data, namespace: *space, labels~: *labels}, wait_until_bound: false, spec: {access_modes: [ReadWriteOnce], storage_class_name: <storage_class_v1.id>, resources: {requests: {storage: 1Gi}}}}
csi_driver_v1: {metadata: {name: disks.example.org, labels~: *labels}, spec: {attach_required: true, volume_lifecycle_modes: [Persistent]}}
priority_class_v1: {metadata: {name: urgent}, value: 100, description~: [first, second]}
runtime_class_v1: {metadata: {name: boxed, labels~: *labels}, handler: boxed}
mutating_webhook_configuration_v1: {metadata: {name: check}, webhook: *webhook}
validating_webhook_configuration_v1: {metadata: {name: check}, webhook: *webhook}
labels: {api_version: v1, kind: Namespace, metadata: {name: kube-public}, labels~: *labels}
annotations: {api_version: v1, kind: Namespace, metadata: {name: kube-node-lease}, annotations~: *labels}
config_map_v1_data: {metadata: {name: kube-apiserver-legacy-service-account-token-tracking, namespace: kube-system}, data~: *labels}
default_service_account_v1: {metadata: {namespace: <namespace.id>, labels~: *labels}}
token_request_v1: {metadata: {name: <service_account_v1.metadata.0.name>, namespace: *space}, spec: {audiences: [shop]}}
manifest:
  manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: raw, namespace: default}, data~: [{a: "1"}, {a: "2"}]}
  _import: apiVersion=v1,kind=ConfigMap,namespace=default,name=raw
