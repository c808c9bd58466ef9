//! The module and the name of each generated type.

use super::base::Definition;
use super::builder::{KindOrigin, TypeBuilder};
use crate::model::schema::Property;
use crate::names::Ident;

/// A module below the kind's: each step is a module's name and its field's JSON name.
pub type ModulePath<'s> = Vec<(Ident, &'s str)>;

/// Where a type goes, and where the types of its members go.
pub struct TypeSite<'s> {
    pub module: ModulePath<'s>,
    pub name: Ident,
    pub members: MemberNaming<'s>,
}

pub enum MemberNaming<'s> {
    /// `spec` and `status` take the kind's name.
    OfRoot,
    /// `forProvider` and its two siblings do too.
    OfEnvelope,
    /// Each goes in a module of its own, as `Parameters`, `InitParameters` or `Observation`.
    View(&'static str),
    /// All go in this module, named after their fields.
    Named(ModulePath<'s>),
}

impl TypeBuilder {
    /// Where the type of one property of a parent goes.
    pub(super) fn site<'s>(
        &self,
        parent: &TypeSite<'s>,
        property: &'s Property,
        field: &Ident,
        type_name: Option<&Ident>,
        definition: Definition,
    ) -> TypeSite<'s> {
        let own_module = |outer: &ModulePath<'s>| {
            [&outer[..], &[(field.as_module(), property.name.as_str())]].concat()
        };
        let type_name = || type_name.unwrap_or(field).clone();
        let at_root = |name, members| TypeSite {
            module: Vec::new(),
            name,
            members,
        };
        let view = |view| at_root(self.kind.with_suffix(view), MemberNaming::View(view));
        match (&parent.members, property.name.as_str()) {
            (MemberNaming::OfEnvelope, "forProvider") => view("Parameters"),
            (MemberNaming::OfEnvelope, "initProvider") => view("InitParameters"),
            (MemberNaming::OfEnvelope, "atProvider") => view("Observation"),
            (MemberNaming::OfEnvelope, _) => at_root(
                self.kind.with_suffix(type_name().bare()),
                MemberNaming::Named(own_module(&Vec::new())),
            ),
            (MemberNaming::OfRoot, _) => {
                let suffix = if type_name().bare() == "List" {
                    Ident::reserved("List")
                } else {
                    type_name()
                };
                let members = if self.origin == KindOrigin::Terraform {
                    MemberNaming::OfEnvelope
                } else {
                    MemberNaming::Named(own_module(&Vec::new()))
                };
                at_root(self.kind.with_suffix(suffix.bare()), members)
            }
            (MemberNaming::View(view), _) => {
                let name = if definition == Definition::Enum {
                    "Value"
                } else {
                    view
                };
                TypeSite {
                    module: own_module(&parent.module),
                    name: Ident::kind(name),
                    members: MemberNaming::View(view),
                }
            }
            (MemberNaming::Named(module), _) => TypeSite {
                module: module.clone(),
                name: type_name(),
                members: MemberNaming::Named(own_module(module)),
            },
        }
    }
}
