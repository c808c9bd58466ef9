//! Looking for a resource. `None` is an answer, so whatever cannot tell is an error.

use serde_json::Value as Json;
use support::glue::descriptor::{Field, IdLookup, Lookup, Reading, Search};
use support::glue::template::DATA_PREFIX;
use support::glue::{JsonMap, at_terraform_path};
use tfplugin::{Diagnostic, Error, Instance, JsonForm, Presence, Severity, Step, Value};

use super::call::Engine;
use super::paths::copy_at;
use super::stored::fill_blocks;
use super::{query, wording};
use crate::backend::interface::Clue;
use crate::backend::resource::{LOCATORS, StoredState};

type Found = Result<Option<Instance>, Error>;

pub async fn look(engine: &Engine, clue: Clue<'_>) -> Found {
    match clue {
        Clue::State(stored) => refresh(engine, stored).await,
        Clue::Query(desired) => Ok(Some(made_of(query::answer(engine, desired).await?))),
        Clue::Rebuilt(values) => read(engine, &made_of(engine.value(values)?)).await,
        Clue::Id { id, arguments } => by_id(engine, &with_data(engine, id).await?, arguments).await,
        Clue::Remembered { id, values } => {
            let (whole, mut values) = (with_data(engine, id).await?, values.clone());
            if values["id"] == id {
                values["id"] = whole.as_str().into();
            }
            remembered(engine, &whole, &values).await
        }
        Clue::Aim { id, planned } => match (&engine.variant.identity.lookup, id) {
            (Lookup::ById(lookup), Some(id)) => {
                let id = with_data(engine, id).await?;
                unless_absent(lookup, at_aim(engine, lookup, &id, planned).await)
            }
            (Lookup::BySearch(search), _) => by_search(engine, search, planned).await,
            (Lookup::ById(_) | Lookup::Needless | Lookup::Unchecked, _) => Ok(None),
        },
    }
}

async fn refresh(engine: &Engine, stored: &StoredState) -> Found {
    let mut known = engine.load(stored).await?;
    if engine.variant.hints.unreadable {
        return Ok(Some(known));
    }
    let mut now = read(engine, &known).await;
    // A stale identity would fail every read, and the provider can find it again.
    if matches!(&now, Err(Error::Refused(said)) if wording::objects_to_the_identity(said))
        && known.identity.take().is_some()
    {
        now = read(engine, &known).await;
    }
    let Some(mut now) = now? else {
        return Ok(None);
    };
    keep_unreadable(
        &engine.variant.fields,
        &mut now.state,
        &known.state,
        &mut Vec::new(),
    );
    // The same sets in another order are no reason to write.
    if now.state == known.state {
        now.state = known.state;
    }
    now.identity = now.identity.or(known.identity);
    Ok(Some(now))
}

async fn read(engine: &Engine, known: &Instance) -> Found {
    let call = engine.process.provider.read(engine.resource(), known);
    let mut now = engine.ask("read", call).await?;
    let has_id = |state: &Value| Some(!state.get("id")?.as_str()?.is_empty());
    // Some providers say "gone" as the old SDK did, by emptying the ID.
    let lost_id = has_id(&known.state) == Some(true) && has_id(&now.state) == Some(false);
    if now.state.is_null() || lost_id {
        return Ok(None);
    }
    fill_blocks(engine.block(), &mut now.state);
    Ok(Some(now))
}

async fn at_aim(engine: &Engine, lookup: &IdLookup, id: &str, planned: &Json) -> Found {
    if engine.variant.hints.unreadable {
        return Ok(None);
    }
    match lookup.read {
        Reading::PlannedState => by_key(engine, lookup, id, planned).await,
        Reading::Import if engine.variant.identity.skip_import => {
            read(engine, &stub(engine, id, planned)?).await
        }
        Reading::Import => by_id(engine, id, planned).await,
    }
}

/// The ID with what its `data.TYPE.ATTRIBUTE` placeholders read, such as the account.
async fn with_data(engine: &Engine, id: &str) -> Result<String, Error> {
    let mut id = id.to_owned();
    for name in engine.variant.identity.data_reads() {
        let placeholder = format!("{{{{{name}}}}}");
        let read = name
            .strip_prefix(DATA_PREFIX)
            .and_then(|it| it.split_once('.'));
        if let Some((source, attribute)) = read.filter(|_| id.contains(&placeholder)) {
            let found = ask_data_source(engine, source, JsonMap::new()).await?;
            let text = found.get(attribute).and_then(Value::as_str);
            id = id.replace(&placeholder, text.ok_or_else(cannot_be_looked_up)?);
        }
    }
    Ok(id)
}

