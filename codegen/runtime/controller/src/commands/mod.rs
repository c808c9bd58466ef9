//! The commands of the provider's binary. None writes to the cluster or the service.

mod command;
mod cycles;
mod export;
mod import;
mod listing;
mod names;
mod notes;
mod plan;
mod progress;
mod text_files;

pub use command::Command;
