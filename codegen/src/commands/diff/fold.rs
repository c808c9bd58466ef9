//! One change is reported once. An attribute shows in three structs, with a Ref and a Selector or
//! as a Secret reference, so findings are gathered by the attribute behind them.

use std::collections::{BTreeMap, HashMap};

use super::schema::{Finding, shape};
use super::{Cause, Change, Class, behaviour, hints};
use crate::glue::Descriptor;
use crate::glue::descriptor::{Field, Presence};
use crate::model::schema::{Keyword, Schema};

const STRUCTS: [&str; 3] = [
    "spec.forProvider.",
    "spec.initProvider.",
    "status.atProvider.",
];

/// An attribute of one side.
#[derive(Clone)]
pub struct Attribute<'d> {
    pub terraform_path: String,
    /// Below the three structs.
    pub json_path: String,
    pub field: &'d Field,
    pub is_input: bool,
}

/// The attributes of one side.
#[derive(Default)]
struct Index<'d> {
    by_terraform_path: BTreeMap<String, Attribute<'d>>,
    /// The Terraform path behind each key in the structs.
    by_key: HashMap<String, String>,
}

impl<'d> Index<'d> {
    fn of(descriptor: &'d Descriptor) -> Self {
        let mut index = Self::default();
        descriptor
            .variants
            .iter()
            .for_each(|variant| index.add(&variant.fields, "", "", true));
        index
    }

    fn add(
        &mut self,
        fields: &'d [Field],
        terraform_prefix: &str,
        json_prefix: &str,
        in_input: bool,
    ) {
        for field in fields.iter().filter(|field| {
            field.in_parameters() || field.in_observation() || field.secret.is_some()
        }) {
            let (terraform_path, json_path) = (
                format!("{terraform_prefix}{}", field.terraform_name),
                format!("{json_prefix}{}", field.json_name),
            );
            let is_input = in_input && field.in_parameters();
            if field.secret.is_none() && !field.fields.is_empty() {
                self.add(
                    &field.fields,
                    &format!("{terraform_path}."),
                    &format!("{json_path}."),
                    is_input,
                );
            }
            self.by_key.extend(
                field
                    .keys()
                    .map(|key| (format!("{json_prefix}{key}"), terraform_path.clone())),
            );
            self.by_terraform_path
                .entry(terraform_path.clone())
                .or_insert(Attribute {
                    terraform_path,
                    json_path,
                    field,
                    is_input,
                });
        }
    }

    /// The attribute of a key or, inside an `xFrom`, of the key around it.
    fn behind(&self, key: &str) -> Option<&Attribute<'d>> {
        let is_link = |attribute: &&Attribute| {
            attribute.field.reference.is_some()
                && !key.starts_with(&format!("{}.", attribute.json_path))
        };
        let find = |key: &str| self.by_terraform_path.get(self.by_key.get(key)?);
        find(key).or_else(|| {
            key.rmatch_indices('.')
                .find_map(|(end, _)| find(&key[..end]))
                .filter(is_link)
        })
    }
}

/// For an imported kind, where each path stands for itself.
pub fn by_path(findings: Vec<Finding>) -> Vec<Change> {
    let mut paths = BTreeMap::<_, Vec<Finding>>::new();
    findings.into_iter().for_each(|finding| {
        paths
            .entry(finding.change.path.clone())
            .or_default()
            .push(finding)
    });
    let mut changes = Vec::from_iter(
        paths
            .values()
            .flat_map(|findings| distinct(findings.iter().collect())),
    );
    hints::pair_renames(
        &mut changes,
        &Vec::from_iter(paths.values().flatten()),
        |_, _| None,
    );
    changes
}

