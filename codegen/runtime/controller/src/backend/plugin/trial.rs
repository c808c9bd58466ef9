//! Trying what Terraform itself would do with a resource: its import, and its plan.
//!
//! The reconciler is more forgiving in both. Nothing here changes a resource.

use std::sync::Arc;

use serde_json::Value as Json;
use support::glue::AttributePath;
use tfplugin::{Error, JsonForm, Path, Value};

use super::paths::differences;
use super::plan::{at, keep, plain_step, terraform_path};
use super::process::Schemas;
use super::propose::as_configuration;
use super::session::{Plugins, Session};
use super::stored::fill_blocks;
use super::wording;
use crate::backend::fault::Fault;
use crate::backend::interface::Request;
use crate::backend::resource::Resource;

pub struct Trial {
    session: Session,
    pub schemas: Arc<Schemas>,
}

/// What an `import` block would give.
pub enum Import {
    Found(Resource),
    /// With the provider's words, if it had any.
    Failed(String),
    NoImporter,
}

impl Trial {
    pub async fn open(plugins: &Plugins, request: Request) -> Result<Self, Fault> {
        let session = plugins.open(request).await?;
        let schemas = session.engine().await?.process.schemas.clone();
        Ok(Self { session, schemas })
    }

    pub async fn import(&self, id: &str) -> Result<Import, Fault> {
        self.session
            .read(|engine| async move {
                let (provider, resource) = (&engine.process.provider, engine.resource());
                let read = match engine.ask("import", provider.import(resource, id)).await {
                    Ok(Some(stub)) => engine.ask("read", provider.read(resource, &stub)).await,
                    other => other.map(Option::unwrap_or_default),
                };
                Ok(match read {
                    Ok(found) if found.state.is_null() => Import::Failed(String::new()),
                    Ok(mut found) => {
                        fill_blocks(engine.block(), &mut found.state);
                        Import::Found(engine.store(&found))
                    }
                    Err(Error::Refused(said)) if wording::says_it_has_no_importer(&said) => {
                        Import::NoImporter
                    }
                    Err(refusal @ Error::Refused(_)) => Import::Failed(refusal.to_string()),
                    Err(error) => return Err(error),
                })
            })
            .await
    }

    /// The places that a plan would change, without the outputs that only follow from them.
    pub async fn changes(
        &self,
        from: &Resource,
        arguments: &Json,
        ignored: &[AttributePath],
    ) -> Result<Vec<AttributePath>, Fault> {
        let ignored = &Vec::from_iter(ignored.iter().map(terraform_path));
        self.session
            .read(|engine| async move {
                let (prior, mut config) =
                    (engine.load(&from.stored).await?, engine.value(arguments)?);
                let call = engine.process.provider.validate(engine.resource(), &config);
                engine.ask("validate", call).await?;
                keep(
                    &mut config,
                    &as_configuration(engine.block(), &prior.state),
                    ignored,
                );
                let plan = engine.plan(&prior, &config).await?;
                let mut planned = plan.planned.state;
                if plan.legacy_type_system {
                    keep(&mut planned, &prior.state, ignored);
                }
                let is_effect = |path: &Path| {
                    *at(&planned, path) == Value::Unknown && at(&config, path).is_null()
                };
                let all = differences(engine.block(), &prior.state, &planned).into_iter();
                let (effects, causes): (Vec<_>, Vec<_>) = all.partition(is_effect);
                let paths = if causes.is_empty() { effects } else { causes };
                Ok(paths
                    .iter()
                    .map(|it| it.0.iter().map(plain_step).collect())
                    .collect())
            })
            .await
    }

    /// The resource's values, without its outputs.
    pub async fn inputs_of(&self, resource: &Resource) -> Result<Json, Fault> {
        self.session
            .read(|engine| async move {
                let state = engine.load(&resource.stored).await?.state;
                Ok(as_configuration(engine.block(), &state).to_json(JsonForm::Plain))
            })
            .await
    }
}
