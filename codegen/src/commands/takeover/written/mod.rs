//! What the hand-written Go means: the parts that a mapping can say, and where the rest is.

mod configured;
mod connection;
pub mod credentials;
pub mod extractor;
mod hooks;
mod id_template;
pub mod naming;
pub mod strays;
mod template;

pub use configured::{Configuration, Configured};
pub use hooks::Initializer;
