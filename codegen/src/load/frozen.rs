//! Frozen versions: earlier APIs of a kind, which `codegen freeze` has made checked-in input.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::crd::CrdDocument;
use super::text;
use crate::diagnostics::{Quoting, Report, Source, Span};
use crate::glue::Descriptor;

/// Where `freeze` puts the files. They are read from anywhere in a provider folder.
pub const FOLDER: &str = "frozen";
pub const ENDING: &str = ".frozen.json";
pub const FORMAT: u32 = 1;

/// The content of a file.
#[derive(Serialize, Deserialize)]
pub struct FrozenFile {
    pub format: u32,
    /// The version that followed this one.
    pub next: String,
    pub descriptor: Descriptor,
    /// The kind's CRD, with this version alone.
    pub crd: Value,
}

pub struct FrozenInput {
    pub group: String,
    pub kind: String,
    pub name: String,
    pub next: String,
    pub descriptor: Descriptor,
    pub crd: CrdDocument,
    pub span: Span,
}

pub fn is_frozen_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().ends_with(ENDING.as_bytes())
}

pub fn read_all(files: &[PathBuf], report: &mut Report) -> Vec<FrozenInput> {
    let read = report.par_map(files, |file, report| {
        let text = text::read_or_report(file, text::MAX_SCHEMA_BYTES, report)?;
        parse(&Source::new(file, text, Quoting::Never), report)
    });
    read.into_iter().flatten().collect()
}

pub fn parse(source: &Arc<Source>, report: &mut Report) -> Option<FrozenInput> {
    let span = source.span(0..0);
    let file = match decode(&source.text) {
        Ok(file) => file,
        Err(fault) => {
            report
                .error(&span, format!("cannot read this frozen version: {fault}"))
                .help("restore the file that `codegen freeze` wrote");
            return None;
        }
    };
    let text = |pointer| file.crd.pointer(pointer).and_then(Value::as_str);
    let name_at = |pointer| text(pointer).unwrap_or_default().to_owned();
    Some(FrozenInput {
        group: name_at("/spec/group"),
        kind: name_at("/spec/names/kind"),
        name: name_at("/spec/versions/0/name"),
        next: file.next,
        descriptor: file.descriptor,
        crd: CrdDocument::within(file.crd, source),
        span,
    })
}

/// The format is read first, since a newer one may have any shape.
fn decode(text: &str) -> Result<FrozenFile, String> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let Header { format } = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if format != FORMAT {
        return Err(format!("its format {format} needs a newer codegen"));
    }
    serde_json::from_str(text).map_err(|error| error.to_string())
}
