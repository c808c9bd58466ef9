//! The result of emitting.

/// Only a user's own template can make emitting fail.
pub(super) type Emitted<T> = Result<T, String>;
