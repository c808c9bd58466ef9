//! Following a function, and what that has seen on the way.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::data::{Closure, Guard, Object, Scope, Term, Value};
use super::object::all;
use super::program::{Declared, Program};
use super::syntax::{File, Function, Type};
use crate::commands::takeover::place::Place;

/// For one call from outside, so that any text is read in bounded time.
const MAX_STEPS: usize = 2_000_000;
/// For all calls together.
const MAX_TOTAL_STEPS: usize = 100_000_000;
const MAX_CALL_DEPTH: usize = 16;
const MAX_GUARDS: usize = 256;

pub struct Reader<'p> {
    pub program: &'p Program,
    /// The calls that left the checkout.
    pub outside_calls: Vec<OutsideCall<'p>>,
    /// The assignments that were followed.
    pub assignments: HashSet<&'p Place>,
    /// The objects that were made to record writes to something that had none.
    pub stand_ins: Vec<Rc<Object<'p>>>,
    /// The functions that were too large or too deep to follow to their ends.
    pub abandoned: HashSet<&'p Place>,
    pub(super) guards: Vec<Rc<Guard<'p>>>,
    /// What was last read from a package's own map, and where it stands there.
    pub(super) last_table_item: Option<(Value<'p>, &'p Place)>,
    /// The values of packages, by folder and name.
    package_values: HashMap<(&'p str, &'p str), Value<'p>>,
    is_in_package_value: bool,
    stack: Vec<&'p Function>,
    steps: usize,
    step_limit: usize,
}

pub struct OutsideCall<'p> {
    pub callee: Value<'p>,
    pub arguments: Vec<Value<'p>>,
    pub place: &'p Place,
}

/// One call that is being followed.
pub(super) struct Frame<'p> {
    pub file: &'p File,
    pub scope: Rc<Scope<'p>>,
    pub function: Option<&'p Function>,
    /// How many guards were open at the call.
    pub outer_guards: usize,
    /// Each `return` that is no failure: when it is taken, and its values.
    pub returns: Vec<(Value<'p>, Vec<Value<'p>>)>,
}

