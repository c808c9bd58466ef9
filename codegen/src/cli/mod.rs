//! The command line. Each command reads as the list of stages that it runs.

mod args;
mod console;
mod diff;
mod docs;
mod freeze;
mod generate;
mod init;
mod inspect;
mod probe;
mod progress;
mod providers;
mod saves;
mod schema;
mod status;
mod takeover;

use std::ffi::OsString;
use std::io::Write;

use clap::CommandFactory;

use args::{Cli, Command};
use console::Console;
pub use status::Status;

/// Starts this program anew in a user namespace, if the command line needs one for its sandbox.
///
/// A process can only enter one while it has a single thread, so `main` calls this first.
#[cfg(target_os = "linux")]
pub fn enter_user_namespace_if_needed() {
    use std::os::unix::process::CommandExt;
    let command = Cli::read(std::env::args_os())
        .ok()
        .and_then(|cli| cli.command);
    let may_rehearse = match command {
        Some(Command::Init(_) | Command::Probe(_) | Command::Schema(_)) => true,
        Some(Command::Takeover(args)) => args.plugin_dir.is_some(),
        _ => false,
    };
    if may_rehearse
        && let Some([wrapper, flags @ ..]) =
            crate::commands::plugin::seal::user_namespace_that_helps()
        && let Ok(program) = std::env::current_exe()
    {
        let mut command = std::process::Command::new(wrapper);
        // If this fails, the command goes on here, and says that it has no sandbox.
        _ = command
            .args(flags)
            .arg(program)
            .args(std::env::args_os().skip(1))
            .exec();
    }
}

/// Runs a command line. Output may hold colour codes, which the streams are left to strip.
pub fn run(
    args: impl IntoIterator<Item = impl Into<OsString> + Clone>,
    out: &mut (dyn Write + Send),
    err: &mut (dyn Write + Send),
) -> Status {
    let cli = match Cli::read(args) {
        Ok(cli) => cli,
        Err(usage) => {
            let (stream, status): (&mut (dyn Write + Send), _) = if usage.use_stderr() {
                (err, Status::WrongUsage)
            } else {
                (out, Status::Success)
            };
            write!(stream, "{}", usage.render().ansi()).ok();
            return status;
        }
    };
    let mut console = Console::new(out, err, cli.message_format);
    crate::threads::run(|| dispatch(cli, &mut console))
}

fn dispatch(cli: Cli, console: &mut Console) -> Status {
    let outcome = match cli.command.unwrap_or(Command::Generate(cli.generate)) {
        Command::Generate(args) => generate::run(&args, console),
        Command::Render(args) => inspect::render(&args, console),
        Command::Explain(args) => inspect::explain(&args, console),
        Command::Init(args) => init::run(&args, console),
        Command::Schema(args) => schema::run(&args, console),
        Command::Probe(args) => probe::run(&args, console),
        Command::Takeover(args) => takeover::run(&args, console),
        Command::Diff(args) => diff::run(&args, console),
        Command::Freeze(args) => freeze::run(&args, console),
        Command::Convert(args) => inspect::convert(&args, console),
        Command::JsonSchema { file } => console.print(&format!("{:#}\n", file.json_schema())),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "codegen", &mut script);
            console.print(&String::from_utf8_lossy(&script))
        }
    };
    console.finish(outcome)
}
