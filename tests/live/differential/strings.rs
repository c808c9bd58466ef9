//! Patterns and formats. The server checks a default against both, which shows what they mean to it.

use e2e::Project;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{Judge, assert_none, crd_of, generate, runs};

const BATCH: usize = 200;
const PIECES: &str = r"a b k A é 1 - . _ , : & && ~ ^ $ | * + ? *? ( ( ) ) (a) (a|b) (?: (?i) (?i: (?-i) (?s) (?m) (?U) (?x) (?i-) (?) (?= (?<= (?P<n> (?<1> (?<a-b>
    [ [ ] ] [^ [a-k] [^a] [\w-.] []a] [a-] [+--] [k-a] [a&&b] [[:alpha:]] [:^digit:] [:nope:] { } {2} {1,} {,2} {0} {01} {2,1} {40} {1000} {1001}
    \ \w \W \d \D \s \S \b \B \A \z \Z \C \Q \E \. \- \< \_ \é \n \v \e \0 \1 \12 \8 \x41 \x4 \x{e9} \x{} \x{d800} \x{110000} \u0041
    \p \pL \PL \pX \p{Lu} \p{^Ll} \p{lu} \p{Letter} \p{LC} \p{Cs} \p{Cn} \p{Zl} \p{Any} \p{ASCII} \p{Assigned} \p{Latin} \p{Latn} \p{Garay} \p{Alphabetic} \p{IsL} \p{sc=Greek}";
const LETTERS: [&str; 18] = [
    "a", "a", "b", "k", "K", "\u{212a}", "A", "é", "É", "1", "١", "-", ".", "&", "]", " ", "\n",
    "\u{b}",
];
const FORMATS: [(&str, &str); 27] = [
    ("bsonobjectid", "507f1f77bcf86cd799439011"),
    ("byte", "ZXhhbXBsZQ== YWJj"),
    ("cidr", "192.0.2.0/24 2001:db8::/128 ::ffff:1.2.3.4/32"),
    ("creditcard", "4111111111111111 3782-822463-10005"),
    ("date", "2024-02-29 2030-12-31"),
    (
        "date-time",
        "2030-01-31T23:59:59Z 2024-02-29t00:00:00.5+02:00",
    ),
    ("datetime", "2030-01-01T00:00:00Z"),
    ("duration", "1h30m 0 30 1.5s 3days 2w 10ms"),
    ("email", "first.last@example.org a@b"),
    ("hexcolor", "#ffffff abc"),
    (
        "hostname",
        "my-host.example.org my-host a-b my_host localhost a.example",
    ),
    ("ipv4", "192.0.2.255 010.0.0.1 ::ffff:1.2.3.4"),
    ("ipv6", "2001:db8::1 ::1.2.3.4 1:2:3:4:5:6:7:8"),
    ("isbn", "0321751043 978-0321751041"),
    ("isbn10", "080442957X"),
    ("isbn13", "978-0321751041"),
    ("k8s-long-name", "a-b.c"),
    ("k8s-short-name", "a-b"),
    (
        "mac",
        "00:00:5e:00:53:01 0000.5e00.5301 00-00-5e-00-53-01-02-03",
    ),
    ("password", "a"),
    ("rgbcolor", "rgb(0,25,255)"),
    ("ssn", "000-00-0000 000000000"),
    (
        "uri",
        "https://u@example.org:80/a%20b?c=d#e /a/b urn:a:b file:///a http://[::1]/",
    ),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
    ("uuid3", "00000000-0000-3000-8000-000000000000"),
    ("uuid4", "00000000-0000-4000-8000-000000000000"),
    ("uuid5", "00000000000050008000000000000000"),
];

#[derive(Clone, Copy)]
struct Verdict {
    we_accept: bool,
    server_accepts: bool,
}

