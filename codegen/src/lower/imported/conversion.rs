//! The conversion webhook. Since Kubernetes 1.31, a CRD whose `caBundle` holds no certificate is not served.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::Faults;
use crate::diagnostics::Severity;
use crate::glue::JsonMap;

pub(super) fn upgrade(conversion: &mut JsonMap) {
    let review_versions = conversion
        .remove("conversionReviewVersions")
        .unwrap_or(json!(["v1beta1"]));
    let Some(mut client) = conversion.remove("webhookClientConfig") else {
        return;
    };
    // Old scaffolding wrote a newline here, for a certificate injector to replace.
    if let Value::Object(client) = &mut client
        && let Some(Value::String(bundle)) = client.get("caBundle")
        && decode(bundle).is_some_and(|text| text.trim().is_empty())
    {
        client.remove("caBundle");
    }
    conversion.insert(
        "webhook".into(),
        json!({ "clientConfig": client, "conversionReviewVersions": review_versions }),
    );
}

pub(super) fn check(spec: &Value, faults: &mut Faults) {
    if let Value::String(bundle) = &spec["conversion"]["webhook"]["clientConfig"]["caBundle"]
        && !bundle.is_empty()
        && !decode(bundle).is_some_and(|text| text.contains("-----BEGIN CERTIFICATE-----"))
    {
        faults.at("conversion", |faults| {
            let rest = "has a `caBundle` with no certificate, so the kind is not served until that is replaced";
            faults
                .add(Severity::Warning, rest)
                .help("remove a placeholder `caBundle`: a certificate injector does not need one");
        });
    }
}

/// The server skips line breaks in base64.
fn decode(bundle: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(bundle.replace(['\r', '\n'], ""));
    Some(String::from_utf8_lossy(&bytes.ok()?).into_owned())
}
