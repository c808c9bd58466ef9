//! Files as people really save them, and files that are simply wrong.

use std::io::Write;

use codegen::cli::Status;
use e2e::project::{PROVIDER, mapping};
use e2e::{Project, read, repository};
use fastrand::Rng;

const RESOURCES: &str = "{a: {x: optional string, y: optional bool}, b: {x: optional string}}";
const ENTRIES: &str = "- name: a\n  kind: A\n  skipImport: true\n  fields:\n    y:\n      description: |\n        Two\n        lines.\n- {name: b, kind: B, skipImport: true}";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_way_that_a_file_was_saved_makes_no_difference() {
    let manifest = "apiVersion: demo.example.org/v1\nkind: A\nmetadata:\n  name: a\nspec:\n  forProvider:\n    x: é\n";
    let result = |project: Project| {
        (
            project
                .run("render --mappings @mappings @object.yaml")
                .ok()
                .out,
            project.generated().tree("out"),
        )
    };
    let fresh = || {
        let project = Project::new(RESOURCES, ENTRIES);
        project.write("object.yaml", manifest);
        project
    };
    let clean = result(fresh());
    let savings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            if text.starts_with('{') {
                text.into()
            } else {
                format!("# note\n---\n---\n{text} # end\n...\n---\n# nothing\n")
                    .replace("\n # end", "\n# end")
                    .into()
            }
        },
    ];
    for save in savings {
        let project = fresh();
        for file in [
            "mappings/provider.yaml",
            "mappings/things.yaml",
            "mappings/schema.json",
            "object.yaml",
        ] {
            project.write(file, save(&project.read(file)));
        }
        assert!(result(project) == clean);
    }

    let project = fresh();
    project.write("mappings/things.yaml", "");
    let merged = "- &a {<<: &base {skipImport: yes}, name: a, kind: A, fields: {y: {description: \"Two\\nlines.\"}}}\n- {<<: *a, name: b, kind: B, fields: {}}";
    project.write("mappings/other.YML", mapping(merged));
    project.write("mappings/.other.yaml", "an editor's {");
    project.write(
        "mappings/schema.json.gz",
        gzip(project.read("mappings/schema.json").as_bytes()),
    );
    project.edit("mappings/provider.yaml", "schema.json", "schema.json.gz");
    assert!(result(project) == clean);
}

#[test]
fn a_repeated_key_is_a_fault_only_with_another_value() {
    let crd = read(&repository("mappings/config/providerconfig.yaml"));
    for (project, file, line, rival) in [
        (
            Project::new(RESOURCES, ENTRIES),
            "mappings/provider.yaml",
            "name: demo\n",
            "name: other\n",
        ),
        (
            Project::of_crd(&crd),
            "mappings/crd.yaml",
            "      scope: Cluster\n",
            "      scope: Other\n",
        ),
    ] {
        project.generate().ok();
        project.edit(file, line, &line.repeat(2));
        project.run("--check --mappings @mappings --out @out").ok();

        project.edit(file, &line.repeat(2), &[line, rival].concat());
        let number = project
            .read(file)
            .lines()
            .position(|own| own == rival.trim_end())
            .unwrap()
            + 1;
        project.generate().fails_with(&[
            "given twice, with different values",
            &format!("{file}:{number}:"),
        ]);
    }
}

#[test]
fn a_wrong_file_gets_a_message_that_names_the_cause() {
    let schema = Project::new(RESOURCES, "").read("mappings/schema.json");
    let cases: [(&str, &[u8], &str); 16] = [
        ("schema.json", &schema.as_bytes()[..90], "it is cut short"),
        ("schema.json", b"", "it is empty"),
        ("schema.json", b"<html>", "it is not JSON"),
        (
            "schema.json",
            br#"{"version": 4, "resources": []}"#,
            "not the output of `terraform providers schema -json`",
        ),
        (
            "schema.json",
            br#"{"format_version": "2.0"}"#,
            "format_version is 2.0",
        ),
        (
            "schema.json",
            br#"{"format_version": "1.0"}"#,
            "holds no provider",
        ),
        (
            "schema.json",
            br#"{"format_version": "1.0", "provider_schemas": {"h/a/b": {}, "h/c/d": {}}}"#,
            "holds several providers",
        ),
        (
            "things.yaml",
            b"kind: ServiceMapping\nmetadata: {name: \"a",
            "cut short",
        ),
        (
            "things.yaml",
            b"kind: ServiceMapping\nmetadata: {name: a.b}\n",
            "`spec` is missing",
        ),
        (
            "things.yaml",
            b"kind: ServiceMaping",
            "did you mean `ServiceMapping`?",
        ),
        (
            "things.yaml",
            b"apiVersion: core.cnrm.cloud.google.com/v1alpha1\nkind: Mapping",
            "unknown kind `Mapping`",
        ),
        ("things.yaml", b"just words", "has no `kind`"),
        ("things.yaml", b"a: 1\nb: caf\xe9", "line 2 is not UTF-8"),
        (
            "things.yaml",
            b"a: 1\n<<<<<<< HEAD\nb: 1\n=======\n",
            "conflict markers",
        ),
        ("provider.yaml", b"", "provider.yaml is empty"),
        (
            "provider.yaml",
            b"name: ../../x",
            "not a valid provider name",
        ),
    ];
    for (file, bytes, expected) in cases {
        let project = Project::new(RESOURCES, ENTRIES);
        project.write(&format!("mappings/{file}"), bytes);
        project.generate().fails_with(&[expected]);
    }
    let project = Project::new(RESOURCES, ENTRIES);
    project.write("mappings/things.yaml", "");
    e2e::assert_contains(&project.generate().ok().err, &["things.yaml is empty"]);
    Project::empty().generate().fails_with(&["cannot read"]);
}

