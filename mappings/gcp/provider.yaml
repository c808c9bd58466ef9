# yaml-language-server: $schema=../../docs/schemas/provider.json
name: gcp
source: registry.terraform.io/hashicorp/google
schema: schema.json
# These mappings are in Config Connector's groups; this moves them out of its way.
domain: gcp.example.org
facts: facts.json
