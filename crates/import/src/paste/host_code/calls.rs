//! Calls in host code: of its own functions, of known ones, of launches, and of those that could do anything.

use std::rc::Rc;

use ndrange_values::Scalar;

use super::interpreter::{Flow, Interpreter, RESULT};
use super::launch_builder::Argument;
use super::launches::{Call, spelling};
use super::lexer::HostLanguage;
use super::library;
use super::syntax::{Expression, Function, Node, Type};
use super::value::{Content, Value};

impl Interpreter<'_> {
    pub fn arguments(&mut self, expressions: &[Expression]) -> Vec<Argument> {
        let argument = |expression: &Expression| {
            let tokens = self.tokens.get(expression.tokens.clone()).unwrap_or_default();
            Argument { value: self.value(expression), written: spelling(tokens) }
        };
        expressions.iter().map(argument).collect()
    }

    pub fn note_call(&mut self, call: Call) -> bool {
        !self.is_spent() && self.launches.note(&call)
    }

    pub fn call(&mut self, whole: &Expression, callee: &Expression, expressions: &[Expression]) -> Value {
        let name = callee.last_name();
        let (object, owner) = match &callee.node {
            Node::Name(_) => (None, ""),
            Node::Member(object, _) => (Some(self.value(object)), object.last_name()),
            // Numba's `kernel[blocks, threads](…)`.
            Node::Index(sides) if self.answers.language == HostLanguage::Python => {
                if let Node::List(sizes) = &sides[1].node {
                    let arguments = self.arguments(sizes);
                    self.note_call(Call {
                        place: whole.tokens.start,
                        owner: "",
                        name: "<<<",
                        arguments: &arguments,
                        keywords: &[],
                    });
                }
                (None, "")
            }
            _ => (Some(self.value(callee)), ""),
        };
        let mut arguments = Vec::new();
        let mut keywords = Vec::new();
        for (expression, argument) in expressions.iter().zip(self.arguments(expressions)) {
            match &expression.node {
                Node::Keyword(name, _) => keywords.push((name.clone(), argument)),
                _ => arguments.push(argument),
            }
        }
        let values = Vec::from_iter(arguments.iter().map(|argument| argument.value.clone()));
        let own = self.functions.get(name).cloned().flatten().filter(|_| object.is_none());
        if let Some(function) = own.filter(|function| keywords.is_empty() && values.len() <= function.parameters.len())
        {
            let (result, parameters) = self.enter(&function, values, self.scopes.all.len());
            for ((argument, parameter), value) in
                arguments.iter().zip(&function.parameters).zip(expressions.iter().zip(parameters))
            {
                let is_shared =
                    self.answers.language == HostLanguage::C || matches!(argument.value.content, Content::List(_));
                if parameter.is_indirect && is_shared && value.1 != argument.value {
                    self.assign(value.0, value.1);
                }
            }
            return result;
        }
        let is_defined = self.functions.contains_key(name) && object.is_none();
        let call = Call { place: callee.tokens.end - 1, owner, name, arguments: &arguments, keywords: &keywords };
        if (!is_defined && self.note_call(call)) || library::only_reads(name) {
            return if name == "sizeof" { size_of(&arguments) } else { Value::nameless() };
        }
        let of_object = object.as_ref().and_then(|object| library::method(object, name, &values));
        if let Some(value) =
            of_object.or_else(|| library::function(name, &values, self.answers.language).filter(|_| !is_defined))
        {
            return value;
        }
        self.forget_passed(callee, expressions, &values, is_defined);
        Value::nameless()
    }

    /// After a call that was not followed. `is_defined` is for one of several functions with one name.
    pub fn forget_passed(
        &mut self,
        callee: &Expression,
        expressions: &[Expression],
        values: &[Value],
        is_defined: bool,
    ) {
        if let Node::Member(object, method) = &callee.node
            && library::changes_length(method)
        {
            self.forget_within(object, |_, before| before.is_empty());
        }
        if self.answers.language != HostLanguage::C {
            return;
        }
        for (expression, value) in expressions.iter().zip(values) {
            self.forget_within(expression, |_, before| before == "&");
            if let Node::Name(name) = &expression.node {
                let is_copied =
                    self.scopes.get(name).is_some_and(|variable| matches!(variable.ty, Type::Dim3 | Type::NdRange));
                if is_defined || (matches!(value.content, Content::List(_) | Content::Array(_)) && !is_copied) {
                    self.forget(name);
                }
            }
        }
    }

    /// Gives its result, and the last values of its parameters. It sees the scopes from `frame` on, and the globals.
    pub fn enter(&mut self, function: &Function, arguments: Vec<Value>, frame: usize) -> (Value, Vec<Value>) {
        let outer = self.scopes.all.len();
        let outer_frame = std::mem::replace(&mut self.scopes.frame, frame);
        let jumps = self.jumps.len();
        self.scopes.all.push(Rc::default());
        // A parameter takes its default only in a call that is known.
        let fallback = arguments.is_empty().then(Value::nameless);
        let mut arguments = arguments.into_iter();
        for parameter in &function.parameters {
            self.declare(parameter, arguments.next().or_else(|| fallback.clone()));
        }
        self.landing(Flow::Return, |this| this.statement(&function.body));
        self.jumps.truncate(jumps);
        let last = |name: &str| self.scopes.get(name).map_or_else(Value::nameless, |variable| variable.value.clone());
        let result = match (last(RESULT), function.returns) {
            (result, ty @ (Type::Number(_) | Type::Dim3 | Type::NdRange)) if !result.is_unknown() => {
                library::constructed(ty, &[result])
            }
            (result, _) => result,
        };
        let parameters = function.parameters.iter().map(|parameter| last(&parameter.name)).collect();
        self.scopes.all.truncate(outer);
        self.scopes.frame = outer_frame;
        (result, parameters)
    }
}

fn size_of(arguments: &[Argument]) -> Value {
    match arguments.first().map(|argument| (Type::named(argument.written.split(' ')), &*argument.written)) {
        Some((Type::Number(scalar), written)) if written != "size" && !written.contains('*') => {
            Value::whole(Scalar::ULong, scalar.size().into())
        }
        _ => Value::nameless(),
    }
}
