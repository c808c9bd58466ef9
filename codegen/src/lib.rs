//! Generates Kubernetes CRDs and Rust types from ServiceMappings and Terraform provider schemas.
//!
//! This is the library behind the `codegen` command. An xtask needs only [`Generator`]:
//!
//! ```no_run
//! # fn main() -> Result<(), codegen::Error> {
//! let output = codegen::Generator::new("mappings").generate()?;
//! output.write_to("generated")?; // In CI: output.check("generated")?
//! # Ok(())
//! # }
//! ```
//!
//! A build script cannot do this job, because the output is several crates. The default feature
//! `cli` adds the command line; an xtask builds faster without it.

#![deny(missing_docs)]
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, reason = "the other commands use the rest")
)]

pub use generator::{Error, Generator, Output};

// A module imports only from the groups below its own.
#[cfg(feature = "cli")]
pub mod cli;

#[cfg(feature = "cli")]
mod commands;
mod generator;

// The stages of `generate`. Data flows one way: `load` reads typed inputs, `lower` makes every
// decision into the `model`, `emit` turns that into files in memory, and `sync` writes them.
mod emit;
mod lower;
mod sync;

mod guess;

mod load;
mod model;

// The leaves that they share.
mod diagnostics;
mod facts;
mod names;
mod string_enum;
mod text;
mod threads;
mod tree;

// The support crate's core is compiled in from its source, so that `render` runs the very code
// that controllers run, and this package needs no other to be installed.
#[allow(dead_code, unused_imports, reason = "only controllers use some of it")]
#[path = "../runtime/support/src/glue/mod.rs"]
mod glue;

// Likewise the client that talks to providers' binaries.
#[cfg(feature = "cli")]
#[allow(dead_code, unused_imports, reason = "only controllers use some of it")]
#[path = "../runtime/tfplugin/src/lib.rs"]
mod tfplugin;
