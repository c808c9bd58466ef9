//! The Crossplane package of a whole provider.

use std::process::Command;

use e2e::{Project, succeed};

use crate::corpus;

/// Crossplane reads no more of a package's `package.yaml`.
const LIMIT: usize = 200 << 20;

#[test]
#[ignore = "corpus"]
fn the_package_of_all_aws_kinds_is_within_crossplane_s_limit() {
    let project = Project::empty();
    for (path, bytes) in e2e::project::tree(&corpus("upjet-aws/mappings")) {
        project.write(&format!("mappings/{path}"), bytes);
    }
    project.edit(
        "mappings/provider.yaml",
        "\nscope:",
        "\ncontroller: {}\nscope:",
    );
    let script = project.path("out/package/assemble.sh");
    project.generate().ok();
    let package = succeed(Command::new("sh").arg(script)).0;

    let crds = package
        .matches("\nkind: CustomResourceDefinition\n")
        .count();
    let share = 100 * package.len() / LIMIT;
    println!(
        "package.yaml has {crds} CRDs in {} bytes, {share}% of the limit",
        package.len()
    );
    // The configuration and its usage come on top.
    assert_eq!(crds, 1017 + 2);
    assert!(package.len() < LIMIT);
}
