//! The rules that narrow a field's values, from the schema, the mapping and the facts.
//!
//! One that the API server would refuse or warn about is an error, or is left out if it was learned.

use serde_json::{Number, Value};

use crate::diagnostics::Report;
use crate::glue::descriptor::{Constraints, Field, FieldSource, Layer, Leaf, TextFormat};
use crate::load::mapping::Text;
use crate::lower::managed::spec::{Constraint, FieldRules};
use crate::lower::managed::tree::{FieldNode, ResourceTree, Role};
use crate::lower::managed::views;
use crate::lower::pattern::Pattern;
use crate::lower::{admission, formats};
use crate::model::RuleOrigin;

/// Applies the schema's limits on items, and then the mapping's rules.
pub fn apply_stated(tree: &mut ResourceTree, report: &mut Report) {
    let spec = tree.spec.clone();
    if spec.strictness.item_limits {
        apply_item_limits(&mut tree.nodes);
    }
    for (path, rules) in &spec.fields {
        if !matches!(tree.role(path), Some(Role::Input | Role::Fed)) {
            continue;
        }
        if let Some(rule) = &rules.item_limits
            && let Some(node) = tree.node_mut(path)
        {
            node.field.constraints = item_limits(node).filter(|_| rule.value);
        }
        for (key, rule) in &rules.constraints {
            let (Some(span), Some(node)) = (rule.origin.span(), tree.node_mut(path)) else {
                continue;
            };
            match narrowed(node, &rule.value) {
                Ok(constraints) => {
                    node.field.constraints = Some(Box::new(constraints));
                    tree.applied(path, key.as_str(), &rule.origin);
                }
                Err(fault) => {
                    let name = &node.field.terraform_name;
                    report.error(
                        span,
                        format!("this `{}` does not fit `{name}`: {fault}", key.as_str()),
                    );
                }
            }
        }
        let constraints = tree
            .node(path)
            .and_then(|node| node.field.constraints.as_deref());
        let mut spans = rules
            .constraints
            .values()
            .filter_map(|rule| rule.origin.span());
        if let (Some([low, high]), Some(span)) =
            (constraints.and_then(crossed_bounds), spans.next())
        {
            report.error(
                span,
                format!("the `{low}` of `{path}` is above its `{high}`"),
            );
        }
    }
}

/// Adds each fact that fits its field, and agrees with what the mapping states.
pub fn apply_learned(tree: &mut ResourceTree) {
    let spec = tree.spec.clone();
    for (path, rules) in &spec.fields {
        let is_input = tree.role(path) == Some(Role::Input);
        let Some(node) = tree
            .node_mut(path)
            .filter(|node| is_input && is_sent_as_given(&node.field))
        else {
            continue;
        };
        node.field.provider_default = rules.provider_default.clone().map(Box::new);
        let mut applied = Vec::new();
        for (key, rule) in rules
            .constraints
            .iter()
            .filter(|(_, rule)| rule.origin.is_learned())
        {
            if let Ok(constraints) = narrowed(node, &rule.value)
                && crossed_bounds(&constraints).is_none()
                && !exceeds_any_request(&constraints)
                && admits_stated_values(&constraints, rules)
            {
                node.field.constraints = Some(Box::new(constraints));
                applied.push(key.as_str());
            }
        }
        for key in applied {
            tree.applied(path, key, &RuleOrigin::Learned);
        }
    }
}

/// Whether a bound is above what a request can hold. The server still takes it for the size of the
/// value when it prices a CEL rule.
pub fn exceeds_any_request(constraints: &Constraints) -> bool {
    const MAX_REQUEST_BYTES: u32 = 3 * 1024 * 1024;
    const MAX_BYTES_PER_CHARACTER: u32 = 4;
    constraints.max_length > Some(MAX_REQUEST_BYTES / MAX_BYTES_PER_CHARACTER)
        || constraints.max_items > Some(MAX_REQUEST_BYTES)
}

