//! What the provider keeps of each resource, in Secrets of its own namespace.

mod claim;
mod handover;
mod index;
mod parts;
mod record;
mod store;

pub use claim::{Claim, Name, witnesses};
pub use handover::{Handover, IMPORTED_FROM, IMPORTED_ID, IMPORTED_STATE};
pub use index::{Holder, Rival};
pub use record::{Record, Seen, StoredStanding};
pub use store::{Loaded, SECRET_TYPE, Store, StoreError};
