//! An object on its way along the chain of versions.

use serde_json::{Value, json};

use super::chain::{Step, UnknownVersion};
use super::memory::Memory;
use super::names::{self, NAMES};
use super::remainder::Remainder;
use super::rewrite::Losses;
use super::shape;
use super::untouched::Untouched;
use crate::glue::JsonMap;
use crate::glue::descriptor::{Descriptor, FrozenVersion};

pub(super) struct Trip<'d> {
    stored: &'d Descriptor,
    /// The object's `spec` and `status`, and its names if some step moves them.
    pub content: Value,
    /// What else a template can read.
    pub metadata: Value,
    pub memory: Memory,
}

impl Descriptor {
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
        let (memory, content) = (Memory::read(object, &key), take_content(object));
        let mut trip = Trip::new(self, content, &object["metadata"], memory);
        if start < end {
            for frozen in &self.frozen[start..end] {
                trip.up(frozen);
            }
        } else {
            for frozen in self.frozen[end..start].iter().rev() {
                trip.catch_up_on_name(frozen);
                trip.down(frozen);
            }
        }
        let Trip {
            content,
            mut memory,
            ..
        } = trip;
        memory
            .versions
            .retain(|name, _| self.position(name).is_ok());
        put_content(object, content);
        memory.write(object, &key);
        Ok(())
    }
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

fn put_content(object: &mut Value, content: Value) {
    let Value::Object(mut content) = content else {
        return;
    };
    if let Some(names) = content.remove(NAMES) {
        names::put(object, &names);
    }
    if let Some(object) = object.as_object_mut() {
        object.extend(content);
    }
}

impl<'d> Trip<'d> {
    pub fn new(
        stored: &'d Descriptor,
        mut content: Value,
        metadata: &Value,
        memory: Memory,
    ) -> Self {
        let mut rest = Value::Null;
        if stored.frozen.iter().any(|own| own.name_move.is_some()) {
            (content[NAMES], rest) = names::take(metadata);
        }
        Self {
            stored,
            content,
            metadata: rest,
            memory,
        }
    }

    fn up(&mut self, frozen: &'d FrozenVersion) {
        for secret in &frozen.new_secrets {
            secret.withhold(&mut self.content, &mut self.memory);
        }
        self.take(self.stored.step_up(frozen));
    }

    pub fn down(&mut self, frozen: &'d FrozenVersion) {
        self.take(self.stored.step_up(frozen).reversed());
    }

    /// Releases before 0.2.0 stored objects with the earlier version's external name, and their
    /// real name in the annotation.
    ///
    /// This gives such an object that name, and says whether it was another.
    pub fn catch_up_on_name(&mut self, frozen: &'d FrozenVersion) -> bool {
        let step = self.stored.step_up(frozen);
        let remainder = self.memory.versions.get(&frozen.name);
        let Some(remainder) = remainder.filter(|_| step.moves_name() && !self.memory.has_checksum)
        else {
            return false;
        };
        let older = frozen.down.apply(&self.content, &mut Losses(None));
        let older = remainder.clone().restore(older).unwrap_or_default();
        let names = self.rewritten(step, &older, &mut Losses(None))[NAMES].take();
        let is_behind = names.is_object() && names != self.content[NAMES];
        if is_behind {
            self.content[NAMES] = names;
        }
        is_behind
    }

    /// `content` in the next version, with nothing restored.
    pub fn rewritten(&self, step: Step, content: &Value, losses: &mut Losses) -> Value {
        let rewritten = step.to.arrival.apply(content, losses);
        let mut rewritten = rewritten.filter(Value::is_object).unwrap_or(json!({}));
        if step.moves_name() {
            names::carry(step, content, &mut rewritten, &self.metadata);
        }
        rewritten
    }

    fn take(&mut self, step: Step) {
        let remembered = self.memory.versions.remove(step.to.name);
        let mut original = self.content.take();
        // A name's template can read any field.
        let untouched = (!step.moves_name()).then(|| {
            let rewrites = [step.from.arrival, step.to.arrival];
            Untouched::take(&mut original, rewrites, remembered.as_ref())
        });
        self.content = self.rewritten(step, &original, &mut Losses(None));
        if let Some(remainder) = remembered
            && !shape::restore(remainder, step.to.descriptor, &mut self.content)
        {
            self.memory.mark_damaged();
        }
        let shown = self.rewritten(step.reversed(), &self.content, &mut Losses(None));
        let versions = &mut self.memory.versions;
        match Remainder::between(Some(original), Some(&shown)) {
            Some(remainder) => versions.insert(step.from.name.into(), remainder),
            None => versions.remove(step.from.name),
        };
        if let Some(untouched) = untouched {
            untouched.put_back(&mut self.content);
        }
    }
}
