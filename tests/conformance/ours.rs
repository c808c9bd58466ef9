//! The generated provider at work on bodies, in a cluster of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use e2e::api_server::eventually;
use e2e::running::{APPROVE, Object, Replica, Rights, Space, Stage};
use e2e::{json_lines, read};
use serde_json::{Value, json};
use support::glue::descriptor::{Descriptor, Gvk, Variant};

use crate::bodies::{self, Attributes, Body, Phase};
use crate::drafted::generated;
use crate::manifest::Writer;
use crate::servers::World;
use crate::shown::Shown;
use crate::tofu::Instances;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const PAUSED: &str = "crossplane.io/paused";
const NAMESPACE: &str = "bodies";
/// For an object that has not been reconciled yet. Some providers wait for minutes.
const PATIENCE: Duration = Duration::from_secs(600);
/// For one whose reconcile has failed, and is being tried again.
const GRACE: Duration = Duration::from_secs(15);

pub struct Ours {
    replica: Replica,
    stage: Stage,
    /// The flags that leave out the kinds of all other bodies.
    services: BTreeSet<String>,
    /// By their bodies' keys.
    objects: BTreeMap<String, Submitted>,
    log_lines_seen: usize,
}

struct Submitted {
    terraform_type: String,
    /// The `metadata.generation` that its user's edits have brought it to.
    generation: u64,
}

/// Ready, or the conditions that say why not.
pub type Outcomes = BTreeMap<String, Result<(), String>>;

impl Ours {
    pub fn start(world: &World, bodies: &[Body]) -> Self {
        let stage = Stage::new(generated(), Rights::Generated);
        let flag = |body: &Body| {
            let folder = stage
                .generated
                .kind(&body.terraform_type)
                .crd
                .ancestors()
                .nth(2);
            format!(
                "--service={}",
                folder.unwrap().file_name().unwrap().display()
            )
        };
        let services = BTreeSet::from_iter(bodies.iter().map(flag));
        let mut command = stage.command(&stage.generated.binary);
        command.args(&services);
        command.args(["--install-crds", "--creation-grace-period=0s"]);
        let replica = stage.spawn(world.point(&mut command));
        replica.logs("reconciling");
        let wait = "wait --for=condition=Established --timeout=10m crd --all";
        // kubectl fails on a CRD that has no conditions yet.
        eventually(|| stage.server.kubectl(wait, ""));
        let space = stage.space(NAMESPACE);
        let mut credentials = world.arguments.clone();
        if let Some((argument, value)) = &world.secret {
            credentials[argument] = value.as_str().into();
        }
        let secret = space.set_shared_secret("credentials", &credentials.to_string());
        space.create(
            &format!("{}:ClusterProviderConfig", world.service.name()),
            "default",
            json!({ "credentials": { "source": "Secret", "secretRef": secret } }),
        );
        Self {
            replica,
            stage,
            services,
            objects: BTreeMap::new(),
            log_lines_seen: 0,
        }
    }

    pub fn variant(&self, body: &Body) -> Variant {
        let crd = &self.stage.generated.kind(&body.terraform_type).crd;
        let folder = crd.parent().unwrap().with_file_name("descriptors");
        let file = folder.join(crd.with_extension("json").file_name().unwrap());
        let mut descriptor: Descriptor = serde_json::from_str(&read(&file)).unwrap();
        descriptor.variants.remove(0)
    }

    /// The body's `spec`. It refers to the objects whose keys are among `targets`.
    pub fn spec(
        &self,
        body: &Body,
        phase: Phase,
        known: &Attributes,
        targets: &BTreeSet<String>,
    ) -> Result<Value, String> {
        let has_object = |key: &str, wanted: &Gvk| {
            let object = self.objects.get(key).filter(|_| targets.contains(key));
            let kind = object.map(|it| self.stage.generated.kind(&it.terraform_type));
            kind.is_some_and(|it| {
                it.kind == wanted.kind && it.api_version.starts_with(&wanted.group)
            })
        };
        let writer = Writer {
            space: &self.space(),
            known,
            has_object: &has_object,
        };
        let fields = writer.object(&self.variant(body).fields, &body.with_links(phase))?;
        Ok(json!({ "forProvider": fields }))
    }

