//! Why an object is reconciled. An object is with one worker at a time, and a version that a
//! reconcile has read or written never starts another.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::time::Duration;

use kube::api::ObjectMeta;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::agenda::{Agenda, Lane, Limits};
use crate::cluster::Address;
use crate::lock;

/// A change that concerns more objects than this, such as one to their configuration, has them
/// reconciled behind the edits that people wait for.
const MANY: usize = 20;

type Labels = BTreeMap<String, String>;

/// When a reconcile wants the next one, if nothing changes before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// It succeeded, so only what it read this time matters.
    Poll(Duration),
    /// It did not finish, so what earlier attempts read still matters.
    Retry(Duration),
    /// The object is gone.
    Forget,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    entries: HashMap<Address, Entry>,
    agenda: Agenda,
    /// Who has read each object. Those who listed a collection are there with each set of labels.
    dependents: HashMap<Address, HashMap<Address, Vec<Labels>>>,
}

#[derive(Default)]
struct Entry {
    due: Option<(Instant, Lane)>,
    run: Option<Box<Run>>,
    /// Of the metadata that matters, as the watch last gave it.
    fingerprint: u64,
    /// The versions that the last reconcile read or wrote, hashed.
    seen: Vec<u64>,
    dependencies: Vec<Address>,
}

/// What happens while an object is with a worker.
#[derive(Default)]
struct Run {
    seen: Vec<u64>,
    /// The versions that watches gave meanwhile. The worker may yet report them as its own.
    arrived: Vec<u64>,
    dependencies: Vec<Address>,
    woken: Option<Instant>,
    is_slow: bool,
}

impl Queue {
    /// Takes a watch's word of an object. A change of status alone is passed over.
    pub fn notice(&self, address: &Address, metadata: &ObjectMeta, lane: Lane) {
        let fingerprint = hash(&(
            (&metadata.uid, metadata.generation),
            (
                &metadata.labels,
                &metadata.annotations,
                &metadata.finalizers,
            ),
            metadata.deletion_timestamp.is_some(),
        ));
        let mut state = lock(&self.state);
        let entry = state.entries.entry(address.clone()).or_default();
        if std::mem::replace(&mut entry.fingerprint, fingerprint) != fingerprint {
            // After a restore of etcd, a list can give an old version again, with other content.
            if lane == Lane::Routine {
                entry.seen.clear();
            }
            state.offer(address, version(metadata), lane);
            self.changed.notify_one();
        }
    }

    /// Takes a watch's word of an object that others may have read.
    pub fn wake_dependents(&self, address: &Address, metadata: &ObjectMeta) {
        let mut state = lock(&self.state);
        let own = metadata.labels.as_ref();
        let matches = |labels: &Labels| {
            labels
                .iter()
                .all(|(key, value)| own.and_then(|it| it.get(key)) == Some(value))
        };
        let readers = [address, &address.collection()].map(|read| state.dependents.get(read));
        let readers = readers.into_iter().flatten().flatten();
        let concerned =
            readers.filter(|(reader, sought)| *reader != address && sought.iter().any(matches));
        let concerned: Vec<Address> = concerned.map(|(reader, _)| reader.clone()).collect();
        let lane = if concerned.len() > MANY {
            Lane::Routine
        } else {
            Lane::Prompt
        };
        for dependent in &concerned {
            state.offer(dependent, version(metadata), lane);
            self.changed.notify_one();
        }
    }

    /// Has an object reconciled within `delay`.
    pub fn wake(&self, address: &Address, delay: Duration) {
        let mut state = lock(&self.state);
        let due = Instant::now() + delay;
        match &mut state.entries.entry(address.clone()).or_default().run {
            Some(run) => run.woken = Some(run.woken.map_or(due, |woken| woken.min(due))),
            None => state.schedule(address, due, Lane::Prompt),
        }
        self.changed.notify_one();
    }

    /// Waits for an object that is due. The caller must then call [`finish`](Self::finish).
    pub async fn next(&self, limits: Limits) -> Address {
        loop {
            let earliest = {
                let mut state = lock(&self.state);
                if let Some(address) = state.take_due(limits) {
                    return address;
                }
                state.agenda.next_time()
            };
            match earliest {
                Some(due) => _ = tokio::time::timeout_at(due, self.changed.notified()).await,
                None => self.changed.notified().await,
            }
        }
    }

    /// Stops counting a reconcile among the quick ones.
    pub fn become_slow(&self, address: &Address) {
        let mut state = lock(&self.state);
        if let Some(run) = state.run_of(address) {
            run.is_slow = true;
            state.agenda.become_slow();
            self.changed.notify_one();
        }
    }

    /// Whether no reconcile is under way.
    pub fn is_idle(&self) -> bool {
        lock(&self.state).agenda.is_idle()
    }

    pub fn saw(&self, address: &Address, resource_version: &str) {
        if let Some(run) = lock(&self.state).run_of(address) {
            run.seen.push(hash(&resource_version));
        }
    }

    /// Has an object woken by a change to another or, in a collection, to one with these labels.
    pub fn depend(&self, address: &Address, on: &Address, labels: &Labels) {
        let mut state = lock(&self.state);
        let Some(run) = state.run_of(address) else {
            return;
        };
        let is_first = !run.dependencies.contains(on);
        run.dependencies.extend(is_first.then(|| on.clone()));
        let dependents = state.dependents.entry(on.clone()).or_default();
        let sought = dependents.entry(address.clone()).or_default();
        if is_first {
            sought.clear();
        }
        sought.push(labels.clone());
    }

