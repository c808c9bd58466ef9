//! Taking over a provider that was published with upjet.
//!
//! 1. [`checkout`] reads the files, and [`api`] joins each CRD to its generated Go.
//! 2. [`written`] works out what the hand-written Go does, through the reader in [`go`].
//! 3. [`draft`] says all that as a provider folder, and [`settle`] makes sure that it generates.
//! 4. [`verdict`] compares what a folder generates with the published CRDs, and [`report`] prints that.
//!
//! Whatever a step cannot carry over becomes a [`finding`].

mod api;
pub mod checkout;
mod derive;
mod draft;
mod finding;
mod frozen;
mod go;
mod mended;
mod place;
mod report;
mod settle;
mod snapshot;
mod verdict;
mod wording;
mod written;

pub use derive::{Takeover, derive, terraform_types};
pub use report::TakeoverFormat;
pub use snapshot::Snapshot;
pub use verdict::judge;
