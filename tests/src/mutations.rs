//! Single changes to a provider, each with its class. One suite checks that `diff` says so, and
//! another that a real API server agrees.

/// The attributes and mapping keys that every mutation starts from.
pub const ATTRIBUTES: &str = "name: required string, size: optional number, on_call: optional bool, tier: optional string, \
    owner: optional string, zones: 'optional [list, string]', code: optional sensitive string, arn: computed string, \
    disk: {_: list max=1, kind: optional string}, rule: {_: list, days: optional number, label: optional string}";
pub const KEYS: &str = "fields: {tier: {enum: [a, b]}, size: {maximum: 9}, name: {description: Old.}}, idTemplate: '{{name}}', \
    resourceReferences: [{tfField: owner, gvk: {group: demo.example.org, version: v1, kind: Thing}, targetField: arn}]";
/// A spec that the first CRD admits.
pub const SPEC: &str = "{forProvider: {name: n1, size: 8, onCall: true, tier: b, ownerRef: {name: o}, zones: [z, z], \
    disk: {kind: ssd}, rule: [{days: 1}]}}";

pub struct Mutation {
    /// Replaced in [`ATTRIBUTES`] or in [`KEYS`].
    pub from: &'static str,
    pub to: &'static str,
    pub class: &'static str,
    pub cause: &'static str,
}

const fn mutation(
    from: &'static str,
    to: &'static str,
    class: &'static str,
    cause: &'static str,
) -> Mutation {
    Mutation {
        from,
        to,
        class,
        cause,
    }
}

pub const MUTATIONS: &[Mutation] = &[
    mutation("on_call: optional bool, ", "", "breaking", "field-removed"),
    mutation(
        "on_call: optional bool",
        "on_call: optional string",
        "breaking",
        "type-changed",
    ),
    mutation(
        "on_call: optional bool",
        "on_call: computed bool",
        "breaking",
        "field-removed",
    ),
    mutation(
        "on_call: optional bool",
        "on_call: optional sensitive bool",
        "breaking",
        "became-secret",
    ),
    mutation(
        "on_call: optional bool",
        "on_call: optional bool, fresh: required string",
        "breaking",
        "newly-required",
    ),
    mutation(
        "code: optional",
        "code: required",
        "breaking",
        "newly-required",
    ),
    mutation("list max=1, kind", "list, kind", "breaking", "type-changed"),
    mutation(
        "_: list, days",
        "_: list max=1, days",
        "breaking",
        "type-changed",
    ),
    mutation(
        "_: list, days",
        "_: list min=2, days",
        "breaking",
        "newly-required",
    ),
    mutation(
        "[list, string]",
        "[set, string]",
        "breaking",
        "list-type-changed",
    ),
    mutation("enum: [a, b]", "enum: [a]", "breaking", "narrowed"),
    mutation("maximum: 9", "maximum: 7", "breaking", "narrowed"),
    mutation(
        "description: Old.",
        "description: Old., pattern: '^x'",
        "breaking",
        "narrowed",
    ),
    mutation(
        "fields: {",
        "fields: {rule.label: {default: x}, ",
        "behaviour",
        "default-changed",
    ),
    mutation(
        "fields: {",
        "fields: {on_call: {rename: paged}, ",
        "breaking",
        "field-renamed",
    ),
    mutation(
        "idTemplate:",
        "validations: [{rule: '!has(self.forProvider.size)'}], idTemplate:",
        "breaking",
        "rule-added",
    ),
    mutation(
        "tfField: owner,",
        "tfField: owner, key: bossRef,",
        "breaking",
        "reference-removed",
    ),
    mutation("'{{name}}'", "'x/{{name}}'", "behaviour", "id-changed"),
    mutation(
        "targetField: arn",
        "targetField: id",
        "behaviour",
        "reference-changed",
    ),
    mutation(
        "targetField: arn",
        "targetField: arn, valueTemplate: 'x/{{value}}'",
        "behaviour",
        "reference-changed",
    ),
    mutation(
        "code: optional sensitive",
        "code: optional",
        "behaviour",
        "no-longer-secret",
    ),
    mutation(
        "label: optional",
        "label: required",
        "behaviour",
        "newly-required",
    ),
    mutation("{enum: [a, b]}", "{description: Any.}", "rust", "widened"),
    mutation(
        "on_call: optional bool",
        "on_call: optional bool, fresh: optional number",
        "safe",
        "field-added",
    ),
    mutation(
        "arn: computed string",
        "arn: computed string, url: computed string",
        "safe",
        "field-added",
    ),
    mutation(
        "kind: optional string",
        "kind: optional string, extra: {_: list, must: required number}",
        "safe",
        "field-added",
    ),
    mutation("arn: computed", "arn: optional computed", "safe", "widened"),
    mutation(
        "name: required",
        "name: optional",
        "safe",
        "no-longer-required",
    ),
    mutation("enum: [a, b]", "enum: [a, b, c]", "safe", "widened"),
    mutation("maximum: 9", "maximum: 99", "safe", "widened"),
    mutation(
        "targetField: arn}",
        "targetField: arn}, {tfField: name, gvk: {group: demo.example.org, version: v1, kind: Thing}}",
        "safe",
        "reference-added",
    ),
    mutation(
        "idTemplate:",
        "shortNames: [th], idTemplate:",
        "safe",
        "names-changed",
    ),
    mutation(
        "description: Old.",
        "description: New.",
        "documentation",
        "",
    ),
];

impl Mutation {
    /// The attributes and keys after the change.
    pub fn applied(&self) -> [String; 2] {
        assert_eq!(
            ATTRIBUTES.matches(self.from).count() + KEYS.matches(self.from).count(),
            1,
            "{}",
            self.from
        );
        [ATTRIBUTES, KEYS].map(|text| text.replace(self.from, self.to))
    }
}
