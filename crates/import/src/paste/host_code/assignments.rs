//! What host code's declarations and assignments do to its variables.

use ndrange_compiler::lexer::Kind;
use ndrange_text::AXIS_NAMES;
use ndrange_values::Scalar;

use super::interpreter::Interpreter;
use super::language::HostLanguage;
use super::library;
use super::operators::operation;
use super::scopes::Variable;
use super::syntax::{Assignment, Declaration, Expression, Name, Node, Type};
use super::value::{Array, Content, LONGEST_LIST, Value};

impl Interpreter<'_> {
    /// `argument` is a parameter's value.
    pub fn declare(&mut self, declaration: &Declaration, argument: Option<Value>) {
        let lengths = self.values(&declaration.lengths);
        let given = argument.or_else(|| Some(self.value(declaration.value.as_ref()?)));
        let value = match &declaration.constructor_arguments {
            Some(arguments) if declaration.ty == Type::Buffer => {
                let arguments = self.values(arguments);
                self.opencl_buffer(&arguments)
            }
            Some(arguments) => library::constructed(declaration.ty, &self.values(arguments)),
            None => initial_value(declaration, given, lengths),
        };
        let is_pointer = declaration.is_indirect && declaration.lengths.is_empty();
        let mut variable =
            Variable { ty: declaration.ty, is_const: declaration.is_const, is_pointer, value: Value::nameless() };
        // A write through a pointer would not be seen in the array that it points to.
        if is_pointer && let Some(array) = &declaration.value {
            self.forget_numbers_within(array);
        }
        variable.set(self.answers.named(&declaration.name, value));
        self.scopes.declare(&declaration.name, variable);
    }

    /// Runs an assignment, and gives its value as an expression.
    pub fn assignment(&mut self, assignment: &Assignment) -> Value {
        let Assignment { operator, target, value, gives_old_value } = assignment;
        let mut old = Value::nameless();
        let new = match operator {
            Some(operator) => {
                old = self.value(target);
                operation(operator, &old, &self.value(value), self.language())
            }
            None => self.value(value),
        };
        self.assign(target, new.clone());
        if *gives_old_value {
            return old;
        }
        // A variable converts what it is given to its own type.
        if let Node::Name(name) = &target.node { self.variable(name) } else { new }
    }

    pub fn assign(&mut self, target: &Expression, value: Value) {
        match &target.node {
            Node::Name(name) => self.assign_variable(name, value),
            Node::Unary(_, inner) | Node::Cast(_, inner) => self.assign(inner, value),
            Node::List(targets) => {
                let mut parts = value.parts();
                if parts.len() != targets.len() {
                    parts = vec![Value::nameless(); targets.len()];
                }
                for (target, part) in targets.iter().zip(parts) {
                    self.assign(target, part);
                }
            }
            Node::Index { list, index } => {
                let index = self.value(index).as_index();
                self.assign_element(list, index, value);
            }
            Node::Member(object, member) => {
                let axis = AXIS_NAMES.iter().position(|axis| **axis == **member);
                self.assign_element(object, axis, value);
            }
            _ => {}
        }
    }

    fn assign_variable(&mut self, name: &Name, mut value: Value) {
        if let Some(ty @ (Type::Dim3 | Type::NdRange)) = self.scopes.get(name).map(|variable| variable.ty)
            && !value.is_unknown()
        {
            value = library::constructed(ty, &[value]);
        }
        // In a function of Python's, an assignment makes a new variable unless the name is declared `global`.
        let is_in_python_function = self.language() == HostLanguage::Python && self.scopes.frame > 0;
        let hides_global = is_in_python_function && !self.python_globals.contains(name);
        self.scopes.assign(name, self.answers.named(name, value), hides_global);
    }

    /// `index` is `None` if it is not known.
    fn assign_element(&mut self, list: &Expression, index: Option<usize>, value: Value) {
        self.forget_numbers_of(root_name(list));
        let Node::Name(name) = &list.node else { return };
        let list = self.variable(name);
        let mut parts = match list.content {
            Content::List(_) | Content::Number(..) => list.parts(),
            Content::Unknown(_) => Vec::new(),
            _ => return,
        };
        let Some(index @ ..LONGEST_LIST) = index else {
            if !list.is_unknown() {
                self.forget(name);
            }
            return;
        };
        // A pointer to one number is held as that number.
        let new = if list.number().is_some() && index == 0 {
            value
        } else {
            parts.resize(parts.len().max(index + 1), Value::nameless());
            parts[index] = value;
            Value::list(parts)
        };
        self.scopes.assign(name, self.answers.named(name, new), false);
    }

    /// An array or a buffer of this name keeps its size, but may hold anything from here on.
    pub fn forget_numbers_of(&mut self, name: &str) {
        let Some(variable) = self.scopes.get(name).filter(|variable| !variable.is_const) else { return };
        match &variable.value.content {
            Content::Array(array) if array.numbers.is_some() => {
                let value = Value::from(array.changed()).assuming(&variable.value.assumed);
                self.scopes.assign(&name.into(), value, false);
            }
            Content::Memory(memory) => self.buffer_contents[memory.allocation] = None,
            _ => {}
        }
    }

    pub fn forget_numbers_within(&mut self, expression: &Expression) {
        let tokens = self.tokens.get(expression.tokens.clone()).unwrap_or_default();
        self.steps += tokens.len();
        for token in tokens.iter().filter(|token| token.kind == Kind::Name) {
            self.forget_numbers_of(&token.text);
        }
    }

    /// Makes a variable unknown, unless it is a constant.
    pub fn forget(&mut self, name: &Name) {
        if self.scopes.get(name).is_some_and(|variable| !variable.is_const) {
            self.scopes.assign(name, self.answers.unknown(name), false);
        }
    }

    /// Forgets each name in the expression that `is_changed`, going by the tokens before and after it.
    pub fn forget_within(&mut self, expression: &Expression, is_changed: fn(before: &str, after: &str) -> bool) {
        let tokens = self.tokens.get(expression.tokens.clone()).unwrap_or_default();
        self.steps += tokens.len();
        let word = |index: usize| tokens.get(index).map_or("", |token| &token.text);
        for (index, token) in tokens.iter().enumerate() {
            let before = if index == 0 { "" } else { word(index - 1) };
            // `sizes[0]` and `block.x` count as their variables.
            let after = match word(index + 1) {
                "[" => word(index + 4),
                "." => word(index + 3),
                next => next,
            };
            if token.kind == Kind::Name && is_changed(before, after) {
                self.forget(&token.text);
            }
        }
    }
}

