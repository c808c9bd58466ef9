//! What a resource identity schema says about identifiers and the import ID.

use crate::glue::descriptor::Presence;
use crate::load::terraform::{Attribute, IdentitySchema, ResourceSchema};
use crate::text::yaml::scalar;

#[derive(Default)]
pub struct DraftIdentity {
    /// The inputs that locate the resource.
    pub identifiers: Vec<String>,
    /// Lines for the entry. With none, the provider assigns the ID.
    pub lines: Vec<String>,
}

pub fn of(identity: &IdentitySchema, resource: &ResourceSchema) -> DraftIdentity {
    let is_plain = |attribute: &&Attribute| {
        attribute.layers.is_empty()
            && attribute.leaf.is_scalar()
            && !attribute.sensitive
            && !attribute.write_only
            && !crate::guess::secrets::looks_secret(&attribute.name, None)
            && attribute
                .name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let attribute = |name: &String| {
        resource
            .attributes
            .iter()
            .filter(is_plain)
            .find(|attribute| attribute.name == *name)
    };
    let is_input =
        |attribute: &&Attribute| attribute.presence != Presence::ReadOnly && attribute.name != "id";
    let required = identity
        .attributes
        .iter()
        .filter(|(_, own)| own.required_for_import)
        .map(|(name, _)| attribute(name));
    let lines = match required.collect::<Option<Vec<_>>>().as_deref() {
        None | Some([]) => vec![],
        Some([only]) if only.name == "id" && only.presence != Presence::Required => vec![],
        Some([only]) if only.presence == Presence::ReadOnly => vec![format!("serverGeneratedIDField: {}", scalar(&only.name))],
        Some([only]) => vec![id_template(&[only])],
        Some(several) => vec![
            "# The identity has several parts. Check their order and separator in the provider's docs.".into(),
            format!("# {}", id_template(several)),
        ],
    };
    let identifiers = identity
        .attributes
        .keys()
        .filter_map(attribute)
        .filter(is_input)
        .map(|attribute| attribute.name.clone());
    DraftIdentity {
        identifiers: identifiers.collect(),
        lines,
    }
}

fn id_template(parts: &[&Attribute]) -> String {
    let placeholders = Vec::from_iter(parts.iter().map(|part| format!("{{{{{}}}}}", part.name)));
    format!("idTemplate: {}", scalar(&placeholders.join("/")))
}
