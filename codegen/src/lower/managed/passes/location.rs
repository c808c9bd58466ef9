//! `locationality`: one `location` stands for `region` and `zone`, and picks the Terraform type.

use crate::diagnostics::Report;
use crate::glue::ValueExpr;
use crate::glue::descriptor::{FieldSource, Leaf, Locality, Presence};
use crate::lower::managed::tree::{FieldNode, ResourceTree, insert};

pub fn apply(tree: &mut ResourceTree, report: &mut Report) {
    let Some(locality) = tree.spec.locality.clone() else {
        return;
    };
    for (name, fed_by) in [("region", Locality::Regional), ("zone", Locality::Zonal)] {
        if let Some(node) = tree.node_mut(name) {
            node.field.source = if locality.value == fed_by {
                FieldSource::Name(Box::new(ValueExpr::Input("/location".into())))
            } else {
                FieldSource::Ignored
            };
            tree.trace(name, &locality.span, "replaces the field by `location`");
        }
    }
    let mut location = FieldNode::plain("location", Leaf::String, FieldSource::Location);
    location.description = Some(
        "Where the resource lives: `global`, a region or a zone, as far as the kind supports each."
            .into(),
    );
    insert(&mut tree.nodes, location);
    tree.trace("location", &locality.span, "adds the field");
    if let Some(node) = tree.node_mut("location") {
        if node.field.json_name != "location" {
            report
                .error(
                    &locality.span,
                    "`location` cannot be renamed, because it picks the Terraform type",
                )
                .help("remove its `rename`");
        }
        if node.field.presence == Presence::ReadOnly {
            node.field.source = FieldSource::Location;
        }
        (node.field.presence, node.field.identifier) = (Presence::Required, true);
        node.default_in_crd = true;
    }
}
