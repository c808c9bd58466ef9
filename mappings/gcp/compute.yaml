# yaml-language-server: $schema=../../docs/schemas/mapping.json
apiVersion: core.cnrm.cloud.google.com/v1alpha1
kind: ServiceMapping
metadata:
  name: compute.cnrm.cloud.google.com
spec:
  name: Compute
  version: v1beta1
  resources:
    # Two Terraform types, one kind: `location` is a region or `global`.
    - name: google_compute_address
      kind: ComputeAddress
      locationality: regional
      metadataMapping: {name: name, labels: labels}
      idTemplate: "projects/{{project}}/regions/{{region}}/addresses/{{name}}"
      containers: [{type: project, tfField: project}]
    - name: google_compute_global_address
      kind: ComputeAddress
      locationality: global
      metadataMapping: {name: name, labels: labels}
      idTemplate: "projects/{{project}}/global/addresses/{{name}}"
      containers: [{type: project, tfField: project}]
