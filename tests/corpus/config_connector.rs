//! Google's own ServiceMappings.

use std::path::Path;

use e2e::{Project, json_lines, read};

use crate::{corpus, examples, generated, install_check};

#[test]
#[ignore = "corpus"]
fn the_mappings_give_176_kinds_that_install() {
    let project = generated("config-connector");
    let examples = examples(&project);
    assert_eq!(examples.len(), 176);
    install_check(&project, &examples, &[]);
}

#[test]
#[ignore = "corpus"]
fn each_fault_of_the_verbatim_mappings_is_reported_at_its_line() {
    let project = Project::empty();
    let run = project
        .run(&format!(
            "--message-format json --mappings {} --out @out",
            corpus("config-connector/verbatim").display()
        ))
        .fails_with(&[]);
    assert!(!project.path("out").exists());
    let mut errors = json_lines(&run.err);
    errors.retain(|diagnostic| diagnostic["severity"] == "error");
    for fault in read(&corpus("config-connector/verbatim-faults.txt")).lines() {
        let [file, resource, key, subject] = Vec::from_iter(fault.split('\t'))[..] else {
            panic!("{fault}")
        };
        let found = errors.iter().position(|error| {
            let (path, message) = (
                Path::new(error["file"].as_str().unwrap()),
                error["message"].as_str().unwrap(),
            );
            let line = || {
                read(path)
                    .lines()
                    .nth(error["line"].as_u64().unwrap() as usize - 1)
                    .unwrap()
                    .to_owned()
            };
            path.ends_with(file)
                && message.contains(&format!("`{subject}`"))
                && (message.contains(resource) || key == "iamConfig")
                && line().contains(subject)
        });
        errors.remove(found.unwrap_or_else(|| panic!("not reported: {fault}")));
    }
}
