//! Writing a resource's values as a manifest with no references.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use support::glue::descriptor::{
    Field, FieldSource, Layer, Leaf, Locality, Presence, Secret, SecretForm,
};
use support::glue::{JsonMap, is_zero};
use tfplugin::Block;

use super::entries::Entry;
use super::placement::{Declared, Depth, Habits, Place};
use crate::cluster::{annotate, secret};
use crate::commands::names;
use crate::redact::Secrets;
use crate::values::unquoted;

/// Secrets by name, and their entries by key. `None` is a value that the state does not have.
pub type SecretData = BTreeMap<String, BTreeMap<String, Option<String>>>;

/// What a manifest is written from.
pub struct Source<'a> {
    pub entry: &'a Entry,
    pub block: &'a Block,
    pub values: &'a Json,
    /// The resource's own.
    pub secrets: &'a Secrets,
    /// What Terraform's configuration must have had in the clear.
    pub public: &'a Json,
    /// The manifest without its values.
    pub envelope: &'a Json,
    /// For a cluster-scoped kind, where its Secrets are.
    pub secret_namespace: Option<&'a str>,
}

pub struct Written {
    pub manifest: Json,
    pub secrets: SecretData,
    /// The values that could as well be elsewhere, and where they are.
    pub choices: BTreeMap<Choice, Place>,
    /// The values that cannot be in it: each path, and why.
    pub omissions: BTreeMap<String, &'static str>,
}

/// The values at one path that are empty, or those that are not.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Choice {
    /// Terraform names joined by dots.
    pub path: String,
    pub is_zero: bool,
    pub is_computed: bool,
}

/// Why a value cannot be in a manifest.
type Obstacle = &'static str;

struct Writer<'a> {
    source: &'a Source<'a>,
    habits: Habits,
    moved: &'a BTreeMap<Choice, Place>,
    written: Written,
}

/// The object that holds some fields.
#[derive(Clone, Copy)]
struct Holder<'a> {
    values: &'a Json,
    block: Option<&'a Block>,
    /// Empty, or a path and a dot.
    prefix: &'a str,
    depth: Depth,
}

/// `moved` has the values that are not to be in their usual places.
pub fn write(source: &Source, moved: &BTreeMap<Choice, Place>) -> Written {
    let variant = source.entry.variant;
    let mut writer = Writer {
        source,
        habits: Habits::of(variant, source.block),
        moved,
        written: Written {
            manifest: source.envelope.clone(),
            secrets: SecretData::new(),
            choices: BTreeMap::new(),
            omissions: BTreeMap::new(),
        },
    };
    let top = Holder {
        values: source.values,
        block: Some(source.block),
        prefix: "",
        depth: Depth::Top,
    };
    for field in &variant.fields {
        let secrets = writer.written.secrets.clone();
        let (side, value) = match writer.member(field, &variant.fields, top) {
            Ok(Some((Place::InitProvider, value))) => ("initProvider", value),
            Ok(Some((_, value))) => ("forProvider", value),
            outcome => {
                writer.written.secrets = secrets;
                writer
                    .written
                    .omissions
                    .extend(outcome.err().map(|it| (field.terraform_name.clone(), it)));
                continue;
            }
        };
        writer.written.manifest["spec"][side][&field.json_name] = value;
    }
    writer.written
}

