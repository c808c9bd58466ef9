//! The front door: load, lower and emit as one call, and the output that it gives.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::diagnostics::{Diagnostic, Report, Severity, render_plain};
use crate::emit::{self, Templates};
use crate::load::InputFiles;
use crate::sync::{self, Mode, Plan};
use crate::text::count;
use crate::tree::File;
use crate::{load, lower, threads};

/// Turns a folder of mappings into a crate. It reads only files, and writes none.
#[derive(Clone, Debug)]
pub struct Generator {
    mappings: PathBuf,
    templates: Option<PathBuf>,
}

/// How far a run has come, for a progress bar.
pub(crate) enum Milestone {
    Lowered { kinds: usize },
    EmittedKind,
}

impl Generator {
    /// A generator for a provider folder, which holds `provider.yaml`, or for a folder of them.
    pub fn new(mappings: impl Into<PathBuf>) -> Self {
        Self {
            mappings: mappings.into(),
            templates: None,
        }
    }

    /// Names a folder of `.hbs` files that replace the built-in templates of the same names.
    #[must_use]
    pub fn templates(mut self, folder: impl Into<PathBuf>) -> Self {
        self.templates = Some(folder.into());
        self
    }

    /// Makes every file of the output, in memory.
    ///
    /// # Errors
    ///
    /// With every fault in the input, not only the first.
    pub fn generate(&self) -> Result<Output, Error> {
        let mut report = Report::default();
        match threads::run(|| self.run(&|_| {}, &mut report)) {
            Some(output) => Ok(Output {
                warnings: report.finish(),
                ..output
            }),
            None => Err(Error::new(report)),
        }
    }

    /// Runs the stages. `None` means that the report has an error.
    pub(crate) fn run(
        &self,
        on_step: &(dyn Fn(Milestone) + Sync),
        report: &mut Report,
    ) -> Option<Output> {
        let mut inputs = load::inputs(&self.mappings, report);
        let input_files = std::mem::take(&mut inputs.files);
        let replacements = match &self.templates {
            Some(folder) => load::templates(folder, report),
            None => Vec::new(),
        };
        let templates = Templates::new(&replacements, report);
        let api = lower::api(inputs, report);
        if report.has_errors() {
            return None;
        }

        let kinds = api.kinds().count();
        on_step(Milestone::Lowered { kinds });
        let files = emit::files(&api, &templates, || on_step(Milestone::EmittedKind))
            .map_err(|fault| report.failure(fault))
            .ok()?;
        let services = api.services.len();
        // Freeing the model takes a while, and the caller need not wait for it.
        rayon::spawn(move || drop(api));
        Some(Output {
            files,
            kinds,
            services,
            input_files,
            warnings: Vec::new(),
        })
    }
}

/// The files of a generated crate. It displays as a summary, such as `3 kinds in 1 service`.
pub struct Output {
    pub(crate) files: Vec<File>,
    kinds: usize,
    services: usize,
    input_files: InputFiles,
    warnings: Vec<Diagnostic>,
}

impl Output {
    /// Brings a folder up to date. It touches only files that differ, and never one of yours.
    ///
    /// # Errors
    ///
    /// If something is in the way or the disk refuses. The folder is then as it was.
    pub fn write_to(&self, out: impl AsRef<Path>) -> Result<(), Error> {
        self.synchronise_or_fail(out.as_ref(), Mode::Write)
            .map(drop)
    }

    /// Compares a folder with this output, and writes nothing.
    ///
    /// # Errors
    ///
    /// If a file is stale, missing or left over. The error names each.
    pub fn check(&self, out: impl AsRef<Path>) -> Result<(), Error> {
        let out = out.as_ref();
        let plan = self.synchronise_or_fail(out, Mode::Check)?;
        if plan.changes.is_empty() {
            return Ok(());
        }
        let lines: Vec<_> = plan.changes.iter().map(|own| own.line(out)).collect();
        let mut report = Report::default();
        report
            .failure(plan.out_of_date(out))
            .help(format!("generate it again\n{}", lines.join("\n")));
        Err(Error::new(report))
    }

    /// The path and the text of each file. A path is relative to the output folder, with `/`.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files
            .iter()
            .map(|file| (file.path.as_str(), file.text.as_str()))
    }

    /// The warnings about the input, each as the command line prints it.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().map(render_plain)
    }

    /// Compares a folder with this output and, to write, carries out the difference.
    pub(crate) fn synchronise(
        &self,
        out: &Path,
        mode: Mode,
        report: &mut Report,
    ) -> Option<Plan<'_>> {
        self.input_files.check_output_folder(out, report);
        let review = |plan: &Plan, report: &mut Report| {
            if let Some(crd) = plan.removed_crd() {
                self.input_files.check_removal(&out.join(crd), report);
            }
        };
        sync::run(out, &self.files, mode, review, report)
    }

    fn synchronise_or_fail(&self, out: &Path, mode: Mode) -> Result<Plan<'_>, Error> {
        let mut report = Report::default();
        threads::run(|| self.synchronise(out, mode, &mut report)).ok_or_else(|| Error::new(report))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kinds, services) = (count(self.kinds, "kind"), count(self.services, "service"));
        write!(f, "{kinds} in {services}")
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Output({self})")
    }
}

/// Every fault of a run. It displays as the command line prints it, without colour.
pub struct Error(Vec<Diagnostic>);

impl Error {
    fn new(report: Report) -> Self {
        Self(report.finish())
    }

    /// Each fault as one line, with no place, quotation or help.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Error)
            .map(|diagnostic| diagnostic.message.as_str())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<_> = self.0.iter().map(render_plain).collect();
        f.write_str(rendered.join("\n").trim_end())
    }
}

/// The same as `Display`, because a `main` that returns an error prints it with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
