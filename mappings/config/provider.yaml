# yaml-language-server: $schema=../../docs/schemas/provider.json
# A folder with only CRDs needs no schema.
name: config
