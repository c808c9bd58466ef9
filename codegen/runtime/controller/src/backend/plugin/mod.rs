//! The backend that speaks the plugin protocol, and does what Terraform's core does around it.

mod apply;
mod call;
mod confinement;
mod crash;
mod launch;
mod lookup;
mod offline;
mod paths;
mod plan;
mod pool;
mod process;
mod propose;
mod query;
mod session;
mod stored;
mod trial;
mod unknowns;
mod wording;

pub use offline::{Objection, Offline, Upgraded};
pub use pool::Pool;
pub use process::Schemas;
pub use session::Plugins;
pub use trial::{Import, Trial};
