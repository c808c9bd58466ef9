//! One field's Ref, Selector or `xFrom`: what it asks for, and what is written once that is found.

use serde_json::{Value, json};

use super::lookup::{Lookup, Miss, Target, namespace_named_by, text_of};
use super::policy::{is_always, is_optional};
use crate::glue::descriptor::{Descriptor, Field, FieldReference, Layer, Literal, ReferenceTarget};
use crate::glue::nesting::{FOR_PROVIDER, INIT_PROVIDER, Path, each_leaf, member};
use crate::glue::subject::namespace_of;
use crate::glue::value_expr::Context;
use crate::glue::{Cluster, Problem, Result, Unresolved, scalar};

/// One field with a reference, in one object in the spec.
pub(super) struct ReferenceSite<'d> {
    pub field: &'d Field,
    pub link: &'d FieldReference,
    /// The JSON pointer of the object that holds the field.
    pub holder: String,
    pub path: String,
}

/// A member to write into the object at a JSON pointer.
pub(super) struct Update<'s> {
    pub holder: &'s str,
    pub key: String,
    pub value: Value,
}

/// What a site's targets gave.
pub(super) struct Resolved<'s> {
    pub updates: Vec<Update<'s>>,
    pub targets: Vec<Target>,
    /// No optional entry was passed over.
    pub is_whole: bool,
}

impl Resolved<'_> {
    /// For a field that keeps the value that its user gave it.
    pub fn unchanged(site: &ReferenceSite, object: &Value) -> Self {
        Self {
            updates: Vec::new(),
            targets: site.named_targets(object),
            is_whole: true,
        }
    }
}

/// One source of values that the user wrote.
pub(super) enum ValueRequest<'a> {
    Named(&'a ReferenceTarget, &'a Value),
    Selected(&'a ReferenceTarget, &'a Value),
    Literal(&'a Literal, &'a Value),
}

