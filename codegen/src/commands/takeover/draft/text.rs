//! A draft as the files that a person maintains.

use std::collections::BTreeMap;

use serde_json::Value;

use super::configuration::DraftConfiguration;
use super::entry::{Entry, Piece};
use super::fields::FieldKeys;
use super::settings::{Settings, most_common};
use crate::commands::takeover::checkout::Engine;
use crate::glue::descriptor::{Argument, Origin, Scope};
use crate::text::printable;
use crate::text::yaml::{gvk, scalar};

pub const DESCRIPTIONS_FILE: &str = "descriptions.json";
pub const FACTS_FILE: &str = "facts.json";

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

fn list<'t>(words: impl IntoIterator<Item = &'t String>) -> String {
    format!(
        "[{}]",
        Vec::from_iter(words.into_iter().map(|it| scalar(it))).join(", ")
    )
}

/// A flow map of the members that have a value.
fn map<'k>(members: impl IntoIterator<Item = (&'k str, Option<String>)>) -> String {
    let members = members
        .into_iter()
        .filter_map(|(key, value)| Some(format!("{key}: {}", value?)));
    format!("{{{}}}", Vec::from_iter(members).join(", "))
}

fn field_line(path: &str, keys: &FieldKeys) -> String {
    format!(
        "{}: {}",
        scalar(path),
        map(keys.iter().map(|(key, value)| (*key, Some(value.clone()))))
    )
}

