//! The proposed new state: the configuration, with computed values carried over from the prior.

use std::collections::BTreeMap;

use tfplugin::{Attribute, Block, Nested, Nesting, Presence, Value};

pub fn propose(block: &Block, prior: &Value, config: &Value) -> Value {
    if config.is_null() {
        return Value::Null;
    }
    let mut proposed = BTreeMap::new();
    for (name, attribute) in &block.attributes {
        let value = of_attribute(attribute, member(prior, name), member(config, name));
        proposed.insert(name.clone(), value);
    }
    for (name, nested) in &block.blocks {
        let value = of_nested(nested, member(prior, name), member(config, name));
        proposed.insert(name.clone(), value);
    }
    Value::Map(proposed)
}

/// A state as a configuration that asks for it would have it: with no outputs and, inside blocks,
/// without the empty values that the old SDK puts where nothing was set.
pub fn as_configuration(block: &Block, state: &Value) -> Value {
    inputs_of(block, state, false)
}

fn inputs_of(block: &Block, object: &Value, is_nested: bool) -> Value {
    let Value::Map(members) = object else {
        return object.clone();
    };
    let within = |nested: &Nested, value: &Value| {
        let inputs = |item| inputs_of(&nested.block, item, true);
        match (nested.nesting, value) {
            (_, Value::List(items)) => Value::List(items.iter().map(inputs).collect()),
            (_, Value::Set(items)) => Value::set(items.iter().map(inputs)),
            (Nesting::Map, Value::Map(entries)) => Value::Map(
                entries
                    .iter()
                    .map(|(key, it)| (key.clone(), inputs(it)))
                    .collect(),
            ),
            (_, single) => inputs(single),
        }
    };
    let input = |(name, value): (&String, &Value)| {
        let attribute = block.attributes.get(name);
        let nested = attribute
            .and_then(|it| it.nested.as_deref())
            .or(block.blocks.get(name));
        let value = match (attribute.map(|it| it.presence), nested) {
            (Some(Presence::Computed), _) => Value::Null,
            (_, Some(nested)) => within(nested, value),
            (Some(Presence::OptionalComputed), None) if is_nested && value.as_str() == Some("") => {
                Value::Null
            }
            _ => value.clone(),
        };
        (name.clone(), value)
    };
    Value::Map(members.iter().map(input).collect())
}

pub fn member<'a>(object: &'a Value, name: &str) -> &'a Value {
    object.get(name).unwrap_or(&Value::Null)
}

fn of_attribute(attribute: &Attribute, prior: &Value, config: &Value) -> Value {
    if attribute.presence.is_computed() && config.is_null() {
        return if was_removed(attribute, prior) {
            Value::Null
        } else {
            prior.clone()
        };
    }
    match &attribute.nested {
        Some(nested) => of_nested(nested, prior, config),
        None => config.clone(),
    }
}

/// Whether the prior value holds something that only a configuration can have put there.
fn was_removed(attribute: &Attribute, prior: &Value) -> bool {
    let is_optional = attribute.presence == Presence::OptionalComputed;
    is_optional
        && attribute
            .nested
            .as_ref()
            .is_some_and(|nested| holds_input(nested, prior))
}

fn holds_input(nested: &Nested, value: &Value) -> bool {
    objects(nested, value).into_iter().any(|object| {
        nested.block.attributes.iter().any(|(name, attribute)| {
            let value = member(object, name);
            let inner = attribute.nested.as_ref();
            !value.is_null()
                && (!attribute.presence.is_computed()
                    || inner.is_some_and(|it| holds_input(it, value)))
        })
    })
}

fn objects<'a>(nested: &Nested, value: &'a Value) -> Vec<&'a Value> {
    match (nested.nesting, value.untyped()) {
        (Nesting::Single | Nesting::Group, object) => vec![object],
        (Nesting::Map, Value::Map(entries)) => entries.values().collect(),
        (_, collection) => collection.items().iter().collect(),
    }
}

fn of_nested(nested: &Nested, prior: &Value, config: &Value) -> Value {
    let block = &nested.block;
    match (nested.nesting, config) {
        (Nesting::Single | Nesting::Group, _) => propose(block, prior, config),
        (Nesting::List, Value::List(items)) => {
            let item = |(index, item)| {
                propose(
                    block,
                    prior.items().get(index).unwrap_or(&Value::Null),
                    item,
                )
            };
            Value::List(items.iter().enumerate().map(item).collect())
        }
        (Nesting::Map, Value::Map(entries)) => {
            let entry = |(key, entry): (&String, _)| {
                (key.clone(), propose(block, member(prior, key), entry))
            };
            Value::Map(entries.iter().map(entry).collect())
        }
        (Nesting::Set, Value::Set(items)) => {
            let mut unused: Vec<&Value> = prior.items().iter().collect();
            let item = |item| {
                let found = unused
                    .iter()
                    .position(|old| could_come_from(block, old, item));
                propose(
                    block,
                    found.map_or(&Value::Null, |index| unused.remove(index)),
                    item,
                )
            };
            Value::set(items.iter().map(item))
        }
        _ => config.clone(),
    }
}