    pub fn finish(&self, address: &Address, next: Next) {
        let mut state = lock(&self.state);
        let Some(mut entry) = state.entries.remove(address) else {
            return;
        };
        let mut run = entry.run.take().unwrap_or_default();
        state.agenda.finish(address, run.is_slow);
        let now = Instant::now();
        let is_new = |version| !run.seen.contains(version) && !entry.seen.contains(version);
        if run.arrived.iter().any(is_new) {
            run.woken = Some(now);
        }
        let mut stale = std::mem::replace(&mut entry.dependencies, run.dependencies);
        stale.retain(|old| !entry.dependencies.contains(old));
        match next {
            Next::Poll(_) => {}
            Next::Retry(_) => entry.dependencies.append(&mut stale),
            Next::Forget => stale.append(&mut entry.dependencies),
        }
        stale.iter().for_each(|old| state.unlink(address, old));
        if next != Next::Forget || run.woken.is_some() {
            entry.seen = run.seen;
            state.entries.insert(address.clone(), entry);
        }
        if let Next::Poll(wait) | Next::Retry(wait) = next {
            state.schedule(address, now + wait, Lane::Routine);
        }
        if let Some(due) = run.woken {
            state.schedule(address, due, Lane::Prompt);
        }
        self.changed.notify_one();
    }
}

impl State {
    fn run_of(&mut self, address: &Address) -> Option<&mut Run> {
        self.entries.get_mut(address)?.run.as_deref_mut()
    }

    /// Schedules an object because of a version, unless it has dealt with that.
    fn offer(&mut self, address: &Address, version: u64, lane: Lane) {
        match self.entries.get_mut(address) {
            Some(Entry { run: Some(run), .. }) => run.arrived.push(version),
            Some(entry) if !entry.seen.contains(&version) => {
                self.schedule(address, Instant::now(), lane);
            }
            Some(_) | None => {}
        }
    }

    /// Keeps the earlier time and the faster lane.
    fn schedule(&mut self, address: &Address, mut due: Instant, mut lane: Lane) {
        let Some(entry) = self.entries.get_mut(address) else {
            return;
        };
        if let Some((old_due, old_lane)) = entry.due {
            self.agenda.remove(address, old_due, old_lane);
            (due, lane) = (due.min(old_due), lane.min(old_lane));
        }
        entry.due = Some((due, lane));
        self.agenda.add(address, due, lane);
    }

    fn take_due(&mut self, limits: Limits) -> Option<Address> {
        let address = self.agenda.take(limits)?;
        let entry = self.entries.entry(address.clone()).or_default();
        entry.due = None;
        entry.run = Some(Box::default());
        Some(address)
    }

    fn unlink(&mut self, address: &Address, dependency: &Address) {
        if let Some(dependents) = self.dependents.get_mut(dependency) {
            dependents.remove(address);
            if dependents.is_empty() {
                self.dependents.remove(dependency);
            }
        }
    }
}

fn version(metadata: &ObjectMeta) -> u64 {
    hash(&metadata.resource_version.as_deref().unwrap_or_default())
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;
    use crate::cluster::SECRETS;

    const HOUR: Next = Next::Poll(Duration::from_secs(3600));

    fn version(generation: i64) -> ObjectMeta {
        ObjectMeta {
            generation: Some(generation),
            resource_version: Some(generation.to_string()),
            ..ObjectMeta::default()
        }
    }

    fn due(queue: &Queue) -> Option<String> {
        queue
            .next(Limits { quick: 9, all: 9 })
            .now_or_never()
            .map(|it| it.name.to_string())
    }

    #[tokio::test]
    async fn only_what_others_wrote_wakes_an_object() {
        let (queue, a) = (Queue::default(), Address::new(&SECRETS, "n", "a"));
        queue.notice(&a, &version(1), Lane::Prompt);
        assert_eq!(due(&queue).as_deref(), Some("a"));
        // A watch may report a write before its reply comes, or after the reconcile.
        queue.notice(&a, &version(2), Lane::Prompt);
        queue.saw(&a, "2");
        queue.saw(&a, "3");
        queue.finish(&a, HOUR);
        queue.notice(&a, &version(3), Lane::Prompt);
        assert_eq!(due(&queue), None);

        queue.notice(&a, &version(4), Lane::Prompt);
        assert_eq!(due(&queue).as_deref(), Some("a"));
        queue.notice(&a, &version(5), Lane::Prompt);
        assert_eq!(due(&queue), None);
        queue.finish(&a, HOUR);
        assert_eq!(due(&queue).as_deref(), Some("a"));
    }

    #[tokio::test]
    async fn a_dependency_wakes_ahead_of_polls_until_a_success_has_not_read_it() {
        let queue = Queue::default();
        let [a, b, read] = ["a", "b", "read"].map(|name| Address::new(&SECRETS, "n", name));
        queue.wake(&a, Duration::ZERO);
        due(&queue);
        queue.depend(&a, &read, &Labels::new());
        queue.finish(&a, HOUR);
        queue.notice(&b, &version(1), Lane::Routine);
        for (generation, next) in [(2, Next::Retry(Duration::from_secs(3600))), (3, HOUR)] {
            queue.wake_dependents(&read, &version(generation));
            assert_eq!(due(&queue).as_deref(), Some("a"));
            queue.finish(&a, next);
        }
        queue.wake_dependents(&read, &version(4));
        assert_eq!([due(&queue), due(&queue)], [Some("b".into()), None]);
    }
}
