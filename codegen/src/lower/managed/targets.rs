//! The kinds that references can name, and the binding of one reference to its target.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::bind::{BindTarget, Binder};
use super::declared;
use super::spec::IamSpec;
use super::tree::{KindTrees, ResourceTree, TargetPlan};
use crate::diagnostics::{Report, Severity};
use crate::glue::ValueExpr;
use crate::glue::descriptor::{Gvk, Leaf, Locality, ReferenceTarget};
use crate::load::Provider;
use crate::load::mapping::{IamReferenceForm, ResourceReference, ServiceMapping};
use crate::model::Kind;

/// A name this close to a known one is taken for a slip. Real kinds can be further apart and still alike.
const MAX_SLIPS: usize = 2;

pub struct Targets<'a> {
    /// By group, then by kind.
    known: HashMap<&'a str, BTreeMap<&'a str, Target<'a>>>,
    /// The group and kind of each entry whose CRD is written by hand.
    direct: BTreeSet<(String, String)>,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Managed(&'a KindTrees<'a>),
    Imported(&'a Kind),
}

/// The forms that an object of a kind can take, with the locality of each.
type Forms<'a> = Vec<(Option<Locality>, BindTarget<'a>)>;

impl<'a> Targets<'a> {
    pub fn new(
        providers: &'a [Provider],
        managed: &'a [KindTrees<'a>],
        imported: &'a [Kind],
    ) -> Self {
        let mut known = HashMap::<_, BTreeMap<_, _>>::new();
        let imported = imported
            .iter()
            .map(|kind| (&kind.names, Target::Imported(kind)));
        let managed = managed
            .iter()
            .map(|kind| (&kind.declared.names, Target::Managed(kind)));
        for (names, target) in imported.chain(managed) {
            known
                .entry(names.group.as_str())
                .or_default()
                .insert(names.kind.as_str(), target);
        }
        let mut direct = BTreeSet::new();
        for provider in providers {
            let is_direct =
                |it: &ServiceMapping| it.spec.resources.iter().any(|entry| entry.direct);
            if !provider.mappings.iter().any(is_direct) {
                continue;
            }
            for (_, mapping) in super::scopes::expand(provider) {
                for entry in mapping.spec.resources.iter().filter(|entry| entry.direct) {
                    direct.insert((
                        declared::group(provider, &mapping.metadata.name),
                        entry.kind.value.clone(),
                    ));
                }
            }
        }
        Self { known, direct }
    }

    /// What one of `referrer`'s references reads from its target.
    pub fn bind(
        &self,
        referrer: &ResourceTree,
        provider: &Provider,
        plan: &TargetPlan,
        report: &mut Report,
    ) -> ReferenceTarget {
        let stated = &plan.declared;
        let mut gvk = Gvk {
            group: declared::group(provider, &plan.gvk.group),
            version: plan.gvk.version.value.clone(),
            kind: plan.gvk.kind.value.clone(),
        };
        let known = self
            .known
            .get(gvk.group.as_str())
            .and_then(|kinds| kinds.get(gvk.kind.as_str()));
        let forms = match known {
            Some(known) => {
                let named = served_version(referrer, plan, &known.versions(), report);
                gvk.version = known.version_to_read(named);
                known.forms(&gvk.version)
            }
            None => {
                self.report_unmapped(plan, &gvk, report);
                vec![(None, BindTarget::Unmapped(declared::domain(provider)))]
            }
        };
        let iam = referrer.spec.iam.as_ref();
        check_reading(stated, report);
        let value = by_locality(&forms, report, |binder, _| {
            if stated.unsupported {
                return Some(ValueExpr::Unsupported);
            }
            let value = match (iam.map(|iam| iam.form), &stated.target_field) {
                (Some(IamReferenceForm::Id), _) => binder.import_id(),
                (Some(IamReferenceForm::Name), _) => {
                    ValueExpr::LastSegment(Box::new(binder.import_id()))
                }
                (None, Some(path)) => {
                    let key = format!("a `targetField` of `{}`", referrer.spec.terraform_type);
                    binder.field(path, &path.span, &key)
                }
                (None, None) => binder.external_name(),
            };
            let value = match &stated.extract {
                Some(template) => ValueExpr::Extract(template.value.clone(), value.into()),
                None => value,
            };
            Some(binder.wrap(value, stated.value_template.as_ref()))
        });
        ReferenceTarget {
            ref_key: plan.ref_key.clone(),
            selector_key: plan.selector_key.clone(),
            target: gvk,
            target_field: stated.target_field.as_deref().cloned(),
            extract: stated.extract.as_deref().cloned(),
            value_template: stated.value_template.as_deref().cloned(),
            value: value.unwrap_or(ValueExpr::NotCreated),
            companions: iam
                .map(|iam| companions(referrer, iam, &forms, report))
                .unwrap_or_default(),
            parent: stated.parent,
            dcl_based_resource: stated.dcl_based_resource,
        }
    }

    /// An unknown kind is read as an untyped object, unless it is most likely a slip for a known one.
    fn report_unmapped(&self, plan: &TargetPlan, gvk: &Gvk, report: &mut Report) {
        let Gvk { group, kind, .. } = gvk;
        let is_slip = |known: &&str, written: &str| {
            strsim::osa_distance(&known.to_lowercase(), &written.to_lowercase()) <= MAX_SLIPS
        };
        let mut neighbours = self
            .known
            .get(group.as_str())
            .into_iter()
            .flat_map(BTreeMap::keys)
            .copied();
        let homes = self
            .known
            .iter()
            .filter(|(_, kinds)| kinds.contains_key(kind.as_str()));
        let meant = neighbours.find(|known| is_slip(known, kind)).or_else(|| {
            homes
                .map(|(group, _)| *group)
                .filter(|known| is_slip(known, group))
                .min()
        });
        let span = &plan.gvk.kind.span;
        match meant.filter(|_| !self.direct.contains(&(group.clone(), kind.clone()))) {
            Some(meant) => report
                .error(span, format!("there is no kind {kind} in {group}"))
                .help(format!("did you mean `{meant}`? If not, add its CRD, or an entry with `direct: true`")),
            None => report
                .warning(span, format!("the kind {kind} in {group} has no mapping, so it is read as an untyped object"))
                .help("map it, or add its CRD to a provider folder, to have its fields checked"),
        };
    }
}

