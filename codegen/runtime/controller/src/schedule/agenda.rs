//! What is due, and whose turn it is. Namespaces take turns, so none can make the others wait.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tokio::time::Instant;

use crate::cluster::Address;

/// So many reconciles of a namespace may always run, however busy the others keep the workers.
const GUARANTEED: usize = 2;

/// What is due in `Prompt` goes first, so that an edit does not wait behind polls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Prompt,
    Routine,
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// Reconciles at once, without those that have become slow.
    pub quick: usize,
    /// With those. One namespace may have half.
    pub all: usize,
}

#[derive(Default)]
pub struct Agenda {
    /// What is not due yet.
    later: BTreeSet<(Instant, Lane, Address)>,
    /// What is due, by namespace.
    due: BTreeMap<Arc<str>, BTreeSet<(Lane, Instant, Address)>>,
    /// The namespace that had the last turn.
    last: Arc<str>,
    running: HashMap<Arc<str>, usize>,
    all: usize,
    quick: usize,
}

impl Agenda {
    pub fn add(&mut self, address: &Address, at: Instant, lane: Lane) {
        self.later.insert((at, lane, address.clone()));
    }

    pub fn remove(&mut self, address: &Address, at: Instant, lane: Lane) {
        self.later.remove(&(at, lane, address.clone()));
        if let Some(due) = self.due.get_mut(&address.namespace) {
            due.remove(&(lane, at, address.clone()));
            if due.is_empty() {
                self.due.remove(&address.namespace);
            }
        }
    }

    /// When more will be due.
    pub fn next_time(&self) -> Option<Instant> {
        self.later.first().map(|(at, ..)| *at)
    }

    /// The object whose turn it is. It counts as running until [`finish`](Self::finish).
    pub fn take(&mut self, limits: Limits) -> Option<Address> {
        let now = Instant::now();
        while self.next_time().is_some_and(|at| at <= now) {
            let (at, lane, address) = self.later.pop_first()?;
            let due = self.due.entry(address.namespace.clone()).or_default();
            due.insert((lane, at, address));
        }
        let has_room = self.quick < limits.quick && self.all < limits.all;
        let may_start = |namespace: &Arc<str>, lane: Lane| {
            let own = self.running.get(namespace).copied().unwrap_or_default();
            lane == Lane::Prompt && own < GUARANTEED || has_room && own < limits.all.div_ceil(2)
        };
        let firsts = self.due.values().filter_map(BTreeSet::first);
        let ready = firsts.filter(|(lane, _, address)| may_start(&address.namespace, *lane));
        let turn = |(lane, _, address): &&(Lane, Instant, Address)| {
            (*lane, address.namespace <= self.last)
        };
        let (lane, at, address) = ready.min_by_key(turn)?.clone();
        self.remove(&address, at, lane);
        self.last = address.namespace.clone();
        *self.running.entry(address.namespace.clone()).or_default() += 1;
        self.all += 1;
        self.quick += 1;
        Some(address)
    }

    /// A reconcile that waits for a service makes room for another.
    pub fn become_slow(&mut self) {
        self.quick = self.quick.saturating_sub(1);
    }

    pub fn finish(&mut self, address: &Address, was_slow: bool) {
        self.all = self.all.saturating_sub(1);
        self.quick = self.quick.saturating_sub(usize::from(!was_slow));
        match self.running.get_mut(&address.namespace) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = self.running.remove(&address.namespace),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.all == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::SECRETS;

    #[test]
    fn a_namespace_with_a_backlog_keeps_no_other_waiting() {
        let (mut agenda, limits) = (Agenda::default(), Limits { quick: 4, all: 20 });
        let add = |agenda: &mut Agenda, namespace: &str, name: usize| {
            let address = Address::new(&SECRETS, namespace, &name.to_string());
            agenda.add(&address, Instant::now(), Lane::Prompt);
        };
        (0..100).for_each(|name| add(&mut agenda, "hung", name));
        let mut started = 0;
        while agenda.take(limits).is_some() {
            started += 1;
            agenda.become_slow();
        }
        assert_eq!(started, 10);

        (0..100).for_each(|name| add(&mut agenda, "busy", name));
        assert_eq!(std::iter::from_fn(|| agenda.take(limits)).count(), 4);
        add(&mut agenda, "quiet", 0);
        assert_eq!(&*agenda.take(limits).unwrap().namespace, "quiet");
    }
}
