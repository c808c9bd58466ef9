//! Which attribute of its target a field holds.

use super::NAME_IN_METADATA;
use super::catalog::{Catalog, IdOrigin, KnownType};
use super::target::Reading;
use super::wording::{Form, Mention};

impl<'a> Catalog<'a> {
    pub(super) fn attribute(&self, mention: &Mention, reading: &Reading) -> Option<&'a str> {
        let target = &self.types[reading.target];
        let with = |handle| target.with_handle(&reading.noun, handle);
        let id = target.find(["id"]);
        if mention.accepted_path.is_some() {
            return id;
        }
        let attribute = match self.form(mention, reading) {
            // An ARN that is an input is that of something else, which the target only attaches.
            Form::Arn => with("arn").filter(|it| !target.required.contains(it)),
            Form::Email => with("email"),
            Form::Number => with("number"),
            Form::Link => {
                let is_vague = mention.described.is_some() || target.has_path();
                let link = target.find(["self_link"]).or(with("url")).or(with("uri"));
                link.filter(|it| !target.required.contains(it))
                    .or(id.filter(|_| is_vague))
            }
            Form::Path => id,
            Form::Name => target.name(&reading.noun),
            Form::Id if mention.handle.is_none() => {
                with("id").filter(|it| target.required.contains(it)).or(id)
            }
            Form::Id => {
                let own = with("identifier").or(with("id"));
                own.filter(|it| self.is_meant(mention, target, it)).or(id)
            }
        };
        // A type with a `name` and a `queue_name` is no queue: it only names one too.
        let is_borrowed = |it: &&str| {
            let has_own_name = target.required.contains(&"name") && !target.has_path();
            has_own_name && it.ends_with("_name") && target.required.contains(it)
        };
        let is_refused =
            |it: &&str| *it == "id" && target.id_example.is_some() && mention.takes_simple_form;
        attribute.filter(|it| !is_borrowed(it) && !is_refused(it))
    }

    /// Whether a field for the target's ID means this second ID of the target, in place of `id`.
    fn is_meant(&self, mention: &Mention, target: &KnownType, second: &str) -> bool {
        let own = &self.types[mention.owner];
        let mut parents = target.required.iter().filter(|it| it.ends_with("_id"));
        // A whole ID would say who the parent is, and is no mere UUID.
        let is_short = parents.any(|it| own.attributes.contains(it) && *it != second)
            || mention.takes_simple_form;
        match (target.outputs.contains(&second), target.id_origin) {
            (true, IdOrigin::Structured | IdOrigin::NotProbed) => is_short,
            (true, IdOrigin::Assigned | IdOrigin::Other) => true,
            (false, IdOrigin::Assigned) => mention.takes_simple_form,
            // An optional input of that name is as likely to name another resource, such as a source.
            (false, _) if self.names_another_type(second, target) => false,
            (false, IdOrigin::Other) if target.defaulted.contains(&second) => true,
            (false, _) => {
                let is_in_id = target.id_parts().any(|part| part == second);
                mention.takes_simple_form
                    || is_in_id
                    || target.required.contains(&second)
                    || second.ends_with("identifier")
            }
        }
    }

    /// `storage_account_id` on a `managed_storage_account` is the ID of a `storage_account`.
    fn names_another_type(&self, input: &str, target: &KnownType) -> bool {
        let noun = input.trim_end_matches("_id").replace('_', "");
        let named = self.by_name.get(&noun).map(|id| &self.types[*id]);
        named.is_some_and(|it| it.terraform_type != target.terraform_type && it.words.len() > 1)
    }

    /// The evidence, from the strongest to the weakest.
    fn form(&self, mention: &Mention, reading: &Reading) -> Form {
        let (own, target) = (&self.types[mention.owner], &self.types[reading.target]);
        let described = mention.described.filter(|it| target.offers(*it));
        if let Some(form @ (Form::Arn | Form::Email | Form::Number)) = mention.handle {
            return form;
        }
        match mention.top_level.as_ref().and_then(|it| own.form_in_id(it)) {
            Some(Form::Name) if !target.has_path() && target.words.len() == 1 => return Form::Id,
            Some(form) => return form,
            None => {}
        }
        if let Some(form) = described.filter(|it| *it != Form::Name) {
            return form;
        }
        if target.outputs.contains(&"email") && mention.handle != Some(Form::Id) {
            return Form::Email;
        }
        // Another service cannot be expected to know a short name.
        let usual = self.usage.usual_form(reading.target, mention.handle);
        match usual.filter(|_| !own.is_beside(target)) {
            Some(Form::Path) if mention.handle != Some(Form::Id) && !mention.wants_short_name => {
                Form::Path
            }
            Some(Form::Arn) if mention.handle != Some(Form::Name) => Form::Arn,
            _ if target.has_path() => {
                self.form_for_path(mention, reading, mention.handle.or(described))
            }
            _ => mention
                .handle
                .or(described)
                .unwrap_or_else(|| self.bare_form(reading)),
        }
    }

    /// For a target whose ID is a path: all of that, or its last part.
    fn form_for_path(&self, mention: &Mention, reading: &Reading, said: Option<Form>) -> Form {
        let (own, target) = (&self.types[mention.owner], &self.types[reading.target]);
        let is_top_level = mention.top_level.is_some();
        let is_located = is_top_level && own.locates(target);
        let is_parent = self.is_parent(reading.target, mention);
        match said {
            Some(Form::Id) if is_located => Form::Name,
            Some(Form::Id) if is_top_level && is_parent => Form::Path,
            Some(form) => form,
            None if is_located && is_parent => Form::Name,
            None if target.attributes.contains(&"self_link") => Form::Link,
            None if is_located
                && mention
                    .top_level
                    .as_deref()
                    .is_some_and(|it| own.required.contains(&it)) =>
            {
                Form::Name
            }
            None if target.words.len() == 1 => Form::Id,
            None => Form::Path,
        }
    }

    /// For a field that says nothing: what other fields that refer to the type say.
    fn bare_form(&self, reading: &Reading) -> Form {
        let uses = |form| self.usage.uses(reading.target, Some(form));
        let target = &self.types[reading.target];
        let is_chosen = |name: &str| {
            let is_in_id = target.id_parts().any(|part| part == name);
            uses(Form::Name) > 0
                || target.required.contains(&name)
                || is_in_id
                || name == NAME_IN_METADATA
        };
        if uses(Form::Id) <= uses(Form::Name) && target.name(&reading.noun).is_some_and(is_chosen) {
            Form::Name
        } else {
            Form::Id
        }
    }
}