impl Writer<'_> {
    /// A field's place and value in the spec. One that the metadata feeds is put there instead.
    fn member(
        &mut self,
        field: &Field,
        siblings: &[Field],
        holder: Holder,
    ) -> Result<Option<(Place, Json)>, Obstacle> {
        let (name, values) = (&field.terraform_name, holder.values);
        let value = match &field.source {
            _ if field.presence == Presence::ReadOnly || field.summed_up(siblings).is_some() => {
                &Json::Null
            }
            FieldSource::Name(_) | FieldSource::Unsent => &Json::Null,
            FieldSource::Location => return Ok(Some((Place::ForProvider, self.location()))),
            FieldSource::MapEntry { map, key } => &values[map][key],
            _ => &values[name],
        };
        let is_unstored = field.secret == Some(Secret::WriteOnly) && field.in_parameters();
        if value.is_null() && !is_unstored {
            return Ok(None);
        }
        let (path, declared) = (
            format!("{}{name}", holder.prefix),
            Declared::within(holder.block, name),
        );
        let place = self.place(field, declared, &path, value, holder);
        if place == Place::Omitted {
            return Ok(None);
        }
        match &field.source {
            FieldSource::Labels => self.label(value)?,
            FieldSource::Directive(key) => {
                annotate(&mut self.written.manifest, key, &unquoted(value))
            }
            FieldSource::Ignored if field.implied => {
                _ = self.converted(field, value, &path, holder)
            }
            FieldSource::Ignored if !is_zero(value) => {
                self.written
                    .omissions
                    .insert(path, "the mapping keeps it out of the API");
            }
            FieldSource::Ignored => {}
            _ if field.secret.is_some() => {
                return Ok(Some((place, self.secret(field, value, &path)?)));
            }
            _ => {
                let stated = self.converted(field, value, &path, holder)?;
                let may_go = !self.is_fixed(field, holder);
                let stated = stated.filter(|it| {
                    !(may_go && self.habits.is_invented(field, value, it, holder.depth))
                });
                return Ok(stated.map(|it| (place, it)));
            }
        }
        Ok(None)
    }

    fn place(
        &mut self,
        field: &Field,
        declared: Declared,
        path: &str,
        value: &Json,
        holder: Holder,
    ) -> Place {
        if self.is_fixed(field, holder) {
            return Place::ForProvider;
        }
        let choice = Choice {
            path: path.into(),
            is_zero: is_zero(value),
            is_computed: field.presence == Presence::Defaulted,
        };
        let usual = match &field.revision_twin {
            _ if !value.is_null() => self.habits.place(field, declared, value, holder.depth),
            // Only its twin shows that a write-only value was sent.
            Some(twin) if !is_zero(&holder.values[twin]) => Place::ForProvider,
            _ => Place::Omitted,
        };
        let place = self.moved.get(&choice).copied().unwrap_or(usual);
        let is_notable = declared.is_deprecated && !choice.is_zero && !choice.is_computed;
        if place == Place::Omitted && is_notable {
            self.written
                .omissions
                .insert(path.into(), "it is deprecated");
        }
        let highest = self.written.choices.entry(choice).or_insert(place);
        *highest = place.max(*highest);
        place
    }

    /// Whether every manifest has the field.
    fn is_fixed(&self, field: &Field, holder: Holder) -> bool {
        let name = self.source.entry.variant.name_in_spec();
        let is_name = holder.depth == Depth::Top && name.is_some_and(|it| std::ptr::eq(it, field));
        is_name || field.is_required()
    }

    fn converted(
        &mut self,
        field: &Field,
        value: &Json,
        path: &str,
        holder: Holder,
    ) -> Result<Option<Json>, Obstacle> {
        let (mut value, prefix, mut obstacle) = (value.clone(), format!("{path}."), None);
        if let Json::Object(entries) = &mut value {
            entries.retain(|key, _| !field.secret_keys.contains(key));
        }
        let is_set = |it: &Layer| matches!(it, Layer::Set | Layer::SingletonSet);
        let is_in_set = holder.depth == Depth::InSet || field.layers.iter().any(is_set);
        let mut leaf = |values: &Json| {
            let inner = Holder {
                values,
                block: Declared::within(holder.block, &field.terraform_name).inner,
                prefix: &prefix,
                depth: if is_in_set {
                    Depth::InSet
                } else {
                    Depth::Nested
                },
            };
            self.leaf(field, inner)
                .inspect_err(|it| obstacle = Some(*it))
                .ok()
        };
        let converted = field.reshaped(&value, &mut leaf);
        let converted =
            converted.map_err(|_| "it has several items, and the kind has room for one")?;
        let is_refused = |value| {
            field
                .constraints
                .as_ref()
                .is_some_and(|it| it.broken_by(value).is_some())
        };
        let (secrets, public) = (self.source.secrets, self.source.public);
        match (obstacle, &converted) {
            (Some(obstacle), _) => Err(obstacle),
            (None, Some(stated)) if is_refused(stated) && is_zero(stated) => Ok(None),
            (None, Some(stated)) if is_refused(stated) => Err("the kind's rules refuse its value"),
            (None, Some(stated))
                if field.presence == Presence::Defaulted
                    && secrets.is_echoed_in(stated, public) =>
            {
                Err("it repeats a secret")
            }
            (None, _) => Ok(converted),
        }
    }

    fn leaf(&mut self, field: &Field, inner: Holder) -> Result<Json, Obstacle> {
        if matches!(field.leaf, Leaf::Dynamic | Leaf::Opaque) {
            return Ok(inner.values.clone());
        }
        if field.leaf.is_scalar() {
            return field
                .spelled(inner.values)
                .ok_or("the field's type cannot hold its value");
        }
        let mut object = JsonMap::new();
        for member in &field.fields {
            if let Some((_, value)) = self.member(member, &field.fields, inner)? {
                object.insert(member.json_name.clone(), value);
            }
        }
        Ok(object.into())
    }

    /// Puts the value in a Secret, and gives the reference to it.
    fn secret(&mut self, field: &Field, value: &Json, path: &str) -> Result<Json, Obstacle> {
        let text = |value: &Json| value.as_str().map(String::from);
        let items = || value.as_array().into_iter().flatten();
        match field.secret_form() {
            SecretForm::Text => self.secret_entry(path, text(value)),
            SecretForm::Json => {
                self.secret_entry(path, (!value.is_null()).then(|| value.to_string()))
            }
            SecretForm::TextList => items()
                .map(|it| self.secret_entry(path, text(it)))
                .collect(),
            SecretForm::TextMap => {
                let entries = value.as_object().into_iter().flatten();
                if !entries.clone().all(|(key, _)| is_secret_key(key)) {
                    return Err("it has a key that a Secret cannot have");
                }
                let start = format!(
                    "{}.{}",
                    self.source.entry.secret_name,
                    names::words(path, "-")
                );
                let name = names::numbered(&start, ".", |it| self.written.secrets.contains_key(it));
                self.add_to_secret(
                    &name,
                    entries.filter_map(|(key, it)| Some((key.clone(), Some(text(it)?)))),
                )
            }
        }
    }

    fn secret_entry(&mut self, path: &str, text: Option<String>) -> Result<Json, Obstacle> {
        let name = &self.source.entry.secret_name;
        let entries = self.written.secrets.get(name);
        let start: String = path
            .chars()
            .map(|c| if is_key_character(c) { c } else { '-' })
            .collect();
        let key = names::numbered(&start, ".", |key| {
            entries.is_some_and(|it| it.contains_key(key))
        });
        let mut reference = self.add_to_secret(name, [(key.clone(), text)])?;
        reference["key"] = key.into();
        Ok(reference)
    }

    fn add_to_secret(
        &mut self,
        name: &str,
        new: impl IntoIterator<Item = (String, Option<String>)>,
    ) -> Result<Json, Obstacle> {
        let entries = self.written.secrets.entry(name.into()).or_default();
        entries.extend(new);
        if entries.values().flatten().map(String::len).sum::<usize>() > secret::LARGEST {
            return Err("it is too large for a Secret");
        }
        Ok(match self.source.secret_namespace {
            Some(namespace) => json!({ "name": name, "namespace": namespace }),
            None => json!({ "name": name }),
        })
    }

    fn label(&mut self, value: &Json) -> Result<(), Obstacle> {
        let fits = |text: &str| text.len() <= 63 && names::is_word(text, "-_.");
        let is_label = |(key, value): (&String, &Json)| {
            fits(key) && value.as_str().is_some_and(|it| it.is_empty() || fits(it))
        };
        if !value.as_object().is_some_and(|it| it.iter().all(is_label)) {
            return Err("Kubernetes' labels cannot hold it");
        }
        self.written.manifest["metadata"]["labels"] = value.clone();
        Ok(())
    }

    fn location(&self) -> Json {
        match self.source.entry.variant.locality {
            Some(Locality::Regional) => self.source.values["region"].clone(),
            Some(Locality::Zonal) => self.source.values["zone"].clone(),
            Some(Locality::Global) | None => "global".into(),
        }
    }
}

fn is_secret_key(key: &str) -> bool {
    (1..=253).contains(&key.len())
        && key != "."
        && !key.starts_with("..")
        && key.chars().all(is_key_character)
}

fn is_key_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}
