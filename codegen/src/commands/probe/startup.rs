//! The made-up configuration that a probed provider is given.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use wildmatch::WildMatch;

use crate::commands::plugin::Isolation;
use crate::commands::spelling::placeholder;
use crate::glue::template::PROVIDER_PREFIX;
use crate::guess::own_name::LOCATORS;
use crate::load::provider::ProviderFile;
use crate::tfplugin::{Block, JsonForm, Presence, Type, Value, ValueError};

const FAKE: &str = "probe-fake";
const CREDENTIALS: [&str; 6] = [
    "api_key",
    "api_token",
    "auth",
    "password",
    "token",
    "username",
];
/// Their default is often a server on `localhost`, which no proxy setting would keep us from.
const ADDRESSES: [&str; 10] = [
    "address",
    "api_url",
    "base_url",
    "endpoint",
    "host",
    "hostname",
    "server",
    "server_url",
    "uri",
    "url",
];

/// What a provider needs in order to start. A string may hold `{{listener}}` and `{{port}}`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Startup {
    pub configuration: Map<String, Json>,
    pub environment: BTreeMap<String, String>,
    /// A second valid value for a setting that resources can override.
    pub alternatives: BTreeMap<String, String>,
    pub rehearsal: RehearsalSettings,
    /// The settings that are only guessed credentials.
    #[serde(skip)]
    optional: Vec<String>,
    #[serde(skip)]
    is_built_in: bool,
}

/// What a rehearsal needs on top, so that the provider talks to the listener in plain HTTP.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RehearsalSettings {
    /// A name may have a `*`.
    configuration: Map<String, Json>,
    environment: BTreeMap<String, String>,
    /// The reply to each request that holds the key. These are the provider's questions about
    /// itself, which are no part of any create.
    pub replies: BTreeMap<String, String>,
    /// Texts that differ from one account to the next, each with the template that stands for it.
    context: BTreeMap<String, String>,
}

impl From<&ProviderFile> for Startup {
    fn from(file: &ProviderFile) -> Self {
        let mut startup = Self::default();
        if let Some(settings) = &file.probe {
            for (name, value) in &settings.configuration.0 {
                startup
                    .configuration
                    .insert(name.value.clone(), value.clone());
            }
            for (name, value) in &settings.environment.0 {
                startup
                    .environment
                    .insert(name.value.clone(), value.clone());
            }
        }
        startup
    }
}

impl Startup {
    /// These settings, over those that are known for `provider`, over guesses from its own `block`.
    pub fn completed(&self, provider: &str, block: &Block) -> Self {
        let mut known: BTreeMap<String, Self> =
            serde_yaml::from_str(include_str!("startup.yaml")).unwrap_or_default();
        let is_built_in = known.contains_key(provider);
        let mut whole = known.remove(provider).unwrap_or_default();
        whole.is_built_in = is_built_in;
        whole.configuration.retain(|name, _| {
            block.attributes.contains_key(name) || block.blocks.contains_key(name)
        });
        for (name, value) in credentials(block) {
            if !whole.configuration.contains_key(&name) && !self.configuration.contains_key(&name) {
                whole.optional.push(name.clone());
                whole.configuration.insert(name, value);
            }
        }
        for (name, value) in guesses(block) {
            whole.configuration.entry(name).or_insert(value);
        }
        whole.configuration.extend(self.configuration.clone());
        whole.environment.extend(self.environment.clone());
        whole
    }

    /// These settings, with the rehearsal's over them.
    pub fn for_rehearsal(&self, block: &Block) -> Self {
        let mut whole = self.clone();
        for (glob, value) in &self.rehearsal.configuration {
            let glob = WildMatch::new(glob);
            for name in block.attributes.keys().filter(|name| glob.matches(name)) {
                whole.configuration.insert(name.clone(), value.clone());
            }
        }
        // A provider of several services may have an address and a token for each.
        let texts = block
            .attributes
            .iter()
            .filter(|(_, it)| it.ty == Type::String);
        for (name, _) in
            texts.filter(|(name, _)| !self.is_built_in && !self.configuration.contains_key(*name))
        {
            let value = match name.rsplit_once('_') {
                Some((_, "url")) => "http://{{listener}}",
                Some((_, "token")) => FAKE,
                _ => continue,
            };
            whole.configuration.insert(name.clone(), value.into());
            whole.optional.push(name.clone());
        }
        whole.environment.extend(self.rehearsal.environment.clone());
        whole
    }

