//! [`Node`] for scalars and for types that have their own serde.

use std::borrow::Cow;
use std::convert::identity;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use super::{FromJson, Node, Slot, View};
use crate::glue::scalar::whole;
use crate::{
    Base64, DateTime, IntOrString, Json, LabelSelector, MetaCondition, Number, ObjectMeta, Quantity,
};

impl Node for String {
    fn blank() -> Self {
        Self::default()
    }

    fn view(&self) -> View<'_> {
        View::Text(self)
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Text(self)
    }
}

/// Each type comes with its blank value, and the repair that lets it read all that the server admits.
macro_rules! json_nodes {
    ($($name:ty: $blank:expr, $repair:expr;)*) => {$(
        impl Node for $name {
            fn blank() -> Self {
                $blank
            }

            fn view(&self) -> View<'_> {
                View::Json(Cow::Owned(serde_json::to_value(self).unwrap_or_default()))
            }

            fn slot(&mut self) -> Slot<'_> {
                Slot::Json(self)
            }
        }

        impl FromJson for $name {
            fn set(&mut self, json: Json) -> serde_json::Result<()> {
                *self = serde_json::from_value($repair(json))?;
                Ok(())
            }
        }
    )*};
}

json_nodes! {
    bool: Self::default(), identity;
    i32: Self::default(), without_fraction;
    i64: Self::default(), without_fraction;
    Base64: Self::default(), identity;
    DateTime: Self::default(), identity;
    Number: Self::default(), identity;
    Quantity: Self::default(), without_fraction;
    IntOrString: Self::default(), small_or_text;
    LabelSelector: Self::default(), identity;
    MetaCondition: blank_condition(), identity;
    ObjectMeta: Self::default(), identity;
}

impl Node for Json {
    fn blank() -> Self {
        Self::default()
    }

    fn view(&self) -> View<'_> {
        View::Json(Cow::Borrowed(self))
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Json(self)
    }
}

impl FromJson for Json {
    fn set(&mut self, json: Json) -> serde_json::Result<()> {
        *self = json;
        Ok(())
    }
}

/// The server admits `3.0` for an integer.
fn without_fraction(json: Json) -> Json {
    json.as_number().and_then(whole).map_or(json, Json::Number)
}

/// `IntOrString` holds 32 bits and the server admits 64; the text keeps every digit.
fn small_or_text(json: Json) -> Json {
    match without_fraction(json) {
        Json::Number(number) if number.as_i64().is_some_and(|n| i32::try_from(n).is_err()) => {
            number.to_string().into()
        }
        json => json,
    }
}

fn blank_condition() -> MetaCondition {
    MetaCondition {
        last_transition_time: Time(Timestamp::UNIX_EPOCH),
        message: String::new(),
        observed_generation: None,
        reason: String::new(),
        status: String::new(),
        type_: String::new(),
    }
}
