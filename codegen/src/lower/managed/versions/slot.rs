//! A field as one version writes it, which inside free-form JSON is as Terraform does.

use crate::glue::descriptor::{Field, FieldReference, Layer, Leaf, SecretForm};

/// A collection that a version's JSON shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    List,
    Map,
}

#[derive(Clone, Copy)]
pub enum Spelling<'f> {
    Typed,
    /// A free-form field that stands for this typed field of the other version.
    FreeForm(&'f Field),
    /// A member of such a value. The slot's field is the other version's.
    InFreeForm,
}

#[derive(Clone)]
pub struct Slot<'f> {
    pub field: &'f Field,
    pub spelling: Spelling<'f>,
    /// For a moved field, the JSON names of the objects between it and the place of its pairing.
    pub parents: Vec<&'f str>,
}

impl<'f> Slot<'f> {
    pub fn new(field: &'f Field, spelling: Spelling<'f>) -> Self {
        Self {
            field,
            spelling,
            parents: Vec::new(),
        }
    }

    pub fn is_typed(&self) -> bool {
        matches!(self.spelling, Spelling::Typed)
    }

    /// The field that gives the value's shape.
    pub fn shape(&self) -> &'f Field {
        match self.spelling {
            Spelling::FreeForm(typed) => typed,
            Spelling::Typed | Spelling::InFreeForm => self.field,
        }
    }

    pub fn path(&self) -> Vec<String> {
        self.path_to(match self.spelling {
            Spelling::InFreeForm => &self.field.terraform_name,
            Spelling::Typed | Spelling::FreeForm(_) => &self.field.json_name,
        })
    }

    /// The path of a key beside the field.
    pub fn path_to(&self, key: &str) -> Vec<String> {
        let keys = self.parents.iter().copied().chain([key]);
        keys.map(String::from).collect()
    }

    pub fn collections(&self) -> Vec<Collection> {
        let shown = |layer: &Layer| match (layer, self.is_typed()) {
            (Layer::SingletonList | Layer::SingletonSet, true) | (Layer::Wrapper, false) => None,
            (Layer::Map, _) => Some(Collection::Map),
            _ => Some(Collection::List),
        };
        self.shape().layers.iter().filter_map(shown).collect()
    }

    pub fn leaf(&self) -> Leaf {
        let shape = self.shape();
        match shape.sent_as {
            Some(leaf) if !self.is_typed() => leaf,
            _ => shape.leaf,
        }
    }

    pub fn secret_form(&self) -> Option<SecretForm> {
        let is_secret = self.is_typed() && self.field.secret.is_some();
        is_secret.then(|| self.field.secret_form())
    }

    pub fn reference(&self) -> Option<&'f FieldReference> {
        self.field.reference.as_deref().filter(|_| self.is_typed())
    }

    /// Whether it has members that its version's JSON shows.
    pub fn has_members(&self) -> bool {
        self.leaf().is_object() && self.secret_form().is_none()
    }
}
