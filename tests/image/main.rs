//! The image of the checked-in provider, built from its Dockerfile and run. Use `tests/image/run`.

mod buildah;
mod pod;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use buildah::Buildah;
use e2e::api_server::{ApiServer, Process, eventually};
use e2e::running::Http;
use e2e::{assert_contains, read, repository, succeed};
use pod::Pod;
use serde_json::json;

const NAME: &str = "provider-random";
const DOCKERFILE: &str = "provider/Dockerfile";
const PLUGIN: &str = "registry.terraform.io/hashicorp/random";

#[test]
#[ignore = "needs tests/image/run"]
fn the_image_makes_an_object_ready() {
    let links = succeed(Command::new("ip").args(["-o", "link", "show", "up"])).0;
    assert_eq!(links.lines().count(), 1, "run this through tests/image/run");

    let buildah = Buildah::new();
    let out = copy(&repository("generated"), &buildah.folder.join("out"));
    let installed = Path::new(&e2e::tofu::plugin_dir()).join(PLUGIN);
    let plugins = buildah.folder.join("plugins");
    copy(&installed, &plugins.join(PLUGIN));

    _ = fs::remove_file(out.join("provider/Cargo.lock"));
    let unlocked = buildah.build(&out, DOCKERFILE, &plugins, NAME);
    assert_contains(&unlocked.unwrap_err(), &["cargo generate-lockfile"]);
    lock_and_vendor(&out, &buildah.folder.join("vendor"));
    check_context(&buildah, &out, &plugins);
    buildah.build(&out, DOCKERFILE, &plugins, NAME).unwrap();

    // A plugin cache leaves links, which point nowhere inside an image.
    let linked = buildah.folder.join("linked");
    fs::create_dir_all(linked.join(PLUGIN).parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(&installed, linked.join(PLUGIN)).unwrap();
    let dangling = buildah.build(&out, DOCKERFILE, &linked, "dangling");
    assert_contains(&dangling.unwrap_err(), &["no unpacked binary", "cp -RL"]);

    run(&buildah, &out);
}

/// Follows links.
fn copy(from: &Path, to: &Path) -> PathBuf {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    succeed(Command::new("cp").arg("-RL").args([from, to]));
    to.into()
}

/// Starts from this repository's versions, whose crates have been fetched.
fn lock_and_vendor(out: &Path, vendor: &Path) {
    fs::copy(repository("Cargo.lock"), out.join("provider/Cargo.lock")).unwrap();
    let mut cargo = e2e::built::cargo(&out.join("provider"));
    succeed(cargo.args(["vendor", "--offline", "--quiet"]).arg(vendor));
}

/// What a build has left in the output, and the services' Rust and pages, stay out of the context.
fn check_context(buildah: &Buildah, out: &Path, plugins: &Path) {
    for left in ["provider/target/large", "support/target/large"] {
        fs::create_dir_all(out.join(left).parent().unwrap()).unwrap();
        fs::write(out.join(left), "").unwrap();
    }
    fs::write(out.join("provider/Context"), "FROM scratch\nCOPY . /\n").unwrap();
    let ignored = out.join(format!("{DOCKERFILE}.dockerignore"));
    fs::copy(ignored, out.join("provider/Context.dockerignore")).unwrap();
    let built = buildah.build(out, "provider/Context", plugins, "context");
    built.unwrap();

    let context = e2e::project::tree(&buildah.unpack("context"));
    let is_unneeded = |path: &&String| {
        let is_data = path.contains("/crds/") || path.contains("/descriptors/");
        path.contains("target/") || path.starts_with("services/") && !is_data
    };
    assert_eq!(context.keys().find(is_unneeded), None);
    assert!(context.contains_key("provider/Cargo.lock"));
    assert!(context.keys().any(|path| path.ends_with("_pets.yaml")));
    let bytes: usize = context.values().map(Vec::len).sum();
    println!("the context has {} files and {bytes} bytes", context.len());
}

fn run(buildah: &Buildah, out: &Path) {
    let root = buildah.unpack(NAME);
    let package = succeed(Command::new("sh").arg(out.join("package/assemble.sh"))).0;
    assert_eq!(read(&root.join("package.yaml")), package);

    let server = ApiServer::start();
    let kubectl = |line: &str, input: &str| server.kubectl(line, input);
    kubectl(&format!("apply -k {}", out.join("deploy").display()), "").unwrap();
    let deployment = server.json(&format!("get -n {NAME} deployment/{NAME}"), "");
    let mut pod = Pod::new(root, &buildah.settings(NAME), &deployment.unwrap(), &server);

    let version = succeed(&mut pod.command(&[&pod.program[0], "--version"])).0;
    let generator = concat!("codegen ", env!("CARGO_PKG_VERSION"));
    assert_contains(&version, &[NAME, generator]);
    let inspection = "id -un; touch /tmp/a; touch /var/tmp/a 2>&1 || true";
    let said = succeed(&mut pod.command(&["sh", "-ec", inspection])).0;
    assert_contains(&said, &["provider\n", "Read-only file system"]);

    // The second user is such as OpenShift assigns.
    for (name, user) in [
        ("a", pod.user.clone()),
        ("b", ["1000620000".into(), "0".into()]),
    ] {
        pod.user = user;
        let log = buildah.folder.join(format!("{name}.log"));
        let provider = Process::start(&mut pod.command(&pod.program), &log);
        let with_log = |error: String| format!("{error}\n{}", read(&log));
        let health = Http::new("http://127.0.0.1:8081", &[]);
        eventually(|| health.get("/readyz").map_err(with_log));
        eventually(|| kubectl("apply -f -", &objects(name)).map_err(with_log));
        let wait = format!("wait --for=condition=Ready --timeout=5s integer/{name}");
        eventually(|| kubectl(&wait, "").map_err(with_log));
        let integer = server.json(&format!("get integer/{name}"), "").unwrap();
        assert_eq!(integer["status"]["atProvider"]["result"], 7);
        kubectl(&format!("delete --timeout=60s integer/{name}"), "").unwrap();
        println!(
            "as user {}, an object became Ready and was deleted",
            pod.user[0]
        );
        // The provider is killed, and the next need not wait for its Lease to lapse.
        drop(provider);
        kubectl(&format!("delete -n {NAME} leases --all"), "").unwrap();
    }
}

fn objects(name: &str) -> String {
    let configuration = json!({
        "apiVersion": "random.example.org/v1beta1",
        "kind": "ClusterProviderConfig",
        "metadata": { "name": "default" },
        "spec": {},
    });
    let integer = json!({
        "apiVersion": "random.example.org/v1alpha1",
        "kind": "Integer",
        "metadata": { "name": name },
        "spec": { "forProvider": { "min": 7, "max": 7 } },
    });
    format!("{configuration}\n{integer}")
}
