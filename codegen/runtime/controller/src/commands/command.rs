//! Choosing a command, and ending it.

use std::io::Write;
use std::process::ExitCode;

use super::{export, import, plan};
use crate::catalog::Catalog;
use crate::hooks::Registry;
use crate::options::Options;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show what would change, for manifests or for the whole cluster
    ///
    /// It exits with 0 if nothing would change, 2 if something would or an object would wait for a
    /// person, and 1 after an error.
    Plan(plan::Arguments),
    /// Print manifests that adopt the resources of a Terraform state
    ///
    /// It needs no cluster and no credentials. What it leaves out is named on standard error.
    Import(import::Arguments),
    /// Write a Terraform configuration that imports the resources of the cluster's objects
    ///
    /// It holds no secret value. What it leaves out is named on standard error.
    Export(export::Arguments),
}

impl Command {
    pub async fn run(
        self,
        catalog: &'static Catalog,
        hooks: Registry,
        options: Options,
    ) -> ExitCode {
        let outcome = match self {
            Self::Plan(arguments) => plan::run(catalog, hooks, options, arguments).await,
            Self::Export(arguments) => export::run(catalog, hooks, options, arguments).await,
            Self::Import(arguments) => import::run(catalog, options, arguments).await,
        };
        let printed =
            outcome.and_then(
                |(text, code)| match std::io::stdout().write_all(text.as_bytes()) {
                    Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                        Err(format!("cannot print: {error}"))
                    }
                    _ => Ok(code),
                },
            );
        printed.unwrap_or_else(|error| {
            for line in error.lines() {
                _ = writeln!(std::io::stderr(), "error: {line}");
            }
            ExitCode::FAILURE
        })
    }
}
