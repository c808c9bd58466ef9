//! Real services on loopback, each with an emptied environment.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::Http;
use crate::api_server::{Process, eventually};
use crate::ports::reserved_port;
use crate::succeed;

const NOBODY: u32 = 65534;

/// A program with nothing of this process's environment but the `PATH`.
pub fn isolated(program: impl AsRef<std::ffi::OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .current_dir(home)
        .envs(crate::tofu::isolation());
    command
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", home);
    command.env("NO_PROXY", "127.0.0.1,localhost");
    command
}

pub fn is_root() -> bool {
    fs::metadata("/proc/self").unwrap().uid() == 0
}

/// `path`, or a copy in `home` if we are root and another user could not reach it.
pub fn reachable(path: &Path, home: &Path) -> PathBuf {
    let is_open = |folder: &Path| folder.metadata().unwrap().mode() & 1 == 1;
    if !is_root() || path.ancestors().all(is_open) {
        return path.into();
    }
    succeed(Command::new("cp").arg("-RL").arg(path).arg(home));
    home.join(path.file_name().unwrap())
}

pub struct Postgres {
    pub port: u16,
    _process: Process,
    folder: TempDir,
}

impl Postgres {
    /// The superuser's. No object, event, metric or log may show it.
    pub const PASSWORD: &str = "M4RKER-of-the-superuser";

    pub fn start() -> Self {
        let folder = crate::reaper::folder();
        let home = folder.path();
        fs::set_permissions(home, fs::Permissions::from_mode(0o777)).unwrap();
        fs::write(home.join("password"), Self::PASSWORD).unwrap();
        // The server refuses to run as root.
        let installed =
            std::env::var_os("POSTGRES_PREFIX").expect("run this through tests/with-tools");
        let prefix = reachable(installed.as_ref(), home);
        let program = |name: &str, line: &str| {
            let mut command = isolated(prefix.join("bin").join(name), home);
            command.args(line.split(' '));
            if is_root() {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        succeed(&mut program(
            "initdb",
            "-D data -U postgres -A scram-sha-256 -E UTF8 --pwfile=password --no-sync",
        ));
        let port = reserved_port();
        let line = format!(
            "-D data -h 127.0.0.1 -p {port} -F -c unix_socket_directories= -c max_connections=300 -c wal_level=logical"
        );
        let server = Self {
            port,
            _process: Process::start(&mut program("postgres", &line), &home.join("log")),
            folder,
        };
        eventually(|| server.sql_as("postgres", Self::PASSWORD, "select 1"));
        server
    }

    /// The provider's arguments, less the password.
    pub fn configuration(&self) -> Value {
        json!({ "host": "127.0.0.1", "port": self.port, "username": "postgres", "sslmode": "disable" })
    }

    #[track_caller]
    pub fn sql(&self, statement: &str) -> String {
        self.sql_as("postgres", Self::PASSWORD, statement).unwrap()
    }

    #[track_caller]
    pub fn sql_in(&self, database: &str, statement: &str) {
        self.psql(["postgres", database], Self::PASSWORD, statement)
            .unwrap();
    }

    pub fn sql_as(&self, user: &str, password: &str, statement: &str) -> Result<String, String> {
        self.psql([user, "postgres"], password, statement)
    }

    fn psql(
        &self,
        [user, database]: [&str; 2],
        password: &str,
        statement: &str,
    ) -> Result<String, String> {
        let psql = Path::new(&std::env::var_os("POSTGRES_PREFIX").unwrap()).join("bin/psql");
        let mut command = isolated(psql, self.folder.path());
        command.args([
            "-h",
            "127.0.0.1",
            "-p",
            &self.port.to_string(),
            "-U",
            user,
            "-d",
            database,
            "-qAtc",
            statement,
        ]);
        let output = command.env("PGPASSWORD", password).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() {
            Ok(text(&output.stdout))
        } else {
            Err(text(&output.stderr))
        }
    }

    /// Columns of a role, joined by `|`; empty if there is no such role.
    pub fn role(&self, name: &str, columns: &str) -> String {
        self.sql(&format!(
            "select {columns} from pg_roles where rolname = '{name}'"
        ))
    }

    pub fn database(&self, name: &str, columns: &str) -> String {
        self.sql(&format!(
            "select {columns} from pg_database where datname = '{name}'"
        ))
    }
}

pub struct Vault {
    pub url: String,
    pub api: Http,
    _process: Process,
    _folder: TempDir,
}

impl Vault {
    pub const TOKEN: &str = "M4RKER-of-the-root-token";

    pub fn start() -> Self {
        let folder = crate::reaper::folder();
        let address = format!("127.0.0.1:{}", reserved_port());
        let mut command = isolated("vault", folder.path());
        command.args(["server", "-dev", "-dev-no-store-token"]);
        command.args([
            format!("-dev-root-token-id={}", Self::TOKEN),
            format!("-dev-listen-address={address}"),
        ]);
        let _process = Process::start(&mut command, &folder.path().join("log"));
        let url = format!("http://{address}");
        let api = Http::new(&url, &[("x-vault-token", Self::TOKEN)]);
        eventually(|| api.get("/v1/secret/config"));
        Self {
            url,
            api,
            _process,
            _folder: folder,
        }
    }
}

/// What Vault is asked from the moment that this is made.
pub struct AuditLog(std::path::PathBuf);

impl AuditLog {
    pub fn start(vault: &Vault) -> Self {
        let path = vault._folder.path().join("audit");
        let device = json!({ "type": "file", "options": { "file_path": path } });
        vault
            .api
            .send("PUT", "/v1/sys/audit/watcher", &device)
            .unwrap();
        Self(path)
    }

    /// The operation and the path of each request.
    pub fn requests(&self) -> Vec<(String, String)> {
        let entries = crate::json_lines(&crate::read(&self.0)).into_iter();
        let text = |entry: &Value, name| {
            entry["request"][name]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        entries
            .filter(|it| it["type"] == "request")
            .map(|it| (text(&it, "operation"), text(&it, "path")))
            .collect()
    }

    /// The paths that were written. Vault's API also takes its lookups as writes.
    pub fn writes(&self) -> Vec<String> {
        let is_write = |(operation, path): &(String, String)| {
            !matches!(&**operation, "read" | "list")
                && !path.ends_with("/lookup")
                && !path.ends_with("/lookup-accessor")
                && !path.starts_with("identity/lookup/")
                && path != "sys/audit/test"
        };
        self.requests()
            .into_iter()
            .filter(is_write)
            .map(|(_, path)| path)
            .collect()
    }
}

/// A stand-in for AWS.
pub struct Moto {
    pub url: String,
    _process: Process,
    _folder: TempDir,
}

impl Moto {
    pub fn start() -> Self {
        let folder = crate::reaper::folder();
        let port = reserved_port().to_string();
        let mut command = isolated("moto_server", folder.path());
        command
            .args(["-H", "127.0.0.1", "-p", &port])
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false");
        let _process = Process::start(&mut command, &folder.path().join("log"));
        let url = format!("http://127.0.0.1:{port}");
        eventually(|| Http::new(&url, &[]).get("/moto-api/"));
        Self {
            url,
            _process,
            _folder: folder,
        }
    }
}
