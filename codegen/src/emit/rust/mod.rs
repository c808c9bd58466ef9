//! Rust source. All of it is built as tokens or as syn's nodes, and printed by prettyplease.

mod catalog;
mod print;
mod roots;
mod syntax;
mod types;

use super::Emitted;

pub use catalog::{CatalogPlugin, catalog, provider_main};
pub use roots::{facade_root, service_root};
pub use types::kind_module;
