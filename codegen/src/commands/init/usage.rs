//! What a drafted kind needs in order to be safe and of use, beside its identity and references.

use super::known::Known;
use crate::commands::spelling::{list, placeholder};
use crate::glue::descriptor::{Leaf, Presence};
use crate::guess::local_files::looks_like_file;
use crate::guess::references::is_readable;
use crate::guess::secrets::{Suspect, looks_secret};
use crate::load::terraform::Attribute;
use crate::text::child_path;
use crate::text::yaml::scalar;

/// Each key of a connection Secret, and the attributes that may give it, the likeliest first.
const CONNECTION_KEYS: [(&str, &[&str]); 8] = [
    ("clientId", &["client_id"]),
    ("database", &["db_name", "database_name"]),
    (
        "endpoint",
        &["endpoint", "primary_endpoint_address", "primary_endpoint"],
    ),
    ("host", &["address", "host", "hostname", "fqdn"]),
    ("port", &["port"]),
    ("url", &["url"]),
    (
        "username",
        &[
            "username",
            "master_username",
            "user_name",
            "administrator_login",
        ],
    ),
    (
        "password",
        &[
            "password",
            "master_password",
            "administrator_login_password",
        ],
    ),
];
const CREDENTIALS: [&str; 3] = ["password", "secret", "token"];
/// Outputs of a resource that is meant to be made anew, again and again.
const SIGNS_OF_RENEWAL: [&str; 6] = [
    "expiration",
    "ready_for_renewal",
    "revision",
    "version",
    "version_id",
    "validity_end_time",
];

/// Keeps the arguments that name a local file out of the API.
pub fn file_lines(files: &[(String, &Attribute)]) -> Vec<String> {
    let (required, optional): (Vec<_>, Vec<_>) = files
        .iter()
        .partition(|(_, it)| it.presence == Presence::Required);
    let mut lines = Vec::new();
    if !required.is_empty() {
        lines.push(format!(
                "# The provider requires a path on its own machine in: {}. Anyone who can create an object can name one.",
                Vec::from_iter(required.iter().map(|(path, _)| scalar(path))).join(", ")
            ));
    }
    if !optional.is_empty() {
        lines.push("# These name files on the provider's machine.".into());
        let paths = optional.iter().map(|(path, _)| path);
        lines.push(format!("ignoredFields: {}", list(paths)));
    }
    lines
}

impl Known<'_> {
    /// The inputs that name a file on the provider's machine, sorted by path.
    pub fn local_files(&self) -> Vec<(String, &Attribute)> {
        let mut files = Vec::new();
        let mut levels = vec![(String::new(), &self.resource.attributes)];
        while let Some((parent, level)) = levels.pop() {
            for attribute in level
                .iter()
                .filter(|it| it.presence != Presence::ReadOnly && !it.name.contains('.'))
            {
                let path = child_path(&parent, &attribute.name);
                let tried = self.facts.fields.get(&path).and_then(|it| it.local_file);
                if tried.unwrap_or_else(|| looks_like_file(attribute, level)) {
                    files.push((path, attribute));
                } else if !attribute.sensitive {
                    levels.push((path, &attribute.members));
                }
            }
        }
        files.sort_by(|a, b| a.0.cmp(&b.0));
        files
    }

    /// A secret is of no use without the ID or the address that goes with it.
    pub fn connection_lines(&self) -> Vec<String> {
        let attributes = || {
            self.resource
                .attributes
                .iter()
                .filter(|it| !it.is_write_only())
        };
        let is_secret = |it: &&Attribute| {
            it.sensitive || it.leaf == Leaf::String && looks_secret(&Suspect::named(&it.name))
        };
        let scalar_named = |name: &str| {
            attributes().find(|it| it.name == name && it.layers.is_empty() && it.leaf.is_scalar())
        };
        let mut keys = Vec::from_iter(CONNECTION_KEYS.into_iter().filter_map(|(key, names)| {
            Some((key, names.iter().find_map(|name| scalar_named(name))?))
        }));
        let has = |keys: &[(&str, _)], wanted: &str| keys.iter().any(|(key, _)| *key == wanted);
        let is_account = ["role", "user"]
            .iter()
            .any(|noun| self.terraform_type.ends_with(noun));
        if is_account && has(&keys, "password") && !has(&keys, "username") {
            keys.extend(scalar_named("name").map(|name| ("username", name)));
        }
        // The service makes up such a secret together with its ID, as it does an access key.
        let mut made_up = attributes()
            .filter(is_secret)
            .filter(|it| it.presence == Presence::ReadOnly);
        let is_credential =
            made_up.any(|it| it.name.split('_').any(|word| CREDENTIALS.contains(&word)));
        if is_credential {
            keys.extend(
                scalar_named("id")
                    .filter(|it| is_readable(it))
                    .map(|id| ("id", id)),
            );
        }
        if !is_credential && !has(&keys, "password") || keys.iter().all(|(_, it)| is_secret(it)) {
            return Vec::new();
        }
        keys.sort_by_key(|(key, _)| *key);
        let lines = keys
            .iter()
            .map(|(key, it)| format!("  {key}: \"{}\"", placeholder(&it.name)));
        ["connectionDetails:".into()]
            .into_iter()
            .chain(lines)
            .collect()
    }

    /// Points at `replace` where nearly every change needs it.
    pub fn replace_lines(&self) -> Vec<String> {
        let attributes = || self.resource.attributes.iter();
        let is_renewed = attributes().any(|it| {
            it.presence == Presence::ReadOnly && SIGNS_OF_RENEWAL.contains(&it.name.as_str())
        });
        let inputs =
            attributes().filter(|it| it.presence != Presence::ReadOnly && it.members.is_empty());
        let inputs = inputs.filter(|it| !["id", "tags", "tags_all"].contains(&it.name.as_str()));
        let (fixed, others): (Vec<_>, Vec<_>) = inputs.partition(|it| {
            self.facts
                .fields
                .get(&it.name)
                .is_some_and(|it| it.immutable)
        });
        if !is_renewed || fixed.len() <= others.len() {
            return Vec::new();
        }
        vec![
            "# A new revision or a renewal replaces this resource. To allow that, take the next line in.".into(),
            "# replace: true".into(),
        ]
    }
}
