//! Guesses from names and descriptions, which `lower`, `init` and `diff` share.

pub mod known_lookup;
pub mod local_files;
pub mod own_name;
pub mod references;
pub mod secrets;
