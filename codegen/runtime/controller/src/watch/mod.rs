//! Watches. They receive only metadata and keep none of it, so memory does not grow with the
//! cluster's Secrets or CRDs, and no object's content can upset them.

mod follow;
pub mod handler;

pub use follow::keep_watching;
