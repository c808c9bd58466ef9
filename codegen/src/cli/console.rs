//! What a command prints. Results go to standard output; diagnostics and summaries to standard error.

use std::io::{self, Write};

use super::status::Status;
use crate::diagnostics::{MessageFormat, Report, Severity, render};
pub use crate::text::count;

/// The run stops, and has already said why.
pub struct Stopped;

pub type Outcome<T = ()> = Result<T, Stopped>;

pub struct Console<'a> {
    out: &'a mut (dyn Write + Send),
    err: &'a mut (dyn Write + Send),
    format: MessageFormat,
    errors: usize,
    pub report: Report,
}

impl<'a> Console<'a> {
    pub fn new(
        out: &'a mut (dyn Write + Send),
        err: &'a mut (dyn Write + Send),
        format: MessageFormat,
    ) -> Self {
        Self {
            out,
            err,
            format,
            errors: 0,
            report: Report::default(),
        }
    }

    /// Prints a result. A reader that has had enough, such as `head`, is no failure.
    pub fn print(&mut self, text: &str) -> Outcome {
        match self.out.write_all(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                self.fail(format!("cannot write the output: {error}"))
            }
            _ => Ok(()),
        }
    }

    /// A line for a person, after the diagnostics so far. JSON output stays pure.
    pub fn say(&mut self, line: &str) {
        self.flush();
        if self.format != MessageFormat::Json {
            writeln!(self.err, "{line}").ok();
        }
    }

    pub fn fail<T>(&mut self, message: impl Into<String>) -> Outcome<T> {
        self.report.failure(message);
        Err(Stopped)
    }

    /// Stops if any stage has reported an error.
    pub fn checkpoint(&self) -> Outcome {
        if self.report.has_errors() {
            Err(Stopped)
        } else {
            Ok(())
        }
    }

    pub fn finish(&mut self, outcome: Outcome) -> Status {
        self.flush();
        if self.errors > 0 {
            self.say(&format!(
                "codegen stopped after {}.",
                count(self.errors, "error")
            ));
        }
        if outcome.is_err() || self.errors > 0 {
            Status::Failure
        } else {
            Status::Success
        }
    }

    fn flush(&mut self) {
        let mut text = String::new();
        for diagnostic in std::mem::take(&mut self.report).finish() {
            self.errors += usize::from(diagnostic.severity == Severity::Error);
            text.extend([&render(&diagnostic, self.format), "\n"]);
        }
        self.err.write_all(text.as_bytes()).ok();
    }
}
