//! From a question to the reads that answer it.

use super::findings::Gathering;
use super::{change, proposal, rivals, sighting, vacancy};
use crate::lifecycle::{Answers, Change, Question, Sighting, Vacancy};
use crate::reconcile::failure::Outcome;

/// The answers so far, and this one. It fails where nothing at all can be asked, as when a
/// reference or the configuration is missing.
pub async fn answer(mut gathering: Gathering<'_, '_>, question: Question) -> Outcome<Answers> {
    let (mut answers, g) = (gathering.now.answers, &mut gathering);
    match question {
        Question::Whereabouts => answers.whereabouts = Some(sighting::whereabouts(g).await?),
        Question::Sighting => {
            let outcome = sighting::sighting(g).await;
            answers.sighting = Some(g.found.or_could_not_tell(outcome, Sighting::CouldNotTell));
        }
        Question::Vacancy => {
            let outcome = vacancy::vacancy(g).await;
            answers.vacancy = Some(g.found.or_could_not_tell(outcome, Vacancy::CouldNotTell));
        }
        Question::Change => {
            let outcome = change::change(g).await;
            answers.change = Some(g.found.or_could_not_tell(outcome, Change::CouldNotTell));
        }
        Question::Holder => answers.holder = Some(rivals::holder(g).await?),
        Question::Pace => answers.pace = Some(change::pace(g)),
        Question::Retrial => answers.retrial = Some(sighting::retrial(g).await?),
        Question::Usage => answers.usage = Some(rivals::usage(g).await?),
        Question::Parent => answers.parent = Some(rivals::parent(g).await?),
        Question::Approval(stop) => {
            answers.approval = Some((stop, proposal::approval(g, stop).await?))
        }
    }
    Ok(answers)
}
