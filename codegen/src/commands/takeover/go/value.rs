//! Making values, and asking what they are made of.

use std::rc::Rc;

use super::data::{Closure, Object, Operator, Scope, Term, Value};
use super::program::{is_upjets, last_word};

/// A value that is made of more parts than this is unknown, so that no text can make one explode.
const MAX_SIZE: usize = 4096;
const MAX_TEXT_BYTES: usize = 16 * 1024;

impl Closure<'_> {
    /// The known texts among the variables that it can see.
    pub fn captured_texts(&self) -> Vec<String> {
        let scopes = std::iter::successors(self.scope.as_ref(), |it| it.outer.as_ref());
        let of_scope = |scope: &Rc<Scope>| {
            Vec::from_iter(
                scope
                    .variables
                    .writes()
                    .iter()
                    .filter_map(|it| it.value.text().map(String::from)),
            )
        };
        scopes.flat_map(of_scope).collect()
    }
}

impl<'p> Term<'p> {
    pub fn parts(&self) -> Vec<&Value<'p>> {
        match self {
            Self::Outcome => Vec::new(),
            Self::Present(only) | Self::Not(only) => vec![only],
            Self::Member(a, b) | Self::Binary(_, a, b) => vec![a, b],
            Self::Either(a, b, c) => vec![a, b, c],
            Self::Call(callee, arguments) => [callee].into_iter().chain(arguments).collect(),
            Self::Joined(parts) => parts.iter().collect(),
        }
    }
}

impl<'p> From<Term<'p>> for Value<'p> {
    fn from(term: Term<'p>) -> Self {
        let size_of = |part: &Self| match part {
            Self::Term(_, size) => *size,
            _ => 1,
        };
        match term.parts().into_iter().map(size_of).sum::<usize>() + 1 {
            size @ ..=MAX_SIZE => Self::Term(Rc::new(term), size),
            _ => Self::Unknown,
        }
    }
}

impl From<&str> for Value<'_> {
    fn from(text: &str) -> Self {
        match text.len() {
            ..=MAX_TEXT_BYTES => Self::Text(text.into()),
            _ => Self::Unknown,
        }
    }
}

