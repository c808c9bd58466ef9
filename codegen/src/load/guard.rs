//! What the writer must know of the input, so that an accident does not cost anyone their kinds.

use std::path::{Path, PathBuf};

use crate::diagnostics::Report;

/// Where the input of a run was found.
#[derive(Default)]
pub struct InputFiles {
    pub root: PathBuf,
    /// Each `provider.yaml`, and each file with a mapping or a CRD.
    pub used: Vec<PathBuf>,
    /// The files that hold no document.
    pub blank: Vec<PathBuf>,
}

impl InputFiles {
    /// Reports an output folder that is also one of the input's folders.
    pub fn check_output_folder(&self, out: &Path, report: &mut Report) {
        let Ok(real_out) = out.canonicalize() else {
            return;
        };
        let is_in_out = |file: &&PathBuf| {
            let folders = file
                .ancestors()
                .take_while(|own| own.starts_with(&self.root));
            folders
                .filter_map(|own| own.canonicalize().ok())
                .any(|own| own == real_out)
        };
        // One file speaks for its folder.
        let by_folder = self.used.chunk_by(|a, b| a.parent() == b.parent());
        if let Some(file) = by_folder.map(|files| &files[0]).find(is_in_out) {
            let (out, file) = (out.display(), file.display());
            report
                .failure(format!("the output folder {out} holds the input {file}"))
                .help("choose another `--out`");
        }
    }

    /// Reports each blank file, for a run that would remove a kind: the kind may have been there.
    pub fn check_removal(&self, crd: &Path, report: &mut Report) {
        for file in &self.blank {
            let (file, crd) = (file.display(), crd.display());
            report
                .failure(format!("{file} is empty, and this run would remove {crd}"))
                .help("restore the file; or delete it, if its kinds are meant to go");
        }
    }
}
