//! Faults in mappings: each has a message that names its cause, and all come in one run.

use e2e::project::THING;
use e2e::project::mapping;
use e2e::{Project, assert_contains, json_lines};

const ATTRIBUTES: &str = "name: required string, size: optional number, arn: computed string, pin: optional sensitive string, \
    any: optional dynamic, tags: 'optional [map, string]', project: optional string, \
    rule: {_: list, days: optional number, code: optional sensitive string}";

#[test]
fn each_fault_names_its_cause() {
    let cases = [
        (
            "idTemplat: x",
            "unknown key `idTemplat`|did you mean `idTemplate`?",
        ),
        (
            "skipImport: true, SkipImport: false",
            "`SkipImport` is given twice",
        ),
        ("skipImport: maybe", "expected `true` or `false`"),
        ("idTemplate: {{name}}", "invalid YAML"),
        ("idTemplate: '[a'", "has no matching `]`"),
        (
            "idTemplate: '{{nme}}'",
            "no field `nme`|did you mean `name`?",
        ),
        ("idTemplate: '{{pin}}'", "is a secret"),
        ("idTemplate: '{{rule.days}}'", "is a list or a map"),
        (
            "idTemplate: '{{size}}', ignoredFields: [size]",
            "is ignored",
        ),
        (
            "metadataMapping: {name: name, nameValueTemplate: '{{name}}/{{value}}'}",
            "templates form a cycle",
        ),
        ("metadataMapping: {labels: name}", "is not a map of strings"),
        ("directives: [pin]", "metadata is public"),
        ("ignoredFields: [rule.0.days]", "a path has no indexes"),
        ("observedFields: [nope]", "`observedFields`"),
        ("locationality: regionl", "did you mean `regional`?"),
        ("storageVersion: v2", "is not served"),
        ("plural: Things", "not a valid plural"),
        ("version: ../v1", "not a valid version"),
        (
            "printerColumns: [{name: A, type: string, jsonPath: spec}]",
            "must start with a dot",
        ),
        (
            "hierarchicalReferences: [{type: project, key: projectRef}]",
            "is not the `key` of a top-level reference",
        ),
        (
            "containers: [{type: project, tfField: rule.days}]",
            "top-level scalar",
        ),
        (
            "fields: {rule.days: {immutable: true}}",
            "inside the list or map `rule`",
        ),
        ("fields: {any: {immutable: true}}", "CEL cannot see"),
        ("fields: {name: {pattern: '(?=a)'}}", "not RE2"),
        (
            "fields: {name: {format: url}}",
            "the formats of a string are",
        ),
        ("fields: {size: {pattern: a}}", "its type is number"),
        (
            "fields: {size: {minimum: 2, maximum: 1}}",
            "is above its `maximum`",
        ),
        (
            "fields: {size: {default: 5, maximum: 1}}",
            "outside the `maximum`",
        ),
        ("fields: {name: {enum: [1]}}", "is not of the type string"),
        ("fields: {pin: {default: x}}", "would be a secret in a CRD"),
        (
            "fields: {rule: {opaque: true}}",
            "holds the secret `rule.code`",
        ),
        ("fields: {rule: {listMapKeys: [code]}}", "cannot be a key"),
        ("fields: {name: {singleton: true}}", "is not an object"),
        ("fields: {arn: {required: true}}", "is an output"),
        (
            "fields: {size: {rename: name}}",
            "both take the name `name`",
        ),
        ("fields: {size: {removed: string}}", "still has the field"),
        ("resourceReferences: [{THING}]", "no `tfField`"),
        (
            "resourceReferences: [{tfField: pin, THING}]",
            "has no effect|is a secret",
        ),
        (
            "resourceReferences: [{tfField: arn, THING}]",
            "has no effect|is an output",
        ),
        (
            "resourceReferences: [{tfField: size, THING}], ignoredFields: [size]",
            "has no effect|is ignored",
        ),
        (
            "resourceReferences: [{tfField: size, THING}], directives: [size]",
            "has no effect|is not in the spec",
        ),
        (
            "resourceReferences: [{tfField: name, gvk: {group: demo.example.org, version: v1, kind: Thang}}]",
            "did you mean `Thing`?",
        ),
        (
            "resourceReferences: [{tfField: name, gvk: {group: demo.exmple.org, version: v1, kind: Thing}}]",
            "did you mean `demo.example.org`?",
        ),
        (
            "fields: {arn: {enum: [a]}}",
            "`enum` has no effect|is an output",
        ),
        (
            "fields: {arn: {default: a}}",
            "`default` has no effect|is an output",
        ),
        (
            "fields: {size: {immutable: true}}, directives: [size]",
            "`immutable` has no effect|is fed",
        ),
        (
            "fields: {size: {maximum: 1}}, ignoredFields: [size]",
            "`maximum` has no effect|is not in the API",
        ),
        (
            "fields: {name: {default: a}}, metadataMapping: {name: name}",
            "`default` has no effect",
        ),
        (
            "fields: {rule: {sensitive: true}, rule.days: {minimum: 1}}",
            "is inside a secret",
        ),
        (
            "fields: {rule.days: {default: 1}}, ignoredFields: [rule]",
            "has no item to go in",
        ),
        (
            "fields: {tags.a: {enum: [a]}}",
            "is a key of the map `tags`",
        ),
        (
            "fields: {rule: {immutable: true}}, resourceReferences: [{tfField: rule.days, THING}]",
            "holds references",
        ),
        ("directives: [arn]", "is an output"),
        (
            "containers: [{type: project, tfField: arn}]",
            "is not in the spec",
        ),
        ("timeouts: {create: 3h}", "has no timeout for create"),
        (
            "serverGeneratedIDField: arn, resourceID: {targetField: arn, valueTemplate: 'a/{{name}}'}",
            "no external name can be cut out",
        ),
        ("resourceReferences: [{tfField: name}]", "no complete `gvk`"),
        (
            "resourceReferences: [{tfField: name, THING}, {tfField: name, THING}]",
            "has two references",
        ),
        (
            "resourceReferences: [{tfField: name, key: aRef, THING}, {tfField: project, key: aRef, THING}]",
            "both take the name `aRef`",
        ),
        (
            "resourceReferences: [{tfField: name, THING, targetField: arm}]",
            "did you mean `arn`?",
        ),
        (
            "resourceReferences: [{tfField: name, THING, targetField: pin}]",
            "is a secret",
        ),
        (
            "resourceReferences: [{tfField: name, THING, valueTemplate: '{{nope}}'}]",
            "no field `nope`",
        ),
        (
            "resourceReferences: [{tfField: tags, THING}]",
            "cannot fill `tags`",
        ),
        (
            "resourceReferences: [{tfField: name, gvk: {group: demo.example.org, version: v9, kind: Thing}}]",
            "has no version v9",
        ),
        (
            "resourceReferences: [{tfField: name, key: a, types: [{key: b, THING}]}]",
            "cannot have `key` itself",
        ),
        (
            "resourceReferences: [{tfField: name, types: [{THING}]}]",
            "has no `key`",
        ),
        (
            "resourceReferences: [{tfField: name, types: [{key: a, jsonSchemaType: string, THING}]}]",
            "is a literal",
        ),
        ("idTemplate: '{{ name }}'", "looks like a placeholder"),
        ("idTemplate: 'a/${name}'", "looks like a placeholder"),
        ("idTemplate: 'a/{{my-name}}'", "looks like a placeholder"),
    ];
    for (keys, expected) in cases {
        let project = Project::thing(ATTRIBUTES, &keys.replace("THING", THING));
        project.generate().fails_with(&Vec::from_iter(
            expected.split('|').chain(["things.yaml:9:"]),
        ));
        assert!(!project.path("out").exists(), "{keys}");
    }
}