fn check_reading(stated: &ResourceReference, report: &mut Report) {
    if let Some(template) = stated.extract.as_ref().filter(|it| !it.can_extract()) {
        report
            .error(&template.span, "no value can be cut out with this template")
            .help("it needs a `{{value}}`, no choice, and a `/` after a leading placeholder");
    }
    let reads = stated.target_field.is_some()
        || stated.extract.is_some()
        || stated.value_template.is_some();
    if stated.unsupported && reads {
        report
            .error(
                &stated.span,
                "this reference says what it reads, and is also `unsupported`",
            )
            .help("remove `unsupported`");
    }
}

/// One expression for all forms of a target. `None` if no form has one.
fn by_locality(
    forms: &Forms,
    report: &mut Report,
    bind: impl Fn(&mut Binder, BindTarget) -> Option<ValueExpr>,
) -> Option<ValueExpr> {
    let bound = |(locality, form): &(Option<Locality>, BindTarget)| {
        (*locality, bind(&mut Binder::new(*form, report), *form))
    };
    let exprs: Vec<_> = forms.iter().map(bound).collect();
    let (_, first) = exprs.first()?;
    if exprs.iter().all(|(_, expr)| expr == first) {
        return first.clone();
    }
    let known = exprs
        .into_iter()
        .filter_map(|(locality, expr)| locality.zip(expr));
    Some(ValueExpr::ByLocality(known.collect()))
}

/// The inputs of an IAM kind that say where its target is, each with the target's own value.
fn companions(
    referrer: &ResourceTree,
    iam: &IamSpec,
    forms: &Forms,
    report: &mut Report,
) -> BTreeMap<String, ValueExpr> {
    let mut companions = BTreeMap::new();
    for node in &referrer.nodes {
        let field = &node.field;
        let is_text = node.is_scalar() && field.leaf == Leaf::String && field.secret.is_none();
        if !is_text
            || !field.in_parameters()
            || !iam.location_fields.contains(&field.terraform_name)
        {
            continue;
        }
        let value = by_locality(forms, report, |binder, form| match form {
            BindTarget::Managed(target) => binder.field_if_readable(target, &field.terraform_name),
            BindTarget::Imported(..) | BindTarget::Unmapped(_) => None,
        });
        if let Some(value) = value {
            companions.insert(field.json_name.clone(), value);
        }
    }
    companions
}

/// The version to read. As in Config Connector, an entry that a program wrote may name one that is not served.
fn served_version(
    referrer: &ResourceTree,
    plan: &TargetPlan,
    served: &[&str],
    report: &mut Report,
) -> String {
    let version = &plan.gvk.version;
    if served.contains(&version.as_str()) {
        return version.value.clone();
    }
    let severity = if referrer.spec.hints.auto_generated {
        Severity::Warning
    } else {
        Severity::Error
    };
    let message = format!("the kind {} has no version {version}", plan.gvk.kind);
    report
        .add(severity, Some(&version.span), message)
        .help(format!("it serves {}", served.join(" and ")));
    served.first().copied().unwrap_or_default().into()
}

impl<'a> Target<'a> {
    fn versions(self) -> Vec<&'a str> {
        match self {
            Self::Managed(kind) => {
                let frozen = kind.declared.frozen.iter().map(|own| &own.name);
                kind.declared
                    .versions
                    .iter()
                    .chain(frozen)
                    .map(String::as_str)
                    .collect()
            }
            Self::Imported(kind) => kind
                .versions
                .iter()
                .map(|version| version.name.as_str())
                .collect(),
        }
    }

    /// A frozen version stands for the stored one, against whose fields a reference is bound.
    fn version_to_read(self, named: String) -> String {
        match self {
            Self::Managed(kind) if kind.declared.frozen.iter().any(|own| own.name == named) => {
                kind.declared.versions.first().cloned().unwrap_or(named)
            }
            _ => named,
        }
    }

    fn forms(self, version: &str) -> Forms<'a> {
        match self {
            Self::Managed(kind) => {
                let form = |tree: &'a ResourceTree| {
                    (
                        tree.spec.locality.as_deref().copied(),
                        BindTarget::Managed(tree),
                    )
                };
                kind.trees.iter().map(form).collect()
            }
            Self::Imported(kind) => {
                let own = kind.versions.iter().filter(|own| own.name == version);
                own.map(|own| (None, BindTarget::Imported(&kind.names.kind, &own.schema)))
                    .collect()
            }
        }
    }
}
