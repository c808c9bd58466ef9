//! A chosen name that stays in the spec: `resourceID` with `inSpec`.
//!
//! The field wins, then the external name, and then `metadata.name`. An external name that has the
//! whole form of the import ID gives each part of that which the spec lacks.

use std::collections::BTreeMap;

use super::places::{observed, pointer, unless_input};
use crate::glue::{ValueExpr, pointer_token};
use crate::lower::managed::tree::{Fallback, FieldNode, ResourceTree};

pub struct SpecName<'a> {
    tree: &'a ResourceTree,
    field: &'a str,
    /// While one of these fields is set, as a prefix may be, the provider makes the name up.
    rivals: &'a [String],
}

impl<'a> SpecName<'a> {
    pub fn of(tree: &'a ResourceTree) -> Option<Self> {
        let field = tree.spec.identity.external_name.field.as_str();
        match tree.node(field)?.fallback.as_deref()? {
            Fallback::Name { rivals } => Some(Self {
                tree,
                field,
                rivals,
            }),
            Fallback::Parent(_) => None,
        }
    }

    /// The field's value, which is the external name too.
    pub fn value(&self) -> ValueExpr {
        ValueExpr::First(
            [
                vec![self.input(self.field)],
                self.annotated(),
                self.implied(),
            ]
            .concat(),
        )
    }

    /// The name by which the resource is found. Here the annotation wins, since it says which
    /// resource the object has, and the field only what that is to be called.
    pub fn present_value(&self) -> ValueExpr {
        ValueExpr::First(
            [
                self.annotated(),
                vec![self.input(self.field)],
                self.implied(),
            ]
            .concat(),
        )
    }

    fn implied(&self) -> Vec<ValueExpr> {
        let made_up = observed(self.tree, self.field);
        vec![self.unless_made_up(ValueExpr::ObjectName), made_up]
    }

    /// What is sent while the spec lacks the field.
    pub fn fallback(&self) -> ValueExpr {
        let names = [self.annotated(), vec![ValueExpr::ObjectName]].concat();
        self.unless_made_up(ValueExpr::First(names))
    }

    /// The part of an external name that stands for this placeholder of the import ID.
    pub fn part(&self, placeholder: &str) -> Option<ValueExpr> {
        let template = self.tree.spec.identity.id_template.as_deref()?;
        let names = template.placeholders();
        let is_alone = template.text() == format!("{{{{{}}}}}", self.field);
        if is_alone || !names.contains(&self.field) || !names.contains(&placeholder) {
            return None;
        }
        let fields = names
            .into_iter()
            .filter(|name| self.tree.node(name).is_some());
        // The name may hold any separator, so it is cut out first, and is known for the other parts.
        let known = |name: &str| match name == self.field && placeholder != self.field {
            true => ValueExpr::First(self.part(name).into_iter().collect()),
            false => self.input(name),
        };
        Some(ValueExpr::PartOfId {
            template: template.clone(),
            part: placeholder.into(),
            stated: BTreeMap::from_iter(fields.map(|name| (name.into(), known(name)))),
        })
    }

    fn annotated(&self) -> Vec<ValueExpr> {
        let part = self.part(self.field).into_iter();
        part.chain([ValueExpr::ExternalName]).collect()
    }

    fn input(&self, path: &str) -> ValueExpr {
        ValueExpr::Input(pointer(&self.tree.chain(path)))
    }

    fn unless_made_up(&self, name: ValueExpr) -> ValueExpr {
        let rivals = self.rivals.iter().filter_map(|rival| self.tree.node(rival));
        unless_input(rivals.flat_map(FieldNode::keys).map(pointer_token), name)
    }
}