pub fn by_attribute(findings: Vec<Finding>, old: &Descriptor, new: &Descriptor) -> Vec<Change> {
    let (old, new) = (Index::of(old), Index::of(new));
    let mut groups = BTreeMap::<&str, Vec<&Finding>>::new();
    let mut outside = Vec::new();
    for finding in &findings {
        let side = if finding.change.cause == Cause::FieldRemoved {
            &old
        } else {
            &new
        };
        match key_of(&finding.change).and_then(|key| side.behind(key)) {
            Some(attribute) => groups
                .entry(&attribute.terraform_path)
                .or_default()
                .push(finding),
            None => outside.push(finding),
        }
    }
    let mut changes = Vec::from_iter(
        outside
            .chunk_by(|a, b| a.change.path == b.change.path)
            .flat_map(|findings| distinct(findings.to_vec())),
    );
    // Some changes show in the descriptor alone, so each attribute that stays is looked at too.
    for attribute in new.by_terraform_path.values() {
        groups.entry(&attribute.terraform_path).or_default();
    }
    for (terraform_path, findings) in groups {
        let after = new.by_terraform_path.get(terraform_path);
        let before = old
            .by_terraform_path
            .get(terraform_path)
            .or_else(|| old.behind(&after?.json_path));
        let own = one_attribute(findings, before, after);
        changes.extend(own.into_iter().map(|change| Change {
            terraform_path: Some(terraform_path.into()),
            ..change
        }));
    }
    hints::pair_renames(
        &mut changes,
        &Vec::from_iter(&findings),
        |removed, added| hints::keep_name(added.terraform_path.as_deref()?, &removed.path),
    );
    changes
}

fn key_of(change: &Change) -> Option<&str> {
    STRUCTS
        .iter()
        .find_map(|prefix| change.path.strip_prefix(prefix))
}

fn one_attribute(
    findings: Vec<&Finding>,
    before: Option<&Attribute>,
    after: Option<&Attribute>,
) -> Vec<Change> {
    let is_own = |finding: &&Finding| {
        before
            .into_iter()
            .chain(after)
            .any(|own| key_of(&finding.change) == Some(&own.json_path))
    };
    let (own, of_links): (Vec<&Finding>, Vec<&Finding>) =
        findings.iter().copied().partition(is_own);
    if let Some(change) = reshaped(&own, before, after) {
        return vec![change];
    }
    let (Some(before), Some(after)) = (before, after) else {
        return distinct(findings);
    };
    let path = format!(
        "{}{}",
        STRUCTS[if after.is_input { 0 } else { 2 }],
        after.json_path
    );
    let mut changes = distinct(own);
    let keys = |test: fn(&Finding) -> bool| {
        let mut keys = Vec::from_iter(
            of_links
                .iter()
                .filter(|finding| test(finding))
                .filter_map(|finding| finding.change.path.rsplit('.').next()),
        );
        keys.sort_unstable();
        keys.dedup();
        keys.join(" and ")
    };
    match (
        keys(|finding| finding.change.class == Class::Breaking),
        keys(|finding| finding.change.cause == Cause::FieldAdded),
    ) {
        (lost, _) if !lost.is_empty() => changes.push(Change::new(
            Class::Breaking,
            Cause::ReferenceRemoved,
            &path,
            format!("{lost} removed or changed"),
        )),
        (_, gained) if !gained.is_empty() => changes.push(Change::new(
            Class::Safe,
            Cause::ReferenceAdded,
            &path,
            format!("{gained} added"),
        )),
        _ => {}
    }
    let of_descriptor = behaviour::of_field(before.field, after.field, &path);
    // Gaining a fallback or being kept as deprecated also lifts the field's rule.
    changes.retain(|change| of_descriptor.is_empty() || change.cause != Cause::NoLongerRequired);
    changes.extend(of_descriptor);
    let is_required = |own: &Attribute| own.is_input && own.field.presence == Presence::Required;
    if changes
        .iter()
        .all(|change| change.class == Class::Documentation)
        && is_required(before) != is_required(after)
    {
        changes.push(match is_required(after) {
            true => Change::new(
                Class::Behaviour,
                Cause::NewlyRequired,
                &path,
                "now required; the controller checks it",
            ),
            false => Change::new(
                Class::Safe,
                Cause::NoLongerRequired,
                &path,
                "no longer required",
            ),
        });
    }
    without_rewording(changes)
}

