//! The arguments that name a resource.

use serde_json::Value as Json;
use support::glue::ValueExpr;
use support::glue::descriptor::{Field, FieldSource, Leaf, Naming, Presence, Variant};

use crate::claims::locates;

/// The name that a user gave a resource.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub variant: &'static Variant,
    pub field: &'static Field,
    /// What the name is unique within.
    pub parent: Option<&'static Field>,
    /// The resource's state, or its plan.
    pub attributes: &'a Json,
}

impl<'a> Name<'a> {
    /// `None` if no argument is a name, or if two resources may have one name.
    pub fn of(variant: &'static Variant, attributes: &'a Json) -> Option<Self> {
        if has_assigned_part(variant) {
            return None;
        }
        let mut names = name_fields(variant).into_iter();
        let field = names.find(|it| text_of(attributes, it).is_some())?;
        let others = texts(variant).filter(|it| {
            it.terraform_name != field.terraform_name && text_of(attributes, it).is_some()
        });
        let ranked = others.filter_map(|it| Some((rank_as_parent(variant, it)?, it)));
        Some(Self {
            variant,
            field,
            parent: ranked.min_by_key(|(rank, _)| *rank).map(|(_, it)| it),
            attributes,
        })
    }

    pub fn text(&self, field: &Field) -> Option<&'a str> {
        text_of(self.attributes, field)
    }

    /// The arguments that an ID may hold, with the name first.
    pub fn parts(&self) -> impl Iterator<Item = &'static Field> {
        let may_be_part = |it: &&Field| locates(it) || is_fixed(it);
        let others = texts(self.variant).filter(may_be_part);
        [self.field].into_iter().chain(self.parent).chain(others)
    }

    /// Its ID then has more than the name.
    pub fn needs_parent(&self) -> bool {
        self.parent
            .is_some_and(|it| it.presence == Presence::Required && it.reference.is_some())
    }

    /// Whether a state has this name, in the same parent and location.
    pub fn is_in(&self, state: &Json) -> bool {
        let locators = self.variant.fields.iter().filter(|it| locates(it));
        text_of(state, self.field) == self.text(self.field)
            && locators.chain(self.parent).all(|it| self.agrees(it, state))
    }

    /// Whether a state also has each text that can never change, as a record's type.
    pub fn is_wholly_in(&self, state: &Json) -> bool {
        let mut fixed = texts(self.variant).filter(|it| it.immutable.is_some());
        fixed.all(|it| self.agrees(it, state))
    }

    fn agrees(&self, field: &Field, state: &Json) -> bool {
        let [own, theirs] = [self.attributes, state].map(|it| &it[&field.terraform_name]);
        own == theirs || own.is_null() || theirs.is_null()
    }

    /// Stands for the ID until that is known.
    pub fn key(&self) -> String {
        let fields = self.parent.into_iter().chain([self.field]);
        let texts: Vec<_> = fields.filter_map(|it| self.text(it)).collect();
        texts.join("/")
    }
}

/// The last word of a type's name.
pub fn noun(variant: &Variant) -> &str {
    let mut words = variant.terraform_type.rsplit('_');
    words.next().unwrap_or_default()
}

fn text_of<'a>(attributes: &'a Json, field: &Field) -> Option<&'a str> {
    let text = attributes[&field.terraform_name].as_str();
    text.filter(|it| !it.is_empty())
}

fn texts(variant: &'static Variant) -> impl Iterator<Item = &'static Field> {
    variant.fields.iter().filter(|field| {
        field.source == FieldSource::Spec
            && field.presence != Presence::ReadOnly
            && field.leaf == Leaf::String
            && field.layers.is_empty()
            && field.secret.is_none()
    })
}

/// Whether the mapping's `idTemplate` has a part that the service makes up.
fn has_assigned_part(variant: &Variant) -> bool {
    let identity = &variant.identity;
    matches!(&identity.import_id, ValueExpr::Expand(template, _)
        if identity.naming == Naming::Provider && template.placeholders().contains(&identity.field.as_str()))
}

fn is_fixed(field: &Field) -> bool {
    field.immutable.is_some() || field.presence == Presence::Required
}

/// The likeliest first.
fn name_fields(variant: &'static Variant) -> Vec<&'static Field> {
    let noun = noun(variant);
    let field =
        |name: &str| texts(variant).find(|it| it.terraform_name == name && it.reference.is_none());
    let own_id = format!("{noun}_id");
    let names = [
        "name",
        &format!("{noun}_name"),
        &format!("{noun}name"),
        &own_id,
        "bucket",
    ];
    let mut fields: Vec<_> = names.into_iter().filter_map(field).collect();
    fields.extend(field(noun).filter(|it| it.immutable.is_some()));
    // A path names a thing only where nothing else does: beside an ID, it is that of a collection.
    if variant.fields.iter().all(|it| it.terraform_name != own_id) {
        fields.extend(field("path"));
    }
    fields
}

/// Lower is likelier. A type is often named after its parent, as `x_backend_role` is.
fn rank_as_parent(variant: &Variant, field: &Field) -> Option<u8> {
    let name = field.terraform_name.as_str();
    if variant.terraform_type.contains(&format!("_{name}_")) {
        Some(0)
    } else if field.reference.is_some() && field.presence == Presence::Required {
        Some(1)
    } else if name == "database" || field.reference.is_some() && field.immutable.is_some() {
        Some(2)
    } else {
        (field.presence == Presence::Required && field.immutable.is_some()).then_some(3)
    }
}
