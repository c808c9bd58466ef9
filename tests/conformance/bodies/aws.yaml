_shared:
  - &tags [{tier: one}, {tier: two, team: shop}]
  # moto drops the tags that come with some creates.
  - &later [null, {tier: two}]
  - &words [first, second]
  - &role <iam_role.arn>
  - &vpc <vpc.id>
  - &subnets [<subnet.id>, <subnet/b.id>]
  - &trust {$json: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}]}}
  - &rights {$json: {Version: "2012-10-17", Statement: [{Effect: Allow, Action~: ["s3:GetObject", "s3:PutObject"], Resource: "*"}]}}
  - &access {$json: {Version: "2012-10-17", Statement: [{Sid~: [First, Second], Effect: Allow, Principal: {AWS: "arn:aws:iam::123456789012:root"}, Action: "*", Resource: "*"}]}}

# IAM.
iam_role: {name: App_1, assume_role_policy: *trust, description~: *words}
iam_role/prefixed: {name_prefix: made-, assume_role_policy: *trust}
iam_policy: {name: readers, policy: *rights}
iam_role_policy: {name: inline, role: <iam_role.name>, policy: *rights}
iam_role_policy_attachment: {role: <iam_role.name>, policy_arn: <iam_policy.arn>, _import: <self.role>/<self.policy_arn>}
iam_instance_profile: {name: hosts, role: <iam_role.name>, tags~: *tags}
iam_user: {name: ann, tags~: *tags}
iam_user_policy: {name: inline, user: <iam_user.name>, policy: *rights}
iam_user_policy_attachment: {user: <iam_user.name>, policy_arn: <iam_policy.arn>, _import: <self.user>/<self.policy_arn>}
iam_user_login_profile: {user: <iam_user.name>}
iam_access_key: {user: <iam_user.name>, status~: [Active, Inactive]}
iam_group: {name: builders}
iam_group_policy: {name: inline, group: <iam_group.name>, policy: *rights}
iam_group_policy_attachment: {group: <iam_group.name>, policy_arn: <iam_policy.arn>, _import: <self.group>/<self.policy_arn>}
iam_user_group_membership: {user: <iam_user.name>, groups: [<iam_group.name>], _import: ann/builders}
iam_group/whole: {name: whole}
iam_group_membership: {name: everyone, group: <iam_group/whole.name>, users: [<iam_user.name>]}
iam_account_alias: {account_alias: shop}
iam_account_password_policy: {minimum_password_length~: [12, 14]}
iam_openid_connect_provider: {url: "https://login.example.invalid", client_id_list: [shop], thumbprint_list: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa], tags~: *tags}

# S3.
s3_bucket: {bucket: shop.files, tags~: *later}
s3_bucket/logs: {bucket: shop-logs}
s3_bucket_versioning: {bucket: <s3_bucket/logs.id>, versioning_configuration: {status~: [Enabled, Suspended]}}
s3_bucket_policy: {bucket: <s3_bucket/logs.id>, policy: *access}
s3_bucket_acl: {bucket: <s3_bucket.id>, acl~: [private, public-read]}
s3_bucket_accelerate_configuration: {bucket: <s3_bucket/logs.id>, status~: [Enabled, Suspended]}
s3_bucket_cors_configuration: {bucket: <s3_bucket.id>, cors_rule: [{allowed_methods~: [[GET], [GET, PUT]], allowed_origins: ["*"]}]}
s3_bucket_ownership_controls: {bucket: <s3_bucket.id>, rule: {object_ownership~: [BucketOwnerPreferred, ObjectWriter]}}
s3_bucket_public_access_block: {bucket: <s3_bucket/logs.id>, block_public_acls: true, ignore_public_acls~: [false, true]}
s3_bucket_server_side_encryption_configuration: {bucket: <s3_bucket.id>, rule: [{bucket_key_enabled~: [false, true], apply_server_side_encryption_by_default: {sse_algorithm: AES256}}]}
s3_bucket_website_configuration: {bucket: <s3_bucket.id>, index_document: {suffix~: [index.html, home.html]}}
s3_bucket_notification: {bucket: <s3_bucket.id>, queue: [{id: new, queue_arn: <sqs_queue.arn>, events~: [["s3:ObjectCreated:*"], ["s3:ObjectRemoved:*"]]}]}
s3_object: {bucket: <s3_bucket.id>, key: "notes/a|b.txt", content~: *words, _import: <self.bucket>/<self.key>}

