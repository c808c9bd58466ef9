//! What the commands other than `generate` work out. They are built on the stages, and print nothing.

mod acceptances;
pub mod convert;
pub mod diff;
pub mod docs;
pub mod explain;
pub mod freeze;
pub mod init;
pub mod plugin;
pub mod probe;
pub mod render;
pub mod snapshot;
mod spelling;
pub mod takeover;
