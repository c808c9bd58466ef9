//! The one way in which YAML is written.
//!
//! Kubernetes reads YAML 1.1, where a bare `y`, `no` or `on` is a boolean. serde-saphyr quotes
//! those, and serde_yaml does not.

use serde::Serialize;

/// Appends one document.
pub fn write(out: &mut String, value: &impl Serialize) -> Result<(), String> {
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    serde_saphyr::to_fmt_writer_with_options(out, value, options).map_err(|error| error.to_string())
}

pub fn to_string(value: &impl Serialize) -> Result<String, String> {
    let mut out = String::new();
    write(&mut out, value).map(|()| out)
}

/// A text on one line, valid as a key or a value, in block or flow style.
pub fn scalar(text: &str) -> String {
    let is_word = text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_.-/".contains(c));
    match to_string(&text) {
        Ok(plain) if is_word => plain.trim_end().into(),
        _ => serde_json::Value::from(text).to_string(),
    }
}

/// A mapping's `gvk` on one line.
pub fn gvk(group: &str, version: &str, kind: &str) -> String {
    format!(
        "{{group: {}, version: {}, kind: {}}}",
        scalar(group),
        scalar(version),
        scalar(kind)
    )
}