# Networks.
vpc: {cidr_block: 10.0.0.0/16, tags~: *tags}
vpc/peer: {cidr_block: 10.1.0.0/16}
vpc_ipv4_cidr_block_association: {vpc_id: <vpc/peer.id>, cidr_block: 10.2.0.0/16}
vpc_peering_connection: {vpc_id: *vpc, peer_vpc_id: <vpc/peer.id>, tags~: *tags}
vpc_dhcp_options: {domain_name: shop.invalid, tags~: *later}
vpc_dhcp_options_association: {vpc_id: <vpc/peer.id>, dhcp_options_id: <vpc_dhcp_options.id>, _import: <self.vpc_id>}
vpc_endpoint: {vpc_id: *vpc, service_name: com.amazonaws.us-east-1.s3, tags~: *tags}
subnet: {vpc_id: *vpc, cidr_block: 10.0.1.0/24, availability_zone: us-east-1a, tags~: *tags}
subnet/b: {vpc_id: *vpc, cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}
internet_gateway: {vpc_id: *vpc, tags~: *tags}
egress_only_internet_gateway: {vpc_id: *vpc, tags~: *tags}
route_table: {vpc_id: *vpc, tags~: *tags}
route: {route_table_id: <route_table.id>, destination_cidr_block: 0.0.0.0/0, gateway_id: <internet_gateway.id>, _import: <self.route_table_id>_0.0.0.0/0}
route_table_association: {route_table_id: <route_table.id>, subnet_id: <subnet.id>, _import: <self.subnet_id>/<self.route_table_id>}
network_acl: {vpc_id: *vpc, tags~: *tags}
network_acl_rule: {network_acl_id: <network_acl.id>, rule_number: 100, protocol: tcp, rule_action: allow, cidr_block: 10.0.0.0/8, from_port: 80, to_port: 80, _import: "<self.network_acl_id>:100:tcp:false"}
network_interface: {subnet_id: <subnet.id>, description~: *words}
security_group: {name: web, vpc_id: *vpc, tags~: *tags}
security_group/old: {name: old, vpc_id: *vpc}
security_group_rule: {security_group_id: <security_group/old.id>, type: ingress, protocol: tcp, from_port: 22, to_port: 22, cidr_blocks: [10.0.0.0/8], _import: <self.security_group_id>_ingress_tcp_22_22_10.0.0.0/8}
vpc_security_group_ingress_rule: {security_group_id: <security_group.id>, ip_protocol: tcp, from_port: 443, to_port: 443, cidr_ipv4: 10.0.0.0/8, tags~: *tags}
vpc_security_group_egress_rule: {security_group_id: <security_group.id>, ip_protocol: tcp, from_port: 5432, to_port: 5432, cidr_ipv4: 10.0.0.0/8, tags~: *tags}
default_security_group: {vpc_id: <vpc/peer.id>, tags~: *tags}
eip: {domain: vpc, tags~: *tags}
nat_gateway: {subnet_id: <subnet/b.id>, connectivity_type: private, tags~: *tags}
customer_gateway: {bgp_asn: "65000", ip_address: 192.0.2.1, type: ipsec.1, tags~: *tags}
vpn_gateway: {tags~: *tags}
ec2_managed_prefix_list: {name: offices, address_family: IPv4, max_entries: 5, tags~: *tags}
ec2_transit_gateway: {description~: *words}
ec2_transit_gateway_route_table: {transit_gateway_id: <ec2_transit_gateway.id>, tags~: *tags}
ec2_tag: {resource_id: <vpc/peer.default_route_table_id>, key: owner, value~: *words}
flow_log: {vpc_id: *vpc, traffic_type: ALL, log_destination_type: s3, log_destination: <s3_bucket/logs.arn>, tags~: *tags}

# Machines.
key_pair: {key_name: deploy, public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB, tags~: *tags}
launch_template: {name: hosts, image_id: ami-12345678, instance_type~: [t3.micro, t3.small]}
ebs_volume: {availability_zone: us-east-1a, size: 1, tags~: *tags}
ebs_snapshot: {volume_id: <ebs_volume.id>, tags~: *tags}
autoscaling_group: {name: hosts, min_size: 0, max_size~: [1, 2], vpc_zone_identifier: *subnets, launch_template: {id: <launch_template.id>, version: "1"}}
lb_target_group: {name: web, port: 80, protocol: HTTP, vpc_id: *vpc, tags~: *tags}
lb: {name: web, internal: true, subnets: *subnets, tags~: *tags}
lb_listener: {load_balancer_arn: <lb.arn>, port~: [80, 81], protocol: HTTP, default_action: [{type: fixed-response, fixed_response: {content_type: text/plain, status_code: "404"}}]}
lb_listener_rule: {listener_arn: <lb_listener.arn>, priority~: [10, 20], action: [{type: forward, target_group_arn: <lb_target_group.arn>}], condition: [{path_pattern: {values: [/shop]}}]}

