//! Writing to objects and variables, and reading them. Each write is kept with its conditions.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use super::data::{Guard, Object, Term, Value, Write};
use super::syntax::Type;
use crate::commands::takeover::place::Place;

fn known(key: &Value) -> Option<Rc<str>> {
    match key {
        Value::Text(text) => Some(text.clone()),
        Value::Number(index) => Some(index.to_string().into()),
        _ => None,
    }
}

fn beyond<'p>(guards: &[Rc<Guard<'p>>], given: &[Rc<Guard<'p>>]) -> Vec<Rc<Guard<'p>>> {
    let is_given = |guard: &&Rc<Guard<'p>>| given.iter().any(|it| Rc::ptr_eq(it, guard));
    guards.iter().filter(|it| !is_given(it)).cloned().collect()
}

/// The condition that all of these hold.
pub fn all<'p>(guards: &[Rc<Guard<'p>>]) -> Value<'p> {
    let conditions = guards.iter().map(|it| it.condition.clone());
    conditions.fold(Value::Bool(true), Value::and)
}

impl<'p> Object<'p> {
    pub fn new(own_type: Type, guards: &[Rc<Guard<'p>>], is_shared: bool) -> Self {
        Self {
            own_type,
            base: RefCell::default(),
            decoded_from: RefCell::default(),
            is_shared,
            is_exposed: Cell::default(),
            made_under: guards.into(),
            writes: RefCell::default(),
            positions: RefCell::default(),
        }
    }

    pub fn type_name(&self) -> &str {
        match &self.own_type {
            Type::Named(name) => name,
            Type::List | Type::Map | Type::Other => "",
        }
    }

    /// In the order in which they happened.
    pub fn writes(&self) -> Ref<'_, Vec<Write<'p>>> {
        self.writes.borrow()
    }

    pub fn has(&self, key: &Value) -> bool {
        self.positions.borrow().contains_key(&known(key))
    }

    pub(super) fn write(
        &self,
        key: Value<'p>,
        value: Value<'p>,
        guards: &[Rc<Guard<'p>>],
        place: Option<&'p Place>,
    ) {
        let mut writes = self.writes.borrow_mut();
        let mut positions = self.positions.borrow_mut();
        positions.entry(known(&key)).or_default().push(writes.len());
        writes.push(Write {
            key,
            value,
            guards: beyond(guards, &self.made_under),
            place,
            source: None,
            is_promotion: false,
        });
    }

    pub(super) fn annotate_last(&self, source: Option<&'p Place>, is_promotion: bool) {
        if let Some(last) = self.writes.borrow_mut().last_mut() {
            (last.source, last.is_promotion) = (source, is_promotion);
        }
    }

    /// Where a key was last given a value.
    pub(super) fn place_of(&self, key: &Value) -> Option<&'p Place> {
        let last = *self.positions.borrow().get(&known(key))?.last()?;
        self.writes()[last].place
    }

    /// Whether it was made under an open condition.
    pub fn is_conditional(&self) -> bool {
        !self.made_under.is_empty()
    }

    /// The writes to a key that may still count, the newest first, each with the condition for that.
    pub(super) fn live_writes(
        &self,
        key: &Value,
        guards: &[Rc<Guard<'p>>],
    ) -> Vec<(Value<'p>, Write<'p>)> {
        const MOST: usize = 64;
        let (writes, positions) = (self.writes(), self.positions.borrow());
        let at = known(key).and_then(|key| positions.get(&Some(key)));
        let mut live = Vec::new();
        for write in at.into_iter().flatten().rev().map(|at| &writes[*at]) {
            let (mut write, open) = (write.clone(), beyond(&write.guards, guards));
            if live.len() == MOST {
                write.value = Value::Unknown;
                live.push((Value::Bool(true), write));
                break;
            }
            live.push((all(&open), write));
            if open.is_empty() {
                break;
            }
        }
        live
    }

    /// The value at a key under these guards. `before` gives it for the time before any write.
    pub(super) fn read(
        &self,
        key: &Value,
        guards: &[Rc<Guard<'p>>],
        before: impl FnOnce() -> Value<'p>,
    ) -> Value<'p> {
        let mut live = self.live_writes(key, guards);
        let oldest = live.pop_if(|(condition, _)| matches!(condition, Value::Bool(true)));
        let oldest = oldest.map_or_else(before, |(_, write)| write.value);
        let over = |older, (condition, write): (_, Write<'p>)| {
            Value::either(condition, write.value, older)
        };
        live.into_iter().rev().fold(oldest, over)
    }

    /// Whether the writes are all that the object holds, so that any other key is absent.
    pub(super) fn is_complete(&self) -> bool {
        matches!(self.own_type, Type::Map | Type::List)
            && self.base.borrow().is_none()
            && !self.is_exposed.get()
            && !self.has(&Value::Unknown)
    }

    /// The items of a slice, if they are all known to be there.
    pub fn items(&self) -> Option<Vec<Value<'p>>> {
        if self.own_type != Type::List || self.base.borrow().is_some() || self.has(&Value::Unknown)
        {
            return None;
        }
        let item = |index| self.read(&Value::Number(index as f64), &[], || Value::Nil);
        Some((0..self.positions.borrow().len()).map(item).collect())
    }

    /// The member that nothing is known of.
    pub(super) fn unknown_member(self: &Rc<Self>, key: &Value<'p>) -> Value<'p> {
        Term::Member(Value::Object(self.clone()), key.clone()).into()
    }
}
