//! A draft's entries as ServiceMappings that a person maintains.

use std::collections::BTreeMap;

use super::entry::{Entry, Piece};
use super::flow::{engine_keys, field_line};
use super::settings::{Settings, most_common};
use crate::commands::init::folder::is_reserved;
use crate::commands::spelling::{list, map};
use crate::text::printable;
use crate::text::yaml::{gvk, scalar};

/// A mapping, with the entry and the piece that each line belongs to.
#[derive(Default)]
pub struct Mapping {
    pub text: String,
    pub owners: Vec<Option<(usize, Piece)>>,
}

impl Mapping {
    fn line(&mut self, owner: Option<(usize, Piece)>, indent: usize, text: &str) {
        self.text += &format!("{:indent$}{text}\n", "");
        self.owners.push(owner);
    }
}

/// By file name. `states_scope` is for a folder that has both.
pub fn mappings(
    entries: &[Entry],
    settings: &Settings,
    states_scope: bool,
) -> BTreeMap<String, Mapping> {
    let mut groups = BTreeMap::<&str, Vec<(usize, &Entry)>>::new();
    for (index, entry) in entries.iter().enumerate().filter(|(_, it)| !it.is_refused) {
        groups.entry(&entry.group).or_default().push((index, entry));
    }
    let mut files = BTreeMap::new();
    for (group, entries) in groups {
        let service = settings.service_of(group);
        let version =
            most_common(entries.iter().map(|(_, it)| it.version.as_str())).unwrap_or_default();
        let mut mapping = Mapping::default();
        let head = format!(
            "apiVersion: core.cnrm.cloud.google.com/v1alpha1\nkind: ServiceMapping\nmetadata:\n  name: {}\nspec:\n  name: {}\n  version: {}\n  resources:",
            scalar(group),
            scalar(&service),
            scalar(version)
        );
        head.lines().for_each(|line| mapping.line(None, 0, line));
        for (index, entry) in entries {
            let mut writer = EntryWriter {
                mapping: &mut mapping,
                index,
                entry,
            };
            writer.names(settings, version, states_scope);
            writer.naming();
            writer.rules();
        }
        let mut stem = service;
        while files.contains_key(&format!("{stem}.yaml")) || is_reserved(&stem) {
            stem += "-service";
        }
        files.insert(format!("{stem}.yaml"), mapping);
    }
    files
}

struct EntryWriter<'a> {
    mapping: &'a mut Mapping,
    index: usize,
    entry: &'a Entry,
}

impl EntryWriter<'_> {
    fn line(&mut self, piece: Piece, indent: usize, text: &str) {
        self.mapping
            .line(Some((self.index, piece)), 6 + indent, text);
    }

    fn keys<'k>(
        &mut self,
        piece: &Piece,
        indent: usize,
        keys: impl IntoIterator<Item = (&'k str, Option<String>)>,
    ) {
        for (key, value) in keys {
            if let Some(value) = value {
                self.line(piece.clone(), indent, &format!("{key}: {value}"));
            }
        }
    }

    fn names(&mut self, settings: &Settings, version: &str, states_scope: bool) {
        let (entry, body) = (self.entry, &self.entry.body);
        let name = format!("- name: {}", scalar(&entry.terraform_type));
        self.mapping
            .line(Some((self.index, Piece::Whole)), 4, &name);
        let built_in = ["crossplane", "managed", &settings.name];
        let categories: Vec<_> = body
            .categories
            .iter()
            .filter(|it| !built_in.contains(&it.as_str()))
            .collect();
        let names = [
            ("kind", Some(scalar(&body.kind))),
            ("plural", body.plural.as_deref().map(scalar)),
            (
                "shortNames",
                (!body.short_names.is_empty()).then(|| list(&body.short_names)),
            ),
            (
                "categories",
                (!categories.is_empty()).then(|| list(categories)),
            ),
            (
                "scope",
                entry
                    .scope
                    .filter(|_| states_scope)
                    .map(|it| format!("{it:?}")),
            ),
            (
                "version",
                (entry.version != version).then(|| scalar(&entry.version)),
            ),
            (
                "clusterVersion",
                entry.cluster_version.as_deref().map(scalar),
            ),
        ];
        let usual = engine_keys(settings.engine);
        let own = engine_keys(body.engine)
            .into_iter()
            .filter(|it| !usual.contains(it));
        self.keys(
            &Piece::Whole,
            0,
            names
                .into_iter()
                .chain(own.map(|(key, value)| (key, Some(value.into())))),
        );
    }

    fn naming(&mut self) {
        let naming = &self.entry.body.naming;
        if naming.is_open {
            let place = self
                .entry
                .places
                .get(&Piece::Naming)
                .unwrap_or(&self.entry.place)
                .to_string();
            let comment = format!(
                "# The naming rule at {} is not carried over. State it as an `idTemplate`.",
                printable(&place).replace('\n', " ")
            );
            self.line(Piece::Naming, 0, &comment);
        }
        let resource_id = naming.resource_id.as_ref().map(|it| {
            map([
                ("targetField", Some(scalar(&it.field))),
                ("valueTemplate", it.template.as_deref().map(scalar)),
                ("inSpec", it.in_spec.then(|| true.to_string())),
            ])
        });
        let keys = [
            ("resourceID", resource_id),
            (
                "serverGeneratedIDField",
                naming.server_generated.as_deref().map(scalar),
            ),
            ("idTemplate", naming.id_template.as_deref().map(scalar)),
        ];
        self.keys(&Piece::Naming, 0, keys);
    }

    fn section(&mut self, name: &str, lines: impl Iterator<Item = (Piece, String)>) {
        for (index, (piece, text)) in lines.enumerate() {
            if index == 0 {
                self.line(Piece::Whole, 0, &format!("{name}:"));
            }
            text.lines()
                .for_each(|line| self.line(piece.clone(), 2, line));
        }
    }

    fn rules(&mut self) {
        let body = &self.entry.body;
        let details = body.connection_details.iter();
        self.section(
            "connectionDetails",
            details.map(|(key, template)| {
                (
                    Piece::ConnectionKey(key.clone()),
                    format!("{}: {}", scalar(key), scalar(template)),
                )
            }),
        );
        self.section(
            "ignoredFields",
            body.ignored
                .iter()
                .map(|path| (Piece::Ignored(path.clone()), format!("- {}", scalar(path)))),
        );
        self.section(
            "fields",
            body.fields
                .iter()
                .map(|(path, keys)| (Piece::Field(path.clone()), field_line(path, keys))),
        );
        let references = body.references.iter().map(|(path, own)| {
            let reads = own.reads.as_ref();
            let keys = [
                (
                    "gvk",
                    Some(gvk(
                        &own.target.group,
                        &own.target.version,
                        &own.target.kind,
                    )),
                ),
                ("key", own.key.as_deref().map(scalar)),
                ("selectorKey", own.selector_key.as_deref().map(scalar)),
                (
                    "targetField",
                    reads.and_then(|it| it.target_field.as_deref()).map(scalar),
                ),
                (
                    "extract",
                    reads.and_then(|it| it.extract.as_deref()).map(scalar),
                ),
                (
                    "valueTemplate",
                    reads.and_then(|it| it.template.as_deref()).map(scalar),
                ),
                ("unsupported", reads.is_none().then(|| true.to_string())),
            ];
            let lines = keys
                .into_iter()
                .filter_map(|(key, value)| Some(format!("\n  {key}: {}", value?)));
            (
                Piece::Reference(path.clone()),
                format!("- tfField: {}{}", scalar(path), String::from_iter(lines)),
            )
        });
        self.section("resourceReferences", references);
    }
}
