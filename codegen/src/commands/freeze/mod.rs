//! `codegen freeze`: keeping kinds' old APIs as input, and moving their entries to a new version.
//!
//! Everything is worked out and checked in memory. `write` alone touches the disk.

mod configuration;
mod edit;
mod entries;
mod plan;
mod request;
mod select;
mod settings;
mod snapshot;
mod write;

pub use plan::plan;
pub use request::FreezeRequest;
