//! The revision twin of each write-only argument.
//!
//! State never holds a write-only value, so a provider sends it again only when a plain argument
//! beside it changes.

use crate::glue::descriptor::{Presence, Secret};
use crate::lower::managed::tree::FieldNode;

/// What providers put after the argument's name, or after that and `_wo`.
const ENDINGS: [&str; 3] = ["version", "revision", "trigger"];

pub fn pair(level: &mut [FieldNode]) {
    for index in 0..level.len() {
        if level[index].field.secret == Some(Secret::WriteOnly) {
            level[index].field.revision_twin = twin_of(&level[index].field.terraform_name, level);
        }
        pair(&mut level[index].children);
    }
}

fn twin_of(name: &str, level: &[FieldNode]) -> Option<String> {
    let stem = name.strip_suffix("_wo").unwrap_or(name);
    let candidates = || {
        let inputs = level.iter().filter(|node| {
            node.is_scalar()
                && node.field.secret.is_none()
                && node.field.presence != Presence::ReadOnly
        });
        inputs.map(|node| node.field.terraform_name.as_str())
    };
    let known = [format!("{stem}_wo_"), format!("{name}_")];
    let is_known = |other: &&str| {
        let mut endings = known.iter().filter_map(|start| other.strip_prefix(start));
        endings.any(|ending| ENDINGS.contains(&ending))
    };
    // Nothing but a twin goes on after `_wo`, whatever its ending.
    let continues = |other: &&str| other.starts_with(&known[0]);
    let twin = candidates().find(is_known);
    twin.or_else(|| candidates().find(continues))
        .map(String::from)
}