/// The `a` of `a[i][j]`.
fn root_name(expression: &Expression) -> &str {
    match &expression.node {
        Node::Index { list, .. } => root_name(list),
        _ => expression.last_name(),
    }
}

/// `given` is the initializer's value or the argument, and `lengths` are an array's.
fn initial_value(declaration: &Declaration, given: Option<Value>, lengths: Vec<Value>) -> Value {
    let length = if let [only] = &lengths[..] { only.real() } else { None };
    if !lengths.is_empty()
        && lengths.iter().all(|length| length.number().is_some())
        && length.is_none_or(|length| length > LONGEST_LIST as f64)
    {
        let array = Array { shape: lengths, scalar: None, numbers: None };
        return given.map_or(array.clone(), |given| array.initialized(&given)).into();
    }
    if let Some(given) = &given
        && given.is_unknown()
    {
        return given.clone();
    }
    if let Some(length) = length
        && length <= LONGEST_LIST as f64
    {
        // C fills the rest of an initialized array with zeros.
        let rest = if given.is_some() { Value::whole(Scalar::Int, 0) } else { Value::nameless() };
        let mut parts = given.map(|given| given.parts()).unwrap_or_default();
        parts.resize(length as usize, rest);
        return Value::list(parts);
    }
    if matches!(declaration.ty, Type::Dim3 | Type::NdRange) && !declaration.is_indirect {
        return library::constructed(declaration.ty, given.as_slice());
    }
    let Some(given) = given else { return Value::nameless() };
    match declaration.ty {
        // It may stand in braces, as in `int n{4}`.
        Type::Number(_) if !declaration.is_indirect => given.parts().pop().unwrap_or_else(Value::nameless),
        // The elements may be structs, or of any other size.
        Type::Other | Type::Vector(None) if matches!(given.content, Content::Array(_)) => {
            Array::of_value(&given).map_or(given, |array| array.changed().of_type(None).into())
        }
        Type::Other => given.in_unknown_type(),
        _ => given,
    }
}
