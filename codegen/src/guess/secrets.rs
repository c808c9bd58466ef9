//! Guessing which unmarked fields hold secrets, from their names, their descriptions and their resources' names.

/// A name is suspect if it is one of these, or ends in one as whole words.
const SECRET_NAMES: &str = "password passwords passwd pwd pw passphrase pass_phrase secret secrets_key secret_key private_key \
    api_key apikey api_secret access_key account_key shared_key preshared_key pre_shared_key psk license_key auth_key client_key \
    raw_key rsa_encrypted_key auth_string connection_string token credentials_json kubeconfig kube_config keytab sas_key \
    instrumentation_key activation_key service_account_key";
/// These end in a suspect word, but name or describe something.
const HARMLESS_NAMES: &str = "client_token client_request_token creation_token idempotency_token next_token page_token \
    continuation_token lock_token change_token sync_token update_token version_token revision_token verification_token \
    manager_secret existing_secret";
/// After a suspect name, these only say how the value is written.
const ENCODINGS: &str =
    "b64 base64 content data hex json openssh pem pkcs8 plain plaintext raw string text value";
/// The members of these blocks are units and file names.
const HARMLESS_PARENTS: [&str; 2] = ["_units", "certificate.file"];
/// A name with one of these says where a secret is kept.
const POINTER_NAMES: [&str; 2] = ["secret_manager", "secret_version"];
/// A resource that is a secret ends in one of these, perhaps followed by a version or by `data`.
const SECRET_RESOURCES: &str = "secret secret_version secret_key secret_id password token credential credentials api_key \
    apikey access_key private_key auth_key";
/// The fields in which such a resource keeps its value.
const PAYLOADS: &str = "data binary_data string_data data_json value plaintext plaintext_value payload content result key key_string";
/// A field whose name ends in one of these says something about a secret, and is none.
const ABOUT: &str = "id ids arn arns name names type types mode version path prefix url uri ref policy labels annotations tags \
    tags_all metadata description format header field file location method encoding algorithm ttl time date status state selector \
    keepers triggers public_key strategy";
/// A description with one of these is about where a secret is kept, not about its value.
const POINTER_PHRASES: [&str; 9] = [
    "secret manager",
    "secrets manager",
    "secretmanager",
    "resource name",
    "name of the secret",
    "secret version",
    "the arn",
    "reference to",
    "name of a secret",
];
/// A description with one of these says outright that the value is a secret.
const CONFESSIONS: [&str; 5] = [
    "is sensitive",
    "is a secret",
    "contains sensitive",
    "contain sensitive",
    "should be kept secret",
];
/// The words before which the subject of a description ends.
const LINKING_WORDS: &str = "for of to that which used with in on from when if by as is";

/// In a provider's own block these are credentials too, whatever they are in a resource.
const CREDENTIAL_NAMES: &str =
    "auth client_certificate connection_url credential credentials dsn headers jwt key secret_id";

/// A field of text that the schema does not mark.
pub struct Suspect<'a> {
    pub terraform_type: &'a str,
    /// Terraform names joined by dots.
    pub path: &'a str,
    pub description: Option<&'a str>,
    pub is_map: bool,
}

impl<'a> Suspect<'a> {
    /// A field of which only the name is known.
    pub fn named(path: &'a str) -> Self {
        Self {
            terraform_type: "",
            path,
            description: None,
            is_map: false,
        }
    }
}

/// Whether the field probably holds a secret.
pub fn looks_secret(suspect: &Suspect) -> bool {
    let (parents, name) = suspect.path.rsplit_once('.').unwrap_or(("", suspect.path));
    if HARMLESS_PARENTS
        .iter()
        .any(|parent| parents.ends_with(parent))
        || ends_in(name, HARMLESS_NAMES)
    {
        return false;
    }
    let description = || suspect.description.unwrap_or_default().to_lowercase();
    let is_pointer = |text: &str| POINTER_PHRASES.iter().any(|phrase| text.contains(phrase));
    if has_secret_name(name) {
        let names_a_place = POINTER_NAMES.iter().any(|words| name.contains(words));
        return !(names_a_place || ends_in(name, "secret") && is_pointer(&description()));
    }
    if parents.is_empty() && is_payload(suspect.terraform_type, name) {
        return true;
    }
    if suspect.description.is_none() || ends_in(name, ABOUT) {
        return false;
    }
    let description = description();
    is_described_as_secret(&description, suspect.is_map) && !is_pointer(&description)
}

