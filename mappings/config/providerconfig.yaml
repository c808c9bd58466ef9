# Hand-written CRDs go through the same generator. A List lets the two share one schema.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: providerconfigs.example.org
    spec:
      group: example.org
      scope: Namespaced
      names: {kind: ProviderConfig, plural: providerconfigs, categories: [crossplane, provider]}
      versions: &versions
        - name: v1alpha1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              description: Settings for a controller of your own, for the objects whose `providerConfigRef` names this.
              type: object
              required: [spec]
              properties:
                spec:
                  type: object
                  properties:
                    providers:
                      description: Settings by provider name, such as `tls`. A provider that is not listed gets its defaults.
                      type: object
                      additionalProperties:
                        type: object
                        properties:
                          version:
                            description: A version constraint, such as `~> 4.0`.
                            type: string
                          configuration:
                            description: The provider's own block. Credentials belong in the controller's environment, not here.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: clusterproviderconfigs.example.org
    spec:
      group: example.org
      scope: Cluster
      names: {kind: ClusterProviderConfig, plural: clusterproviderconfigs, categories: [crossplane, provider]}
      versions: *versions
