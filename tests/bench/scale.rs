//! Ten times the kinds, the fields or the references, on made-up providers.

use e2e::{Project, files_in, read};

use crate::Bench;
use crate::generate::fresh;
use crate::measure::{cost_ending_in, growth, medians};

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
    of_commands(bench);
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
    growth("`init` with ten times the types, named alike", small, large);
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
        growth(&format!("`diff` with ten times the {what}"), small, large);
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
        growth(&format!("ten times the {what}"), small, large);
    }
}

/// The tree `old`, an object per kind, and the same kinds with one field less, frozen in `frozen`.
fn upgraded(size: [usize; 3]) -> Project {
    let project = provider(size);
    project.run("--mappings @mappings --out @old").ok();
    let examples = files_in(&project.path("old"), "examples");
    let examples: Vec<_> = examples.iter().map(|path| read(path)).collect();
    project.write("objects.yaml", examples.join("---\n"));
    let schema = project.read("mappings/schema.json");
    project.write(
        "mappings/schema.json",
        schema.replace("\"field_8\"", "\"renamed\""),
    );
    copy_mappings(&project, "frozen");
    project.run("freeze @old --next v2 --mappings @frozen").ok();
    project.generated()
}

fn copy_mappings(project: &Project, to: &str) {
    for (path, bytes) in e2e::project::tree(&project.path("mappings")) {
        project.write(&format!("{to}/{path}"), bytes);
    }
}

fn of_commands(bench: &Bench) {
    let cases = [
        ("kinds", [200, 30, 3], [2000, 30, 3]),
        ("fields", [50, 100, 3], [50, 1000, 3]),
    ];
    let lines = [
        "init --name demo --schema mappings/schema.json --mappings NEW",
        "freeze old --next v2 --mappings COPY",
        "convert --to v2 --mappings frozen objects.yaml",
        "diff old out",
        "render --mappings frozen objects.yaml",
    ];
    for (what, small, large) in cases {
        let [small, large] = [small, large].map(upgraded);
        for line in lines {
            let name = line.split(' ').next().unwrap();
            let run = |project: &Project| {
                let folder = format!("run{}", fastrand::u64(..));
                if line.contains("COPY") {
                    copy_mappings(project, &folder);
                }
                let mut command =
                    bench.codegen(&line.replace("NEW", &folder).replace("COPY", &folder));
                cost_ending_in(
                    &[i32::from(name == "diff")],
                    command.current_dir(project.path("")),
                )
            };
            let [small, large] = medians([&|| run(&small), &|| run(&large)]);
            growth(&format!("`{name}` with ten times the {what}"), small, large);
        }
    }
}
