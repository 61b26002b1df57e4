//! The values of host code's expressions, and what its declarations and assignments do.

use ndrange_compiler::lexer::Kind;
use ndrange_values::Scalar;

use super::interpreter::{Flow, Interpreter};
use super::launch_builder::Argument;
use super::launches::{Call, spelling};
use super::lexer::HostLanguage;
use super::library;
use super::macros::ASSUMED;
use super::operators::{literal, operation, unary};
use super::scopes::Variable;
use super::syntax::{Declaration, Expression, Name, Node, Type};
use super::value::{Content, LONGEST_LIST, Value};

impl Interpreter<'_> {
    /// `argument` is a parameter's value.
    pub fn declare(&mut self, declaration: &Declaration, argument: Option<Value>) {
        let Declaration { name, ty, is_const, is_indirect, length, value, constructor_arguments } = declaration;
        let length =
            length.as_ref().map(|length| self.value(length).real().filter(|&length| length <= LONGEST_LIST as f64));
        let given = argument.or_else(|| value.as_ref().map(|value| self.value(value)));
        let value = match (given, constructor_arguments, length) {
            (_, Some(arguments), _) => {
                let arguments = Vec::from_iter(arguments.iter().map(|argument| self.value(argument)));
                library::constructed(*ty, &arguments)
            }
            (given, _, Some(Some(length))) if given.as_ref().is_none_or(|given| !given.is_unknown()) => {
                // C fills the rest of an initialized array with zeros.
                let rest = if given.is_some() { Value::whole(Scalar::Int, 0) } else { Value::nameless() };
                let mut parts = given.map(|given| given.parts()).unwrap_or_default();
                parts.resize(length as usize, rest);
                Value::list(parts)
            }
            (Some(given), ..) if given.is_unknown() => given,
            (given, ..) if matches!(ty, Type::Dim3 | Type::NdRange) && !is_indirect => {
                library::constructed(*ty, given.as_slice())
            }
            (Some(given), ..) if matches!(ty, Type::Number(_)) && !is_indirect => {
                given.parts().pop().unwrap_or_else(Value::nameless)
            }
            // A type of the program's own could be narrower than the value, or hold fractions.
            (Some(given), ..) if *ty == Type::Other && given.real().is_some_and(|real| real.fract() != 0.0) => {
                Value::nameless()
            }
            (given, ..) => given.unwrap_or_else(Value::nameless),
        };
        let mut variable = Variable { ty: *ty, is_const: *is_const, value: Value::nameless() };
        variable.set(self.answers.named(name, value));
        self.scopes.declare(name, variable);
    }

    pub fn value(&mut self, expression: &Expression) -> Value {
        let language = self.answers.language;
        self.deeper(Value::nameless(), |this| match &expression.node {
            Node::Number(text) => literal(text, language),
            Node::Text(text) => {
                for (tokens, sizes) in this.launches.group_sizes_in(text) {
                    let outer = std::mem::take(&mut this.tokens);
                    let sizes = Vec::from_iter(sizes.iter().map(|size| Argument {
                        value: this.value(size),
                        written: spelling(&tokens[size.tokens.clone()]),
                    }));
                    this.tokens = outer;
                    this.launches.add_group_size(expression.tokens.start, sizes);
                }
                Content::Text(text.clone()).into()
            }
            Node::Name(name) => this.variable(name),
            Node::List(parts) => Value::list(parts.iter().map(|part| this.value(part)).collect()),
            Node::Unary(operator, operand) => unary(operator, this.value(operand), language),
            Node::Binary(operator, sides) => this.binary(operator, sides),
            Node::Assign { operator, sides, gives_old } => {
                let old = if operator.is_empty() { Value::nameless() } else { this.value(&sides[0]) };
                let right = this.value(&sides[1]);
                let new = if operator.is_empty() { right } else { operation(operator, &old, &right, language) };
                this.assign(&sides[0], new.clone());
                if *gives_old {
                    old
                } else if let Node::Name(name) = &sides[0].node {
                    this.variable(name)
                } else {
                    new
                }
            }
            Node::Choice(parts) => this.choice(parts),
            Node::Call(callee, arguments) => this.call(expression, callee, arguments),
            Node::Keyword(_, value) => this.value(value),
            Node::Chevrons(sizes) => {
                let arguments = this.arguments(sizes);
                this.note_call(Call {
                    place: expression.tokens.start,
                    owner: "",
                    name: "<<<",
                    arguments: &arguments,
                    keywords: &[],
                });
                Value::nameless()
            }
            Node::Member(object, name) => {
                library::member(&this.value(object), name).unwrap_or_else(|| this.unknown(expression))
            }
            Node::Index(sides) => {
                let list = this.value(&sides[0]);
                let index = this.value(&sides[1]);
                let is_indexable = matches!(list.content, Content::List(_) | Content::Number(..));
                let part = index
                    .real()
                    .filter(|&index| is_indexable && index >= 0.0)
                    .and_then(|index| list.parts().into_iter().nth(index as usize));
                part.map_or_else(|| this.unknown(expression), |part| part.assuming(&index.assumed))
            }
            Node::Cast(Type::Other, operand) => Some(this.value(operand))
                .filter(|value| value.real().is_none_or(|real| real.fract() == 0.0))
                .unwrap_or_else(Value::nameless),
            Node::Cast(ty, operand) => library::constructed(*ty, &[this.value(operand)]),
            Node::Closure(function) => {
                this.sum_up(|this| drop(this.enter(function, Vec::new(), this.scopes.frame)));
                Value::nameless()
            }
            Node::Unread => {
                this.forget_within(expression, |after, before| {
                    let assigns = after.ends_with('=') && !["==", "!=", "<=", ">=", "===", "!=="].contains(&after);
                    assigns || ["++", "--"].contains(&after) || ["++", "--", "&", ">>"].contains(&before)
                });
                Value::nameless()
            }
        })
    }

    pub fn unknown(&self, expression: &Expression) -> Value {
        self.answers.unknown(&spelling(self.tokens.get(expression.tokens.clone()).unwrap_or_default()))
    }

    pub fn variable(&self, name: &str) -> Value {
        match (self.scopes.get(name), name) {
            (Some(variable), _) => variable.value.clone(),
            (_, "NULL" | "nullptr" | "null" | "None" | "NullRange" | "undefined") => Content::Null.into(),
            (_, "true" | "True" | "CL_TRUE") => Value::whole(Scalar::Int, 1),
            (_, "false" | "False" | "CL_FALSE") => Value::whole(Scalar::Int, 0),
            _ => self.answers.unknown(name),
        }
    }

    pub fn binary(&mut self, operator: &str, [left, right]: &[Expression; 2]) -> Value {
        let first = self.value(left);
        match (operator, &right.node) {
            (_, Node::Name(name)) if name.starts_with(ASSUMED) => self.answers.assumed(&name[ASSUMED.len()..], first),
            (",", _) => self.value(right),
            ("&&" | "and" | "||" | "or", _) => {
                let goes_on = matches!(operator, "&&" | "and");
                let mut second = None;
                self.branch(&first, |this, holds| {
                    second = if holds == goes_on { Some(this.value(right)) } else { second.take() };
                    Flow::Next
                });
                let deciding =
                    if first.truth() == Some(goes_on) { second.unwrap_or_else(Value::nameless) } else { first.clone() };
                // Only C turns the outcome into 0 or 1.
                let outcome =
                    if self.answers.language == HostLanguage::C { deciding.converted(Scalar::Bool) } else { deciding };
                if first.truth().is_some() { outcome.assuming(&first.assumed) } else { Value::derived(None, &[&first]) }
            }
            _ => operation(operator, &first, &self.value(right), self.answers.language),
        }
    }

    pub fn choice(&mut self, [condition, yes, no]: &[Expression; 3]) -> Value {
        let condition = self.value(condition);
        let mut outcomes = [Value::nameless(), Value::nameless()];
        self.branch(&condition, |this, holds| {
            outcomes[usize::from(holds)] = this.value(if holds { yes } else { no });
            Flow::Next
        });
        match (condition.truth(), outcomes.iter().position(|outcome| outcome.wanted().contains(""))) {
            (Some(holds), _) => outcomes[usize::from(holds)].clone().assuming(&condition.assumed),
            // As in `argc > 1 ? atoi(argv[1]) : 1024`, the known outcome is the default.
            (None, Some(nameless)) if !outcomes[1 - nameless].is_unknown() => {
                outcomes[1 - nameless].clone().assuming(&["".into()].into())
            }
            (None, _) => Value::derived(None, &[&condition, &outcomes[0], &outcomes[1]]),
        }
    }

    pub fn assign(&mut self, target: &Expression, value: Value) {
        let (object, index) = match &target.node {
            Node::Name(name) => {
                let is_python = self.answers.language == HostLanguage::Python;
                let hides_global = is_python && self.scopes.frame > 0 && !self.launches.is_declared_global(name);
                let value = match self.scopes.get(name).map(|variable| variable.ty) {
                    Some(ty @ (Type::Dim3 | Type::NdRange)) if !value.is_unknown() => {
                        library::constructed(ty, &[value])
                    }
                    _ => value,
                };
                return self.scopes.assign(name, self.answers.named(name, value), hides_global);
            }
            Node::Unary(_, inner) | Node::Cast(_, inner) => return self.assign(inner, value),
            Node::List(targets) => {
                let parts = Some(value.parts()).filter(|parts| parts.len() == targets.len()).unwrap_or_default();
                let parts = parts.into_iter().chain(std::iter::repeat_with(Value::nameless));
                return targets.iter().zip(parts).for_each(|(target, part)| self.assign(target, part));
            }
            Node::Index(sides) => {
                (&sides[0], self.value(&sides[1]).real().filter(|&index| index >= 0.0).map(|index| index as usize))
            }
            Node::Member(object, name) => (&**object, ["x", "y", "z"].iter().position(|axis| **axis == **name)),
            _ => return,
        };
        let Node::Name(name) = &object.node else { return };
        let whole = self.variable(name);
        let mut parts = match (&whole.content, index) {
            (Content::List(_) | Content::Number(..), Some(..LONGEST_LIST)) => whole.parts(),
            (Content::Unknown(_), Some(..LONGEST_LIST)) => Vec::new(),
            (Content::List(_) | Content::Number(..), _) => return self.forget(name),
            _ => return,
        };
        let index = index.unwrap_or(0);
        parts.resize(parts.len().max(index + 1), Value::nameless());
        parts[index] = value;
        let is_single = whole.number().is_some() && index == 0;
        self.scopes.assign(
            name,
            self.answers.named(name, if is_single { parts.remove(0) } else { Value::list(parts) }),
            false,
        );
    }

    pub fn forget(&mut self, name: &Name) {
        if self.scopes.get(name).is_some_and(|variable| !variable.is_const) {
            self.scopes.assign(name, self.answers.unknown(name), false);
        }
    }

    /// `is_changed` is given the token after a name and its indices, and the token before it.
    pub fn forget_within(&mut self, expression: &Expression, is_changed: fn(&str, &str) -> bool) {
        let tokens = self.tokens.get(expression.tokens.clone()).unwrap_or_default();
        self.steps += tokens.len();
        let word = |place: usize| tokens.get(place).map_or("", |token| &token.text);
        for (place, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Name) {
            let after = place
                + match word(place + 1) {
                    "[" => 4,
                    "." => 3,
                    _ => 1,
                };
            if is_changed(word(after), word(place.wrapping_sub(1))) {
                self.forget(&token.text);
            }
        }
    }
}
