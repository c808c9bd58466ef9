//! Previewing each object after those that it reads.
//!
//! Only a preview shows what an object reads. So all are tried, and those that met an object that
//! was not planned yet are tried again in the next round.

use std::collections::{BTreeMap, BTreeSet};

use futures::{StreamExt, stream};
use serde_json::{Value as Json, json};

use super::stage::Staged;
use crate::cluster::{Address, controlled_by, is_being_deleted};
use crate::commands::progress::Progress;
use crate::overlay::{Certainty, Overlay};
use crate::reconcile::{self, Gate, Preview, Verb};
use crate::runtime::Runtime;

pub type Previews = BTreeMap<Address, Preview>;

struct Rounds<'a> {
    runtime: &'a Runtime,
    overlay: &'a Overlay,
    waiting: Staged,
    previews: Previews,
    progress: Progress,
}

pub async fn preview_all(runtime: &Runtime, staged: Staged) -> Previews {
    let Some(overlay) = &runtime.overlay else {
        return Previews::new();
    };
    let mut rounds = Rounds {
        runtime,
        overlay,
        waiting: Staged::new(),
        previews: Previews::new(),
        progress: Progress::new("planned"),
    };
    for (address, object) in staged {
        rounds.add(address, object).await;
    }
    while !rounds.waiting.is_empty() {
        let before = rounds.previews.len();
        let changed = rounds.play().await;
        if rounds.previews.len() == before {
            overlay.give_up_on_order();
        }
        rounds.add_referrers(changed).await;
    }
    rounds.previews
}

impl Rounds<'_> {
    async fn add(&mut self, address: Address, object: Json) {
        if self.runtime.managed_kind(&address).is_none() {
            return self.overlay.put(&address, Some(object), Certainty::Settled);
        }
        if is_being_deleted(&object) {
            self.overlay.put(&address, None, Certainty::Settled);
        } else {
            self.overlay
                .put(&address, Some(object.clone()), Certainty::Unplanned);
            if let Some(secret) = reconcile::connection_address(&address, &object) {
                let stored = self.runtime.api.get(&secret).await.unwrap_or_default();
                self.overlay.put(&secret, stored, Certainty::Unplanned);
            }
        }
        self.waiting.insert(address, object);
    }

    /// Gives the objects that would change.
    async fn play(&mut self) -> Vec<Address> {
        let (runtime, mut changed) = (self.runtime, Vec::new());
        let total = self.previews.len() + self.waiting.len();
        let previews = stream::iter(std::mem::take(&mut self.waiting)).filter_map(
            async |(address, object)| Some((runtime.managed_kind(&address)?, address, object)),
        );
        let previews = previews.map(async |(kind, address, object)| {
            let preview = reconcile::preview(runtime, kind, &address, object.clone()).await;
            (address, object, preview)
        });
        let mut previews = std::pin::pin!(previews.buffered(runtime.options.workers.into()));

        while let Some((address, object, mut preview)) = previews.next().await {
            match (self.overlay.take_reliance(&address), &preview.gate) {
                (Some(Certainty::Unplanned), _) => {
                    runtime.store.index.end_pass(&address);
                    self.waiting.insert(address, object);
                    continue;
                }
                (Some(Certainty::Pending), Gate::Fails(lack)) if preview.lacks_an_input => {
                    preview.gate = Gate::Later(lack.clone())
                }
                _ => {}
            }
            changed.extend(preview.afterwards.is_some().then(|| address.clone()));
            self.publish(&address, &object, &mut preview);
            self.previews.insert(address, preview);
            self.progress.step(total);
        }
        changed
    }

    /// Lets others read the object and its connection Secret.
    fn publish(&self, address: &Address, object: &Json, preview: &mut Preview) {
        let certainty = match (&preview.gate, preview.verb) {
            (
                Gate::Open | Gate::Approved,
                None | Some(Verb::Adopt | Verb::Delete | Verb::Release),
            ) => Certainty::Settled,
            (Gate::NotAllowed | Gate::Paused, _) => Certainty::Settled,
            _ => Certainty::Pending,
        };
        match preview.afterwards.take() {
            Some(afterwards) => self.overlay.put(address, Some(afterwards), certainty),
            None => self.overlay.set_certainty(address, certainty),
        }
        let Some(secret) = reconcile::connection_address(address, object) else {
            return;
        };
        let Some(entries) = preview.connection.take() else {
            return self.overlay.set_certainty(&secret, certainty);
        };
        let mut written = secret.blank();
        written["metadata"]["ownerReferences"] = json!([controlled_by(object)]);
        written["data"] = entries.into();
        self.overlay.put(&secret, Some(written), certainty);
    }

    /// The cluster's objects that refer to one that changes may have to follow it.
    async fn add_referrers(&mut self, changed: Vec<Address>) {
        let referrers = changed
            .iter()
            .flat_map(|it| self.runtime.store.index.referrers(it));
        for address in BTreeSet::from_iter(referrers.map(|it| it.address)) {
            if !self.previews.contains_key(&address)
                && !self.waiting.contains_key(&address)
                && let Ok(Some(object)) = self.runtime.api.get(&address).await
            {
                self.add(address, object).await;
            }
        }
    }
}
