//! The backend that speaks the plugin protocol, and does what Terraform's core does around it.

mod apply;
mod call;
mod confinement;
mod crash;
mod launch;
mod lookup;
mod paths;
mod plan;
mod pool;
mod process;
mod propose;
mod session;
mod stored;
mod unknowns;
mod wording;

pub use pool::Pool;
pub use session::Plugins;
