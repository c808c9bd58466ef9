//! A provider's process: started with chosen surroundings, drained, and never left behind.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::binary::Binary;
use super::sandbox::Sandbox;

const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
/// Each is on unless it is turned off, and the logs hold secrets.
const LOGS: [&str; 6] = [
    "TF_LOG_PROVIDER",
    "TF_LOG_SDK",
    "TF_LOG_SDK_FRAMEWORK",
    "TF_LOG_SDK_HELPER_SCHEMA",
    "TF_LOG_SDK_MUX",
    "TF_LOG_SDK_PROTO",
];
/// These would change the handshake, or write values to files. The old SDK takes any `TF_LOG`,
/// even `off`, as the request to dump all traffic.
const NEVER_SET: [&str; 7] = [
    "PLUGIN_CLIENT_CERT",
    "PLUGIN_MULTIPLEX_GRPC",
    "PLUGIN_UNIX_SOCKET_DIR",
    "PLUGIN_UNIX_SOCKET_GROUP",
    "TF_LOG",
    "TF_LOG_PATH",
    "TF_LOG_SDK_PROTO_DATA_DIR",
];
const TAIL_BYTES: usize = 32 << 10;
/// A socket's whole path must fit in about a hundred bytes.
const LONGEST_TEMPORARY_ROOT: usize = 60;
const PATIENCE: Duration = Duration::from_secs(2);

/// How to start a provider.
#[derive(Clone)]
pub struct Launch {
    pub binary: Binary,
    pub environment: Environment,
    /// Set on top of `environment`.
    pub variables: Vec<(OsString, OsString)>,
    /// The working folder. By default it is the process's private temporary folder.
    pub folder: Option<PathBuf>,
    /// How long the handshake may take. The largest providers need about a second of CPU time.
    pub start_timeout: Duration,
    /// Confines the process. If the kernel cannot, the process does not start.
    pub sandbox: Option<Sandbox>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Environment {
    /// None of this program's variables. `HOME` is the private temporary folder.
    Empty,
    Inherited,
}

impl Launch {
    pub fn new(binary: Binary, environment: Environment) -> Self {
        Self {
            binary,
            environment,
            variables: Vec::new(),
            folder: None,
            start_timeout: Duration::from_secs(20),
            sandbox: None,
        }
    }
}

/// Dropping it kills the provider, with whatever that started.
pub struct Process {
    pub id: Option<u32>,
    pub output: Tail,
    running: tokio::sync::Mutex<Running>,
    _temporary: TempDir,
}

struct Running {
    provider: Child,
    watchdog: Option<Child>,
    draining: Option<JoinHandle<()>>,
}

impl Process {
    /// The process, and the output on which it will print its handshake.
    pub fn spawn(launch: &Launch) -> std::io::Result<(Self, ChildStdout)> {
        let temporary = private_folder()?;
        let mut command = command(launch, &temporary);
        let watchdog = watch(&mut command, &temporary)?;
        let mut provider = start(&mut command, launch, &temporary)?;
        let stdout = provider.stdout.take();
        let stdout = stdout.ok_or(std::io::ErrorKind::BrokenPipe)?;
        let output = Tail::default();
        let draining = provider.stderr.take().map(|stderr| output.drain(stderr));
        let process = Self {
            id: provider.id(),
            output,
            running: tokio::sync::Mutex::new(Running {
                provider,
                watchdog,
                draining,
            }),
            _temporary: temporary,
        };
        Ok((process, stdout))
    }

    /// The handshake line. Anything that is printed before or after it goes to the tail.
    pub async fn handshake(&self, stdout: ChildStdout) -> Option<String> {
        let mut reader = BufReader::new(stdout).take(TAIL_BYTES as u64);
        loop {
            let mut line = Vec::new();
            if reader.read_until(b'\n', &mut line).await.ok()? == 0 {
                return None;
            }
            if line.starts_with(b"1|") {
                self.output.drain(reader.into_inner());
                return String::from_utf8(line).ok();
            }
            self.output.push(&line);
        }
    }

    /// Gives the process `grace` to exit, kills it, and waits for the last of its output.
    pub async fn end(&self, grace: Duration) {
        let mut running = self.running.lock().await;
        if timeout(grace, running.provider.wait()).await.is_err() {
            _ = running.provider.kill().await;
        }
        if let Some(mut watchdog) = running.watchdog.take() {
            // Waiting closes its input, which sets it off.
            _ = watchdog.wait().await;
        }
        if let Some(draining) = running.draining.take() {
            _ = timeout(PATIENCE, draining).await;
        }
    }
}

fn start(command: &mut Command, launch: &Launch, temporary: &TempDir) -> std::io::Result<Child> {
    let Some(sandbox) = &launch.sandbox else {
        return command.spawn();
    };
    let runtime = tokio::runtime::Handle::current();
    let working = launch.folder.as_deref().unwrap_or(temporary.path());
    sandbox.run(&[&launch.binary.path], &[temporary.path(), working], || {
        let _entered = runtime.enter();
        command.spawn()
    })
}

fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("tfplugin");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let root = std::path::absolute(std::env::temp_dir())?;
    if cfg!(unix) && root.as_os_str().len() > LONGEST_TEMPORARY_ROOT {
        return builder.tempdir_in("/tmp");
    }
    builder.tempdir_in(root)
}

fn command(launch: &Launch, temporary: &TempDir) -> Command {
    let mut command = Command::new(&launch.binary.path);
    if launch.environment == Environment::Empty {
        command.env_clear().env("HOME", temporary.path());
    }
    command.envs(launch.variables.iter().cloned());
    for name in NEVER_SET {
        command.env_remove(name);
    }
    let own_log = format!("TF_LOG_PROVIDER_{}", launch.binary.name);
    command
        .envs(LOGS.map(|name| (name, "off")))
        .env(own_log.to_uppercase().replace('-', "_"), "off")
        .env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE)
        .env("PLUGIN_PROTOCOL_VERSIONS", "5,6")
        .env("TMPDIR", temporary.path())
        .current_dir(launch.folder.as_deref().unwrap_or(temporary.path()))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    command
}

/// Starts a shell that leads the provider's process group, and kills the group when its input
/// closes. Only this program holds that input, so it closes however this program ends.
///
/// An image without a shell gets no watchdog. There this program is the container's first
/// process, whose death ends all others.
#[cfg(unix)]
fn watch(provider: &mut Command, temporary: &TempDir) -> std::io::Result<Option<Child>> {
    const SCRIPT: &str = r#"trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0"#;
    let spawned = Command::new("/bin/sh")
        .args(["-c", SCRIPT, "watchdog"])
        .arg(temporary.path())
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn();
    let watchdog = match spawned {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if let Some(group) = watchdog.id().and_then(|id| id.try_into().ok()) {
        provider.process_group(group);
    }
    Ok(Some(watchdog))
}

#[cfg(not(unix))]
fn watch(_: &mut Command, _: &TempDir) -> std::io::Result<Option<Child>> {
    Ok(None)
}

/// The end of what a process printed.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Tail {
    pub fn push(&self, bytes: &[u8]) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(TAIL_BYTES);
        kept.drain(..excess);
    }

    pub fn text(&self) -> String {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(kept.make_contiguous()).into_owned()
    }

    fn drain(&self, mut pipe: impl AsyncRead + Send + Unpin + 'static) -> JoinHandle<()> {
        let tail = self.clone();
        tokio::spawn(async move {
            let mut buffer = vec![0; 8 << 10];
            while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
                tail.push(&buffer[..length]);
            }
        })
    }
}
