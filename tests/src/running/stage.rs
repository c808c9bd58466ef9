//! A cluster in which a generated provider is deployed, and the replicas that run against it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::http::RUNTIME;
use super::servers::{is_root, isolated, reachable};
use super::{Gateway, Generated, Http, Space};
use crate::api_server::{ApiServer, Process, eventually};
use crate::tofu::plugin_dir;
use crate::{json_lines, read, succeed};

/// What the provider's service account may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rights {
    Generated,
    /// What Crossplane grants every provider.
    Crossplane,
}

pub struct Stage {
    pub generated: &'static Generated,
    pub server: ApiServer,
    /// As an administrator.
    pub api: Http,
    /// The provider's way to the API server, as its service account.
    pub gateway: Gateway,
    folder: TempDir,
    replicas: AtomicUsize,
    planner: OnceLock<PathBuf>,
}

/// A running provider, which is killed when dropped.
pub struct Replica {
    child: Process,
    log: PathBuf,
}

impl Stage {
    pub fn new(generated: &'static Generated, rights: Rights) -> Self {
        let server = ApiServer::start();
        let name = &generated.name;
        let deploy = generated.out.join("deploy").display().to_string();
        server.kubectl(&format!("apply -k {deploy}"), "").unwrap();
        if rights == Rights::Crossplane {
            server
                .kubectl(
                    &format!("delete -n {name} role/{name} clusterrole/{name}"),
                    "",
                )
                .unwrap();
            server
                .kubectl("create -f -", &crossplane_role(generated).to_string())
                .unwrap();
        }
        let folder = crate::reaper::folder();
        let mut kubeconfig = kubeconfig_of(&server, name, name);
        fs::write(folder.path().join("direct"), kubeconfig.to_string()).unwrap();

        let gateway = Gateway::to(client_of(&folder.path().join("direct")));
        kubeconfig["users"][0]["user"] = json!({});
        kubeconfig["clusters"][0]["cluster"] = json!({ "server": gateway.url });
        fs::write(folder.path().join("gateway"), kubeconfig.to_string()).unwrap();
        let stage = Self {
            generated,
            api: client_of(&server.kubeconfig()),
            server,
            gateway,
            folder,
            replicas: AtomicUsize::new(0),
            planner: OnceLock::new(),
        };
        let account = client_of(&stage.direct_kubeconfig());
        eventually(|| account.get("/api/v1/secrets?limit=1"));
        stage
    }

    /// The service account's, without the gateway.
    pub fn direct_kubeconfig(&self) -> PathBuf {
        self.folder.path().join("direct")
    }

    /// A provider's command with no arguments, and the variables that a pod would have.
    pub fn command(&self, binary: &Path) -> Command {
        let mut command = isolated(binary, self.folder.path());
        command
            .env("KUBECONFIG", self.folder.path().join("gateway"))
            .env("PLUGIN_DIR", plugin_dir())
            .env("POD_NAMESPACE", &self.generated.name)
            .env("METRICS_BIND_ADDRESS", "127.0.0.1:0")
            .env("HEALTH_PROBE_BIND_ADDRESS", "127.0.0.1:0");
        command
    }

    /// An administrator's shell, with `provider` on its path.
    pub fn shell(&self) -> Command {
        let mut shell = self.command("bash".as_ref());
        let folder = self.generated.binary.parent().unwrap().display();
        shell.env(
            "PATH",
            format!("{folder}:{}", std::env::var("PATH").unwrap()),
        );
        shell.env("KUBECONFIG", self.server.kubeconfig());
        shell
    }

    /// `provider plan`, with no rights but those of the generated role for it.
    pub fn plan_command(&self) -> Command {
        let mut command = self.reading_command();
        command.arg("plan");
        command
    }

    /// The provider's binary, with those rights.
    pub fn reading_command(&self) -> Command {
        let kubeconfig = self.planner.get_or_init(|| {
            let (name, path) = (&self.generated.name, self.folder.path().join("planner"));
            let role = self.generated.out.join("deploy/plan-rbac.yaml");
            self.server
                .kubectl(&format!("apply -f {}", role.display()), "")
                .unwrap();
            fs::write(
                &path,
                kubeconfig_of(&self.server, name, &format!("{name}-plan")).to_string(),
            )
            .unwrap();
            eventually(|| {
                client_of(&path).get(&format!("/api/v1/namespaces/{name}/secrets?limit=1"))
            });
            path
        });
        let mut command = self.command(&self.generated.binary);
        command
            .env("KUBECONFIG", kubeconfig)
            .env_remove("POD_NAMESPACE");
        command
    }

