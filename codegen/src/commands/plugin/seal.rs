//! Sealing a thread off from the machine, together with every process that it starts.
//!
//! Landlock's rules on the network name ports and no addresses, and most kernels have none for UDP
//! or Unix sockets. So the thread gets a network of its own, with nothing but loopback, and a root
//! folder of its own, with no socket in it. What it writes stays in memory, and ends with it.

use std::io;
use std::path::Path;

/// Runs `work` on a sealed thread, which sees the system's files and `program`.
pub fn run<T: Send>(program: &Path, work: impl FnOnce() -> T + Send) -> io::Result<T> {
    let root = tempfile::tempdir()?;
    std::thread::scope(|scope| {
        let sealed = scope.spawn(|| seal_this_thread(root.path(), program).map(|()| work()));
        let outcome = sealed.join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(target_os = "linux")]
fn seal_this_thread(root: &Path, program: &Path) -> io::Result<()> {
    use rustix::thread::UnshareFlags;
    #[expect(deprecated, reason = "it is unsound only for a flag that is not given")]
    rustix::thread::unshare(UnshareFlags::NEWNET | UnshareFlags::NEWNS).map_err(|error| {
        io::Error::other(format!("the kernel gives this user no namespaces: {error}"))
    })?;
    linux::start_loopback()?;
    linux::enter_root(root, program)?;
    linux::give_up_privileges()
}

#[cfg(not(target_os = "linux"))]
fn seal_this_thread(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::Error::other("only Linux can confine a provider"))
}

/// Whether only the lack of privilege keeps this process from sealing a thread, so that it could
/// inside a user namespace. `unshare` with these arguments runs a program in one.
#[cfg(target_os = "linux")]
pub fn user_namespace_that_helps() -> Option<[&'static str; 4]> {
    const COMMAND: [&str; 4] = ["unshare", "--user", "--map-current-user", "--keep-caps"];
    let can_unshare = |command: &[&str]| {
        let mut trial = std::process::Command::new(command[0]);
        trial
            .env_clear()
            .envs(std::env::var_os("PATH").map(|it| ("PATH", it)));
        let trial = trial.args(&command[1..]).args(["--net", "--mount", "true"]);
        trial.output().is_ok_and(|output| output.status.success())
    };
    (!can_unshare(&COMMAND[..1]) && can_unshare(&COMMAND)).then_some(COMMAND)
}

#[cfg(target_os = "linux")]
mod linux {
    use std::path::Path;
    use std::{fs, io};

    use rustix::mount::{self, MountFlags, MountPropagationFlags};
    use rustix::net::{self, AddressFamily, SendFlags, SocketType};
    use rustix::thread::{self, CapabilitySet};

    use crate::tfplugin::Sandbox;

    /// What `ip link set lo up` sends to the kernel, which acts on it before the call returns.
    pub fn start_loopback() -> io::Result<()> {
        const NEW_LINK: u16 = 16;
        const REQUEST: u16 = 1;
        const LOOPBACK: u32 = 1;
        const UP: u32 = 1;
        let message = [
            &32_u32.to_ne_bytes()[..], // The length of the message.
            &NEW_LINK.to_ne_bytes(),
            &REQUEST.to_ne_bytes(),
            &[0; 12], // No sequence number, sender, family or type.
            &LOOPBACK.to_ne_bytes(),
            &UP.to_ne_bytes(), // The flags.
            &UP.to_ne_bytes(), // Which of them change.
        ];
        let socket = net::socket(AddressFamily::NETLINK, SocketType::RAW, None)?;
        net::send(&socket, &message.concat(), SendFlags::empty())?;
        Ok(())
    }

    pub fn enter_root(root: &Path, program: &Path) -> io::Result<()> {
        // Without this, the mounts below would show on the machine too.
        let private = MountPropagationFlags::PRIVATE | MountPropagationFlags::REC;
        mount::mount_change("/", private)?;
        mount::mount("tmpfs", root, "tmpfs", MountFlags::RELATIME, None)?;
        let inside = |path: &Path| root.join(path.strip_prefix("/").unwrap_or(path));

        let system = Sandbox::SYSTEM.iter().filter(|it| !it.starts_with("/proc"));
        let shown = system.chain(&["/dev/null", "/proc"]).map(Path::new);
        let program = std::path::absolute(program)?;
        for folder in [
            &std::path::absolute(std::env::temp_dir())?,
            Path::new("/tmp"),
        ] {
            fs::create_dir_all(inside(folder))?;
        }
        for path in shown.chain([&*program]).filter(|path| path.exists()) {
            let place = inside(path);
            // What is inside a folder that is shown already must not be written to.
            if place.symlink_metadata().is_ok() {
                continue;
            }
            if path.is_dir() {
                fs::create_dir_all(&place)?;
            } else {
                fs::create_dir_all(place.parent().unwrap_or(root))?;
                fs::File::create_new(&place)?;
            }
            mount::mount_bind_recursive(path, &place)?;
        }
        rustix::process::chroot(root)?;
        Ok(rustix::process::chdir("/")?)
    }

    /// Only reading stays privileged, so that root can still run another user's binary.
    pub fn give_up_privileges() -> io::Result<()> {
        let mut sets = thread::capabilities(None)?;
        sets.permitted &= CapabilitySet::DAC_READ_SEARCH;
        sets.effective = sets.permitted;
        sets.inheritable = CapabilitySet::empty();
        thread::set_capabilities(None, sets)?;
        Ok(thread::set_no_new_privs(true)?)
    }
}