fn is_sent_as_given(field: &Field) -> bool {
    field.source == FieldSource::Spec && field.secret.is_none() && field.sent_as.is_none()
}

fn admits_stated_values(constraints: &Constraints, rules: &FieldRules) -> bool {
    let stated = rules
        .constraints
        .values()
        .filter(|rule| !rule.origin.is_learned());
    let allowed = stated.flat_map(|rule| match &rule.value {
        Constraint::Enum(values) => values.as_slice(),
        _ => &[],
    });
    let default = rules.default.iter().map(|rule| &rule.value);
    allowed
        .chain(default)
        .all(|value| constraints.broken_by(value).is_none())
}

fn apply_item_limits(level: &mut [FieldNode]) {
    for node in level.iter_mut().filter(|node| node.field.in_parameters()) {
        if let Some(limits) = item_limits(node) {
            node.field.constraints = Some(limits);
        }
        apply_item_limits(&mut node.children);
    }
}

/// The schema's limits on the number of items, if the field is a list that has any.
fn item_limits(node: &FieldNode) -> Option<Box<Constraints>> {
    let limit = |count: u64| u32::try_from(count).ok().filter(|count| *count > 0);
    let is_wrapped = node.field.layers == [Layer::Wrapper];
    let min_items = limit(node.min_items);
    let max_items = limit(if is_wrapped { 1 } else { node.max_items });
    (min_items.or(max_items).is_some() && views::is_list(&node.field)).then(|| {
        Box::new(Constraints {
            min_items,
            max_items,
            ..Constraints::default()
        })
    })
}

/// A field's constraints with one more, or why that one does not fit.
fn narrowed(node: &FieldNode, constraint: &Constraint) -> Result<Constraints, String> {
    let field = &node.field;
    check_type(field, constraint)?;
    let mut all = field.constraints.as_deref().cloned().unwrap_or_default();
    let is_integer = field.leaf == Leaf::Integer || all.integer;
    match constraint.clone() {
        Constraint::Integer
            if [&all.minimum, &all.maximum]
                .into_iter()
                .flatten()
                .any(Number::is_f64) =>
        {
            return Err("it has a bound that is not whole".into());
        }
        Constraint::Integer => all.integer = true,
        Constraint::Minimum(bound) | Constraint::Maximum(bound)
            if is_integer && !bound.is_i64() =>
        {
            return Err("an integer's bound must be whole".into());
        }
        Constraint::Minimum(bound) => all.minimum = Some(bound),
        Constraint::Maximum(bound) => all.maximum = Some(bound),
        Constraint::MinLength(count) => all.min_length = Some(count),
        Constraint::MaxLength(count) => all.max_length = Some(count),
        Constraint::MinItems(count) => all.min_items = Some(count),
        Constraint::MaxItems(count) => all.max_items = Some(count),
        Constraint::Format(name) => all.format = Some(format(field, name)?),
        Constraint::Pattern(text) => {
            let parsed =
                Pattern::new(&text).map_err(|why| format!("the pattern is not RE2: {why}"))?;
            all.portable_pattern = parsed.portable_if_needed(&text);
            all.pattern = Some(text);
        }
        Constraint::Enum(values) => all.allowed = checked_values(field, values)?,
        Constraint::ListMapKeys(keys) => all.list_map_keys = list_map_keys(node, &keys)?,
    }
    let is_unusable = |bound: &Option<Number>| {
        bound
            .as_ref()
            .and_then(Number::as_f64)
            .is_some_and(|own| !admission::is_integer_bound(own))
    };
    if (is_integer || all.integer) && (is_unusable(&all.minimum) || is_unusable(&all.maximum)) {
        return Err(
            "the API server rounds this bound past 64 bits, and then admits no value; remove it"
                .into(),
        );
    }
    Ok(all)
}

