//! References that are resolved once, into the spec, as Crossplane's are.

use serde_json::Value;

use super::history::History;
use super::lookup::{Lookup, Miss, Mode, Owner, Reach};
use super::site::{Update, ValueRequest, sites_of};
use crate::glue::descriptor::Descriptor;
use crate::glue::subject::is_being_deleted;
use crate::glue::{Cluster, Error, Result, nesting};

/// What resolution did and found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    /// The spec or an annotation was changed, and should be saved.
    pub changed: bool,
    /// The targets of `parent` references.
    pub owners: Vec<Owner>,
}

/// Fills the fields of `object` that have a Ref, a Selector or an `xFrom`.
///
/// While the object is being deleted nothing is written, but owners are still reported. On
/// [`Error::Unresolved`] the other references have been filled.
pub async fn resolve(
    descriptor: &Descriptor,
    object: &mut Value,
    cluster: &impl Cluster,
    reach: Reach,
) -> Result<Resolution> {
    let sites = sites_of(descriptor, object)?;
    let mut resolution = Resolution::default();
    let mut unresolved = Vec::new();
    let (before, mut history) = (History::read(descriptor, object), History::default());
    for site in &sites {
        // Until an edited Ref gives a value, the field has that of the old one.
        let old = before.0.get(&site.path);
        history
            .0
            .extend(old.map(|old| (site.path.clone(), old.clone())));
        let was_edited = old.is_some_and(|old| *old != site.fingerprint(object));
        let lookup = Lookup {
            cluster,
            reach,
            referrer: object,
            mode: Mode::Once,
        };
        let is_due = was_edited || site.is_always(object) || !site.has_value(object);
        let resolved = match is_due && !is_being_deleted(object) {
            true => site.resolve(&lookup).await.map(|it| it.updates),
            false => Ok(Vec::new()),
        };
        let updates = match resolved {
            Ok(updates) => updates,
            Err(Miss::Cluster(error)) => return Err(error),
            Err(Miss::Absent(reason) | Miss::Refused(reason)) => {
                unresolved.push(site.unresolved(reason));
                continue;
            }
        };
        let is_current = !was_edited || !updates.is_empty();
        for Update { holder, key, value } in updates {
            if let Some(holder) = object.pointer_mut(holder) {
                resolution.changed |= holder[&key] != value;
                nesting::set(holder, &[&key], value);
            }
        }
        if is_current && site.has_value(object) {
            history
                .0
                .insert(site.path.clone(), site.fingerprint(object));
        }
        let lookup = Lookup {
            cluster,
            reach,
            referrer: object,
            mode: Mode::Once,
        };
        for request in site.requests(object) {
            if let ValueRequest::Named(to, reference) = request
                && to.parent
            {
                resolution.owners.extend(lookup.owner(to, reference).await?);
            }
        }
    }
    if history != before && !is_being_deleted(object) {
        history.write(descriptor, object);
        resolution.changed = true;
    }
    if unresolved.is_empty() {
        Ok(resolution)
    } else {
        Err(Error::Unresolved(unresolved))
    }
}
