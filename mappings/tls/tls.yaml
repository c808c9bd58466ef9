# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: tls.example.org
spec:
  name: Core
  version: v1alpha1
  resources:
    - name: tls_private_key
      kind: PrivateKey
    - name: tls_self_signed_cert
      kind: SelfSignedCert
      fields:
        # The provider takes one subject, which its schema cannot say.
        subject: {singleton: true}
        private_key_pem:
          description: The key, which a PrivateKey publishes as `attribute.private_key_pem`.
    - name: tls_cert_request
      kind: CertRequest
      fields:
        subject: {singleton: true}
    - name: tls_locally_signed_cert
      kind: LocallySignedCert
      resourceReferences:
        - tfField: cert_request_pem
          key: certRequestRef
          gvk: {group: tls.example.org, version: v1alpha1, kind: CertRequest}
          targetField: cert_request_pem
        - tfField: ca_cert_pem
          key: caCertRef
          gvk: {group: tls.example.org, version: v1alpha1, kind: SelfSignedCert}
          targetField: cert_pem
