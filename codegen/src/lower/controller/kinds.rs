//! `ClusterProviderConfig`, `ProviderConfig` and their usages. Their JSON is Crossplane's.

use serde_json::{Value, json};

use crate::diagnostics::{Report, Span, Spanned};

use crate::glue::descriptor::Scope;
use crate::load::Provider;
use crate::load::terraform::Attribute;
use crate::lower::managed::{
    Shared, age_column, column, conditions, named_crd, plain_block, scopes,
};
use crate::lower::provider_arguments;
use crate::lower::rust_types::{self, KindOrigin};
use crate::model::controller::ConfigKind;
use crate::model::crd::CrdVersion;
use crate::model::schema::{JsonType, Keyword, Property, Schema};
use crate::model::{Apply, Kind, KindNames};

/// The service that the configuration kinds are in.
pub const CONFIG_SERVICE: &str = "providerconfig";
const VERSION: &str = "v1beta1";

/// Where the kinds of one provider go.
pub struct Site<'a> {
    pub provider: &'a Provider,
    pub group: &'a str,
    pub span: &'a Span,
    /// The scope of the objects that they configure.
    pub serves: Scope,
}

impl Site<'_> {
    /// Adds the configuration kind of a scope to `kinds`.
    pub fn config(
        &self,
        scope: Scope,
        arguments: Vec<Attribute>,
        kinds: &mut Vec<Kind>,
        report: &mut Report,
    ) -> ConfigKind {
        let names = config_names(self.group, scope);
        let label = Spanned::new(names.kind.clone(), self.span);
        let (configuration, descriptor) = plain_block(
            self.provider,
            &label,
            arguments,
            &provider_arguments::removed(self.provider, scope),
            &provider_arguments::removed_secrets(self.provider, scope),
            scope,
            report,
        );
        let mut members = vec![
            configuration
                .described("The provider's own arguments.")
                .named("configuration"),
            credentials(scope),
        ];
        if scope == Scope::Cluster && self.serves == Scope::Namespaced {
            members.insert(0, allowed_namespaces());
        }
        let spec = Schema::object(members);
        let users = Schema::of(JsonType::Integer).with(Keyword::Format, "int64");
        let status = Schema::object([
            conditions(),
            users.described("How many objects use it.").named("users"),
        ]);
        let description = match scope {
            Scope::Cluster => {
                "Configures the provider for the objects that name it. Its process inherits the pod's environment."
            }
            Scope::Namespaced => {
                "Configures the provider for objects in its namespace. Its process gets none of the pod's environment."
            }
        };
        let parts = [
            spec.described("The desired state.").named("spec"),
            status.described("The observed state.").named("status"),
        ];
        let settings = json!({
            "additionalPrinterColumns": [column("USERS", "integer", ".status.users"), age_column()],
            "subresources": { "status": {} },
        });
        let mut kind = self.kind(&names, scope, root(description, parts, &["spec"]), settings);
        kind.example["metadata"]["name"] = "default".into();
        kinds.push(kind);
        ConfigKind { names, descriptor }
    }

    /// Adds the usage kind for managed objects of a scope to `kinds`.
    pub fn usage(&self, scope: Scope, kinds: &mut Vec<Kind>) -> KindNames {
        let names = names(self.group, scope, "ProviderConfigUsage");
        let reference = |members: &[&str]| {
            let texts = members
                .iter()
                .map(|name| Schema::of(JsonType::String).named(*name));
            Schema::object(texts).with(Keyword::Required, members)
        };
        let parts = [
            reference(&["kind", "name"])
                .described("The configuration.")
                .named("providerConfigRef"),
            reference(&["apiVersion", "kind", "name", "uid"])
                .described("The object that uses it.")
                .named("resourceRef"),
        ];
        let description = "Records that an object uses a configuration. The provider writes it.";
        let settings = json!({ "additionalPrinterColumns": [
            column("CONFIG-NAME", "string", ".providerConfigRef.name"),
            column("RESOURCE-KIND", "string", ".resourceRef.kind"),
            column("RESOURCE-NAME", "string", ".resourceRef.name"),
            age_column(),
        ] });
        let schema = root(description, parts, &["providerConfigRef", "resourceRef"]);
        kinds.push(self.kind(&names, scope, schema, settings));
        names
    }

    fn kind(
        &self,
        names: &KindNames,
        scope: Scope,
        schema: Schema,
        version_settings: Value,
    ) -> Kind {
        let version = CrdVersion {
            name: VERSION.into(),
            served: true,
            storage: true,
            settings: serde_json::from_value(version_settings).unwrap_or_default(),
            schema: schema.clone(),
        };
        Kind {
            names: names.clone(),
            scope,
            service: crate::lower::service_id(
                self.provider,
                &scopes::service_in(&self.provider.file, CONFIG_SERVICE, self.serves),
            ),
            span: self.span.clone(),
            crd: named_crd(names, scope, &["crossplane", "provider"], vec![version]),
            apply: Apply::Either,
            example: crate::lower::example::manifest(names, VERSION, scope, &schema),
            versions: rust_types::versions(
                names,
                KindOrigin::Imported,
                vec![(VERSION.into(), schema)],
            ),
        }
    }
}

fn allowed_namespaces() -> Property {
    Schema::list(Schema::of(JsonType::String))
        .described("The namespaces whose objects may use it. A name may end in `*`. Without this, all may.")
        .named("allowedNamespaces")
}

pub fn config_names(group: &str, scope: Scope) -> KindNames {
    names(group, scope, "ProviderConfig")
}

fn names(group: &str, scope: Scope, base: &str) -> KindNames {
    let kind = match scope {
        Scope::Cluster => format!("Cluster{base}"),
        Scope::Namespaced => base.into(),
    };
    KindNames {
        group: group.into(),
        list_kind: format!("{kind}List"),
        plural: crate::names::plural(&kind),
        singular: kind.to_lowercase(),
        short_names: Vec::new(),
        kind,
    }
}

/// A tenant may not read the pod's files or variables, or use its identity.
fn credentials(scope: Scope) -> Property {
    let holder = |name: &str, member: &str, description: &str| {
        let holder = Schema::object([text(member)]).with(Keyword::Required, [member]);
        holder.described(description).named(name)
    };
    let secret = Shared::of(scope).secret_key.clone();
    let mut properties = vec![
        secret
            .described("For the source `Secret`.")
            .named("secretRef"),
    ];
    let mut sources = vec!["None", "Secret"];
    if scope == Scope::Cluster {
        sources.extend(["Environment", "Filesystem", "InjectedIdentity"]);
        properties.push(holder("env", "name", "For the source `Environment`."));
        properties.push(holder("fs", "path", "For the source `Filesystem`."));
    }
    let source = Schema::of(JsonType::String).with(Keyword::Enum, sources);
    properties.push(source.described("Where the JSON is.").named("source"));
    Schema::object(properties)
        .with(Keyword::Required, ["source"])
        .described("Further arguments, as one JSON object by their Terraform names. `configuration` wins over them.")
        .named("credentials")
}

fn root(description: &str, parts: [Property; 2], required: &[&str]) -> Schema {
    let head = [
        text("apiVersion"),
        text("kind"),
        Schema::of(JsonType::Object).named("metadata"),
    ];
    Schema::object(head.into_iter().chain(parts))
        .described(description)
        .with(Keyword::Required, required)
}

fn text(name: &str) -> Property {
    Schema::of(JsonType::String).named(name)
}
