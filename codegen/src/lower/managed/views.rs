//! The schemas of `Parameters`, `InitParameters` and `Observation`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::constraints;
use super::entries::Declared;
use super::envelope::Shared;
use super::references::ReferencePlan;
use super::tree::{FieldNode, ResourceTree};
use crate::diagnostics::Report;
use crate::glue::descriptor::{FieldSource, Layer, Leaf, Presence, Scope, SecretForm};
use crate::model::schema::{JsonType, Keyword, Property, Schema};

pub struct Structs {
    pub parameters: Schema,
    pub init_parameters: Schema,
    pub observation: Schema,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    Parameters,
    InitParameters,
    Observation,
}

pub fn of(tree: &ResourceTree, scope: Scope, report: &mut Report) -> Structs {
    let mut object = |view| {
        Projector {
            view,
            shared: Shared::of(scope),
            report,
        }
        .object(&tree.nodes, Presence::Optional)
    };
    Structs {
        parameters: object(View::Parameters),
        init_parameters: object(View::InitParameters),
        observation: object(View::Observation),
    }
}

struct Projector<'a> {
    view: View,
    shared: &'static Shared,
    report: &'a mut Report,
}

impl Projector<'_> {
    /// `outer` is [`Presence::ReadOnly`] inside an output, whose members are outputs too.
    fn object(&mut self, nodes: &[FieldNode], outer: Presence) -> Schema {
        let mut properties = Vec::with_capacity(nodes.len());
        let mut required = Vec::new();
        for node in nodes {
            let is_shown = match self.view {
                View::Parameters => node.field.in_parameters(),
                View::InitParameters => node.field.in_init_parameters(),
                View::Observation => node.field.in_observation(),
            };
            if !is_shown {
                continue;
            }
            let presence = if outer == Presence::ReadOnly {
                outer
            } else {
                node.field.presence
            };
            let is_parameter = self.view == View::Parameters;
            let schema = self
                .value(node, presence)
                .described(description(node, presence));
            properties.push(Property {
                needed: is_parameter && node.is_needed(),
                ..schema.named(&node.field.json_name)
            });
            required.extend(
                (is_parameter && node.is_always_needed()).then_some(node.field.json_name.as_str()),
            );
            if let Some(plan) = node
                .reference
                .as_ref()
                .filter(|_| self.view != View::Observation)
            {
                properties.extend(self.link(node, plan));
            }
        }
        let object = Schema::object(properties);
        if required.is_empty() {
            object
        } else {
            object.with(Keyword::Required, required)
        }
    }

    fn value(&mut self, node: &FieldNode, presence: Presence) -> Schema {
        let field = &node.field;
        let mut schema = match field.secret.map(|_| field.secret_form()) {
            Some(SecretForm::Text | SecretForm::Json) => self.shared.secret_key.clone(),
            Some(SecretForm::TextList) => Schema::list(self.shared.secret_key.clone()),
            Some(SecretForm::TextMap) => self.shared.secret.clone(),
            None => field
                .layers
                .iter()
                .rev()
                .fold(self.leaf(node, field.leaf, presence), wrapped),
        };
        if self.view != View::Observation {
            let is_limited = node
                .overrides
                .as_ref()
                .is_none_or(|rule| rule.item_limits.as_deref() != Some(&false));
            if is_limited && schema.json_type == Some(JsonType::Array) {
                let max_items = if field.layers == [Layer::Wrapper] {
                    1
                } else {
                    node.max_items
                };
                for (keyword, limit) in [
                    (Keyword::MinItems, node.min_items),
                    (Keyword::MaxItems, max_items),
                ] {
                    if limit > 0 {
                        schema.set(keyword, limit);
                    }
                }
            }
            constraints::apply(node, &mut schema, self.report);
        }
        schema
    }

    fn leaf(&mut self, node: &FieldNode, leaf: Leaf, presence: Presence) -> Schema {
        match leaf {
            Leaf::String => Schema::of(JsonType::String),
            Leaf::Number => Schema::of(JsonType::Number),
            Leaf::Integer => Schema::of(JsonType::Integer).with(Keyword::Format, "int64"),
            Leaf::Bool => Schema::of(JsonType::Boolean),
            Leaf::Dynamic | Leaf::Opaque => Schema::any(),
            Leaf::Block | Leaf::Nested | Leaf::Object => self.object(&node.children, presence),
        }
    }

    fn link(&mut self, node: &FieldNode, plan: &ReferencePlan) -> Vec<Property> {
        let name = &node.field.json_name;
        let listed = |schema| {
            if node.field.is_single() {
                schema
            } else {
                Schema::list(schema)
            }
        };
        let is_list = !node.field.is_single() && plan.from_key.is_none();
        let mut members = Vec::new();
        for to in &plan.targets {
            let kind = &to.gvk.kind;
            let (reference, target) = match is_list {
                true => (
                    listed(self.shared.reference.clone()),
                    format!("the {kind} objects that supply"),
                ),
                false => (
                    self.shared.reference.clone(),
                    format!("the {kind} that supplies"),
                ),
            };
            members.push(
                reference
                    .described(format!("Names {target} `{name}`."))
                    .named(&to.ref_key),
            );
            members.push(
                self.shared
                    .selector
                    .clone()
                    .described(format!("Selects {target} `{name}`."))
                    .named(&to.selector_key),
            );
        }
        let Some(from_key) = &plan.from_key else {
            return members;
        };
        for literal in &plan.literals {
            let wrapping = literal
                .template
                .as_ref()
                .map(|template| format!(", as `{template}`"))
                .unwrap_or_default();
            let schema = self.leaf(node, literal.leaf, Presence::Optional);
            members.push(
                schema
                    .described(format!("A value for `{name}`{wrapping}."))
                    .named(&literal.key),
            );
        }
        // A CEL rule for this would be over the server's cost budget inside lists.
        let choice = Schema::object(members)
            .with(Keyword::MinProperties, 1)
            .with(Keyword::MaxProperties, 1);
        vec![
            listed(choice)
                .described(format!(
                    "Where `{name}` comes from. Set exactly one member."
                ))
                .named(from_key),
        ]
    }
}

