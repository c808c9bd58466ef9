//! The commands and the workflow in the docs work as they are written.

use std::process::Command;

use e2e::api_server::ApiServer;
use e2e::{Project, assert_contains, program, read, repository, succeed};

/// A page that fails half way must not leave its provider running.
const END_JOBS: &str = "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT";

/// Each package starts from this repository's versions, which other tests have compiled already.
const SHARE_VERSIONS: &str = r#"trap 'for package in . generated/provider; do
    if [ -f $package/Cargo.toml ] && [ ! -f $package/Cargo.lock ]; then cp "$LOCK_FILE" $package; fi
done' DEBUG"#;

pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let page = read(&repository(page));
    page.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```\n").next().unwrap().into())
        .collect()
}

/// Runs the `$` lines of a page's `console` blocks in one shell. Together they must print the other lines.
pub fn check_sessions(page: &str, shell: &mut Command) {
    let sessions = blocks(page, "console").concat();
    let (commands, printed): (Vec<_>, Vec<_>) =
        sessions.lines().partition(|it| it.starts_with("$ "));
    let script: Vec<_> = commands.iter().map(|it| &it[2..]).collect();
    let output = shell.args(["-c", &script.join("\n")]).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(Vec::from_iter(out.lines()), printed, "{error}");
}

#[test]
#[ignore = "live"]
fn the_tutorial_leads_to_a_ready_resource() {
    assert_contains(
        &follow("docs/tutorial.md"),
        &[
            "terraformType: random_pet",
            "created rex with 3 words",
            "rex condition met",
        ],
    );
}

#[test]
#[ignore = "live"]
fn the_tutorial_of_the_first_release_leads_to_a_typed_call() {
    assert_contains(
        &follow("tests/fixtures/first-tutorial.md"),
        &["terraformType: random_pet", "created rex with 3 words"],
    );
}

/// Runs the commands of a page against a new API server, and gives what they print.
fn follow(page: &str) -> String {
    let _guard = e2e::built::PROGRAM_NAMES.lock();
    let server = ApiServer::start();
    let project = Project::empty();
    project.write(
        "tofurc",
        format!(
            "provider_installation {{\n filesystem_mirror {{\n path = {:?}\n }}\n}}\n",
            e2e::tofu::plugin_dir()
        ),
    );
    let cargo = e2e::built::cargo(&project.path(""));
    let mut shell = Command::new("bash");
    shell
        .args([
            "-euc",
            &format!(
                "{END_JOBS}\n{SHARE_VERSIONS}\n{}",
                blocks(page, "sh").concat()
            ),
        ])
        .current_dir(project.path(""));
    shell.envs(
        cargo
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    shell.env(
        "PATH",
        format!(
            "{}:{}",
            program("").display(),
            std::env::var("PATH").unwrap()
        ),
    );
    shell
        .env_remove("K8S_OPENAPI_ENABLED_VERSION")
        .env("LOCK_FILE", repository("Cargo.lock"))
        .env("METRICS_BIND_ADDRESS", "127.0.0.1:0")
        .env("HEALTH_PROBE_BIND_ADDRESS", "127.0.0.1:0")
        .env("KUBECONFIG", server.kubeconfig())
        .env("TF_CLI_CONFIG_FILE", project.path("tofurc"));
    succeed(&mut shell).0
}

#[test]
#[ignore = "live"]
fn the_workflows_pass_actionlint() {
    let project = Project::empty();
    for page in ["docs/gitops.md", "docs/reviewing.md"] {
        let workflow = blocks(page, "yaml")
            .into_iter()
            .find(|block| block.contains("jobs:"));
        project.write("api.yaml", workflow.unwrap());
        succeed(Command::new("actionlint").arg(project.path("api.yaml")));
    }
}
