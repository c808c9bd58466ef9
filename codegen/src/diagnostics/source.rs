//! Input texts and places in them.

use std::fmt;
use std::ops::{Deref, Range};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// The text of one input file.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    pub quoting: Quoting,
    line_starts: OnceLock<Vec<usize>>,
    is_ascii: OnceLock<bool>,
}

/// Whether diagnostics may show a file's lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Allowed,
    /// The file may hold secrets.
    Never,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: String, quoting: Quoting) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text,
            quoting,
            line_starts: OnceLock::new(),
            is_ascii: OnceLock::new(),
        })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        Span {
            source: self.clone(),
            range: start..self.text.floor_char_boundary(range.end).max(start),
        }
    }

    /// The place at a line and a column, both counted from 1.
    pub fn span_at(self: &Arc<Self>, line: usize, column: usize) -> Span {
        let line_start = self
            .line_starts()
            .get(line.saturating_sub(1))
            .copied()
            .unwrap_or(self.text.len());
        let start = line_start.saturating_add(column.saturating_sub(1));
        self.span(start..start)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0)
                .chain(self.text.match_indices('\n').map(|(at, _)| at + 1))
                .collect()
        })
    }
}

/// A range of bytes in a [`Source`].
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn line(&self) -> usize {
        self.source
            .line_starts()
            .partition_point(|start| *start <= self.range.start)
    }

    pub fn column(&self) -> usize {
        let before = self.line_range().start..self.range.start;
        // A minified file is one long line, and counting it for each fault would be quadratic.
        if *self
            .source
            .is_ascii
            .get_or_init(|| self.source.text.is_ascii())
        {
            before.len() + 1
        } else {
            self.source.text[before].chars().count() + 1
        }
    }

    /// The bytes of the first line, without its line break.
    pub(super) fn line_range(&self) -> Range<usize> {
        let (starts, line) = (self.source.line_starts(), self.line());
        let (start, end) = (starts[line - 1], starts.get(line).copied());
        let text = &self.source.text[start..end.unwrap_or(self.source.text.len())];
        start..start + text.trim_end_matches(['\n', '\r']).len()
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}:{}",
            self.source.path.display(),
            self.line(),
            self.column()
        )
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A value and the place where it was written. Only the value is compared.
#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Spanned<T> {
    pub fn new(value: T, span: &Span) -> Self {
        Self {
            value,
            span: span.clone(),
        }
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: fmt::Display> fmt::Display for Spanned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
