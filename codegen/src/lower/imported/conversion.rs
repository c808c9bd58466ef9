//! The conversion webhook. Since Kubernetes 1.31, a CRD whose `caBundle` holds no certificate is not served.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::faults::Faults;
use super::members::list;
use crate::diagnostics::Severity;
use crate::glue::JsonMap;
use crate::lower::formats::string_format;
use crate::names::is_label;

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

pub(super) fn check(conversion: &Value, faults: &mut Faults) {
    let webhook = &conversion["webhook"];
    match conversion["strategy"].as_str() {
        _ if conversion.is_null() => {}
        Some("Webhook") => faults.at("webhook", |faults| {
            faults.at("clientConfig", |faults| {
                client(&webhook["clientConfig"], faults)
            });
            let key = "conversionReviewVersions";
            faults.at(key, |faults| review_versions(list(&webhook[key]), faults));
        }),
        Some("None")
            if webhook["clientConfig"].is_null()
                && list(&webhook["conversionReviewVersions"]).is_empty() => {}
        Some("None") => faults.error_at("webhook", "needs `strategy: Webhook`"),
        _ => faults.error_at("strategy", "must be `None` or `Webhook`"),
    }
}

fn review_versions(versions: &[Value], faults: &mut Faults) {
    let names: BTreeSet<_> = versions.iter().filter_map(Value::as_str).collect();
    let has_known = names.contains("v1") || names.contains("v1beta1");
    if !has_known || names.len() < versions.len() || !names.into_iter().all(is_label) {
        faults.error("must list different versions, among them `v1` or `v1beta1`");
    }
}

fn client(config: &Value, faults: &mut Faults) {
    match (config["url"].as_str(), &config["service"]) {
        (Some(url), Value::Null) => {
            if url_host(url, "https").is_none_or(|host| host.contains('@'))
                || url.contains(['?', '#'])
            {
                faults.error_at(
                    "url",
                    "must be an https URL with no user, query or fragment",
                );
            }
        }
        (None, own @ Value::Object(_)) => faults.at("service", |faults| service(own, faults)),
        _ => {
            faults.error("needs either a `url` or a `service`");
        }
    }
    faults.at("caBundle", |faults| {
        let help = "remove a placeholder `caBundle`: a certificate injector does not need one";
        match decode(config["caBundle"].as_str().unwrap_or_default()) {
            None => {
                faults.error("is not base64").help(help);
            }
            Some(text) if text.is_empty() || text.contains("-----BEGIN CERTIFICATE-----") => {}
            Some(_) => {
                let rest = "is a bundle with no certificate, so the kind is not served until that is replaced";
                faults.add(Severity::Warning, rest).help(help);
            }
        }
    });
}

fn service(service: &Value, faults: &mut Faults) {
    let text = |key: &str| service[key].as_str().unwrap_or_default();
    if text("name").is_empty() || text("namespace").is_empty() {
        faults.error("needs a `name` and a `namespace`");
    }
    if service["port"]
        .as_i64()
        .is_some_and(|port| !(1..=65535).contains(&port))
    {
        faults.error_at("port", "must be from 1 to 65535");
    }
    let is_path = |rest: &str| rest.split_terminator('/').all(crate::names::is_subdomain);
    if !text("path").is_empty() && !text("path").strip_prefix('/').is_some_and(is_path) {
        faults.error_at("path", "must be lower-case names, each after a `/`");
    }
}

/// What stands between a URL's scheme and its path, if it is a URL of that scheme.
pub(super) fn url_host<'u>(url: &'u str, scheme: &str) -> Option<&'u str> {
    let rest = url.strip_prefix(scheme)?.strip_prefix("://")?;
    let is_url = string_format("uri").is_some_and(|format| format.admits(url));
    rest.split(['/', '?'])
        .next()
        .filter(|host| is_url && !host.is_empty())
}

/// The server skips line breaks in base64.
fn decode(bundle: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(bundle.replace(['\r', '\n'], ""));
    Some(String::from_utf8_lossy(&bytes.ok()?).into_owned())
}
