//! A published kind's fields, from its CRD and its Go types together.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::checkout::{
    ApiPackage, Checkout, Engine, GoField, GoReference, PublishedCrd, PublishedVersion, Reconciler,
    Terraformed,
};
use super::finding::{Finding, Topic};
use super::place::Place;
use crate::glue::descriptor::{Layer, Leaf};
use crate::lower::managed::cel;
use crate::model::schema::{JsonType, Keyword, Schema};
use crate::text::child_path;

/// A CRD that has a Terraform type behind it.
pub struct ManagedKind<'c> {
    pub crd: &'c PublishedCrd,
    /// The newest version.
    pub stored: ApiVersion<'c>,
    /// The others, the oldest first. `None` if the Go types of one are missing.
    pub earlier: Option<Vec<ApiVersion<'c>>>,
    pub reconciler: Option<&'c Reconciler>,
}

pub struct ApiVersion<'c> {
    pub kind: &'c str,
    pub published: &'c PublishedVersion,
    pub package: &'c ApiPackage,
    pub terraformed: &'c Terraformed,
    /// By Terraform name.
    pub fields: ApiFields<'c>,
}

pub type ApiFields<'c> = BTreeMap<String, ApiField<'c>>;

pub struct ApiField<'c> {
    pub go_name: &'c str,
    /// For a secret, without `SecretRef`.
    pub json: &'c str,
    /// The lists, sets and maps of the CRD.
    pub layers: Vec<Layer>,
    pub leaf: Leaf,
    pub is_input: bool,
    pub is_secret: bool,
    /// `initProvider` lacks it, although it has the object around it.
    pub is_identifier: bool,
    pub is_required: bool,
    /// Terraform is never given it.
    pub is_for_go: bool,
    pub is_late_initialized: bool,
    pub reference: Option<ApiReference<'c>>,
    pub description: Option<Arc<str>>,
    pub list_map_keys: Vec<&'c str>,
    pub place: &'c Place,
    pub members: ApiFields<'c>,
}

pub struct ApiReference<'c> {
    /// `None` if only hand-written code resolves it.
    pub markers: Option<&'c GoReference>,
    pub ref_key: &'c str,
    pub selector_key: &'c str,
}

/// The CRDs that have a Terraform type, and the others.
pub fn kinds(checkout: &Checkout) -> (Vec<ManagedKind<'_>>, Vec<&PublishedCrd>) {
    use rayon::prelude::*;
    let packages = checkout.packages.values();
    let packages = packages.flat_map(|it| {
        it.terraformed
            .keys()
            .map(move |kind| ((&it.group, &it.version, kind), it))
    });
    let packages: HashMap<_, _> = packages.collect();
    checkout.crds.par_iter().partition_map(|crd| {
        let package = |own: &PublishedVersion| {
            packages
                .get(&(&crd.id.group, &own.name, &crd.id.kind))
                .copied()
        };
        let mut versions: Vec<_> = crd
            .versions
            .iter()
            .map(|it| version(crd, it, package(it)?))
            .collect();
        let reconciler = |own| {
            checkout
                .reconcilers
                .get(&(package(own)?.folder.clone(), crd.id.kind.clone()))
        };
        match versions.pop().flatten() {
            None => rayon::iter::Either::Right(crd),
            Some(stored) => rayon::iter::Either::Left(ManagedKind {
                crd,
                stored,
                earlier: versions.into_iter().collect(),
                reconciler: crd.versions.iter().find_map(reconciler),
            }),
        }
    })
}

fn version<'c>(
    crd: &'c PublishedCrd,
    published: &'c PublishedVersion,
    package: &'c ApiPackage,
) -> Option<ApiVersion<'c>> {
    let terraformed = package.terraformed.get(&crd.id.kind)?;
    let side = |holder: &str, member: &str, path: &str| {
        let fields = package.structs.get(&format!("{}{holder}", crd.id.kind))?;
        let field = fields.iter().find(|it| it.json == member)?;
        Some((
            &package.structs.get(&field.leaf_type)?[..],
            published.at(path)?,
        ))
    };
    let rules = published.at("spec")?.list_of(Keyword::Validations).iter();
    let walk = Walk {
        package,
        terraformed,
        demanded: rules
            .filter_map(|rule| demanded(cel::expression(rule)))
            .collect(),
    };
    let level = Level {
        inputs: Some(side("Spec", "forProvider", "spec.forProvider")?),
        init: published.at("spec.initProvider"),
        outputs: side("Status", "atProvider", "status.atProvider"),
        path: String::new(),
        go_path: String::new(),
    };
    Some(ApiVersion {
        kind: &crd.id.kind,
        published,
        package,
        terraformed,
        fields: walk.fields(&level),
    })
}

