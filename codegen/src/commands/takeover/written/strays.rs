//! The safety net: code with behaviour that following the configurators did not account for.

use std::collections::HashMap;

use super::configured::{ADD_CONFIGURATOR, Configuration};
use super::hooks::STOCK_CONVERSIONS;
use crate::commands::takeover::api::ManagedKind;
use crate::commands::takeover::finding::{Finding, Topic};
use crate::commands::takeover::go::Reader;
use crate::commands::takeover::place::Place;

/// The members of a resource, and of its Terraform schema, that change what happens to an object.
const BEHAVIOUR: [&str; 24] = [
    "AdditionalConnectionDetailsFn",
    "Conversions",
    "CreateContext",
    "CreateWithoutTimeout",
    "CustomizeDiff",
    "DefaultFunc",
    "DeleteContext",
    "DeleteWithoutTimeout",
    "DiffSuppressFunc",
    "ExternalName",
    "ForceNew",
    "InitializerFns",
    "IsNotFoundDiagnosticFn",
    "OperationTimeouts",
    "ReadContext",
    "ReadWithoutTimeout",
    "StateFunc",
    "TerraformConfigurationInjector",
    "TerraformConversions",
    "TerraformCustomDiff",
    "TerraformPluginFrameworkIsStateEmptyFn",
    "UpdateContext",
    "UpdateLoopPrevention",
    "UpdateWithoutTimeout",
];

/// To be called once every kind has been followed.
pub fn find<'p>(
    reader: &mut Reader<'p>,
    configuration: &Configuration<'p>,
    kinds: &[ManagedKind],
) -> Vec<Finding> {
    configuration.follow_all(reader);
    let added_at = configuration.added_at();
    let mut findings = Vec::new();
    let mut add = |topic, place: &Place| findings.push(Finding::of_provider(topic, place));
    let mut unread: Vec<_> = reader.abandoned.iter().copied().collect();
    for file in reader.program.own_files() {
        unread.extend(&file.fault);
        let stray = |member: &str| Topic::StrayHook {
            member: member.into(),
            file: file.path.clone(),
        };
        let conversions = file.mentions.iter().map(|(name, _)| name.as_str());
        let mut conversions = conversions
            .filter(|it| it.starts_with("New") && it.contains("Conver"))
            .peekable();
        let has_only_stock =
            conversions.peek().is_some() && conversions.all(|it| STOCK_CONVERSIONS.contains(&it));
        for (member, place) in &file.assigned_fields {
            let is_stock = member.ends_with("Conversions") && has_only_stock;
            if BEHAVIOUR.contains(&&**member) && !is_stock && !reader.assignments.contains(place) {
                add(stray(member), place);
            }
        }
        for (name, place) in &file.mentions {
            if ADD_CONFIGURATOR.contains(&&**name) && !added_at.contains(place) {
                add(stray(name), place);
            }
        }
    }
    unread.sort();
    for place in unread {
        add(
            Topic::Unread {
                file: place.file.to_string(),
            },
            place,
        );
    }
    findings.extend(methods(reader, kinds));
    findings
}

/// Hand-written methods of a kind can replace generated ones, such as its resolver.
fn methods(reader: &Reader, kinds: &[ManagedKind]) -> Vec<Finding> {
    let mut by_type = HashMap::new();
    for file in reader.program.own_files() {
        for (receiver, method) in &file.methods {
            by_type
                .entry((file.folder(), receiver.as_str()))
                .or_insert(&method.place);
        }
    }
    let of_kind = |kind: &ManagedKind| {
        let mut versions = [&kind.stored]
            .into_iter()
            .chain(kind.earlier.iter().flatten());
        let place = *versions
            .find_map(|it| by_type.get(&(it.package.folder.as_str(), kind.crd.id.kind.as_str())))?;
        Some(kind.finding(
            Topic::Method {
                file: place.file.to_string(),
            },
            place,
        ))
    };
    kinds.iter().filter_map(of_kind).collect()
}
