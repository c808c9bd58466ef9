//! Provider configurations: from an object's `providerConfigRef` to a provider's arguments.

mod configuration;
mod copy;
mod credentials;
mod place;
mod published;
mod resolve;
pub mod usage;

pub use configuration::{ConfigError, Configuration};
pub use place::Place;
pub use resolve::Configurations;
