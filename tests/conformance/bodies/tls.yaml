private_key: {algorithm: ECDSA}
self_signed_cert:
  private_key_pem: <private_key.private_key_pem>
  subject: [{common_name: authority}]
  is_ca_certificate: true
  validity_period_hours: 1000
  early_renewal_hours~: [1, 2]
  allowed_uses: [cert_signing]
cert_request: {private_key_pem: <private_key.private_key_pem>, subject: [{common_name: app.example.org}]}
locally_signed_cert:
  cert_request_pem: <cert_request.cert_request_pem>
  ca_private_key_pem: <private_key.private_key_pem>
  ca_cert_pem: <self_signed_cert.cert_pem>
  validity_period_hours: 100
  early_renewal_hours~: [1, 2]
  allowed_uses: [server_auth]
