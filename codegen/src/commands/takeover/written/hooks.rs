//! Sorting what a configurator writes to its resource: into what the generated files already show,
//! what a mapping can say, and behaviour that is lost. Whatever is not known counts as lost.

use std::rc::Rc;

use crate::commands::takeover::go::{Object, Reader, Term, Value, Write};
use crate::commands::takeover::place::Place;

/// The symbol for the resource that a configurator is given.
pub const RESOURCE: &str = "resource";
/// Members of upjet's `Resource` whose whole effect shows in the generated files, or that change
/// nothing for an object.
const HARMLESS: [&str; 19] = [
    "AutoConversionRegistrationOptions",
    "CRDStorageVersion",
    "ControllerReconcileVersion",
    "DeprecatedVersions",
    "Kind",
    "LateInitializer",
    "MetaResource",
    "Name",
    "OverrideFieldNames",
    "Path",
    "PreviousVersions",
    "References",
    "RequiredFields",
    "SchemaElementOptions",
    "ServedVersions",
    "ServerSideApplyMergeStrategies",
    "ShortGroup",
    "UseAsync",
    "Version",
];
/// The same among the members of an attribute's schema. upjet does not validate.
const HARMLESS_IN_SCHEMA: [&str; 17] = [
    "AtLeastOneOf",
    "Computed",
    "ConflictsWith",
    "Deprecated",
    "Description",
    "Elem",
    "ExactlyOneOf",
    "MaxItems",
    "MinItems",
    "Optional",
    "Required",
    "RequiredWith",
    "Schema",
    "Sensitive",
    "Type",
    "ValidateDiagFunc",
    "ValidateFunc",
];
/// The conversions that only turn a list of one into an object, or copy.
pub const STOCK_CONVERSIONS: [&str; 4] = [
    "NewIdentityConversionExpandPaths",
    "NewSingletonListConversion",
    "NewTFDynamicValueConversion",
    "NewTFSingletonConversion",
];

pub enum Initializer {
    /// upjet's own, for the field `tags`.
    Tags,
    /// It was made from the JSON paths of a Secret reference and of a flag.
    Password {
        secret: String,
        flag: String,
    },
    Unknown,
}

pub struct Hook {
    pub member: String,
    pub place: Option<Place>,
    /// A default option sets it under some condition, so it may be for any kind or none.
    pub is_for_some: bool,
}

#[derive(Default)]
pub struct Seen {
    pub named_at: Option<Place>,
    pub details_at: Option<Place>,
    pub initializers: Vec<(Initializer, Place)>,
    pub hooks: Vec<Hook>,
}

impl Seen {
    /// Notes a configurator from outside the checkout.
    pub fn foreign(&mut self, function: &Value, is_default: bool) {
        let callee = match function.term() {
            Some(Term::Call(callee, _)) => callee,
            _ => function,
        };
        if !callee.is_upjets() {
            let member = callee.outside_name().unwrap_or("a configurator").into();
            self.hooks.push(Hook {
                member,
                place: None,
                is_for_some: is_default,
            });
        }
    }

