//! How a drafted resource is identified: by the ID that a rehearsal or the importer showed, or else
//! by its identity schema.

use super::known::Known;
use super::lookup::DraftLookup;
use crate::commands::spelling::placeholder;
use crate::glue::descriptor::{IdLookup, Leaf, Lookup, Presence, Reading, Setting};
use crate::glue::template::Template;
use crate::guess::own_name::is_own_name;
use crate::load::terraform::Attribute;
use crate::text::yaml::scalar;

#[derive(Default)]
pub struct DraftIdentity {
    /// The inputs that locate the resource.
    pub identifiers: Vec<String>,
    /// The input that the user's name for it feeds.
    pub name: Option<String>,
    /// Lines for the entry. With none, the provider assigns the ID.
    pub lines: Vec<String>,
    /// The import ID, if that is drafted and made of inputs.
    template_of_inputs: Option<String>,
    has_template: bool,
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
        let stated = self.learned_id().or_else(|| self.declared_id());
        let sure = stated.as_ref().filter(|id| id.doubt.is_none());
        locating.extend(sure.iter().flat_map(|id| &id.parts));
        if let Some(id) = self.rehearsed_id(sure).or(stated) {
            self.write(&id, &mut draft);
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
            let is_whole_id = id.template == placeholder(&assigned.name);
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
            draft.name = Some(named.name.clone());
        }
        draft.has_template = true;
        draft.template_of_inputs = assigned.is_none().then(|| id.template.clone());
        draft.lines.push(template);
    }

    /// An importer that takes any ID does not show whether that is the user's name or the server's.
    fn possible_name(&self) -> Option<&Attribute> {
        let name = self
            .attribute("name")
            .filter(|it| is_input(it) && self.is_own_name(it));
        name.filter(|_| self.facts.importable == Some(true) && self.lookup.is_none())
    }

    /// A type that was not rehearsed gets no line, so that a later probe can still tell.
    pub fn draft_lookup(&self, identity: &DraftIdentity) -> DraftLookup {
        let template = identity.template_of_inputs.as_deref();
        let unknown =
            (self.facts.lookup.is_some() && !identity.has_template).then_some(Lookup::Unchecked);
        let known = self
            .lookup
            .clone()
            .filter(|it| *it != Lookup::Needless || template.is_none());
        DraftLookup::new(known.or(unknown), template)
    }

    /// The ID that a rehearsal showed, where the entry needs it: for a name of the user's, or
    /// because the `stated` one lacks a part.
    fn rehearsed_id(&self, stated: Option<&DraftId>) -> Option<DraftId<'_>> {
        let Some(Lookup::ById(IdLookup {
            id: Some(id),
            read,
            setting,
            ..
        })) = &self.lookup
        else {
            return None;
        };
        let parts = self.parts(id)?;
        let name = parts.iter().rev().find(|it| self.is_own_name(it));
        let is_needed = match stated {
            Some(stated) => {
                // An importer may cut a fixed ending off, and so seem to take the rest alone.
                let lacks_words =
                    id.text() != stated.template && id.text().contains(&stated.template);
                *read == Reading::Import && (parts.len() > stated.parts.len() || lacks_words)
            }
            None => {
                let is_importable =
                    *read == Reading::Import || self.facts.importable == Some(false);
                // Where an unset name means something, the object's own must not take its place.
                let is_chosen = name.is_some_and(|it| it.presence != Presence::Optional);
                is_importable && is_chosen && *setting != Some(Setting::Asks)
            }
        };
        // An object must have its ID before the create.
        let is_there = |part: &str| {
            name.is_some_and(|it| it.name == part)
                || self
                    .attribute(part)
                    .is_some_and(|it| it.presence == Presence::Required)
        };
        let is_whole = id
            .expand(|part| Ok::<_, ()>(is_there(part).then(|| part.into())))
            .is_ok();
        (is_needed && is_whole).then(|| DraftId {
            template: id.text().into(),
            parts,
            doubt: None,
        })
    }

    fn parts(&self, template: &Template) -> Option<Vec<&Attribute>> {
        let names = template.placeholders().into_iter();
        names.map(|name| self.attribute(name)).collect()
    }

    fn learned_id(&self) -> Option<DraftId<'_>> {
        let template = self.facts.id_template.clone()?;
        let parts = self.parts(&Template::parse(&template).ok()?)?;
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
        let placeholders: Vec<String> = parts.iter().map(|it| placeholder(&it.name)).collect();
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

    /// Whether the part names this very resource, as `name` does, or `topic_id` on a topic.
    fn is_own_name(&self, part: &Attribute) -> bool {
        let prefix = format!("{}_prefix", part.name);
        is_own_name(
            self.terraform_type,
            &part.name,
            self.facts.fields.get(&part.name),
        ) && part.leaf == Leaf::String
            && self.rivals(part).all(|rival| *rival == prefix)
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
    format!(
        "resourceID: {{targetField: {}, inSpec: true}}",
        scalar(&name.name)
    )
}
