//! Blocks whose members all come from one target, as an alias's `name` and `zone_id` come from a
//! load balancer.

use super::candidate::Proposal;
use super::catalog::{Catalog, KnownType};

const DOUBT: &str = "This type has an output for each member of the block. Others may have too.";

impl<'a> Catalog<'a> {
    /// `members` are the texts that the block requires, and `member` is one of them.
    pub fn propose_together(&self, member: &str, members: &[&str]) -> Option<Proposal<'a>> {
        if members.len() < 2 || !members.iter().any(|it| it.ends_with("_id")) {
            return None;
        }
        let offers_all =
            |known: &&KnownType| members.iter().all(|it| output_for(known, it).is_some());
        let offering = self
            .types
            .iter()
            .filter(|it| it.is_placed)
            .filter(offers_all);
        let target = offering.min_by_key(|it| it.terraform_type.len())?;
        Some(Proposal {
            target: target.terraform_type,
            target_field: output_for(target, member)?,
            doubt: Some(DOUBT.into()),
        })
    }
}

/// The output of that name, or with one more word before it.
fn output_for<'a>(known: &KnownType<'a>, member: &str) -> Option<&'a str> {
    let is_it = |output: &&str| {
        *output == member
            || output
                .split_once('_')
                .is_some_and(|(_, rest)| rest == member)
    };
    known.outputs.iter().copied().find(is_it)
}
