//! The health and metrics endpoints. Every replica serves them, leading or not.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use tokio::net::TcpListener;

use crate::catalog::Catalog;
use crate::options::Bind;
use crate::runtime::Runtime;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn start(runtime: &Arc<Runtime>) -> Result<(), String> {
    let scraped = runtime.clone();
    let scrape = async move || {
        (
            [(CONTENT_TYPE, OPEN_METRICS)],
            scraped
                .metrics
                .text(&scraped.served.kinds, &scraped.memories.counts()),
        )
    };
    let metrics = Router::new().route("/metrics", get(scrape));
    let health = Router::new()
        .route("/healthz", get("ok"))
        .route("/readyz", get(readiness(runtime.catalog)));
    let options = &runtime.options;
    serve(
        metrics,
        options.metrics_bind_address,
        "--metrics-bind-address",
    )
    .await?;
    serve(
        health,
        options.health_probe_bind_addr,
        "--health-probe-bind-addr",
    )
    .await
}

/// A replica that cannot serve one of its kinds is not ready, so a rollout keeps one that can.
fn readiness(catalog: &Catalog) -> (StatusCode, String) {
    let faults: Vec<_> = catalog.faults().collect();
    if faults.is_empty() {
        return (StatusCode::OK, "ok".into());
    }
    (StatusCode::SERVICE_UNAVAILABLE, faults.join("\n"))
}

async fn serve(routes: Router, bind: Bind, flag: &str) -> Result<(), String> {
    if let Some(listener) = listen(bind, flag).await? {
        tokio::spawn(axum::serve(listener, routes).into_future());
    }
    Ok(())
}

/// `flag` is the one that chose the address.
pub async fn listen(bind: Bind, flag: &str) -> Result<Option<TcpListener>, String> {
    let listener = match bind {
        Bind::Off => return Ok(None),
        Bind::At(address) => TcpListener::bind(address).await,
        // The first takes IPv4 too, and fails on a machine without IPv6.
        Bind::Port(port) => match TcpListener::bind((Ipv6Addr::UNSPECIFIED, port)).await {
            Ok(listener) => Ok(listener),
            Err(_) => TcpListener::bind((Ipv4Addr::UNSPECIFIED, port)).await,
        },
    };
    let listener = listener.map_err(|error| format!("cannot listen for {flag}: {error}"))?;
    if let Ok(address) = listener.local_addr() {
        tracing::info!(flag, %address, "listening");
    }
    Ok(Some(listener))
}
