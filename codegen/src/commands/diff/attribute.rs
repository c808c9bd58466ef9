//! What happened to one attribute, from its descriptors and from what the schemas show.
//!
//! One change may stand for others only if it needs acceptance itself: a safe one hides nothing.

use super::change::{Change, ChangeList, drop_rewording};
use super::class::Class;
use super::edit::{Addition, Edit, Enforcer};
use super::placed::PlacedField;
use super::schema::{self, Finding};
use super::shape::ValueShape;
use super::{field, hints, unshown};
use crate::lower::managed::cel::Demand;

pub struct AttributePair<'a> {
    pub before: Option<&'a PlacedField<'a>>,
    pub after: Option<&'a PlacedField<'a>>,
    /// Conversion follows a rename, which then explains nothing else.
    pub is_across_versions: bool,
    /// The findings at the attribute's own keys.
    pub own: Vec<&'a Finding<'a>>,
    /// The findings at its Ref, Selector or `xFrom`.
    pub of_references: Vec<&'a Finding<'a>>,
}

pub struct Verdict {
    pub changes: Vec<Change>,
    /// The changes also stand for whatever happened to the attribute's members.
    pub covers_members: bool,
}

impl AttributePair<'_> {
    pub fn judge(&self) -> Verdict {
        let before = self.before.filter(|side| side.is_exposed());
        let after = self.after.filter(|side| side.is_exposed());
        let mut changes = match (before, after) {
            (None, None) => match (self.before, self.after) {
                (Some(old), Some(new)) => unshown::constraints(old.field, new.field, &new.path()),
                _ => Vec::new(),
            },
            (Some(before), None) => self.removed(before),
            (None, Some(after)) => self.added(after),
            (Some(before), Some(after)) => match self.reshaped(before, after) {
                Some(change) => vec![change],
                None => {
                    return Verdict {
                        changes: self.kept(before, after),
                        covers_members: false,
                    };
                }
            },
        };
        changes.extend(unshown::fixed_values(self.before, self.after));
        Verdict {
            changes,
            covers_members: true,
        }
    }

    /// The worst finding of one sort.
    fn finding(&self, is_wanted: impl Fn(&Edit) -> bool) -> Option<&Finding<'_>> {
        let wanted = self.own.iter().filter(|own| is_wanted(&own.change.edit));
        wanted.min_by_key(|own| own.change.class).copied()
    }

    fn removal(&self) -> Option<&Finding<'_>> {
        self.finding(|edit| *edit == Edit::FieldRemoved)
    }

    fn addition(&self) -> Option<&Finding<'_>> {
        self.finding(|edit| matches!(edit, Edit::FieldAdded { .. }))
    }

    fn removed(&self, before: &PlacedField) -> Vec<Change> {
        if let Some(removal) = self.removal() {
            // A mapping that still has the field took it out of the API on purpose.
            let hint = match self.after {
                Some(_) => None,
                None => Some(hints::keep_removed(before, removal.old)),
            };
            return vec![removal.change.clone().with_hint(hint)];
        }
        // Another variant, or another attribute, keeps the name in the schema.
        let mut changes = schema::distinct(&self.own);
        if before.is_in_a_struct() {
            changes.push(Change::at(
                &before.path(),
                Class::Behaviour,
                Edit::FieldWithdrawn,
            ));
        }
        changes
    }

    fn added(&self, after: &PlacedField) -> Vec<Change> {
        let addition = self.addition();
        let imposed = field::imposed_on_stored_objects(after).or_else(|| {
            let how = Addition::Required(Enforcer::Controller);
            (after.demand() > Demand::Never).then_some(how)
        });
        let mut change = match (addition, imposed) {
            (Some(found), _) if found.change.class.needs_acceptance() => found.change.clone(),
            (_, Some(how)) => Change::at(&after.path(), Class::Behaviour, Edit::FieldAdded { how }),
            (Some(found), None) => found.change.clone(),
            (None, None) => return schema::distinct(&self.own),
        };
        let schema = addition.and_then(|found| found.new);
        if let Some(schema) = schema.filter(|schema| ValueShape::of(schema).is_text()) {
            change.hint = hints::mark_secret(after, schema.description.as_deref());
            change.may_refer =
                after.is_input() && after.field.reference.is_none() && change.hint.is_none();
        }
        vec![change]
    }

    /// A change that needs acceptance, and explains all else that happened to the attribute.
    fn reshaped(&self, before: &PlacedField, after: &PlacedField) -> Option<Change> {
        let removal = self.removal();
        let old_path = || removal.map_or_else(|| before.path(), |own| own.change.path.clone());
        match (before.field.secret, after.field.secret) {
            (None, Some(_)) => {
                return Some(Change::at(&old_path(), Class::Breaking, Edit::BecameSecret));
            }
            (Some(_), None) => {
                let change = Change::at(&after.path(), Class::Behaviour, Edit::NoLongerSecret);
                return Some(change.with_hint(Some(hints::keep_secret(after))));
            }
            _ => {}
        }
        if before.field.json_name != after.field.json_name
            && before.is_in_a_struct()
            && !self.is_across_versions
        {
            let to = after.field.json_name.clone();
            let hint = hints::keep_name(&after.terraform_path, hints::plain_name(before.field));
            let change = Change::at(&old_path(), Class::Breaking, Edit::FieldRenamed { to });
            return Some(change.with_hint(Some(hint)));
        }
        if let Some(retyped) = self.finding(|edit| matches!(edit, Edit::Retyped { .. }))
            && retyped.change.class.needs_acceptance()
        {
            let hint = hints::keep_type(retyped, after);
            return Some(retyped.change.clone().with_hint(hint));
        }
        let path = &removal?.change.path;
        Some(Change::at(path, Class::Breaking, Edit::FieldWithdrawn))
    }

    fn kept(&self, before: &PlacedField, after: &PlacedField) -> Vec<Change> {
        if self.own.is_empty() && self.of_references.is_empty() && before.field == after.field {
            return Vec::new();
        }
        let path = after.path();
        let mut list = ChangeList::at(&path);
        list.changes = schema::distinct(&self.own);
        for change in &mut list.changes {
            if let Edit::FieldAdded { how } = &mut change.edit
                && *how == Addition::Optional
            {
                *how = Addition::ToAnotherStruct;
            }
        }
        // Ref keys that come with a field's entry into a struct are no change of their own.
        if self.addition().is_none() || before.is_input() {
            self.compare_reference_keys(&mut list);
        }
        compare_need(before, after, &mut list);

        let of_descriptor = field::compare(before, after, &path);
        // Gaining a fallback, or being kept as deprecated, also lifts the field's rule.
        if of_descriptor.iter().any(|own| own.class.needs_acceptance()) {
            list.changes
                .retain(|own| own.edit != Edit::NoLongerRequired);
        }
        if self
            .own
            .iter()
            .all(|own| own.change.class == Class::Documentation)
            && !self.is_across_versions
        {
            list.changes
                .extend(unshown::constraints(before.field, after.field, &path));
        }
        list.changes.extend(of_descriptor);
        drop_rewording(&mut list.changes);
        list.changes
    }

    fn compare_reference_keys(&self, list: &mut ChangeList) {
        let keys_of = |is_wanted: fn(&Change) -> bool| {
            let changes = self.of_references.iter().map(|finding| &finding.change);
            let mut keys: Vec<String> = changes
                .filter(|change| is_wanted(change))
                .filter_map(|change| change.path.rsplit('.').next())
                .map(String::from)
                .collect();
            keys.sort_unstable();
            keys.dedup();
            keys
        };
        let lost = keys_of(|change| change.class.needs_acceptance());
        let gained = keys_of(|change| matches!(change.edit, Edit::FieldAdded { .. }));
        if !lost.is_empty() {
            list.add(Class::Breaking, Edit::ReferenceKeysLost { keys: lost });
        } else if !gained.is_empty() {
            list.add(Class::Safe, Edit::ReferenceKeysAdded { keys: gained });
        }
    }
}

/// Inside lists and maps, and for values from metadata, only the controller can require a field.
fn compare_need(before: &PlacedField, after: &PlacedField, list: &mut ChangeList) {
    let is_told = list.changes.iter().any(|change| {
        matches!(
            change.edit,
            Edit::NowRequired { .. }
                | Edit::FieldAdded {
                    how: Addition::Required(_)
                }
        )
    });
    if after.demand() > before.demand() && !is_told {
        let by = Enforcer::Controller;
        list.add(Class::Behaviour, Edit::NowRequired { by });
    }
    let is_told = list
        .changes
        .iter()
        .any(|own| own.edit == Edit::NoLongerRequired);
    if before.demand() > Demand::Never && after.demand() == Demand::Never && !is_told {
        list.add(Class::Safe, Edit::NoLongerRequired);
    }
}
