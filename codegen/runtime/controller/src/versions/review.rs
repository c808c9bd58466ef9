//! The answer to the API server's `ConversionReview`. No object's content is ever logged.

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::routing::post;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Deserializer, Value as Json};
use support::glue::conversion::review;

use crate::catalog::Catalog;

pub const PATH: &str = "/convert";
/// One request holds a whole list.
const MAX_BYTES: usize = 256 << 20;
/// The API server's 10,000 levels, and the request around an object.
const MAX_DEPTH: usize = 10_100;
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
    let request = read(body)?;
    let answer = review(request, |group, kind| {
        catalog.find(group, kind)?.descriptor.get().ok()
    });
    if let Some(message) = answer["response"]["result"]["message"].as_str() {
        tracing::warn!("{message}");
    }
    serde_json::to_vec(&answer).ok()
}

/// A free-form field can be nested far deeper than serde_json's limit, and one unreadable object
/// would fail a whole list.
fn read(body: &[u8]) -> Option<Json> {
    let mut reader = Deserializer::from_slice(body);
    reader.disable_recursion_limit();
    (depth(body) <= MAX_DEPTH).then(|| Json::deserialize(&mut reader).ok())?
}

/// How deeply the brackets outside strings are nested.
fn depth(json: &[u8]) -> usize {
    let (mut open, mut deepest, mut is_in_string) = (0_usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'"', _) => is_in_string = !is_in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) => open += 1,
            (b']' | b'}', false) => open = open.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(open);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_api_server_can_store_is_read_and_nothing_deeper() {
        let nested = |levels: usize| {
            let (open, close) = (r#"{"]\"":["#.repeat(levels / 2), "]}".repeat(levels / 2));
            format!("{open}1.5{close}")
        };
        let check = move || {
            let deepest = nested(MAX_DEPTH);
            let written = read(deepest.as_bytes()).unwrap().to_string();
            assert!(written == deepest);
            assert!(read(&deepest.as_bytes()[..deepest.len() - 1]).is_none());
            assert!(read(nested(MAX_DEPTH + 2).as_bytes()).is_none());
            assert!(read(nested(10_000_000).as_bytes()).is_none());
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn(check).unwrap().join().unwrap();
    }
}
