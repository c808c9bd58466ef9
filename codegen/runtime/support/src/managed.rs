//! The typed face of [`glue`](crate::glue).

use crate::glue::descriptor::{Naming, Variant};
use crate::glue::{self, EXTERNAL_NAME, Problem, Subject};
use crate::reflect::{self, Node, Object, Slot, View, to_json};
use crate::{
    Cluster, Condition, Configuration, ConnectionDetails, Descriptor, Error, Id, Inputs, Json,
    Policies, Reach, Resolution, Result, State, Typed,
};

/// A kind that Terraform manages. The methods stand in the order in which a reconcile calls them.
pub trait Managed: Typed {
    /// The tie to Terraform.
    fn descriptor() -> &'static Descriptor;

    /// `status.conditions`.
    fn conditions(&self) -> &[Condition];

    /// `status.conditions`, created if need be.
    fn conditions_mut(&mut self) -> &mut Vec<Condition>;

    /// The same object in another version of its kind, as the API server would show it there.
    fn convert<Other: Managed>(&self) -> Result<Other> {
        let (from, to) = (Self::info(), Other::info());
        let Some(descriptor) = from
            .descriptor
            .filter(|_| (from.group, from.kind) == (to.group, to.kind))
        else {
            return Err(Error::invalid(
                "kind",
                format!("must be {} to be converted to one", to.kind),
            ));
        };
        let mut object = to_json(self);
        let converted = descriptor.convert(&mut object, to.version);
        converted.map_err(|error| Error::invalid("apiVersion", error.to_string()))?;
        serde_json::from_value(object)
            .map_err(|_| Error::invalid("the object", "has a value of the wrong type"))
    }

