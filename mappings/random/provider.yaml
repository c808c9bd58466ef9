# yaml-language-server: $schema=../../docs/schemas/provider.json
name: random
source: registry.terraform.io/hashicorp/random
schema: schema.json
domain: random.example.org
facts: facts.json
controller: {}
