# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: pubsub.cnrm.cloud.google.com
spec:
  name: PubSub
  version: v1beta1
  resources:
    - name: google_pubsub_topic
      kind: PubSubTopic
      shortNames: [topic]
      metadataMapping: {name: name, labels: labels}
      idTemplate: "projects/{{project}}/topics/{{name}}"
      # Without `project`, the annotation `gcp.example.org/project-id` of the object or its namespace counts.
      containers: [{type: project, tfField: project}]
      resourceReferences:
        - tfField: kms_key_name
          key: kmsKeyRef
          gvk: {group: kms.cnrm.cloud.google.com, version: v1beta1, kind: KMSCryptoKey}
          targetField: id
      # Adds the kinds PubSubTopicIAMPolicy and PubSubTopicIAMMember.
      iamConfig:
        policyName: google_pubsub_topic_iam_policy
        policyMemberName: google_pubsub_topic_iam_member
        referenceField: {name: topic, type: id}
    - name: google_pubsub_subscription
      kind: PubSubSubscription
      metadataMapping: {name: name, labels: labels}
      idTemplate: "projects/{{project}}/subscriptions/{{name}}"
      containers: [{type: project, tfField: project}]
      fields:
        # Only the service checks this range, so the facts lack it.
        ack_deadline_seconds: {minimum: 0, maximum: 600}
      resourceReferences:
        # Here `project` is the topic's, which need not be the subscription's.
        - tfField: topic
          gvk: &topic {group: pubsub.cnrm.cloud.google.com, version: v1beta1, kind: PubSubTopic}
          valueTemplate: "projects/{{project}}/topics/{{value}}"
        - tfField: dead_letter_policy.dead_letter_topic
          gvk: *topic
          valueTemplate: "projects/{{project}}/topics/{{value}}"
