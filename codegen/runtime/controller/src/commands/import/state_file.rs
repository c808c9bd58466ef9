//! Reading a Terraform state of version 4. It holds secrets, so no error quotes it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value as Json;
use serde_json::error::Category;

use crate::backend::StoredIdentity;
use crate::commands::notes::{Notes, Weight};
use crate::commands::text_files;

/// In mebibytes.
const LARGEST_FILE: u64 = 512;
const HOW_TO_GET_ONE: &str = "save what `tofu state pull` or `terraform state pull` prints";

/// One resource that Terraform manages.
pub struct Instance {
    /// Such as `module.net["eu"].aws_subnet.private[0]`.
    pub address: String,
    /// The same without keys, as `dependencies` has it.
    pub block: String,
    /// The parts of the address that people chose.
    pub label: String,
    pub terraform_type: String,
    pub provider: ProviderAddress,
    pub schema_version: i64,
    pub attributes: Json,
    pub private: String,
    pub identity: Option<StoredIdentity>,
    /// The paths that Terraform hides, each as names, keys and indexes.
    pub sensitive: Vec<Vec<Json>>,
    pub dependencies: HashSet<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderAddress {
    /// Such as `registry.opentofu.org/hashicorp/aws`.
    pub source: String,
    /// Its module, alias and key, such as `west`. Empty for the default configuration.
    pub alias: String,
}

/// Enough to tell a state from the files that are mistaken for one.
#[derive(Deserialize)]
struct Header {
    version: Option<Json>,
    encrypted_data: Option<IgnoredAny>,
    sops: Option<IgnoredAny>,
    format_version: Option<IgnoredAny>,
    backend: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct File {
    resources: Option<Vec<StoredResource>>,
}

#[derive(Deserialize)]
struct StoredResource {
    module: Option<String>,
    mode: String,
    r#type: String,
    name: String,
    provider: Option<String>,
    instances: Option<Vec<StoredInstance>>,
}

#[derive(Deserialize)]
struct StoredInstance {
    index_key: Option<Json>,
    status: Option<String>,
    deposed: Option<String>,
    /// OpenTofu has it here if the provider block has `for_each`.
    provider: Option<String>,
    schema_version: Option<i64>,
    attributes: Option<Json>,
    sensitive_attributes: Option<Vec<Vec<StoredStep>>>,
    private: Option<String>,
    identity: Option<Json>,
    identity_schema_version: Option<i64>,
    dependencies: Option<HashSet<String>>,
}

#[derive(Deserialize)]
struct StoredStep {
    value: Json,
}

/// The resources that are whole, sorted by address, and how many there are in all.
pub fn read(path: &Path, notes: &mut Notes) -> Result<(Vec<Instance>, usize), String> {
    let (name, text) = text_of(path)?;
    check_header(&name, &text)?;
    let file: File = parse(&name, &with_long_numbers_quoted(&text))?;
    let (mut instances, mut total) = (Vec::new(), 0);
    for mut resource in file.resources.unwrap_or_default() {
        for stored in resource.instances.take().unwrap_or_default() {
            total += usize::from(resource.mode == "managed");
            match why_unfit(&resource, &stored) {
                Some(reason) => notes.add(Weight::LeftOut, reason, address_of(&resource, &stored)),
                None => instances.push(instance(&resource, stored)),
            }
        }
    }
    instances.sort_by(|a, b| a.address.cmp(&b.address));
    match instances
        .windows(2)
        .find(|it| it[0].address == it[1].address)
    {
        Some(twice) => Err(format!(
            "{name} has {:?} twice, so it is damaged",
            twice[0].address
        )),
        None if total == 0 => Err(format!(
            "{name} holds no resources; check the workspace, and {HOW_TO_GET_ONE}"
        )),
        None => Ok((instances, total)),
    }
}

fn text_of(path: &Path) -> Result<(String, String), String> {
    if path == Path::new("-") {
        let name = "standard input";
        return Ok((
            name.into(),
            text_files::read(name, std::io::stdin(), LARGEST_FILE)?,
        ));
    }
    let name = path.display().to_string();
    let file = std::fs::File::open(path).map_err(|error| format!("{name}: {error}"))?;
    let text = text_files::read(&name, file, LARGEST_FILE);
    Ok((
        name,
        text.map_err(|error| format!("{error}. To get a state, {HOW_TO_GET_ONE}"))?,
    ))
}

fn check_header(name: &str, text: &str) -> Result<(), String> {
    let fault = |what: &str| Err(format!("{name} {what}; {HOW_TO_GET_ONE}"));
    match text.trim_start().chars().next() {
        None => return fault("is empty, as it is when a backend keeps the state"),
        Some('{') => {}
        Some(_) => return fault("does not start as a Terraform state does, with `{`"),
    }
    let header: Header = parse(name, text)?;
    match header.version.as_ref().and_then(Json::as_u64) {
        _ if header.encrypted_data.is_some() || header.sops.is_some() => fault("is encrypted"),
        _ if header.format_version.is_some() => {
            fault("is the output of `show -json`, which lacks a part of the state")
        }
        Some(4) => Ok(()),
        _ if header.backend.is_some() => fault("only says which backend keeps the state"),
        Some(version) => Err(format!(
            "{name} is a state of version {version}, and only version 4 is read; any Terraform from 0.13 to 1.x, or OpenTofu, writes that"
        )),
        None => fault("is not a Terraform state, since it has no `version`"),
    }
}

fn parse<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| {
        let what = match error.classify() {
            Category::Eof => "the file ends early, so it was cut short",
            Category::Syntax | Category::Io => "this is not valid JSON, or it is nested too deeply",
            Category::Data => "this is not what a Terraform state has here",
        };
        format!("{name}:{}:{}: {what}", error.line(), error.column())
    })
}

