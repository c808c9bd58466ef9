//! Reference resolution, against a cluster in memory.

use e2e::project::object;
use e2e::{Project, yaml};
use serde_json::{Value, json};
use support::glue::{
    Descriptor, Error, Inputs, Links, MemoryCluster, Reach, Resolution, Subject, follow, resolve,
};

fn project() -> Project {
    Project::new(
        "{net: {name: required string, arn: computed string, port: computed number},
          app: {net: optional string, nets: 'optional [list, string]', port: optional number, who: 'optional [set, string]',
                other: optional string, rule: {_: list, to: optional string}},
          net_member: {net: required string}}",
        "- name: net
  kind: Net
  metadataMapping: {name: name}
  idTemplate: 'nets/{{name}}'
  iamConfig: {policyMemberName: net_member, referenceField: {name: net, type: id}}
- name: app
  kind: App
  resourceReferences:
  - {tfField: net, parent: true, gvk: &net {group: demo.example.org, version: v1, kind: Net}, targetField: arn}
  - {tfField: nets, key: links, gvk: *net, targetField: arn}
  - {tfField: port, gvk: *net, targetField: port}
  - {tfField: rule.to, gvk: *net, valueTemplate: 'net:{{value}}'}
  - {tfField: other, gvk: {group: other.example.com, version: v1, kind: Far}, targetField: self_link}
  - tfField: who
    types: [{key: netRef, gvk: *net}, {key: user, jsonSchemaType: string, valueTemplate: 'user:{{value}}'}]",
    )
}

fn cluster() -> MemoryCluster {
    let owned = "ownerReferences: [{controller: true, uid: u1}]";
    MemoryCluster::from_iter([
        object(
            "Net",
            "b",
            &format!(
                "{{metadata: {{labels: {{team: x}}, {owned}}}, status: {{atProvider: {{arn: arn-1, port: 80}}}}}}"
            ),
        ),
        object(
            "Net",
            "a",
            "{metadata: {labels: {team: x}}, status: {atProvider: {arn: arn-2}}}",
        ),
        object("Net", "new", "metadata: {labels: {team: new}}"),
        object(
            "Net",
            "far",
            "{metadata: {namespace: elsewhere}, status: {atProvider: {arn: arn-3}}}",
        ),
        yaml(
            "{apiVersion: other.example.com/v1, kind: Far, metadata: {name: f}, status: {selfLink: link}}",
        ),
    ])
}

fn run(descriptor: &Descriptor, app: &mut Value, reach: Reach) -> Result<Resolution, Error> {
    pollster::block_on(resolve(descriptor, app, &cluster(), reach))
}

#[test]
fn a_chain_is_resolved_whatever_the_order_of_its_objects() {
    let gvk = "{group: demo.example.org, version: v1, kind: Thing}";
    let keys = format!("resourceReferences: [{{tfField: peer, targetField: peer, gvk: {gvk}}}]");
    let project = Project::thing("peer: optional string", &keys);
    let mut objects = [
        object(
            "Thing",
            "always",
            "spec: {forProvider: {peer: old, peerRef: {name: optional, policy: {resolve: Always}}}}",
        ),
        object(
            "Thing",
            "optional",
            "spec: {forProvider: {peerRef: {name: a, policy: {resolution: Optional}}}}",
        ),
        object(
            "Thing",
            "a",
            "spec: {forProvider: {peerSelector: {matchLabels: {is: b}}}}",
        ),
        object(
            "Thing",
            "b",
            "{metadata: {labels: {is: b}}, spec: {forProvider: {peerRef: {name: c}}}}",
        ),
        object("Thing", "c", "spec: {forProvider: {peerRef: {name: d}}}"),
        object("Thing", "d", "spec: {forProvider: {peer: end}}"),
    ];
    for _ in 0..objects.len() {
        let rendered = project.render(&objects);
        assert!(
            rendered
                .iter()
                .all(|own| own["configuration"]["peer"] == "end")
        );
        objects.rotate_left(1);
    }
}

