//! Ten times the kinds, the fields or the references, on made-up providers.

use e2e::Project;

use crate::Bench;
use crate::generate::fresh;
use crate::measure::{Cost, cost_ending_in, medians, row};

pub const MAX_GROWTH: f64 = 12.0;

fn provider([kinds, fields, references]: [usize; 3]) -> Project {
    let attributes = Vec::from_iter((0..fields).map(|field| {
        format!(
            "field_{field}: {} string",
            if field % 9 == 0 {
                "required"
            } else {
                "optional"
            }
        )
    }))
    .join(", ");
    let entry = |kind: usize| {
        let reference = |field| {
            format!(
                "{{tfField: field_{field}, gvk: {{group: demo.example.org, version: v1, kind: Kind{}}}, targetField: field_{field}}}",
                (kind + field) % kinds
            )
        };
        format!(
            "- {{name: demo_{kind}, kind: Kind{kind}, resourceReferences: [{}]}}\n",
            Vec::from_iter((0..references).map(reference)).join(", ")
        )
    };
    let resources =
        String::from_iter((0..kinds).map(|kind| format!("demo_{kind}: {{{attributes}}}\n")));
    Project::new(&resources, &String::from_iter((0..kinds).map(entry)))
}

pub fn run(bench: &Bench) {
    of_generate(bench);
    of_diff(bench);
    of_init(bench);
}

/// The schema of types that share their first and last words, and refer to each other by those.
fn alike_types(count: usize) -> Project {
    let fields = "id: computed string, group_id: optional string, parent_group: optional string";
    let types = (0..count).map(|number| format!("demo_net_n{number}_group: {{{fields}}}\n"));
    Project::new(&types.collect::<String>(), "")
}

fn of_init(bench: &Bench) {
    let init = |project: &Project| {
        let line = format!(
            "init --name demo --mappings {} --schema",
            bench.unused_folder()
        );
        cost_ending_in(
            &[0],
            bench
                .codegen(&line)
                .arg(project.path("mappings/schema.json")),
        )
    };
    let [small, large] = [800, 8000].map(alike_types);
    let [small, large] = medians([&|| init(&small), &|| init(&large)]);
    time_row("`init` with ten times the types, named alike", small, large);
}

fn time_row(work: &str, small: Cost, large: Cost) {
    let time = large.seconds / small.seconds;
    row(
        work,
        large,
        small,
        &format!("{time:.1}× the time"),
        &format!("at most {MAX_GROWTH}×"),
        time <= MAX_GROWTH,
    );
}

/// The trees `old` and `out`, between which every field has got another name.
fn renamed_fields(count: usize) -> Project {
    let attributes = |ending: &str| {
        let each = (0..count).map(|number| format!("field_{number}_{ending}: optional string, "));
        each.collect::<String>()
    };
    let project = Project::thing(&attributes("old"), "");
    project.run("--mappings @mappings --out @old").ok();
    project.set_thing(&attributes("new"), "");
    project.generated()
}

/// The same, with an enum of which every value has changed.
fn replaced_enum(count: usize) -> Project {
    let keys = |ending: &str| {
        let values: String = (0..count)
            .map(|number| format!("v{number}{ending}, "))
            .collect();
        format!("fields: {{tier: {{enum: [{values}]}}}}")
    };
    let project = Project::thing("tier: optional string", &keys("old"));
    project.run("--mappings @mappings --out @old").ok();
    project.set_thing("tier: optional string", &keys("new"));
    project.generated()
}

fn of_diff(bench: &Bench) {
    let diff = |project: &Project| {
        let mut command = bench.codegen("diff");
        command.args([project.path("old"), project.path("out")]);
        cost_ending_in(&[1], &command)
    };
    for (what, [small, large]) in [
        ("renamed fields", [400, 4000].map(renamed_fields)),
        ("enum values", [4000, 40_000].map(replaced_enum)),
    ] {
        let [small, large] = medians([&|| diff(&small), &|| diff(&large)]);
        time_row(&format!("`diff` with ten times the {what}"), small, large);
    }
}

fn of_generate(bench: &Bench) {
    let cases = [
        ("kinds", [300, 30, 3], [3000, 30, 3]),
        ("fields", [100, 200, 3], [100, 2000, 3]),
        ("references", [100, 200, 20], [100, 200, 200]),
    ];
    for (what, small, large) in cases {
        let [small, large] = [small, large].map(provider);
        let generate = |project: &Project| {
            fresh(
                bench,
                "release",
                &project.path("mappings").display().to_string(),
            )
        };
        let [small, large] = medians([&|| generate(&small), &|| generate(&large)]);
        let (time, memory) = (
            large.seconds / small.seconds,
            large.megabytes / small.megabytes,
        );
        let ratio = format!("{time:.1}× the time, {memory:.1}× the memory");
        row(
            &format!("ten times the {what}"),
            large,
            small,
            &ratio,
            &format!("at most {MAX_GROWTH}×"),
            time.max(memory) <= MAX_GROWTH,
        );
    }
}
