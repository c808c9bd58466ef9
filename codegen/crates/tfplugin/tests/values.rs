//! Conversions between values, MessagePack and JSON, and finding binaries.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tfplugin::{
    Attribute, Binary, Block, FindError, JsonForm, Nested, Nesting, Number, Presence, Type, Value,
};

fn block_of(types: Json) -> Block {
    let attribute = |ty: &Json| Attribute {
        ty: Type::from_json(ty).unwrap(),
        nested: None,
        presence: Presence::Optional,
        sensitive: false,
        write_only: false,
        deprecated: false,
        description: Default::default(),
    };
    let members = types.as_object().unwrap().iter();
    Block {
        attributes: members.map(|(k, ty)| (k.clone(), attribute(ty))).collect(),
        ..Block::default()
    }
}

fn random_type(rng: &mut Rng, depth: u8) -> Type {
    let inner = |rng: &mut Rng| random_type(rng, depth - 1);
    match rng.u8(..if depth == 0 { 3 } else { 9 }) {
        0 => Type::Bool,
        1 => Type::Number,
        2 => Type::String,
        3 => Type::Dynamic,
        4 => Type::List(inner(rng).into()),
        5 => Type::Set(inner(rng).into()),
        6 => Type::Map(inner(rng).into()),
        7 => Type::Tuple(vec![inner(rng), inner(rng)]),
        _ => Type::Object([("a".into(), inner(rng)), ("b".into(), inner(rng))].into()),
    }
}

fn random_value(rng: &mut Rng, ty: &Type) -> Value {
    let several = |rng: &mut Rng, ty: &Type| -> Vec<Value> {
        (0..rng.u8(..4)).map(|_| random_value(rng, ty)).collect()
    };
    match ty {
        _ if rng.u8(..8) == 0 => Value::Null,
        Type::Bool => Value::Bool(rng.bool()),
        Type::Number => {
            let digits = rng.i128(..) >> rng.u8(..127);
            Value::Number(Number::parse(&format!("{digits}e{}", rng.i8(-9..3))).unwrap())
        }
        Type::String => Value::String((0..rng.u8(..40)).map(|_| rng.char(..)).collect()),
        Type::Dynamic => {
            let ty = Type::List(random_type(rng, 1).into());
            let value = random_value(rng, &ty);
            Value::Dynamic(ty.into(), value.into())
        }
        Type::List(ty) => Value::List(several(rng, ty)),
        Type::Set(ty) => Value::set(several(rng, ty)),
        Type::Map(ty) => Value::Map(('a'..).map(String::from).zip(several(rng, ty)).collect()),
        Type::Tuple(types) => Value::List(types.iter().map(|ty| random_value(rng, ty)).collect()),
        Type::Object(types) => {
            let members = types.iter();
            Value::Map(
                members
                    .map(|(k, ty)| (k.clone(), random_value(rng, ty)))
                    .collect(),
            )
        }
    }
}

#[test]
fn any_value_survives_msgpack_and_stored_json_and_cut_input_is_an_error() {
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let ty = random_type(&mut rng, 3);
        let block = block_of(json!({ "x": ty.to_json() }));
        let value = Value::Map([("x".into(), random_value(&mut rng, &ty))].into());

        let bytes = block.to_msgpack(&value).unwrap();
        assert_eq!(block.value_from_msgpack(&bytes).unwrap(), value, "{seed}");
        let stored = value.to_json(JsonForm::State);
        let loaded = block.value_from_json(&stored, JsonForm::State).unwrap();
        assert_eq!(block.to_msgpack(&loaded).unwrap(), bytes, "{seed}");
        let cut = &bytes[..rng.usize(..bytes.len())];
        assert!(block.value_from_msgpack(cut).is_err(), "{seed}");
    }
}

#[test]
fn numbers_compare_by_value_and_keep_every_digit() {
    let plain = |text| Number::parse(text).map(|number| number.to_string());
    assert_eq!(Number::parse("1.0e2"), Some(Number::from(100)));
    assert_eq!(Number::parse("-0.0"), Some(Number::from(0)));
    assert_eq!(Number::from_f64(0.1), Number::parse("0.10"));
    assert_eq!(plain("12e-4").unwrap(), "0.0012");
    assert_eq!(
        plain("18446744073709551617").unwrap(),
        "18446744073709551617"
    );
    for odd in ["", ".", "1e", "NaN", "0x1", "1e99999999999", "1_0"] {
        assert_eq!(plain(odd), None, "{odd}");
    }
}

#[test]
fn a_configuration_is_filled_in_and_converted() {
    let mut block = block_of(json!({ "port": "string", "size": "number", "ids": ["set", "bool"] }));
    for (name, nesting) in [
        ("group", Nesting::Group),
        ("list", Nesting::List),
        ("map", Nesting::Map),
        ("set", Nesting::Set),
        ("single", Nesting::Single),
    ] {
        let nested = Nested {
            nesting,
            block: block_of(json!({ "a": "string" })),
            min_items: 0,
            max_items: 0,
        };
        block.blocks.insert(name.into(), nested);
    }
    let given = json!({ "port": 80, "ids": [true, "true"], "set": {} });
    let value = block.value_from_json(&given, JsonForm::Plain).unwrap();
    let expected = json!({
        "port": "80", "size": null, "ids": [true],
        "group": { "a": null }, "list": [], "map": {}, "set": [{ "a": null }], "single": null,
    });
    assert_eq!(value.to_json(JsonForm::Plain), expected);

    let sparse = block.to_msgpack(&Value::Map(BTreeMap::new())).unwrap();
    assert_eq!(block.value_from_msgpack(&sparse), Ok(block.empty_value()));
}

#[test]
fn neither_an_error_nor_debug_shows_a_value() {
    let block = block_of(json!({ "pins": ["list", "number"], "key": "string" }));
    let error = block.value_from_json(&json!({ "pins": [1, "hunter2"] }), JsonForm::Plain);
    assert_eq!(error.unwrap_err().to_string(), "pins[1]: expected a number");
    assert_eq!(format!("{:?}", Value::from("hunter2")), "<string>");
}

#[test]
fn the_newest_release_or_the_exact_version_is_found() {
    let folder = tempfile::tempdir().unwrap();
    for version in ["1.9.0", "1.10.0", "2.0.0-rc1"] {
        let file = format!("terraform-provider-acme_v{version}_x5");
        std::fs::write(folder.path().join(file), "").unwrap();
    }
    let find = |address, version| Binary::find(folder.path(), address, version);
    assert_eq!(find("x/acme", None).unwrap().version.unwrap(), "1.10.0");
    assert_eq!(
        find("acme", Some("1.9.0")).unwrap().version.unwrap(),
        "1.9.0"
    );
    for (constraint, expected) in [
        ("~> 1.9", "1.10.0"),
        ("~> 1.9.0", "1.9.0"),
        (">= 1, != 1.10", "1.9.0"),
    ] {
        assert_eq!(
            find("acme", Some(constraint)).unwrap().version.unwrap(),
            expected
        );
    }
    assert!(matches!(
        find("acme", Some("3.0.0")),
        Err(FindError::NoVersion { .. })
    ));
    assert!(matches!(
        find("x/other", None),
        Err(FindError::NoProvider { .. })
    ));
}