impl<'p> Reader<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            outside_calls: Vec::new(),
            assignments: HashSet::new(),
            stand_ins: Vec::new(),
            last_table_item: None,
            abandoned: HashSet::new(),
            guards: Vec::new(),
            package_values: HashMap::new(),
            is_in_package_value: false,
            stack: Vec::new(),
            steps: 0,
            step_limit: 0,
        }
    }

    /// A function that a file declares.
    pub fn function(file: &'p File, function: &'p Function) -> Value<'p> {
        let scope = None;
        Value::Closure(Rc::new(Closure {
            function,
            file,
            scope,
        }))
    }

    /// The first result of a function, on its paths that do not fail. Missing arguments are unknown.
    pub fn call(&mut self, callee: &Value<'p>, arguments: &[Value<'p>]) -> Value<'p> {
        self.step_limit = (self.steps + MAX_STEPS).min(MAX_TOTAL_STEPS);
        let results = self.apply(callee, arguments.into(), None);
        results.into_iter().next().unwrap_or(Value::Unknown)
    }

    /// A name that a package declares, by the package's import path.
    pub fn imported(&mut self, import: &'p str, name: &'p str) -> Value<'p> {
        let folder = self.program.folder_of(import);
        let found = folder.and_then(|folder| self.package_value(folder, name));
        found.unwrap_or(Value::Outside(import, name))
    }

    /// An empty object that records what is written to it, and otherwise reads as `base`.
    pub fn stand_in(&self, base: Value<'p>) -> Rc<Object<'p>> {
        let object = self.new_object(Type::Other);
        object.base.replace(Some(base));
        object
    }

    /// Gives a stand-in's member a value.
    pub fn set(&self, object: &Object<'p>, name: &str, value: Value<'p>) {
        object.write(name.into(), value, &[], None);
    }

    pub(super) fn new_object(&self, own_type: Type) -> Rc<Object<'p>> {
        Rc::new(Object::new(
            own_type,
            &self.guards,
            self.is_in_package_value,
        ))
    }

    pub(super) fn new_scope(&self, outer: Option<Rc<Scope<'p>>>) -> Rc<Scope<'p>> {
        let variables = Object::new(Type::Other, &self.guards, false);
        Rc::new(Scope { variables, outer })
    }

    /// Counts work. `false` means that the function is to be left where it is.
    pub(super) fn may_spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        let may = self.steps < self.step_limit && self.guards.len() < MAX_GUARDS;
        if !may {
            self.abandoned
                .extend(self.stack.first().map(|it| &it.place));
        }
        may
    }

    /// A name that the package in a folder declares.
    pub fn package_value(&mut self, folder: &'p str, name: &'p str) -> Option<Value<'p>> {
        let (file, expr) = match self.program.declared(folder, name)? {
            (file, Declared::Function(function)) => return Some(Self::function(file, function)),
            (file, Declared::Value(expr)) => (file, expr),
        };
        if let Some(known) = self.package_values.get(&(folder, name)) {
            return Some(known.clone());
        }
        // One that is made of itself is unknown.
        self.package_values.insert((folder, name), Value::Unknown);
        let guards = std::mem::take(&mut self.guards);
        let was_inside = std::mem::replace(&mut self.is_in_package_value, true);
        let value = self.evaluate(expr, &mut self.frame(file, None, None));
        (self.guards, self.is_in_package_value) = (guards, was_inside);
        self.package_values.insert((folder, name), value.clone());
        Some(value)
    }

    fn frame(
        &self,
        file: &'p File,
        function: Option<&'p Function>,
        outer: Option<Rc<Scope<'p>>>,
    ) -> Frame<'p> {
        Frame {
            file,
            scope: self.new_scope(outer),
            function,
            outer_guards: self.guards.len(),
            returns: Vec::new(),
        }
    }

    /// All results of a call.
    pub(super) fn apply(
        &mut self,
        callee: &Value<'p>,
        arguments: Vec<Value<'p>>,
        place: Option<&'p Place>,
    ) -> Vec<Value<'p>> {
        if let Value::Closure(closure) = callee {
            return self.follow(closure, arguments);
        }
        if let Some(Term::Either(condition, then, otherwise)) = callee.term() {
            let mut first = |callee, condition| {
                let results =
                    self.under(condition, |it| it.apply(callee, arguments.clone(), place));
                results.into_iter().next().unwrap_or(Value::Unknown)
            };
            let (then, otherwise) = (
                first(then, condition.clone()),
                first(otherwise, condition.clone().negated()),
            );
            return vec![Value::either(condition.clone(), then, otherwise)];
        }
        if let Some(result) = self.builtin(callee, &arguments) {
            return vec![result];
        }
        for object in arguments.iter().filter_map(Value::object) {
            object.is_exposed.set(!object.is_shared);
        }
        self.outside_calls.extend(place.map(|place| OutsideCall {
            callee: callee.clone(),
            arguments: arguments.clone(),
            place,
        }));
        vec![Term::Call(callee.clone(), arguments).into()]
    }

    fn under<T>(&mut self, condition: Value<'p>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guards.len();
        self.assume(condition, false);
        let done = work(self);
        self.guards.truncate(outer);
        done
    }

    pub(super) fn assume(&mut self, condition: Value<'p>, is_past_return: bool) {
        if !matches!(condition, Value::Bool(true)) {
            self.guards.push(Rc::new(Guard {
                condition,
                is_past_return,
            }));
        }
    }

    fn follow(&mut self, closure: &Closure<'p>, mut arguments: Vec<Value<'p>>) -> Vec<Value<'p>> {
        let function = closure.function;
        let depth = self
            .stack
            .iter()
            .filter(|it| std::ptr::eq(**it, function))
            .count();
        // Rules wrap each other, so one function may be met again. Real recursion is cut short.
        if depth > 1 {
            return Vec::new();
        }
        if self.stack.len() == MAX_CALL_DEPTH {
            self.abandoned.insert(&function.place);
            return Vec::new();
        }
        self.stack.push(function);
        let mut frame = self.frame(closure.file, Some(function), closure.scope.clone());
        let fixed = function.parameters.len().saturating_sub(1);
        if function.is_variadic && arguments.len() >= fixed {
            let rest = arguments.split_off(fixed);
            arguments.push(self.list(rest));
        }
        arguments.resize(function.parameters.len(), Value::Unknown);
        let results = function
            .results
            .iter()
            .map(|(name, own)| (name, self.zero(own)));
        for (name, value) in function.parameters.iter().zip(arguments).chain(results) {
            self.set(&frame.scope.variables, name, value);
        }
        self.block(&function.body, &mut frame);
        self.guards.truncate(frame.outer_guards);
        self.stack.pop();
        merged(frame.returns)
    }

    /// When the present line of a function is reached, if no earlier `return` was taken.
    pub(super) fn condition_in(&self, frame: &Frame<'p>) -> Value<'p> {
        let mut own = self.guards[frame.outer_guards..].to_vec();
        own.retain(|it| !it.is_past_return);
        all(&own)
    }
}

/// The results of a function, whichever `return` is taken. The last is what is left.
fn merged<'p>(mut returns: Vec<(Value<'p>, Vec<Value<'p>>)>) -> Vec<Value<'p>> {
    let Some((_, mut results)) = returns.pop() else {
        return Vec::new();
    };
    for (condition, values) in returns.into_iter().rev() {
        for (result, value) in results.iter_mut().zip(values) {
            if !(result.is_nothing() && value.is_nothing()) {
                *result = Value::either(condition.clone(), value, result.clone());
            }
        }
    }
    results
}
