//! The structs of a kind that several Terraform types are behind.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::declared::Declared;
use super::views::Structs;
use crate::diagnostics::Report;
use crate::model::schema::{Keyword, Property, Schema};

/// The union of the variants' structs. A field is required only if all of them require it.
pub fn united(variants: Vec<Structs>, declared: &Declared, report: &mut Report) -> Option<Structs> {
    let mut clashes = Vec::new();
    let united = variants.into_iter().reduce(|a, b| Structs {
        parameters: unite(a.parameters, &b.parameters, "", &mut clashes),
        init_parameters: unite(a.init_parameters, &b.init_parameters, "", &mut clashes),
        observation: unite(a.observation, &b.observation, "", &mut clashes),
    });
    for clash in clashes {
        report
            .error(&declared.span, format!("the entries of the kind {} disagree on the type of {clash}", declared.names.kind))
            .help("`rename` or ignore the field in one entry, or align them with `singleton`, `type` or `sensitive`");
    }
    united
}

fn unite(mut a: Schema, b: &Schema, path: &str, clashes: &mut Vec<String>) -> Schema {
    if a.type_label() != b.type_label() {
        clashes.push(format!(
            "`{}`: {} and {}",
            path.trim_start_matches('.'),
            a.type_label(),
            b.type_label()
        ));
        return a;
    }
    if a.get(Keyword::Not) != b.get(Keyword::Not) {
        clashes.push(format!(
            "`{}`: its secret keys differ",
            path.trim_start_matches('.')
        ));
    }
    let required = Vec::from_iter(
        a.list_of(Keyword::Required)
            .iter()
            .filter(|name| b.list_of(Keyword::Required).contains(name))
            .cloned(),
    );
    // A keyed list is invalid without its keys.
    if a.get(Keyword::ListMapKeys) != b.get(Keyword::ListMapKeys) {
        a.remove(Keyword::ListType);
    }
    a.keywords
        .retain(|(keyword, value)| b.get(*keyword) == value);
    a.set_list(Keyword::Required, required);
    for (own, other) in [(&mut a.items, &b.items), (&mut a.values, &b.values)] {
        *own = own
            .take()
            .zip(other.as_ref())
            .map(|(own, other)| Box::new(unite(*own, other, path, clashes)));
    }
    if a.properties.is_some() && a.support_type.is_none() {
        let unneeded = |property: &Property| {
            (
                property.name.clone(),
                Property {
                    needed: false,
                    ..property.clone()
                },
            )
        };
        let mut properties: BTreeMap<_, _> = b.properties().iter().map(unneeded).collect();
        for own in a.properties() {
            let other = b.properties().iter().find(|other| other.name == own.name);
            let schema = match other {
                Some(other) => unite(
                    own.schema.clone(),
                    &other.schema,
                    &format!("{path}.{}", own.name),
                    clashes,
                ),
                None => own.schema.clone(),
            };
            properties.insert(
                own.name.clone(),
                Property {
                    needed: own.needed && other.is_some_and(|other| other.needed),
                    ..schema.named(&own.name)
                },
            );
        }
        a.properties = Some(Arc::new(properties.into_values().collect()));
    }
    a
}
