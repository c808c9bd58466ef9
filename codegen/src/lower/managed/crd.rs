//! A managed kind's root schema and its CRD, around the three structs.

use serde_json::{Value, json};

use super::cel::{OwnRule, RuleEffect};
use super::declared::{Declared, unique};
use super::envelope::{Planning, Shared, retired, text, unbind_policies};
use super::spec::Strictness;
use super::tree::ResourceTree;
use super::views::Structs;
use crate::diagnostics::Report;
use crate::glue::JsonMap;
use crate::glue::descriptor::Scope;
use crate::load::mapping::{PrinterColumn, Validation};
use crate::lower::json_path;
use crate::model::KindNames;
use crate::model::crd::{Crd, CrdVersion};
use crate::model::schema::{JsonType, Keyword, Schema};

/// The root schema of a kind.
pub fn schema(
    declared: &Declared,
    trees: &[ResourceTree],
    structs: Structs,
    rules: &[OwnRule],
) -> Schema {
    let shared = Shared::of(declared.scope);
    let inputs = [
        structs
            .parameters
            .described("The settings of the external resource.")
            .named("forProvider"),
        structs
            .init_parameters
            .described("Settings that apply at creation and are not enforced afterwards.")
            .named("initProvider"),
    ];
    let planning = Planning::of(declared.has_controller());
    let file = &declared.provider.file;
    let mut members = [&inputs[..], &shared.spec, &planning.spec].concat();
    members.extend(unique(&file.envelope).into_iter().map(retired));
    let has_validations = declared.kinds.iter().any(|it| !it.validations.is_empty());
    if !Strictness::of(file.admission.as_ref()).item_limits && !has_validations {
        unbind_policies(&mut members, rules.len());
    }
    let mut spec = Schema::object(members)
        .described("The desired state.")
        .with(Keyword::Required, ["forProvider"]);
    // A rule that fixes a field needs the status, which shows whether the resource exists.
    let (on_root, on_spec): (Vec<_>, Vec<_>) = rules
        .iter()
        .partition(|rule| rule.effect == RuleEffect::Fixes);
    let stated = declared
        .kinds
        .iter()
        .flat_map(|kind| &kind.validations)
        .map(validation);
    set_rules(
        &mut spec,
        on_spec
            .into_iter()
            .map(OwnRule::to_json)
            .chain(unique(stated)),
    );
    let observation = structs
        .observation
        .described("The external resource, as it was last observed.")
        .named("atProvider");
    let status = Schema::object([&shared.status[..], &planning.status, &[observation]].concat())
        .described("The observed state.");

    let types = Vec::from_iter(
        trees
            .iter()
            .map(|tree| format!("`{}`", tree.spec.terraform_type)),
    );
    let own_words = trees
        .iter()
        .find_map(|tree| tree.description.as_ref())
        .map(|text| format!("\n\n{text}"));
    let role = match declared.is_data_source() {
        true => "Only observes. It reads the Terraform data source",
        false => "Manages the Terraform resource",
    };
    let root = [
        text("apiVersion", "The group and version."),
        text("kind", "The kind."),
        Schema::of(JsonType::Object).named("metadata"),
        spec.named("spec"),
        status.named("status"),
    ];
    let mut root = Schema::object(root)
        .described(format!(
            "{role} {}.{}",
            types.join(" or "),
            own_words.unwrap_or_default()
        ))
        .with(Keyword::Required, ["spec"]);
    set_rules(&mut root, on_root.into_iter().map(OwnRule::to_json));
    root
}

fn set_rules(schema: &mut Schema, rules: impl Iterator<Item = Value>) {
    schema.set_list(Keyword::Validations, rules.collect());
}

/// The members that have a value. Kubernetes drops empty lists and unset keys, and GitOps tools would see that as drift.
fn compact(mut object: Value) -> JsonMap {
    let mut members = object
        .as_object_mut()
        .map(std::mem::take)
        .unwrap_or_default();
    members.retain(|_, value| !value.is_null() && *value != json!([]));
    members
}

