//! The rules on single fields, each with its origin.
//!
//! An entry's `fields` beat the provider's, which beat the facts, key by key.

use std::collections::BTreeMap;

use serde_json::{Number, Value};

use super::ResourceSpec;
use crate::diagnostics::{Span, Spanned};
use crate::facts::{self, FieldFacts};
use crate::glue::descriptor::{Relation, RelationRule};
use crate::load::Provider;
use crate::load::mapping::Text;
use crate::load::overrides::{FactKey, FieldKey, FieldOverride, ScalarType};
use crate::model::RuleOrigin;

/// A value that was asked for, and who asked.
#[derive(Clone)]
pub struct Rule<T> {
    pub value: T,
    pub origin: RuleOrigin,
}

/// A rule that narrows the values of a field.
#[derive(Clone)]
pub enum Constraint {
    Integer,
    Format(String),
    Pattern(String),
    Minimum(Number),
    Maximum(Number),
    MinLength(u32),
    MaxLength(u32),
    MinItems(u32),
    MaxItems(u32),
    Enum(Vec<Value>),
    ListMapKeys(Vec<Text>),
}

impl Constraint {
    pub fn key(&self) -> FieldKey {
        match self {
            Self::Integer => FieldKey::Type,
            Self::Format(_) => FieldKey::Format,
            Self::Pattern(_) => FieldKey::Pattern,
            Self::Minimum(_) => FieldKey::Minimum,
            Self::Maximum(_) => FieldKey::Maximum,
            Self::MinLength(_) => FieldKey::MinLength,
            Self::MaxLength(_) => FieldKey::MaxLength,
            Self::MinItems(_) => FieldKey::MinItems,
            Self::MaxItems(_) => FieldKey::MaxItems,
            Self::Enum(_) => FieldKey::Enum,
            Self::ListMapKeys(_) => FieldKey::ListMapKeys,
        }
    }
}

/// Everything that is asked of one field.
#[derive(Clone, Default)]
pub struct FieldRules {
    /// Where the entry and the provider's `fields` name the path.
    pub in_entry: Option<Span>,
    pub in_provider: Option<Span>,
    /// The keys that the entry states. Each must have its effect.
    pub stated: Vec<Spanned<FieldKey>>,
    pub required: Option<Rule<bool>>,
    pub read_only: Option<Rule<bool>>,
    pub sensitive: Option<Rule<bool>>,
    pub identifier: Option<Rule<bool>>,
    pub singleton: Option<Rule<bool>>,
    pub item_limits: Option<Rule<bool>>,
    pub scalar: Option<Rule<ScalarType>>,
    pub opaque: Option<Rule<bool>>,
    pub immutable: Option<Rule<bool>>,
    pub late_initialize: Option<Rule<bool>>,
    pub removed: Option<Rule<Value>>,
    pub unsupported: Option<Rule<Value>>,
    pub alias_of: Option<Rule<String>>,
    pub generates: Option<Rule<String>>,
    pub crossplane_tags: Option<Rule<bool>>,
    pub moved_from: Option<Rule<String>>,
    pub rename: Option<Rule<String>>,
    pub description: Option<Rule<String>>,
    pub default: Option<Rule<Value>>,
    /// In the order of [`FieldKey`], so that `enum` comes after the rules that its values must meet.
    pub constraints: BTreeMap<FieldKey, Rule<Constraint>>,
    /// What the provider picks when the field is unset. It is documented, and never sent.
    pub provider_default: Option<Value>,
    /// A string that the provider takes, for the example.
    pub example: Option<String>,
    ignores_relations: bool,
}

