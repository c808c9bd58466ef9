//! All that is known of one resource type.

use crate::facts::{LearnedRule, ResourceFacts};
use crate::glue::descriptor::Lookup;
use crate::guess::references::is_readable;
use crate::load::terraform::{Attribute, IdentitySchema, ResourceSchema};

pub struct Known<'a> {
    pub terraform_type: &'a str,
    pub resource: &'a ResourceSchema,
    pub identity: Option<&'a IdentitySchema>,
    pub facts: &'a ResourceFacts,
    /// Shipped or learned.
    pub lookup: Option<Lookup>,
}

impl Known<'_> {
    /// A top-level attribute that a template can read.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let mut attributes = self.resource.attributes.iter();
        attributes.find(|it| it.name == name && is_plain && is_readable(it))
    }

    /// The fields that cannot be set together with `part`.
    pub fn rivals<'s>(&'s self, part: &'s Attribute) -> impl Iterator<Item = &'s String> {
        let excluding = self.facts.relations.iter().filter(|it| {
            let excludes = matches!(it.rule, LearnedRule::Conflict | LearnedRule::ExactlyOne);
            excludes && it.within.is_empty() && it.fields.contains(&part.name)
        });
        excluding
            .flat_map(|it| &it.fields)
            .filter(|name| **name != part.name)
    }
}