fn validation(own: &Validation) -> Value {
    // The server wants a message for a rule of several lines, and the message on one line.
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let fallback = own
        .rule
        .trim()
        .contains('\n')
        .then(|| format!("failed rule: {}", one_line(&own.rule)));
    let rule = json!({
        "rule": own.rule.value,
        "message": own.message.as_ref().map(|message| one_line(message)).or(fallback),
        "messageExpression": own.message_expression,
        "reason": own.reason.map(|reason| reason.as_str()),
        "fieldPath": own.field_path,
        "optionalOldSelf": own.optional_old_self,
    });
    compact(rule).into()
}

fn stated_column(own: &PrinterColumn, report: &mut Report) -> Value {
    if let Some(why) = json_path::refusal(&own.json_path) {
        report
            .error(&own.json_path.span, format!("a column's `jsonPath` {why}"))
            .help("for example `.status.atProvider.id`");
    }
    let column = json!({
        "name": own.name,
        "type": own.column_type.as_str(),
        "jsonPath": own.json_path.value,
        "description": own.description,
        "format": own.format.map(|format| format.as_str()),
        "priority": own.priority.filter(|priority| *priority > 0),
    });
    compact(column).into()
}

pub fn column(name: &str, json_type: &str, path: &str) -> Value {
    json!({ "name": name, "type": json_type, "jsonPath": path })
}

pub fn age_column() -> Value {
    column("AGE", "date", ".metadata.creationTimestamp")
}

fn columns(declared: &Declared, report: &mut Report) -> Vec<Value> {
    let text = |name, path| column(name, "string", path);
    let mut columns = vec![
        text("SYNCED", ".status.conditions[?(@.type=='Synced')].status"),
        text("READY", ".status.conditions[?(@.type=='Ready')].status"),
    ];
    if declared.is_data_source() {
        columns.push(text("ID", ".status.atProvider.id"));
    } else {
        if declared.has_controller() {
            columns.push(text("PENDING", ".status.plan.action"));
        }
        columns.push(text(
            "EXTERNAL-NAME",
            r".metadata.annotations.crossplane\.io/external-name",
        ));
    }
    let stated = declared.kinds.iter().flat_map(|kind| &kind.printer_columns);
    columns.extend(unique(stated.map(|own| stated_column(own, report))));
    columns.push(age_column());
    columns
}

/// The CRD of a kind that the generator names.
pub fn named_crd(
    names: &KindNames,
    scope: Scope,
    categories: &[&str],
    versions: Vec<CrdVersion>,
) -> Crd {
    let crd_names = json!({
        "kind": names.kind,
        "listKind": names.list_kind,
        "plural": names.plural,
        "singular": names.singular,
        "shortNames": names.short_names,
        "categories": categories,
    });
    let settings = json!({ "group": names.group, "names": compact(crd_names), "scope": scope });
    Crd::new(
        json!({ "name": names.crd_name() }),
        compact(settings),
        versions,
    )
}

pub fn crd(declared: &Declared, schema: &Schema, report: &mut Report) -> Crd {
    let columns = columns(declared, report);
    let stated = declared
        .kinds
        .iter()
        .flat_map(|kind| &kind.categories)
        .map(|name| name.as_str());
    let categories = unique(
        ["crossplane", "managed", &declared.provider.file.name]
            .into_iter()
            .chain(stated),
    );
    let version = |(index, name): (usize, &String)| {
        let is_deprecated = index > 0 && name == "v1alpha1";
        let settings = json!({ "additionalPrinterColumns": columns, "subresources": { "status": {} }, "deprecated": is_deprecated.then_some(true) });
        CrdVersion {
            name: name.clone(),
            served: true,
            storage: index == 0,
            settings: compact(settings),
            schema: schema.clone(),
        }
    };
    let versions = declared.versions.iter().enumerate().map(version).collect();
    named_crd(&declared.names, declared.scope, &categories, versions)
}
