//! A generated provider at work: its binary, a cluster with its RBAC, and real services on loopback.

mod gateway;
mod generated;
mod http;
pub mod moving;
mod object;
mod servers;
mod stage;
mod swap;
mod things;

pub use self::http::Http;
pub use gateway::{Fault, Gateway};
pub use generated::{Generated, Profile, draft};
pub use object::{APPROVE, EXTERNAL_NAME, Object, Space};
pub use servers::{AuditLog, Moto, Postgres, Vault, is_root, isolated, reachable};
pub use stage::{Replica, Rights, Stage};
pub use swap::{Estate, Lost};
pub use things::Things;

use crate::api_server::eventually;

/// Waits until `read` gives this value.
#[track_caller]
pub fn becomes<T: PartialEq<W> + std::fmt::Debug, W: std::fmt::Debug>(
    read: impl Fn() -> T,
    wanted: W,
) {
    eventually(|| match read() {
        value if value == wanted => Ok(()),
        value => Err(format!("{value:?} is not {wanted:?}")),
    });
}
