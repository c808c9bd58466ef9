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

/// A flag whose default is not ours.
struct OtherDefault<'c> {
    flag: &'c Flag,
    published: &'c str,
    ours: &'static str,
}

impl OtherDefault<'_> {
    /// Whether `flagDefaults` takes it.
    fn can_be_kept(&self) -> bool {
        match self.flag.name.as_str() {
            "max-reconcile-rate" => matches!(self.published.parse::<u16>(), Ok(1..)),
            _ => is_period(self.published),
        }
    }
}

fn other_defaults(checkout: &Checkout) -> impl Iterator<Item = OtherDefault<'_>> {
    checkout.flags.iter().filter_map(|flag| {
        let (_, ours) = SHARED_FLAGS.iter().find(|(name, _)| *name == flag.name)?;
        let (ours, published) = ((*ours)?, flag.default.as_deref()?);
        (ours != published).then_some(OtherDefault {
            flag,
            published,
            ours,
        })
    })
}

pub fn flag_defaults(checkout: &Checkout) -> Vec<(String, String)> {
    let kept = other_defaults(checkout).filter(OtherDefault::can_be_kept);
    kept.map(|it| (it.flag.name.clone(), it.published.into()))
        .collect()
}

pub fn findings(checkout: &Checkout, schema: &ProviderSchema) -> Vec<Finding> {
    let (build, package) = (&checkout.build, &checkout.package);
    let mut findings = Vec::new();
    let mut add = |topic, place: &Place| findings.push(Finding::of_provider(topic, place));
    for (module, place) in &build.forks {
        let module = module.clone();
        add(Topic::Fork { module }, place);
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
    for other in other_defaults(checkout).filter(|it| !it.can_be_kept()) {
        let topic = Topic::FlagDefault {
            flag: other.flag.name.clone(),
            published: other.published.into(),
            ours: other.ours.into(),
        };
        add(topic, &other.flag.place);
    }
    if let Some(place) = &package.family {
        add(Topic::Family, place);
    }
    for place in &package.webhooks {
        let file = place.file.to_string();
        add(Topic::Webhook { file }, place);
    }
    for place in &checkout.own_controllers {
        let file = place.file.to_string();
        add(Topic::Controller { file }, place);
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