    /// The same as a user who owns no file and has no home. Only root can be another user.
    pub fn command_as(&self, user: u32) -> Command {
        let folder = self.folder.path();
        fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = self.command(&reachable(&self.generated.binary, folder));
        command
            .env("PLUGIN_DIR", reachable(plugin_dir().as_ref(), folder))
            .env("HOME", "/");
        if is_root() {
            command.uid(user).gid(user);
        }
        command
    }

    /// Starts the provider with these further flags, and waits until it reconciles.
    pub fn start(&self, flags: &str) -> Replica {
        let mut command = self.command(&self.generated.binary);
        let replica = self.spawn(
            command
                .args(["--install-crds", "--debug"])
                .args(flags.split_whitespace()),
        );
        replica.logs("reconciling");
        replica
    }

    pub fn spawn(&self, command: &mut Command) -> Replica {
        let number = self.replicas.fetch_add(1, Ordering::Relaxed);
        let log = self.folder.path().join(format!("{number}.log"));
        let child = command
            .stderr(fs::File::create(&log).unwrap())
            .spawn()
            .unwrap();
        Replica {
            child: Process::of(child),
            log,
        }
    }

    /// Applies manifests, and waits for their kinds to be served.
    #[track_caller]
    pub fn apply(&self, manifests: &str) {
        eventually(|| self.server.kubectl("apply --server-side -f -", manifests));
    }

    /// A new namespace.
    pub fn space(&self, name: &str) -> Space<'_> {
        let namespace = json!({ "metadata": { "name": name } });
        self.api
            .send("POST", "/api/v1/namespaces", &namespace)
            .unwrap();

        Space {
            stage: self,
            name: name.into(),
        }
    }

    /// The Secrets that hold state.
    pub fn records(&self) -> Vec<Value> {
        let namespace = &self.generated.name;
        self.api.items(&format!(
            "/api/v1/namespaces/{namespace}/secrets?fieldSelector=type%3Dprovider.codegen/state"
        ))
    }

    /// Of every replica that has run.
    pub fn logs(&self) -> String {
        let numbers = 0..self.replicas.load(Ordering::Relaxed);
        let log = |number| fs::read_to_string(self.folder.path().join(format!("{number}.log")));
        numbers.flat_map(log).collect()
    }

    /// No secret, each of which has the marker, shows in an object, an event, a metric or a log.
    #[track_caller]
    pub fn assert_no_leak(&self, replica: &Replica) {
        let kinds = self.generated.kinds().iter().map(|kind| kind.path_of_all());
        // A kind of a service that the replica does not run has no CRD.
        let list = |path: String| match self.api.get(&path) {
            Err(error) if error.contains("404") => None,
            list => Some(list.unwrap()),
        };
        let lists = kinds
            .filter_map(list)
            .chain([self.api.get("/api/v1/events").unwrap()]);
        let mut texts: Vec<String> = lists.map(|list| format!("{list:#}")).collect();
        texts.extend(
            self.api
                .items("/api/v1/secrets")
                .iter()
                .map(|it| format!("{:#}", it["metadata"])),
        );
        texts.push(replica.metrics());
        texts.push(self.logs());
        let leaks: Vec<_> = texts
            .iter()
            .flat_map(|text| text.lines())
            .filter(|line| line.contains("M4RKER"))
            .collect();
        assert_eq!(leaks, [""; 0]);
    }
}

