//! Tests against a real API server, real OpenTofu and real providers. Run them with `tests/live/run`.

mod admission;
mod client;
mod diff_classes;
mod differential;
mod docs;
mod expressions;
mod install;
mod masking;
mod probe;
mod provider;
mod rehearsal;
mod releases;
mod rules;
mod shipping;
mod tofu;
mod versions;