# Containers.
ecr_repository: {name: team/app, image_tag_mutability~: [MUTABLE, IMMUTABLE]}
ecr_repository_policy: {repository: <ecr_repository.name>, policy: {$json: {Version: "2012-10-17", Statement: [{Sid~: [First, Second], Effect: Allow, Principal: "*", Action: "ecr:BatchGetImage"}]}}}
ecr_lifecycle_policy: {repository: <ecr_repository.name>, policy: {$json: {rules: [{rulePriority: 1, selection: {tagStatus: any, countType: imageCountMoreThan, countNumber: 5}, action: {type: expire}}]}}}
ecr_registry_scanning_configuration: {scan_type~: [BASIC, ENHANCED], _exists: true}
ecs_cluster: {name: shop, tags~: *tags, _import: shop}
ecs_cluster_capacity_providers: {cluster_name: <ecs_cluster.name>, capacity_providers~: [[FARGATE], [FARGATE, FARGATE_SPOT]]}
ecs_task_definition: {family: web, container_definitions: {$json: [{name: main, image: example.invalid/app, memory: 128, essential: true}]}, tags~: *tags, _import: <self.arn>}
eks_cluster: {name: shop, role_arn: *role, vpc_config: {subnet_ids: *subnets}, tags~: *tags}
batch_job_definition: {name: nightly, type: container, container_properties: {$json: {image: example.invalid/app, vcpus: 1, memory: 128}}, tags~: *tags}
batch_scheduling_policy: {name: fair, fair_share_policy: {compute_reservation: 1, share_decay_seconds: 3600}, tags~: *tags}

# Keys and secrets.
kms_key: {description~: *words, deletion_window_in_days: 7}
kms_alias: {name: alias/shop, target_key_id: <kms_key.key_id>}
kms_grant: {name: use, key_id: <kms_key.key_id>, grantee_principal: *role, operations: [Encrypt], _name: <self.grant_id>}
kms_ciphertext: {key_id: <kms_key.key_id>, plaintext: some-plain-text}
secretsmanager_secret: {name: shop/login, recovery_window_in_days: 0, description~: *words}
secretsmanager_secret_version: {secret_id: <secretsmanager_secret.id>, secret_string: some-secret-text, _name: <self.version_id>}
secretsmanager_secret_policy: {secret_arn: <secretsmanager_secret.arn>, policy: *access}
ssm_parameter: {name: /shop/size, type: String, value~: [first-value, second-value]}
ssm_document: {name: greet, document_type: Command, content: {$json: {schemaVersion: "2.2", description: greet, mainSteps: [{action: "aws:runShellScript", name: greet, inputs: {runCommand: [date]}}]}}, tags~: *tags}
ssm_maintenance_window: {name: nightly, schedule: rate(1 day), duration: 2, cutoff: 1, tags~: *tags}
acm_certificate: {domain_name: shop.example.invalid, validation_method: DNS, tags~: *tags}

# Messages and events.
sqs_queue: {name: orders, tags~: *tags}
sqs_queue_policy: {queue_url: <sqs_queue.url>, policy: *access}
sns_topic: {name: orders, display_name~: *words}
sns_topic_policy: {arn: <sns_topic.arn>, policy: *access}
sns_topic_subscription: {topic_arn: <sns_topic.arn>, protocol: sqs, endpoint: <sqs_queue.arn>, raw_message_delivery~: [false, true]}
cloudwatch_event_bus: {name: shop, tags~: *tags}
cloudwatch_event_rule: {name: orders, event_bus_name: <cloudwatch_event_bus.name>, event_pattern: '{"source":["shop"]}', description~: *words}
cloudwatch_event_target: {rule: <cloudwatch_event_rule.name>, event_bus_name: <cloudwatch_event_bus.name>, target_id: queue, arn: <sns_topic.arn>, input~: ['"a"', '"b"'], _import: shop/orders/queue}
cloudwatch_event_archive: {name: history, event_source_arn: <cloudwatch_event_bus.arn>, retention_days~: [1, 2]}
cloudwatch_event_permission: {principal: "111111111111", statement_id: partner}
scheduler_schedule_group: {name: shop, tags~: *tags}
scheduler_schedule: {name: nightly, group_name: <scheduler_schedule_group.name>, schedule_expression~: [rate(1 day), rate(2 days)], flexible_time_window: {mode: "OFF"}, target: {arn: <sqs_queue.arn>, role_arn: *role}}
sfn_activity: {name: review, tags~: *tags}
kinesis_stream: {name: clicks, shard_count: 1, tags~: *later, _import: clicks}
ses_domain_identity: {domain: example.invalid}
ses_email_identity: {email: ann@example.invalid}
ses_template: {name: welcome, subject~: *words, text: Hello, html: Hello}
ses_configuration_set: {name: shop}
ses_receipt_rule_set: {rule_set_name: inbound}
sesv2_dedicated_ip_pool: {pool_name: shop}

