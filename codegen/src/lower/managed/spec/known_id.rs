//! What the facts say of an entry's ID, where the entry leaves that open.

use super::ResourceSpec;
use crate::diagnostics::Spanned;
use crate::facts::ResourceFacts;
use crate::glue::descriptor::{IdLookup, Lookup, Naming, Presence, Reading};
use crate::glue::template::Template;
use crate::guess::known_lookup;
use crate::guess::references::is_readable;
use crate::load::Provider;
use crate::load::terraform::ResourceSchema;

pub fn add(resource: &mut ResourceSpec, provider: &Provider) {
    let name = resource.terraform_type.as_str();
    let facts = provider
        .facts
        .as_ref()
        .and_then(|it| it.resources.get(name));
    let Some(schema) = provider
        .schema
        .as_ref()
        .and_then(|it| it.resources.get(name))
    else {
        return;
    };
    resource.identity.known_lookup = known_lookup::of(name, schema, provider.facts.as_ref());
    let template = match &resource.identity.id_template {
        Some(stated) => {
            with_literal_bar(stated, schema, facts).map(|it| Spanned::new(it, &stated.span))
        }
        None => around_the_name(resource, schema),
    };
    if template.is_some() {
        resource.identity.id_template = template;
    }
}

/// A bar outside brackets is a choice, as in Config Connector. But where the importer takes the
/// bar itself, or the second side could never be reached, a choice would only cut the ID short.
fn with_literal_bar(
    template: &Template,
    schema: &ResourceSchema,
    facts: Option<&ResourceFacts>,
) -> Option<Template> {
    let (needed, literal) = template.bare_choice()?;
    let is_required = |name: &&str| {
        let mut attributes = schema.attributes.iter();
        attributes.any(|it| it.name == *name && it.presence == Presence::Required)
    };
    let is_the_importers =
        facts.is_some_and(|it| it.id_template.as_deref() == Some(literal.text()));
    (is_the_importers || needed.iter().all(is_required)).then_some(literal)
}

/// An entry with a chosen name and no template takes the name for the ID. If the ID is known to
/// hold more, the name alone is only what is tried when the rest is unset.
fn around_the_name(resource: &ResourceSpec, schema: &ResourceSchema) -> Option<Spanned<Template>> {
    let identity = &resource.identity;
    let name = &identity.external_name;
    let Some(Lookup::ById(IdLookup {
        id: Some(id), read, ..
    })) = &identity.known_lookup
    else {
        return None;
    };
    let is_usable = |path: &&str| {
        let is_secret = resource
            .fields
            .get(*path)
            .is_some_and(|it| it.sensitive.as_ref().is_some_and(|rule| rule.value));
        let is_plain = schema
            .attributes
            .iter()
            .any(|it| it.name == *path && is_readable(it));
        is_plain && !is_secret && !resource.ignores(path)
    };
    let (parts, alone) = (id.placeholders(), format!("{{{{{}}}}}", name.field));
    let applies = name.naming == Naming::User
        && identity.server_generated.is_none()
        && (*read == Reading::Import || identity.skip_import)
        && id.text() != alone
        && parts.contains(&name.field.as_str())
        && parts.iter().all(is_usable);
    let template = Template::parse(&format!("[{id}|{alone}]"))
        .ok()
        .filter(|_| applies)?;
    Some(Spanned::new(template, &name.field.span))
}
