//! The end of a pass: conditions, `status.plan`, events and metrics, and when to look again.

mod ending;
mod finish;
mod plan;
mod status;
mod stops;

pub use ending::Ending;
pub use finish::finish;
pub use plan::shown;
pub use status::say_it_is_looking;
pub use stops::{of_stop, of_wait};
