# Lookups for types that cannot be rehearsed, or where only the real service shows what a create
# takes over. They are written as an entry's `lookup` is, and tests/conformance/taken.rs proves each
# on the real server.

# A rehearsal does not get through the create or the read of these.
aws_batch_scheduling_policy:
  byId:
    id: "arn:{{data.aws_partition.partition}}:batch:{{region}}:{{data.aws_caller_identity.account_id}}:scheduling-policy/{{name}}"
    key: [region]
aws_iam_group_membership: {byId: {id: "{{name}}", read: plannedState, key: [group], setting: ifEmpty}}
aws_timestreamwrite_database: {byId: {id: "{{database_name}}", key: [region]}}
aws_timestreamwrite_table: {byId: {id: "{{table_name}}:{{database_name}}", key: [region]}}
aws_route53_record:
  byId:
    id: "[{{zone_id}}_{{name}}_{{type}}_{{set_identifier}}|{{zone_id}}_{{name}}_{{type}}]"
    read: plannedState
    key: [name, set_identifier, type, zone_id]

# The service assigns these IDs, yet a second create takes the place of the first. Nothing can look for one.
aws_route_table_association: unchecked
aws_sns_topic_subscription: unchecked

# Consul's provider checks its inputs, or the replies, more closely than a rehearsal can satisfy.
consul_catalog_entry: {byId: {id: unused, read: plannedState, key: [datacenter, node]}}
consul_config_entry: {byId: {id: "{{kind}}-{{name}}", read: plannedState, key: [kind, name, namespace, partition]}}
consul_service:
  byId: {id: "[{{service_id}}|{{name}}]", read: plannedState, key: [datacenter, name, namespace, node, partition]}

# These write into an object that exists. A create removes all else that its field manager has there.
kubernetes_annotations: &of_any_object
  byId:
    id: "[apiVersion={{api_version}},kind={{kind}},name={{metadata.name}},namespace={{metadata.namespace}}|apiVersion={{api_version}},kind={{kind}},name={{metadata.name}}]"
    read: plannedState
    key: [api_version, field_manager, kind, metadata.name, metadata.namespace]
    setting: ifEmpty
kubernetes_labels: *of_any_object
kubernetes_config_map_v1_data:
  byId:
    id: "{{metadata.namespace}}/{{metadata.name}}"
    read: plannedState
    key: [field_manager, metadata.name, metadata.namespace]
    setting: ifEmpty

# Each namespace has this from the start.
kubernetes_default_service_account_v1:
  byId: {id: "{{metadata.namespace}}/default", read: plannedState, key: [metadata.name, metadata.namespace], setting: ifEmpty}

# PostgreSQL is not spoken to in HTTP. An unset database is the provider's own, so most of these
# are read from a state, where it can stay unset.
postgresql_database: {byId: {id: "{{name}}"}}
postgresql_default_privileges:
  byId: {id: unused, read: plannedState, key: [database, object_type, owner, role, schema], setting: ifEmpty}
postgresql_extension: {byId: {id: "{{name}}", read: plannedState, key: [database, name]}}
postgresql_function: needless # Its ID lists the arguments' types, and a second create is refused.
postgresql_grant:
  byId: {id: unused, read: plannedState, key: [columns, database, object_type, objects, role, schema], setting: ifEmpty}
postgresql_grant_role: {byId: {id: unused, read: plannedState, key: [grant_role, role]}}
postgresql_physical_replication_slot: {byId: {id: "{{name}}"}}
postgresql_publication: {byId: {id: "{{name}}", read: plannedState, key: [database, name]}}
postgresql_replication_slot: {byId: {id: "{{name}}", read: plannedState, key: [database, name]}}
postgresql_role: {byId: {id: "{{name}}"}}
postgresql_schema: {byId: {id: "{{name}}", read: plannedState, key: [database, name]}}
postgresql_server: {byId: {id: "{{server_name}}", read: plannedState, key: [server_name]}}
postgresql_subscription: {byId: {id: "{{name}}", read: plannedState, key: [database, name]}}
postgresql_user_mapping: {byId: {id: unused, read: plannedState, key: [server_name, user_name]}}

# Vault assigns these IDs, and answers a taken name by changing what has it.
vault_identity_entity:
  bySearch: {dataSource: vault_identity_entity, arguments: {entity_name: name, namespace: namespace}, id: entity_id}
vault_identity_group:
  bySearch: {dataSource: vault_identity_group, arguments: {group_name: name, namespace: namespace}, id: group_id}

# A group has one alias, which a create replaces.
vault_identity_group_alias:
  bySearch: {dataSource: vault_identity_group, arguments: {group_id: canonical_id, namespace: namespace}, id: alias_id}

# A rehearsal does not get through the create or the read of these.
vault_github_team: {byId: {id: "auth/{{backend}}/map/teams/{{team}}", key: [namespace]}}
vault_github_user: {byId: {id: "auth/{{backend}}/map/users/{{user}}", key: [namespace]}}
vault_identity_oidc: {byId: {id: unused, read: plannedState, key: [namespace], setting: ifEmpty}}
vault_identity_oidc_key_allowed_client_id:
  byId: {id: "{{key_name}}/{{allowed_client_id}}", read: plannedState, key: [allowed_client_id, key_name, namespace]}
vault_sys_config_cors: {byId: {id: sys/config/cors, setting: ifEmpty}}

# These have no service, but a rehearsal has no private key for them.
tls_cert_request: needless
tls_locally_signed_cert: needless
tls_self_signed_cert: needless

# Each create of these makes another.
vault_approle_auth_backend_role_secret_id: needless
vault_pki_secret_backend_intermediate_set_signed: needless
vault_token: needless

# Nothing in the provider says that a PKI engine is a mount, and a new one has defaults for all of these.
vault_pki_secret_backend_config_acme:
  byId: {id: "{{backend}}/config/acme", key: [backend, namespace], setting: asks, parentTypes: [vault_mount]}
vault_pki_secret_backend_config_auto_tidy:
  byId: {id: "{{backend}}/config/auto-tidy", key: [backend, namespace], setting: asks, parentTypes: [vault_mount]}
vault_pki_secret_backend_config_issuers:
  byId: {id: "{{backend}}/config/issuers", key: [backend, namespace], setting: asks, parentTypes: [vault_mount]}
vault_pki_secret_backend_crl_config:
  byId: {id: "{{backend}}/config/crl", key: [backend, namespace], setting: asks, parentTypes: [vault_mount]}
vault_pki_secret_backend_issuer:
  byId: {id: "{{backend}}/issuer/{{issuer_ref}}", key: [backend, namespace], setting: asks, parentTypes: [vault_mount]}

# Vault answers 500 while this is not set.
vault_mongodbatlas_secret_backend:
  byId: {id: "{{mount}}/config", key: [mount, namespace], setting: asks, absence: empty config entry}
