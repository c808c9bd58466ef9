//! The arguments of a configuration whose kind another provider published.

use std::collections::hash_map::{Entry, HashMap};

use serde_json::{Value as Json, json};
use support::glue::JsonMap;
use support::glue::descriptor::{Argument, Field, Layer, Origin, Published};

use super::configuration::ConfigError;
use super::credentials::Selector;
use crate::values::is_set;

/// The arguments that the spec states, and those that were read from elsewhere, under the names
/// `configuration` and `credentials`. `fields` are the provider's arguments.
pub async fn gather(
    published: &Published,
    fields: &[Field],
    selector: Selector<'_>,
) -> Result<Json, ConfigError> {
    let (address, spec, source) = (selector.address, selector.spec, selector.source());
    let is_unread = |(path, default): &(&String, &Json)| {
        at(spec, path)
            .is_some_and(|value| value != *default && (*value != false || !default.is_null()))
    };
    if let Some((path, _)) = published.unread.iter().find(is_unread) {
        return Err(ConfigError::Invalid(format!(
            "{address}: spec.{path} is not supported by this provider; remove it"
        )));
    }
    let Some(arguments) = published.sources.get(source) else {
        let served = Vec::from_iter(published.sources.keys().map(String::as_str)).join(", ");
        return Err(selector.invalid(&format!(
            "has the source {source}, and this provider serves only these for its kind: [{served}]"
        )));
    };
    let (mut values, mut secret_names) = (json!({}), Vec::new());
    let mut texts = Texts::default();
    for argument in arguments {
        let read = texts.value(argument, selector).await?.filter(is_set);
        if read.is_some() && !matches!(argument.origin, Some(Origin::Spec(_))) {
            secret_names.extend(argument.path.split('.').next());
        }
        if let Some(value) = read.or_else(|| argument.default.clone()) {
            put(&mut values, &argument.path, value);
        }
    }
    let (credentials, configuration): (JsonMap, JsonMap) = shaped(fields, values)
        .into_iter()
        .partition(|(name, _)| secret_names.contains(&name.as_str()));
    Ok(json!({ "format": 1, "configuration": configuration, "credentials": credentials }))
}

/// What has been read so far, since many arguments come from one text.
#[derive(Default)]
struct Texts<'a>(HashMap<Option<&'a str>, Vec<u8>>);

impl<'a> Texts<'a> {
    async fn value(
        &mut self,
        argument: &'a Argument,
        selector: Selector<'_>,
    ) -> Result<Option<Json>, ConfigError> {
        let as_text = |bytes: &[u8]| match std::str::from_utf8(bytes) {
            Ok(text) => Ok(Some(Json::from(text))),
            Err(_) => Err(selector.invalid("must be UTF-8 text")),
        };
        let named = argument.secret_ref.as_deref();
        if named.is_some_and(|path| at(selector.spec, path).is_none()) {
            return Ok(None);
        }
        match &argument.origin {
            None => Ok(None),
            Some(Origin::Spec(path)) => Ok(at(selector.spec, path).cloned()),
            Some(Origin::File(path)) => as_text(&selector.file(path).await?),
            Some(Origin::SecretKey(key)) => {
                let entry = selector
                    .secret_entry(reference(selector, named), key)
                    .await?;
                entry.map_or(Ok(None), |bytes| as_text(&bytes))
            }
            Some(Origin::Whole) => as_text(self.text(named, selector).await?),
            Some(Origin::Key(path)) => {
                let all: JsonMap = serde_json::from_slice(self.text(named, selector).await?)
                    .map_err(|_| selector.invalid("must hold a JSON object"))?;
                Ok(all
                    .get(path)
                    .cloned()
                    .or_else(|| at(&all.into(), path).cloned()))
            }
        }
    }

    async fn text(
        &mut self,
        named: Option<&'a str>,
        selector: Selector<'_>,
    ) -> Result<&[u8], ConfigError> {
        Ok(match self.0.entry(named) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(match named {
                Some(_) => selector.secret_text(reference(selector, named)).await?,
                None => selector.text().await?.unwrap_or_default(),
            }),
        })
    }
}

fn reference<'s>(selector: Selector<'s>, named: Option<&str>) -> &'s Json {
    at(selector.spec, named.unwrap_or("credentials.secretRef")).unwrap_or(&Json::Null)
}

/// What is set at a dotted path, which passes through the first item of a list.
fn at<'v>(root: &'v Json, path: &str) -> Option<&'v Json> {
    let step = |level: &'v Json, name| level.get(0).unwrap_or(level).get(name);
    path.split('.').try_fold(root, step).filter(|it| is_set(it))
}

fn put(root: &mut Json, path: &str, value: Json) {
    let mut slot = root;
    for name in path.split('.') {
        if !slot.is_object() {
            *slot = json!({});
        }
        slot = &mut slot[name];
    }
    *slot = value;
}

/// The members that the provider has, in its shape: a lone object stands for a list of one, and a
/// name may be in camel case.
fn shaped(fields: &[Field], object: Json) -> JsonMap {
    let Json::Object(members) = object else {
        return JsonMap::new();
    };
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let member = |(name, value): (String, Json)| {
        let mut own = fields.iter().filter(|it| it.in_terraform());
        let field = own.find(|it| plain(&it.terraform_name) == plain(&name))?;
        let inner = |item: Json| match item.is_object() && field.leaf.is_object() {
            true => shaped(&field.fields, item).into(),
            false => item,
        };
        let value = match (value, field.layers.first()) {
            (Json::Array(items), _) => items.into_iter().map(inner).collect(),
            (value, Some(Layer::Map)) => value,
            (value, Some(_)) => json!([inner(value)]),
            (value, None) => inner(value),
        };
        Some((field.terraform_name.clone(), value))
    };
    members.into_iter().filter_map(member).collect()
}