#[test]
fn doubtful_input_only_warns() {
    let cases = [
        (
            "autoGenerated: true, resourceReferences: [{tfField: name, gvk: {group: demo.example.org, version: v9, kind: Thing}}]",
            "has no version v9",
        ),
        ("ignoredFields: [name]", "requires `name`, which is ignored"),
        ("fields: {name: {readOnly: true}}", "read-only here"),
        (
            "resourceReferences: [{tfField: name, gvk: {group: demo.example.org, version: v1, kind: Gadget}}]",
            "is read as an untyped object",
        ),
        (
            "fields: {pin: {sensitive: true}}, SkipImport: true, ignoredFields: [rule], directives: null",
            "",
        ),
    ];
    for (keys, expected) in cases {
        let err = Project::thing(ATTRIBUTES, &keys.replace("THING", THING))
            .generate()
            .ok()
            .err;
        assert!(
            err.contains(expected) && err.contains("warning") != expected.is_empty(),
            "{keys}: {err}"
        );
    }
}

#[test]
fn entries_must_not_collide() {
    let cases = [
        (
            "- {name: a, kind: K}\n- {name: b, kind: K}",
            "no `locationality` tells them apart",
        ),
        (
            "- {name: a, kind: K, locationality: global}\n- {name: b, kind: K, locationality: global}",
            "no `locationality` tells them apart",
        ),
        (
            "- {name: a, kind: K, locationality: global}\n- {name: a, kind: K, locationality: zonal, version: v2}",
            "disagree on `version`",
        ),
        (
            "- {name: a, kind: K, locationality: global}\n- {name: b, kind: K, locationality: zonal}",
            "disagree on the type of `x`",
        ),
        (
            "- {name: a, kind: K}\n- {name: b, kind: KList}",
            "the name `KList`",
        ),
        (
            "- {name: a, kind: Setting}\n- {name: b, kind: Settings}",
            "the name `settings`",
        ),
        (
            "- {name: c, kind: K}",
            "`a1` and `a_1` both take the name `a1`",
        ),
        ("- {name: aa, kind: K}", "did you mean `a`?"),
        (
            "- {name: a, kind: Aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffff}",
            "over 59 characters",
        ),
    ];
    for (entries, expected) in cases {
        Project::new("{a: {x: optional string}, b: {x: optional bool}, c: {a_1: optional string, a1: optional string}}", entries).generate().fails_with(&[expected]);
    }
}

