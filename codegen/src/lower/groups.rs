//! The names of services and API groups.

use crate::diagnostics::{Report, Span};
use crate::load::Provider;
use crate::model::ServiceId;
use crate::names;

/// Reports a name that Kubernetes would refuse. Passing also makes it safe in a path.
pub(super) fn check_label(name: &str, what: &str, span: &Span, report: &mut Report) -> bool {
    let is_label = names::is_label(name);
    if !is_label {
        report
            .error(span, format!("`{name}` is not a valid {what}"))
            .help("use at most 63 lower-case letters, digits and inner hyphens, and start with a letter");
    }
    is_label
}

pub(super) fn check_group(group: &str, span: &Span, report: &mut Report) -> bool {
    let is_group = names::is_group(group);
    if !is_group {
        report
            .error(span, format!("`{group}` is not a valid API group"))
            .help("use a lower-case DNS name with a dot, such as `storage.example.org`");
    }
    is_group
}

pub(super) fn service_id(provider: &Provider, name: &str) -> ServiceId {
    ServiceId {
        provider: provider.file.name.value.clone(),
        name: name.into(),
    }
}
