//! The CEL rules for immutable fields and for relations, as a real API server runs them.

use e2e::api_server::ApiServer;
use e2e::project::THING;
use e2e::project::object;
use e2e::{Project, assert_contains, yaml};
use serde_json::{Value, json};

fn thing(spec: &str) -> Value {
    object("Thing", "x", &format!("spec: {{{spec}}}"))
}

/// Replaces the whole spec, as `kubectl replace` of a manifest does.
fn replace(server: &ApiServer, inputs: &str, flags: &str) -> Result<Value, String> {
    server.json(
        &format!("replace{flags} -f -"),
        &thing(&format!("forProvider: {{{inputs}}}")).to_string(),
    )
}

fn observe(server: &ApiServer, observed: &str) {
    let patch = json!({ "status": { "atProvider": yaml(observed) } });
    server
        .kubectl(
            &format!("patch thing x --subresource=status --type=merge -p {patch}"),
            "",
        )
        .unwrap();
}

#[test]
#[ignore = "live"]
fn immutable_holds_once_the_resource_exists_and_spares_what_a_controller_writes() {
    let server = ApiServer::start();
    let project = Project::thing(
        "id: computed string, fixed: optional string, zone: optional computed string, size: optional number,
         net: {_: list max=1, subnet: optional string, mode: optional string}",
        &format!(
            "fields: {{fixed: {{immutable: true, lateInitialize: false}}, zone: {{immutable: true}}, net: {{immutable: true}}}},
             resourceReferences: [{{tfField: net.subnet, {THING}}}]"
        ),
    );
    let project = project
        .with_facts("fields: {size: {type: integer, immutable: true}}")
        .generated();
    server.install(&project.path("out"));
    let original = "fixed: a, size: 1, net: {mode: m, subnetRef: {name: b}}";
    let edited = |from: &str, to: &str| original.replace(from, to);

    // A mistake can be mended until something has been observed.
    server
        .json(
            "create -f -",
            &thing("forProvider: {fixed: typo, size: 2}").to_string(),
        )
        .unwrap();
    observe(&server, "{}");
    replace(&server, original, "").unwrap();
    observe(&server, "{id: i, zone: z}");

    let trial = |inputs: &str| replace(&server, inputs, " --dry-run=server");
    let changes = [
        ("fixed: a", "fixed: b", "fixed"),
        ("fixed: a,", "", "fixed"),
        ("size: 1", "size: 2", "size"),
        ("mode: m", "mode: other", "net.mode"),
        ("mode: m,", "", "net.mode"),
        ("size: 1", "size: 1, zone: other", "zone"),
    ];
    for (from, to, field) in changes {
        assert_contains(
            &trial(&edited(from, to)).unwrap_err(),
            &[&format!("spec.forProvider.{field} is immutable")],
        );
    }
    // A resolved reference, a late-initialised value, and then the original manifest again.
    let filled = edited("mode: m", "mode: m, subnet: subnet-1") + ", zone: z";
    replace(&server, &filled, "").unwrap();
    trial(&filled.replace("zone: z", "zone: other")).unwrap_err();
    replace(&server, original, "").unwrap();
}

#[test]
#[ignore = "live"]
fn relations_count_every_way_to_set_a_field_and_secret_keys_are_refused() {
    let server = ApiServer::start();
    let project = Project::thing(
        "name: optional string, name_prefix: optional string, a: optional string, b: optional sensitive string, c: {_: list, x: optional string},
         opts: {_: list max=1, user: optional string, group: optional string}, details: 'optional [map, string]'",
        &format!("metadataMapping: {{name: name}}, resourceReferences: [{{tfField: a, {THING}}}], fields: {{details.pin: {{sensitive: true}}}}"),
    );
    let facts = "relations: [{rule: exactlyOne, fields: [a, b, c]}, {rule: conflict, fields: [name, name_prefix]},
        {within: opts, rule: requires, fields: [group, user]}, {within: opts, rule: atLeastOne, fields: [group, user]}]";
    let project = project.with_facts(facts).generated();
    server.install(&project.path("out"));
    let cases = [
        ("forProvider: {a: x}", None),
        ("forProvider: {aRef: {name: x}, c: []}", None),
        ("forProvider: {}, initProvider: {aSelector: {}}", None),
        (
            "forProvider: {bSecretRef: {name: s, key: k}, c: []}, initProvider: {c: [{}]}",
            None,
        ),
        (
            "forProvider: {a: x, opts: {group: g}}, initProvider: {opts: {user: u}}",
            None,
        ),
        ("forProvider: {}, managementPolicies: [Observe]", None),
        ("forProvider: {}", Some("exactly one of")),
        (
            "forProvider: {aRef: {name: x}}, initProvider: {c: [{}]}",
            Some("exactly one of"),
        ),
        (
            "forProvider: {a: x, namePrefix: p}",
            Some("only one of the object's name"),
        ),
        (
            "forProvider: {a: x, opts: {group: g}}",
            Some("opts.group needs"),
        ),
        ("forProvider: {a: x, opts: {}}", Some("at least one of")),
        ("forProvider: {a: x, details: {url: u}}", None),
        (
            "forProvider: {a: x, details: {pin: M4RKER}}",
            Some("details"),
        ),
    ];
    for (spec, refusal) in cases {
        match (server.dry_run(&thing(spec)), refusal) {
            (Ok(_), None) => {}
            (Err(message), Some(part)) => assert_contains(&message, &[part]),
            (outcome, _) => panic!("{spec}: {outcome:?}"),
        }
    }
    server
        .dry_run(&yaml(&project.output("examples", "_things.yaml")))
        .unwrap();
}
