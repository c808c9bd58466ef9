//! Which files a diagnostic may quote. Any file may hold a secret until it shows that it is ours.
//!
//! This reads lines and not YAML, because a syntax error needs the answer too.

use crate::diagnostics::Quoting;

/// Allows quoting if every document of a text has one of these kinds.
pub fn of_kinds(text: &str, kinds: &[&str]) -> Quoting {
    let (mut has_content, mut has_kind) = (false, false);
    for line in text.lines().chain(["---"]) {
        if line.starts_with("---") || line.starts_with("...") {
            if has_content && !has_kind || !is_blank(&line[3..]) {
                return Quoting::Never;
            }
            (has_content, has_kind) = (false, false);
        } else if let Some(value) = line.strip_prefix("kind:") {
            let kind = value.split('#').next().unwrap_or_default();
            if !kinds.contains(&kind.trim().trim_matches(['"', '\''])) {
                return Quoting::Never;
            }
            has_kind = true;
        } else {
            has_content = has_content || !is_blank(line);
        }
    }
    Quoting::Allowed
}

/// Allows quoting unless a text is a manifest. Crossplane's users keep a `provider.yaml` too, with
/// a Secret in it.
pub fn of_settings(text: &str) -> Quoting {
    if text.contains("apiVersion") {
        Quoting::Never
    } else {
        Quoting::Allowed
    }
}

fn is_blank(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#')
}
