//! Generic code that runs for each kind.

use crate::{Managed, Typed};

/// Runs generic code for each kind of a crate: see its `visit` function.
pub trait Visitor {
    /// Called for each served version of each kind, unless [`managed`](Self::managed) takes it.
    fn typed<K: Typed>(&mut self) {}

    /// Called for the kinds that Terraform manages, but not for their frozen versions.
    fn managed<K: Managed>(&mut self) {
        self.typed::<K>();
    }
}
