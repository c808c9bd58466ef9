//! Checking a target against what the field was seen to accept.

use super::candidate::TypeId;
use super::catalog::Catalog;
use super::target::Reading;
use super::wording::Mention;

impl Catalog<'_> {
    /// For a field that takes only one form of path: the type whose ID has that form. The `named`
    /// one stands if it has that form too, or if its own is not known.
    pub(super) fn by_accepted_path(
        &self,
        mention: &Mention,
        named: Option<Reading>,
    ) -> Option<Reading> {
        let Some(accepted) = mention.accepted_path.as_deref() else {
            return named;
        };
        let has_form = |id: TypeId| {
            self.types[id]
                .id_example
                .map(|it| shape(it) == shape(accepted))
        };
        match named {
            Some(named) if has_form(named.target) == Some(true) => {
                let is_itself = named.target == mention.owner;
                return Some(Reading {
                    doubt: named.doubt.filter(|_| is_itself),
                    ..named
                });
            }
            Some(named) if has_form(named.target).is_none() => return Some(named),
            _ => {}
        }
        // A setting of a resource has that resource's ID, and a name that goes on from its name.
        let fitting = self.by_id_shape.get(&shape(accepted))?.iter();
        let mut fitting = fitting.filter(|id| **id != mention.owner);
        let first = fitting.next()?;
        let words = &self.types[*first].words;
        let rivals = fitting.map(|id| &self.types[*id]);
        let rivals = rivals.filter(|it| !it.words.starts_with(words)).take(3);
        let rivals = Vec::from_iter(rivals.map(|it| it.terraform_type)).join(", ");
        Some(Reading {
            target: *first,
            noun: mention.noun.clone(),
            doubt: (!rivals.is_empty()).then(|| format!("It could also mean {rivals}.")),
        })
    }
}

/// The fixed segments of a path such as `/groups/G/providers/Acme.Disks/disks/D`. Those are the
/// names of collections, and namespaces.
pub(super) fn shape(path: &str) -> String {
    let segments = path.trim_start_matches('/').split('/').enumerate();
    let fixed = segments.filter(|(index, segment)| index % 2 == 0 || segment.contains('.'));
    Vec::from_iter(fixed.map(|(_, segment)| segment.to_lowercase())).join("/")
}
