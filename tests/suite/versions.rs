//! Several API versions of a kind.

mod conversion;
mod freezing;
mod typed;