/// The field that one of upjet's rules requires.
fn demanded(rule: &str) -> Option<&str> {
    let (_, rest) = rule.split_once("has(self.forProvider.")?;
    Some(rest.split(')').next()?.trim_matches('_'))
}

struct Walk<'c> {
    package: &'c ApiPackage,
    terraformed: &'c Terraformed,
    demanded: HashSet<&'c str>,
}

type Side<'c> = (&'c [GoField], &'c Schema);

/// One object, in each of the three structs that has it.
struct Level<'c> {
    inputs: Option<Side<'c>>,
    init: Option<&'c Schema>,
    outputs: Option<Side<'c>>,
    path: String,
    go_path: String,
}

impl<'c> Walk<'c> {
    fn fields(&self, level: &Level<'c>) -> ApiFields<'c> {
        let mut found = BTreeMap::<String, [Option<(&'c GoField, &'c Schema)>; 2]>::new();
        let inputs: HashMap<_, _> = level
            .inputs
            .iter()
            .flat_map(|it| it.0)
            .map(|it| (it.go_name.as_str(), it))
            .collect();
        let helpers = inputs.values().filter_map(|it| reference(it, &inputs));
        let helpers: HashSet<_> = helpers
            .flat_map(|it| [it.ref_key, it.selector_key])
            .collect();
        for (index, (fields, object)) in [level.inputs, level.outputs]
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, (*it)?)))
        {
            for field in fields.iter().filter(|it| !helpers.contains(&*it.json)) {
                if let Some(schema) = object.property(&field.json) {
                    found.entry(self.name_of(field, &level.path)).or_default()[index] =
                        Some((field, schema));
                }
            }
        }
        let required = level
            .inputs
            .map(|(_, object)| object.required_names())
            .unwrap_or_default();
        let field = |(name, [input, output]): (String, [Option<(&'c GoField, &'c Schema)>; 2])| {
            let (go, schema) = input.or(output)?;
            let (path, go_path) = (
                child_path(&level.path, &name),
                child_path(&level.go_path, &go.go_name),
            );
            let secret_name = secret_name(go);
            let (layers, leaf) = if secret_name.is_some() {
                secret_shape(schema)
            } else {
                shape(schema)
            };
            let init = level.init.and_then(|it| it.property(&go.json));
            let inner = |side: Option<(&GoField, &'c Schema)>| {
                let (go, schema) = side.filter(|_| leaf.is_object())?;
                Some((
                    &self.package.structs.get(&go.leaf_type)?[..],
                    schema.element(),
                ))
            };
            let keys = schema.list_of(Keyword::ListMapKeys).iter();
            let field = ApiField {
                go_name: &go.go_name,
                json: secret_name.unwrap_or(&go.json),
                is_input: input.is_some(),
                is_secret: secret_name.is_some(),
                // Early releases have no secret and no field with a reference in `initProvider`.
                is_identifier: input.is_some()
                    && level.init.is_some()
                    && init.is_none()
                    && secret_name.is_none()
                    && go.terraform.is_some(),
                is_required: required.contains(&*go.json)
                    || level.path.is_empty() && self.demanded.contains(&*go.json),
                is_for_go: go.terraform.is_none() && secret_name.is_none(),
                is_late_initialized: !self.terraformed.not_late_initialized.contains(&go_path),
                reference: input.and_then(|_| reference(go, &inputs)),
                description: schema.description.clone(),
                list_map_keys: keys.filter_map(|it| it.as_str()).collect(),
                place: &go.place,
                members: self.fields(&Level {
                    inputs: inner(input),
                    init: init.map(Schema::element),
                    outputs: inner(output),
                    path,
                    go_path,
                }),
                layers,
                leaf,
            };
            Some((name, field))
        };
        found.into_iter().filter_map(field).collect()
    }

    /// The Terraform name. A field that has none gets the one that it would have.
    fn name_of(&self, field: &GoField, parent: &str) -> String {
        let secret = || {
            let mut secrets = self
                .terraformed
                .secrets
                .iter()
                .filter(|(_, json)| **json == field.json);
            secrets.find_map(|(path, _)| {
                let (own_parent, name) = path.rsplit_once('.').unwrap_or(("", path));
                (own_parent == parent).then(|| name.into())
            })
        };
        let named = field.terraform.clone().or_else(secret);
        named.unwrap_or_else(|| {
            heck::ToSnakeCase::to_snake_case(secret_name(field).unwrap_or(&field.json))
        })
    }
}

