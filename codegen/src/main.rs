//! The `codegen` binary.

use std::process::ExitCode;

// Generation is mostly small allocations, on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    codegen::cli::enter_user_namespace_if_needed();
    codegen::cli::run(
        std::env::args_os(),
        &mut anstream::stdout(),
        &mut anstream::stderr(),
    )
    .into()
}
