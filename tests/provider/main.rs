//! The generated provider's long tests, and its benchmark. Run them with `tests/provider/run`.

mod aws;
mod aws_faults;
mod bench;
mod chaos;
mod cloud;
mod load;
