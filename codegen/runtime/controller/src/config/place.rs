//! Where a configuration leads. A resource belongs to the place where it was made.
//!
//! Only its name says what an argument is for. One that is not recognised counts as access, for
//! which the resource itself has to show that the place is the same.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::digest::{self, Key};
use crate::lifecycle::Whereabouts;
use crate::values::unquoted;

/// Words of arguments that change nothing of where a resource is. A password only proves who one is.
const HARMLESS: [&str; 18] = [
    "agent",
    "ca",
    "cacert",
    "connections",
    "debug",
    "insecure",
    "labels",
    "limit",
    "passphrase",
    "password",
    "rate",
    "retries",
    "retry",
    "skip",
    "sslmode",
    "tags",
    "timeout",
    "timeouts",
];
/// Words of arguments that say how to log in, even where they hold an address.
const LOGIN: [&str; 6] = ["auth", "login", "oauth", "oidc", "proxy", "token"];
const LOCATION: [&str; 28] = [
    "account",
    "addr",
    "address",
    "cluster",
    "context",
    "database",
    "datacenter",
    "domain",
    "endpoint",
    "endpoints",
    "environment",
    "host",
    "hostname",
    "location",
    "namespace",
    "org",
    "organization",
    "owner",
    "partition",
    "port",
    "project",
    "region",
    "server",
    "subscription",
    "tenant",
    "uri",
    "url",
    "zone",
];
/// Words of the pod's variables that a provider may take its place from.
const VARIABLES: [&str; 11] = [
    "ACCOUNT",
    "ADDR",
    "ENDPOINT",
    "PGHOST",
    "PGPORT",
    "PROJECT",
    "REGION",
    "ROLE_ARN",
    "SUBSCRIPTION",
    "TENANT",
    "_URL",
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The configuration's kind and name, as people read them.
    pub config: String,
    /// A digest of the arguments that say where the service is. None of them is secret.
    pub location: String,
    /// A keyed digest of those that may choose an account there, such as a key.
    pub access: String,
}

#[derive(Default)]
struct Sorted {
    location: BTreeMap<String, Json>,
    access: BTreeMap<String, Json>,
}

impl Place {
    /// `secrets` are the values of the arguments that are marked so. `variables` are those that the
    /// provider's process inherits.
    pub fn of(
        config: String,
        arguments: &Json,
        secrets: &[Json],
        variables: &[(String, String)],
        key: &Key,
    ) -> Self {
        let mut sorted = Sorted::default();
        sorted.add("", arguments, secrets);
        for (name, value) in variables {
            let is_ours = name.contains("BIND_ADDRESS") || name.contains("_TCP_");
            if !is_ours && VARIABLES.iter().any(|word| name.contains(word)) {
                sorted.access.insert(name.clone(), value.as_str().into());
            }
        }
        Self {
            config,
            location: digest::of(&sorted.location),
            access: key.digest(&sorted.access),
        }
    }

    pub fn compared_with(&self, earlier: &Self) -> Whereabouts {
        match (
            self.location == earlier.location,
            self.access == earlier.access,
        ) {
            (true, true) => Whereabouts::Same,
            (true, false) => Whereabouts::Unsure,
            (false, _) => Whereabouts::Elsewhere,
        }
    }
}

impl Sorted {
    /// A block counts the same whether it is one object or a list of one.
    fn add(&mut self, path: &str, value: &Json, secrets: &[Json]) {
        let has = |words: &[&str]| path.split(['.', '_']).any(|word| words.contains(&word));
        match value {
            Json::Null => {}
            _ if has(&HARMLESS) => {}
            _ if secrets.contains(value) => _ = self.access.insert(path.into(), value.clone()),
            Json::Object(members) => {
                for (name, member) in members {
                    self.add(&format!("{path}.{name}"), member, secrets);
                }
            }
            Json::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let place = if index == 0 {
                        path.into()
                    } else {
                        format!("{path}.{index}")
                    };
                    self.add(&place, item, secrets);
                }
            }
            _ => {
                let text = unquoted(value);
                if has(&LOCATION) && !has(&LOGIN) && !value.is_boolean() {
                    self.location
                        .insert(path.into(), without_login(&text).into());
                }
                self.access.insert(path.into(), text.into());
            }
        }
    }
}

/// An address without the user and password that it may hold, and without a closing slash.
fn without_login(address: &str) -> &str {
    let after = address.rsplit_once('@').map(|(_, rest)| rest);
    let host = after.or(address.split_once("://").map(|(_, rest)| rest));
    host.unwrap_or(address).trim_end_matches('/')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_address_is_a_move_and_a_key_may_be_one() {
        use Whereabouts::{Elsewhere, Same, Unsure};
        let place = |edit: Json| {
            let mut arguments =
                json!({ "address": "https://u:p@a/", "token": "t", "password": "p" });
            for (name, value) in edit.as_object().unwrap() {
                arguments[name] = value.clone();
            }
            let secrets = [arguments["token"].clone()];
            Place::of(String::new(), &arguments, &secrets, &[], &Key::new(b"key"))
        };
        for (edit, expected) in [
            (json!({ "password": "q", "max_retries": 3 }), Same),
            (
                json!({ "default_tags": [{ "tags": { "region": "x" } }] }),
                Same,
            ),
            (json!({ "skip_region_validation": true }), Same),
            (json!({ "token": "u" }), Unsure),
            (json!({ "address": "http://u:q@a" }), Unsure),
            (json!({ "assume_role": [{ "role_arn": "x" }] }), Unsure),
            (json!({ "proxy_url": "x" }), Unsure),
            (json!({ "never_heard_of": 1 }), Unsure),
            (json!({ "address": "https://b" }), Elsewhere),
            (json!({ "region": "x" }), Elsewhere),
            (json!({ "endpoints": [{ "s3": "x" }] }), Elsewhere),
        ] {
            assert_eq!(
                place(edit.clone()).compared_with(&place(json!({}))),
                expected,
                "{edit}"
            );
        }
    }
}
