//! The changes to a descriptor and its variants: how resources are typed, named and found.
//!
//! Each struct is taken apart without `..`, so a new member does not compile until it is judged.

use std::collections::BTreeSet;

use super::attributes::AttributeWalk;
use super::change::{Change, ChangeList, keep_distinct};
use super::class::Class;
use super::connection;
use super::edit::Edit;
use super::fact::{Aspect, Fact, FedField, ValueOrigin};
use crate::glue::descriptor::{
    Field, FieldSource, Handling, Hints, Identity, Lookup, Naming, Variant,
};
use crate::glue::{Descriptor, ValueExpr};
use crate::text::child_path;

pub fn compare_all(old: &Descriptor, new: &Descriptor, mut walk: AttributeWalk) -> Vec<Change> {
    let Descriptor {
        format: _,      // both sides have been brought to today's
        frozen: _,      // each version is compared by itself; see also `succession`
        scope: _,       // compared with the CRD
        shows_plans: _, // shows as members of the CRD
        published: _,   // only configurations have it
        provider,
        domain,
        variants,
    } = new;
    let mut list = ChangeList::at("");
    let [from, to] = [&old.provider, provider].map(|address| Fact::name(without_host(address)));
    list.compare(Class::Behaviour, Aspect::Provider, from, to);

    let are_lone = old.variants.len() == 1 && variants.len() == 1;
    let is_pair = |a: &Variant, b: &Variant| are_lone || a.locality == b.locality;
    for before in &old.variants {
        match variants.iter().find(|after| is_pair(before, after)) {
            Some(after) => list.changes.extend(compare(before, after, &mut walk)),
            None => {
                let terraform_type = before.terraform_type.clone();
                list.add(Class::Behaviour, Edit::VariantRemoved { terraform_type });
            }
        }
    }
    for after in variants {
        if !old.variants.iter().any(|before| is_pair(before, after)) {
            let terraform_type = after.terraform_type.clone();
            list.add(Class::Safe, Edit::VariantAdded { terraform_type });
        }
    }
    // Annotations that feed a field or an ID are compared there. This one keeps unreadable values.
    if !needs_acceptance(&list.changes) {
        let class = Class::behaviour_if(variants.iter().any(has_unreadable_field));
        let (from, to) = (Fact::name(&old.domain), Fact::name(domain));
        list.compare(class, Aspect::Domain, from, to);
    }
    let mut changes = list.changes;
    changes.extend(walk.unclaimed());
    keep_distinct(&mut changes, |own| {
        (own.path.clone(), own.edit.clone(), own.class)
    });
    changes
}

/// The registry's host differs between tofu and terraform, and means nothing here.
fn without_host(address: &str) -> &str {
    address.split_once('/').map_or(address, |(_, rest)| rest)
}

fn needs_acceptance(changes: &[Change]) -> bool {
    changes.iter().any(|own| own.class.needs_acceptance())
}

fn has_unreadable_field(variant: &Variant) -> bool {
    fn any(fields: &[Field]) -> bool {
        fields.iter().any(|own| own.unreadable || any(&own.fields))
    }
    any(&variant.fields)
}

