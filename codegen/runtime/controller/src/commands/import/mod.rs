//! `provider import`.
//!
//! `state_file` reads Terraform's state, and `entries` gives each resource its kind and its names.
//! `draft` makes one manifest: `placement` says where each value belongs, `manifest` writes it, and
//! `amend` goes on until the provider accepts the result. `link` then turns values into references.

mod amend;
mod draft;
mod entries;
mod exposure;
mod link;
mod manifest;
mod placement;
mod run;
mod state_file;

pub use run::{Arguments, run};
