//! A kind's frozen versions: their order, their schemas, and the conversion between neighbours.

mod chain;
mod checks;
mod demands;
mod naming;
pub mod pairing;
mod plan;
mod secrets;
mod shared_types;
mod slot;
mod values;
mod version;

use serde_json::{Value, json};

use crate::diagnostics::{Report, Span};
use crate::glue::conversion::FrozenVersion;
use crate::load::frozen::FrozenInput;
use crate::lower::imported;
use crate::model::KindNames;
use crate::model::crd::{CrdVersion, MAX_WARNING_BYTES};
use pairing::{StrayMove, StrayReason};
use plan::Direction;
use version::ChainVersion;
pub use version::StoredVersion;

/// Adds the frozen versions to the stored one's descriptor. Gives them for the CRD, newest first.
pub fn attach(
    stored: StoredVersion,
    inputs: &[&FrozenInput],
    report: &mut Report,
) -> Vec<CrdVersion> {
    if inputs.is_empty() {
        refuse_moves(&stored, report);
        return Vec::new();
    }
    let inputs = chain::in_order(&stored, inputs, report);
    let read = inputs
        .iter()
        .map(|input| crd_version(input, &stored, report));
    let Some(mut versions) = read.collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };

    let mut chain = Vec::new();
    for (input, version) in inputs.iter().zip(&mut versions) {
        let fields = pairing::united_fields(&input.descriptor);
        shared_types::mark(&mut version.schema, &fields, stored.schema);
        chain.push(ChainVersion {
            name: &input.name,
            schema: &mut version.schema,
            descriptor: &input.descriptor,
            fields,
        });
    }
    chain.push(ChainVersion {
        name: stored.name,
        fields: pairing::united_fields(stored.descriptor),
        schema: stored.schema,
        descriptor: stored.descriptor,
    });
    let (frozen, strays) = steps(&mut chain);
    for stray in strays {
        let previous = frozen.last().map_or("", |own| &own.name);
        report_stray(
            &stray,
            previous,
            &(stored.span_of_move)(&stray.path),
            report,
        );
    }
    stored.descriptor.frozen = frozen;
    versions.reverse();
    versions
}

/// Plans the conversion between each two neighbours, and relaxes their schemas to admit its results.
///
/// Only the stored version's stray moves are given. A frozen one's may name a version that is retired.
fn steps(chain: &mut [ChainVersion]) -> (Vec<FrozenVersion>, Vec<StrayMove>) {
    let (mut frozen, mut arrivals, mut last_strays) = (Vec::new(), Vec::new(), Vec::new());
    for (older, newer) in chain.iter().zip(&chain[1..]) {
        let (pairs, strays) = pairing::pair(&older.fields, &newer.fields);
        let up = plan::plan(&pairs, Direction::Up, older.schema, newer.schema);
        let down = plan::plan(&pairs, Direction::Down, newer.schema, older.schema);
        frozen.push(FrozenVersion {
            name: older.name.into(),
            next: newer.name.into(),
            up: up.rewrite,
            down: down.rewrite,
            new_secrets: secrets::new_secrets(&pairs),
            name_move: naming::name_move(
                &pairs,
                (older.descriptor, &older.fields),
                (newer.descriptor, &newer.fields),
            ),
            descriptor: older.descriptor.clone(),
        });
        arrivals.push((up.arrivals, down.arrivals));
        last_strays = strays;
    }
    // What one version stops requiring, its neighbours can no longer count on.
    for (position, (up, _)) in arrivals.iter().enumerate() {
        if let [older, newer, ..] = &mut chain[position..] {
            demands::relax(newer, older, up);
        }
    }
    for (position, (_, down)) in arrivals.iter().enumerate().rev() {
        if let [older, newer, ..] = &mut chain[position..] {
            demands::relax(older, newer, down);
        }
    }
    (frozen, last_strays)
}

fn crd_version(
    input: &FrozenInput,
    stored: &StoredVersion,
    report: &mut Report,
) -> Option<CrdVersion> {
    let crd = imported::crd(&input.crd, report)?;
    let KindNames { group, kind, .. } = stored.names;
    if imported::stated_names(&crd).plural != stored.names.plural
        || input.descriptor.scope != stored.descriptor.scope
    {
        let message = format!("{kind} had another plural or scope in {}", input.name);
        report
            .error(&input.span, message)
            .help("all versions of a kind share both; restore them, or remove this file");
    }
    let mut version = crd.spec.versions.into_iter().next()?;
    (version.served, version.storage) = (true, false);
    version.settings.insert("deprecated".into(), true.into());
    let (name, successor) = (&input.name, stored.name);
    let warning = format!("{group}/{name} {kind} is deprecated; use {group}/{successor}");
    if warning.len() <= MAX_WARNING_BYTES {
        version
            .settings
            .insert("deprecationWarning".into(), warning.into());
    }
    Some(version)
}

/// The CRD's `conversion`. The provider, or Crossplane, fills in where the Service really is.
pub fn webhook(service: &str) -> Value {
    json!({
        "strategy": "Webhook",
        "webhook": {
            "conversionReviewVersions": ["v1"],
            "clientConfig": {
                "service": { "name": service, "namespace": service, "path": "/convert", "port": 9443 },
            },
        },
    })
}

fn refuse_moves(stored: &StoredVersion, report: &mut Report) {
    for variant in &stored.descriptor.variants {
        for path in pairing::moves(&variant.fields).keys() {
            let message = format!(
                "{} has no frozen version for `movedFrom` to refer to",
                stored.names.kind
            );
            report
                .error(&(stored.span_of_move)(path), message)
                .help("run `codegen freeze`; or, if that version has been retired, remove the key");
        }
    }
}

fn report_stray(stray: &StrayMove, previous: &str, span: &Span, report: &mut Report) {
    let StrayMove { path, from, why } = stray;
    let (message, help) = match why {
        StrayReason::NoSuchField => (
            format!("{previous} has no field `{from}`"),
            "name the whole Terraform path that the field had in that version",
        ),
        StrayReason::ClaimedTwice => (
            format!("two fields are moved from `{from}`"),
            "keep one of the two keys",
        ),
        StrayReason::CrossesCollection => (
            format!(
                "`{from}` cannot move to `{path}`, because a list, map or secret lies between them"
            ),
            "a field can move among the objects of one item; `singleton: true` makes a list one object",
        ),
    };
    report.error(span, message).help(help);
}
