//! The import ID of an IAM kind.
//!
//! Its `id` joins the target, the role and the member with slashes. Its importer takes them with spaces.

use std::collections::BTreeMap;

use super::Binder;
use crate::glue::ValueExpr;
use crate::glue::template::Template;
use crate::load::mapping::IamResource;
use crate::lower::managed::tree::{ResourceTree, Role};

/// The placeholder for the part of `id` that names the target.
const TARGET: &str = "resource";

impl Binder<'_> {
    /// The import ID for this `id`. An external name that is in the importer's form already stays as it is.
    pub(super) fn iam_import_id(&mut self, tree: &ResourceTree, id: ValueExpr) -> ValueExpr {
        let has_condition = tree.role("condition.title") == Some(Role::Input);
        let (marker, form) = match tree.spec.iam.as_ref().map(|iam| iam.resource) {
            None | Some(IamResource::Policy) => return id,
            Some(IamResource::Member) if has_condition => (
                "/{{role}}/",
                "{{resource}} {{role}} {{member}}[ {{condition.title}}|]",
            ),
            Some(IamResource::Member) => ("/{{role}}/", "{{resource}} {{role}} {{member}}"),
            Some(IamResource::AuditConfig) => {
                ("/audit_config/{{service}}", "{{resource}} {{service}}")
            }
        };
        let from_id = self.over_inputs(tree, marker, None).and_then(|marker| {
            let target = ValueExpr::Before {
                text: Box::new(id.clone()),
                marker: Box::new(marker),
            };
            self.over_inputs(tree, form, Some(target))
        });
        match from_id {
            Some(from_id) => ValueExpr::First(vec![from_id, id]),
            None => id,
        }
    }

    /// A template over the kind's inputs. `None` if the kind lacks one of them.
    fn over_inputs(
        &mut self,
        tree: &ResourceTree,
        text: &str,
        target: Option<ValueExpr>,
    ) -> Option<ValueExpr> {
        let template = Template::parse(text).ok()?;
        let mut values = BTreeMap::new();
        for name in template.placeholders() {
            let value = if name == TARGET {
                target.clone()?
            } else {
                self.field_if_readable(tree, name)?
            };
            values.insert(name.into(), value);
        }
        Some(ValueExpr::Expand(template, values))
    }
}
