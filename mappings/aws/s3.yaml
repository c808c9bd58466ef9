# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: s3.aws.example.org
spec:
  name: S3
  version: v1alpha1
  resources:
    - name: aws_s3_bucket
      kind: Bucket
      metadataMapping: {name: bucket}
      # Read from the annotation `aws.example.org/force-destroy`.
      directives: [force_destroy]
      # The provider has moved these to resources of their own.
      ignoredFields:
        - acceleration_status
        - acl
        - bucket_prefix
        - cors_rule
        - grant
        - lifecycle_rule
        - logging
        - object_lock_configuration
        - policy
        - replication_configuration
        - request_payer
        - server_side_encryption_configuration
        - versioning
        - website
    - name: aws_s3_bucket_versioning
      kind: BucketVersioning
      idTemplate: "{{bucket}}"
      fields:
        mfa: {sensitive: true, description: The serial number and code of an MFA device.}
      resourceReferences: &bucket
        - tfField: bucket
          parent: true
          gvk: {group: s3.aws.example.org, version: v1alpha1, kind: Bucket}
    - name: aws_s3_bucket_policy
      kind: BucketPolicy
      idTemplate: "{{bucket}}"
      resourceReferences: *bucket
    - name: aws_s3_bucket_cors_configuration
      kind: BucketCORSConfiguration
      idTemplate: "{{bucket}}"
      fields:
        cors_rule.allowed_methods: {enum: [GET, PUT, POST, DELETE, HEAD]}
      resourceReferences: *bucket
