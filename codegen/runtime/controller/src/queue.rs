//! Which object is reconciled when. An object is with one worker at a time, and a version that a
//! reconcile has read or written never starts another.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::time::Duration;

use kube::api::ObjectMeta;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::cluster::Address;
use crate::lock;

const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

/// The wait after this many failures in a row: it doubles from a second to a minute.
pub fn backoff(failures: u32) -> Duration {
    Duration::from_secs(1 << failures.saturating_sub(1).min(6)).min(LONGEST_BACKOFF)
}

/// What is due in `Prompt` goes first, so that an edit does not wait behind polls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Prompt,
    Routine,
}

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
    /// By lane.
    schedule: [BTreeSet<(Instant, Address)>; 2],
    dependents: HashMap<Address, HashSet<Address>>,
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
            state.offer(address, version(metadata), lane);
            self.changed.notify_one();
        }
    }

    /// Takes a watch's word of an object that others may have read.
    pub fn wake_dependents(&self, address: &Address, metadata: &ObjectMeta) {
        let mut state = lock(&self.state);
        for read in [address, &address.collection()] {
            let dependents = state.dependents.get(read).cloned().unwrap_or_default();
            for dependent in dependents.iter().filter(|it| *it != address) {
                state.offer(dependent, version(metadata), Lane::Prompt);
                self.changed.notify_one();
            }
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
    pub async fn next(&self) -> Address {
        loop {
            let earliest = {
                let mut state = lock(&self.state);
                if let Some(address) = state.take_due() {
                    return address;
                }
                let firsts = state.schedule.iter().filter_map(BTreeSet::first);
                firsts.map(|(due, _)| *due).min()
            };
            match earliest {
                Some(due) => _ = tokio::time::timeout_at(due, self.changed.notified()).await,
                None => self.changed.notified().await,
            }
        }
    }

    pub fn saw(&self, address: &Address, resource_version: &str) {
        if let Some(run) = lock(&self.state).run_of(address) {
            run.seen.push(hash(&resource_version));
        }
    }

    pub fn depend(&self, address: &Address, on: &Address) {
        let mut state = lock(&self.state);
        let Some(run) = state.run_of(address) else {
            return;
        };
        if !run.dependencies.contains(on) {
            run.dependencies.push(on.clone());
            let dependents = state.dependents.entry(on.clone()).or_default();
            dependents.insert(address.clone());
        }
    }

    pub fn finish(&self, address: &Address, next: Next) {
        let mut state = lock(&self.state);
        let Some(mut entry) = state.entries.remove(address) else {
            return;
        };
        let mut run = entry.run.take().unwrap_or_default();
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
            self.schedule[old_lane as usize].remove(&(old_due, address.clone()));
            (due, lane) = (due.min(old_due), lane.min(old_lane));
        }
        entry.due = Some((due, lane));
        self.schedule[lane as usize].insert((due, address.clone()));
    }

    fn take_due(&mut self) -> Option<Address> {
        let now = Instant::now();
        let mut lanes = self.schedule.iter_mut();
        let lane = lanes.find(|lane| lane.first().is_some_and(|(due, _)| *due <= now))?;
        let (_, address) = lane.pop_first()?;
        let entry = self.entries.get_mut(&address)?;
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
        queue.next().now_or_never().map(|it| it.name.to_string())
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
        queue.depend(&a, &read);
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
