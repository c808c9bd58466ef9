//! The structs of `zz_*_types.go`. upjet writes one field to a line, so lines are all it takes.

use std::collections::HashMap;
use std::sync::Arc;

use super::tree::between;
use crate::commands::takeover::place::Place;

const REFERENCE_MARKER: &str = "// +crossplane:generate:reference:";

pub struct GoField {
    pub go_name: String,
    /// The type inside any pointers, slices and maps.
    pub leaf_type: String,
    pub json: String,
    /// `None` for a field that Terraform never sees as it is: a Ref, a Selector, a SecretRef, or
    /// one for hand-written code.
    pub terraform: Option<String>,
    pub reference: Option<Box<GoReference>>,
    pub place: Place,
}

/// The markers above a field that has a reference.
#[derive(Default)]
pub struct GoReference {
    /// A kind of this package, or an import path, a dot and a kind.
    pub target: String,
    pub extractor: Option<String>,
    /// The Go names of the Ref and the Selector, if they are not the usual ones.
    pub ref_field: Option<String>,
    pub selector_field: Option<String>,
}

/// Adds each struct of a file, by name.
pub fn read(path: &str, text: &str, structs: &mut HashMap<String, Vec<GoField>>) {
    let file: Arc<str> = path.into();
    let mut open: Option<(&str, Vec<GoField>)> = None;
    let mut reference = GoReference::default();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let Some((name, fields)) = &mut open else {
            let name = line
                .strip_prefix("type ")
                .and_then(|it| it.strip_suffix(" struct {"));
            open = name.map(|name| (name, Vec::new()));
            continue;
        };
        if line == "}" {
            structs.insert((*name).into(), std::mem::take(fields));
            open = None;
        } else if let Some((key, value)) = line
            .strip_prefix(REFERENCE_MARKER)
            .and_then(|it| it.split_once('='))
        {
            match key {
                "type" => reference.target = value.into(),
                "extractor" => reference.extractor = Some(value.into()),
                "refFieldName" => reference.ref_field = Some(value.into()),
                "selectorFieldName" => reference.selector_field = Some(value.into()),
                _ => {}
            }
        } else if !line.is_empty() && !line.starts_with("//") {
            let markers = std::mem::take(&mut reference);
            fields.extend(field(line, markers, Place::new(file.clone(), number)));
        }
    }
}

fn field(line: &str, markers: GoReference, place: Place) -> Option<GoField> {
    let (declaration, tags) = line.split_once('`')?;
    let (go_name, own_type) = declaration.trim().split_once(char::is_whitespace)?;
    let tag = |start: &str| between(tags, start, "\"")?.split(',').next();
    Some(GoField {
        go_name: go_name.into(),
        leaf_type: own_type.trim().rsplit([']', '*']).next()?.into(),
        json: tag("json:\"")?.into(),
        terraform: tag("tf:\"").filter(|it| *it != "-").map(String::from),
        reference: (!markers.target.is_empty()).then(|| markers.into()),
        place,
    })
}
