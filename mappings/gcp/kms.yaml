# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: kms.cnrm.cloud.google.com
spec:
  name: KMS
  version: v1beta1
  resources:
    - name: google_kms_key_ring
      kind: KMSKeyRing
      metadataMapping: {name: name}
      idTemplate: "projects/{{project}}/locations/{{location}}/keyRings/{{name}}"
      containers: [{type: project, tfField: project}]
      fields:
        location: {identifier: true}
    - name: google_kms_crypto_key
      kind: KMSCryptoKey
      metadataMapping: {name: name, labels: labels}
      idTemplate: "{{key_ring}}/cryptoKeys/{{name}}"
      mutableButUnreadableFields: [skip_initial_version_creation]
      fields:
        primary: {singleton: true}
      resourceReferences:
        - tfField: key_ring
          parent: true
          gvk: {group: kms.cnrm.cloud.google.com, version: v1beta1, kind: KMSKeyRing}
          valueTemplate: "projects/{{project}}/locations/{{location}}/keyRings/{{value}}"