/// In the order in which they are resolved.
pub(super) fn sites_of<'d>(
    descriptor: &'d Descriptor,
    object: &Value,
) -> Result<Vec<ReferenceSite<'d>>> {
    let (fields, spec) = (&descriptor.variant_of(object)?.fields, &object["spec"]);
    let mut sites = Vec::new();
    find_sites(fields, &spec["forProvider"], &FOR_PROVIDER, &mut sites);
    find_sites(fields, &spec["initProvider"], &INIT_PROVIDER, &mut sites);
    // A literal's template may read the fields that the other references fill.
    sites.sort_by_key(|site| matches!(site.link, FieldReference::OneOf { .. }));
    Ok(sites)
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
    pub fn selector<'a>(&self, object: &'a Value) -> Option<&'a Value> {
        let FieldReference::Direct(to) = self.link else {
            return None;
        };
        member(self.holder(object), &to.selector_key)
    }

    /// A stored Ref beats its Selector, unless the Selector is to be resolved always.
    pub fn requests<'a>(&self, object: &'a Value) -> Vec<ValueRequest<'a>>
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

    pub fn has_value(&self, object: &Value) -> bool {
        scalar::is_filled(&self.holder(object)[&self.field.json_name])
    }

    /// Stands for what is asked for. A policy is no part of that.
    pub fn fingerprint(&self, object: &Value) -> String {
        let part = |request: &ValueRequest| match request {
            ValueRequest::Named(to, link) => json!([to.ref_key, link["namespace"], link["name"]]),
            ValueRequest::Selected(to, link) => {
                json!([to.selector_key, link["namespace"], link["matchLabels"]])
            }
            ValueRequest::Literal(literal, value) => json!([literal.key, value]),
        };
        let mut parts: Value = self.requests(object).iter().map(part).collect();
        parts.sort_all_objects();
        super::history::fingerprint(&parts.to_string())
    }

    /// The targets that Refs name, whether or not they exist.
    pub fn named_targets(&self, object: &Value) -> Vec<Target> {
        let target = |request| match request {
            ValueRequest::Named(to, link) => Some(Target {
                kind: to.target.clone(),
                namespace: namespace_named_by(link)
                    .or(namespace_of(object))
                    .map(String::from),
                name: link["name"].as_str()?.into(),
                parent: to.parent,
            }),
            ValueRequest::Selected(..) | ValueRequest::Literal(..) => None,
        };
        self.requests(object)
            .into_iter()
            .filter_map(target)
            .collect()
    }

    /// Whether the reference beats a value that the field has.
    pub fn is_always(&self, object: &Value) -> bool {
        let (requests, selector) = (self.requests(object), self.selector(object));
        let asks_always = |request: &ValueRequest| match request {
            ValueRequest::Named(_, link) | ValueRequest::Selected(_, link) => {
                is_always(selector.unwrap_or(link))
            }
            ValueRequest::Literal(..) => false,
        };
        // Literals have no policy, and an edit to one must take effect.
        requests.iter().any(asks_always)
            || requests
                .iter()
                .all(|r| matches!(r, ValueRequest::Literal(..)))
    }

    /// What to write, once the targets have been read.
    pub async fn resolve(&self, lookup: &Lookup<'_, impl Cluster>) -> Result<Resolved<'_>, Miss> {
        let object = lookup.referrer;
        let (requests, selector) = (self.requests(object), self.selector(object));
        let mut resolved = Resolved {
            updates: Vec::new(),
            targets: Vec::new(),
            is_whole: true,
        };
        let updates = &mut resolved.updates;

        // The last entry of a list of Refs was removed, so its value goes too.
        if requests.is_empty() && !self.field.is_single() {
            updates.push(self.update(&self.field.json_name, Value::Array(Vec::new())));
            return Ok(resolved);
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
                Err(Miss::Absent(_)) if is_optional(policy_holder) => resolved.is_whole = false,
                found => {
                    for found in found? {
                        values.push(self.converted(&found.text.into())?);
                        updates.extend(self.companions(found.companions, object)?);
                        resolved.targets.push(found.target);
                        if let ValueRequest::Selected(..) = request {
                            chosen.push(found.reference);
                        }
                    }
                }
            }
        }
        if let Some(value) = self.shaped(values) {
            updates.push(self.update(&self.field.json_name, value));
        }
        if let (FieldReference::Direct(to), Some(refs)) = (self.link, self.shaped(chosen)) {
            updates.push(self.update(&to.ref_key, refs));
        }
        Ok(resolved)
    }

    fn update(&self, key: &str, value: Value) -> Update<'_> {
        Update {
            holder: &self.holder,
            key: key.into(),
            value,
        }
    }

    /// Writes where the target is. What the user wrote must agree, and an earlier resolution need not.
    fn companions(
        &self,
        found: Vec<(String, String)>,
        object: &Value,
    ) -> Result<Vec<Update<'_>>, Miss> {
        let is_first = !self.has_value(object);
        let mut updates = Vec::new();
        for (key, text) in found {
            let stated = &object["spec"]["forProvider"][&key];
            if is_first && scalar::is_filled(stated) && *stated != text {
                return Err(Miss::Refused(format!(
                    "`{key}` differs from the target's; leave it out"
                )));
            }
            updates.push(Update {
                holder: "/spec/forProvider",
                key,
                value: text.into(),
            });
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
            Some(expr) => {
                let namespace = lookup.namespace_for(expr, lookup.referrer).await?;
                let context = Context {
                    given: value,
                    ..Context::new(lookup.referrer, &namespace)
                };
                self.converted(&text_of(expr, context, &literal.key)?.into())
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
        let is_set = self.field.layers == [Layer::Set];
        let is_repeat = |index: usize| is_set && values[..index].contains(&values[index]);
        Some(
            (0..values.len())
                .filter(|index| !is_repeat(*index))
                .map(|index| values[index].clone())
                .collect(),
        )
    }

    pub fn unresolved(&self, reason: String) -> Unresolved {
        Unresolved {
            problem: Problem::new(&self.path, format!("is not resolved: {reason}")),
            holder: self.holder.clone(),
            key: self.field.json_name.clone(),
            is_list: !self.field.is_single(),
        }
    }
}
