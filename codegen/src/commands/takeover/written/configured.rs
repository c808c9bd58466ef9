//! Following the code that configures each resource: the provider's default options, and then the
//! resource's own configurators.

use std::collections::{BTreeMap, BTreeSet};

use super::connection::{self, ConnectionKey};
use super::hooks::{self, Hook, Initializer, RESOURCE, longest_list};
use super::naming::{self, Rule};
use crate::commands::takeover::api::ManagedKind;
use crate::commands::takeover::checkout::Engine;
use crate::commands::takeover::finding::{Finding, Topic};
use crate::commands::takeover::go::{OutsideCall, Reader, Term, Value};
use crate::commands::takeover::place::Place;
use crate::glue::descriptor::Scope;

pub const ADD_CONFIGURATOR: [&str; 2] = ["AddResourceConfigurator", "SetResourceConfigurator"];
const DEFAULT_OPTIONS: &str = "WithDefaultResourceOptions";
const UPJET_CONFIG: &str = "github.com/crossplane/upjet/pkg/config";
/// The options of `NewProvider` whose whole effect shows in the generated files.
const HARMLESS_OPTIONS: [&str; 16] = [
    DEFAULT_OPTIONS,
    "WithBasePackages",
    "WithExampleManifestConfiguration",
    "WithFeaturesPackage",
    "WithIncludeList",
    "WithMainTemplate",
    "WithNoForkIncludeList",
    "WithReferenceInjectors",
    "WithRootGroup",
    "WithSchemaTraversers",
    "WithShortName",
    "WithSkipList",
    "WithTerraformPluginFrameworkIncludeList",
    "WithTerraformPluginFrameworkProvider",
    "WithTerraformPluginSDKIncludeList",
    "WithTerraformProvider",
];

/// The functions that configure resources.
#[derive(Default)]
pub struct Configuration<'p> {
    /// For each `NewProvider`: its root group if it states one, and its default options.
    providers: Vec<(Option<String>, Vec<Value<'p>>)>,
    /// By Terraform type, and by where each was added.
    configurators: BTreeMap<String, BTreeMap<&'p Place, Value<'p>>>,
    /// Each scope has configurators of its own, in a folder of that name.
    is_split_by_scope: bool,
    pub findings: Vec<Finding>,
}

/// What the code does with one resource.
pub struct Configured {
    /// `None` if no code was seen to give it one.
    pub rule: Option<Rule>,
    pub default_rule: Rule,
    pub connection_keys: Vec<ConnectionKey>,
    pub initializers: Vec<(Initializer, Place)>,
    pub hooks: Vec<Hook>,
}

impl<'p> Configuration<'p> {
    pub fn find(reader: &mut Reader<'p>) -> Self {
        let mut found = Self::default();
        let is_start = |(name, _): &(String, Place)| {
            name == "NewProvider" || ADD_CONFIGURATOR.contains(&&**name)
        };
        for file in reader
            .program
            .own_files()
            .filter(|it| it.mentions.iter().any(is_start))
        {
            for (_, function) in &file.functions {
                reader.call(&Reader::function(file, function), &[]);
                found.note(&std::mem::take(&mut reader.outside_calls));
            }
        }
        let places = || found.configurators.values().flat_map(BTreeMap::keys);
        let scopes: BTreeSet<_> = places().filter_map(|it| scope_of(it)).collect();
        found.is_split_by_scope = scopes.len() == 2;
        reader.assignments.clear();
        found
    }

    fn note(&mut self, calls: &[OutsideCall<'p>]) {
        let (mut root, mut options) = (None, Vec::new());
        for call in calls {
            match (
                call.callee.outside_name().unwrap_or_default(),
                &call.arguments[..],
            ) {
                (name, [Value::Text(terraform_type), configurator])
                    if ADD_CONFIGURATOR.contains(&name) =>
                {
                    let own = self
                        .configurators
                        .entry(terraform_type.to_string())
                        .or_default();
                    own.insert(call.place, configurator.clone());
                }
                (_, _) if !call.callee.is_upjets() => {}
                ("WithRootGroup", [group]) => root = group.text().map(String::from),
                (DEFAULT_OPTIONS, given) => options = given.iter().flat_map(longest_list).collect(),
                ("NewProvider", given) => {
                    self.providers
                        .push((root.take(), std::mem::take(&mut options)));
                    let given = given.iter().flat_map(longest_list);
                    let names = given.filter_map(|option| match option.term()? {
                        Term::Call(callee, _) => callee.outside_name().map(String::from),
                        _ => None,
                    });
                    for name in names
                        .filter(|it| it.starts_with("With") && !HARMLESS_OPTIONS.contains(&&**it))
                    {
                        self.findings
                            .push(Finding::of_provider(Topic::Option { name }, call.place));
                    }
                }
                _ => {}
            }
        }
    }

    /// The places at which a configurator was added for a type that could be told.
    pub fn added_at(&self) -> BTreeSet<&'p Place> {
        self.configurators
            .values()
            .flat_map(BTreeMap::keys)
            .copied()
            .collect()
    }

