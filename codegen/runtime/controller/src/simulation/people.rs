//! What people do: to objects, to configurations, and to resources behind the provider's back.

use serde_json::{Value as Json, json};
use support::Plan;

use super::kinds::{ASSIGNED, CATALOG, GROUP, KEYED, NAMED};
use super::provider::NAMESPACE;
use super::service::place_of;
use super::world::{Approved, MARKER, World};
use crate::cluster::{Address, SECRETS, annotate, is_being_deleted, secret, text_at};

const CONFIGS: [&str; 2] = ["default", "other"];
const NAMES: [&str; 3] = ["x", "y", "z"];

fn path_of(address: &Address) -> String {
    format!("{}/{}", address.path(), address.name)
}

fn config_address(name: &str) -> Address {
    Address::new(&CATALOG.kinds[0].plugin.cluster_config.definition, "", name)
}

pub fn name_of(object: &Json) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

impl World {
    pub fn set_up(&mut self) {
        for (name, address) in std::iter::zip(CONFIGS, ["here", "there"]) {
            self.set_secret(name, "a");
            let mut config = config_address(name).blank();
            let token = json!({ "namespace": "default", "name": name, "key": "k" });
            config["spec"] =
                json!({ "configuration": { "address": address, "tokenSecretRef": token } });
            self.create(&path_of(&config_address(name)), config)
                .unwrap();
        }
        self.set_secret("password", "p");
        self.stranger_comes();
        self.stranger_comes();
    }

    /// By path.
    pub fn managed(&self) -> Vec<(String, Json)> {
        let all = self
            .objects
            .iter()
            .filter(|(_, it)| it["spec"]["forProvider"].is_object());
        all.map(|(path, it)| (path.clone(), it.clone())).collect()
    }

    /// Something that may happen while the provider runs.
    pub fn act(&mut self) {
        let objects = self.managed();
        let Some((path, object)) = self.rng.choice(objects).filter(|_| self.rng.u8(..6) != 0)
        else {
            return self.apply_an_object();
        };
        let (name, config) = (name_of(&object), self.rng.choice(CONFIGS).unwrap());
        let (serial, roll) = (self.next_serial(), self.rng.u8(..20));
        let pick = self.rng.choice(NAMES).unwrap();
        let mut edit = |pointer: &str, value: Json| {
            self.tell(format!("{name}: {pointer} becomes {value}"));
            self.edit(&path, |it| {
                it.pointer_mut(pointer)
                    .into_iter()
                    .for_each(|it| *it = value.clone())
            });
        };
        match roll {
            0..=2 => edit("/spec/forProvider/value", format!("{name}-{serial}").into()),
            3 => edit("/spec/forProvider/zone_name", pick.into()),
            4 => edit("/spec/forProvider/name", pick.into()),
            5 => edit("/spec/providerConfigRef/name", config.into()),
            6 => self.set_secret("password", "p"),
            7 => self.set_secret(config, "a"),
            8 => self.set_secret(config, "b"),
            9 | 10 => self.remove(&path),
            11 => self.change_by_hand(),
            12 => self.delete_by_hand(),
            // As a GitOps tool would, after the annotation had moved on.
            13 => {
                let spent = object["metadata"]["annotations"]["provider.codegen/approved"].as_str();
                spent
                    .into_iter()
                    .for_each(|it| self.edit(&path, |object| annotate(object, Plan::APPROVE, it)));
            }
            _ => self
                .managed()
                .iter()
                .for_each(|(path, _)| _ = self.approve(path)),
        }
    }

    /// Something that happens while the provider is down.
    pub fn act_in_its_absence(&mut self) {
        match self.rng.u8(..8) {
            0 => self.restore(true),
            1 => self.restore(false),
            2 | 3 => self.stranger_comes(),
            _ => self.act(),
        }
    }

    pub fn edit(&mut self, path: &str, edit: impl FnOnce(&mut Json)) {
        let mut object = self.objects[path].clone();
        edit(&mut object);
        self.replace(path, object).unwrap();
    }

    pub fn remove(&mut self, path: &str) {
        self.tell(format!("{}: is deleted", name_of(&self.objects[path])));
        self.delete(path).unwrap();
    }

