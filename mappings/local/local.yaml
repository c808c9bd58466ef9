# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: local.example.org
spec:
  name: Core
  version: v1alpha1
  resources:
    - name: local_file
      kind: File
      # `source` would let an object read the controller's own files.
      ignoredFields: [sensitive_content, source]
      resourceReferences:
        - tfField: content
          types:
            - key: certRef
              gvk: {group: tls.example.org, version: v1alpha1, kind: LocallySignedCert}
              targetField: cert_pem
            - key: petRef
              gvk: {group: random.example.org, version: v1alpha1, kind: Pet}
    - name: local_sensitive_file
      kind: SensitiveFile
      ignoredFields: [source]