    /// Follows every configurator once, so that those of unpublished types do not count as strays.
    pub fn follow_all(&self, reader: &mut Reader<'p>) {
        for configurator in self.configurators.values().flat_map(BTreeMap::values) {
            reader.call(unconverted(configurator), &[]);
        }
        reader.stand_ins.clear();
        reader.outside_calls.clear();
    }

    pub fn of(&self, reader: &mut Reader<'p>, kind: &ManagedKind) -> Configured {
        let (terraform_type, scope) = (kind.terraform_type(), kind.crd.scope);
        let resource = reader.stand_in(Value::Symbol(RESOURCE));
        reader.set(&resource, "Name", terraform_type.into());
        if kind.engine() != Engine::Framework {
            reader.set(&resource, "TerraformPluginFrameworkResource", Value::Nil);
        }
        let default_rule = reader.imported(UPJET_CONFIG, "NameAsIdentifier");
        reader.set(&resource, "ExternalName", default_rule.clone());
        let given = [Value::Object(resource.clone())];

        let is_for_scope =
            |place: &Place| !self.is_split_by_scope || scope_of(place).is_none_or(|it| it == scope);
        let own = self.configurators.get(terraform_type).into_iter().flatten();
        let own = own
            .filter(|(place, _)| is_for_scope(place))
            .map(|(_, it)| (it, false));
        let defaults = self.default_options(&kind.crd.id.group).iter();
        let defaults = defaults.map(|it| (it, true));
        let (mut seen, mut writes_so_far) = (hooks::Seen::default(), 0);
        for (function, is_default) in defaults.chain(own) {
            let function = unconverted(function);
            let mut outcomes = function.outcomes().into_iter();
            if outcomes.any(|it| matches!(it, Value::Closure(_))) {
                reader.call(function, &given);
            } else {
                seen.foreign(function, is_default);
            }
            seen.note(reader, &resource, writes_so_far, is_default);
            writes_so_far = resource.writes().len();
        }

        let named_at = seen.named_at.clone();
        let rule = reader.member(&given[0], &"ExternalName".into());
        seen.note_rule(reader, &rule);
        let details = reader.member(
            &reader.member(&given[0], &"Sensitive".into()),
            &"AdditionalConnectionDetailsFn".into(),
        );
        let configured = Configured {
            rule: named_at.map(|place| naming::rule(reader, &rule, Some(place))),
            default_rule: naming::rule(reader, &default_rule, None),
            connection_keys: seen
                .details_at
                .map(|place| connection::keys(reader, &details, &place))
                .unwrap_or_default(),
            initializers: seen.initializers,
            hooks: seen.hooks,
        };
        reader.stand_ins.clear();
        reader.outside_calls.clear();
        configured
    }

    /// Those of the provider whose root group this group is in. One that states none has the rest.
    fn default_options(&self, group: &str) -> &[Value<'p>] {
        let fit = |(root, _): &&(Option<String>, _)| match root {
            Some(root) if group.ends_with(root.as_str()) => 2 + root.len(),
            Some(_) => 0,
            None => 1,
        };
        self.providers
            .iter()
            .max_by_key(fit)
            .map_or(&[], |(_, options)| options)
    }
}

/// The scope that the outermost folder of that name stands for.
fn scope_of(place: &Place) -> Option<Scope> {
    place.file.split('/').find_map(|folder| match folder {
        "cluster" => Some(Scope::Cluster),
        "namespaced" => Some(Scope::Namespaced),
        _ => None,
    })
}

/// A function without the conversion to a named type around it.
fn unconverted<'v, 'p>(function: &'v Value<'p>) -> &'v Value<'p> {
    match function.term() {
        Some(Term::Call(callee, arguments)) if callee.is_upjets() && arguments.len() == 1 => {
            &arguments[0]
        }
        _ => function,
    }
}
