//! What stays the same through one pass.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value as Json;
use support::glue::descriptor::Variant;
use support::glue::{Descriptor, Subject};

use super::failure::{During, Outcome, Step};
use crate::catalog::ManagedKind;
use crate::cluster::{Address, annotation, text_at};
use crate::hooks::JsonHooks;
use crate::options::duration;
use crate::reader::Reader;
use crate::runtime::Runtime;

const SHORTEST_POLL: Duration = Duration::from_secs(1);
pub const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub runtime: &'a Runtime,
    pub reader: Reader<'a>,
    pub address: &'a Address,
    pub kind: &'static ManagedKind,
    pub descriptor: &'static Descriptor,
    pub hooks: Option<&'a dyn JsonHooks>,
}

impl<'a> Context<'a> {
    pub fn new(
        runtime: &'a Runtime,
        kind: &'static ManagedKind,
        address: &'a Address,
    ) -> Result<Self, String> {
        Ok(Self {
            runtime,
            reader: runtime.reader(address),
            address,
            kind,
            descriptor: kind.descriptor.get()?,
            hooks: runtime.hooks.of(&kind.definition),
        })
    }

    pub fn subject<'o>(&self, object: &'o Json) -> Outcome<Subject<'o>> {
        Subject::new(self.descriptor, object).during(Step::Initialize)
    }

    pub fn variant(&self, object: &Json) -> Outcome<&'static Variant> {
        let location = text_at(object, "/spec/forProvider/location");
        self.descriptor
            .variant_for(location)
            .during(Step::Initialize)
    }

    pub fn now(&self) -> Timestamp {
        (self.runtime.clock)()
    }

    /// A time that is yet to come, by another machine's clock, was no time ago.
    pub fn time_since(&self, text: &str) -> Option<Duration> {
        let elapsed = self.now().duration_since(text.parse().ok()?);
        Some(elapsed.try_into().unwrap_or_default())
    }

    /// The object's own interval, else its mapping's, else the flag's.
    pub fn poll_interval(&self, object: &Json) -> Duration {
        let own =
            annotation(object, "crossplane.io/poll-interval").and_then(|it| duration(it).ok());
        let hints = self.subject(object).ok().map(|it| &it.variant().hints);
        let options = &self.runtime.options;
        match (
            own,
            hints.and_then(|it| it.reconciliation_interval_in_seconds),
        ) {
            (Some(own), _) => own.max(SHORTEST_POLL).min(options.sync),
            (None, Some(0)) => NEVER,
            (None, Some(seconds)) => Duration::from_secs(seconds.into()),
            (None, None) => options.poll.min(options.sync),
        }
    }
}
