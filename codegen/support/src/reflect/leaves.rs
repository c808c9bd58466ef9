//! [`Node`] for scalars and for types that have their own serde.

use std::borrow::Cow;

use super::{FromJson, Node, Slot, View};
use crate::glue::scalar::whole;
use crate::{Base64, DateTime, IntOrString, Json, LabelSelector, MetaCondition, Number, ObjectMeta, Quantity};

impl Node for String {
    fn view(&self) -> View<'_> {
        View::Text(self)
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Text(self)
    }
}

/// Each type comes with the repair that lets it read all that the server admits.
macro_rules! json_nodes {
    ($($name:ty => $repair:expr),* $(,)?) => {$(
        impl Node for $name {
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
    bool => std::convert::identity,
    i32 => without_fraction,
    i64 => without_fraction,
    Base64 => std::convert::identity,
    DateTime => std::convert::identity,
    Number => std::convert::identity,
    Quantity => without_fraction,
    IntOrString => small_or_text,
    LabelSelector => std::convert::identity,
    MetaCondition => std::convert::identity,
    ObjectMeta => std::convert::identity,
}

impl Node for Json {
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