    /// Takes what one function has done. `earlier` writes to the resource itself are not its own.
    pub fn note<'p>(
        &mut self,
        reader: &mut Reader<'p>,
        resource: &Rc<Object<'p>>,
        earlier: usize,
        is_default: bool,
    ) {
        for write in &resource.writes()[earlier..] {
            self.written(Vec::new(), write, is_default, false);
        }
        for part in std::mem::take(&mut reader.stand_ins) {
            if let Some(path) = path_in_resource(&Value::Object(part.clone())) {
                for write in part.writes().iter() {
                    self.written(path.clone(), write, is_default, part.is_conditional());
                }
            }
        }
        for call in std::mem::take(&mut reader.outside_calls) {
            let is_whole = |it: &Value| {
                path_in_resource(it).is_some_and(|path| {
                    path.len() < 2 && path.iter().all(|it| it == "TerraformResource")
                })
            };
            let is_foreign = matches!(call.callee, Value::Outside(path, _) if path.contains('.'))
                && !call.callee.is_upjets();
            if is_foreign && call.arguments.iter().any(is_whole) {
                let member = call.callee.outside_name().unwrap_or_default().into();
                self.hooks.push(Hook {
                    member,
                    place: Some(call.place.clone()),
                    is_for_some: is_default,
                });
            }
        }
    }

    /// Notes the members of a naming rule that are about something else.
    pub fn note_rule<'p>(&mut self, reader: &Reader<'p>, rule: &Value<'p>) {
        const MEMBER: &str = "IsNotFoundDiagnosticFn";
        for outcome in reader.member(rule, &MEMBER.into()).outcomes() {
            if let Value::Closure(closure) = outcome {
                let place = Some(closure.function.place.clone());
                self.hooks.push(Hook {
                    member: MEMBER.into(),
                    place,
                    is_for_some: false,
                });
            }
        }
    }

    fn written(
        &mut self,
        mut path: Vec<String>,
        write: &Write,
        is_default: bool,
        is_conditional: bool,
    ) {
        let Some(place) = write.place else { return };
        path.push(write.key.text().unwrap_or("*").into());
        let is_part = write
            .value
            .object()
            .is_some_and(|it| it.base.borrow().is_some());
        let names: Vec<&str> = path.iter().map(String::as_str).collect();
        let is_harmless = match names[..] {
            ["ExternalName", ..] => {
                // A rule from a table is best shown by its line there.
                let is_new_rule = names.len() == 1 && !write.is_promotion;
                if is_new_rule
                    || self.named_at.is_none()
                        && write.value.object().is_some_and(|it| has_functions(it))
                {
                    self.named_at = Some(write.source.unwrap_or(place).clone());
                }
                true
            }
            // Its own writes are looked at by themselves.
            _ if is_part && write.is_promotion => true,
            ["Sensitive", "AdditionalConnectionDetailsFn"] | ["Sensitive"] => {
                self.details_at = Some(place.clone());
                true
            }
            ["InitializerFns"] => {
                let added = added_items(&write.value).into_iter();
                self.initializers
                    .extend(added.map(|it| (initializer(&it), place.clone())));
                true
            }
            ["Conversions" | "TerraformConversions"] => {
                let is_stock = |it: &Value| {
                    STOCK_CONVERSIONS
                        .iter()
                        .any(|name| it.call_of(name).is_some())
                };
                added_items(&write.value).iter().all(is_stock)
            }
            // An attribute that is added or replaced shows in the API, unless it has behaviour.
            ["TerraformResource", .., "Schema", _] => {
                !write.value.object().is_some_and(|it| has_functions(it))
            }
            ["TerraformResource", .., last] => HARMLESS_IN_SCHEMA.contains(&last),
            [first, ..] => HARMLESS.contains(&first),
            [] => true,
        };
        if !is_harmless && !matches!(write.value, Value::Nil) {
            self.hooks.push(Hook {
                member: path.join("."),
                place: Some(place.clone()),
                is_for_some: is_default && (is_conditional || !write.guards.is_empty()),
            });
        }
    }
}

fn has_functions(object: &Object) -> bool {
    object
        .writes()
        .iter()
        .any(|it| matches!(it.value, Value::Closure(_)))
}

/// The members that lead from the resource to a value, if it is a part of the resource.
fn path_in_resource(value: &Value) -> Option<Vec<String>> {
    let (mut value, mut path) = (value.clone(), Vec::new());
    // An object's base is older than it is, so this ends.
    loop {
        value = match (&value, value.term()) {
            (Value::Symbol(RESOURCE), _) => return Some(path),
            (Value::Object(object), _) => object.base.borrow().clone()?,
            (_, Some(Term::Either(_, _, older))) => older.clone(),
            (_, Some(Term::Member(holder, key))) => {
                path.insert(0, key.text().unwrap_or("*").into());
                holder.clone()
            }
            _ => return None,
        };
    }
}

/// The items that an assignment adds to a list.
fn added_items<'p>(value: &Value<'p>) -> Vec<Value<'p>> {
    match value.call_of("append") {
        Some((_, [_, added @ ..])) => added.iter().flat_map(longest_list).collect(),
        _ => longest_list(value),
    }
}

fn initializer(value: &Value) -> Initializer {
    let Value::Closure(closure) = value else {
        let is_stock = value.is_upjets() && value.outside_name() == Some("TagInitializer");
        return if is_stock {
            Initializer::Tags
        } else {
            Initializer::Unknown
        };
    };
    let captured = closure.captured_texts();
    let names: Vec<_> = captured
        .iter()
        .filter_map(|it| it.strip_prefix("spec.forProvider."))
        .collect();
    let generates = closure
        .file
        .mentions
        .iter()
        .any(|(name, _)| name == "Generate");
    match names[..] {
        [secret, flag] if generates && secret.ends_with("SecretRef") => Initializer::Password {
            secret: secret.trim_end_matches("SecretRef").into(),
            flag: flag.into(),
        },
        _ => Initializer::Unknown,
    }
}

/// A value as a list of itself. Of lists that grow under some condition, the one with the most.
pub fn longest_list<'p>(value: &Value<'p>) -> Vec<Value<'p>> {
    let lists = value
        .outcomes()
        .into_iter()
        .filter_map(|it| it.object()?.items());
    lists
        .max_by_key(Vec::len)
        .unwrap_or_else(|| vec![value.clone()])
}
