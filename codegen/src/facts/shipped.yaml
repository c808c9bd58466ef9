# Lookups for types that cannot be rehearsed, or where only the real service shows what a create
# takes over. They are written as an entry's `lookup` is, and tests/live/shipped.rs proves each on
# the real server.

# Consul's provider checks its inputs, or the replies, more closely than a rehearsal can satisfy.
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
postgresql_security_label:
  byId: {id: unused, read: plannedState, key: [label_provider, object_name, object_type]}
postgresql_server: {byId: {id: "{{server_name}}"}}
postgresql_subscription: {byId: {id: "{{name}}", read: plannedState, key: [database, name]}}
postgresql_user_mapping: {byId: {id: unused, read: plannedState, key: [server_name, user_name]}}

# Vault assigns these IDs, and answers a taken name by changing what has it.
vault_identity_entity:
  bySearch: {dataSource: vault_identity_entity, arguments: {entity_name: name, namespace: namespace}, id: entity_id}
vault_identity_group:
  bySearch: {dataSource: vault_identity_group, arguments: {group_name: name, namespace: namespace}, id: group_id}

# Each create of these makes another.
vault_approle_auth_backend_role_secret_id: needless
vault_token: needless
