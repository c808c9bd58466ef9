//! The library, as an xtask uses it.

use codegen::Generator;
use e2e::{Project, assert_contains};

#[test]
fn an_xtask_writes_and_checks_what_the_command_does() {
    let project = Project::thing("x: optional string", "").generated();
    let output = Generator::new(project.path("mappings")).generate().unwrap();
    assert_eq!(output.to_string(), "1 kind in 1 service");

    let missing = output.check(project.path("own")).unwrap_err();
    assert_contains(
        &missing.to_string(),
        &["is out of date", "missing: ", "Cargo.toml"],
    );
    assert!(!project.path("own").exists());

    output.write_to(project.path("own")).unwrap();
    output.check(project.path("own")).unwrap();
    assert!(project.tree("own") == project.tree("out"));
}

#[test]
fn an_error_has_every_fault_and_a_success_its_warnings() {
    let project = Project::new(
        "{a: {x: optional string}}",
        "- {name: b, kind: B}\n- {name: c, kind: C}",
    );
    let generator = Generator::new(project.path("mappings"));
    let error = generator.generate().unwrap_err();
    assert_eq!(error.messages().count(), 2);
    assert_contains(
        &format!("{error:?}"),
        &["things.yaml:9:", "things.yaml:10:"],
    );
    assert!(!error.to_string().contains('\x1b'));

    project.write("mappings/things.yaml", "");
    let warnings: String = generator.generate().unwrap().warnings().collect();
    assert_contains(&warnings, &["things.yaml is empty"]);
}
