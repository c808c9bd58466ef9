//! What an object was given through an earlier version, and the stored one cannot send.

use std::fmt;

use serde_json::{Value, json};

use super::chain::Step;
use super::memory::Memory;
use super::names::{self, Fate, NAMES};
use super::rewrite::{Losses, says_something};
use super::secrets;
use super::trip::Trip;
use crate::glue::descriptor::{Descriptor, FrozenVersion};

/// Something that was set through an earlier version, and does not reach the provider.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unsent {
    /// The annotation that holds such things cannot be read in full, so they are not known.
    Damaged {
        /// Its key.
        annotation: String,
    },
    /// The provider no longer has the field.
    Retired {
        /// The last version that has it.
        version: String,
        /// Its path there, without list positions.
        path: String,
    },
    /// The provider has the field, but the next version cannot hold this value.
    Unfit {
        /// The last version that can.
        version: String,
        /// The field's path there, without list positions.
        path: String,
    },
    /// The next version could not hold the value when the object was stored, and now can.
    LeftBehind {
        /// That next version.
        version: String,
        /// The field's path there, without list positions.
        path: String,
    },
    /// The field became the external name, and its value is not the resource's name.
    Renamed {
        /// The last version that has it.
        version: String,
        /// Its path there.
        path: String,
    },
    /// The object's name is still the one that an earlier version gave it.
    Misnamed {
        /// The key of the annotation that has to be set.
        annotation: String,
        /// The resource's name in the stored version.
        name: String,
    },
    /// The field became a secret, and its value was dropped.
    Withheld {
        /// The path of the Secret reference that must take its place.
        reference: String,
    },
    /// What the stored version cannot hold was too large for an annotation.
    Overflowed,
}

impl Unsent {
    /// Whether the provider would get a different configuration than was asked for. The resource
    /// must then be neither created nor updated.
    pub fn blocks_changes(&self) -> bool {
        !matches!(self, Self::Retired { .. })
    }
}

impl fmt::Display for Unsent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged { annotation } => write!(
                f,
                "the annotation {annotation} is damaged, so values that were set through another \
                 version may be missing; put it back as it was, or complete the spec in the stored \
                 version and then remove the annotation"
            ),
            Self::Retired { version, path } => write!(
                f,
                "{path} of {version} is not sent, because the provider no longer takes it"
            ),
            Self::Unfit { version, path } => write!(
                f,
                "{path} of {version} has a value that the stored version cannot hold; change it"
            ),
            Self::LeftBehind { version, path } => write!(
                f,
                "{path} of {version} was set through an earlier version, and only the conversion \
                 annotation holds its value; set it again"
            ),
            Self::Renamed { version, path } => write!(
                f,
                "{path} of {version} does not give the resource's name, which is now the external \
                 name; set it to that name, or remove the conversion annotation to keep the resource \
                 as it is named"
            ),
            Self::Misnamed { annotation, name } => write!(
                f,
                "the external name now stands for the resource's name; set the annotation \
                 {annotation} to `{name}`"
            ),
            Self::Withheld { reference } => write!(
                f,
                "a value became a secret and was dropped; set {reference}"
            ),
            Self::Overflowed => write!(
                f,
                "the annotations had no room for fields of another version; check the spec, and then \
                 remove the conversion annotation or, if there is none, shorten the others"
            ),
        }
    }
}

