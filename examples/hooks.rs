//! The PostgreSQL provider, with hooks for one kind. docs/controllers.md gives its manifest.

use std::collections::BTreeMap;
use std::process::ExitCode;

use postgresql_apis::postgresql::core::v1alpha1::Database;
use postgresql_apis_runtime::support::{Json, State};
use postgresql_apis_runtime::{HookResult, Hooks, provider};

fn main() -> ExitCode {
    provider().with_hooks(DatabaseHooks).run()
}

struct DatabaseHooks;

impl Hooks for DatabaseHooks {
    type Kind = Database;

    /// No database may use up the server's connections.
    async fn configure(&self, _: &Database, arguments: &mut Json) -> HookResult {
        let limit = arguments["connection_limit"].as_i64();
        if !limit.is_some_and(|limit| (0..=50).contains(&limit)) {
            arguments["connection_limit"] = 50.into();
        }
        Ok(())
    }

    fn connection_details(
        &self,
        _: &Database,
        state: &State,
        details: &mut BTreeMap<String, String>,
    ) -> HookResult {
        let name = state.expose()["name"].as_str().ok_or("it has no name")?;
        details.insert("PGDATABASE".into(), name.into());
        Ok(())
    }

    fn is_ready(&self, database: &Database) -> bool {
        let observed = database
            .status
            .as_ref()
            .and_then(|it| it.at_provider.as_ref());
        observed.is_some_and(|it| it.allow_connections == Some(true))
    }

    async fn before_delete(&self, database: &Database) -> HookResult {
        match &database.metadata.labels {
            Some(labels) if labels.contains_key("keep") => Err("remove the label `keep`".into()),
            _ => Ok(()),
        }
    }
}
