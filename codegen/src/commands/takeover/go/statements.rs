//! Following statements. Both sides of an open condition are followed, each under its guard.

use super::data::{Term, Value};
use super::object::all;
use super::reader::{Frame, Reader};
use super::syntax::{Branch, Expr, Statement, Type};
use crate::commands::takeover::place::Place;

/// How some statements ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Continue,
    Break,
    Return,
    /// The function gave an error or panicked. What follows does not depend on that.
    Fail,
}

impl<'p> Reader<'p> {
    pub(super) fn block(&mut self, statements: &'p [Statement], frame: &mut Frame<'p>) -> Flow {
        let inner = self.new_scope(Some(frame.scope.clone()));
        let outer = std::mem::replace(&mut frame.scope, inner);
        let mut flows = statements.iter().map(|it| self.statement(it, frame));
        let flow = flows.find(|flow| *flow != Flow::Next);
        frame.scope = outer;
        flow.unwrap_or(Flow::Next)
    }

    fn statement(&mut self, statement: &'p Statement, frame: &mut Frame<'p>) -> Flow {
        if !self.may_spend(1) {
            self.record_return(vec![Value::Unknown], frame);
            return Flow::Return;
        }
        match statement {
            Statement::Declare(names, values) => {
                let values = self.values(values, names.len(), frame);
                for (name, value) in names.iter().zip(values) {
                    self.set(&frame.scope.variables, name, value);
                }
            }
            Statement::Assign(targets, values, place) => {
                self.assignments.insert(place);
                for (target, value) in targets
                    .iter()
                    .zip(self.values(values, targets.len(), frame))
                {
                    self.assign(target, value, place, false, frame);
                }
            }
            Statement::Evaluate(expr) => {
                if self.evaluate(expr, frame).call_of("panic").is_some() {
                    return Flow::Fail;
                }
            }
            Statement::Return(values) => return self.leave(values, frame),
            Statement::Choose(branches) => return self.choose(branches, frame),
            Statement::Loop(names, over, body) => return self.repeat(names, over, body, frame),
            Statement::Block(statements) => return self.block(statements, frame),
            Statement::Switch(statements) => match self.block(statements, frame) {
                Flow::Break => {}
                flow => return flow,
            },
            Statement::Break => return Flow::Break,
            Statement::Continue => return Flow::Continue,
        }
        Flow::Next
    }

    fn leave(&mut self, exprs: &'p [Expr], frame: &mut Frame<'p>) -> Flow {
        let results = frame.function.map_or(&[][..], |it| &it.results);
        let values = match exprs {
            [] => results
                .iter()
                .map(|(name, _)| self.name(name, frame))
                .collect(),
            _ => self.values(exprs, results.len(), frame),
        };
        // `return x, err` fails where it is guarded. As the last line, it passes on whatever came.
        let is_guarded = !matches!(self.condition_in(frame), Value::Bool(true));
        let is_made = |error: &Value| {
            ["New", "Errorf"]
                .iter()
                .any(|it| error.call_of(it).is_some())
        };
        let is_error = |error: &Value| {
            is_made(error) || is_guarded && exprs.len() == results.len() && !error.is_nothing()
        };
        if frame.function.is_some_and(|it| it.returns("error"))
            && values.last().is_some_and(is_error)
        {
            return Flow::Fail;
        }
        self.record_return(values, frame);
        Flow::Return
    }

    fn record_return(&mut self, values: Vec<Value<'p>>, frame: &mut Frame<'p>) {
        frame.returns.push((self.condition_in(frame), values));
    }

    fn choose(&mut self, branches: &'p [Branch], frame: &mut Frame<'p>) -> Flow {
        let outer = self.guards.len();
        // For each branch that may be taken: when it is, how it ends, and when it runs to that end.
        let mut taken = Vec::new();
        let mut none_yet = Value::Bool(true);
        for branch in branches {
            let test = branch.test.as_ref();
            let test = test.map_or(Value::Bool(true), |it| self.evaluate(it, frame));
            if matches!(test, Value::Bool(false)) {
                continue;
            }
            let before = self.guards.len();
            self.assume(test.clone(), false);
            let entered = self.guards.len();
            let flow = self.block(&branch.body, frame);
            taken.push((
                none_yet.clone().and(test.clone()),
                flow,
                self.guards.split_off(entered),
            ));
            self.guards.truncate(before);
            none_yet = none_yet.and(test.clone().negated());
            if matches!(none_yet, Value::Bool(false)) {
                break;
            }
            // A branch that fails says nothing about the others.
            if flow != Flow::Fail {
                self.assume(test.negated(), flow == Flow::Return);
            }
        }
        self.guards.truncate(outer);
        let flows = || taken.iter().map(|(_, flow, _)| *flow);
        if matches!(none_yet, Value::Bool(false)) && flows().all(|flow| flow != Flow::Next) {
            let order = [Flow::Continue, Flow::Break, Flow::Return];
            return order
                .into_iter()
                .find(|it| flows().any(|own| own == *it))
                .unwrap_or(Flow::Fail);
        }
        for (condition, flow, rest) in taken {
            match flow {
                Flow::Fail => {}
                Flow::Next if rest.is_empty() => {}
                Flow::Next => {
                    let is_past_return = rest.iter().all(|it| it.is_past_return);
                    self.assume(
                        condition.and(all(&rest).negated()).negated(),
                        is_past_return,
                    );
                }
                Flow::Continue | Flow::Break | Flow::Return => {
                    self.assume(condition.negated(), flow == Flow::Return)
                }
            }
        }
        Flow::Next
    }

