//! Reading the fields of a kind that no mapping describes: an imported CRD, or one that we know nothing of.

use super::Binder;
use crate::diagnostics::Span;
use crate::glue::{ValueExpr, pointer_token as token};
use crate::model::schema::{JsonType, Schema};
use crate::names::json_name;

impl Binder<'_> {
    /// The places where Crossplane's and Config Connector's kinds keep a field.
    pub(super) fn unmapped(&mut self, path: &str, domain: &str) -> ValueExpr {
        let own = json_pointer(path);
        let places = [
            "/spec/forProvider",
            "/status/atProvider",
            "/spec",
            "/status",
            "/status/observedState",
        ];
        let mut exprs =
            Vec::from_iter(places.map(|place| ValueExpr::Path(format!("{place}{own}"))));
        match path {
            "name" => exprs.push(self.external_name()),
            "project" => exprs.insert(
                places.len() - 1,
                ValueExpr::Inherited {
                    key: format!("{domain}/project-id"),
                    rivals: Vec::new(),
                },
            ),
            _ => {}
        }
        ValueExpr::First(exprs)
    }

    /// A path from the root, or one that `spec` or else `status` has.
    pub(super) fn imported(
        &mut self,
        path: &str,
        kind: &str,
        root: &Schema,
        span: &Span,
        key: &str,
    ) -> ValueExpr {
        let found = ["", "spec.", "status."]
            .into_iter()
            .filter_map(|prefix| scalar_at(root, &format!("{prefix}{path}")));
        let mut exprs: Vec<_> = found.map(ValueExpr::Path).collect();
        if matches!(path, "name" | "metadata.name") {
            exprs.push(ValueExpr::ObjectName);
        } else if matches!(path, "metadata.namespace" | "metadata.uid") {
            exprs.push(ValueExpr::Path(json_pointer(path)));
        } else if exprs.is_empty() {
            let sections = ["spec", "status"]
                .into_iter()
                .filter_map(|name| Some((name, root.property(name)?)));
            let known = sections.flat_map(|(name, schema)| {
                schema
                    .properties()
                    .iter()
                    .flat_map(move |p| [p.name.clone(), format!("{name}.{}", p.name)])
            });
            self.report
                .error(
                    span,
                    format!("the kind {kind} has no scalar field `{path}`, which {key} names"),
                )
                .help("name a field of its `spec` or `status`, such as `status.endpoint`")
                .suggest(path, known);
        }
        ValueExpr::First(exprs)
    }
}

/// Each segment is cased by itself, and one that is camel case already stays.
fn json_pointer(path: &str) -> String {
    path.split('.')
        .map(|segment| {
            if segment.contains('_') {
                token(&json_name(segment))
            } else {
                token(segment)
            }
        })
        .collect()
}

/// The pointer of a scalar in a schema. Below a free-form object, any path may be one.
fn scalar_at(root: &Schema, path: &str) -> Option<String> {
    let (mut schema, mut pointer) = (Some(root), String::new());
    for segment in path.split('.') {
        let cased = json_name(segment);
        let name = if schema.is_some_and(|schema| schema.property(&cased).is_some()) {
            &cased
        } else {
            segment
        };
        schema = match schema {
            Some(own) => match own.property(name).or(own.values.as_deref()) {
                None if !own.keeps_unknown()
                    || pointer.is_empty() && !matches!(name, "spec" | "status") =>
                {
                    return None;
                }
                next => next,
            },
            None => None,
        };
        pointer.push_str(&token(name));
    }
    (!schema
        .is_some_and(|schema| matches!(schema.json_type, Some(JsonType::Object | JsonType::Array))))
    .then_some(pointer)
}
