//! Merging `initProvider` into `forProvider`, and the `ignore_changes` paths that follow.
//!
//! Presence decides: `false`, `0` and `""` in `forProvider` win. Sets and lists of scalars are atomic.

use std::borrow::Cow;

use serde_json::Value;

use super::Subject;
use super::descriptor::{Field, FieldSource, Layer};
use super::nesting::member;

/// A place in a resource's attributes.
pub type AttributePath = Vec<PathStep>;

/// One step of an [`AttributePath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PathStep {
    /// An attribute or block, by its Terraform name.
    Attribute(String),
    /// An entry of a map.
    Key(String),
    /// An item of a list.
    Index(usize),
}

/// The two input structs as one.
pub(super) struct Merged<'a> {
    pub parameters: Cow<'a, Value>,
    /// The places that only `initProvider` sets, sorted.
    pub ignore_changes: Vec<AttributePath>,
}

impl<'a> Subject<'a> {
    pub(super) fn merged(&self) -> Merged<'a> {
        let mut parameters = Cow::Borrowed(self.for_provider());
        let mut merger = Merger::default();
        if self.init_provider().is_object() {
            let top = Place(Some(Vec::new()));
            merger.object(
                &self.variant.fields,
                parameters.to_mut(),
                self.init_provider(),
                &top,
            );
            merger.ignore_changes.sort();
        }
        Merged {
            parameters,
            ignore_changes: merger.ignore_changes,
        }
    }
}

/// Where a merge has got to. `None` inside a set or an unsent field, which Terraform cannot name.
#[derive(Clone)]
struct Place(Option<AttributePath>);

impl Place {
    fn then(&self, step: PathStep) -> Self {
        let mut next = self.clone();
        if let Some(path) = &mut next.0 {
            path.push(step);
        }
        next
    }

    fn of_member(&self, field: &Field) -> Self {
        match &field.source {
            FieldSource::Spec => self.then(PathStep::Attribute(field.terraform_name.clone())),
            FieldSource::MapEntry { map, key } => self
                .then(PathStep::Attribute(map.clone()))
                .then(PathStep::Key(key.clone())),
            _ => Self(None),
        }
    }
}

#[derive(Default)]
struct Merger {
    ignore_changes: Vec<AttributePath>,
}

impl Merger {
    fn object(&mut self, fields: &[Field], into: &mut Value, init: &Value, place: &Place) {
        for field in fields.iter().filter(|field| field.in_init_parameters()) {
            if field.keys().all(|key| member(init, key).is_none()) {
                continue;
            }
            let place = place.of_member(field);
            if field.keys().any(|key| member(into, key).is_some()) {
                if field.secret.is_none()
                    && let Some(into) = into.get_mut(&field.json_name)
                    && let Some(init) = init.get(&field.json_name)
                {
                    self.value(field, &field.layers, into, init, &place);
                }
            } else if let Value::Object(into) = into {
                for key in field.keys() {
                    if let Some(value) = member(init, key) {
                        into.insert(key.into(), value.clone());
                    }
                }
                self.only_from_init(field, &init[&field.json_name], place);
            }
        }
    }

    /// Notes a field that `forProvider` lacks. The secret entries of a map stay enforced.
    fn only_from_init(&mut self, field: &Field, value: &Value, place: Place) {
        match value {
            Value::Object(entries) if !field.secret_keys.is_empty() => {
                for key in entries.keys() {
                    self.ignore(place.then(PathStep::Key(key.clone())));
                }
            }
            _ => self.ignore(place),
        }
    }

    fn value(
        &mut self,
        field: &Field,
        layers: &[Layer],
        into: &mut Value,
        init: &Value,
        place: &Place,
    ) {
        let Some((layer, inner)) = layers.split_first() else {
            return self.object(&field.fields, into, init, place);
        };
        match (layer, into, init) {
            (Layer::SingletonList, into, _) => {
                self.value(field, inner, into, init, &place.then(PathStep::Index(0)))
            }
            (Layer::SingletonSet, into, _) => self.value(field, inner, into, init, &Place(None)),
            (Layer::Map, Value::Object(into), Value::Object(init)) => {
                for (key, entry) in init {
                    let place = place.then(PathStep::Key(key.clone()));
                    if let Some(into) = into.get_mut(key) {
                        self.value(field, inner, into, entry, &place);
                    } else {
                        into.insert(key.clone(), entry.clone());
                        self.ignore(place);
                    }
                }
            }
            // An empty list in `forProvider` clears the field, so nothing is added to it.
            (Layer::List | Layer::Wrapper, Value::Array(into), Value::Array(init))
                if field.leaf.is_object() && !into.is_empty() =>
            {
                for (index, item) in init.iter().enumerate() {
                    let place = match layer {
                        Layer::List => place.then(PathStep::Index(index)),
                        _ => place.clone(),
                    };
                    if let Some(into) = into.get_mut(index) {
                        self.value(field, inner, into, item, &place);
                    } else {
                        into.push(item.clone());
                        self.ignore(place);
                    }
                }
            }
            _ => {}
        }
    }

    fn ignore(&mut self, place: Place) {
        if let Some(path) = place.0 {
            self.ignore_changes.push(path);
        }
    }
}
