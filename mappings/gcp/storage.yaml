# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: storage.cnrm.cloud.google.com
spec:
  name: Storage
  version: v1beta1
  resources:
    - name: google_storage_bucket
      kind: StorageBucket
      metadataMapping: {name: name, labels: labels}
      idTemplate: "[{{project}}/|]{{name}}"
      containers: [{type: project, tfField: project}]
      directives: [force_destroy]
      fields:
        location: {identifier: true, description: "A region or multi-region, such as `EU`."}
      resourceReferences:
        - tfField: encryption.default_kms_key_name
          key: kmsKeyRef
          gvk: {group: kms.cnrm.cloud.google.com, version: v1beta1, kind: KMSCryptoKey}
          targetField: id
    - name: google_storage_notification
      kind: StorageNotification
      serverGeneratedIDField: notification_id
      idTemplate: "{{bucket}}/notificationConfigs/{{notification_id}}"
      resourceReferences:
        - tfField: bucket
          parent: true
          gvk: {group: storage.cnrm.cloud.google.com, version: v1beta1, kind: StorageBucket}
        # `topicFrom` takes one of these.
        - tfField: topic
          types:
            - key: topicRef
              gvk: {group: pubsub.cnrm.cloud.google.com, version: v1beta1, kind: PubSubTopic}
              valueTemplate: "//pubsub.googleapis.com/projects/{{project}}/topics/{{value}}"
            - key: path
              jsonSchemaType: string
              valueTemplate: "//pubsub.googleapis.com/{{value}}"
