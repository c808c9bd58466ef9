//! Reference resolution, with Crossplane's policies.
//!
//! Each entry is judged alone, and a miss never removes what the user wrote.

mod follow;
mod history;
mod into_spec;
mod lookup;
mod policy;
mod site;

pub use follow::{Followed, Links, follow};
pub use into_spec::{Resolution, resolve};
pub use lookup::{Owner, Reach, Target};
pub(super) use policy::{is_binding, is_optional};