/// Whether `prior` differs from `config` only in computed attributes that `config` leaves null.
fn could_come_from(block: &Block, prior: &Value, config: &Value) -> bool {
    if prior.is_null() || config.is_null() {
        return prior == config;
    }
    let attributes_agree = block.attributes.iter().all(|(name, attribute)| {
        let (prior, config) = (member(prior, name), member(config, name));
        match &attribute.nested {
            _ if attribute.presence.is_computed() && config.is_null() => true,
            Some(nested) => all_could_come_from(nested, prior, config),
            None => prior == config,
        }
    });
    let mut blocks = block.blocks.iter();
    attributes_agree
        && blocks.all(|(name, nested)| {
            all_could_come_from(nested, member(prior, name), member(config, name))
        })
}

fn all_could_come_from(nested: &Nested, prior: &Value, config: &Value) -> bool {
    match (nested.nesting, prior, config) {
        (Nesting::Single | Nesting::Group, ..) => could_come_from(&nested.block, prior, config),
        (Nesting::List, Value::List(old), Value::List(new)) if old.len() == new.len() => {
            std::iter::zip(old, new).all(|(old, new)| could_come_from(&nested.block, old, new))
        }
        (Nesting::Map, Value::Map(old), Value::Map(new)) if old.keys().eq(new.keys()) => {
            let mut pairs = std::iter::zip(old.values(), new.values());
            pairs.all(|(old, new)| could_come_from(&nested.block, old, new))
        }
        // The items of an inner set cannot be paired.
        _ => prior == config,
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use tfplugin::Type;

    use super::*;

    fn block(rng: &mut Rng, depth: u8) -> Block {
        let mut block = Block::default();
        let presences = [
            Presence::Optional,
            Presence::OptionalComputed,
            Presence::Computed,
        ];
        for (name, presence) in std::iter::zip(["given", "defaulted", "output"], presences) {
            let attribute = Attribute {
                ty: Type::Number,
                nested: None,
                presence,
                sensitive: false,
                write_only: false,
                deprecated: false,
                description: Default::default(),
            };
            block.attributes.insert(name.into(), attribute);
        }
        // The items of a set inside a set cannot be paired, so a set holds no blocks.
        if let Some(nesting) = rng
            .choice([Nesting::Single, Nesting::List, Nesting::Map, Nesting::Set])
            .filter(|_| depth > 0)
        {
            let inner = self::block(
                rng,
                if nesting == Nesting::Set {
                    0
                } else {
                    depth - 1
                },
            );
            let nested = Nested {
                nesting,
                block: inner,
                min_items: 0,
                max_items: 0,
            };
            block.blocks.insert("inner".into(), nested);
        }
        block
    }

    /// A configuration, and a state that a provider could have made from it.
    fn applied(rng: &mut Rng, block: &Block) -> [Value; 2] {
        let [given, defaulted, output] = [(); 3].map(|()| Value::from(rng.i64(..)));
        let stated = if rng.bool() {
            defaulted.clone()
        } else {
            Value::Null
        };
        let mut objects = [
            [given.clone(), stated, Value::Null],
            [given, defaulted, output],
        ]
        .map(|values| {
            let names = ["given", "defaulted", "output"].map(String::from);
            std::iter::zip(names, values).collect::<BTreeMap<_, _>>()
        });
        for (name, nested) in &block.blocks {
            let pairs: Vec<_> = (0..rng.usize(..4))
                .map(|_| applied(rng, &nested.block))
                .collect();
            for (side, object) in objects.iter_mut().enumerate() {
                let mut items: Vec<_> = pairs.iter().map(|pair| pair[side].clone()).collect();
                let value = match nested.nesting {
                    Nesting::Single | Nesting::Group => items.pop().unwrap_or_default(),
                    Nesting::List => Value::List(items),
                    Nesting::Map => {
                        Value::Map((0..).map(|key: u8| key.to_string()).zip(items).collect())
                    }
                    Nesting::Set => {
                        rng.shuffle(&mut items);
                        Value::Set(items)
                    }
                };
                object.insert(name.clone(), value);
            }
        }
        objects.map(Value::Map)
    }

    #[test]
    fn an_unchanged_configuration_proposes_its_state_and_a_new_one_itself() {
        for seed in 0..500 {
            let mut rng = Rng::with_seed(seed);
            let block = block(&mut rng, 3);
            let [config, state] = applied(&mut rng, &block);
            assert!(propose(&block, &state, &config) == state, "seed {seed}");
            assert!(
                propose(&block, &Value::Null, &config) == config,
                "seed {seed}"
            );

            let [other, _] = applied(&mut rng, &block);
            let proposed = propose(&block, &state, &other);
            assert!(proposed.get("given") == other.get("given"), "seed {seed}");
            assert!(proposed.get("output") == state.get("output"), "seed {seed}");
        }
    }
}
