//! A small upjet provider over the real PostgreSQL provider, for the live tests.

use std::path::Path;

use serde_json::json;

use super::checkout::{Checkout, Kind};
use super::handwritten::Handwritten;
use crate::{Project, read};

/// Publishes `Role` in both scopes, in groups that end in `upjet.example.org`.
pub fn postgresql_checkout(schema: &Path) -> Project {
    let schema = serde_json::from_str(&read(schema)).unwrap();
    let role = Kind::new("postgresql_role", "sql", "Role").named_by("name");
    let project = Project::empty();
    let checkout = Checkout {
        has_both_scopes: true,
        configuration: json!({ "port": { "type": "integer" }, "proxy": { "type": "string" } }),
        ..Checkout::new("upjet", schema, vec![role])
    };
    checkout.write(&project);
    let handwritten = Handwritten {
        names: r#""postgresql_role": config.NameAsIdentifier,"#,
        arguments: r#""host": creds["server"], "port": pc.Spec.Port, "sslmode": "disable", "username": creds["user"], "password": creds["password"]"#,
        ..Handwritten::default()
    };
    handwritten.write(&project);
    project
}
