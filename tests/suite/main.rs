//! The product as its users meet it. These tests need nothing but Rust.

mod accidents;
mod bad_input;
mod cargo_crate;
mod checked_in;
mod compiled;
mod configuration;
mod diff;
mod drafts;
mod explain;
mod identity;
mod imported;
mod init;
mod installable;
mod library;
mod mapping_rules;
mod neighbours;
mod references;
mod secrets;
mod state;
mod structs;
mod structure;
mod templates;
mod versions;
mod writer;