#[test]
fn render_ends_on_a_cycle_whose_values_never_settle() {
    let gvk = "{group: demo.example.org, version: v1, kind: Thing}";
    let keys = format!(
        "resourceReferences: [{{tfField: peer, targetField: peer, gvk: {gvk}, valueTemplate: '{{{{value}}}}+'}}]"
    );
    let objects = [("a", "b"), ("b", "a")].map(|(name, other)| {
        let reference = format!("peerRef: {{name: {other}, policy: {{resolve: Always}}}}");
        let spec = format!("spec: {{forProvider: {{peer: x, {reference}}}}}");
        object("Thing", name, &spec)
    });
    for own in Project::thing("peer: optional string", &keys).render(&objects) {
        let peer = own["configuration"]["peer"].as_str().unwrap();
        assert!(peer.starts_with("x+"), "{peer}");
    }
}

#[test]
fn a_ref_with_an_empty_namespace_names_a_target_in_the_referrers() {
    let descriptor = project().generated().descriptor("apps");
    let (cluster, earlier) = (cluster(), Links::default());
    for stated in ["", "net: mine,"] {
        let spec =
            format!("spec: {{forProvider: {{{stated} netRef: {{name: a, namespace: ''}}}}}}");
        let mut app = object("App", "x", &spec);
        let following = follow(
            &descriptor,
            &mut app,
            &cluster,
            Reach::OwnNamespace,
            &earlier,
        );
        let links = pollster::block_on(following).unwrap().links;
        let namespaces = Vec::from_iter(links.targets().map(|it| it.namespace.as_deref()));
        assert_eq!(namespaces, [Some("default")], "{stated}");
    }
}

#[test]
fn each_form_and_policy_has_its_effect() {
    let descriptor = project().generated().descriptor("apps");
    let (always, optional) = (
        "policy: {resolve: Always}",
        "policy: {resolution: Optional}",
    );
    // What the user wrote, and the members that resolution writes.
    let cases = [
        ("netRef: {name: a}", "net: arn-2"),
        ("net: mine, netRef: {name: a}", ""),
        ("net: old, netRef: {name: a, ALWAYS}", "net: arn-2"),
        ("netRef: {name: b}, netSelector: {}", "net: arn-1"),
        (
            "netSelector: {matchLabels: {team: x}}",
            "net: arn-2, netRef: {name: a, namespace: default}",
        ),
        (
            "net: old, netRef: {name: b}, netSelector: {ALWAYS}",
            "net: arn-2, netRef: {name: a, namespace: default}",
        ),
        (
            "netSelector: {matchControllerRef: true}",
            "net: arn-1, netRef: {name: b, namespace: default}",
        ),
        ("netRef: {name: gone, OPTIONAL}", ""),
        ("netRef: {name: gone}, netSelector: {OPTIONAL}", ""),
        (
            "linksRefs: [{name: a}, {name: gone, OPTIONAL}, {name: b}, {name: a}]",
            "nets: [arn-2, arn-1, arn-2]",
        ),
        (
            "linksSelector: {matchLabels: {team: x}}",
            "nets: [arn-1, arn-2], linksRefs: [{name: b, namespace: default}, {name: a, namespace: default}]",
        ),
        ("portRef: {name: b}", "port: 80"),
        ("otherRef: {name: f}", "other: link"),
        (
            "rule: [{to: x}, {toRef: {name: new}}]",
            "rule: [{to: x}, {to: 'net:new', toRef: {name: new}}]",
        ),
        (
            "whoFrom: [{user: ada}, {netSelector: {matchLabels: {team: x}}}, {netRef: {name: a}}]",
            "who: ['user:ada', a, b]",
        ),
        (
            "who: ['user:old'], whoFrom: [{user: ada}]",
            "who: ['user:ada']",
        ),
    ];
    for (written, added) in cases {
        let written = written
            .replace("ALWAYS", always)
            .replace("OPTIONAL", optional);
        let mut app = object(
            "App",
            "x",
            &format!(
                "{{metadata: {{ownerReferences: [{{controller: true, uid: u1}}]}}, spec: {{initProvider: {{{written}}}}}}}"
            ),
        );
        let mut expected = app["spec"]["initProvider"].as_object().unwrap().clone();
        expected.extend(yaml(&format!("{{{added}}}")).as_object().unwrap().clone());
        let before = app.clone();
        let resolution = run(&descriptor, &mut app, Reach::OwnNamespace).unwrap();
        assert_eq!(resolution.changed, app != before, "{written}");
        assert_eq!(app["spec"]["initProvider"], json!(expected), "{written}");
        // What resolution passes over must not hold the configuration up.
        Subject::new(&descriptor, &app)
            .unwrap()
            .configuration(&Inputs::default())
            .unwrap();
    }
}

