//! The arguments of every command.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use serde_json::Value;

use crate::commands::takeover::TakeoverFormat;
use crate::diagnostics::MessageFormat;
use crate::load::decode::Decode;
use crate::load::mapping::ServiceMapping;
use crate::load::provider::ProviderFile;
use crate::load::settings::SettingsFile;

const USAGE: &str = "codegen [OPTIONS]\n       codegen <COMMAND>";
const AFTER_HELP: &str = "\
Start a provider:
  codegen init --source hashicorp/tls --name tls --mappings mappings
  codegen generate

Exit status: 0 for success; 1 for faults in the input, stale output or a breaking change; 2 for wrong usage.";

/// Generates Kubernetes CRDs and Rust types from ServiceMappings and Terraform provider schemas.
///
/// With no command, it runs `generate`.
#[derive(Parser)]
#[command(name = "codegen", version, override_usage = USAGE, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub generate: Generate,
    /// How errors and warnings are printed
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        value_name = "FORMAT"
    )]
    pub message_format: MessageFormat,
}

impl Cli {
    /// Only a global option may come before a command, which would ignore any other.
    pub fn read(
        args: impl IntoIterator<Item = impl Into<OsString> + Clone>,
    ) -> Result<Self, clap::Error> {
        let mut command = Self::command();
        let matches = command.try_get_matches_from_mut(args)?;
        let early = command
            .get_arguments()
            .filter(|arg| !arg.is_global_set())
            .find(|arg| {
                matches.ids().any(|id| id == arg.get_id())
                    && matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
            });
        if let (Some(name), Some(early)) = (matches.subcommand_name(), early) {
            let message = format!("'{early}' cannot come before the command '{name}'");
            return Err(command.error(ErrorKind::ArgumentConflict, message));
        }
        Self::from_arg_matches(&matches)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Write the crate, the CRDs and their docs
    Generate(Generate),
    /// Show the Terraform type, import ID and configuration that manifests stand for
    Render(Render),
    /// Draft mappings for a provider's resources, adding only what is new
    Init(Init),
    /// Derive mappings from a checkout of an upjet provider, and report how they differ from what it publishes
    Takeover(TakeoverArgs),
    /// Save a provider's schema, or refresh the saved schemas and facts
    Schema(SchemaArgs),
    /// Learn enums, integers, immutability and IDs from a provider's binary
    Probe(Probe),
    /// Show the Terraform attribute and the mapping lines behind a field, or why it is absent
    Explain(Explain),
    /// Compare two generated APIs, and fail on a breaking change
    Diff(Diff),
    /// Keep kinds' old APIs served, and move their entries to the next version
    Freeze(FreezeArgs),
    /// Print manifests in another version of their kinds
    Convert(Convert),
    /// Print the JSON Schema of an input file, for editors
    JsonSchema {
        #[arg(value_enum)]
        file: InputFile,
    },
    /// Print a completion script for a shell
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct MappingsArg {
    /// A provider folder, which holds provider.yaml, or a folder of them
    #[arg(long = "mappings", default_value = "mappings", value_name = "DIR")]
    pub folder: PathBuf,
}

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    pub mappings: MappingsArg,
    /// Where the crate goes
    #[arg(long, default_value = "generated", value_name = "DIR")]
    pub out: PathBuf,
    /// Write nothing; name stale, missing and left-over files, and fail if there are any
    #[arg(long)]
    pub check: bool,
    /// A folder of .hbs files that replace the built-in templates of the same names
    #[arg(long, value_name = "DIR")]
    pub templates: Option<PathBuf>,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub mappings: MappingsArg,
    /// YAML or JSON files of objects; `-` is standard input
    #[arg(required = true, value_name = "MANIFEST")]
    pub manifests: Vec<PathBuf>,
    /// YAML documents, or one JSON object per line
    #[arg(long, value_enum, default_value_t = DataFormat::Yaml)]
    pub format: DataFormat,
    /// Let references name other namespaces, as a controller may
    #[arg(long)]
    pub any_namespace: bool,
}

#[derive(Args)]
pub struct Convert {
    /// The version to convert to, such as `v1beta2`
    #[arg(long, value_name = "VERSION")]
    pub to: String,
    #[command(flatten)]
    pub mappings: MappingsArg,
    /// YAML or JSON files of objects; `-` is standard input
    #[arg(required = true, value_name = "MANIFEST")]
    pub manifests: Vec<PathBuf>,
    /// YAML documents, or one JSON object per line
    #[arg(long, value_enum, default_value_t = DataFormat::Yaml)]
    pub format: DataFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DataFormat {
    Yaml,
    Json,
}

// Where a provider's binary comes from.
#[derive(Args)]
pub struct Origin {
    /// A version or a constraint, such as `6.34.0` or `~> 6.0` [default: the snapshot's own, or else the newest]
    #[arg(long, value_name = "VERSION")]
    pub version: Option<String>,
    /// Take the provider from this folder, or this file, and not from a registry
    #[arg(long, value_name = "DIR")]
    pub plugin_dir: Option<PathBuf>,
    /// The program that downloads providers [default: tofu, or else terraform]
    #[arg(long, value_name = "PATH")]
    pub binary: Option<PathBuf>,
}

#[derive(Args)]
pub struct TakeoverArgs {
    /// The top folder of the upjet provider's source. It is read as text, and nothing in it is run
    pub checkout: PathBuf,
    /// Ask the Terraform provider in this folder, or this file, for its schema and its lookups
    #[arg(
        long,
        value_name = "DIR",
        required_unless_present = "schema",
        conflicts_with = "schema"
    )]
    pub plugin_dir: Option<PathBuf>,
    /// Take the schema from the output of `codegen schema` or `terraform providers schema -json`, and run no provider
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// The output of `codegen probe` that goes with --schema
    #[arg(long, value_name = "FILE", conflicts_with = "plugin_dir")]
    pub facts: Option<PathBuf>,
    /// The Terraform provider's address [default: the one in the checkout's Makefile]
    #[arg(long, value_name = "ADDRESS")]
    pub source: Option<String>,
    /// The Terraform provider's version. With --schema: the version that the file is of, if it does not say [default: the one in the checkout's Makefile]
    #[arg(long, value_name = "VERSION")]
    pub version: Option<String>,
    #[command(flatten)]
    pub mappings: MappingsArg,
    /// The findings and breaks that have been accepted [default: accepted-changes.yaml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub accept: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    pub format: TakeoverFormat,
}

