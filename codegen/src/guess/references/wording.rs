//! What a field's name, its description and its facts say, before any type is looked up.

use super::candidate::{CandidateField, TypeId};
use crate::facts::FieldFacts;

/// The last words of a field that say how it points at its target.
const HANDLES: [(&str, Form); 9] = [
    ("arn", Form::Arn),
    ("email", Form::Email),
    ("id", Form::Id),
    ("identifier", Form::Id),
    ("link", Form::Link),
    ("name", Form::Name),
    ("number", Form::Number),
    ("uri", Form::Link),
    ("url", Form::Link),
];
/// What the first sentence of a description may say of the form. The first that matches counts.
const PHRASES: [(&str, Form); 18] = [
    ("email", Form::Email),
    ("e-mail", Form::Email),
    (" arn", Form::Arn),
    ("self_link", Form::Link),
    ("self link", Form::Link),
    ("self-link", Form::Link),
    ("url", Form::Link),
    (" uri", Form::Link),
    ("reference to", Form::Path),
    ("resource link", Form::Path),
    ("resource name", Form::Path),
    ("full name", Form::Path),
    ("qualified name", Form::Path),
    ("the number of the", Form::Number),
    ("name of", Form::Name),
    ("names of", Form::Name),
    ("the name for", Form::Name),
    (" name.", Form::Name),
];
/// A description with one of these rules out a path.
const SHORT_NAME_PHRASES: [&str; 4] = [
    "last segment",
    "not self_link",
    "not the full",
    "the short name",
];
/// A first sentence with one of these is of a value, or of a name for something new.
const VALUE_PHRASES: [&str; 5] = ["cidr", "json", "name prefix", "base64", "provides a name"];

/// On their own these are nearly always plain values, whatever type ends in them.
const PLAIN_WORDS: [&str; 13] = [
    "account", "address", "field", "location", "member", "port", "provider", "region", "request",
    "resource", "type", "value", "version",
];
/// Words that give a thing a role, and do not make it another kind of thing.
const ROLES: [&str; 33] = [
    "additional",
    "allowed",
    "associated",
    "authorized",
    "backup",
    "default",
    "destination",
    "edge",
    "excluded",
    "existing",
    "hop",
    "included",
    "input",
    "linked",
    "master",
    "member",
    "next",
    "output",
    "owning",
    "parent",
    "peer",
    "peered",
    "preferred",
    "primary",
    "private",
    "public",
    "redundant",
    "related",
    "replica",
    "required",
    "secondary",
    "source",
    "target",
];

/// How a field points at its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    Arn,
    Email,
    Id,
    Link,
    Name,
    Number,
    /// Such as `projects/p/topics/t`.
    Path,
}

/// A field, as what it may name.
pub struct Mention {
    /// The type that has the field.
    pub owner: TypeId,
    /// The field's own name, if it is at the top level.
    pub top_level: Option<String>,
    /// `execution` and `role` in `execution_role_arns`.
    pub noun: Vec<String>,
    /// The noun is that of the block around a bare `id` or `arn`.
    pub is_named_by_block: bool,
    /// What the name's last word says, or a rule that only an ARN passes.
    pub handle: Option<Form>,
    /// What the name's last word says.
    pub written_handle: Option<Form>,
    /// What the description says.
    pub described: Option<Form>,
    /// The description rules out a path.
    pub wants_short_name: bool,
    /// The probe saw it refuse anything but an ARN.
    pub needs_arn: bool,
    /// The probe found a common form that it takes, such as a UUID.
    pub takes_simple_form: bool,
    /// The one form of path that it takes, as an example.
    pub accepted_path: Option<String>,
    /// The words of the blocks around it, from the inside out.
    pub parents: Vec<Vec<String>>,
    /// The words of the description's first sentence.
    pub prose: Vec<String>,
}

/// The last words of a noun.
pub struct Ending<'m> {
    /// Run together, since types and fields split words differently.
    pub text: String,
    pub words: &'m [String],
    /// The words before them.
    pub qualifiers: &'m [String],
}

