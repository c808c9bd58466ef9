//! A whole draft, which can give up the pieces that do not generate.

use std::collections::BTreeMap;

use super::entry::{Entry, Piece};
use super::settings::Settings;
use crate::commands::takeover::api::ManagedKind;
use crate::commands::takeover::checkout::PublishedCrd;
use crate::commands::takeover::finding::Finding;
use crate::load::descriptions::Descriptions;

/// Texts by their paths in the folder.
pub type Files = BTreeMap<String, String>;

pub struct Draft<'c> {
    pub settings: Settings,
    pub entries: Vec<Entry>,
    /// For each kind with several versions, the entries of the earlier ones, the oldest first.
    pub earlier: Vec<(&'c ManagedKind<'c>, Vec<Entry>)>,
    /// The CRDs that are copied as they are, and whether each is one that nothing reconciles.
    pub copies: Vec<(&'c PublishedCrd, bool)>,
    pub descriptions: Descriptions,
    pub findings: Vec<Finding>,
    /// How many fields look secret, and stay plain.
    pub plain_secrets: usize,
    pub(super) kinds: &'c [ManagedKind<'c>],
}

impl Draft<'_> {
    /// Leaves out what does not generate, or says the least that does.
    pub fn weaken(&mut self, index: usize, piece: &Piece) {
        let entry = &mut self.entries[index];
        let Some((topic, place)) = entry.weaken(piece) else {
            return;
        };
        if topic.refuses() {
            let own = self
                .kinds
                .iter()
                .filter(|it| entry.kinds.contains(&it.crd.id));
            self.copies.extend(own.map(|it| (it.crd, true)));
            self.earlier
                .retain(|(kind, _)| !entry.kinds.contains(&kind.crd.id));
        }
        self.findings.push(Finding {
            topic,
            about: entry.terraform_type.clone(),
            kinds: entry.kinds.clone(),
            place,
        });
    }
}