    /// Says whether there was something to approve.
    pub fn approve(&mut self, path: &str) -> bool {
        let object = self.objects[path].clone();
        let (name, plan) = (name_of(&object), &object["status"]["plan"]);
        let Some(digest) = plan["digest"].as_str() else {
            return false;
        };
        if object["metadata"]["annotations"][Plan::APPROVE] == digest {
            return true;
        }
        self.tell(format!("{name}: {} is approved", plan["action"]));
        if plan["action"] == "Adopt" {
            let reachable =
                (0..self.resources.len()).filter(|index| self.is_offered(&object, *index));
            reachable
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|index| self.entitle(name, index));
        }
        let (plan, serial) = (plan.clone(), self.serial);
        self.account(name).approvals.push(Approved { plan, serial });
        self.edit(path, |object| annotate(object, Plan::APPROVE, digest));
        true
    }

    /// Where an object's configuration leads.
    pub fn place_for(&self, object: &Json) -> String {
        let name = text_at(object, "/spec/providerConfigRef/name").unwrap();
        let address =
            &self.objects[&path_of(&config_address(name))]["spec"]["configuration"]["address"];
        place_of(address.as_str().unwrap(), &self.secret(name))
    }

    pub fn secret(&self, name: &str) -> String {
        let stored = &self.objects[&path_of(&Address::new(&SECRETS, "default", name))];
        String::from_utf8(secret::entry(stored, "k").unwrap()).unwrap()
    }

    /// Whether the object's conditions name this resource.
    fn is_offered(&self, object: &Json, index: usize) -> bool {
        let resource = &self.resources[index];
        let name = format!("`{}`", resource.attributes["id"].as_str().unwrap());
        object["kind"] == *resource.kind
            && object["status"]["conditions"].to_string().contains(&name)
    }

    fn set_secret(&mut self, name: &str, start: &str) {
        self.tell(format!("the Secret {name} gets a new value of `{start}`"));
        let address = Address::new(&SECRETS, "default", name);
        let mut object = address.blank();
        object["data"] =
            json!({ "k": secret::encode(format!("{start}-{MARKER}-{}", self.next_serial())) });
        _ = self
            .create(&path_of(&address), object.clone())
            .or_else(|_| self.replace(&path_of(&address), object));
    }

    fn apply_an_object(&mut self) {
        let kind = self.rng.choice(CATALOG.kinds).unwrap();
        let (serial, is_careful) = (self.next_serial(), self.rng.u8(..4) == 0);
        let name = format!("{}{serial}", if is_careful { "careful" } else { "object" });
        let address = Address::new(&kind.definition, "default", &name);
        let password = json!({ "name": "password", "key": "k" });
        let mut inputs = json!({ "value": name, "zone_name": "x", "passwordSecretRef": password });
        if kind.definition.kind != NAMED {
            inputs["name"] = self.rng.choice(NAMES).into();
        }
        let targets = self
            .managed()
            .into_iter()
            .filter(|(_, it)| it["kind"] == ASSIGNED && !is_being_deleted(it));
        if let Some((_, target)) = self.rng.choice(targets.collect::<Vec<_>>()) {
            inputs["linkRef"] = json!({ "name": name_of(&target) });
        }
        let policy = match is_careful {
            true => json!({ "update": "Approved", "replace": "Approved" }),
            false => json!({ "replace": self.rng.choice(["Refused", "Automatic"]) }),
        };
        let mut object = address.blank();
        let config = json!({ "kind": "ClusterProviderConfig", "name": "default" });
        object["spec"] =
            json!({ "forProvider": inputs, "changePolicy": policy, "providerConfigRef": config });
        self.tell(format!(
            "{name}: is applied as a {} of {GROUP}: {}",
            kind.definition.kind, object["spec"]
        ));
        self.create(&path_of(&address), object).unwrap();
    }

    /// Never under a name that an object has had, where it would pass for that object's.
    fn stranger_comes(&mut self) {
        let kind = self.rng.choice(CATALOG.kinds).unwrap().definition.kind;
        let place = self.rng.choice(["here/a", "here/b", "there/a"]).unwrap();
        let objects = self.managed();
        let name = match self.rng.choice(&objects).filter(|_| kind == NAMED) {
            Some((_, object)) => object["metadata"]["name"].clone(),
            None => self.rng.choice(NAMES).into(),
        };
        let is_there = self
            .resources
            .iter()
            .any(|it| (&*it.kind, &*it.place, &it.attributes["name"]) == (kind, place, &name));
        let was_had = self
            .accounts
            .values()
            .any(|it| it.names.contains(&(place.into(), name.clone())));
        let would_pass = was_had && [NAMED, KEYED].contains(&kind);
        if !is_there && !would_pass {
            self.tell(format!("a stranger makes the {kind} {name} at {place}"));
            let index = self.add(kind, place, &name, None);
            self.resources[index].attributes["value"] = "theirs".into();
        }
    }

    fn made_by_an_object(&mut self) -> Option<usize> {
        let made = (0..self.resources.len()).filter(|index| self.resources[*index].maker.is_some());
        self.rng.choice(made.collect::<Vec<_>>())
    }

    fn change_by_hand(&mut self) {
        if let Some(index) = self.made_by_an_object() {
            self.resources[index].attributes["value"] =
                format!("drift-{}", self.next_serial()).into();
            self.tell(format!(
                "{} is changed by hand",
                self.resources[index].attributes["id"]
            ));
        }
    }

    fn delete_by_hand(&mut self) {
        if let Some(index) = self.made_by_an_object() {
            let resource = self.resources.remove(index);
            self.tell(format!(
                "{} at {} is deleted by hand",
                resource.attributes["id"], resource.place
            ));
        }
    }

    /// As Velero does it: with new UIDs, and no status. An object that is being deleted stays as it is.
    fn restore(&mut self, with_state: bool) {
        self.tell(format!(
            "the objects are restored; with their state: {with_state}"
        ));
        for (path, object) in self
            .managed()
            .into_iter()
            .filter(|(_, it)| !is_being_deleted(it))
        {
            self.objects.remove(&path);
            self.create(&path, object).unwrap();
        }
        let own = format!("/api/v1/namespaces/{NAMESPACE}/secrets/");
        self.objects
            .retain(|path, _| with_state || !path.starts_with(&own));
    }
}
