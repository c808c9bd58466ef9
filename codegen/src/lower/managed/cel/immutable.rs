//! The rule that keeps one field from changing once its resource exists.
//!
//! It lets through what a controller writes, a resolved reference or a late-initialised value, and
//! the original manifest, which has neither.

use super::Place;
use super::place::InputStruct;
use super::rule::{OwnRule, RuleEffect};
use crate::glue::descriptor::{Field, FieldSource, Immutability};

const OBSERVED: &str = "oldSelf.status.atProvider";
const NOT_CREATED: &str = "!has(oldSelf.status) || !has(oldSelf.status.atProvider) || size(dyn(oldSelf.status.atProvider)) == 0";

const MAY_REPLACE: &str = "has(self.spec.changePolicy) && has(self.spec.changePolicy.replace) && self.spec.changePolicy.replace != 'Refused'";

/// Where objects have a `changePolicy`, a learned rule holds only while replacement is refused.
pub fn rule(place: &Place, has_change_policy: bool) -> Option<OwnRule> {
    let immutability = place.field.immutable?;
    let sides = match immutability {
        Immutability::Lenient => &[InputStruct::ForProvider],
        Immutability::Strict => place.structs(),
    };
    let kept = sides.iter().map(|side| kept(place, *side, immutability));
    let kept = kept.collect::<Option<Vec<_>>>()?.join(" && ");
    let mut rule = format!("{NOT_CREATED} || {kept}");
    let mut message = format!("{} is immutable", place.label());
    if has_change_policy && immutability == Immutability::Lenient {
        rule = format!("{MAY_REPLACE} || {rule}");
        message +=
            "; to replace the resource, set spec.changePolicy.replace to Approved or Automatic";
    }
    Some(OwnRule {
        effect: RuleEffect::Fixes,
        rule,
        message,
    })
}

/// Whether one struct has kept the field.
fn kept(place: &Place, side: InputStruct, immutability: Immutability) -> Option<String> {
    let own = [place.field.json_name.as_str()];
    let (had, has) = (
        place.has("oldSelf.spec", side, &own)?,
        place.has("self.spec", side, &own)?,
    );
    let value = place.value(&side.below("self.spec"))?;
    let is_same = format!("{value} == {}", place.value(&side.below("oldSelf.spec"))?);

    let mut terms = Vec::new();
    let references: Vec<_> = place.field.reference_keys().collect();
    if !references.is_empty() {
        terms.push(place.has("self.spec", side, &references)?);
    }
    terms.push(match (immutability, side) {
        (Immutability::Lenient, _) => format!("!{had} || !{has} || {is_same}"),
        (Immutability::Strict, InputStruct::InitProvider) => {
            format!("!{had} || {has} && {is_same}")
        }
        (Immutability::Strict, InputStruct::ForProvider) => {
            let (may_go, may_come) = (may_be_removed(place)?, may_be_added(place, &value)?);
            format!("({had} ? ({has} ? {is_same} : {may_go}) : !{has} || {may_come})")
        }
    });
    Some(format!("({})", terms.join(" || ")))
}

/// Late initialisation fills whole top-level fields, so such a field may go again as a whole.
fn may_be_removed(place: &Place) -> Option<String> {
    let top = Place {
        parents: Vec::new(),
        field: place.chain().next()?,
    };
    let is_copied = |field: &Field| {
        field.source == FieldSource::Spec
            && field.secret.is_none()
            && !field.skip_late_init
            && !field.unreadable
    };
    if !place.chain().all(is_copied) {
        return Some("false".into());
    }
    Some(format!(
        "!{}",
        top.has(
            "self.spec",
            InputStruct::ForProvider,
            &[&top.field.json_name]
        )?
    ))
}

/// A value may be added if it is the observed one, or nothing was observed to compare it with.
fn may_be_added(place: &Place, value: &str) -> Option<String> {
    if !place.field.leaf.is_scalar() || !place.chain().all(Field::in_observation) {
        return Some("true".into());
    }
    let is_observed = place.has_below(OBSERVED.into(), Vec::new(), &[&place.field.json_name])?;
    Some(format!(
        "!{is_observed} || {value} == dyn({})",
        place.value(OBSERVED)?
    ))
}
