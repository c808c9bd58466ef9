//! The name, version and licence of the generated crates.

use crate::diagnostics::{Report, Spanned};
use crate::load::{FolderLayout, Mappings};
use crate::names::Ident;

const DEFAULT_VERSION: &str = "0.1.0";
/// The start of the name for a folder of providers. One provider's crate takes the provider's.
const SHARED_PREFIX: &str = "provider";
/// The crates that the output, or a program beside it, depends on.
const DEPENDENCIES: &str = "alloc base64 core derive futures k8s-openapi kube kube-client kube-core kube-derive \
    kube-runtime proc-macro proc-macro2 quote serde serde-json serde-yaml std support syn test thiserror tokio";

/// Whether a generated crate of this name would stand in the way of another.
pub fn is_reserved(name: &str) -> bool {
    let name = name.replace('_', "-");
    DEPENDENCIES.split(' ').any(|own| own == name)
}

pub fn name(inputs: &Mappings, report: &mut Report) -> String {
    let Some(name) = inputs.package.as_ref().and_then(|own| own.name.as_ref()) else {
        return match (inputs.layout, inputs.providers.as_slice()) {
            (FolderLayout::OneProvider, [provider]) => format!("{}-apis", provider.file.name),
            _ => format!("{SHARED_PREFIX}-apis"),
        };
    };
    let is_keyword = || !name.contains(['-', '_']) && Ident::module(name).to_string() != name.value;
    if is_reserved(name) {
        report.error(&name.span, format!("the crate name `{name}` is taken"));
    } else if !crate::names::is_label(&name.replace('_', "-")) || is_keyword() {
        report
            .error(&name.span, format!("`{name}` is not a valid crate name"))
            .help("use lower-case letters, digits, `-` and `_`, start with a letter, and avoid Rust's keywords");
    }
    name.value.clone()
}

pub fn version(inputs: &Mappings, report: &mut Report) -> String {
    let Some(version) = inputs.package.as_ref().and_then(|own| own.version.as_ref()) else {
        return DEFAULT_VERSION.into();
    };
    // Cargo warns of build metadata in a dependency's version.
    if !semver::Version::parse(version).is_ok_and(|parsed| parsed.build.is_empty()) {
        report
            .error(
                &version.span,
                format!("`{version}` is not a valid crate version"),
            )
            .help("write it as `1.2.3` or `1.2.3-beta.1`");
    }
    version.value.clone()
}

pub fn license(inputs: &Mappings, report: &mut Report) -> Option<String> {
    let Spanned { value, span } = inputs.package.as_ref()?.license.as_ref()?;
    if !value
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || " ()+-./:".contains(c))
    {
        report
            .error(span, "this is not an SPDX expression")
            .help("write it as `Apache-2.0` or `MIT OR Apache-2.0`; the licence's text goes in `header.hbs`");
    }
    Some(value.clone())
}
