//! Several API versions of a kind.

mod conversion;
mod damage;
mod freezing;
mod names;
mod typed;
