//! From Go's text to [`syntax`](super::syntax), through tree-sitter.

use std::collections::BTreeMap;
use std::sync::Arc;

use tree_sitter::{Node, Parser};

use super::syntax::{Branch, Call, Expr, File, Function, Item, Statement, Type};
use crate::commands::takeover::place::Place;

const MAX_DEPTH: usize = 400;
/// Holds the value that a `switch` compares. No Go name can be the same.
const SUBJECT: &str = "switch subject";

/// A file that is not Go has a `fault`, and whatever could be read around that.
pub fn file(path: &str, text: &str) -> File {
    let mut converter = Converter {
        text,
        path: path.into(),
        depth: 0,
        file: File {
            path: path.into(),
            ..File::default()
        },
    };
    let mut parser = Parser::new();
    let language = parser.set_language(&tree_sitter_go::LANGUAGE.into());
    match language.ok().and_then(|()| parser.parse(text, None)) {
        Some(tree) => converter.declarations(tree.root_node()),
        None => converter.file.fault = Some(Place::new(path, 1)),
    }
    converter.file
}

struct Converter<'t> {
    text: &'t str,
    path: Arc<str>,
    depth: usize,
    file: File,
}

fn children(node: Node) -> Vec<Node> {
    let mut cursor = node.walk();
    let all = node.named_children(&mut cursor);
    all.filter(|child| child.kind() != "comment").collect()
}

fn field<'n>(node: Node<'n>, name: &str) -> Option<Node<'n>> {
    node.child_by_field_name(name)
}

/// The specs of a declaration, whether or not they are in parentheses.
fn specs(declaration: Node) -> Vec<Node> {
    let unwrapped = |node| match Node::kind(&node).ends_with("_list") {
        true => children(node),
        false => vec![node],
    };
    children(declaration)
        .into_iter()
        .flat_map(unwrapped)
        .collect()
}

fn first_error(mut node: Node) -> Node {
    while let Some(inner) = children(node).into_iter().find(Node::has_error) {
        node = inner;
    }
    node
}

