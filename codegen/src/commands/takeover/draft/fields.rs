//! The keys of `fields` that give a Terraform schema the published shape.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::commands::spelling;
use crate::commands::takeover::api::{ApiField, ApiFields, ApiVersion};
use crate::commands::takeover::finding::{Notes, Topic};
use crate::glue::descriptor::{Layer, Leaf, Presence};
use crate::load::descriptions::Descriptions;
use crate::load::terraform::{Attribute, ProviderSchema, ResourceSchema};
use crate::names::json_name;
use crate::text::child_path;
use crate::text::yaml::scalar;

/// Each key with its value as YAML.
pub type FieldKeys = BTreeMap<&'static str, String>;

#[derive(Default)]
pub struct Derived {
    pub keys: BTreeMap<String, FieldKeys>,
    pub ignored: BTreeSet<String>,
    /// For each top-level field, the keys that many resources may share, whether or not they are
    /// needed. `None` for a field that the API lacks.
    pub effective: BTreeMap<String, Option<FieldKeys>>,
}

/// `named` are the fields that the naming rule needs, which are never ignored.
pub fn derive(
    version: &ApiVersion,
    resource: &ResourceSchema,
    named: &[String],
    notes: &mut Notes,
) -> Derived {
    let mut walk = Walk {
        version,
        named,
        notes,
        derived: Derived::default(),
    };
    walk.level(&resource.attributes, &version.fields, "", true);
    walk.derived.keys.retain(|_, keys| !keys.is_empty());
    walk.derived
}

struct Walk<'a, 'c> {
    version: &'a ApiVersion<'c>,
    named: &'a [String],
    notes: &'a mut Notes,
    derived: Derived,
}

impl Walk<'_, '_> {
    fn set(&mut self, path: &str, key: &'static str, value: impl ToString) {
        self.derived
            .keys
            .entry(path.into())
            .or_default()
            .insert(key, value.to_string());
    }

    fn level(
        &mut self,
        attributes: &[Attribute],
        fields: &ApiFields,
        parent: &str,
        is_in_input: bool,
    ) {
        for attribute in attributes {
            let path = child_path(parent, &attribute.name);
            let is_built_in = path == "id"
                && matches!(attribute.presence, Presence::Defaulted | Presence::ReadOnly)
                || path == "timeouts" && attribute.leaf == Leaf::Block;
            match fields.get(&attribute.name) {
                _ if is_built_in => {}
                _ if self.named.first() == Some(&path)
                    && !fields.get(&attribute.name).is_some_and(|it| it.is_input) =>
                {
                    self.derived.effective.insert(path, None);
                }
                Some(field) => self.shared(attribute, field, &path, is_in_input),
                None => self.unpublished(attribute, path, is_in_input),
            }
        }
        let is_in_schema = |name: &str| {
            attributes
                .binary_search_by(|it| it.name.as_str().cmp(name))
                .is_ok()
        };
        for (name, field) in fields.iter().filter(|(name, _)| !is_in_schema(name)) {
            let path = child_path(parent, name);
            if path != "id" {
                self.only_published(field, path, is_in_input);
            }
        }
    }

    fn unpublished(&mut self, attribute: &Attribute, path: String, is_in_input: bool) {
        if !path.contains('.') {
            self.derived.effective.insert(path.clone(), None);
        }
        let is_input = is_in_input && attribute.presence != Presence::ReadOnly;
        if self.version.terraformed.secrets.contains_key(&path) {
            if !attribute.sensitive {
                self.set(&path, "sensitive", true);
            }
            if is_input {
                self.set(&path, "readOnly", true);
            }
        } else if is_input && attribute.presence == Presence::Required {
            let place = self.version.terraformed.place.clone();
            self.notes
                .push((Topic::RequiredFieldOmitted { path: path.clone() }, place));
            self.derived.ignored.insert(path);
        } else if !self.named.contains(&path) {
            self.derived.ignored.insert(path);
        }
    }

