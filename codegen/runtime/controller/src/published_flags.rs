//! The flags of a provider that this one stands in for, which its users' deployments count on.

use std::collections::{BTreeMap, BTreeSet};

use clap::{Arg, ArgAction, Parser};

use crate::catalog::Catalog;

/// Reads the command line, and lists the flags in it that are only accepted. Each of those may have
/// a value or start with `no-`. A flag that the program has itself keeps its meaning.
pub fn parse<T: Parser>(
    catalog: &Catalog,
    version: &'static str,
) -> Result<(T, Vec<&'static str>), clap::Error> {
    let (mut ignored, mut defaults) = (BTreeSet::new(), BTreeMap::new());
    let configs = catalog.kinds.iter().map(|it| &it.plugin.cluster_config);
    for published in configs.filter_map(|it| it.descriptor.get().ok()?.published.as_ref()) {
        ignored.extend(published.ignored_flags.iter().map(String::as_str));
        defaults.extend(
            published
                .flag_defaults
                .iter()
                .map(|(flag, value)| (flag.as_str(), value.as_str())),
        );
    }
    let mut command = T::command().version(version).mut_args(|flag| {
        match flag.get_long().and_then(|it| defaults.get(it)) {
            Some(value) => flag.default_value(*value),
            None => flag,
        }
    });
    let mut added = Vec::new();
    let negated = ignored.iter().map(|name| &*format!("no-{name}").leak());
    for name in ignored.iter().copied().chain(negated) {
        let is_taken = |flag: &Arg| flag.get_long() == Some(name) || flag.get_id() == name;
        if !command.get_arguments().any(is_taken) && !matches!(name, "help" | "version") {
            let flag = Arg::new(name).long(name).hide(true);
            command = command.arg(flag.num_args(0..=1).action(ArgAction::Append));
            added.push(name);
        }
    }
    let matches = command.try_get_matches()?;
    added.retain(|name| matches.contains_id(name));
    Ok((T::from_arg_matches(&matches)?, added))
}
