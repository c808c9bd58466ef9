//! OpenTofu, in a private folder that lasts for one reconcile.

use std::fs;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use provider_apis::config::example_org::v1alpha1::ProviderConfigSpec;
use provider_apis::support::glue::descriptor::Variant;
use provider_apis::support::glue::{RESOURCE_LABEL, escape_all};
use provider_apis::support::{Configuration, State};
use serde_json::{Value, json};
use tempfile::TempDir;

const STATE_FILE: &str = "terraform.tfstate";

pub struct Tofu {
    folder: TempDir,
    address: String,
}

impl Tofu {
    pub async fn new(
        source: &str,
        config: &ProviderConfigSpec,
        configuration: &Configuration,
    ) -> Result<Self> {
        let name = source.rsplit('/').next().unwrap_or(source);
        let settings = config
            .providers
            .as_ref()
            .and_then(|providers| providers.get(name))
            .cloned()
            .unwrap_or_default();
        let mut module = configuration.expose_document();
        module["terraform"]["required_providers"][name] = json!({ "source": source, "version": settings.version.as_deref().unwrap_or(">= 0.0.0") });
        module["provider"][name] = json!(settings.configuration.unwrap_or_default());
        escape_all(&mut module["provider"]);

        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let tofu = Self {
            folder: builder.tempdir()?,
            address: format!("{}.{RESOURCE_LABEL}", configuration.terraform_type()),
        };
        fs::write(
            tofu.folder.path().join("main.tf.json"),
            serde_json::to_vec_pretty(&module)?,
        )?;
        let plugin_dir =
            std::env::var("TOFU_PLUGIN_DIR").map(|folder| format!("-plugin-dir={folder}"));
        tofu.run(&Vec::from_iter(
            ["init"].into_iter().chain(plugin_dir.as_deref()),
        ))
        .await?;
        Ok(tofu)
    }

    pub fn restore(&self, state: &Value) -> Result<()> {
        Ok(fs::write(
            self.folder.path().join(STATE_FILE),
            state.to_string(),
        )?)
    }

    pub async fn import(&self, id: &str) -> Result<()> {
        self.run(&["import", &self.address, id]).await
    }

    pub fn state(&self, variant: &Variant) -> Result<State> {
        let file = serde_json::from_slice(&fs::read(self.folder.path().join(STATE_FILE))?)?;
        State::from_file(variant, &file).context("the resource no longer exists")
    }

    /// Only the errors' titles are kept, because the rest quotes the configuration.
    pub async fn run(&self, args: &[&str]) -> Result<()> {
        let mut command = tokio::process::Command::new("tofu");
        command
            .arg(args[0])
            .args(["-input=false", "-no-color"])
            .args(&args[1..]);
        let output = command
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .kill_on_drop(true)
            .output()
            .await
            .context("cannot run tofu")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!(
                "tofu {} failed: {}",
                args[0],
                Vec::from_iter(said.lines().filter_map(|line| line.strip_prefix("Error: ")))
                    .join("; ")
            );
        }
        Ok(())
    }
}