impl TakeoverArgs {
    /// `pinned` is the version in the checkout's Makefile.
    pub fn origin(&self, pinned: Option<&str>) -> Origin {
        Origin {
            version: self.version.as_deref().or(pinned).map(String::from),
            plugin_dir: self.plugin_dir.clone(),
            binary: None,
        }
    }
}

#[derive(Args)]
pub struct Init {
    /// The provider to ask, such as `hashicorp/aws`, or the path of its binary. With --schema: which provider, if the file holds several
    #[arg(long, value_name = "ADDRESS", required_unless_present = "schema")]
    pub source: Option<String>,
    #[command(flatten)]
    pub origin: Origin,
    /// Draft from the output of `codegen schema` or `terraform providers schema -json`, and run no provider
    #[arg(long, value_name = "FILE", conflicts_with = "Origin")]
    pub schema: Option<PathBuf>,
    /// The output of `codegen probe` that goes with --schema
    #[arg(
        long,
        value_name = "FILE",
        requires = "schema",
        conflicts_with = "Origin"
    )]
    pub facts: Option<PathBuf>,
    /// Describe the fields that the schema does not, from a checkout of the provider or its folder of docs
    #[arg(long, value_name = "DIR")]
    pub docs: Option<PathBuf>,
    /// The provider's short name, such as `aws`
    #[arg(long)]
    pub name: String,
    #[command(flatten)]
    pub mappings: MappingsArg,
    /// Only the resource types that match, such as 'aws_s3_*'; may be repeated
    #[arg(long = "resource", value_name = "GLOB")]
    pub resources: Vec<String>,
    /// Also the data sources that match, as kinds that only observe; may be repeated. Resources are then drafted only if --resource names them
    #[arg(long = "data-source", value_name = "GLOB")]
    pub data_sources: Vec<String>,
    /// The end of each API group [default: NAME.example.org]
    #[arg(long)]
    pub domain: Option<String>,
}

