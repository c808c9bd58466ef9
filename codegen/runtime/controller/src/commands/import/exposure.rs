//! Values that Terraform hides because of where they came from, in fields that are not secret.
//!
//! Leaving one out of the manifest would not be enough, since `status.atProvider` shows it.

use serde_json::Value as Json;
use support::glue::descriptor::{Field, FieldSource};
use support::glue::is_zero;
use tfplugin::Block;

use super::placement::Declared;
use super::state_file::Instance;

/// Their paths, as Terraform names joined by dots.
pub fn exposed(instance: &Instance, fields: &[Field], block: &Block) -> Vec<String> {
    let path_of = |steps: &Vec<Json>| exposed_at(steps, &instance.attributes, fields, block);
    let mut paths = Vec::from_iter(instance.sensitive.iter().filter_map(path_of));
    paths.sort();
    paths.dedup();
    paths
}

fn exposed_at(
    steps: &[Json],
    mut value: &Json,
    mut fields: &[Field],
    block: &Block,
) -> Option<String> {
    let (mut names, mut block, mut steps) = (Vec::new(), Some(block), steps.iter());
    while let Some(name) = steps.next().and_then(Json::as_str) {
        let Some(field) = fields.iter().find(|it| it.terraform_name == name) else {
            break;
        };
        let declared = Declared::within(block, name);
        // Where the schema marks it and the kind does not, the mapping has said that it is no secret.
        if field.secret.is_some() || field.source == FieldSource::Ignored || declared.is_sensitive {
            return None;
        }
        names.push(name);
        (value, fields, block) = (&value[name], &field.fields, declared.inner);
        for step in steps.by_ref().take(field.terraform_depth()) {
            if field.secret_keys.iter().any(|key| step == key) {
                return None;
            }
            // An item of a set has no index, so the whole set counts.
            let item = step.as_str().and_then(|key| value.get(key));
            value = item
                .or_else(|| value.get(usize::try_from(step.as_u64()?).ok()?))
                .unwrap_or(value);
        }
    }
    (!names.is_empty() && !is_zero(value)).then(|| names.join("."))
}
