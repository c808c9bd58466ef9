//! What descriptors before format 3 did not record.

use crate::glue::Descriptor;
use crate::glue::descriptor::Field;

/// Takes it from the `other` side, so that it shows no change.
pub fn upgrade(descriptor: &mut Descriptor, other: &Descriptor) {
    for variant in &mut descriptor.variants {
        let mut others = other.variants.iter();
        if let Some(other) = others.find(|own| own.locality == variant.locality) {
            variant.identity.lookup.clone_from(&other.identity.lookup);
            upgrade_fields(&mut variant.fields, &other.fields);
        }
    }
}

fn upgrade_fields(fields: &mut [Field], others: &[Field]) {
    for field in fields {
        let by_name = |other: &Field| other.terraform_name.cmp(&field.terraform_name);
        if let Ok(index) = others.binary_search_by(by_name) {
            let other = &others[index];
            field.late_initialize = other.late_initialize;
            field.revision_twin.clone_from(&other.revision_twin);
            upgrade_fields(&mut field.fields, &other.fields);
        }
    }
}
