//! A field of one side, with its place in its kind.

use super::structs::{AT_PROVIDER, FOR_PROVIDER};
use crate::glue::descriptor::{Field, FieldSource, Presence};
use crate::lower::managed::cel::Demand;
use crate::text::child_path;

pub struct PlacedField<'d> {
    pub field: &'d Field,
    pub terraform_path: String,
    /// Both are below the three structs.
    pub json_path: String,
    pub json_parent: String,
    /// Whether every field around it is an input.
    in_input: bool,
}

impl<'d> PlacedField<'d> {
    pub fn top(field: &'d Field) -> Self {
        Self {
            field,
            terraform_path: field.terraform_name.clone(),
            json_path: field.json_name.clone(),
            json_parent: String::new(),
            in_input: true,
        }
    }

    /// The attribute at a Terraform path.
    pub fn at(fields: &'d [Field], path: &str) -> Option<Self> {
        let named =
            |fields: &'d [Field], name| fields.iter().find(|own| own.terraform_name == name);
        let mut names = path.split('.');
        let top = Self::top(named(fields, names.next()?)?);
        names.try_fold(top, |parent, name| {
            Some(parent.member(named(parent.members(), name)?))
        })
    }

    pub fn member(&self, field: &'d Field) -> Self {
        Self {
            field,
            terraform_path: child_path(&self.terraform_path, &field.terraform_name),
            json_path: child_path(&self.json_path, &field.json_name),
            json_parent: self.json_path.clone(),
            in_input: self.is_input(),
        }
    }

    /// The members that the structs show. A secret's are inside its Secret.
    pub fn members(&self) -> &'d [Field] {
        match self.field.secret {
            Some(_) => &[],
            None => &self.field.fields,
        }
    }

    pub fn is_input(&self) -> bool {
        self.in_input && self.field.in_parameters()
    }

    /// Whether it can be sent, from the spec or from anywhere else.
    pub fn is_argument(&self) -> bool {
        self.in_input && self.field.presence != Presence::ReadOnly
    }

    pub fn is_in_a_struct(&self) -> bool {
        self.is_input() || self.field.in_observation()
    }

    /// Ignored fields, and those that the name feeds, are no part of the API.
    pub fn is_exposed(&self) -> bool {
        !matches!(
            self.field.source,
            FieldSource::Ignored | FieldSource::Name(_)
        )
    }

    /// When the controller refuses an object that does not supply it.
    pub fn demand(&self) -> Demand {
        let field = self.field;
        let is_required = field.presence == Presence::Required || field.provider_requires;
        let is_supplied = field.default.is_some() || field.source == FieldSource::Unsent;
        if !self.in_input || !is_required || is_supplied {
            Demand::Never
        } else if field.needed_by_id {
            Demand::Always
        } else {
            Demand::UnlessObserving
        }
    }

    pub fn path(&self) -> String {
        let root = if self.is_input() {
            FOR_PROVIDER
        } else {
            AT_PROVIDER
        };
        child_path(root, &self.json_path)
    }
}
