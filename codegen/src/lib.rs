//! Generates Kubernetes CRDs and Rust types from ServiceMappings and Terraform provider schemas.
//!
//! Data flows one way: [`load`] reads typed inputs, [`lower`] makes every decision into the
//! [`model`], [`emit`] turns that into files in memory, and [`sync`] writes those that differ.

pub mod cli;
pub mod diagnostics;
pub mod diff;
pub mod emit;
pub mod explain;
pub mod init;
pub mod load;
pub mod lower;
pub mod markdown;
pub mod model;
pub mod names;
pub mod render;
pub mod snapshot;
pub mod sync;
mod words;
pub mod yaml;

// The support crate's core is compiled in from its source, so that `render` runs the very code
// that controllers run, and this package needs no other to be installed.
#[path = "../support/src/glue/mod.rs"]
pub mod glue;
