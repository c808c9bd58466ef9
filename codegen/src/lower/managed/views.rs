//! The schemas of `Parameters`, `InitParameters` and `Observation`.

use serde_json::{Value, json};

use super::envelope::Shared;
use super::prose::description;
use super::tree::{FieldNode, ReferencePlan, ResourceTree};
use crate::glue::descriptor::{Constraints, Field, Layer, Leaf, Presence, Scope, SecretForm};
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

pub fn of(tree: &ResourceTree, scope: Scope) -> Structs {
    let object = |view| {
        let marks_sets = tree.spec.strictness.sets;
        let projector = Projector {
            marks_sets,
            ..Projector::new(view, scope)
        };
        projector.object(&tree.nodes, Presence::Optional)
    };
    Structs {
        parameters: object(View::Parameters),
        init_parameters: object(View::InitParameters),
        observation: object(View::Observation),
    }
}

/// The schema that `forProvider` has for a field, or would have.
pub fn input(node: &FieldNode, scope: Scope) -> Schema {
    Projector::new(View::Parameters, scope).value(node, node.field.presence)
}

/// The schema of an input's innermost type, with its constraints. An object's has no members.
pub fn input_scalar(field: &Field) -> Schema {
    let mut schema = leaf_type(field.leaf);
    if let Some(constraints) = &field.constraints {
        constrain_scalar(&mut schema, constraints);
    }
    schema
}

/// Whether the input structs show a field as a list.
pub fn is_list(field: &Field) -> bool {
    if field.secret.is_some() {
        return field.secret_form() == SecretForm::TextList;
    }
    let outermost = field.layers.iter().find(|layer| !layer.is_singleton());
    outermost.is_some_and(|layer| *layer != Layer::Map)
}

/// Makes one view's schemas.
struct Projector {
    view: View,
    shared: &'static Shared,
    marks_sets: bool,
}

impl Projector {
    fn new(view: View, scope: Scope) -> Self {
        Self {
            view,
            shared: Shared::of(scope),
            marks_sets: true,
        }
    }

    /// `outer` is [`Presence::ReadOnly`] inside an output, whose members are outputs too.
    fn object(&self, nodes: &[FieldNode], outer: Presence) -> Schema {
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
            let schema = self.value(node, presence).described(description(
                node,
                presence,
                self.view != View::Observation,
            ));
            properties.push(Property {
                needed: is_parameter && node.is_needed(),
                ..schema.named(&node.field.json_name)
            });
            if is_parameter && node.is_always_needed() {
                required.push(node.field.json_name.as_str());
            }
            if let Some(plan) = node
                .reference
                .as_ref()
                .filter(|_| self.view != View::Observation)
            {
                properties.extend(self.reference(node, plan));
            }
        }
        let mut object = Schema::object(properties);
        object.set_list(Keyword::Required, required);
        object
    }

    fn value(&self, node: &FieldNode, presence: Presence) -> Schema {
        let field = &node.field;
        let mut schema = match field.secret.map(|_| field.secret_form()) {
            Some(SecretForm::Text | SecretForm::Json) => self.shared.secret_key.clone(),
            Some(SecretForm::TextList) => Schema::list(self.shared.secret_key.clone()),
            Some(SecretForm::TextMap) => self.shared.secret.clone(),
            None => {
                let leaf = match self.view {
                    View::Parameters | View::InitParameters if field.leaf.is_scalar() => {
                        input_scalar(field)
                    }
                    _ => self.leaf(node, field.leaf, presence),
                };
                let layers = field.layers.iter().rev();
                layers.fold(leaf, |inner, layer| wrapped(inner, layer, self.marks_sets))
            }
        };
        if self.view == View::Observation {
            return schema;
        }
        if let Some(constraints) = &field.constraints {
            constrain_list(&mut schema, constraints);
        }
        if !field.secret_keys.is_empty() {
            let is_there = |key| json!({ "required": [key] });
            let any: Value = field.secret_keys.iter().map(is_there).collect();
            schema.set(Keyword::Not, json!({ "anyOf": any }));
        }
        if let Some(default) = field.default.as_deref().filter(|_| node.default_in_crd) {
            schema.set(Keyword::Default, default.clone());
        }
        schema
    }

    fn leaf(&self, node: &FieldNode, leaf: Leaf, presence: Presence) -> Schema {
        if leaf.is_object() {
            self.object(&node.children, presence)
        } else {
            leaf_type(leaf)
        }
    }

    /// The Ref and the Selector of a field, or its `xFrom`.
    fn reference(&self, node: &FieldNode, plan: &ReferencePlan) -> Vec<Property> {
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

fn wrapped(inner: Schema, layer: &Layer, marks_sets: bool) -> Schema {
    let is_scalar = !matches!(
        inner.json_type,
        None | Some(JsonType::Array | JsonType::Object)
    );
    match layer {
        Layer::SingletonList | Layer::SingletonSet => inner,
        Layer::Set if is_scalar && marks_sets => Schema::list(inner).with(Keyword::ListType, "set"),
        Layer::List | Layer::Set | Layer::Wrapper => Schema::list(inner),
        Layer::Map if is_scalar => Schema::map(inner).with(Keyword::MapType, "granular"),
        Layer::Map => Schema::map(inner),
    }
}

fn leaf_type(leaf: Leaf) -> Schema {
    match leaf {
        Leaf::String => Schema::of(JsonType::String),
        Leaf::Number => Schema::of(JsonType::Number),
        Leaf::Integer => Schema::of(JsonType::Integer).with(Keyword::Format, "int64"),
        Leaf::Bool => Schema::of(JsonType::Boolean),
        Leaf::Dynamic | Leaf::Opaque => Schema::any(),
        Leaf::Block | Leaf::Nested | Leaf::Object => Schema::of(JsonType::Object),
    }
}

fn constrain_scalar(schema: &mut Schema, constraints: &Constraints) {
    if constraints.integer {
        *schema = leaf_type(Leaf::Integer);
    }
    let format = constraints
        .format
        .as_ref()
        .map(|format| format.name.as_str());
    set_if_any(schema, Keyword::Format, format);
    set_if_any(schema, Keyword::Pattern, constraints.pattern.as_deref());
    set_if_any(schema, Keyword::Minimum, constraints.minimum.clone());
    set_if_any(schema, Keyword::Maximum, constraints.maximum.clone());
    set_if_any(schema, Keyword::MinLength, constraints.min_length);
    set_if_any(schema, Keyword::MaxLength, constraints.max_length);
    if !constraints.allowed.is_empty() {
        schema.set(Keyword::Enum, constraints.allowed.clone());
    }
}

fn constrain_list(schema: &mut Schema, constraints: &Constraints) {
    set_if_any(schema, Keyword::MinItems, constraints.min_items);
    set_if_any(schema, Keyword::MaxItems, constraints.max_items);
    let keys = &constraints.list_map_keys;
    if let Some(items) = schema.items.as_mut().filter(|_| !keys.is_empty()) {
        let mut required = items.list_of(Keyword::Required).to_vec();
        required.extend(keys.iter().map(|key| key.as_str().into()));
        items.set(Keyword::Required, required);
        schema.set(Keyword::ListType, "map");
        schema.set(Keyword::ListMapKeys, keys.clone());
    }
}

fn set_if_any(schema: &mut Schema, keyword: Keyword, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        schema.set(keyword, value);
    }
}
