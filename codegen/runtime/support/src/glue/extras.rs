//! What an API has beyond Terraform's arguments: aliases, tags, and fields that nothing acts on.

use serde_json::{Value, json};

use super::descriptor::{Field, Gvk, Layer, Purpose};
use super::nesting::Path;
use super::{Action, Error, JsonMap, Result, Subject, scalar};

/// The members of `spec` that a CRD may keep for its stored objects' sake.
const RETIRED: [&str; 2] = ["providerRef", "publishConnectionDetailsTo"];
/// Where upjet keeps the fields that an object's stored version lacks.
const UPJET_CONVERSIONS: &str = "internal.upjet.crossplane.io/field-conversions";
const UNSUPPORTED: &str = "is not supported by this provider; remove it";

/// A key of a Secret that is to be filled with a random value if it is missing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecretToMake {
    /// The Secret's namespace.
    pub namespace: String,
    /// The Secret's name.
    pub name: String,
    /// The key in it.
    pub key: String,
}

impl Subject<'_> {
    /// Refuses an object that asks for something outside `forProvider` which would not happen.
    pub(super) fn check_envelope(&self) -> Result<()> {
        let spec = &self.object["spec"];
        if let Some(name) = RETIRED.iter().find(|name| !spec[**name].is_null()) {
            return Err(Error::invalid(format!("spec.{name}"), UNSUPPORTED));
        }
        let kept = self.object["metadata"]["annotations"][UPJET_CONVERSIONS].as_str();
        let kept: Option<JsonMap> = kept.and_then(|text| serde_json::from_str(text).ok());
        let is_input =
            |(path, value): &(String, Value)| path.starts_with("spec.") && !value.is_null();
        match kept.into_iter().flatten().find(is_input) {
            Some((path, _)) => Err(Error::invalid(
                format!("the annotation `{UPJET_CONVERSIONS}`"),
                format!(
                    "holds `{path}`, which is not read there; put it in the spec, and remove the annotation"
                ),
            )),
            None => Ok(()),
        }
    }

    /// Adds the tags that name the object, as upjet does, unless the object only observes.
    pub(super) fn add_tags(&self, map: &mut Option<Value>) -> Result<()> {
        let policies = self.policies()?;
        let acts = [Action::Create, Action::Update, Action::Delete];
        let (Some(gvk), true) = (
            Gvk::of(self.object),
            acts.iter().any(|it| policies.allow(*it)),
        ) else {
            return Ok(());
        };
        let config = self.object["spec"]["providerConfigRef"]["name"].as_str();
        let name = self.object["metadata"]["name"].as_str();
        let tags = [
            (
                "crossplane-kind",
                format!("{}.{}", gvk.kind, gvk.group).to_lowercase(),
            ),
            ("crossplane-name", name.unwrap_or_default().into()),
            (
                "crossplane-providerconfig",
                config.unwrap_or("default").into(),
            ),
        ];
        if let Value::Object(entries) = map.get_or_insert(json!({})) {
            entries.extend(tags.map(|(key, text)| (key.into(), text.into())));
        }
        Ok(())
    }

    /// The secret inputs that the object wants to have made.
    pub fn secrets_to_make(&self) -> Vec<SecretToMake> {
        let (fields, parameters) = (&self.variant.fields, self.merged().parameters);
        let wanted = |flag: &Field| {
            let Purpose::Generates(name) = flag.purpose.as_deref()? else {
                return None;
            };
            let secret = fields.iter().find(|it| it.terraform_name == *name)?;
            let reference = &parameters[&secret.json_name];
            let key = reference["key"]
                .as_str()
                .filter(|it| !it.is_empty())?
                .into();
            let (namespace, name) = self.secret_name(reference);
            (parameters[&flag.json_name] == true).then_some(SecretToMake {
                namespace,
                name,
                key,
            })
        };
        fields.iter().filter_map(wanted).collect()
    }
}

/// Refuses a value in a field that nothing acts on. `false` and empty values ask for nothing.
pub(super) fn check_unused(field: &Field, parameters: &Value, parent: &Path) -> Result<()> {
    let is_set = |key: &&str| scalar::is_filled(&parameters[*key]) && parameters[*key] != false;
    match field.keys().find(is_set) {
        Some(key) => Err(Error::invalid(parent.member(key), UNSUPPORTED)),
        None => Ok(()),
    }
}

/// Gives an alias's value to its argument. Lists are united, and single values must agree.
pub(super) fn feed(alias: &Field, value: Value, argument: &mut Value, path: &Path) -> Result<()> {
    let is_list = matches!(alias.layers[..], [Layer::List | Layer::Set]);
    match (argument, value) {
        (Value::Array(items), Value::Array(more)) if is_list => {
            let known: std::collections::HashSet<_> = items.iter().cloned().collect();
            items.extend(more.into_iter().filter(|item| !known.contains(item)));
        }
        (unset, value) if !scalar::is_filled(unset) => *unset = value,
        (stated, value) if *stated == value || !scalar::is_filled(&value) => {}
        _ => {
            let message = "and another field give one argument different values; keep one";
            return Err(Error::invalid(path, message));
        }
    }
    Ok(())
}
