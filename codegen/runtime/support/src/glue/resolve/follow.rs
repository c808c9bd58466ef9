//! References that follow their targets, for a controller that writes no spec.
//!
//! The values go into a copy of the object. [`Links`] keep them between reconciles.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lookup::{Lookup, Miss, Mode, Reach, Target};
use super::site::{ReferenceSite, Resolved, Update, sites_of};
use crate::glue::descriptor::{Descriptor, FieldReference};
use crate::glue::subject::is_being_deleted;
use crate::glue::{Cluster, Result, Unresolved, nesting, pointer_token};

/// What an object's references gave when they were last followed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Links(Vec<Link>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Link {
    /// The field, and a fingerprint of its Refs or Selector. A place in a list is no part of it.
    asked: String,
    value: Option<Value>,
    /// The other fields of `forProvider` that say where the target is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    companions: Vec<(String, Value)>,
    targets: Vec<Target>,
}

/// The result of [`follow`].
#[derive(Clone, Debug, Default)]
pub struct Followed {
    /// To be kept, and given to the next call.
    pub links: Links,
    /// The references that have never had a value.
    pub unresolved: Vec<Unresolved>,
}

impl Links {
    /// Whether the object has no reference.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The objects that are referred to.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.0.iter().flat_map(|link| &link.targets)
    }

    /// Adds the links of `other` for which there is none yet.
    pub fn fill_from(&mut self, other: Self) {
        for link in other.0 {
            if self.find(&link.asked).is_none() {
                self.0.push(link);
            }
        }
    }

    /// Takes out of a spec what [`resolve`](super::resolve) once wrote there.
    ///
    /// `was_written` says that of a JSON pointer. A user's own values stay.
    pub fn take_from(
        descriptor: &Descriptor,
        object: &mut Value,
        was_written: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut links = Self::default();
        for site in sites_of(descriptor, object)? {
            let is_written = |key: &str| was_written(&(site.holder.clone() + &pointer_token(key)));
            if !site.has_value(object) || !is_written(&site.field.json_name) {
                continue;
            }
            let targets = site.named_targets(object);
            let has_selector = site.selector(object).is_some();
            let Some(Value::Object(holder)) = object.pointer_mut(&site.holder) else {
                continue;
            };
            let value = holder.remove(&site.field.json_name);
            if let FieldReference::Direct(to) = site.link
                && has_selector
                && is_written(&to.ref_key)
            {
                holder.remove(&to.ref_key);
            }
            links.0.push(Link {
                asked: asked(&site, object),
                value,
                companions: Vec::new(),
                targets,
            });
        }
        Ok(links)
    }

    fn find(&self, asked: &str) -> Option<&Link> {
        self.0.iter().find(|link| link.asked == asked)
    }
}

/// Fills the fields of `object` that have a Ref, a Selector or an `xFrom`, from their targets as
/// they are now.
///
/// A Selector keeps its choice while that matches. Where a target is gone or has no value, and while
/// the object is being deleted, the field keeps the value that it had in `earlier`.
pub async fn follow(
    descriptor: &Descriptor,
    object: &mut Value,
    cluster: &impl Cluster,
    reach: Reach,
    earlier: &Links,
) -> Result<Followed> {
    let mut followed = Followed::default();
    for site in sites_of(descriptor, object)? {
        let asked = asked(&site, object);
        let last = earlier.find(&asked);
        let lookup = Lookup {
            cluster,
            reach,
            referrer: object,
            mode: Mode::Follow(last.map_or(&[], |link| &link.targets)),
        };
        let is_stated = site.has_value(object) && !site.is_always(object);
        let link = match last {
            _ if is_stated => link_of(asked, &site, Resolved::unchanged(&site, object)),
            Some(last) if is_being_deleted(object) && last.value.is_some() => last.clone(),
            _ => match (site.resolve(&lookup).await, last) {
                (Ok(now), Some(last)) if now.updates.is_empty() && !now.is_whole => last.clone(),
                (Ok(now), _) => link_of(asked, &site, now),
                (Err(Miss::Cluster(error)), _) => return Err(error),
                (Err(Miss::Absent(_)), Some(last)) if last.value.is_some() => last.clone(),
                (Err(Miss::Absent(reason) | Miss::Refused(reason)), _) => {
                    followed.unresolved.push(site.unresolved(reason));
                    continue;
                }
            },
        };
        if let (Some(holder), Some(value)) = (object.pointer_mut(&site.holder), &link.value) {
            nesting::set(holder, &[&site.field.json_name], value.clone());
        }
        for (key, value) in &link.companions {
            nesting::set(object, &["spec", "forProvider", key], value.clone());
        }
        followed.links.0.push(link);
    }
    Ok(followed)
}

fn asked(site: &ReferenceSite, object: &Value) -> String {
    format!("{} {}", site.field.terraform_name, site.fingerprint(object))
}

fn link_of(asked: String, site: &ReferenceSite, resolved: Resolved) -> Link {
    let mut link = Link {
        asked,
        value: None,
        companions: Vec::new(),
        targets: resolved.targets,
    };
    for Update { holder, key, value } in resolved.updates {
        if holder == site.holder && key == site.field.json_name {
            link.value = Some(value);
        } else if site.field.reference_keys().all(|own| own != key) {
            link.companions.push((key, value));
        }
    }
    link
}