#[test]
fn config_connectors_groups_need_a_domain() {
    let project = Project::thing("force: optional bool", "directives: [force]");
    project.edit(
        "mappings/things.yaml",
        "demo.example.org",
        "demo.cnrm.cloud.google.com",
    );
    project.generate().ok();
    assert_eq!(project.crd("things")["spec"]["group"], "demo.example.org");
    project.edit("mappings/provider.yaml", "domain: example.org", "");
    project
        .generate()
        .fails_with(&["would replace Config Connector's"]);
}

#[test]
fn a_direct_entry_generates_nothing() {
    let project = Project::new(
        "{a: {x: optional string}}",
        "- {name: a, kind: A}\n- {name: not_in_the_schema, kind: B, direct: true}",
    );
    assert_contains(&project.generate().ok().err, &["Generated 1 kind "]);
}

#[test]
fn all_faults_come_in_one_run_in_every_format() {
    let project = Project::thing(ATTRIBUTES, "idTemplat: x, ignoredFields: [nope]");
    project.write(
        "mappings/more, too.yml",
        mapping("- {name: demo_gone, kind: Gone}"),
    );
    let run = |format| {
        project.run(&format!(
            "generate --mappings @mappings --out @out --message-format {format}"
        ))
    };
    run("human").fails_with(&[
        "9 |     - {name: demo_gone, kind: Gone}",
        "^^^^^^^^^",
        "stopped after 3 errors",
    ]);
    run("github").fails_with(&[
        "::error file=",
        "more%2C too.yml,line=9,col=14::the provider's schema",
        "%0Ahelp: ",
    ]);
    let faults = json_lines(&run("json").err);
    assert_eq!(
        Vec::from_iter(faults.iter().map(|fault| (
            fault["severity"].as_str().unwrap(),
            fault["line"].as_u64().unwrap()
        ))),
        [("error", 9); 3]
    );
}

#[test]
fn a_template_reads_nothing_of_an_opaque_field() {
    for path in ["cfg", "cfg.cfg"] {
        let keys = format!("idTemplate: '{{{{{path}}}}}', fields: {{cfg: {{opaque: true}}}}");
        let project = Project::thing("cfg: {_: single, cfg: optional string}", &keys);
        project.generate().fails_with(&["opaque field"]);
    }
}
