//! Where a kind or a field comes from, or why a field is absent.

use std::borrow::Borrow;

use serde_json::json;

use crate::diagnostics::{Report, snippet};
use crate::glue::ValueExpr;
use crate::glue::descriptor::{Field, FieldSource, Leaf, Naming, Presence, Secret, Variant};
use crate::model::schema::Schema;
use crate::model::{Api, Kind, Provenance, RuleOrigin, Trace};
use crate::names::json_name;
use crate::text::printable;

const LEARNED: &str = "learned from the provider, in the facts file";
const STRUCTS: [[&str; 2]; 3] = [
    ["spec", "forProvider"],
    ["spec", "initProvider"],
    ["status", "atProvider"],
];

/// `subject` is `[service or group/]Kind[.field.path]`, by JSON or by Terraform names.
pub fn explain(api: &Api, subject: &str, report: &mut Report) -> Option<String> {
    let (place, rest) = subject.split_once('/').unwrap_or(("", subject));
    let steps = Vec::from_iter(
        rest.split('.')
            .map(|step| step.split('[').next().unwrap_or(step)),
    );
    let (name, path) = steps.split_first()?;
    let kind = find_kind(api, place, name, report)?;
    let Some(terraform) = kind.terraform() else {
        return from_schema(
            kind,
            path,
            "it comes from this CRD, and not from Terraform",
            report,
        );
    };

    let is_in_struct = STRUCTS.iter().any(|own| path.starts_with(own));
    let root = kind.versions.first().map(|version| &version.schema);
    let is_in_envelope = path.len() > 1
        && root
            .and_then(|root| descend(root, path.iter().copied()))
            .is_some();
    if is_in_envelope && !is_in_struct {
        return from_schema(
            kind,
            path,
            "every managed kind has it, and it is not sent to Terraform",
            report,
        );
    }
    let prefixes = STRUCTS.iter().flat_map(|own| [&own[..], &own[1..]]);
    let path = prefixes
        .filter_map(|prefix| path.strip_prefix(prefix))
        .next()
        .unwrap_or(path);
    let variants = std::iter::zip(&terraform.descriptor.variants, &terraform.provenance);
    let mut misses = Report::default();
    let parts = Vec::from_iter(variants.filter_map(|(variant, provenance)| match path {
        [] => Some(whole_kind(kind, variant) + &lines_behind(&provenance.traces, "")),
        _ => {
            let chain = chain(kind, variant, path, &mut misses)?;
            field(kind, variant, provenance, &chain)
        }
    }));
    if parts.is_empty() {
        report.absorb(misses);
    }
    (!parts.is_empty()).then(|| parts.join("\n"))
}

fn find_kind<'a>(api: &'a Api, place: &str, name: &str, report: &mut Report) -> Option<&'a Kind> {
    let is_in_place = |kind: &&Kind| {
        [
            "",
            &kind.service.name,
            &kind.service.package(),
            &kind.names.group,
        ]
        .contains(&place)
    };
    let kinds = || api.kinds().filter(is_in_place);
    let found = kinds().filter(|kind| kind.names.kind.eq_ignore_ascii_case(name));
    match Vec::from_iter(found)[..] {
        [kind] => return Some(kind),
        [] => report
            .failure(format!("there is no kind `{name}`"))
            .suggest(name, kinds().map(|kind| &kind.names.kind)),
        ref several => {
            let choice = |kind: &&Kind| format!("{}/{}", kind.service.package(), kind.names.kind);
            let choices = joined(several.iter().map(choice), ", ");
            report
                .failure(format!("several kinds are named `{name}`"))
                .help(format!("name one of {choices}"))
        }
    };
    None
}

fn joined(parts: impl Iterator<Item = impl Borrow<str>>, separator: &str) -> String {
    Vec::from_iter(parts).join(separator)
}

/// Rows without a value are left out.
fn table(title: &str, rows: &[(&str, String)]) -> String {
    let mut text = format!("{title}\n");
    for (label, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
        let value = printable(value).replace('\n', "\n                ");
        text += &format!("  {label:<14}{value}\n");
    }
    text
}

/// The mapping's lines about the field at a Terraform path, or about the kind if that is empty.
fn lines_behind(traces: &[Trace], path: &str) -> String {
    let note = |trace: &Trace| {
        let label = format!("this line {}", trace.effect);
        format!("\n{}\n", snippet(&trace.span, &label))
    };
    let own = traces.iter().filter(|trace| trace.path == path);
    own.map(note).collect()
}

