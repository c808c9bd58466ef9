//! From a naming rule to the keys that say it.

use crate::commands::spelling::placeholder;
use crate::commands::takeover::api::{ApiVersion, ManagedKind};
use crate::commands::takeover::finding::{Notes, Topic};
use crate::commands::takeover::place::Place;
use crate::commands::takeover::written::Configured;
use crate::commands::takeover::written::naming::{
    METADATA, NAME, NameArgument, NameInState, Rule, SETTING,
};
use crate::glue::descriptor::{Leaf, Presence};
use crate::glue::template::Template;
use crate::load::terraform::{ProviderSchema, ResourceSchema, short_name};

const VALUE: &str = "{{value}}";
/// What upjet providers learn as they log in, and the data source that gives the same.
const LOGIN_DATA: [(&str, &str, &str); 2] = [
    ("aws", "account_id", "data.aws_caller_identity.account_id"),
    ("aws", "partition", "data.aws_partition.partition"),
];

#[derive(Clone, Default, PartialEq)]
pub struct DraftNaming {
    pub resource_id: Option<ResourceId>,
    pub server_generated: Option<String>,
    pub id_template: Option<String>,
    /// The rule is not carried over, and the maintainer is to state it.
    pub is_open: bool,
}

#[derive(Clone, PartialEq)]
pub struct ResourceId {
    pub field: String,
    pub template: Option<String>,
    pub in_spec: bool,
}

impl DraftNaming {
    /// The fields that it needs: first the one that the external name feeds, if any.
    pub fn fields(&self) -> Vec<String> {
        let name = self
            .resource_id
            .as_ref()
            .map(|it| it.field.clone())
            .unwrap_or_default();
        let id = self
            .id_template
            .as_deref()
            .and_then(|it| Template::parse(it).ok());
        let parts = id.iter().flat_map(Template::placeholders).map(String::from);
        [name]
            .into_iter()
            .chain(self.server_generated.clone())
            .chain(parts)
            .collect()
    }

    /// An open rule keeps the chosen name, and takes the ID from the provider alone.
    fn open(resource_id: Option<ResourceId>) -> Self {
        Self {
            server_generated: resource_id.as_ref().map(|_| "id".into()),
            resource_id,
            id_template: None,
            is_open: true,
        }
    }

    pub fn weaken(&mut self) {
        let chosen = self
            .resource_id
            .take()
            .filter(|it| !self.is_open && it.field != "id");
        *self = Self::open(chosen);
    }
}

/// The keys, and where the checkout has the rule.
pub fn of(
    kind: &ManagedKind,
    version: &ApiVersion,
    resource: &ResourceSchema,
    configured: &Configured,
    schema: &ProviderSchema,
    notes: &mut Notes,
) -> (DraftNaming, Place) {
    let rule = configured.rule.as_ref().unwrap_or(&configured.default_rule);
    let place = rule
        .place
        .as_ref()
        .unwrap_or(&version.terraformed.place)
        .clone();
    let naming = Naming {
        rule,
        version,
        resource,
        schema,
    };
    let is_chosen = kind.reconciler.is_some_and(|it| it.names_after_object);
    let mut topics = Vec::new();
    let draft = match naming.name_argument(is_chosen) {
        // The default rule has a chosen name, so some code that was not seen has replaced it.
        _ if configured.rule.is_none() && !is_chosen => None,
        Some(argument) => naming.chosen(argument, &mut topics),
        None => naming.assigned(&mut topics),
    };
    let draft = draft.unwrap_or_else(|| {
        topics = vec![Topic::Naming];
        let argument = naming
            .name_argument(is_chosen)
            .and_then(|it| naming.resource_id(it));
        DraftNaming::open(argument.or_else(|| naming.lone_omitted_input().filter(|_| is_chosen)))
    });
    notes.extend(topics.into_iter().map(|topic| (topic, place.clone())));
    (draft, place)
}

struct Naming<'a, 'c> {
    rule: &'a Rule,
    version: &'a ApiVersion<'c>,
    resource: &'a ResourceSchema,
    schema: &'a ProviderSchema,
}

impl Naming<'_, '_> {
    fn is_input(&self, path: &str) -> bool {
        self.resource
            .attribute(path)
            .is_some_and(|it| it.presence != Presence::ReadOnly)
    }

    fn is_in_spec(&self, path: &str) -> bool {
        self.version.field(path).is_some_and(|it| it.is_input)
    }

    /// The argument that a chosen name is sent as.
    fn name_argument(&self, is_chosen: bool) -> Option<&NameArgument> {
        let mut inputs = self
            .rule
            .arguments
            .iter()
            .filter(|it| self.is_input(&it.path));
        let omitted = inputs.clone().find(|it| !self.is_in_spec(&it.path));
        omitted.or_else(|| inputs.next()).filter(|_| is_chosen)
    }

    fn resource_id(&self, argument: &NameArgument) -> Option<ResourceId> {
        Some(ResourceId {
            field: argument.path.clone(),
            template: Some(argument.template.as_ref()?.replace(NAME, VALUE))
                .filter(|it| it != VALUE),
            // Only then does the status keep the field.
            in_spec: self.version.field(&argument.path).is_some(),
        })
    }