/// Fills in a spec's field rules and relations.
pub fn gather(resource: &mut ResourceSpec, provider: &Provider, own: &[(Text, FieldOverride)]) {
    let facts = provider.facts.as_ref();
    let facts = facts.and_then(|facts| facts.resources.get(resource.terraform_type.as_str()));
    let fields = &mut resource.fields;
    for (path, facts) in facts.iter().flat_map(|facts| &facts.fields) {
        fields.insert(path.clone(), FieldRules::learned(facts));
    }
    for (path, keys) in &provider.file.fields.0 {
        let rules = fields.entry(path.value.clone()).or_default();
        rules.in_provider = Some(path.span.clone());
        rules.override_with(keys, RuleOrigin::Provider);
    }
    for (path, keys) in own {
        let rules = fields.entry(path.value.clone()).or_default();
        rules.in_entry = Some(path.span.clone());
        rules.stated = rules.override_with(keys, RuleOrigin::Entry);
    }
    let is_turned_off = |path: String| {
        fields
            .get(&path)
            .is_some_and(|rules| rules.ignores_relations)
    };
    let relations = facts
        .iter()
        .flat_map(|facts| &facts.relations)
        .map(relation);
    resource.relations = relations
        .filter(|relation| !relation.paths().any(is_turned_off))
        .collect();
    resource.has_facts = facts.is_some();
    if !resource.strictness.facts {
        resource.forget_facts();
    }
    if resource.replace {
        // The CRD must admit the changes that the provider carries out by replacing.
        resource
            .fields
            .values_mut()
            .for_each(|rules| rules.forget(FactKey::Immutable));
    }
}

impl ResourceSpec {
    /// Drops the facts that narrow a CRD, for one that is too large or whose `admission` asks for that.
    pub fn forget_facts(&mut self) {
        for rules in self.fields.values_mut() {
            rules.forget(FactKey::All);
        }
        for relation in &mut self.relations {
            relation.confirmed = false;
        }
    }

    /// Each path that has one kind of rule, with the rule.
    pub fn rules<T: 'static>(
        &self,
        pick: fn(&FieldRules) -> &Option<Rule<T>>,
    ) -> impl Iterator<Item = (&str, &Rule<T>)> {
        self.fields
            .iter()
            .filter_map(move |(path, rules)| Some((path.as_str(), pick(rules).as_ref()?)))
    }
}

fn relation(fact: &facts::LearnedRelation) -> Relation {
    Relation {
        within: fact.within.clone(),
        rule: match fact.rule {
            facts::LearnedRule::AtLeastOne => RelationRule::AtLeastOne,
            facts::LearnedRule::ExactlyOne => RelationRule::ExactlyOne,
            facts::LearnedRule::Conflict => RelationRule::Conflict,
            facts::LearnedRule::Requires => RelationRule::Requires,
        },
        fields: fact.fields.clone(),
        confirmed: true,
    }
}

impl FieldRules {
    fn learned(facts: &FieldFacts) -> Self {
        fn rule<T>(value: T) -> Rule<T> {
            Rule {
                value,
                origin: RuleOrigin::Learned,
            }
        }
        let FieldFacts {
            default,
            allowed,
            example,
            immutable,
            local_file: _, // only guides `init`
            max_length,
            maximum,
            min_length,
            minimum,
            pattern,
            number_type,
        } = facts.clone();
        let constraints = [
            number_type.map(|_| Constraint::Integer),
            pattern.map(Constraint::Pattern),
            minimum.map(Constraint::Minimum),
            maximum.map(Constraint::Maximum),
            min_length.map(Constraint::MinLength),
            max_length.map(Constraint::MaxLength),
            allowed.map(Constraint::Enum),
        ];
        Self {
            immutable: immutable.then(|| rule(true)),
            constraints: constraints
                .into_iter()
                .flatten()
                .map(|own| (own.key(), rule(own)))
                .collect(),
            provider_default: default,
            example,
            ..Self::default()
        }
    }

