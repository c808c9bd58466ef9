//! What a provider's process gets of the pod: which variables, and which files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tfplugin::{Binary, Environment, Launch, Sandbox};

use crate::config::Configuration;
use crate::values::{each_text, has_text};

/// Where the clouds' libraries would ask for the node's identity. Nothing listens at port 9.
const NO_IDENTITY: [(&str, &str); 7] = [
    ("ARM_MSI_ENDPOINT", "http://127.0.0.1:9"),
    ("ARM_USE_CLI", "false"),
    ("ARM_USE_MSI", "false"),
    ("AWS_EC2_METADATA_DISABLED", "true"),
    ("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://127.0.0.1:9"),
    ("GCE_METADATA_HOST", "127.0.0.1:9"),
    ("MSI_ENDPOINT", "http://127.0.0.1:9"),
];

/// A tenant gets these too, since they say how to reach the network.
const OF_THE_NETWORK: [&str; 5] = [
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

/// These name files of this program's own.
const OUR_OWN: [&str; 2] = ["KUBECONFIG", "_"];

/// Other variables that name a folder, such as `HOME`, give no right to it.
const NAMING_A_FOLDER: [&str; 2] = ["CAPATH", "CERT_DIR"];

pub struct Confinement {
    is_enforced: bool,
    /// From `--provider-file`.
    files: Vec<PathBuf>,
    variables: Vec<(OsString, OsString)>,
}

impl Confinement {
    pub fn new(files: &[PathBuf]) -> Self {
        let support = Sandbox::check_support();
        if let Err(error) = &support {
            tracing::warn!(
                "provider processes are not confined, so no namespaced configuration is served: {error}"
            );
        }
        Self {
            is_enforced: support.is_ok(),
            files: files.into(),
            variables: std::env::vars_os().collect(),
        }
    }

    pub fn launch(&self, binary: &Binary, config: &Configuration) -> Result<Launch, String> {
        let mut launch = Launch::new(binary.clone(), Environment::Inherited);
        let mut named = Vec::new();
        if config.is_tenants() {
            self.admit_tenant(config)?;
            let is_shared = |name: &OsString| {
                OF_THE_NETWORK
                    .iter()
                    .any(|it| name.eq_ignore_ascii_case(it))
            };
            launch.environment = Environment::Empty;
            launch.variables = self
                .variables
                .iter()
                .filter(|(name, _)| is_shared(name))
                .cloned()
                .collect();
            named.extend(named_by_variables(&launch.variables));
            launch
                .variables
                .extend(NO_IDENTITY.map(|(name, value)| (name.into(), value.into())));
        } else {
            named.extend(named_by_variables(&self.variables));
            named.extend(
                config
                    .plugin
                    .files
                    .iter()
                    .map(PathBuf::from)
                    .chain(self.files.clone()),
            );
            each_text(&config.arguments, &mut |text| {
                named.extend(named_by_argument(text))
            });
        }
        let readable = named.into_iter().map(with_its_volume).collect();
        launch.sandbox = self.is_enforced.then_some(Sandbox { readable });
        Ok(launch)
    }

    /// For a process that is given no configuration, and so needs nothing.
    pub fn launch_bare(&self, binary: &Binary) -> Launch {
        let mut launch = Launch::new(binary.clone(), Environment::Empty);
        let variables = NO_IDENTITY.map(|(name, value)| (name.into(), value.into()));
        launch.variables = variables.into();
        let readable = Vec::new();
        launch.sandbox = self.is_enforced.then_some(Sandbox { readable });
        launch
    }

    fn admit_tenant(&self, config: &Configuration) -> Result<(), String> {
        if !self.is_enforced {
            let text = "this kernel cannot confine a provider's process, so only a ClusterProviderConfig can be used";
            return Err(text.into());
        }
        match has_text(&config.arguments, &is_an_external_account) {
            true => Err(format!(
                "{} has an external-account document, which could send away a token of the pod's; use a key, or a ClusterProviderConfig",
                config.address
            )),
            false => Ok(()),
        }
    }
}

fn named_by_variables(variables: &[(OsString, OsString)]) -> Vec<PathBuf> {
    let mut named = Vec::new();
    for (name, value) in variables
        .iter()
        .filter(|(name, _)| OUR_OWN.iter().all(|own| name != own))
    {
        let may_be_a_folder = NAMING_A_FOLDER
            .iter()
            .any(|end| name.as_encoded_bytes().ends_with(end.as_bytes()));
        let paths = std::env::split_paths(value).filter(|it| it.is_absolute());
        named.extend(paths.filter(|it| may_be_a_folder || it.is_file()));
    }
    named
}

/// An argument such as `/` or `/run` may be a path in a URL, so a folder has to be deeper than that.
fn named_by_argument(text: &str) -> Option<PathBuf> {
    const SHALLOWEST_FOLDER: usize = 3;
    let path = match text.strip_prefix("~/") {
        Some(rest) => std::env::home_dir()?.join(rest),
        None => text.into(),
    };
    let is_deep_folder = || path.components().count() >= SHALLOWEST_FOLDER && path.is_dir();
    (path.is_absolute() && (path.is_file() || is_deep_folder())).then_some(path)
}

/// The kubelet renews a file in a volume by replacing it, and a rule would stay with the old one.
fn with_its_volume(path: PathBuf) -> PathBuf {
    let volume = path.parent().filter(|it| it.join("..data").is_dir());
    volume.map(Path::to_path_buf).unwrap_or(path)
}

/// Google's libraries fetch a token from wherever such a document says, and send it wherever it says.
///
/// They read JSON more leniently than we do, so this looks at the text, with its escapes undone.
fn is_an_external_account(text: &str) -> bool {
    let mut pieces = text.split("\\u00");
    let mut plain = String::from(pieces.next().unwrap_or_default());
    for (code, rest) in pieces.filter_map(|it| it.split_at_checked(2)) {
        plain.extend(u8::from_str_radix(code, 16).map(char::from));
        plain += rest;
    }
    plain.contains("\"external_account")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_external_account_is_known_however_it_is_spelled() {
        assert!(is_an_external_account(
            r#"{"source_credentials": {"type": "external_account"}}"#
        ));
        assert!(is_an_external_account(
            r#"{"TYPE": "\u0065xternal\u005Faccount", "x": "\ud800"}"#
        ));
        assert!(!is_an_external_account(
            r#"{"type": "service_account", "private_key": "a\u003d"}"#
        ));
    }

    #[test]
    fn a_variable_gives_its_file_or_volume_and_never_our_own() {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join(path);
        std::fs::create_dir_all(at("volume/..data")).unwrap();
        for file in ["volume/token", "key", "kubeconfig"] {
            std::fs::write(at(file), "").unwrap();
        }
        let variables = [
            ("TOKEN_FILE", "volume/token"),
            ("KEY", "key"),
            ("KUBECONFIG", "kubeconfig"),
            ("HOME", ""),
        ];
        let named =
            named_by_variables(&variables.map(|(name, path)| (name.into(), at(path).into())));
        assert_eq!(
            Vec::from_iter(named.into_iter().map(with_its_volume)),
            [at("volume"), at("key")]
        );
        assert_eq!(
            [named_by_argument("/"), named_by_argument("/usr")],
            [None, None]
        );
    }
}
