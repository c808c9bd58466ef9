//! Whether the external name stands for something else in the next version, and where that is.

use super::pairing::{FieldPair, field_at};
use super::slot::Slot;
use crate::glue::Descriptor;
use crate::glue::conversion::NameMove;
use crate::glue::descriptor::{Field, FieldSource, Identity, Naming};

/// A version's descriptor, and the united fields that the pairs are made of.
pub type NamedVersion<'a> = (&'a Descriptor, &'a [Field]);

/// What a version's external name stands for.
struct Meaning<'a> {
    identity: &'a Identity,
    field: Option<&'a Field>,
}

/// A field of both versions: the older one's end, and the newer one's.
type SharedField<'a> = [(&'a Field, Vec<String>); 2];

pub fn name_move(
    pairs: &[FieldPair],
    older: NamedVersion,
    newer: NamedVersion,
) -> Option<NameMove> {
    let (old, new) = (Meaning::of(older)?, Meaning::of(newer)?);
    // Between two names that the provider assigns, the saved state keeps the resource.
    if old.is_only_observed() && new.is_only_observed() {
        return None;
    }
    let mut shared = Vec::new();
    collect_shared(pairs, [&[], &[]], &mut shared);
    let of_old = shared.iter().find(|[(field, _), _]| old.is_of(field));
    let of_new = shared.iter().find(|[_, (field, _)]| new.is_of(field));
    let is_same_field = match of_old {
        Some([_, (field, _)]) => new.is_of(field),
        None => old.identity.field == new.identity.field,
    };
    let is_same = is_same_field
        && old.identity.template == new.identity.template
        && old.feeds_its_field() == new.feeds_its_field();
    (!is_same).then(|| NameMove {
        in_older: of_new.map_or(Vec::new(), |[(_, path), _]| path.clone()),
        in_newer: of_old.map_or(Vec::new(), |[_, (_, path)]| path.clone()),
    })
}

impl<'a> Meaning<'a> {
    /// `None` if the variants disagree, which leaves no one field to move.
    fn of((descriptor, fields): NamedVersion<'a>) -> Option<Self> {
        let mut identities = descriptor.variants.iter().map(|variant| &variant.identity);
        let identity = identities.next()?;
        identities
            .all(|own| own.field == identity.field)
            .then(|| Self {
                identity,
                field: field_at(fields, &identity.field),
            })
    }

    fn is_of(&self, field: &Field) -> bool {
        self.field.is_some_and(|own| std::ptr::eq(own, field))
    }

    fn feeds_its_field(&self) -> bool {
        self.field
            .is_some_and(|field| matches!(field.source, FieldSource::Name(_)))
    }

    fn is_only_observed(&self) -> bool {
        self.identity.naming == Naming::Provider && !self.feeds_its_field()
    }
}

/// The plain fields that both versions have outside all lists and maps, with their JSON paths.
fn collect_shared<'f>(
    pairs: &[FieldPair<'f>],
    parents: [&[String]; 2],
    shared: &mut Vec<SharedField<'f>>,
) {
    let is_plain =
        |slot: &Slot| slot.is_typed() && slot.field.is_single() && slot.field.secret.is_none();
    for pair in pairs {
        if let (Some(older), Some(newer)) = (&pair.older, &pair.newer)
            && is_plain(older)
            && is_plain(newer)
        {
            let old_path = [parents[0], &older.path()].concat();
            let new_path = [parents[1], &newer.path()].concat();
            collect_shared(&pair.members, [&old_path, &new_path], shared);
            shared.push([(older.field, old_path), (newer.field, new_path)]);
        }
    }
}
