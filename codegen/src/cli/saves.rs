//! The files that a command saves, and what it then says of them.

use std::path::PathBuf;

use super::console::{Console, Outcome, count};
use crate::commands::plugin::LoadedPlugin;
use crate::commands::snapshot;
use crate::facts::Facts;
use crate::{load, sync};

/// Files that are written only once all of a command's work has succeeded.
#[derive(Default)]
pub struct Saves {
    files: Vec<(PathBuf, Content)>,
    summaries: Vec<String>,
}

enum Content {
    Text(String),
    CopyOf(PathBuf),
}

impl Saves {
    pub fn add(&mut self, path: PathBuf, text: String) {
        self.files.push((path, Content::Text(text)));
    }

    pub fn add_copy(&mut self, path: PathBuf, original: PathBuf) {
        self.files.push((path, Content::CopyOf(original)));
    }

    pub fn add_schema(&mut self, path: PathBuf, text: String, plugin: &LoadedPlugin) {
        self.say(format!(
            "Saved the schema of {} to {}.",
            plugin.label(),
            path.display()
        ));
        self.add(path, text);
    }

    pub fn add_facts(&mut self, path: PathBuf, mut facts: Facts, plugin: &LoadedPlugin) {
        if let Ok(earlier) = load::facts::parse_file(&path) {
            facts.keep_rehearsed(earlier);
        }
        let types = count(facts.resources.len(), "resource type");
        self.say(format!(
            "Saved the facts of {types} of {} to {}.",
            plugin.label(),
            path.display()
        ));
        self.add(path, facts.to_text());
    }

    pub fn say(&mut self, summary: String) {
        self.summaries.push(summary);
    }

    pub fn finish(self, console: &mut Console) -> Outcome {
        console.checkpoint()?;
        for (path, content) in self.files {
            let bytes = match content {
                Content::Text(text) => snapshot::encode(&text, &path),
                Content::CopyOf(original) => std::fs::read(original),
            };
            bytes
                .and_then(|bytes| sync::write_file(&path, &bytes))
                .or_else(|error| console.fail(format!("cannot write {error}")))?;
        }
        self.summaries.iter().for_each(|line| console.say(line));
        Ok(())
    }
}