    /// The Terraform type, identity and hints that apply to this object.
    fn variant(&self) -> Result<&'static Variant> {
        Self::descriptor().variant_for(location(self))
    }

    /// What the controller may do.
    fn policies(&self) -> Result<Policies> {
        Subject::new(Self::descriptor(), &to_json(self))?.policies()
    }

    /// Fills the fields that have a Ref, a Selector or an `xFrom`, and reports the owners.
    ///
    /// On [`Error::Unresolved`] the other references have been filled.
    fn resolve_references(
        &mut self,
        cluster: &impl Cluster,
        reach: Reach,
    ) -> impl Future<Output = Result<Resolution>> + Send {
        async move {
            let mut object = to_json(self);
            let outcome = glue::resolve(Self::descriptor(), &mut object, cluster, reach).await;
            replace(self, &["spec"], object["spec"].take())?;
            let annotations = object["metadata"]["annotations"].take();
            self.meta_mut().annotations = serde_json::from_value(annotations).unwrap_or_default();
            outcome
        }
    }

    /// Reports what the CRD cannot: required fields inside lists, rival parents and the like.
    fn validate(&self) -> Result<()> {
        Subject::new(Self::descriptor(), &to_json(self))?.validate()
    }

    /// Fetches the Secrets that the spec names, and the namespace if the kind inherits from it.
    fn inputs(&self, cluster: &impl Cluster) -> impl Future<Output = Result<Inputs>> + Send {
        async move {
            Subject::new(Self::descriptor(), &to_json(self))?
                .inputs(cluster)
                .await
        }
    }

    /// The annotation, else `metadata.name` or the part of the observed name that stands for it.
    fn external_name(&self) -> Result<Id> {
        Subject::new(Self::descriptor(), &to_json(self))?.external_name()
    }

    /// Sets the external-name annotation.
    fn set_external_name(&mut self, name: impl Into<String>) {
        self.meta_mut()
            .annotations
            .get_or_insert_default()
            .insert(EXTERNAL_NAME.into(), name.into());
    }

    /// The ID that `terraform import` takes.
    fn import_id(&self, inputs: &Inputs) -> Result<Id> {
        Subject::new(Self::descriptor(), &to_json(self))?.import_id(inputs)
    }

    /// Whether the provider has named the resource, so that a failed import is an error.
    fn must_exist(&self) -> Result<bool> {
        Subject::new(Self::descriptor(), &to_json(self))?.must_exist()
    }

    /// Sets the external name so that the object has the import ID `id`.
    fn adopt(&mut self, id: &str, inputs: &Inputs) -> Result<()> {
        let name =
            Subject::new(Self::descriptor(), &to_json(self))?.external_name_for(id, inputs)?;
        self.set_external_name(name);
        Ok(())
    }

    /// Validates the object and builds its Terraform resource block.
    fn configuration(&self, inputs: &Inputs) -> Result<Configuration> {
        Subject::new(Self::descriptor(), &to_json(self))?.configuration(inputs)
    }

    /// A Terraform state file rebuilt from the status and the connection details, with secret
    /// values in clear text. `None` if the resource must be imported or created first.
    fn expose_state_file(
        &self,
        inputs: &Inputs,
        details: &ConnectionDetails,
    ) -> Result<Option<Json>> {
        Subject::new(Self::descriptor(), &to_json(self))?.expose_state_file(inputs, details)
    }

    /// Remembers, in an annotation, the fields that the provider cannot read back.
    fn record_applied(&mut self, inputs: &Inputs) -> Result<()> {
        if let Some((key, value)) =
            Subject::new(Self::descriptor(), &to_json(self))?.applied_annotation(inputs)?
        {
            self.meta_mut()
                .annotations
                .get_or_insert_default()
                .insert(key, value);
        }
        Ok(())
    }

    /// Replaces `status.atProvider`, and records the external name, whoever chose it.
    fn observe(&mut self, state: &State) -> Result<()> {
        let variant = self.variant()?;
        let observation = variant.observation(state, location(self))?;
        replace(self, &["status", "atProvider"], observation)?;
        if let Some(name) = variant.assigned_name(state)? {
            self.set_external_name(name);
        } else if variant.identity.naming == Naming::User
            && let Some(name) = self.meta().name.clone()
        {
            let annotations = self.meta_mut().annotations.get_or_insert_default();
            annotations.entry(EXTERNAL_NAME.into()).or_insert(name);
        }
        Ok(())
    }

    /// The entries of the connection Secret.
    fn connection_details(&self, state: &State) -> Result<ConnectionDetails> {
        Ok(self.variant()?.connection_details(state))
    }

    /// Gives unset fields of `forProvider` their observed values. Says whether any changed.
    fn late_initialize(&mut self, state: &State) -> Result<bool> {
        let additions =
            Subject::new(Self::descriptor(), &to_json(self))?.late_initialization(state)?;
        let changed = !additions.is_empty();
        for (key, value) in additions {
            replace(self, &["spec", "forProvider", &key], value)?;
        }
        Ok(changed)
    }

    /// The condition of a type.
    fn condition(&self, r#type: &str) -> Option<&Condition> {
        self.conditions()
            .iter()
            .find(|condition| condition.r#type == r#type)
    }

    /// Whether the `Ready` condition is true.
    fn is_ready(&self) -> bool {
        self.condition(Condition::READY)
            .is_some_and(Condition::is_true)
    }

    /// Sets a condition for the current generation. Its time moves only if its status does.
    fn set_condition(&mut self, mut condition: Condition) {
        condition.observed_generation = self.meta().generation;
        let conditions = self.conditions_mut();
        match conditions
            .iter_mut()
            .find(|old| old.r#type == condition.r#type)
        {
            Some(old) if old.status == condition.status => {
                *old = Condition {
                    last_transition_time: old.last_transition_time.clone(),
                    ..condition
                };
            }
            Some(old) => *old = condition,
            None => conditions.push(condition),
        }
    }
}

fn index_of(object: &dyn Object, name: &str) -> Option<usize> {
    object.names().iter().position(|known| *known == name)
}

fn location(object: &dyn Node) -> Option<&str> {
    let field =
        ["spec", "forProvider", "location"]
            .into_iter()
            .try_fold(object.view(), |view, name| {
                let View::Object(object) = view else {
                    return None;
                };
                Some(object.field(index_of(object, name)?)?.view())
            });
    if let Some(View::Text(text)) = field {
        Some(text)
    } else {
        None
    }
}

/// Replaces the field at a path of JSON names.
fn replace(node: &mut dyn Node, path: &[&str], value: Json) -> Result<()> {
    // Serde's message may quote the value, so it is left out.
    let fault = || Error::State(Problem::new(path.join("."), "does not fit the Rust type"));
    let Some((name, rest)) = path.split_first() else {
        return reflect::fill(node, value).map_err(|_| fault());
    };
    match node.slot() {
        Slot::Optional(optional) => replace(optional.get_or_default(), path, value),
        Slot::Object(object) => {
            let field = index_of(object, name).and_then(|index| object.field_mut(index));
            replace(field.ok_or_else(fault)?, rest, value)
        }
        _ => Err(fault()),
    }
}
