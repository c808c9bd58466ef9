//! Which object manages which resource, so that no resource has two.
//!
//! Each claim is stored on its holder's record. The leader reads them all at its start, and is
//! then the only one to change them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use support::glue::descriptor::{Field, Variant};

use crate::cluster::{Address, Api, ApiError, uid_of};
use crate::{digest, lock};

/// Arguments that tell apart two resources with one ID, even if no mapping marks them so.
pub const LOCATORS: [&str; 6] = [
    "database",
    "location",
    "namespace",
    "project",
    "region",
    "zone",
];

/// One external resource. It holds only digests, so it can be an annotation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// Of the Terraform type and the ID.
    resource: String,
    /// Of the configuration's address, and of its spec. A match of either means one service.
    config: [String; 2],
    /// Of each locator that is known.
    location: BTreeMap<String, String>,
}

#[derive(Clone)]
pub struct Holder {
    pub address: Address,
    pub uid: String,
}

#[derive(Default)]
pub struct Claims(Mutex<Index>);

#[derive(Default)]
struct Index {
    by_resource: HashMap<String, Vec<(Holder, Claim)>>,
    resource_of: HashMap<Address, String>,
}

/// Whether a field says where a resource is.
pub fn locates(field: &Field) -> bool {
    field.secret.is_none()
        && (field.identifier || LOCATORS.contains(&field.terraform_name.as_str()))
}

impl Claim {
    /// `attributes` is the resource's state, or its plan.
    pub fn new(variant: &Variant, id: &str, config: [String; 2], attributes: &Json) -> Self {
        let mut location = BTreeMap::new();
        for field in variant.fields.iter().filter(|field| locates(field)) {
            let name = &field.terraform_name;
            if !attributes[name].is_null() {
                location.insert(name.clone(), digest::of(&attributes[name]));
            }
        }
        Self {
            resource: digest::of(&(&variant.terraform_type, id)),
            config,
            location,
        }
    }

    /// What is not known to differ is taken to be the same.
    fn overlaps(&self, other: &Self) -> bool {
        let agrees = |(name, own)| other.location.get(name).is_none_or(|theirs| theirs == own);
        std::iter::zip(&self.config, &other.config).any(|(own, theirs)| own == theirs)
            && self.location.iter().all(agrees)
    }
}

impl Holder {
    /// An object whose finalizer was taken off by hand leaves its record behind.
    pub async fn exists(&self, api: &Api) -> Result<bool, ApiError> {
        let object = api.get(&self.address).await?;
        Ok(object.is_some_and(|object| uid_of(&object) == self.uid))
    }
}

impl Claims {
    /// Gives a resource to an object, unless another has it. That one is then returned.
    pub fn take(&self, holder: &Holder, claim: &Claim) -> Option<Holder> {
        let mut index = lock(&self.0);
        let mut claims = index.by_resource.get(&claim.resource).into_iter().flatten();
        let rival = claims
            .find(|(other, theirs)| other.address != holder.address && claim.overlaps(theirs));
        let rival = rival.map(|(other, _)| other.clone());
        if rival.is_none() {
            index.insert(holder, claim);
        }
        rival
    }

    /// Notes a claim that needs no check, since the object made the resource or had it before.
    pub fn keep(&self, holder: &Holder, claim: &Claim) {
        lock(&self.0).insert(holder, claim);
    }

    /// Releases a claim, unless a new object of the same name has it by now.
    pub fn evict(&self, holder: &Holder) {
        let mut index = lock(&self.0);
        let claims = index
            .resource_of
            .get(&holder.address)
            .and_then(|it| index.by_resource.get(it));
        if claims
            .into_iter()
            .flatten()
            .any(|(other, _)| other.uid == holder.uid)
        {
            index.remove(&holder.address);
        }
    }

    pub fn release(&self, address: &Address) {
        lock(&self.0).remove(address);
    }
}

impl Index {
    fn insert(&mut self, holder: &Holder, claim: &Claim) {
        self.remove(&holder.address);
        let resource = &claim.resource;
        self.resource_of
            .insert(holder.address.clone(), resource.clone());
        let claims = self.by_resource.entry(resource.clone()).or_default();
        claims.reserve_exact(1);
        claims.push((holder.clone(), claim.clone()));
    }

    fn remove(&mut self, address: &Address) {
        if let Some(resource) = self.resource_of.remove(address)
            && let Some(claims) = self.by_resource.get_mut(&resource)
        {
            claims.retain(|(holder, _)| holder.address != *address);
            if claims.is_empty() {
                self.by_resource.remove(&resource);
            }
        }
    }
}
