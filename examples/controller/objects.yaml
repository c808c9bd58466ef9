# A certificate authority, a certificate that it signs, and some files. Apply them in any order.
apiVersion: example.org/v1alpha1
kind: ClusterProviderConfig
metadata: {name: default}
spec:
  providers:
    tls: {version: "~> 4.0"}
---
apiVersion: tls.example.org/v1alpha1
kind: PrivateKey
metadata: {name: ca}
spec:
  forProvider: {algorithm: ED25519}
  writeConnectionSecretToRef: {name: ca-key}
---
apiVersion: tls.example.org/v1alpha1
kind: SelfSignedCert
metadata: {name: ca}
spec:
  forProvider:
    privateKeyPemSecretRef: {name: ca-key, key: attribute.private_key_pem}
    subject: {commonName: Example CA}
    isCaCertificate: true
    allowedUses: [cert_signing]
    validityPeriodHours: 240
---
apiVersion: tls.example.org/v1alpha1
kind: CertRequest
metadata: {name: server, labels: {app: server}}
spec:
  forProvider:
    privateKeyPemSecretRef: {name: ca-key, key: attribute.private_key_pem}
    dnsNames: [server.example.org]
---
apiVersion: tls.example.org/v1alpha1
kind: LocallySignedCert
metadata: {name: server}
spec:
  forProvider:
    certRequestSelector: {matchLabels: {app: server}}
    caCertRef: {name: ca}
    caPrivateKeyPemSecretRef: {name: ca-key, key: attribute.private_key_pem}
    allowedUses: [server_auth]
  initProvider: {validityPeriodHours: 24}
---
apiVersion: local.example.org/v1alpha1
kind: File
metadata: {name: certificate}
spec:
  forProvider:
    filename: /tmp/example/server.crt
    contentFrom: {certRef: {name: server}}
---
apiVersion: random.example.org/v1alpha1
kind: Password
metadata: {name: database}
spec:
  forProvider: {length: 24, special: false}
  writeConnectionSecretToRef: {name: password}
---
apiVersion: local.example.org/v1alpha1
kind: SensitiveFile
metadata: {name: password}
spec:
  forProvider:
    filename: /tmp/example/password
    contentSecretRef: {name: password, key: attribute.result}
---
apiVersion: v1
kind: Secret
metadata: {name: token}
stringData: {value: "not so secret ${literal}"}
---
apiVersion: local.example.org/v1alpha1
kind: SensitiveFile
metadata: {name: token}
spec:
  forProvider:
    filename: /tmp/example/token
    contentSecretRef: {name: token, key: value}
---
# An external name on a new object adopts the resource: here, by the import ID `42,1,1000000`.
apiVersion: random.example.org/v1alpha1
kind: Integer
metadata:
  name: adopted
  annotations: {crossplane.io/external-name: "42"}
spec:
  forProvider: {min: 1, max: 1000000}
