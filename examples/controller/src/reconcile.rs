//! One reconcile, for any kind.

use anyhow::{Result, anyhow, bail};
use provider_apis::support::{Action, Condition, ConnectionDetails, Id, Inputs, Managed, Reach};

use crate::store::Store;
use crate::tofu::Tofu;

const FINALIZER: &str = "finalizer.managedresource.crossplane.io";

pub async fn reconcile<K: Managed>(cached: &K, store: &Store) -> Result<()> {
    // A cached copy may lack the status of the last reconcile, and would create the resource twice.
    let Some(before) = store.latest(cached).await? else {
        return Ok(());
    };
    let mut object = before.clone();
    let outcome = sync(&mut object, store).await;
    object.set_condition(match &outcome {
        Ok(condition) => condition.clone(),
        Err(error) => Condition::reconcile_error(format!("{error:#}")),
    });
    store.save(&before, &object).await?;
    outcome.map(drop)
}

/// Brings the external resource and the object together, and gives the `Synced` condition.
async fn sync<K: Managed>(object: &mut K, store: &Store) -> Result<Condition> {
    let policies = object.policies()?;
    let is_deleting = object.meta().deletion_timestamp.is_some();
    let finalizers = object.meta_mut().finalizers.get_or_insert_default();
    if policies.is_paused() {
        return Ok(Condition::reconcile_paused());
    }
    if !finalizers.iter().any(|own| own == FINALIZER) {
        // Saving this starts the next reconcile, so nothing is created without it.
        finalizers.extend((!is_deleting).then(|| FINALIZER.into()));
        object.set_condition(Condition::creating());
        return Ok(Condition::reconcile_success());
    }

    let owners = object
        .resolve_references(&store.cluster, Reach::OwnNamespace)
        .await?
        .owners;
    let was_observed = object.is_ready();
    if !is_deleting
        || was_observed && policies.allow(Action::Delete) && !owners.iter().any(|owner| owner.gone)
    {
        let inputs = object.inputs(&store.cluster).await?;
        let details = store.connection_details(object).await?;
        // A provider's errors may quote the values that it was given.
        let redact =
            |error: anyhow::Error| anyhow!(details.redact(&inputs.redact(&format!("{error:#}"))));
        converge(object, &inputs, &details, store)
            .await
            .map_err(redact)?;
    }
    if is_deleting {
        object
            .meta_mut()
            .finalizers
            .get_or_insert_default()
            .retain(|own| own != FINALIZER);
    }
    Ok(Condition::reconcile_success())
}

async fn converge<K: Managed>(
    object: &mut K,
    inputs: &Inputs,
    details: &ConnectionDetails,
    store: &Store,
) -> Result<()> {
    let (policies, variant) = (object.policies()?, object.variant()?);
    let tofu = Tofu::new(
        &K::descriptor().provider,
        &store.provider_config(object).await?,
        &object.configuration(inputs)?,
    )
    .await?;
    let exists = match (
        object
            .expose_state_file(inputs, details)?
            .filter(|_| policies.needs_inputs()),
        object.import_id(inputs)?,
    ) {
        (Some(state), _) => tofu.restore(&state).map(|()| true)?,
        (None, Id::NotCreated) => false,
        (None, Id::Known(id)) if object.must_exist()? => tofu.import(&id).await.map(|()| true)?,
        (None, Id::Known(id)) => tofu.import(&id).await.is_ok(),
    };
    match exists {
        _ if object.meta().deletion_timestamp.is_some() => {
            return tofu.run(&["destroy", "-auto-approve"]).await;
        }
        false if !policies.allow(Action::Create) => {
            bail!("the resource does not exist, and the policies do not allow creating it")
        }
        true if !policies.needs_inputs() => {}
        true if !policies.allow(Action::Update) => {
            tofu.run(&["apply", "-auto-approve", "-refresh-only"])
                .await?
        }
        true | false => {
            tofu.run(&["apply", "-auto-approve"]).await?;
            object.record_applied(inputs)?;
        }
    }

    let state = tofu.state(variant)?;
    // Secrets go first: a status without them would describe a resource whose keys are lost.
    store
        .publish(object, &object.connection_details(&state)?)
        .await?;
    object.observe(&state)?;
    object.late_initialize(&state)?;
    object.set_condition(Condition::available());
    Ok(())
}
