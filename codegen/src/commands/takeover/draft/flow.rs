//! The one-line forms that mappings and `provider.yaml` share.

use super::fields::FieldKeys;
use crate::commands::spelling::map;
use crate::commands::takeover::checkout::Engine;
use crate::text::yaml::scalar;

pub fn field_line(path: &str, keys: &FieldKeys) -> String {
    format!(
        "{}: {}",
        scalar(path),
        map(keys.iter().map(|(key, value)| (*key, Some(value.clone()))))
    )
}

/// What each of upjet's engines does, as an entry's keys.
pub fn engine_keys(engine: Engine) -> [(&'static str, &'static str); 3] {
    let (skip_import, validate, strings) = match engine {
        Engine::Sdk => ("true", "false", "calls"),
        Engine::Framework => ("false", "false", "literal"),
        Engine::Cli => ("false", "true", "templates"),
    };
    [
        ("skipImport", skip_import),
        ("validate", validate),
        ("strings", strings),
    ]
}
