//! The checked-in crate.

use e2e::built::{cargo, consumer};
use e2e::succeed;

#[test]
fn the_checked_in_output_is_current() {
    let [mappings, out] =
        ["mappings", "generated"].map(|folder| e2e::repository(folder).display().to_string());
    assert!(
        !e2e::codegen(&["--check", "--mappings", &mappings, "--out", &out])
            .ok()
            .err
            .contains("warning")
    );
}

#[test]
fn programs_of_today_and_of_the_first_release_use_it() {
    succeed(&mut consumer("test --test typed --test first_release"));
}

#[test]
fn the_readmes_command_brings_it_back_once_it_is_deleted() {
    let (project, _guard) = e2e::checkout::copy();
    let before = project.tree("checkout/generated");
    std::fs::remove_dir_all(project.path("checkout/generated")).unwrap();

    let readme = project.read("checkout/README.md");
    let line = readme
        .lines()
        .find_map(|line| line.strip_prefix("cargo run"));
    let arguments = line.unwrap().split('#').next().unwrap().split_whitespace();
    succeed(cargo(&project.path("checkout")).arg("run").args(arguments));
    let after = project.tree("checkout/generated");
    // A build inside the folder leaves a lock file, which is not ours.
    let mut ours = before
        .iter()
        .filter(|(path, _)| !path.ends_with("Cargo.lock"));
    assert!(ours.all(|(path, text)| after.get(path) == Some(text)));
}