    /// A loop over something unknown is followed once, under a guard that nothing explains.
    fn repeat(
        &mut self,
        names: &'p [String],
        over: &'p Expr,
        body: &'p [Statement],
        frame: &mut Frame<'p>,
    ) -> Flow {
        let over = self.evaluate(over, frame);
        let known = self.entries(&over);
        let (is_known, outer) = (known.is_some(), self.guards.len());
        let unknown = || vec![[Value::Unknown, Term::Member(over, Value::Unknown).into()]];
        for entry in known.unwrap_or_else(unknown) {
            if !is_known {
                self.assume(Value::Unknown, false);
            }
            let inner = self.new_scope(Some(frame.scope.clone()));
            for (name, value) in names.iter().zip(entry) {
                self.set(&inner.variables, name, value);
            }
            let around = std::mem::replace(&mut frame.scope, inner);
            let flow = self.block(body, frame);
            frame.scope = around;
            self.guards.truncate(outer);
            match flow {
                Flow::Return | Flow::Fail if is_known => return flow,
                Flow::Break => break,
                Flow::Next | Flow::Continue | Flow::Return | Flow::Fail => {}
            }
        }
        Flow::Next
    }

    fn entries(&mut self, over: &Value<'p>) -> Option<Vec<[Value<'p>; 2]>> {
        let object = over.object()?;
        let count = object.writes().len();
        if !self.may_spend(count) {
            return None;
        }
        if let Some(items) = object.items() {
            let indexes = (0..).map(|index: u32| Value::Number(index.into()));
            return Some(indexes.zip(items).map(Into::into).collect());
        }
        let writes = object.writes();
        let is_plain = object.is_complete() && writes.iter().all(|it| it.guards.is_empty());
        is_plain.then(|| {
            writes
                .iter()
                .map(|it| [it.key.clone(), it.value.clone()])
                .collect()
        })
    }

    fn assign(
        &mut self,
        target: &'p Expr,
        value: Value<'p>,
        place: &'p Place,
        is_promotion: bool,
        frame: &mut Frame<'p>,
    ) {
        let (holder, key) = match target {
            Expr::Name(name) => return self.assign_variable(name, value, frame),
            Expr::Select(holder, name) => (holder, name.as_str().into()),
            Expr::Index(holder, key) => (holder, self.evaluate(key, frame)),
            _ => return,
        };
        let old = self.evaluate(holder, frame);
        let own = old.object().filter(|it| !it.is_shared).cloned();
        // Any other holder becomes an object that records writes, and that otherwise reads as before.
        let object = own.clone().unwrap_or_else(|| self.stand_in(old));
        let source = self
            .last_table_item
            .as_ref()
            .filter(|(item, _)| item.is_same(&value));
        object.write(key, value, &self.guards, Some(place));
        object.annotate_last(source.map(|(_, place)| *place), is_promotion);
        if own.is_none() {
            self.stand_ins.push(object.clone());
            self.assign(holder, Value::Object(object), place, true, frame);
        }
    }

    fn assign_variable(&mut self, name: &str, value: Value<'p>, frame: &Frame<'p>) {
        let key = Value::from(name);
        let mut scopes = std::iter::successors(Some(&frame.scope), |it| it.outer.as_ref());
        if let Some(scope) = scopes.find(|it| it.variables.has(&key)) {
            scope.variables.write(key, value, &self.guards, None);
        }
    }

    pub(super) fn zero(&self, own_type: &Type) -> Value<'p> {
        match own_type {
            Type::Named(name) if name == "string" => "".into(),
            Type::Named(name) if name == "bool" => Value::Bool(false),
            Type::Named(name) if name == "error" => Value::Nil,
            Type::Other => Value::Nil,
            Type::Named(_) | Type::List | Type::Map => {
                Value::Object(self.new_object(own_type.clone()))
            }
        }
    }
}