    /// Takes each key that is stated in place of what was there, and lists those keys.
    fn override_with(
        &mut self,
        keys: &FieldOverride,
        origin: fn(Span) -> RuleOrigin,
    ) -> Vec<Spanned<FieldKey>> {
        let FieldOverride {
            span: _,
            required,
            read_only,
            sensitive,
            identifier,
            singleton,
            item_limits,
            scalar,
            opaque,
            immutable,
            late_initialize,
            removed,
            unsupported,
            alias_of,
            generates,
            crossplane_tags,
            moved_from,
            rename,
            description,
            default,
            allowed,
            pattern,
            format,
            minimum,
            maximum,
            min_length,
            max_length,
            min_items,
            max_items,
            list_map_keys,
            ignore_facts,
        } = keys;
        for key in ignore_facts {
            self.forget(*key);
        }
        if scalar.is_some() {
            self.forget(FactKey::Type);
        }
        let mut taker = KeyTaker {
            origin,
            stated: Vec::new(),
        };
        taker.rule(FieldKey::Required, required, &mut self.required);
        taker.rule(FieldKey::ReadOnly, read_only, &mut self.read_only);
        taker.rule(FieldKey::Sensitive, sensitive, &mut self.sensitive);
        taker.rule(FieldKey::Identifier, identifier, &mut self.identifier);
        taker.rule(FieldKey::Singleton, singleton, &mut self.singleton);
        taker.rule(FieldKey::ItemLimits, item_limits, &mut self.item_limits);
        taker.rule(FieldKey::Type, scalar, &mut self.scalar);
        taker.rule(FieldKey::Opaque, opaque, &mut self.opaque);
        taker.rule(FieldKey::Immutable, immutable, &mut self.immutable);
        taker.rule(
            FieldKey::LateInitialize,
            late_initialize,
            &mut self.late_initialize,
        );
        taker.rule(FieldKey::Removed, removed, &mut self.removed);
        taker.rule(FieldKey::Unsupported, unsupported, &mut self.unsupported);
        taker.rule(FieldKey::AliasOf, alias_of, &mut self.alias_of);
        taker.rule(FieldKey::Generates, generates, &mut self.generates);
        taker.rule(
            FieldKey::CrossplaneTags,
            crossplane_tags,
            &mut self.crossplane_tags,
        );
        taker.rule(FieldKey::MovedFrom, moved_from, &mut self.moved_from);
        taker.rule(FieldKey::Rename, rename, &mut self.rename);
        taker.rule(FieldKey::Description, description, &mut self.description);
        taker.rule(FieldKey::Default, default, &mut self.default);
        let all = &mut self.constraints;
        taker.constraint(Constraint::Enum, allowed, all);
        taker.constraint(Constraint::Pattern, pattern, all);
        taker.constraint(Constraint::Format, format, all);
        taker.constraint(Constraint::Minimum, minimum, all);
        taker.constraint(Constraint::Maximum, maximum, all);
        taker.constraint(Constraint::MinLength, min_length, all);
        taker.constraint(Constraint::MaxLength, max_length, all);
        taker.constraint(Constraint::MinItems, min_items, all);
        taker.constraint(Constraint::MaxItems, max_items, all);
        taker.constraint(Constraint::ListMapKeys, list_map_keys, all);
        taker.stated
    }

    /// Drops one kind of fact, or all. What a mapping states stays.
    fn forget(&mut self, fact: FactKey) {
        let covers = |key: FactKey| fact == FactKey::All || fact == key;
        self.constraints
            .retain(|key, rule| !rule.origin.is_learned() || !key.as_fact().is_some_and(covers));
        self.immutable
            .take_if(|rule| rule.origin.is_learned() && covers(FactKey::Immutable));
        self.provider_default.take_if(|_| covers(FactKey::Default));
        self.ignores_relations |= covers(FactKey::Relations);
    }
}

/// Takes the keys of one `fields` entry.
struct KeyTaker {
    origin: fn(Span) -> RuleOrigin,
    stated: Vec<Spanned<FieldKey>>,
}

impl KeyTaker {
    fn rule<T: Clone>(
        &mut self,
        key: FieldKey,
        given: &Option<Spanned<T>>,
        slot: &mut Option<Rule<T>>,
    ) {
        if let Some(given) = given {
            *slot = Some(self.take(key, given.value.clone(), &given.span));
        }
    }

    fn constraint<T: Clone>(
        &mut self,
        make: fn(T) -> Constraint,
        given: &Option<Spanned<T>>,
        all: &mut BTreeMap<FieldKey, Rule<Constraint>>,
    ) {
        if let Some(given) = given {
            let constraint = make(given.value.clone());
            all.insert(
                constraint.key(),
                self.take(constraint.key(), constraint, &given.span),
            );
        }
    }

    fn take<T>(&mut self, key: FieldKey, value: T, span: &Span) -> Rule<T> {
        self.stated.push(Spanned::new(key, span));
        Rule {
            value,
            origin: (self.origin)(span.clone()),
        }
    }
}
