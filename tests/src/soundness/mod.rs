//! The provider judges its facts: what a learned rule refuses, it must refuse too.
//!
//! This shares only the protocol client with the probe. It sends one field at a time, with seeded
//! values that the probe never tried.

mod values;

use std::fmt;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tfplugin::{
    Binary, Block, Diagnostic, Environment, Error, JsonForm, Launch, Nested, Nesting, Provider,
    Resource, Type,
};

#[derive(Default)]
pub struct Tally {
    pub rules: usize,
    pub refused: usize,
    /// Another error, or a crash, kept the provider from judging the value.
    pub unjudged: usize,
    pub accepted: Vec<String>,
}

/// Tries up to `tries` refused values for each field's rules, and a breach of each relation.
pub fn check(provider: &str, facts: &Json, seed: u64, tries: usize) -> Tally {
    let binary = Binary::find(Path::new(&crate::tofu::plugin_dir()), provider, None).unwrap();
    let mut launch = Launch::new(binary, Environment::Empty);
    let isolation = crate::tofu::isolation().into_iter();
    launch.variables = isolation
        .map(|(name, it)| (name.into(), it.into()))
        .collect();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    runtime.unwrap().block_on(async {
        let provider = Provider::start(&launch).await.unwrap();
        let schema = provider.schema().await.unwrap();
        let mut judge = Judge {
            provider,
            launch,
            rng: Rng::with_seed(seed),
            tally: Tally::default(),
        };
        for (name, learned) in facts.as_object().unwrap() {
            let resource = schema.resource(name).unwrap();
            for (path, rules) in learned["fields"].as_object().into_iter().flatten() {
                let values = values::refused_by(rules, &mut judge.rng, tries);
                judge.field(resource, learned, path, values).await;
            }
            for relation in learned["relations"].as_array().into_iter().flatten() {
                judge.relation(resource, learned, relation).await;
            }
        }
        judge.provider.kill().await;
        judge.tally
    })
}

struct Judge {
    provider: Provider,
    launch: Launch,
    rng: Rng,
    tally: Tally,
}

impl Judge {
    /// A value is refused if it draws an error that the same configuration does not draw without it.
    async fn field(
        &mut self,
        resource: Resource<'_>,
        learned: &Json,
        path: &str,
        values: Vec<Json>,
    ) {
        if values.is_empty() {
            return;
        }
        self.tally.rules += 1;
        let with = |value: Json| {
            let mut config = json!({});
            for needed in needed_around(learned, path) {
                set(
                    &mut config,
                    &resource.schema.block,
                    &needed,
                    valid_value(learned, &needed),
                );
            }
            set(&mut config, &resource.schema.block, path, Some(value));
            config
        };
        let before = self
            .errors(resource, &with(Json::Null))
            .await
            .unwrap_or_default();
        let is_hidden = before.iter().any(|error| {
            let place = error.path.attributes().collect::<Vec<_>>().join(".");
            path.starts_with(&format!("{place}."))
                && (is_relation(error) || !error.summary.starts_with("Missing"))
        });
        for value in values {
            match self.errors(resource, &with(value.clone())).await {
                Some(errors)
                    if errors
                        .iter()
                        .any(|it| !before.contains(it) && !is_relation(it)) =>
                {
                    self.tally.refused += 1;
                }
                Some(errors) if !is_hidden && errors.iter().all(|it| before.contains(it)) => {
                    let shown: String = value.to_string().chars().take(80).collect();
                    self.tally
                        .accepted
                        .push(format!("{} {path}: {shown}", resource.name));
                }
                _ => self.tally.unjudged += 1,
            }
        }
    }

    async fn relation(&mut self, resource: Resource<'_>, learned: &Json, relation: &Json) {
        self.tally.rules += 1;
        let within = relation["within"].as_str().unwrap_or_default();
        let fields = relation["fields"].as_array().unwrap().iter();
        let mut fields: Vec<&str> = fields.map(|it| it.as_str().unwrap()).collect();
        let rule = relation["rule"].as_str().unwrap();
        if rule == "exactlyOne" {
            self.rng.shuffle(&mut fields);
        }
        let breaches: &[&[&str]] = match rule {
            "atLeastOne" => &[&[]],
            "exactlyOne" => &[&[], &fields[..2]],
            "conflict" => &[&fields],
            _ => &[&fields[..1]],
        };
        for breach in breaches {
            let (mut config, block) = (json!({}), &resource.schema.block);
            if !within.is_empty() {
                set(&mut config, block, within, None);
            }
            for path in breach.iter().map(|it| member(relation, it)) {
                set(&mut config, block, &path, valid_value(learned, &path));
            }
            let names_member = |error: &Diagnostic| {
                let mut names = fields.iter().map(|it| it.rsplit('.').next().unwrap());
                is_relation(error) && names.any(|name| error.to_string().contains(name))
            };
            match self.errors(resource, &config).await {
                Some(errors) if errors.iter().any(names_member) => self.tally.refused += 1,
                Some(errors) if !errors.iter().any(is_relation) => {
                    self.tally
                        .accepted
                        .push(format!("{} {relation}: {config}", resource.name));
                }
                _ => self.tally.unjudged += 1,
            }
        }
    }

