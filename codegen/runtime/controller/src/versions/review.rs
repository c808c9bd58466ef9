//! The answer to the API server's `ConversionReview`. No object's content is ever logged.

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::routing::post;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use support::glue::conversion::review;

use super::deep_json;
use crate::catalog::Catalog;

pub const PATH: &str = "/convert";
/// One request holds a whole list.
const MAX_BYTES: usize = 256 << 20;
/// Enough for the deepest object. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

pub fn routes(catalog: &'static Catalog) -> Router {
    let convert = async move |body: Bytes| {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        // If it cannot start, the sender is dropped.
        _ = thread.spawn(move || sender.send(answer(catalog, &body)));
        match receiver.await {
            Ok(Some(answer)) => Ok(([(CONTENT_TYPE, "application/json")], answer)),
            Ok(None) => Err(StatusCode::BAD_REQUEST),
            Err(_) => Err(StatusCode::SERVICE_UNAVAILABLE),
        }
    };
    Router::new()
        .route(PATH, post(convert))
        .layer(DefaultBodyLimit::max(MAX_BYTES))
}

/// `None` if the body is not JSON.
fn answer(catalog: &'static Catalog, body: &[u8]) -> Option<Vec<u8>> {
    let request = deep_json::read(body)?;
    let answer = review(request, |group, kind| {
        catalog.find(group, kind)?.descriptor.get().ok()
    });
    if let Some(message) = answer["response"]["result"]["message"].as_str() {
        tracing::warn!("{message}");
    }
    serde_json::to_vec(&answer).ok()
}
