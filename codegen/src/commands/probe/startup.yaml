# What providers need in order to be configured without an account, by the last part of their
# address. A setting that a provider's version lacks is left out.
#
# `alternatives` gives a second valid value for a setting that resources can override.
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
google-beta: *google
helm:
  configuration: {kubernetes: {host: "http://{{listener}}"}}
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
