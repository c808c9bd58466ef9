//! The external name and the import ID, in both directions.

use serde_json::Value;

use super::descriptor::{Field, Naming, Variant};
use super::id::Id;
use super::nesting::at_terraform_path;
use super::value_expr::{Context, EXTERNAL_NAME, Evaluated, extract};
use super::{Error, Inputs, Result, State, Subject, ValueExpr, scalar};

impl Subject<'_> {
    /// The annotation, else `metadata.name` or the part of the observed name that stands for it.
    pub fn external_name(&self) -> Result<Id> {
        self.variant
            .identity
            .external_name
            .follow(Context::new(self.object, &Value::Null))?
            .id()
    }

    /// The ID that `terraform import` takes.
    pub fn import_id(&self, inputs: &Inputs) -> Result<Id> {
        match self
            .variant
            .identity
            .import_id
            .follow(self.context(inputs))?
        {
            // The provider may pick the missing part too, when it creates the resource.
            Evaluated::Absent(_) if self.external_name()? == Id::NotCreated => Ok(Id::NotCreated),
            outcome => outcome.id(),
        }
    }

    /// Refuses an object that may not create its resource, and lacks a part of the ID to find it by.
    pub(super) fn check_findable(&self, inputs: &Inputs) -> Result<()> {
        match self.variant.identity.import_id.follow(self.context(inputs)) {
            Ok(Evaluated::Absent(name)) if self.external_name()? != Id::NotCreated => Err(
                Error::invalid("the import ID", format!("needs a value for `{name}`")),
            ),
            _ => Ok(()),
        }
    }

    /// Whether the provider has named the resource, so that a failed import is an error.
    ///
    /// Otherwise the import ID comes from what the user chose, and may be that of a new resource.
    /// Beside a name in the spec, the annotation chooses nothing, and so can only mean one that exists.
    pub fn must_exist(&self) -> Result<bool> {
        if self.variant.has_stated_name(self.object) {
            return Ok(scalar::is_filled(
                &self.object["metadata"]["annotations"][EXTERNAL_NAME],
            ));
        }
        Ok(self.variant.identity.naming == Naming::Provider
            && self.external_name()? != Id::NotCreated)
    }

    /// The external name under which this object would have the import ID `id`.
    pub fn external_name_for(&self, id: &str, inputs: &Inputs) -> Result<String> {
        let identity = &self.variant.identity;
        identity
            .import_id
            .external_name_in(id, self.context(inputs))
            .ok_or_else(|| {
                Error::Mismatch(match (&identity.import_id, &identity.template) {
                    (ValueExpr::Expand(template, _), _) | (_, Some(template)) => {
                        template.to_string()
                    }
                    _ => identity.field.clone(),
                })
            })
    }
}

impl Variant {
    /// The field for a name that the user chooses, if the spec may state that.
    pub fn name_in_spec(&self) -> Option<&Field> {
        let mut fields = self.fields.iter();
        let field = fields.find(|it| it.terraform_name == self.identity.field)?;
        (self.identity.naming == Naming::User && field.fallback.is_some()).then_some(field)
    }

    /// Whether the object states its resource's name in the spec.
    pub fn has_stated_name(&self, object: &Value) -> bool {
        self.name_in_spec().is_some_and(|field| {
            let mut sides = ["forProvider", "initProvider"].into_iter();
            sides.any(|side| scalar::is_filled(&object["spec"][side][&field.json_name]))
        })
    }

    /// The external name that the state shows, if the provider assigns it or the spec may hold it.
    pub fn assigned_name(&self, state: &State) -> Result<Option<String>> {
        if self.identity.naming == Naming::User && self.name_in_spec().is_none() {
            return Ok(None);
        }
        self.name_in(state)
    }

    /// The external name that stands for the state's resource, whoever chose it.
    pub fn name_in(&self, state: &State) -> Result<Option<String>> {
        let identity = &self.identity;
        let is_secret = |it: &Field| it.secret.is_some() && it.terraform_name == identity.field;
        if self.fields.iter().any(is_secret) {
            return Ok(None);
        }
        let observed = at_terraform_path(state.expose(), &identity.field).and_then(scalar::text);
        match (observed.filter(|text| !text.is_empty()), &identity.template) {
            (Some(text), Some(template)) => extract(template, &text).map(Some),
            (observed, _) => Ok(observed),
        }
    }
}