impl Replica {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        read(&self.log)
    }

    /// Waits for a line of the log that has this text.
    #[track_caller]
    pub fn logs(&self, text: &str) -> Value {
        eventually(|| {
            let log = self.log();
            let line = log
                .lines()
                .find(|line| line.contains(text) && line.ends_with('}'));
            line.map(|line| json_lines(line).remove(0))
                .ok_or(log.clone())
        })
    }

    /// A client of the server whose address this flag sets.
    pub fn endpoint(&self, flag: &str) -> Http {
        Http::new(
            &format!("http://{}", self.logs(flag)["address"].as_str().unwrap()),
            &[],
        )
    }

    pub fn metrics(&self) -> String {
        let reply = self
            .endpoint("--metrics-bind-address")
            .get("/metrics")
            .unwrap();
        reply.as_str().unwrap().into()
    }

    /// In megabytes, by its key in `/proc/PID/status`.
    pub fn memory(&self, key: &str) -> f64 {
        memory_of(self.id(), key)
    }

    /// The same, with that of its provider processes.
    pub fn memory_of_the_pod(&self, key: &str) -> f64 {
        let processes = self.provider_processes().into_iter();
        self.memory(key) + processes.map(|id| memory_of(id, key)).sum::<f64>()
    }

    /// Its children, zombies included, whose names start with this.
    pub fn children(&self, name: &str) -> Vec<u32> {
        let mut children = Vec::new();
        for entry in fs::read_dir("/proc").unwrap().flatten() {
            let stat = fs::read_to_string(entry.path().join("stat")).unwrap_or_default();
            if let Some((head, rest)) = stat.rsplit_once(") ")
                && let Some((id, program)) = head.split_once(" (")
                && program.starts_with(name)
                && rest.split(' ').nth(1) == Some(&self.id().to_string())
            {
                children.extend(id.parse::<u32>());
            }
        }
        children
    }

    pub fn provider_processes(&self) -> Vec<u32> {
        self.children("terraform-prov")
    }

    /// One may have ended by itself since it was listed.
    pub fn kill_provider_processes(&self) {
        for id in self.provider_processes() {
            _ = Command::new("sh")
                .args(["-c", &format!("kill -KILL {id}")])
                .output();
        }
    }

    #[track_caller]
    pub fn assert_children_die_with_it(self) {
        let children = self.children("");
        assert!(!children.is_empty());
        drop(self);
        let is_alive = |id: &u32| {
            fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|it| !it.contains(") Z "))
        };
        super::becomes(|| children.iter().any(is_alive), false);
    }

    pub fn signal(&self, name: &str) {
        succeed(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.id())]));
    }

    pub fn kill(&mut self) {
        if !self.has_exited() {
            self.signal("KILL");
            self.exit();
        }
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.exit_status().is_some()
    }

    #[track_caller]
    pub fn exit(&mut self) -> ExitStatus {
        eventually(|| self.child.exit_status().ok_or("it is still running".into()))
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(&self.log).unwrap_or_default());
        }
    }
}

fn kubeconfig_of(server: &ApiServer, namespace: &str, account: &str) -> Value {
    let line = format!("create token -n {namespace} {account} --duration=4h");
    let mut kubeconfig: Value = serde_json::from_str(&read(&server.kubeconfig())).unwrap();
    kubeconfig["users"][0]["user"]["token"] = server.kubectl(&line, "").unwrap().trim().into();
    kubeconfig
}

fn client_of(kubeconfig: &Path) -> Http {
    Http(RUNTIME.block_on(crate::api_server::client_of(kubeconfig)))
}

/// It has no `delete` on the package's kinds, and nothing on CRDs or namespaces.
fn crossplane_role(generated: &Generated) -> Value {
    let mut rules = vec![json!({
        "apiGroups": ["", "coordination.k8s.io"],
        "resources": ["secrets", "configmaps", "events", "leases"],
        "verbs": ["*"],
    })];
    for kind in generated.kinds() {
        let (group, plural) = (kind.api_version.split('/').next(), &kind.plural);
        let verbs = ["get", "list", "watch", "create", "update", "patch"];
        rules.push(json!({ "apiGroups": [group], "resources": [plural, format!("{plural}/status")], "verbs": verbs }));
        rules.push(
            json!({ "apiGroups": [group], "resources": ["*/finalizers"], "verbs": ["update"] }),
        );
    }
    json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": { "name": generated.name },
        "rules": rules,
    })
}

fn memory_of(process: u32, key: &str) -> f64 {
    let status = read(format!("/proc/{process}/status").as_ref());
    let line = status.lines().find_map(|line| line.strip_prefix(key));
    let size = line.unwrap().trim_matches(|c: char| !c.is_ascii_digit());
    size.parse::<f64>().unwrap() * 1024.0 / 1e6
}