    /// The one string that Terraform requires and the API lacks, which only the name can give.
    fn lone_omitted_input(&self) -> Option<ResourceId> {
        let blocks = self
            .resource
            .attributes
            .iter()
            .filter(|it| it.max_items == 1 && self.is_in_spec(&it.name));
        let nested = blocks.flat_map(|block| {
            block
                .members
                .iter()
                .map(|it| (format!("{}.{}", block.name, it.name), it))
        });
        let all = self
            .resource
            .attributes
            .iter()
            .map(|it| (it.name.clone(), it))
            .chain(nested);
        let mut omitted = all.filter(|(path, it)| {
            it.presence == Presence::Required && self.version.field(path).is_none()
        });
        let (field, _) = omitted.next().filter(|(_, it)| {
            it.leaf == Leaf::String && it.layers.is_empty() && omitted.next().is_none()
        })?;
        Some(ResourceId {
            field,
            template: None,
            in_spec: false,
        })
    }

    fn chosen(&self, argument: &NameArgument, topics: &mut Vec<Topic>) -> Option<DraftNaming> {
        let resource_id = self.resource_id(argument)?;
        let own = placeholder(&argument.path);
        let id = match self.rule.id.as_deref()? {
            "" => own.clone(),
            // The field's placeholder stands for the name with whatever wraps it.
            id => id.replace(argument.template.as_ref()?, &own),
        };
        let feeds_others = self
            .rule
            .arguments
            .iter()
            .any(|it| it.path != argument.path && self.is_input(&it.path) && !it.is_fallback);
        if feeds_others || id.contains(NAME) {
            return None;
        }
        // After the first observation, upjet's external name would no longer be the chosen one.
        let is_replaced = match &self.rule.name {
            NameInState::Attribute(name) if name == "id" => id != own,
            NameInState::Attribute(name) => *name != argument.path,
            NameInState::InId | NameInState::IdAfter(_) | NameInState::Unknown => false,
        };
        topics.extend(is_replaced.then_some(Topic::ExternalName));
        if self.is_in_spec(&argument.path) {
            topics.push(Topic::NameInSpec {
                field: argument.path.clone(),
            });
        }
        Some(DraftNaming {
            id_template: Some(self.with_context(&id)?),
            resource_id: Some(resource_id),
            ..DraftNaming::default()
        })
    }

    /// A name that starts as the object's and is sent nowhere is replaced by the first observation.
    fn assigned(&self, topics: &mut Vec<Topic>) -> Option<DraftNaming> {
        let id = self.rule.id.as_deref()?;
        let is_lost = |it: &NameArgument| {
            self.is_input(&it.path) && !self.is_in_spec(&it.path) && !self.is_assigned(&it.path)
        };
        if self.rule.arguments.iter().any(is_lost) {
            return None;
        }
        let mut draft = DraftNaming::default();
        let id = match &self.rule.name {
            NameInState::Attribute(name) => {
                draft.server_generated = Some(name.clone()).filter(|it| it != "id");
                id.replace(NAME, &placeholder(name))
            }
            NameInState::InId | NameInState::IdAfter(_) if id == NAME => String::new(),
            NameInState::InId | NameInState::IdAfter(_) if id.contains(NAME) => {
                let template = Some(self.with_context(&id.replace(NAME, VALUE))?);
                draft.resource_id = Some(ResourceId {
                    field: "id".into(),
                    template,
                    in_spec: false,
                });
                draft.server_generated = Some("id".into());
                String::new()
            }
            _ if id.is_empty() || id.contains(NAME) => return None,
            _ => {
                topics.push(Topic::ExternalName);
                id.into()
            }
        };
        let assigned = draft.server_generated.as_deref().unwrap_or("id");
        if !id.is_empty() && id != placeholder(assigned) {
            draft.id_template = Some(self.with_context(&id)?);
        }
        Some(draft)
    }

    fn is_assigned(&self, path: &str) -> bool {
        self.resource
            .attribute(path)
            .is_some_and(|it| it.presence == Presence::Defaulted)
    }

    /// Fills in what is not the resource's own. As in Terraform, its argument beats the provider's.
    fn with_context(&self, template: &str) -> Option<String> {
        let mut text = template.to_owned();
        for (provider, name, data) in LOGIN_DATA {
            if provider == short_name(&self.schema.address) {
                text = text.replace(&format!("{METADATA}{name}"), data);
            }
        }
        while let Some((name, _)) = text
            .split_once(SETTING)
            .and_then(|(_, rest)| rest.split_once("}}"))
        {
            let of_provider = placeholder(&format!("provider.{name}"));
            let read = match self.version.field(name).filter(|it| it.is_input) {
                Some(own) if own.is_required => placeholder(name),
                Some(_) => format!("[{}|{of_provider}]", placeholder(name)),
                None => of_provider,
            };
            let replaced = text.replace(&placeholder(&format!("{SETTING}{name}")), &read);
            text = Some(replaced).filter(|it| *it != text)?;
        }
        (!text.contains(METADATA)).then_some(text)
    }
}
