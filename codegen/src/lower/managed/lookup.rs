//! How a resource that a create would take over is looked for.
//!
//! The entry's `lookup` wins, then what is known of the type, and then what its import ID suggests.

use super::passes::check_argument;
use super::tree::{FieldNode, KindTrees, ResourceTree};
use crate::diagnostics::{Report, Span, Spanned};
use crate::glue::ValueExpr;
use crate::glue::descriptor::{IdLookup, Lookup, Naming, Presence};
use crate::glue::template::{DATA_PREFIX, PROVIDER_PREFIX, Template};
use crate::guess::own_name::LOCATORS;
use crate::load::Provider;
use crate::model::Kind;
use crate::text::abridged;

/// A draft without facts can have a thousand kinds with no lookup.
const MOST_NAMED: usize = 20;

pub fn decide(
    tree: &ResourceTree,
    import_id: &ValueExpr,
    provider: &Provider,
    report: &mut Report,
) -> Lookup {
    let identity = &tree.spec.identity;
    if tree.spec.is_data_source() {
        return Lookup::Needless;
    }
    if let Some(stated) = &identity.lookup {
        return checked(tree, stated, import_id, provider, report);
    }
    let known = identity
        .known_lookup
        .as_ref()
        .map(|it| with_usable_key(tree, it));
    let is_readable = is_known_before_create(import_id);
    match known.as_ref().filter(|it| is_usable(tree, it)) {
        _ if tree.spec.hints.unreadable => Lookup::Unchecked,
        Some(known @ (Lookup::ById(_) | Lookup::BySearch(_))) => known.clone(),
        // Without a template the entry does not say that the name is the ID, and we know better.
        Some(Lookup::Needless) if !is_readable || identity.id_template.is_none() => {
            Lookup::Needless
        }
        _ if is_readable => {
            let key = tree.nodes.iter().filter(|node| locates(node));
            Lookup::ById(IdLookup {
                key: key.map(|node| node.field.terraform_name.clone()).collect(),
                ..IdLookup::default()
            })
        }
        _ if identity.id_template.is_some() => Lookup::Needless,
        _ => Lookup::Unchecked,
    }
}

/// Names the kinds of a provider with a controller that nobody has decided on.
pub fn warn_of_gaps(
    provider: &Provider,
    trees: &[KindTrees],
    kinds: &[Option<Kind>],
    report: &mut Report,
) {
    let Some(controller) = provider.file.controller() else {
        return;
    };
    let mut unchecked = Vec::new();
    for (own, kind) in trees.iter().zip(kinds) {
        let terraform = kind
            .iter()
            .flat_map(|kind| kind.versions.first()?.terraform.as_ref());
        let variants = terraform.flat_map(|it| &it.descriptor.variants);
        let of_provider = own
            .trees
            .iter()
            .filter(|_| std::ptr::eq(own.declared.provider, provider));
        for (tree, variant) in of_provider.zip(variants) {
            match (&tree.spec.identity.lookup, &variant.identity.lookup) {
                (None, Lookup::Unchecked) => unchecked
                    .push(own.declared.names.kind.clone() + "." + &own.declared.names.group),
                (_, Lookup::Needless | Lookup::BySearch(_)) => {
                    warn_if_name_is_taken_for_id(tree, report)
                }
                _ => {}
            }
        }
    }
    if !unchecked.is_empty() {
        unchecked.sort();
        unchecked.dedup();
        let message = format!(
            "these kinds have no lookup, so a new object may take over a resource that has its name: {}",
            abridged(unchecked, MOST_NAMED, "").join(", ")
        );
        report.warning(&controller.span, message).help(
            "run `codegen probe`, which learns most lookups; give each entry that is left a \
             `lookup`, or `lookup: unchecked` to create it as Terraform would",
        );
    }
}

fn warn_if_name_is_taken_for_id(tree: &ResourceTree, report: &mut Report) {
    let (spec, identity) = (&tree.spec, &tree.spec.identity);
    let name = &identity.external_name;
    if name.naming == Naming::User
        && identity.id_template.is_none()
        && identity.server_generated.is_none()
    {
        let message = format!(
            "the service assigns the ID of `{}`, so an existing one cannot be adopted by its `{}`",
            spec.terraform_type, name.field
        );
        report.warning(&name.field.span, message).help(
            "add `serverGeneratedIDField: id`; or, if the importer takes the name, say so with an `idTemplate`",
        );
    }
}

