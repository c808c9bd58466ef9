//! What an object was given through an earlier API version, and the stored one cannot send.

use support::Condition;
use support::glue::conversion::Unsent;

use super::Pass;
use super::failure::{Failure, Outcome, Step};
use crate::cluster::conditions;

const FULLY_SENT: &str = "FullySent";

impl Pass<'_> {
    /// The condition is there only while something is unsent.
    pub(super) fn report_unsent(&mut self) {
        let unsent = self.descriptor.unsent(&self.object.json);
        if unsent.is_empty() {
            return conditions::remove(&mut self.object.json, FULLY_SENT);
        }
        let condition = Condition {
            r#type: FULLY_SENT.into(),
            reason: "FieldsOfEarlierVersion".into(),
            ..Condition::reconcile_error(sentences(&unsent))
        };
        conditions::set(&mut self.object.json, condition);
    }

    /// Sending the rest without such a value would reset it in the resource.
    pub(super) fn check_nothing_is_withheld(&self, step: Step) -> Outcome<()> {
        let mut unsent = self.descriptor.unsent(&self.object.json);
        unsent.retain(Unsent::blocks_changes);
        if unsent.is_empty() {
            return Ok(());
        }
        let text = format!("the resource is left as it is: {}", sentences(&unsent));
        Err(Failure::new(step, text).needs_a_person())
    }
}

fn sentences(unsent: &[Unsent]) -> String {
    const MOST: usize = 20;
    let each: Vec<_> = unsent.iter().take(MOST).map(ToString::to_string).collect();
    each.join(". ")
}