fn wrapped(inner: Schema, layer: &Layer) -> Schema {
    let is_scalar = !matches!(
        inner.json_type,
        None | Some(JsonType::Array | JsonType::Object)
    );
    match layer {
        Layer::SingletonList | Layer::SingletonSet => inner,
        Layer::Set if is_scalar => Schema::list(inner).with(Keyword::ListType, "set"),
        Layer::List | Layer::Set | Layer::Wrapper => Schema::list(inner),
        Layer::Map if is_scalar => Schema::map(inner).with(Keyword::MapType, "granular"),
        Layer::Map => Schema::map(inner),
    }
}

fn description(node: &FieldNode, presence: Presence) -> Arc<str> {
    let field = &node.field;
    let secret = match field.secret.map(|_| field.secret_form()) {
        None => "",
        Some(SecretForm::Text) => " Read from a key of a Secret.",
        Some(SecretForm::TextList) => " Each item is read from a key of a Secret.",
        Some(SecretForm::TextMap) => " Each entry is a key of a Secret.",
        Some(SecretForm::Json) => " Read from a key of a Secret, as JSON text.",
    };
    let opaque = if field.leaf == Leaf::Opaque {
        " Free-form JSON, written as Terraform's JSON syntax has it."
    } else {
        ""
    };
    let fallback = node
        .fallback
        .as_ref()
        .map(|fallback| format!(" Defaults to the annotation `{}`.", fallback.annotation));
    let notes = [
        secret,
        opaque,
        fallback.as_deref().unwrap_or_default(),
        if node.deprecated { " Deprecated." } else { "" },
    ];
    let name = &field.terraform_name;
    match (&node.description, presence) {
        (Some(text), _) if notes.iter().all(|note| note.is_empty()) => text.clone(),
        (Some(text), _) => format!("{text}\n\n{}", notes.concat().trim_start()).into(),
        (None, _) if field.source == FieldSource::Injected => {
            "For the controller; not sent to Terraform.".into()
        }
        (None, Presence::Required) if node.fallback.is_none() => {
            format!("Terraform's `{name}`. Required.{}", notes.concat()).into()
        }
        (None, Presence::Defaulted) => format!(
            "Terraform's `{name}`. The provider picks a default.{}",
            notes.concat()
        )
        .into(),
        (None, Presence::ReadOnly) => format!(
            "Terraform's `{name}`. Set by the provider.{}",
            notes.concat()
        )
        .into(),
        (None, Presence::Required | Presence::Optional) => {
            format!("Terraform's `{name}`. Optional.{}", notes.concat()).into()
        }
    }
}

/// The union of the variants' structs. A field is required only if all of them require it.
pub fn united(variants: Vec<Structs>, declared: &Declared, report: &mut Report) -> Option<Structs> {
    let mut clashes = Vec::new();
    let united = variants.into_iter().reduce(|a, b| Structs {
        parameters: unite(a.parameters, &b.parameters, "", &mut clashes),
        init_parameters: unite(a.init_parameters, &b.init_parameters, "", &mut clashes),
        observation: unite(a.observation, &b.observation, "", &mut clashes),
    });
    for clash in clashes {
        report
            .error(&declared.span, format!("the entries of the kind {} disagree on the type of {clash}", declared.names.kind))
            .help("`rename` or ignore the field in one entry, or align them with `singleton` or `type`");
    }
    united
}

fn unite(mut a: Schema, b: &Schema, path: &str, clashes: &mut Vec<String>) -> Schema {
    if a.type_label() != b.type_label() {
        clashes.push(format!(
            "`{}`: {} and {}",
            path.trim_start_matches('.'),
            a.type_label(),
            b.type_label()
        ));
        return a;
    }
    let required = Vec::from_iter(
        a.list_of(Keyword::Required)
            .iter()
            .filter(|name| b.list_of(Keyword::Required).contains(name))
            .cloned(),
    );
    a.keywords
        .retain(|(keyword, value)| b.get(*keyword) == value);
    if !required.is_empty() {
        a.set(Keyword::Required, required);
    }
    for (own, other) in [(&mut a.items, &b.items), (&mut a.values, &b.values)] {
        *own = own
            .take()
            .zip(other.as_ref())
            .map(|(own, other)| Box::new(unite(*own, other, path, clashes)));
    }
    if a.properties.is_some() && a.support_type.is_none() {
        let unneeded = |property: &Property| {
            (
                property.name.clone(),
                Property {
                    needed: false,
                    ..property.clone()
                },
            )
        };
        let mut properties: BTreeMap<_, _> = b.properties().iter().map(unneeded).collect();
        for own in a.properties() {
            let other = b.properties().iter().find(|other| other.name == own.name);
            let schema = match other {
                Some(other) => unite(
                    own.schema.clone(),
                    &other.schema,
                    &format!("{path}.{}", own.name),
                    clashes,
                ),
                None => own.schema.clone(),
            };
            properties.insert(
                own.name.clone(),
                Property {
                    needed: own.needed && other.is_some_and(|other| other.needed),
                    ..schema.named(&own.name)
                },
            );
        }
        a.properties = Some(Arc::new(properties.into_values().collect()));
    }
    a
}
