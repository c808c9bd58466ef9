//! Guesses from names and descriptions, which `lower`, `init` and `diff` share.

pub mod references;
pub mod secrets;
