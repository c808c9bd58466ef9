//! The cluster as it would be if some manifests were applied, and their plans had run.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use serde_json::Value as Json;

use crate::cluster::{Address, ApiError};
use crate::lock;

#[derive(Default)]
pub struct Overlay(Mutex<State>);

#[derive(Default)]
struct State {
    objects: BTreeMap<Address, Entry>,
    /// For each object that is being planned, the least certain of the others that it has read.
    reliance: HashMap<Address, Certainty>,
}

struct Entry {
    /// `None` if there is no such object.
    object: Option<Json>,
    certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Settled,
    /// It is to change, and not all of the result is known.
    Pending,
    /// Its own plan has to be made first, so it cannot be read yet.
    Unplanned,
}

impl Overlay {
    pub fn put(&self, address: &Address, object: Option<Json>, certainty: Certainty) {
        let entry = Entry { object, certainty };
        lock(&self.0).objects.insert(address.clone(), entry);
    }

    /// Keeps what the cluster gave, so that it is read once.
    pub fn remember(&self, address: &Address, object: Option<Json>) {
        let certainty = Certainty::Settled;
        lock(&self.0)
            .objects
            .entry(address.clone())
            .or_insert(Entry { object, certainty });
    }

    pub fn set_certainty(&self, address: &Address, certainty: Certainty) {
        let mut state = lock(&self.0);
        state
            .objects
            .get_mut(address)
            .into_iter()
            .for_each(|it| it.certainty = certainty);
    }

    /// Ends every wait, for objects that wait for each other.
    pub fn give_up_on_order(&self) {
        for entry in lock(&self.0).objects.values_mut() {
            entry.certainty = entry.certainty.min(Certainty::Pending);
        }
    }

    /// `None` if the cluster has to be asked.
    pub fn get(
        &self,
        address: &Address,
        reader: &Address,
    ) -> Option<Result<Option<Json>, ApiError>> {
        let mut state = lock(&self.0);
        let Entry { object, certainty } = state.objects.get(address)?;
        let (object, certainty) = (object.clone(), *certainty);
        Some(state.rely(reader, address, certainty).map(|()| object))
    }

    /// Brings up to date what the cluster has listed for these labels.
    pub fn list(
        &self,
        collection: &Address,
        labels: &BTreeMap<String, String>,
        mut listed: Vec<Json>,
        reader: &Address,
    ) -> Result<Vec<Json>, ApiError> {
        let mut state = lock(&self.0);
        let mut read = Vec::new();
        let from_first = state.objects.range(collection..);
        for (address, entry) in from_first.take_while(|(it, _)| it.collection() == *collection) {
            listed.retain(|it| it["metadata"]["name"] != *address.name);
            let has_labels = |it: &&Json| {
                labels
                    .iter()
                    .all(|(key, value)| it["metadata"]["labels"][key] == *value)
            };
            if let Some(object) = entry.object.as_ref().filter(has_labels) {
                listed.push(object.clone());
                read.push((address.clone(), entry.certainty));
            }
        }
        for (address, certainty) in read {
            state.rely(reader, &address, certainty)?;
        }
        Ok(listed)
    }

    /// The least certain of what an object has read since the last call, unless all was settled.
    pub fn take_reliance(&self, reader: &Address) -> Option<Certainty> {
        lock(&self.0).reliance.remove(reader)
    }
}

impl State {
    fn rely(
        &mut self,
        reader: &Address,
        read: &Address,
        certainty: Certainty,
    ) -> Result<(), ApiError> {
        if certainty == Certainty::Settled || reader == read {
            return Ok(());
        }
        let least = self.reliance.entry(reader.clone()).or_insert(certainty);
        *least = certainty.max(*least);
        match certainty {
            Certainty::Unplanned => Err(ApiError::Conflict(format!("{read} is not planned yet"))),
            Certainty::Settled | Certainty::Pending => Ok(()),
        }
    }
}
