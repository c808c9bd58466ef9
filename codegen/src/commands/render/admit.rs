//! Manifests as an API server would store them.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::diagnostics::Report;
use crate::glue::descriptor::{Gvk, Scope};
use crate::load::document::Node;
use crate::model::schema::{Keyword, Schema};
use crate::model::{Api, Kind};

/// Our kinds, by group and name.
pub struct KindIndex<'a>(BTreeMap<&'a str, BTreeMap<&'a str, &'a Kind>>);

impl<'a> KindIndex<'a> {
    pub fn of(api: &'a Api) -> Self {
        let mut groups = BTreeMap::<_, BTreeMap<_, _>>::new();
        for kind in api.kinds() {
            let group = groups.entry(kind.names.group.as_str()).or_default();
            group.insert(kind.names.kind.as_str(), kind);
        }
        Self(groups)
    }

    /// The object with its namespace and defaults, and its kind if that is ours.
    pub fn admit(&self, node: &Node, report: &mut Report) -> Option<(Value, Option<&'a Kind>)> {
        let mut json = node.to_json();
        let Some(gvk) = Gvk::of(&json).filter(|_| json["metadata"]["name"].is_string()) else {
            report
                .error(&node.span, "this is not a Kubernetes object")
                .help("it needs `apiVersion`, `kind` and `metadata.name`, each as text");
            return None;
        };
        let Some(kind) = self.find(&gvk, node, report) else {
            return Some((json, None));
        };
        let Some(version) = kind
            .versions
            .iter()
            .find(|version| version.name == gvk.version)
        else {
            report.error(
                &node.locate(&["apiVersion"]),
                format!("the kind {} has no version {}", gvk.kind, gvk.version),
            );
            return None;
        };
        if let Value::Object(metadata) = &mut json["metadata"] {
            let namespace = metadata
                .remove("namespace")
                .filter(Value::is_string)
                .unwrap_or("default".into());
            if kind.scope == Scope::Namespaced {
                metadata.insert("namespace".into(), namespace);
            }
        }
        if let Some(spec) = version
            .schema
            .property("spec")
            .filter(|_| kind.terraform().is_some())
        {
            let keys = json["spec"]
                .as_object()
                .into_iter()
                .flat_map(|own| own.keys());
            for key in keys.filter(|key| spec.property(key).is_none()) {
                let known = spec.properties().iter().map(|property| &property.name);
                report
                    .error(
                        &node.locate(&["spec", key]),
                        format!("a {} has no `spec.{key}`", gvk.kind),
                    )
                    .suggest(key, known);
            }
        }
        fill_defaults(&version.schema, &mut json);
        // Only the stored version is reconciled, and references read it.
        if let (Some(terraform), Some(stored)) = (kind.terraform(), kind.versions.first())
            && kind.is_frozen(version)
        {
            crate::commands::convert::convert(
                &terraform.descriptor,
                &mut json,
                &stored.name,
                node,
                report,
            );
        }
        Some((json, Some(kind)))
    }

    /// Our kind of this name. A name that may be a slip for one of ours is reported.
    fn find(&self, gvk: &Gvk, node: &Node, report: &mut Report) -> Option<&'a Kind> {
        let message = || format!("no mapping has the kind {} in `{}`", gvk.kind, gvk.group);
        let Some(group) = self.0.get(gvk.group.as_str()) else {
            if gvk.group.contains('.') {
                report
                    .warning(&node.locate(&["apiVersion"]), message())
                    .help("it can only be the target of a reference")
                    .suggest(&gvk.group, self.0.keys());
            }
            return None;
        };
        let kind = group.get(gvk.kind.as_str()).copied();
        if kind.is_none() {
            report
                .error(&node.locate(&["kind"]), message())
                .suggest(&gvk.kind, group.keys());
        }
        kind
    }
}

fn fill_defaults(schema: &Schema, value: &mut Value) {
    match (value, &schema.items) {
        (Value::Array(items), Some(item)) => items
            .iter_mut()
            .for_each(|value| fill_defaults(item, value)),
        (Value::Object(members), _) => {
            for property in schema
                .properties()
                .iter()
                .filter(|property| property.schema.has(Keyword::Default))
            {
                if members.get(&property.name).is_none_or(Value::is_null) {
                    members.insert(
                        property.name.clone(),
                        property.schema.get(Keyword::Default).clone(),
                    );
                }
            }
            for (name, member) in members {
                if let Some(own) = schema.property(name).or(schema.values.as_deref()) {
                    fill_defaults(own, member);
                }
            }
        }
        _ => {}
    }
}
