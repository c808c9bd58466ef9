//! The values of expressions.

use std::rc::Rc;

use super::data::{Closure, Operator, Term, Value};
use super::reader::{Frame, Reader};
use super::syntax::{Call, Expr, Item, Type};

impl<'p> Reader<'p> {
    pub(super) fn evaluate(&mut self, expr: &'p Expr, frame: &mut Frame<'p>) -> Value<'p> {
        match expr {
            Expr::Name(name) => self.name(name, frame),
            Expr::Text(text) => text.as_str().into(),
            Expr::Number(number) => Value::Number(*number),
            Expr::Select(holder, name) => match self.package_named(holder, frame) {
                Some(import) => self.imported(import, name),
                None => {
                    let holder = self.evaluate(holder, frame);
                    self.member(&holder, &name.as_str().into())
                }
            },
            Expr::Index(holder, key) => {
                let (holder, key) = (self.evaluate(holder, frame), self.evaluate(key, frame));
                let item = self.member(&holder, &key);
                if let Some(place) = holder
                    .object()
                    .filter(|it| it.is_shared)
                    .and_then(|it| it.place_of(&key))
                {
                    self.last_table_item = Some((item.clone(), place));
                }
                item
            }
            Expr::Call(call) => self
                .results(call, frame)
                .into_iter()
                .next()
                .unwrap_or(Value::Unknown),
            Expr::Literal(own_type, items) => self.literal(own_type, items, frame),
            Expr::Zero(own_type) => self.zero(own_type),
            Expr::Function(function) => Value::Closure(Rc::new(Closure {
                function,
                file: frame.file,
                scope: Some(frame.scope.clone()),
            })),
            Expr::Not(inner) => self.evaluate(inner, frame).negated(),
            Expr::Binary(operator, left, right) => binary(
                operator,
                self.evaluate(left, frame),
                self.evaluate(right, frame),
            ),
            Expr::Assertion(inner) => self.evaluate(inner, frame),
            Expr::Other(inner) => {
                inner.iter().for_each(|it| drop(self.evaluate(it, frame)));
                Value::Unknown
            }
        }
    }

    /// The right side of an assignment to `count` targets.
    pub(super) fn values(
        &mut self,
        exprs: &'p [Expr],
        count: usize,
        frame: &mut Frame<'p>,
    ) -> Vec<Value<'p>> {
        let mut values = match (exprs, count) {
            ([Expr::Call(call)], 2..) => self.results(call, frame),
            ([only @ (Expr::Index(..) | Expr::Assertion(_))], 2) => {
                let value = self.evaluate(only, frame);
                vec![value.clone(), presence(&value)]
            }
            _ => exprs.iter().map(|it| self.evaluate(it, frame)).collect(),
        };
        values.resize(values.len().max(1), Value::Unknown);
        values.resize(count, Term::Outcome.into());
        values
    }

    pub(super) fn name(&mut self, name: &'p str, frame: &Frame<'p>) -> Value<'p> {
        let declared = self.variable(name, frame);
        let declared = declared.or_else(|| self.package_value(frame.file.folder(), name));
        declared.unwrap_or(match name {
            "nil" => Value::Nil,
            "true" | "false" => Value::Bool(name == "true"),
            _ => Value::Outside("", name),
        })
    }

    fn variable(&self, name: &str, frame: &Frame<'p>) -> Option<Value<'p>> {
        let key = Value::from(name);
        let mut scopes = std::iter::successors(Some(&frame.scope), |it| it.outer.as_ref());
        let scope = scopes.find(|it| it.variables.has(&key))?;
        Some(scope.variables.read(&key, &self.guards, || Value::Unknown))
    }

    fn package_named(&self, expr: &'p Expr, frame: &Frame<'p>) -> Option<&'p str> {
        let Expr::Name(name) = expr else { return None };
        let import = self.program.import(frame.file, name);
        import.filter(|_| self.variable(name, frame).is_none())
    }

    /// A field of a struct, or what a map or a slice has at a key.
    pub fn member(&self, holder: &Value<'p>, key: &Value<'p>) -> Value<'p> {
        self.member_within(holder, key, &mut 256)
    }

    /// Objects can lead back to themselves, so only so many are looked into.
    fn member_within(&self, holder: &Value<'p>, key: &Value<'p>, budget: &mut usize) -> Value<'p> {
        let Some(left) = budget.checked_sub(1) else {
            return Value::Unknown;
        };
        *budget = left;
        if let Some(Term::Either(condition, then, otherwise)) = holder.term() {
            // Code that reads a member has made sure that there is something to read it from.
            if let (Value::Nil, only) | (only, Value::Nil) = (then, otherwise) {
                return self.member_within(only, key, budget);
            }
            let (then, otherwise) = (
                self.member_within(then, key, budget),
                self.member_within(otherwise, key, budget),
            );
            return Value::either(condition.clone(), then, otherwise);
        }
        let Some(object) = holder.object() else {
            return Term::Member(holder.clone(), key.clone()).into();
        };
        let base = object.base.borrow().clone();
        object.read(key, &self.guards, || match (base, key) {
            (Some(base), _) => self.member_within(&base, key, budget),
            (None, Value::Text(_)) if object.is_complete() => Value::Nil,
            (None, _) => object.unknown_member(key),
        })
    }

    fn results(&mut self, call: &'p Call, frame: &mut Frame<'p>) -> Vec<Value<'p>> {
        let callee = self.evaluate(&call.callee, frame);
        let mut arguments: Vec<_> = call
            .arguments
            .iter()
            .map(|it| self.evaluate(it, frame))
            .collect();
        if call.spreads {
            let items = arguments.last().and_then(|it| it.object()?.items());
            if let Some(items) = items.filter(|it| self.may_spend(it.len())) {
                arguments.pop();
                arguments.extend(items);
            }
        }
        self.apply(&callee, arguments, Some(&call.place))
    }

    fn literal(&mut self, own_type: &Type, items: &'p [Item], frame: &mut Frame<'p>) -> Value<'p> {
        let is_list = *own_type == Type::Other && items.iter().all(|it| it.key.is_none());
        let object = self.new_object(if is_list {
            Type::List
        } else {
            own_type.clone()
        });
        self.may_spend(items.len());
        for (index, item) in items.iter().enumerate() {
            let key = match &item.key {
                // A named type may be a map, whose keys are often constants.
                Some(Expr::Name(name)) => match self.name(name, frame) {
                    Value::Text(text)
                        if *own_type == Type::Map || name.starts_with(char::is_lowercase) =>
                    {
                        Value::Text(text)
                    }
                    _ if *own_type == Type::Map => Value::Unknown,
                    _ => name.as_str().into(),
                },
                Some(key) => self.evaluate(key, frame),
                None => Value::Number(index as f64),
            };
            let value = self.evaluate(&item.value, frame);
            object.write(key, value, &self.guards, Some(&item.place));
        }
        Value::Object(object)
    }

    pub(super) fn list(&self, items: impl IntoIterator<Item = Value<'p>>) -> Value<'p> {
        let list = self.new_object(Type::List);
        for (index, item) in items.into_iter().enumerate() {
            list.write(Value::Number(index as f64), item, &self.guards, None);
        }
        Value::Object(list)
    }
}