fn whole_kind(kind: &Kind, variant: &Variant) -> String {
    let identity = &variant.identity;
    let chooser = match identity.naming {
        Naming::User if variant.name_in_spec().is_some() => {
            "chosen by the user; the field wins, then the annotation, then metadata.name"
        }
        Naming::User => "chosen by the user; it defaults to metadata.name",
        Naming::Provider => "assigned by the provider",
    };
    let names = |test: fn(&Field) -> bool| {
        let fields = variant.fields.iter().filter(|field| test(field));
        joined(fields.map(|field| field.json_name.as_str()), ", ")
    };
    let versions = kind.versions.iter().map(|version| version.name.as_str());
    let mut rows = vec![
        ("Terraform", variant.terraform_type.clone()),
        ("Versions", joined(versions, ", ")),
    ];
    if variant.data_source().is_none() {
        let import_id = match &identity.import_id {
            ValueExpr::Expand(template, _) => template.to_string(),
            _ => "from the external name".into(),
        };
        rows.extend([
            ("External name", format!("{}, {chooser}", identity.field)),
            ("Import ID", import_id),
            ("Lookup", identity.lookup.describe(str::to_owned)),
        ]);
    }
    let outputs = names(|field| !field.in_parameters() && field.in_observation());
    rows.extend([
        ("Inputs", names(Field::in_parameters)),
        ("Outputs", outputs),
    ]);
    let title = format!("{} ({})", kind.names.kind, kind.names.crd_name());
    table(&title, &rows)
}

/// The fields along a path, as far as the API has any.
fn chain<'v>(
    kind: &Kind,
    variant: &'v Variant,
    path: &[&str],
    report: &mut Report,
) -> Option<Vec<&'v Field>> {
    let (mut chain, mut level) = (Vec::new(), &variant.fields);
    for step in path {
        let has_key = |field: &&Field| field.keys().any(|key| key == *step);
        let has_name = |field: &&Field| {
            field.terraform_name == *step || json_name(&field.terraform_name) == *step
        };
        let found = level.iter().find(has_key);
        let Some(field) = found.or_else(|| level.iter().find(has_name)) else {
            let message = format!(
                "{} has no `{}`, because `{}` has no such attribute",
                kind.names.kind,
                path.join("."),
                variant.terraform_type
            );
            let known = level.iter();
            let known = known.flat_map(|field| field.keys().chain([field.terraform_name.as_str()]));
            report.failure(message).suggest(step, known);
            return None;
        };
        chain.push(field);
        // Below these there is nothing in the API, and the reason is the same for all of it.
        if field.source == FieldSource::Ignored
            || field.secret.is_some()
            || field.leaf == Leaf::Opaque
        {
            break;
        }
        level = &field.fields;
    }
    Some(chain)
}

fn field(
    kind: &Kind,
    variant: &Variant,
    provenance: &Provenance,
    chain: &[&Field],
) -> Option<String> {
    let field = *chain.last()?;
    let path = joined(chain.iter().map(|own| own.terraform_name.as_str()), ".");
    let json_names = || chain.iter().map(|own| own.json_name.as_str());
    let root = &kind.versions.first()?.schema;
    let in_struct = |own: [&'static str; 2]| {
        let schema = descend(root, own.into_iter().chain(json_names()))?;
        Some((own.join("."), schema))
    };
    let (structs, schemas): (Vec<_>, Vec<_>) = STRUCTS.into_iter().filter_map(in_struct).unzip();
    let schema = schemas.first().copied();
    let structs = if structs.is_empty() {
        "none of the three structs".into()
    } else {
        structs.join(", ")
    };
    let description = schema.and_then(|schema| schema.description.as_deref());
    let rows = [
        ("Terraform", attribute(variant, field, &path)),
        ("Type", schema.map(Schema::type_label).unwrap_or_default()),
        ("In", structs),
        ("Because", reason(field)),
        ("Rules", rules(variant, provenance, field, &path)),
        ("References", references(field)),
        ("Description", description.unwrap_or_default().into()),
    ];
    let title = format!("{}.{}", kind.names.kind, joined(json_names(), "."));
    let traces = &provenance.traces;
    let has_own_lines = traces.iter().any(|trace| trace.path == path);
    let lines = lines_behind(traces, if has_own_lines { &path } else { "" });
    Some(table(&title, &rows) + &lines)
}

fn attribute(variant: &Variant, field: &Field, path: &str) -> String {
    let presence = match field.presence {
        Presence::Required => "required",
        Presence::Optional => "optional",
        Presence::Defaulted => "optional; the provider picks a default",
        Presence::ReadOnly => "an output",
    };
    if field.in_terraform() {
        format!("{path} of {} ({presence})", variant.terraform_type)
    } else {
        format!("none in {}", variant.terraform_type)
    }
}

/// One target to a line.
fn references(field: &Field) -> String {
    let targets = field.reference.iter().flat_map(|link| link.targets());
    let lines = targets.map(|to| {
        let read = to.target_field.as_deref().unwrap_or("the external name");
        let template = to.value_template.as_ref();
        let template = template.map_or(String::new(), |it| format!(", as {it}"));
        format!(
            "{} or {}: {read} of {}.{}{template}",
            to.ref_key, to.selector_key, to.target.kind, to.target.group
        )
    });
    joined(lines, "\n")
}

