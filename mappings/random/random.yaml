# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: random.example.org
spec:
  name: Core
  version: v1alpha1
  resources:
    - name: random_password
      kind: Password
      fields:
        # Deprecated. Unlike an ignored field it stays in status, from which state is rebuilt.
        number: {readOnly: true}
    - name: random_pet
      kind: Pet
    - name: random_integer
      kind: Integer
      serverGeneratedIDField: result
      idTemplate: "{{result}},{{min}},{{max}}[,{{seed}}|]"
      validations:
        - rule: "!has(self.forProvider.min) || !has(self.forProvider.max) || self.forProvider.min <= self.forProvider.max"
          message: min must not be above max
      fields:
        result: {type: integer}
