_shared:
  - &words [first, second]
  - &ttl [600, 900]
  - &policies [[one], [one, two]]
  - &uuid 11111111-2222-4333-8444-555555555555

# The system.
policy: {name: team/app_1, policy~: ['path "a" { capabilities = ["read"] }', 'path "b" { capabilities = ["read"] }']}
password_policy:
  name: long
  policy~: ["length = 20\nrule \"charset\" { charset = \"abcdef\" }", "length = 24\nrule \"charset\" { charset = \"abcdef\" }"]
audit: {type: file, path: quiet, options: {file_path: discard}}
audit_request_header: {name: X-Trace, hmac~: [false, true]}
quota_rate_limit: {name: gentle, path: <mount.path>/, rate~: [5000, 6000]}
sys_config_cors: {allowed_origins~: [["https://a.example.invalid"], ["https://b.example.invalid"]]}
token: {policies: [readers], ttl: 24h, no_parent: true}
token_auth_backend_role: {role_name: workers, allowed_policies~: *policies}

# Keys and values.
mount: {path: kv1, type: kv, options: {version: "1"}, description~: *words}
mount/kv2: {path: team/kv2, type: kv, options: {version: "2"}}
kv_secret: {path: <mount.path>/app, data_json~: ['{"a":"first"}', '{"a":"second"}']}
kv_secret_backend_v2: {mount: <mount/kv2.path>, max_versions~: [5, 6]}
kv_secret_v2: {mount: <mount/kv2.path>, name: team/App_1, data_json~: ['{"a":"first"}', '{"a":"second"}'], _needs: [kv_secret_backend_v2]}
generic_secret: {path: <mount.path>/generic, data_json~: ['{"a":"first"}', '{"a":"second"}']}
generic_endpoint: {path: auth/<auth_backend.path>/users/ann, ignore_absent_fields: true, data_json~: ['{"password":"some-text","token_ttl":60}', '{"password":"some-text","token_ttl":90}']}

