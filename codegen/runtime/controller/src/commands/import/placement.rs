//! Where a value of a state belongs in a manifest.
//!
//! A state does not say which values a person wrote. Enforcing one that the service chose would undo
//! its upgrades, or fight the resource that really manages it, so such a value is only sent with a create.

use serde_json::Value as Json;
use support::glue::descriptor::{Field, Immutability, Leaf, Presence, Variant};
use support::glue::is_zero;
use tfplugin::Block;

use crate::backend::LOCATORS;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// The resource keeps its value all the same.
    Omitted,
    InitProvider,
    ForProvider,
}

/// What holds for all values of one resource type.
#[derive(Clone, Copy)]
pub struct Habits {
    /// The old SDK stores `false`, `0` and `""` where nothing was set.
    pub invents_zeros: bool,
    /// The probe could plan the type, so a field without a known default has none but zero.
    pub has_known_defaults: bool,
}

/// Where in a resource a field is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Top,
    Nested,
    /// An item of a set is compared whole, so nothing in it keeps its value by being left out.
    InSet,
}

/// What the provider's schema says of a field, beyond its descriptor.
#[derive(Clone, Copy, Default)]
pub struct Declared<'a> {
    pub is_deprecated: bool,
    pub is_sensitive: bool,
    pub inner: Option<&'a Block>,
}

impl Habits {
    pub fn of(variant: &Variant, block: &Block) -> Self {
        fn shows_a_plan(field: &Field) -> bool {
            field.provider_default.is_some()
                || field.immutable == Some(Immutability::Lenient)
                || field.fields.iter().any(shows_a_plan)
        }
        let id = block.attributes.get("id").map(|it| it.presence);
        Self {
            invents_zeros: id == Some(tfplugin::Presence::OptionalComputed),
            has_known_defaults: variant.fields.iter().any(shows_a_plan),
        }
    }

    /// For an optional field, and a value that is not null.
    pub fn place(self, field: &Field, declared: Declared, value: &Json, depth: Depth) -> Place {
        // The old SDK does not say which of its blocks the service fills in.
        let may_be_computed = field.presence == Presence::Defaulted || field.leaf == Leaf::Block;
        if declared.is_deprecated && may_be_computed && depth == Depth::Top {
            return Place::Omitted;
        }
        if let Some(default) = field
            .default
            .as_deref()
            .or(field.provider_default.as_deref())
        {
            return if default == value {
                Place::Omitted
            } else {
                Place::ForProvider
            };
        }
        if is_zero(value) && !self.may_mean_zero(field, value, depth) {
            return Place::Omitted;
        }
        let is_fixed = field.identifier
            || field.immutable.is_some()
            || LOCATORS.contains(&field.terraform_name.as_str());
        match (field.presence, depth) {
            (Presence::Defaulted, Depth::Top) if !is_fixed && field.in_init_parameters() => {
                Place::InitProvider
            }
            _ => Place::ForProvider,
        }
    }

    /// Whether a block is one that the old SDK filled with zeros, and that nobody wrote. `stated` is
    /// what a manifest would have for the `stored` value.
    pub fn is_invented(self, field: &Field, stored: &Json, stated: &Json, depth: Depth) -> bool {
        let only = |value: &'_ Json| match value.as_array().map(Vec::as_slice) {
            Some([item]) => item.as_object().cloned(),
            _ => value.as_object().cloned(),
        };
        let is_block = self.invents_zeros && field.leaf == Leaf::Block && depth != Depth::InSet;
        let Some((stored, stated)) = is_block.then(|| only(stored).zip(only(stated))).flatten()
        else {
            return false;
        };
        let is_lacking =
            |it: &Field| it.presence == Presence::Required && !stated.contains_key(&it.json_name);
        let is_filled_in = stored
            .values()
            .any(|it| it.is_boolean() || it.is_number() || it.is_string());
        // An empty block further in may be a choice, as `allow {}` is.
        let says_nothing =
            depth == Depth::Top && is_filled_in && stated.values().all(|it| it == "");
        says_nothing
            || field
                .fields
                .iter()
                .filter(|it| it.in_parameters())
                .any(is_lacking)
                && stated.values().all(is_zero)
    }

    /// Whether an empty value may differ from one that is left out.
    fn may_mean_zero(self, field: &Field, value: &Json, depth: Depth) -> bool {
        let is_computed = field.presence == Presence::Defaulted;
        let may_have_a_default = (value.is_boolean() || value.is_number())
            && (!self.has_known_defaults || depth == Depth::InSet);
        match self.invents_zeros {
            _ if field.leaf == Leaf::Block => value.is_object() && field.is_single(),
            // Only its plain fields have defaults, and only the framework's computed ones do.
            true => !is_computed && may_have_a_default,
            false => !is_computed || may_have_a_default,
        }
    }
}

impl<'a> Declared<'a> {
    pub fn within(block: Option<&'a Block>, name: &str) -> Self {
        let attribute = block.and_then(|it| it.attributes.get(name));
        let nested = attribute.and_then(|it| it.nested.as_deref());
        let inner = nested
            .or(block.and_then(|it| it.blocks.get(name)))
            .map(|it| &it.block);
        Self {
            is_deprecated: attribute.is_some_and(|it| it.deprecated)
                || inner.is_some_and(|it| it.deprecated),
            is_sensitive: attribute.is_some_and(|it| it.sensitive),
            inner,
        }
    }
}
