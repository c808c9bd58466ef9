//! A resource type's inputs as a numbered tree, and the configurations made from them.

use std::collections::{BTreeMap, VecDeque};

use crate::tfplugin::{Block, Nested, Nesting, Presence, Type, Value};

/// Recursive types have thousands of fields, and a call costs more the deeper it goes, above all in
/// the plugin framework. Of a type with more fields than its limit, only the shallowest are probed.
const MOST_LEGACY_FIELDS: usize = 1500;
const MOST_FRAMEWORK_FIELDS: usize = 300;
const SHALLOWEST_SHARE: usize = 3;
const MAP_KEY: &str = "probe";

/// An index into [`Fields`]. A parent's is below its children's.
pub type FieldId = usize;
/// The resource itself.
pub const ROOT: FieldId = 0;

pub struct Fields {
    all: Vec<ProbedField>,
    /// How many attributes and blocks the whole schema has, which is what a call costs.
    pub schema_size: usize,
}

#[derive(Default)]
pub struct ProbedField {
    pub name: String,
    pub path: String,
    /// The path as the old SDK writes it, such as `a.0.b`.
    pub legacy_key: String,
    pub parent: FieldId,
    pub children: Vec<FieldId>,
    pub depth: usize,
    /// The collections around the leaf, from the outside in.
    pub layers: Vec<Collection>,
    pub leaf: LeafType,
    pub required: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    /// It holds one item at most.
    pub single: bool,
    /// Some of its members are not in the tree.
    pub cut: bool,
    min_items: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    List,
    Set,
    Map,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum LeafType {
    Bool,
    Number,
    String,
    Dynamic,
    #[default]
    Object,
}

/// The fields that are set, each with the value of its leaf. Objects have a null.
#[derive(Clone, Default)]
pub struct Config(pub BTreeMap<FieldId, Value>);

/// Where an object's members are described.
#[derive(Clone, Copy)]
enum Members<'a> {
    Block(&'a Block),
    Object(&'a BTreeMap<String, Type>),
}

impl Fields {
    pub fn of(block: &Block) -> Self {
        let root = ProbedField {
            single: true,
            ..ProbedField::default()
        };
        let schema_size = size(block);
        let limit = if looks_legacy(block) {
            MOST_LEGACY_FIELDS
        } else {
            MOST_FRAMEWORK_FIELDS
        };
        let most = if schema_size > limit {
            limit / SHALLOWEST_SHARE
        } else {
            usize::MAX
        };
        let mut all = vec![root];
        let mut pending = VecDeque::from([(ROOT, Members::Block(block))]);
        while let Some((parent, members)) = pending.pop_front() {
            if all.len() > most {
                all[parent].cut = true;
                continue;
            }
            for (mut field, members) in members.inputs() {
                let is_own_id = field.name == "id" && field.computed;
                if parent == ROOT && (is_own_id || field.name == "timeouts") {
                    continue;
                }
                let id = all.len();
                field.place_in(parent, &all[parent]);
                all[parent].children.push(id);
                all.push(field);
                if let Some(members) = members {
                    pending.push_back((id, members));
                }
            }
        }
        Self { all, schema_size }
    }

    pub fn ids(&self) -> std::ops::Range<FieldId> {
        ROOT + 1..self.all.len()
    }

    /// The fields that are no objects.
    pub fn leaves(&self) -> impl Iterator<Item = FieldId> {
        self.ids().filter(|id| self[*id].leaf != LeafType::Object)
    }

    /// The field and the objects around it, from the inside out, without the root.
    pub fn lineage(&self, id: FieldId) -> impl Iterator<Item = FieldId> {
        std::iter::successors(Some(id), |id| Some(self[*id].parent)).take_while(|id| *id != ROOT)
    }

    /// Whether `id` is `outer`, or somewhere inside it.
    pub fn is_within(&self, id: FieldId, outer: FieldId) -> bool {
        outer == ROOT || self.lineage(id).any(|step| step == outer)
    }

    pub fn find<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Option<FieldId> {
        names.into_iter().try_fold(ROOT, |parent, name| {
            let mut children = self[parent].children.iter().copied();
            children.find(|child| self[*child].name == name)
        })
    }

    pub fn set(&self, config: &mut Config, id: FieldId, value: Value) {
        config.0.insert(id, value);
        for object in self.lineage(id).skip(1) {
            config.0.insert(object, Value::Null);
        }
    }

    /// The configuration as a provider takes it. Each collection has one item.
    pub fn value(&self, config: &Config) -> Value {
        self.object(ROOT, config)
    }

    /// The field's first leaf in a state or a plan.
    pub fn leaf_in<'v>(&self, state: &'v Value, id: FieldId) -> Option<&'v Value> {
        let first = |value: &'v Value, layer: &Collection| match layer {
            Collection::Map => value.get(MAP_KEY),
            Collection::List | Collection::Set => value.items().first(),
        };
        self[id]
            .layers
            .iter()
            .try_fold(self.whole_in(state, id)?, first)
    }

    /// The field in a state or a plan, within the first item of each object around it.
    pub fn whole_in<'v>(&self, state: &'v Value, id: FieldId) -> Option<&'v Value> {
        match self[id].parent {
            ROOT => state.get(&self[id].name),
            parent => self.leaf_in(state, parent)?.get(&self[id].name),
        }
    }

    fn object(&self, id: FieldId, config: &Config) -> Value {
        let member = |child: &FieldId| {
            let field = &self[*child];
            let value = match (config.0.get(child)?, field.leaf) {
                (_, LeafType::Object) => field.wrap(self.object(*child, config)),
                (whole @ (Value::Unknown | Value::List(_) | Value::Map(_)), _) => whole.clone(),
                (leaf, _) => field.wrap(leaf.clone()),
            };
            Some((field.name.clone(), value))
        };
        Value::Map(self[id].children.iter().filter_map(member).collect())
    }
}

