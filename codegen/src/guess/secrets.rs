//! Guessing which unmarked fields hold secrets.

/// A name is suspect if it is one of these, or ends in one as whole words.
const SECRET_ENDINGS: &str = "password passwords passwd passphrase secret secrets_key secret_key private_key private_key_pem \
    private_key_data api_key api_secret access_key account_key shared_key preshared_key pre_shared_key license_key auth_key client_key \
    raw_key rsa_encrypted_key auth_string connection_string token secret_string secret_value secret_data credentials_json kubeconfig \
    kube_config keytab";
/// These end in a suspect word, but name or describe something.
const HARMLESS_ENDINGS: &str = "client_token client_request_token creation_token idempotency_token next_token page_token \
    continuation_token lock_token change_token sync_token update_token version_token revision_token verification_token \
    manager_secret existing_secret";
/// The members of these blocks are units and file names.
const HARMLESS_PARENTS: [&str; 2] = ["_units", "certificate.file"];
/// A description with one of these is about where a secret is kept, not about its value.
const POINTER_PHRASES: [&str; 7] = [
    "secret manager",
    "secrets manager",
    "secretmanager",
    "resource name",
    "name of the secret",
    "secret version",
    "the arn",
];

/// Whether a string field that the schema does not mark probably holds a secret.
pub fn looks_secret(path: &str, description: Option<&str>) -> bool {
    let (parents, name) = path.rsplit_once('.').unwrap_or(("", path));
    if HARMLESS_PARENTS
        .iter()
        .any(|parent| parents.ends_with(parent))
    {
        return false;
    }
    let last_word = name.rsplit('_').next().unwrap_or(name);
    let ends_in = |endings: &str| {
        endings.contains(last_word)
            && endings.split(' ').any(|ending| {
                name.strip_suffix(ending)
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('_'))
            })
    };
    let is_pointer = |text: &str| POINTER_PHRASES.iter().any(|phrase| text.contains(phrase));
    ends_in(SECRET_ENDINGS)
        && !ends_in(HARMLESS_ENDINGS)
        && !(last_word == "secret"
            && description.is_some_and(|text| is_pointer(&text.to_lowercase())))
}
