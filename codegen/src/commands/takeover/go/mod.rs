//! Reading hand-written Go for what it would do, without running it.
//!
//! [`syntax`] parses files and [`program`] finds their names. A [`Reader`] then follows a function
//! on made-up arguments. What it cannot know stays a symbolic [`Value`], and both sides of an
//! open condition are followed. It has no access to anything but the parsed text.

mod builtins;
mod data;
mod expressions;
mod object;
mod parse;
mod program;
mod reader;
mod statements;
pub mod syntax;
mod value;

pub use data::{Guard, Object, Operator, Term, Value, Write};
pub use parse::file as parse;
pub use program::Program;
pub use reader::{OutsideCall, Reader};
