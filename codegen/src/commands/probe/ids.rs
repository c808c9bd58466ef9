//! Learning the import ID, by importing made-up ones and seeing which attributes get their parts.

use super::scalars::{PLAIN, example_paths};
use super::session::Reply;
use super::subject::ProbedType;
use crate::commands::spelling::placeholder;
use crate::glue::template::Template;
use crate::tfplugin::{Diagnostic, Value};

const NO_IMPORTER: [&str; 2] = ["doesn't support import", "Resource Import Not Implemented"];
const FORMATS_FOLLOW: &str = "accepted formats: [";
const SEPARATORS: [&str; 6] = [",", "/", ":", "_", "|", "#"];
const MOST_PARTS: usize = 5;

#[derive(Default)]
pub struct Import {
    pub importable: Option<bool>,
    pub template: Option<String>,
    /// An ID that the importer shows when it refuses another.
    pub example: Option<String>,
    /// What two imports gave, which is a start for a state that can be read.
    pub states: Option<[Value; 2]>,
}

/// An ID with holes.
#[derive(Default)]
struct IdForm {
    /// What is before, between and after the parts.
    texts: Vec<String>,
    /// What the provider calls each part, if it says.
    names: Vec<String>,
    separator: Option<&'static str>,
}

pub fn learn(subject: &mut ProbedType) -> Import {
    let mut forms = Vec::new();
    let mut refusals = 0;
    let mut example = None;
    for odd in ["", "/"] {
        let Reply::Refused(errors) = subject.import(odd) else {
            continue;
        };
        let says = |words: &&str| errors.iter().any(|it| text(it).contains(words));
        refusals += usize::from(NO_IMPORTER.iter().any(says));
        example = example.or_else(|| {
            errors
                .iter()
                .find_map(|it| example_paths(&text(it)).next().map(String::from))
        });
        forms.extend(errors.iter().find_map(|it| listed_form(&text(it))));
    }
    if refusals == 2 {
        return Import {
            importable: Some(false),
            ..Import::default()
        };
    }
    if example.is_some() {
        return Import {
            example,
            ..Import::default()
        };
    }
    forms.truncate(1);
    if forms.is_empty() {
        forms.push(IdForm::joined(1, None));
        for parts in 2..=MOST_PARTS {
            forms.extend(SEPARATORS.map(|separator| IdForm::joined(parts, Some(separator))));
        }
    }
    for form in forms {
        match subject.import(&form.id(PLAIN[0])) {
            Reply::Accepted(Some(first)) => return confirm(subject, &form, first.state),
            Reply::Refused(_) => {}
            _ => break,
        }
    }
    Import::default()
}

fn confirm(subject: &mut ProbedType, form: &IdForm, first: Value) -> Import {
    let Reply::Accepted(Some(second)) = subject.import(&form.id(PLAIN[1])) else {
        return Import::default();
    };
    let template = form.template(&first, PLAIN[0]);
    let template =
        template.filter(|it| form.template(&second.state, PLAIN[1]).as_ref() == Some(it));
    Import {
        importable: Some(true),
        template: template.filter(|_| !takes_more_parts(subject, form)),
        example: None,
        states: Some([first, second.state]),
    }
}

/// Whether this was only a short form, whose other parts come from our configuration or are left
/// empty. A template of it could then name another resource.
fn takes_more_parts(subject: &mut ProbedType, form: &IdForm) -> bool {
    let separators = match &form.separator {
        _ if !form.names.is_empty() => &[],
        Some(separator) => std::slice::from_ref(separator),
        None => &SEPARATORS[..3],
    };
    separators.iter().any(|separator| {
        let longer = IdForm::joined(form.texts.len(), Some(separator));
        match subject.import(&longer.id(PLAIN[0])) {
            Reply::Accepted(Some(stub)) => longer.template(&stub.state, PLAIN[0]).is_some(),
            _ => false,
        }
    })
}

fn text(error: &Diagnostic) -> String {
    format!("{} {}", error.summary, error.detail)
}

/// The first of the regular expressions that an error lists, which is the fullest.
fn listed_form(error: &str) -> Option<IdForm> {
    let mut rest = error.split_once(FORMATS_FOLLOW)?.1.trim_start_matches('^');
    let mut form = IdForm::default();
    form.texts.push(String::new());
    loop {
        if let Some(group) = rest.strip_prefix("(?P<") {
            rest = group.split_once(')')?.1;
            form.names.push(group.split_once('>')?.0.into());
            form.texts.push(String::new());
            continue;
        }
        let character = rest.chars().next()?;
        match character {
            ' ' | ']' | '$' => return (!form.names.is_empty()).then_some(form),
            '(' | '[' | '*' | '+' | '?' | '{' | '|' | '\\' => return None,
            _ => form.texts.last_mut()?.push(character),
        }
        rest = &rest[character.len_utf8()..];
    }
}

impl IdForm {
    fn joined(parts: usize, separator: Option<&'static str>) -> Self {
        let mut texts = vec![String::from(separator.unwrap_or_default()); parts + 1];
        texts[0].clear();
        texts[parts].clear();
        Self {
            texts,
            names: Vec::new(),
            separator,
        }
    }

    /// Each part is a token: the word and the part's number.
    fn id(&self, word: &str) -> String {
        self.filled(str::to_owned, |part| Some(format!("{word}{part}")))
            .unwrap_or_default()
    }

    /// The form over the attributes of `state` that got its tokens. Each must have gone to the
    /// attribute that the provider names, or else to just one.
    fn template(&self, state: &Value, word: &str) -> Option<String> {
        let Value::Map(attributes) = state else {
            return None;
        };
        let holders = |token: &Value| attributes.values().filter(|it| *it == token).count();
        self.filled(Template::literal, |part| {
            let token = Value::String(format!("{word}{part}"));
            // Every importer puts the whole ID in `id`, so there only a part of one says anything.
            let is_telling =
                |name: &String| name != "id" || self.separator.is_some() && holders(&token) == 1;
            let may_hold = |name: &String| {
                self.names
                    .get(part)
                    .map_or_else(|| is_telling(name), |own| own == name)
            };
            let mut holders = attributes
                .iter()
                .filter(|(name, it)| may_hold(name) && **it == token);
            let (name, _) = holders.next().filter(|_| holders.next().is_none())?;
            Some(placeholder(name))
        })
    }

    fn filled(
        &self,
        written: fn(&str) -> String,
        part: impl Fn(usize) -> Option<String>,
    ) -> Option<String> {
        let (first, others) = self.texts.split_first()?;
        let mut whole = written(first);
        for (index, text) in others.iter().enumerate() {
            whole += &part(index)?;
            whole += &written(text);
        }
        Some(whole)
    }
}
