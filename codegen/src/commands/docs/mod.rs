//! Descriptions from a provider's pages on the Terraform registry.
//!
//! [`page`] splits a page into sections of entries, and [`placing`] finds each entry's field.

mod page;
mod placing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostics::Report;
use crate::load::descriptions::Descriptions;
use crate::load::terraform::{ProviderSchema, is_data_source};
use crate::load::text;
use page::Page;

/// Where the pages of resources are: from a checkout's top, and from its folder of docs.
const FOLDERS: [&str; 5] = [
    "website/docs/r",
    "docs/resources",
    "docs/r",
    "r",
    "resources",
];
const MAX_PAGE_BYTES: u64 = 16 << 20;

/// Adds what the docs say of the schema's resources, and gives the number of those that have a page.
///
/// A field that the schema describes is left to it, unless it has an entry already.
pub fn describe(
    docs: &Path,
    schema: &ProviderSchema,
    descriptions: &mut Descriptions,
    report: &mut Report,
) -> Option<usize> {
    let read = |file: PathBuf, report: &mut Report| {
        let page = Page::parse(&text::read_or_report(&file, MAX_PAGE_BYTES, report)?);
        let name = type_of(&file, &page, schema)?;
        Some((name, placing::texts(&page, schema.resources.get(name)?)))
    };
    let files = pages(docs, report)?;
    let found: BTreeMap<_, _> = report.par_map(files, read).into_iter().flatten().collect();
    if found.is_empty() && !schema.resources.keys().all(|it| is_data_source(it)) {
        report
            .failure(format!(
                "{} has no page for any of these resources of {}",
                docs.display(),
                schema.address
            ))
            .help("name a checkout of that provider, or its folder of docs");
        return None;
    }
    for (name, texts) in &found {
        let (resource, own) = (
            &schema.resources[*name],
            descriptions.resources.entry((*name).into()).or_default(),
        );
        for (path, text) in texts {
            let in_schema = resource
                .attribute(path)
                .map_or(&resource.description, |it| &it.description);
            if in_schema.is_none() || own.contains_key(path) {
                own.insert(path.clone(), text.as_str().into());
            }
        }
    }
    descriptions.resources.retain(|_, own| !own.is_empty());
    Some(found.len())
}

fn pages(docs: &Path, report: &mut Report) -> Option<Vec<PathBuf>> {
    let folder = FOLDERS
        .iter()
        .map(|it| docs.join(it))
        .find(|it| it.is_dir())
        .unwrap_or(docs.into());
    let list = || {
        folder
            .read_dir()?
            .map(|entry| Ok(entry?.path()))
            .collect::<std::io::Result<Vec<_>>>()
    };
    let mut files = list()
        .map_err(|error| report.failure(format!("cannot read {}: {error}", folder.display())))
        .ok()?;
    files.retain(|it| it.is_file() && text::has_extension(it, &["md", "markdown", "mdx"]));
    files.sort();
    Some(files)
}

/// By the file's name, which usually lacks the provider's, or else by the page's title.
fn type_of<'s>(file: &Path, page: &Page, schema: &'s ProviderSchema) -> Option<&'s str> {
    let stem = file.file_name()?.to_str()?.split('.').next()?;
    let prefix = schema.names.first()?.split('_').next()?;
    let mut candidates = [format!("{prefix}_{stem}"), stem.into()]
        .into_iter()
        .chain(page.title_words.clone());
    candidates.find_map(|name| Some(schema.names[schema.names.binary_search(&name).ok()?].as_str()))
}