#[test]
fn only_a_global_option_may_come_before_a_command() {
    let project = Project::new(RESOURCES, "- {name: nope, kind: A}");
    project
        .run("--message-format github generate --mappings @mappings --out @out")
        .fails_with(&["::error file="]);
    for line in [
        "generate --nope",
        "--check generate --mappings @mappings",
        "--out @out explain A",
    ] {
        assert_eq!(project.run(line).status, Status::WrongUsage, "{line}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let aliases = String::from_iter((1..30).map(|level| {
        format!(
            "a{level}: &a{level} [{}]\n",
            format!("*a{}, ", level - 1).repeat(9)
        )
    }));
    let long_aliases = format!(
        "a: &a {}\nb: [{}]",
        "x".repeat(1 << 20),
        "*a, ".repeat(4000)
    );
    for head in ["kind: ServiceMapping\n", "kind: CustomResourceDefinition\n"] {
        for body in [
            format!("a0: &a0 [x]\n{aliases}"),
            long_aliases.clone(),
            format!("a: {}", "[".repeat(200_000)),
            format!("a:\n{}x", "- ".repeat(500)),
        ] {
            let project = Project::new(RESOURCES, "");
            project.write("mappings/things.yaml", head.to_owned() + &body);
            project.generate().fails_with(&["invalid YAML"]);
        }
    }
    let project = Project::new(RESOURCES, ENTRIES);
    let deep = format!(
        "{}\"string\"{}",
        "[\"list\",".repeat(100_000),
        "]".repeat(100_000)
    );
    project.edit("mappings/schema.json", "\"bool\"", &deep);
    project
        .generate()
        .fails_with(&["the schema of `a` is invalid: recursion limit"]);

    project.write(
        "mappings/provider.yaml",
        PROVIDER.replace(".json", ".json.gz"),
    );
    project.write(
        "mappings/schema.json.gz",
        gzip(&vec![b' '; 1 << 20]).repeat(300),
    );
    project
        .generate()
        .fails_with(&["over the limit of 256 MiB"]);
    std::fs::File::create(project.path("mappings/huge.yaml"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    project.generate().fails_with(&["over the limit of 64 MiB"]);
}

/// `FUZZ_RUNS` raises the count. Each run is one seed, so a failure can be replayed.
#[test]
fn mutated_input_never_panics() {
    const WORDS: [&str; 22] = [
        "null",
        "[]",
        "{}",
        "''",
        "0",
        "-1",
        "true",
        "é",
        "a.b",
        "'{{x}}'",
        "1e400",
        "99999999999999999999",
        "[a]",
        "{a: b}",
        "id",
        "_",
        "self",
        "object",
        "array",
        "\"\\0\"",
        "List",
        "\"\"",
    ];
    let project = Project::awkward();
    project.write(
        "mappings/storage.yaml",
        read(&repository("mappings/gcp/storage.yaml"))
            .replace("google_storage_bucket", "demo_option")
            .replace("google_storage_notification", "demo_plain"),
    );
    let files = [
        "things.yaml",
        "crds.yaml",
        "schema.json",
        "provider.yaml",
        "storage.yaml",
    ]
    .map(|name| format!("mappings/{name}"));
    let originals = files.clone().map(|file| project.read(&file));
    project.write(&files[4], "");
    let runs = std::env::var("FUZZ_RUNS").map_or(250, |runs| runs.parse().unwrap());
    let mut successes = 0;
    for seed in 0..runs {
        let mut rng = Rng::with_seed(seed);
        let index = rng.usize(..files.len());
        let is_word = |c: char| c.is_alphanumeric() || "_.-".contains(c);
        let mut tokens = Vec::from_iter(
            originals[index]
                .split_inclusive(|c| !is_word(c))
                .map(String::from),
        );
        for _ in 0..rng.usize(1..4) {
            let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
            let ending = tokens[at].trim_start_matches(is_word).to_owned();
            tokens[at] = match rng.u8(..5) {
                0 => String::new(),
                1 | 2 => format!("{}{ending}", rng.choice(WORDS).unwrap()),
                _ => format!(
                    "{}{ending}",
                    tokens[other].trim_end_matches(|c| !is_word(c))
                ),
            };
        }
        project.write(&files[index], tokens.concat());
        let run =
            std::panic::catch_unwind(|| project.run("--check --mappings @mappings --out @out"))
                .unwrap_or_else(|_| panic!("seed {seed}"));
        assert!(
            !run.err.contains("generated Rust does not parse"),
            "seed {seed}: {}",
            run.err
        );
        successes += u64::from(run.err.contains("is out of date"));
        project.write(
            &files[index],
            if index == 4 { "" } else { &originals[index] },
        );
    }
    assert!(
        successes > runs / 20,
        "only {successes} mutants reached the emitters"
    );
}