fn presence<'p>(value: &Value<'p>) -> Value<'p> {
    match value {
        Value::Nil => Value::Bool(false),
        Value::Term(..) | Value::Unknown => Term::Present(value.clone()).into(),
        _ => Value::Bool(true),
    }
}

fn binary<'p>(operator: &str, left: Value<'p>, right: Value<'p>) -> Value<'p> {
    use Value::Number;
    let is_number = |it: &Value| matches!(it, Number(_));
    match (operator, left, right) {
        ("&&", a, b) => a.and(b),
        ("||", a, b) => a.negated().and(b.negated()).negated(),
        ("==", a, b) => equal(a, b),
        ("!=", a, b) => equal(a, b).negated(),
        ("<", a, b) | (">", b, a) => less(a, b),
        (">=", a, b) | ("<=", b, a) => less(a, b).negated(),
        ("+", Number(a), Number(b)) => Number(a + b),
        ("-", Number(a), Number(b)) => Number(a - b),
        ("+", a, b) if is_number(&a) || is_number(&b) => Term::Binary(Operator::Add, a, b).into(),
        ("+", a, b) => Value::joined([a, b]),
        ("-", a, b) => Term::Binary(Operator::Subtract, a, b).into(),
        _ => Value::Unknown,
    }
}

fn is_length_of_symbol(value: &Value) -> bool {
    matches!(value.call_of("len"), Some((_, [Value::Symbol(_)])))
}

fn equal<'p>(a: Value<'p>, b: Value<'p>) -> Value<'p> {
    Value::Bool(match (&a, &b) {
        (Value::Text(a), Value::Text(b)) => a == b,
        (Value::Number(a), Value::Number(b)) => a == b,
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Nil, Value::Nil) => true,
        (Value::Symbol(_) | Value::Closure(_) | Value::Text(_), other) if other.is_nothing() => {
            false
        }
        (length, Value::Number(0.0)) if is_length_of_symbol(length) => false,
        (Value::Nil | Value::Text(_), Value::Term(..)) => return equal(b, a),
        _ => return Term::Binary(Operator::Equal, a, b).into(),
    })
}

fn less<'p>(a: Value<'p>, b: Value<'p>) -> Value<'p> {
    match (&a, &b) {
        (Value::Number(a), Value::Number(b)) => Value::Bool(a < b),
        (Value::Number(0.0), length) if is_length_of_symbol(length) => Value::Bool(true),
        _ => Term::Binary(Operator::Less, a, b).into(),
    }
}