/// Terraform's numbers have any length, and JSON readers would round them. Providers take them as text too.
fn with_long_numbers_quoted(text: &str) -> Cow<'_, str> {
    const ALWAYS_EXACT: usize = 15;
    let (bytes, mut quoted) = (text.as_bytes(), String::new());
    let (mut at, mut copied, mut is_in_string) = (0, 0, false);
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => at += 1,
            b'-' | b'0'..=b'9' if !is_in_string => {
                at += bytes[at..]
                    .iter()
                    .take_while(|it| b"0123456789.eE+-".contains(it))
                    .count();
                let number = &text[start..at];
                let is_kept = |it: serde_json::Number| it.to_string() == number;
                if number.len() > ALWAYS_EXACT && !number.parse().is_ok_and(is_kept) {
                    quoted.extend([&text[copied..start], "\"", number, "\""]);
                    copied = at;
                }
            }
            _ => {}
        }
    }
    match copied {
        0 => text.into(),
        _ => (quoted + &text[copied..]).into(),
    }
}

fn why_unfit(resource: &StoredResource, stored: &StoredInstance) -> Option<&'static str> {
    Some(if resource.mode != "managed" {
        "a data source manages nothing, and what it gave is in the manifests"
    } else if stored.deposed.as_ref().is_some_and(|it| !it.is_empty()) {
        "Terraform has replaced it and has yet to delete it; apply once more, or it stays behind"
    } else if stored.status.as_deref() == Some("tainted") {
        "it is tainted; let Terraform replace it, or untaint it"
    } else if !stored.attributes.as_ref().is_some_and(Json::is_object) {
        "its attributes are in the form of Terraform 0.11; run `apply -refresh-only` first"
    } else {
        return None;
    })
}

