//! Getting hold of a provider's binary, and asking it, in isolation, for its schema.

mod download;
mod isolation;
pub mod seal;
mod wanted;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use crate::tfplugin::{Binary, FindError, IdentitySchema, Provider, ProviderSchema};
use download::Download;
pub use isolation::{Asked, Isolation};
pub use wanted::Wanted;

/// How long a provider may take to describe itself. The largest need about a second of CPU time.
pub const PATIENCE: Duration = Duration::from_secs(40);

/// A provider that is at hand, and has described itself.
pub struct LoadedPlugin {
    pub binary: Binary,
    /// `HOST/NAMESPACE/NAME`.
    pub address: String,
    pub schema: ProviderSchema,
    pub identities: BTreeMap<String, IdentitySchema>,
    /// Dropping it removes the binary.
    _download: Option<Download>,
}

impl LoadedPlugin {
    pub fn load(wanted: &Wanted, variables: &BTreeMap<String, String>) -> Result<Self, String> {
        let (binary, download) = locate(wanted)?;
        let (isolation, _) = Isolation::refusing().map_err(|error| error.to_string())?;
        let launch = isolation.launch(&binary, variables);
        let (schema, identities) = isolation.runtime.block_on(async {
            let provider = Provider::start(&launch)
                .await
                .map_err(|it| it.to_string())?;
            let asking = async { tokio::try_join!(provider.schema(), provider.identity_schemas()) };
            let answer = tokio::time::timeout(PATIENCE, asking).await;
            provider.kill().await;
            let answer = answer.map_err(|_| "it does not answer".to_owned())?;
            answer.map_err(|error| format!("{error}\n{}", provider.output_tail()))
        })?;
        Ok(Self {
            address: address(wanted, &binary),
            binary,
            schema,
            identities,
            _download: download,
        })
    }

    /// The address, and the version if it is known.
    pub fn label(&self) -> String {
        match &self.binary.version {
            Some(version) => format!("{} {version}", self.address),
            None => self.address.clone(),
        }
    }
}

fn locate(wanted: &Wanted) -> Result<(Binary, Option<Download>), String> {
    let find = |place: &Path| Binary::find(place, wanted.source, wanted.version);
    let program = wanted.program.filter(|path| names_provider(path));
    let own_path = Some(Path::new(wanted.source)).filter(|path| is_path(path));
    if let Some(place) = own_path.or(program).or(wanted.plugin_dir) {
        match find(place) {
            Ok(binary) => return Ok((binary, None)),
            // Only tofu and terraform unpack a mirror's archives.
            Err(FindError::NoProvider { .. } | FindError::NoVersion { .. })
                if has_archives(place) => {}
            Err(error) => return Err(error.to_string()),
        }
    }
    let download = Download::run(wanted)?;
    let binary = find(&download.plugin_dir()).map_err(|error| error.to_string())?;
    Ok((binary, Some(download)))
}

fn names_provider(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with("terraform-provider-")
}

/// Whether a `source` is a path. An address is none, even if some file has its name.
fn is_path(source: &Path) -> bool {
    names_provider(source)
        || source.is_absolute()
        || source.starts_with(".")
        || source.starts_with("..")
}

fn has_archives(folder: &Path) -> bool {
    let mut entries = walkdir::WalkDir::new(folder)
        .max_depth(4)
        .into_iter()
        .flatten();
    entries.any(|entry| entry.path().extension().is_some_and(|it| it == "zip"))
}

fn address(wanted: &Wanted, binary: &Binary) -> String {
    let source = wanted.source.to_lowercase();
    match (&binary.address, source.matches('/').count()) {
        (Some(address), _) => address.clone(),
        _ if is_path(Path::new(wanted.source)) => format!("localhost/local/{}", binary.name),
        (None, 0) => format!("registry.terraform.io/hashicorp/{source}"),
        (None, 1) => format!("registry.terraform.io/{source}"),
        (None, _) => source,
    }
}
