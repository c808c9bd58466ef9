//! A JSON collection at `/things` whose IDs the server assigns, for the restapi provider.
//!
//! A thing's own members make the server misbehave:
//! - `delay`: the reply to its create comes this many milliseconds late.
//! - `held`: that reply waits for [`Things::release`].
//! - `forced`: the server sets `colour` to this, whatever it is sent.
//! - `broken`: the server makes it, and answers 500.
//! - `refused`: the server refuses it, and quotes it in the error.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use serde_json::{Value, json};

use super::http::serve;

#[derive(Default)]
struct State {
    things: BTreeMap<String, Value>,
    made: usize,
    /// The method of each request, with the `name` of its thing.
    requests: Vec<(Method, String)>,
    released: BTreeSet<String>,
    last_authorization: String,
}

pub struct Things {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Things {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let routes = Router::new().fallback(move |method, uri, headers, body| {
            answer(shared.clone(), method, uri, headers, body)
        });
        Self {
            url: format!("http://{}", serve(routes)),
            state,
        }
    }

    /// The provider's arguments.
    pub fn configuration(&self) -> Value {
        json!({ "uri": self.url, "writeReturnsObject": true, "rateLimit": 100_000 })
    }

    pub fn all(&self) -> Vec<Value> {
        self.state
            .lock()
            .unwrap()
            .things
            .values()
            .cloned()
            .collect()
    }

    pub fn named(&self, name: &str) -> Vec<Value> {
        self.all()
            .into_iter()
            .filter(|thing| thing["name"] == name)
            .collect()
    }

    /// Makes or replaces a thing behind the provider's back.
    pub fn put(&self, thing: Value) {
        let id = thing["id"].as_str().unwrap().into();
        self.state.lock().unwrap().things.insert(id, thing);
    }

    pub fn remove(&self, id: &str) {
        self.state.lock().unwrap().things.remove(id);
    }

    pub fn release(&self, name: &str) {
        self.state.lock().unwrap().released.insert(name.into());
    }

    pub fn count(&self, method: &str, name: &str) -> usize {
        let state = self.state.lock().unwrap();
        state
            .requests
            .iter()
            .filter(|it| it.0 == method && it.1 == name)
            .count()
    }

    pub fn last_authorization(&self) -> String {
        self.state.lock().unwrap().last_authorization.clone()
    }

    pub fn writes(&self) -> usize {
        self.state
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|it| it.0 != Method::GET)
            .count()
    }
}

async fn answer(
    state: Arc<Mutex<State>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> (StatusCode, String) {
    if let Some(header) = headers.get("authorization") {
        state.lock().unwrap().last_authorization = header.to_str().unwrap().into();
    }
    let sent: Value = serde_json::from_str(&body).unwrap_or_default();
    if sent["refused"] == true {
        return (StatusCode::BAD_REQUEST, format!("cannot accept {body}"));
    }
    let id = uri.path().trim_start_matches("/things").trim_matches('/');
    let Some(thing) = state.lock().unwrap().act(&method, id.into(), sent) else {
        return (StatusCode::NOT_FOUND, "null".into());
    };
    if method == Method::POST {
        tokio::time::sleep(Duration::from_millis(
            thing["delay"].as_u64().unwrap_or_default(),
        ))
        .await;
        while thing["held"] == true && !state.lock().unwrap().released.contains(name_of(&thing)) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
    if thing["broken"] == true {
        return (StatusCode::INTERNAL_SERVER_ERROR, "null".into());
    }
    (StatusCode::OK, thing.to_string())
}

impl State {
    fn act(&mut self, method: &Method, mut id: String, mut sent: Value) -> Option<Value> {
        if method == Method::POST {
            self.made += 1;
            id = format!("t{}", self.made);
        }
        if method == Method::POST || method == Method::PUT && self.things.contains_key(&id) {
            sent["id"] = id.as_str().into();
            if let Some(colour) = sent.get("forced").cloned() {
                sent["colour"] = colour;
            }
            self.things.insert(id.clone(), sent);
        }
        let thing = if method == Method::DELETE {
            self.things.remove(&id)
        } else {
            self.things.get(&id).cloned()
        }?;
        self.requests.push((method.clone(), name_of(&thing).into()));
        Some(thing)
    }
}

fn name_of(thing: &Value) -> &str {
    thing["name"].as_str().unwrap_or_default()
}
