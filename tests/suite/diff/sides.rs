//! Finding the two sides: in Git, as plain folders, and not at all.

use std::process::Command;

use e2e::{Project, assert_contains, succeed};

const A: &str = "a: optional string";
const REMOVED: [&str; 1] = ["spec.forProvider.a: removed"];

/// Runs git commands, separated by `; `, in a folder of the project.
fn git(project: &Project, folder: &str, lines: &str) {
    for line in lines.split("; ") {
        succeed(
            Command::new("git")
                .args(["-c", "user.name=test", "-c", "user.email=test@example.org"])
                .args(["-c", "init.defaultBranch=main"])
                .args(line.split(' '))
                .current_dir(project.path(folder)),
        );
    }
}

fn committed() -> Project {
    let project = Project::thing(A, "").generated();
    git(&project, "", "init; add .; commit -m first");
    project
}

fn regenerate(project: &Project, attributes: &str) {
    project.set_thing(attributes, "");
    project.generate().ok();
}

#[test]
fn the_base_can_be_a_git_revision() {
    let project = committed();
    let diff = |base: &str| project.run(&format!("diff --base {base} --out @out"));
    assert_eq!(diff("HEAD").ok().out, "No API changes.\n");
    regenerate(&project, "");
    diff("HEAD").fails_with(&REMOVED);
    diff("nope").fails_with(&["there is no commit `nope`"]);
}

#[test]
fn a_folder_that_the_base_lacks_is_an_error() {
    let project = committed();
    regenerate(&project, "");
    git(&project, "", "mv out api");
    let diff = |rest: &str| project.run(&format!("diff --out @api --base {rest}"));
    diff("HEAD").fails_with(&["api is not in HEAD", "REF:PATH"]);
    diff("HEAD:out").fails_with(&REMOVED);
    assert_contains(&diff("HEAD --first").ok().out, &["kind added"]);
}

#[test]
fn a_branch_is_compared_where_it_was_left_and_a_tag_as_it_is() {
    let project = committed();
    git(&project, "", "branch behind");
    regenerate(&project, "a: optional string, b: optional string");
    git(
        &project,
        "",
        "commit -am second; tag release; checkout behind",
    );
    project.run("diff --base main --out @out").ok();
    project
        .run("diff --base release --out @out")
        .fails_with(&["spec.forProvider.b: removed"]);
}

#[test]
fn an_output_that_is_a_submodule_is_found() {
    let project = Project::thing(A, "").generated();
    git(&project, "out", "init; add .; commit -m first");
    git(
        &project,
        "",
        "init; submodule add ./out out; add .; commit -m first",
    );
    regenerate(&project, "");
    git(&project, "out", "commit -am second");
    project
        .run("diff --base HEAD --out @out")
        .fails_with(&REMOVED);
}

#[test]
fn the_base_is_found_from_a_hook_in_a_linked_worktree() {
    let project = committed();
    git(&project, "", "worktree add linked");
    project.set_thing("", "");
    project.run("--mappings @mappings --out @linked/out").ok();
    let output = Command::new(e2e::program("codegen"))
        .args(["diff", "--base", "HEAD", "--out", "out"])
        .env("GIT_DIR", project.path(".git/worktrees/linked"))
        .current_dir(project.path("linked"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_contains(&String::from_utf8_lossy(&output.stdout), &REMOVED);
}

#[test]
fn either_side_can_be_a_plain_folder_of_crds() {
    let project = Project::thing("a: required string", "").generated();
    let crd = project.output("crds", "_things.yaml");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}}";
    project.write("published/deep/all.yml", format!("{secret}\n---\n{crd}"));
    project.write("published/values.yaml", "{{ not YAML");
    for sides in [
        "@published @out",
        "@out @published",
        "@published/deep/all.yml @out",
    ] {
        assert_eq!(
            project.run(&format!("diff {sides}")).ok().out,
            "No API changes.\n"
        );
    }
    regenerate(&project, "");
    project.run("diff @published @out").fails_with(&REMOVED);
    project.write("published/again.yaml", crd);
    project
        .run("diff @published @out")
        .fails_with(&["is in both"]);
}

#[test]
fn an_old_side_that_cannot_be_understood_is_an_error() {
    const DESCRIPTOR: &str = "old/services/demo-things/descriptors/demo.example.org_things.json";
    const CRD: &str = "old/services/demo-things/crds/demo.example.org_things.yaml";
    let fails = |damage: &dyn Fn(&Project), message: &str| {
        let project = Project::thing(A, "").generated().kept_as_old();
        damage(&project);
        let run = project.run("diff @old @out").fails_with(&[message]);
        assert_eq!(run.out, "");
    };
    let remove = |project: &Project, path| std::fs::remove_file(project.path(path)).unwrap();
    fails(
        &|own| own.edit(DESCRIPTOR, "\"format\": 3", "\"format\": 99"),
        "format 99 is unknown",
    );
    fails(
        &|own| own.write(DESCRIPTOR, "{"),
        "cannot read the descriptor",
    );
    fails(&|own| own.write(CRD, ""), "holds no CRD");
    fails(&|own| remove(own, CRD), "which its .codegen-files lists");
    fails(
        &|own| remove(own, DESCRIPTOR),
        "which its .codegen-files lists",
    );
    fails(
        &|own| std::fs::remove_dir_all(own.path("old")).unwrap(),
        "cannot read",
    );

    let project = Project::thing(A, "").generated();
    project
        .run("diff @mappings @out")
        .fails_with(&["holds no CRD"]);
}

/// A folder `crds` that holds `Thing`'s CRD in `a.yaml`, and that CRD without its field.
fn plain_folder() -> (Project, String) {
    let project = Project::thing(A, "").generated();
    project.write("crds/a.yaml", project.output("crds", "things.yaml"));
    regenerate(&project, "");
    let without = project.output("crds", "things.yaml");
    (project, without)
}

#[test]
fn a_plain_folder_reads_the_same_from_git_as_from_disk() {
    let (project, without) = plain_folder();
    let crd = project.read("crds/a.yaml");
    project.write("real/a.yaml", format!("\u{feff}{crd}"));
    project.write("real/.old/b.yaml", crd.replace("hing", "rinket"));
    for folder in ["file", "folder"] {
        std::fs::create_dir(project.path(folder)).unwrap();
    }
    for (link, target) in [("file/a.yaml", "../real/a.yaml"), ("folder/all", "../real")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    git(&project, "", "init; add .; commit -m first");
    let diff = |folder| project.run(&format!("diff --base HEAD --out @{folder}"));
    let folders = ["real", "file", "folder"];
    for folder in folders {
        assert_eq!(diff(folder).ok().out, "No API changes.\n");
    }
    project.write("real/a.yaml", without);
    for folder in folders {
        diff(folder).fails_with(&REMOVED);
    }
}

#[test]
fn a_second_copy_of_a_crd_hides_no_break() {
    let (project, without) = plain_folder();
    project.write("twice/a.yaml", project.read("crds/a.yaml"));
    project.write("twice/b.yaml", without);
    project
        .run("diff @crds @twice")
        .fails_with(&["is in both a.yaml and b.yaml"]);
}