# Logs and metrics.
cloudwatch_log_group: {name: /shop/web, retention_in_days~: [7, 14]}
cloudwatch_log_stream: {name: one, log_group_name: <cloudwatch_log_group.name>, _import: "/shop/web:one", _name: <self.id>}
cloudwatch_log_metric_filter: {name: errors, log_group_name: <cloudwatch_log_group.name>, pattern: ERROR, metric_transformation: {name: Errors, namespace: shop, value: "1"}, _import: "/shop/web:errors"}
cloudwatch_log_resource_policy: {policy_name: writers, policy_document: *access}
cloudwatch_log_destination: {name: stream, role_arn: *role, target_arn: <kinesis_stream.arn>, tags~: *tags}
cloudwatch_log_subscription_filter: {name: all, log_group_name: <cloudwatch_log_group.name>, filter_pattern~: [ERROR, WARN], destination_arn: <kinesis_stream.arn>, role_arn: *role, _import: /shop/web|all}
prometheus_workspace: {alias~: *words}
config_configuration_recorder: {name: default, role_arn: *role}
config_aggregate_authorization: {account_id: "111111111111", authorized_aws_region: eu-west-1}
guardduty_detector: {finding_publishing_frequency~: [SIX_HOURS, ONE_HOUR]}

# Data.
dynamodb_table: {name: Orders, billing_mode: PAY_PER_REQUEST, hash_key: id, attribute: [{name: id, type: S}], tags~: *tags}
dynamodb_table_item: {table_name: <dynamodb_table.name>, hash_key: id, item: {$json: {id: {S: one}, size: {N~: ["1", "2"]}}}}
db_subnet_group: {name: shop, subnet_ids: *subnets, tags~: *tags}
db_parameter_group: {name: shop, family: postgres16, tags~: *tags}
db_option_group: {name: shop, engine_name: mysql, major_engine_version: "8.0", tags~: *tags}
rds_cluster_parameter_group: {name: shop, family: aurora-postgresql16, tags~: *tags}
elasticache_subnet_group: {name: shop, subnet_ids: *subnets}
redshift_subnet_group: {name: shop, subnet_ids: *subnets, tags~: *tags}
memorydb_subnet_group: {name: shop, subnet_ids: *subnets, tags~: *tags}
efs_file_system: {creation_token: shop, tags~: *tags}
efs_access_point: {file_system_id: <efs_file_system.id>, tags~: *tags}
efs_mount_target: {file_system_id: <efs_file_system.id>, subnet_id: <subnet.id>, security_groups: [<security_group.id>]}
efs_file_system_policy: {file_system_id: <efs_file_system.id>, policy: *access}
backup_vault: {name: shop}
backup_plan: {name: nightly, rule: [{rule_name: nightly, target_vault_name: <backup_vault.name>, schedule: cron(0 1 * * ? *)}]}
glue_catalog_database: {name: shop, description~: *words}
glue_catalog_table: {name: orders, database_name: <glue_catalog_database.name>, description~: *words}
glue_registry: {registry_name: shop, description: schemas}
glue_job: {name: load, execution_class: STANDARD, role_arn: *role, command: {script_location: "s3://shop-logs/load.py"}}
glue_crawler: {name: files, role: *role, database_name: <glue_catalog_database.name>, s3_target: [{path: "s3://shop-logs"}], tags~: *tags}
glue_workflow: {name: nightly, description~: *words}
timestreamwrite_database: {database_name: metrics, tags~: *tags}
timestreamwrite_table: {database_name: <timestreamwrite_database.database_name>, table_name: clicks, tags~: *tags}