fn compare(old: &Variant, new: &Variant, walk: &mut AttributeWalk) -> Vec<Change> {
    let Variant {
        relations: _, // by `relations` where the CRD has them; the rest only hold back late initialisation
        replace,
        connection_details,
        terraform_type,
        schema_version,
        locality,
        identity,
        parents,
        handling,
        hints,
        fields,
    } = new;
    let mut list = ChangeList::at("");
    let (from, to) = (Fact::name(&old.terraform_type), Fact::name(terraform_type));
    list.compare(Class::Behaviour, Aspect::TerraformType, from, to);
    if old.terraform_type == *terraform_type {
        let (from, to) = (Fact::json(old.schema_version), Fact::json(schema_version));
        list.compare(Class::Behaviour, Aspect::SchemaVersion, from, to);
    }
    list.compare_json(Class::Behaviour, Aspect::Locality, old.locality, *locality);
    list.compare(Class::Behaviour, Aspect::Replace, old.replace, *replace);
    connection::compare_stated(&old.connection_details, connection_details, &mut list);
    compare_identity(&old.identity, identity, &mut list);
    compare_handling(old.handling, *handling, &mut list);
    compare_hints(&old.hints, hints, &mut list);
    let [from, to] = [old, new].map(fed_fields);
    list.compare(Class::Behaviour, Aspect::NameFeeds, from, to);

    let of_fields = walk.variant(&old.fields, fields);
    let of_keys = connection::compare(&old.fields, fields, &of_fields);
    list.changes.extend(of_fields.into_iter().chain(of_keys));

    // These follow from most of the changes above, and are named only when nothing else is.
    if !needs_acceptance(&list.changes) {
        compare_lookup(&old.identity.lookup, &identity.lookup, &mut list);
        let gains_rival = parents.len() > 1 && parents.iter().any(|own| !old.parents.contains(own));
        let class = Class::behaviour_if(gains_rival);
        list.compare_json(class, Aspect::Parents, &old.parents, parents);
        let [from, to] = [old, new].map(|own| Fact::json(metadata_read(own)));
        list.compare(Class::Behaviour, Aspect::MetadataRead, from, to);
    }
    list.changes
}

fn compare_identity(old: &Identity, new: &Identity, list: &mut ChangeList) {
    let facts = |identity: &Identity| {
        let Identity {
            field,
            naming,
            template,
            external_name: _, // follows from the three above; see also `metadata_read`
            import_id,
            skip_import,
            lookup: _, // by `compare_lookup`
        } = identity;
        let external_name = Fact::ExternalName {
            chosen_by_user: *naming == Naming::User,
            field: field.clone(),
            template: template.as_ref().map(ToString::to_string),
        };
        [
            (Aspect::ExternalName, external_name),
            (Aspect::Id, id_origin(import_id).into()),
            (Aspect::SkipImport, (*skip_import).into()),
        ]
    };
    for ((aspect, from), (_, to)) in facts(old).into_iter().zip(facts(new)) {
        list.compare(Class::Behaviour, aspect, from, to);
    }
}

/// A lookup decides which creates go ahead, and which two objects mean one resource.
fn compare_lookup(old: &Lookup, new: &Lookup, list: &mut ChangeList) {
    let looks = |lookup: &Lookup| !matches!(lookup, Lookup::Unchecked | Lookup::Needless);
    let class = Class::behaviour_if(looks(old) || looks(new));
    list.compare_json(class, Aspect::Lookup, old, new);
}

fn id_origin(import_id: &ValueExpr) -> ValueOrigin {
    match import_id {
        ValueExpr::Expand(template, _) => ValueOrigin::Template {
            template: template.to_string(),
            of: None,
        },
        ValueExpr::Output(path) => ValueOrigin::Output(path.clone()),
        _ => ValueOrigin::ExternalName,
    }
}

fn compare_handling(old: Handling, new: Handling, list: &mut ChangeList) {
    let Handling {
        strings,
        skips_validation,
        connection_keys,
        crosses_namespaces,
    } = new;
    list.compare_json(Class::Behaviour, Aspect::Strings, old.strings, strings);
    let (from, to) = (!old.skips_validation, !skips_validation);
    list.compare(Class::behaviour_if(to), Aspect::Validate, from, to);
    let (from, to) = (old.connection_keys, connection_keys);
    list.compare_json(Class::Behaviour, Aspect::ConnectionKeys, from, to);
    let (from, to) = (old.crosses_namespaces, crosses_namespaces);
    list.compare(Class::Behaviour, Aspect::CrossNamespaceReferences, from, to);
}

