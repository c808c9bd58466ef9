//! Everything in a managed kind's CRD outside the three structs. Its JSON is Crossplane's.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::entries::{Declared, unique};
use super::tree::ResourceTree;
use super::views::Structs;
use crate::diagnostics::Report;
use crate::glue::JsonMap;
use crate::glue::descriptor::Scope;
use crate::load::mapping::{PrinterColumn, Validation};
use crate::model::crd::{Crd, CrdVersion};
use crate::model::schema::{JsonType, Keyword, Property, Schema, SupportType};

const POLICIES: [&str; 6] = [
    "Observe",
    "Create",
    "Update",
    "Delete",
    "LateInitialize",
    "*",
];

/// The schemas that all kinds of one scope share.
pub struct Shared {
    pub reference: Schema,
    pub selector: Schema,
    pub secret_key: Schema,
    pub secret: Schema,
    spec: Vec<Property>,
    status: Vec<Property>,
}

impl Shared {
    pub fn of(scope: Scope) -> &'static Self {
        static NAMESPACED: LazyLock<Shared> = LazyLock::new(|| Shared::new(Scope::Namespaced));
        static CLUSTER: LazyLock<Shared> = LazyLock::new(|| Shared::new(Scope::Cluster));
        match scope {
            Scope::Namespaced => &NAMESPACED,
            Scope::Cluster => &CLUSTER,
        }
    }

    fn new(scope: Scope) -> Self {
        // An object in a namespace may refer to others, but reads only its own Secrets.
        let (target_namespace, secret_namespace) = match scope {
            Scope::Namespaced => (
                vec![text("namespace", "Defaults to this object's.")],
                vec![],
            ),
            Scope::Cluster => (vec![], vec![text("namespace", "The Secret's namespace.")]),
        };
        let name = || text("name", "The object's name.");
        let reference = |more: &[Property]| {
            support(
                SupportType::Reference,
                [&[name(), policy()], more].concat(),
                &["name"],
            )
        };
        let labels = Schema::map(Schema::of(JsonType::String))
            .described("Labels that it must have.")
            .named("matchLabels");
        let controller = Schema::of(JsonType::Boolean)
            .described("It must share this object's controller.")
            .named("matchControllerRef");
        let secret_name = [vec![text("name", "The Secret's name.")], secret_namespace].concat();
        let secret = all_required(SupportType::SecretReference, secret_name.clone());

        let policies = Schema::list(words(SupportType::ManagementPolicy, &POLICIES))
            .described(
                "What the controller may do with the external resource. An empty list pauses it.",
            )
            .with(Keyword::Default, json!(["*"]))
            // Without a bound, the rules that read this list are over the server's cost budget.
            .with(Keyword::MaxItems, POLICIES.len());
        let provider_config = match scope {
            Scope::Namespaced => all_required(
                SupportType::ProviderConfigReference,
                vec![text("kind", "The object's kind."), name()],
            )
            .with(
                Keyword::Default,
                json!({ "kind": "ClusterProviderConfig", "name": "default" }),
            ),
            Scope::Cluster => reference(&[]).with(Keyword::Default, json!({ "name": "default" })),
        };
        let deletion_policy = words(SupportType::DeletionPolicy, &["Orphan", "Delete"])
            .described("Whether deleting this object deletes the external resource.")
            .with(Keyword::Default, "Delete");
        let mut spec = vec![
            policies.named("managementPolicies"),
            provider_config
                .described("The provider configuration to use.")
                .named("providerConfigRef"),
            secret
                .clone()
                .described("The Secret that receives the sensitive attributes.")
                .named("writeConnectionSecretToRef"),
        ];
        spec.extend((scope == Scope::Cluster).then(|| deletion_policy.named("deletionPolicy")));
        Self {
            reference: reference(&target_namespace),
            selector: support(
                SupportType::Selector,
                [vec![controller, labels, policy()], target_namespace].concat(),
                &[],
            ),
            secret_key: all_required(
                SupportType::SecretKeySelector,
                [vec![text("key", "The key in the Secret.")], secret_name].concat(),
            ),
            secret,
            spec,
            status: vec![
                conditions(),
                generation("The `metadata.generation` that was last reconciled."),
            ],
        }
    }
}

fn text(name: &str, description: &str) -> Property {
    Schema::of(JsonType::String)
        .described(description)
        .named(name)
}

fn generation(description: &str) -> Property {
    Schema::of(JsonType::Integer)
        .with(Keyword::Format, "int64")
        .described(description)
        .named("observedGeneration")
}

fn words(support_type: SupportType, words: &[&str]) -> Schema {
    Schema {
        support_type: Some(support_type),
        ..Schema::of(JsonType::String).with(Keyword::Enum, words)
    }
}

fn support(support_type: SupportType, properties: Vec<Property>, required: &[&str]) -> Schema {
    let schema = Schema {
        support_type: Some(support_type),
        ..Schema::object(properties)
    };
    if required.is_empty() {
        schema
    } else {
        schema.with(Keyword::Required, required)
    }
}