    /// What `provider plan` shows for these specs, by key.
    pub fn plan(&self, world: &World, specs: &[(&Body, Value)]) -> BTreeMap<String, Shown> {
        if specs.is_empty() {
            return BTreeMap::new();
        }
        let folder = e2e::reaper::folder();
        for (body, spec) in specs {
            let manifest = self.manifest(body, json!({}), spec.clone());
            fs::write(
                folder.path().join(body.name() + ".json"),
                manifest.to_string(),
            )
            .unwrap();
        }
        let mut command = self.stage.plan_command();
        command.args(["--format=json", "--default-namespace", NAMESPACE, "-f"]);
        command.arg(folder.path()).args(&self.services);
        world.point(&mut command);
        // An API server that has just been given its CRDs may be too slow to answer.
        let report: Value = eventually(|| {
            let output = command.output().unwrap();
            let error = String::from_utf8_lossy(&output.stderr);
            if error.contains("did not answer properly") {
                return Err(error.into());
            }
            Ok(serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{error}")))
        });
        let shown = |(body, _): &(&Body, Value)| {
            let mut objects = report["objects"].as_array().unwrap().iter();
            let own = objects.find(|it| it["name"] == body.name()).unwrap();
            (body.key.clone(), Shown(own.clone()))
        };
        specs.iter().map(shown).collect()
    }

    pub fn observed(&self, key: &str) -> Value {
        self.object(key).get()["status"]["atProvider"].take()
    }

    fn manifest(&self, body: &Body, annotations: Value, spec: Value) -> Value {
        let kind = self.stage.generated.kind(&body.terraform_type);
        json!({
            "apiVersion": kind.api_version,
            "kind": kind.kind,
            "metadata": { "name": body.name(), "annotations": annotations },
            "spec": spec,
        })
    }

    pub fn submit(&mut self, body: &Body, annotations: Value, spec: Value) -> Result<(), String> {
        let kind = self.stage.generated.kind(&body.terraform_type);
        let mut object = self.manifest(body, annotations, spec);
        // So that `plan` knows which fields a later manifest takes away.
        object["metadata"]["annotations"][LAST_APPLIED] =
            json!({ "spec": object["spec"] }).to_string().into();
        let collection = format!("{}?fieldValidation=Strict", kind.path(NAMESPACE));
        self.stage.api.send("POST", &collection, &object)?;
        let submitted = Submitted {
            terraform_type: body.terraform_type.clone(),
            generation: 1,
        };
        self.objects.insert(body.key.clone(), submitted);
        Ok(())
    }

    pub fn has(&self, key: &str) -> bool {
        self.objects.contains_key(key)
    }

    pub fn edit(&mut self, key: &str, spec: Value) -> Result<(), String> {
        let object = self.object(key);
        let is_changed = eventually(|| {
            let mut edited = object.get();
            let is_changed = edited["spec"]["forProvider"] != spec["forProvider"];
            edited["spec"]["forProvider"] = spec["forProvider"].clone();
            match self.stage.api.send("PUT", &object.path, &edited) {
                Err(error) if error.contains("Conflict") => Err(error),
                answer => Ok(answer.map(|_| is_changed)),
            }
        })?;
        self.objects.get_mut(key).unwrap().generation += u64::from(is_changed);
        Ok(())
    }

    /// Approves the plan that it has stopped at, if it has.
    pub fn approve(&self, key: &str) -> bool {
        let digest = self.object(key).get()["status"]["plan"]["digest"].take();
        self.object(key).annotate(APPROVE, digest.clone());
        digest.is_string()
    }

    /// Removes the objects with their states, and gives what a backup has of each.
    pub fn lose(&mut self, keys: &BTreeSet<String>) -> BTreeMap<String, Value> {
        // All at once, so that none is waited for.
        for key in keys {
            self.object(key).annotate(PAUSED, "true");
        }
        let lose = |key: &String| {
            let mut backup = self.object(key).lose();
            backup["metadata"]["annotations"]
                .as_object_mut()
                .unwrap()
                .remove(PAUSED);
            (key.clone(), backup)
        };
        let backups = keys.iter().map(lose).collect();
        self.objects.retain(|key, _| !keys.contains(key));
        backups
    }

    /// Has each reconciled once more, and waits for the outcomes.
    pub fn settle(&self, keys: &BTreeSet<String>) -> Outcomes {
        let token = format!("{:032x}", fastrand::u128(..));
        for key in keys {
            self.object(key)
                .annotate("crossplane.io/reconcile-requested-at", token.as_str());
        }
        self.wait(keys, |object| {
            object.is_some_and(|it| {
                Object::is_ready(it) && it["status"]["lastHandledReconcileAt"] == token
            })
        })
    }

    /// An object whose delete fails then gives its resource up, so that it holds up no other.
    pub fn delete(&mut self, keys: &BTreeSet<String>) -> Outcomes {
        for key in keys {
            self.object(key).delete();
        }
        let outcomes = self.wait(keys, |object| object.is_none());
        let give_up = json!({ "spec": { "managementPolicies": ["Observe"] } });
        for key in keys.iter().filter(|key| outcomes[*key].is_err()) {
            let object = self.object(key);
            _ = self.stage.api.send("PATCH", &object.path, &give_up);
            object.gone();
        }
        self.objects.retain(|key, _| !keys.contains(key));
        outcomes
    }

    /// The reasons of the events that tell of writes since this was last asked, by key.
    pub fn writes(&mut self) -> BTreeMap<String, Vec<String>> {
        let log = self.replica.log();
        let lines = json_lines(&log[..log.rfind('\n').unwrap()]);
        let mut writes = BTreeMap::<_, Vec<_>>::new();
        for line in &lines[self.log_lines_seen..] {
            let reason = line["reason"].as_str().unwrap_or_default();
            let done = reason.strip_suffix("ExternalResource");
            if let Some("Created" | "Updated" | "Deleted" | "Replaced") = done {
                let name = line["object"].as_str().unwrap().rsplit('/').next().unwrap();
                let key = name.replace("--", "/").replace('-', "_");
                writes
                    .entry(key)
                    .or_default()
                    .push(line["message"].as_str().unwrap().into());
            }
        }
        self.log_lines_seen = lines.len();
        writes
    }

    /// The keys of the objects whose spec something else has changed.
    pub fn rewritten(&self) -> Vec<String> {
        let differs = |(key, it): &(&String, &Submitted)| {
            self.object(key).get()["metadata"]["generation"] != it.generation
        };
        self.objects
            .iter()
            .filter(differs)
            .map(|it| it.0.clone())
            .collect()
    }

    /// The stored states, as a state file would have them.
    pub fn state(&self) -> Instances {
        let instance = |secret: Value| {
            let owner = secret["metadata"]["annotations"]["provider.codegen/object"].as_str()?;
            let owner: Value = serde_json::from_str(owner).unwrap();
            let key = self
                .objects
                .keys()
                .find(|key| owner["name"] == bodies::name_of(key))?;
            let record = BASE64_STANDARD.decode(secret["data"]["state.json"].as_str()?);
            let state = &serde_json::from_slice::<Value>(&record.unwrap()).unwrap()["state"];
            let instance = json!({
                "schema_version": state["schemaVersion"],
                "attributes": state["attributes"],
                "private": state["private"],
            });
            Some((key.clone(), instance))
        };
        self.stage
            .records()
            .into_iter()
            .filter_map(instance)
            .collect()
    }

    fn wait(&self, keys: &BTreeSet<String>, is_done: impl Fn(Option<&Value>) -> bool) -> Outcomes {
        let (start, mut outcomes) = (Instant::now(), Outcomes::new());
        let mut failing_since = BTreeMap::new();
        while outcomes.len() < keys.len() {
            std::thread::sleep(Duration::from_secs(1));
            for key in keys {
                if outcomes.contains_key(key) {
                    continue;
                }
                let object = self.stage.api.get(&self.object(key).path).ok();
                if is_done(object.as_ref()) {
                    outcomes.insert(key.clone(), Ok(()));
                    continue;
                }
                let failure = object.as_ref().and_then(failure);
                let since = *failing_since.entry(key).or_insert(None);
                let since = failure.as_ref().map(|_| since.unwrap_or_else(Instant::now));
                failing_since.insert(key, since);
                if since.is_some_and(|it| it.elapsed() > GRACE) || start.elapsed() > PATIENCE {
                    let conditions =
                        || object.unwrap_or_default()["status"]["conditions"].to_string();
                    outcomes.insert(key.clone(), Err(failure.unwrap_or_else(conditions)));
                }
            }
        }
        outcomes
    }

    fn space(&self) -> Space<'_> {
        Space {
            stage: &self.stage,
            name: NAMESPACE.into(),
        }
    }

    fn object(&self, key: &str) -> Object<'_> {
        self.space()
            .object(&self.objects[key].terraform_type, &bodies::name_of(key))
    }
}

/// The message of a `Synced` that is false for the object as it is now.
fn failure(object: &Value) -> Option<String> {
    let is_it = |it: &&Value| {
        it["type"] == "Synced"
            && it["status"] == "False"
            && it["observedGeneration"] == object["metadata"]["generation"]
    };
    let synced = object["status"]["conditions"]
        .as_array()?
        .iter()
        .find(is_it)?;
    Some(synced["message"].as_str().unwrap_or_default().into())
}