/// Each rule on a field's value, and who asked for it. One to a line.
fn rules(variant: &Variant, provenance: &Provenance, field: &Field, path: &str) -> String {
    let mut values = json!(field.constraints.as_deref().cloned().unwrap_or_default());
    values["type"] = "integer".into();
    values["format"] = values["format"]["name"].clone();
    values["immutable"] = true.into();
    values["default"] = json!(field.default);
    let mut origins: Vec<_> = provenance
        .rules
        .iter()
        .filter(|rule| rule.path == path)
        .map(|rule| (rule.key, &rule.origin))
        .collect();
    for key in ["minItems", "maxItems"] {
        if !values[key].is_null() && origins.iter().all(|(own, _)| *own != key) {
            origins.push((key, &RuleOrigin::Schema));
        }
    }
    let mut lines = Vec::new();
    for (key, origin) in origins {
        let origin = match origin {
            RuleOrigin::Schema => "from the provider's schema".into(),
            RuleOrigin::Learned => LEARNED.into(),
            RuleOrigin::Provider(span) | RuleOrigin::Entry(span) => format!("from {span}"),
        };
        lines.push(format!("{key}: {} ({origin})", values[key]));
    }
    for relation in variant
        .relations
        .iter()
        .filter(|relation| relation.paths().any(|own| own == path))
    {
        let sentence = relation
            .rule
            .sentence(&relation.paths().collect::<Vec<_>>());
        let origin = if relation.confirmed {
            LEARNED
        } else {
            "only late initialisation heeds this"
        };
        lines.push(format!("{sentence} ({origin})"));
    }
    lines.join("\n")
}

fn reason(field: &Field) -> String {
    match (&field.source, field.secret, field.presence) {
        (FieldSource::Ignored, ..) if field.terraform_name == "timeouts" => {
            "the `timeouts` block is never part of the API; the entry's `timeouts` set it".into()
        }
        (FieldSource::Ignored, ..) => {
            "the mapping leaves it out, with all that is inside it".into()
        }
        (FieldSource::Name(_), ..) => {
            "the object's name, external name or location stands for it".into()
        }
        (FieldSource::Labels, ..) => "metadata.labels feeds it".into(),
        (FieldSource::Directive(key), ..) => format!("the annotation {key} feeds it"),
        (FieldSource::Location, ..) => {
            "it picks the Terraform type, and feeds its region or zone".into()
        }
        (FieldSource::Injected, ..) => "it is injected, for the controller alone".into(),
        (FieldSource::Unsent, ..) => "the API keeps it, although the provider lacks it".into(),
        (_, Some(_), Presence::ReadOnly) => {
            "it is a secret, so only the connection Secret holds it".into()
        }
        (_, Some(Secret::Sensitive), _) => {
            "it is a secret, so it is read from a Secret and is never in status".into()
        }
        (_, Some(Secret::WriteOnly), _) => {
            "it is write-only, so it is read from a Secret and is never stored".into()
        }
        _ if field.leaf == Leaf::Opaque => {
            "it is free-form JSON, so its members are not fields of the API".into()
        }
        (_, _, Presence::ReadOnly) => "only the provider sets it".into(),
        _ if field.identifier => "it locates the resource, so initProvider lacks it".into(),
        _ => String::new(),
    }
}

fn descend<'s, 'p>(
    root: &'s Schema,
    mut path: impl Iterator<Item = &'p str>,
) -> Option<&'s Schema> {
    path.try_fold(root, |schema, step| schema.element().property(step))
}

/// A field that only the CRD describes. `origin` says where it comes from.
fn from_schema(kind: &Kind, path: &[&str], origin: &str, report: &mut Report) -> Option<String> {
    let root = &kind
        .crd
        .spec
        .versions
        .iter()
        .find(|version| version.storage)?
        .schema;
    let under = |prefix: &[&'static str]| descend(root, prefix.iter().chain(path).copied());
    let title = [&[kind.names.kind.as_str()], path].concat().join(".");
    let Some(schema) = under(&[])
        .or_else(|| under(&["spec"]))
        .or_else(|| under(&["status"]))
    else {
        let (last, parents) = path.split_last()?;
        let level = descend(root, parents.iter().copied())
            .map_or(&[][..], |parent| parent.element().properties());
        report
            .failure(format!(
                "the CRD {} has no field `{}`",
                kind.names.crd_name(),
                path.join(".")
            ))
            .suggest(last, level.iter().map(|p| &p.name));
        return None;
    };
    let names = schema.element().properties().iter();
    let description = schema.description.as_deref();
    let rows = [
        ("Type", schema.type_label()),
        ("Fields", joined(names.map(|own| own.name.as_str()), ", ")),
        ("Description", description.unwrap_or_default().into()),
    ];
    Some(format!(
        "{}\n{}\n",
        table(&title, &rows),
        snippet(&kind.span, origin)
    ))
}