impl Mention {
    /// `None` for a field that holds a plain value.
    pub fn new(owner: TypeId, field: &CandidateField, facts: Option<&FieldFacts>) -> Option<Self> {
        let needs_arn = facts.is_some_and(FieldFacts::takes_only_arn);
        let example = facts.and_then(|it| it.example.as_ref());
        let description = field.description.unwrap_or_default().to_lowercase();
        let sentence = first_sentence(&description);
        if facts.is_some_and(is_plain_value) || VALUE_PHRASES.iter().any(|it| sentence.contains(it))
        {
            return None;
        }
        let split = |name: &str| name.split('_').map(String::from).collect::<Vec<_>>();
        let mut parents: Vec<Vec<String>> = field.path.rsplit('.').map(split).collect();
        let mut noun = parents.remove(0);
        let handle = take_handle(&mut noun);
        // A bare `id` takes its noun from the block around it. A bare `name` is the block's own.
        let is_named_by_block =
            noun.is_empty() && handle != Some(Form::Name) && !parents.is_empty();
        if is_named_by_block {
            noun = parents.remove(0);
        }
        let last = noun.last_mut()?;
        *last = singular(last);
        let wants_short_name = SHORT_NAME_PHRASES.iter().any(|it| description.contains(it));
        let prose = sentence.replace('/', "");
        let prose = prose.split(|it: char| !it.is_ascii_alphanumeric());
        Some(Self {
            owner,
            top_level: Some(field.path.into()).filter(|_| !field.path.contains('.')),
            noun,
            is_named_by_block,
            handle: if needs_arn { Some(Form::Arn) } else { handle },
            written_handle: handle,
            described: if wants_short_name {
                Some(Form::Name)
            } else {
                described_form(&description, sentence)
            },
            wants_short_name,
            needs_arn,
            takes_simple_form: example.is_some_and(|it| !is_path(it)),
            accepted_path: example.filter(|it| is_path(it)).cloned(),
            parents,
            prose: prose.map(String::from).collect(),
        })
    }

    /// Whether it holds something that only a resource has, such as an ARN or a link.
    pub fn is_locator(&self) -> bool {
        let is_locator = |form| matches!(form, Form::Arn | Form::Email | Form::Link | Form::Path);
        self.handle
            .into_iter()
            .chain(self.described)
            .any(is_locator)
    }

    /// Whether anything but its noun says that it points at something.
    pub fn has_pointer(&self) -> bool {
        self.handle.is_some() || self.is_locator()
    }

    /// From the whole noun to its last word.
    pub fn endings(&self) -> impl Iterator<Item = Ending<'_>> {
        (0..self.noun.len()).map(|start| {
            let (qualifiers, words) = self.noun.split_at(start);
            Ending {
                text: words.concat(),
                words,
                qualifiers,
            }
        })
    }
}

impl Ending<'_> {
    pub fn is_phrase(&self) -> bool {
        self.words.len() > 1
    }

    pub fn is_plain_word(&self) -> bool {
        !self.is_phrase() && self.ends_in_plain_word()
    }

    pub fn ends_in_plain_word(&self) -> bool {
        self.words
            .last()
            .is_some_and(|it| PLAIN_WORDS.contains(&it.as_str()))
    }

    pub fn ends_in_role(&self) -> bool {
        self.words.last().is_some_and(|it| is_role(it))
    }
}

pub fn is_role(word: &str) -> bool {
    ROLES.contains(&word)
}

fn is_path(example: &str) -> bool {
    example.starts_with('/')
}

/// `lb` for `load` and `balancer`.
pub fn initials(words: &[String]) -> String {
    words
        .iter()
        .filter_map(|word| word.chars().next())
        .collect()
}

fn is_plain_value(facts: &FieldFacts) -> bool {
    let is_literal = |example: &String| {
        let is_time_or_range = example.ends_with(['Z', 's']) || example.ends_with("/24");
        example.starts_with('{') || is_time_or_range && !is_path(example)
    };
    facts.allowed.is_some() || facts.example.as_ref().is_some_and(is_literal)
}

fn take_handle(words: &mut Vec<String>) -> Option<Form> {
    if words.len() > 2 && words.last()? == "list" {
        words.pop();
    }
    let last = singular(words.last()?);
    let (_, form) = HANDLES.into_iter().find(|(word, _)| *word == last)?;
    let is_self_link = words.len() > 1 && words[words.len() - 2] == "self";
    match last.as_str() {
        "link" if is_self_link => words.truncate(words.len() - 2),
        "link" => return None,
        _ => _ = words.pop(),
    }
    Some(form)
}

fn first_sentence(description: &str) -> &str {
    let mut text = description;
    for label in ["required. ", "optional. ", "input only. ", "immutable. "] {
        text = text.trim_start_matches(label);
    }
    let ends = [". ", ".\n"].into_iter().filter_map(|end| text.find(end));
    ends.min().map_or(text, |end| &text[..=end])
}

fn described_form(description: &str, sentence: &str) -> Option<Form> {
    let said = PHRASES.iter().find(|(phrase, _)| sentence.contains(phrase));
    let shows_path = ["s/{", "s/*", "s/<", "s/[", "projects/"]
        .iter()
        .any(|it| description.contains(it));
    match said.map(|(_, form)| *form) {
        Some(form @ (Form::Email | Form::Link | Form::Arn)) => Some(form),
        _ if description.contains("}@") => None,
        _ if shows_path => Some(Form::Path),
        form => form,
    }
}

fn singular(word: &str) -> String {
    if let Some(stem) = word.strip_suffix("ies") {
        return format!("{stem}y");
    }
    match word.strip_suffix('s') {
        Some(stem) if stem.ends_with("sse") => stem.trim_end_matches('e').into(),
        Some(stem) if !stem.ends_with(['s', 'u', 'a']) => stem.into(),
        _ => word.into(),
    }
}
