# yaml-language-server: $schema=../../docs/schemas/provider.json
name: tls
source: registry.terraform.io/hashicorp/tls
schema: schema.json
domain: tls.example.org
facts: facts.json
