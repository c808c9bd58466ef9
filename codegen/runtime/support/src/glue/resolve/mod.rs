//! Reference resolution, with Crossplane's policies.
//!
//! Each entry is judged alone, and a miss never removes what the user wrote.

mod lookup;

use serde_json::Value;

use super::descriptor::{Descriptor, Field, FieldReference, Gvk, Literal, ReferenceTarget};
use super::nesting::{self, FOR_PROVIDER, INIT_PROVIDER, Path, each_leaf, member};
use super::subject::is_being_deleted;
use super::value_expr::Context;
use super::{Cluster, Error, Problem, Result, Unresolved, scalar};
use lookup::{Found, Lookup, Miss};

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
        if let Some(holder) = object.pointer_mut(&site.holder) {
            for (key, value) in updates {
                resolution.changed |= holder[key] != value;
                nesting::set(holder, &[key], value);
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

/// Whether a Ref, a Selector, an `xFrom` or a list of them must yield a value.
pub(super) fn is_binding(link: &Value) -> bool {
    match link {
        Value::Array(items) => items.iter().any(is_binding),
        Value::Object(members) => !is_optional(link) && !members.values().any(is_optional),
        _ => false,
    }
}

pub(super) fn is_optional(link: &Value) -> bool {
    link["policy"]["resolution"] == "Optional"
}

fn is_always(link: &Value) -> bool {
    link["policy"]["resolve"] == "Always"
}

/// One linked field of one object in the spec.
struct ReferenceSite<'d> {
    field: &'d Field,
    link: &'d FieldReference,
    /// The JSON pointer of the object that holds the field.
    holder: String,
    path: String,
}

/// One source of values that the user wrote.
enum ValueRequest<'a> {
    Named(&'a ReferenceTarget, &'a Value),
    Selected(&'a ReferenceTarget, &'a Value),
    Literal(&'a Literal, &'a Value),
}

fn find_sites<'d>(
    fields: &'d [Field],
    object: &Value,
    path: &Path,
    sites: &mut Vec<ReferenceSite<'d>>,
) {
    for field in fields.iter().filter(|field| field.secret.is_none()) {
        let inner = path.member(&field.json_name);
        if let Some(link) = field.reference.as_deref()
            && field
                .reference_keys()
                .any(|key| member(object, key).is_some())
        {
            sites.push(ReferenceSite {
                field,
                link,
                holder: path.pointer(),
                path: inner.to_string(),
            });
        }
        if let Some(value) = member(object, &field.json_name).filter(|_| field.leaf.is_object()) {
            // Validation reports a collection of the wrong kind.
            each_leaf(&field.layers, value, &inner, &mut |item, path| {
                find_sites(&field.fields, item, path, sites)
            })
            .ok();
        }
    }
}

