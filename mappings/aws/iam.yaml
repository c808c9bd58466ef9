# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: iam.aws.example.org
spec:
  name: IAM
  version: v1alpha1
  resources:
    - name: aws_iam_role
      kind: Role
      # The object's name, or its external name, is the role's name and its import ID.
      metadataMapping: {name: name}
      ignoredFields: [name_prefix, inline_policy, managed_policy_arns]
      fields:
        assume_role_policy: {description: "Who may assume the role, as a JSON policy."}
      resourceReferences:
        - tfField: permissions_boundary
          gvk: {group: iam.aws.example.org, version: v1alpha1, kind: Policy}
          targetField: arn
    - name: aws_iam_policy
      kind: Policy
      metadataMapping: {name: name}
      serverGeneratedIDField: arn
      ignoredFields: [name_prefix]
    - name: aws_iam_role_policy_attachment
      kind: RolePolicyAttachment
      idTemplate: "{{role}}/{{policy_arn}}"
      resourceReferences:
        - tfField: role
          parent: true
          gvk: {group: iam.aws.example.org, version: v1alpha1, kind: Role}
        - tfField: policy_arn
          gvk: {group: iam.aws.example.org, version: v1alpha1, kind: Policy}
          targetField: arn
