//! One reconcile of one managed object: the reads and writes around the rules in `lifecycle`.
//!
//! | Part | Job |
//! |---|---|
//! | `ledger`, `marks` | The object and its record, and how they are saved |
//! | `situation` | The phase that those stand for |
//! | `gather` | Answers the rules' questions. It writes nothing |
//! | `execute` | Carries out an action |
//! | `report` | Conditions, `status.plan` and events |
//! | `pass`, `preview` | The loop around the rules: for real, and for `provider plan` |

mod connection;
mod context;
mod describe;
mod events;
mod execute;
mod failure;
mod gather;
mod ledger;
mod marks;
mod pass;
mod preview;
mod report;
mod situation;

pub use connection::address as connection_address;
pub use describe::{UNKNOWN, Verb, cut_list};
pub use marks::has_our_marks;
pub use pass::run;
pub use preview::{Gate, Holding, Preview, examine, preview};
