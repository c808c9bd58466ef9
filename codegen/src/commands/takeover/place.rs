//! A line of the checkout.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// From the checkout's top, with `/`.
    pub file: Arc<str>,
    pub line: usize,
}

impl Place {
    pub fn new(file: impl Into<Arc<str>>, line: usize) -> Self {
        let file = file.into();
        Self { file, line }
    }

    /// The first line of a file's text that passes a test, or else its first line.
    pub fn of_line(file: &str, text: &str, test: impl Fn(&str) -> bool) -> Self {
        Self::new(file, text.lines().position(test).unwrap_or(0) + 1)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