# Ways to log in.
auth_backend: {type: userpass, description~: *words}
auth_backend/approle: {type: approle}
approle_auth_backend_role: {backend: <auth_backend/approle.path>, role_name: ci, token_ttl~: *ttl}
approle_auth_backend_role_secret_id: {backend: <auth_backend/approle.path>, role_name: <approle_auth_backend_role.role_name>}
approle_auth_backend_login: {backend: <auth_backend/approle.path>, role_id: <approle_auth_backend_role.role_id>, secret_id: <approle_auth_backend_role_secret_id.secret_id>}
auth_backend/alicloud: {type: alicloud}
alicloud_auth_backend_role: {backend: <auth_backend/alicloud.path>, role: dev, arn: "acs:ram::123456:role/dev", token_ttl~: *ttl}
auth_backend/aws: {type: aws}
aws_auth_backend_client: {backend: <auth_backend/aws.path>, access_key: some-access-key, secret_key: some-secret-key, iam_server_id_header_value~: *words}
aws_auth_backend_config_identity: {backend: <auth_backend/aws.path>, iam_alias~: [full_arn, unique_id]}
aws_auth_backend_identity_whitelist: {backend: <auth_backend/aws.path>, safety_buffer~: *ttl}
aws_auth_backend_roletag_blacklist: {backend: <auth_backend/aws.path>, safety_buffer~: *ttl}
aws_auth_backend_role: {backend: <auth_backend/aws.path>, role: hosts, auth_type: ec2, bound_account_ids: ["123456789012"], role_tag: VaultRole, token_ttl~: *ttl}
aws_auth_backend_sts_role: {backend: <auth_backend/aws.path>, account_id: "123456789012", sts_role~: ["arn:aws:iam::123456789012:role/a", "arn:aws:iam::123456789012:role/b"]}
auth_backend/azure: {type: azure}
azure_auth_backend_config: {backend: <auth_backend/azure.path>, tenant_id: *uuid, resource~: ["https://a.example.invalid", "https://b.example.invalid"]}
azure_auth_backend_role: {backend: <auth_backend/azure.path>, role: machines, bound_service_principal_ids: [*uuid], token_ttl~: *ttl}
auth_backend/cert: {type: cert}
cert_auth_backend_role: {backend: <auth_backend/cert.path>, name: hosts, certificate: <pki_secret_backend_root_cert.certificate>, token_ttl~: *ttl}
auth_backend/cf: {type: cf}
cf_auth_backend_role: {mount: <auth_backend/cf.path>, name: apps, bound_space_ids: [*uuid], token_ttl~: *ttl}
gcp_auth_backend: {path: gcp, description~: *words}
gcp_auth_backend_role: {backend: <gcp_auth_backend.path>, role: jobs, type: iam, bound_service_accounts: [jobs@example.invalid], token_ttl~: *ttl}
github_auth_backend: {organization: example, organization_id: 1, token_ttl~: *ttl}
github_team: {backend: <github_auth_backend.id>, team: builders, policies~: *policies}
github_user: {backend: <github_auth_backend.id>, user: ann, policies~: *policies}
jwt_auth_backend: {path: jwt, jwt_validation_pubkeys: [<pki_secret_backend_root_cert.certificate>], bound_issuer~: *words}
jwt_auth_backend_role: {backend: <jwt_auth_backend.path>, role_name: people, role_type: jwt, user_claim: sub, bound_audiences: [vault], token_ttl~: *ttl}
auth_backend/kubernetes: {type: kubernetes}
kubernetes_auth_backend_config: {backend: <auth_backend/kubernetes.path>, kubernetes_host~: ["https://a.example.invalid", "https://b.example.invalid"], kubernetes_ca_cert: <pki_secret_backend_root_cert.certificate>, disable_local_ca_jwt: true}
kubernetes_auth_backend_role: {backend: <auth_backend/kubernetes.path>, role_name: pods, bound_service_account_names: [app], bound_service_account_namespaces: [shop], token_ttl~: *ttl}
ldap_auth_backend: {path: ldap, url: "ldap://127.0.0.1:<world.port>", userdn~: ["ou=a,dc=example", "ou=b,dc=example"]}
ldap_auth_backend_group: {backend: <ldap_auth_backend.path>, groupname: admins, policies~: *policies}
ldap_auth_backend_user: {backend: <ldap_auth_backend.path>, username: ann, policies~: *policies}
oci_auth_backend: {path: oci, home_tenancy_id~: [ocid1.tenancy.oc1..a, ocid1.tenancy.oc1..b]}
oci_auth_backend_role: {backend: <oci_auth_backend.path>, name: hosts, ocid_list: [ocid1.group.oc1..a], token_ttl~: *ttl}
okta_auth_backend: {path: okta, organization: example, token_ttl~: *ttl}
okta_auth_backend_group: {path: <okta_auth_backend.path>, group_name: admins, policies~: *policies}
okta_auth_backend_user: {path: <okta_auth_backend.path>, username: ann, policies~: *policies}

# Identities.
identity_entity: {name: ann, metadata~: [{team: a}, {team: b}], external_policies: true}
identity_entity_alias: {name: ann, mount_accessor: <auth_backend.accessor>, canonical_id: <identity_entity.id>, custom_metadata~: [{a: "1"}, {a: "2"}]}
identity_entity_policies: {entity_id: <identity_entity.id>, policies~: *policies}
identity_group: {name: builders, metadata~: [{team: a}, {team: b}], external_policies: true, external_member_entity_ids: true, external_member_group_ids: true}
identity_group/outside: {name: outside, type: external}
identity_group_alias: {name~: *words, mount_accessor: <github_auth_backend.accessor>, canonical_id: <identity_group/outside.id>}
identity_group_policies: {group_id: <identity_group.id>, policies~: *policies}
identity_group_member_entity_ids: {group_id: <identity_group.id>, member_entity_ids: [<identity_entity.id>]}
identity_group_member_group_ids: {group_id: <identity_group.id>, member_group_ids: [<identity_group/outside.id>]}
identity_mfa_duo: {secret_key: some-secret-key, integration_key: some-integration-key, api_hostname~: [a.example.invalid, b.example.invalid]}
identity_mfa_okta: {org_name~: *words, api_token: some-api-token, base_url: example.invalid}
identity_mfa_totp: {issuer~: *words}
identity_mfa_login_enforcement: {name: strict, mfa_method_ids: [<identity_mfa_totp.method_id>], auth_method_types~: [[okta], [okta, ldap]]}
identity_oidc: {issuer~: ["https://a.example.invalid", "https://b.example.invalid"]}
identity_oidc_assignment: {name: staff, entity_ids: [<identity_entity.id>], group_ids~: [null, [<identity_group.id>]]}
identity_oidc_key: {name: signing, rotation_period~: [86400, 90000]}
identity_oidc_role: {name: apps, key: <identity_oidc_key.name>, ttl~: *ttl}
identity_oidc_key_allowed_client_id: {key_name: <identity_oidc_key.name>, allowed_client_id: <identity_oidc_role.client_id>}
identity_oidc_client: {name: portal, id_token_ttl~: *ttl, access_token_ttl: 600}
identity_oidc_scope: {name: groups, template: '{"groups":{{identity.entity.groups.names}}}', description~: *words}
identity_oidc_provider: {name: portal, issuer_host~: [a.example.invalid, b.example.invalid], scopes_supported: [<identity_oidc_scope.name>]}

