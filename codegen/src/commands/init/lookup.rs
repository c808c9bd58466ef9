//! The `lookup` line of a drafted entry.

use crate::commands::spelling::{list, map};
use crate::glue::descriptor::{IdLookup, Lookup, Reading, Search, Setting};
use crate::glue::template::Template;
use crate::guess::own_name::LOCATORS;
use crate::text::is_within;
use crate::text::yaml::scalar;

const UNKNOWN: &str =
    "# Nothing is known of how to find what has this name, so a create may take that over.";

#[derive(Default)]
pub struct DraftLookup {
    /// `None` if the entry's `idTemplate` says all that is known, or there were no facts.
    lookup: Option<Lookup>,
    id_template: Option<Template>,
}

impl DraftLookup {
    pub fn new(lookup: Option<Lookup>, id_template: Option<&str>) -> Self {
        let id_template = id_template.and_then(|text| Template::parse(text).ok());
        Self {
            lookup,
            id_template,
        }
    }

    /// A reference that is too doubtful for the API can still say what a setting's parent is, since
    /// the parent's name must match as well.
    pub fn note_doubtful_reference(&mut self, path: &str, target: &str) {
        if let Some(Lookup::ById(lookup)) = &mut self.lookup
            && lookup.setting == Some(Setting::Asks)
            && lookup.parent_types.is_empty()
            && lookup.key.iter().any(|it| it == path)
            && !LOCATORS.contains(&path)
        {
            lookup.parent_types.push(target.into());
        }
    }

    /// `secrets` are the paths that the draft marks as sensitive, which a lookup may not read.
    pub fn lines(&self, secrets: &[&str]) -> Vec<String> {
        match self.is_unchecked(secrets) {
            true => vec![UNKNOWN.into(), "lookup: unchecked".into()],
            false => Vec::from_iter(self.value(secrets).map(|it| format!("lookup: {it}"))),
        }
    }

    /// Whether the draft says so. One that says nothing leaves the choice to `generate`.
    pub fn is_unchecked(&self, secrets: &[&str]) -> bool {
        self.lookup.is_some() && self.value(secrets).is_none()
    }

    fn value(&self, secrets: &[&str]) -> Option<String> {
        let is_secret = |path: &str| secrets.iter().any(|secret| is_within(path, secret));
        match self.lookup.as_ref()? {
            Lookup::Needless => Some("needless".into()),
            Lookup::ById(lookup) => self.by_id(lookup, is_secret),
            Lookup::BySearch(search) => by_search(search, is_secret),
            Lookup::Unchecked => None,
        }
    }

    fn by_id(&self, lookup: &IdLookup, is_secret: impl Fn(&str) -> bool) -> Option<String> {
        let IdLookup {
            id,
            read,
            key,
            setting,
            parent_types,
            absence,
        } = lookup;
        if id.iter().flat_map(Template::placeholders).any(&is_secret) {
            return None;
        }
        let id = id.as_ref().filter(|_| *id != self.id_template);
        let key = Vec::from_iter(key.iter().filter(|path| !is_secret(path)));
        let is_planned = *read == Reading::PlannedState;
        let setting = setting.map(|setting| match setting {
            Setting::Asks => "asks".into(),
            Setting::IfEmpty => "ifEmpty".into(),
            Setting::Ours => "ours".into(),
        });
        let parents = (!parent_types.is_empty()).then(|| list(parent_types));
        let members = map([
            ("id", id.map(|id| scalar(id.text()))),
            ("read", is_planned.then(|| "plannedState".into())),
            ("key", (!key.is_empty()).then(|| list(key))),
            ("setting", setting),
            ("parentTypes", parents),
            ("absence", absence.as_deref().map(scalar)),
        ]);
        Some(format!("{{byId: {members}}}"))
    }
}

fn by_search(search: &Search, is_secret: impl Fn(&str) -> bool) -> Option<String> {
    let Search {
        data_source,
        arguments,
        id,
    } = search;
    let argument = |(name, path): (&String, &String)| {
        (!is_secret(path)).then(|| format!("{}: {}", scalar(name), scalar(path)))
    };
    let arguments = arguments.iter().map(argument).collect::<Option<Vec<_>>>()?;
    Some(format!(
        "{{bySearch: {{dataSource: {}, arguments: {{{}}}, id: {}}}}}",
        scalar(data_source),
        arguments.join(", "),
        scalar(id)
    ))
}
