//! Conversion between the versions of a kind.
//!
//! Versions form a chain from the oldest to the stored one, and an object moves along it one
//! [`Rewrite`] at a time. What a step cannot carry goes into one annotation, and comes back on
//! the way back. No object makes a conversion fail, since one failure would fail a whole list.

mod memory;
mod remainder;
mod review;
mod rewrite;
mod secrets;
mod shape;
mod untouched;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::descriptor::is_default;
use super::{Descriptor, JsonMap};
use memory::Memory;
use remainder::Remainder;
pub use review::review;
use rewrite::{Loss, Losses};
pub use rewrite::{MemberMove, Rewrite};
pub use secrets::{ANY_KEY, NewSecret};
use untouched::Untouched;

/// An earlier version that is still served, with the way to the next one and back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrozenVersion {
    /// Its name.
    pub name: String,
    /// The version that followed it: the next frozen one, or the stored one.
    pub next: String,
    /// From an object's `spec` and `status` in this version to those in the next.
    #[serde(default, skip_serializing_if = "is_default")]
    pub up: Rewrite,
    /// The other way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub down: Rewrite,
    /// The fields that the next version keeps secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub new_secrets: Vec<NewSecret>,
    /// How this version was tied to Terraform when it was frozen.
    pub descriptor: Descriptor,
}

/// An object names a version that its kind does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the kind has no version `{0}`")]
pub struct UnknownVersion(pub String);

/// Something that was set through an earlier version, and does not reach the provider.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unsent {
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
            Self::Retired { version, path } => {
                write!(
                    f,
                    "{path} of {version} is not sent, because the provider no longer takes it"
                )
            }
            Self::Unfit { version, path } => write!(
                f,
                "{path} of {version} has a value that the stored version cannot hold; change it"
            ),
            Self::Withheld { reference } => write!(
                f,
                "a value became a secret and was dropped; set {reference}"
            ),
            Self::Overflowed => write!(
                f,
                "fields of another version were too large to keep; check the spec, and remove the conversion annotation"
            ),
        }
    }
}

impl Descriptor {
    /// The descriptor of one of the kind's versions. Any that is not frozen has this one.
    pub fn of_version(&self, version: &str) -> &Self {
        let frozen = self.frozen.iter().find(|own| own.name == version);
        frozen.map_or(self, |own| &own.descriptor)
    }

    /// The key of the annotation that holds what an object's version cannot.
    pub fn conversion_annotation(&self) -> String {
        format!("{}/conversion", self.domain)
    }

    /// Whether a version is an earlier API that is kept as it was.
    pub fn is_frozen(&self, version: &str) -> bool {
        self.frozen.iter().any(|own| own.name == version)
    }

    /// Whether some version differs from the stored one, so that the API server needs a webhook.
    pub fn needs_webhook(&self) -> bool {
        self.frozen.iter().any(FrozenVersion::differs)
    }

    /// Turns an object into another version of its kind.
    pub fn convert(&self, object: &mut Value, to: &str) -> Result<(), UnknownVersion> {
        let api_version = object["apiVersion"].as_str().unwrap_or_default();
        let Some((group, from)) = api_version.split_once('/') else {
            return Err(UnknownVersion(api_version.into()));
        };
        let (start, end) = (self.position(from)?, self.position(to)?);
        object["apiVersion"] = format!("{group}/{to}").into();
        if start == end || !self.needs_webhook() {
            return Ok(());
        }
        let key = self.conversion_annotation();
        let mut trip = Trip {
            memory: Memory::read(object, &key),
            content: take_content(object),
        };
        if start < end {
            for step in &self.frozen[start..end] {
                trip.up(self, step);
            }
        } else {
            for step in self.frozen[end..start].iter().rev() {
                trip.down(step);
            }
        }
        let Trip {
            content,
            mut memory,
        } = trip;
        memory
            .versions
            .retain(|name, _| self.position(name).is_ok());
        if let (Some(object), Value::Object(content)) = (object.as_object_mut(), content) {
            object.extend(content);
        }
        memory.write(object, &key);
        Ok(())
    }