/// Reads a state that holds only the ID and the key, so that all else in it is the service's.
async fn by_key(engine: &Engine, lookup: &IdLookup, id: &str, planned: &Json) -> Found {
    let key: Vec<&str> = lookup.key.iter().map(String::as_str).collect();
    let bare = read(engine, &stub(engine, id, &only(planned, &key))?).await?;
    // A membership reads as present on any user, with those of its groups that the user is in.
    let is_emptied = |state: &Value, name: &str| {
        planned[name].as_array().is_some_and(|it| !it.is_empty())
            && matches!(state.get(name), Some(Value::List(left) | Value::Set(left)) if left.is_empty())
    };
    let bare = bare.filter(|it| !key.iter().any(|name| is_emptied(&it.state, name)));
    let attributes = planned.as_object().into_iter().flatten();
    let flags = Vec::from_iter(
        attributes
            .filter(|(_, it)| **it == true)
            .map(|(name, _)| name.as_str()),
    );
    let Some(bare) = bare
        .as_ref()
        .filter(|_| lookup.setting.is_some() && !flags.is_empty())
    else {
        return Ok(bare);
    };
    // A flag such as `exclusive` decides how much a read shows, and how much a create overwrites.
    let flagged = stub(engine, id, &only(planned, &[&key[..], &flags].concat()))?;
    let mut found = read(engine, &flagged).await?;
    for flag in flags {
        let path = [Step::Attribute(flag.into())];
        found
            .iter_mut()
            .for_each(|it| copy_at(&mut it.state, &bare.state, &path));
    }
    Ok(found)
}

/// Some providers fail on a resource that is missing, where most say that it is gone. Terraform
/// never looks before a create, so without this such a type could not be created at all.
fn unless_absent(lookup: &IdLookup, found: Found) -> Found {
    let has_own_words = |said: &Diagnostic| {
        let mut words = lookup.absence.iter();
        words.any(|words| said.to_string().contains(words))
    };
    match found {
        Err(Error::Refused(said))
            if wording::says_it_is_absent(&said) || said.iter().all(has_own_words) =>
        {
            Ok(None)
        }
        found => found,
    }
}

async fn by_id(engine: &Engine, id: &str, arguments: &Json) -> Found {
    let is_absent = match import(engine, id, arguments).await {
        Ok(Imported::State(imported)) => return read(engine, &imported).await,
        Ok(Imported::Nothing) => return Ok(None),
        Ok(Imported::NoImporter) => false,
        Err(Error::Refused(said)) if wording::says_it_is_absent(&said) => true,
        Err(error) => return Err(error),
    };
    // An importer's words alone do not prove absence, so a read has to agree.
    let made_up = stub(engine, id, arguments)?;
    match read(engine, &made_up).await {
        Err(Error::Refused(said)) if is_absent && wording::says_it_is_absent(&said) => Ok(None),
        // A provider that hands the state back as it is has looked nowhere.
        Ok(Some(found)) if found.state == made_up.state && is_absent => Ok(None),
        Ok(Some(found)) if found.state == made_up.state => Err(cannot_be_looked_up()),
        found => found,
    }
}

/// The resource was made from `values`, so they stand in for what cannot be read back.
async fn remembered(engine: &Engine, id: &str, values: &Json) -> Found {
    let identity = &engine.variant.identity;
    let mut known = made_of(engine.value(values)?);
    let has_own_id = known.state.get("id").is_some_and(|it| !it.is_null());
    if !has_own_id {
        match import(engine, id, values).await {
            Ok(Imported::State(imported)) => known = completed(imported, known.state),
            Ok(Imported::NoImporter) => _ = engine.set(&mut known.state, "id", &id.into()),
            Ok(Imported::Nothing) => return Ok(None),
            Err(Error::Refused(said)) if wording::says_it_is_absent(&said) => {
                return by_id(engine, id, values).await;
            }
            Err(error) => return Err(error),
        }
    }
    match read(engine, &known).await {
        // A read may need an output that only the importer can work out.
        Ok(None) | Err(Error::Refused(_)) if has_own_id && !identity.skip_import => {
            by_id(engine, id, values).await
        }
        found => found,
    }
}

async fn by_search(engine: &Engine, search: &Search, planned: &Json) -> Found {
    let argument = |(name, path): (&String, &String)| {
        Some((name.clone(), at_terraform_path(planned, path)?.clone()))
    };
    let mut arguments: JsonMap = search.arguments.iter().filter_map(argument).collect();
    arguments.retain(|_, value| !value.is_null());
    // Without a name the provider makes one up, and the search would find any resource at all.
    if arguments
        .keys()
        .all(|name| LOCATORS.contains(&name.as_str()))
    {
        return Ok(None);
    }
    let found = match ask_data_source(engine, &search.data_source, arguments).await {
        Err(Error::Refused(said)) if wording::says_it_is_absent(&said) => return Ok(None),
        found => found?,
    };
    match found.get(&search.id).and_then(Value::as_str) {
        None | Some("") => Ok(None),
        Some(id) => match by_id(engine, id, planned).await {
            // The provider itself gave this ID, so a read takes it even if the importer does not.
            Err(Error::Refused(_)) => read(engine, &stub(engine, id, planned)?).await,
            found => found,
        },
    }
}