/// A change that explains everything else that happened to the attribute.
fn reshaped(
    own: &[&Finding],
    before: Option<&Attribute>,
    after: Option<&Attribute>,
) -> Option<Change> {
    let removed = own
        .iter()
        .find(|finding| finding.change.cause == Cause::FieldRemoved);
    let added = own
        .iter()
        .filter(|finding| finding.old.is_none() && finding.new.is_some())
        .min_by_key(|finding| finding.change.class);
    let retyped = own
        .iter()
        .find(|finding| finding.change.cause == Cause::TypeChanged);
    let recast = |finding: &Finding, class, cause, detail: &str| {
        Change::new(class, cause, &finding.change.path, detail)
    };
    let is_secret = |own: Option<&Attribute>| own.map(|own| own.field.secret.is_some());
    Some(
        match (removed, added, retyped, is_secret(before), is_secret(after)) {
            (Some(removed), _, _, Some(false), Some(true)) => recast(
                removed,
                Class::Breaking,
                Cause::BecameSecret,
                "became a secret",
            ),
            (_, Some(added), _, Some(true), Some(false)) => Change {
                hint: after.map(hints::keep_secret),
                ..recast(
                    added,
                    Class::Behaviour,
                    Cause::NoLongerSecret,
                    "was a secret, and is now a plain field",
                )
            },
            (Some(removed), Some(added), ..)
                if key_of(&removed.change) != key_of(&added.change) =>
            {
                Change {
                    hint: hints::keep_name(&after?.terraform_path, &removed.change.path),
                    ..recast(
                        removed,
                        Class::Breaking,
                        Cause::FieldRenamed,
                        &format!("renamed to {}", after?.field.json_name),
                    )
                }
            }
            (_, _, Some(retyped), ..) => Change {
                hint: hints::keep_type(retyped, after?),
                ..retyped.change.clone()
            },
            (Some(removed), .., None) => Change {
                hint: before.map(hints::keep_removed),
                ..removed.change.clone()
            },
            (Some(removed), ..) => Change {
                detail: "removed here, but still in the kind".into(),
                ..removed.change.clone()
            },
            (_, Some(added), ..) => {
                let after = after?;
                let is_needed = after.is_input
                    && after.field.presence == Presence::Required
                    && after.field.fallback.is_none();
                let change = match added.change.class {
                    Class::Safe
                        if is_needed
                            && !added.new?.has(Keyword::Default)
                            && !before.is_some_and(|before| before.is_input) =>
                    {
                        recast(
                            added,
                            Class::Behaviour,
                            Cause::NewlyRequired,
                            "added, and required; the controller checks it",
                        )
                    }
                    Class::Safe if before.is_some() => {
                        recast(added, Class::Safe, Cause::Widened, "now in this struct too")
                    }
                    _ => added.change.clone(),
                };
                let is_text = matches!(shape(added.new?).as_str(), "string" | "list of string");
                let hint = is_text
                    .then(|| hints::mark_secret(after, added.new?.description.as_deref()))
                    .flatten();
                Change {
                    may_refer: is_text
                        && after.is_input
                        && after.field.reference.is_none()
                        && hint.is_none(),
                    hint,
                    ..change
                }
            }
            _ => return None,
        },
    )
}

/// Each different thing that was found at one field, once.
fn distinct(mut findings: Vec<&Finding>) -> Vec<Change> {
    // A block becomes required by its `minItems`.
    if findings.iter().any(|finding| {
        matches!(
            finding.change.cause,
            Cause::NewlyRequired | Cause::NoLongerRequired
        )
    }) {
        let has_least =
            |schema: Option<&Schema>| schema.is_some_and(|schema| schema.has(Keyword::MinItems));
        findings.retain(|finding| {
            !finding.change.detail.starts_with("minItems ")
                || has_least(finding.old) && has_least(finding.new)
        });
    }
    let mut changes: Vec<Change> = Vec::new();
    for finding in findings {
        if !changes
            .iter()
            .any(|change| change.detail == finding.change.detail)
        {
            changes.push(finding.change.clone());
        }
    }
    without_rewording(changes)
}

/// A description that changes along with its field is not a change of its own.
fn without_rewording(mut changes: Vec<Change>) -> Vec<Change> {
    if changes
        .iter()
        .any(|change| change.class != Class::Documentation)
    {
        changes.retain(|change| change.class != Class::Documentation);
    }
    changes
}
