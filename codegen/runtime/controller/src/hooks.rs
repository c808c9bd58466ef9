//! Rust code that a provider's author adds to the reconciles of one kind.

use std::collections::BTreeMap;

use futures::future::BoxFuture;
use serde_json::Value as Json;
use support::{Managed, State, Typed};

use crate::catalog::{Catalog, Definition};

/// An error's text goes in the object's `Synced` condition, with known secrets masked.
pub type HookResult<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Each method may run at any reconcile, so it must be safe to repeat.
#[allow(unused_variables)]
pub trait Hooks: Send + Sync + 'static {
    /// The kind, in its stored version.
    type Kind: Managed;

    /// Edits the arguments, which have Terraform's names and hold secrets, before they are planned.
    fn configure(
        &self,
        object: &Self::Kind,
        arguments: &mut Json,
    ) -> impl Future<Output = HookResult> + Send {
        async { Ok(()) }
    }

    /// Edits the entries of the connection Secret.
    fn connection_details(
        &self,
        object: &Self::Kind,
        state: &State,
        details: &mut BTreeMap<String, String>,
    ) -> HookResult {
        Ok(())
    }

    /// Whether a resource that exists can be used. `status.atProvider` is current.
    fn is_ready(&self, object: &Self::Kind) -> bool {
        true
    }

    /// Runs before the resource is deleted or replaced. An error holds that up.
    fn before_delete(&self, object: &Self::Kind) -> impl Future<Output = HookResult> + Send {
        async { Ok(()) }
    }
}

/// [`Hooks`] on JSON.
pub trait JsonHooks: Send + Sync {
    fn configure<'a>(
        &'a self,
        object: &'a Json,
        arguments: &'a mut Json,
    ) -> BoxFuture<'a, HookResult>;
    fn connection_details(
        &self,
        object: &Json,
        state: &State,
        details: &mut BTreeMap<String, String>,
    ) -> HookResult;
    fn is_ready(&self, object: &Json) -> HookResult<bool>;
    fn before_delete<'a>(&'a self, object: &'a Json) -> BoxFuture<'a, HookResult>;
}

impl<H: Hooks> JsonHooks for H {
    fn configure<'a>(
        &'a self,
        object: &'a Json,
        arguments: &'a mut Json,
    ) -> BoxFuture<'a, HookResult> {
        Box::pin(async { Hooks::configure(self, &typed(object)?, arguments).await })
    }

    fn connection_details(
        &self,
        object: &Json,
        state: &State,
        details: &mut BTreeMap<String, String>,
    ) -> HookResult {
        Hooks::connection_details(self, &typed(object)?, state, details)
    }

    fn is_ready(&self, object: &Json) -> HookResult<bool> {
        Ok(Hooks::is_ready(self, &typed(object)?))
    }

    fn before_delete<'a>(&'a self, object: &'a Json) -> BoxFuture<'a, HookResult> {
        Box::pin(async { Hooks::before_delete(self, &typed(object)?).await })
    }
}

fn typed<K: Managed>(object: &Json) -> HookResult<K> {
    Ok(K::deserialize(object)?)
}

#[derive(Default)]
pub struct Registry(Vec<(&'static support::Kind, Box<dyn JsonHooks>)>);

impl Registry {
    pub fn add<H: Hooks>(&mut self, hooks: H) {
        self.0.push((H::Kind::info(), Box::new(hooks)));
    }

    pub fn of(&self, definition: &Definition) -> Option<&dyn JsonHooks> {
        let mut entries = self.0.iter();
        let (_, hooks) = entries.find(|(kind, _)| (kind.plural, kind.group) == definition.key())?;
        Some(hooks.as_ref())
    }

    /// Refuses hooks that would never run.
    pub fn check(&self, catalog: &Catalog) -> Result<(), String> {
        for (index, (kind, _)) in self.0.iter().enumerate() {
            let reconciled = catalog.find(kind.group, kind.kind);
            if reconciled.is_none_or(|it| it.definition.version != kind.version) {
                return Err(format!(
                    "there are hooks for {kind:?}, which is not reconciled; use the stored version"
                ));
            }
            if self.0[..index]
                .iter()
                .any(|(other, _)| other.gvk() == kind.gvk())
            {
                return Err(format!("{kind:?} has two sets of hooks; make them one"));
            }
        }
        Ok(())
    }
}
