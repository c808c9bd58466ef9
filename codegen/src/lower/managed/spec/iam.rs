//! The kinds that an `iamConfig` adds.

use super::{Declaration, IamSpec, KindSpec, ResourceSpec, rules};
use crate::diagnostics::Spanned;
use crate::load::Provider;
use crate::load::mapping::{
    Container, GvkKey, IamConfig, IamReferenceForm, IamResource, ParentType, ResourceReference,
    Text,
};

/// One declaration per IAM type of `target`.
pub fn declarations(
    provider: &Provider,
    target: &Declaration,
    config: &IamConfig,
) -> Vec<Declaration> {
    let declaration = |(iam_resource, name): (IamResource, &Text)| Declaration {
        kind: kind(&target.kind, iam_resource, name),
        resource: resource(provider, target, config, iam_resource, name),
    };
    config.kinds().map(declaration).collect()
}

fn kind(target: &KindSpec, iam_resource: IamResource, terraform_type: &Text) -> KindSpec {
    let name = format!("{}{}", target.name, iam_resource.kind_suffix());
    KindSpec {
        group: target.group.clone(),
        service: target.service.clone(),
        name: Spanned::new(name, &terraform_type.span),
        versions: target.versions.clone(),
        plural: None,
        short_names: Vec::new(),
        categories: Vec::new(),
        printer_columns: Vec::new(),
        validations: Vec::new(),
        direct: false,
        iam: None,
    }
}

fn resource(
    provider: &Provider,
    target: &Declaration,
    config: &IamConfig,
    iam_resource: IamResource,
    terraform_type: &Text,
) -> ResourceSpec {
    let schema = provider.schema.as_ref();
    let schema = schema.and_then(|schema| schema.resources.get(terraform_type.as_str()));
    let attributes = schema.map_or(&[][..], |schema| &schema.attributes);
    let reference_field = &config.reference_field.name;
    let has = |name: &str| attributes.iter().any(|attribute| attribute.name == name);

    let mut resource = ResourceSpec::plain(terraform_type);
    resource.strictness = target.resource.strictness;
    resource.locality.clone_from(&target.resource.locality);
    resource
        .hints
        .service_host_name
        .clone_from(&target.resource.hints.service_host_name);
    resource.references = vec![ResourceReference::to(
        reference_field.clone(),
        GvkKey {
            span: terraform_type.span.clone(),
            group: target.kind.group.clone(),
            version: target.kind.versions.own.clone(),
            kind: target.kind.name.clone(),
        },
    )];
    if has("condition") && !config.supports_conditions {
        resource.ignored = vec![Spanned::new("condition".into(), &terraform_type.span)];
    }
    // An ID says where the target is. A bare name does not, so other fields must.
    let mut location_fields = Vec::new();
    if config.reference_field.form == IamReferenceForm::Name {
        location_fields = self::location_fields(&target.resource);
        location_fields.retain(|name| *name != reference_field.value);
        resource.containers = containers(&target.resource);
        resource
            .containers
            .retain(|own| has(&own.tf_field) && own.tf_field != *reference_field);
    }
    resource.iam = Some(IamSpec {
        resource: iam_resource,
        form: config.reference_field.form,
        location_fields,
    });
    rules::gather(&mut resource, provider, &[]);
    super::known_id::add(&mut resource, provider);
    resource
}

/// The fields that the target's ID is made of, with its parents and its location.
fn location_fields(target: &ResourceSpec) -> Vec<String> {
    let placeholders = target
        .identity
        .id_template
        .iter()
        .flat_map(|template| template.placeholders());
    let mut names: Vec<String> = placeholders.map(String::from).collect();
    names.extend(
        containers(target)
            .into_iter()
            .map(|container| container.tf_field.value),
    );
    if target.locality.is_some() {
        names.push("location".into());
    }
    names.sort();
    names.dedup();
    names
}

/// The target's fields that fall back to an annotation, by either key.
fn containers(target: &ResourceSpec) -> Vec<Container> {
    let mut containers = target.containers.clone();
    for parent in &target.hierarchical_references {
        let mut references = target.references.iter();
        let reference = references.find(|reference| reference.key.as_ref() == Some(&parent.key));
        let is_new = containers
            .iter()
            .all(|known| known.parent_type != parent.parent_type);
        if let Some(reference) = reference
            && let Some(field) = &reference.tf_field
            && is_new
            && *parent.parent_type != ParentType::BillingAccount
        {
            containers.push(Container {
                span: parent.span.clone(),
                parent_type: parent.parent_type.clone(),
                tf_field: field.clone(),
                value_template: reference.value_template.clone(),
            });
        }
    }
    containers
}