impl<'d> ReferenceSite<'d> {
    fn holder<'a>(&self, object: &'a Value) -> &'a Value {
        object.pointer(&self.holder).unwrap_or(&Value::Null)
    }

    /// The Selector beside a direct Ref.
    fn selector<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        let FieldReference::Direct(to) = self.link else {
            return None;
        };
        member(self.holder(object), &to.selector_key)
    }

    /// A stored Ref beats its Selector, unless the Selector is to be resolved always.
    fn requests<'a>(&self, object: &'a Value) -> Vec<ValueRequest<'a>>
    where
        'd: 'a,
    {
        let entries = |key: &str| match member(self.holder(object), key) {
            Some(Value::Array(items)) => items.as_slice(),
            Some(entry) => std::slice::from_ref(entry),
            None => &[],
        };
        match self.link {
            FieldReference::Direct(to) => match (entries(&to.ref_key), self.selector(object)) {
                (refs, Some(selector)) if refs.is_empty() || is_always(selector) => {
                    vec![ValueRequest::Selected(to, selector)]
                }
                (refs, _) => refs
                    .iter()
                    .map(|reference| ValueRequest::Named(to, reference))
                    .collect(),
            },
            FieldReference::OneOf {
                key,
                targets,
                literals,
            } => {
                let request = |choice: &'a Value| {
                    let named = |to: &'a ReferenceTarget| {
                        member(choice, &to.ref_key).map(|r| ValueRequest::Named(to, r))
                    };
                    let selected = |to: &'a ReferenceTarget| {
                        member(choice, &to.selector_key).map(|s| ValueRequest::Selected(to, s))
                    };
                    let literal = |literal: &'a Literal| {
                        member(choice, &literal.key).map(|v| ValueRequest::Literal(literal, v))
                    };
                    targets
                        .iter()
                        .find_map(|to| named(to).or_else(|| selected(to)))
                        .or_else(|| literals.iter().find_map(literal))
                };
                entries(key).iter().filter_map(request).collect()
            }
        }
    }

    /// The members to write into the holder.
    async fn updates(
        &self,
        lookup: &Lookup<'_, impl Cluster>,
    ) -> Result<Vec<(&'d str, Value)>, Miss> {
        let object = lookup.referrer;
        let requests = self.requests(object);
        let selector = self.selector(object);
        let asks_always = |request: &ValueRequest| match request {
            ValueRequest::Named(_, link) | ValueRequest::Selected(_, link) => {
                is_always(selector.unwrap_or(link))
            }
            ValueRequest::Literal(..) => false,
        };
        // Literals have no policy, and an edit to one must take effect.
        let always = requests.iter().any(asks_always)
            || requests
                .iter()
                .all(|r| matches!(r, ValueRequest::Literal(..)));
        if is_being_deleted(object)
            || !always && scalar::is_filled(&self.holder(object)[&self.field.json_name])
        {
            return Ok(Vec::new());
        }

        let (mut values, mut chosen) = (Vec::new(), Vec::new());
        for request in &requests {
            let (found, link) = match *request {
                ValueRequest::Named(to, reference) => (
                    lookup.named(to, reference).await.map(|found| vec![found]),
                    reference,
                ),
                ValueRequest::Selected(to, selector) => (
                    lookup.selected(to, selector, !self.field.is_single()).await,
                    selector,
                ),
                ValueRequest::Literal(literal, value) => {
                    values.push(self.literal(literal, value, lookup).await?);
                    continue;
                }
            };
            // A Ref that a Selector stored has no policy of its own.
            let policy_holder = selector
                .filter(|_| link["policy"].is_null())
                .unwrap_or(link);
            match found {
                Err(Miss::Absent(_)) if is_optional(policy_holder) => {}
                found => {
                    for Found { text, reference } in found? {
                        values.push(self.converted(&text.into())?);
                        chosen.extend(
                            matches!(request, ValueRequest::Selected(..)).then_some(reference),
                        );
                    }
                }
            }
        }
        let mut updates = Vec::from_iter(
            self.shaped(values)
                .map(|value| (self.field.json_name.as_str(), value)),
        );
        if let FieldReference::Direct(to) = self.link {
            updates.extend(self.shaped(chosen).map(|refs| (to.ref_key.as_str(), refs)));
        }
        Ok(updates)
    }

    async fn literal(
        &self,
        literal: &Literal,
        value: &Value,
        lookup: &Lookup<'_, impl Cluster>,
    ) -> Result<Value, Miss> {
        match &literal.value {
            _ if literal.leaf.is_object() => Ok(value.clone()),
            None => self.converted(value),
            Some(recipe) => {
                let namespace = lookup.namespace_for(recipe, lookup.referrer).await?;
                let context = Context {
                    given: value,
                    ..Context::new(lookup.referrer, &namespace)
                };
                self.converted(&lookup::text_of(recipe, context, &literal.key)?.into())
            }
        }
    }

    fn converted(&self, value: &Value) -> Result<Value, Miss> {
        let wrong_type =
            || Miss::Refused("the value that was found does not have the field's type".into());
        scalar::convert(value, self.field.leaf).ok_or_else(wrong_type)
    }

    /// One value or a list, as the field is. Nothing if there are no values.
    fn shaped(&self, values: Vec<Value>) -> Option<Value> {
        if self.field.is_single() || values.is_empty() {
            return values.into_iter().next();
        }
        let is_set = self.field.layers == [super::descriptor::Layer::Set];
        let is_repeat = |index: usize| is_set && values[..index].contains(&values[index]);
        Some(
            (0..values.len())
                .filter(|index| !is_repeat(*index))
                .map(|index| values[index].clone())
                .collect(),
        )
    }

    fn unresolved(&self, reason: String) -> Unresolved {
        Unresolved {
            problem: Problem::new(&self.path, format!("is not resolved: {reason}")),
            holder: self.holder.clone(),
            key: self.field.json_name.clone(),
            is_list: !self.field.is_single(),
        }
    }
}
