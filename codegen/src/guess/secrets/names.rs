//! What a field's name says by itself.

use super::words::Words;

/// A secret, whatever else is known.
static SECRETS: Words = Words::new(
    "password passwords passwd pwd pw pass passphrase pass_phrase passcode pin secret secrets_key secret_key \
     private_key priv_key privkey privatekey secretkey accesskey api_key apikey api_secret access_key account_key \
     shared_key preshared_key pre_shared_key psk license_key auth_key client_key raw_key encryption_key_raw encryption_key_rsa rsa_encrypted_key \
     auth_string connection_string conninfo dsn token jwt credentials_json service_account_json service_json \
     service_account_key kubeconfig kube_config keytab sas_key sas_url sas_uri access_signature \
     instrumentation_key activation_key key_material plaintext password_hash authorization_header auth_code \
     authorization_code pem_bundle pem_json pfx pkcs12 p12 wallet community_string snmp_community",
);
/// The same at the end of a word, as in `bindpass`.
const GLUED_SECRETS: [&str; 5] = ["password", "passwd", "bindpass", "bindpw", "secret"];
/// These end like a secret, but name or describe something.
static HARMLESS: Words = Words::new(
    "client_token client_request_token creation_token idempotency_token next_token page_token continuation_token \
     lock_token change_token sync_token update_token version_token revision_token manager_secret existing_secret \
     identity_token_key dead_letter_routing_key two_pass single_pass multi_pass",
);
/// A name that starts with one of these is a switch, although its type is text.
static SWITCHES: Words = Words::new("allow enable is require use");
/// A secret, unless its description says that it only names one.
static LIKELY_SECRETS: Words = Words::new(
    "credential credentials creds access_key_id salt webhook_url trigger_url custom_data",
);
/// Before `key`, these make it one too. Others, as in `tag_key`, make it a label.
static KEY_PURPOSES: Words = Words::new(
    "access admin app application authentication authorization cert certificate cipher consumer credential crypt customer \
     decryption deploy hmac host https ingestion insights integration master policy primary \
     principal product publisher registration routing sa secondary security server service session sign signature \
     signing ssl storage subscription tls token user validation workspace write",
);
/// Many providers keep a certificate secret, since its field may take the private key too.
static CERTIFICATES: Words =
    Words::new("certificate cert crt pem certificate_chain cert_chain certificate_body");
/// A certificate with one of these in its name is someone else's, and so comes without a key.
static OTHERS: Words =
    Words::new("authority ca cas idp intermediate issuer public root trust trusted truststore");
/// After a name, these only say how the value is written.
static ENCODINGS: Words = Words::new(
    "b64 base64 binary blob content contents data encoded hex json openssh pem pkcs8 plain plaintext raw rsa string \
     text value",
);
/// A field whose name ends in one of these says something about a secret, and is none.
static ABOUT: Words = Words::new(
    "id ids uuid arn arns name names type types mode version path prefix ref policy labels annotations tags \
     tags_all metadata description format header field file location method encoding algorithm ttl time date \
     status state selector keepers triggers public_key strategy source fingerprint thumbprint sha256 hash expiry \
     expiration usage spec provider",
);
/// A name that starts with one of these says that what it holds is secret.
static CONFESSIONS: Words = Words::new("encrypted protected secret secure sensitive");
/// The names of values that are only as secret as what they belong to.
pub static PAYLOADS: Words = Words::new(
    "base64 binary_data content contents data data_json key key_string key_value parameter_data payload \
     plain_text plaintext_value raw result string_data string_value text text_value value values",
);
/// What else a name can confess to hold.
static HOLDINGS: Words = Words::new("settings string variables config encoded parameters headers");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Harmless,
    Secret,
    /// A secret, or the name of one that is kept elsewhere.
    SecretOrItsName,
    /// The same for a certificate.
    Certificate,
    /// Only a description can say more.
    None,
}

pub fn hint(name: &str) -> Hint {
    // As in `password2` or `connection_string_0`.
    let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let forms =
        || std::iter::successors(Some(name), |own| without_encoding(own)).chain([unnumbered]);
    let is_key = |own: &str| {
        let purpose = own.strip_suffix("_key");
        purpose.is_some_and(|purpose| KEY_PURPOSES.end(purpose))
    };
    let is_glued = |own: &str| GLUED_SECRETS.iter().any(|word| own.ends_with(word));
    let is_switch = name
        .split_once('_')
        .is_some_and(|(verb, _)| SWITCHES.has(verb));
    // A key service is given a key's name, and what it has encrypted may be shown.
    let is_with_kms = name.contains("kms") && is_key(name) || name.starts_with("kms_encrypted");
    if HARMLESS.end(name) || is_switch || is_with_kms {
        Hint::Harmless
    } else if name.ends_with("secret") {
        Hint::SecretOrItsName
    } else if forms().any(|own| SECRETS.end(own) || is_glued(own)) {
        Hint::Secret
    } else if forms().any(|own| LIKELY_SECRETS.end(own) || is_key(own)) || confesses(name) {
        Hint::SecretOrItsName
    } else if ABOUT.end(name) && name != "secret_id" {
        Hint::Harmless
    } else if forms().any(|own| CERTIFICATES.end(own)) && !is_of_others(name) {
        Hint::Certificate
    } else {
        Hint::None
    }
}

/// Whether a block holds certificates that are someone else's.
pub fn is_of_others(name: &str) -> bool {
    OTHERS.occur_in(name)
}

/// As `secure_value` and `protected_settings` do.
fn confesses(name: &str) -> bool {
    has_confession(name) && (PAYLOADS.end(name) || HOLDINGS.end(name))
}

pub fn has_confession(name: &str) -> bool {
    name.split('_').next().is_some_and(|it| CONFESSIONS.has(it)) || name.ends_with("_sensitive")
}

pub fn without_encoding(name: &str) -> Option<&str> {
    let (rest, last) = name.rsplit_once('_')?;
    ENCODINGS.has(last).then_some(rest)
}
