//! Keeps secret values out of texts that others wrote, such as a provider's errors.
//!
//! A provider may quote a secret whole, cut, split, escaped or encoded, so no list of forms is
//! enough. Instead the text is read in every way that it can be (`readings`), and whatever is like
//! a part of a secret (`parts`) in one of those readings is masked (`likeness`).

mod echo;
mod likeness;
mod parts;
mod readings;
mod redact;

pub use echo::Echoes;
pub use redact::{MASK, redact, redact_except};
