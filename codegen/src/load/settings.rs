//! `codegen.yaml`: the settings of one output, at the top of `--mappings`.

use std::path::Path;

use super::decode::{Decode, record};
use super::document::{self, Dialect};
use crate::diagnostics::{Quoting, Report, Spanned};

pub const SETTINGS_FILE: &str = "codegen.yaml";

record! {
    pub struct SettingsFile {
        /// The generated crate.
        "crate" => package: Option<PackageSettings>,
    }
}

record! {
    pub struct PackageSettings {
        /// The name that programs depend on. The default is `<provider>-apis`, or `provider-apis`
        /// for a folder of providers.
        "name" => name: Option<Spanned<String>>,
        /// The version of every crate in the output. The default is 0.1.0.
        "version" => version: Option<Spanned<String>>,
        /// An SPDX expression, such as `MIT OR Apache-2.0`.
        "license" => license: Option<Spanned<String>>,
    }
}

/// The crate's settings, if the folder has any.
pub fn read(mappings: &Path, report: &mut Report) -> Option<PackageSettings> {
    let path = Some(mappings.join(SETTINGS_FILE)).filter(|path| path.exists())?;
    let source = super::text::source(&path, Quoting::Never, report)?;
    let documents = document::parse(&source, Dialect::Mapping, report);
    if let Some(second) = documents.get(1) {
        report.error(
            &second.span,
            format!("{SETTINGS_FILE} holds more than one document"),
        );
    }
    SettingsFile::decode(documents.first()?, report)?.package
}
