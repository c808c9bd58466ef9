//! Making the Secrets that an object wants generated, before its resource is created.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ring::rand::SystemRandom;
use serde_json::{Value as Json, json};
use support::glue::SecretToMake;

use crate::cluster::{Address, SECRETS, controlled_by, secret};
use crate::reconcile::context::Context;
use crate::reconcile::failure::{During, Failure, Outcome, Step};

const LENGTH: usize = 27;

/// A key that has a value is never written.
pub async fn make_secrets(cx: Context<'_>, object: &Json) -> Outcome<()> {
    let api = &cx.runtime.api;
    for SecretToMake {
        namespace,
        name,
        key,
    } in cx.subject(object)?.secrets_to_make()
    {
        let address = Address::new(&SECRETS, &namespace, &name);
        let stored = api.get(&address).await.during(Step::Connect)?;
        let present = stored.as_ref().and_then(|it| secret::entry(it, &key));
        if present.is_some_and(|value| !value.is_empty()) {
            continue;
        }
        let mut wanted = stored.clone().unwrap_or_else(|| address.blank());
        wanted["data"][&key] = secret::encode(password()?).into();
        let written = if stored.is_some() {
            api.replace(&address, &wanted).await
        } else {
            wanted["metadata"]["ownerReferences"] = json!([controlled_by(object)]);
            api.create(&address, &wanted).await
        };
        written.during(Step::Connect)?;
    }
    Ok(())
}

/// Letters and digits, which every service takes.
fn password() -> Outcome<String> {
    let Ok(random) = ring::rand::generate::<[u8; 64]>(&SystemRandom::new()) else {
        return Err(Failure::new(
            Step::Connect,
            "the system gives no random numbers",
        ));
    };
    let text = BASE64_STANDARD.encode(random.expose());
    Ok(text
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .take(LENGTH)
        .collect())
}