/// Both verdicts on each schema, as the properties of a few CRDs.
fn verdicts(judge: &Judge, schemas: &[Value]) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    for batch in schemas.chunks(BATCH) {
        let named = batch
            .iter()
            .enumerate()
            .map(|(index, schema)| (format!("p{index}"), schema.clone()));
        let crd =
            crd_of(json!({ "type": "object", "properties": named.collect::<Value>() })).to_string();
        let ours = generate(&Project::of_crd(&crd)).err().unwrap_or_default();
        let theirs = judge.install(&crd).err().unwrap_or_default();
        verdicts.extend((0..batch.len()).map(|index| Verdict {
            we_accept: !ours.contains(&format!("properties.p{index}.")),
            server_accepts: !theirs.contains(&format!("properties[p{index}].")),
        }));
    }
    verdicts
}

/// The schemas that the server accepts, once it has agreed with us on every one.
fn agreed(judge: &Judge, schemas: &[Value], what: &str) -> Vec<Value> {
    let (mut accepted, mut disagreements) = (Vec::new(), Vec::new());
    for (schema, verdict) in schemas.iter().zip(verdicts(judge, schemas)) {
        if verdict.we_accept != verdict.server_accepts {
            disagreements.push(format!("we accept: {}, {schema}", verdict.we_accept));
        } else if verdict.we_accept {
            accepted.push(schema.clone());
        }
    }
    println!(
        "{what}: {} tried, {} accepted by both, {} disagreements",
        schemas.len(),
        accepted.len(),
        disagreements.len()
    );
    assert_none(&disagreements);
    assert!((schemas.len() / 10..schemas.len() * 9 / 10).contains(&accepted.len()));
    accepted
}

#[test]
#[ignore = "live"]
fn a_pattern_is_valid_and_matches_exactly_when_the_server_says_so() {
    let (judge, mut rng) = (Judge::start(), Rng::with_seed(1));
    let pieces: Vec<_> = PIECES.split_whitespace().collect();
    let pattern = |_| {
        let pattern: String = (0..rng.usize(1..6))
            .map(|_| *rng.choice(&pieces).unwrap())
            .collect();
        json!({ "type": "string", "pattern": pattern })
    };
    let patterns: Vec<_> = (0..runs() * 5).map(pattern).collect();

    let mut with_texts = Vec::new();
    for mut schema in agreed(&judge, &patterns, "patterns") {
        for _ in 0..3 {
            let text: String = (0..rng.usize(..6))
                .map(|_| rng.choice(LETTERS).unwrap())
                .collect();
            schema["default"] = text.into();
            with_texts.push(schema.clone());
        }
    }
    agreed(&judge, &with_texts, "texts against patterns");
}

#[test]
#[ignore = "live"]
fn the_server_takes_each_text_that_we_take_for_a_format() {
    let (judge, mut rng) = (Judge::start(), Rng::with_seed(2));
    let mutated = |_| {
        let (format, samples) = rng.choice(FORMATS).unwrap();
        let samples: Vec<_> = samples.split(' ').collect();
        let mut text: Vec<char> = rng.choice(samples).unwrap().chars().collect();
        for _ in 0..rng.usize(..3) {
            let at = rng.usize(..=text.len());
            let removed = at..(at + rng.usize(..2)).min(text.len());
            let added = rng
                .choice("01369afXz-.:/@ %_".as_bytes())
                .filter(|_| rng.u8(..4) > 0);
            text.splice(removed, added.map(|byte| char::from(*byte)));
        }
        json!({ "type": "string", "format": format, "default": text.into_iter().collect::<String>() })
    };
    let schemas: Vec<_> = (0..runs() * 5).map(mutated).collect();
    let verdicts = verdicts(&judge, &schemas);
    let matching = |we_accept, server_accepts| -> Vec<String> {
        let all = schemas.iter().zip(&verdicts);
        let matching = all
            .filter(|(_, own)| own.we_accept == we_accept && own.server_accepts == server_accepts);
        matching.map(|(schema, _)| schema.to_string()).collect()
    };
    let (both, only_ours, only_theirs) = (
        matching(true, true),
        matching(true, false),
        matching(false, true),
    );
    println!(
        "texts against formats: {} tried, {} accepted by both, {} only by us, {} only by the server",
        schemas.len(),
        both.len(),
        only_ours.len(),
        only_theirs.len()
    );
    assert_none(&only_ours);
    // The server's parsers let some garbage through, such as any character before a time's fraction.
    if only_theirs.len() > both.len() / 25 {
        assert_none(&only_theirs);
    }
}
