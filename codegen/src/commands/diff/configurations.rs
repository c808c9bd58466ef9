//! The changes to how the published configuration kinds are read. Their CRDs are compared as any.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::change::{Change, ChangeList};
use super::class::Class;
use super::fact::Aspect;
use super::published::{self, KindFiles};
use super::side::Tree;
use crate::diagnostics::Report;
use crate::glue::descriptor::Published;

pub fn compare(old: &Tree, new: &Tree, files: &BTreeMap<&str, KindFiles>) -> Vec<Change> {
    // Whatever cannot be read here has been reported.
    let report = &mut Report::default();
    let [old, new] = [old, new].map(|tree| published::configurations(tree, report));
    let mut changes = Vec::new();
    for (path, descriptor) in &new {
        let before = old.get(path).and_then(|it| it.published.as_ref());
        let Some((before, after)) = before.zip(descriptor.published.as_ref()) else {
            continue;
        };
        let mut list = ChangeList::at("");
        of_configuration(before, after, &mut list);
        let stem = Path::new(path).file_stem();
        let own = files
            .values()
            .find(|it| Path::new(it.path).file_stem() == stem);
        let kinds = own.and_then(|it| published::kinds(it, report));
        let kind = kinds.and_then(|it| Some(it.first()?.id()));
        changes.extend(list.changes.into_iter().map(|change| Change {
            kind: kind.clone(),
            ..change
        }));
    }
    changes
}

fn of_configuration(old: &Published, new: &Published, list: &mut ChangeList) {
    let Published {
        sources,
        unread,
        ignored_flags,
        flag_defaults,
    } = new;
    let from = &old.flag_defaults;
    list.compare_json(Class::Behaviour, Aspect::FlagDefaults, from, flag_defaults);

    let added = sources.keys().filter(|it| !old.sources.contains_key(*it));
    for source in old.sources.keys().chain(added) {
        let [from, to] =
            [old, new].map(|it| it.sources.get(source).map(|own| json!({ source: own })));
        let class = Class::behaviour_if(from.is_some());
        list.compare_json(class, Aspect::Credentials, from, to);
    }

    let mut fields = unread.iter();
    let stops_more = fields.any(|(path, default)| old.unread.get(path) != Some(default));
    let class = Class::behaviour_if(stops_more);
    list.compare_json(class, Aspect::UnreadFields, &old.unread, unread);

    let from = &old.ignored_flags;
    let class = Class::behaviour_if(from.iter().any(|it| !ignored_flags.contains(it)));
    list.compare_json(class, Aspect::IgnoredFlags, from, ignored_flags);
}
