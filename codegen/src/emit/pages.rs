//! The values for the reference pages and examples. Each is finished Markdown or YAML.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::emitted::Emitted;
use super::layout;
use crate::glue::ValueExpr;
use crate::glue::descriptor::{Field, FieldSource, Naming, Scope, Variant};
use crate::model::schema::{Keyword, Schema};
use crate::model::{Api, Apply, Kind, Service, Version};
use crate::names::Ident;
use crate::text::markdown::{cell, code, doc_lines, in_table};

#[derive(Serialize)]
pub struct Example {
    kind: String,
    manifest: String,
}

pub fn example(kind: &Kind) -> Emitted<Example> {
    Ok(Example {
        kind: kind.names.kind.clone(),
        manifest: crate::text::yaml::to_string(&kind.example)?,
    })
}

#[derive(Serialize)]
pub struct KindPage<'a> {
    kind: &'a str,
    description: String,
    api_versions: Vec<String>,
    /// For a frozen version, the stored one.
    successor: Option<PageLink>,
    /// For the stored version, the frozen ones.
    frozen: Vec<PageLink>,
    scope: Scope,
    rust_type: String,
    crd: String,
    example: String,
    server_side: bool,
    variants: Vec<VariantRow>,
    sections: Vec<Section>,
    relations: Vec<String>,
}

#[derive(Serialize)]
struct PageLink {
    version: String,
    page: String,
}

#[derive(Serialize)]
struct VariantRow {
    terraform_type: String,
    external_name: String,
    import_id: String,
    before_create: String,
    annotations: Vec<String>,
}

#[derive(Serialize)]
struct Section {
    title: String,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    path: String,
    r#type: String,
    description: String,
}

pub fn kind<'a>(api: &Api, kind: &'a Kind, version: &Version) -> KindPage<'a> {
    let root = &version.schema;
    let at = |path: [&str; 2]| root.property(path[0])?.property(path[1]);
    let sections = match (
        kind.terraform(),
        at(["spec", "forProvider"]),
        at(["status", "atProvider"]),
    ) {
        (Some(_), Some(inputs), Some(observed)) => vec![
            section("Inputs: `spec.forProvider`", inputs, None),
            section("Outputs: `status.atProvider`", observed, Some(inputs)),
        ],
        _ => vec![section("Fields", root, None)],
    };
    let modules = [
        &api.package,
        &kind.service.provider,
        &kind.service.name,
        &version.name,
    ]
    .map(|name| Ident::module(name).to_string());
    let is_frozen = kind.is_frozen(version);
    let link = |own: &Version| PageLink {
        version: own.name.clone(),
        page: if kind.is_frozen(own) {
            layout::frozen_page_name(kind, own)
        } else {
            format!("{}.md", kind.names.file_stem())
        },
    };
    let (frozen, current): (Vec<&Version>, Vec<&Version>) =
        kind.versions.iter().partition(|own| kind.is_frozen(own));
    let (shown, successor, frozen) = if is_frozen {
        (
            vec![version],
            current.first().copied().map(link),
            Vec::new(),
        )
    } else {
        (current, None, frozen.into_iter().map(link).collect())
    };
    KindPage {
        successor,
        frozen,
        kind: &kind.names.kind,
        description: doc_lines(root.description.as_deref().unwrap_or_default()).join("\n"),
        api_versions: shown
            .iter()
            .map(|version| format!("{}/{}", kind.names.group, version.name))
            .collect(),
        scope: kind.scope,
        rust_type: format!("{}::{}", modules.join("::"), kind.names.rust_type()),
        crd: layout::local(kind, crate::tree::CRDS, "yaml"),
        example: layout::local(kind, crate::tree::EXAMPLES, "yaml"),
        server_side: kind.apply == Apply::ServerSide,
        variants: version
            .terraform
            .iter()
            .flat_map(|terraform| &terraform.descriptor.variants)
            .filter(|own| own.data_source().is_none())
            .map(variant)
            .collect(),
        sections,
        relations: relations(version),
    }
}

fn variant(variant: &Variant) -> VariantRow {
    let identity = &variant.identity;
    let field = code(&identity.field);
    let directives = variant.fields.iter().filter_map(|field| {
        if let FieldSource::Directive(key) = &field.source {
            Some(in_table(code(key)))
        } else {
            None
        }
    });
    VariantRow {
        terraform_type: in_table(code(&variant.terraform_type)),
        external_name: in_table(match identity.naming {
            Naming::User if variant.name_in_spec().is_some() => {
                format!("{field} in the spec; defaults to the annotation, then to `metadata.name`")
            }
            Naming::User => format!("{field}; defaults to `metadata.name`"),
            Naming::Provider => format!("{field}; assigned by the provider"),
        }),
        import_id: match &identity.import_id {
            ValueExpr::Expand(template, _) => in_table(code(template.text())),
            _ => "from the external name".into(),
        },
        before_create: in_table(identity.lookup.describe(code)),
        annotations: directives.collect(),
    }
}

/// Lists the fields of `schema`, without those that `listed` has too.
fn section(title: &str, schema: &Schema, listed: Option<&Schema>) -> Section {
    let mut rows = Vec::new();
    collect_rows(schema, listed, "", &mut rows);
    Section {
        title: title.into(),
        rows,
    }
}

