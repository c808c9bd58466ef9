//! Making a CRD fit: shorter descriptions where that is enough, and else the subtrees to cut.

use std::sync::Arc;

use super::declared::Declared;
use super::tree::{FieldNode, ResourceTree};
use crate::diagnostics::{Fix, Remedy, Report};
use crate::lower::size::Size;
use crate::model::Apply;
use crate::model::crd::Crd;
use crate::model::schema::Schema;

/// How much of the server's limit the suggested cuts aim for, which leaves the provider room to grow.
const TARGET_LOAD: f64 = 0.7;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Prose {
    Whole,
    FirstSentence,
    None,
}

/// For `forProvider`, `initProvider` and `atProvider`, from the most prose to the least.
const LEVELS: [[Prose; 3]; 4] = [
    [Prose::Whole, Prose::None, Prose::FirstSentence],
    [Prose::Whole, Prose::None, Prose::None],
    [Prose::FirstSentence, Prose::None, Prose::None],
    [Prose::None, Prose::None, Prose::None],
];

/// The CRD with the most prose that a client-side apply takes or, failing that, a server.
pub fn crd(
    declared: &Declared,
    trees: &[ResourceTree],
    whole: Crd,
    report: &mut Report,
) -> (Crd, Apply) {
    let whole_size = Size::of(&whole);
    if whole_size.apply() == Apply::Either {
        return (whole, Apply::Either);
    }
    let shortened = |level: &[Prose; 3]| {
        let mut crd = whole.clone();
        for version in &mut crd.spec.versions {
            version.schema = shorten_structs(&version.schema, *level);
        }
        (Size::of(&crd), crd)
    };
    let [longer @ .., shortest] = &LEVELS;
    let least = shortened(shortest);
    if least.0.fraction_of_limit() > 1.0 {
        report_oversize(declared, trees, least.0, report);
        return (least.1, Apply::ServerSide);
    }
    let is_good = |(size, _): &(Size, Crd)| {
        size.apply() == least.0.apply() && size.fraction_of_limit() <= 1.0
    };
    let mut candidates =
        std::iter::once((whole_size, whole.clone())).chain(longer.iter().map(shortened));
    let (size, crd) = candidates.find(is_good).unwrap_or(least);
    size.advise(&declared.names.kind, &declared.span, report);
    (crd, size.apply())
}

fn shorten_structs(root: &Schema, level: [Prose; 3]) -> Schema {
    let mut root = root.clone();
    for section in children(&mut root) {
        for property in section.properties.iter_mut().flat_map(Arc::make_mut) {
            let index = ["forProvider", "initProvider", "atProvider"]
                .iter()
                .position(|name| *name == property.name);
            if let Some(prose) = index
                .map(|index| level[index])
                .filter(|prose| *prose != Prose::Whole)
            {
                children(&mut property.schema).for_each(|child| shorten(child, prose));
            }
        }
    }
    root
}

fn children(schema: &mut Schema) -> impl Iterator<Item = &mut Schema> {
    let properties = schema
        .properties
        .iter_mut()
        .flat_map(Arc::make_mut)
        .map(|property| &mut property.schema);
    properties
        .chain(schema.items.as_deref_mut())
        .chain(schema.values.as_deref_mut())
}

fn shorten(schema: &mut Schema, prose: Prose) {
    schema.description = schema
        .description
        .take()
        .filter(|_| prose != Prose::None)
        .map(|text| first_sentence(&text).into());
    // What is inside a Ref or a Selector is the same everywhere.
    let inner = if schema.support_type.is_some() {
        Prose::None
    } else {
        prose
    };
    children(schema).for_each(|child| shorten(child, inner));
}

/// A sentence ends at a full stop before a capital, so never inside a URL or after "e.g.".
fn first_sentence(text: &str) -> &str {
    let paragraph = text.split("\n\n").next().unwrap_or(text);
    let is_end = |at: &usize| {
        let after = &paragraph[at + 1..];
        after.starts_with(char::is_whitespace) && after.trim_start().starts_with(char::is_uppercase)
    };
    paragraph
        .match_indices('.')
        .map(|(at, _)| at)
        .find(is_end)
        .map_or(paragraph, |at| &paragraph[..=at])
}

fn report_oversize(declared: &Declared, trees: &[ResourceTree], size: Size, report: &mut Report) {
    for tree in trees {
        let total: usize = tree.nodes.iter().map(|node| weight(node, 0)).sum();
        // Frozen versions are about as large, and cannot be cut.
        let all_versions = total * (1 + declared.frozen.len());
        let mut excess =
            (all_versions as f64 * (1.0 - TARGET_LOAD / size.fraction_of_limit())) as usize;
        let mut paths = Vec::new();
        opaque_candidates(&tree.nodes, "", 0, &mut excess, &mut paths);
        let fix = |path| Fix {
            terraform_type: tree.spec.terraform_type.value.clone(),
            path,
            remedy: Remedy::Opaque,
        };
        let fixes = Vec::from_iter(paths.into_iter().map(fix));
        let error = report.error(
            &tree.spec.terraform_type.span,
            size.refusal(&declared.names.kind),
        );
        if fixes.is_empty() {
            error.help("leave some fields out with `ignoredFields`")
        } else {
            error.fix(fixes)
        };
    }
}

/// Roughly the bytes that a field and its members take.
fn weight(node: &FieldNode, depth: usize) -> usize {
    let own = node.field.json_name.len()
        + 24
        + 6 * depth
        + if node.reference.is_some() { 400 } else { 0 };
    own + node
        .shown_children()
        .iter()
        .map(|child| weight(child, depth + 1))
        .sum::<usize>()
}

/// Picks few and deep subtrees, so that as much as possible stays typed.
fn opaque_candidates(
    level: &[FieldNode],
    prefix: &str,
    depth: usize,
    excess: &mut usize,
    paths: &mut Vec<String>,
) {
    let mut heaviest = Vec::from_iter(
        level
            .iter()
            .filter(|node| !node.shown_children().is_empty())
            .map(|node| (weight(node, depth), node)),
    );
    heaviest.sort_by_key(|(weight, _)| std::cmp::Reverse(*weight));
    for (own, node) in heaviest {
        let path = format!("{prefix}{}", node.field.terraform_name);
        let must_stay_typed =
            || node.any(&|node| node.field.secret.is_some() || node.reference.is_some());
        if *excess == 0 {
            return;
        } else if node
            .children
            .iter()
            .any(|child| !child.shown_children().is_empty() && weight(child, depth + 1) >= *excess)
            || must_stay_typed()
        {
            opaque_candidates(
                &node.children,
                &format!("{path}."),
                depth + 1,
                excess,
                paths,
            );
        } else {
            *excess = excess.saturating_sub(own);
            paths.push(path);
        }
    }
}
