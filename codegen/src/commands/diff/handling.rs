//! The changes to the keys that keep a provider as it was published.

use std::collections::BTreeMap;
use std::path::Path;

use super::change::{Change, ChangeList};
use super::class::Class;
use super::fact::{Aspect, Fact};
use super::published::{self, KindFiles};
use super::side::Tree;
use crate::diagnostics::Report;
use crate::glue::ValueExpr;
use crate::glue::descriptor::{Field, Handling, Published, Purpose, ReferenceTarget};

pub fn of_variant(old: Handling, new: Handling, list: &mut ChangeList) {
    let Handling {
        strings,
        skips_validation,
        connection_keys,
        crosses_namespaces,
    } = new;
    list.compare(
        Class::Behaviour,
        Aspect::Strings,
        Fact::json(old.strings),
        Fact::json(strings),
    );
    let class = Class::behaviour_if(!skips_validation);
    list.compare(
        class,
        Aspect::Validate,
        !old.skips_validation,
        !skips_validation,
    );
    let (from, to) = (Fact::json(old.connection_keys), Fact::json(connection_keys));
    list.compare(Class::Behaviour, Aspect::ConnectionKeys, from, to);
    let (from, to) = (old.crosses_namespaces, crosses_namespaces);
    list.compare(Class::Behaviour, Aspect::CrossNamespaceReferences, from, to);
}

/// Objects that set an unsupported field have stopped, so giving it a purpose harms none.
pub fn of_field(old: &Field, new: &Field, list: &mut ChangeList) {
    let class = Class::behaviour_if(
        old.purpose.as_deref() != Some(&Purpose::Unsupported) || new.purpose.is_none(),
    );
    list.compare(
        class,
        Aspect::Purpose,
        Fact::json(&old.purpose),
        Fact::json(&new.purpose),
    );
    list.compare(
        Class::Behaviour,
        Aspect::CrossplaneTags,
        old.crossplane_tags,
        new.crossplane_tags,
    );
}

pub fn of_reference(old: &ReferenceTarget, new: &ReferenceTarget, list: &mut ChangeList) {
    list.compare(
        Class::Behaviour,
        Aspect::Extract,
        Fact::json(&old.extract),
        Fact::json(&new.extract),
    );
    let [from, to] = [old, new].map(|it| it.value == ValueExpr::Unsupported);
    list.compare(Class::behaviour_if(to), Aspect::Unsupported, from, to);
}

/// The changes to how the published configuration kinds are read. Their CRDs are compared as any.
pub fn of_configurations(old: &Tree, new: &Tree, files: &BTreeMap<&str, KindFiles>) -> Vec<Change> {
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
    list.compare(
        Class::Behaviour,
        Aspect::FlagDefaults,
        Fact::json(&old.flag_defaults),
        Fact::json(flag_defaults),
    );
    let added = sources.keys().filter(|it| !old.sources.contains_key(*it));
    for source in old.sources.keys().chain(added) {
        let fact = |it: &Published| {
            Fact::json(
                it.sources
                    .get(source)
                    .map(|own| serde_json::json!({ source: own })),
            )
        };
        let class = Class::behaviour_if(old.sources.contains_key(source));
        list.compare(class, Aspect::Credentials, fact(old), fact(new));
    }
    let class = Class::behaviour_if(
        unread
            .iter()
            .any(|(path, default)| old.unread.get(path) != Some(default)),
    );
    list.compare(
        class,
        Aspect::UnreadFields,
        Fact::json(&old.unread),
        Fact::json(unread),
    );
    let class = Class::behaviour_if(
        old.ignored_flags
            .iter()
            .any(|it| !ignored_flags.contains(it)),
    );
    list.compare(
        class,
        Aspect::IgnoredFlags,
        Fact::json(&old.ignored_flags),
        Fact::json(ignored_flags),
    );
}
