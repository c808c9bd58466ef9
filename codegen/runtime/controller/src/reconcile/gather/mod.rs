//! Answers the questions of the rules. Nothing here writes to the cluster or the service.

mod aim;
mod answer;
mod change;
mod desired;
mod findings;
mod handover;
mod identify;
mod proposal;
mod query;
mod references;
mod rivals;
mod session;
mod sighting;
mod vacancy;
mod written;

pub use answer::answer;
pub use desired::{desired_of, sentences, write_only_digests};
pub use findings::{Findings, Gathering, Planned};
pub use identify::{Identified, identify};

pub use query::{Reply, query};
pub use session::Session;
pub use written::has_values_of_references;
