//! `--docs`, for `init` and `schema`: a folder's descriptions, from the provider's registry pages.

use std::path::Path;

use super::console::{Console, Outcome, Stopped, count};
use super::providers;
use super::saves::Saves;
use crate::commands::docs;
use crate::load::descriptions::{self, Descriptions};
use crate::load::provider::ProviderFile;
use crate::load::terraform::ProviderSchema;

/// The folder's descriptions with those of the docs, which are saved. `schema` has the types to describe.
pub fn add(
    docs: &Path,
    folder: &Path,
    file: &ProviderFile,
    schema: &ProviderSchema,
    saves: &mut Saves,
    console: &mut Console,
) -> Outcome<Descriptions> {
    let mut all = Descriptions::default();
    let path = match &file.descriptions {
        Some(name) => {
            let path = folder.join(&name.value);
            if path.exists() {
                all = descriptions::read(folder, name, &mut console.report).ok_or(Stopped)?;
            }
            path
        }
        None => providers::name_new_file("descriptions", folder, file, saves, console)?,
    };
    let pages = docs::describe(docs, schema, &mut all, &mut console.report).ok_or(Stopped)?;
    saves.say(format!(
        "Found the pages of {pages} of {}, and saved their descriptions to {}.",
        count(schema.resources.len(), "resource type"),
        path.display()
    ));
    saves.add(path, all.to_text());
    Ok(all)
}