/// A rule for scalars, on a list or a map of them, is for each one.
fn check_type(field: &Field, constraint: &Constraint) -> Result<(), String> {
    let fits = match constraint {
        Constraint::MinItems(_) | Constraint::MaxItems(_) if !views::is_list(field) => {
            return Err("it is not a list".into());
        }
        Constraint::MinItems(_) | Constraint::MaxItems(_) | Constraint::ListMapKeys(_) => true,
        _ if field.secret.is_some() => {
            return Err("its value is in a Secret, which the CRD cannot check".into());
        }
        Constraint::Integer => field.leaf == Leaf::Number,
        Constraint::Minimum(_) | Constraint::Maximum(_) => {
            matches!(field.leaf, Leaf::Number | Leaf::Integer)
        }
        Constraint::Pattern(_) | Constraint::MinLength(_) | Constraint::MaxLength(_) => {
            field.leaf == Leaf::String
        }
        Constraint::Format(_) | Constraint::Enum(_) => field.leaf.is_scalar(),
    };
    if fits {
        Ok(())
    } else {
        Err(format!(
            "its type is {}",
            views::input_scalar(field).type_label()
        ))
    }
}

fn format(field: &Field, name: String) -> Result<TextFormat, String> {
    let scalar = views::input_scalar(field);
    let known = formats::formats_of(scalar.json_type);
    if !known.contains(&name.as_str()) {
        return Err(format!(
            "the formats of a {} are: {}",
            scalar.type_label(),
            known.join(", ")
        ));
    }
    let shape = formats::string_format(&name).map_or("", |format| format.shape);
    Ok(TextFormat {
        name,
        shape: shape.into(),
    })
}

fn checked_values(field: &Field, values: Vec<Value>) -> Result<Vec<Value>, String> {
    if values.is_empty() {
        return Err(
            "no value would be allowed; to drop a learned enum, use `ignoreFacts: [enum]`".into(),
        );
    }
    let scalar = views::input_scalar(field);
    for value in &values {
        if let Some(why) = admission::refusal(&scalar, value) {
            return Err(format!("{value} {why}"));
        }
    }
    Ok(values)
}

/// The JSON names of the members that `keys` name.
fn list_map_keys(node: &FieldNode, keys: &[Text]) -> Result<Vec<String>, String> {
    let is_list_of_objects = matches!(
        node.field.layers[..],
        [Layer::List | Layer::Set | Layer::Wrapper]
    );
    if keys.is_empty() || !is_list_of_objects || node.shown_children().is_empty() {
        return Err("it needs at least one key, and a list of objects".into());
    }
    let can_be_key = |child: &&FieldNode| {
        child.is_scalar()
            && child.field.secret.is_none()
            && child.field.in_init_parameters()
            && child.reference.is_none()
    };
    let mut names = Vec::new();
    for key in keys {
        let mut fields = node
            .children
            .iter()
            .filter(can_be_key)
            .map(|child| &child.field);
        let Some(field) =
            fields.find(|field| field.terraform_name == key.value || field.json_name == key.value)
        else {
            return Err(format!(
                "`{key}` cannot be a key, which is a scalar input that is no secret, identifier or reference"
            ));
        };
        if !names.contains(&field.json_name) {
            names.push(field.json_name.clone());
        }
    }
    Ok(names)
}

/// The keys of a lower bound that is above its upper one, so that no value is allowed.
fn crossed_bounds(all: &Constraints) -> Option<[&'static str; 2]> {
    let number = |bound: &Option<Number>| bound.as_ref().and_then(Number::as_f64);
    let count = |bound: Option<u32>| bound.map(f64::from);
    let is_crossed =
        |low: Option<f64>, high: Option<f64>| low.zip(high).is_some_and(|(low, high)| low > high);
    if is_crossed(number(&all.minimum), number(&all.maximum)) {
        Some(["minimum", "maximum"])
    } else if is_crossed(count(all.min_length), count(all.max_length)) {
        Some(["minLength", "maxLength"])
    } else if is_crossed(count(all.min_items), count(all.max_items)) {
        Some(["minItems", "maxItems"])
    } else {
        None
    }
}
