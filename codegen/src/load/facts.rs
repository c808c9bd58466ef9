//! The facts file that `provider.yaml` names.

use std::path::Path;

use super::mapping::Text;
use super::terraform::{ProviderSchema, short_name};
use super::text;
use crate::diagnostics::Report;
use crate::facts::Facts;

const REFRESH: &str = "run `codegen schema`, which refreshes both, or `codegen probe`";

pub fn read(folder: &Path, name: &Text, report: &mut Report) -> Option<Facts> {
    let path = folder.join(&name.value);
    let fault = match parse_file(&path) {
        Ok(facts) => return Some(facts),
        Err(fault) => fault,
    };
    report
        .error(
            &name.span,
            format!("cannot read the facts {}: {fault}", path.display()),
        )
        .help("`codegen probe` writes them");
    None
}

/// Reports facts of another provider or version, whose rules could refuse what this one takes.
pub fn check_match(facts: &Facts, schema: &ProviderSchema, name: &Text, report: &mut Report) {
    if let Some(message) = mismatch(facts, schema) {
        report.error(&name.span, message).help(REFRESH);
    }
}

pub fn parse_file(path: &Path) -> Result<Facts, String> {
    let text = text::read(path, text::MAX_SCHEMA_BYTES).map_err(|error| error.to_string())?;
    Facts::parse(&text).map_err(|error| error.to_string())
}

/// Why these facts are not the schema's, as far as both say what they are of.
pub fn mismatch(facts: &Facts, schema: &ProviderSchema) -> Option<String> {
    // The registry's host differs between tofu and terraform, and a path to a binary gives none.
    let is_other = |source| !short_name(source).eq_ignore_ascii_case(short_name(&schema.address));
    match (&facts.source, &facts.provider_version, &schema.version) {
        (Some(source), ..) if is_other(source) => Some(format!(
            "these facts are of {source}, and the schema is of {}",
            schema.address
        )),
        (_, Some(learned), Some(saved)) if learned != saved => Some(format!(
            "these facts are of version {learned} of the provider, and the schema is of {saved}"
        )),
        _ => None,
    }
}