/// Whether an argument of a provider's own block probably holds a secret.
pub fn looks_like_credential(suspect: &Suspect) -> bool {
    let name = suspect.path.rsplit('.').next().unwrap_or_default();
    looks_secret(suspect) || ends_in(without_encoding(name).unwrap_or(name), CREDENTIAL_NAMES)
}

fn without_encoding(name: &str) -> Option<&str> {
    let (rest, last) = name.rsplit_once('_')?;
    is_one_of(last, ENCODINGS).then_some(rest)
}

fn has_secret_name(name: &str) -> bool {
    ends_in(name, SECRET_NAMES) || without_encoding(name).is_some_and(has_secret_name)
}

/// Whether the resource is a secret, and the field is where it keeps its value.
fn is_payload(terraform_type: &str, name: &str) -> bool {
    if !is_one_of(name, PAYLOADS) {
        return false;
    }
    let is_version = |word: &str| {
        word.strip_prefix('v')
            .is_some_and(|rest| rest.parse::<u8>().is_ok())
    };
    let mut resource = terraform_type;
    while let Some((rest, last)) = resource.rsplit_once('_')
        && (last == "data" || is_version(last))
    {
        resource = rest;
    }
    // The `key` of a `secret` is mostly its name.
    ends_in(resource, SECRET_RESOURCES) && (name != "key" || !ends_in(resource, "secret"))
}

/// `description` is in lower case.
fn is_described_as_secret(description: &str, is_map: bool) -> bool {
    let has = |phrases: &[&str]| phrases.iter().any(|phrase| description.contains(phrase));
    if is_map
        && has(&[
            "password",
            "passphrase",
            "private key",
            "api key",
            "client_secret",
            "secret data",
        ])
    {
        return true;
    }
    // The last words of the subject, as in "The shared secret for …".
    let sentence = description
        .split(['.', ',', ':', '(', '\n'])
        .next()
        .unwrap_or_default();
    let words = sentence
        .split_whitespace()
        .take_while(|word| !is_one_of(word, LINKING_WORDS));
    let subject: Vec<_> = words.take(7).collect();
    let is_secret_subject = match subject.as_slice() {
        [_, _, _, _, _, _, _] | ["whether" | "if", ..] => false,
        [.., "password" | "passphrase"] => true,
        [
            ..,
            "secret" | "private" | "api" | "shared" | "pre-shared" | "license",
            "key",
        ] => true,
        [.., "client" | "shared" | "signing", "secret"] => true,
        [
            ..,
            "access" | "api" | "auth" | "authentication" | "bearer" | "refresh" | "secret",
            "token",
        ] => true,
        _ => false,
    };
    is_secret_subject || has(&CONFESSIONS)
}

/// Whether a name is one of some words, or ends in one after an underscore.
fn ends_in(name: &str, endings: &str) -> bool {
    let last_word = name.rsplit('_').next().unwrap_or(name);
    let is_ending = |ending| {
        name.strip_suffix(ending)
            .is_some_and(|rest: &str| rest.is_empty() || rest.ends_with('_'))
    };
    endings.contains(last_word) && endings.split(' ').any(is_ending)
}

fn is_one_of(word: &str, words: &str) -> bool {
    words.contains(word) && words.split(' ').any(|own| own == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guess(terraform_type: &str, path: &str, description: &str, is_map: bool) -> bool {
        looks_secret(&Suspect {
            terraform_type,
            path,
            description: Some(description),
            is_map,
        })
    }

    #[test]
    fn names_resources_and_descriptions_each_give_a_secret_away() {
        assert!(guess("x_db", "auth.admin_pw", "", false));
        assert!(guess("x_cert", "private_key_pem_base64", "", false));
        assert!(guess("kubernetes_secret_v1_data", "data", "", true));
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
    }
}
