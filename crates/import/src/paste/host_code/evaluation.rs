//! The values of host code's expressions.

use ndrange_values::Scalar;

use super::arrays::element_type;
use super::call::spelling;
use super::interpreter::{Flow, Interpreter};
use super::language::HostLanguage;
use super::library;
use super::macros::ASSUMED;
use super::operators::{literal, operation, unary};
use super::syntax::{Conditional, Expression, Node, Type};
use super::value::{Content, NO_NAME, Value};

impl Interpreter<'_> {
    pub fn value(&mut self, expression: &Expression) -> Value {
        self.deeper(Value::nameless(), |this| this.evaluate(expression))
    }

    /// An expression that is left out has an unknown value.
    pub fn value_if_any(&mut self, expression: Option<&Expression>) -> Value {
        match expression {
            Some(expression) => self.value(expression),
            None => Value::nameless(),
        }
    }

    pub fn values(&mut self, expressions: &[Expression]) -> Vec<Value> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn evaluate(&mut self, expression: &Expression) -> Value {
        match &expression.node {
            Node::Number(text) => literal(text, self.language()),
            Node::Text(text) => {
                self.record_workgroup_sizes(text, expression.tokens.start);
                Content::Text(text.clone()).into()
            }
            Node::Name(name) => self.variable(name),
            Node::List(parts) => Value::list(self.values(parts)),
            Node::Unary(operator, operand) => unary(operator, self.value(operand), self.language()),
            Node::Binary { operator, left, right } => self.binary(operator, left, right),
            Node::Assign(assignment) => self.assignment(assignment),
            Node::Conditional(conditional) => self.conditional(conditional),
            Node::Call(callee, arguments) => self.call(expression, callee, arguments),
            Node::Keyword(_, value) => self.value(value),
            Node::Chevrons(sizes) => self.record_chevrons(sizes, expression.tokens.start),
            Node::Member(object, name) => {
                let typed_array_size = element_type(object.last_name()).filter(|_| &**name == "BYTES_PER_ELEMENT");
                let known = typed_array_size.map(|scalar| Value::double(scalar.size().into()));
                known.or(library::member(&self.value(object), name)).unwrap_or_else(|| self.unknown(expression))
            }
            Node::Index { list, index } => self.element(list, index).unwrap_or_else(|| self.unknown(expression)),
            Node::Cast(Type::Other, operand) => self.value(operand).in_unknown_type(),
            Node::Cast(ty, operand) => library::constructed(*ty, &[self.value(operand)]),
            Node::Closure(function) => {
                // Whoever is given it may call it at any time.
                self.any_number_of_times(|this| {
                    this.enter(function, Vec::new(), this.scopes.frame);
                });
                Value::nameless()
            }
            Node::Unread => {
                self.forget_within(expression, seems_changed);
                self.forget_numbers_within(expression);
                Value::nameless()
            }
        }
    }

    /// The visitor is asked for it as it was written.
    fn unknown(&self, expression: &Expression) -> Value {
        self.answers.unknown(&spelling(self.tokens, expression))
    }

    pub fn variable(&self, name: &str) -> Value {
        if let Some(variable) = self.scopes.get(name) {
            return variable.value.clone();
        }
        match name {
            "NULL" | "nullptr" | "null" | "None" | "NullRange" | "undefined" => Content::Null.into(),
            "true" | "True" | "CL_TRUE" => Value::whole(Scalar::Int, 1),
            "false" | "False" | "CL_FALSE" => Value::whole(Scalar::Int, 0),
            _ => self.answers.unknown(name),
        }
    }

    fn element(&mut self, list: &Expression, index: &Expression) -> Option<Value> {
        let list = self.value(list);
        let index = self.value(index);
        // A pointer to one number is held as that number.
        if !matches!(list.content, Content::List(_) | Content::Number(..)) {
            return None;
        }
        let element = list.parts().into_iter().nth(index.as_index()?)?;
        Some(element.assuming(&index.assumed))
    }

    fn binary(&mut self, operator: &str, left: &Expression, right: &Expression) -> Value {
        let left = self.value(left);
        if let Node::Name(name) = &right.node
            && let Some(macro_name) = name.strip_prefix(ASSUMED)
        {
            return self.answers.assumed(macro_name, left);
        }
        match operator {
            "," => self.value(right),
            "&&" | "and" => self.short_circuit(left, true, right),
            "||" | "or" => self.short_circuit(left, false, right),
            _ => operation(operator, &left, &self.value(right), self.language()),
        }
    }

    /// `right` is run only if the truth of `left` is `goes_on_if`.
    fn short_circuit(&mut self, left: Value, goes_on_if: bool, right: &Expression) -> Value {
        let mut right_value = Value::nameless();
        self.branch(&left, |this, holds| {
            if holds == goes_on_if {
                right_value = this.value(right);
            }
            Flow::Next
        });
        let Some(holds) = left.truth() else { return Value::derived(None, &[&left]) };
        let mut outcome = if holds == goes_on_if { right_value } else { left.clone() };
        // Only C turns the outcome into 0 or 1.
        if self.language() == HostLanguage::C {
            outcome = outcome.converted(Scalar::Bool);
        }
        outcome.assuming(&left.assumed)
    }

    fn conditional(&mut self, conditional: &Conditional) -> Value {
        let condition = self.value(&conditional.condition);
        let mut then = Value::nameless();
        let mut otherwise = Value::nameless();
        self.branch(&condition, |this, holds| {
            if holds {
                then = this.value(&conditional.then);
            } else {
                otherwise = this.value(&conditional.otherwise);
            }
            Flow::Next
        });
        if let Some(holds) = condition.truth() {
            let outcome = if holds { then } else { otherwise };
            return outcome.assuming(&condition.assumed);
        }
        // As in `argc > 1 ? atoi(argv[1]) : 1024`, the known outcome is the default.
        let default = if otherwise.lacks_name() { &then } else { &otherwise };
        if (then.lacks_name() || otherwise.lacks_name()) && !default.is_unknown() {
            return default.clone().assuming(&[NO_NAME.into()].into());
        }
        Value::derived(None, &[&condition, &then, &otherwise])
    }
}

/// Whether a name between these tokens looks as if it were assigned to, stepped, read into or passed by address.
fn seems_changed(before: &str, after: &str) -> bool {
    let is_assigned = after.ends_with('=') && !["==", "!=", "<=", ">=", "===", "!=="].contains(&after);
    is_assigned || ["++", "--"].contains(&after) || ["++", "--", "&", ">>"].contains(&before)
}
