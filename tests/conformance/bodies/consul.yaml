acl_policy: {name: readers, rules~: ['key_prefix "" { policy = "read" }', 'key_prefix "a" { policy = "read" }']}
acl_role: {name: operators, description~: [first, second], policies: [<acl_policy.name>]}
acl_token: {description~: [first, second], policies: [<acl_policy.name>], local: true}
acl_token_policy_attachment: {token_id: 00000000-0000-0000-0000-000000000002, policy: <acl_policy.name>}
acl_token_role_attachment: {token_id: 00000000-0000-0000-0000-000000000002, role: <acl_role.name>, _needs: [acl_token_policy_attachment]}
autopilot_config: {max_trailing_logs~: [300, 400], _exists: true}
config_entry: {kind: service-defaults, name: web, config_json~: ['{"Protocol":"http"}', '{"Protocol":"grpc"}'], _import: service-defaults/web}
config_entry_service_resolver: {name: api, connect_timeout~: [10s, 20s], request_timeout: 0s}
intention: {source_name: web, destination_name: db, action~: [allow, deny]}
key_prefix: {path_prefix: app/config/, subkeys~: [{size: "1"}, {size: "2", colour: red}]}
keys: {key: [{path: shared/flag, value~: [one, two], delete: true}]}
node: {name: outside, address: 192.0.2.1, meta~: [{rack: a}, {rack: b}]}
node/host: {name: host, address: 192.0.2.3}
service: {name: search, node: <node/host.name>, port~: [80, 81], tags: [blue]}
node/second: {name: second, address: 192.0.2.6}
service/second: {name: search, node: <node/second.name>, port: 80, _needs: [service]}
agent_service: {name: local, port: 8000, address: 192.0.2.4}
catalog_entry: {node: listed, address: 192.0.2.5, service: [{id: cache1, name: cache, port: 6379}]}
