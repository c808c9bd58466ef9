//! What a kind with several API versions needs: the conversion webhook, moving stored objects to
//! the stored version, and a way back to an earlier release.

mod certificate;
mod fit;
mod kept;
mod lacking;
mod leader;
mod migration;
mod review;
mod rollback;
mod webhook;

pub use leader::{is_left_to_leader, lead};
pub use rollback::Fitted;
pub use webhook::Webhook;