# Certificates.
mount/pki: {path: pki, type: pki, max_lease_ttl_seconds: 31536000}
mount/middle: {path: middle, type: pki}
pki_secret_backend_root_cert: {backend: <mount/pki.path>, type: internal, common_name: root, ttl: "8000h"}
pki_secret_backend_issuer: {backend: <mount/pki.path>, issuer_ref: <pki_secret_backend_root_cert.issuer_id>, issuer_name~: *words}
pki_secret_backend_key: {backend: <mount/pki.path>, type: internal, key_type: ec, key_bits: 256, key_name~: *words}
pki_secret_backend_role: {backend: <mount/pki.path>, name: servers, allow_any_name: true, ttl~: ["86400", "90000"]}
pki_secret_backend_cert: {backend: <mount/pki.path>, name: <pki_secret_backend_role.name>, common_name: a.example.invalid, _needs: [pki_secret_backend_root_cert]}
pki_secret_backend_intermediate_cert_request: {backend: <mount/middle.path>, type: internal, common_name: middle}
pki_secret_backend_sign: {backend: <mount/pki.path>, name: <pki_secret_backend_role.name>, common_name: b.example.invalid, csr: <pki_secret_backend_intermediate_cert_request.csr>, _needs: [pki_secret_backend_root_cert]}
pki_secret_backend_root_sign_intermediate: {backend: <mount/pki.path>, common_name: middle, csr: <pki_secret_backend_intermediate_cert_request.csr>, _needs: [pki_secret_backend_root_cert]}
pki_secret_backend_intermediate_set_signed: {backend: <mount/middle.path>, certificate: <pki_secret_backend_root_sign_intermediate.certificate>}
pki_secret_backend_config_urls: {backend: <mount/pki.path>, issuing_certificates~: [["https://a.example.invalid/ca"], ["https://b.example.invalid/ca"]]}
pki_secret_backend_config_cluster: {backend: <mount/pki.path>, path~: ["https://a.example.invalid/v1/pki", "https://b.example.invalid/v1/pki"]}
pki_secret_backend_config_acme: {backend: <mount/pki.path>, enabled: true, eab_policy~: [not-required, always-required], _needs: [pki_secret_backend_config_cluster]}
pki_secret_backend_acme_eab: {backend: <mount/pki.path>}
pki_secret_backend_config_auto_tidy: {backend: <mount/pki.path>, enabled: true, tidy_cert_store: true, interval_duration~: [1h, 2h]}
pki_secret_backend_config_issuers: {backend: <mount/pki.path>, default: <pki_secret_backend_root_cert.issuer_id>, default_follows_latest_issuer~: [false, true]}
pki_secret_backend_crl_config: {backend: <mount/pki.path>, expiry~: [48h, 96h]}

