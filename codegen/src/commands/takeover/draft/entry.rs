//! One kind's entry.

use std::collections::{BTreeMap, BTreeSet};

use super::fields::FieldKeys;
use super::naming::DraftNaming;
use super::references::DraftReference;
use crate::commands::diff::KindId;
use crate::commands::takeover::checkout::Engine;
use crate::commands::takeover::finding::Topic;
use crate::commands::takeover::place::Place;
use crate::glue::descriptor::Scope;

#[derive(Clone)]
pub struct Entry {
    pub terraform_type: String,
    /// The published kinds that it gives.
    pub kinds: Vec<KindId>,
    /// As the mapping writes it.
    pub group: String,
    pub version: String,
    pub cluster_version: Option<String>,
    /// `None` if it has both.
    pub scope: Option<Scope>,
    pub body: Body,
    /// What the top-level fields are in effect, whether the schema or a key says so.
    pub effective: BTreeMap<String, Option<FieldKeys>>,
    pub is_refused: bool,
    pub place: Place,
    /// Where the checkout has each piece.
    pub places: BTreeMap<Piece, Place>,
}

/// What two scopes must have in common to share an entry.
#[derive(Clone, PartialEq)]
pub struct Body {
    pub kind: String,
    pub plural: Option<String>,
    pub short_names: Vec<String>,
    pub categories: Vec<String>,
    pub engine: Engine,
    pub naming: DraftNaming,
    pub connection_details: BTreeMap<String, String>,
    pub ignored: BTreeSet<String>,
    pub fields: BTreeMap<String, FieldKeys>,
    pub references: BTreeMap<String, DraftReference>,
}

/// A part of an entry that can be given up by itself.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    Naming,
    ConnectionKey(String),
    Ignored(String),
    Field(String),
    Reference(String),
    Whole,
}

impl Entry {
    /// Gives up a piece, and says what is lost by that.
    pub fn weaken(&mut self, piece: &Piece) -> Option<(Topic, Place)> {
        let body = &mut self.body;
        let dropped = |path: &String| Topic::LineDropped { path: path.clone() };
        let topic = match piece {
            _ if self.is_refused => return None,
            Piece::Naming => {
                body.naming.weaken();
                Topic::Naming
            }
            Piece::ConnectionKey(key) => {
                body.connection_details
                    .remove(key)
                    .map(|_| Topic::ConnectionKey {
                        key: Some(key.clone()),
                    })?
            }
            Piece::Ignored(path) => body.ignored.remove(path).then(|| dropped(path))?,
            Piece::Field(path) => body.fields.remove(path).map(|_| dropped(path))?,
            Piece::Reference(path) => match body.references.get_mut(path)?.reads.take() {
                Some(_) => Topic::Extractor { path: path.clone() },
                None => body.references.remove(path).map(|_| dropped(path))?,
            },
            Piece::Whole => {
                self.is_refused = true;
                Topic::DoesNotGenerate
            }
        };
        Some((topic, self.places.get(piece).unwrap_or(&self.place).clone()))
    }
}
