//! An API server in memory, with versions, generations, a status subresource and finalizers.

use http::{Method, Request, Response};
use kube::client::Body;
use serde_json::{Value as Json, json};

use super::world::{Luck, MARKER, Shared, World, now};
use crate::cluster::{finalizers_of, format_time, is_being_deleted, remove};

type Reply = Result<Json, (u16, &'static str)>;

const NOT_FOUND: Reply = Err((404, "NotFound"));
const CONFLICT: Reply = Err((409, "Conflict"));

/// The provider's client. Its requests take time, and some go wrong.
pub fn client(world: Shared) -> kube::Client {
    let service = tower::service_fn(move |request: Request<Body>| {
        let world = world.clone();
        async move {
            let (parts, body) = request.into_parts();
            let body = body.collect_bytes().await?;
            let body: Json = serde_json::from_slice(&body).unwrap_or_default();
            world.delay().await;
            let reply = serve(&mut world.get(), &parts.method, parts.uri.path(), body);
            world.delay().await;
            let name = parts.uri.path().rsplit('/').next();
            let (code, body) = match reply {
                Ok(body) => (200, body),
                Err((code, reason)) => (
                    code,
                    json!({ "status": "Failure", "code": code, "reason": reason, "message": reason, "details": { "name": name } }),
                ),
            };
            let body = Body::from(body.to_string().into_bytes());
            Ok::<_, kube::Error>(Response::builder().status(code).body(body).unwrap())
        }
    });
    kube::Client::new(service, "default")
}

fn serve(world: &mut World, method: &Method, path: &str, body: Json) -> Reply {
    if method != Method::GET {
        check_write(world, path, &body);
    }
    let luck = world.luck();
    if luck == Luck::Refused {
        return Err((500, "InternalError"));
    }
    let reply = match *method {
        Method::GET if path.ends_with("/secrets") => Ok(records(world)),
        Method::GET => world.objects.get(path).cloned().map_or(NOT_FOUND, Ok),
        Method::POST if path.ends_with("/events") => Ok(body),
        Method::POST => world.create(
            &format!("{path}/{}", body["metadata"]["name"].as_str().unwrap()),
            body,
        ),
        Method::PUT => world.replace(path, body),
        _ => world.delete(path),
    };
    if luck == Luck::ReplyLost {
        Err((504, "Timeout"))
    } else {
        reply
    }
}

fn check_write(world: &mut World, path: &str, body: &Json) {
    world.writes.push(path.into());
    let shown = if body["kind"] == "Secret" {
        &body["metadata"]
    } else {
        body
    };
    world.check(!shown.to_string().contains(MARKER), || {
        format!("a secret is written to {path}")
    });
    let stored = world
        .objects
        .get(path)
        .filter(|it| it["metadata"]["resourceVersion"] == body["metadata"]["resourceVersion"]);
    let is_spec_kept = stored.is_none_or(|it| it["spec"] == body["spec"]);
    world.check(is_spec_kept, || format!("the spec of {path} is written"));
    if body["kind"] == "Event" {
        let (object, reason) = (
            body["involvedObject"]["name"].as_str().unwrap(),
            body["reason"].as_str().unwrap(),
        );
        world.tell(format!("{object}: event {reason}"));
        // The log has it too, so it counts even if this request fails.
        world.account(object).words +=
            usize::from(["LeftExternalResource", "ApprovedPlan"].contains(&reason));
    }
}

fn records(world: &World) -> Json {
    let records = world
        .objects
        .values()
        .filter(|it| it["type"] == crate::state::SECRET_TYPE);
    let items: Vec<_> = records
        .map(|it| json!({ "metadata": it["metadata"] }))
        .collect();
    json!({ "metadata": {}, "items": items })
}

impl World {
    pub fn create(&mut self, path: &str, mut object: Json) -> Reply {
        if self.objects.contains_key(path) {
            return CONFLICT;
        }
        remove(&mut object, "", "status");
        object["metadata"]["uid"] = format!("uid-{}", self.next_serial()).into();
        object["metadata"]["generation"] = 1.into();
        object["metadata"]["creationTimestamp"] = format_time(now()).into();
        Ok(self.store(path, object))
    }

    pub fn replace(&mut self, path: &str, mut object: Json) -> Reply {
        let (path, is_status) = path
            .strip_suffix("/status")
            .map_or((path, false), |it| (it, true));
        let Some(stored) = self.objects.get(path).cloned() else {
            return NOT_FOUND;
        };
        let version = &object["metadata"]["resourceVersion"];
        if !version.is_null() && *version != stored["metadata"]["resourceVersion"] {
            return CONFLICT;
        }
        let status = if is_status {
            object["status"].take()
        } else {
            stored["status"].clone()
        };
        if is_status {
            object = stored.clone();
        }
        object["status"] = status;
        if object["status"].is_null() {
            remove(&mut object, "", "status");
        }
        for key in ["uid", "generation", "resourceVersion"] {
            object["metadata"][key] = stored["metadata"][key].clone();
        }
        if object["spec"] != stored["spec"] {
            object["metadata"]["generation"] =
                (stored["metadata"]["generation"].as_i64().unwrap() + 1).into();
        }
        Ok(if object == stored {
            stored
        } else {
            self.store(path, object)
        })
    }

    pub fn delete(&mut self, path: &str) -> Reply {
        let Some(mut object) = self.objects.get(path).cloned() else {
            return NOT_FOUND;
        };
        if is_being_deleted(&object) {
            return Ok(object);
        }
        object["metadata"]["deletionTimestamp"] = format_time(now()).into();
        Ok(self.store(path, object))
    }

    fn store(&mut self, path: &str, mut object: Json) -> Json {
        self.version += 1;
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        if is_being_deleted(&object) && finalizers_of(&object).is_empty() {
            self.objects.remove(path);
        } else {
            self.objects.insert(path.into(), object.clone());
        }
        self.changed.push((path.into(), object["metadata"].clone()));
        object
    }
}
