//! A provider upgrade with every sort of change that conversion has to bridge.

use crate::Project;
use crate::project::THING;

const OLD_ATTRIBUTES: &str = "name: required string, gone: required string, old_name: optional string, \
    count: optional string, flag: optional bool, tier: optional string, owner: optional string, \
    peer: optional string, note: optional string, pin: optional sensitive string, depth: optional number, \
    zones: 'optional [list, string]', arn: computed string, \
    disk: {_: list, size: optional number, code: optional string}, \
    net: {_: list max=1, cidr: optional string, mtu: optional number}, \
    blob: {_: list, inner_part: {_: list max=1, some_flag: optional bool}, some_text: optional string}, \
    rule: {_: list, port: optional number, legacy: optional string, was: optional string}";
const NEW_ATTRIBUTES: &str = "name: required string, fresh: required string, new_name: optional string, \
    count: optional number, flag: optional string, tier: optional string, owner: 'optional [list, string]', \
    peer: optional string, note: optional sensitive string, pin: optional string, mtu: optional number, \
    zones: 'optional [set, string]', url: computed string, \
    disk: {_: list max=1, size: optional number, code: optional sensitive string}, \
    net: {_: list, cidr: optional string}, \
    limits: {_: list max=1, depth: optional number, width: required number}, \
    blob: {_: list, inner_part: {_: list max=1, some_flag: optional bool}, some_text: optional string}, \
    rule: {_: list, port: optional number, deny: optional bool, is: optional string}";

/// The tree `old` at v1, and mappings for the new provider that are not frozen yet.
pub fn before_freezing() -> Project {
    let project = Project::thing(
        OLD_ATTRIBUTES,
        &format!(
            "resourceReferences: [{{tfField: owner, {THING}}}, {{tfField: peer, {THING}}}],
             fields: {{blob: {{opaque: true}}, pin: {{sensitive: true}}}}"
        ),
    );
    project.run("--mappings @mappings --out @old").ok();
    project.set_thing(
        NEW_ATTRIBUTES,
        &format!(
            "resourceReferences: [{{tfField: owner, {THING}}}],
             fields: {{new_name: {{movedFrom: old_name}}, mtu: {{movedFrom: net.mtu}},
             limits.depth: {{movedFrom: depth}}, rule.is: {{movedFrom: rule.was}},
             tier: {{enum: [a, b]}}, pin: {{sensitive: false}}}}"
        ),
    );
    project
}

/// The same, frozen at v1, moved to v2 and generated.
pub fn frozen() -> Project {
    let project = before_freezing();
    project
        .run("freeze @old --next v2 --mappings @mappings")
        .ok();
    project.generated()
}