    /// The texts that an ID may have from this configuration, each with the template for it.
    pub fn context(&self) -> Vec<(String, String)> {
        let setting = |name: &str| {
            let value = self.configuration.get(name)?.as_str();
            // An empty text would be found at every place in an ID.
            let value = value.filter(|it| !it.is_empty())?;
            Some((
                value.into(),
                placeholder(&format!("{PROVIDER_PREFIX}{name}")),
            ))
        };
        let settings = LOCATORS.into_iter().filter_map(setting);
        let mut context: Vec<_> = settings.chain(self.rehearsal.context.clone()).collect();
        // A zone starts with its region.
        context.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        context
    }

    /// The configurations to try in turn. A provider that checks a token at once, and so fails,
    /// may still start without one.
    pub fn attempts(&self, block: &Block, isolation: &Isolation) -> Result<Vec<Value>, ValueError> {
        let mut anonymous = self.clone();
        let is_required = |name: &String| {
            block
                .attributes
                .get(name)
                .is_some_and(|it| it.presence == Presence::Required)
        };
        anonymous
            .configuration
            .retain(|name, _| !self.optional.contains(name) || is_required(name));
        let mut attempts = vec![
            self.value(block, isolation)?,
            anonymous.value(block, isolation)?,
        ];
        attempts.dedup();
        Ok(attempts)
    }

    fn value(&self, block: &Block, isolation: &Isolation) -> Result<Value, ValueError> {
        let text = isolation.expand(&json!(self.configuration).to_string());
        let expanded = serde_json::from_str(&text).unwrap_or_default();
        block.value_from_json(&expanded, JsonForm::Plain)
    }

    /// Two valid values for a resource's own `name`, if that overrides a setting.
    pub fn pair(&self, name: &str) -> Option<[Value; 2]> {
        let configured = self.configuration.get(name)?.as_str()?;
        Some([configured, self.alternatives.get(name)?].map(Value::from))
    }

    /// Whether `text` shows something that only this configuration could have put there.
    pub fn shows_in(&self, text: &str) -> bool {
        text.contains(FAKE) || text.contains("127.0.0.1") || self.removed_from(text) != text
    }

    /// `text` without the values of the settings that resources can override.
    pub fn removed_from(&self, text: &str) -> String {
        let overridable = self.alternatives.keys();
        let settings = overridable.filter_map(|name| self.configuration.get(name)?.as_str());
        let mut settings: Vec<&str> = settings.collect();
        // A zone starts with its region.
        settings.sort_by_key(|it| std::cmp::Reverse(it.len()));
        settings
            .into_iter()
            .fold(text.into(), |text, it| text.replace(it, ""))
    }
}

fn guesses(block: &Block) -> Map<String, Json> {
    let mut guesses = Map::new();
    let has_port = block.attributes.contains_key("port");
    for (name, attribute) in &block.attributes {
        let is_address = ADDRESSES.contains(&name.as_str());
        let is_required = attribute.presence == Presence::Required;
        let guess = match attribute.ty {
            Type::String | Type::Number if name == "port" => "{{port}}",
            Type::String if is_address && has_port => "127.0.0.1",
            Type::String if is_address => "http://{{listener}}",
            Type::String if is_required => FAKE,
            Type::Number if is_required => "1",
            Type::Bool if is_required => "false",
            _ => continue,
        };
        guesses.insert(name.clone(), guess.into());
    }
    for (name, nested) in &block.blocks {
        if nested.min_items > 0 {
            guesses.insert(name.clone(), self::guesses(&nested.block).into());
        }
    }
    guesses
}

/// A token, or else a user and a password: providers often refuse to be given both.
fn credentials(block: &Block) -> Map<String, Json> {
    let is_text = |name: &&str| {
        block
            .attributes
            .get(*name)
            .is_some_and(|it| it.ty == Type::String)
    };
    let offered = CREDENTIALS.into_iter().filter(is_text);
    let (login, tokens): (Vec<&str>, Vec<&str>) =
        offered.partition(|name| matches!(*name, "username" | "password"));
    let chosen = tokens.last().map_or(login, |token| vec![token]);
    let fake = |name: &str| (name.into(), FAKE.into());
    chosen.into_iter().map(fake).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_settings_are_well_formed() {
        serde_yaml::from_str::<BTreeMap<String, Startup>>(include_str!("startup.yaml")).unwrap();
    }

    #[test]
    fn an_empty_setting_is_not_looked_for_in_ids() {
        let settings = "configuration: {database: '', location: north}";
        let startup: Startup = serde_yaml::from_str(settings).unwrap();
        let expected = ("north".to_owned(), "{{provider.location}}".to_owned());
        assert_eq!(startup.context(), [expected]);
    }
}