fn collect_rows(object: &Schema, listed: Option<&Schema>, prefix: &str, rows: &mut Vec<Row>) {
    let required_names = object.required_names();
    for property in object.properties() {
        let (schema, listed) = (
            &property.schema,
            listed.and_then(|listed| listed.property(&property.name)),
        );
        let path = format!("{prefix}{}", property.name);
        if listed.is_none() {
            let required = if property.needed || required_names.contains(property.name.as_str()) {
                ", required"
            } else {
                ""
            };
            let description =
                cell(schema.description.as_deref().unwrap_or_default()) + &rules(schema);
            rows.push(Row {
                path: in_table(code(&path)),
                r#type: schema.type_label() + required,
                description,
            });
        }
        let element = schema.element();
        if element.support_type.is_none() && element.properties.is_some() {
            collect_rows(
                element,
                listed.map(Schema::element),
                &format!("{path}."),
                rows,
            );
        }
    }
}

/// The rules on a field and on its items, as sentences that each follow a space.
fn rules(schema: &Schema) -> String {
    const LABELS: [(Keyword, &str); 10] = [
        (Keyword::Enum, "One of"),
        (Keyword::Default, "Default"),
        (Keyword::Pattern, "Pattern"),
        (Keyword::Minimum, "Minimum"),
        (Keyword::Maximum, "Maximum"),
        (Keyword::MinLength, "Minimum length"),
        (Keyword::MaxLength, "Maximum length"),
        (Keyword::MinItems, "Minimum items"),
        (Keyword::MaxItems, "Maximum items"),
        (Keyword::ListMapKeys, "Items are keyed by"),
    ];
    let mut text = String::new();
    for (keyword, label) in LABELS {
        let value = [schema, schema.element()]
            .into_iter()
            .map(|own| own.get(keyword))
            .find(|value| !value.is_null());
        if let Some(value) = value {
            let value = value
                .as_str()
                .map_or_else(|| value.to_string(), String::from);
            text.push_str(&in_table(format!(" {label}: {}.", code(&value))));
        }
    }
    text
}

/// The confirmed relations of a version's variants, as sentences.
fn relations(version: &Version) -> Vec<String> {
    let mut sentences = Vec::new();
    for variant in version
        .terraform
        .iter()
        .flat_map(|own| &own.descriptor.variants)
    {
        for relation in variant
            .relations
            .iter()
            .filter(|relation| relation.confirmed)
        {
            let names: Vec<_> = relation
                .paths()
                .map(|path| code(&json_path(&variant.fields, &path)))
                .collect();
            let sentence = relation.rule.sentence(&names);
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
    }
    sentences
}

/// A dotted Terraform path by its JSON names.
fn json_path(mut level: &[Field], path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('.') {
        let field = level.iter().find(|field| field.terraform_name == name);
        names.push(field.map_or(name, |field| &field.json_name));
        level = field.map_or(&[], |field| &field.fields);
    }
    names.join(".")
}

#[derive(Serialize)]
pub struct ServicePage {
    name: String,
    kinds: Vec<KindLink>,
    nodes: Vec<GraphNode>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
struct KindLink {
    kind: String,
    group: String,
    page: String,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct GraphNode {
    id: String,
    label: String,
}

#[derive(Serialize)]
struct Edge {
    from: String,
    to: String,
    label: String,
}

pub fn service(service: &Service) -> ServicePage {
    let served = service
        .kinds
        .iter()
        .filter(|kind| !kind.versions.is_empty());
    let link = |kind: &Kind| KindLink {
        kind: kind.names.kind.clone(),
        group: kind.names.group.clone(),
        page: layout::local(kind, crate::tree::DOCS, "md"),
    };
    let mut nodes = BTreeSet::new();
    let mut edges = BTreeMap::<_, BTreeSet<&str>>::new();
    for kind in &service.kinds {
        let mut node = |group: &str, name: &str| {
            let label = if group == kind.names.group {
                name.into()
            } else {
                format!("{name}.{group}")
            };
            let id = label.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            nodes.insert(GraphNode {
                id: id.clone(),
                label: mermaid_text(&label),
            });
            id
        };
        let mut pending: Vec<&Field> = kind
            .terraform()
            .into_iter()
            .flat_map(|own| &own.descriptor.variants)
            .flat_map(|variant| &variant.fields)
            .collect();
        while let Some(field) = pending.pop() {
            pending.extend(&field.fields);
            for to in field.reference.iter().flat_map(|link| link.targets()) {
                let ends = (
                    node(&kind.names.group, &kind.names.kind),
                    node(&to.target.group, &to.target.kind),
                );
                edges.entry(ends).or_default().insert(&field.json_name);
            }
        }
    }
    let edge = |((from, to), fields): (_, BTreeSet<&str>)| Edge {
        from,
        to,
        label: mermaid_text(&Vec::from_iter(fields).join(", ")),
    };
    ServicePage {
        name: service.id.package(),
        kinds: served.map(link).collect(),
        nodes: Vec::from_iter(nodes),
        edges: edges.into_iter().map(edge).collect(),
    }
}

fn mermaid_text(text: &str) -> String {
    let escape = |c: char| {
        if c.is_ascii_alphanumeric() || " ,.-_".contains(c) {
            c.to_string()
        } else {
            format!("#{};", u32::from(c))
        }
    };
    text.chars().map(escape).collect()
}
