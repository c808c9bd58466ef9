# What providers need in order to be configured without an account, by the last part of their
# address. A setting that a provider's version lacks is left out.
#
# `alternatives` gives a second valid value for a setting that resources can override.
# `rehearsal` is described with `RehearsalSettings`.
aws:
  configuration:
    access_key: AKIAPROBE00000000000
    secret_key: probe-fake
    region: us-east-1
    max_retries: 1
    skip_credentials_validation: true
    skip_metadata_api_check: true
    skip_region_validation: true
    skip_requesting_account_id: true
  alternatives: {region: us-west-2}
  rehearsal:
    configuration: {s3_use_path_style: true, skip_requesting_account_id: false}
    # Some services put a label before the host, so it is a name, and is reached through the proxy.
    environment: {AWS_ENDPOINT_URL: "http://service.invalid"}
    replies:
      Action=GetCallerIdentity: >-
        <GetCallerIdentityResponse><GetCallerIdentityResult><Account>555500005555</Account>
        <Arn>arn:aws:iam::555500005555:user/caller</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>
    context:
      "555500005555": "{{data.aws_caller_identity.account_id}}"
      "arn:aws:": "arn:{{data.aws_partition.partition}}:"
awscc:
  configuration:
    access_key: AKIAPROBE00000000000
    secret_key: probe-fake
    region: us-east-1
    max_retries: 1
    skip_metadata_api_check: true
consul:
  configuration: {address: "{{listener}}", datacenter: probe-fake}
docker:
  configuration: {host: "tcp://{{listener}}"}
google: &google
  configuration:
    access_token: probe-fake
    project: probe-fake-project
    region: us-central1
    zone: us-central1-a
  alternatives: {project: probe-fake-other, region: us-east1, zone: us-east1-b}
  rehearsal:
    configuration: {"*_custom_endpoint": "http://service.invalid/v1/"}
    replies:
      /userinfo: '{"email": "caller@example.org"}'
google-beta: *google
helm:
  configuration: {kubernetes: {host: "http://{{listener}}"}}
keycloak:
  configuration: {client_id: probe-fake, client_secret: probe-fake, initial_login: false, keycloak_version: 26.0.0}
  rehearsal:
    replies:
      /protocol/openid-connect/token: '{"access_token": "probe-fake", "token_type": "Bearer"}'
      /admin/serverinfo: '{"systemInfo": {"version": "26.0.0"}}'
mysql:
  configuration: {endpoint: "{{listener}}", connect_retry_timeout_sec: 1}
postgresql:
  configuration: {sslmode: disable, connect_timeout: 1}
vault:
  configuration:
    max_retries: 0
    max_retries_ccc: 0
    skip_child_token: true
    skip_get_vault_version: true
  rehearsal:
    configuration: {vault_version_override: 99.0.0+ent}
    replies:
      /auth/token/lookup-self: '{"data": {"id": "caller", "ttl": 0}}'
