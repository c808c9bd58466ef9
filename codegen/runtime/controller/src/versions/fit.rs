//! Whether two descriptors were made from the same Terraform schema, whatever their mappings said.

use support::Descriptor;
use support::glue::descriptor::{Field, Layer, Leaf};

/// The first type or attribute in which they differ.
///
/// An attribute that only one has counts too: a descriptor that lacks it would reset it.
pub fn difference(ours: &Descriptor, theirs: &Descriptor) -> Option<String> {
    theirs.variants.iter().find_map(|variant| {
        let name = &variant.terraform_type;
        let mut own = ours.variants.iter();
        match own.find(|own| own.terraform_type == *name) {
            Some(own) if own.schema_version == variant.schema_version => {
                in_fields(&own.fields, &variant.fields).map(|path| format!("{name}.{path}"))
            }
            _ => Some(name.clone()),
        }
    })
}

fn in_fields(ours: &[Field], theirs: &[Field]) -> Option<String> {
    let all = ours.iter().chain(theirs);
    all.filter(|it| it.in_terraform()).find_map(|field| {
        let name = &field.terraform_name;
        let (Some(own), Some(other)) = (named(ours, name), named(theirs, name)) else {
            return Some(name.clone());
        };
        if !has_same_type(own, other) {
            return Some(name.clone());
        }
        // An opaque or ignored object does not list its members. Each pair is met twice.
        if own.fields.is_empty() || other.fields.is_empty() || !std::ptr::eq(own, field) {
            return None;
        }
        in_fields(&own.fields, &other.fields).map(|path| format!("{name}.{path}"))
    })
}

fn named<'f>(fields: &'f [Field], name: &str) -> Option<&'f Field> {
    let mut in_terraform = fields.iter().filter(|it| it.in_terraform());
    in_terraform.find(|it| it.terraform_name == name)
}

fn has_same_type(one: &Field, other: &Field) -> bool {
    let [one_leaf, other_leaf] = [one, other].map(|it| match it.sent_as.unwrap_or(it.leaf) {
        Leaf::Integer => Leaf::Number,
        leaf => leaf,
    });
    [one_leaf, other_leaf].contains(&Leaf::Opaque)
        || one_leaf == other_leaf && collections(one).eq(collections(other))
}

/// As Terraform has them.
fn collections(field: &Field) -> impl Iterator<Item = Layer> {
    field.layers.iter().filter_map(|layer| match layer {
        Layer::List | Layer::SingletonList => Some(Layer::List),
        Layer::Set | Layer::SingletonSet => Some(Layer::Set),
        Layer::Map => Some(Layer::Map),
        Layer::Wrapper => None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    fn between(ours: Json, theirs: Json) -> Option<String> {
        let [ours, theirs]: [Vec<Field>; 2] =
            [ours, theirs].map(|fields| serde_json::from_value(fields).unwrap());
        in_fields(&ours, &theirs)
    }

    #[test]
    fn what_a_mapping_changes_is_no_difference_and_what_a_provider_changes_is() {
        let size = json!({ "name": "size", "type": "number" });
        let disk = |layer: &str, fields: Json| json!([{ "name": "disk", "type": "block", "in": [layer], "fields": fields }]);
        let ours = || disk("list", json!([size]));
        let as_text =
            json!({ "name": "size", "json": "gb", "type": "string", "sentAs": "integer" });
        let kept = json!({ "name": "old", "source": "unsent" });
        for same in [
            disk("singletonList", json!([as_text, kept])),
            json!([{ "name": "disk", "type": "opaque" }]),
        ] {
            assert_eq!(between(ours(), same), None);
        }
        for (other, path) in [
            (disk("set", json!([size])), "disk"),
            (disk("list", json!([{ "name": "size" }])), "disk.size"),
            (disk("list", json!([size, { "name": "iops" }])), "disk.iops"),
            (json!([]), "disk"),
        ] {
            assert_eq!(between(ours(), other).as_deref(), Some(path));
        }
    }
}
