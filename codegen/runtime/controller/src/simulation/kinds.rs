//! A catalog with one kind for each way in which a resource gets its ID.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use support::Scope::{Cluster, Namespaced};

use crate::catalog::{Catalog, ConfigKind, Definition, EmbeddedDescriptor, ManagedKind, Plugin};

pub const GROUP: &str = "sim.example.org";
/// Its user names it, and a create overwrites.
pub const NAMED: &str = "Named";
/// Its ID is made of an input, and a create overwrites.
pub const KEYED: &str = "Keyed";
/// Its ID is assigned, and a create takes over what has the name.
pub const SEARCHED: &str = "Searched";
/// Its ID is assigned, and each create makes another.
pub const ASSIGNED: &str = "Assigned";

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let plugin: &Plugin = Box::leak(Box::new(plugin()));
    let assigned = json!({ "first": ["externalName", { "output": "/id" }] });
    let by_provider = |lookup: Json| json!({ "field": "id", "naming": "provider", "externalName": assigned, "importId": assigned, "lookup": lookup });
    let chosen = json!({ "first": ["externalName", "objectName"] });
    let by_user = json!({ "field": "name", "naming": "user", "externalName": chosen, "importId": chosen, "lookup": { "byId": {} } });
    let search =
        json!({ "bySearch": { "dataSource": "any", "arguments": { "name": "name" }, "id": "id" } });
    let kinds = vec![
        kind(plugin, NAMED, "nameds", by_user),
        kind(
            plugin,
            KEYED,
            "keyeds",
            by_provider(json!({ "byId": { "id": "{{name}}" } })),
        ),
        kind(plugin, SEARCHED, "searcheds", by_provider(search)),
        kind(
            plugin,
            ASSIGNED,
            "assigneds",
            by_provider(json!("needless")),
        ),
    ];
    Catalog {
        name: "provider-sim",
        kinds: kinds.leak(),
    }
});

fn plugin() -> Plugin {
    let fields = json!([
        { "name": "address", "json": "address", "type": "string" },
        { "name": "token", "json": "tokenSecretRef", "type": "string", "secret": "sensitive" },
    ]);
    let identity = json!({ "field": "id", "naming": "provider", "externalName": "externalName", "importId": "externalName" });
    let definition = |kind, plural, scope| Definition::built_in((GROUP, "v1"), kind, plural, scope);
    Plugin {
        name: "sim",
        source: "example.org/sim/sim",
        version: None,
        files: &[],
        cluster_config: ConfigKind {
            definition: definition("ClusterProviderConfig", "configs", Cluster),
            descriptor: descriptor("Cluster", "config", identity, fields),
        },
        tenant_config: None,
        usage: definition("ProviderConfigUsage", "usages", Namespaced),
    }
}

/// A new `zone_name` or `name` needs a replacement.
fn kind(
    plugin: &'static Plugin,
    kind: &'static str,
    plural: &'static str,
    identity: Json,
) -> ManagedKind {
    let text = |name: &str| json!({ "name": name, "json": name, "type": "string" });
    let with = |name: &str, key: &str, value: Json| {
        let mut field = text(name);
        field[key] = value;
        field
    };
    let name = match kind {
        NAMED => with(
            "name",
            "source",
            json!({ "name": identity["externalName"] }),
        ),
        _ => text("name"),
    };
    let target = json!({ "group": GROUP, "version": "v1", "kind": ASSIGNED });
    let to = json!({ "refKey": "linkRef", "selectorKey": "linkSelector", "target": target, "value": { "output": "/id" } });
    let fields = json!([
        with("arn", "presence", json!("readOnly")),
        with("id", "presence", json!("readOnly")),
        with("link", "link", json!({ "direct": to })),
        name,
        { "name": "password", "json": "passwordSecretRef", "type": "string", "secret": "sensitive" },
        text("value"),
        text("zone_name"),
    ]);
    ManagedKind {
        definition: Definition::built_in((GROUP, "v1"), kind, plural, Namespaced),
        service: "core",
        plugin,
        terraform_types: vec![kind].leak(),
        data_sources: &[],
        descriptor: descriptor("Namespaced", kind, identity, fields),
    }
}

fn descriptor(
    scope: &str,
    terraform_type: &str,
    identity: Json,
    fields: Json,
) -> EmbeddedDescriptor {
    let variant =
        json!({ "terraformType": terraform_type, "identity": identity, "fields": fields });
    let whole = json!({ "format": 3, "provider": "sim", "domain": GROUP, "scope": scope, "variants": [variant] });
    EmbeddedDescriptor::new(whole.to_string().leak())
}
