//! The facts file that `provider.yaml` names.

use std::path::Path;

use super::mapping::Text;
use super::terraform::ProviderSchema;
use super::text;
use crate::diagnostics::Report;
use crate::facts::Facts;

const REFRESH: &str = "run `codegen schema`, which refreshes both, or `codegen probe`";

pub fn read(folder: &Path, name: &Text, report: &mut Report) -> Option<Facts> {
    let path = folder.join(&name.value);
    let fault = match text::read(&path, text::MAX_SCHEMA_BYTES).map(|text| Facts::parse(&text)) {
        Ok(Ok(facts)) => return Some(facts),
        Ok(Err(error)) => error.to_string(),
        Err(error) => error.to_string(),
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
    // The registry's host differs between tofu and terraform, and a path to a binary gives none.
    let short_name = |address: &str| address.rsplit('/').next().map(str::to_lowercase);
    let message = match (&facts.source, &facts.provider_version, &schema.version) {
        (Some(source), ..) if short_name(source) != short_name(&schema.address) => {
            format!(
                "these facts are of {source}, and the schema is of {}",
                schema.address
            )
        }
        (_, Some(learned), Some(saved)) if learned != saved => {
            format!(
                "these facts are of version {learned} of the provider, and the schema is of {saved}"
            )
        }
        _ => return,
    };
    report.error(&name.span, message).help(REFRESH);
}
