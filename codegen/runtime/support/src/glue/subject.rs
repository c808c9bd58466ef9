//! An object together with the variant of its kind that applies to it.

use serde_json::Value;

use super::descriptor::{Descriptor, Locality, Variant};
use super::nesting::FOR_PROVIDER;
use super::{Error, Result};

/// An object, as JSON, that is ready to be converted.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub(super) descriptor: &'a Descriptor,
    pub(super) variant: &'a Variant,
    pub(super) object: &'a Value,
}

impl Descriptor {
    /// The variant that an object's `location` picks. A lone variant needs no location.
    pub fn variant_for(&self, location: Option<&str>) -> Result<&Variant> {
        if let [only] = self.variants.as_slice() {
            return Ok(only);
        }
        let locality = location.and_then(Locality::of);
        self.variants
            .iter()
            .find(|variant| variant.locality == locality)
            .ok_or_else(|| {
                let name = |variant: &Variant| match variant.locality {
                    Some(Locality::Regional) => "a region",
                    Some(Locality::Zonal) => "a zone",
                    Some(Locality::Global) | None => "`global`",
                };
                let choices: Vec<_> = self.variants.iter().map(name).collect();
                Error::invalid(
                    FOR_PROVIDER.member("location"),
                    format!("must be {}", choices.join(" or ")),
                )
            })
    }

    pub(super) fn variant_of(&self, object: &Value) -> Result<&Variant> {
        self.variant_for(object["spec"]["forProvider"]["location"].as_str())
    }
}

impl<'a> Subject<'a> {
    /// Pairs an object with its variant.
    pub fn new(descriptor: &'a Descriptor, object: &'a Value) -> Result<Self> {
        Ok(Self {
            descriptor,
            variant: descriptor.variant_of(object)?,
            object,
        })
    }

    /// The variant that applies.
    pub fn variant(&self) -> &'a Variant {
        self.variant
    }

    pub(super) fn for_provider(&self) -> &'a Value {
        &self.object["spec"]["forProvider"]
    }

    pub(super) fn init_provider(&self) -> &'a Value {
        &self.object["spec"]["initProvider"]
    }
}

/// Whether the object has been deleted, and only waits for its finalizers.
pub fn is_being_deleted(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub(super) fn namespace_of(object: &Value) -> Option<&str> {
    object["metadata"]["namespace"].as_str()
}
