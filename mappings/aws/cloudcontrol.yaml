# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: cloudcontrol.aws.example.org
spec:
  name: CloudControl
  version: v1alpha1
  resources:
    - name: aws_cloudcontrolapi_resource
      kind: Resource
      # AWS picks the ID, which becomes the external name after creation.
      serverGeneratedIDField: id
      skipImport: true
      printerColumns:
        - {name: TYPE, type: string, jsonPath: .spec.forProvider.typeName}
      fields:
        type_name:
          description: The CloudFormation type, such as `AWS::Logs::LogGroup`.
          pattern: "^[A-Za-z0-9]+::[A-Za-z0-9]+::[A-Za-z0-9]+$"
          immutable: true
        desired_state: {description: "The resource's properties, as JSON text."}
      resourceReferences:
        - tfField: role_arn
          description: The role that Cloud Control assumes.
          gvk: {group: iam.aws.example.org, version: v1alpha1, kind: Role}
          targetField: arn
