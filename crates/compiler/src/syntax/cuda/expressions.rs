//! The expressions that only C++ has.

use std::rc::Rc;

use crate::diagnostic::Result;
use crate::lexer::Kind;
use crate::syntax::parser::{Meaning, Parser};
use crate::syntax::tree::{Call, CudaForm, Declarator, Form, Suffix, TypeName};

impl Parser {
    /// `None` if what comes next is as in C.
    pub(in crate::syntax) fn cuda_primary(&mut self) -> Result<Option<Form>> {
        let token = self.peek().clone();
        let form = match &*token.text {
            "static_cast" | "reinterpret_cast" | "const_cast" => return self.named_cast().map(Some),
            "static_assert" => {
                self.next();
                self.expect("(")?;
                let Some(condition) = self.list(Self::assignment)?.into_iter().next() else {
                    return token.span.invalid("A condition is missing here.");
                };
                CudaForm::Assertion(token.span, condition)
            }
            "{" => CudaForm::Braced(self.nested(Self::initializer)?),
            "[" if self.ahead(1).is_one_of(&["]", "&", "="]) => {
                return token.span.unsupported("NDRange Lab does not take lambdas. Write a __device__ function.");
            }
            _ if self.starts_type(0) => self.value_from_type()?,
            _ if token.kind == Kind::Name => return self.name_or_call().map(Some),
            _ => return Ok(None),
        };
        Ok(Some(Form::Cuda(form)))
    }

    fn name_or_call(&mut self) -> Result<Form> {
        let written = self.next().text;
        let name = self.resolved(&written);
        let has_template_arguments = self.peek().is("<") && self.meaning(&written) == Meaning::FunctionTemplate;
        if self.peek().is("(") || has_template_arguments {
            let is_from_std = written.starts_with("std::");
            return Ok(Form::Cuda(CudaForm::Call(Call {
                is_from_std,
                namesakes: self.namesakes(&written),
                ..self.call(name)?
            })));
        }
        Ok(Form::Name(name))
    }

    fn named_cast(&mut self) -> Result<Form> {
        let word = self.next();
        let types = self.in_angles(Self::type_with_declarator)?;
        let Ok([ty]) = <[TypeName; 1]>::try_from(types) else {
            return word.span.invalid(format!("{} takes one type.", word.text));
        };
        self.expect("(")?;
        Ok(Form::Cast(ty, self.bracketed()?))
    }

    /// A value that starts with a type, such as `Pair(1, 2)` or `Limits<T>::most`.
    fn value_from_type(&mut self) -> Result<CudaForm> {
        let start = self.position;
        let specifiers = self.nested(Self::specifiers)?;
        let ty = TypeName { specifiers, declarator: Declarator::empty(self.span()) };
        if self.take("::") {
            let name = self.name()?.text;
            return Ok(if self.peek().is("(") {
                let is_from_std = self.tokens[start].text.starts_with("std::");
                CudaForm::StaticCall(ty, Call { is_from_std, ..self.call(name)? })
            } else {
                CudaForm::Static(ty, name)
            });
        }
        if !self.peek().is_one_of(&["(", "{"]) {
            self.position = start;
            return self.peek().span.invalid(format!("A value is missing {}.", self.before()));
        }
        Ok(CudaForm::Construction(ty, self.direct_initializer()?))
    }

    /// Reads on from a function's name.
    fn call(&mut self, name: Rc<str>) -> Result<Call> {
        let template_arguments = if self.peek().is("<") { Some(self.template_arguments()?) } else { None };
        let position = self.position;
        self.expect("(")?;
        Ok(Call {
            name,
            template_arguments,
            arguments: self.list(Self::assignment)?,
            position,
            is_from_std: false,
            namesakes: None,
        })
    }

    /// `None` unless a call of a method, or of an object, comes next.
    pub(in crate::syntax) fn method_suffix(&mut self) -> Result<Option<Suffix>> {
        if self.peek().is("(") {
            return Ok(Some(Suffix::Method { is_arrow: false, call: self.call("operator()".into())? }));
        }
        let is_arrow = self.peek().is("->");
        // The word `template` may stand between the dot and the name.
        let name_distance = if self.ahead(1).is("template") { 2 } else { 1 };
        let name = self.ahead(name_distance).text.clone();
        let after = self.ahead(name_distance + 1);
        let is_called = after.is("(") || (after.is("<") && self.namespaces.method_templates.contains(&name));
        if !is_called || !self.peek().is_one_of(&[".", "->"]) {
            return Ok(None);
        }
        self.position += name_distance + 1;
        Ok(Some(Suffix::Method { is_arrow, call: self.call(name)? }))
    }
}
