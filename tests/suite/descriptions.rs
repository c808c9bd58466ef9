//! Descriptions from a provider's pages on the registry.

use e2e::Project;
use e2e::project::schema_at;
use e2e::shorthand::provider_schema;

const INIT: &str = "init --schema @given.json --name demo --mappings @mappings --docs @docs";
const RESOURCE: &str = "demo_job: {name: required string, size: 'optional number | From the schema.', mode: optional string,
  fast: optional bool, arn: computed string, retry: {_: list, name: optional string}, alarm: {_: list, name: optional string}}";
const PAGE: &str = "---
page_title: demo_job
---
# demo_job

Runs a job.

## Example Usage

```hcl
# Argument Reference
* `name` - Not this.
```

## Argument Reference

* `name` - (Required) What the job is called,
  as [the guide](/docs/guide.html) says.
* `size` - (Optional) From the page.
* `mode` - (Optional) One of:
    * `fast` - A value, and no field.

A `retry` block supports the following:

* `name` - (Optional) What the retry is called.

## Attributes Reference

* `arn` - Its \"address\": {{x}} */
";

fn with_page(file: &str, page: impl AsRef<[u8]>) -> Project {
    let project = Project::empty();
    project.write("given.json", provider_schema(RESOURCE).to_string());
    project.write(&format!("docs/{file}"), page);
    project
}

#[test]
fn each_entry_describes_its_own_field() {
    let project = with_page("website/docs/r/job.html.markdown", PAGE);
    project.run(INIT).ok();
    let crd = project.generated().crd("jobs");
    let text = |path: &str| schema_at(&crd, path)["description"].as_str().unwrap();
    for (path, start) in [
        (
            "spec.forProvider.name",
            "What the job is called, as the guide says.",
        ),
        ("spec.forProvider.size", "From the schema."),
        ("spec.forProvider.retry.name", "What the retry is called."),
        ("spec.forProvider.alarm.name", "Terraform's `"),
        ("spec.forProvider.fast", "Terraform's `"),
        ("status.atProvider.arn", "Its \"address\": {{x}} */"),
    ] {
        assert!(text(path).starts_with(start), "{path}: {}", text(path));
    }
}

#[test]
fn a_page_reads_the_same_with_any_line_endings() {
    let windows = format!("\u{feff}{}", PAGE.replace('\n', "\r\n"));
    let [plain, saved @ ..] = [PAGE, &windows, &PAGE.replace('\n', "\r")].map(|page| {
        let project = with_page("docs/resources/job.md", page);
        project.run(INIT).ok();
        project.read("mappings/descriptions.json")
    });
    assert_eq!(saved, [plain.as_str(); 2]);
}

#[test]
fn another_provider_s_docs_are_refused_and_nothing_is_written() {
    let project = with_page("r/other.md", "# other_thing\n");
    project
        .run(INIT)
        .fails_with(&["has no page for any of these resources"]);
    assert!(project.tree("mappings").is_empty());
}
