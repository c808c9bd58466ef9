//! Confining a provider's process to the files that it needs, with Linux's Landlock.

use std::io;
use std::path::{Path, PathBuf};

/// What a confined process may read, besides [the system](Sandbox::SYSTEM) and its own binary.
///
/// It writes only in its private temporary folder and its working folder. It cannot inspect other
/// processes, and the network stays open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sandbox {
    /// Files and whole folders. One that does not exist is passed over.
    ///
    /// A rule follows the file and not its name. So name the folder of a file that gets replaced,
    /// as a projected token does.
    pub readable: Vec<PathBuf>,
}

impl Sandbox {
    /// What programs need in order to start, resolve names and check certificates. The rest of
    /// `/etc` and `/proc` is left out, since secrets are often there.
    pub const SYSTEM: &[&str] = &[
        "/bin",
        "/dev/random",
        "/dev/urandom",
        "/dev/zero",
        "/etc/alternatives",
        "/etc/ca-certificates",
        "/etc/gai.conf",
        "/etc/group",
        "/etc/host.conf",
        "/etc/hosts",
        "/etc/ld.so.cache",
        "/etc/localtime",
        "/etc/mime.types",
        "/etc/nsswitch.conf",
        "/etc/os-release",
        "/etc/passwd",
        "/etc/pki/ca-trust",
        "/etc/pki/tls/certs",
        "/etc/protocols",
        "/etc/resolv.conf",
        "/etc/services",
        "/etc/ssl/ca-bundle.pem",
        "/etc/ssl/cert.pem",
        "/etc/ssl/certs",
        "/lib",
        "/lib32",
        "/lib64",
        "/nix/store",
        "/proc/cpuinfo",
        "/proc/meminfo",
        "/sbin",
        "/sys/fs/cgroup",
        "/sys/kernel/mm/transparent_hugepage",
        "/usr",
    ];

    /// Fails if this kernel cannot enforce a sandbox. A launch that has one would then fail too.
    pub fn check_support() -> io::Result<()> {
        Self::default().run(&[], &[], || Ok(()))
    }

    /// Runs `work` on a thread that is confined, as is every process that the thread starts.
    pub(super) fn run<T: Send>(
        &self,
        also_readable: &[&Path],
        writable: &[&Path],
        work: impl FnOnce() -> io::Result<T> + Send,
    ) -> io::Result<T> {
        let system = Self::SYSTEM.iter().map(Path::new);
        let named = self.readable.iter().map(PathBuf::as_path);
        let readable: Vec<&Path> = system.chain(named).chain(also_readable.to_vec()).collect();
        let writable = [writable, &[Path::new("/dev/null")]].concat();
        std::thread::scope(|scope| {
            let confined = || confine_this_thread(&readable, &writable).and_then(|()| work());
            let thread = std::thread::Builder::new().spawn_scoped(scope, confined)?;
            let outcome = thread.join();
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

#[cfg(target_os = "linux")]
fn confine_this_thread(readable: &[&Path], writable: &[&Path]) -> io::Result<()> {
    use landlock::{
        ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
        RulesetError, Scope, path_beneath_rules,
    };
    // The first version confines reading and writing. The later ones add what a kernel has of
    // truncating, device commands and signals.
    let (oldest, newest) = (ABI::V1, ABI::V6);
    let restrict = || -> Result<_, RulesetError> {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(oldest))?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_all(newest))?
            .scope(Scope::Signal)?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(newest)))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(newest)))?
            .restrict_self()
    };
    match restrict() {
        Ok(_) => Ok(()),
        Err(error) => Err(io::Error::other(format!(
            "the kernel does not enforce Landlock, which needs Linux 5.13 with that security module on: {error}"
        ))),
    }
}

#[cfg(not(target_os = "linux"))]
fn confine_this_thread(_: &[&Path], _: &[&Path]) -> io::Result<()> {
    Err(io::Error::other("only Linux can confine a provider"))
}