impl<'a> KnownType<'a> {
    fn find<Name: AsRef<str>>(&self, names: impl IntoIterator<Item = Name>) -> Option<&'a str> {
        let own = |name: Name| {
            self.attributes
                .iter()
                .copied()
                .find(|it| *it == name.as_ref())
        };
        names.into_iter().find_map(own)
    }

    /// `log_group_arn`, `group_arn` or `arn`.
    fn with_handle(&self, noun: &[String], handle: &str) -> Option<&'a str> {
        let own = (0..self.words.len()).map(|start| self.words[start..].join("_"));
        let nouns = [noun.join("_")].into_iter().chain(own);
        self.find(
            nouns
                .map(|noun| format!("{noun}_{handle}"))
                .chain([handle.into()]),
        )
    }

    /// The short name that its user gave it.
    fn name(&self, noun: &[String]) -> Option<&'a str> {
        let in_id = self.id_parts().last().filter(|_| self.has_path());
        let is_name_like = |name: &&str| name.ends_with("name") || *name == "path";
        let only_required = self
            .required
            .first()
            .copied()
            .filter(|_| self.required.len() == 1);
        in_id
            .and_then(|it| self.find([it]))
            .or(self.with_handle(noun, "name"))
            .or(only_required.filter(is_name_like))
            .or(self.find(noun.last()))
            .or(self.find(["path", NAME_IN_METADATA]))
    }

    /// Whether a description that speaks of `form` can be speaking of this type.
    fn offers(&self, form: Form) -> bool {
        match form {
            Form::Email => self.attributes.contains(&"email"),
            Form::Number => self.attributes.contains(&"number"),
            Form::Link => self.attributes.contains(&"self_link") || self.has_path(),
            _ => true,
        }
    }

    fn id_parts(&self) -> impl Iterator<Item = &'a str> {
        let rests = self.id_template.unwrap_or_default().split("{{").skip(1);
        rests.filter_map(|rest| rest.split("}}").next())
    }

    /// Whether its ID is a path with collections in it, such as `projects/p/topics/t`.
    fn has_path(&self) -> bool {
        self.id_template.is_some_and(|it| it.contains("s/{{"))
    }

    /// Whether this type has arguments for all that is above `target` in its ID, so that a short
    /// name is enough.
    fn locates(&self, target: &Self) -> bool {
        let parts: Vec<&str> = target.id_parts().collect();
        let above = parts.split_last().map_or(&[][..], |(_, above)| above);
        target.has_path()
            && self.is_beside(target)
            && !above.is_empty()
            && above.iter().all(|it| self.attributes.contains(it))
    }

    /// In `a/{{x}}/b/{{y}}` the field `x` is a short name, and in `{{x}}/b/{{y}}` a path.
    fn form_in_id(&self, field: &str) -> Option<Form> {
        let (before, after) = self.id_template?.split_once(&format!("{{{{{field}}}}}"))?;
        match before {
            "" if after.starts_with('/') && !after.starts_with("/{{") => Some(Form::Path),
            _ if before.ends_with("s/") => Some(Form::Name),
            _ => None,
        }
    }
}
