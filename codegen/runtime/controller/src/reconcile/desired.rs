//! What the object asks for, in the provider's terms, and the provider's paths in the object's.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use support::glue::descriptor::{Field, FieldSource};
use support::glue::{PathStep, Subject};
use tfplugin::{Path, Step as TerraformStep};

use super::failure::{During, Outcome, Step};
use super::{Pass, Session};
use crate::digest;
use crate::terraform::Desired;

impl Pass<'_> {
    /// The arguments of `object`, which is this pass's or a variation of it.
    pub(super) async fn desired_of(
        &mut self,
        session: Session<'_>,
        object: &Json,
        step: Step,
    ) -> Outcome<Desired> {
        let subject = Subject::new(self.descriptor, object).during(step)?;
        let gathered = subject.arguments(session.inputs).during(step)?;
        let mut arguments = gathered.expose().clone();
        self.learn_secrets_of(session, &arguments);
        if let Some(hooks) = self.hooks {
            hooks.configure(object, &mut arguments).await.during(step)?;
            self.learn_secrets_of(session, &arguments);
        }
        let ignored = gathered.ignore_changes().iter();
        Ok(Desired {
            config: session.engine.value(&arguments).during(step)?,
            ignored: ignored
                .map(|path| Path(path.iter().map(terraform_step).collect()))
                .collect(),
            digest: digest::of(&arguments),
            arguments,
        })
    }

    /// The arguments, which the provider has validated now or before.
    pub(super) async fn valid_desired(
        &mut self,
        session: Session<'_>,
        step: Step,
    ) -> Outcome<Desired> {
        self.check_nothing_is_withheld(step)?;
        let desired = self
            .desired_of(session, &self.object.json.clone(), step)
            .await?;
        let applied = self
            .records
            .current
            .as_ref()
            .and_then(|it| it.applied.as_ref());
        if applied != Some(&desired.digest) {
            session
                .engine
                .validate(&desired.config)
                .await
                .during(step)?;
        }
        Ok(desired)
    }
}

/// A digest of each write-only argument that is enforced.
pub fn write_only_digests(session: Session, desired: &Desired) -> BTreeMap<String, String> {
    let mut digests = BTreeMap::new();
    for (name, attribute) in &session.engine.block().attributes {
        let value = &desired.arguments[name];
        let is_ignored = || {
            desired
                .ignored
                .iter()
                .any(|path| path.attributes().next() == Some(name))
        };
        if attribute.write_only && !value.is_null() && !is_ignored() {
            digests.insert(name.clone(), digest::of(value));
        }
    }
    digests
}

fn terraform_step(step: &PathStep) -> TerraformStep {
    match step {
        PathStep::Attribute(name) => TerraformStep::Attribute(name.clone()),
        PathStep::Key(key) => TerraformStep::Key(key.clone()),
        PathStep::Index(index) => TerraformStep::Index(*index),
    }
}

/// Such as `spec.forProvider.cidrBlock (cidr_block)`. No key of a map is named.
pub fn field_names(fields: &[Field], paths: &[Path]) -> String {
    let mut names: Vec<String> = paths.iter().map(|path| field_name(fields, path)).collect();
    names.dedup();
    names.join(", ")
}

fn field_name(mut fields: &[Field], path: &Path) -> String {
    let (mut place, mut terraform) = (String::from("spec.forProvider"), Vec::new());
    for name in path.attributes() {
        let Some(field) = fields.iter().find(|field| field.terraform_name == name) else {
            break;
        };
        terraform.push(name);
        place = match &field.source {
            FieldSource::Name(_) => "the external name".into(),
            FieldSource::Labels => "metadata.labels".into(),
            FieldSource::Directive(key) => format!("the annotation {key}"),
            _ if field.in_parameters() => format!("{place}.{}", field.json_name),
            _ => return terraform.join("."),
        };
        fields = &field.fields;
    }
    match terraform.join(".") {
        terraform if terraform.is_empty() => path.attributes().take(1).collect(),
        terraform if place.ends_with(&terraform) => place,
        terraform => format!("{place} ({terraform})"),
    }
}
