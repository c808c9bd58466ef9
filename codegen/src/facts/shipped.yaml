# Lookups for types that cannot be rehearsed, or where only the real service shows what a create
# takes over. They are written as an entry's `lookup` is, and tests/conformance/taken.rs proves each
# on the real server.

# Consul's provider checks its inputs, or the replies, more closely than a rehearsal can satisfy.
consul_catalog_entry: {byId: {id: unused, read: plannedState, key: [datacenter, node]}}
consul_config_entry: {byId: {id: "{{kind}}-{{name}}", read: plannedState, key: [kind, name, namespace, partition]}}
consul_service:
  byId: {id: "[{{service_id}}|{{name}}]", read: plannedState, key: [datacenter, name, namespace, node, partition]}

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