impl std::ops::Index<FieldId> for Fields {
    type Output = ProbedField;

    fn index(&self, id: FieldId) -> &ProbedField {
        &self.all[id]
    }
}

impl ProbedField {
    /// A value that only shows that the field is set.
    pub fn filler(&self) -> Value {
        match self.leaf {
            LeafType::Bool => Value::Bool(true),
            LeafType::Number => Value::from(1),
            LeafType::String => Value::from("probe"),
            LeafType::Dynamic => Value::Dynamic(Type::String.into(), Value::from("probe").into()),
            LeafType::Object => Value::Null,
        }
    }

    /// The value that a provider is most likely to take for an unset one.
    pub fn zero(&self) -> Value {
        match (self.layers.first(), self.leaf) {
            (_, LeafType::Object | LeafType::Dynamic) => self.filler(),
            (Some(Collection::Map), _) => Value::Map(BTreeMap::new()),
            (Some(_), _) => Value::List(Vec::new()),
            (None, LeafType::Bool) => Value::Bool(false),
            (None, LeafType::Number) => Value::from(0),
            (None, LeafType::String) => Value::from(""),
        }
    }

    fn place_in(&mut self, id: FieldId, parent: &Self) {
        self.parent = id;
        self.depth = parent.depth + 1;
        let (dot, index) = match parent.layers[..] {
            _ if id == ROOT => ("", ""),
            [] => (".", ""),
            _ => (".", ".0"),
        };
        self.path = format!("{}{dot}{}", parent.path, self.name);
        self.legacy_key = format!("{}{index}{dot}{}", parent.legacy_key, self.name);
    }

    fn wrap(&self, leaf: Value) -> Value {
        let wrap = |inner, layer: &Collection| match layer {
            // A list that is too short hides the errors of its items.
            Collection::List => Value::List(vec![inner; self.min_items.clamp(1, 8)]),
            Collection::Set => Value::Set(vec![inner]),
            Collection::Map => Value::Map([(MAP_KEY.into(), inner)].into()),
        };
        self.layers.iter().rev().fold(leaf, wrap)
    }

    fn of_type<'a>(name: &str, mut ty: &'a Type) -> Option<(Self, Option<Members<'a>>)> {
        let mut layers = Vec::new();
        let (leaf, members) = loop {
            let (layer, element) = match ty {
                Type::List(element) => (Collection::List, element),
                Type::Set(element) => (Collection::Set, element),
                Type::Map(element) => (Collection::Map, element),
                Type::Bool => break (LeafType::Bool, None),
                Type::Number => break (LeafType::Number, None),
                Type::String => break (LeafType::String, None),
                Type::Dynamic => break (LeafType::Dynamic, None),
                Type::Object(members) => break (LeafType::Object, Some(Members::Object(members))),
                Type::Tuple(_) => return None,
            };
            layers.push(layer);
            ty = element;
        };
        let field = Self {
            name: name.into(),
            single: layers.is_empty(),
            layers,
            leaf,
            ..Self::default()
        };
        Some((field, members))
    }

    fn of_block(name: &str, nested: &Nested) -> Self {
        let layers = match nested.nesting {
            Nesting::Single | Nesting::Group => vec![],
            Nesting::List => vec![Collection::List],
            Nesting::Set => vec![Collection::Set],
            Nesting::Map => vec![Collection::Map],
        };
        Self {
            name: name.into(),
            single: layers.is_empty() || nested.max_items == 1,
            layers,
            required: nested.min_items > 0,
            min_items: nested.min_items as usize,
            ..Self::default()
        }
    }
}

impl<'a> Members<'a> {
    fn inputs(self) -> Vec<(ProbedField, Option<Members<'a>>)> {
        let block = match self {
            Self::Block(block) => block,
            Self::Object(types) => {
                let types = types.iter();
                return types
                    .filter_map(|(name, ty)| ProbedField::of_type(name, ty))
                    .collect();
            }
        };
        let mut inputs = Vec::new();
        for (name, attribute) in &block.attributes {
            let field = ProbedField::of_type(name, &attribute.ty);
            let Some((mut field, mut members)) = field.filter(|_| attribute.presence.is_input())
            else {
                continue;
            };
            field.required = attribute.presence == Presence::Required;
            field.computed = attribute.presence.is_computed();
            field.sensitive = attribute.sensitive;
            field.write_only = attribute.write_only;
            if let Some(nested) = &attribute.nested {
                members = Some(Self::Block(&nested.block));
            }
            inputs.push((field, members));
        }
        for (name, nested) in &block.blocks {
            inputs.push((
                ProbedField::of_block(name, nested),
                Some(Self::Block(&nested.block)),
            ));
        }
        inputs
    }
}

/// The old SDK gives nearly every type an `id` that is optional and computed.
pub fn looks_legacy(block: &Block) -> bool {
    let id = block.attributes.get("id");
    id.is_some_and(|id| id.presence == Presence::OptionalComputed)
}

pub fn size(block: &Block) -> usize {
    let typed = block
        .attributes
        .values()
        .filter_map(|it| it.nested.as_deref());
    let nested = block.blocks.values().chain(typed);
    block.attributes.len() + nested.map(|it| 1 + size(&it.block)).sum::<usize>()
}
