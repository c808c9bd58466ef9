//! The commands of the provider's binary. None writes to the cluster or the service.

mod command;
mod plan;
mod progress;

pub use command::Command;
