//! What the reader knows of a program's values. Values hold objects, and objects hold values.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::syntax::{File, Function, Type};
use crate::commands::takeover::place::Place;

#[derive(Clone)]
pub enum Value<'p> {
    Nil,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    /// An argument that the caller made up. It is never empty.
    Symbol(&'static str),
    /// A name from outside the checkout: its package's path, which is empty for Go's own, and itself.
    Outside(&'p str, &'p str),
    /// A struct, a map or a slice.
    Object(Rc<Object<'p>>),
    Closure(Rc<Closure<'p>>),
    /// With the number of values in it.
    Term(Rc<Term<'p>>, usize),
    Unknown,
}

pub struct Closure<'p> {
    pub function: &'p Function,
    pub file: &'p File,
    pub scope: Option<Rc<Scope<'p>>>,
}

pub enum Term<'p> {
    /// A field, or the item at a key or an index.
    Member(Value<'p>, Value<'p>),
    /// The first result of a function that cannot be read.
    Call(Value<'p>, Vec<Value<'p>>),
    /// A further result of one, which is usually its error.
    Outcome,
    /// Texts, one after the other.
    Joined(Vec<Value<'p>>),
    /// The `ok` of a map lookup or a type assertion.
    Present(Value<'p>),
    Not(Value<'p>),
    Binary(Operator, Value<'p>, Value<'p>),
    /// A condition, the value if it holds, and the value otherwise.
    Either(Value<'p>, Value<'p>, Value<'p>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    Less,
    And,
    Add,
    Subtract,
}

/// An open condition, under which some code runs.
pub struct Guard<'p> {
    pub condition: Value<'p>,
    /// The code only runs because an earlier `return` was not taken.
    pub is_past_return: bool,
}

#[derive(Clone)]
pub struct Write<'p> {
    pub key: Value<'p>,
    pub value: Value<'p>,
    /// Those that began after the object was made.
    pub guards: Vec<Rc<Guard<'p>>>,
    /// `None` for a variable or an item of a slice.
    pub place: Option<&'p Place>,
    /// The item of a table that the value was last read from.
    pub source: Option<&'p Place>,
    /// The value is the old one, made into an object that records writes.
    pub is_promotion: bool,
}

pub struct Object<'p> {
    pub own_type: Type,
    /// What the object was before the first write, if it was not empty.
    pub base: RefCell<Option<Value<'p>>>,
    /// The JSON or YAML that it was filled from.
    pub decoded_from: RefCell<Option<Value<'p>>>,
    /// It is a package's own, so a write makes a copy.
    pub is_shared: bool,
    /// Outside code has been given it, and may have filled it.
    pub is_exposed: Cell<bool>,
    /// The guards that were open when it was made.
    pub(super) made_under: Vec<Rc<Guard<'p>>>,
    pub(super) writes: RefCell<Vec<Write<'p>>>,
    /// The positions of the writes, by key. `None` stands for keys that are not known.
    pub(super) positions: RefCell<HashMap<Option<Rc<str>>, Vec<usize>>>,
}

/// The variables of a block.
pub struct Scope<'p> {
    pub variables: Object<'p>,
    pub outer: Option<Rc<Scope<'p>>>,
}
