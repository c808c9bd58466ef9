//! The product as its users meet it. These tests need nothing but Rust.

mod bad_input;
mod checked_in;
mod compiled;
mod configuration;
mod diff;
mod explain;
mod identity;
mod imported;
mod init;
mod mapping_rules;
mod references;
mod secrets;
mod state;
mod structs;
mod templates;
mod writer;
