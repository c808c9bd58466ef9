//! Guessing which unmarked fields hold secrets, from their names, their descriptions and what
//! surrounds them.
//!
//! A false alarm costs a line in a mapping and a miss costs a secret, so doubt counts as a secret.

mod descriptions;
mod names;
mod words;

use names::{Hint, PAYLOADS};
use words::{Words, mentions};

/// The members of these blocks are units and file names.
const HARMLESS_PARENTS: [&str; 2] = ["_units", "certificate.file"];
/// A name with one of these says where a secret is kept.
const POINTER_NAMES: [&str; 2] = ["secret_manager", "secret_version"];
/// A resource that is a secret ends in one of these, perhaps followed by a version or by `data`.
static SECRET_RESOURCES: Words = Words::new(
    "secret secret_version secret_key secret_id password token credential credentials api_key apikey access_key \
     private_key auth_key url_key",
);
/// These keep any value, and so also secret ones.
static STORES: Words = Words::new("parameter_version secret_parameter ssm_parameter");
/// A flag with one of these words makes the value beside it a secret, when it is set.
static SECRECY_FLAGS: Words = Words::new("masked secret secure secured sensitive");
/// In a provider's own block these are credentials too, whatever they are in a resource.
static CREDENTIALS: Words = Words::new(
    "auth client_certificate connection_url credential credentials dsn headers jwt key secret_id",
);

/// A field of text that the schema does not mark.
pub struct Suspect<'a> {
    pub terraform_type: &'a str,
    /// Terraform names joined by dots.
    pub path: &'a str,
    pub description: Option<&'a str>,
    pub is_map: bool,
    /// Whether users give it to a resource.
    pub is_input: bool,
    /// The fields of the same object.
    pub siblings: &'a [Sibling<'a>],
}

pub struct Sibling<'a> {
    pub name: &'a str,
    pub is_flag: bool,
}

impl<'a> Suspect<'a> {
    /// A field of which only the name is known.
    pub fn named(path: &'a str) -> Self {
        Self {
            terraform_type: "",
            path,
            description: None,
            is_map: false,
            is_input: false,
            siblings: &[],
        }
    }
}

/// Whether the field probably holds a secret.
pub fn looks_secret(suspect: &Suspect) -> bool {
    let (parents, name) = suspect.path.rsplit_once('.').unwrap_or(("", suspect.path));
    if HARMLESS_PARENTS.iter().any(|it| parents.ends_with(it)) || mentions(name, &POINTER_NAMES) {
        return false;
    }
    let description = || suspect.description.unwrap_or_default().to_lowercase();
    let is_described = || {
        let description = description();
        descriptions::tells_of_a_secret(&description, suspect.is_map)
            && !descriptions::points_elsewhere(&description)
    };
    match names::hint(name) {
        Hint::Harmless => false,
        Hint::Secret => true,
        Hint::SecretOrItsName if name.ends_with("secret") => {
            !descriptions::points_elsewhere(&description())
        }
        Hint::SecretOrItsName => !descriptions::gives_a_name(&description()) || is_described(),
        // One that a service issues is public, and other objects refer to it.
        Hint::Certificate if suspect.is_input => {
            let description = description();
            let is_own = !parents.split('.').any(names::is_of_others)
                && !descriptions::gives_a_name(&description)
                && !descriptions::tells_of_an_authority(&description);
            is_own || is_described()
        }
        Hint::Certificate | Hint::None => {
            let is_payload = PAYLOADS.has(name) && is_value_of_a_secret(suspect, parents, name);
            let is_label = || name == "key" && descriptions::gives_a_name(&description());
            is_payload && !is_label() || is_described()
        }
    }
}

/// Whether an argument of a provider's own block probably holds a secret.
pub fn looks_like_credential(suspect: &Suspect) -> bool {
    let name = suspect.path.rsplit('.').next().unwrap_or_default();
    // A key's ID says who signs in, as a user's name does.
    looks_secret(suspect) && !name.ends_with("key_id")
        || CREDENTIALS.end(names::without_encoding(name).unwrap_or(name))
}