    /// What an object of the stored version was given through earlier ones, and cannot send.
    pub fn unsent(&self, object: &Value) -> Vec<Unsent> {
        let memory = Memory::read(object, &self.conversion_annotation());
        let mut unsent = Vec::new();
        for path in &memory.withheld {
            if secrets::lacks_reference(&object["spec"], path) {
                let reference = format!("spec.forProvider.{}", path.join("."));
                unsent.push(Unsent::Withheld { reference });
            }
        }
        if memory.overflowed {
            unsent.push(Unsent::Overflowed);
        }
        if !memory.versions.is_empty() {
            let content = serde_json::json!({ "spec": object["spec"] });
            let mut trip = Trip { content, memory };
            for step in self.frozen.iter().rev() {
                trip.down(step);
                unsent.extend(step.losses(&trip.content));
            }
        }
        unsent.sort();
        unsent.dedup();
        unsent
    }

    /// A version's place in the chain. With no frozen version, all versions are alike.
    fn position(&self, version: &str) -> Result<usize, UnknownVersion> {
        if self.frozen.last().is_none_or(|last| last.next == version) {
            return Ok(self.frozen.len());
        }
        let position = self.frozen.iter().position(|own| own.name == version);
        position.ok_or_else(|| UnknownVersion(version.into()))
    }
}

impl FrozenVersion {
    fn differs(&self) -> bool {
        self.up != Rewrite::Keep || self.down != Rewrite::Keep || !self.new_secrets.is_empty()
    }

    fn losses(&self, content: &Value) -> impl Iterator<Item = Unsent> {
        let mut losses = Losses(Some(Vec::new()));
        self.up.apply(content, &mut losses);
        losses.0.into_iter().flatten().map(
            |Loss {
                 mut keys,
                 is_retired,
             }| {
                keys.reverse();
                let (version, path) = (self.name.clone(), keys.join("."));
                if is_retired {
                    Unsent::Retired { version, path }
                } else {
                    Unsent::Unfit { version, path }
                }
            },
        )
    }
}

/// An object's `spec` and `status` on their way along the chain.
struct Trip {
    content: Value,
    memory: Memory,
}

/// One end of a step.
struct StepEnd<'a> {
    name: &'a str,
    /// The rewrite that leads to this end.
    arrival: &'a Rewrite,
}

fn take_content(object: &mut Value) -> Value {
    let mut content = JsonMap::new();
    if let Some(object) = object.as_object_mut() {
        for part in ["spec", "status"] {
            if object.get(part).is_some_and(Value::is_object) {
                content.extend(object.remove_entry(part));
            }
        }
    }
    content.into()
}

impl Trip {
    fn up(&mut self, stored: &Descriptor, step: &FrozenVersion) {
        for secret in &step.new_secrets {
            secret.withhold(&mut self.content, &mut self.memory);
        }
        let [older, newer] = Self::ends(step);
        self.step(older, newer, stored.of_version(&step.next));
    }

    fn down(&mut self, step: &FrozenVersion) {
        let [older, newer] = Self::ends(step);
        self.step(newer, older, &step.descriptor);
    }

    fn ends(step: &FrozenVersion) -> [StepEnd<'_>; 2] {
        [(&step.name, &step.down), (&step.next, &step.up)]
            .map(|(name, arrival)| StepEnd { name, arrival })
    }

    fn step(&mut self, from: StepEnd, to: StepEnd, descriptor: &Descriptor) {
        let rewritten = |end: &StepEnd, content: &Value| {
            let content = end.arrival.apply(content, &mut Losses(None));
            content.unwrap_or_default()
        };
        let remembered = self
            .memory
            .versions
            .remove(to.name)
            .filter(shape::stays_in_structs);
        let mut original = self.content.take();
        let untouched = Untouched::take(
            &mut original,
            [from.arrival, to.arrival],
            remembered.as_ref(),
        );
        self.content = rewritten(&to, &original);
        if let Some(remainder) = remembered {
            self.content = remainder
                .restore(Some(self.content.take()))
                .filter(|restored| shape::has_types_of(descriptor, restored))
                .unwrap_or_else(|| rewritten(&to, &original));
        }
        let shown = rewritten(&from, &self.content);
        match Remainder::between(Some(original), Some(&shown)) {
            Some(remainder) => self.memory.versions.insert(from.name.into(), remainder),
            None => self.memory.versions.remove(from.name),
        };
        untouched.put_back(&mut self.content);
    }
}