    fn only_published(&mut self, field: &ApiField, path: String, is_in_input: bool) {
        let own_type = type_of(field);
        let place = field.place.clone();
        let is_list_key = path
            .rsplit_once('.')
            .and_then(|(list, _)| self.version.field(list));
        if is_list_key.is_some_and(|list| list.list_map_keys.contains(&field.json)) {
            // It only tells the items apart for server-side apply.
            self.set(&path, "removed", &own_type);
        } else if field.is_input {
            self.set(&path, "unsupported", &own_type);
            let path = path.clone();
            let topic = if field.is_for_go {
                Topic::FieldForGo { path }
            } else {
                Topic::FieldMissing { path }
            };
            self.notes.push((topic, place));
        } else {
            self.set(&path, "removed", &own_type);
            self.notes
                .push((Topic::OutputMissing { path: path.clone() }, place));
        }
        let name = path.rsplit('.').next().unwrap_or(&path);
        if let Ok(stand_in) = Attribute::of_type(name.into(), &own_type) {
            self.shared(&stand_in, field, &path, is_in_input);
        }
    }

    fn shared(&mut self, attribute: &Attribute, field: &ApiField, path: &str, is_in_input: bool) {
        let may_be_input = is_in_input && attribute.presence != Presence::ReadOnly;
        let is_input = may_be_input && field.is_input;
        if field.json != json_name(&attribute.name) {
            self.set(path, "rename", scalar(field.json));
        }
        if may_be_input && !field.is_input {
            self.set(path, "readOnly", true);
        }
        if field.is_secret != (attribute.sensitive || attribute.is_write_only()) {
            self.set(path, "sensitive", field.is_secret);
            if !field.is_secret && is_input {
                self.notes.push((
                    Topic::SecretInClear { path: path.into() },
                    field.place.clone(),
                ));
            }
        }
        if is_input {
            self.input(attribute, field, path);
        }
        if !path.contains('.') {
            let is_required = is_input
                && (field.is_required
                    || field.reference.is_some() && attribute.presence == Presence::Required);
            let effective = [
                ("crossplaneTags", false),
                ("identifier", is_input && field.is_identifier),
                ("readOnly", !is_input),
                ("required", is_required),
            ];
            self.derived.effective.insert(
                path.into(),
                Some(effective.map(|(key, it)| (key, it.to_string())).into()),
            );
        }
        if !field.is_secret {
            self.shape(attribute, field, path);
            if attribute.leaf.is_object() && field.leaf.is_object() {
                self.level(&attribute.members, &field.members, path, is_input);
            }
        }
    }

    fn input(&mut self, attribute: &Attribute, field: &ApiField, path: &str) {
        if field.is_identifier {
            self.set(path, "identifier", true);
        }
        // upjet's CRDs say nothing of a field that is nested or has a reference, unless it is an identifier.
        let is_told = field.reference.is_none() && (!path.contains('.') || field.is_identifier);
        if is_told && field.is_required != (attribute.presence == Presence::Required) {
            self.set(path, "required", field.is_required);
        }
        if !field.is_late_initialized {
            self.set(path, "lateInitialize", false);
        }
        // A key that upjet added has a default in the CRD, without which manifests would need it.
        let is_added_key = |it: &ApiField| it.is_for_go && field.list_map_keys.contains(&it.json);
        if !field.list_map_keys.is_empty() && !field.members.values().any(is_added_key) {
            let members = field
                .members
                .iter()
                .filter(|(_, it)| field.list_map_keys.contains(&it.json));
            self.set(
                path,
                "listMapKeys",
                json!(Vec::from_iter(members.map(|(name, _)| name))),
            );
        }
    }

