//! How a drafted resource is identified: by the import ID that the probe learned, or else by its
//! identity schema.

use crate::facts::{LearnedRule, ResourceFacts};
use crate::glue::descriptor::{Leaf, Presence};
use crate::guess::references::is_readable;
use crate::load::terraform::{Attribute, IdentitySchema, ResourceSchema};
use crate::names::words;
use crate::text::yaml::scalar;

#[derive(Default)]
pub struct DraftIdentity {
    /// The inputs that locate the resource.
    pub identifiers: Vec<String>,
    /// The input that the user's name for it feeds.
    pub name: Option<String>,
    /// Lines for the entry. With none, the provider assigns the ID.
    pub lines: Vec<String>,
}

/// All that is known of one resource type.
pub struct Known<'a> {
    pub terraform_type: &'a str,
    pub resource: &'a ResourceSchema,
    pub identity: Option<&'a IdentitySchema>,
    pub facts: &'a ResourceFacts,
}

struct DraftId<'a> {
    template: String,
    parts: Vec<&'a Attribute>,
    /// Why it is only a comment.
    doubt: Option<&'static str>,
}

impl Known<'_> {
    pub fn identity(&self) -> DraftIdentity {
        let mut draft = DraftIdentity::default();
        if self.facts.importable == Some(false) {
            draft.lines.push("skipImport: true".into());
        }
        let mut locating: Vec<&Attribute> = Vec::new();
        if let Some(identity) = self.identity {
            locating.extend(
                identity
                    .attributes
                    .keys()
                    .filter_map(|name| self.attribute(name)),
            );
        }
        if let Some(id) = self.learned_id().or_else(|| self.declared_id()) {
            self.write(&id, &mut draft);
            if id.doubt.is_none() {
                locating.extend(id.parts);
            }
        } else if let Some(name) = self.possible_name() {
            draft.lines.extend([
                "# If the provider's docs import this type by its name, take the next line in."
                    .into(),
                format!("# {}", resource_id(name)),
            ]);
        }
        locating.retain(|it| is_input(it) && Some(&it.name) != draft.name.as_ref());
        draft.identifiers = locating.iter().map(|it| it.name.clone()).collect();
        draft
    }

    fn write(&self, id: &DraftId, draft: &mut DraftIdentity) {
        let template = format!("idTemplate: {}", scalar(&id.template));
        if let Some(doubt) = id.doubt {
            return draft
                .lines
                .extend([format!("# {doubt}"), format!("# {template}")]);
        }
        let assigned = id.parts.iter().find(|it| !is_input(it));
        let named = id.parts.iter().rev().find(|it| self.is_own_name(it));
        if let Some(assigned) = assigned {
            let is_whole_id = id.template == placeholder(assigned);
            if !is_whole_id || assigned.name != "id" {
                draft.lines.push(format!(
                    "serverGeneratedIDField: {}",
                    scalar(&assigned.name)
                ));
            }
            if is_whole_id {
                return;
            }
        } else if let Some(named) = named {
            draft.lines.push(resource_id(named));
            // The name is now always set, so a prefix for making one up never can be.
            for prefix in self.rivals(named) {
                draft
                    .lines
                    .push(format!("ignoredFields: [{}]", scalar(prefix)));
            }
            draft.name = Some(named.name.clone());
        }
        draft.lines.push(template);
    }

    /// An importer that takes any ID does not show whether that is the user's name or the server's.
    fn possible_name(&self) -> Option<&Attribute> {
        let name = self
            .attribute("name")
            .filter(|it| is_input(it) && self.is_own_name(it));
        name.filter(|_| self.facts.importable == Some(true))
    }

    fn learned_id(&self) -> Option<DraftId<'_>> {
        let template = self.facts.id_template.clone()?;
        let names = template
            .split("{{")
            .skip(1)
            .map(|rest| rest.split("}}").next());
        let parts: Vec<&Attribute> = names
            .map(|name| self.attribute(name?))
            .collect::<Option<_>>()?;
        let has_stand_in = |it: &&Attribute| {
            it.presence == Presence::Optional
                && self.rivals(it).next().is_some()
                && !self.is_own_name(it)
        };
        let doubt = if parts.iter().filter(|it| !is_input(it)).count() > 1 {
            Some("The provider assigns several parts of this ID.")
        } else if parts.iter().any(has_stand_in) {
            Some("This ID fits only some uses, since another field can stand in for a part of it.")
        } else {
            None
        };
        Some(DraftId {
            template,
            parts,
            doubt,
        })
    }

    fn declared_id(&self) -> Option<DraftId<'_>> {
        let attributes = self.identity?.attributes.iter();
        let required = attributes.filter(|(_, it)| it.required_for_import);
        let parts: Vec<&Attribute> = required
            .map(|(name, _)| self.attribute(name))
            .collect::<Option<_>>()?;
        let placeholders: Vec<String> = parts.iter().copied().map(placeholder).collect();
        let doubt = match parts.len() {
            0 => return None,
            1 => None,
            _ => Some(
                "The identity has several parts. Check their order and separator in the provider's docs.",
            ),
        };
        Some(DraftId {
            template: placeholders.join("/"),
            parts,
            doubt,
        })
    }

    /// A top-level attribute that a template can read.
    fn attribute(&self, name: &str) -> Option<&Attribute> {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let mut attributes = self.resource.attributes.iter();
        attributes.find(|it| it.name == name && is_plain && is_readable(it))
    }

    /// Whether the part names this very resource, as `name` does, or `topic_id` on a topic.
    fn is_own_name(&self, part: &Attribute) -> bool {
        let own = words(self.terraform_type).concat();
        let handles = ["_name", "_id", "_identifier"];
        let noun = handles
            .iter()
            .find_map(|handle| part.name.strip_suffix(handle));
        let noun = noun.unwrap_or(&part.name).replace('_', "");
        let is_free_text = part.leaf == Leaf::String
            && self
                .facts
                .fields
                .get(&part.name)
                .is_none_or(|it| it.allowed.is_none() && !it.takes_only_arn());
        let prefix = format!("{}_prefix", part.name);
        (part.name == "name" || own.ends_with(&noun))
            && is_free_text
            && self.rivals(part).all(|rival| *rival == prefix)
    }

    /// The fields that cannot be set together with `part`.
    fn rivals<'s>(&'s self, part: &'s Attribute) -> impl Iterator<Item = &'s String> {
        let excluding = self.facts.relations.iter().filter(|it| {
            let excludes = matches!(it.rule, LearnedRule::Conflict | LearnedRule::ExactlyOne);
            excludes && it.within.is_empty() && it.fields.contains(&part.name)
        });
        excluding
            .flat_map(|it| &it.fields)
            .filter(|name| **name != part.name)
    }
}

fn is_input(attribute: &Attribute) -> bool {
    match attribute.presence {
        Presence::Required => true,
        Presence::ReadOnly => false,
        _ => attribute.name != "id",
    }
}

fn resource_id(name: &Attribute) -> String {
    format!("resourceID: {{targetField: {}}}", scalar(&name.name))
}

fn placeholder(attribute: &Attribute) -> String {
    format!("{{{{{}}}}}", attribute.name)
}