/// For a field with a name such as `value`, which says nothing by itself.
fn is_value_of_a_secret(suspect: &Suspect, parents: &str, name: &str) -> bool {
    let resource = without_version(suspect.terraform_type);
    let mut owners = parents.rsplit('.').filter(|it| !it.is_empty());
    let parent = owners.find(|it| !PAYLOADS.has(it));
    let owner = parent.unwrap_or(resource);
    let is_secret_block = parent.is_some_and(|it| {
        matches!(names::hint(it), Hint::Secret | Hint::SecretOrItsName) || names::has_confession(it)
    });
    let mut siblings = suspect.siblings.iter();
    if name == "key" {
        // That of a secret is mostly its name, as is one beside a value.
        let is_label = owner.ends_with("secret") || siblings.clone().any(|it| it.name == "value");
        let is_of_certificate = names::hint(owner) == Hint::Certificate
            || siblings.any(|it| matches!(it.name, "cert" | "certificate" | "crt"));
        return !is_label
            && (is_secret_block && owner.ends_with("key")
                || parent.is_none() && SECRET_RESOURCES.end(owner)
                || is_of_certificate && suspect.is_input);
    }
    is_secret_block
        || parent.is_none() && (SECRET_RESOURCES.end(owner) || STORES.end(owner))
        || name.ends_with("_value") && SECRET_RESOURCES.end(resource)
        || suspect.is_input && names::hint(owner) == Hint::Certificate
        || siblings
            .any(|it| it.is_flag && SECRECY_FLAGS.occur_in(it.name) && is_about(it.name, name))
}

/// Whether a flag such as `secret` or `is_value_secret` speaks of this field, and of nothing else.
fn is_about(flag: &str, name: &str) -> bool {
    let mut words = flag.split('_');
    words.all(|word| word == "is" || word == name || SECRECY_FLAGS.has(word))
}

/// Without the `_v1` and `_data` that a resource type may end in.
fn without_version(mut resource: &str) -> &str {
    let is_version =
        |word: &str| (word.strip_prefix('v')).is_some_and(|rest| rest.parse::<u8>().is_ok());
    while let Some((rest, last)) = resource.rsplit_once('_')
        && (last == "data" || is_version(last))
    {
        resource = rest;
    }
    resource
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guess(terraform_type: &str, path: &str, description: &str, is_map: bool) -> bool {
        looks_secret(&Suspect {
            terraform_type,
            description: Some(description),
            is_map,
            is_input: true,
            ..Suspect::named(path)
        })
    }

    #[test]
    fn names_resources_and_descriptions_each_give_a_secret_away() {
        assert!(guess("x_db", "auth.admin_pw", "", false));
        assert!(guess("x_cert", "private_key_pem_base64", "", false));
        assert!(guess("kubernetes_secret_v1_data", "data", "", true));
        assert!(guess("x_keys", "gcp.credentials", "", false));
        assert!(guess("x_keys", "pkcs.pin", "", false));
        assert!(guess("x_ldap", "bindpass", "", false));
        assert!(guess("x_gateway", "primary_key", "", false));
        assert!(guess("x_cache", "connection_string_0", "", false));
        assert!(guess("x_vm", "protected_settings", "", true));
        assert!(guess("x_user", "initial_password.value", "", false));
        assert!(guess("x_proxy", "client_certificate", "", false));
        assert!(guess("x_customer_secret_key", "key", "", false));
        assert!(guess(
            "x_mapping",
            "options",
            "Options, such as the user name and password.",
            true
        ));
        assert!(guess(
            "x_user",
            "login",
            "The initial password for the user.",
            false
        ));
    }

    #[test]
    fn what_is_only_about_a_secret_is_none() {
        assert!(!guess("x_actions_secret", "key", "", false));
        assert!(!guess(
            "x_secret",
            "labels",
            "Labels of the password.",
            true
        ));
        assert!(!guess(
            "x_db",
            "password_arn",
            "The password to use.",
            false
        ));
        assert!(!guess(
            "x_job",
            "env.secret",
            "The name of the secret in Secret Manager.",
            false
        ));
        assert!(!guess(
            "x_user",
            "expiry",
            "When the password expires.",
            false
        ));
        assert!(!guess("x_task", "client_token", "", false));
        assert!(!guess("x_rule", "tag_key", "", false));
        assert!(!guess("x_rule", "allow_credentials", "", false));
        assert!(!guess("x_disk", "master_key", "The name of a key.", false));
        assert!(!guess("x_proxy", "certificate", "Certificate name.", false));
        assert!(!guess("x_proxy", "ca_certificate", "", false));
        assert!(!looks_secret(&Suspect::named("certificate")));
    }

    #[test]
    fn a_plain_name_is_a_secret_by_its_siblings() {
        let beside = |path, name, is_flag| {
            looks_secret(&Suspect {
                is_input: true,
                siblings: &[Sibling { name, is_flag }],
                ..Suspect::named(path)
            })
        };
        assert!(beside("header.value", "is_value_secret", true));
        assert!(beside("tls.key", "certificate", false));
        assert!(!beside("header.value", "secure_boot", true));
        assert!(!beside("header.value", "secret", false));
        assert!(!beside("tag.key", "value", false));
    }
}
