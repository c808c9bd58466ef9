# What goes otherwise than under tofu, with its cause: by provider, body and step.
aws:
  api_gateway_method_response:
    create: >-
      moto answers 500 for a response that is missing, so the look before the create cannot tell. tofu does not look.
  cloudwatch_log_subscription_filter:
    restore: Its importer makes up another `id` than its create did, so the resource seems to be another. The object asks for an approval.
  default_security_group:
    taken: The type means the group that its VPC already has, and a create takes that over, as in Terraform.
  ecs_task_definition:
    restore: Its `id`, and so its external name, is the family, and its importer takes only an ARN. The object shows that error.
  iam_openid_connect_provider:
    shown: The Terraform provider plans the URL as it is written, and reads it back without `https://`.
  network_acl_rule:
    shown: The Terraform provider plans the protocol by its name, and reads it back as a number.
  route_table_association:
    taken: Its ID is assigned, and no data source finds one. moto lets a second create replace the first.
  sns_topic_subscription:
    taken: Its ID is assigned, and no data source finds one. A second create gives the ID of the first.
kubernetes:
  manifest:
    restore: >-
      The type has no `id`, so the object has no external name. Its import ID is made of members of free-form JSON,
      which no draft can know. The object stops, and asks for the annotation.
vault:
  pki_secret_backend_config_auto_tidy:
    shown: The Terraform provider plans a duration as it is written, such as `1h`, and reads it back in seconds.
