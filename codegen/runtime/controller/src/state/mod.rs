//! What the provider keeps of each resource, in Secrets of its own namespace.

mod claim;
mod index;
mod record;
mod store;

pub use claim::{Claim, LOCATORS, Name, witnesses};
pub use index::{Holder, Rival};
pub use record::{Record, Seen, StoredStanding};
pub use store::{Loaded, SECRET_TYPE, Store, StoreError};
