//! Calls in OpenCL C, and the counting of arguments that all calls share.

use std::rc::Rc;

use ndrange_text::{counted, quoted};

use super::state::Lowering;
use super::symbols::Symbol;
use crate::diagnostic::Result;
use crate::ir::{Action, Expression, Function, Handle};
use crate::syntax::tree;

impl Lowering {
    pub(super) fn count_arguments(&self, name: &str, given: usize, wanted: usize) -> Result<()> {
        if given != wanted {
            return self.span.invalid(format!("{name} takes {}, not {given}.", counted(wanted as u32, "argument")));
        }
        Ok(())
    }

    /// The arguments of a function that takes exactly `COUNT`.
    pub(super) fn exactly<const COUNT: usize>(
        &self,
        name: &str,
        arguments: &[Expression],
    ) -> Result<[Expression; COUNT]> {
        self.count_arguments(name, arguments.len(), COUNT)?;
        Ok(std::array::from_fn(|index| arguments[index].clone()))
    }

    pub(super) fn call(&mut self, name: &Rc<str>, written: &[tree::Expression]) -> Result<Expression> {
        let span = self.span;
        match self.look_up(name) {
            Some(&Symbol::Function(function)) => self.function_call(function, written),
            Some(_) => span.invalid(format!(
                "{} is not a function. Is an operator missing, or should the brackets be square?",
                quoted(name)
            )),
            None if &**name == "printf" => self.printf(written),
            None => {
                let arguments = self.values(written)?;
                self.span = span;
                self.refuse_cuda(name)?;
                if let [_, sampler, _] = written
                    && name.starts_with("read_image")
                    && arguments[1].constant().is_some()
                {
                    self.warn_of_sampler(sampler);
                }
                self.builtin_call(name, &arguments)
            }
        }
    }

    /// A call of a function that the source declares.
    fn function_call(&mut self, function: Handle<Function>, written: &[tree::Expression]) -> Result<Expression> {
        let span = self.span;
        let callee = &self.program.functions[function];
        self.count_arguments(&callee.name, written.len(), callee.parameters.len())?;
        let mut arguments = Vec::new();
        for (argument, parameter) in written.iter().zip(callee.parameters.clone()) {
            let value = self.value(argument)?;
            arguments.push(self.convert_with_warnings(value, &self.type_of_variable(parameter))?);
        }
        self.span = span;
        let result = self.result_variable(self.program.functions[function].returns.clone());
        let Some(caller) = self.body.function else {
            if self.body.is_in_broken_statement {
                return self.follows_from_an_error();
            }
            return span.invalid("A function can be called only from another function.");
        };
        self.program.functions[caller].calls.push((function, span));
        self.emit(Action::Call { function, arguments, result });
        Ok(self.read_result(result))
    }
}
