//! What differs in the program as a whole: its build, its flags and its package.

use crate::commands::takeover::checkout::{Checkout, Flag};
use crate::commands::takeover::finding::{Finding, Topic};
use crate::commands::takeover::place::Place;
use crate::load::terraform::ProviderSchema;
use crate::lower::controller::is_period;

/// The flags of upjet's providers that ours has too, each with its default if that matters.
const SHARED_FLAGS: [(&str, Option<&str>); 12] = [
    ("certs-dir", None),
    ("debug", None),
    ("enable-management-policies", None),
    ("health-probe-bind-addr", None),
    ("leader-election", None),
    ("max-reconcile-rate", Some("100")),
    ("metrics-bind-address", None),
    ("namespace", None),
    ("poll", Some("10m")),
    ("poll-state-metric", None),
    ("sync", Some("1h")),
    ("webhook-port", None),
];

pub fn ignored_flags(checkout: &Checkout) -> Vec<String> {
    let names = checkout.flags.iter().map(|it| it.name.clone());
    names
        .filter(|name| {
            crate::names::is_label(name) && SHARED_FLAGS.iter().all(|(own, _)| own != name)
        })
        .collect()
}

/// Each flag whose default is not ours, with our name and default for it, and its own default.
fn other_defaults(
    checkout: &Checkout,
) -> impl Iterator<Item = (&Flag, (&'static str, &'static str), &str)> {
    checkout.flags.iter().filter_map(|flag| {
        let (name, ours) = SHARED_FLAGS.iter().find(|(name, _)| *name == flag.name)?;
        let (ours, published) = ((*ours)?, flag.default.as_deref()?);
        (ours != published).then_some((flag, (*name, ours), published))
    })
}

fn can_be_default(flag: &str, value: &str) -> bool {
    match flag {
        "max-reconcile-rate" => matches!(value.parse::<u16>(), Ok(1..)),
        _ => is_period(value),
    }
}

pub fn flag_defaults(checkout: &Checkout) -> Vec<(&'static str, String)> {
    let usable = other_defaults(checkout).filter(|(flag, _, it)| can_be_default(&flag.name, it));
    usable
        .map(|(_, (name, _), published)| (name, published.into()))
        .collect()
}

pub fn findings(checkout: &Checkout, schema: &ProviderSchema) -> Vec<Finding> {
    let (build, package) = (&checkout.build, &checkout.package);
    let mut findings = Vec::new();
    let mut add = |topic, place: &Place| findings.push(Finding::of_provider(topic, place));
    for (module, place) in &build.forks {
        add(
            Topic::Fork {
                module: module.clone(),
            },
            place,
        );
    }
    if build.version.is_none() || build.version != schema.version {
        let (published, ours) = (build.version.clone(), schema.version.clone());
        add(Topic::ProviderVersion { published, ours }, &build.pinned_at);
    }
    let flags = ignored_flags(checkout);
    match checkout.flags.iter().find(|it| flags.contains(&it.name)) {
        Some(first) => add(Topic::Flags { flags }, &first.place),
        None if checkout.flags.is_empty() => add(Topic::FlagsNotFound, &Place::new("go.mod", 1)),
        None => {}
    }
    for (flag, ours, published) in
        other_defaults(checkout).filter(|(flag, _, it)| !can_be_default(&flag.name, it))
    {
        add(
            Topic::FlagDefault {
                flag: flag.name.clone(),
                published: published.into(),
                ours: ours.1.into(),
            },
            &flag.place,
        );
    }
    package
        .family
        .iter()
        .for_each(|place| add(Topic::Family, place));
    for place in &package.webhooks {
        add(
            Topic::Webhook {
                file: place.file.to_string(),
            },
            place,
        );
    }
    for place in &checkout.own_controllers {
        add(
            Topic::Controller {
                file: place.file.to_string(),
            },
            place,
        );
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::SHARED_FLAGS;

    #[test]
    fn the_generated_program_has_the_shared_flags_with_these_defaults() {
        let options = include_str!("../../../../runtime/controller/src/options.rs");
        for (flag, default) in SHARED_FLAGS {
            let (before, _) = options
                .split_once(&format!(" {}: ", flag.replace('-', "_")))
                .expect(flag);
            let attribute = before.rsplit("#[arg(").next().unwrap_or_default();
            assert!(default.is_none_or(|it| attribute.contains(it)), "{flag}");
        }
    }
}