/// The name of the value, if the field is a reference to a Secret that holds it.
fn secret_name(field: &GoField) -> Option<&str> {
    let is_secret = field.terraform.is_none() && field.leaf_type.contains("Secret");
    field.json.strip_suffix("SecretRef").filter(|_| is_secret)
}

fn reference<'c>(
    field: &'c GoField,
    siblings: &HashMap<&str, &'c GoField>,
) -> Option<ApiReference<'c>> {
    let markers = field.reference.as_deref();
    let json = |stated: Option<&String>, endings: &[&str]| {
        let usual = endings
            .iter()
            .map(|ending| format!("{}{ending}", field.go_name));
        let found = stated
            .cloned()
            .into_iter()
            .chain(usual)
            .find_map(|name| siblings.get(name.as_str()).copied());
        found
            .filter(|it| it.terraform.is_none())
            .map(|it| it.json.as_str())
    };
    Some(ApiReference {
        markers,
        ref_key: json(
            markers.and_then(|it| it.ref_field.as_ref()),
            &["Ref", "Refs"],
        )?,
        selector_key: json(
            markers.and_then(|it| it.selector_field.as_ref()),
            &["Selector"],
        )?,
    })
}

fn shape(mut schema: &Schema) -> (Vec<Layer>, Leaf) {
    let mut layers = Vec::new();
    while let Some(inner) = schema.items.as_deref().or(schema.values.as_deref()) {
        layers.push(match schema.items {
            None => Layer::Map,
            Some(_) if schema.get(Keyword::ListType) == "set" => Layer::Set,
            Some(_) => Layer::List,
        });
        schema = inner;
    }
    let leaf = match schema.json_type {
        Some(JsonType::String) => Leaf::String,
        Some(JsonType::Number) => Leaf::Number,
        Some(JsonType::Integer) => Leaf::Integer,
        Some(JsonType::Boolean) => Leaf::Bool,
        Some(JsonType::Object) if !schema.keeps_unknown() => Leaf::Block,
        _ => Leaf::Dynamic,
    };
    (layers, leaf)
}

/// The shape of the value that a Secret reference stands for.
fn secret_shape(reference: &Schema) -> (Vec<Layer>, Leaf) {
    let layers = match (&reference.items, reference.property("key")) {
        (Some(_), _) => vec![Layer::List],
        (None, Some(_)) => Vec::new(),
        (None, None) => vec![Layer::Map],
    };
    (layers, Leaf::String)
}

impl<'c> ManagedKind<'c> {
    /// The version that upjet's controller works on, whichever an object was written in.
    pub fn reconciled(&self) -> &ApiVersion<'c> {
        let is_reconciled = |it: &&ApiVersion| {
            self.reconciler
                .is_some_and(|own| own.package == it.package.folder)
        };
        let mut earlier = self.earlier.iter().flatten();
        earlier.find(is_reconciled).unwrap_or(&self.stored)
    }

    /// A kind without a generated controller is taken to use the command line.
    pub fn engine(&self) -> Engine {
        self.reconciler.map_or(Engine::Cli, |it| it.engine)
    }

    pub fn terraform_type(&self) -> &str {
        &self.stored.terraformed.terraform_type
    }

    pub fn finding(&self, topic: Topic, place: &Place) -> Finding {
        Finding {
            topic,
            about: self.terraform_type().into(),
            kinds: vec![self.crd.id.clone()],
            place: place.clone(),
        }
    }
}

impl<'c> ApiVersion<'c> {
    pub fn field(&self, path: &str) -> Option<&ApiField<'c>> {
        let mut names = path.split('.');
        let first = self.fields.get(names.next()?)?;
        names.try_fold(first, |field, name| field.members.get(name))
    }

    /// Every field at any depth, with its path.
    pub fn all_fields(&self) -> Vec<(String, &ApiField<'c>)> {
        let mut all: Vec<_> = self
            .fields
            .iter()
            .map(|(name, it)| (name.clone(), it))
            .collect();
        let mut next = 0;
        while let Some((path, field)) = all.get(next).cloned() {
            all.extend(
                field
                    .members
                    .iter()
                    .map(|(name, it)| (child_path(&path, name), it)),
            );
            next += 1;
        }
        all
    }

    /// The Terraform path of the field that these JSON or Go names lead to.
    pub fn path_of(&self, names: &[&str]) -> Option<String> {
        let (mut level, mut path) = (&self.fields, String::new());
        for name in names {
            let (own, field) = level
                .iter()
                .find(|(_, it)| it.json == *name || it.go_name == *name)?;
            (level, path) = (&field.members, child_path(&path, own));
        }
        Some(path).filter(|it| !it.is_empty())
    }
}
