//! Faults in the input: where each is, what causes it and what to try.
//!
//! Stages add to a [`Report`] and go on, so that one run shows every fault.

mod render;
mod source;
mod suggest;

use std::fmt;

use crate::text::yaml::scalar;
pub use render::{MessageFormat, render, render_plain, snippet};
pub use source::{Quoting, Source, Span, Spanned};
use suggest::Effort;
pub use suggest::closest;

/// Whether a diagnostic stops the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// Another place that the fault involves.
    pub related: Option<(Span, String)>,
    pub help: Option<String>,
    /// Whether the quoted line goes on after the span.
    shows_values: bool,
    /// The name that was likely meant. [`Report::finish`] makes it the help.
    suggestion: Option<String>,
    effort: Effort,
    /// The overrides that cure the fault, which `init` writes itself.
    pub fixes: Vec<Fix>,
}

/// One entry of a resource's `fields`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fix {
    pub terraform_type: String,
    pub path: String,
    pub remedy: Remedy,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    Sensitive,
    Opaque,
    Rename(String),
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {{{}}}", scalar(&self.path), self.remedy)
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sensitive => f.write_str("sensitive: true"),
            Self::Opaque => f.write_str("opaque: true"),
            Self::Rename(name) => write!(f, "rename: {}", scalar(name)),
        }
    }
}

impl Diagnostic {
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Ends the quoted line at the span. The value of a key that is not ours could be a secret.
    pub fn without_values(&mut self) -> &mut Self {
        self.shows_values = false;
        self
    }

    pub fn also(&mut self, span: &Span, label: impl Into<String>) -> &mut Self {
        self.related = Some((span.clone(), label.into()));
        self
    }

    /// Replaces the help with "did you mean", if a candidate is close.
    pub fn suggest<S: AsRef<str>>(
        &mut self,
        wrong: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> &mut Self {
        self.suggest_below("", wrong, candidates)
    }

    /// The same for the last step of a path, which starts with `prefix`.
    pub fn suggest_below<S: AsRef<str>>(
        &mut self,
        prefix: &str,
        wrong: &str,
        candidates: impl IntoIterator<Item = S>,
    ) -> &mut Self {
        if let Some(candidate) = self.effort.closest(wrong, candidates) {
            self.suggestion = Some(format!("{prefix}{}", candidate.as_ref()));
        }
        self
    }

    pub fn fix(&mut self, fixes: Vec<Fix>) -> &mut Self {
        let lines: Vec<_> = fixes.iter().map(|fix| format!("\n  {fix}")).collect();
        self.help = Some(format!("add to the resource's `fields`:{}", lines.concat()));
        self.fixes = fixes;
        self
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    effort: Effort,
}

impl Report {
    pub fn error(&mut self, span: &Span, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Error, Some(span), message)
    }

    pub fn warning(&mut self, span: &Span, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Warning, Some(span), message)
    }

    /// An error that no line of the input stands behind.
    pub fn failure(&mut self, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Error, None, message)
    }

    pub fn add(
        &mut self,
        severity: Severity,
        span: Option<&Span>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        let (message, span) = (message.into(), span.cloned());
        self.diagnostics.push_mut(Diagnostic {
            severity,
            message,
            span,
            related: None,
            help: None,
            shows_values: true,
            suggestion: None,
            effort: self.effort.clone(),
            fixes: Vec::new(),
        })
    }

    /// An empty report of the same run, to be absorbed or dropped.
    pub fn branch(&self) -> Self {
        Self {
            diagnostics: Vec::new(),
            effort: self.effort.clone(),
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.diagnostics.extend(other.diagnostics);
    }

    /// Runs a stage whose warnings are another command's to show. `None` if it has errors.
    pub fn quietly<T>(&mut self, stage: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let mut own = self.branch();
        let result = stage(&mut own);
        if own.has_errors() {
            self.absorb(own);
            return None;
        }
        Some(result)
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Maps items on all cores. Results and diagnostics keep the items' order.
    pub fn par_map<I, T>(
        &mut self,
        items: I,
        work: impl Fn(I::Item, &mut Self) -> T + Sync,
    ) -> Vec<T>
    where
        I: rayon::iter::IntoParallelIterator<Iter: rayon::iter::IndexedParallelIterator>,
        T: Send,
    {
        use rayon::prelude::*;
        let run = |item| {
            let mut report = self.branch();
            (work(item, &mut report), report)
        };
        let (results, reports): (Vec<T>, Vec<Self>) =
            items.into_par_iter().with_max_len(1).map(run).unzip();
        reports.into_iter().for_each(|report| self.absorb(report));
        results
    }

    /// The diagnostics, ready to print. Warnings come first, so that errors end up in view; then by place, each once.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        fn key(d: &Diagnostic) -> impl Ord {
            (
                d.severity,
                d.span
                    .as_ref()
                    .map(|span| (&span.source.path, span.range.start)),
                &d.message,
            )
        }
        self.diagnostics.sort_by(|a, b| key(a).cmp(&key(b)));
        self.diagnostics.dedup_by(|a, b| key(a) == key(b));
        // Once the effort is spent, which slips got a suggestion depends on the threads, so none does.
        for diagnostic in self
            .diagnostics
            .iter_mut()
            .filter(|own| !own.effort.is_spent())
        {
            if let Some(name) = diagnostic.suggestion.take() {
                diagnostic.help(format!("did you mean `{name}`?"));
            }
        }
        self.diagnostics
    }
}