async fn ask_data_source(engine: &Engine, name: &str, arguments: JsonMap) -> Result<Value, Error> {
    let schema = &engine.process.schemas.provider;
    let source = schema.data_source(name).ok_or_else(cannot_be_looked_up)?;
    let block = &source.schema.block;
    let config = block.value_from_json(&arguments.into(), JsonForm::Plain)?;
    let call = engine.process.provider.read_data(source, &config);
    engine.ask("search", call).await
}

enum Imported {
    /// Only a read shows that it exists.
    State(Instance),
    Nothing,
    NoImporter,
}

async fn import(engine: &Engine, id: &str, arguments: &Json) -> Result<Imported, Error> {
    if engine.variant.identity.skip_import {
        return Ok(Imported::NoImporter);
    }
    let call = engine.process.provider.import(engine.resource(), id);
    match engine.ask("import", call).await {
        Ok(Some(imported)) if !imported.state.is_null() => {
            Ok(Imported::State(relocated(engine, imported, arguments)))
        }
        Ok(_) => Ok(Imported::Nothing),
        Err(Error::Refused(said)) if wording::says_it_has_no_importer(&said) => {
            Ok(Imported::NoImporter)
        }
        Err(error) => Err(error),
    }
}

/// An importer takes the provider's default for an attribute such as the region.
fn relocated(engine: &Engine, mut imported: Instance, arguments: &Json) -> Instance {
    for name in LOCATORS {
        if arguments[name].is_string() && engine.set(&mut imported.state, name, &arguments[name]) {
            imported.identity = None;
        }
    }
    imported
}

/// The state that the resource would have if it had these values, less its secrets.
fn stub(engine: &Engine, id: &str, values: &Json) -> Result<Instance, Error> {
    let mut attributes = values.as_object().cloned().unwrap_or_default();
    // A secret must show as a change later, unless the read cannot do without it.
    let is_hidden = |it: &tfplugin::Attribute| {
        it.write_only || it.sensitive && it.presence != Presence::Required
    };
    attributes.retain(|name, _| !engine.block().attributes.get(name).is_some_and(is_hidden));
    let mut state = engine.value(&attributes.into())?;
    engine.set(&mut state, "id", &id.into());
    Ok(made_of(state))
}

fn made_of(state: Value) -> Instance {
    Instance {
        state,
        ..Instance::default()
    }
}

/// An imported state, with our values for what it lacks. An importer's defaults are only guesses.
fn completed(mut imported: Instance, known: Value) -> Instance {
    if let (Value::Map(attributes), Value::Map(known)) = (&mut imported.state, known) {
        attributes.extend(known.into_iter().filter(|(_, value)| !value.is_null()));
    }
    imported
}

/// The parts of a value at these dotted paths, which may pass through lists.
fn only(value: &Json, paths: &[&str]) -> Json {
    match value {
        Json::Array(items) => items.iter().map(|item| only(item, paths)).collect(),
        Json::Object(members) => {
            let part = |(name, member): (&String, &Json)| {
                let below = |path: &&'_ str| {
                    path.strip_prefix(name.as_str())?
                        .strip_prefix('.')
                        .map(String::from)
                };
                let inner: Vec<String> = paths.iter().filter_map(below).collect();
                let inner: Vec<&str> = inner.iter().map(String::as_str).collect();
                match paths.contains(&name.as_str()) {
                    true => Some((name.clone(), member.clone())),
                    false => (!inner.is_empty()).then(|| (name.clone(), only(member, &inner))),
                }
            };
            Json::Object(members.iter().filter_map(part).collect())
        }
        _ => Json::Null,
    }
}

fn cannot_be_looked_up() -> Error {
    Error::Refused(vec![Diagnostic {
        severity: Severity::Error,
        summary: "this type of resource cannot be looked up by its name, so it may well exist"
            .into(),
        detail: String::new(),
        path: Default::default(),
    }])
}

/// Puts back what the provider cannot read, so that an edit to it shows as a change.
fn keep_unreadable(fields: &[Field], now: &mut Value, known: &Value, at: &mut Vec<Step>) {
    for field in fields
        .iter()
        .filter(|it| it.unreadable || it.is_single() && it.leaf.is_object())
    {
        let depth = at.len();
        at.push(Step::Attribute(field.terraform_name.clone()));
        if field.unreadable {
            copy_at(now, known, at);
        } else {
            at.extend(field.layers.iter().map(|_| Step::Index(0)));
            keep_unreadable(&field.fields, now, known, at);
        }
        at.truncate(depth);
    }
}
