//! The schemas that all managed kinds share: Refs, Selectors, policies and conditions. Their JSON is Crossplane's.

use std::sync::LazyLock;

use serde_json::json;

use crate::glue::descriptor::Scope;
use crate::load::published::EnvelopeField;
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
    /// The members of `spec` and `status` beside the three structs.
    pub spec: Vec<Property>,
    pub status: Vec<Property>,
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
        if scope == Scope::Cluster {
            spec.push(deletion_policy.named("deletionPolicy"));
        }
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

/// The members of `spec` and `status` that only the generated provider acts on.
#[derive(Default)]
pub struct Planning {
    pub spec: Vec<Property>,
    pub status: Vec<Property>,
}

impl Planning {
    pub fn of(has_controller: bool) -> &'static Self {
        static WITH: LazyLock<Planning> = LazyLock::new(|| Planning {
            spec: vec![change_policy()],
            status: vec![
                text(
                    "lastHandledReconcileAt",
                    "The last `crossplane.io/reconcile-requested-at` that was acted on.",
                ),
                plan(),
            ],
        });
        static WITHOUT: LazyLock<Planning> = LazyLock::new(Planning::default);
        if has_controller { &WITH } else { &WITHOUT }
    }
}

fn change_policy() -> Property {
    let choice = |words: &[&str]| Schema::of(JsonType::String).with(Keyword::Enum, words);
    let members = vec![
        choice(&["Refused", "Approved", "Automatic"])
            .described("Whether a change may delete the resource and create another.")
            .named("replace"),
        choice(&["Automatic", "Approved"])
            .described("Whether an update waits for an approval.")
            .named("update"),
    ];
    support(SupportType::ChangePolicy, members, &[])
        .described("Which changes wait for a person.")
        .named("changePolicy")
}

fn plan() -> Property {
    let change = Schema::object([
        Schema::of(JsonType::Boolean).named("forcesReplacement"),
        Schema::any().named("from"),
        Schema::of(JsonType::String).named("path"),
        Schema::any().named("to"),
    ]);
    let members = vec![
        text("action", "Such as `Adopt`, `Update` or `Replace`."),
        Schema::list(change).named("changes"),
        text(
            "digest",
            "Set the annotation `provider.codegen/approve` to this, to let the action run.",
        ),
    ];
    support(SupportType::Plan, members, &[])
        .described("What would happen next, while the object waits.")
        .named("plan")
}

/// Takes the bound off `managementPolicies`, if that many rules fit the server's budget without it.
pub fn unbind_policies(spec: &mut [Property], rules: usize) {
    const MOST_RULES: usize = 30;
    let policies = spec.iter_mut().find(|it| it.name == "managementPolicies");
    if let Some(policies) = policies.filter(|_| rules <= MOST_RULES) {
        policies.schema.remove(Keyword::MaxItems);
    }
}

/// A member of `spec` that Crossplane once had.
pub fn retired(field: &EnvelopeField) -> Property {
    let reference = || Shared::of(Scope::Cluster).reference.clone();
    let schema = match field {
        EnvelopeField::ProviderRef => reference(),
        EnvelopeField::PublishConnectionDetailsTo => {
            let texts = |name| Schema::map(Schema::of(JsonType::String)).named(name);
            let metadata = [
                texts("annotations"),
                texts("labels"),
                text("type", "The Secret's type."),
            ];
            let store = reference().with(Keyword::Default, json!({ "name": "default" }));
            let members = [
                store.described("The secret store.").named("configRef"),
                Schema::object(metadata).named("metadata"),
                text("name", "The secret's name."),
            ];
            Schema::object(members).with(Keyword::Required, ["name"])
        }
    };
    schema
        .described("Not supported: an object that sets this stops.")
        .named(field.as_str())
}

pub fn text(name: &str, description: &str) -> Property {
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

pub fn conditions() -> Property {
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
