//! Runs host code's calls: of its own functions, of known ones, of launches, and of those that could do anything.

use super::call::{Argument, CHEVRONS, Call, spelling};
use super::interpreter::{Flow, Interpreter, RESULT};
use super::language::HostLanguage;
use super::lexer::tokens;
use super::library;
use super::parser::Parser;
use super::syntax::{Expression, Function, Name, Node, Type};
use super::value::{Array, Content, Value};
use crate::paste::common::MAX_PASTED;

/// What a function leaves behind.
pub struct Returned {
    result: Value,
    /// The last value of each parameter.
    parameters: Vec<Value>,
}

impl Interpreter<'_> {
    fn argument(&mut self, expression: &Expression) -> Argument {
        Argument { written: spelling(self.tokens, expression), value: self.value(expression) }
    }

    /// Says whether the call is a launch.
    fn record(&mut self, call: &Call) -> bool {
        !self.is_spent() && self.launches.record(call)
    }

    pub fn record_chevrons(&mut self, sizes: &[Expression], site: usize) -> Value {
        let arguments: Vec<Argument> = sizes.iter().map(|size| self.argument(size)).collect();
        self.record(&Call { site, receiver: "", name: CHEVRONS, arguments: &arguments, keywords: &[] });
        Content::Launch(site).into()
    }

    /// Records each `@workgroup_size` in a string. Its placeholders, `${…}` or `{…}`, are run as host code.
    pub fn record_workgroup_sizes(&mut self, string: &str, site: usize) {
        for rest in string.split("@workgroup_size").skip(1).take(MAX_PASTED) {
            let Some(line) = rest.lines().next() else { continue };
            let code = line.replace("${", "(").replace('{', "(").replace('}', ")");
            let tokens = tokens(&code, self.language());
            // These expressions are not spelled by the program's tokens, so those are hidden while they run.
            let program_tokens = std::mem::take(&mut self.tokens);
            let mut sizes = Vec::new();
            for size in Parser::new(&tokens, self.language()).list() {
                sizes.push(Argument { written: spelling(&tokens, &size), value: self.value(&size) });
            }
            self.tokens = program_tokens;
            self.launches.record_workgroup_size(site, sizes);
        }
    }

    pub fn call(&mut self, whole: &Expression, callee: &Expression, expressions: &[Expression]) -> Value {
        let name = callee.last_name();
        let object = self.called_object(callee, whole.tokens.start);
        let mut arguments = Vec::new();
        let mut keywords = Vec::new();
        for expression in expressions {
            let argument = self.argument(expression);
            match &expression.node {
                Node::Keyword(keyword, _) => keywords.push((keyword.clone(), argument)),
                _ => arguments.push(argument),
            }
        }
        let values: Vec<Value> = arguments.iter().map(|argument| argument.value.clone()).collect();

        let is_defined = object.is_none() && self.functions.contains_key(name);
        if is_defined
            && let Some(function) = self.functions[name].clone()
            && keywords.is_empty()
            && values.len() <= function.parameters.len()
        {
            return self.call_defined(&function, expressions, &values);
        }
        let receiver = if let Node::Member(object, _) = &callee.node { object.last_name() } else { "" };
        let call = Call { site: callee.tokens.end - 1, receiver, name, arguments: &arguments, keywords: &keywords };
        if let Some(value) = self.launch_call(&call, object.as_ref(), is_defined) {
            return value;
        }
        if let ("swap", [one, other], 2) = (name, expressions, values.len()) {
            self.assign(one, values[1].clone());
            self.assign(other, values[0].clone());
            return Value::nameless();
        }
        if name == "sizeof" {
            return arguments.first().and_then(|only| self.size_of(only)).unwrap_or_else(Value::nameless);
        }
        if library::only_reads(name) || self.argument_call(&call, object.as_ref()) {
            return Value::nameless();
        }
        if let Some(object) = &object
            && let Some(value) = library::method(object, &call)
        {
            return value;
        }
        if !is_defined
            && let Some(value) =
                self.buffer_call(&call, expressions).or_else(|| library::function(&call, self.language()))
        {
            return value;
        }
        self.forget_passed(callee, expressions, &values, is_defined);
        Value::nameless()
    }

    /// `None` unless the call is a launch, or a half of one.
    fn launch_call(&mut self, call: &Call, object: Option<&Value>, is_defined: bool) -> Option<Value> {
        // CUDA has the sizes before the brackets, and C++'s kernel functors have them as their first argument.
        if let Some(&Content::Launch(site)) = object.map(|object| &object.content) {
            let arguments = self.listed_arguments(call.arguments);
            self.launches.add_arguments(site, arguments, None);
        } else if let [Argument { value: Value { content: Content::Launch(site), .. }, .. }, rest @ ..] = call.arguments
        {
            let arguments = self.listed_arguments(rest);
            self.launches.add_arguments(*site, arguments, self.kernel_in(call.name));
        } else if is_defined || !self.record(call) {
            return None;
        } else if call.name == "EnqueueArgs" {
            return Some(Content::Launch(call.site).into());
        } else if call.name != "workgroup_size" {
            let arguments = self.arguments_of_launch(call);
            self.launches.add_arguments(call.site, arguments, self.kernel_in(call.name));
        }
        Some(Value::nameless())
    }

    /// The name of the kernel that a variable holds.
    fn kernel_in(&self, variable: &str) -> Option<Name> {
        if let Content::Text(name) = self.variable(variable).content { Some(name) } else { None }
    }

    /// Runs what stands before a call's brackets, and gives the object that is called or whose method is.
    fn called_object(&mut self, callee: &Expression, site: usize) -> Option<Value> {
        match &callee.node {
            Node::Name(_) => None,
            Node::Member(object, _) => Some(self.value(object)),
            // Numba's `kernel[blocks, threads](…)`.
            Node::Index { index, .. } if self.language() == HostLanguage::Python => {
                let Node::List(sizes) = &index.node else { return None };
                Some(self.record_chevrons(sizes, site))
            }
            _ => Some(self.value(callee)),
        }
    }

    /// Runs one of the program's functions, and hands back what it changed through pointers and references.
    fn call_defined(&mut self, function: &Function, expressions: &[Expression], values: &[Value]) -> Value {
        let returned = self.enter(function, values.into(), self.scopes.depth());
        for (index, (passed, last)) in values.iter().zip(returned.parameters).enumerate() {
            // Python and JavaScript share only lists with the caller.
            let can_be_shared = self.language() == HostLanguage::C || matches!(passed.content, Content::List(_));
            if last == *passed {
                continue;
            }
            if matches!((&passed.content, &last.content), (Content::Array(old), Content::Array(new)) if old.shape == new.shape)
            {
                self.forget_numbers_within(&expressions[index]);
            } else if function.parameters[index].is_indirect && can_be_shared {
                self.assign(&expressions[index], last);
            }
        }
        returned.result
    }

    /// After a call that was not followed. A function that `is_defined` here may take any argument by reference.
    fn forget_passed(&mut self, callee: &Expression, expressions: &[Expression], values: &[Value], is_defined: bool) {
        // A macro such as `CHECK(cudaMalloc(…))`, from a header that is not at hand, gets only an error code.
        if let [Expression { node: Node::Call(checked, _), .. }, ..] = expressions
            && ["cuda", "hip"].iter().any(|api| checked.last_name().starts_with(api))
        {
            return;
        }
        for expression in expressions.iter().chain([callee]) {
            self.forget_numbers_within(expression);
        }
        if let Node::Member(object, method) = &callee.node
            && library::changes_list(method)
        {
            self.forget_within(object, |before, _| before.is_empty());
        }
        if self.language() != HostLanguage::C {
            return;
        }
        for (expression, value) in expressions.iter().zip(values) {
            self.forget_within(expression, |before, _| before == "&");
            let Node::Name(name) = &expression.node else { continue };
            // Nothing changes the length of one of C's own arrays.
            let is_array = match self.scopes.get(name).map(|variable| variable.ty) {
                Some(Type::Vector(_)) => Array::of_value(value).is_some(),
                _ => matches!(value.content, Content::List(_)),
            };
            let is_copied =
                self.scopes.get(name).is_some_and(|variable| matches!(variable.ty, Type::Dim3 | Type::NdRange));
            if is_defined || (is_array && !is_copied) {
                self.forget(name);
            }
        }
    }

    /// Runs a function. It sees the scopes from `frame` on, and the globals.
    pub fn enter(&mut self, function: &Function, arguments: Vec<Value>, frame: usize) -> Returned {
        let outer_frame = std::mem::replace(&mut self.scopes.frame, frame);
        let earlier_jumps = self.jumps.len();
        let outer_depth = self.scopes.open();
        // With no arguments the caller may be anyone, so the parameters' defaults cannot be counted on.
        let fallback = arguments.is_empty().then(Value::nameless);
        let mut arguments = arguments.into_iter();
        for parameter in &function.parameters {
            self.declare(parameter, arguments.next().or_else(|| fallback.clone()));
        }
        self.catching(Flow::Return, |this| this.statement(&function.body));
        self.jumps.truncate(earlier_jumps);
        let last_value =
            |name: &str| self.scopes.get(name).map_or_else(Value::nameless, |variable| variable.value.clone());
        let mut result = last_value(RESULT);
        if matches!(function.returns, Type::Number(_) | Type::Dim3 | Type::NdRange) && !result.is_unknown() {
            result = library::constructed(function.returns, &[result]);
        }
        let parameters = function.parameters.iter().map(|parameter| last_value(&parameter.name)).collect();
        self.scopes.close_to(outer_depth);
        self.scopes.frame = outer_frame;
        Returned { result, parameters }
    }
}
