//! Secrets in other programs' messages: none shows, and the rest can still be read.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use fastrand::Rng;
use serde_json::json;
use support::glue::{MASK, redact};

fn masked(text: &str, secret: &str) -> String {
    redact(text, [secret].into_iter()).replace(MASK, "***")
}

/// Escapes each byte that is no letter or digit, and is not among `kept`.
fn percent(text: &str, kept: &str) -> String {
    let each = text.bytes().map(|byte| match char::from(byte) {
        own if own.is_ascii_alphanumeric() || kept.contains(own) => own.into(),
        _ => format!("%{byte:02X}"),
    });
    each.collect()
}

fn escape(text: &str, of: impl Fn(char) -> Option<String>) -> String {
    let each = text.chars().map(|own| of(own).unwrap_or(own.into()));
    each.collect()
}

fn json_escaped(text: &str) -> String {
    let quoted = json!(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

fn utf16(own: char) -> String {
    let mut units = [0; 2];
    let each = own.encode_utf16(&mut units).iter();
    each.map(|unit| format!("\\u{unit:04x}")).collect()
}

type Quoting = fn(&str) -> String;

const QUOTINGS: [(&str, Quoting); 14] = [
    ("plain", |text| text.into()),
    ("URL", |text| percent(text, "-._~")),
    ("URL user", |text| percent(text, "-._~$&+,;=")),
    ("URL query", |text| percent(text, "-._~ ").replace(' ', "+")),
    ("JSON", json_escaped),
    ("Go's JSON", |text| {
        escape(&json_escaped(text), |c| "<>&".contains(c).then(|| utf16(c)))
    }),
    ("ASCII JSON", |text| {
        escape(&json_escaped(text), |c| (!c.is_ascii()).then(|| utf16(c)))
    }),
    ("Go's %+q", |text| {
        escape(text, |c| match u32::from(c) {
            0x22 | 0x5c => Some(format!("\\{c}")),
            9 | 10 => Some(c.escape_default().collect()),
            code @ 0..0x20 => Some(format!("\\x{code:02x}")),
            0x20..0x80 => None,
            code @ 0x80..0x1_0000 => Some(format!("\\u{code:04x}")),
            code => Some(format!("\\U{code:08x}")),
        })
    }),
    ("base64", |text| BASE64_STANDARD.encode(text)),
    ("URL-safe base64", |text| {
        BASE64_URL_SAFE_NO_PAD.encode(text)
    }),
    ("basic authentication", |text| {
        BASE64_STANDARD.encode(format!("user:{text}"))
    }),
    ("hex", |text| {
        text.bytes().map(|byte| format!("{byte:02x}")).collect()
    }),
    ("XML", |text| {
        escape(text, |c| {
            "<>&'\"".contains(c).then(|| format!("&#{};", u32::from(c)))
        })
    }),
    ("SQL", |text| text.replace('\'', "''")),
];

const ALPHABETS: [&str; 6] = [
    "abcdefghijklmnopqrstuvwxyz",
    "0123456789",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=",
    "Aa1Bb2Cc3nutx !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
    "!\"#$%&'*+-/<=>?@\\^_|~",
    "aZ7 \n\t\u{1}é\u{a0}ßж密码😀\"\\%",
];

fn random_secret(random: &mut Rng) -> Vec<char> {
    let alphabet: Vec<char> = random.choice(ALPHABETS).unwrap().chars().collect();
    let longest = random.choice([4, 8, 20, 200]).unwrap();
    let length = random.usize(4..=longest);
    std::iter::repeat_with(|| *random.choice(&alphabet).unwrap())
        .take(length)
        .collect()
}

/// The first four characters in a row, with no space at either end, that both have.
fn shared_part(one: &str, other: &str) -> Option<String> {
    let chars: Vec<char> = one.chars().collect();
    let mut parts = chars.windows(4).map(String::from_iter);
    parts.find(|part| part.trim() == part && other.contains(part))
}

#[test]
fn no_random_secret_shows_after_quoting_and_truncation() {
    for seed in 0..std::env::var("FUZZ_RUNS").map_or(4000, |runs| runs.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let chars = random_secret(&mut random);
        let secret = String::from_iter(&chars);
        let kept = random.usize(4..=chars.len());
        let part = String::from_iter(match random.u8(..4) {
            0 => &chars[..kept],
            1 => &chars[chars.len() - kept..],
            _ => &chars,
        });
        // Fewer than four characters and some space are too little to know.
        if part.trim_ascii().len() < 4 || part.replace('+', " ").trim_ascii().len() < 4 {
            continue;
        }
        let is_padded = part.trim_ascii() != part;
        let layers = [(); 2].map(|()| random.choice(QUOTINGS).unwrap());
        let layers = &layers[..random.usize(1..=2)];
        let quoted = layers.iter().fold(part, |text, (_, quote)| quote(&text));
        let (open, close) = random
            .choice([("\"", "\""), (":", "@"), ("=", "..."), ("", "")])
            .unwrap();
        let text = format!("WHY [{open}{quoted}{close}] SO");

        let shown = redact(&text, [secret.as_str()].into_iter());
        let names: Vec<_> = layers.iter().map(|(name, _)| name).collect();
        let label = format!("seed {seed}, {names:?}: {secret:?} in {text:?} gave {shown:?}");
        assert!(
            shown.starts_with("WHY ") && shown.ends_with(" SO"),
            "{label}"
        );
        for rest in shown.split(MASK) {
            assert_eq!(shared_part(rest, &secret), None, "{label}");
        }
        // What is left is base64's padding, or a space at either end of the secret.
        let left: usize = shown.split(MASK).map(str::len).sum();
        let frame = text.len() - quoted.len();
        assert!(
            shown.contains(MASK) && (left <= frame + 6 || is_padded),
            "{label}"
        );
    }
}

#[test]
fn a_message_that_is_cut_inside_a_quoted_secret_shows_none_of_it() {
    let secret = "Hq4nB7/uV2+kLs9\"Wd3E é==";
    for (name, quote) in QUOTINGS {
        let quoted = quote(secret);
        for (end, _) in quoted.char_indices().skip(14) {
            let shown = masked(&format!("bad: {}...", &quoted[..end]), secret);
            let rest = shown.strip_prefix("bad: ***");
            // The stump of one escape may stay.
            assert!(rest.is_some_and(|it| it.len() < 12), "{name}: {shown}");
        }
    }
}

#[test]
fn a_part_that_a_service_quotes_alone_is_masked() {
    let conninfo = "host=127.0.0.1 port=1 password=correct Horse9Staple";
    let json =
        r#"{"password": "x", "token_bound_cidrs": [839201746], "pin": "q/z", "t0k3nKey9": 1}"#;
    for (secret, text, expected) in [
        (
            conninfo,
            r#"no "=" after "Horse9Staple""#,
            r#"no "=" after "***""#,
        ),
        (
            conninfo,
            "password authentication failed",
            "password authentication failed",
        ),
        (json, "cannot parse 839201746", "cannot parse ***"),
        (
            json,
            "cannot parse 8.39201746e+08",
            "cannot parse ***.***+08",
        ),
        (
            json,
            r#""token_bound_cidrs" has t0k3nKey9"#,
            r#""token_bound_cidrs" has ***"#,
        ),
        (json, &format!("bad body {json}"), "bad body ***"),
        ("Tr0ub4d!", "starts with Tr0ub4d...", "starts with ***..."),
        (
            "q/z",
            "postgres://admin:q%2Fz@db",
            "postgres://admin:***@db",
        ),
        ("S3cretName", "no role s3cretname", "no role ***"),
        (
            "aX3\nbY4\ncZ5",
            "got\n  | aX3\n  | bY4\n  | cZ5 there",
            "got\n  | *** there",
        ),
        (
            "a'b'c'd'e'f",
            r"sh -c 'a'\''b'\''c'\''d'\''e'\''f'",
            "sh -c '***'",
        ),
    ] {
        assert_eq!(masked(text, secret), expected);
    }
}

#[test]
fn short_values_and_common_words_do_not_garble_a_message() {
    let key_file = json!({
        "type": "service_account",
        "private_key": "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----\n",
        "client_email": "robot@shop.iam.gserviceaccount.com",
        "token_uri": "https://oauth2.googleapis.com/token",
    });
    for (secret, text) in [
        ("1", "1 error: more than 1048576 bytes from 127.0.0.1:1"),
        (
            r#"{"a": "1", "b": 404, "c": true}"#,
            "1 error: status 404, retry=true",
        ),
        ("abc", "the hash abcdef is wrong"),
        ("correct horse", "incorrect value"),
        (
            "http://u:T0K3N@127.0.0.1:1/",
            "dial tcp 127.0.0.1:1: refused",
        ),
        ("Role9Word", "error creating role app"),
        (
            "redis://:T0K3N@cache.internal:6379/0",
            "dial tcp cache.internal:6379: refused",
        ),
        (
            "https://hooks.example.com/T0K3N",
            "GET https://example.org failed",
        ),
        (
            &key_file.to_string(),
            "googleapi: the service account has no private key at https://iam.googleapis.com/v1",
        ),
    ] {
        assert_eq!(masked(text, secret), text);
    }
    assert_eq!(
        masked(r#"bad value "1" at 1"#, "1"),
        r#"bad value "***" at 1"#
    );
}

#[test]
fn a_large_secret_is_masked_and_matches_no_message_by_chance() {
    let mut random = Rng::with_seed(1);
    let bytes = Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(600_000));
    let secret = BASE64_STANDARD.encode(bytes);
    let reason = "is refused, because the request has more than 1048576 bytes (code 413)";
    let shown = masked(&format!("value \"{secret}\" {reason}"), &secret);
    assert_eq!(shown, format!("value \"***\" {reason}"));
}