fn checked(
    tree: &ResourceTree,
    stated: &Spanned<Lookup>,
    import_id: &ValueExpr,
    provider: &Provider,
    report: &mut Report,
) -> Lookup {
    let span = &stated.span;
    for (path, role) in fields_of(stated) {
        if tree.check_path(path, span, "`lookup`", report)
            && let Some(fault) = fault(tree, path, role)
        {
            let resource = &tree.spec.terraform_type;
            report.error(
                span,
                format!("`lookup` cannot read `{path}` of `{resource}`, which {fault}"),
            );
        }
    }
    let mut lookup = stated.value.clone();
    match &mut lookup {
        Lookup::ById(_) | Lookup::BySearch(_) if tree.spec.hints.unreadable => {
            report
                .error(span, "an `unreadable` resource cannot be looked for")
                .help("remove `lookup`");
        }
        Lookup::ById(IdLookup { id: Some(id), .. }) => check_context(id, span, provider, report),
        Lookup::ById(_) if !is_known_before_create(import_id) => {
            report
                .error(
                    span,
                    "`byId` needs an `id`, since the import ID is not known before the create",
                )
                .help("give it a template over the inputs, or a constant");
        }
        // The plan has the provider's defaults and its own spelling of each value.
        Lookup::ById(by_id) => {
            by_id.id = tree.spec.identity.id_template.as_deref().cloned();
            return if is_usable(tree, &lookup) {
                lookup
            } else {
                stated.value.clone()
            };
        }
        Lookup::BySearch(search) if search.arguments.is_empty() => {
            report.error(span, "`bySearch` needs `arguments`, such as `{name: name}`");
        }
        Lookup::BySearch(_) | Lookup::Needless | Lookup::Unchecked => {}
    }
    lookup
}

/// Checks the placeholders that read something other than the resource.
fn check_context(id: &Template, span: &Span, provider: &Provider, report: &mut Report) {
    for name in id.placeholders() {
        if name.starts_with(PROVIDER_PREFIX) {
            check_argument(name, span, provider, report);
        } else if name.starts_with(DATA_PREFIX) && name.split('.').count() != 3 {
            report.error(
                span,
                format!("`{name}` is not of the form `data.TYPE.ATTRIBUTE`"),
            );
        }
    }
}

#[derive(Clone, Copy)]
enum Role {
    /// It gives one text.
    Value,
    Key,
}

fn fields_of(lookup: &Lookup) -> impl Iterator<Item = (&str, Role)> {
    let values = lookup.values().into_iter().map(|path| (path, Role::Value));
    values.chain(lookup.key().into_iter().map(|path| (path, Role::Key)))
}

fn is_usable(tree: &ResourceTree, lookup: &Lookup) -> bool {
    fields_of(lookup).all(|(path, role)| fault(tree, path, role).is_none())
}

/// Why a lookup cannot use a field. IDs and keys show in messages and annotations.
fn fault(tree: &ResourceTree, path: &str, role: Role) -> Option<&'static str> {
    let chain = tree.chain(path);
    let any = |test: fn(&FieldNode) -> bool| chain.iter().any(|node| test(node));
    match (tree.node(path), role) {
        (None, _) => Some("does not exist"),
        _ if any(|node| node.field.secret.is_some()) => Some("is a secret"),
        _ if any(|node| !node.field.in_terraform()) => Some("Terraform lacks"),
        (Some(node), Role::Value) if !node.is_scalar() || any(|node| !node.field.is_single()) => {
            Some("is not one scalar")
        }
        _ => None,
    }
}

/// The mapping may have made a part of the key secret.
fn with_usable_key(tree: &ResourceTree, known: &Lookup) -> Lookup {
    let mut lookup = known.clone();
    if let Lookup::ById(by_id) = &mut lookup {
        by_id
            .key
            .retain(|path| fault(tree, path, Role::Key).is_none());
    }
    lookup
}

fn locates(node: &FieldNode) -> bool {
    let field = &node.field;
    (field.identifier || LOCATORS.contains(&field.terraform_name.as_str()))
        && node.is_scalar()
        && field.in_terraform()
        && field.presence != Presence::ReadOnly
        && field.secret.is_none()
}

/// Whether an object with no external name and no status can give the expression a value.
fn is_known_before_create(expr: &ValueExpr) -> bool {
    match expr {
        ValueExpr::ObjectName
        | ValueExpr::Given
        | ValueExpr::Text(_)
        | ValueExpr::Annotation(_)
        | ValueExpr::Provider(_)
        | ValueExpr::Input(_)
        | ValueExpr::Inherited { .. } => true,
        ValueExpr::ExternalName
        | ValueExpr::Path(_)
        | ValueExpr::Output(_)
        | ValueExpr::NotCreated
        | ValueExpr::Unsupported
        | ValueExpr::Awaiting(_)
        | ValueExpr::PartOfId { .. }
        | ValueExpr::NameInId => false,
        ValueExpr::First(parts) => parts.iter().any(is_known_before_create),
        ValueExpr::ByLocality(parts) => parts.values().all(is_known_before_create),
        ValueExpr::Unless { then: inner, .. }
        | ValueExpr::Extract(_, inner)
        | ValueExpr::LastSegment(inner)
        | ValueExpr::Before { text: inner, .. } => is_known_before_create(inner),
        ValueExpr::Expand(template, parts) => {
            let is_known = |name: &str| parts.get(name).is_some_and(is_known_before_create);
            let value = |name: &str| Ok::<_, ()>(is_known(name).then(|| name.to_owned()));
            template.expand(value).is_ok()
        }
    }
}