# Names and the edge.
route53_zone: {name: shop.invalid, comment~: *words}
route53_zone/twin: {name: shop.invalid, _needs: [route53_zone]}
route53_record: {zone_id: <route53_zone.zone_id>, name: www.shop.invalid, type: A, ttl~: [60, 120], records: [192.0.2.1]}
route53_health_check: {type: HTTP, fqdn: www.shop.invalid, port: 80, request_interval: 30, failure_threshold~: [2, 3]}
route53_delegation_set: {reference_name: shop}
service_discovery_http_namespace: {name: shop, tags~: *tags}
service_discovery_service: {name: web, namespace_id: <service_discovery_http_namespace.id>, description~: *words}
cloudfront_origin_access_control: {name: files, origin_access_control_origin_type: s3, signing_behavior~: [always, never], signing_protocol: sigv4}
wafv2_ip_set: {name: offices, scope: REGIONAL, ip_address_version: IPV4, addresses~: [[192.0.2.0/24], [198.51.100.0/24]], _import: <self.id>/offices/REGIONAL, _name: <self.id>}
wafv2_regex_pattern_set: {name: paths, scope: REGIONAL, regular_expression: [{regex_string~: *words}], _import: <self.id>/paths/REGIONAL, _name: <self.id>}
api_gateway_rest_api: {name: shop, description~: *words}
api_gateway_resource: {rest_api_id: <api_gateway_rest_api.id>, parent_id: <api_gateway_rest_api.root_resource_id>, path_part: orders, _import: <self.rest_api_id>/<self.id>, _name: <self.id>}
api_gateway_method: {rest_api_id: <api_gateway_rest_api.id>, resource_id: <api_gateway_resource.id>, http_method: GET, authorization: NONE, _import: <self.rest_api_id>/<self.resource_id>/GET}
api_gateway_method_response: {rest_api_id: <api_gateway_rest_api.id>, resource_id: <api_gateway_resource.id>, http_method: <api_gateway_method.http_method>, status_code: "200", _import: <self.rest_api_id>/<self.resource_id>/GET/200}
api_gateway_request_validator: {rest_api_id: <api_gateway_rest_api.id>, name~: *words, _import: <self.rest_api_id>/<self.id>, _name: <self.id>}
api_gateway_api_key: {name: partner, description~: *words}
api_gateway_usage_plan: {name: basic, description~: *words}
api_gateway_usage_plan_key: {usage_plan_id: <api_gateway_usage_plan.id>, key_id: <api_gateway_api_key.id>, key_type: API_KEY, _import: <self.usage_plan_id>/<self.key_id>}
apigatewayv2_api: {name: shop, protocol_type: HTTP, description~: *words}
apigatewayv2_route: {api_id: <apigatewayv2_api.id>, route_key~: [GET /a, GET /b], _import: <self.api_id>/<self.id>}
apigatewayv2_integration: {api_id: <apigatewayv2_api.id>, integration_type: HTTP_PROXY, integration_method: GET, integration_uri~: ["https://a.example.invalid", "https://b.example.invalid"], _import: <self.api_id>/<self.id>}
apigatewayv2_stage: {api_id: <apigatewayv2_api.id>, name: live, _import: <self.api_id>/live}

# People and things.
cognito_user_pool: {name: customers}
cognito_user_pool_client: {name~: *words, user_pool_id: <cognito_user_pool.id>, _import: <self.user_pool_id>/<self.id>, _name: <self.id>}
cognito_user_group: {name: admins, user_pool_id: <cognito_user_pool.id>, description~: *words}
cognito_user_pool_domain: {domain: shop, user_pool_id: <cognito_user_pool.id>}
cognito_resource_server: {identifier: "https://api.example.invalid", name: api, user_pool_id: <cognito_user_pool.id>}
cognito_identity_pool: {identity_pool_name: guests, allow_unauthenticated_identities~: [false, true]}
iot_thing: {name: sensor, attributes~: [{room: a}, {room: b}]}
appconfig_application: {name: shop, description~: *words}
appconfig_configuration_profile: {application_id: <appconfig_application.id>, name: flags, location_uri: hosted, description~: *words}
resourcegroups_group: {name: shop, description~: *words, resource_query: {query: '{"ResourceTypeFilters":["AWS::AllSupported"],"TagFilters":[{"Key":"tier","Values":["one"]}]}'}}
cloudformation_stack: {name: empty, template_body: {$json: {Resources: {Topic: {Type: "AWS::SNS::Topic", Properties: {TopicName: stacked}}}}}}
