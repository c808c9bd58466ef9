//! Stands between a provider and a server, to count its requests and to fail some.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::http::{Http, serve};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An error, and the server hears nothing.
    Refuse,
    /// The server acts, and an error is returned all the same.
    LoseReply,
    /// The server acts, and no reply ever comes.
    HoldReply,
    /// A proxy's page with this status, and the server hears nothing.
    Page(u16),
    /// The same, after the server has acted.
    PageAfterwards(u16),
    /// The API server's way of asking for patience.
    Throttle,
    /// This body, and the server hears nothing.
    Reply(&'static str),
}

/// Is given `METHOD PATH` and the body.
type Rule = Box<dyn FnMut(&str, &str) -> Option<Fault> + Send>;

#[derive(Default)]
struct State {
    requests: Vec<String>,
    denied: Vec<String>,
    rule: Option<Rule>,
}

pub struct Gateway {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Gateway {
    pub fn to(server: Http) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let routes =
            Router::new().fallback(move |request| forward(server.clone(), shared.clone(), request));
        Self {
            url: format!("http://{}", serve(routes)),
            state,
        }
    }

    pub fn fail(&self, rule: impl FnMut(&str, &str) -> Option<Fault> + Send + 'static) {
        self.state.lock().unwrap().rule = Some(Box::new(rule));
    }

    /// Fails the next request for which `is_it` holds of `METHOD PATH`.
    pub fn fail_once(&self, fault: Fault, is_it: impl Fn(&str) -> bool + Send + 'static) {
        let mut fault = Some(fault);
        self.fail(move |line, _| fault.take_if(|_| is_it(line)));
    }

    pub fn heal(&self) {
        self.state.lock().unwrap().rule = None;
    }

    /// Each as `METHOD PATH`, in the order in which they were answered.
    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }

    pub fn count(&self, line: &str) -> usize {
        self.state
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|it| *it == line)
            .count()
    }

    pub fn writes(&self) -> Vec<String> {
        self.requests()
            .into_iter()
            .filter(|it| !it.starts_with("GET "))
            .collect()
    }

    /// The requests that got a 403.
    pub fn denied(&self) -> Vec<String> {
        self.state.lock().unwrap().denied.clone()
    }
}

async fn forward(server: Http, state: Arc<Mutex<State>>, request: Request) -> Response {
    let line = format!("{} {}", request.method(), request.uri().path());
    let (mut parts, body) = request.into_parts();
    let Ok(body) = to_bytes(body, usize::MAX).await else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    let text = String::from_utf8_lossy(&body).into_owned();
    let fault = state
        .lock()
        .unwrap()
        .rule
        .as_mut()
        .and_then(|rule| rule(&line, &text));
    let failure = || (StatusCode::INTERNAL_SERVER_ERROR, "an injected fault").into_response();
    let page = |status| {
        (
            StatusCode::from_u16(status).unwrap(),
            "<html>a proxy's page</html>",
        )
            .into_response()
    };
    match fault {
        Some(Fault::Refuse) => return failure(),
        Some(Fault::Page(status)) => return page(status),
        Some(Fault::Reply(body)) => return body.into_response(),
        Some(Fault::Throttle) => {
            let status = r#"{"status":"Failure","code":429,"reason":"TooManyRequests","details":{"retryAfterSeconds":1}}"#;
            return (StatusCode::TOO_MANY_REQUESTS, status).into_response();
        }
        _ => {}
    }
    parts.headers.remove("host");
    let Ok(reply) = server.0.send(Request::from_parts(parts, body.into())).await else {
        return failure();
    };
    {
        let mut state = state.lock().unwrap();
        if reply.status() == StatusCode::FORBIDDEN {
            state.denied.push(line.clone());
        }
        state.requests.push(line);
    }
    match fault {
        Some(Fault::HoldReply) => std::future::pending().await,
        Some(Fault::PageAfterwards(status)) => page(status),
        Some(_) => failure(),
        None => reply.map(Body::new),
    }
}
