//! The further Secrets of large states.
//!
//! A write that is cut short leaves parts that no record lists. They hold secrets, so every part
//! that may exist is remembered here until it has been deleted.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::lock;

#[derive(Default)]
pub struct Parts(Mutex<BTreeSet<String>>);

impl Parts {
    /// The name of a part of the record with this Secret name.
    pub fn name(record: &str, digest: &str) -> String {
        format!("{record}-{digest}")
    }

    pub fn remember(&self, name: &str) {
        lock(&self.0).insert(name.into());
    }

    pub fn forget(&self, name: &str) {
        lock(&self.0).remove(name);
    }

    pub fn of(&self, record: &str) -> Vec<String> {
        let prefix = Self::name(record, "");
        let names = lock(&self.0);
        let from_prefix = names.range(prefix.clone()..);
        let own = from_prefix.take_while(|name| name.starts_with(&prefix));
        own.cloned().collect()
    }
}
