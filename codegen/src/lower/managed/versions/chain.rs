//! The order of a kind's frozen versions. Each names the one that followed it.

use super::version::StoredVersion;
use crate::diagnostics::Report;
use crate::load::frozen::FrozenInput;

/// The versions that lead to the stored one, oldest first. Any other is an error.
pub fn in_order<'i>(
    stored: &StoredVersion,
    inputs: &[&'i FrozenInput],
    report: &mut Report,
) -> Vec<&'i FrozenInput> {
    let mut left = inputs.to_vec();
    let mut chain: Vec<&FrozenInput> = Vec::new();
    loop {
        let next = chain.last().map_or(stored.name, |own| &own.name);
        let is_known = |name: &str| name == stored.name || chain.iter().any(|own| own.name == name);
        match left
            .iter()
            .position(|own| own.next == next && !is_known(&own.name))
        {
            Some(position) => chain.push(left.remove(position)),
            None => break,
        }
    }
    for FrozenInput {
        kind,
        name,
        next,
        span,
        ..
    } in left
    {
        if name == stored.name {
            report
                .error(
                    span,
                    format!("{name} of {kind} is frozen, and its entry is still at {name}"),
                )
                .help(format!(
                    "set the entry's `version` to {next}, or remove this file"
                ));
        } else if chain
            .iter()
            .any(|own| own.name == *name || own.next == *next)
        {
            report
                .error(
                    span,
                    format!(
                        "{kind} has a second frozen version that is {name}, or leads to {next}"
                    ),
                )
                .help("remove one of the two files");
        } else {
            report
                .error(span, format!("{name} of {kind} leads to {next}, which does not lead to the stored version"))
                .help("retire versions oldest first, and move an entry only with `codegen freeze`");
        }
    }
    chain.reverse();
    chain
}
