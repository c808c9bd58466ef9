//! Reading a data source for an object of its kind.

use tfplugin::{Error, Value};

use super::call::Engine;
use super::unknowns;
use crate::backend::interface::Desired;
use crate::backend::unknown;
use crate::digest;

pub async fn answer(engine: &Engine, desired: &Desired) -> Result<Value, Error> {
    let (provider, source) = (&engine.process.provider, engine.resource());
    let mut config = engine.value(&desired.arguments)?;
    let is_early = desired.is_foreseen && unknown::is_in(&desired.arguments);
    if is_early {
        unknowns::from_text(&mut config);
    }
    let call = provider.validate_data(source, &config);
    engine.ask("validate", call).await?;
    match is_early {
        true => Ok(foreseen(engine, config, desired)),
        false => {
            engine
                .ask("read", provider.read_data(source, &config))
                .await
        }
    }
}

/// As in Terraform, what cannot be asked yet has unknown outputs.
fn foreseen(engine: &Engine, mut config: Value, desired: &Desired) -> Value {
    let block = engine.block();
    if let Value::Map(members) = &mut config {
        for (name, attribute) in &block.attributes {
            if attribute.presence.is_computed() && members.get(name).is_none_or(Value::is_null) {
                members.insert(name.clone(), Value::Unknown);
            }
        }
    }
    let text = unknown::text(&digest::of(&desired.digest));
    unknowns::to_text(&mut config, &block.implied_type(), &text);
    config
}