# Other engines. None of them is told to call its service.
alicloud_secret_backend: {mount: <mount/alicloud.path>, access_key~: *words, secret_key_wo: some-secret-key, secret_key_wo_version: 1}
mount/alicloud: {path: alicloud, type: alicloud}
alicloud_secret_backend_role: {mount: <mount/alicloud.path>, name: dev, role_arn~: ["acs:ram::123456:role/a", "acs:ram::123456:role/b"]}
aws_secret_backend: {path: aws, access_key: some-access-key, secret_key: some-secret-key, description~: *words}
aws_secret_backend_role: {backend: <aws_secret_backend.path>, name: deploy, credential_type: assumed_role, role_arns: ["arn:aws:iam::123456789012:role/a"], default_sts_ttl~: [900, 1200]}
azure_secret_backend: {subscription_id: *uuid, tenant_id: *uuid, description~: *words}
consul_secret_backend: {path: consul, address: "127.0.0.1:<world.port>", token: some-consul-token, description~: *words}
consul_secret_backend_role: {backend: <consul_secret_backend.path>, name: readers, consul_policies~: *policies}
mount/database: {path: database, type: database}
database_secret_backend_connection:
  backend: <mount/database.path>
  name: shop
  verify_connection: false
  allowed_roles~: [[app], [app, other]]
  postgresql: {connection_url: "postgres://127.0.0.1:<world.port>/shop"}
database_secret_backend_role: {backend: <mount/database.path>, name: app, db_name: <database_secret_backend_connection.name>, creation_statements: [SELECT 1], default_ttl~: *ttl}
database_secrets_mount:
  path: databases
  description~: *words
  postgresql: [{name: shop, verify_connection: false, connection_url: "postgres://127.0.0.1:<world.port>/shop"}]
gcp_secret_backend: {path: gcp, description~: *words}
kubernetes_secret_backend: {path: kubernetes, kubernetes_host: "https://a.example.invalid", disable_local_ca_jwt: true, description~: *words}
kubernetes_secret_backend_role: {backend: <kubernetes_secret_backend.path>, name: pods, allowed_kubernetes_namespaces: [shop], service_account_name: app, token_default_ttl~: *ttl}
ldap_secret_backend: {path: directory, binddn: cn=admin, bindpass: some-password, url: "ldap://127.0.0.1:<world.port>", description~: *words}
ldap_secret_backend_dynamic_role: {mount: <ldap_secret_backend.path>, role_name: guests, creation_ldif: "dn: cn=a\nobjectClass: person\n", deletion_ldif: "dn: cn=a\nchangetype: delete\n", default_ttl~: *ttl}
mount/atlas: {path: atlas, type: mongodbatlas}
mongodbatlas_secret_backend: {mount: <mount/atlas.path>, private_key: some-private-key, public_key~: *words}
mongodbatlas_secret_role: {mount: <mount/atlas.path>, name: readers, organization_id: 7cf5a45a9ccf6400e60981b7, roles~: [[ORG_MEMBER], [ORG_READ_ONLY]], ttl: "60", max_ttl: "120"}
nomad_secret_backend: {backend: nomad, address: "http://127.0.0.1:<world.port>", token: some-nomad-token, ttl~: *ttl}
nomad_secret_role: {backend: <nomad_secret_backend.backend>, role: readers, type: client, policies~: *policies}
rabbitmq_secret_backend: {connection_uri: "http://127.0.0.1:<world.port>", username: guest-user, password: some-password, verify_connection: false, default_lease_ttl_seconds~: *ttl}
rabbitmq_secret_backend_role: {backend: <rabbitmq_secret_backend.path>, name: readers, tags~: *words}
mount/ssh: {path: ssh, type: ssh}
ssh_secret_backend_ca: {backend: <mount/ssh.path>, generate_signing_key: true, key_type: ed25519}
ssh_secret_backend_role: {backend: <mount/ssh.path>, name: people, key_type: ca, allow_user_certificates: true, default_user~: *words}
terraform_cloud_secret_backend: {backend: terraform, address: "http://127.0.0.1:<world.port>", token: some-cloud-token, description~: *words}
terraform_cloud_secret_role: {backend: <terraform_cloud_secret_backend.backend>, name: runs, user_id: user-1, credential_type: user, ttl~: *ttl}
mount/transit: {path: transit, type: transit}
transit_secret_backend_key: {backend: <mount/transit.path>, name: orders, deletion_allowed: true, auto_rotate_period~: [86400, 90000]}
transit_secret_cache_config: {backend: <mount/transit.path>, size~: [500, 600]}
