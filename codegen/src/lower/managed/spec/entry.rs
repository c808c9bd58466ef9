//! From a mapping's entries to specs. Each record is taken apart whole, so a new key does not
//! compile until it has a place here.

use super::{
    Declaration, IamKinds, IdentitySpec, KindSpec, NameKey, NameSource, ResourceSpec, Strictness,
    VersionsSpec, iam, known_id, rules,
};
use crate::glue::descriptor::{Handling, Hints, Naming};
use crate::load::Provider;
use crate::load::mapping::{
    MetadataMapping, Resource, ResourceId, ServiceMapping, TemplateKey, Text, Timeouts,
};

/// What one entry declares: its IAM kinds, and then its own.
pub fn declarations(
    provider: &Provider,
    mapping: &ServiceMapping,
    entry: &Resource,
) -> Vec<Declaration> {
    let own = declaration(provider, mapping, entry);
    let mut all = match &entry.iam_config {
        Some(config) if !entry.direct => iam::declarations(provider, &own, config),
        _ => Vec::new(),
    };
    all.push(own);
    all
}

fn declaration(provider: &Provider, mapping: &ServiceMapping, entry: &Resource) -> Declaration {
    let Resource {
        span: _,
        name,
        kind,
        version,
        cluster_version: _, // `scopes` has applied these two
        scope: _,
        plural,
        short_names,
        categories,
        printer_columns,
        validations,
        fields,
        id_template,
        skip_import,
        validate,
        strings,
        connection_keys,
        cross_namespace_references,
        lookup,
        replace,
        connection_details,
        server_generated_id_field,
        resource_id,
        metadata_mapping,
        locationality,
        resource_references,
        containers,
        hierarchical_references,
        directives,
        ignored_fields,
        mutable_but_unreadable_fields,
        observed_fields,
        ignored_output_only_spec_fields,
        timeouts,
        iam_config,
        iam_member_reference_config,
        id_template_can_be_used_to_match_resource_name,
        resource_available_in_asset_inventory,
        auto_generated,
        reconciliation_interval_in_seconds,
        unreadable,
        v1alpha1_to_v1beta1,
        storage_version,
        direct,
    } = entry.clone();

    let kind = KindSpec {
        group: mapping.metadata.name.clone(),
        service: mapping.spec.name.clone(),
        name: kind,
        versions: VersionsSpec {
            own: version.unwrap_or_else(|| mapping.spec.version.clone()),
            also_alpha: v1alpha1_to_v1beta1,
            stored: storage_version,
        },
        plural,
        short_names,
        categories,
        printer_columns,
        validations,
        direct,
        iam: iam_config.map(|config| IamKinds {
            has_conditions: config.supports_conditions,
            has_audit_config: config.audit_config_name.is_some(),
        }),
    };

    let (object_name, labels) = match metadata_mapping {
        Some(MetadataMapping {
            span: _,
            name,
            name_value_template,
            labels,
        }) => (name.map(|name| (name, name_value_template)), labels),
        None => (None, None),
    };
    let plain = ResourceSpec::plain(&name);
    let external_name = name_source(
        resource_id,
        server_generated_id_field.as_ref(),
        object_name.as_ref(),
    );
    let checked = |key, paths: Vec<Text>| paths.into_iter().map(move |path| (key, path));
    let defaults = provider.file.resource_defaults.as_ref();
    let handling = Handling {
        strings: strings
            .or(defaults.and_then(|it| it.strings))
            .unwrap_or_default(),
        skips_validation: validate.or(defaults.and_then(|it| it.validate)) == Some(false),
        connection_keys: connection_keys
            .or(defaults.and_then(|it| it.connection_keys))
            .unwrap_or_default(),
        crosses_namespaces: cross_namespace_references
            .or(defaults.and_then(|it| it.cross_namespace_references))
            == Some(true),
    };
    let mut resource = ResourceSpec {
        handling,
        strictness: Strictness::of(provider.file.admission.as_ref()),
        locality: locationality,
        identity: IdentitySpec {
            external_name: external_name.unwrap_or(plain.identity.external_name),
            object_name,
            server_generated: server_generated_id_field,
            id_template,
            skip_import: skip_import.or(defaults.and_then(|it| it.skip_import)) == Some(true),
            lookup,
            known_lookup: None,
        },
        references: resource_references,
        containers,
        hierarchical_references,
        labels,
        directives,
        ignored: ignored_fields,
        unreadable: mutable_but_unreadable_fields,
        timeouts: timeouts.map(operations).unwrap_or_default(),
        only_checked: checked("`observedFields`", observed_fields)
            .chain(checked(
                "`ignoredOutputOnlySpecFields`",
                ignored_output_only_spec_fields,
            ))
            .collect(),
        iam_member: iam_member_reference_config,
        replace,
        connection_details: connection_details.0,
        hints: Hints {
            service_host_name: mapping.spec.service_host_name.clone(),
            reconciliation_interval_in_seconds,
            iam_member: None,
            unreadable,
            id_template_can_be_used_to_match_resource_name,
            resource_available_in_asset_inventory,
            auto_generated,
        },
        ..plain
    };
    rules::gather(&mut resource, provider, &fields.0);
    known_id::add(&mut resource, provider);
    Declaration { kind, resource }
}

/// The external name stands for the first of these fields that the entry has.
fn name_source(
    resource_id: Option<ResourceId>,
    generated: Option<&Text>,
    object_name: Option<&(Text, TemplateKey)>,
) -> Option<NameSource> {
    let (field, stated_by) = match (&resource_id, generated, object_name) {
        (Some(id), ..) => (&id.target_field, NameKey::ResourceId),
        (None, Some(field), _) => (field, NameKey::ServerGeneratedIdField),
        (None, None, Some((field, _))) => (field, NameKey::MetadataMapping),
        (None, None, None) => return None,
    };
    let own_template = resource_id
        .as_ref()
        .and_then(|id| id.value_template.clone());
    let name_template = object_name
        .filter(|(mapped, _)| mapped == field)
        .and_then(|(_, template)| template.clone());
    Some(NameSource {
        field: field.clone(),
        naming: if Some(field) == generated {
            Naming::Provider
        } else {
            Naming::User
        },
        template: own_template.or(name_template),
        stated_by,
        in_spec: resource_id.as_ref().is_some_and(|id| id.in_spec),
    })
}

fn operations(timeouts: Timeouts) -> Vec<(&'static str, Text)> {
    let Timeouts {
        span: _,
        create,
        read,
        update,
        delete,
    } = timeouts;
    let all = [
        ("create", create),
        ("read", read),
        ("update", update),
        ("delete", delete),
    ];
    all.into_iter()
        .filter_map(|(operation, duration)| Some((operation, duration?)))
        .collect()
}
