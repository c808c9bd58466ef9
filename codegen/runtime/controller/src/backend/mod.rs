//! What reads and changes resources. The reconciler knows only the [`Backend`] interface, and
//! `plugin` is the one that speaks to Terraform providers.

mod fault;
mod interface;
pub mod plugin;
mod resource;
pub mod unknown;

pub use fault::{Fault, Nature};
pub use interface::{
    Applied, Backend, Clue, Connector, Desired, Difference, Plan, Prior, Request, Verdict,
};
pub use resource::{LOCATORS, Resource, StoredIdentity, StoredState};

#[cfg(test)]
pub use interface::Prepared;
