//! Prose for fields whose schema has none, from a provider's docs or from its published CRDs.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::text;
use crate::diagnostics::{Report, Spanned};

const FORMAT: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Descriptions {
    /// By Terraform type.
    #[serde(default)]
    pub resources: BTreeMap<String, ResourceDescriptions>,
}

/// By dotted Terraform path. The empty path stands for the resource itself.
pub type ResourceDescriptions = BTreeMap<String, Arc<str>>;

#[derive(Deserialize)]
struct Header {
    format: u32,
}

impl Descriptions {
    pub fn to_text(&self) -> String {
        let file = serde_json::json!({ "format": FORMAT, "resources": self.resources });
        format!("{file:#}\n")
    }
}

pub fn read(folder: &Path, name: &Spanned<String>, report: &mut Report) -> Option<Descriptions> {
    let path = folder.join(&name.value);
    let text = text::read(&path, text::MAX_SCHEMA_BYTES).map_err(|error| error.to_string());
    let fault = match text.and_then(|text| decode(&text)) {
        Ok(descriptions) => return Some(descriptions),
        Err(fault) => fault,
    };
    report
        .error(
            &name.span,
            format!("cannot read the descriptions {}: {fault}", path.display()),
        )
        .help("restore the file, or remove this line");
    None
}

/// The format is read first, since a newer one may have any shape. No message quotes the text.
fn decode(text: &str) -> Result<Descriptions, String> {
    let fault =
        |error: serde_json::Error| format!("line {} is not as `codegen` writes it", error.line());
    match serde_json::from_str(text).map_err(fault)? {
        Header { format: FORMAT } => serde_json::from_str(text).map_err(fault),
        Header { format } => Err(format!("its format {format} needs a newer codegen")),
    }
}
