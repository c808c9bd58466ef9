//! Generates Kubernetes CRDs and Rust types from ServiceMappings and Terraform provider schemas.
//!
//! Data flows one way: [`load`] reads typed inputs, [`lower`] makes every decision into the
//! [`model`], [`emit`] turns that into files in memory, and [`sync`] writes those that differ.

// A module imports only from the groups below its own.
pub mod cli;

pub mod commands;

// The stages of `generate`.
pub mod emit;
pub mod lower;
pub mod sync;

pub mod guess;

pub mod load;
pub mod model;

// The leaves that they share.
pub mod diagnostics;
pub mod facts;
pub mod names;
mod string_enum;
pub mod text;
mod threads;
pub mod tree;

// The support crate's core is compiled in from its source, so that `render` runs the very code
// that controllers run, and this package needs no other to be installed.
#[path = "../runtime/support/src/glue/mod.rs"]
pub mod glue;
