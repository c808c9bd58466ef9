//! The Kubernetes side: requests, CRDs and the Lease.

mod address;
mod api;
mod built_in;
pub mod conditions;
pub mod crds;
pub mod election;
mod json;
pub mod owners;
pub mod secret;

pub use address::Address;
pub use api::{Api, ApiError};
pub use built_in::{CRDS, EVENTS, LEASES, SECRETS};
pub use json::{
    annotate, annotation, controlled_by, finalizers_of, format_time, remove, remove_annotation,
    set_finalizer, text_at, uid_of, version_of,
};
pub use support::glue::is_being_deleted;
