//! A blocking JSON client, and servers, on one background runtime.

use std::net::{SocketAddr, TcpListener};
use std::sync::LazyLock;

use axum::Router;
use axum::http::Request;
use serde_json::Value;
use tokio::runtime::Runtime;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

#[derive(Clone)]
pub struct Http(pub kube::Client);

impl Http {
    pub fn new(url: &str, headers: &[(&'static str, &str)]) -> Self {
        let mut config = kube::Config::new(url.parse().unwrap());
        for (name, value) in headers {
            config
                .headers
                .push((name.parse().unwrap(), value.parse().unwrap()));
        }
        let _entered = RUNTIME.enter();
        Self(config.try_into().unwrap())
    }

    /// A reply that is not JSON is given as a string. A PATCH is a merge patch.
    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let content_type = match method {
            "GET" => "text/plain",
            "PATCH" => "application/merge-patch+json",
            _ => "application/json",
        };
        let bytes = if body.is_null() {
            Vec::new()
        } else {
            body.to_string().into()
        };
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header("content-type", content_type);
        let reply = RUNTIME.block_on(self.0.request_text(request.body(bytes).unwrap()));
        let text = reply.map_err(|error| format!("{method} {path}: {error}"))?;
        Ok(serde_json::from_str(&text).unwrap_or(text.into()))
    }

    pub fn get(&self, path: &str) -> Result<Value, String> {
        self.send("GET", path, &Value::Null)
    }

    #[track_caller]
    pub fn items(&self, path: &str) -> Vec<Value> {
        serde_json::from_value(self.get(path).unwrap()["items"].take()).unwrap()
    }
}

/// Serves on loopback until the tests end.
pub fn serve(routes: Router) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    RUNTIME.spawn(async {
        use axum::serve::ListenerExt;
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        axum::serve(
            listener.tap_io(|stream| _ = stream.set_nodelay(true)),
            routes,
        )
        .await
    });
    address
}