/// What each of upjet's engines does, as an entry's keys.
fn engine_keys(engine: Engine) -> [(&'static str, &'static str); 3] {
    let (skip_import, validate, strings) = match engine {
        Engine::Sdk => ("true", "false", "calls"),
        Engine::Framework => ("false", "false", "literal"),
        Engine::Cli => ("false", "true", "templates"),
    };
    [
        ("skipImport", skip_import),
        ("validate", validate),
        ("strings", strings),
    ]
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
        while files.contains_key(&format!("{stem}.yaml"))
            || matches!(&*stem, "provider" | "codegen" | "kustomization")
        {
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
            value
                .iter()
                .for_each(|value| self.line(piece.clone(), indent, &format!("{key}: {value}")));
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

/// `unreconciled` are the names of CRDs.
pub fn provider(settings: &Settings, unreconciled: &[String]) -> String {
    let mut lines = vec![
        format!("name: {}", scalar(&settings.name)),
        format!("schema: {}", scalar(&settings.schema_file)),
    ];
    lines.extend(settings.has_facts.then(|| format!("facts: {FACTS_FILE}")));
    lines.push(format!("descriptions: {DESCRIPTIONS_FILE}"));
    lines.push(format!("source: {}", scalar(&settings.source)));
    lines.push(format!("domain: {}", scalar(settings.domain())));
    lines.push(match Vec::from_iter(&settings.roots)[..] {
        [(scope, _)] => format!("scope: {scope:?}"),
        _ => format!(
            "scopes: {}",
            map(settings
                .roots
                .iter()
                .map(|(scope, root)| (scope_key(*scope), Some(scalar(root)))))
        ),
    });
    let admission = [
        ("required", Some("topLevel")),
        ("itemLimits", Some("false")),
        ("sets", (!settings.marks_sets).then_some("false")),
        ("facts", Some("false")),
    ];
    lines.push("# The CRDs refuse no more than the published ones did.".into());
    lines.push(format!(
        "admission: {}",
        map(admission.map(|(key, value)| (key, value.map(String::from))))
    ));
    let envelope: Vec<_> = settings
        .envelope
        .iter()
        .map(|it| it.as_str().to_owned())
        .collect();
    lines.extend((!envelope.is_empty()).then(|| format!("envelope: {}", list(&envelope))));
    lines.extend(
        [
            "# Objects are treated as upjet treated them.",
            "resourceDefaults:",
        ]
        .map(String::from),
    );
    lines.extend(engine_keys(settings.engine).map(|(key, value)| format!("  {key}: {value}")));
    lines.push("  connectionKeys: upjet".into());
    lines.extend(
        settings
            .roots
            .contains_key(&Scope::Namespaced)
            .then(|| "  crossNamespaceReferences: true".into()),
    );
    lines.extend((!settings.fields.is_empty()).then(|| "fields:".into()));
    lines.extend(
        settings
            .fields
            .iter()
            .map(|(path, keys)| format!("  {}", field_line(path, keys))),
    );
    if settings.has_controller {
        let mut controller = package(settings);
        controller.extend(
            settings
                .configuration
                .iter()
                .flat_map(|it| published(it, settings, unreconciled)),
        );
        lines.push(
            if controller.is_empty() {
                "controller: {}"
            } else {
                "controller:"
            }
            .into(),
        );
        lines.extend(controller.iter().map(|line| format!("  {line}")));
    }
    lines.join("\n") + "\n"
}

fn scope_key(scope: Scope) -> &'static str {
    match scope {
        Scope::Namespaced => "Namespaced",
        Scope::Cluster => "Cluster",
    }
}

fn package(settings: &Settings) -> Vec<String> {
    let mut lines = Vec::from_iter(
        settings
            .package_name
            .iter()
            .map(|it| format!("  name: {}", scalar(it))),
    );
    lines.extend((!settings.annotations.is_empty()).then(|| "  annotations:".into()));
    lines.extend(
        settings
            .annotations
            .iter()
            .map(|(key, text)| format!("    {}: {}", scalar(key), Value::from(&*printable(text)))),
    );
    if !lines.is_empty() {
        lines.insert(0, "package:".into());
    }
    lines
}

fn published(
    configuration: &DraftConfiguration,
    settings: &Settings,
    unreconciled: &[String],
) -> Vec<String> {
    let mut lines = vec!["published:".to_owned()];
    for (scope, kinds) in &configuration.kinds {
        lines.push(format!("  {}:", scope_key(*scope)));
        lines.extend(
            kinds
                .iter()
                .map(|(key, name)| format!("    {key}: {}", scalar(name))),
        );
    }
    lines.extend(arguments(&configuration.arguments).map(|line| format!("  {line}")));
    lines.push("  credentials:".into());
    for group in &configuration.groups {
        let off = if group.is_served { "" } else { "# " };
        lines.extend(
            (!group.is_served)
                .then(|| "    # These are not served until their arguments are complete.".into()),
        );
        lines.push(format!("    {off}- sources: {}", list(&group.sources)));
        lines.extend(arguments(&group.arguments).map(|line| format!("    {off}  {line}")));
    }
    let defaults = settings
        .flag_defaults
        .iter()
        .map(|(flag, value)| (*flag, Some(value.clone())));
    lines.extend(
        (!settings.flag_defaults.is_empty()).then(|| format!("  flagDefaults: {}", map(defaults))),
    );
    for (key, words) in [
        ("ignoredFlags", &settings.ignored_flags[..]),
        ("unreconciled", unreconciled),
    ] {
        lines.extend((!words.is_empty()).then(|| format!("  {key}:")));
        lines.extend(words.iter().map(|word| format!("    - {}", scalar(word))));
    }
    lines
}

fn arguments(arguments: &[Argument]) -> impl Iterator<Item = String> {
    let line = |own: &Argument| {
        let origin = own.origin.as_ref().map(|origin| match origin {
            Origin::Spec(path) => ("spec", Some(scalar(path))),
            Origin::Key(path) => ("key", Some(scalar(path))),
            Origin::Whole => ("whole", Some(true.to_string())),
            Origin::SecretKey(key) => ("secretKey", Some(scalar(key))),
            Origin::File(path) => ("file", Some(scalar(path))),
        });
        let rest = [
            ("secretRef", own.secret_ref.as_deref().map(scalar)),
            ("default", own.default.as_ref().map(Value::to_string)),
        ];
        format!(
            "  {}: {}",
            scalar(&own.path),
            map(origin.into_iter().chain(rest))
        )
    };
    // Of two writes to one argument, the later wins.
    let by_path: BTreeMap<_, _> = arguments.iter().map(|it| (&it.path, line(it))).collect();
    (!arguments.is_empty())
        .then(|| "arguments:".to_owned())
        .into_iter()
        .chain(by_path.into_values())
}