#[test]
fn a_miss_says_why_and_leaves_the_rest_resolved() {
    let descriptor = project().generated().descriptor("apps");
    let cases = [
        ("netRef: {name: gone}", "Net `gone` does not exist"),
        ("netRef: {name: new}", "Net `new` is not created yet"),
        ("netSelector: {matchControllerRef: true}", "no Net matches"),
        (
            "linksRefs: [{name: new, policy: {resolution: Optional}}, {name: gone}]",
            "`gone` does not exist",
        ),
        (
            "netRef: {name: far, namespace: elsewhere, policy: {resolution: Optional}}",
            "namespace `elsewhere` is turned off",
        ),
    ];
    for (written, expected) in cases {
        let mut app = object(
            "App",
            "x",
            &format!("spec: {{forProvider: {{portRef: {{name: b}}, {written}}}}}"),
        );
        e2e::assert_contains(
            &run(&descriptor, &mut app, Reach::OwnNamespace)
                .unwrap_err()
                .to_string(),
            &[expected],
        );
        assert_eq!(app["spec"]["forProvider"]["port"], 80);
    }
    let mut app = object(
        "App",
        "x",
        "spec: {forProvider: {netRef: {name: far, namespace: elsewhere}}}",
    );
    run(&descriptor, &mut app, Reach::AnyNamespace).unwrap();
    assert_eq!(app["spec"]["forProvider"]["net"], "arn-3");
}

#[test]
fn owners_are_reported_even_during_deletion() {
    let descriptor = project().generated().descriptor("apps");
    for (name, gone) in [("a", false), ("gone", true)] {
        let mut app = object(
            "App",
            "x",
            &format!(
                "{{metadata: {{deletionTimestamp: now}}, spec: {{forProvider: {{netRef: {{name: {name}}}}}}}}}"
            ),
        );
        let Resolution { changed, owners } =
            run(&descriptor, &mut app, Reach::OwnNamespace).unwrap();
        assert_eq!(
            (changed, owners[0].name.as_str(), owners[0].gone),
            (false, name, gone)
        );
    }
}

#[test]
fn render_resolves_among_the_manifests_and_marks_what_must_wait() {
    let member = object(
        "NetIAMMember",
        "m",
        "spec: {forProvider: {netRef: {name: a}}}",
    );
    let app = object("App", "x", "spec: {forProvider: {netRef: {name: a}}}");
    let meanings = project().render(&[member, app, object("Net", "a", "{}")]);
    assert_eq!(meanings[0]["configuration"]["net"], "nets/a");
    assert_eq!(meanings[1]["configuration"]["net"], "(unresolved)");
    assert_eq!(
        meanings[1]["unresolved"],
        json!(["spec.forProvider.net is not resolved: Net `a` is not created yet"])
    );
}

#[test]
fn render_follows_a_long_chain() {
    let keys = "resourceReferences: [{tfField: up, gvk: {group: demo.example.org, version: v1, kind: Thing}, targetField: up}]";
    let link = |number: usize| {
        object(
            "Thing",
            &format!("t{number}"),
            &format!(
                "spec: {{forProvider: {{upRef: {{name: t{}}}}}}}",
                number + 1
            ),
        )
    };
    let objects = Vec::from_iter((0..5).map(link).chain([object(
        "Thing",
        "t5",
        "spec: {forProvider: {up: top}}",
    )]));
    assert_eq!(
        Project::thing("up: optional string", keys).render(&objects)[0]["configuration"]["up"],
        "top"
    );
}
