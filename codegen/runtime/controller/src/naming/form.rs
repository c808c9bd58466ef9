//! An ID as text and arguments.

use serde_json::Value as Json;

use super::fields::{Name, noun};

const SEPARATORS: [&str; 4] = ["/", ":", ",", "."];

/// As in `www.example.org` and `user@host`.
const NAME_FIRST: [&str; 2] = [".", "@"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IdForm(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Piece {
    Text(String),
    Argument(&'static str),
}

impl IdForm {
    pub fn bare(name: &Name) -> Self {
        Self(vec![Piece::Argument(&name.field.terraform_name)])
    }

    /// How providers tend to join a parent and a name: by a separator, or into a path that the
    /// type spells, as `x_auth_backend_role` does `auth/{backend}/role/{name}`.
    pub fn usual(name: &Name) -> Vec<Self> {
        let Some(parent) = name.parent.map(|it| it.terraform_name.as_str()) else {
            return Vec::new();
        };
        let joined = |before: &str, between: &str| {
            Self(vec![
                Piece::Text(before.into()),
                Piece::Argument(parent),
                Piece::Text(between.into()),
                Piece::Argument(&name.field.terraform_name),
            ])
        };
        let mut forms: Vec<_> = SEPARATORS.iter().map(|it| joined("", it)).collect();
        forms.extend(NAME_FIRST.map(|between| {
            let mut form = joined("", between);
            form.0.reverse();
            form
        }));
        let (terraform_type, noun) = (&name.variant.terraform_type, noun(name.variant));
        if let Some((head, _)) = terraform_type.split_once(&format!("_{parent}_")) {
            let root = format!("{}/", head.rsplit('_').next().unwrap_or_default());
            for between in [format!("/{noun}s/"), format!("/{noun}/")] {
                forms.extend([joined("", &between), joined(&root, &between)]);
            }
        }
        forms
    }

    /// The form of a real ID. `None` if it lacks the name, or could be read in two ways.
    pub fn of(id: &str, name: &Name) -> Option<Self> {
        let mut form = Self(vec![Piece::Text(id.into())]);
        for field in name.parts() {
            let Some(value) = name.text(field) else {
                continue;
            };
            match form.places_of(value)[..] {
                [] if form.0.len() > 1 => {}
                [place] => form.open(place, value, &field.terraform_name),
                _ => return None,
            }
        }
        form.0.retain(|piece| *piece != Piece::Text(String::new()));
        Some(form)
    }

    pub fn fill(&self, attributes: &Json) -> Option<String> {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            Piece::Argument(name) => attributes[name].as_str().map(String::from),
        };
        self.0.iter().map(text).collect()
    }

    /// Where `value` stands as whole words: the index of the piece, and the offset in it.
    fn places_of(&self, value: &str) -> Vec<(usize, usize)> {
        let mut places = Vec::new();
        for (index, piece) in self.0.iter().enumerate() {
            let Piece::Text(text) = piece else { continue };
            for (start, _) in text.match_indices(value) {
                if !text[..start].ends_with(char::is_alphanumeric)
                    && !text[start + value.len()..].starts_with(char::is_alphanumeric)
                {
                    places.push((index, start));
                }
            }
        }
        places
    }

    fn open(&mut self, (index, start): (usize, usize), value: &str, argument: &'static str) {
        if let Piece::Text(text) = &self.0[index] {
            let pieces = [
                Piece::Text(text[..start].into()),
                Piece::Argument(argument),
                Piece::Text(text[start + value.len()..].into()),
            ];
            self.0.splice(index..=index, pieces);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use support::glue::descriptor::Variant;

    use super::*;

    fn with_name<T>(attributes: &Json, work: impl Fn(&Name) -> T) -> T {
        let field =
            |name| json!({ "name": name, "json": name, "type": "string", "presence": "required" });
        let variant = json!({
            "terraformType": "x_auth_backend_role",
            "identity": { "field": "id", "naming": "provider", "externalName": "externalName", "importId": "externalName" },
            "fields": [field("name"), field("backend"), field("region")],
        });
        let variant: Box<Variant> = serde_json::from_value(variant).unwrap();
        work(&Name::of(Box::leak(variant), attributes).unwrap())
    }

    #[test]
    fn a_real_id_gives_the_id_of_another_name() {
        let other = json!({ "name": "N", "backend": "B", "region": "R" });
        let seen = json!({ "name": "db", "backend": "apps", "region": "east-1" });
        for (id, expected) in [
            ("apps/data/db", Some("B/data/N")),
            ("arn:x:east-1:42:db", Some("arn:x:R:42:N")),
            ("dbs/db", Some("dbs/N")),
            ("apps/7f3a", None),
            ("db/db", None),
        ] {
            let form = with_name(&seen, |name| IdForm::of(id, name));
            assert_eq!(form.and_then(|it| it.fill(&other)).as_deref(), expected);
        }
    }

    #[test]
    fn the_usual_forms_join_the_parent_and_the_name() {
        let attributes = json!({ "name": "N", "backend": "B" });
        let forms = with_name(&attributes, IdForm::usual);
        let ids: Vec<_> = forms.iter().filter_map(|it| it.fill(&attributes)).collect();
        assert_eq!(
            ids.join(" "),
            "B/N B:N B,N B.N N.B N@B B/roles/N auth/B/roles/N B/role/N auth/B/role/N"
        );
    }
}
