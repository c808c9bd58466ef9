role: {name: app, login: true, password~: [first-password, second-password], connection_limit~: [5, 9]}
role/group: {name: Readers_1}
role/owner: {name: owner}
database: {name: shop, owner: <role/owner.name>, connection_limit~: [10, 20]}
database/copy: {name: copy}
schema: {name: sales, database: <database.name>, owner~: [<role/owner.name>, postgres]}
schema/default: {name: in_the_default_database}
extension: {name: postgres_fdw}
extension/elsewhere: {name: pg_trgm, database: <database.name>}
function:
  name: add_one
  database: <database.name>
  arg: [{name: i, type: integer}]
  returns: integer
  language: plpgsql
  body~: [BEGIN RETURN i + 1; END;, BEGIN RETURN 1 + i; END;]
grant: {role: <role.name>, database: <database.name>, object_type: database, privileges: [CONNECT]}
grant/schema: {role: <role.name>, database: <database.name>, schema: <schema.name>, object_type: schema, privileges~: [[USAGE], [USAGE, CREATE]]}
grant_role: {role: pg_monitor, grant_role: <role/group.name>}
default_privileges: {role: <role.name>, owner: <role/owner.name>, database: <database.name>, schema: <schema.name>, object_type: table, privileges~: [[SELECT], [SELECT, INSERT]]}
physical_replication_slot: {name: standby}
replication_slot: {name: feed, plugin: pgoutput, database: <database.name>}
publication: {name: changes, database: <database.name>, publish_param~: [[insert], [insert, update]]}
server: {server_name: remote, fdw_name: <extension.name>, options~: [{dbname: one}, {dbname: two}]}
user_mapping: {server_name: <server.server_name>, user_name: <role.name>, options~: [{user: one}, {user: two}]}
subscription:
  name: follow
  database: <database/copy.name>
  conninfo: host=127.0.0.1 port=<world.port> dbname=<database.name> user=postgres password=<world.password>
  publications: [<publication.name>]
  create_slot: false
  slot_name: <replication_slot.name>
