//! The generator, installed as its users install it, and run away from any checkout.

use std::process::Command;

use e2e::built::cargo;
use e2e::{Project, checkout, read, repository, succeed};

/// Installs from a source, deletes every source, and takes a provider from its schema to a crate.
fn install_and_use(project: &Project, source: &[&str]) {
    let options = [
        "install",
        "--quiet",
        "--debug",
        "--locked",
        "--root",
        "installed",
    ];
    succeed(cargo(&project.path("")).args(options).args(source));
    std::fs::remove_dir_all(project.path("checkout")).unwrap();

    let user = Project::empty();
    user.write("tls.json", read(&repository("mappings/tls/schema.json")));
    for line in [
        "init --schema tls.json --name tls",
        "generate",
        "generate --check",
    ] {
        let mut codegen = Command::new(project.path("installed/bin/codegen"));
        succeed(codegen.args(line.split(' ')).current_dir(user.path("")));
    }
    user.write("generated/Cargo.lock", read(&repository("Cargo.lock")));
    let (_, warnings) = succeed(cargo(&user.path("generated")).args(["check", "--quiet"]));
    assert_eq!(warnings, "");
}

#[test]
#[ignore = "live"]
fn it_installs_from_a_built_package() {
    let (project, _guard) = checkout::copy();
    let line = "package --quiet --package codegen --no-verify --target-dir packed";
    succeed(cargo(&project.path("checkout")).args(line.split(' ')));
    let name = concat!("codegen-", env!("CARGO_PKG_VERSION"));
    let archive = format!("checkout/packed/package/{name}.crate");
    succeed(
        Command::new("tar")
            .args(["xzf", &archive])
            .current_dir(project.path("")),
    );
    // Unpacked where the checkout was, so that it can find nothing else and is deleted in turn.
    std::fs::remove_dir_all(project.path("checkout")).unwrap();
    std::fs::rename(project.path(name), project.path("checkout")).unwrap();
    install_and_use(&project, &["--path", "checkout"]);
}

#[test]
#[ignore = "live"]
fn it_installs_from_a_git_url() {
    let (project, _guard) = checkout::copy();
    let commit = "-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit --quiet -m copy";
    for line in ["init --quiet", "add --all", commit] {
        succeed(
            Command::new("git")
                .args(line.split(' '))
                .current_dir(project.path("checkout")),
        );
    }
    let url = format!("file://{}", project.path("checkout").display());
    install_and_use(&project, &["--git", &url, "codegen"]);
}
