//! JSON that is nested as deeply as the API server allows, which is far more than serde_json does.
//!
//! A free-form field can hold such a value, and one unreadable object would fail a whole list.

use serde_json::{Deserializer, Map, Value as Json};

/// The server's 10,000 levels, and the request around an object.
const MAX_DEPTH: usize = 10_100;

/// It needs a large stack.
pub fn read(mut text: &[u8]) -> Option<Json> {
    serde_json::from_slice(text)
        .ok()
        .or_else(|| value(&mut text, 0))
}

fn value(rest: &mut &[u8], depth: usize) -> Option<Json> {
    if depth > MAX_DEPTH {
        return None;
    }
    if take(rest, b'[') {
        let mut items = Vec::new();
        while !take(rest, b']') {
            items.push(value(rest, depth + 1)?);
            take(rest, b',');
        }
        return Some(items.into());
    }
    if take(rest, b'{') {
        let mut members = Map::new();
        while !take(rest, b'}') {
            let key = scalar(rest).filter(|_| take(rest, b':'))?;
            members.insert(key.as_str()?.into(), value(rest, depth + 1)?);
            take(rest, b',');
        }
        return Some(members.into());
    }
    scalar(rest)
}

fn scalar(rest: &mut &[u8]) -> Option<Json> {
    let mut values = Deserializer::from_slice(rest).into_iter();
    let value = values.next()?.ok()?;
    *rest = rest.get(values.byte_offset()..)?;
    Some(value)
}

/// Passes over the next byte if it is this one.
fn take(rest: &mut &[u8], byte: u8) -> bool {
    let after = rest.trim_ascii_start().strip_prefix(&[byte]);
    after.map(|after| *rest = after).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_what_is_too_deep_for_serde_json_and_refuses_what_is_cut_short() {
        let text = format!(
            "{}[1.5,\"]\",null]{}",
            r#"{"a":["#.repeat(100),
            "]}".repeat(100)
        );
        assert!(serde_json::from_str::<Json>(&text).is_err());
        assert_eq!(read(text.as_bytes()).unwrap().to_string(), text);
        assert_eq!(read(&text.as_bytes()[..text.len() - 1]), None);
    }
}