fn address_of(resource: &StoredResource, stored: &StoredInstance) -> String {
    let mut address = String::from_iter(
        resource
            .module
            .iter()
            .filter(|it| !it.is_empty())
            .map(|it| format!("{it}.")),
    );
    if resource.mode != "managed" {
        address += &format!("{}.", resource.mode);
    }
    address += &format!("{}.{}", resource.r#type, resource.name);
    address.extend(stored.index_key.iter().map(|key| format!("[{key}]")));
    address.extend(
        stored
            .deposed
            .iter()
            .filter(|it| !it.is_empty())
            .map(|key| format!(" (deposed {key})")),
    );
    address
}

fn instance(resource: &StoredResource, stored: StoredInstance) -> Instance {
    let (address, module) = (
        address_of(resource, &stored),
        resource.module.as_deref().unwrap_or_default(),
    );
    let mut label = without_keyword(module);
    // By custom, a module gives this name to the resource that it is about.
    if resource.name != "this" || module.is_empty() {
        label += &format!(" {}", resource.name);
    }
    label.extend(stored.index_key.iter().map(|key| format!(" {key}")));
    let provider = stored.provider.as_ref().or(resource.provider.as_ref());
    // A key or an index is wrapped with its type.
    let step = |mut it: StoredStep| {
        it.value
            .get_mut("value")
            .map(Json::take)
            .unwrap_or(it.value)
    };
    let sensitive = stored.sensitive_attributes.unwrap_or_default().into_iter();
    Instance {
        block: without_keys(&address),
        address,
        label,
        terraform_type: resource.r#type.clone(),
        provider: ProviderAddress::of(provider.map_or("", |it| it)),
        schema_version: stored.schema_version.unwrap_or_default(),
        attributes: stored.attributes.unwrap_or_default(),
        private: stored.private.unwrap_or_default(),
        identity: stored.identity.map(|attributes| StoredIdentity {
            version: stored.identity_schema_version.unwrap_or_default(),
            attributes,
        }),
        sensitive: sensitive
            .map(|path| path.into_iter().map(step).collect())
            .collect(),
        dependencies: stored.dependencies.unwrap_or_default(),
    }
}

impl ProviderAddress {
    /// Reads `module.a.provider["HOST/NAMESPACE/NAME"].ALIAS["KEY"]`, or Terraform 0.12's `provider.NAME.ALIAS`.
    fn of(text: &str) -> Self {
        let today = || {
            let (module, rest) = text.split_once("provider[\"")?;
            Some((module, rest.split_once("\"]")?))
        };
        let early = || {
            let (module, rest) = text.rsplit_once("provider.")?;
            Some((module, rest.split_once('.').unwrap_or((rest, ""))))
        };
        let (module, (source, alias)) = today().or_else(early).unwrap_or_default();
        let alias = format!(
            "{}{}",
            without_keyword(module),
            alias.trim_start_matches('.')
        );
        Self {
            source: source.into(),
            alias: alias.trim_end_matches('.').into(),
        }
    }
}

/// The path `module.a.module.b` as `a.b`.
fn without_keyword(module: &str) -> String {
    module
        .strip_prefix("module.")
        .unwrap_or(module)
        .replace(".module.", ".")
}

fn without_keys(address: &str) -> String {
    let (mut kept, mut chars) = (String::new(), address.chars());
    let (mut is_in_key, mut is_in_string) = (false, false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            '"' => is_in_string = !is_in_string,
            '[' | ']' if !is_in_string => is_in_key = c == '[',
            _ if !is_in_key => kept.push(c),
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_providers_address_is_read() {
        for (text, source, alias) in [
            (r#"provider["h/n/aws"]"#, "h/n/aws", ""),
            (r#"provider["h/n/aws"].west"#, "h/n/aws", "west"),
            (
                r#"provider["h/n/aws"].each["eu"]"#,
                "h/n/aws",
                r#"each["eu"]"#,
            ),
            (r#"module.a.module.b.provider["h/n/aws"]"#, "h/n/aws", "a.b"),
            (r#"module.a.provider["h/n/aws"].west"#, "h/n/aws", "a.west"),
            ("provider.aws", "aws", ""),
            ("module.a.provider.aws.west", "aws", "a.west"),
        ] {
            let read = ProviderAddress::of(text);
            assert_eq!((&*read.source, &*read.alias), (source, alias));
        }
    }

    #[test]
    fn keys_may_hold_anything() {
        assert_eq!(without_keys(r#"module.a["x\"].y"].t.n[0]"#), "module.a.t.n");
    }

    #[test]
    fn only_numbers_that_would_be_rounded_become_text() {
        let same =
            r#"["\"12345678901234567890123", 18446744073709551615, 0.30000000000000004, "é\\"]"#;
        assert_eq!(with_long_numbers_quoted(same), same);
        assert_eq!(
            with_long_numbers_quoted("[-12345678901234567890123,1]"),
            r#"["-12345678901234567890123",1]"#
        );
    }
}
