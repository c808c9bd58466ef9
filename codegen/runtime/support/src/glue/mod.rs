//! What a controller does with an object, written once and driven by a [`Descriptor`].
//!
//! Everything here works on plain JSON and needs no Kubernetes library, so `codegen render` runs
//! this same code.

mod arguments;
mod cluster;
mod connection;
pub mod conversion;
pub mod descriptor;
mod error;
mod expression;
mod extras;
mod id;
mod identity;
mod inputs;
mod late_init;
pub mod masking;
mod merge;
mod nesting;
mod policy;
mod rebuild;
mod resolve;
pub(crate) mod scalar;
mod state;
mod subject;
pub mod template;
mod terraform_json;
mod validate;
mod value_expr;

pub use arguments::Arguments;
pub use cluster::{Cluster, MemoryCluster};
pub use connection::ConnectionDetails;
pub use descriptor::Descriptor;
pub use error::{Error, Problem, Result, Unresolved};
pub use extras::SecretToMake;
pub use id::Id;
pub use inputs::Inputs;
pub use late_init::is_zero;
pub use masking::{MASK, redact};
pub use merge::{AttributePath, PathStep};
pub use nesting::{at_terraform_path, pointer_token};
pub use policy::{Action, Policies};
pub use resolve::{Followed, Links, Owner, Reach, Resolution, Target, follow, resolve};
pub use state::State;
pub use subject::{Subject, is_being_deleted};
pub use terraform_json::{
    Configuration, META_ARGUMENTS, RESOURCE_LABEL, escape, escape_all, quoted, traversal,
};
pub use value_expr::{EXTERNAL_NAME, ValueExpr};

/// A JSON object.
pub type JsonMap = serde_json::Map<String, serde_json::Value>;
