//! The worked examples of the manual do what it says.

use e2e::{Project, read, repository, yaml};
use serde_json::Value;

#[test]
fn each_worked_example_sends_what_the_page_shows() {
    let page = read(&repository("docs/by-example.md"));
    let blocks = page
        .split("```yaml\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let blocks: Vec<_> = blocks.collect();
    let schema = read(&repository("tests/fixtures/manual-schema.yaml"));
    assert!(blocks.len() >= 3 * 8 && blocks.len() % 3 == 0);
    for example in blocks.chunks(3) {
        let &[entries, objects, expected] = example else {
            unreachable!()
        };
        let project = Project::new(&schema, entries);
        assert!(
            !project.generate().ok().err.contains("warning"),
            "{entries}"
        );
        project.write("objects.yaml", objects);
        let rendered = project
            .run("render --format json --mappings @mappings @objects.yaml")
            .ok();
        let mut last = e2e::json_lines(&rendered.out).pop().unwrap();

        // The page leaves out what every block has.
        let configuration = last["configuration"].as_object_mut().unwrap();
        configuration["lifecycle"]
            .as_object_mut()
            .unwrap()
            .remove("prevent_destroy");
        configuration.retain(|name, value| name != "lifecycle" || *value != yaml("{}"));
        let Value::Object(expected) = yaml(expected) else {
            panic!("{expected}")
        };
        for (key, value) in expected {
            assert_eq!(last[&key], value, "{entries}");
        }
    }
}
