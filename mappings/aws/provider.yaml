# yaml-language-server: $schema=../../docs/schemas/provider.json
name: aws
source: registry.terraform.io/hashicorp/aws
schema: schema.json
scope: Cluster
domain: aws.example.org
fields:
  # The region locates a resource, so every object states it and `initProvider` lacks it.
  region: {identifier: true, required: true, description: The AWS region that holds the resource.}
  # The provider works this out from `tags` and its own default tags.
  tags_all: {readOnly: true}
facts: facts.json
