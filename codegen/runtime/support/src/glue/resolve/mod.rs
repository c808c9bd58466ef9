//! Reference resolution, with Crossplane's policies.
//!
//! Each entry is judged alone, and a miss never removes what the user wrote.

mod history;
mod lookup;
mod policy;
mod site;

use serde_json::Value;

use super::descriptor::{Descriptor, FieldReference, Gvk};
use super::nesting::{self, FOR_PROVIDER, INIT_PROVIDER};
use super::subject::is_being_deleted;
use super::{Cluster, Error, Result};
use history::History;
use lookup::{Lookup, Miss};
pub(super) use policy::{is_binding, is_optional};
use site::{Update, ValueRequest, find_sites};

/// Which namespaces a Ref or Selector may name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// Only the object's own.
    #[default]
    OwnNamespace,
    /// Any that the controller can read.
    AnyNamespace,
}

/// What resolution did and found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resolution {
    /// The spec or an annotation was changed, and should be saved.
    pub changed: bool,
    /// The targets of `parent` references.
    pub owners: Vec<Owner>,
}

/// An object whose deletion also deletes the referring resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// Its kind.
    pub kind: Gvk,
    /// The namespace in which it was sought.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
    /// It no longer exists.
    pub gone: bool,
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
    let fields = &descriptor.variant_of(object)?.fields;
    let mut sites = Vec::new();
    find_sites(
        fields,
        &object["spec"]["forProvider"],
        &FOR_PROVIDER,
        &mut sites,
    );
    find_sites(
        fields,
        &object["spec"]["initProvider"],
        &INIT_PROVIDER,
        &mut sites,
    );
    // A literal's template may read the fields that the other references fill.
    sites.sort_by_key(|site| matches!(site.link, FieldReference::OneOf { .. }));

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
        };
        let updates = match site.updates(&lookup, was_edited).await {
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