fn compare_hints(old: &Hints, new: &Hints, list: &mut ChangeList) {
    let Hints {
        reconciliation_interval_in_seconds: interval,
        iam_member,
        unreadable,
        service_host_name,
        id_template_can_be_used_to_match_resource_name: matches_urls,
        resource_available_in_asset_inventory: is_in_inventory,
        auto_generated: _, // only decides how strictly the mapping is checked
    } = new;
    let from = Fact::json(old.reconciliation_interval_in_seconds);
    let to = Fact::json(interval);
    list.compare(Class::Behaviour, Aspect::ReconcileInterval, from, to);
    let [from, to] = [&old.iam_member, iam_member].map(|own| Fact::origin_of(own.as_ref()));
    list.compare(Class::Behaviour, Aspect::IamMember, from, to);
    let (from, to) = (old.unreadable, *unreadable);
    list.compare(Class::Behaviour, Aspect::Unreadable, from, to);

    // No run-time code of ours acts on these.
    if old.service_host_name != *service_host_name
        || old.id_template_can_be_used_to_match_resource_name != *matches_urls
        || old.resource_available_in_asset_inventory != *is_in_inventory
    {
        let aspect = Aspect::ControllerHints;
        list.add(Class::Safe, Edit::Adjusted { aspect });
    }
}

/// These fields are in none of the three structs, so no schema shows their changes.
fn fed_fields(variant: &Variant) -> Fact {
    let mut fed = Vec::new();
    each_name_source(&variant.fields, "", &mut |path, expression| {
        if path != variant.identity.field {
            let from = ValueOrigin::of(expression);
            fed.push(FedField { path, from });
        }
    });
    Fact::FedFields(fed)
}

fn each_name_source(fields: &[Field], parent: &str, visit: &mut impl FnMut(String, &ValueExpr)) {
    for field in fields {
        let path = || child_path(parent, &field.terraform_name);
        if let FieldSource::Name(expression) = &field.source {
            visit(path(), expression);
        } else if !field.fields.is_empty() && field.is_single() {
            each_name_source(&field.fields, &path(), visit);
        }
    }
}

/// The names, annotations and templates behind the ID and the fields that the name feeds.
///
/// A placeholder can come to mean something else while its template stays the same.
fn metadata_read(variant: &Variant) -> BTreeSet<String> {
    let mut read = BTreeSet::new();
    collect_metadata(&variant.identity.import_id, &mut read);
    collect_metadata(&variant.identity.external_name, &mut read);
    each_name_source(&variant.fields, "", &mut |_, expression| {
        collect_metadata(expression, &mut read);
    });
    read
}

fn collect_metadata(expression: &ValueExpr, read: &mut BTreeSet<String>) {
    match expression {
        ValueExpr::ExternalName => {
            read.insert(crate::glue::EXTERNAL_NAME.into());
        }
        // Its template is the ID's, and is read where that is expanded.
        ValueExpr::PartOfId { .. } => {}
        ValueExpr::ObjectName | ValueExpr::NameInId => {
            read.insert("metadata.name".into());
        }
        ValueExpr::Annotation(key)
        | ValueExpr::Provider(key)
        | ValueExpr::Inherited { key, rivals: _ } => {
            read.insert(key.clone());
        }
        // A change to a field of the spec or the status is reported with that field.
        ValueExpr::Given
        | ValueExpr::Text(_)
        | ValueExpr::Path(_)
        | ValueExpr::Input(_)
        | ValueExpr::Output(_)
        | ValueExpr::NotCreated
        | ValueExpr::Unsupported
        | ValueExpr::Awaiting(_) => {}
        ValueExpr::First(parts) => parts.iter().for_each(|own| collect_metadata(own, read)),
        ValueExpr::ByLocality(parts) => parts.values().for_each(|own| collect_metadata(own, read)),
        ValueExpr::Expand(template, parts) => {
            read.insert(template.to_string());
            parts.values().for_each(|own| collect_metadata(own, read));
        }
        ValueExpr::Extract(template, inner) => {
            read.insert(template.to_string());
            collect_metadata(inner, read);
        }
        ValueExpr::Unless { set: _, then }
        | ValueExpr::Before {
            text: then,
            marker: _,
        }
        | ValueExpr::LastSegment(then) => {
            collect_metadata(then, read);
        }
    }
}
