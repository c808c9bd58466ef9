//! Reference resolution, with Crossplane's policies.
//!
//! Each entry is judged alone, and a miss never removes what the user wrote.

mod lookup;
mod policy;
mod site;

use serde_json::Value;

use super::descriptor::{Descriptor, FieldReference, Gvk};
use super::nesting::{self, FOR_PROVIDER, INIT_PROVIDER};
use super::{Cluster, Error, Result};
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
    /// The spec was changed and should be saved.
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
    for site in &sites {
        let lookup = Lookup {
            cluster,
            reach,
            referrer: object,
        };
        let updates = match site.updates(&lookup).await {
            Ok(updates) => updates,
            Err(Miss::Cluster(error)) => return Err(error),
            Err(Miss::Absent(reason) | Miss::Refused(reason)) => {
                unresolved.push(site.unresolved(reason));
                continue;
            }
        };
        for Update { holder, key, value } in updates {
            if let Some(holder) = object.pointer_mut(holder) {
                resolution.changed |= holder[&key] != value;
                nesting::set(holder, &[&key], value);
            }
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
    if unresolved.is_empty() {
        Ok(resolution)
    } else {
        Err(Error::Unresolved(unresolved))
    }
}
