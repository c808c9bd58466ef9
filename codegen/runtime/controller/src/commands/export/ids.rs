//! Finding the ID by which Terraform can import a resource.
//!
//! The controller reads a resource by its state, so a kind may not know the importer's form of ID.
//! A candidate counts only if importing it gives the very resource that the object has.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Mutex;

use serde_json::Value as Json;
use support::glue::descriptor::{Field, Presence, Variant};
use support::glue::is_zero;

use crate::backend::plugin::{Import, Trial};
use crate::backend::{Fault, LOCATORS, Nature, Resource};
use crate::lock;
use crate::reconcile::Holding;
use crate::state::witnesses;

const SEPARATORS: [char; 5] = ['/', ':', '_', ',', '|'];
const MOST_TRIES: usize = 40;
const MOST_PARTS: usize = 4;

/// The form that last worked for each type. It is tried first.
#[derive(Default)]
pub struct Forms(Mutex<HashMap<&'static str, Form>>);

pub enum Search {
    Found {
        id: String,
        imported: Resource,
    },
    /// Why Terraform cannot import it. The provider's words in it are masked.
    Failed(String),
}

#[derive(Clone, PartialEq)]
enum Form {
    /// The mapping's `idTemplate`, or else the external name.
    OfKind,
    /// Attributes, and what joins them.
    Joined(Vec<&'static str>, char),
    /// The same, with each ARN or path cut to its last part.
    Short(Vec<&'static str>, char),
    /// Another form and `@REGION`, which AWS takes for a resource outside the provider's region.
    InRegion(Box<Form>),
}

impl Forms {
    /// `of_kind` is the import ID that the object's kind gives.
    pub async fn search(
        &self,
        trial: &Trial,
        holding: &Holding,
        of_kind: Option<String>,
    ) -> Result<Search, Fault> {
        let (variant, values) = (holding.session.variant, holding.resource.values.expose());
        let known = lock(&self.0).get(variant.terraform_type.as_str()).cloned();
        let mut forms = VecDeque::from_iter(
            known
                .into_iter()
                .chain([Form::OfKind])
                .chain(singles(variant)),
        );
        let (mut tried, mut first_words, public) =
            (HashSet::new(), None, holding.session.public_part());
        while let Some(form) = forms.pop_front().filter(|_| tried.len() < MOST_TRIES) {
            let id = form.id(values, of_kind.as_deref());
            let id = id.filter(|it| !holding.secrets.is_echoed_in(&it.as_str().into(), &public));
            let Some(id) = id.filter(|it| tried.insert(it.clone())) else {
                continue;
            };
            match trial.import(&id).await {
                Ok(Import::Found(imported))
                    if is_same(variant, imported.values.expose(), values) =>
                {
                    lock(&self.0).insert(&variant.terraform_type, form);
                    return Ok(Search::Found { id, imported });
                }
                Ok(Import::NoImporter) => {
                    return Ok(Search::Failed("its type has no importer".into()));
                }
                Ok(Import::Failed(said)) if first_words.is_none() && !said.is_empty() => {
                    let hinted = hinted_by(&said.replace(&id, ""), variant, values);
                    hinted.into_iter().rev().for_each(|it| forms.push_front(it));
                    first_words = Some(holding.secrets.redact(&said));
                }
                Ok(Import::Found(_) | Import::Failed(_)) => {}
                // Some importers crash on an ID of the wrong form.
                Err(fault) if fault.nature == Nature::Crashed => {}
                Err(fault) => return Err(fault),
            }
            let is_elsewhere = values["region"] != holding.session.config.public["region"];
            if is_elsewhere && !matches!(form, Form::InRegion(_)) {
                forms.push_front(Form::InRegion(form.into()));
            }
        }
        let said = first_words.map(|it| format!(" ({it})")).unwrap_or_default();
        Ok(Search::Failed(format!(
            "no ID was found by which the importer gives it{said}"
        )))
    }
}

impl Form {
    fn id(&self, values: &Json, of_kind: Option<&str>) -> Option<String> {
        let joined = |names: &[&str], separator: &char, part: fn(&str) -> &str| {
            let parts: Option<Vec<_>> = names.iter().map(|it| text_of(&values[it])).collect();
            Some(Vec::from_iter(parts?.iter().map(|it| part(it))).join(&separator.to_string()))
        };
        match self {
            Self::OfKind => of_kind.map(String::from),
            Self::Joined(names, separator) => joined(names, separator, |it| it),
            Self::Short(names, separator) => joined(names, separator, |it| {
                it.rsplit(['/', ':']).next().unwrap_or(it)
            }),
            Self::InRegion(form) => Some(format!(
                "{}@{}",
                form.id(values, of_kind)?,
                values["region"].as_str()?
            )),
        }
    }
}

fn text_of(value: &Json) -> Option<String> {
    match value {
        Json::String(text) => Some(text.clone()).filter(|it| !it.is_empty()),
        Json::Bool(_) | Json::Number(_) => Some(value.to_string()),
        Json::Null | Json::Array(_) | Json::Object(_) => None,
    }
}

fn plain_fields(variant: &'static Variant) -> impl Iterator<Item = &'static Field> {
    variant
        .fields
        .iter()
        .filter(|it| it.secret.is_none() && it.layers.is_empty() && it.leaf.is_scalar())
}

/// The attributes that may be the ID by themselves, the likeliest first.
fn singles(variant: &'static Variant) -> impl Iterator<Item = Form> {
    let names = plain_fields(variant).map(|it| it.terraform_name.as_str());
    let others = names.filter(|it| it.ends_with("_id") || it.ends_with("name"));
    let usual = ["id", "arn", "self_link"]
        .into_iter()
        .filter(move |it| plain_fields(variant).any(|own| own.terraform_name == *it));
    usual.chain(others).map(|it| Form::Joined(vec![it], '/'))
}

/// An importer often names the parts that it wants, as in `expected ROUTETABLEID_DESTINATION`.
fn hinted_by(said: &str, variant: &'static Variant, values: &Json) -> Vec<Form> {
    const SHORTEST_WORD: usize = 4;
    let letters = |text: &str| {
        text.replace(|c: char| !c.is_ascii_alphabetic(), "")
            .to_lowercase()
    };
    let (text, mut mentions) = (letters(said), Vec::new());
    for field in plain_fields(variant).filter(|it| it.presence != Presence::ReadOnly) {
        let name = field.terraform_name.as_str();
        // The whole name, or else as many of its first words as are there.
        let starts = name
            .match_indices('_')
            .map(|(end, _)| &name[..end])
            .chain([name])
            .rev();
        let mut starts = starts.map(letters).filter(|it| it.len() >= SHORTEST_WORD);
        let mention =
            starts.find_map(|it| Some((text.find(&it)?, std::cmp::Reverse(it.len()), name)));
        mentions.extend(mention.filter(|_| text_of(&values[name]).is_some()));
    }
    mentions.sort();
    mentions.dedup_by_key(|(position, ..)| *position);
    let names = Vec::from_iter(mentions.into_iter().map(|(.., name)| name));
    let mut forms = Vec::new();
    for parts in (2..=MOST_PARTS)
        .rev()
        .flat_map(|length| names.windows(length))
    {
        for separator in SEPARATORS.into_iter().filter(|it| said.contains(*it)) {
            forms.extend([
                Form::Joined(parts.into(), separator),
                Form::Short(parts.into(), separator),
            ]);
        }
    }
    forms
}

/// An importer may find a namesake, or make a resource up from the ID, as that of a password does.
fn is_same(variant: &Variant, imported: &Json, own: &Json) -> bool {
    let differs = |name: &str| {
        !is_zero(&imported[name]) && !is_zero(&own[name]) && imported[name] != own[name]
    };
    let names = Vec::from_iter(witnesses(variant, own).map(|(name, _)| name));
    // Some importers leave their own form of the ID in the state.
    let is_vouched_for = names
        .iter()
        .any(|name| *name != "id" && imported[name] == own[name]);
    let secret_outputs = variant
        .fields
        .iter()
        .filter(|it| it.secret.is_some() && it.presence == Presence::ReadOnly);
    let mut telling = (names.iter().copied())
        .filter(|name| *name != "id" || !is_vouched_for)
        .chain(LOCATORS)
        .chain(
            variant
                .fields
                .iter()
                .filter(|it| names.is_empty() && it.presence == Presence::Required)
                .map(|it| it.terraform_name.as_str()),
        )
        .chain(secret_outputs.map(|it| it.terraform_name.as_str()));
    !telling.any(differs)
}
