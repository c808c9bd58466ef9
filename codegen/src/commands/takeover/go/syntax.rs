//! The part of Go's syntax that the reader follows. Types are kept only as names.

use std::collections::BTreeMap;

use crate::commands::takeover::place::Place;

#[derive(Default)]
pub struct File {
    /// From the checkout's top, with `/`.
    pub path: String,
    pub package: String,
    /// Each import's own name, if it is given one, and its path.
    pub imports: Vec<(Option<String>, String)>,
    pub functions: Vec<(String, Function)>,
    /// Each method, after the name of its receiver's type.
    pub methods: Vec<(String, Function)>,
    /// Constants and variables.
    pub values: Vec<(String, Expr)>,
    /// For each struct, the JSON name of each field that has a tag.
    pub structs: BTreeMap<String, BTreeMap<String, String>>,
    /// The JSON names of the fields that are pointers.
    pub pointers: Vec<String>,
    /// Each `x.Field = …`, wherever it stands.
    pub assigned_fields: Vec<(String, Place)>,
    /// Each `x.Name` that is read or called.
    pub mentions: Vec<(String, Place)>,
    /// The first place that is not Go, or is nested too deeply.
    pub fault: Option<Place>,
}

pub struct Function {
    pub parameters: Vec<String>,
    pub is_variadic: bool,
    /// The name, or an empty text, and the type of each result.
    pub results: Vec<(String, Type)>,
    pub body: Vec<Statement>,
    pub place: Place,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// Without its package, and without a `*`.
    Named(String),
    List,
    Map,
    Other,
}

pub enum Expr {
    Name(String),
    Text(String),
    Number(f64),
    Select(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Call>),
    Literal(Type, Vec<Item>),
    /// `make(T)`, `new(T)`, or a variable that is given no value.
    Zero(Type),
    Function(Box<Function>),
    Not(Box<Expr>),
    Binary(String, Box<Expr>, Box<Expr>),
    /// `x.(T)`
    Assertion(Box<Expr>),
    /// Anything else, with the expressions inside it.
    Other(Vec<Expr>),
}

pub struct Call {
    pub callee: Expr,
    pub arguments: Vec<Expr>,
    /// The last argument ends in `...`.
    pub spreads: bool,
    pub place: Place,
}

/// One element of a composite literal.
pub struct Item {
    pub key: Option<Expr>,
    pub value: Expr,
    pub place: Place,
}

pub enum Statement {
    Declare(Vec<String>, Vec<Expr>),
    Assign(Vec<Expr>, Vec<Expr>, Place),
    Evaluate(Expr),
    Return(Vec<Expr>),
    /// An `if` with its `else`s, or a `switch`. The first branch whose test holds is taken.
    Choose(Vec<Branch>),
    /// A loop over `range`, with the names of its key and value. Any other loop is over nothing known.
    Loop(Vec<String>, Expr, Vec<Statement>),
    Block(Vec<Statement>),
    /// A block that `break` leaves.
    Switch(Vec<Statement>),
    Break,
    Continue,
}

pub struct Branch {
    /// `None` for `else` and `default`.
    pub test: Option<Expr>,
    pub body: Vec<Statement>,
}

impl File {
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

impl Function {
    pub fn returns(&self, type_name: &str) -> bool {
        let is_it = |own: &Type| matches!(own, Type::Named(name) if name == type_name);
        self.results.last().is_some_and(|(_, own)| is_it(own))
    }
}
