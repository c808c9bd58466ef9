//! The listener of a rehearsal, which plays the provider's service and notes what it is asked.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use http::header::CONTENT_TYPE;
use http::{Method, Response, StatusCode};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

use super::reply::{self, Form, Vocabulary};
use super::request::{Dialect, Request};

const LARGEST_BODY: usize = 1 << 20;
/// A call that asks more often is going round in circles, and gets only refusals.
const MOST_REQUESTS: usize = 24;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Answer {
    #[default]
    Absent,
    Denied,
    Success,
}

/// How the requests of one call are answered.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Script {
    pub reads: Answer,
    pub writes: Answer,
    pub reads_after_a_write: Answer,
    pub form: Form,
}

impl Script {
    pub fn always(answer: Answer) -> Self {
        Self {
            reads: answer,
            writes: answer,
            reads_after_a_write: answer,
            form: Form::Usual,
        }
    }
}

/// What reached the listener during one call.
#[derive(Default)]
pub struct Heard {
    pub requests: Vec<Request>,
    /// Something came that was not plain HTTP.
    pub missed_some: bool,
}

#[derive(Clone)]
pub struct Service(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    fixed_replies: BTreeMap<String, String>,
    script: Script,
    vocabulary: Vocabulary,
    heard: Heard,
    events: usize,
}

impl Service {
    pub fn new(fixed_replies: BTreeMap<String, String>) -> Self {
        Self(Arc::new(Mutex::new(State {
            fixed_replies,
            ..State::default()
        })))
    }

    pub fn begin(&self, script: Script, vocabulary: &Vocabulary) {
        let mut state = self.state();
        (state.script, state.heard) = (script, Heard::default());
        state.vocabulary.clone_from(vocabulary);
    }

    pub fn end(&self) -> Heard {
        let mut state = self.state();
        // A new process must find the same service, whatever the last one died of.
        state.script = Script::default();
        std::mem::take(&mut state.heard)
    }

    /// Grows whenever the provider is heard from, until it goes round in circles.
    pub fn events(&self) -> usize {
        self.state().events
    }

    pub async fn serve(self, listener: TcpListener) {
        while let Ok((socket, _)) = listener.accept().await {
            let service = self.clone();
            _ = socket.set_nodelay(true);
            tokio::spawn(async move {
                let respond = hyper::service::service_fn(|request| service.respond(request));
                let served = http1::Builder::new().serve_connection(TokioIo::new(socket), respond);
                if served.await.is_err_and(|error| error.is_parse()) {
                    service.state().heard.missed_some = true;
                }
            });
        }
    }

    async fn respond(
        &self,
        request: http::Request<Incoming>,
    ) -> http::Result<Response<Full<Bytes>>> {
        let (head, body) = request.into_parts();
        let body = Limited::new(body, LARGEST_BODY).collect().await;
        let given = body.unwrap_or_default().to_bytes();
        let request = Request::new(&head, &given);
        let mut state = self.state();
        let (status, body) = if head.method == Method::CONNECT {
            state.heard.missed_some = true;
            (StatusCode::FORBIDDEN, String::new())
        } else {
            state.answer(request)
        };
        let response = Response::builder().status(status);
        // We cannot write this format. Kubernetes, which uses it, replies with what it was given.
        let given_type = head.headers.get(CONTENT_TYPE);
        if let Some(protobuf) =
            given_type.filter(|it| status.is_success() && it.as_bytes().ends_with(b"protobuf"))
        {
            return response.header(CONTENT_TYPE, protobuf).body(given.into());
        }
        let is_xml = body.starts_with('<');
        let content_type = if is_xml {
            "text/xml"
        } else {
            "application/json"
        };
        response
            .header(CONTENT_TYPE, content_type)
            .body(body.into())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn answer(&mut self, request: Request) -> (StatusCode, String) {
        let mut fixed = self.fixed_replies.iter();
        if let Some((_, reply)) = fixed.find(|(key, _)| request.mentions(key)) {
            self.events += 1;
            return (StatusCode::OK, reply.clone());
        }
        let earlier = &self.heard.requests;
        if earlier.len() == MOST_REQUESTS {
            return (StatusCode::FORBIDDEN, String::new());
        }
        let answer = match request.is_write() {
            true => self.script.writes,
            false if earlier.iter().any(Request::is_write) => self.script.reads_after_a_write,
            false => self.script.reads,
        };
        let reply = match answer {
            Answer::Absent => (StatusCode::NOT_FOUND, absence(&request)),
            Answer::Denied => (StatusCode::FORBIDDEN, String::new()),
            Answer::Success => {
                let body = reply::success(&request, &self.vocabulary, self.script.form);
                (StatusCode::OK, body)
            }
        };
        self.events += 1;
        self.heard.requests.push(request);
        reply
    }
}

/// Amazon's clients go by the error's name, and this is the commonest.
fn absence(request: &Request) -> String {
    match request.dialect() {
        Dialect::StrictJson => r#"{"__type": "ResourceNotFoundException"}"#.into(),
        Dialect::Json | Dialect::Form | Dialect::Xml => String::new(),
    }
}
