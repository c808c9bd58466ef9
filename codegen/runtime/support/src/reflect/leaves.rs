//! [`Node`] for scalars and for types that have their own serde.

use std::borrow::Cow;
use std::convert::identity;

use super::{FromJson, Node, Slot, View};
use crate::glue::scalar::admitted_integer;
use crate::{Base64, DateTime, IntOrString, Json, LabelSelector, Number, ObjectMeta};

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

/// Each type comes with the repair that lets it read all that the server admits.
macro_rules! json_nodes {
    ($($name:ty: $repair:expr;)*) => {$(
        impl Node for $name {
            fn blank() -> Self {
                Self::default()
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
    bool: identity;
    i32: without_fraction;
    i64: without_fraction;
    Base64: identity;
    DateTime: identity;
    Number: identity;
    IntOrString: without_fraction;
    LabelSelector: identity;
    ObjectMeta: identity;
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

/// The integer that a number stands for. The server admits `3.0`, and `3960.0000000000005` too.
fn without_fraction(json: Json) -> Json {
    json.as_number()
        .and_then(admitted_integer)
        .map_or(json, Json::Number)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::reflect::deserialize;

    #[test]
    fn an_integer_reads_all_that_the_server_admits_for_one() {
        let admitted = [
            (3.0, 3),
            (-3.0, -3),
            (3_960.000_000_000_000_5, 3960),
            (1_000_000_000.25, 1_000_000_000),
        ];
        for (stored, read) in admitted {
            assert_eq!(deserialize::<i64, _>(json!(stored)).unwrap(), read);
        }
        assert!(deserialize::<i64, _>(json!(3.5)).is_err());
    }
}
