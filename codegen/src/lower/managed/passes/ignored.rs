//! `ignoredFields`: the field leaves all three structs.

use crate::diagnostics::Report;
use crate::glue::descriptor::{FieldSource, Presence};
use crate::lower::managed::tree::ResourceTree;

pub fn apply(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    for path in &spec.ignored {
        let Some(node) = tree.claim(path, "`ignoredFields`", "ignores the field", report) else {
            continue;
        };
        // As in Config Connector, the annotation is still read.
        if let FieldSource::Directive(_) = node.field.source {
            node.field.unobserved = true;
            continue;
        }
        let has_default = spec
            .fields
            .get(path.as_str())
            .is_some_and(|rules| rules.default.is_some());
        if node.field.presence == Presence::Required && !has_default && !node.field.implied {
            report
                .warning(
                    &path.span,
                    format!(
                        "`{}` requires `{path}`, which is ignored",
                        spec.terraform_type
                    ),
                )
                .help(
                    "give it a `default`; otherwise the kind can only observe existing resources",
                );
        }
        node.field.source = FieldSource::Ignored;
    }
}
