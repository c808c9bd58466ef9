//! The sentences of findings, and their remedies.

use std::fmt;

use super::finding::{Finding, Topic};

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.subject(), self.topic)
    }
}

fn listed(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|it| format!("`{it}`"))).join(", ")
}

impl Topic {
    /// What the maintainer can do, other than accept it.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::NoTerraformType | Self::Controller { .. } | Self::Webhook { .. } => {
                "run that code in a program of its own"
            }
            Self::TypeMissing
            | Self::OutputMissing { .. }
            | Self::Fork { .. }
            | Self::ProviderVersion { .. }
            | Self::SchemaVersion { .. } => {
                "take over with a binary that is built from the same source"
            }
            Self::DoesNotGenerate | Self::VersionLost | Self::LineDropped { .. } => {
                "write it by hand, and see what `codegen generate` says"
            }
            Self::Naming => "give the entry an `idTemplate`",
            Self::ExternalName => {
                "check what reads that annotation, such as a reference with no `targetField`"
            }
            Self::NameInSpec { .. } => "check that your users' objects give the same name in both",
            Self::NoReconciler => "check the entry's `resourceID`, `strings` and `validate`",
            Self::FieldMissing { .. } | Self::FieldForGo { .. } => {
                "use `aliasOf` if it feeds an argument, or `removed` if it can be ignored"
            }
            Self::RequiredFieldOmitted { .. } => "give it a `default`, or make it the `resourceID`",
            Self::SecretInClear { .. } | Self::SecretsInClear { .. } => {
                "set `sensitive: true` in a later version of the kind"
            }
            Self::Extractor { .. } => "replace `unsupported` by a `targetField`",
            Self::ExtractorWaits { .. } => {
                "check that an early create only fails and is tried again"
            }
            Self::ConnectionKey { .. } => "add it to the entry's `connectionDetails`",
            Self::PasswordGenerator { .. } => "check that the code does no more than that",
            Self::Hook { member } if member.starts_with("OperationTimeouts") => {
                "give the entry `timeouts`"
            }
            Self::Initializer
            | Self::Hook { .. }
            | Self::Method { .. }
            | Self::Option { .. }
            | Self::StrayHook { .. }
            | Self::Unread { .. } => "read the code, and write a hook if it is still needed",
            Self::NoProviderBlock => "take over with --plugin-dir, or with a whole schema",
            Self::NoConfiguration => {
                "copy their CRDs into the folder, and name them under `controller.published`"
            }
            Self::Credentials { .. } => "compare `controller.published` with this code",
            Self::ArgumentNotFollowed { .. } | Self::SourcesNotServed { .. } => {
                "complete `controller.published.credentials`"
            }
            Self::TenantSources { .. } => {
                "list them under `tenantSources`, if every tenant may use the pod's files, variables and identity"
            }
            Self::UnreadConfiguration { .. } => {
                "give each an argument, or list it under `ignoredFields`"
            }
            Self::Flags { .. } | Self::FlagsNotFound => {
                "check your users' runtime settings against `provider --help`"
            }
            Self::FlagDefault { .. } => "tell your users to pass the flag",
            Self::Family => "publish one package, and have users replace the family by it",
        }
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const KEPT: &str = "its CRD is kept, and nothing reconciles it";
        const STOPS: &str = "so an object that sets it stops";
        let version = |it: &Option<String>| it.clone().unwrap_or("unknown".into());
        f.write_str(&match self {
            Self::NoTerraformType => format!("no Terraform resource is behind this kind; {KEPT}"),
            Self::TypeMissing => format!("the Terraform provider lacks this type; {KEPT}"),
            Self::DoesNotGenerate => format!("no mapping could be written for this kind; {KEPT}"),
            Self::Naming => "the rule for its external name and ID is not carried over, so it cannot be found by its name".into(),
            Self::ExternalName => "its ID is carried over, but a new object gets another external name than upjet gave".into(),
            Self::OutputMissing { path } => format!("the Terraform provider lacks `{path}`, so the status never has it"),
            Self::NameInSpec { field } => format!("upjet sends the external name as `{field}`, and here that field of the spec wins"),
            Self::NoReconciler => "it has no generated controller, so its engine and its naming are assumed".into(),
            Self::SchemaVersion { published, ours } => format!("its state has version {published}, and the Terraform provider's has version {ours}"),
            Self::FieldMissing { path } => format!("the Terraform provider lacks `{path}`, {STOPS}"),
            Self::FieldForGo { path } => format!("only hand-written Go reads `{path}`, {STOPS}"),
            Self::RequiredFieldOmitted { path } => format!("the Terraform provider requires `{path}`, which the published API lacks"),
            Self::SecretInClear { path } => format!("the secret `{path}` stays a plain field, as it was published"),
            Self::Extractor { path } => format!("what the reference on `{path}` reads is not carried over, so resolving it fails"),
            Self::ExtractorWaits { path } => format!("the reference on `{path}` waits for a condition, and here it does not"),
            Self::ConnectionKey { key: Some(key) } => format!("the key `{key}` of the connection Secret is no longer written"),
            Self::ConnectionKey { key: None } => "further keys of the connection Secret are no longer written".into(),
            Self::Initializer => "a hand-written initialiser no longer runs".into(),
            Self::PasswordGenerator { path } => format!("a hand-written initialiser is taken to generate `{path}`"),
            Self::Hook { member } => format!("what hand-written Go gives to `{member}` no longer applies"),
            Self::Method { file } => format!("its hand-written methods in {file} no longer run"),
            Self::VersionLost => "its earlier versions could not be frozen".into(),
            Self::LineDropped { path } => format!("what was derived for `{path}` does not generate, and was left out"),
            Self::Fork { module } => format!("it is built with {module}, whose changes are not examined"),
            Self::ProviderVersion { published, ours } => format!("it pins version {} of the Terraform provider, and the schema's version is {}", version(published), version(ours)),
            Self::NoProviderBlock => "the schema lacks the provider's own block, so no controller is generated".into(),
            Self::NoConfiguration => "its configuration kinds were not found, so others are generated".into(),
            Self::Credentials { arguments } if arguments.is_empty() => "its configuration is taken to give the Terraform provider no argument".into(),
            Self::Credentials { arguments } => format!("its configuration is taken to give {}", listed(arguments)),
            Self::ArgumentNotFollowed { path } => format!("how its configuration gives `{path}` is not carried over"),
            Self::SourcesNotServed { sources } => format!("these ways to log in are not taken over, and stop the objects that use them: {}", listed(sources)),
            Self::TenantSources { sources } => format!("a namespaced configuration with one of these sources stops its objects: {}", listed(sources)),
            Self::UnreadConfiguration { paths } => format!("a configuration that sets one of these stops its objects: {}", listed(paths)),
            Self::SecretsInClear { fields } => format!("fields that look secret stay plain, as they were published, with `sensitive: false`: {fields}"),
            Self::Flags { flags } => format!("these flags are accepted, and have no effect: {}", listed(flags)),
            Self::FlagDefault { flag, published, ours } => format!("the default of `--{flag}` was {published}, and is {ours}"),
            Self::FlagsNotFound => "its flags were not found, and the program exits on one that it does not know".into(),
            Self::Family => "its package is one of a family, or depends on others, and that is not taken over".into(),
            Self::Webhook { file } => format!("the webhooks in {file} are not taken over"),
            Self::Controller { file } => format!("the hand-written controller in {file} no longer runs"),
            Self::Option { name } => format!("what it gives to `{name}` no longer applies"),
            Self::StrayHook { member, file } => format!("{file} sets `{member}`, which no longer applies, for kinds that could not be told"),
            Self::Unread { file } => format!("{file} could not be followed to its end"),
        })
    }
}
