//! The lookups that come with the generator, for types of which a rehearsal shows too little.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::glue::descriptor::Lookup;

static SHIPPED: LazyLock<BTreeMap<String, Lookup>> = LazyLock::new(|| parse().unwrap_or_default());

pub fn lookup(terraform_type: &str) -> Option<&'static Lookup> {
    SHIPPED.get(terraform_type)
}

/// By way of JSON, in which an enum is written as a mapping writes it.
fn parse() -> Result<BTreeMap<String, Lookup>, Box<dyn std::error::Error>> {
    Ok(serde_json::from_value(serde_yaml::from_str(
        include_str!("shipped.yaml"),
    )?)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shipped_lookups_are_well_formed() {
        assert!(!super::parse().unwrap().is_empty());
    }
}