#[derive(Args)]
pub struct SchemaArgs {
    /// The provider, such as `hashicorp/aws`, or the path of its binary; needs --out
    #[arg(long, value_name = "ADDRESS", requires = "out")]
    pub source: Option<String>,
    /// Where the schema goes: a .json or .json.gz file. Without it, the snapshots and facts under --mappings are refreshed
    #[arg(long, value_name = "FILE", requires = "source")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub mappings: MappingsArg,
    #[command(flatten)]
    pub origin: Origin,
    /// Keep only the resources that --mappings uses
    #[arg(long)]
    pub only_mapped: bool,
    /// Leave out the provider's descriptions
    #[arg(long)]
    pub no_descriptions: bool,
    /// Also refresh one folder's descriptions, from a checkout of the provider or its folder of docs
    #[arg(long, value_name = "DIR", conflicts_with_all = ["source", "no_descriptions"])]
    pub docs: Option<PathBuf>,
}

#[derive(Args)]
pub struct Probe {
    /// The provider, such as `hashicorp/aws`, or the path of its binary; needs --out
    #[arg(long, value_name = "ADDRESS", requires = "out")]
    pub source: Option<String>,
    /// Where the facts go. Without it, each folder under --mappings gets those of its mapped resources
    #[arg(
        long,
        value_name = "FILE",
        requires = "source",
        conflicts_with = "folder"
    )]
    pub out: Option<PathBuf>,
    /// Only the resource types that match, such as 'aws_s3_*'; may be repeated
    #[arg(long = "resource", value_name = "GLOB", requires = "source")]
    pub resources: Vec<String>,
    #[command(flatten)]
    pub mappings: MappingsArg,
    #[command(flatten)]
    pub origin: Origin,
}

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    pub mappings: MappingsArg,
    /// Such as `Bucket` or `Bucket.versioning.enabled`; `s3/Bucket` picks a service or group
    #[arg(value_name = "KIND[.field.path]")]
    pub subject: String,
}

#[derive(Args)]
pub struct Diff {
    /// The earlier generated folder, or any folder of CRDs
    #[arg(
        value_name = "OLD_OUT",
        required_unless_present = "base",
        requires = "new"
    )]
    pub old: Option<PathBuf>,
    /// The later one
    #[arg(value_name = "NEW_OUT")]
    pub new: Option<PathBuf>,
    /// Compare --out with what it was where this branch left GIT_REF; GIT_REF:PATH if it has moved
    #[arg(long, value_name = "GIT_REF", conflicts_with = "old")]
    pub base: Option<String>,
    /// The folder is new: if --base lacks it, count every kind as added
    #[arg(long, requires = "base")]
    pub first: bool,
    /// The checkout's generated folder, for --base
    #[arg(
        long,
        default_value = "generated",
        value_name = "DIR",
        conflicts_with = "old"
    )]
    pub out: PathBuf,
    /// How the changes are printed
    #[arg(long, value_enum, default_value_t)]
    pub format: crate::commands::diff::ReportFormat,
    /// The breaking changes that are accepted [default: accepted-changes.yaml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub accept: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum InputFile {
    /// provider.yaml
    Provider,
    /// A ServiceMapping
    Mapping,
    /// codegen.yaml
    Settings,
}

impl InputFile {
    pub fn json_schema(self) -> Value {
        let (title, mut schema) = match self {
            Self::Provider => ("provider.yaml", ProviderFile::json_schema()),
            Self::Mapping => ("ServiceMapping", ServiceMapping::json_schema()),
            Self::Settings => ("codegen.yaml", SettingsFile::json_schema()),
        };
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = title.into();
        schema
    }
}

#[derive(Args)]
#[command(
    override_usage = "codegen freeze (OLD_OUT | --base GIT_REF) [--next VERSION] [OPTIONS] [KIND]..."
)]
pub struct FreezeArgs {
    /// The generated folder that has the old APIs, unless --base is given; then the kinds, such as
    /// `Bucket` or `Bucket.s3.example.org` [default: the kinds that break]
    #[arg(value_name = "OLD_OUT|KIND", required_unless_present = "base")]
    pub words: Vec<String>,
    /// Take the old APIs from --out as it was in Git, as `diff --base` does
    #[arg(long, value_name = "GIT_REF")]
    pub base: Option<String>,
    /// The checkout's generated folder, for --base
    #[arg(
        long,
        default_value = "generated",
        value_name = "DIR",
        requires = "base"
    )]
    pub out: PathBuf,
    /// The version that the kinds move to, such as `v1beta2`. Needed if any kind is frozen
    #[arg(long, value_name = "VERSION")]
    pub next: Option<String>,
    #[command(flatten)]
    pub mappings: MappingsArg,
    /// The breaks that need no new version [default: accepted-changes.yaml, if it exists]
    #[arg(long, value_name = "FILE")]
    pub accept: Option<PathBuf>,
}
