# What goes otherwise than under tofu, with its cause: by provider, body and step.
kubernetes:
  manifest:
    restore: >-
      The type has no `id`, so the object has no external name. Its import ID is made of members of free-form JSON,
      which no draft can know. The object stops, and asks for the annotation.
