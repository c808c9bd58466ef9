//! The one writer, and `--check`.

use std::fs;

use e2e::{Project, assert_contains};

const CHECK: &str = "--check --mappings @mappings --out @out";
const MODULE: &str = "out/services/demo-things/src/v1/a.rs";
const CRD: &str = "out/services/demo-things/crds/demo.example.org_as.yaml";
const RESOURCES: &str = "{a: {x: optional string}, b: {x: optional string}}";
const ONE: &str = "- {name: a, kind: A}";
const TWO: &str = "- {name: b, kind: B}\n- {name: a, kind: A}";

#[test]
fn check_names_what_is_wrong_and_generate_repairs_it() {
    let project = Project::new(RESOURCES, ONE).generated();
    let clean = project.tree("out");
    project.run(CHECK).ok();
    project.set(RESOURCES, TWO);
    project.generate().ok();
    project.set(RESOURCES, ONE);
    project.write(CRD, "<<<<<<< ours\na: 1\n=======\nb: 2\n>>>>>>> theirs\n");
    fs::remove_file(project.path(MODULE)).unwrap();
    project.write("out/.codegen-staging/services/half", "left by a killed run");

    let damaged = project.tree("out");
    let run = project.run(CHECK).fails_with(&["out of date"]);
    for (state, file) in [
        ("stale", "_as.yaml"),
        ("missing", "a.rs"),
        ("left over", "b.rs"),
    ] {
        assert!(
            run.out
                .lines()
                .any(|line| line.starts_with(state) && line.ends_with(file)),
            "{}",
            run.out
        );
    }
    assert!(project.tree("out") == damaged);
    assert!(project.generated().tree("out") == clean);
}

#[test]
fn a_second_run_touches_nothing_and_a_new_kind_only_its_files_and_the_indexes() {
    let project = Project::new(RESOURCES, ONE).generated();
    let stamp = || {
        fs::metadata(project.path(MODULE))
            .unwrap()
            .modified()
            .unwrap()
    };
    let (before, written) = (project.tree("out"), stamp());
    assert_contains(&project.generate().ok().err, &["0 files written"]);
    project.set(RESOURCES, TWO);
    assert_contains(&project.generate().ok().err, &["0 breaking", "1 safe"]);
    let after = project.tree("out");
    let changed = Vec::from_iter(before.keys().filter(|path| before[*path] != after[*path]));
    assert_eq!(
        changed,
        [
            ".codegen-files",
            "services/demo-things/README.md",
            "services/demo-things/src/lib.rs"
        ]
    );
    assert_eq!((after.len() - before.len(), stamp()), (5, written));
}

#[test]
fn other_peoples_files_are_never_lost() {
    let project = Project::new(RESOURCES, TWO);
    project.write("out/Cargo.toml", "mine");
    project.generate().fails_with(&["Cargo.toml is in the way"]);
    assert_eq!(project.tree("out").len(), 1);

    fs::rename(
        project.path("out/Cargo.toml"),
        project.path("out/notes.txt"),
    )
    .unwrap();
    project.generate().ok();
    project.write("out/services/demo-things/crds/copy.yaml", project.read(CRD));
    project.write("out/services/demo-things/src/mine.rs", "mine");
    project.write(
        "out/.codegen-files",
        "notes.txt\n../mappings/provider.yaml\nservices/demo-things/src/mine.rs\n",
    );
    project.set(RESOURCES, "");
    assert_contains(
        &project.generate().ok().err,
        &["copy.yaml is a copy of a generated file"],
    );
    assert_eq!(
        Vec::from_iter(project.tree("out/services").into_keys()),
        ["demo-things/crds/copy.yaml", "demo-things/src/mine.rs"]
    );
    assert_eq!(project.read("out/notes.txt"), "mine");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_output() {
    let project = Project::new(RESOURCES, ONE);
    project.write("elsewhere/keep", "");
    project.write("out/keep", "");
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("out/services")).unwrap();
    project.generate().fails_with(&["services is in the way"]);
    assert_eq!(project.tree("elsewhere").len(), 1);
}

#[test]
fn a_failed_run_changes_nothing() {
    let project = Project::new(RESOURCES, TWO).generated();
    let before = project.tree("out");
    project.set(RESOURCES, "- {name: gone, kind: A}");
    project.generate().fails_with(&["gone"]);
    assert!(project.tree("out") == before);
}

#[test]
fn the_order_of_files_and_entries_does_not_matter() {
    let together = Project::new(RESOURCES, TWO).generated();
    let apart = Project::new(RESOURCES, ONE);
    apart.write(
        "mappings/z/last.yml",
        e2e::project::mapping("- {name: b, kind: B}"),
    );
    assert!(apart.generated().tree("out") == together.tree("out"));
}

#[test]
fn templates_can_be_replaced() {
    let project = Project::new(RESOURCES, ONE);
    let generate = || project.run("--mappings @mappings --out @out --templates @own");
    project.write("own/header.hbs", "Our licence.");
    generate().ok();
    assert_contains(&project.read(MODULE), &["// Our licence."]);
    assert_contains(&project.read("out/Cargo.toml"), &["# Our licence."]);
    project.write("own/kind.md.hbs", "{{nope}}");
    generate().fails_with(&["kind.md.hbs failed", "nope"]);
    project.write("own/heeder.hbs", "");
    generate().fails_with(&["did you mean `header`?"]);
}

#[test]
fn pages_show_fields_and_references() {
    let project = Project::awkward().generated();
    assert_contains(
        &project.output("docs", "_proses.md"),
        &[r"\<b>bold\</b>", r"\| a \| b \|"],
    );
    assert_contains(
        &project.output("demo-things", "README.md"),
        &[
            "```mermaid",
            r#"Option -->|"target"| Gadget_odd_example_org"#,
        ],
    );
}
