//! `provider export`.
//!
//! `survey` reads each object's resource. It has `ids` find the ID that Terraform can import, and
//! `fit` the arguments with which Terraform then plans nothing. `blocks` and `providers` turn the
//! results into blocks, in which `body` replaces secrets and references, and `hcl` writes them.

mod blocks;
mod body;
mod fit;
mod hcl;
mod ids;
mod providers;
mod run;
mod survey;

pub use run::{Arguments, run};
