//! What a takeover cannot carry over, or carries over only with a person's word.

use serde::Serialize;
use serde_json::Value;

use super::place::Place;
use crate::commands::acceptances;
use crate::commands::diff::KindId;

#[derive(Clone)]
pub struct Finding {
    pub topic: Topic,
    /// The Terraform type that it is about, or else the kind. Empty for the provider as a whole.
    pub about: String,
    /// None for the provider as a whole.
    pub kinds: Vec<KindId>,
    pub place: Place,
}

/// What is noticed about one kind, and where.
pub type Notes = Vec<(Topic, Place)>;

/// An acceptance is matched by this data, so it holds no line number and no prose.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(
    tag = "what",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Topic {
    // Of a kind that is not taken over.
    NoTerraformType,
    TypeMissing,
    DoesNotGenerate,
    // Of a kind.
    Naming,
    ExternalName,
    NameInSpec {
        field: String,
    },
    NoReconciler,
    SchemaVersion {
        published: u64,
        ours: u64,
    },
    FieldMissing {
        path: String,
    },
    OutputMissing {
        path: String,
    },
    FieldForGo {
        path: String,
    },
    RequiredFieldOmitted {
        path: String,
    },
    SecretInClear {
        path: String,
    },
    Extractor {
        path: String,
    },
    ExtractorWaits {
        path: String,
    },
    ConnectionKey {
        key: Option<String>,
    },
    Initializer,
    PasswordGenerator {
        path: String,
    },
    Hook {
        member: String,
    },
    Method {
        file: String,
    },
    VersionLost,
    LineDropped {
        path: String,
    },
    // Of the provider.
    Fork {
        module: String,
    },
    ProviderVersion {
        published: Option<String>,
        ours: Option<String>,
    },
    NoProviderBlock,
    NoConfiguration,
    Credentials {
        arguments: Vec<String>,
    },
    ArgumentNotFollowed {
        path: String,
    },
    SourcesNotServed {
        sources: Vec<String>,
    },
    TenantSources {
        sources: Vec<String>,
    },
    UnreadConfiguration {
        paths: Vec<String>,
    },
    SecretsInClear {
        fields: usize,
    },
    Flags {
        flags: Vec<String>,
    },
    FlagDefault {
        flag: String,
        published: String,
        ours: String,
    },
    FlagsNotFound,
    Family,
    Webhook {
        file: String,
    },
    Controller {
        file: String,
    },
    Option {
        name: String,
    },
    StrayHook {
        member: String,
        file: String,
    },
    Unread {
        file: String,
    },
}

impl Finding {
    pub fn of_provider(topic: Topic, place: &Place) -> Self {
        Self {
            topic,
            about: String::new(),
            kinds: Vec::new(),
            place: place.clone(),
        }
    }

    pub fn subject(&self) -> &str {
        if self.about.is_empty() {
            "the provider"
        } else {
            &self.about
        }
    }

    /// Names this very finding, as `diff` names a change.
    pub fn key(&self) -> Value {
        acceptances::key(&self.topic, self.subject())
    }
}

impl Topic {
    /// Whether the kind is left without a reconciler.
    pub fn refuses(&self) -> bool {
        matches!(
            self,
            Self::NoTerraformType | Self::TypeMissing | Self::DoesNotGenerate
        )
    }
}
