//! From a published kind to its entries.

use std::collections::BTreeMap;

use super::entry::{Body, Entry, Piece};
use super::references::References;
use super::{fields, naming};
use crate::commands::takeover::api::{ApiVersion, ManagedKind};
use crate::commands::takeover::checkout::Checkout;
use crate::commands::takeover::finding::{Finding, Notes, Topic};
use crate::commands::takeover::go::Reader;
use crate::commands::takeover::written::{Configured, Initializer};
use crate::glue::descriptor::{Layer, Leaf};
use crate::load::terraform::{ProviderSchema, ResourceSchema};

pub struct Drafter<'c> {
    schema: &'c ProviderSchema,
    references: References<'c>,
}

pub struct Drafted {
    pub stored: Entry,
    pub earlier: Vec<Entry>,
    pub findings: Vec<Finding>,
}

impl<'c> Drafter<'c> {
    pub fn new(
        checkout: &'c Checkout,
        kinds: &'c [ManagedKind<'c>],
        schema: &'c ProviderSchema,
    ) -> Self {
        let references = References::new(checkout, kinds);
        Self { schema, references }
    }

    /// The schema must have the kind's type.
    pub fn kind(
        &mut self,
        reader: &mut Reader<'c>,
        kind: &ManagedKind<'c>,
        configured: &Configured,
    ) -> Drafted {
        let resource = &self.schema.resources[kind.terraform_type()];
        let (mut notes, terraformed) = (Notes::new(), kind.stored.terraformed);
        let mut stored = self.entry(reader, kind, &kind.stored, resource, configured, &mut notes);
        initializers(&mut stored, kind, configured, &mut notes);
        for own in &configured.connection_keys {
            match (&own.key, &own.template) {
                (Some(key), Some(template)) => {
                    stored
                        .body
                        .connection_details
                        .insert(key.clone(), template.clone());
                    stored
                        .places
                        .insert(Piece::ConnectionKey(key.clone()), own.place.clone());
                }
                (key, _) => {
                    notes.push((Topic::ConnectionKey { key: key.clone() }, own.place.clone()))
                }
            }
        }
        if let Some(published) = terraformed
            .schema_version
            .filter(|it| *it != resource.version)
        {
            let ours = resource.version;
            notes.push((
                Topic::SchemaVersion { published, ours },
                terraformed.place.clone(),
            ));
        }
        if kind.reconciler.is_none() {
            notes.push((Topic::NoReconciler, terraformed.place.clone()));
        }
        if kind.earlier.is_none() {
            notes.push((Topic::VersionLost, kind.crd.place.clone()));
        }
        let mut findings: Vec<_> = notes
            .into_iter()
            .map(|(topic, place)| kind.finding(topic, &place))
            .collect();
        for hook in &configured.hooks {
            let (member, place) = (
                hook.member.clone(),
                hook.place.as_ref().unwrap_or(&terraformed.place),
            );
            findings.push(match hook.is_for_some {
                true => Finding::of_provider(
                    Topic::StrayHook {
                        member,
                        file: place.file.to_string(),
                    },
                    place,
                ),
                false => kind.finding(Topic::Hook { member }, place),
            });
        }
        let earlier = kind.earlier.iter().flatten().map(|version| {
            let resource = fields::schema_of(version, resource);
            self.entry(
                reader,
                kind,
                version,
                &resource,
                configured,
                &mut Notes::new(),
            )
        });
        let earlier = earlier.collect();
        Drafted {
            stored,
            earlier,
            findings,
        }
    }

    fn entry(
        &mut self,
        reader: &mut Reader<'c>,
        kind: &ManagedKind<'c>,
        version: &ApiVersion<'c>,
        resource: &ResourceSchema,
        configured: &Configured,
        notes: &mut Notes,
    ) -> Entry {
        let crd = kind.crd;
        let (naming, named_at) =
            naming::of(kind, version, resource, configured, self.schema, notes);
        let derived = fields::derive(version, resource, &naming.fields(), notes);
        let mut places = BTreeMap::from([(Piece::Naming, named_at)]);
        let mut references = BTreeMap::new();
        for (path, field) in version.all_fields() {
            if let Some(reference) = self
                .references
                .of(reader, kind, version, &path, field, notes)
            {
                references.insert(path.clone(), reference);
                places.insert(Piece::Reference(path.clone()), field.place.clone());
            }
            if derived.keys.contains_key(&path) {
                places.insert(Piece::Field(path), field.place.clone());
            }
        }
        Entry {
            terraform_type: kind.terraform_type().into(),
            kinds: vec![crd.id.clone()],
            group: crd.id.group.clone(),
            // An earlier version is lowered in the place of the stored one, which references name.
            version: kind.stored.published.name.clone(),
            cluster_version: None,
            scope: Some(crd.scope),
            body: Body {
                kind: crd.id.kind.clone(),
                plural: Some(crd.plural.clone())
                    .filter(|it| *it != crate::names::plural(&crd.id.kind)),
                short_names: crd.short_names.clone(),
                categories: crd.categories.clone(),
                engine: kind.engine(),
                naming,
                connection_details: BTreeMap::new(),
                ignored: derived.ignored,
                fields: derived.keys,
                references,
            },
            effective: derived.effective,
            is_refused: false,
            place: version.terraformed.place.clone(),
            places,
        }
    }
}

/// The generated controller says whether a kind has any, which settles those added under a condition.
fn initializers(entry: &mut Entry, kind: &ManagedKind, configured: &Configured, notes: &mut Notes) {
    let Some(reconciler) = kind.reconciler.filter(|it| it.has_initializers) else {
        return;
    };
    if configured.initializers.is_empty() {
        notes.push((Topic::Initializer, reconciler.place.clone()));
    }
    for (initializer, place) in &configured.initializers {
        match initializer {
            Initializer::Tags => {
                // upjet's own adds nothing to a kind whose `tags` is no input.
                let tags = kind.stored.field("tags").filter(|it| it.is_input);
                if tags.is_some_and(|it| it.layers == [Layer::Map] && it.leaf == Leaf::String) {
                    let stated = entry.body.fields.entry("tags".into()).or_default();
                    let effective = entry.effective.get_mut("tags").and_then(Option::as_mut);
                    for keys in effective.into_iter().chain([stated]) {
                        keys.insert("crossplaneTags", true.to_string());
                    }
                }
            }
            Initializer::Password { secret, flag } => {
                let [secret, flag] = [secret, flag].map(|it| kind.stored.path_of(&[it]));
                let keys = flag.as_ref().and_then(|it| entry.body.fields.get_mut(it));
                match (secret, keys.filter(|it| it.contains_key("unsupported"))) {
                    (Some(path), Some(keys)) => {
                        keys.remove("unsupported");
                        keys.insert("generates", crate::text::yaml::scalar(&path));
                        notes.retain(|(it, _)| !matches!(it, Topic::FieldForGo { path } if Some(path) == flag.as_ref()));
                        notes.push((Topic::PasswordGenerator { path }, place.clone()));
                    }
                    _ => notes.push((Topic::Initializer, place.clone())),
                }
            }
            Initializer::Unknown => notes.push((Topic::Initializer, place.clone())),
        }
    }
}
