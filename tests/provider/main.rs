//! The generated provider's long tests, and its benchmark. Run them with `tests/provider/run`.

mod aws;
mod bench;
mod chaos;
mod cloud;
