//! Reporting a fault at a path in a CRD.

use crate::diagnostics::{Diagnostic, Report, Severity, Span};
use crate::load::crd::Locator;

pub struct Faults<'a> {
    locator: &'a Locator,
    pub report: &'a mut Report,
    /// The steps, each followed by a NUL; one buffer, because every schema node passes through.
    path: String,
}

impl<'a> Faults<'a> {
    pub fn new(locator: &'a Locator, report: &'a mut Report) -> Self {
        Self {
            locator,
            report,
            path: String::new(),
        }
    }

    /// Does some work one step further down.
    pub fn at<T>(&mut self, step: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        self.path.push_str(step);
        self.path.push('\0');
        let result = work(self);
        self.path.truncate(length);
        result
    }

    pub fn span(&self) -> Span {
        self.locator.locate(&self.steps())
    }

    /// Reports the rest of a sentence that starts with the path.
    pub fn add(&mut self, severity: Severity, rest: &str) -> &mut Diagnostic {
        let message = format!(
            "in the CRD {}, `{}` {rest}",
            self.locator.name(),
            self.steps().join(".")
        );
        self.report.add(severity, Some(&self.span()), message)
    }

    pub fn error(&mut self, rest: impl AsRef<str>) -> &mut Diagnostic {
        self.add(Severity::Error, rest.as_ref())
    }

    /// Reports an error one step further down.
    pub fn error_at(&mut self, step: &str, rest: impl AsRef<str>) {
        self.at(step, |faults| {
            faults.error(rest);
        });
    }

    fn steps(&self) -> Vec<&str> {
        self.path.split_terminator('\0').collect()
    }
}
