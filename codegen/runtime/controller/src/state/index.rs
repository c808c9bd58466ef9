//! Which object has which resource, and which objects refer to which.
//!
//! Each entry is stored on its holder's record. The leader reads them all at its start, and is
//! then the only one to change those of its kinds.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use super::claim::{Claim, Name};
use crate::cluster::Address;
use crate::{digest, lock};

#[derive(Clone)]
pub struct Holder {
    pub address: Address,
    pub uid: String,
}

pub struct Rival {
    pub holder: Holder,
    /// It has only reserved the resource, for the pass that it is in.
    pub is_passing: bool,
}

#[derive(Default)]
pub struct Index(Mutex<Tables>);

#[derive(Default)]
struct Tables {
    entries: HashMap<Address, Entry>,
    /// The objects that have a claim or a reservation on each name, or made what has it.
    by_name: HashMap<Name, Vec<Address>>,
    /// By a digest of the target's address.
    referrers: HashMap<String, HashSet<Address>>,
}

#[derive(Default)]
struct Entry {
    uid: String,
    claim: Option<Claim>,
    reserved: Vec<Claim>,
    targets: Vec<String>,
}

impl Index {
    /// What stands for a target in a record's annotation.
    pub fn target_key(target: &Address) -> String {
        digest::of(&target.key())
    }

    /// Reserves a resource until the object's pass ends, unless another has it.
    pub fn reserve(&self, holder: &Holder, claim: &Claim) -> Option<Rival> {
        let mut tables = lock(&self.0);
        let rival = tables.rival(&holder.address, claim);
        if rival.is_none() {
            tables.edit(&holder.address, |entry| {
                entry.uid.clone_from(&holder.uid);
                entry.reserved.push(claim.clone());
            });
        }
        rival
    }

    /// Whether an object of another namespace has this resource, or one with a secret of it.
    pub fn is_held_outside(&self, namespace: &str, claim: &Claim) -> bool {
        let tables = lock(&self.0);
        let names = std::iter::once(&claim.resource).chain(&claim.secrets);
        let holders = names.filter_map(|name| tables.by_name.get(name)).flatten();
        let outside = holders.filter(|it| *it.namespace != *namespace);
        let shares_a_secret = |it: &Claim| {
            it.is_of_one_service(claim) && it.secrets.iter().any(|own| claim.secrets.contains(own))
        };
        let mut claims = outside.filter_map(|it| tables.entries.get(it)?.claim.as_ref());
        claims.any(|it| it.overlaps(claim) || shares_a_secret(it))
    }

    pub fn knows(&self, address: &Address) -> bool {
        lock(&self.0).entries.contains_key(address)
    }

    pub fn end_pass(&self, address: &Address) {
        let mut tables = lock(&self.0);
        if tables
            .entries
            .get(address)
            .is_some_and(|it| !it.reserved.is_empty())
        {
            tables.edit(address, |entry| entry.reserved = Vec::new());
        }
    }

    /// Notes what an object's record says.
    pub fn keep(&self, holder: &Holder, claim: Option<&Claim>, targets: &[String]) {
        let mut tables = lock(&self.0);
        let is_same = |it: &Entry| {
            it.uid == holder.uid && it.claim.as_ref() == claim && it.targets == targets
        };
        if !tables.entries.get(&holder.address).is_some_and(is_same) {
            tables.edit(&holder.address, |entry| {
                entry.uid.clone_from(&holder.uid);
                (entry.claim, entry.targets) = (claim.cloned(), targets.into());
            });
        }
    }

    /// Drops what an object had, unless a new object of the same name is there by now.
    pub fn evict(&self, holder: &Holder) {
        lock(&self.0).edit(&holder.address, |entry| {
            if entry.uid == holder.uid {
                (entry.claim, entry.targets) = (None, Vec::new());
            }
        });
    }

    /// Whether this provider made a resource of this name, in the service that `near` is of.
    pub fn is_made(&self, name: &Name, near: &Claim) -> bool {
        let tables = lock(&self.0);
        let holders = tables.by_name.get(name).into_iter().flatten();
        let mut claims = holders.filter_map(|it| tables.entries.get(it)?.claim.as_ref());
        claims.any(|claim| claim.made.contains(name) && claim.is_of_one_service(near))
    }

    /// Sorted.
    pub fn referrers(&self, target: &Address) -> Vec<Holder> {
        let tables = lock(&self.0);
        let all = tables
            .referrers
            .get(&Self::target_key(target))
            .into_iter()
            .flatten();
        let mut holders: Vec<_> = all
            .filter(|it| *it != target)
            .filter_map(|it| tables.holder(it))
            .collect();
        holders.sort_by(|a, b| a.address.cmp(&b.address));
        holders
    }
}

impl Tables {
    fn holder(&self, address: &Address) -> Option<Holder> {
        Some(Holder {
            address: address.clone(),
            uid: self.entries.get(address)?.uid.clone(),
        })
    }

    fn rival(&self, asker: &Address, claim: &Claim) -> Option<Rival> {
        let others = self
            .by_name
            .get(&claim.resource)?
            .iter()
            .filter(|it| *it != asker);
        let rivals = others.filter_map(|address| {
            let entry = self.entries.get(address)?;
            let has_it = entry.claim.as_ref().is_some_and(|it| it.overlaps(claim));
            (has_it || entry.reserved.iter().any(|it| it.overlaps(claim)))
                .then_some((!has_it, address))
        });
        let (is_passing, address) = rivals.min()?;
        let holder = self.holder(address)?;
        Some(Rival { holder, is_passing })
    }

    /// Keeps the other tables in step with an entry.
    fn edit(&mut self, address: &Address, change: impl FnOnce(&mut Entry)) {
        let mut entry = self.entries.remove(address).unwrap_or_default();
        for name in entry.names() {
            if let Some(holders) = self.by_name.get_mut(name) {
                holders.retain(|it| it != address);
                if holders.is_empty() {
                    self.by_name.remove(name);
                }
            }
        }
        for target in &entry.targets {
            if let Some(referrers) = self.referrers.get_mut(target) {
                referrers.remove(address);
                if referrers.is_empty() {
                    self.referrers.remove(target);
                }
            }
        }
        change(&mut entry);
        for name in entry.names() {
            let holders = self.by_name.entry(name.clone()).or_default();
            if holders.last() != Some(address) {
                holders.reserve_exact(1);
                holders.push(address.clone());
            }
        }
        for target in &entry.targets {
            self.referrers
                .entry(target.clone())
                .or_default()
                .insert(address.clone());
        }
        if entry.names().next().is_some() || !entry.targets.is_empty() {
            self.entries.insert(address.clone(), entry);
        }
    }
}

impl Entry {
    fn names(&self) -> impl Iterator<Item = &Name> {
        let claims = self.claim.iter().chain(&self.reserved);
        claims.flat_map(|claim| {
            std::iter::once(&claim.resource)
                .chain(&claim.made)
                .chain(&claim.secrets)
        })
    }
}
