# yaml-language-server: $schema=../../docs/schemas/provider.json
name: local
source: registry.terraform.io/hashicorp/local
schema: schema.json
domain: local.example.org
facts: facts.json