impl Converter<'_> {
    fn source(&self, node: Option<Node>) -> String {
        let text = node.and_then(|node| self.text.get(node.byte_range()));
        text.unwrap_or_default().into()
    }

    fn place(&self, node: Node) -> Place {
        Place::new(self.path.clone(), node.start_position().row + 1)
    }

    fn names(&self, node: Node) -> Vec<String> {
        let mut cursor = node.walk();
        let names = node.children_by_field_name("name", &mut cursor);
        let names = names.filter(Node::is_named);
        names.map(|name| self.source(Some(name))).collect()
    }

    /// Converts something inside `node`, unless that is too deep to recurse into.
    fn nested<T>(&mut self, node: Node, convert: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.file.fault = Some(self.place(node));
            return None;
        }
        self.depth += 1;
        let converted = convert(self);
        self.depth -= 1;
        Some(converted)
    }

    fn declarations(&mut self, root: Node) {
        if root.has_error() {
            self.file.fault = Some(self.place(first_error(root)));
        }
        for node in children(root) {
            match node.kind() {
                "package_clause" => self.file.package = self.source(node.named_child(0)),
                "import_declaration" => specs(node).into_iter().for_each(|it| self.import(it)),
                "type_declaration" => specs(node).into_iter().for_each(|it| self.json_tags(it)),
                "function_declaration" => {
                    let function = (self.source(field(node, "name")), self.function(node));
                    self.file.functions.push(function);
                }
                "method_declaration" => {
                    let receiver = field(node, "receiver").map(|it| self.parameters(it));
                    if let Some([(_, Type::Named(receiver))]) = receiver.as_deref() {
                        let method = (receiver.clone(), self.function(node));
                        self.file.methods.push(method);
                    }
                }
                "const_declaration" | "var_declaration" => {
                    for spec in specs(node) {
                        let (names, values) = self.variables(spec);
                        self.file.values.extend(names.into_iter().zip(values));
                    }
                }
                _ => {}
            }
        }
    }

    fn import(&mut self, spec: Node) {
        let name = field(spec, "name").map(|name| self.source(Some(name)));
        let path = unquoted(&self.source(field(spec, "path")));
        self.file.imports.extend(path.map(|path| (name, path)));
    }

    fn json_tags(&mut self, spec: Node) {
        let body = field(spec, "type").filter(|it| it.kind() == "struct_type");
        let mut tags = BTreeMap::new();
        for member in body.into_iter().flat_map(specs) {
            let tag = self.source(field(member, "tag"));
            let json = tag.split("json:\"").nth(1);
            if let Some(json) = json.and_then(|it| it.split([',', '"']).next()) {
                if field(member, "type").is_some_and(|it| it.kind() == "pointer_type") {
                    self.file.pointers.push(json.into());
                }
                tags.extend(self.names(member).into_iter().map(|it| (it, json.into())));
            }
        }
        let name = self.source(field(spec, "name"));
        self.file.structs.insert(name, tags);
    }

    fn variables(&mut self, spec: Node) -> (Vec<String>, Vec<Expr>) {
        let names = self.names(spec);
        let zero = |_| Expr::Zero(self.type_of(field(spec, "type")));
        let values = match field(spec, "value") {
            None => names.iter().map(zero).collect(),
            list => self.expressions(list),
        };
        (names, values)
    }

    fn type_of(&self, mut node: Option<Node>) -> Type {
        while let Some(own) = node {
            node = match own.kind() {
                "pointer_type" | "parenthesized_type" => own.named_child(0),
                "qualified_type" => field(own, "name"),
                "selector_expression" => field(own, "field"),
                "generic_type" => field(own, "type"),
                "map_type" => return Type::Map,
                "slice_type" | "array_type" | "implicit_length_array_type" => return Type::List,
                kind if kind.ends_with("identifier") => return Type::Named(self.source(node)),
                _ => None,
            };
        }
        Type::Other
    }

    fn parameters(&self, list: Node) -> Vec<(String, Type)> {
        let declared = |declaration: Node| {
            let mut names = self.names(declaration);
            names.resize(names.len().max(1), String::new());
            let own_type = self.type_of(field(declaration, "type"));
            names.into_iter().map(move |name| (name, own_type.clone()))
        };
        children(list).into_iter().flat_map(declared).collect()
    }

    fn function(&mut self, node: Node) -> Function {
        let list = field(node, "parameters");
        let last = list.and_then(|list| children(list).pop());
        let parameters = list.into_iter().flat_map(|list| self.parameters(list));
        Function {
            parameters: parameters.map(|(name, _)| name).collect(),
            is_variadic: last.is_some_and(|it| it.kind().starts_with("variadic")),
            results: match field(node, "result") {
                Some(list) if list.kind() == "parameter_list" => self.parameters(list),
                Some(only) => vec![(String::new(), self.type_of(Some(only)))],
                None => Vec::new(),
            },
            body: self.body(field(node, "body")),
            place: self.place(node),
        }
    }

    /// The statements of a block or a case.
    fn body(&mut self, holder: Option<Node>) -> Vec<Statement> {
        let lists = holder.into_iter().flat_map(children);
        let lists = lists.filter(|it| it.kind() == "statement_list");
        let nodes: Vec<_> = lists.flat_map(children).collect();
        self.statements(nodes)
    }

    fn statements<'n>(&mut self, nodes: impl IntoIterator<Item = Node<'n>>) -> Vec<Statement> {
        let converted = |node| self.nested(node, |it| it.statement(node));
        nodes.into_iter().filter_map(converted).flatten().collect()
    }

    fn statement(&mut self, node: Node) -> Vec<Statement> {
        vec![match node.kind() {
            "const_declaration" | "var_declaration" => {
                let declare = |spec| {
                    let (names, values) = self.variables(spec);
                    Statement::Declare(names, values)
                };
                return specs(node).into_iter().map(declare).collect();
            }
            "short_var_declaration" => Statement::Declare(
                self.name_list(field(node, "left")),
                self.expressions(field(node, "right")),
            ),
            "assignment_statement" | "inc_statement" | "dec_statement" => self.assignment(node),
            "return_statement" => Statement::Return(self.expressions(children(node).pop())),
            "expression_statement" | "go_statement" | "defer_statement" => {
                Statement::Evaluate(self.expression(children(node).pop()))
            }
            "if_statement" => self.conditional(node),
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
                self.switch(node)
            }
            "for_statement" => {
                let range = children(node).into_iter().next();
                let range = range.filter(|it| it.kind() == "range_clause");
                Statement::Loop(
                    self.name_list(range.and_then(|it| field(it, "left"))),
                    self.expression(range.and_then(|it| field(it, "right"))),
                    self.body(field(node, "body")),
                )
            }
            "block" => Statement::Block(self.body(Some(node))),
            "labeled_statement" => return self.statements(children(node).pop()),
            "break_statement" => Statement::Break,
            "continue_statement" => Statement::Continue,
            _ => return Vec::new(),
        }]
    }

    fn name_list(&self, list: Option<Node>) -> Vec<String> {
        let names = list.into_iter().flat_map(children);
        names.map(|name| self.source(Some(name))).collect()
    }

    fn assignment(&mut self, node: Node) -> Statement {
        let left = field(node, "left").or(node.named_child(0));
        let (targets, place) = (self.expressions(left), self.place(node));
        for target in &targets {
            if let Expr::Select(_, name) = target {
                let assigned = (name.clone(), place.clone());
                self.file.assigned_fields.push(assigned);
            }
        }
        let mut values = self.expressions(field(node, "right"));
        let operator = self.source(field(node, "operator"));
        if operator != "=" {
            let old = self.expressions(left).pop();
            values = vec![match (old, values.pop()) {
                (Some(old), Some(new)) if operator == "+=" => {
                    Expr::Binary("+".into(), old.into(), new.into())
                }
                (_, new) => Expr::Other(new.into_iter().collect()),
            }];
        }
        Statement::Assign(targets, values, place)
    }

    fn conditional(&mut self, node: Node) -> Statement {
        let mut statements = self.statements(field(node, "initializer"));
        let then = Branch {
            test: Some(self.expression(field(node, "condition"))),
            body: self.body(field(node, "consequence")),
        };
        let otherwise = Branch {
            test: None,
            body: self.statements(field(node, "alternative")),
        };
        statements.push(Statement::Choose(vec![then, otherwise]));
        Statement::Block(statements)
    }

    fn switch(&mut self, node: Node) -> Statement {
        let mut statements = self.statements(field(node, "initializer"));
        let subject = field(node, "value");
        let alias = self.name_list(field(node, "alias")).pop();
        let names = vec![alias.unwrap_or(SUBJECT.into())];
        statements.push(Statement::Declare(names, vec![self.expression(subject)]));
        let mut cases = children(node);
        cases.retain(|it| it.kind().ends_with("_case"));
        cases.sort_by_key(|it| it.kind() == "default_case");
        let mut branch = |case: Node| {
            let compared = |value: Expr| match subject {
                Some(_) => {
                    Expr::Binary("==".into(), Expr::Name(SUBJECT.into()).into(), value.into())
                }
                None => value,
            };
            let mut values = self.expressions(field(case, "value"));
            if values.len() > MAX_DEPTH {
                values = vec![Expr::Other(values)];
            }
            let either = |a: Expr, b: Expr| Expr::Binary("||".into(), a.into(), b.into());
            let test = values.into_iter().map(compared).reduce(either);
            Branch {
                test: (case.kind() != "default_case")
                    .then(|| test.unwrap_or(Expr::Other(Vec::new()))),
                body: self.body(Some(case)),
            }
        };
        statements.push(Statement::Choose(
            cases.into_iter().map(&mut branch).collect(),
        ));
        Statement::Switch(statements)
    }

    fn expressions(&mut self, list: Option<Node>) -> Vec<Expr> {
        let nodes = match list {
            Some(list) if list.kind().ends_with("_list") => children(list),
            only => only.into_iter().collect(),
        };
        nodes
            .into_iter()
            .map(|it| self.expression(Some(it)))
            .collect()
    }

    fn expression(&mut self, node: Option<Node>) -> Expr {
        let converted = node.and_then(|node| self.nested(node, |it| it.operation(node)));
        converted.unwrap_or(Expr::Other(Vec::new()))
    }

    fn operation(&mut self, node: Node) -> Expr {
        let operator = self.source(field(node, "operator"));
        let mut part = |name| Box::new(self.expression(field(node, name)));
        match node.kind() {
            "index_expression" => Expr::Index(part("operand"), part("index")),
            "binary_expression" => Expr::Binary(operator, part("left"), part("right")),
            "type_assertion_expression" => Expr::Assertion(part("operand")),
            "unary_expression" if operator == "!" => Expr::Not(part("operand")),
            "unary_expression" if operator == "&" || operator == "*" => *part("operand"),
            "type_conversion_expression" => *part("operand"),
            "selector_expression" => {
                let (operand, name) = (part("operand"), self.source(field(node, "field")));
                let place = self.place(field(node, "field").unwrap_or(node));
                self.file.mentions.push((name.clone(), place));
                Expr::Select(operand, name)
            }
            "parenthesized_expression" | "literal_element" | "variadic_argument" => {
                self.expression(children(node).pop())
            }
            "identifier" | "nil" | "true" | "false" => Expr::Name(self.source(Some(node))),
            "interpreted_string_literal" | "raw_string_literal" => {
                unquoted(&self.source(Some(node))).map_or(Expr::Other(Vec::new()), Expr::Text)
            }
            "int_literal" | "float_literal" => {
                let number = self.source(Some(node)).parse();
                number.map_or(Expr::Other(Vec::new()), Expr::Number)
            }
            "call_expression" => self.call(node),
            "func_literal" => Expr::Function(self.function(node).into()),
            "composite_literal" => Expr::Literal(
                self.type_of(field(node, "type")),
                self.items(field(node, "body")),
            ),
            "literal_value" => Expr::Literal(Type::Other, self.items(Some(node))),
            _ => {
                let inner = children(node).into_iter();
                Expr::Other(inner.map(|it| self.expression(Some(it))).collect())
            }
        }
    }

    fn call(&mut self, node: Node) -> Expr {
        let callee = self.expression(field(node, "function"));
        let list = field(node, "arguments");
        let given = list.map(children).unwrap_or_default();
        if matches!(&callee, Expr::Name(name) if name == "make" || name == "new") {
            return Expr::Zero(self.type_of(given.first().copied()));
        }
        Expr::Call(Box::new(Call {
            callee,
            arguments: self.expressions(list),
            spreads: given
                .last()
                .is_some_and(|it| it.kind() == "variadic_argument"),
            place: self.place(field(node, "arguments").unwrap_or(node)),
        }))
    }

    fn items(&mut self, body: Option<Node>) -> Vec<Item> {
        let item = |node: Node| {
            let is_keyed = node.kind() == "keyed_element";
            Item {
                key: is_keyed.then(|| self.expression(field(node, "key"))),
                value: self.expression(if is_keyed {
                    field(node, "value")
                } else {
                    Some(node)
                }),
                place: self.place(node),
            }
        };
        body.into_iter().flat_map(children).map(item).collect()
    }
}

/// `None` for a text with an escape that JSON lacks, which no name or ID needs.
fn unquoted(literal: &str) -> Option<String> {
    match literal.strip_prefix('`') {
        Some(raw) => Some(raw.strip_suffix('`')?.replace('\r', "")),
        None => serde_json::from_str(literal).ok(),
    }
}
