//! Trees and acceptances that users have stored.
//!
//! Release 0.1.0 wrote `fixtures/format-1`: the tree from [`BEFORE`], and the sentences of its
//! `diff` against [`AFTER`]. `fixtures/accepted-format-2.yaml` holds the keys of the same changes.

use e2e::{Project, assert_contains, repository};

use super::report;

const BEFORE: [&str; 2] = [
    "name: required string, size: optional number, tier: optional string, zone: optional string, \
     owner: required string, mode: required string, gone: optional bool, flag: optional bool, \
     old_name: optional string, pin: optional sensitive string, note: optional string, \
     force: optional bool, project: optional string, url: computed string, fixed: optional string, \
     disk: {_: list max=1, kind: required string, speed: optional number}, \
     rule: {_: list, days: optional number, label: optional string}",
    "idTemplate: '{{url}}', directives: [force], containers: [{type: project, tfField: project}], \
     validations: [{rule: 'has(self.forProvider.size)'}], \
     resourceReferences: [{tfField: owner, gvk: {group: demo.example.org, version: v1, kind: Thing}}], \
     fields: {size: {maximum: 9}, tier: {enum: [a, b]}, zone: {immutable: true}, mode: {default: m}, \
     disk.speed: {default: 3}, disk.kind: {immutable: true}}",
];
const AFTER: [&str; 2] = [
    "name: required string, size: optional number, tier: optional string, zone: required string, \
     owner: required string, mode: required string, flag: optional string, fresh: required string, \
     old_name: optional string, pin: optional string, note: optional sensitive string, \
     force: optional bool, project: optional string, url: computed string, fixed: optional string, \
     disk: {_: list max=1, kind: required string, speed: optional number}, \
     rule: {_: list, days: required number, label: optional string}",
    "idTemplate: 'x/{{url}}', directives: [force], containers: [{type: folder, tfField: project}], \
     validations: [{rule: 'has(self.forProvider.tier)'}], skipImport: true, \
     resourceReferences: [{tfField: owner, gvk: {group: demo.example.org, version: v1, kind: Thing}, targetField: url}], \
     fields: {size: {maximum: 8}, tier: {enum: [a]}, zone: {immutable: true}, mode: {default: other}, \
     disk.kind: {immutable: true}, rule.label: {default: x}, old_name: {rename: newName}, \
     fixed: {immutable: true}, pin: {sensitive: false}}",
];

fn against_format_1([attributes, keys]: [&str; 2], options: &str) -> e2e::Run {
    let old = repository("tests/fixtures/format-1");
    let project = Project::thing(attributes, keys).generated();
    project.run(&format!("diff {} @out {options}", old.display()))
}

#[test]
fn a_tree_of_format_1_shows_no_change_against_the_same_mappings() {
    let run = against_format_1(BEFORE, "--format json").ok();
    assert_eq!(e2e::yaml(&run.out)["changes"], serde_json::json!([]));
}

#[test]
fn stored_acceptances_still_match() {
    for file in ["format-1/accepted-changes.yaml", "accepted-format-2.yaml"] {
        let file = repository("tests/fixtures").join(file);
        let run = against_format_1(AFTER, &format!("--accept {}", file.display())).ok();
        let entries = e2e::read(&file).matches("reason:").count();
        assert_eq!(
            run.out.matches("accepted: ").count(),
            entries,
            "{}",
            run.out
        );
    }
}

#[test]
fn drafted_acceptances_need_only_reasons_and_do_not_depend_on_the_wording() {
    let project = Project::thing(BEFORE[0], BEFORE[1]).kept_as_old();
    project.set_thing(AFTER[0], AFTER[1]);
    let count = &report(&project)["notAccepted"];
    let draft = project.run("diff @old @out --format acceptances").out;
    let diff = |text: String| {
        project.write("accepted.yaml", text);
        project.run("diff @old @out --accept @accepted.yaml")
    };
    diff(draft.clone()).fails_with(&["`reason` is missing"]);
    let filled = draft.replace("reason:", "reason: Agreed.");
    let out = diff(filled.replace("change: \"", "change: \"in other words "))
        .ok()
        .out;
    assert_eq!(*count, out.matches("accepted: Agreed.").count());

    assert_contains(&filled, &["\"to\":8"]);
    diff(filled.replace("\"to\":8", "\"to\":7")).fails_with(&["1 not accepted"]);
    diff(filled.replace("format: 2", "format: 3")).fails_with(&["format 3 is newer"]);
}
