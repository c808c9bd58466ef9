//! Comparing two trees as APIs: their CRDs and descriptors, never their text.
//!
//! [`input`] finds the files, and [`published`] reads them. The comparing modules give each
//! difference as an [`Edit`], which is plain data. [`wording`] gives each its sentence.

mod aliases;
mod attribute;
mod attributes;
mod cause;
mod change;
mod class;
mod comparison;
mod configurations;
mod connection;
mod edit;
mod fact;
mod field;
mod format1;
mod format2;
mod git;
mod hints;
pub mod input;
mod keywords;
mod kind;
mod members;
mod placed;
pub mod published;
mod references;
mod relations;
mod renames;
mod report;
mod rules;
mod runtime;
mod schema;
mod shape;
mod side;
mod structs;
mod succession;
mod suggest;
mod trees;
mod unchecked;
mod unshown;
mod variant;
mod version;
mod wording;

pub use change::{Change, KindId};
pub use class::Class;
pub use edit::Edit;
pub use report::ReportFormat;
pub use side::Tree;
pub use trees::compare;
