//! How a resource that a create would take over is looked for.

use e2e::Project;
use serde_json::{Value, json};

const ATTRIBUTES: &str = "name: required string, region: optional string, size: optional number, \
    serial: computed string";

fn lookup_of(project: &Project) -> Value {
    project.generate().ok();
    json!(project.descriptor("things").variants[0].identity.lookup)
}

#[test]
fn an_id_that_is_known_before_the_create_is_read() {
    let by_id = json!({ "byId": { "key": ["region"] } });
    for (keys, expected) in [
        ("resourceID: {targetField: name}", &by_id),
        ("idTemplate: '{{region}}/{{name}}'", &by_id),
        ("idTemplate: '{{name}}/{{serial}}'", &json!("needless")),
        ("", &json!("unchecked")),
    ] {
        let project = Project::thing(ATTRIBUTES, keys);
        assert_eq!(lookup_of(&project), *expected, "{keys}");
    }
}

#[test]
fn a_write_only_argument_knows_its_twin_whatever_that_is_called() {
    let project = Project::thing(
        "a_wo: optional write_only string, a_wo_version: optional number,
         data_wo: optional write_only string, data_wo_revision: optional number,
         binary_data_wo_revision: optional number,
         key: optional write_only string, key_type: optional string,
         pin_wo: optional write_only string, pin_wo_epoch: optional string",
        "fields: {key_type: {sensitive: false}}",
    );
    let descriptor = project.generated().descriptor("things");
    let fields = descriptor.variants[0].fields.iter();
    let twins = Vec::from_iter(fields.filter_map(|field| field.revision_twin.as_deref()));
    assert_eq!(twins, ["a_wo_version", "data_wo_revision", "pin_wo_epoch"]);
}