impl Descriptor {
    /// What an object of the stored version was given through earlier ones, and cannot send.
    pub fn unsent(&self, object: &Value) -> Vec<Unsent> {
        let annotation = self.conversion_annotation();
        let mut memory = Memory::read(object, &annotation);
        let mut unsent = Vec::new();
        for path in &memory.withheld {
            if secrets::lacks_reference(&object["spec"], path) {
                let reference = format!("spec.forProvider.{}", path.join("."));
                unsent.push(Unsent::Withheld { reference });
            }
        }
        // With no other version, nothing writes the annotation.
        let is_converted = !self.frozen.is_empty();
        if memory.overflowed || (is_converted && Memory::is_crowded_out(object, &annotation)) {
            unsent.push(Unsent::Overflowed);
        }
        if !memory.versions.is_empty() {
            let content = json!({ "spec": object["spec"], "status": object["status"] });
            let mut trip = Trip::new(self, content, &object["metadata"], memory);
            for frozen in self.frozen.iter().rev() {
                unsent.extend(self.unsent_of(frozen, &mut trip));
            }
            memory = trip.memory;
        }
        if memory.is_damaged() && is_converted {
            unsent.push(Unsent::Damaged { annotation });
        }
        unsent.sort();
        unsent.dedup();
        unsent
    }

    /// Takes the trip down to a frozen version, and gives what would not come up again.
    fn unsent_of<'d>(&'d self, frozen: &'d FrozenVersion, trip: &mut Trip<'d>) -> Vec<Unsent> {
        let step = self.step_up(frozen);
        let mut unsent = Vec::new();
        if trip.catch_up_on_name(frozen) {
            let names = trip.content[NAMES].as_object().into_iter().flatten();
            unsent.extend(names.map(|(key, name)| Unsent::Misnamed {
                annotation: key.clone(),
                name: name.as_str().unwrap_or_default().into(),
            }));
        }
        let newer = trip.content.clone();
        trip.down(frozen);
        let mut losses = Losses(Some(Vec::new()));
        let again = trip.rewritten(step, &trip.content, &mut losses);

        let name_paths = name_paths(step, &trip.content);
        let fate = names::fate(step, &trip.content, &newer, &trip.metadata);
        for loss in losses.0.into_iter().flatten() {
            let (version, path) = (frozen.name.clone(), loss.path());
            unsent.extend(match name_paths.contains(&path).then_some(fate) {
                _ if !path.starts_with("spec.") => None,
                Some(Fate::Carried) => None,
                Some(Fate::Overruled) => Some(Unsent::Renamed { version, path }),
                None if loss.is_retired => Some(Unsent::Retired { version, path }),
                None | Some(Fate::Lost) => Some(Unsent::Unfit { version, path }),
            });
        }

        let forgetful = trip.rewritten(step.reversed(), &newer, &mut Losses(None));
        let forgetful = trip.rewritten(step, &forgetful, &mut Losses(None));
        let mut paths = Vec::new();
        let known = [&newer["spec"], &forgetful["spec"]];
        only_remembered(&again["spec"], known, "spec", &mut paths);
        unsent.extend(paths.into_iter().map(|path| Unsent::LeftBehind {
            version: frozen.next.clone(),
            path,
        }));
        unsent
    }
}

/// The paths of the input that the next version's external name stands for, and of its references.
fn name_paths(step: Step, content: &Value) -> Vec<String> {
    let paths = || {
        let path = step.from.other_name?;
        let variant = step.from.descriptor.variant_of(content).ok()?;
        let field = names::field_at(variant, path, |field| &field.json_name)?;
        let parents: String = (path.split_last()?.1.iter())
            .map(|key| format!("{key}."))
            .collect();
        let on_both_sides =
            |key| ["forProvider", "initProvider"].map(|it| format!("spec.{it}.{parents}{key}"));
        Some(field.keys().flat_map(on_both_sides).collect())
    };
    paths().unwrap_or_default()
}

/// Notes where `value` says something that none of `known` does.
fn only_remembered(value: &Value, known: [&Value; 2], path: &str, paths: &mut Vec<String>) {
    match value {
        _ if known.contains(&value) || !says_something(value) => {}
        Value::Object(members) => {
            for (key, member) in members {
                let path = format!("{path}.{key}");
                only_remembered(member, known.map(|own| &own[key]), &path, paths);
            }
        }
        Value::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                only_remembered(item, known.map(|own| &own[position]), path, paths);
            }
        }
        _ => paths.push(path.into()),
    }
}