    async fn errors(&mut self, resource: Resource<'_>, config: &Json) -> Option<Vec<Diagnostic>> {
        let config = resource
            .schema
            .block
            .value_from_json(config, JsonForm::Plain);
        match self.provider.validate(resource, &config.unwrap()).await {
            Ok(_) => Some(Vec::new()),
            Err(Error::Refused(errors)) => Some(errors),
            Err(_) => {
                self.provider = Provider::start(&self.launch).await.unwrap();
                self.provider.schema().await.unwrap();
                None
            }
        }
    }
}

/// What the blocks around a field require. Without it the provider does not look inside them.
fn needed_around(learned: &Json, path: &str) -> Vec<String> {
    let relations = learned["relations"].as_array().into_iter().flatten();
    let requires = relations.filter(|it| it["rule"] == "requires");
    let pairs =
        requires.map(|it| [0, 1].map(|index| member(it, it["fields"][index].as_str().unwrap())));
    let around = pairs.filter(|[block, _]| path.starts_with(&format!("{block}.")));
    around.map(|[_, needed]| needed).collect()
}

/// The whole path of one of a relation's fields.
fn member(relation: &Json, field: &str) -> String {
    match relation["within"].as_str() {
        Some(within) => format!("{within}.{field}"),
        None => field.into(),
    }
}

/// The framework checks a relation only once the values are valid.
fn valid_value(learned: &Json, path: &str) -> Option<Json> {
    let rules = &learned["fields"][path];
    let member = rules["enum"].as_array().and_then(|it| it.last());
    member.or(rules.get("example")).cloned()
}

fn is_relation(error: &Diagnostic) -> bool {
    let words = [
        "be specified",
        "conflicts with",
        "one (and only one)",
        "be configured",
    ];
    let text = error.to_string();
    words.iter().any(|it| text.contains(it))
}

/// Sets the field at `path` to `leaf`, or else to anything, in one item of each collection.
fn set(object: &mut Json, block: &Block, path: &str, leaf: Option<Json>) {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    match block.blocks.get(name) {
        Some(nested) => set_in_block(&mut object[name], nested, rest, leaf),
        None => set_typed(&mut object[name], &block.attributes[name].ty, rest, leaf),
    }
}

fn set_in_block(place: &mut Json, nested: &Nested, path: &str, leaf: Option<Json>) {
    let item = match nested.nesting {
        Nesting::Single | Nesting::Group => place,
        Nesting::Map => &mut place["key"],
        Nesting::List | Nesting::Set => first_item(place),
    };
    if item.is_null() {
        *item = json!({});
    }
    if !path.is_empty() {
        set(item, &nested.block, path, leaf);
    }
}

fn set_typed(place: &mut Json, ty: &Type, path: &str, leaf: Option<Json>) {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    match ty {
        _ if path.is_empty() && leaf == Some(Json::Null) => {}
        Type::List(element) | Type::Set(element) => {
            set_typed(first_item(place), element, path, leaf)
        }
        Type::Map(element) => set_typed(&mut place["key"], element, path, leaf),
        Type::Object(_) if path.is_empty() => *place = json!({}),
        Type::Object(members) => set_typed(&mut place[name], &members[name], rest, leaf),
        Type::Bool => *place = json!(true),
        _ => *place = leaf.unwrap_or(json!("7")),
    }
}

fn first_item(place: &mut Json) -> &mut Json {
    if place.is_null() {
        *place = json!([null]);
    }
    &mut place[0]
}

impl Tally {
    /// Prints the counts, and fails on any accepted value, or if most were not judged.
    #[track_caller]
    pub fn assert_sound(&self, provider: &str) {
        println!("{provider}: {self}");
        assert!(self.accepted.is_empty(), "{}", self.accepted.join("\n"));
        assert!(self.refused > 4 * self.unjudged);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{} fields and relations; of the values that they refuse, the provider refused {}, \
             accepted {} and did not judge {}",
            self.rules,
            self.refused,
            self.accepted.len(),
            self.unjudged
        )
    }
}
