//! A throw-away kube-apiserver and etcd on loopback. The caller's kubeconfig is never read.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};
use serde_json::Value;
use tempfile::TempDir;

use crate::ports::reserved_port;
use crate::{files_in, read, reaper, succeed};

static PATIENCE: LazyLock<Duration> = LazyLock::new(|| {
    let seconds = std::env::var("PATIENCE_SECONDS").map_or(120, |it| it.parse().unwrap());
    Duration::from_secs(seconds)
});

/// A process that ends with the test.
pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command, log: &Path) -> Self {
        let log = fs::File::options()
            .create(true)
            .append(true)
            .open(log)
            .unwrap();
        let child = command
            .stdin(Stdio::null())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn();
        let child = child.unwrap_or_else(|error| {
            panic!("{command:?}: {error}; run this through tests/with-tools")
        });
        Self::of(child)
    }

    pub fn of(child: Child) -> Self {
        reaper::watch(&child);
        Self(child)
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.0.try_wait().unwrap();
        status.inspect(|_| reaper::forget(&self.0))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        reaper::forget(&self.0);
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct ApiServer {
    processes: Mutex<Vec<Process>>,
    /// The command line of each.
    lines: [String; 2],
    folder: TempDir,
}

/// Polls until there is a value. On a timeout it shows the last complaint.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(complaint) => assert!(start.elapsed() < *PATIENCE, "timed out: {complaint}"),
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

pub async fn client_of(kubeconfig: &Path) -> Client {
    let kubeconfig = Kubeconfig::read_from(kubeconfig).unwrap();
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default())
        .await
        .unwrap();
    config.proxy_url = None;
    config.try_into().unwrap()
}

impl ApiServer {
    pub fn start() -> Self {
        let folder = reaper::folder();
        let dir = folder.path().display().to_string();
        let [client, peer, port] = [(); 3].map(|()| reserved_port());
        let token = succeed(Command::new("openssl").args(["rand", "-hex", "16"]))
            .0
            .trim()
            .to_owned();
        fs::write(
            folder.path().join("tokens.csv"),
            format!("{token},admin,admin,system:masters\n"),
        )
        .unwrap();
        succeed(
            Command::new("openssl")
                .args(["genrsa", "-out", "accounts.key", "2048"])
                .current_dir(&folder),
        );

        let lines = [
            format!(
                "kube-apiserver --etcd-servers=http://127.0.0.1:{client} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
                 --secure-port={port} --cert-dir=. --token-auth-file=tokens.csv --authorization-mode=RBAC --endpoint-reconciler-type=none
                 --service-cluster-ip-range=10.0.0.0/24 --service-account-issuer=https://127.0.0.1
                 --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key"
            ),
            format!(
                "etcd --unsafe-no-fsync --listen-client-urls=http://127.0.0.1:{client} --advertise-client-urls=http://127.0.0.1:{client}
                 --listen-peer-urls=http://127.0.0.1:{peer}"
            ),
        ];
        let kubeconfig = serde_json::json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{ "name": "test", "context": { "cluster": "test", "user": "test" } }],
            "users": [{ "name": "test", "user": { "token": token } }],
            "clusters": [{ "name": "test", "cluster": { "server": format!("https://127.0.0.1:{port}"), "certificate-authority": format!("{dir}/apiserver.crt") } }],
        });
        let server = Self {
            processes: Mutex::default(),
            lines,
            folder,
        };
        fs::write(server.kubeconfig(), kubeconfig.to_string()).unwrap();
        server.run();
        server
    }

    /// Keeps a copy of etcd's data.
    pub fn back_up(&self) {
        let etcd = self.process_ids()[1];
        self.shell(&format!(
            "kill -STOP {etcd}; cp -R default.etcd backup; kill -CONT {etcd}"
        ));
    }

    /// Comes back with the history of the copy, whose revisions have been given out before.
    pub fn restore(&self) {
        self.processes.lock().unwrap().clear();
        self.shell("rm -r default.etcd && mv backup default.etcd");
        self.run();
    }

    fn shell(&self, script: &str) {
        succeed(
            Command::new("sh")
                .args(["-c", script])
                .current_dir(&self.folder),
        );
    }

    fn run(&self) {
        let start = |line: &String| {
            let mut words = line.split_whitespace();
            let program = words.next().unwrap();
            let log = self.folder.path().join(format!("{program}.log"));
            Process::start(
                Command::new(program).args(words).current_dir(&self.folder),
                &log,
            )
        };
        *self.processes.lock().unwrap() = self.lines.iter().map(start).collect();
        eventually(|| {
            self.kubectl("get --raw /readyz", "")
                .and_then(|_| self.kubectl("get namespace default", ""))
        });
    }

    /// Runs the controllers that empty deleted namespaces and collect garbage.
    pub fn start_controllers(&self) -> Process {
        let mut command = Command::new("kube-controller-manager");
        command.arg("--kubeconfig").arg(self.kubeconfig()).args([
            "--controllers=namespace,garbagecollector",
            "--leader-elect=false",
            "--secure-port=0",
        ]);
        Process::start(&mut command, &self.folder.path().join("controllers.log"))
    }

    pub fn process_ids(&self) -> [u32; 2] {
        [0, 1].map(|index| self.processes.lock().unwrap()[index].id())
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }

    pub async fn client(&self) -> Client {
        client_of(&self.kubeconfig()).await
    }

    /// What kubectl printed. A warning counts as a failure.
    pub fn kubectl(&self, line: &str, input: &str) -> Result<String, String> {
        let stdin = tempfile::NamedTempFile::new_in(&self.folder).unwrap();
        fs::write(&stdin, input).unwrap();
        let mut command = Command::new("kubectl");
        // Discovery is cached, and tests change the CRDs.
        let cache = tempfile::tempdir_in(&self.folder).unwrap();
        command
            .args(line.split(' '))
            .arg("--warnings-as-errors")
            .env("KUBECONFIG", self.kubeconfig())
            .env("KUBECACHEDIR", cache.path());
        let output = command.stdin(stdin.reopen().unwrap()).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        if output.status.success() {
            Ok(text(&output.stdout))
        } else {
            Err(text(&output.stderr))
        }
    }

    /// Applies every CRD of an output, on the client side as most people do.
    #[track_caller]
    pub fn install(&self, out: &Path) {
        let crds =
            Vec::from_iter(files_in(out, "crds").iter().map(|path| read(path))).join("---\n");
        self.kubectl("apply -f -", &crds).unwrap();
        eventually(|| self.kubectl("wait --for=condition=Established --timeout=10s -f -", &crds));
    }

    /// The object as the server would store it.
    pub fn dry_run(&self, object: &Value) -> Result<Value, String> {
        self.json("create --dry-run=server -f -", &object.to_string())
    }

    pub fn json(&self, line: &str, input: &str) -> Result<Value, String> {
        self.kubectl(&format!("{line} -o json"), input)
            .map(|json| serde_json::from_str(&json).unwrap())
    }
}

impl Drop for ApiServer {
    /// A failed test shows how the servers' logs end, since the fault may be theirs.
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        for name in ["etcd.log", "kube-apiserver.log"] {
            let log = fs::read_to_string(self.folder.path().join(name)).unwrap_or_default();
            let lines = Vec::from_iter(log.lines());
            let end = &lines[lines.len().saturating_sub(5)..];
            eprintln!("The end of {name}:\n{}", end.join("\n"));
        }
    }
}
