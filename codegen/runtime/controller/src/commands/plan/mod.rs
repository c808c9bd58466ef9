//! `provider plan`.
//!
//! `files` reads manifests, `admit` checks them against their CRDs, and `merge` applies them to what
//! the cluster has, in memory. `stage` puts the result in an overlay, `order` previews each object
//! after those that it reads, and `render` writes the report.

mod admit;
mod files;
mod merge;
mod order;
mod render;
mod run;
mod stage;

pub use run::{Arguments, run};