    fn shape(&mut self, attribute: &Attribute, field: &ApiField, path: &str) {
        let is_list = |layers: &[Layer]| matches!(layers, [Layer::List | Layer::Set]);
        let is_one_object =
            attribute.layers.is_empty() || is_list(&attribute.layers) && attribute.max_items == 1;
        match (attribute.leaf, field.leaf) {
            (own, shown) if own.is_object() && shown.is_object() => {
                if is_one_object && is_list(&field.layers) {
                    self.set(path, "singleton", false);
                } else if !is_one_object && is_list(&attribute.layers) && field.layers.is_empty() {
                    self.set(path, "singleton", true);
                }
            }
            (own, Leaf::Dynamic) if own.is_object() => self.set(path, "opaque", true),
            (own, shown) if own != shown && own.is_scalar() && shown.is_scalar() => {
                let word = match shown {
                    Leaf::Integer => "integer",
                    Leaf::Number => "number",
                    Leaf::Bool => "boolean",
                    _ => "string",
                };
                self.set(path, "type", word);
            }
            _ => {}
        }
    }
}

/// The Terraform type that a published field would have.
fn type_of(field: &ApiField) -> Value {
    let members = field.members.iter().map(|(name, it)| (name, type_of(it)));
    spelling::terraform_type(field.layers.iter(), field.leaf, members)
}

/// The schema that an earlier version was generated from, as far as that version shows it.
pub fn schema_of(version: &ApiVersion, today: &ResourceSchema) -> ResourceSchema {
    ResourceSchema {
        version: today.version,
        description: today.description.clone(),
        attributes: attributes_of(&version.fields, &today.attributes),
    }
}

fn attributes_of(fields: &ApiFields, today: &[Attribute]) -> Vec<Attribute> {
    let mut all: BTreeMap<_, _> = today
        .iter()
        .map(|it| (it.name.as_str(), it.clone()))
        .collect();
    for (name, field) in fields
        .iter()
        .filter(|(name, it)| !it.is_for_go && *name != "id")
    {
        let fits = |it: &&mut Attribute| {
            let is_alike = match field.leaf.is_object() {
                true => it.leaf.is_object(),
                false => !it.leaf.is_object() && it.layers.len() == field.layers.len(),
            };
            (field.is_secret || is_alike) && (!field.is_input || it.presence != Presence::ReadOnly)
        };
        match all.get_mut(name.as_str()).filter(fits) {
            Some(own) if own.leaf.is_object() || field.is_secret => {
                own.members = attributes_of(&field.members, &own.members)
            }
            Some(own) if field.layers == [Layer::Set] => own.layers = vec![Layer::Set],
            Some(_) => {}
            None => all.extend(
                Attribute::of_type(name.clone(), &type_of(field)).map(|it| (name.as_str(), it)),
            ),
        }
    }
    all.into_values().collect()
}

/// Keeps the published prose that the schema lacks.
pub fn describe(version: &ApiVersion, schema: &ProviderSchema, descriptions: &mut Descriptions) {
    let terraform_type = &version.terraformed.terraform_type;
    let Some(resource) = schema.resources.get(terraform_type) else {
        return;
    };
    let own = descriptions
        .resources
        .entry(terraform_type.clone())
        .or_default();
    // upjet puts a sentence about the kind before the resource's own text.
    let of_resource = version
        .published
        .schema
        .description
        .as_deref()
        .and_then(|it| Some(it.split_once(" API.")?.1));
    let of_fields = version
        .all_fields()
        .into_iter()
        .filter_map(|(path, field)| Some((path, field.description.as_deref()?)));
    for (path, text) in of_resource
        .map(|it| (String::new(), it))
        .into_iter()
        .chain(of_fields)
    {
        let in_schema = resource
            .attribute(&path)
            .map_or(resource.description.as_deref(), |it| {
                it.description.as_deref()
            });
        let text = text.trim();
        if !matches!(text, "" | "<no value>") && in_schema != Some(text) {
            own.entry(path).or_insert_with(|| text.into());
        }
    }
}