fn all_required(support_type: SupportType, properties: Vec<Property>) -> Schema {
    support(
        support_type,
        properties.clone(),
        &Vec::from_iter(properties.iter().map(|property| property.name.as_str())),
    )
}

fn policy() -> Property {
    let choice = |words: [&str; 2]| Schema::of(JsonType::String).with(Keyword::Enum, words);
    let resolution = choice(["Required", "Optional"])
        .with(Keyword::Default, "Required")
        .described("Whether a miss is an error.");
    let resolve = choice(["Always", "IfNotPresent"])
        .described("Whether a field that has a value is resolved again.");
    Schema::object([resolution.named("resolution"), resolve.named("resolve")]).named("policy")
}

fn conditions() -> Property {
    let time = Schema::of(JsonType::String)
        .with(Keyword::Format, "date-time")
        .described("When `status` last changed.");
    let members = vec![
        time.named("lastTransitionTime"),
        text("message", "Details for a person."),
        generation("The `metadata.generation` that this describes."),
        text("reason", "The cause, in one word."),
        text("status", "`True`, `False` or `Unknown`."),
        text("type", "The aspect, such as `Ready` or `Synced`."),
    ];
    Schema::list(support(
        SupportType::Condition,
        members,
        &["lastTransitionTime", "reason", "status", "type"],
    ))
    .with(Keyword::ListType, "map")
    .with(Keyword::ListMapKeys, ["type"])
    .described("The state of the object.")
    .named("conditions")
}

/// The root schema of a kind.
pub fn schema(
    declared: &Declared,
    trees: &[ResourceTree],
    structs: Structs,
    mut rules: Vec<Value>,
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
    let mut spec = Schema::object([&inputs[..], &shared.spec].concat())
        .described("The desired state.")
        .with(Keyword::Required, ["forProvider"]);
    for own in trees
        .iter()
        .flat_map(|tree| &tree.resource.validations)
        .map(validation)
    {
        rules.extend((!rules.contains(&own)).then_some(own));
    }
    if !rules.is_empty() {
        spec.set(Keyword::Validations, rules);
    }
    let observation = structs
        .observation
        .described("The external resource, as it was last observed.")
        .named("atProvider");
    let status = Schema::object(shared.status.iter().cloned().chain([observation]))
        .described("The observed state.");

    let types = Vec::from_iter(trees.iter().map(|tree| format!("`{}`", tree.resource.name)));
    let own_words = trees
        .iter()
        .find_map(|tree| tree.description.as_ref())
        .map(|text| format!("\n\n{text}"));
    let root = [
        text("apiVersion", "The group and version."),
        text("kind", "The kind."),
        Schema::of(JsonType::Object).named("metadata"),
        spec.named("spec"),
        status.named("status"),
    ];
    Schema::object(root)
        .described(format!(
            "Manages the Terraform resource {}.{}",
            types.join(" or "),
            own_words.unwrap_or_default()
        ))
        .with(Keyword::Required, ["spec"])
}

/// Kubernetes drops empty lists and unset keys, and GitOps tools would see that as drift.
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

fn column(own: &PrinterColumn, report: &mut Report) -> Value {
    if !own.json_path.starts_with('.') {
        report
            .error(
                &own.json_path.span,
                "a column's `jsonPath` must start with a dot",
            )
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

pub fn crd(declared: &Declared, schema: &Schema, report: &mut Report) -> Crd {
    let names = &declared.names;
    let resources = || declared.entries.iter().map(|entry| &entry.resource);
    let built_in = |name: &str, json_type: &str, path: &str| json!({ "name": name, "type": json_type, "jsonPath": path });
    let mut columns = vec![
        built_in(
            "SYNCED",
            "string",
            ".status.conditions[?(@.type=='Synced')].status",
        ),
        built_in(
            "READY",
            "string",
            ".status.conditions[?(@.type=='Ready')].status",
        ),
        built_in(
            "EXTERNAL-NAME",
            "string",
            r".metadata.annotations.crossplane\.io/external-name",
        ),
    ];
    for own in resources().flat_map(|resource| &resource.printer_columns) {
        let own = column(own, report);
        columns.extend((!columns.contains(&own)).then_some(own));
    }
    columns.push(built_in("AGE", "date", ".metadata.creationTimestamp"));

    let mut categories = vec!["crossplane".into(), "managed".into()];
    for own in unique(
        [&declared.provider.file.name]
            .into_iter()
            .chain(resources().flat_map(|resource| &resource.categories)),
    ) {
        categories.extend((!categories.contains(&own)).then_some(own));
    }
    let crd_names = json!({
        "kind": names.kind,
        "listKind": names.list_kind,
        "plural": names.plural,
        "singular": names.singular,
        "shortNames": names.short_names,
        "categories": categories,
    });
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
    let settings = compact(
        json!({ "group": names.group, "names": compact(crd_names), "scope": declared.scope }),
    );
    Crd::new(
        json!({ "name": names.crd_name() }),
        settings,
        declared.versions.iter().enumerate().map(version).collect(),
    )
}
