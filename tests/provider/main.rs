//! The generated provider's long tests, and its benchmark. Run them with `tests/provider/run`.

mod aws;
mod aws_faults;
mod aws_meaning;
mod aws_moving;
mod aws_names;
mod aws_scene;
mod bench;
mod bench_commands;
mod chaos;
mod cloud;
mod load;
mod released;
