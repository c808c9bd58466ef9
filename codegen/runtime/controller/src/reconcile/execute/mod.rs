//! Carries out what the rules have decided. It keeps two rules of its own:
//! - A create starts only after the object says so, written with a version check.
//! - What an apply returns is saved before anything else is tried.

mod bind;
mod create;
mod delete;
mod executing;
mod late_init;
mod make_secrets;
mod publish;
mod run;
mod take;
mod update;

pub use executing::{Executing, Progress, gathered};
pub use make_secrets::make_secrets;
pub use publish::{connection_entries, publish, publish_reply};
pub use run::{run, suppose_spent};
pub use take::{show_reply, suppose_taken};
pub use update::who_moved;
