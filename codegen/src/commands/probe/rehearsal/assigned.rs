//! The lookup of a type whose ID the service assigns.

use super::player::{Player, Take};
use super::reply::Assigned;
use crate::commands::probe::fields::FieldId;
use crate::glue::descriptor::{Lookup, Search};
use crate::tfplugin::{Presence, Type};

/// An assigned ID mostly means that each create makes another. The exceptions are services that
/// answer a taken name with what has it. Their IDs are addresses that hold the name, or else their
/// create is written as a change to what has the name.
pub fn lookup(player: &mut Player, take: &Take, sort: Assigned) -> Lookup {
    let surveyed = player.surveyed;
    let Some(write) = take.first_write().filter(|it| !it.has_retry_token()) else {
        return Lookup::Needless;
    };
    let mut inputs = take.cast.inputs.iter();
    let name = inputs.find(|input| input.mark.is_some() && surveyed.is_own_name(input.id));
    let (name, id) = match (name, sort) {
        (Some(name), Assigned::Address(attribute)) if surveyed.is_immutable(name.id) => {
            (name, attribute)
        }
        (Some(name), _) if write.overwrites() || write.path.ends_with(&name.text) => (name, "id"),
        (None, _) if write.overwrites() => return Lookup::Unchecked,
        _ => return Lookup::Needless,
    };
    search(player, take, name.id, id).map_or(Lookup::Unchecked, Lookup::BySearch)
}

/// A data source of the type's own name is the provider's way from a name to an ID.
fn search(player: &mut Player, take: &Take, name: FieldId, id: &str) -> Option<Search> {
    let surveyed = player.surveyed;
    let source = surveyed.schema.data_source(surveyed.name)?;
    let block = &source.schema.block;
    let mut arguments = Vec::new();
    for (argument, attribute) in &block.attributes {
        let is_text = attribute.presence.is_input() && attribute.ty == Type::String;
        let is_required = attribute.presence == Presence::Required;
        let locates = |own| own == name || surveyed.is_immutable(own) || surveyed.is_locator(own);
        let own = surveyed.fields.find([argument.as_str()]);
        match own.filter(|own| is_text && (is_required || locates(*own))) {
            Some(own) => arguments.push(own),
            None if is_required => return None,
            None => {}
        }
    }
    let id = [id, "id"]
        .into_iter()
        .find(|it| block.attributes.contains_key(*it))?;
    if !arguments.contains(&name) || block.blocks.values().any(|nested| nested.min_items > 0) {
        return None;
    }
    // Some wait for minutes for what they do not find, and would hold up every create.
    let look = player.search(&take.cast, source, arguments.iter().copied());
    let names = arguments.iter().map(|id| &surveyed.fields[*id].name);
    (!look.has_waited && !look.requests.is_empty()).then(|| Search {
        data_source: surveyed.name.into(),
        arguments: names.map(|name| (name.clone(), name.clone())).collect(),
        id: id.into(),
    })
}
