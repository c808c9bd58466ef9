//! Whether a run writes, or only compares.

/// Whether a run changes the output folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Write,
    Check,
}