impl<'p> Value<'p> {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn term(&self) -> Option<&Term<'p>> {
        match self {
            Self::Term(term, _) => Some(term),
            _ => None,
        }
    }

    pub fn object(&self) -> Option<&Rc<Object<'p>>> {
        match self {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    /// Whether two values are known to be one and the same.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil, Self::Nil) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Symbol(a), Self::Symbol(b)) => a == b,
            (Self::Object(a), Self::Object(b)) => Rc::ptr_eq(a, b),
            (Self::Closure(a), Self::Closure(b)) => Rc::ptr_eq(a, b),
            (Self::Term(a, _), Self::Term(b, _)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn is_symbol(&self, name: &str) -> bool {
        matches!(self, Self::Symbol(own) if *own == name)
    }

    /// Whether this is `nil` or an empty text.
    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Nil) || self.text() == Some("")
    }

    /// The holder and the name, if this is a named member of something unknown.
    pub fn member(&self) -> Option<(&Self, &str)> {
        match self.term()? {
            Term::Member(holder, key) => Some((holder, key.text()?)),
            _ => None,
        }
    }

    /// What the value is a member of in the end, and the names on the way there. First items are
    /// passed through.
    pub fn chain(&self) -> (&Self, Vec<&str>) {
        let (mut root, mut names) = (self, Vec::new());
        loop {
            root = match root.term() {
                Some(Term::Member(holder, Self::Number(0.0))) => holder,
                Some(Term::Member(holder, Self::Text(name))) => {
                    names.insert(0, &**name);
                    holder
                }
                _ => return (root, names),
            };
        }
    }

    /// The name of a function or method from outside, without its package or receiver.
    pub fn outside_name(&self) -> Option<&str> {
        match self {
            Self::Outside(_, name) => Some(name),
            _ => self.member().map(|(_, name)| name),
        }
    }

    /// Whether this is the name that Go writes as `package.name`.
    pub fn is_outside(&self, package: &str, name: &str) -> bool {
        matches!(self, Self::Outside(path, own) if *own == name && last_word(path) == package)
    }

    pub fn is_upjets(&self) -> bool {
        matches!(self, Self::Outside(path, _) if is_upjets(path))
    }

    /// The callee and the arguments, if this is a call of an outside function or method of this name.
    pub fn call_of(&self, name: &str) -> Option<(&Self, &[Self])> {
        match self.term()? {
            Term::Call(callee, arguments) if callee.outside_name() == Some(name) => {
                Some((callee, arguments))
            }
            _ => None,
        }
    }

    /// Every value that this may be, whatever the conditions.
    pub fn outcomes(&self) -> Vec<&Self> {
        match self.term() {
            Some(Term::Either(_, then, otherwise)) => {
                [then.outcomes(), otherwise.outcomes()].concat()
            }
            _ => vec![self],
        }
    }

    /// Whether the value, or one that it is made of, passes a test. Objects are not entered.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let mut parts = self.term().into_iter().flat_map(Term::parts);
        test(self) || parts.any(|part| part.any(test))
    }

    pub fn negated(self) -> Self {
        match (&self, self.term()) {
            (Self::Bool(holds), _) => Self::Bool(!holds),
            (_, Some(Term::Not(inner))) => inner.clone(),
            _ => Term::Not(self).into(),
        }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Bool(false), _) | (_, Self::Bool(false)) => Self::Bool(false),
            (Self::Bool(true), only) | (only, Self::Bool(true)) => only,
            (a, b) => Term::Binary(Operator::And, a, b).into(),
        }
    }

    pub fn either(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition {
            Self::Bool(true) => then,
            Self::Bool(false) => otherwise,
            _ if then.is_same(&otherwise) => then,
            _ => Term::Either(condition, then, otherwise).into(),
        }
    }

    /// The texts one after the other, with neighbours that are known made one.
    pub fn joined(values: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = Vec::<Self>::new();
        for value in values {
            let inner = match value.term() {
                Some(Term::Joined(inner)) => inner.clone(),
                _ => vec![value],
            };
            for part in inner.into_iter().filter(|it| it.text() != Some("")) {
                match (parts.last_mut(), part) {
                    (Some(last @ Self::Text(_)), Self::Text(next)) => {
                        *last = [last.text().unwrap_or_default(), &next]
                            .concat()
                            .as_str()
                            .into();
                    }
                    (_, part) => parts.push(part),
                }
            }
        }
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or("".into()),
            _ => Term::Joined(parts).into(),
        }
    }

    /// If this condition only asks whether something is set: that, and whether it must be.
    pub fn presence_test(&self) -> Option<(&Self, bool)> {
        let measured = |length: &'_ Self| length.call_of("len").is_some();
        let is_zero =
            |it: &Self| it.is_nothing() || it.object().is_some_and(|it| it.writes().is_empty());
        match self.term()? {
            Term::Present(subject) => Some((subject, true)),
            Term::Not(inner) => inner
                .presence_test()
                .map(|(subject, is_set)| (subject, !is_set)),
            Term::Binary(Operator::Equal, length, Self::Number(0.0)) if measured(length) => {
                Some((length.call_of("len")?.1.first()?, false))
            }
            Term::Binary(Operator::Less, Self::Number(0.0), length) if measured(length) => {
                Some((length.call_of("len")?.1.first()?, true))
            }
            Term::Binary(Operator::Equal, subject, zero) if is_zero(zero) => Some((subject, false)),
            Term::Binary(Operator::And, a, b) => match (a.presence_test()?, b.presence_test()?) {
                ((_, true), second @ (_, true)) => Some(second),
                _ => None,
            },
            _ => None,
        }
    }
}
